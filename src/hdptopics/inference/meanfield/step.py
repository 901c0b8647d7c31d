"""One minibatch: the local step, merges, the global step and splits."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from hdptopics.core.threads import Threads
from hdptopics.inference.edits import Merge, Split, edited
from hdptopics.inference.meanfield import hyper, merges, splits
from hdptopics.inference.meanfield.local import Local
from hdptopics.inference.state import Floats, Ints, Move, Options, Posterior
from hdptopics.inference.tables import sizes

TRIED, KEPT = 8, 3  # splits in one minibatch
SMALL_BATCH = 50  # D/|S| from which learning the priors costs more than the local step,
SELDOM = 4  # and is done only once in this many steps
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


def merge(step: Step, chosen: list[Merge]) -> Step:
    """Add the columns of each pair."""
    if not chosen:
        return step
    edit = edited(step.posterior, chosen, [])
    old = np.arange(len(edit.target))
    joining = csr_array((np.ones(len(old), np.float32), (old, edit.target)))
    recent, usage = (np.ascontiguousarray(columns @ joining) for columns in (step.recent, step.usage))
    return Step(edit.posterior, step.words, recent, usage, (*step.moves, *edit.moves))


def split(step: Step, topic: int, found: splits.Division, weight: float) -> Step:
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

    part = counts[:, 1 - heir] / (counts[:, 0] + counts[:, 1] + 1e-30)
    edit = edited(posterior, [], [Split(topic, part, found.gain)])
    weights = place(posterior.weights, posterior.weights[topic] * found.fractions)
    grown, moves = replace(edit.posterior, weights=weights), (*step.moves, *edit.moves)
    return Step(grown, step.words, place(step.recent, recent), place(step.usage, usage), moves)


def _try_splits(
    step: Step,
    local: Local,
    tags: Ints,
    pace: Pace,
    options: Options,
    rng: np.random.Generator,
    threads: Threads,
) -> Step:
    """Try a few topics, drawn by size, and keep the best splits. `tags` names the columns of `local`."""
    posterior, scale = step.posterior, pace.evidence(options.resolution).recent
    room = min(KEPT, options.max_topics - posterior.n_topics)
    closed = [*posterior.kept_whole, *(move.tag for move in step.moves)]
    odds = sizes(step.usage) * ~np.isin(posterior.tags, closed)
    if room <= 0 or not odds.any():
        return step
    topics = rng.choice(len(odds), min(TRIED, int(np.count_nonzero(odds))), False, odds / odds.sum())
    streams = dict(zip(topics, rng.spawn(len(topics)), strict=True))

    def propose(topic: int) -> splits.Division | None:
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
    options: Options,
    number: int,
    threads: Threads,
) -> Step:
    """The rest of step `number`, after the local step. Writes the new counts over `past`."""
    rng = np.random.default_rng([options.seed, number])
    step = Step(
        replace(posterior, counts=past), local.words, np.float32(pace.weight) * local.counts, local.usage
    )
    past[local.words] += step.recent
    del past  # so that a move's new table replaces it in memory
    if options.moves and number >= WARM_UP:
        step = merge(
            step, merges.choose(step.posterior, local, pace.evidence(options.resolution), rng, threads)
        )
    every = SELDOM if pace.scale >= SMALL_BATCH and number >= WARM_UP else 1
    if number % every == 0:
        rho = 1 - (1 - pace.rho) ** every
        step = step._replace(posterior=hyper.learn(step.posterior, step.usage, pace.scale, rho, threads))
    if options.moves:
        step = _try_splits(step, local, posterior.tags, pace, options, rng, threads)
    return step
