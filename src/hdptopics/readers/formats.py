"""Tell a file's format from its first bytes and its name."""

import re

from hdptopics.errors import InputError
from hdptopics.readers.source import Options, Source

COUNT_FORMATS = ("ldac", "uci", "mtx", "npz")
FORMATS = ("csv", "excel", "json", "parquet", "lines", *COUNT_FORMATS)

SUFFIXES = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".psv"), "csv"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), "excel"),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), "json"),
    **dict.fromkeys((".parquet", ".pq"), "parquet"),
    **dict.fromkeys((".ldac", ".lda-c"), "ldac"),
    **dict.fromkeys((".mtx", ".mm"), "mtx"),
    ".npz": "npz",
}
# Signatures outrank the name, since downloads are often misnamed.
_SIGNATURES = {
    "parquet": rb"PAR1[\x00-\x1f]",
    "npz": rb"(?s)PK\x03\x04.{26}\w+\.npy",
    "excel": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    "mtx": rb"(?i)%%MatrixMarket",
}
_OTHER_FILES = (
    rb"%PDF-|\{\\rtf|BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|"
    rb"\x89PNG|\xff\xd8\xff|SQLite format|\x93NUMPY"
)
_OTHER_SUFFIXES = (".doc", ".docx", ".odt", ".zip", ".tar", ".tgz", ".sav", ".dta")
_NAME = r'(?:"[^"\n]*"|[^\s,;|"][^\t\n,;|"]{0,60})'
_BEGINNINGS = {
    "uci": r"(?:\d+ *\n){3}\d+[ \t]+\d+[ \t]+\d",
    "ldac": r"(?:0 *\n)*\d+(?:[ \t]+\d+:[\d.]+)++(?:[ \t]*(?:\n|\Z)|[ \t]+\d*:?\Z)",
    "json": r'\s*(?:\{\s*"|\[\s*[{"])',
    # Prose has a space after its commas; a header has none.
    "csv": rf"{_NAME}?(?:[,;|\t]{_NAME})+[,;\t]?\n|(?:[^\n\t]*\t.*\n){{3}}",
}


def format_of(source: Source, options: Options) -> str:
    if options.format:
        if options.format not in FORMATS:
            raise InputError(f"There is no format {options.format!r}. Choose from {', '.join(FORMATS)}.")
        return options.format
    head = source.head(256)
    if re.match(_OTHER_FILES, head) or source.suffix in _OTHER_SUFFIXES:
        raise InputError(
            f"{source.name} is not a format that can be read. Unpack it, or save it as CSV or plain text."
        )
    for name, signature in _SIGNATURES.items():
        if re.match(signature, head):
            return name
    if source.suffix in SUFFIXES:
        return SUFFIXES[source.suffix]
    if options.delimiter or options.header is not None:
        return "csv"
    with source.text() as stream:
        text = re.sub(r"\r\n?", "\n", stream.read(1 << 14))
    return next((name for name, beginning in _BEGINNINGS.items() if re.match(beginning, text)), "lines")
