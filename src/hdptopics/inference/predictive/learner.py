"""The method's state between calls, and its working copy within one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, vstack

from hdptopics.core.threads import Threads
from hdptopics.inference import tables
from hdptopics.inference.edits import Merge, Split, edited, with_newborn
from hdptopics.inference.predictive import room
from hdptopics.inference.predictive.cells import DOCUMENT_ECHO
from hdptopics.inference.predictive.priors import learn_weights
from hdptopics.inference.predictive.window import NO_SLOTS, Rule, Window
from hdptopics.inference.state import Floats, Ints, Move, Posterior, Settings

#: Sweeps smooth by this in the place of η, so that a rare word is not locked into its first topic. They
#: count half of it in a topic's size: the whole starves small topics.
SOFT_ETA = 0.1
#: A topic is tested afresh when this share of its tokens has changed, or its window so many times over.
RETEST, MOST_TURNOVER = 0.3, 4


@dataclass(frozen=True)
class State:
    posterior: Posterior
    score: float = -np.inf  #: of documents that the topics had not seen, per word
    documents: int = 0  #: analysed so far
    done: bool = True
    steps: int = 0  #: rounds and updates so far; with the seed, it decides all random numbers
    # The window.
    docs: csr_array | None = None
    copies: Floats | None = None
    slots: Ints | None = None
    # When tests are due.
    failures: Ints | None = None  #: splits of each topic that have failed since it last changed
    news: Floats | None = None  #: tokens that each topic has gained or lost since then
    held: Floats | None = None  #: each topic's tokens in the window
    unswept: int = 0  #: cells that have arrived since the last whole sweep
    untested: int = 0  #: cells that have arrived since the last search for a new theme
    # The course of `fit`.
    stage: str = "done"
    checks: int = 0  #: rounds of checking so far; one among many topics counts as several
    probe: csr_array | None = None  #: documents held out, to learn η and to know when to stop
    probe_copies: Floats | None = None
    passes: int = 0  #: counting passes so far


def _or(value: np.ndarray | None, default: np.ndarray) -> np.ndarray:
    return default if value is None else value.copy()


class Learner:
    """A state that can be changed in place, with a batch at the front of its window if one is given.

    A batch is not counted until it is assigned. The counts are the window's, not those of `posterior`.
    """

    def __init__(
        self, state: State, settings: Settings, threads: Threads,
        batch: tuple[csr_array, Floats] | None = None,
    ) -> None:  # fmt: skip
        self.before, self.settings, self.threads = state, settings, threads
        self.rng = np.random.default_rng([settings.seed, state.steps])
        self.posterior, n_topics = state.posterior, state.posterior.n_topics
        self.window = _joined(state, batch, threads)
        self.failures: Ints = _or(state.failures, np.zeros(n_topics)).astype(np.int64)
        self.news, self.held = _or(state.news, np.zeros(n_topics)), _or(state.held, np.zeros(n_topics))
        self.moves: list[Move] = []
        self.documents = state.documents
        self.echo = DOCUMENT_ECHO
        self.heat = 0.0  #: more softening than `SOFT_ETA`
        self._totals = tables.sums(self.window.table)[0]
        if batch:
            self._totals += batch[0].T @ batch[1].astype(np.float64)
        self._n_words_used = np.count_nonzero(self._totals)

    @cached_property
    def _lengths(self) -> tuple[Floats, Ints]:
        return np.unique(self.window.lengths, return_counts=True)

    def sweep(self, times: int, n_docs: int | None = None, total: Floats | None = None) -> None:
        """Revise the newest documents; or all of them, and α, β and γ too. Adds each table to `total`."""
        eta = SOFT_ETA + self.heat
        rule = Rule(eta, eta * self._n_words_used / 2, self.echo)
        every = 2 if times < 10 else 4  # on short texts, tables cost a good part of a sweep
        for left in reversed(range(times)):
            prior = np.maximum(self.posterior.alpha * self.posterior.weights[:-1], 1e-12)
            learning = n_docs is None and left % every == 0
            usage = self.window.sweep(n_docs or self.window.n_docs, prior, rule, self.rng, learning)
            self.documents += n_docs or self.window.n_docs
            if learning:
                self.posterior = learn_weights(self.posterior, usage, self.window.sizes, self._lengths)
            if total is not None:
                total += self.window.table
        if n_docs is None:
            self.note(usage.tokens - self.held)
            self.held = usage.tokens

    def note(self, tokens: Floats) -> None:
        """Record that topics have changed by so many tokens, which may make their tests due again."""
        self.news += tokens
        changed = np.abs(self.news) > np.minimum(RETEST * self.window.sizes, MOST_TURNOVER * self.held)
        self.failures[changed], self.news[changed] = 0, 0

    def archive(self) -> Floats:
        """The counts of documents that have left the window."""
        if self._totals.sum() < (1 + 1e-6) * (self.window.lengths * self.window.copies).sum():
            return self.window.counts[:0]
        archive = self.window.part(self.window.n_docs)
        return np.maximum(np.subtract(self.window.counts, archive, out=archive), 0, out=archive)

    def apply(
        self, merges: Sequence[Merge], splits: Sequence[Split], past: Sequence[Split], archive: Floats
    ) -> None:
        """Make moves. `splits` divide the window, and `past` divide the archive."""
        edit = edited(replace(self.posterior, counts=archive), merges, past)
        self.window.rearrange(edit, splits, edit.posterior.counts)
        n_topics, weights = edit.posterior.n_topics, edit.posterior.weights.copy()
        self.held, self.news = (
            np.bincount(edit.target, values, n_topics) for values in (self.held, self.news)
        )
        self.failures = np.bincount(edit.target, self.failures, n_topics).astype(np.int64)
        self.failures[edit.target[[merge.kept for merge in merges]]] = 0
        for split, child in zip(splits, edit.children, strict=True):
            pair = [edit.target[split.parent], child]
            sizes = self.window.sizes[pair] + 1
            weights[pair] = weights[pair].sum() * sizes / sizes.sum()
            self.held[pair], self.failures[pair] = self.held[pair].sum() * sizes / sizes.sum(), 0
        self.posterior = replace(edit.posterior, weights=weights)
        self.moves += edit.moves

    def add_topic(self, counts: Floats, n_docs: int, gain: float) -> None:
        """Add a topic with these word counts, for as long as the newest documents need to take it up."""
        weight = min(counts.sum() / self.window.lengths.sum(), 0.5)
        self.moves.append(Move("born", self.posterior.next_tag, -1, gain))
        self.posterior = with_newborn(self.posterior, weight)
        self.failures, self.news, self.held = (
            np.append(values, 0) for values in (self.failures, self.news, self.held)
        )
        self.window.set_counts(np.column_stack([self.window.counts, counts]))
        self.sweep(3, n_docs)
        self.window.add_counts(self.window.n_topics - 1, -counts)

    def state(self) -> State:
        counts = tables.conserved(self.window.table, self.window.n_topics, self._totals)
        return replace(
            self.before,
            posterior=replace(self.posterior, counts=counts),
            documents=self.documents, steps=self.before.steps + 1,
            docs=self.window.docs, copies=self.window.copies, slots=self.window.slots,
            failures=self.failures, news=self.news, held=self.held,
        )  # fmt: skip


def _joined(state: State, batch: tuple[csr_array, Floats] | None, threads: Threads) -> Window:
    """The state's window behind a batch. It borrows the old slots until it must change them."""
    parts, kept = [batch] if batch else [], NO_SLOTS
    if state.docs is not None and state.copies is not None and state.slots is not None:
        parts, kept = [*parts, (state.docs, state.copies)], state.slots
    docs = vstack([docs for docs, _ in parts], format="csr") if len(parts) > 1 else parts[0][0]
    slots = room.behind(docs.nnz - len(kept), kept, threads)
    copies = np.concatenate([copies for _, copies in parts])
    borrowed = len(kept) if np.may_share_memory(slots, kept) else 0
    return Window(docs, copies, slots, state.posterior.counts, threads, borrowed)
