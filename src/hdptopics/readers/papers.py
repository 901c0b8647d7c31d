"""Bibliographies: RIS, Web of Science, PubMed, EndNote and BibTeX. A paper is its title and its abstract."""

import logging
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from hdptopics.errors import InputError
from hdptopics.readers import limits
from hdptopics.readers.grid import grid_part
from hdptopics.readers.header import Header
from hdptopics.readers.part import Part, Row, Rows, part_of
from hdptopics.readers.source import Options, Source

COLUMNS = ("title", "abstract", "year", "authors", "journal", "keywords", "doi")


class _Tagged(NamedTuple):
    """A format of lines that begin with a tag, and may go on in lines that have none."""

    beginning: str  #: of a file
    line: str  #: finds the tag
    first: str  #: the tag that begins a record
    tags: str  #: for each of `COLUMNS`, in order of preference


_TAGGED = (
    _Tagged(r"(?:.{0,200}\n){0,10}?TY {1,2}- ?[A-Z]", r"([A-Z][A-Z\d])\s{1,2}[-–](?:\s|$)", "TY",
            "TI|T1|CT AB|N2 PY|Y1|DA AU|A1 JF|T2|JO|JA KW DO"),  # RIS
    _Tagged(r"FN .*\nVR |\s*PT [A-Z]\n[A-Z]{2} ", r"([A-Z][A-Z\d])(?:\s|$)", "PT",
            "TI AB PY|EA AU SO DE DI"),  # Web of Science
    _Tagged(r"\s*PMID- \d", r"(?=.{4}-)([A-Z]+) *- ?", "PMID", "TI|BTI AB DP AU JT|TA OT|MH LID"),  # PubMed
    _Tagged(r"\s*%0 [A-Z]", r"%(\S) ", "0", "T X D A J|B K R"),  # EndNote
)  # fmt: skip
_WITH_TABS = r"PT\t(?:\w\w\t)*?TI\t"  # Web of Science's other export
_BIBTEX = "title abstract year|date author journal|journaltitle|booktitle keywords|author_keywords doi"
BEGINNING = "|".join([_WITH_TABS, *(each.beginning for each in _TAGGED)])


def _row(record: Mapping[str, list[str]], tags: str) -> Row:
    title, abstract, year, authors, journal, keywords, doi = (
        next(filter(None, map(record.get, choices.split("|"))), []) for choices in tags.split()
    )
    years = re.findall(r"\b(?:1[5-9]|2[01])\d\d\b", " ".join(year))
    dois = re.findall(r"\b10\.\S+", " ".join(doi))
    cells = (
        map(" ".join, (title, abstract, years[:1])),
        map("; ".join, (authors, journal, keywords, dois[:1])),
    )
    return [" ".join(cell.split()) for group in cells for cell in group]


def _tagged_rows(source: Source, layout: _Tagged) -> Iterator[Row]:
    record: dict[str, list[str]] = {}
    values, tagged = [""], re.compile(layout.line).match
    for line in source.lines():
        line = line.lstrip("\ufeff").rstrip()  # joined files keep their byte order marks
        if found := tagged(line):
            if found[1] == layout.first:
                if layout.first in record:
                    yield _row(record, layout.tags)
                record = {}
            values = record.setdefault(found[1], [])
            values.append(line[found.end() :])
        elif len(values[-1]) <= limits.CELL:  # past that, the row is refused
            values[-1] += f" {line.lstrip()}"
    if layout.first in record:
        yield _row(record, layout.tags)


def _tabbed_rows(source: Source) -> Iterator[Row]:
    """A quote here is an ordinary character, even at the start of a title."""
    return (line.lstrip("\ufeff").rstrip("\r\n").split("\t") for line in source.lines())


def _papers(source: Source, rows: Rows) -> list[Part]:
    return [part_of(source.name, COLUMNS, rows, ("title", "abstract"), "year")]


def open_papers(source: Source, options: Options, notes: list[str]) -> list[Part]:
    head = source.beginning()
    if re.match(_WITH_TABS, head):
        rows = partial(_tabbed_rows, source)
        names = next(rows())
        part = grid_part(source.name, rows, Header(names, 1, 1, [names]), notes)
        texts = ("TI", "AB") if "AB" in names else ("TI",)
        return [replace(part, texts=texts, date="PY" if "PY" in names else None)]
    for layout in _TAGGED:
        if re.match(layout.beginning, head):
            return _papers(source, partial(_tagged_rows, source, layout))
    raise InputError(f"{source.name} does not begin as RIS, Web of Science, PubMed or EndNote records do.")


def _bibtex_rows(source: Source) -> Iterator[Row]:
    import bibtexparser
    from bibtexparser.middlewares import RemoveEnclosingMiddleware
    from bibtexparser.model import Entry
    from pylatexenc.latex2text import LatexNodes2Text

    decoder = LatexNodes2Text().latex_to_text

    def plain(latex: str) -> str:
        """Exports leave "50%" and "R&D" as they are, and LaTeX would drop the rest of the line."""
        if "\\" not in latex:
            return latex.replace("{", "").replace("}", "")
        return str(decoder(re.sub(r"(?<!\\)[%&$]", r"\\\g<0>", latex)))

    logging.getLogger("bibtexparser").setLevel(logging.ERROR)  # it logs what we raise
    with source.parsed_as("BibTeX"):
        library = bibtexparser.parse_string(source.whole().read().decode(source.encoding))
        for block in library.blocks:
            # Merged exports repeat keys, and some repeat fields. Such an entry is still whole.
            entry = getattr(block, "ignore_error_block", block)
            if entry is None:
                raise InputError(
                    f"The entry at line {(block.start_line or 0) + 1} of {source.name} is not valid BibTeX."
                )
            if isinstance(entry, Entry):
                if entry is not block:
                    RemoveEnclosingMiddleware().transform_entry(entry, library)
                fields = {field.key.lower(): [field.value] for field in entry.fields}
                yield list(map(plain, _row(fields, _BIBTEX)))


def open_bibtex(source: Source, options: Options, notes: list[str]) -> list[Part]:
    return _papers(source, partial(_bibtex_rows, source))
