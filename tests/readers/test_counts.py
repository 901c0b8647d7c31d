import gzip
import io
import pickle

import numpy as np
import pytest
import scipy.io
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse

from hdptopics.errors import InputError
from hdptopics.readers import Counts, count_formats, is_counts

X = np.array([[2, 0, 1], [0, 0, 0], [0, 5, 0], [0, 0, 0]])
WORDS = "ant\nbee\ncat\n"
BANNER = "%%MatrixMarket matrix coordinate integer general\n"


def written(matrix, kind):
    data = io.BytesIO()
    if kind == "ldac":
        rows = ([f"{word}:{row[word]}" for word in np.flatnonzero(row)] for row in matrix)
        data.write("".join(" ".join([str(len(pairs)), *pairs]) + "\n" for pairs in rows).encode())
    elif kind == "uci":
        triples = [f"{d + 1} {w + 1} {matrix[d, w]}" for d, w in np.argwhere(matrix)]
        data.write("\r\n".join(map(str, [*matrix.shape, len(triples), *triples])).encode())
    elif kind == "npz":
        sparse.save_npz(data, sparse.csc_matrix(matrix))
    else:
        by_layout = sparse.csr_matrix if kind == "mtx" else sparse.csc_matrix
        scipy.io.mmwrite(data, by_layout(matrix), symmetry="general")
    return data.getvalue()


def dense(counts):
    return sparse.vstack(list(counts)).toarray().tolist()


@pytest.mark.parametrize("kind", ["ldac", "uci", "mtx", "mtx by column", "npz"])
@settings(derandomize=True, deadline=None, max_examples=30)
@given(
    matrix=arrays(int, st.tuples(st.integers(1, 30), st.integers(1, 6)), elements=st.integers(0, 3)).filter(
        np.any
    ),
    packed=st.booleans(),
)
def test_round_trip_in_small_blocks(tmp_path_factory, kind, matrix, packed):
    folder = tmp_path_factory.mktemp("counts")
    (folder / "data").write_bytes((gzip.compress if packed else bytes)(written(matrix, kind)))
    (folder / "vocab.txt").write_text("\n".join("abcdef"[: matrix.shape[1]]))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(count_formats, "BLOCK_ROWS", 4)
        patch.setattr(count_formats, "BLOCK_CHARACTERS", 60)
        assert is_counts([folder / "data"])
        counts = Counts([folder / "data"])
        assert dense(counts) == dense(pickle.loads(pickle.dumps(counts.parts[0])).blocks()) == matrix.tolist()


def test_the_vocabulary_named_after_the_file_is_taken(save):
    save("vocab.other.txt", "x\ny\nz\n")
    path = save("docword.zoo.txt", written(X, "uci"))
    assert Counts([path]).words == ["0", "1", "2"]
    save("vocab.zoo.txt", WORDS)
    assert Counts([path]).words == WORDS.split()


@pytest.mark.parametrize(
    "words", [WORDS + "temp", "word\n" + WORDS, WORDS + "\n\n", WORDS.replace("\n", "\r\n")]
)
def test_a_heading_or_stray_line_in_the_vocabulary(save, words):
    assert Counts([save("a.txt", written(X, "uci"))], vocab=save("v", words)).words == WORDS.split()


@pytest.mark.parametrize("kind", ["ldac", "uci"])
def test_a_vocabulary_that_does_not_fit(save, kind):
    with pytest.raises(InputError, match=r"2 lines.*3 words"):
        Counts([save("a.txt", written(X, kind))], vocab=save("v", "ant\nbee\n"))


@pytest.mark.parametrize("kind", ["mtx", "mtx by column", "npz"])
def test_a_row_for_each_word(save, kind):
    assert dense(Counts([save("a", written(X.T, kind))], vocab=save("v", WORDS))) == X.tolist()


def test_several_files(save):
    paths = save("a.ldac", "1 0:4\n"), save("b.npz", written(X, "npz"))
    assert dense(Counts(paths)) == [[4, 0, 0], *X.tolist()]
    with pytest.raises(InputError, match="share one vocabulary"):
        Counts([*paths, save("c.npz", written(X[:, :2], "npz"))])
    with pytest.raises(InputError, match="not a count file"):
        Counts([*paths, save("d.csv", "text\nhello")])


def npz(**members):
    data = io.BytesIO()
    np.savez(data, **members)
    return data.getvalue()


CSR = {"format": "csr", "data": [1], "indices": [0], "indptr": [0, 1], "shape": [1, 2]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1 0:1\n2 0:1\n", "Line 2"),
        ("1 0:1\n1 0:-1\n", "Line 2"),
        ("1 999999999:1\n", "1,000,000 words"),
        ("2\n2\n3\n1 1 1\n2 2 1\n", "promises 3 counts"),
        ("2\n2\n2\n1 1 1\n2 3 1\n", "Line 5"),
        ("2\n2\n2\n1 1 1\n0 1 1\n", "Line 5"),
        ("2\n2\n2\n1 1 1\n2 1 nan\n", "Line 5"),
        ("999999999999\n2\n1\n1 1 1\n", "claims"),
        (BANNER + "2 999999999999 1\n1 1 1\n", "claims"),
        (BANNER.replace("general", "symmetric") + "2 2 1\n1 1 1\n", "general"),
        (npz(**CSR | {"shape": [1, 10**12]}), "claims"),
        (npz(**CSR | {"indices": [7]}), "save_npz"),
        (npz(**CSR | {"data": [-1]}), "negative"),
        (npz(x=[1]), "save_npz"),
    ],
    ids=range(14),
)
def test_refusals(save, content, message):
    with pytest.raises(InputError, match=message):
        Counts([save("a", content)])
