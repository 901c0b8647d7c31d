"""The user's own categories, as a table with a row or more for each."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from hdptopics.errors import InputError
from hdptopics.findings.findings import Findings, frame
from hdptopics.readers.part import key

if TYPE_CHECKING:
    from pandas import DataFrame

COLUMNS = ("name", "description", "words", "example")
#: Other headings that people give those columns.
SYNONYMS = {
    "category": "name", "label": "name", "code": "name", "topic": "name", "definition": "description",
    "keywords": "words", "examples": "example", "text": "example",
}  # fmt: skip
EXAMPLES = 5  #: typical texts that an exported category gets
MOST_CATEGORIES, MOST_ROWS = 1000, 10_000


class Category(NamedTuple):
    name: str
    description: str = ""
    words: str = ""
    examples: tuple[str, ...] = ()

    @property
    def wordings(self) -> list[str]:
        """What says in general what belongs here."""
        return [text for text in (self.name.replace("_", " "), self.description, self.words) if text]


def read_codebook(codebook: Any) -> list[Category]:
    """From a DataFrame, a list of names or records, or a mapping of names to descriptions or examples."""
    rows: dict[str, list[dict[str, str]]] = {}
    records = _records(codebook)
    if len(records) > MOST_ROWS:
        raise InputError(f"A codebook can have {MOST_ROWS:,} rows at most, and this has {len(records):,}.")
    name = ""
    for record in filter(lambda record: any(record.values()), records):
        # A sheet often gives the name only beside the first of its examples.
        if not (name := record.get("name") or name):
            raise InputError("The codebook's first row has no name. It needs a column `name`.")
        rows.setdefault(key(name), []).append(record | {"name": name})
    if not 0 < len(rows) <= MOST_CATEGORIES:
        raise InputError(f"A codebook needs from 1 to {MOST_CATEGORIES:,} names, and this has {len(rows):,}.")
    return [_category(own) for own in rows.values()]


def codebook_table(findings: Findings, categories: Mapping[int, Category]) -> "DataFrame":
    """A row for each example of each topic. The user's own wording and examples come first."""
    topics, rows = findings.topics, []
    for topic in sorted(topics.ids, key=lambda topic: -topics.shares[topic]):
        typical = [example.text for example in findings.examples(topic, EXAMPLES) if example.text]
        own = categories.get(topic, Category(""))
        about = {"description": own.description, "words": own.words or ", ".join(topics.words[topic])}
        for example in dict.fromkeys([*own.examples, *typical]) or [""]:
            rows.append({"name": topics.labels[topic], **about, "example": example})
            about = dict.fromkeys(about, "")
    return frame(rows)


def _category(records: list[dict[str, str]]) -> Category:
    def cells(column: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(record[column] for record in records if record.get(column)))

    return Category(
        records[0]["name"], " ".join(cells("description")), ", ".join(cells("words")), cells("example")
    )


def _records(codebook: Any) -> list[dict[str, str]]:
    if hasattr(codebook, "columns"):
        codebook = codebook.astype(object).where(codebook.notna(), None).to_dict("records")
    elif isinstance(codebook, Mapping):
        codebook = [record for name, about in codebook.items() for record in _about(name, about)]
    elif isinstance(codebook, str) or not isinstance(codebook, Iterable):
        raise InputError("`codebook=` takes a DataFrame with a column `name`, a list of names, or a mapping.")
    return [_record(each if isinstance(each, Mapping) else {"name": each}) for each in codebook]


def _about(name: str, about: Any) -> list[dict[str, Any]]:
    if about is None or isinstance(about, str):
        return [{"name": name, "description": about}]
    return [{"name": name}, *({"name": name, "example": example} for example in about)]


def _record(given: Mapping[Any, Any]) -> dict[str, str]:
    cells = {
        key(str(column)): "" if cell is None else " ".join(str(cell).split())
        for column, cell in given.items()
    }
    if len(cells) == 1:
        return {"name": next(iter(cells.values()))}
    renamed = {SYNONYMS[column]: cells[column] for column in reversed(SYNONYMS) if column in cells} | cells
    return {column: renamed[column] for column in COLUMNS if column in renamed}
