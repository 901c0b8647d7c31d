"""Splits and merges: which to try, and which to keep. One test judges both (see `trials`)."""

from bisect import bisect_left

import numpy as np

from hdptopics.inference.edits import Merge, Split
from hdptopics.inference.jit import kernel
from hdptopics.inference.predictive import trials
from hdptopics.inference.predictive.learner import Learner
from hdptopics.inference.predictive.tune import P
from hdptopics.inference.predictive.window import Window
from hdptopics.inference.state import Floats, Ints

GAIN_PER_TOKEN, LEAST_GAIN = 3e-4, 20.0  #: the threshold of a split, in nats
MERGE_BELOW = 0.5  #: of that threshold; the gap keeps a split from being undone at once
TRIES = 2  #: splits that may fail before an unchanged topic is left alone
SAMPLE = 8_000  #: entries that a first test reads, from documents of up to 100 cells; more from longer ones
ITERATIONS = 8
SAME_WORDS = 0.8  #: the overlap at which two topics may merge though most of their past cannot be tested
_NO_ENTRIES = np.empty((0, 2), np.int32)


def threshold(learner: Learner) -> float:
    """The gain that a new topic must bring. It follows the tokens searched, never the history."""
    return max(
        LEAST_GAIN, P.get("gain", GAIN_PER_TOKEN) * learner.window.lengths.sum() / learner.settings.resolution
    )


def due(learner: Learner) -> Ints:
    """The topics that have tests to come."""
    return np.flatnonzero((learner.failures < P.get("tries", TRIES)) & learner.settings.moves)


def revise(learner: Learner, errors: float, n_new: int = 0, splitting: bool = True) -> int:
    """Test the topics that are due, and make the moves that pass. Returns how many.

    A move must pass by `errors` standard errors. The first `n_new` documents are not yet any topic's past.
    """
    tested = due(learner)
    if not len(tested):
        return 0
    entries, need, posterior = learner.window.entries(), threshold(learner), learner.posterior
    merges = _merges(learner, entries, tested, need, errors)
    busy = {topic for merge in merges for topic in merge[:2]}
    room = (learner.settings.max_topics - posterior.n_topics + len(merges)) * splitting
    whole = np.isin(posterior.tags, posterior.kept_whole)
    parents = [k for k in tested.tolist() if room > 0 and k not in busy and not whole[k]]
    parents.sort(key=lambda k: -len(entries[k]))  # so that the threads finish together
    seed = int(learner.rng.integers(1 << 62))

    def attempt(k: int) -> Split | None:
        effort = int(learner.failures[k])
        split, error = try_split(learner.window, k, entries[k], effort, np.random.default_rng([seed, k]))
        return split if split.gain > max(need, errors * error) else None

    splits = sorted(filter(None, learner.threads.map(attempt, parents)), key=lambda split: -split.gain)[:room]
    learner.failures[tested] += splitting
    if merges or splits:
        make(learner, merges, splits, entries, n_new)
    return len(merges) + len(splits)


def make(learner: Learner, merges: list[Merge], splits: list[Split], entries: list[Ints], n_new: int) -> None:
    """Apply moves, so that the child with more of a split topic's past carries on as that topic."""
    archive, docs, now, past = learner.archive(), learner.window.docs, [], []
    for split in splits:
        document, packed = entries[split.parent].T
        words, tokens = docs.indices[packed >> 8], docs.data[packed >> 8] * (packed & 255) / 255
        size = np.clip(np.average(split.part[words], weights=tokens), 1e-3, 0.999)
        archived = archive[:, split.parent]
        part = _divide_archive(archived, split.part[: len(archive)], size)
        tokens *= np.where(document < n_new, 1e-3, 1)
        if (archived * (part - 0.5)).sum() + (tokens * (split.part[words] - 0.5)).sum() > 0:
            split, part = split._replace(part=1 - split.part), 1 - part
        now.append(split)
        past.append(split._replace(part=part))
    learner.apply(merges, now, past, archive)


def _divide_archive(counts: Floats, part: Floats, size: float) -> Floats:
    """Each archived word's share in the second child, with the children's sizes fitted to the archive by EM."""
    second, first, result = part / size, (1 - part) / (1 - size), part
    for _ in range(30 if counts.any() else 0):
        result = size * second / (size * second + (1 - size) * first + 1e-30)
        size = np.average(result, weights=counts)
    return result


def _gather(window: Window, a: Ints, b: Ints, limit: float) -> tuple[trials.Entries, Floats, float]:
    """The newest entries of two topics as one list, the second's share of each, and the share that was read."""
    docs = window.docs
    room = int(min(len(a) + len(b), limit * max(1, docs.nnz / window.n_docs / 100)))
    (starts, words, vocabulary), (weights, in_b) = (
        np.empty((3, room + 1), np.int32),
        np.empty((2, room), np.float32),
    )
    places = np.full(docs.shape[1], -1, np.int32)
    n_docs, n, n_words, n_read = trials.gather(
        a, b, docs.indices, docs.data, places, starts, words[:room], weights, in_b, vocabulary
    )
    entries = trials.Entries(starts[: n_docs + 1], words[:n], weights[:n], vocabulary[:n_words])
    return entries, in_b[:n], (n_read + 1) / (len(a) + len(b) + 1)


