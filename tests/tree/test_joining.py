from itertools import combinations

import numpy as np
import pytest

from hdptopics.tree.joining import EVENNESS, cut, joins


def random_groups(n, seed, density=1.0):
    rng = np.random.default_rng(seed)
    links = np.triu(rng.random((n, n)) * (rng.random((n, n)) < density))
    return (links + links.T).astype(np.float32), rng.uniform(1, 9, n), rng


def agglomerated(links, sizes, families, aloof):
    """Every pair is weighed again, from its members, before each join."""
    groups, links = {item: [item] for item in range(len(sizes))}, links.astype(float)

    def strength(pair):
        one, other = (groups[group] for group in pair)
        chance = sizes[one].sum() * sizes[other].sum() / sizes.sum() ** 2
        return links[np.ix_(one, other)].sum() / links.sum() / chance

    def merit(pair):
        one, other = (groups[group] for group in pair)
        eagerness = strength(pair) / sizes[one + other].sum() ** EVENNESS
        return -aloof[one].max() - aloof[other].max(), families[pair[0]] == families[pair[1]], eagerness

    while len(groups) > 1:
        pair = max(combinations(groups, 2), key=merit)
        kept, gone = sorted(pair, key=lambda group: -sizes[groups[group]].sum())
        yield kept, gone, strength(pair)
        groups[kept] += groups.pop(gone)


@pytest.mark.parametrize(("n_families", "n_ranks"), [(1, 1), (4, 1), (4, 3)])
@pytest.mark.parametrize("seed", range(4))
def test_joins_are_those_of_a_plain_agglomeration(n_families, n_ranks, seed):
    links, sizes, rng = random_groups(16, seed)
    given = links, sizes, rng.integers(n_families, size=16), rng.integers(n_ranks, size=16)
    np.testing.assert_allclose(list(joins(*given)), list(agglomerated(*given)), rtol=1e-6)


@pytest.mark.parametrize("density", [0, 0.05, 1])
@pytest.mark.parametrize("seed", range(4))
def test_each_group_goes_once_despite_ties_and_rounding(density, seed):
    links, sizes, rng = random_groups(60, seed, density)
    links *= 1 + 1e-7 * rng.standard_normal(links.shape).astype(np.float32)
    live = set(range(60))
    for kept, gone, strength in joins(links, sizes.round(), *rng.integers(3, size=(2, 60))):
        live.remove(gone)
        assert kept in live and strength >= 0
    assert len(live) == 1


def test_cuts_nest_and_pass_through_the_families():
    links, sizes, _ = random_groups(12, 0)
    families = np.arange(12) % 4
    levels = {n: cut(joins(links, sizes, families, 0 * families), 12, n) for n in range(1, 13)}
    assert len(set(zip(levels[4], families, strict=True))) == 4
    for n in range(2, 13):
        assert len(set(levels[n])) == len(set(zip(levels[n], levels[n - 1], strict=True))) == n
