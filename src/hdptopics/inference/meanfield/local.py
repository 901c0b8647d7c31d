"""The local step: each document's topics, with the topics themselves held still."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse, special

from hdptopics.core.threads import Threads
from hdptopics.inference.lanes import aligned, padded
from hdptopics.inference.meanfield import kernels
from hdptopics.inference.state import Floats, Ints, Posterior
from hdptopics.inference.tables import sizes

BLOCK = 1 << 17  # table entries that are worked on at once, to stay in cache
TASK = 1 << 20  # cells x topics in one kernel call


class Effort(NamedTuple):
    """A document stops after `updates`, or once an update moves under `tolerance` of its tokens."""

    updates: int
    tolerance: float


LEARNING = Effort(50, 2e-3)
CONVERGED = Effort(1000, 1e-5)


@dataclass(frozen=True)
class Local:
    """Responsibilities, never stored whole: n_jw ϕ_jwk = ratios_jw · factors_jk · table_wk."""

    batch: sparse.csr_array  #: n_jw, over `words` only
    words: Ints  #: the words that occur in the batch
    table: Floats  #: words x topics, ∝ exp E log φ_kw
    factors: Floats  #: documents x topics, ∝ exp E log π_jk; 0 where a topic is unused
    ratios: sparse.csr_array
    usage: Floats  #: N_jk = Σ_w n_jw ϕ_jwk, so θ = αβ + N

    @cached_property
    def counts(self) -> Floats:
        """Σ_j n_jw ϕ_jwk, `words` x topics."""
        return (self.ratios.T @ self.factors) * self.table

    def entropy(self) -> float:
        """−Σ n_jw ϕ_jwk log ϕ_jwk."""
        return float(self.normalisers().sum() - (self.counts * np.log(self.table)).sum(dtype=float))

    def normalisers(self) -> Floats:
        """Σ_wk n_jw ϕ_jwk log(table_wk / ϕ_jwk) for each document."""
        data = self.batch.data
        logs = np.log(data / self.ratios.data) * data.astype(float)
        return _like(self.batch, logs).sum(1) - special.xlogy(self.usage, self.factors).sum(1, dtype=float)

    def tokens(self, topic: int, documents: Ints) -> sparse.csr_array:
        """n_jw ϕ_jwk for one topic in some documents."""
        part = self.ratios[documents]
        factors = np.repeat(self.factors[documents, topic], np.diff(part.indptr))
        return _like(part, part.data * factors * self.table[:, topic][part.indices])


def _like(matrix: sparse.csr_array, data: Floats) -> sparse.csr_array:
    return sparse.csr_array((data, matrix.indices, matrix.indptr), shape=matrix.shape)


def digamma(x: Floats) -> Floats:
    """ψ of a float32 matrix."""
    x = np.ascontiguousarray(x, np.float32)
    out = np.log(x + np.float32(kernels.SHIFT))
    kernels.subtract_from_log(x, out)
    return out


def blocks(n_rows: int, n_columns: int) -> list[slice]:
    step = max(1, BLOCK // n_columns)
    return [slice(first, first + step) for first in range(0, n_rows, step)]


def word_table(posterior: Posterior, words: Ints, threads: Threads) -> Floats:
    """exp E log φ_kw = exp(ψ(λ_kw) − ψ(Σ_w λ_kw)), with each word scaled to a peak of 1."""
    counts, eta = np.ascontiguousarray(posterior.counts, np.float32), float(posterior.eta)
    totals = np.full(padded(posterior.n_topics), 1e30, np.float32)
    totals[: posterior.n_topics] = special.digamma(sizes(counts) + len(counts) * eta)
    table = np.empty((len(words), posterior.n_topics), np.float32)

    def fill(rows: slice) -> None:
        kernels.fill_table(counts, words[rows], eta, totals, table[rows], aligned(totals.shape))

    threads.map(fill, blocks(*table.shape))
    return table


def narrow(matrix: sparse.csr_array) -> tuple[sparse.csr_array, Ints]:
    """The matrix without its empty columns, and the numbers of the others."""
    present = np.zeros(matrix.shape[1], bool)
    present[matrix.indices] = True
    words = np.flatnonzero(present)
    columns = (np.cumsum(present, dtype=np.int32) - 1)[matrix.indices]
    return sparse.csr_array((matrix.data, columns, matrix.indptr), (matrix.shape[0], len(words))), words


def topic_prior(posterior: Posterior) -> Floats:
    """αβ, without the remainder."""
    return posterior.alpha * posterior.weights[:-1]


def settle(
    batch: sparse.csr_array,
    words: Ints,
    table: Floats,
    prior: Floats,
    effort: Effort,
    threads: Threads,
    start: Floats | None = None,
) -> Local:
    """Alternate ϕ_jwk ∝ exp(E log φ_kw + E log π_jk) and θ_jk = αβ_k + Σ_w n_jw ϕ_jwk."""
    shape = (batch.shape[0], len(prior))
    factors = np.ones(shape, np.float32) if start is None else start.astype(np.float32, order="C")
    usage, ratios = np.zeros(shape, np.float32), np.empty(batch.nnz, np.float32)
    prior = prior.astype(np.float32)

    def run(rows: tuple[int, int]) -> None:
        a, b = rows
        cells = batch.indptr[a : b + 1], batch.indices, batch.data
        width = padded(np.diff(cells[0]).max(initial=1))
        scratch = aligned((len(prior) * width,)), aligned((2, width)), aligned((3, padded(len(prior))))
        results = factors[a:b], usage[a:b], ratios
        kernels.settle(*cells, table, prior, *effort, *results, *scratch, np.empty(len(prior), np.int32))

    turns = 1 + batch.nnz * len(prior) // (TASK * threads.count)  # the same number of tasks for each thread
    task = max(batch.nnz // (turns * threads.count) + 1, 1000)
    cuts = np.flatnonzero(np.diff(batch.indptr // task)) + 1
    threads.map(run, pairwise([0, *cuts, shape[0]]))
    return Local(batch, words, table, factors, _like(batch, ratios), usage)


def local_step(
    posterior: Posterior, counts: sparse.csr_array, threads: Threads, effort: Effort = LEARNING
) -> Local:
    """Settle every document, starting from equal shares."""
    batch, words = narrow(counts)
    table = word_table(posterior, words, threads)
    return settle(batch, words, table, topic_prior(posterior), effort, threads)


def in_use(usage: Floats) -> tuple[Ints, Ints, Floats]:
    """The document, topic and value of each N_jk that is not zero."""
    cells = np.flatnonzero(usage > 0)
    return cells // usage.shape[1], cells % usage.shape[1], usage.ravel()[cells]


def share_evidence(usage: Floats, prior: Floats) -> Floats:
    """Σ_k log Γ(αβ_k + N_jk) − log Γ(αβ_k) for each document: what topics add to its three π terms."""
    rows, topics, used = in_use(usage)
    gains = special.gammaln(prior[topics] + used) - special.gammaln(prior)[topics]
    return np.bincount(rows, gains, len(usage)).astype(float)


def no_worse_than(usage: Floats, fresh: Local, prior: Floats, threads: Threads) -> Local:
    """For each document, the better of `fresh` and a local step that goes on from an earlier `usage`.

    A fresh start alone can lower the bound; going on alone would never bring a topic back.
    """
    logs = special.digamma(prior + usage)
    start = np.exp(np.maximum(logs - logs.max(1, keepdims=True), kernels.LOG_FLOOR))
    warm = settle(fresh.batch, fresh.words, fresh.table, prior, LEARNING, threads, start)
    old, new = (local.normalisers() + share_evidence(local.usage, prior) for local in (warm, fresh))
    keep = old > new
    ratios = np.where(np.repeat(keep, np.diff(fresh.batch.indptr)), warm.ratios.data, fresh.ratios.data)
    return replace(
        fresh,
        factors=np.where(keep[:, None], warm.factors, fresh.factors),
        usage=np.where(keep[:, None], warm.usage, fresh.usage),
        ratios=_like(fresh.batch, ratios),
    )


def shares(posterior: Posterior, counts: sparse.csr_array, threads: Threads) -> Floats:
    """E π_j over the K topics, documents x topics."""
    theta = local_step(posterior, counts, threads).usage + topic_prior(posterior)
    return theta / theta.sum(1, keepdims=True)
