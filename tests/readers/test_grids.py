"""CSV files and sheets as people save them."""

import csv
import datetime
import io

import openpyxl
import pytest

from hdptopics.errors import InputError
from hdptopics.readers import Options, Table

ANSWERS = [
    "The café was lovely, but the crème brûlée was burnt",
    "Delivery took weeks; nobody answered",
    'They said "soon" and it never came',
    "NA",
    "Great staff.\nI would come again, with friends",
    "",
    "It’s £40 for a main course",
    "Parking is hard on Saturdays",
]
HEADER = ["id", "day", "answer"]
BODY = [[f"{i:03}", f"2024-01-{i + 10}", text] for i, text in enumerate(ANSWERS)]
CLEAN = [HEADER, *BODY]
QUESTIONS = ["Response ID", "Recorded date", "What should we do better?"]
LAYOUTS = {
    "clean": CLEAN,
    "title": [["Spring survey"], *CLEAN],
    "title and gap": [[], ["Survey of customers, spring"], [], *CLEAN],
    "padded title": [["Spring survey", "", ""], ["", "", ""], *CLEAN],
    "export details": [["Exported:", "2024-03-01"], ["Rows:", "8"], *CLEAN],
    "group names": [["Details", "", ""], *CLEAN],
    "questions": [HEADER, QUESTIONS, *BODY],
    "questions and ids": [HEADER, QUESTIONS, ['{"ImportId":"QID1"}'] * 3, *BODY],
    "kinds of answer": [HEADER, ["", "", "Open-Ended Response"], *BODY],
    "empty rows": [HEADER, [], *BODY[:3], ["", " ", ""], *BODY[3:], [], ["", "", ""]],
    "short rows": [row if row[-1] else row[:-1] for row in CLEAN],
    "long rows": [HEADER, *([*row, ""] for row in BODY[:3]), *BODY[3:]],
    "empty columns": [["", *row, ""] for row in CLEAN],
    "joined files": [HEADER, *BODY[:4], HEADER, *BODY[4:]],
}


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def as_xlsx(**sheets):
    book, data = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(data)
    return data.getvalue()


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_clean_table(save, read, layout):
    for delimiter in ",;\t|":
        assert read(save("a.csv", as_csv(LAYOUTS[layout], delimiter=delimiter))) == CLEAN
    assert read(save("a.xlsx", as_xlsx(data=LAYOUTS[layout]))) == CLEAN


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252", "mac-roman"])
def test_encodings_are_detected(save, read, encoding):
    assert read(save("a.csv", as_csv(CLEAN).encode(encoding))) == CLEAN


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "Très bon accueil, le personnel était à l'écoute"),
        ("cp1251", "Очень хороший сервис, спасибо большое"),
        ("cp1250", "Příliš dlouhé čekání, děkuji za řešení"),
        ("cp932", "サービスがとても良かったです。ありがとう"),
        ("gbk", "服务很好，谢谢你们的帮助，下次再来"),
        ("utf-8", "\x1b[31mred\x1b[0m"),
        ("utf-8", "good and a NUL\0"),
    ],
)
def test_other_scripts(save, read, encoding, text):
    assert read(save("a.csv", f"id;text\n1;{text}\n".encode(encoding)))[1] == ["1", text]


def test_a_given_encoding_is_obeyed(save, read):
    path = save("a.csv", "text\ncafé au lait\n".encode("cp437"))
    assert read(path, encoding="cp437")[1] == ["café au lait"]
    with pytest.raises(InputError, match=r"not all utf-8.*`encoding="):
        read(path, encoding="utf-8")
    for name in ("klingon", "hex"):
        with pytest.raises(InputError, match="no encoding"):
            read(path, encoding=name)


@pytest.mark.parametrize("name", ["answer", "Q7", "What went wrong?", "remarks"])
def test_one_column_keeps_its_commas_and_blank_answers(save, read, name):
    texts = ["slow, rude, and dear", "", "fine; thanks", '"Soon" they said', "good, thanks", "a|b"]
    expected = [[name], *([text] for text in texts)]
    assert read(save("a.csv", "\n".join([name, *texts, "", ""]))) == expected
    assert read(save("a.csv", as_csv(expected))) == expected
    assert read(save("a.xlsx", as_xlsx(data=expected))) == expected


def test_a_title_over_one_column(save, read):
    assert read(save("a.csv", "Spring survey\n\nanswer\ngood\nbad\n")) == [["answer"], ["good"], ["bad"]]


