"""Splits and merges: which to try, and which to keep. One test judges both (see `trials`)."""

import numpy as np

from hdptopics.inference.edits import Merge, Split, disjoint
from hdptopics.inference.predictive import trials
from hdptopics.inference.predictive.learner import Learner
from hdptopics.inference.predictive.neighbours import overlaps
from hdptopics.inference.predictive.schedule import TRIES
from hdptopics.inference.predictive.window import Window
from hdptopics.inference.state import Floats, Ints

GAIN_PER_TOKEN = 3e-4  #: the threshold of a split, in nats for each token searched
#: In a small corpus it is this for each token of a mean document instead, up to a limit.
GAIN_PER_LENGTH, SMALL_GAIN = 0.3, 20.0
MERGE_BELOW = 0.5  #: of that threshold; the gap keeps a split from being undone at once
#: The entries that a test reads: at first half, within these bounds.
SAMPLE, MAX_SAMPLE = 8_000, 400_000
#: The archive is divided by what the window says of each word, plus this many tokens of no opinion.
PULL = 2.0
ITERATIONS, MERGE_ITERATIONS = 8, 2
SPARE_WORK = 2e6  #: entries x iterations that a round may spend on longer fits
ALIKE, SAME_WORDS = 0.65, 0.8  #: overlaps in words; an even blend of two topics overlaps each by 0.71
_NO_ENTRIES = np.empty((0, 2), np.int32)


def threshold(learner: Learner) -> float:
    """The gain that a new topic must bring. It follows the tokens searched, never the history."""
    lengths = learner.window.lengths
    least = min(SMALL_GAIN, GAIN_PER_LENGTH * float(lengths.mean()))
    return max(least, GAIN_PER_TOKEN * float(lengths.sum())) / learner.options.resolution


def due(learner: Learner, tries: int = TRIES) -> Ints:
    """The topics that have failed fewer tests than this since they last changed."""
    return np.flatnonzero((learner.failures < tries) & learner.options.moves)


def thin_out(learner: Learner, overlap: float, least_tokens: float = 0) -> int:
    """Merge topics that use the same words, or are too small to tell. Returns how many.

    No test would pass these merges: sweeps soon divide a theme's documents among its copies, and the
    division then predicts itself. A merge too many costs little, since splits are tried next.
    """
    if not learner.options.moves:
        return 0
    alike, sizes = overlaps(learner.window.table, learner.window.n_topics), learner.window.sizes
    slight = (sizes < least_tokens) & (alike >= np.maximum(alike.max(0), 0))
    pairs = np.argwhere((alike > overlap) | slight).tolist()
    pairs.sort(key=lambda pair: -alike[tuple(pair)])
    merges = disjoint(Merge(a, b, 0.0) for a, b in pairs)
    if merges:
        make(learner, merges, [], [])
    return len(merges)


def revise(learner: Learner, tested: Ints, errors: float, n_new: int = 0, merging: bool = True) -> int:
    """Test these topics, and make the moves that pass. Returns how many.

    A move must pass by `errors` standard errors. The first `n_new` documents are not yet any topic's past.
    """
    if not len(tested):
        return 0
    entries, need, posterior = learner.window.entries(), threshold(learner), learner.posterior
    merges = _merges(learner, entries, tested, need, errors) if merging else []
    capacity = learner.options.max_topics - posterior.n_topics + len(merges)
    spared = np.isin(posterior.tags, posterior.kept_whole) | (capacity <= 0)
    spared[[topic for merge in merges for topic in merge[:2]]] = True
    splits = _splits(learner, entries, tested[~spared[tested]].tolist(), need, errors)[:capacity]
    learner.failures[tested] += 1
    if merges or splits:
        make(learner, merges, splits, entries, n_new)
    return len(merges) + len(splits)


