"""Bibliographies, chats, documents and statistics files, and the formats that are refused."""

import datetime
import io
import json
import zipfile

import pandas as pd
import pyreadstat
import pytest
from odf.opendocument import OpenDocumentText
from odf.text import H, P

from hdptopics.errors import InputError
from hdptopics.readers import Options, Table

TITLE, ABSTRACT = '"Dry" soil in Málaga', "Yields fell by 50% in R&D plots. DNA tests agree."
START, REST = ABSTRACT.split(" ", 1)
RIS = f"TY  - JOUR\nTI  - {TITLE}\nAU  - Lee, A.\nPY  - 2020\nAB  - {ABSTRACT}\nER  - \n\n"
WEB_OF_SCIENCE = (
    f'PT J\nAU Lee, A\n   Ng, B\nTI "Dry" soil\n   in Málaga\nAB {ABSTRACT}\nCR Old, 1999\nPY 2020\nER\n\n'
)
BIBTEX = (
    '@Article{same,\n  Title = {"Dry" soil in M{\\\'a}laga},\n  journal = sl, year = 2020,\n'
    '  abstract = "Yields fell by 50% in R\\&D plots.\n  {DNA} tests agree."\n}\n'
)
PAPERS = {
    "a.ris": RIS * 2,
    "ris.txt": "Provider: JSTOR\nDatabase: JSTOR\n\n" + RIS + "\ufeff" + RIS.removesuffix("ER  - \n\n"),
    "old.ris": f"TY  - JOUR\nT1  - {TITLE}\nY1  - 2020///\nN2  - {START}\n{REST}\nER  -\n" * 2,
    "savedrecs.txt": f"FN Clarivate Analytics Web of Science\nVR 1.0\n{WEB_OF_SCIENCE * 2}EF",
    "tabs.txt": "PT\tAU\tTI\tAB\tPY\n" + f"J\tLee, A\t{TITLE}\t{ABSTRACT}\t2020\t\n" * 2,
    "pubmed.txt": f"PMID- 1\nDP  - 2020 Mar\nTI  - {TITLE}\nAB  - {START}\n      {REST}\n\n" * 2,
    "a.enw": f"%0 Journal Article\n%T {TITLE}\n%D 2020\n%X {ABSTRACT}\n\n" * 2,
    "a.bib": "@string{sl = {Sample Letters}}\n@comment{by hand}\n" + BIBTEX * 2,
    "bib.txt": "Scopus\nEXPORT DATE: 1 May 2024\n\n" + BIBTEX * 2,
}


@pytest.mark.parametrize("name", PAPERS)
@pytest.mark.parametrize(("encoding", "end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r")])
def test_a_paper_is_its_title_and_abstract_with_its_year(save, name, encoding, end):
    path = save(f"exports/{name}", PAPERS[name].replace("\n", end).encode(encoding))
    for table in Table([path]), Table([path.parent]):
        assert list(table.texts()) == [f"{TITLE}\n\n{ABSTRACT}"] * 2
        assert list(table.texts(table.date_column())) == ["2020"] * 2


def test_a_broken_entry_is_pointed_at(save, read):
    with pytest.raises(InputError, match=r"line 7 .* BibTeX"):
        read(save("a.bib", BIBTEX + "@article{b, title = {never closed,\n" + BIBTEX))


STAMPS = [
    "31/03/2024, 1:00 pm - ",
    "3/31/24, 1:00\u202fPM - ",
    "31.03.24, 13:00 - ",
    "31/3/2024, 1:00 p.\xa0m. - ",
    "2024/3/31 下午1:00 - ",
    "31.3.2024 klo 13.00 - ",
    "[31/03/2024, 13:00:05] ",
    "\u200e[3/31/24, 1:00:05\u202fPM] ",
]


@pytest.mark.parametrize("stamp", STAMPS)
def test_a_chat_is_its_messages(save, stamp):
    said = ["Messages are encrypted.", "Ann Lee: at 9: sharp\nor later", "+44 7700 900123: <Media omitted>"]
    said += [
        "Zoë: \u200eimage omitted",
        "Zoë: This message was deleted",
        "Zoë: yes <This message was edited>",
    ]
    table = Table([save("chat.txt", "".join(f"{stamp}{line}\n" for line in said))])
    block = next(table.blocks())
    assert list(table.texts()) == ["at 9: sharp\nor later", "yes"]
    assert block["sender"].to_pylist() == ["Ann Lee", "Zoë"]
    assert set(map(str, table.dates(table.date_column())(block["date"]))) == {"2024-03-31"}


def test_a_chat_whose_days_are_ambiguous_is_read_undated(save):
    table = Table([save("chat.txt", "01/03/2024, 13:00 - Ann: hello\n")])
    assert table.date_column() is None and "date_order" in table.notes[-1]


def test_other_chats(save):
    zoom = "10:00:01 From Ann Lee to Everyone:\n\tno sound\n10:00:09\t From  Bo : try again\n"
    styled = ["try ", {"type": "bold", "text": "again"}]
    telegram = {"name": "Help", "messages": [{"from": "Ann", "text": text} for text in ("no sound", styled)]}
    for path in save("zoom.txt", zoom), save("result.json", json.dumps(telegram)):
        assert list(Table([path]).texts("text")) == ["no sound", "try again"]


