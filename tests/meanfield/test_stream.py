import copy

import numpy as np
import pytest
from planted import distances, documents, recovered, stream
from scipy import sparse

from hdptopics import HDP
from hdptopics.core.threads import Threads
from hdptopics.inference import meanfield
from hdptopics.inference.meanfield import stream as streaming
from hdptopics.inference.state import Options

BATCHES, TRUTH = stream(5, [(500, 0), (500, 0), (500, 0), (500, 100)], n_words=1000)


def feed(state, batches, **settings):
    moves = []
    for batch in batches:
        batch = sparse.csr_array(batch, dtype=np.float32)
        state, made = meanfield.update(state, batch, Options(**settings), Threads(1))
        moves += made
    return state, moves


def nearest(state):
    """The tag of the topic nearest to each true one, and its distance."""
    distance = distances(TRUTH, state.posterior.counts.T)
    return state.posterior.tags[distance.argmin(1)].tolist(), distance.min(1)


@pytest.fixture(scope="module")
def five():
    state, _ = feed(None, BATCHES[:2])
    assert state.posterior.n_topics == recovered(TRUTH[:5], state.posterior.counts.T) == 5
    return state


def test_no_new_theme_no_move(five):
    assert not feed(five, [BATCHES[2]])[1]


@pytest.mark.parametrize("size", [500, 10])
@pytest.mark.parametrize("saved", [False, True])
def test_a_new_theme_becomes_one_topic(five, size, saved):
    start = meanfield.adopt(five.posterior) if saved else five
    state, _ = feed(start, [BATCHES[3][first : first + size] for first in range(0, 500, size)])
    tags, distance = nearest(state)
    assert state.posterior.n_topics == 6
    assert tags[:5] == nearest(five)[0][:5]
    assert tags[5] >= five.posterior.next_tag
    assert distance.max() < 0.33
    tokens = sum(BATCHES[i].sum() for i in (0, 1, 3))
    assert state.posterior.counts.sum() == pytest.approx(tokens, rel=1e-3)


@pytest.mark.parametrize("half_life", [None, 1000])
def test_an_absent_theme_keeps_its_tag_and_words(five, monkeypatch, half_life):
    monkeypatch.setattr(streaming, "POOL", 40_000)
    rng = np.random.default_rng(0)
    state, moves = feed(five, [documents(TRUTH[:4], 400, 80, rng) for _ in range(10)], half_life=half_life)
    assert not moves
    assert nearest(state)[1][4] < nearest(five)[1][4] + 0.1
    assert state.pool.sum() <= 40_000


def test_half_life_forgets():
    first, second = np.tile([5, 5, 0, 0], (100, 1)), np.tile([0, 0, 5, 5], (100, 1))
    state, _ = feed(None, [first, second, second, second], half_life=50, moves=False)
    assert state.posterior.counts[:2].sum() < 0.05 * state.posterior.counts.sum()
    assert state.posterior.n_docs == pytest.approx(100 * (1 + 1 / 4 + 1 / 16 + 1 / 64))


def test_a_document_fades_in_the_pool_as_it_does_in_the_past():
    marked, plain = np.tile([5, 5, 1], (150, 1)), np.tile([5, 5, 0], (100, 1))
    state, _ = feed(None, [marked], half_life=200)
    for batch in range(1, 7):
        state, _ = feed(state, [plain], half_life=200)
        assert state.posterior.counts[2].sum() == pytest.approx(150 * 0.5 ** (batch / 2), rel=1e-3)


def test_fifty_documents_in_unseen_words_are_a_new_topic(five):
    batch = np.zeros((50, 1020))
    batch[:, 1000:] = np.random.default_rng(0).poisson(1, (50, 20))
    state, moves = feed(five, [batch])
    assert [move.kind for move in moves] == ["born"]
    assert state.posterior.counts[1000:, 5].sum() > 0.95 * batch.sum()


def test_new_words_can_lead_a_topic(five):
    batch = np.pad(BATCHES[2][:300].toarray(), ((0, 0), (0, 20)))
    batch[:50] = 0
    batch[:50, 1000:] = np.random.default_rng(0).poisson(2, (50, 20))
    counts = feed(five, [batch])[0].posterior.counts
    assert counts.shape == (1020, 6)
    assert counts[1000:, 5].sum() > 0.9 * batch[:50].sum()


def test_one_document_at_a_time_and_empty_ones():
    rows = [np.zeros((1, 3)) if i == 4 else np.eye(3)[[i % 3]] for i in range(12)]
    state, _ = feed(None, rows, initial_topics=2)
    assert state.documents == state.posterior.n_docs == 11
    assert state.posterior.counts.sum() == pytest.approx(11)


def test_an_update_leaves_the_old_state_as_it_was(five):
    kept = copy.deepcopy(five)
    feed(five, [BATCHES[3]], half_life=500)
    np.testing.assert_equal(vars(five.posterior), vars(kept.posterior))
    np.testing.assert_array_equal(five.past, kept.past)
    assert (five.pool != kept.pool).nnz == 0


def test_no_birth_undoes_a_merge():
    (first, *later), _ = stream(6, [(1000, 0)] + [(200, 0)] * 6, 50, n_words=600)
    model = HDP(method="meanfield", n_jobs=1).fit(first)
    model.merge(0, model.topic_ids_[-1])
    for batch in later:
        model.partial_fit(batch)
    assert [event.kind for event in model.events_] == ["merged"]


def test_repeated_splits_all_last():
    (first, *later), _ = stream(3, [(150, 0)] + [(200, 0)] * 4, 40, n_words=300)
    model = HDP(method="meanfield", n_jobs=1).fit(first)
    for topic in (0, 0, 3):
        model.split(topic, first)
    for batch in later:
        model.partial_fit(batch)
    assert [event.kind for event in model.events_] == ["split"] * 3
