"""Tell a file's format from its first bytes and its name."""

import re

from hdptopics.errors import InputError
from hdptopics.readers import chats, mail, papers
from hdptopics.readers.source import Options, Source

COUNT_FORMATS = ("ldac", "uci", "mtx", "npz")
DOCUMENT_FORMATS = ("mail", "pdf", "word", "html")  #: a file is one document
FORMATS = (
    *("csv", "excel", "json", "parquet", "lines", "spss", "stata", "sas", "papers", "bibtex", "mbox", "chat"),
    *DOCUMENT_FORMATS,
    *COUNT_FORMATS,
)

#: Each kind's suffixes, and how it begins. What is not among `FORMATS` is named only to be refused.
_KINDS = {
    "csv": ("csv tsv tab psv", ""),
    "json": ("json jsonl ndjson", ""),
    "parquet": ("parquet pq", r"PAR1[\x01-\x1f]"),
    "spss": ("sav zsav", r"\$FL[23]@"),
    "stata": ("dta", "<stata_dta>"),
    "sas": ("sas7bdat", ""),
    "papers": ("ris ciw nbib enw", papers.BEGINNING),
    "bibtex": ("bib bibtex", r"(?>%.*\n|[^@\n]{0,80}\n){0,30}?@[A-Za-z]+ ?\{[^\s=]*,\s*\w+\s*="),
    "mbox": ("mbox mbx", mail.SEPARATOR),
    "mail": ("eml", mail.BEGINNING),
    "chat": ("", chats.BEGINNING),
    "pdf": ("pdf", "%PDF-"),
    "word": ("docx docm odt", ""),
    "html": ("html htm xhtml", r"(?i:\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html))"),
    "ldac": ("ldac lda-c", ""),
    "mtx": ("mtx mm", "(?i:%%MatrixMarket)"),
    "npz": ("npz", r"(?s:PK\x03\x04.{1,40}?\w\.npy)"),
    "excel": ("xlsx xlsm xlsb xls ods", r"PK\x03\x04|\xd0\xcf\x11\xe0"),
    "an old Word file": ("doc dot wpd", ""),
    "rich text (RTF)": ("rtf", r"\{\\rtf"),
    "an Outlook or Apple Mail file": ("msg pst ost olm emlx", "!BDN"),
    "an Apple iWork file or an e-book": ("pages numbers key epub mobi", ""),
    "a slide show": ("ppt pptx odp", ""),
    "XML": ("xml rdf rss", r"\s*<\?xml"),
    "YAML or TOML": ("yaml yml toml", "%YAML"),
    "a file of subtitles": ("srt vtt", r"WEBVTT|1\n[\d:,]+ --> "),
    "a calendar or an address book": ("ics vcf", "BEGIN:V(?:CALENDAR|CARD)"),
    "a database or its dump": ("sql sqlite db mdb accdb dbf", "SQLite format"),
    "another program's own data": ("rds rda rdata por xpt mat pkl npy feather arrow h5", r"\x93NUMPY|ARROW1"),
    "an archive": (
        "zip tar tgz bz2 xz zst 7z rar",
        r"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a",
    ),
    "an image": ("png jpg jpeg gif tif tiff", r"\x89PNG|\xff\xd8\xff"),
}
_SUFFIXES = {f".{suffix}": kind for kind, (suffixes, _) in _KINDS.items() for suffix in suffixes.split()}
_SIGNATURES = {kind: re.compile(beginning) for kind, (_, beginning) in _KINDS.items() if beginning}

_NAME = r'(?:"[^"\n]*"|[^\s,;|"][^\t\n,;|"]{0,60})'
#: For text that neither a signature nor a suffix accounts for.
_LAYOUTS = {
    "a binary file": r"(?:[^\0]*\0){4}",
    "uci": r"(?:\d+ *\n){3}\d+[ \t]+\d+[ \t]+\d",
    "ldac": r"(?:0 *\n)*\d+(?:[ \t]+\d+:[\d.]+)++(?:[ \t]*(?:\n|\Z)|[ \t]+\d*:?\Z)",
    "json": r'\s*(?:\{\s*"|\[\s*[{"])',
    # Prose has a space after its commas; a header has none.
    "csv": rf"{_NAME}?(?:[,;|\t]{_NAME})+[,;\t]?\n|(?:[^\n\t]*\t.*\n){{3}}",
}


def kind_of(source: Source) -> str | None:
    """What a file says that it is. Its signature outranks its name, since downloads are often misnamed."""
    head, named = source.beginning(), _SUFFIXES.get(source.suffix)
    signed = next((kind for kind, signature in _SIGNATURES.items() if signature.match(head)), None)
    if signed == "excel" and named and (named == "word" or named not in FORMATS):
        return named  # many formats come in the same containers as workbooks
    if signed == "html" and named == "excel":
        return "a web page with a workbook's name"
    return signed or named


def format_of(source: Source, options: Options) -> str:
    if options.format:
        if options.format not in FORMATS:
            raise InputError(f"There is no format {options.format!r}. Choose from {', '.join(FORMATS)}.")
        return options.format
    kind = kind_of(source) or ("csv" if options.delimiter or options.header is not None else _layout(source))
    if kind not in FORMATS:
        advice = (
            "Unpack it first" if kind == "an archive" else "Save it as CSV, Excel, Word, PDF or plain text"
        )
        raise InputError(f"{source.name} is {kind}, which is not a format that can be read. {advice}.")
    return kind


def _layout(source: Source) -> str:
    with source.text() as stream:
        text = re.sub(r"\r\n?", "\n", stream.read(1 << 14))
    return next((kind for kind, layout in _LAYOUTS.items() if re.match(layout, text)), "lines")
