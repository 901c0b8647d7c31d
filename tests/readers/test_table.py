"""Formats other than grids, several inputs, sources and limits."""

import gc
import gzip
import io
import json
import pickle
import subprocess
import sys
import tracemalloc

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from hdptopics.errors import InputError
from hdptopics.readers import Table, limits

ROWS = [["id", "text"], ["1", "slow, and dear"], ["2", "NA"], ["3", "very good"]]
CSV = 'id,text\n1,"slow, and dear"\n2,NA\n3,very good\n'
FRAME = pd.DataFrame({"id": [1, 2, 3], "text": [row[1] for row in ROWS[1:]]})
RECORDS = FRAME.to_dict("records")


@pytest.mark.parametrize(
    "text",
    [
        *(FRAME.to_json(orient=orient) for orient in ("records", "columns", "split")),
        FRAME.to_json(orient="table", index=False),
        FRAME.to_json(orient="records", lines=True),
        json.dumps(FRAME.to_dict("list")),
        json.dumps(RECORDS, indent=2),
        json.dumps({"count": 3, "tags": ["a"], "result": {"items": RECORDS}}),
    ],
)
def test_json_layouts(save, read, text):
    assert read(save("a.json", text)) == ROWS


def test_nested_and_uneven_records(save, read):
    text = (
        '{"Text":"a","user":{"name":"x"},"tags":["p","q"]}\n\n{"text":"\\ud83d","n":NaN,"late":[{"k":1}]}\n'
    )
    assert read(save("a.jsonl", text)) == [
        ["Text", "user.name", "tags", "n", "late"],
        ["a", "x", "p, q", "", ""],
        ["?", "", "", "", '[{"k": 1}]'],
    ]


def test_json_strings_and_keyed_records(save, read):
    assert read(save("a.json", '["a b", null]')) == [["text"], ["a b"], [""]]
    keyed = '{"a": {"text": "x"}, "b": {"text": "y"}}'
    assert read(save("a.json", keyed)) == [["key", "text"], ["a", "x"], ["b", "y"]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"text":"a"}\n{"text":"b\n', "Line 2"),
        ('[{"text":"a"},', "not valid JSON"),
        ('["a"]\n["b"]', "objects or strings"),
        ('{"posts":[{"a":1}],"users":[{"b":2}]}', "'posts', 'users'"),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=range(5),
)
def test_bad_json(save, read, text, message):
    with pytest.raises(InputError, match=message):
        read(save("a.json", text))


def test_parquet_types_and_parts(tmp_path, read):
    columns = {
        "text": pa.array(["a", None, "c"]).dictionary_encode(),
        "n": [1.0, 2.5, None],
        "day": pa.array([0, 86_400, None], pa.timestamp("s")),
        "user": [{"name": "x"}, None, {"name": "z"}],
    }
    pq.write_table(pa.table(columns), tmp_path / "a.parquet", row_group_size=2)
    assert read(tmp_path / "a.parquet") == [
        ["text", "n", "day", "user.name"],
        ["a", "1", "1970-01-01", "x"],
        ["", "2.5", "1970-01-02", ""],
        ["c", "", "", "z"],
    ]
    parts = pickle.loads(pickle.dumps(Table([tmp_path / "a.parquet"]).parts))
    assert [[b["text"].to_pylist() for b in part.blocks(["text"])] for part in parts] == [
        [["a", ""]],
        [["c"]],
    ]


def test_lines_keep_their_numbers(save, read):
    text = 'first, "quoted"\r\n\r\n3 apples\rlast\n\n'
    assert read(save("a.txt", text)) == [["text"], ['first, "quoted"'], [""], ["3 apples"], ["last"]]


def test_a_folder_of_texts(save, read, tmp_path):
    for name in ("10.txt", "2.TXT", "sub/1.md", ".hidden.txt", "photo.png"):
        save(f"docs/{name}", f"in {name}\n")
    save("docs/3.txt", "Très bon café à côté".encode("cp1252"))
    assert read(tmp_path / "docs") == [
        ["file", "folder", "text"],
        ["2.TXT", "", "in 2.TXT\n"],
        ["3.txt", "", "Très bon café à côté"],
        ["10.txt", "", "in 10.txt\n"],
        ["sub/1.md", "sub", "in sub/1.md\n"],
    ]
    assert "photo.png" in Table([tmp_path / "docs"]).notes[0]


def test_a_folder_of_tables(save, read, tmp_path):
    save("days/1.csv", CSV)
    save("days/2.jsonl", '{"text": "more", "id": 4}')
    assert read(tmp_path / "days") == [*ROWS, ["4", "more"]]


@pytest.mark.parametrize(
    "data",
    [CSV.encode(), gzip.compress(CSV.encode()), json.dumps(RECORDS).encode(), FRAME.to_parquet()],
    ids=range(4),
)
def test_standard_input_is_read_again_and_cleaned_up(monkeypatch, data):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
    table = Table(["-"])
    path = table.sources[0].path
    copy = pickle.loads(pickle.dumps(table))
    assert list(copy.texts("text")) == list(FRAME.text)
    del copy
    assert list(table.texts("text")) == list(FRAME.text)
    del table
    gc.collect()
    assert not path.exists()


def test_inputs_are_matched_by_column_name(save, read):
    paths = save("a.csv", CSV), save("b.csv", " TEXT ;place;Id\nfine;Oslo;4\n")
    assert read(*paths) == [["id", "text", "place"], *([*row, ""] for row in ROWS[1:]), ["4", "fine", "Oslo"]]
    assert Table(paths).column(" Text") == "text"
    with pytest.raises(InputError, match=r"a\.csv has no column 'place'.*'id', 'text'"):
        Table(paths).column("place")


