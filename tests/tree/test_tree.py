import json

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array

from hdptopics.errors import InputError
from hdptopics.tree import Leaves, Lineage, Placement, Tree


def tree_of(homes, seed=0):
    rng, homes = np.random.default_rng(seed), np.array(homes)
    ids, links = np.arange(len(homes)), rng.random((len(homes),) * 2)
    leaves = Leaves(ids, rng.uniform(5, 20, len(ids)), csr_array(links + links.T), homes, ids)
    return Tree(leaves, homes, Lineage(int(homes.max()) + 1))


def placed(shares, familiarity=1.0):
    return Placement(csr_array(np.array(shares, np.float32)), np.full(len(shares), familiarity, np.float32))


def test_a_topic_has_the_sum_of_its_subtopics_shares():
    coded = tree_of([0, 0, 1]).code(placed([[0.25, 0.35, 0.4], [0, 0, 0], [0, 0, 1]]))
    assert_allclose(coded.shares, [[0.6, 0.4], [0, 0], [0, 1]], rtol=1e-6)
    assert (coded.topic.tolist(), coded.subtopic.tolist()) == ([0, -1, 1], [1, -1, 2])
    assert coded.confidence[0] < coded.confidence[2] and not coded.unsure[1:].any()


def test_a_stranger_is_unsure_however_lopsided_its_shares():
    assert tree_of([0, 1]).code(placed([[1, 0]], familiarity=0.1)).unsure.all()


def test_a_decision_follows_its_topic_through_a_merge():
    tree = tree_of([0, 1, 2]).merged([1, 2])
    coded = tree.code(placed([[1, 0, 0], [0, 0, 0], [1, 0, 0]], 0.1), np.array([1, 2, -1]))
    assert coded.topic.tolist() == [tree.resolve(1), tree.resolve(1), 0]
    assert coded.confidence[:2].tolist() == [1, 1] and coded.unsure.tolist() == [False, False, True]


def test_no_rows():
    assert tree_of([0, 1]).code(placed(np.zeros((0, 2)))).shares.shape == (0, 2)


@pytest.mark.parametrize("seed", range(5))
def test_the_joins_foretell_what_regrouping_does(seed):
    tree = tree_of(np.arange(30) % 10, seed).named(3, "Three").named(7, "Seven").merged([0, 1])
    homes = tree.homes.copy()
    for kept, gone, _ in tree.joins()[:-1]:
        homes[homes == gone] = kept
        regrouped = tree.regrouped(len(set(homes))).homes
        assert_array_equal(regrouped[:, None] == regrouped, homes[:, None] == homes)


def test_two_names_are_never_joined_by_regrouping():
    tree = tree_of(np.arange(12) % 6).named(0, "A").named(1, "B").merged([2, 3]).merged([4, 5])
    assert tree.regrouped(2).names == {0: "A", 1: "B"}
    with pytest.raises(InputError, match="each name is kept"):
        tree.regrouped(1)


@pytest.mark.parametrize("n_topics", [1, 2, 19, 20, 200])
def test_every_topic_is_in_one_theme(n_topics):
    themes = tree_of(np.arange(n_topics)).themes()
    assert sorted(np.concatenate(themes)) == list(range(n_topics))
    assert 1 < len(themes) <= 14 if n_topics >= 20 else len(themes) == 1


def test_themes_are_the_planted_families():
    family, tree = (
        np.random.default_rng(0).permutation(np.repeat(np.arange(6), [3, 3, 4, 4, 5, 6])),
        tree_of(range(25)),
    )
    links = tree.leaves.links.toarray() * np.where(family[:, None] == family, 1, 0.01)
    themes = Tree(tree.leaves._replace(links=csr_array(links)), tree.homes, tree.lineage).themes()
    assert sorted(theme.tolist() for theme in themes) == sorted(
        np.flatnonzero(family == f).tolist() for f in range(6)
    )


def test_a_tree_comes_back_from_json():
    tree = tree_of(np.arange(12) % 4).merged([0, 1]).split(2).named(3, "Three")
    arrays, meta = tree.export()
    again = Tree.restore(arrays, json.loads(json.dumps(meta)))
    assert (again.lineage, again.names, again.joins()) == (tree.lineage, tree.names, tree.joins())