def make(
    learner: Learner, merges: list[Merge], splits: list[Split], entries: list[Ints], n_new: int = 0
) -> None:
    """Apply moves to the window and the archive. Only splits need `entries`."""
    archive = learner.archive()
    divided = [with_past(learner.window, s, entries[s.parent], archive, n_new) for s in splits]
    learner.apply(merges, [now for now, _ in divided], [past for _, past in divided], archive)


def _splits(
    learner: Learner, entries: list[Ints], parents: list[int], need: float, errors: float
) -> list[Split]:
    """Those that pass, best first. A later try reads more, and fits longer if the round has time to spare."""
    firsts = np.maximum([len(listed) // 2 for listed in entries], SAMPLE)
    limits = np.minimum(firsts * 4 ** np.minimum(learner.failures, 2), MAX_SAMPLE)
    work = {k: min(len(entries[k]), limits[k]) for k in parents}
    longer = int(np.clip(SPARE_WORK / (sum(work.values()) + 1), ITERATIONS, 6 * ITERATIONS))
    seed = int(learner.rng.integers(1 << 62))

    def attempt(k: int) -> Split | None:
        failures = min(int(learner.failures[k]), 4)
        effort = (limits[k], max(longer, ITERATIONS << failures >> 2) if failures else ITERATIONS)
        split, error = try_split(learner.window, k, entries[k], *effort, np.random.default_rng([seed, k]))
        return split if split.gain > max(need, errors * error) else None

    found = learner.threads.map(
        attempt, sorted(parents, key=lambda k: -work[k])
    )  # so that threads end together
    return sorted(filter(None, found), key=lambda split: -split.gain)


def try_split(
    window: Window, topic: int, listed: Ints, limit: int, iterations: int, rng: np.random.Generator
) -> tuple[Split, float]:
    """The best division of a topic's `listed` entries, and the standard error of its gain."""
    entries, zeros, read = _gather(window, listed, _NO_ENTRIES, limit)
    _, words, weights, vocabulary = entries
    if not len(words):
        return Split(topic, np.zeros(0), -np.inf), 0.0
    # Two starts gather the documents that share a fairly common word, and two deal documents at random.
    drawn = words[rng.integers(len(words), size=(2, 4))]
    documents = np.bincount(words)[drawn]
    anchors = drawn[[0, 1], np.where(documents < len(entries.starts) / 2, documents, 0).argmax(1)]
    sides = np.full((min(len(entries.starts), 1024), 4, 4), 0.02, np.float32)
    sides[:, 2:] = 0.2 + 0.6 * rng.integers(2, size=(len(sides), 2, 1))
    gain, error, shares = trials.divide(entries, zeros, sides, np.append(anchors, [-1, -1]), iterations)
    taken, whole = np.bincount(words, weights * shares), np.bincount(words, weights)
    size = taken.sum() / whole.sum()
    part = np.full(window.docs.shape[1], size, np.float32)
    part[vocabulary] = np.minimum((taken + 0.01 * size) / (whole + 0.01), 1)
    return Split(topic, part, gain / read), error / read


def with_past(window: Window, split: Split, listed: Ints, archive: Floats, n_new: int) -> tuple[Split, Split]:
    """A split of the window and of the archive, in which the child with more of the past stays the parent."""
    if not len(listed):
        return split, split._replace(part=split.part[: len(archive)])
    document, packed = listed[:: 1 + len(listed) // SAMPLE].T
    part, tokens = (
        split.part[window.docs.indices[packed >> 8]],
        window.docs.data[packed >> 8] * (packed & 255),
    )
    tokens *= len(listed) / len(packed) / 255
    size, archived = np.clip(np.average(part, weights=tokens), 1e-3, 0.999), archive[:, split.parent]
    witnesses = np.maximum(window.counts[: len(archive), split.parent] - archived, 0)
    past = (split.part[: len(archive)] * witnesses + PULL * size) / (witnesses + PULL)
    second, first = past / size, (1 - past) / (1 - size)
    for _ in range(30 if archived.any() else 0):  # EM for the children's sizes in the archive
        past = size * second / (size * second + (1 - size) * first + 1e-30)
        size = np.average(past, weights=archived)
    old, new = tokens * np.where(document < n_new, 1e-3, 1), tokens * (document < n_new)
    of_past = ((archived * past).sum() + (old * part).sum()) / (archived.sum() + old.sum())
    of_new = (new * part).sum() / new.sum() if new.any() else of_past
    if of_past > 0.5:
        split, past, of_past, of_new = split._replace(part=1 - split.part), 1 - past, 1 - of_past, 1 - of_new
    return split, split._replace(part=past, born=bool(of_past < 0.15 * of_new))


def _merges(learner: Learner, entries: list[Ints], tested: Ints, need: float, errors: float) -> list[Merge]:
    """Each topic is tried with its nearest in words."""
    window, posterior, sizes = learner.window, learner.posterior, learner.window.sizes
    in_words = overlaps(window.table, window.n_topics)
    for a, b in posterior.kept_apart:
        pair = np.ix_(posterior.tags == a, posterior.tags == b)
        in_words[pair] = in_words.T[pair] = -1
    nearest = enumerate(in_words.argmax(1).tolist())
    near = [(a, b) for a, b in nearest if in_words[a, b] > ALIKE or a in tested]
    # A topic that is absent from the window gains nothing against any other. That is no evidence.
    present = learner.in_window > sizes / 2
    pairs = sorted({
        (a, b) if (sizes[a], b) > (sizes[b], a) else (b, a)
        for a, b in near if in_words[a, b] >= (0 if present[a] and present[b] else SAME_WORDS)
    })  # fmt: skip
    gains = learner.threads.map(
        lambda p: _separation(window, entries[p[0]], entries[p[1]], need, errors), pairs
    )
    found = [
        Merge(pair[0], pair[1], gain)
        for gain, pair in sorted(zip(gains, pairs, strict=True))
        if gain < MERGE_BELOW * need
    ]
    for dead in np.flatnonzero(sizes < max(5, min(need, float(sizes.sum()) * 1e-3) / 8)).tolist():
        heir = int(np.where(sizes > sizes[dead], in_words[dead], -1).argmax())
        if sizes[heir] > sizes[dead] and in_words[dead, heir] >= 0:
            found.append(Merge(heir, dead, 0.0))
    return disjoint(found)


def _separation(window: Window, a: Ints, b: Ints, need: float, errors: float) -> float:
    """What two topics gain over one from their present division, plus all but one of the `errors`."""
    for limit in (SAMPLE // 4, 4 * SAMPLE, MAX_SAMPLE):  # a glance settles most pairs
        entries, in_b, read = _gather(window, a, b, limit)
        no_sides = np.zeros((1, 4, 4), np.float32)
        gain, error, _ = trials.divide(entries, in_b, no_sides, np.full(4, -1), MERGE_ITERATIONS)
        if read == 1 or gain - 2 * error > need * read:
            break
    return (gain + max(errors - 1, 0) * error) / read


def _gather(window: Window, a: Ints, b: Ints, limit: int) -> tuple[trials.Entries, Floats, float]:
    """The newest entries of two topics as one list, the second's share of each, and the share read."""
    docs = window.docs
    capacity = int(min(len(a) + len(b), limit))
    starts, words, vocabulary = np.empty((3, capacity + 1), np.int32)
    weights, in_b = np.empty((2, capacity), np.float32)
    places = np.full(docs.shape[1], -1, np.int32)
    n_docs, n, n_words, n_read = trials.gather(
        a, b, docs.indices, docs.data, places, starts, words[:capacity], weights, in_b, vocabulary
    )
    entries = trials.Entries(starts[: n_docs + 1], words[:n], weights[:n], vocabulary[:n_words])
    return entries, in_b[:n], (n_read + 1) / (len(a) + len(b) + 1)
