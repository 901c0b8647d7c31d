"""The commands. Each imports its work when it runs, so that `--help` loads none of it."""

from pathlib import Path
from typing import Any

import click

from hdptopics import __version__
from hdptopics.cli import options, wording
from hdptopics.cli.options import PATH
from hdptopics.cli.terminal import Result, echo, prints


class _Commands(click.Group):
    """Lists the commands in the order of use, and gives a mistake in their options two lines."""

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


@main.command()
@click.option("--out", metavar="DIR", type=PATH, default="demo-run", help="The run folder. [demo-run]")
@prints(wording.fitted)
def demo(out: Path) -> Result:
    """Fit the State of the Union addresses, and write a run folder."""
    from hdptopics.run.demo import demo

    return demo(out, options.settings({}))


@main.command()
@click.option("--out", metavar="DIR", type=PATH, required=True, help="The run folder to write.")
@options.reading
@options.modelling
@options.scheduler
@click.option("--title", help="The report's title.")
@click.option("--no-text", is_flag=True, help="Keep all document text out of the report.")
@click.option("--overwrite", is_flag=True, help="Replace a run that is already in the folder.")
@prints(wording.fitted)
def fit(
    out: Path, title: str | None, no_text: bool, overwrite: bool, scheduler: str | None, **arguments: Any
) -> Result:
    """Find the topics, print them, and write a run folder.

    An INPUT is a table (CSV, Excel, ODS, JSON, Parquet), a file with a document on each line, a folder of
    text files, a count file, or - for standard input. After Ctrl-C, the same command resumes.
    """
    from hdptopics.run import learning

    request, settings = options.request(arguments), options.settings(arguments)
    with options.workers(scheduler) as workers:
        return learning.fit(
            out, request, settings, workers, overwrite=overwrite, title=title, report_text=not no_text
        )


@main.command()
@options.run_folder
@options.reading
@prints(wording.updated)
def update(root: Path, **arguments: Any) -> Result:
    """Learn from more documents, and say what has changed.

    Lists the topics that are new, growing, split, merged or quiet. The columns are those given to `fit`,
    unless you name others. A file that the run has already is skipped.
    """
    from hdptopics.run import learning

    return learning.update(root, options.request(arguments), options.progress())


@main.command()
@options.run_folder
@click.option(
    "--out", metavar="FILE", type=PATH, required=True, help="A .csv, or a .parquet with all shares."
)
@options.reading
@options.scheduler
@prints(wording.applied)
def apply(root: Path, out: Path, scheduler: str | None, **arguments: Any) -> Result:
    """Give topics to documents, without learning from them."""
    from hdptopics.run import using

    with options.workers(scheduler) as workers:
        return using.apply(root, options.request(arguments), out, workers)


@main.command()
@options.run_folder
@click.argument("wanted", metavar="[ID]...", type=int, nargs=-1)
@prints(wording.listed)
def topics(root: Path, wanted: tuple[int, ...]) -> Result:
    """List the topics, or show some with their examples."""
    from hdptopics.run import using

    return using.topics(root, wanted)


@main.command()
@options.run_folder
@click.option("--rescore", is_flag=True, help="First score every row again under today's topics.")
@click.option("--with-text/--no-text", "text", default=None, help="Whether it may quote documents.")
@click.option("--title", help="The report's title.")
@click.option("--out", metavar="FILE", type=PATH, help="Write a copy there, and leave the folder alone.")
@prints(wording.reported)
def report(root: Path, rescore: bool, text: bool | None, title: str | None, out: Path | None) -> Result:
    """Write the report again.

    The folder remembers --no-text and --title for its later reports.
    """
    from hdptopics.run import curation

    return curation.report(root, again=rescore, text=text, title=title, out=out)


@main.command()
@options.run_folder
@options.reading
@prints(wording.evaluated)
def evaluate(root: Path, **arguments: Any) -> Result:
    """Score the model's fit and coherence on held-out documents."""
    from hdptopics.run import using

    return using.evaluate(root, options.request(arguments))


@main.command()
@options.run_folder
@click.argument("topic", metavar="ID", type=int)
@click.argument("name")
@prints(wording.listed)
def label(root: Path, topic: int, name: str) -> Result:
    """Give a topic a name of your own."""
    from hdptopics.run import curation

    return curation.label(root, topic, name)


@main.command()
@options.run_folder
@click.argument("first", metavar="ID", type=int)
@click.argument("second", metavar="ID", type=int)
@prints(wording.listed)
def merge(root: Path, first: int, second: int) -> Result:
    """Make two topics one, and score every row again."""
    from hdptopics.run import curation

    return curation.merge(root, first, second)


@main.command()
@options.run_folder
@click.argument("topic", metavar="ID", type=int)
@prints(wording.listed)
def split(root: Path, topic: int) -> Result:
    """Make one topic two, and score every row again."""
    from hdptopics.run import curation

    return curation.split(root, topic)


@main.command()
@options.run_folder
@prints(wording.undone)
def undo(root: Path) -> Result:
    """Take back the last update, label, merge, split or rescoring."""
    from hdptopics.run import curation

    return curation.undo(root)