def try_split(
    window: Window, topic: int, listed: Ints, effort: int, rng: np.random.Generator
) -> tuple[Split, float]:
    """The best division of a topic, and the standard error of its gain. More `effort` reads more entries."""
    entries, zeros, read = _gather(window, listed, _NO_ENTRIES, P.get("cap", SAMPLE) * 4**effort)
    _, words, weights, vocabulary = entries
    if not len(words):
        return Split(topic, np.zeros(0), -np.inf), 0.0
    # Two starts gather the documents that share a fairly common word, and two deal documents at random.
    drawn = words[rng.integers(len(words), size=(2, 4))]
    documents = np.bincount(words)[drawn]
    anchors = drawn[[0, 1], np.where(documents < len(entries.starts) / 2, documents, 0).argmax(1)]
    sides = np.full((min(len(entries.starts), 1024), 4, 4), 0.02, np.float32)
    sides[:, 2:] = rng.choice([0.2, 0.8], (len(sides), 2, 1))
    gain, error, shares = trials.divide(
        entries,
        zeros,
        sides,
        np.append(anchors, [-1, -1]),
        P.get("iters", ITERATIONS) * (1 + effort * P.get("more", 0)),
    )
    size = (weights * shares).sum() / weights.sum()
    part = np.full(window.docs.shape[1], size, np.float32)
    part[vocabulary] = (np.bincount(words, weights * shares) + 0.01 * size) / (
        np.bincount(words, weights) + 0.01
    )
    return Split(topic, np.clip(part, 0, 1), gain / read), error / read


def _merges(learner: Learner, entries: list[Ints], tested: Ints, need: float, errors: float) -> list[Merge]:
    window, posterior, sizes = learner.window, learner.posterior, learner.window.sizes
    if posterior.n_topics == 1:
        return []
    in_words, in_documents = (
        _overlaps(window.table, window.n_topics),
        _overlaps(_usage(window, entries), window.n_topics),
    )
    for a, b in posterior.kept_apart:
        pair = np.ix_(posterior.tags == a, posterior.tags == b)
        in_words[pair] = in_words.T[pair] = in_documents[pair] = in_documents.T[pair] = -1
    pairs = sorted({
        (a, b) if (sizes[a], b) > (sizes[b], a) else (b, a)
        for a in tested.tolist() for b in (int(in_words[a].argmax()), int(in_documents[a].argmax()))
        if in_words[a, b] >= 0
    })  # fmt: skip
    # A topic that is absent from the window gains nothing against any other. That is no evidence.
    testable = learner.held > sizes / 2
    pairs = [pair for pair in pairs if testable[list(pair)].all() or in_words[pair] > SAME_WORDS]
    gains = learner.threads.map(
        lambda p: _separation(window, entries[p[0]], entries[p[1]], need, errors), pairs
    )
    found = sorted(
        (
            Merge(*pair, gain)
            for pair, gain in zip(pairs, gains, strict=True)
            if gain < P.get("merge", MERGE_BELOW) * need
        ),
        key=lambda m: m.gain,
    )
    for dead in np.flatnonzero(sizes < max(5, min(need, sizes.sum() * 1e-3) / 8)).tolist():
        nearest = int(np.where(sizes > sizes[dead], in_words[dead], -1).argmax())
        if sizes[nearest] > sizes[dead] and in_words[dead, nearest] >= 0:
            found.append(Merge(nearest, dead, 0.0))
    merges, busy = [], set()
    for merge in found:
        if busy.isdisjoint(merge[:2]):
            merges.append(merge)
            busy.update(merge[:2])
    return merges


def _separation(window: Window, a: Ints, b: Ints, need: float, errors: float) -> float:
    """What two topics gain over one, from their present division, at the upper end of its error."""
    for limit in (SAMPLE / 4, np.inf):  # a glance settles most pairs
        entries, in_b, read = _gather(window, a, b, limit)
        gain, error, _ = trials.divide(
            entries, in_b, np.zeros((1, 4, 4), np.float32), np.full(4, -1), P.get("miters", 2)
        )
        if read == 1 or gain - 3 * error > need * read:
            break
    return (gain + (errors - 1) * error) / read


def _usage(window: Window, entries: list[Ints]) -> Floats:
    """About how much each of the newest documents uses each topic."""
    usage = np.zeros((min(window.n_docs, 4000), window.table.shape[1]), np.float32)
    for topic, listed in enumerate(entries):
        head = listed[: bisect_left(listed[:, 0], len(usage))]
        usage[:, topic] = np.bincount(head[:, 0], head[:, 1] & 255, len(usage)) / 255
    return usage


@kernel
def _add_products(table: Floats, sums: Floats) -> None:
    """Σ_w √(table_wa table_wb), over the w where topic a has half a token. BLAS would start threads of its own."""
    roots = np.empty(table.shape[1], np.float32)
    for w in range(len(table)):
        for k in range(len(roots)):
            roots[k] = np.sqrt(max(table[w, k], np.float32(0)))
        for a in range(len(roots)):
            if table[w, a] > 0.5:
                for b in range(len(roots)):
                    sums[a, b] += roots[a] * roots[b]


def _overlaps(table: Floats, n_topics: int) -> Floats:
    """The Bhattacharyya coefficient of each two columns, and -1 for a column with itself."""
    sums = np.zeros((table.shape[1],) * 2, np.float32)
    _add_products(table, sums)
    norms = np.sqrt(sums.diagonal()) + 1e-9
    overlaps = ((sums + sums.T) / 2 / np.outer(norms, norms))[:n_topics, :n_topics]
    np.fill_diagonal(overlaps, -1)
    return overlaps
