"""Chats as WhatsApp, Telegram and Zoom write them out: a time and a sender before each message."""

import re
from collections.abc import Iterator
from functools import partial

from hdptopics.errors import InputError
from hdptopics.readers.dates import settle_dates
from hdptopics.readers.part import Part, Row, part_of
from hdptopics.readers.source import Options, Source

# These also match as Latin-1, since a format is told before its encoding is known.
_DAY = r"\d{1,4}[./-] ?\d\d?[./-] ?\d{1,4}"
_TIME = r"[^\d\n\t;]{1,14}\d\d?[:.]\d\d(?:[:.]\d\d)?[^\d\n\t\],;-]{0,14}"
_STAMP = rf"[^\0-~]{{0,3}}(?:\[?({_DAY}){_TIME}(?:\]\s|\s[-–]\s)|(?:({_DAY}) )?\d\d:\d\d:\d\d\s+From\s+)"
_SENDER = r"([^:\n]{1,100}?)(?: +[Tt]o +[^:\n]+)? ?:(?:\s|$)"
BEGINNING = rf"(?={_STAMP})(?:.*\n)*?{_STAMP}{_SENDER}"

_LINE = re.compile(rf"{_STAMP}(?:{_SENDER})?")
# In place of a picture, a call or a deleted message. iPhones begin these with a left-to-right mark.
_PLACEHOLDER = re.compile(
    r"\A\u200e.*|\u200e?<[^<>\n]{1,80}>\Z|\A\u200e?\S+\.\w{3,4} \([^()\n]+\)$|\Anull\Z"
    r"|\A(?:This message was deleted|You deleted this message|Diese Nachricht wurde gelöscht"
    r"|Se eliminó este mensaje|Ce message a été supprimé|Mensagem apagada)\.?\Z",
    re.MULTILINE,
)


def _entries(source: Source) -> Iterator[Row]:
    """The day, the sender and the text of each. A notice, such as "Ann joined", has no sender."""
    day = sender = ""
    lines: list[str] = []
    for line in source.lines():
        if found := _LINE.match(line):
            yield day, sender, "\n".join(lines).strip()
            day, sender, lines = found[1] or found[2] or "", (found[3] or "").strip(), []
        lines.append(line[found.end() if found else 0 :].strip())
    yield day, sender, "\n".join(lines).strip()


def _messages(source: Source, notices: bool) -> Iterator[Row]:
    for day, sender, written in _entries(source):
        if (sender or notices) and (text := _PLACEHOLDER.sub("", written).strip()):
            yield day, sender, text


def open_chat(source: Source, options: Options, notes: list[str]) -> list[Part]:
    days: dict[str, None] = {}
    sent = unsent = 0
    for day, sender, text in _entries(source):
        days[day] = None
        sent, unsent = sent + bool(sender), unsent + bool(text and not sender)
    rows = partial(_messages, source, notices=unsent > sent)  # then it is a log, and they are its entries
    notes.append(f"{source.name} is read as a chat: each message that has words is one document.")
    try:
        date = settle_dates("date", [list(days)]).column if any(days) else None
    except InputError as error:
        date = None
        notes.append(f'The days of {source.name} are used only with `date="date"`. {error}')
    return [part_of(source.name, ("date", "sender", "text"), rows, ("text",), date)]
