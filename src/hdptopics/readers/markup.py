"""The text of web pages and of Word files."""

import re
import zipfile
from html.parser import HTMLParser
from typing import IO, Any
from xml.parsers import expat

_HIDDEN = {"script", "style", "title", "template"}
_BLOCK = re.compile(r"p|div|br|li|t[dhr]|d[dt]|h[1-6r]|blockquote|section|article|pre|table")


class _Page(HTMLParser):
    def __init__(self, quotes: bool) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._hidden = _HIDDEN if quotes else _HIDDEN | {"blockquote"}
        self._depth = 0  # of hidden elements

    def handle_starttag(self, tag: str, attrs: Any) -> None:
        if _BLOCK.fullmatch(tag) and not self._depth:
            self.pieces.append("\n>" if tag in self._hidden else "\n")
        self._depth += tag in self._hidden

    def handle_endtag(self, tag: str) -> None:
        self._depth -= self._depth > 0 and tag in self._hidden
        if tag != "br" and _BLOCK.fullmatch(tag) and not self._depth:
            self.pieces.append("\n")

    def handle_data(self, data: str) -> None:
        if not self._depth:
            self.pieces.append(re.sub(r"\s+", " ", data))


def html_text(html: str, quotes: bool = True) -> str:
    """Without `quotes`, each quotation leaves only a line of ">", as plain mail would mark it."""
    page = _Page(quotes)
    page.feed(html)
    page.close()
    return re.sub(r"\n{3,}", "\n\n", "\n".join(map(str.strip, "".join(page.pieces).split("\n")))).strip()


#: Word's elements, then OpenDocument's: deleted text, field codes, comments and second copies of text boxes.
_UNSEEN = {"del", "moveFrom", "instrText", "Fallback", "posOffset", "align", "tracked-changes", "annotation"}
_ENDINGS = dict.fromkeys(("p", "h", "br", "cr", "line-break"), "\n") | {
    "tab": " ",
    "s": " ",
    "noBreakHyphen": "-",
}


def word_text(file: IO[bytes]) -> str:
    """The body of a .docx or .odt file, with its tables and text boxes, as it reads with changes accepted."""
    pieces: list[str] = []
    shown = [True]  # for each open element

    def add(text: str) -> None:
        if shown[-1]:
            pieces.append(text)

    def end(name: str) -> None:
        add(_ENDINGS.get(name.rpartition(":")[2], ""))
        shown.pop()

    parser = expat.ParserCreate()
    parser.StartElementHandler = lambda name, _: shown.append(
        shown[-1] and name.rpartition(":")[2] not in _UNSEEN
    )
    parser.CharacterDataHandler, parser.EndElementHandler = add, end
    with zipfile.ZipFile(file) as archive:
        bodies = filter(re.compile(r"word/document\d*\.xml|content\.xml").fullmatch, archive.namelist())
        with archive.open(next(bodies, "word/document.xml")) as body:
            parser.ParseFile(body)
    return "".join(pieces).strip()