def test_a_log_with_few_colons_loses_no_entry(save):
    lines = [f"31/03/2024 13:00 - {text}\n" for text in ("printer jams", "note: toner", "no wifi")]
    assert list(Table([save("log.txt", "".join(lines))]).texts()) == ["printer jams", "toner", "no wifi"]


def zipped(name, text):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr(name, text)
    return data.getvalue()


def as_docx(first, second):
    body = (
        f"<w:p><w:r><w:t>{first[:2]}</w:t></w:r><w:del><w:r><w:delText>gone</w:delText></w:r></w:del>"
        f"<w:r><w:instrText>PAGE</w:instrText></w:r><w:ins><w:r><w:t>{first[2:]}</w:t></w:r></w:ins></w:p>"
        f"<w:tbl><w:tr><w:tc><w:p><w:r><w:t>{second}</w:t></w:r></w:p></w:tc></w:tr></w:tbl>"
    )
    return zipped("word/document.xml", f'<w:document xmlns:w="w"><w:body>{body}</w:body></w:document>')


def as_odt(first, second):
    document, data = OpenDocumentText(), io.BytesIO()
    document.text.addElement(H(outlinelevel=1, text=first))
    document.text.addElement(P(text=second))
    document.write(data)
    return data.getvalue()


def as_pdf(first, second):
    lines = f"({first}) Tj 0 -14 Td ({second[:3]}-) Tj 0 -14 Td ({second[3:]}) Tj"
    font = "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R/Resources<</Font<</F {font}>>>>>>",
        f"<<>>stream\nBT /F 12 Tf 50 700 Td {lines} ET\nendstream",
    ]
    body = "".join(f"{number} 0 obj\n{each}\nendobj\n" for number, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer <</Root 1 0 R>>\n%%EOF".encode("cp1252")


def as_html(first, second):
    return f"<!DOCTYPE html><title>Site</title><script>if (a<b) c()</script>{first}<br>{second}"


WRITERS = {"docx": as_docx, "odt": as_odt, "pdf": as_pdf, "html": as_html}


@pytest.mark.parametrize("suffix", WRITERS)
def test_a_document_is_its_text(save, read, suffix):
    paths = [save(f"in/{n}.{suffix}", WRITERS[suffix](f"Café {n}", "delivery was late")) for n in (1, 2)]
    save("in/~$1.docx", "Word's lock file")
    expected = [[f"{n}.{suffix}", f"Café {n}\ndelivery was late"] for n in (1, 2)]
    assert read(paths[0].parent) == [["file", "text"], *expected]
    assert list(Table(paths).texts()) == [text for _, text in expected]


def test_a_questionnaire_beside_its_answers_is_not_the_corpus(save, read):
    folder = save("in/answers.csv", "id,text\n1,late\n").parent
    for n in range(12):
        save(f"in/{n}.pdf", as_pdf("Questions", "and reports"))
        assert len(read(folder)) == (2 if n < 9 else n + 2)


@pytest.mark.parametrize("name", ["a.sav", "a.zsav", "a.dta"])
def test_statistics_files_show_their_value_labels(tmp_path, read, name):
    days = [datetime.date(2024, 1, 31), None, None]
    frame = pd.DataFrame(
        {"region": [1, 2, 7], "weight": [0.5, None, 2], "day": days, "Q1": ["très " * 99, "", "ok"]}
    )
    options = {"variable_value_labels": {"region": {1: "North", 2: "Süd"}}}
    if name == "a.dta":
        pyreadstat.write_dta(frame, tmp_path / name, **options)
    else:
        pyreadstat.write_sav(frame, tmp_path / name, compress=name == "a.zsav", **options)
    assert [list(map(str.strip, row)) for row in read(tmp_path / name)] == [
        ["region", "weight", "day", "Q1"],
        ["North", "0.5", "2024-01-31", ("très " * 99).strip()],
        ["Süd", "", "", ""],
        ["7", "2", "", "ok"],
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", '<?xml version="1.0"?>\n<records/>', "is XML"),
        ("a.doc", b"\xd0\xcf\x11\xe0", "is an old Word file"),
        ("a.doc", r"{\rtf1 words}", "is rich text"),
        ("a.msg", b"\xd0\xcf\x11\xe0", "is an Outlook"),
        ("a.pptx", zipped("ppt/slide.xml", ""), "is a slide show"),
        ("a.zip", zipped("_chat.txt", ""), "is an archive.*Unpack"),
        ("a.xls", "<html><table>", "is a web page"),
        ("a.txt", "WEBVTT\n\n00:01.000 --> 00:04.000\nhello", "subtitles"),
        ("a", "BEGIN:VCALENDAR\n", "is a calendar"),
        ("a.bin", b"words\0\0\1\0\0more words and more words\0", "is a binary file"),
        ("a.docx", zipped("other.xml", ""), "must be a whole .docx"),
        ("a.sav", "$FL2@(#) cut short", "must be a whole SPSS"),
        ("a.ris", "some words", "does not begin as RIS"),
        ("a.mbox", "some words", "not an mbox"),
    ],
    ids=range(14),
)
def test_what_cannot_be_read_is_refused_by_name(save, read, name, content, message):
    with pytest.raises(InputError, match=message):
        read(save(name, content))


def test_a_named_format_is_obeyed(save):
    assert len(list(Table([save("a.ris", RIS)], Options(format="lines")).texts())) == 6
