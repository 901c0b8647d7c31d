"""Other tools, each at its best, behind one interface.

A tool is a generator that fits the training counts and yields a Snapshot now and then. It runs the clock
only while it learns: converting the input and reading topics out are free. Settings that a
tool does not learn were chosen by held-out score in short trials on AP.
"""

import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp

THREADS = 2
TOMOTOPY_ETA = 0.02
CHECKPOINTS = (0.01, 0.025, 0.05, 0.1, 0.2, 0.35, 0.5, 0.75, 1)  # as fractions of a run

warnings.filterwarnings("ignore", "The training result may differ")  # tomotopy, whenever it has two threads


class Clock:
    """Adds up the seconds spent inside `with`."""

    seconds = 0.0

    def __enter__(self) -> None:
        self.seconds -= time.perf_counter()

    def __exit__(self, *exception: object) -> None:
        self.seconds += time.perf_counter()


class Job(NamedTuple):
    train: sp.csr_matrix
    k: int
    seed: int
    iterations: int


class Snapshot(NamedTuple):
    iteration: int
    seconds: float
    topic_word: np.ndarray
    sizes: np.ndarray


class Tool(NamedTuple):
    fit: Callable[[Job], Iterator[Snapshot]]
    pace: float = 1  # its iterations for each Gibbs sweep of the others; variational passes need far fewer
    k: int | None = None  # None: it is given hdptopics' number of topics; 0: it finds its own


def token_lists(counts: sp.csr_matrix) -> Iterator[list[str]]:
    """Documents as lists of words, where a word is the number of its column."""
    words = np.arange(counts.shape[1]).astype(str).astype(object)
    for start, end in pairwise(counts.indptr):
        yield words[counts.indices[start:end]].repeat(counts.data[start:end]).tolist()


def _in_column_order(topic_word: Any, vocabulary: Any) -> np.ndarray:
    return np.asarray(topic_word)[:, np.argsort([int(word) for word in vocabulary])]


def _stages(iterations: int) -> Iterator[tuple[int, int]]:
    return pairwise(sorted({0, *(round(fraction * iterations) for fraction in CHECKPOINTS)}))


def _tomotopy(model: Any, job: Job) -> Iterator[Snapshot]:
    """It optimises its document priors every ten sweeps, and offers neither a learned η nor averaging."""
    for document in token_lists(job.train):
        model.add_doc(document)
    clock = Clock()
    for start, end in _stages(job.iterations):
        with clock:
            model.train(end - start, workers=THREADS)
        sizes = np.array(model.get_count_by_topics())
        topics = [model.get_topic_word_dist(k) for k in np.flatnonzero(sizes)]
        yield Snapshot(end, clock.seconds, _in_column_order(topics, model.used_vocabs), sizes[sizes > 0])


def tomotopy_lda(job: Job) -> Iterator[Snapshot]:
    import tomotopy

    return _tomotopy(tomotopy.LDAModel(k=job.k, eta=TOMOTOPY_ETA, seed=job.seed), job)


def tomotopy_hdp(job: Job, tuned: bool) -> Iterator[Snapshot]:
    import tomotopy

    settings = {"initial_k": max(2, int(0.9 * job.k)), "alpha": 50, "gamma": 1, "eta": 0.05} if tuned else {}
    return _tomotopy(tomotopy.HDPModel(seed=job.seed, **settings), job)


def _topica(model: Any, job: Job, **options: Any) -> Iterator[Snapshot]:
    """One snapshot only: its topics cannot be read during a fit, and a fit cannot be continued."""
    import topica

    corpus, clock = topica.Corpus.from_documents(list(token_lists(job.train))), Clock()
    with clock:
        model.fit(corpus, keep_theta_draws=False, **options)
    sizes = np.array(model.doc_lengths) @ model.doc_topic
    yield Snapshot(job.iterations, clock.seconds, _in_column_order(model.topic_word, model.vocabulary), sizes)