@pytest.mark.parametrize(
    "top",
    [
        ["Spring survey", "Made in March", "answer"],
        ["Export", "", "Ticket"],
        ["# Exported in June", "# By Ann", "Ticket"],
        ["```csv", "Ticket"],
        ["Spring survey of our customers", "", "What did you think of the delivery of your parcel?"],
    ],
)
def test_a_title_that_is_plainly_no_header_is_skipped(save, read, top):
    rows = [[text] for text in top + [f"parcel {i} came late and was wet" for i in range(9)]]
    assert read(save("a.csv", as_csv(rows))) == read(save("a.xlsx", as_xlsx(a=rows))) == rows[len(top) - 1 :]


@pytest.mark.parametrize(
    ("second", "name"),
    [
        (["", "Response", "Other (please specify)", "Response"], "Other (please specify)"),
        (["", "Response", "Other (please specify)", "Open-Ended Response"], "Other (please specify)"),
        (["", "Respuesta", "Otro (especifique)", "Respuesta abierta"], "Otro (especifique)"),
        (["", "Bus", "Train", ""], "Train"),
    ],
)
@pytest.mark.parametrize("ids", ["1180{}", "R_{}x"])
@pytest.mark.parametrize("title", [[], [["Travel survey"], []]])
def test_a_second_header_row_is_no_respondent_and_names_blank_columns(save, read, second, name, ids, title):
    first = ["Respondent ID", "How did you come?", "", "Why?"]
    body = [
        [ids.format(i), *(["Bus", ""] if i % 3 else ["", "Train"]), f"it costs {i} less"] for i in range(12)
    ]
    rows = [*title, first, second, *body[:6], first, second, *body[6:]]  # two exports, joined
    for path in save("a.csv", as_csv(rows[:-8] + body[6:])), save("a.xlsx", as_xlsx(a=rows[:-8] + body[6:])):
        assert read(path) == [[*first[:2], name, first[3]], *body]
    assert read(save("a.csv", as_csv(rows)))[1:] == body


def test_a_second_header_row_needs_no_ids_or_blank_names(save, read):
    body = [["Bus", f"it costs {i} less"] for i in range(9)]
    assert read(save("a.csv", as_csv([["How?", "Why?"], ["Response"] * 2, *body]))) == [
        ["How?", "Why?"],
        *body,
    ]
    rows = [["id", "Wie?", "Warum?"], *([str(i), *row] for i, row in enumerate(body))]
    assert read(save("a.csv", as_csv([rows[0], ["", "Antwort", "Offene Antwort"], *rows[1:]]))) == rows


def test_a_respondent_with_no_id_or_another_choice_stays(save, read):
    for first in ["", "Bus", "it is near"], ["7", "Other (please specify)", ""]:
        rows = [
            ["id", "How?", "Why?"],
            first,
            *([str(10 + i), "Bus", f"it costs {i} less"] for i in range(9)),
        ]
        assert read(save("a.csv", as_csv(rows))) == rows


def test_each_sheet_has_its_own_fingerprint(save):
    path = save("a.xlsx", as_xlsx(jan=CLEAN, feb=CLEAN[:4]))
    jan, first, feb = (
        Table([path], Options(sheet=name)).sources[0].fingerprint for name in ("jan", "1", "feb")
    )
    assert jan == first != feb


def test_a_row_of_totals_is_left_out_with_a_note(save):
    for rows, noted in ([*CLEAN, ["Total", "8", ""], ["", "", ""]], True), (CLEAN, False):
        for path in save("a.csv", as_csv(rows).encode("utf-16")), save("a.xlsx", as_xlsx(a=rows)):
            assert Table([path]).notes == [f"The last row of {path} holds totals, and is left out."] * noted


def test_blank_and_repeated_names(save, read):
    assert read(save("a.csv", ",Text,text ,,n\n0,a b,c d,x,1\n1,e f,g h,y,2\n")) == [
        ["column 1", "Text", "text (2)", "column 4", "n"],
        ["0", "a b", "c d", "x", "1"],
        ["1", "e f", "g h", "y", "2"],
    ]


def test_a_late_value_in_an_unnamed_column_is_kept(save, read):
    rows = read(save("a.csv", "id,text,\n" + "1,good,\n" * 500 + "2,bad,check this\n"))
    assert rows[-1] == ["2", "bad", "check this"]


def test_no_row_is_lost_to_a_missing_header(save, read):
    assert read(save("a.csv", as_csv(BODY)))[1:] == BODY
    labelled = [["ham", f"see you at gate {i}"] for i in range(9)]
    assert read(save("a.tsv", as_csv(labelled, delimiter="\t")))[1:] == labelled


