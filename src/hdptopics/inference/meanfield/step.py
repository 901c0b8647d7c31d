"""One minibatch: the local step, merges, the global step and splits."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hdptopics.inference.meanfield import hyper, merges, splits
from hdptopics.inference.meanfield.local import Local, sizes
from hdptopics.inference.state import Floats, Ints, Move, Posterior, Settings
from hdptopics.inference.threads import Threads

TRIED, KEPT = 8, 3  # splits in one minibatch
WARM_UP = 20  # steps before the first merge: new topics are all alike


class Pace(NamedTuple):
    """How much a minibatch counts. The paper's step has weight = ρ · scale."""

    scale: float  #: D / |S|
    rho: float  #: the step size of β and α
    weight: float  #: λ = η + past + weight · minibatch counts
    copies: float = 1.0  #: moves judge the minibatch as if it came this many times

    def evidence(self, resolution: float) -> merges.Evidence:
        """Counts that a step scaled up (weight > 1) are scaled back to the documents really behind them."""
        return merges.Evidence(resolution * self.copies, resolution / max(self.weight, 1))


class Step(NamedTuple):
    """A posterior and the last minibatch's part in it, with topics in the same order."""

    posterior: Posterior
    words: Ints
    recent: Floats  #: what the minibatch added to the counts of `words`
    usage: Floats  #: N_jk
    moves: tuple[Move, ...] = ()

    def past(self, topics: int | slice = slice(None)) -> Floats:
        """The counts without the minibatch's."""
        past = self.posterior.counts[:, topics].copy()
        past[self.words] -= self.recent[:, topics]
        return np.maximum(past, 0, out=past)


def _follow(posterior: Posterior, survivor: int, absorbed: int) -> Posterior:
    """Pass on to a merge's survivor what a user decided about the topic that it absorbed."""
    whole, apart = (
        np.where(tags == absorbed, survivor, tags) for tags in (posterior.kept_whole, posterior.kept_apart)
    )
    return replace(posterior, kept_whole=whole, kept_apart=apart)


def merge(step: Step, chosen: list[tuple[int, int, float]]) -> Step:
    """Add the columns of each (survivor, absorbed, gain)."""
    if not chosen:
        return step
    posterior, tags = step.posterior, step.posterior.tags
    survivors, absorbed, _ = (list(part) for part in zip(*chosen, strict=True))
    moves = [Move("merged", int(tags[a]), int(tags[b]), gain) for a, b, gain in chosen]
    kept = np.delete(np.arange(len(tags)), absorbed)

    def join(columns: Floats) -> Floats:
        """Topics are on the last axis, which for β ends with the remainder."""
        joined = columns.take(np.delete(np.arange(columns.shape[-1]), absorbed), -1)
        joined[..., np.searchsorted(kept, survivors)] += columns[..., absorbed]
        return joined

    for move in moves:
        posterior = _follow(posterior, move.tag, move.other)
    posterior = replace(
        posterior,
        counts=join(posterior.counts),
        weights=join(posterior.weights),
        tags=tags[kept],
    )
    return Step(posterior, step.words, join(step.recent), join(step.usage), (*step.moves, *moves))


def split(step: Step, topic: int, found: splits.Split, weight: float) -> Step:
    """Replace `topic` by the child with more of its past, and append the other."""
    posterior, children = step.posterior, found.children
    recent, usage = np.zeros((len(step.words), 2)), np.zeros((len(step.usage), 2))
    recent[np.searchsorted(step.words, children.words)] = weight * children.counts
    usage[found.documents] = children.usage
    counts = splits.divide(step.past(topic), children)
    heir = int(np.argmax(sizes(counts) + 1e-3 * sizes(recent)))
    counts[step.words] += recent

    def place(columns: Floats, pair: Floats) -> Floats:
        columns = np.insert(columns, posterior.n_topics, pair[..., 1 - heir], -1)
        columns[..., topic] = pair[..., heir]
        return columns

    move = Move("split", posterior.next_tag, int(posterior.tags[topic]), found.gain)
    grown = replace(
        posterior,
        counts=place(posterior.counts, counts),
        weights=place(posterior.weights, posterior.weights[topic] * found.fractions),
        tags=np.append(posterior.tags, move.tag),
        next_tag=move.tag + 1,
    )
    return Step(grown, step.words, place(step.recent, recent), place(step.usage, usage), (*step.moves, move))


def _try_splits(
    step: Step,
    local: Local,
    tags: Ints,
    pace: Pace,
    settings: Settings,
    rng: np.random.Generator,
    threads: Threads,
) -> Step:
    """Try a few topics, drawn by size, and keep the best splits. `tags` names the columns of `local`."""
    posterior, scale = step.posterior, pace.evidence(settings.resolution).recent
    room = min(KEPT, settings.max_topics - posterior.n_topics)
    closed = [*posterior.kept_whole, *(move.tag for move in step.moves)]
    odds = sizes(step.usage) * ~np.isin(posterior.tags, closed)
    if room <= 0 or not odds.any():
        return step
    topics = rng.choice(len(odds), min(TRIED, int(np.count_nonzero(odds))), False, odds / odds.sum())
    streams = dict(zip(topics, rng.spawn(len(topics)), strict=True))

    def propose(topic: int) -> splits.Split | None:
        column = tags.tolist().index(posterior.tags[topic])
        return splits.propose(posterior, topic, local, column, step.past(topic), scale, streams[topic])

    proposals = zip(topics, threads.map(propose, topics), strict=True)
    good = [(topic, found) for topic, found in proposals if found and found.gain > 0]
    for topic, found in sorted(good, key=lambda pair: -pair[1].gain)[:room]:
        step = split(step, topic, found, pace.weight)
    return step


def learn(
    posterior: Posterior,
    past: Floats,
    local: Local,
    pace: Pace,
    settings: Settings,
    number: int,
    threads: Threads,
) -> Step:
    """The rest of step `number`, after the local step. Writes the new counts over `past`."""
    rng = np.random.default_rng([settings.seed, number])
    step = Step(
        replace(posterior, counts=past), local.words, np.float32(pace.weight) * local.counts, local.usage
    )
    past[local.words] += step.recent
    del past  # so that a move's new table replaces it in memory
    if settings.moves and number >= WARM_UP:
        step = merge(
            step, merges.choose(step.posterior, local, pace.evidence(settings.resolution), rng, threads)
        )
    step = step._replace(posterior=hyper.learn(step.posterior, step.usage, pace.scale, pace.rho, threads))
    if settings.moves:
        step = _try_splits(step, local, posterior.tags, pace, settings, rng, threads)
    return step