def topica_lda(job: Job, sampler: str) -> Iterator[Snapshot]:
    """The samplers learn α and η, and average the last 30% of their sweeps. CVB0 does neither."""
    import topica

    priors = {"alpha_sum": 0.1 * job.k, "beta": 0.02, "burn_in": 10, "optimize_interval": 10}
    model = topica.LDA(job.k, sampler=sampler, seed=job.seed, num_threads=THREADS, **priors)
    interval = max(1, job.iterations // 100)
    samples = max(1, int(0.3 * job.iterations / interval))
    sweeps = job.iterations - (0 if sampler == "cvb0" else samples * interval)  # sampling comes on top
    return _topica(model, job, iters=sweeps, num_samples=samples, sample_interval=interval, check_every=0)


def topica_hdp(job: Job, tuned: bool) -> Iterator[Snapshot]:
    """It has one thread only. Tuning fixes γ, since a learned one gives many times more topics than `k`."""
    import topica

    settings = {"alpha": 10, "gamma": job.k / 20, "beta": 0.05, "resample_conc": False} if tuned else {}
    return _topica(topica.HDP(seed=job.seed, **settings), job, iters=job.iterations)


def sklearn_model(job: Job) -> Any:
    """scikit-learn's online LDA. Its minibatches are large enough to be worth sharing between processes."""
    from sklearn.decomposition import LatentDirichletAllocation

    settings = {"doc_topic_prior": 0.03, "topic_word_prior": 0.03, "batch_size": 512, "learning_offset": 1}
    settings |= {"learning_decay": 0.5, "total_samples": job.train.shape[0]}
    return LatentDirichletAllocation(job.k, n_jobs=THREADS, random_state=job.seed, **settings)


def sklearn_lda(job: Job) -> Iterator[Snapshot]:
    """An iteration is a pass over the corpus."""
    sklearn_model(job).partial_fit(job.train[:THREADS])  # starts its worker processes
    model, clock = sklearn_model(job), Clock()
    for start, end in _stages(job.iterations):
        with clock:
            for _ in range(start, end):
                model.partial_fit(job.train)
        sizes = (model.components_ - model.topic_word_prior_).sum(1).clip(min=0)
        yield Snapshot(end, clock.seconds, model.components_, sizes)


def load_kernels(counts: sp.csr_matrix) -> None:
    """A small fit of hdptopics, so that the next one pays for no compiling or loading."""
    from hdptopics import HDP

    HDP(n_jobs=THREADS).fit(counts[:200])


def finer(job: Job) -> Iterator[Snapshot]:
    """hdptopics at twice its default resolution, to set beside the peers that find hundreds of topics."""
    from hdptopics import HDP

    model, clock = HDP(resolution=2, n_jobs=THREADS, random_state=job.seed), Clock()
    load_kernels(job.train)
    with clock:
        model.fit(job.train)
    yield Snapshot(len(model.history_), clock.seconds, model.components_, model.topic_sizes_)


PEERS = {
    "tomotopy-lda": Tool(tomotopy_lda),
    "tomotopy-lda-50": Tool(tomotopy_lda, k=50),
    "topica-lda": Tool(partial(topica_lda, sampler="sparse")),
    "topica-warp": Tool(partial(topica_lda, sampler="warp")),
    "topica-cvb0": Tool(partial(topica_lda, sampler="cvb0"), pace=0.2),
    "sklearn-lda": Tool(sklearn_lda, pace=0.02),
    "tomotopy-hdp": Tool(partial(tomotopy_hdp, tuned=False), k=0),
    "tomotopy-hdp-tuned": Tool(partial(tomotopy_hdp, tuned=True)),
    "topica-hdp": Tool(partial(topica_hdp, tuned=False), k=0),
    "topica-hdp-tuned": Tool(partial(topica_hdp, tuned=True)),
    "hdptopics-finer": Tool(finer, k=0),
}
