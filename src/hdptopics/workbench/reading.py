"""The answers to requests that change nothing."""

from dataclasses import asdict, replace

from flask import request

from hdptopics.report import page_data
from hdptopics.report.records import Record
from hdptopics.run import Run
from hdptopics.workbench.desk import Desk
from hdptopics.workbench.requests import how_to_read, required, row_filters, whole_number

PAGE = 50
MOST_ROWS = 2000
PREVIEWED_ROWS = 20
PREVIEWED_CHARACTERS = 200


def status(desk: Desk) -> Record:
    work = desk.work
    return {"version": desk.version, "work": work and work._asdict()}


def findings(desk: Desk) -> Record:
    """The report's data, and what the controls need to know of the run."""
    run, version = desk.run, desk.version  # read first: a change meanwhile makes the page ask again
    found, folder = replace(run.findings(), read=None), run.path.resolve()  # rows take the examples' place
    about = asdict(run.overview()) | {
        "folder": str(folder),
        "name": folder.name,
        "history": [asdict(entry) for entry in run.history() if entry.kind != "undo"],
        "last_step": last_step(run),
    }
    context = replace(run.context(with_text=True), joins=run.tree.joins())  # a new name changes their order
    return page_data(found, context, searchable=False) | {
        "version": version,
        "run": about,
    }


def rows(desk: Desk) -> Record:
    limit = min(whole_number("limit") or PAGE, MOST_ROWS)
    return asdict(desk.run.page(**row_filters(), offset=whole_number("offset") or 0, limit=limit))


def last_step(run: Run) -> int | None:
    return max((entry.step for entry in run.history() if entry.undoable), default=None)


def upload(desk: Desk) -> Record:
    return {"file": desk.keep(request.args.get("name", ""), request.stream)}


def preview(desk: Desk) -> Record:
    found = Run.preview(desk.upload(required("file", str)), PREVIEWED_ROWS, **how_to_read())
    cells = found.rows.fillna("").astype(str).to_numpy().tolist()
    return {
        "columns": found.columns,
        "text": found.text,
        "rows": [[cell[:PREVIEWED_CHARACTERS] for cell in row] for row in cells],
        "notes": found.notes,
    }
