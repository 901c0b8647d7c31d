"""The user's own categories, as a table with a row or more for each."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from hdptopics.errors import InputError
from hdptopics.findings.findings import Findings, frame
from hdptopics.readers.part import key

if TYPE_CHECKING:
    from pandas import DataFrame

NAMES = ("name", "category", "label", "theme", "topic", "code")  #: headings of the names, the likeliest first
ABOUT = ("description", "words", "example")
SYNONYMS = dict.fromkeys(NAMES, "name") | {
    "definition": "description", "keywords": "words", "examples": "example", "text": "example",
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

    def extended(self, later: "Category") -> "Category":
        """Examples add up, and a later wording replaces an earlier one."""
        examples = tuple(dict.fromkeys(self.examples + later.examples))
        return Category(
            later.name, later.description or self.description, later.words or self.words, examples
        )


def read_codebook(codebook: Any) -> list[Category]:
    """From a DataFrame, a list of names or records, or a mapping of names to descriptions or examples."""
    rows: dict[str, list[dict[str, str]]] = {}
    records = _records(codebook)
    if len(records) > MOST_ROWS:
        raise InputError(f"A codebook can have {MOST_ROWS:,} rows at most, and this has {len(records):,}.")
    name = ""
    for record in filter(lambda record: any(record.values()), records):
        # A sheet often gives the name only beside the first of its examples.
        if not (name := record["name"] or name):
            raise InputError("The codebook's first row has no `name`.")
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
    return [
        record
        for each in codebook
        for record in _row_records(each if isinstance(each, Mapping) else {"name": each})
    ]


def _about(name: str, about: Any) -> list[dict[str, Any]]:
    if isinstance(about, str) or not isinstance(about, Iterable):
        return [{"name": name, "description": about}]
    return [{"name": name, "example": example} for example in ["", *about]]


def _row_records(given: Mapping[Any, Any]) -> list[dict[str, str]]:
    """A record for each filled cell, since a column may recur, as in "example 1" and "example 2"."""
    headings = [key(str(column)).rstrip("0123456789 _.()") for column in given]
    columns = [SYNONYMS.get(heading, heading) for heading in headings] if len(given) > 1 else ["name"]
    cells = ["" if cell is None or cell != cell else " ".join(str(cell).split()) for cell in given.values()]
    if "name" not in columns:
        raise InputError(f"A codebook needs a column `name`. This has {', '.join(map(str, given))}.")
    name = cells[
        min(range(len(cells)), key=lambda at: NAMES.index(headings[at]) if headings[at] in NAMES else 99)
    ]
    about = [{column: cell} for column, cell in zip(columns, cells, strict=True) if column in ABOUT and cell]
    return [{"name": name} | each for each in about or [{}]]
