"""How a command talks: results on standard output, notes on standard error, and mistakes in a line or two."""

import errno
import functools
import json
import logging
import math
import os
import re
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from typing import Any

import click

from hdptopics.errors import InputError

Result = dict[str, Any]

# Control characters, and those that reorder the text around them.
_ACTIVE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
# A keyword in a message, such as `header=3`. The user's own text is in quotes, and is passed over.
_KEYWORD = re.compile(r"""(?<!\w)(?:'[^']*'|"[^"]*")|`(\w+)=([^`]*)`""")
_ADVICE = {
    errno.EACCES: " Close it if it is open in another program, and check that you may write there.",
    errno.ENOSPC: " Free some, and run the command again.",
}
INTERRUPTED = 130  # the shell's status for Ctrl-C


def echo(line: str, *, err: bool = False) -> None:
    """Print one line, in which nothing can act on the terminal."""
    shown = _ACTIVE.sub(lambda found: " " if found[0].isspace() else ascii(found[0])[1:-1], line)
    encoding = (sys.stderr if err else sys.stdout).encoding or "utf-8"
    click.echo(shown.encode(encoding, "backslashreplace").decode(encoding), err=err)


def prints(
    lines: Callable[[Result], Iterable[str]],
) -> Callable[[Callable[..., Result]], Callable[..., None]]:
    """Make a function that returns a result into the body of a command, which prints `lines` or JSON."""

    def decorate(work: Callable[..., Result]) -> Callable[..., None]:
        @functools.wraps(work)
        def command(as_json: bool, **arguments: Any) -> None:
            with talking(computes="n_jobs" in arguments) as notes:
                result = work(**arguments)
            with _lost_output():
                if as_json:
                    click.echo(json.dumps(_finite(result | {"notes": notes}), indent=2))
                else:
                    for line in lines(result):
                        echo(line)

        return click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")(command)

    return decorate


@contextmanager
def talking(computes: bool) -> Iterator[list[str]]:
    """Print notes as they come, and give them too. A mistake or an interruption ends the command."""
    with _notes() as notes, _mistakes(), _termination_as_interrupt(), _compiling(computes):
        yield notes


def _compiling(computes: bool) -> AbstractContextManager[object]:
    """Listening to Numba means importing it, which commands that do not compute are spared."""
    if not computes:
        return nullcontext()
    from hdptopics.core import compiling

    return compiling.announced()


class _Notes(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.said: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.said.append(_with_options(record.getMessage()))
        with suppress(OSError):  # nobody is listening, which is no reason to stop
            echo(self.said[-1], err=True)


@contextmanager
def _notes() -> Iterator[list[str]]:
    log, handler = logging.getLogger("hdptopics"), _Notes()
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        yield handler.said
    finally:
        log.removeHandler(handler)


@contextmanager
def _mistakes() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        echo("Stopped.", err=True)
        sys.exit(INTERRUPTED)
    except (InputError, OSError, MemoryError) as error:
        echo(f"Error: {_with_options(_explained(error))}", err=True)
        sys.exit(1)


@contextmanager
def _lost_output() -> Iterator[None]:
    """The work is done by now, so a reader that has left, as `head` does, is no failure."""
    try:
        yield
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes it again on exit
        if error.errno not in (errno.EPIPE, errno.EINVAL):  # Windows gives the second
            echo(f"Error: The work is done, but its result cannot be printed: {error.strerror}.", err=True)
            sys.exit(1)


def _with_options(message: str) -> str:
    """The library's messages name its keywords, which are options here."""
    context = click.get_current_context(silent=True)
    group = context and context.find_root().command
    commands = [*getattr(group, "commands", {}).values(), *([context.command] if context else [])]
    options = {p.name: p for command in commands for p in command.params if isinstance(p, click.Option)}

    def spelled(found: re.Match[str]) -> str:
        if found[1] not in options:
            return found[0]
        option, value = options[found[1]], found[2].strip("'\"")
        if option.is_flag:
            return (option.secondary_opts if value == "False" and option.secondary_opts else option.opts)[0]
        return f"{option.opts[0]} {value}".strip()

    return _KEYWORD.sub(spelled, message)


def _explained(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return f"There is not enough memory. {error}"
    if not isinstance(error, OSError) or not error.errno:
        return str(error)
    where = f"{error.filename}: " if error.filename else ""
    return f"{where}{os.strerror(error.errno)}.{_ADVICE.get(error.errno, '')}"


@contextmanager
def _termination_as_interrupt() -> Iterator[None]:
    """A scheduler stops a job with SIGTERM. It should leave things as tidy as Ctrl-C does."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    earlier = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, earlier)


def _finite(value: Any) -> Any:
    """JSON has no NaN."""
    if isinstance(value, dict):
        return {name: _finite(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
