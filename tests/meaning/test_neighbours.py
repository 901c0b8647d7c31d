import numpy as np
import pytest
from numpy.testing import assert_array_equal

from hdptopics.core.threads import Threads
from hdptopics.meaning import neighbours
from hdptopics.meaning.neighbours import KEPT, LINKED
from hdptopics.meaning.space import direction


def cloud(n, seed=0):
    return direction(np.random.default_rng(seed).standard_normal((n, 24)))


def search(points, known=(), n_threads=1):
    given = np.full((len(points), KEPT), -1, np.int32)
    given[: len(known)] = np.reshape(known, (-1, KEPT))
    with Threads(n_threads) as threads:
        return neighbours.search(points, given, threads)


def assert_nearest(points, found, cosines, depth):
    """By cosines, since equally near points may come in either order."""
    table, depth = points.astype(float) @ points.T, min(depth, len(points) - 1)
    np.fill_diagonal(table, -np.inf)
    assert_array_equal(cosines[:, :depth], -np.sort(-table, axis=1)[:, :depth])
    assert_array_equal(np.take_along_axis(table, found[:, :depth], axis=1), cosines[:, :depth])
    assert all(len(set(row)) == depth for row in found[:, :depth].tolist())
    assert (found[:, len(points) - 1 :] == -1).all()


@pytest.mark.parametrize("n", [1, 2, 5, LINKED + 1, KEPT + 1, 33, 257, 700])
def test_a_fresh_search_is_brute_force(n):
    points = cloud(n)
    assert_nearest(points, *search(points), KEPT)


def test_equal_points_and_points_at_the_origin():
    points = np.vstack([cloud(10).repeat(30, axis=0), np.zeros((3, 24), np.float32)])
    assert_nearest(points, *search(points), KEPT)


@pytest.mark.parametrize("sizes", [(1, 2, 3, 30), (17, 18, 19, 40), (300, 301, 700)])
def test_points_that_arrive_in_batches(sizes):
    points, found = cloud(sizes[-1]), ()
    for n in sizes:
        found, cosines = search(points[:n], found)
        assert_nearest(points[:n], found, cosines, LINKED)


@pytest.mark.parametrize("leaving", [0.05, 0.5])
def test_points_that_leave_while_others_arrive(leaving):
    rng, points = np.random.default_rng(0), cloud(400)
    found, _ = search(points)
    for day in range(1, 9):
        kept = np.flatnonzero(rng.random(len(points)) > leaving)
        places = np.full(len(points) + 1, -1)
        places[kept] = np.arange(len(kept))
        points = np.vstack([points[kept], cloud(400 - len(kept), day)])
        found, _ = search(points, places[found[kept]])
        truth = np.argsort(-(points @ points.T), axis=1)[:, 1 : LINKED + 1]
        assert (found[:, :LINKED, None] == truth[:, None]).any(axis=1).mean() > 0.98


def test_threads_change_nothing():
    points = cloud(300).repeat(3, axis=0)
    assert_array_equal(search(points, n_threads=3), search(points))


def test_the_graph_is_symmetric_and_links_only_neighbours():
    found, cosines = search(cloud(300))
    links, near = neighbours.graph(found, cosines, np.ones(300)).toarray(), np.zeros((300, 300), bool)
    np.put_along_axis(near, found[:, :LINKED], True, axis=1)
    assert_array_equal(links, links.T)
    assert_array_equal(links > 0, near | near.T)
