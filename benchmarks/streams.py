"""How well and how fast `partial_fit` follows a stream.

python -m benchmarks.streams CORPORA [planted] [newsgroups] [arxiv] [cost]
"""

import argparse
import copy
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import scipy.sparse as sp

from benchmarks import corpora, records, scoring
from benchmarks.peers import THREADS, Clock, Job, sklearn_model
from hdptopics import HDP
from tests import planted

Rows = Iterator[tuple[str, str]]


def announced(model: HDP, batch: sp.csr_matrix) -> list[int]:
    """Learn from a batch, and give the rows of the topics that are new."""
    before = model.topic_ids_
    return np.flatnonzero(~np.isin(model.partial_fit(batch).topic_ids_, before)).tolist()


def planted_streams(_: Path, n_seeds: int = 20) -> Rows:
    """Twenty themes in ten batches of 500 documents; then a control, a burst or a trickle of a new theme."""
    false_alarms = bursts = trickles = kept = 0
    for seed in range(n_seeds):
        batches, truth = planted.stream(20, [(500, 0)] * 11 + [(500, 25)] + [(30, 3)] * 20, seed=seed)
        model = HDP(n_jobs=THREADS, random_state=seed)
        for batch in batches[:10]:
            model.partial_fit(batch)
        themes = planted.distances(truth, model.components_).argmin(0)
        themes = dict(zip(model.topic_ids_, themes, strict=True))
        n_events = len(model.events_)
        false_alarms += len(model.partial_fit(batches[10]).events_) > n_events
        burst, trickle = copy.deepcopy(model), model
        new = announced(burst, batches[11])
        bursts += len(new) == 1 and planted.distances(truth, burst.components_[new]).argmin() == 20
        for batch in batches[12:]:
            trickle.partial_fit(batch)
        trickles += (planted.distances(truth, trickle.components_).argmin(0) == 20).sum() == 1
        later = [planted.distances(truth, m.components_).argmin(0) for m in (burst, trickle)]
        later = [
            dict(zip(m.topic_ids_, t, strict=True)) for m, t in zip((burst, trickle), later, strict=True)
        ]
        kept += all(themes.items() <= now.items() for now in later)
    yield "New theme in 25 of 500 documents: announced at once, as one topic", f"{bursts} of {n_seeds}"
    yield "New theme in 3 of 30 documents, 20 times: found, as one topic", f"{trickles} of {n_seeds}"
    yield "Batch with no new theme: anything announced", f"{false_alarms} of {n_seeds}"
    yield "Every old id keeps its theme", f"{kept} of {n_seeds}"


def newsgroups(root: Path) -> Rows:
    """Fit 10,000 posts of 19 groups; then 1,000 more, of which none or 100 come from the twentieth."""
    counts, _ = corpora.load(root / "20ng")
    labels = np.array((root / "20ng" / "labels.txt").read_text("utf-8").split())
    order = np.random.default_rng(0).permutation(np.flatnonzero(counts.getnnz(1)))
    found, controls, born_in_controls = [], [], 0
    for group in np.unique(labels):
        others, own = order[labels[order] != group], order[labels[order] == group]
        model = HDP(n_jobs=THREADS).fit(counts[others[:10_000]])
        control = copy.deepcopy(model)
        controls.append(len(announced(control, counts[others[10_000:11_000]])))
        born_in_controls += sum(event.kind == "born" for event in control.events_)
        batch = counts[np.r_[own[:100], others[10_000:10_900]]]
        new = announced(model, batch)
        tokens = model.transform(batch)[:, new] * np.asarray(batch.sum(1))
        if (tokens[:100].sum(0) > tokens[100:].sum(0)).any():
            found.append(group)
    yield "Held-out newsgroups that get a new topic, drawn mostly from them", f"{len(found)} of 20"
    yield "Newsgroups that do not", ", ".join(np.setdiff1d(labels, found))
    yield "Control batches that announce a topic", f"{np.count_nonzero(controls)} of 20"
    yield "Topics that those announce", f"{sum(controls)}, of which {born_in_controls} born"


