"""JSON and JSON Lines. Nested objects become columns such as `user.name`."""

import json
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice, zip_longest
from typing import IO, Any

from hdptopics.errors import InputError
from hdptopics.readers import limits
from hdptopics.readers.part import Part, Row, cell, distinct_names, key, part_of
from hdptopics.readers.source import EmptyInputError, Options, Source

CHUNK = 1 << 20
_BETWEEN = re.compile(r"[\s,\ufeff]*")
_decode = json.JSONDecoder(strict=False).raw_decode


class _Scanner:
    """Decode one JSON value after another, holding only a chunk of the text."""

    def __init__(self, source: Source, stream: IO[str]) -> None:
        self.source, self.stream = source, stream
        self.text, self.at, self.lines_before = "", 0, 0

    def _more(self) -> bool:
        held = len(self.text) - self.at
        if held > limits.JSON_VALUE:
            raise self.source.too_large(f"a JSON value of over {limits.JSON_VALUE:,} characters")
        if chunk := self.stream.read(min(max(CHUNK, 3 * held), limits.JSON_VALUE + 1 - held)):
            self.lines_before += self.text.count("\n", 0, self.at)
            self.text, self.at = self.text[self.at :] + chunk, 0
        return bool(chunk)

    def peek(self) -> str:
        """The first character of what comes next, or "" at the end."""
        while True:
            self.at = _BETWEEN.match(self.text, self.at).end()  # type: ignore[union-attr]
            if self.at < len(self.text) or not self._more():
                return self.text[self.at : self.at + 1]

    def value(self) -> Any:
        # What fails or ends near the end of the chunk may only have been cut short by it.
        while True:
            try:
                value, end = _decode(self.text, self.at)
            except json.JSONDecodeError as error:
                cut = error.pos > len(self.text) - 16 or error.msg.startswith("Unterminated")
                if not (cut and self._more()):
                    raise self.error(error.msg.removesuffix(" starting at").lower(), error.pos) from None
            except ValueError:
                raise self.error("a number is too long", self.at) from None
            else:
                if end <= len(self.text) - 16 or not self._more():
                    self.at = end
                    return value

    def error(self, reason: str, at: int) -> InputError:
        line = self.lines_before + self.text.count("\n", 0, at) + 1
        return InputError(
            f"Line {line} of {self.source.name} is not valid JSON: {reason} at {self.text[at : at + 30]!r}. "
            "Mend or remove it."
        )


def _values(source: Source) -> Iterator[Any]:
    """The values of a file, where those of arrays at the outermost level count one by one."""
    with source.text() as stream:
        scanner = _Scanner(source, stream)
        if scanner.peek() == "[":
            scanner.at += 1
            while scanner.peek() != "]":
                yield scanner.value()
            scanner.at += 1
            if scanner.peek():
                raise scanner.error("records must be objects or strings, but more follows a list", scanner.at)
        while scanner.peek():
            yield scanner.value()


def _flatten(record: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    if dict not in map(type, record.values()) and not prefix:
        return record
    flat: dict[str, Any] = {}
    for name, value in record.items():
        flat |= _flatten(value, f"{prefix}{name}.") if type(value) is dict else {prefix + name: value}
    return flat


def _unwrap(source: Source, whole: dict[str, Any], wanted: str | None) -> list[Any]:
    """The records in a file that is one object: an API's reply, or a table in one of pandas's layouts."""
    values = list(whole.values())
    if all(type(whole.get(name)) is list for name in ("columns", "data")) and all(
        type(row) is list for row in whole["data"]
    ):
        return [dict(zip(map(cell, whole["columns"]), row, strict=False)) for row in whole["data"]]
    lists = {name: value for name, value in _flatten(whole).items() if type(value) is list and value}
    tables = {
        name: value for name, value in lists.items() if type(value[0]) is dict and name != "schema.fields"
    }
    if not tables and all(type(value) is list for value in values) and len(set(map(len, values))) == 1:
        return [dict(zip(whole, row, strict=True)) for row in zip_longest(*values)]
    if values and all(type(value) is dict for value in values) and (len(values) > 1 or not tables):
        if all(name.isdigit() for value in values for name in value):
            index = dict.fromkeys(chain.from_iterable(values))
            return [{name: column.get(i) for name, column in whole.items()} for i in index]
        if values[0].keys() & values[-1].keys():
            return [{"key": name} | value for name, value in whole.items()]
    if wanted in lists:
        return lists[wanted]
    if len(found := tables or lists) > 1:
        raise InputError(
            f"{source.name} holds several lists: {', '.join(map(repr, found))}. Choose one with `sheet=`."
        )
    return next(iter(found.values()), [whole])


def _records(source: Source, wanted: str | None) -> Iterator[dict[str, Any]]:
    values = _values(source)
    try:
        first = list(islice(values, 2))
        if len(first) == 1 and type(first[0]) is dict and source.suffix not in (".jsonl", ".ndjson"):
            with source.text() as stream:
                if _Scanner(source, stream).peek() == "{":
                    first = _unwrap(source, first[0], wanted)
        for number, value in enumerate(chain(first, values), 1):
            if type(value) is list:
                raise InputError(
                    f"Record {number} of {source.name} is a list, but must be an object or a string."
                )
            yield _flatten(value) if type(value) is dict else {"text": value}
    except RecursionError:
        raise InputError(f"{source.name} is nested too deeply to be a table.") from None


def _rows(source: Source, wanted: str | None, position: dict[str, int]) -> Iterator[Row]:
    width = max(position.values()) + 1
    for record in _records(source, wanted):
        row = [""] * width
        for name, value in record.items():
            row[position[name]] = value if type(value) is str else cell(value)
        yield row


def open_json(source: Source, options: Options, notes: list[str]) -> list[Part]:
    """Any record can bring a new key, so one pass finds the columns."""
    spellings: dict[str, str] = {}
    alike, shared = False, True  # "Text" and "text" are one column, unless a record has both
    for record in _records(source, options.sheet):
        if not record.keys() <= spellings.keys():
            spellings |= {name: key(name) for name in record}
            if len(spellings) > limits.COLUMNS:
                raise source.too_large(f"over {limits.COLUMNS:,} columns")
            alike = len(set(spellings.values())) < len(spellings)
        if alike and shared:
            shared = len(set(map(spellings.get, record))) == len(record)
    if not spellings:
        raise EmptyInputError(f"{source.name} is empty.")
    columns: dict[str, tuple[int, str]] = {}
    position = {
        name: columns.setdefault(folded if shared else name, (len(columns), name))[0]
        for name, folded in spellings.items()
    }
    source.section = options.sheet
    rows = partial(_rows, source, options.sheet, position)
    names = distinct_names(name for _, name in columns.values())
    return [part_of(source.name, names, rows)]
