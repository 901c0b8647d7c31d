"""Find the header among the first rows of a grid (a CSV file or a sheet)."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice, zip_longest
from typing import NamedTuple

from hdptopics.errors import InputError
from hdptopics.readers import limits
from hdptopics.readers.dates import is_date, is_missing
from hdptopics.readers.part import Row, Rows, key
from hdptopics.readers.source import EmptyInputError
from hdptopics.readers.text_column import is_text_name

SAMPLE_ROWS, SAMPLE_CHARACTERS, TITLE_ROWS = 200, 1 << 22, 30

_NUMBER = re.compile(r"[-+$€£]?\d[\d.,:/ \u00a0\u202f-]*(e[-+]?\d+|%)?", re.IGNORECASE)
_PREAMBLE = re.compile(r"sep=.?|```\w*")  # for Excel, and from Markdown
_REMARK = re.compile(r"#\s.*\S|.*:")
_SURVEY_MARK = re.compile(r'\{"ImportId":.*|\{\'ImportId\':.*|Open-Ended Response')
_KIND_OF_ANSWER = re.compile(r"(open-ended )?response|.*\(please specify\)", re.IGNORECASE)
_QUESTION = re.compile(r"Q\d.*|.*[?？].*|.*:", re.DOTALL)


class Line(NamedTuple):
    """A row that is not empty."""

    number: int  # from 1, as a spreadsheet shows it
    cells: dict[int, str]  # those that are filled, stripped
    length: int


class Header(NamedTuple):
    row: Row
    first: int  # the numbers of the header's first and last rows; 0 when there is none
    last: int
    written: Sequence[Row] = ()  # those rows as they stand


def sample(rows: Rows, count: int = SAMPLE_ROWS) -> list[Line]:
    lines: list[Line] = []
    size = 0
    for number, row in enumerate(rows(), 1):
        if "".join(row).strip():
            lines.append(
                Line(number, {i: text.strip()[:500] for i, text in enumerate(row) if text.strip()}, len(row))
            )
            size += sum(map(len, row)) + len(row)
            if len(lines) >= count or (size > SAMPLE_CHARACTERS and len(lines) > 5):
                break
    return lines


def is_value(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text)) or is_date(text)


def _is_name(text: str) -> bool:
    return is_text_name(text) or bool(re.fullmatch(r"Q\d[\d_.]*", text))


def _typed(lines: list[Line]) -> set[int]:
    """The columns of numbers or dates, where a name stands out from the data."""
    values: set[int] = set()
    others: set[int] = set()
    for line in lines[:TITLE_ROWS]:
        for i, text in line.cells.items():
            if i not in others and not is_missing(text):
                (values if is_value(text) else others).add(i)
    return values - others


def _kinds(line: Line, typed: set[int]) -> tuple[list[int], list[int]]:
    """The typed columns where this row holds a name, and those where it holds a value."""
    filled = [i for i in typed if not is_missing(line.cells.get(i, ""))]
    return [i for i in filled if not is_value(line.cells[i])], [i for i in filled if is_value(line.cells[i])]


def _below(lines: list[Line], at: int) -> list[Line]:
    """Rows that are surely data if this one is the header: past any further header rows."""
    return lines[at + 3 :] or lines[at + 1 :][-1:]


def _repeats(lines: list[Line], at: int, i: int) -> bool:
    """Whether a cell comes again in its column, as a category does and a name does not."""
    cells = lines[at].cells
    return sum(line.cells.get(i) == cells[i] and line.cells != cells for line in _below(lines, at)) > 1


def _has_name(lines: list[Line], at: int) -> bool:
    return any(_is_name(text) and not _repeats(lines, at, i) for i, text in lines[at].cells.items())


def _looks_like_names(lines: list[Line], at: int) -> bool:
    names, values = _kinds(lines[at], _typed(_below(lines, at)))
    return len(names) > len(values) or (not values and _has_name(lines, at))


def _looks_like_data(lines: list[Line], at: int) -> bool:
    names, values = _kinds(lines[at], _typed(_below(lines, at)))
    if names or _has_name(lines, at):
        return False
    return bool(values) or any(_repeats(lines, at, i) for i in lines[at].cells)


def _ambiguous(name: str, line: Line) -> InputError:
    shown = ", ".join(line.cells.values())[:60]
    return InputError(
        f"Cannot tell whether row {line.number} of {name} ({shown!r}) names the columns. "
        f"If so, give `header={line.number}`; if not, give the row that does, or `header=0` for none."
    )


def _first_full(lines: list[Line]) -> int:
    """The first row that spans the columns in use, as titles and remarks do not."""
    filled = Counter(i for line in lines[1:] for i in line.cells)
    used = sorted(i for i, count in filled.items() if count > len(lines) / 5)
    for at, line in enumerate(lines[:TITLE_ROWS]):
        start, *rest = line.cells.values()
        remark = len(used) > 1 and _REMARK.fullmatch(start) and all(map(is_value, rest))
        if not remark and all(i in line.cells for i in used[1:] or used):  # an index column has no name
            return at
    return next((at for at, line in enumerate(lines[:TITLE_ROWS]) if len(line.cells) > len(used) / 2), 0)


def _has_second_row(lines: list[Line], at: int) -> bool:
    """Whether the next row gives each question's kind of answer or its choices, as SurveyMonkey's does.

    Such a row is blank where every respondent has an id, and names the columns that have no name.
    """
    if len(lines) < at + 3:
        return False
    above, line, *rest = (line.cells for line in lines[at:])
    below = [cells for cells in rest if cells not in (above, line)]  # joined files repeat both
    if len(above) < 2 or any(map(is_value, above.values())):
        return False
    if all(map(_KIND_OF_ANSWER.fullmatch, line.values())):
        return True
    ids = {i for i in above if len({cells.get(i) for cells in below} - {None}) == len(below)}
    unnamed = {i for cells in (line, *below) for i in cells} - above.keys()
    named = unnamed <= line.keys() if unnamed else any(map(is_text_name, line.values()))
    return named and min(above) in ids - line.keys()


def _past_titles(lines: list[Line]) -> int:
    """The index of the first row that is part of the table."""
    full, top = _first_full(lines), list(lines[0].cells.values())
    for at in range(full + 1):
        if _has_second_row(lines, at):
            return at
    if len(top) == 1 and (_is_name(top[0]) or top[0].endswith("?")) and not _typed(_below(lines, full)):
        return 0
    # In a narrow or sparse table a title can be as full as the rows, so look a little further.
    for at in range(full, min(full + 4, len(lines))):
        wider = len(lines[at].cells) > len(lines[full].cells)
        gap = lines[at].number > lines[at - 1].number + 1
        if (at == full or wider or gap or at == len(top) == 1) and _looks_like_names(lines, at):
            return at
    lengths = Counter(line.length for line in lines[full:])
    if lines[0].length == 1 and lengths[lines[full].length] < 0.9 * lengths.total():
        return 0  # one column, with separators in its texts
    fullest = max(range(full), key=lambda at: len(lines[at].cells), default=0)
    blank_names = len(lines[fullest].cells) > max(1, len(lines[full].cells) / 2)
    return fullest if blank_names or _looks_like_data(lines, full) else full


def _under_title(name: str, lines: list[Line], at: int) -> int:
    """Above one column a title looks like a header, so look under it for a row that is unlike the texts."""
    texts = [" ".join(line.cells.values()) for line in lines]
    if len(lines[at].cells) > 1:
        return at
    titled = not (_is_name(texts[at]) or _QUESTION.fullmatch(texts[at]))
    for below in range(at + 1, min(at + 4, len(lines) - 5)):
        line, text, rest = lines[below], texts[below], texts[below + 1 :]
        if len(line.cells) > 1 or is_missing(text) or _SURVEY_MARK.fullmatch(text):
            continue
        short = len(text.split()) < 4 and 2 * len(text) < min(map(len, rest))
        asks = (
            titled
            and _QUESTION.fullmatch(text)
            and sum(map(bool, map(_QUESTION.fullmatch, rest))) < len(rest) / 20
        )
        # Where no answer is blank, an empty row can only be the one under a title.
        apart = line.number > lines[below - 1].number + 1 and lines[-1].number - line.number == len(rest)
        remarks = all(above.startswith("# ") for above in texts[at:below])
        if titled and (_has_name(lines, below) or ((apart or remarks) and (short or asks))):
            return below
        if _has_name(lines, below) or ((short or asks) and " " in texts[at]):
            raise _ambiguous(name, line)
    return at


def _describes(text: str, name: str) -> bool:
    echo = name and key(name).replace(" ", "") in key(text).replace(" ", "")
    return bool(echo or _QUESTION.fullmatch(text))


def _last_header_row(lines: list[Line], at: int, guess: bool) -> int:
    """Surveys put the question and an import id under each name; other tables put units there."""
    header, typed = lines[at], _typed(lines[at + 3 :])
    last = header
    for line in lines[at + 1 : at + 3]:
        names, values = _kinds(line, typed)
        named = len(names) > 1 or any(_describes(line.cells[i], header.cells.get(i, "")) for i in names)
        second = line is lines[at + 1] and _has_second_row(lines, at)
        if second or any(map(_SURVEY_MARK.fullmatch, line.cells.values())):
            last = line
        elif values:
            break
        elif guess and (named or line.cells.keys() <= typed) and lines[lines.index(line) - 1] is last:
            last = line
    return last.number


def find_header(name: str, rows: Rows, given: int | None) -> Header:
    lines = sample(rows, SAMPLE_ROWS + (given or 0))
    if lines and not given and _PREAMBLE.fullmatch("".join(lines[0].cells.values())):
        lines = lines[1:]
    if not lines:
        raise EmptyInputError(f"{name} is empty.")
    if max(line.length for line in lines) > limits.COLUMNS:
        raise InputError(f"{name} has over {limits.COLUMNS:,} columns, which is the limit.")
    none = Header([""] * max(line.length for line in lines), 0, 0)
    if given == 0:
        return none
    if given is None:
        at = _past_titles(lines)
        if _looks_like_data(lines, at):
            return none
        at = _under_title(name, lines, at)
        texts = lines[at].cells.values()
        sentence = any(len(text.split()) > 5 and not _QUESTION.fullmatch(text) for text in texts)
        if sentence and not _looks_like_names(lines, at):
            raise _ambiguous(name, lines[at])
    elif (at := next((at for at, line in enumerate(lines) if line.number == given), -1)) < 0:
        raise InputError(f"Row {given} of {name} is empty, so it cannot be the header.")
    first, last = lines[at].number, _last_header_row(lines, at, given is None)
    written = list(islice(rows(), first - 1, last))
    names = [next(filter(str.strip, cells), "") for cells in zip_longest(*written[:2], fillvalue="")]
    return Header(names, first, last, written)
