"""Settle which of an input's columns hold the texts, ids, dates, groups and weights."""

import logging
from collections.abc import Sequence
from dataclasses import fields, replace
from typing import Any

from hdptopics.errors import InputError
from hdptopics.readers import Table
from hdptopics.readers.part import key
from hdptopics.run.results import Reading, Roles

log = logging.getLogger("hdptopics")


def given_roles(reading: Reading) -> Roles:
    text = reading.get("text") or ()
    given: dict[str, Any] = {role.name: reading.get(role.name) for role in fields(Roles)}
    return Roles.restore(given | {"text": [text] if isinstance(text, str) else text})


def settled_roles(table: Table, given: Roles, usual: Roles, *, learning: bool) -> Roles:
    """What the user named, else the run's `usual` columns. Only `learning` needs its weights."""
    usual = usual if learning else replace(usual, weight=None)
    present = set(map(key, table.columns))
    found: dict[str, str | None] = {}
    for role in ("id", "date", "group", "weight"):
        name, default = getattr(given, role), getattr(usual, role)
        if default and not name and role != "weight" and key(default) not in present:
            log.info(
                f"There is no column {default!r}, so these rows have no {role}; `{role}=` names another."
            )
        else:
            name = name or default
        found[role] = table.column(name) if name else None
    found["date"] = found["date"] or table.date_column()
    text = table.text_columns(given.text or _usual_text(table, usual.text, learning))
    if not given.text and len(table.columns) > 1 and list(map(key, text)) != list(map(key, usual.text)):
        log.info(f"The texts are taken from {' and '.join(map(repr, text))}; `text=` names another column.")
    return Roles(tuple(text), **found, date_order=given.date_order or usual.date_order)


def _usual_text(table: Table, usual: Sequence[str], learning: bool) -> Sequence[str]:
    """The run's own columns of text, unless the input is plain text, which has no headings to match."""
    present = set(map(key, table.columns))
    if missing := [name for name in usual if key(name) not in present]:
        if present in ({"text"}, {"file", "text"}) or (len(present) == 1 and not learning):
            return ()
        raise InputError(
            f"The run's texts are in the column {missing[0]!r}, which {table.sources[0].name} lacks. If they "
            f"have moved, give `text=` one of its columns: {', '.join(map(repr, table.columns[:60]))}."
        )
    return usual