def test_an_ambiguous_header_is_asked_for(save, read):
    path = save("a.csv", "the soup was cold when it came\nnice staff\nlong wait\n")
    with pytest.raises(InputError, match=r"row 1.*`header=0"):
        read(path)
    assert len(read(path, header=0)) == 4
    assert len(read(path, header=1)) == 3


def test_an_odd_first_answer_is_not_a_header_row(save, read):
    rows = [["age", "text"], ["thirty", "Why so slow?"], *([str(20 + i), "all good"] for i in range(9))]
    assert read(save("a.csv", as_csv(rows))) == rows


def test_tab_separated_files_need_no_quoting(save, read):
    rows = [
        ["id", "text"],
        ["1", '"Wait for it'],
        ["2", 'a 5" screen'],
        ["3", '"Soon" they said'],
        ["4", "ok"],
    ]
    assert read(save("a.tsv", "\n".join(map("\t".join, rows)))) == rows


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('id,text\n1,a\n2,"never closed\n3,c\n4,d\n', "Line 3 .* quote"),
        ("id,text\n1,a\n2,b, c\n3,d\n", "Row 3 .* 3 cells"),
        ("\n \n", "is empty"),
        ("", "is empty"),
    ],
)
def test_broken_files_are_refused_with_the_cause(save, read, text, message):
    with pytest.raises(InputError, match=message):
        read(save("a.csv", text))


def test_typed_cells_become_what_was_typed(save, read):
    row = [12, 1.5, datetime.date(2024, 1, 31), datetime.datetime(2024, 1, 31, 9, 30), True, "#N/A", "007"]
    assert read(save("a.xlsx", as_xlsx(data=[list("abcdefg"), row])))[1] == [
        *("12", "1.5", "2024-01-31", "2024-01-31 09:30:00", "true", "#N/A", "007")
    ]


def test_sheets(save, read):
    path = save("a.xlsx", as_xlsx(notes=[["Exported in March"]], data=CLEAN, empty=[]))
    assert read(path) == CLEAN
    assert "'data'" in Table([path]).notes[0]
    path = save("b.xlsx", as_xlsx(May=CLEAN, June=CLEAN[:2]))
    with pytest.raises(InputError, match=r"'May', 'June'.*`sheet="):
        read(path)
    assert read(path, sheet="june") == read(path, sheet="2") == CLEAN[:2]
    with pytest.raises(InputError, match="no sheet 'July'"):
        read(path, sheet="July")


def test_row_numbers_are_those_that_the_sheet_shows(save, read):
    assert read(save("a.xlsx", as_xlsx(data=[[], [], *CLEAN])), header=3) == CLEAN


def test_a_stray_far_cell_is_refused(tmp_path, read):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1000000"] = "text", "stray"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="stray cells"):
        read(tmp_path / "a.xlsx")


@pytest.mark.parametrize("top", [["Spring survey", "Ticket"], ["Spring survey", "How was your parcel?"]])
def test_a_title_that_may_be_the_header_of_one_column_is_asked_about(save, read, top):
    texts = [f"parcel {i} came late and was wet" for i in range(9)]
    path = save("a.csv", "\n".join(top + texts))
    with pytest.raises(InputError, match=f"`header={len(top)}"):
        read(path)
    assert read(path, header=len(top)) == [[text] for text in top[-1:] + texts]


@pytest.mark.parametrize("top", [["ticket", "ok"], ["What went wrong?", "n/a"]])
def test_a_short_first_answer_is_no_header(save, read, top):
    texts = top + [f"parcel {i} came late and was wet" for i in range(9)]
    assert read(save("a.csv", "\n".join(texts))) == [[text] for text in texts]


def test_only_a_last_row_is_a_footer(save, read):
    for footer in (["Total", "8", ""], ["```"]):
        assert read(save("a.csv", as_csv([*CLEAN, footer, []]))) == CLEAN
    rows = [["kind", "n", "text"], ["total", "1", ""], ["part", "2", "a dent"], ["total", "3", "a wreck"]]
    assert read(save("a.csv", as_csv(rows))) == rows


def test_a_stray_byte_in_utf8_is_pointed_at(save, read):
    with pytest.raises(InputError, match=r"not all utf-8.*don\ufffdt go"):
        read(save("a.csv", as_csv(CLEAN).encode() + b"9,2024-01-20,don\x92t go\r\n"))
