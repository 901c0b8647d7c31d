import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.metrics import adjusted_rand_score

from hdptopics.meaning.communities import louvain


def planted(sizes, inside, outside, seed):
    rng, groups = np.random.default_rng(seed), np.repeat(np.arange(len(sizes)), sizes)
    chance = np.where(groups[:, None] == groups, inside, outside)
    links = np.triu((rng.random(chance.shape) < chance) * rng.uniform(0.5, 1, chance.shape), 1)
    return links + links.T, groups


def found(links, resolution=1):
    return louvain(csr_array(links), resolution / (links.sum() or 1), np.random.default_rng(0))


def modularity(links, groups):
    degrees = links.sum(axis=1)
    return (links - np.outer(degrees, degrees) / links.sum())[groups[:, None] == groups].sum() / links.sum()


@pytest.mark.parametrize("sizes", [[50, 50], [25] * 12, [20, 30, 40, 60]])
@pytest.mark.parametrize("seed", range(3))
def test_planted_groups_come_back(sizes, seed):
    links, truth = planted(sizes, 0.5, 0.02, seed)
    assert adjusted_rand_score(truth, found(links)) == 1


@pytest.mark.parametrize("seed", range(3))
def test_blurred_groups_are_as_modular_as_the_truth_and_no_join_helps(seed):
    links, truth = planted([40] * 5, 0.25, 0.05, seed)
    groups = found(links)
    best = modularity(links, groups)
    assert best > modularity(links, truth) - 0.01
    for one, other in zip(*np.triu_indices(groups.max() + 1, 1), strict=True):
        assert modularity(links, np.where(groups == one, other, groups)) <= best + 1e-6


def test_resolution_runs_from_one_group_to_one_for_each_point():
    links, _ = planted([20] * 4, 0.5, 0.05, 0)
    assert [found(links, resolution).max() + 1 for resolution in (0.01, 1, 1000)] == [1, 4, 80]


def test_points_with_no_links_stay_alone():
    assert found(np.zeros((3, 3))).tolist() == [0, 1, 2]