def arxiv(root: Path, every: int = 10) -> Rows:
    """One pass in time order. Every tenth batch is predicted before it is learned."""
    counts, rng = corpora.load(root / "arxiv")[0], np.random.default_rng(0)
    held = rng.random(counts.shape[0]) < 1000 / counts.shape[0]
    train, test = counts[~held], scoring.complete(counts[held], rng)
    batches = [train[first : first + 1000] for first in range(0, train.shape[0], 1000)]
    tests = {i: scoring.complete(batches[i][:300], rng) for i in range(every, len(batches), every)}

    def follow(learn, topics) -> tuple[float, float]:
        clock, scores = Clock(), []
        for i, batch in enumerate(batches):
            if i in tests:
                scores.append(scoring.heldout(*topics(), tests[i]))
            learn(batch, clock)
        return float(np.mean(scores)), clock.seconds

    def timed(update):
        def learn(batch: sp.csr_matrix, clock: Clock) -> None:
            with clock:
                update(batch)

        return learn

    for model in (HDP(n_jobs=THREADS), sklearn_model(Job(train, 10, 0, 1))):
        model.partial_fit(batches[0]).partial_fit(batches[1])  # loads kernels, and starts worker processes
    ours = HDP(n_jobs=THREADS)
    results = {"hdptopics": follow(timed(ours.partial_fit), lambda: (ours.components_, ours.topic_sizes_))}
    k = ours.n_components_
    whole = HDP(n_jobs=THREADS, max_topics=k, resolution=2).fit(train)
    for name, model in (("one pass", ours), ("`fit`, held to that K", whole)):
        score = scoring.heldout(model.components_, model.topic_sizes_, test)
        yield f"arXiv, {name}: score (topics)", f"{score:.3f} ({model.n_components_})"

    lda = sklearn_model(Job(train, k, 0, 1))
    results["scikit-learn"] = follow(
        timed(lda.partial_fit), lambda: (lda.components_, lda.components_.sum(1))
    )
    for name, (score, seconds) in results.items():
        ratio = seconds / results["hdptopics"][1]
        yield f"arXiv, next batch, {name}: score, time", f"{score:.3f}, {seconds:.1f} s ({ratio:.1f}×)"


def cost(root: Path) -> Rows:
    """Updates of 1,000 arXiv abstracts. Each figure is a mean over eleven updates."""
    counts, model, seconds = corpora.load(root / "arxiv")[0], HDP(n_jobs=THREADS), []

    def update(first: int, size: int) -> float:
        batch, start = counts[first : first + size], time.perf_counter()
        model.partial_fit(batch)
        return time.perf_counter() - start

    for i in range(105):
        seconds.append((update(1000 * i, 1000), model.n_components_))
    early, late = (np.mean([s / k for s, k in seconds[middle - 6 : middle + 5]]) for middle in (20, 100))
    yield "Cost per topic of the hundredth update, over the twentieth's", f"{late / early:.2f}"
    small = np.mean([update(105_000 + 10 * i, 10) for i in range(100)])
    large = np.mean([s for s, _ in seconds[-11:]])
    yield "A batch of 1,000; a batch of 10 (mean of 100)", f"{1000 * large:.0f} ms; {1000 * small:.0f} ms"


PARTS = {"planted": planted_streams, "newsgroups": newsgroups, "arxiv": arxiv, "cost": cost}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("parts", nargs="*", default=list(PARTS), metavar="part", help=", ".join(PARTS))
    arguments = parser.parse_args()
    print(records.caption(records.environment()), records.markdown(["Measure", "Result"], []), sep="\n\n")
    for part in arguments.parts:
        for row in PARTS[part](arguments.corpora):
            print("|", " | ".join(row), "|", flush=True)