def test_several_text_columns_are_joined(save):
    table = Table([save("a.csv", "id,liked,change\n1,the books,the bus\n2,,the gate\n3, ,\n")])
    assert table.text_columns(["Change", "liked", "change"]) == ["change", "liked"]
    assert list(table.texts("liked", "change")) == ["the books\n\nthe bus", "the gate", ""]


def test_a_dataframe_is_an_input(save, read):
    days = pd.to_datetime(["2024-01-31", None])
    frame = pd.DataFrame({"text": pd.array(["a b", None], "string"), 7: [1.0, None], "day": days})
    frame.index = pd.Index(["x", "y"], name="id")
    assert read(frame) == [["id", "text", "7", "day"], ["x", "a b", "1", "2024-01-31"], ["y", "", "", ""]]
    assert read(FRAME, save("a.csv", CSV)) == ROWS + ROWS[1:]
    assert read(pd.Series(["a b"])) == [["text"], ["a b"]]
    with pytest.raises(InputError, match="no columns"):
        read(FRAME[[]])
    a, b, c = (source.fingerprint for source in Table([FRAME, FRAME.copy(), FRAME[:2]]).sources)
    assert a == b != c


def test_fingerprints_follow_the_content(save):
    table = Table(
        [save("a.csv", CSV), save("b.csv.gz", gzip.compress(CSV.encode())), save("c.csv", CSV + "4,x")]
    )
    a, b, c = (source.fingerprint for source in table.sources)
    assert a == b != c
    assert len(list(table.without([]).texts("text"))) == 7
    assert len(list(table.without([a]).texts("text"))) == 4
    assert not list(table.without([a, c]).blocks())


PROSE, ESSAY = "the parcel came late again {}", "we study how parcels travel " * 20 + "{}"


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"name": "Ann Lee{}", "Q3": PROSE, "Q2": "Neither agree nor disagree"}, "Q3"),
        ({"title": PROSE, "abstract": PROSE + " and again"}, "abstract"),
        ({"title": PROSE, "story": ESSAY}, "story"),
        ({"id": "{}", "Comment": "ok{}"}, "Comment"),
        ({"id": "{}", "意见": "服务很好谢谢你们的帮助{}"}, "意见"),
        ({"answer": PROSE, "remark": "ok{}"}, "answer"),
        ({"liked": PROSE, "disliked": PROSE}, None),
        ({"id": "{}", "name": "Ann Lee{}"}, None),
    ],
)
def test_the_text_column_is_found_only_when_obvious(save, columns, expected):
    records = [{name: text.format(i) for name, text in columns.items()} for i in range(20)]
    table = Table([save("a.json", json.dumps(records))])
    if expected:
        assert table.text_column() == expected
    else:
        with pytest.raises(InputError, match="`text=`.*" + ", ".join(map(repr, columns))):
            table.text_column()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.pdf", b"%PDF-1.7", "a whole PDF"),
        ("a.csv.gz", gzip.compress(CSV.encode())[:-9], "Cannot read"),
        ("a.xlsx", b"PK\x03\x04 cut short", "workbook"),
        ("a.parquet", FRAME.to_parquet()[:-9], "Parquet"),
        ("a.csv.gz", gzip.compress(b"text\n" + b"a\n" * 3_000_000), "500 times"),
        ("a.txt", "word " * 300, "a line of over"),
        ("a.csv", 'text\n"' + "word\n" * 300 + '"', "over 1,000 characters"),
        ("a.jsonl", json.dumps({"text": "word " * 300}), "over 1,000 characters"),
        ("a.parquet", pd.DataFrame({"text": ["word " * 300]}).to_parquet(), "over 1,000 characters"),
        ("a.json", json.dumps({f"k{i}": 1 for i in range(51)}), "50 columns"),
        ("a.csv", ",".join(f"k{i}" for i in range(51)), "50 columns"),
        ("a.xlsx", "x" * 10_001, "cannot be streamed"),
    ],
    ids=range(12),
)
def test_refusals(monkeypatch, save, read, name, content, message):
    for limit, value in {"CELL": 1000, "COLUMNS": 50, "EXPANSION_FROM": 1000, "WHOLE": 10_000}.items():
        monkeypatch.setattr(limits, limit, value)
    with pytest.raises(InputError, match=message):
        read(save(name, content))


def test_a_missing_or_changing_file(save, tmp_path):
    with pytest.raises(InputError, match=r"Cannot read .*nowhere\.csv"):
        Table([tmp_path / "nowhere.csv"])
    table = Table([save("a.csv", CSV)])
    save("a.csv", CSV + "4,more\n")
    with pytest.raises(InputError, match="changed while"):
        list(table.blocks())


@pytest.mark.parametrize("name", ["a.csv", "a.json"])
def test_memory_does_not_follow_the_file(save, name):
    frame = pd.DataFrame({"id": range(20_000), "text": "some words " * 200})
    table = Table(
        [save(name, frame.to_csv(index=False) if name == "a.csv" else frame.to_json(orient="records"))]
    )
    tracemalloc.start()
    rows = sum(map(len, table.blocks()))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert rows == 20_000
    assert peak < table.sources[0].size / 2


def test_reading_a_csv_file_imports_neither_pandas_nor_scipy(save):
    code = (
        "import sys; from hdptopics.readers import Table; table = Table(sys.argv[1:]);"
        "list(table.texts(table.text_column())); print({'pandas', 'scipy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code, save("a.csv", CSV)]).strip() == b"set()"
