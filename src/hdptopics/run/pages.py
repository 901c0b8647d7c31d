"""Choose rows and put them in order, on whole columns in memory; then fetch only those that are wanted."""

from collections.abc import Iterable, Iterator
from numbers import Integral
from typing import Any

import numpy as np
import pyarrow as pa

from hdptopics.errors import InputError
from hdptopics.findings import columns
from hdptopics.readers.part import key
from hdptopics.run import search
from hdptopics.run.documents import DIGITS, RANKS, Layout
from hdptopics.run.record import Part
from hdptopics.run.results import Filters, Page, Row
from hdptopics.run.state import State

NEAREST = 200  # rows in a search by meaning, where every row matches to some degree


def select(state: State, filters: Filters) -> np.ndarray:
    """The places, from 0, of the rows that pass, in the order asked for."""
    if unknown := filters.keys() - Filters.__annotations__:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    passing = np.ones(state.record.rows, bool)
    for test in _tests(state, filters):
        passing &= test
    places, order = np.flatnonzero(passing), filters.get("order")
    if meaning := filters.get("meaning"):
        places = _nearest(state, meaning, places)
    if order == "typical":
        return places[np.argsort(-state.column("typicality")[places], kind="stable")]
    if order == "unsure":  # rows with no topic have the confidence -1, and come last
        return places[np.argsort(state.column("confidence")[places] % 3, kind="stable")]
    if order not in (None, "row"):
        raise InputError(f'`order=` is "row", "typical" or "unsure", not {order!r}.')
    return np.sort(places) if order and meaning else places


def _tests(state: State, filters: Filters) -> Iterator[np.ndarray]:
    if (topic := filters.get("topic")) is not None:
        resolve = state.outline.resolve
        yield np.isin(
            state.column("topic"), [t if t == -1 else resolve(t) for t in np.atleast_1d(topic).tolist()]
        )
    if (unsure := filters.get("unsure")) is not None:
        yield state.column("unsure") == unsure
    if group := filters.get("group"):
        yield _in_groups(state, [group] if isinstance(group, str) else list(group))
    for bound, compare in ((filters.get("since"), np.greater_equal), (filters.get("until"), np.less_equal)):
        if bound:
            yield compare(dates(state), _day(bound, last=compare is np.less_equal))
    if (words := filters.get("words")) and words.strip():
        yield _marked(state, search.matches(state.store, words))
    if (rows := filters.get("rows")) is not None:
        yield _marked(state, checked_places(state, rows))


def checked_places(state: State, rows: Iterable[int]) -> np.ndarray:
    numbers, count = list(rows), state.record.rows
    if outside := [row for row in numbers if not (isinstance(row, Integral) and 0 < int(row) <= count)]:
        raise InputError(f"There is no row {outside[0]!r}: they are numbered from 1 to {count:,}.")
    return np.array(numbers, np.int64) - 1


def _marked(state: State, places: np.ndarray) -> np.ndarray:
    marks = np.zeros(state.record.rows, bool)
    marks[places] = True
    return marks


def _day(bound: Any, last: bool) -> np.datetime64:
    """The first or the last day of a year, a month or a day."""
    try:
        period = np.datetime64(str(bound)[:10])
    except ValueError:
        raise InputError(f"{bound!r} is not a date. Write it like 2024-03-31, 2024-03 or 2024.") from None
    return (period + last).astype("datetime64[D]") - last


def _in_groups(state: State, wanted: list[str]) -> np.ndarray:
    def read(part: Part) -> np.ndarray:
        rows = state.rows(part)
        coded = rows.column(rows.roles.group).fill_null("").dictionary_encode()
        return _group_codes(coded.dictionary.to_pylist())[coded.indices]

    return np.isin(state.over_parts("groups", "rows", read), _group_codes(wanted))


def _group_codes(names: list[str]) -> np.ndarray:
    return np.array([hash(columns.group_key(name)) for name in names], np.int64)


def _nearest(state: State, query: str, places: np.ndarray) -> np.ndarray:
    vectors = state.over_parts("vectors", "vectors", state.vectors)
    if not vectors.shape[1]:
        raise InputError("This run has no encoder, so it can be searched by words but not by meaning.")
    nearness = state.model().nearness(query, vectors)[places]
    return places[np.argsort(-nearness, kind="stable")[:NEAREST]]


def page(state: State, filters: Filters, offset: int, limit: int | None) -> Page:
    places, labels = select(state, filters), state.labels
    counts = np.bincount(state.column("topic")[places] + 1)[1:].tolist()
    shown = places[max(offset, 0) :][:limit]
    found = {
        row.row: row for part, own in state.by_part(np.sort(shown)) for row in _rows(state, part, own, labels)
    }
    by_topic = {topic: count for topic, count in enumerate(counts) if count}
    return Page(len(places), by_topic, [found[place + 1] for place in shown.tolist()])


def _rows(state: State, part: Part, places: np.ndarray, labels: dict[int, str]) -> Iterator[Row]:
    rows, results = state.rows(part)[places], state.results(part)[0].take(places).to_pylist()
    names, cells = (
        rows.names(result["row"] for result in results),
        rows.table.select(rows.columns).to_pylist(),
    )
    for name, text, day, own, result in zip(
        names, rows.texts(), rows.dates(), cells or [{}] * len(rows), results, strict=True
    ):
        share, confidence = (
            result[name] and round(result[name], DIGITS) for name in ("topic_share", "confidence")
        )
        yield Row(
            id=name,
            text=text,
            date=None if np.isnat(day) else str(day),
            group=own.get(rows.roles.group, "").strip() or None,
            label=labels.get(result["topic"]),
            share=share,
            confidence=confidence,
            runners_up=[result[rank] for rank in RANKS[1:] if result[rank] is not None],
            cells=own,
            **{name: result[name] for name in ("row", "topic", "subtopic", "unsure", "decided", "status")},
        )


def tables(state: State, places: np.ndarray) -> tuple[pa.Schema, Iterable[pa.Table]]:
    """These rows as documents.csv has them. In the run's own order, they need not fit in memory."""
    rising, layout = np.sort(places), Layout(state.record.columns, state.labels)
    found = (
        layout.table(state.rows(part), state.results(part)[0]).take(own)
        for part, own in state.by_part(rising)
    )
    if np.array_equal(rising, places):
        return layout.schema, found
    return layout.schema, [pa.concat_tables(found).take(rising.searchsorted(places))]


def cells(state: State, column: str) -> list[str]:
    """One of the user's columns, for every row. It is blank where an input lacked it."""
    if key(column) not in map(key, state.record.columns):
        known = ", ".join(map(repr, state.record.columns[:60])) or "none"
        raise InputError(f"The run has no column {column!r}. Its columns are {known}.")
    found: list[str] = []
    for rows in map(state.rows, state.record.parts):
        own = next((name for name in rows.columns if key(name) == key(column)), None)
        found += rows.column(own).fill_null("").to_pylist()
    return found


def dates(state: State) -> np.ndarray:
    return state.over_parts("dates", "rows", lambda part: state.rows(part).dates())
