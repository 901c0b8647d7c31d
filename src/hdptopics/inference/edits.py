"""Applying moves, and other changes of shape, to a posterior."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hdptopics.inference.state import Floats, Ints, Move, Posterior


class Merge(NamedTuple):
    """Column `kept` absorbs column `gone`."""

    kept: int
    gone: int
    gain: float


class Split(NamedTuple):
    """A new topic takes a share of each word of column `parent`."""

    parent: int
    part: Floats
    gain: float
    born: bool = False  #: the new topic has next to none of the parent's past, so it counts as a birth


class Edit(NamedTuple):
    """A posterior after moves, and where its columns came from."""

    posterior: Posterior
    target: Ints  #: the new column of each old one
    children: Ints  #: the column of each split's new topic
    moves: list[Move]


def disjoint(candidates: Iterable[Merge]) -> list[Merge]:
    """The merges that share no topic with an earlier one."""
    merges, busy = [], set[int]()
    for merge in candidates:
        if busy.isdisjoint(merge[:2]):
            merges.append(merge)
            busy.update(merge[:2])
    return merges


def edited(posterior: Posterior, merges: Sequence[Merge], splits: Sequence[Split]) -> Edit:
    """Make moves that share no topic. Columns stay in place where they can, so that few slots change."""
    n_before, n_after = posterior.n_topics, posterior.n_topics - len(merges) + len(splits)
    stays = np.ones(n_before, bool)
    stays[[merge.gone for merge in merges]] = False
    free = np.setdiff1d(np.arange(n_after), np.flatnonzero(stays))
    target, children = np.arange(n_before), free[: len(splits)]
    target[stays & (target >= n_after)] = free[len(splits) :]
    source = np.zeros(n_after, np.int64)
    source[target[stays]] = np.flatnonzero(stays)

    counts, tags = posterior.counts.take(source, axis=1), posterior.tags[source]
    weights = np.append(posterior.weights[source], posterior.weights[-1])
    whole, apart, moves = posterior.kept_whole.copy(), posterior.kept_apart.copy(), []
    for kept, gone, gain in merges:
        target[gone] = target[kept]
        counts[:, target[kept]] += posterior.counts[:, gone]
        weights[target[kept]] += posterior.weights[gone]
        moves.append(Move("merged", int(posterior.tags[kept]), int(posterior.tags[gone]), float(gain)))
        for pinned in (whole, apart):
            pinned[pinned == posterior.tags[gone]] = posterior.tags[kept]
    for tag, (child, (parent, part, gain, born)) in enumerate(
        zip(children, splits, strict=True), posterior.next_tag
    ):
        before = posterior.counts[:, parent]
        taken = before * part
        counts[:, child], counts[:, target[parent]] = taken, before - taken
        weights[child] = posterior.weights[parent] * np.clip(taken.sum() / (before.sum() + 1e-9), 1e-3, 0.999)
        weights[target[parent]] -= weights[child]
        tags[child] = tag
        inherited = apart[(apart == posterior.tags[parent]).any(1) & (apart != tag).all(1)]
        apart = np.vstack([apart, np.where(inherited == posterior.tags[parent], tag, inherited)])
        origin = int(posterior.tags[parent])
        moves.append(Move("born", tag, -1, float(gain)) if born else Move("split", tag, origin, float(gain)))
    after = replace(
        posterior, counts=counts, weights=weights, tags=tags, next_tag=posterior.next_tag + len(splits)
    )
    return Edit(replace(after, kept_whole=whole, kept_apart=apart), target, children, moves)


def with_newborn(posterior: Posterior, weights: Floats) -> Posterior:
    """The posterior with more topics, which hold no tokens yet and take these parts of β."""
    next_tag, old = posterior.next_tag + len(weights), posterior.weights * (1 - weights.sum())
    return replace(
        posterior,
        counts=np.pad(posterior.counts, ((0, 0), (0, len(weights)))),
        weights=np.r_[old[:-1], weights, old[-1]],
        tags=np.r_[posterior.tags, posterior.next_tag : next_tag],
        next_tag=next_tag,
    )


def aged(
    posterior: Posterior, n_words: int, n_docs: float, half_life: float | None
) -> tuple[Posterior, float]:
    """The posterior, wide enough for a batch and counting its documents; and the share of the past kept."""
    posterior = widened(posterior, n_words)
    kept = max(0.5 ** (n_docs / half_life), 1e-6) if half_life else 1.0
    counts = posterior.counts * kept if half_life else posterior.counts
    return replace(posterior, counts=counts, n_docs=posterior.n_docs * kept + n_docs), kept


def widened(posterior: Posterior, n_words: int) -> Posterior:
    """The posterior with empty rows for more words."""
    extra = n_words - len(posterior.counts)
    return replace(posterior, counts=np.pad(posterior.counts, ((0, extra), (0, 0)))) if extra else posterior
