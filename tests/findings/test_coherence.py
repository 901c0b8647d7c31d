import math
from itertools import combinations

import numpy as np
import pytest
from scipy import sparse

from hdptopics.findings import WordSample, coherence, cooccurrence

TOP = {0: ["w0", "w1", "w2"], 1: ["w3", "w4", "w5"]}
COUNTS = np.unique(np.random.default_rng(0).poisson(0.4, (300, 40)), axis=0)


def sample_of(counts, words=None):
    return WordSample.of(sparse.csr_array(counts), words or [f"w{n}" for n in range(np.shape(counts)[1])])


def test_coherence_matches_its_definition():
    has = COUNTS > 0
    pairs = [
        (has[:, a].mean(), has[:, b].mean(), (has[:, a] & has[:, b]).mean())
        for a, b in combinations(range(3), 2)
    ]
    expected = np.mean([math.log(both / (a * b)) / -math.log(both) for a, b, both in pairs])
    assert coherence(sparse.csr_array(COUNTS), [[0, 1, 2]]) == pytest.approx([expected])
    assert sample_of(COUNTS).coherence(TOP)[0] == pytest.approx(expected)


def test_samples_add_and_come_back_and_are_bounded(monkeypatch):
    parts = [sample_of(COUNTS[:100]), sample_of(np.zeros((2, 40))), sample_of(COUNTS[100:])]
    total = WordSample.restore(*sum(parts, WordSample.empty()).export())
    assert total.coherence(TOP) == sample_of(COUNTS).coherence(TOP)
    monkeypatch.setattr(cooccurrence, "MOST_ENTRIES", 500)
    assert 450 < len((parts[0] + parts[2]).indices) <= 500


def test_coherence_is_finite_when_a_word_is_lacking_everywhere_or_alone():
    scores = sample_of([[1, 1, 0, 1], [1, 1, 0, 0]]).coherence({0: TOP[0], 1: ["w0", "unknown"], 2: ["w0"]})
    assert scores == pytest.approx({0: -1 / 3, 1: -1, 2: 0})


def test_coherence_follows_words_when_their_columns_change():
    sample = sample_of([[1, 1, 0], [0, 0, 1]]) + sample_of([[1, 0, 1]], ["fresh", "w1", "w2"])
    assert sample.coherence({0: ["w0", "w1"], 1: ["w0", "w2"]}) == pytest.approx({0: 1, 1: -1})
