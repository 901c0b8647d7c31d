"""An input as bytes or lines that can be read again: unpacked, decoded and fingerprinted."""

import codecs
import gzip
import hashlib
import io
import os
import re
import shutil
import sys
import tempfile
import weakref
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import IO, Any

import chardet

from hdptopics.errors import InputError
from hdptopics.readers import limits

# What spreadsheets and editors save. Rarer encodings would only add wrong guesses.
ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "mac-roman"),
    *(f"cp{page}" for page in (874, 932, 949, *range(1250, 1259))),
    *("gb18030", "big5", "euc-jp", "koi8-r"),
)
ENCODING_SAMPLE = 1 << 23
CHUNK = 1 << 18


class EmptyInputError(InputError):
    """An input that holds nothing, which is no mistake in an update."""


@dataclass(frozen=True)
class Options:
    """What a user can say about their files. Whatever is None is found from the content."""

    format: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    sheet: str | None = None
    header: int | None = None


class _Unpacked(gzip.GzipFile):
    """Gzip data that is refused once it expands as only a decompression bomb does."""

    fileobj: Any
    unpacked = 0

    def read(self, size: int | None = -1) -> bytes:
        return self._checked(super().read(size))

    def read1(self, size: int = -1) -> bytes:
        return self._checked(super().read1(size))

    def _checked(self, data: bytes) -> bytes:
        self.unpacked += len(data)
        if self.unpacked > max(limits.EXPANSION_FROM, limits.EXPANSION * self.fileobj.tell()):
            raise OSError(f"it unpacks to more than {limits.EXPANSION} times its size, which is the limit")
        return data


def _detected(head: bytes) -> str | None:
    """A few stray bytes do not make UTF-8 another encoding, in which all its accents would be garbled."""
    text = head.decode(errors="surrogateescape")
    sound = head.decode(errors="ignore")
    if len(sound) - len(head.decode("ascii", "ignore")) >= max(len(text) - len(sound), 1):
        return "utf-8"
    return chardet.detect(
        head,
        max_bytes=len(head) or 1,
        include_encodings=ENCODINGS,
        compat_names=False,
        no_match_encoding="utf-8",
    )["encoding"]


def decoded(data: bytes, declared: str | None) -> str:
    """Text in the encoding that it declares, unless it is not."""
    try:
        return data.decode(declared or "utf-8")
    except LookupError, ValueError:
        return data.decode(_detected(data) or "utf-8", "replace")


