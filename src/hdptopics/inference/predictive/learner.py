"""The working copy of a state, within one call."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, vstack

from hdptopics.core.threads import Threads
from hdptopics.inference import tables
from hdptopics.inference.edits import Merge, Split, edited, with_newborn
from hdptopics.inference.predictive import buffers
from hdptopics.inference.predictive.priors import learn_weights
from hdptopics.inference.predictive.schedule import BIRTH_SWEEPS, LEARN_EVERY, Rule
from hdptopics.inference.predictive.slots import whole
from hdptopics.inference.predictive.state import State
from hdptopics.inference.predictive.window import Window
from hdptopics.inference.state import Floats, Ints, Move, Options, Posterior

#: A topic is tested afresh when this share of its tokens has changed, or its window so many times over.
RETEST, MOST_TURNOVER = 0.3, 4


class Learner:
    """A state that can be changed in place, with a batch at the front of its window if one is given.

    A batch is not counted until it is assigned. The counts are the window's, not those of `posterior`.
    """

    def __init__(
        self, state: State, options: Options, threads: Threads,
        batch: tuple[csr_array, Floats] | None = None,
    ) -> None:  # fmt: skip
        self.before, self.options, self.threads = state, options, threads
        self.rng = np.random.default_rng([options.seed, state.steps])
        self.posterior = state.posterior
        self.window = _joined(state, batch, threads)
        self.failures, self.changed = state.failures.copy(), state.changed.copy()
        self.in_window = state.in_window.copy()
        self.moves: list[Move] = []
        self.documents = state.documents
        self._totals = tables.sums(self.window.table)[0]
        if batch:
            self._totals += batch[0].T @ batch[1].astype(np.float64)
        self._n_words_used = int(np.count_nonzero(self._totals))

    @cached_property
    def _lengths(self) -> tuple[Floats, Ints]:
        return np.unique(self.window.lengths, return_counts=True)

    def sweep(self, times: int, rule: Rule, n_docs: int | None = None, total: Floats | None = None) -> None:
        """Revise the newest documents; or all of them, and α, β and γ too. Adds each table to `total`."""
        for left in reversed(range(times)):
            prior = np.maximum(self.posterior.alpha * self.posterior.weights[:-1], 1e-12)
            learning = n_docs is None and left % LEARN_EVERY == 0
            usage = self.window.sweep(
                n_docs or self.window.n_docs, prior, rule, self._n_words_used, self.rng, learning
            )
            self.documents += n_docs or self.window.n_docs
            if learning:
                self.posterior = learn_weights(self.posterior, usage, self.window.sizes, self._lengths)
            if total is not None:
                total += self.window.table
        if n_docs is None:
            self.note(usage.tokens - self.in_window)
            self.in_window = usage.tokens

    def note(self, tokens: Floats) -> None:
        """Record that topics have changed by so many tokens, which may make their tests due again."""
        self.changed += tokens
        due = np.abs(self.changed) > np.minimum(RETEST * self.window.sizes, MOST_TURNOVER * self.in_window)
        self.failures[due], self.changed[due] = 0, 0

    def present(self) -> Posterior:
        """The posterior, with the window's counts."""
        return replace(self.posterior, counts=np.maximum(self.window.counts, 0))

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
        self.in_window, self.changed = (
            np.bincount(edit.target, values, n_topics).astype(np.float64)
            for values in (self.in_window, self.changed)
        )
        self.failures = np.bincount(edit.target, self.failures, n_topics).astype(np.int64)
        self.failures[edit.target[[merge.kept for merge in merges]]] = 0
        for split, child in zip(splits, edit.children, strict=True):
            pair = [edit.target[split.parent], child]
            sizes = self.window.sizes[pair] + 1
            weights[pair] = weights[pair].sum() * sizes / sizes.sum()
            self.in_window[pair], self.failures[pair] = self.in_window[pair].sum() * sizes / sizes.sum(), 0
        self.posterior = replace(edit.posterior, weights=weights)
        self.moves += edit.moves

    def _add_columns(self, weights: Floats, gains: Sequence[float]) -> None:
        """Make way for new topics, with these parts of β."""
        self.moves += [Move("born", tag, -1, gain) for tag, gain in enumerate(gains, self.posterior.next_tag)]
        self.posterior = with_newborn(self.posterior, weights)
        more = 0, len(weights)
        self.failures, self.changed = np.pad(self.failures, more), np.pad(self.changed, more)
        self.in_window = np.pad(self.in_window, more)
        self.window.set_counts(np.pad(self.window.counts, ((0, 0), more)))

    def add_topic(self, counts: Floats, n_docs: int, gain: float) -> None:
        """Add a topic with these word counts, for as long as the newest documents need to take it up."""
        self._add_columns(np.minimum(counts.sum(keepdims=True) / self.window.lengths.sum(), 0.5), [gain])
        self.window.add_counts(self.window.n_topics - 1, counts)
        self.sweep(BIRTH_SWEEPS, Rule(), n_docs)
        self.window.add_counts(self.window.n_topics - 1, -counts)

    def add_clusters(self, members: Sequence[Ints], gains: Sequence[float]) -> None:
        """Give each set of documents wholly to a new topic."""
        window, topics = self.window, np.full(self.window.n_docs, -1)
        for topic, own in enumerate(members, window.n_topics):
            topics[own] = topic
        tokens = np.array([window.lengths[own].sum() for own in members])
        self._add_columns(tokens / (tokens.sum() + window.sizes.sum()), gains)
        topics, fresh = topics.repeat(np.diff(window.docs.indptr)), window.slots.copy()
        fresh[topics >= 0] = whole(topics[topics >= 0])
        window.assign(fresh, window.n_docs)

    def state(self) -> State:
        counts = tables.conserved(self.window.table, self.window.n_topics, self._totals)
        return replace(
            self.before,
            posterior=replace(self.posterior, counts=counts),
            documents=self.documents, steps=self.before.steps + 1,
            docs=self.window.docs, copies=self.window.copies, slots=self.window.slots,
            failures=self.failures, changed=self.changed, in_window=self.in_window,
        )  # fmt: skip


def _joined(state: State, batch: tuple[csr_array, Floats] | None, threads: Threads) -> Window:
    """The state's window behind a batch. It borrows the old slots until it must change them."""
    docs, copies = state.docs, state.copies
    if batch:
        docs, copies = vstack([batch[0], docs], format="csr"), np.concatenate([batch[1], copies])
    slots = buffers.behind(docs.nnz - len(state.slots), state.slots, threads)
    borrowed = len(state.slots) if np.may_share_memory(slots, state.slots) else 0
    return Window(docs, copies, slots, state.posterior.counts, threads, borrowed)
