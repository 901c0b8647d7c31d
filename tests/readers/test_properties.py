"""Round trips through other libraries' writers, and damaged files."""

import contextlib
import gzip
import os
import random

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hdptopics.errors import InputError
from hdptopics.readers import Counts, Table, is_counts, part, records, source

SCALE = int(os.environ.get("HDPTOPICS_FUZZ", "1"))  # multiplies the number of examples
PIECES = [
    "good",
    "NA",
    "café",
    "日本語",
    "👍",
    "it's",
    '"',
    '""',
    ",",
    ";",
    "\t",
    "|",
    "\n",
    "\\",
    "=1",
    "007",
    "?",
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=6).map(" ".join).map(str.strip)
WRITERS = {
    "a.csv": lambda frame, path: frame.to_csv(path, index=False),
    "b.csv": lambda frame, path: frame.to_csv(path, index=False, sep=";", encoding="utf-8-sig"),
    "c.csv.gz": lambda frame, path: frame.to_csv(path, index=False, quoting=1, lineterminator="\r\n"),
    "a.tsv": lambda frame, path: frame.to_csv(path, index=False, sep="\t", encoding="utf-16"),
    "a.json": lambda frame, path: frame.to_json(path, orient="records", indent=1),
    "a.jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True, force_ascii=False),
    "a.parquet": lambda frame, path: frame.to_parquet(path, row_group_size=3),
    "a.xlsx": lambda frame, path: frame.to_excel(path, index=False, engine="openpyxl"),
    "a.ods": lambda frame, path: frame.to_excel(path, index=False, engine="odf"),
}


@pytest.mark.parametrize("name", WRITERS)
@settings(derandomize=True, deadline=None, max_examples=25 * SCALE)
@given(
    rows=st.lists(st.tuples(TEXTS, TEXTS), min_size=1, max_size=12),
    order=st.permutations(["id", "text", "Q2"]),
)
def test_round_trip_in_small_blocks(tmp_path_factory, read, name, rows, order):
    frame = pd.DataFrame(rows, columns=["text", "Q2"]).assign(id=range(len(rows)))[order]
    if name in ("a.xlsx", "a.ods"):  # their writers make formulas, and fold white space
        frame = frame.replace(r"^=|\s+", "_", regex=True)
    path = tmp_path_factory.mktemp("trip") / name
    WRITERS[name](frame, path)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(part, "BLOCK_CHARACTERS", 300)
        patch.setattr(records, "CHUNK", 7)
        patch.setattr(source, "CHUNK", 7)
        assert read(path) == [order, *frame.astype(str).to_numpy().tolist()]


SEEDS = {
    "a.csv": 'Title\n\nid,day,text\n1,2024-01-31,"a, ""b""\nc"\n2,13/02/2024,d é\n3,5 May 2024 10:00,\n',
    "a.tsv": 'day\ttext\n45356\t"a\n2024-Q1\tb" c\n',
    "a.json": '{"data": [{"day": 2024, "text": "a\\n", "u": {"v": [1, {}]}}, {}], "columns": [1]}',
    "b.json": '{"text": {"0": "a", "1": "b"}, "day": {"0": 1e3}}',
    "a.jsonl": '{"day": "1/2/24", "text": "a"}\n"b"\n',
    "ldac": "2 0:1 3:2\n0\n1 1:1.5\n",
    "uci": "3\n4\n3\n1 1 1\n3 4 2\n2 2 1\n",
    "mtx": "%%MatrixMarket matrix coordinate real general\n% note\n3 4 2\n1 1 1\n3 4 2e0\n",
}
DAMAGE = [
    *(bytes([c]) for c in b'",;\t\r\n :{}[]-.0e\\\0\xff\xc3'),
    b"",
    b"9" * 25,
    b"nan",
    b"\xef\xbb\xbf",
    "²٣".encode(),
]


@pytest.mark.parametrize("name", SEEDS)
def test_a_damaged_file_is_read_or_refused(save, name):
    rng = random.Random(name)
    outcomes = 0
    for _ in range(150 * SCALE):
        data = bytearray(SEEDS[name].encode())
        for _ in range(rng.randint(1, 4)):
            at = rng.randrange(len(data) + 1)
            data[at : at + rng.choice([0, 1, 1, 9])] = rng.choice(DAMAGE)
        path = save(name, gzip.compress(data) if rng.random() < 0.1 else bytes(data))
        with contextlib.suppress(InputError):
            if is_counts([path]):
                counts = Counts([path])
                assert all(block.shape[1] == counts.width and (block.data >= 0).all() for block in counts)
                outcomes += 1
            else:
                table = Table([path])
                for block in table.blocks():
                    block.validate(full=True)
                    assert block.schema.names == table.columns
                outcomes += 1
                table.dates("day")
                table.text_column()
    assert outcomes
