"""Topics that no split in two would find, because they are rare, or one of very many that are alike in size.

The documents that the topics explain worst are gathered into clusters (see `mixture`). A cluster becomes a
topic if it predicts its documents better than the topics do, by more than it costs to say which documents
they are. Noise cannot pay that cost, however hard the search tries.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import gammaln

from hdptopics.inference.distinct import thinned
from hdptopics.inference.predictive import local, mixture
from hdptopics.inference.predictive.births import LEAST_DOCUMENTS, MOST_TOKENS
from hdptopics.inference.predictive.learner import Learner
from hdptopics.inference.predictive.mixture import Tokens
from hdptopics.inference.state import Floats, Ints

LEAST_EVIDENCE = 5.0  #: nats, whatever the resolution
SMOOTHING = 6.0  #: of a cluster, in mean documents
ALONE = 30.0  #: on equal evidence, a document starts a cluster as readily as it joins one of so many
MAX_PASSES, PATIENCE = 20, 4  #: of the search; and of one in which no cluster would pass
GROWTH = 1.2  #: while too few would pass, the search goes on only if each pass multiplies them by this
PAIRS_PER_TOKEN, PAIRS = 10, (1e6, 1e8)  #: the work of a pass, in pairs of tokens of one word, and its bounds


class Found(NamedTuple):
    members: Ints  #: the documents of a new topic
    gain: float


def explained(docs: csr_array, likelihood: Floats) -> Floats:
    """Each document's log-likelihood per token."""
    gains = docs.data * np.log(likelihood)
    return csr_array((gains, docs.indices, docs.indptr), docs.shape).sum(1) / np.maximum(docs.sum(1), 1e-20)


def discover(learner: Learner, need: float, picked_from: int = 0, least: int = 1) -> int:
    """Add the topics of the window's documents that each gain `need` nats, if there are at `least` so many.

    Returns how many. Documents that were gathered for being badly explained were `picked_from` so many.
    """
    window, capacity = learner.window, learner.options.max_topics - learner.window.n_topics
    if capacity <= 0 or not learner.options.moves:
        return 0
    tokens, searched = _worst_explained(learner)
    if not len(tokens.words):
        return 0
    clusters, found = mixture.no_clusters(tokens), list[Found]()
    for passes in range(1, MAX_PASSES + 1):
        mixture.regroup(tokens, clusters, ALONE, learner.rng.random(len(searched)))
        before, found = len(found), passing(tokens, clusters.of, max(picked_from, window.n_docs), need)
        stalled = len(found) <= GROWTH * before if found else passes >= PATIENCE
        if len(found) < least and (stalled or passes == MAX_PASSES):
            return 0
    found = found[:capacity]
    learner.add_clusters([searched[members] for members, _ in found], [gain for _, gain in found])
    return len(found)


def _worst_explained(learner: Learner) -> tuple[Tokens, Ints]:
    """The tokens of as many documents as the work allows, and which documents those are."""
    docs, posterior = learner.window.docs, learner.present()
    likelihood = local.analyse(posterior, docs, learner.threads, settled=local.ROUGHLY).likelihood
    worst = np.argsort(explained(docs, likelihood), kind="stable")
    read = np.rint(thinned(docs, MOST_TOKENS, keep_zeros=True).data).astype(np.int64)
    allowed = np.clip(PAIRS_PER_TOKEN * posterior.sizes.sum(), *PAIRS)
    share = np.sqrt(allowed / (np.square(np.bincount(docs.indices, read)).sum() + 1))
    searched = learner.rng.permutation(worst[: int(share * len(worst))])
    return _tokens(docs, read, likelihood, searched), searched


def _tokens(docs: csr_array, read: Ints, likelihood: Floats, searched: Ints) -> Tokens:
    """Those that are `read` of each cell of some documents."""
    cells = csr_array((np.arange(docs.nnz), docs.indices, docs.indptr), docs.shape)[searched]
    starts, chosen = np.r_[0, np.cumsum(read[cells.data])][cells.indptr], cells.data.repeat(read[cells.data])
    smoothing = SMOOTHING * len(chosen) / max(len(searched), 1)
    return Tokens(starts, docs.indices[chosen], 1 / (smoothing * likelihood[chosen].astype(float)), smoothing)


def passing(tokens: Tokens, cluster_of: Ints, n_docs: float, need: float) -> list[Found]:
    """The clusters that together gain most beyond `need` each.

    Their cost is that of drawing their members from an urn of `n_docs`. It is less than the sum of their own
    costs, since each cluster leaves fewer documents for the next.
    """
    sizes = np.bincount(cluster_of, minlength=len(cluster_of))
    gains = mixture.gains(tokens, cluster_of, np.argsort(cluster_of, kind="stable")) + gammaln(sizes.clip(1))
    best = np.argsort(sizes * (np.log(n_docs) - 1) - gains)
    best = best[sizes[best] >= LEAST_DOCUMENTS]
    gains = gains[best] + np.diff(gammaln(n_docs + 1 - np.r_[0, np.cumsum(sizes[best])]))
    n_passed = np.r_[0, np.cumsum(gains - max(need, LEAST_EVIDENCE))].argmax()
    return [Found(np.flatnonzero(cluster_of == best[i]), float(gains[i])) for i in range(n_passed)]
