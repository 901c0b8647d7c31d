"""The command that opens the workbench."""

import time
import webbrowser
from contextlib import suppress
from pathlib import Path

import click

from hdptopics.cli import options
from hdptopics.cli.group import main
from hdptopics.cli.terminal import echo, talking


@main.command("open")
@click.argument("root", metavar="[DIR]", type=click.Path(path_type=Path), required=False)
@click.option("--browser/--no-browser", default=True, help="Open the address, or only print it.")
@click.option("--port", metavar="N", type=click.IntRange(0, 65535), default=0, help="[any that is free]")
@options.jobs
def open_workbench(root: Path | None, browser: bool, port: int, n_jobs: int | None) -> None:
    """Read, search and curate a run in your browser. With no DIR, start from a file."""
    from hdptopics.workbench import Workbench

    with talking(computes=True), Workbench(root, port, n_jobs) as workbench, suppress(KeyboardInterrupt):
        echo(workbench.address)
        echo("The workbench is at that address, for this computer only. Press Ctrl+C to stop.", err=True)
        if browser:
            webbrowser.open(workbench.invitation)
        while True:
            time.sleep(60)
