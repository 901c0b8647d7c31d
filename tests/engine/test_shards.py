"""However the rows are cut into blocks, the model is the same."""

import numpy as np
import planted
import pytest
import scipy.sparse as sp
from engine.support import SMALL, Blocks, assert_same, column_sums, word_counts

from hdptopics import HDP
from hdptopics.blocks import corpus, counts
from hdptopics.blocks.corpus import open_corpus
from hdptopics.errors import InputError
from hdptopics.inference.distinct import distinct
from hdptopics.inference.predictive import fit


def sorted_rows(X):
    return sorted(X.toarray().tolist())


def test_blocks_give_the_model_of_the_matrix(model, monkeypatch):
    shares, score = model.transform(SMALL), model.score(SMALL)
    monkeypatch.setattr(counts, "BLOCK_CELLS", 1500)
    assert_same(HDP(**model.get_params()).fit(Blocks(SMALL, 64)), model)
    np.testing.assert_array_equal(model.transform([SMALL[:0], SMALL[:7], SMALL[7:]]), shares)
    assert model.score(Blocks(SMALL, 7)) == pytest.approx(score, rel=1e-9)


def test_counting_passes_conserve_counts_whatever_the_blocks(monkeypatch):
    X, truth = planted.planted(5, 1500, 50, n_words=600)
    X = sp.vstack([X, X[:200]], format="csr")
    monkeypatch.setattr(fit, "SAMPLE_CELLS", X.nnz // 4)
    model = HDP(n_jobs=1).fit(X)
    assert model.n_components_ == planted.recovered(truth, model.components_, within=0.1) == 5
    np.testing.assert_allclose(word_counts(model).sum(0), column_sums(X), rtol=1e-4)
    for cells, source in [(7000, X[::-1]), (20_000, Blocks(X, 333))]:
        monkeypatch.setattr(counts, "BLOCK_CELLS", cells)
        assert_same(HDP(n_jobs=2).fit(source), model)

    model.partial_fit(X[:300]).merge(0, 1)
    totals = column_sums(X) + column_sums(X[:300])
    np.testing.assert_allclose(word_counts(model).sum(0), totals, rtol=1e-4)


def test_an_update_in_blocks_is_one_update(model, monkeypatch):
    monkeypatch.setattr(counts, "BLOCK_CELLS", 1500)
    assert model.partial_fit(Blocks(SMALL, 40)).n_updates_ == 1
    assert model.topic_sizes_.sum() == pytest.approx(2 * SMALL.sum(), rel=1e-4)


@pytest.mark.parametrize("cells", [1, 100, 10**6])
@pytest.mark.parametrize("size", [1, 11, 500])
def test_evened_blocks_keep_every_row_in_order(cells, size, monkeypatch):
    X = counts.canonical(SMALL.multiply(np.arange(150)[:, None] % 5 > 1))  # with runs of empty rows
    monkeypatch.setattr(counts, "BLOCK_CELLS", cells)
    evened = list(counts.evened(Blocks(X, size)))
    assert (sp.vstack(evened) != X).nnz == 0
    assert max(block.nnz for block in evened) <= cells + np.diff(X.indptr).max()


def test_a_sample_is_bounded_and_counts_copies(monkeypatch):
    monkeypatch.setattr(counts, "BLOCK_CELLS", 900)
    docs, copies, _ = open_corpus([SMALL, SMALL, SMALL]).sample(1000)
    assert docs.indptr[-2] < 1000 <= docs.nnz and set(copies) == {3}
    assert sorted_rows(docs) == sorted_rows(open_corpus(SMALL[::-1]).sample(1000).docs)


def test_minibatches_cover_each_document_once(monkeypatch):
    monkeypatch.setattr(corpus, "SHUFFLE_CELLS", 1500)
    X = sp.vstack([SMALL, SMALL[:10]])
    batches = list(open_corpus(X).minibatches(25, seed=1))
    assert sorted_rows(sp.vstack(batches)) == sorted_rows(X)
    assert max(batch.shape[0] for batch in batches) <= 25


def test_a_source_that_changes_between_readings_is_refused():
    class Shrinking(Blocks):
        def __iter__(self):
            self.X = self.X[1:]
            return super().__iter__()

    with pytest.raises(InputError, match="read again"):
        HDP().fit(Shrinking(SMALL, 50))


@pytest.mark.parametrize("copies", [1, 30])
@pytest.mark.parametrize("max_cells", [1, 500, 5000, 10**7])
def test_the_sample_is_the_lowest_hashes_of_all_blocks(copies, max_cells, monkeypatch):
    """Blocks give only a share of their rows, which many copies make too small at first."""
    monkeypatch.setattr(counts, "BLOCK_CELLS", 3000)
    X = counts.canonical(sp.vstack([SMALL] * copies, format="csr"))
    found, expected = open_corpus(X, seed=3).sample(max_cells), distinct(X, 3, max_cells)
    np.testing.assert_array_equal(found.docs.toarray(), expected.docs.toarray())
    np.testing.assert_array_equal(found.copies, expected.copies)
