"""The requests that change the run. Each says what it did."""

from collections.abc import Callable

from hdptopics.errors import InputError
from hdptopics.run.results import Step, frame
from hdptopics.workbench.desk import Desk
from hdptopics.workbench.requests import how_to_read, id_or_name, optional, required, row_filters, several


def fit(desk: Desk) -> Step:
    file = desk.upload(required("file", str))
    model = {"n_topics": optional("topics", int), "encoder": optional("encoder", str) or "auto"}
    desk.fit(file, **how_to_read(), **model)
    return Step(f"Found the topics of {file.name}", [])


def update(desk: Desk) -> Step:
    file = desk.upload(required("file", str))
    done = desk.run.update(file, **how_to_read())
    if not done.rows:
        raise InputError(f"The run already has every row of {file.name}.")
    return Step(f"Added {done.rows:,} rows from {file.name}", [])


def label(desk: Desk) -> Step:
    return desk.run.label(required("topic", int), required("name", str))


def merge(desk: Desk) -> Step:
    return desk.run.merge(*several("topics", int))


def split(desk: Desk) -> Step:
    return desk.run.split(required("topic", int))


def regroup(desk: Desk) -> Step:
    return desk.run.regroup(required("count", int))


def category(desk: Desk) -> Step:
    about = {name: optional(name, str) or "" for name in ("name", "description", "words")}
    examples = [line for line in (optional("examples", str) or "").splitlines() if line.strip()]
    return desk.run.add_codebook(frame([about | {"example": example} for example in examples or [""]]))


def codebook(desk: Desk) -> Step:
    return desk.run.add_codebook(desk.upload(required("file", str)))


def move(desk: Desk) -> Step:
    return desk.run.correct(dict.fromkeys(several("rows", int), id_or_name("topic")), follow=False)


def move_all(desk: Desk) -> Step:
    """The rows that pass the filters, if they are still as many as the user was shown."""
    rows = desk.run.documents(**row_filters())["row"].tolist()
    if len(rows) != required("total", int):
        raise InputError("These rows have changed since they were shown. Look again before you move them.")
    return desk.run.correct(dict.fromkeys(rows, id_or_name("topic")), follow=False)


def follow(desk: Desk) -> Step:
    return desk.run.correct()


def undo(desk: Desk) -> Step:
    step = optional("step", int)
    if step is None:
        raise InputError("There is nothing to undo.")
    return Step(f"Undid: {desk.run.undo(step).undone}", [])


def effects(desk: Desk) -> Step:
    by = required("by", str)
    desk.run.effects(by, adjust=several("adjust", str))
    return Step(f"Found the effects of {by}", [])


def stability(desk: Desk) -> Step:
    desk.run.stability()
    return Step("Checked stability. A topic that may be an accident is marked shaky", [])


#: By name: the change, and what the page says while it lasts.
CHANGES: dict[str, tuple[Callable[[Desk], Step], str]] = {
    change.__name__: (change, stage)
    for change, stage in [
        (fit, "Reading the file"),
        (update, "Reading the file"),
        (label, "Renaming"),
        (merge, "Merging"),
        (split, "Splitting"),
        (regroup, "Regrouping"),
        (category, "Finding the category's rows"),
        (codebook, "Finding the categories' rows"),
        (move, "Moving"),
        (move_all, "Moving"),
        (follow, "Learning from your moves"),
        (undo, "Undoing"),
        (effects, "Estimating effects"),
        (stability, "Fitting again"),
    ]
}
