"""The files that the page offers, made when they are asked for."""

import shutil
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from hdptopics.errors import InputError
from hdptopics.run import Run
from hdptopics.workbench.requests import row_filters


def _rows(run: Run, path: Path) -> None:
    run.export(path, **row_filters())


def _figures(run: Run, path: Path) -> None:
    folder = path.with_suffix("")
    folder.mkdir()
    run.figures(folder, path.stem.removeprefix("figures-"))
    shutil.make_archive(str(folder), "zip", folder)


WRITERS: dict[str, Callable[[Run, Path], object]] = {
    "rows.xlsx": _rows,
    "rows.csv": _rows,
    "codebook.csv": Run.codebook,
    "report.html": lambda run, path: run.report(path, with_text=True),
    "report-without-text.html": lambda run, path: run.report(path, with_text=False),
    "figures-pdf.zip": _figures,
    "figures-svg.zip": _figures,
    "figures-png.zip": _figures,
}


def contents(run: Run, name: str) -> bytes:
    if name not in WRITERS:
        raise InputError(f"There is no file {name!r}.")
    with TemporaryDirectory(prefix="hdptopics-") as folder:
        WRITERS[name](run, Path(folder, name))
        return Path(folder, name).read_bytes()
