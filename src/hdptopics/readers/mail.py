"""Mail: what each message itself says, without its headers, its attachments or the replies that it quotes."""

import email
import email.policy
import re
from collections.abc import Iterator
from email.headerregistry import HeaderRegistry, UnstructuredHeader
from email.utils import parsedate_to_datetime
from functools import lru_cache, partial
from itertools import groupby
from typing import Any, NamedTuple

from hdptopics.errors import InputError
from hdptopics.readers import limits
from hdptopics.readers.markup import html_text
from hdptopics.readers.part import Part, Row, part_of
from hdptopics.readers.source import Options, Source, decoded

SEPARATOR = r"From \S.* \d\d?:\d\d.*\n[\w-]+:"
#: Headers, among them one that a person would not type.
BEGINNING = (
    r"(?:[\w-]+:.*\n(?:[ \t].*\n)*+)*?(?i:message-id:|mime-version:|return-path:|delivered-to:|newsgroups:"
    r"|received: (?:from|by) |lines: \d+\n|date: \w{3}, +\d+ \w{3} \d+ \d+:\d\d)"
)
COLUMNS, TEXTS = ("date", "from", "to", "subject", "text"), ("subject", "text")

_FORWARD = r"fwd?|wg|tr|rv|enc|vs|doorst|转发"
_PREFIXES = re.compile(
    rf"(?:\s*(?:re|aw|sv|res|r|antw|odp|回复|答复|{_FORWARD})(?:\[\d+\])? ?[:：])+\s*", re.I
)
_FROM = "from|von|de|van|da|fra|från|od|от|lähettäjä|kimden|发件人|寄件者|差出人|보낸 사람"
# An earlier message that is not marked with ">" follows a rule, perhaps, and its own headers.
_EARLIER = re.compile(
    rf"^(?:(?:[-_]{{2}}.{{0,80}}|.{{0,40}}:)\n\n?)?\*?(?:{_FROM}) ?[:：].*\n"
    r"(?=(?:.+\n){0,3}.{0,80}(?:\d{4}|\d/\d).{0,30}\d[:.]\d\d)"  # a day and a time
    r"(?:[^\n:：]{1,20}[:：].*(?:\n|\Z)(?:.*@.*\n)*+){2,6}",
    re.I | re.M,
)
# "On 5 March Ann wrote:" in any language, which may be wrapped.
_ATTRIBUTION = re.compile(
    r"^(?!>)(?:(?=.*\d[:.]\d\d).{1,200}\n)?(?=.*[\d@>]|.*\bwr[io]te|\S+$).{1,200}[:：]\n+(?=>)", re.M
)
_QUOTED = re.compile(r"^>.*\n?", re.M)


class Message(NamedTuple):
    """The cells of `COLUMNS`."""

    date: str = ""
    sender: str = ""
    to: str = ""
    subject: str = ""
    text: str = ""


def _policy() -> Any:
    """Headers are slow to parse and most repeat. Addresses are taken as written, since many are malformed."""
    headers = HeaderRegistry()
    for name in ("from", "to", "date"):
        headers.map_to_type(name, UnstructuredHeader)  # type: ignore[arg-type]
    return email.policy.default.clone(
        header_factory=lru_cache(1000)(lambda name, value: headers(name, value.strip()))
    )


_POLICY = _policy()


def message(data: bytes) -> Message:
    parsed = email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=_POLICY)
    date, sender, to, subject = (str(parsed.get(name, "")).strip() for name in COLUMNS[:4])
    prefixes = found[0] if (found := _PREFIXES.match(subject)) else ""
    forwarded = bool(re.match(rf"(?i)(?:{_FORWARD})\b", prefixes))
    text = _text(parsed, forwarded)
    attached = [part for part in parsed.walk() if part.get_content_type() == "message/rfc822"]
    if attached and (forwarded or not text):
        text = f"{text}\n\n{_text(attached[0].get_payload(0), False)}".strip()
    return Message(_moment(date), sender, to, subject.removeprefix(prefixes), text)


def _moment(date: str) -> str:
    try:
        return parsedate_to_datetime(date).isoformat(" ")
    except ValueError, OverflowError:
        return ""


def _text(parsed: Any, forwarded: bool) -> str:
    for kind in ("plain", "html"):
        if (part := parsed.get_body([kind])) is not None:
            body = decoded(part.get_payload(decode=True), part.get_content_charset())
            if body.strip():
                return _own_words(html_text(body, quotes=forwarded) if kind == "html" else body, forwarded)
    return ""


def _own_words(body: str, forwarded: bool) -> str:
    """What a forwarded message passes on counts as its own."""
    body = "\n".join(line if line == "-- " else line.strip() for line in body.splitlines()) + "\n"
    if forwarded:
        body = re.sub(r"(?m)^> ?", "", body)
    own, *earlier = _EARLIER.split(_QUOTED.sub("", _ATTRIBUTION.sub("", body)), 2)
    kept = [own, *earlier[:1]] if forwarded or not own.strip() else [own]
    return "\n\n".join(text.partition("\n-- \n")[0].strip() for text in kept).strip()  # less signatures


def _messages(source: Source) -> Iterator[Row]:
    """The standard library's `mailbox` cannot read gzip, and cuts at any line that begins with "From "."""
    is_separator = re.compile(r"From \S.* \d\d?:\d\d.*\d{4}\b[ \w+-]{0,12}\s*$").match
    lines = Source(source.path, source.name, "latin-1").lines()  # a character for each byte
    for separates, group in groupby(lines, lambda line: bool(is_separator(line))):
        data = bytearray()
        for line in () if separates else group:
            data += (line[1:] if line.startswith(">From ") else line).encode("latin-1")
            if len(data) > limits.WHOLE:
                raise source.too_large(f"a message of over {limits.WHOLE:,} bytes")
        if data.strip():
            with source.parsed_as("a mailbox"):
                yield message(bytes(data))


def open_mbox(source: Source, options: Options, notes: list[str]) -> list[Part]:
    if not source.beginning().lstrip().startswith("From "):
        raise InputError(f'{source.name} is not an mbox file, in which each message begins with "From ".')
    return [part_of(source.name, COLUMNS, partial(_messages, source), TEXTS, "date")]
