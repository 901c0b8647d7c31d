"""The `hdptopics` group, and how its commands treat mistakes in their options."""

from collections import Counter
from typing import Any

import click

from hdptopics import __version__
from hdptopics.cli.terminal import echo


class _Command(click.Command):
    """Refuses an option that is given twice, where click would silently keep the last."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        used = [] if ctx.resilient_parsing else self.make_parser(ctx).parse_args(list(args))[2]
        for option, times in Counter(used).items():
            harmless = getattr(option, "is_flag", False) and not option.secondary_opts
            if times > 1 and not (option.multiple or harmless):
                names = " or ".join([*option.opts, *option.secondary_opts])
                raise click.UsageError(f"{names} is given {times} times, but takes one value.", ctx)
        return super().parse_args(ctx, args)


class _Commands(click.Group):
    """Lists the commands in the order of use, and gives a mistake in their options two lines."""

    command_class = _Command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except click.UsageError as error:
            echo(f"Error: {error.format_message()}", err=True)
            echo(f"See `{(error.ctx or ctx).command_path} --help`.", err=True)
            ctx.exit(error.exit_code)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(__version__)
def main() -> None:
    """Find the topics in a collection of texts without being told how many, and keep learning."""