class Source:
    """One file. `name` is what messages call it."""

    section: str | None = None  #: the sheet or list that is read, of several

    def __init__(self, path: Path, name: str, encoding: str | None = None) -> None:
        self.path, self.name, self._encoding = path.absolute(), name, encoding
        with self.errors():
            self.size = path.stat().st_size

    @property
    def suffix(self) -> str:
        return Path(self.name.lower().removesuffix(".gz")).suffix

    @cached_property
    def encoding(self) -> str:
        found = self._encoding or _detected(self.head(ENCODING_SAMPLE))
        try:
            "".encode(name := codecs.lookup(found or "utf-8").name)
        except LookupError:
            raise InputError(f"There is no encoding {found!r}. Try utf-8, utf-16 or cp1252.") from None
        return "utf-8-sig" if name in ("ascii", "utf-8") else name

    @cached_property
    def file_fingerprint(self) -> str:
        with self.open() as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()

    @property
    def fingerprint(self) -> str:
        """Of what is read: another sheet of the same workbook has another."""
        whole = self.file_fingerprint
        return hashlib.sha256(f"{whole} {self.section}".encode()).hexdigest() if self.section else whole

    @contextmanager
    def errors(self) -> Iterator[None]:
        """Turn a failure to read or decode the file into a message about it."""
        try:
            yield
        except UnicodeError as error:
            where = ""
            if isinstance(error, UnicodeDecodeError):
                near = error.object[max(error.start - 30, 0) : error.end + 10]
                where = f": see {near.decode(error.encoding, 'replace')!r}"
            raise InputError(
                f"{self.name} is not all {self.encoding.removesuffix('-sig')} text{where}. "
                "Mend it there, or name its encoding, such as `encoding='cp1252'`."
            ) from None
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(
                f"Cannot read {self.name}: {getattr(error, 'strerror', None) or error}."
            ) from None

    @contextmanager
    def open(self) -> Iterator[Any]:
        """The unpacked bytes."""
        with self.errors(), self.path.open("rb") as stream:
            if os.fstat(stream.fileno()).st_size != self.size:
                raise InputError(
                    f"{self.name} changed while it was being read. Try again once it is complete."
                )
            if stream.peek(2).startswith(b"\x1f\x8b"):
                with _Unpacked(fileobj=stream) as unpacked:
                    yield unpacked
            else:
                yield stream

    @contextmanager
    def text(self) -> Iterator[IO[str]]:
        """The characters, with line ends as they are."""
        with self.open() as stream:
            yield io.TextIOWrapper(stream, self.encoding, newline="")

    def head(self, size: int) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    def beginning(self) -> str:
        """The first bytes as Latin-1, less what would hide ASCII: a byte order mark, NULs and returns."""
        head = re.sub(rb"\A(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)", b"", self.head(1 << 13))
        return head.replace(b"\0", b"").replace(b"\r\n", b"\n").replace(b"\r", b"\n").decode("latin-1")

    def last_line(self) -> str:
        """The last line with a letter in it, if it is a short one."""
        with self.open() as stream:
            stream.seek(max(stream.seek(0, os.SEEK_END) - (1 << 13), 0))
            lines = stream.read().replace(b"\0", b"").decode(errors="ignore").splitlines()
        return next((line for line in reversed(lines) if any(map(str.isalpha, line))), "")

    def chunks(self) -> Iterator[list[str]]:
        """Whole lines, many at a time."""
        with self.text() as stream:
            while text := stream.read(CHUNK):
                lines = io.StringIO(text + stream.readline(limits.CELL + 1), newline="").readlines()
                if max(map(len, lines)) > limits.CELL:
                    raise self.too_large(f"a line of over {limits.CELL:,} characters")
                yield lines

    def lines(self) -> Iterator[str]:
        return chain.from_iterable(self.chunks())

    @contextmanager
    def parsed_as(self, kind: str) -> Iterator[None]:
        """Blame the file for whatever a library's parser raises, since none lists its errors."""
        try:
            yield
        except InputError, KeyboardInterrupt, GeneratorExit, SystemExit:
            raise
        except BaseException as error:  # a panic in Rust is not an Exception
            reason = str(error).strip().partition("\n")[0][:200].rstrip(".")
            raise InputError(f"{self.name} cannot be read: {reason}. It must be {kind}.") from None

    def whole(self) -> io.BytesIO:
        """The bytes of a format that is read in one piece, once its unpacked size is known to be safe."""
        data = io.BytesIO()
        with self.open() as stream:
            while max(self.size, data.tell()) <= limits.WHOLE and (chunk := stream.read(1 << 20)):
                data.write(chunk)
        size = max(self.size, data.tell())
        if zipfile.is_zipfile(data):
            size = max(size, sum(member.file_size for member in zipfile.ZipFile(data).infolist()))
        if size > limits.WHOLE:
            raise self.too_large(f"over {limits.WHOLE:,} bytes in a format that cannot be streamed")
        data.seek(0)
        return data

    def too_large(self, what: str) -> InputError:
        return InputError(
            f"{self.name} has {what}, which is the limit. Split it, or check that it is the right file."
        )


def _spooled(name: str, encoding: str | None) -> Source:
    """A copy of a stream that can be read only once. It is deleted when nothing refers to the source."""
    handle, path = tempfile.mkstemp(prefix="hdptopics-")
    source = Source(Path(path), "standard input" if name == "-" else name, encoding)
    weakref.finalize(source, source.path.unlink, missing_ok=True)
    with source.errors(), os.fdopen(handle, "wb") as spool:
        with nullcontext(sys.stdin.buffer) if name == "-" else Path(name).open("rb") as pipe:
            shutil.copyfileobj(pipe, spool)
        source.size = spool.tell()
    return source


def is_stream(name: str | Path) -> bool:
    path = Path(name)
    return str(name) == "-" or path.is_fifo() or path.is_char_device() or path.is_socket()


def open_source(name: str | Path, options: Options) -> Source:
    if is_stream(name):
        return _spooled(str(name), options.encoding)
    return Source(Path(name), str(name), options.encoding)
