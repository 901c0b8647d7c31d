"""Files that are one document each: plain text, a web page, a message, a Word file or a PDF."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import PurePosixPath
from threading import Lock
from typing import NamedTuple

from hdptopics.readers import limits, mail
from hdptopics.readers.markup import html_text, word_text
from hdptopics.readers.part import Part, Row, part_of
from hdptopics.readers.source import Options, Source

FILES_IN_A_PART = 2000
_PDFIUM = Lock()  # the library takes one thread at a time


class File(NamedTuple):
    source: Source
    kind: str | None  #: one of `DOCUMENT_FORMATS`, or else plain text
    name: str  #: as the column `file` gives it


def _pdf_text(source: Source) -> str:
    from pypdfium2 import PdfDocument

    with (
        source.parsed_as("a whole PDF without a password"),
        _PDFIUM,
        closing(PdfDocument(source.whole())) as pdf,
    ):
        pages = []
        for page in pdf:
            with closing(page):
                pages.append(page.get_textpage().get_text_bounded())
    # PDFium marks the hyphen of a word that is broken across lines.
    return re.sub("[\x02\ufffe]", "", "\n\n".join(pages)).replace("\r\n", "\n").strip()


def _text(source: Source, kind: str | None) -> str:
    if kind == "pdf":
        return _pdf_text(source)
    if kind == "word":
        with source.parsed_as("a whole .docx or .odt file without a password"):
            return word_text(source.whole())
    with source.text() as stream:
        text = stream.read(limits.CELL + 1)
    return html_text(text) if kind == "html" and len(text) <= limits.CELL else text


def _rows(files: Sequence[File], columns: Sequence[str]) -> Iterator[Row]:
    for source, kind, name in files:
        if kind == "mail":
            with source.parsed_as("a mail message"):
                message = mail.message(source.whole().read())
        else:
            message = mail.Message(text=_text(source, kind) if source.size else "")
        if len(message.text) > limits.CELL:
            raise source.too_large(f"over {limits.CELL:,} characters for one document")
        cells = dict(zip(mail.COLUMNS, message, strict=True), file=name)
        cells["folder"] = "/".join(PurePosixPath(name).parts[:-1])
        yield [cells[column] for column in columns]


def document_parts(name: str, files: Sequence[File], nested: bool = False) -> list[Part]:
    has_mail = any(file.kind == "mail" for file in files)
    columns = ("file", *["folder"] * nested, *(mail.COLUMNS if has_mail else ["text"]))
    texts, date = (mail.TEXTS, "date") if has_mail else (("text",), None)
    chunks = (files[at : at + FILES_IN_A_PART] for at in range(0, len(files), FILES_IN_A_PART))
    return [part_of(name, columns, partial(_rows, chunk, columns), texts, date) for chunk in chunks]


def open_document(kind: str, source: Source, options: Options, notes: list[str]) -> list[Part]:
    return document_parts(source.name, [File(source, kind, source.name)])
