"""A folder of text files, one document each, or of tables."""

import hashlib
import os
import re
from collections.abc import Iterator
from functools import cached_property, partial
from pathlib import Path

from hdptopics.errors import InputError
from hdptopics.readers import limits
from hdptopics.readers.formats import SUFFIXES
from hdptopics.readers.part import Part, Row, gather
from hdptopics.readers.source import Options, Source

FILES_IN_A_PART = 2000
_TEXT_SUFFIX = re.compile(r"|\.(txt|text|md|markdown|rst|tex|html?|eml|\d+)")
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


def _rows(root: Path, files: list[Source]) -> Iterator[Row]:
    for file in files:
        with file.text() as stream:
            text = stream.read(limits.CELL + 1)
        if len(text) > limits.CELL:
            raise file.too_large(f"over {limits.CELL:,} characters for one document")
        path = file.path.relative_to(root)
        yield path.as_posix(), "/".join(path.parts[:-1]), text


class Folder:
    """Its `tables` are inputs in their own right, if they outnumber its `texts`."""

    def __init__(self, root: Path, options: Options, notes: list[str]) -> None:
        self.name, self.root = str(root), root.absolute()
        files = [Source(path, str(path), options.encoding) for path in _listing(root)]
        texts = [file for file in files if _TEXT_SUFFIX.fullmatch(file.suffix)]
        tables = files if options.format else [file for file in files if file.suffix in SUFFIXES]
        self.texts, self.tables = ([], tables) if options.format or len(tables) > len(texts) else (texts, [])
        if not files:
            notes.append(f"The folder {root} has no text files or tables.")
        elif not (self.texts or self.tables):
            raise InputError(
                f"The folder {root} has no text files or tables. Save the documents as .txt files."
            )
        read = set(self.texts + self.tables)
        if skipped := [file.name for file in files if file not in read]:
            kind = "plain text" if self.texts else "tables"
            notes.append(
                f"Left out {len(skipped):,} of the files in {root} as not {kind}, such as {skipped[0]}."
            )

    @cached_property
    def fingerprint(self) -> str:
        return hashlib.sha256("".join(sorted(file.fingerprint for file in self.texts)).encode()).hexdigest()

    def parts(self) -> list[Part]:
        nested = any(file.path.parent != self.root for file in self.texts)
        names, positions = (("file", "folder", "text"), (0, 1, 2)) if nested else (("file", "text"), (0, 2))
        chunks = (self.texts[i : i + FILES_IN_A_PART] for i in range(0, len(self.texts), FILES_IN_A_PART))
        return [
            Part(names, partial(gather, self.name, partial(_rows, self.root, chunk), positions))
            for chunk in chunks
        ]
