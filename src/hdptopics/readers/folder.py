"""A folder of documents, one in each file, or of tables."""

import hashlib
import os
import re
from functools import cached_property
from pathlib import Path

from hdptopics.errors import InputError
from hdptopics.readers.documents import File, document_parts
from hdptopics.readers.formats import DOCUMENT_FORMATS, FORMATS, kind_of
from hdptopics.readers.part import Part
from hdptopics.readers.source import Options, Source

ENCLOSURES = 9  #: so few Word or PDF files beside a table are its questionnaire and reports, not a corpus
_TEXT_SUFFIX = re.compile(r"|\.(txt|text|md|markdown|rst|tex|\d+)")
_NOT_THE_USERS = re.compile(r"\.|~\$|__MACOSX$|_SUCCESS$|_(common_)?metadata$")


def _listing(root: Path) -> list[Path]:
    """Visible files at any depth, with 2 before 10, in the same order on every system."""

    def refuse(error: OSError) -> None:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}.")

    found = []
    for folder, folders, files in os.walk(root, onerror=refuse):
        folders[:] = [name for name in folders if not _NOT_THE_USERS.match(name)]
        found += [Path(folder, name) for name in files if not _NOT_THE_USERS.match(name)]
    return sorted(
        filter(Path.is_file, found),
        key=lambda path: (
            re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.as_posix()),
            path.as_posix(),
        ),
    )


def _is_document(file: File) -> bool:
    return file.kind in DOCUMENT_FORMATS if file.kind else bool(_TEXT_SUFFIX.fullmatch(file.source.suffix))


class Folder:
    """Its `tables` are inputs in their own right, if they outnumber its `documents`."""

    def __init__(self, root: Path, options: Options, notes: list[str]) -> None:
        self.name = str(root)
        sources = [Source(path, str(path), options.encoding) for path in _listing(root)]
        files = [
            File(source, options.format or kind_of(source), Path(source.name).relative_to(root).as_posix())
            for source in sources
        ]
        documents = list(filter(_is_document, files))
        tables = [
            file.source
            for file in files
            if (options.format or file.kind in FORMATS) and not _is_document(file)
        ]
        enclosures = min(sum(file.kind in ("word", "pdf") for file in documents), ENCLOSURES)
        self.documents, self.tables = (
            ([], tables) if len(tables) > len(documents) - enclosures else (documents, [])
        )
        read = {*self.tables, *(file.source for file in self.documents)}
        if not files:
            notes.append(f"The folder {root} has no text files or tables.")
        elif not read:
            raise InputError(
                f"The folder {root} has no text files or tables: {sources[0].name} is "
                f"{files[0].kind or 'in no known format'}. Save the documents as plain text, .docx or PDF."
            )
        if skipped := [source.name for source in sources if source not in read]:
            kind = "documents that can be read" if self.documents else "tables"
            notes.append(
                f"Left out {len(skipped):,} of the files in {root} as not {kind}, such as {skipped[0]}."
            )

    @cached_property
    def fingerprint(self) -> str:
        each = sorted(file.source.fingerprint for file in self.documents)
        return hashlib.sha256("".join(each).encode()).hexdigest()

    def parts(self) -> list[Part]:
        return document_parts(self.name, self.documents, any("/" in file.name for file in self.documents))
