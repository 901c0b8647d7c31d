"""What the method does when, and for how long. `fit` and `stream` take the steps that this file names.

A fit goes through these stages, in rounds:

    sorting    only after a random start: sweep, and merge topics that use the same words, until none do
    seeding    one round: add the topics that `discovery` finds, before splits can blur them
    growing    sweep, and try to split the topics that have changed, until splits die down
    checking   sweep until slow drifts end, and try to split or merge every topic. Moves lead back to growing
    averaging  one round: the mean of many sweeps
    counting   only if the search read a sample: passes over the whole corpus
"""

from typing import Literal, NamedTuple

import numpy as np

Stage = Literal["sorting", "seeding", "growing", "checking", "averaging", "counting", "done"]


class Rule(NamedTuple):
    """How a sweep judges a cell (see `cells.reassign`)."""

    eta: float = 0.1  #: more than the model's η, so that a rare word is not locked into its first topic
    margin: float = 1.0  #: tokens that are left out of a document's counts, beyond the one being judged


SORTING = Rule(eta=1.1)  #: only broad themes can form
AVERAGING = Rule(eta=0.25)  #: topics depend less on single documents
QUICK = Rule(margin=3.0)  #: documents that get few sweeps would otherwise blur the topics
COUNTING = Rule(eta=0.03, margin=2.0)

SWEEPS = {"sorting": 6, "seeding": 6, "growing": 4, "checking": 10, "averaging": 18}
FEW_CELLS = 200_000  #: below this, sweeps cost little and there are more: twice as many at a quarter of it
DOUBLING = 0.7  #: if this share of the topics is untested, most are about to be split, and half the sweeps do
LEARN_EVERY = 3  #: sweeps, for α, β and γ: on short texts, their tables cost a good part of a sweep
LONG_DOCUMENT, MANY_DOCUMENTS = 200, 10_000  #: cells and documents, beyond which those numbers change
VAST = 8  #: times its sample: a still larger corpus is searched no differently
LARGE_TOPIC = 2_000  #: tokens in the mean topic, from which words have their full margin
MAX_FIT_ROUNDS, MAX_CHECKS = 60, 12
MANY_TOPICS = 30
IGNORED = 1 / 12  #: among many topics, moves in this share of them are no reason to go on
TRIES = 2  #: tests that a topic has after each change
MAX_PASSES, PASS_TOKENS = 10, 1.2e8  #: counting takes two passes, or as many as read about this many tokens
#: Standard errors by which a move must pass: the first of a fit, which says that the corpus is not noise,
#: and any of a stream, where tests repeat for ever.
FIRST_ERRORS, STREAM_ERRORS = 1.0, 3.0

ROUND_CELLS = 2_000_000  #: the cells that an update's rounds of tests may cover, if there is more than one
MAX_UPDATE_ROUNDS, MAX_BIRTHS = 6, 8
RECENT_CELLS = 50_000  #: small batches pool this much evidence for a birth
BIRTH_SWEEPS = 3


def sweeps(stage: Stage, n_docs: int, n_cells: int, untested: float = 0) -> int:
    """The sweeps of a round. Long documents settle slowly, and many documents do with fewer."""
    more, fewer = np.clip(n_cells / n_docs / LONG_DOCUMENT, 1, 2.5), np.clip(n_docs / MANY_DOCUMENTS, 1, 4)
    times = round(SWEEPS[stage] * float(np.sqrt(more / fewer * np.clip(FEW_CELLS / n_cells, 1, 4))))
    return -(-times // 2) if stage == "growing" and untested > DOUBLING else times


def word_margin(topic_size: float) -> float:
    """The tokens that are left out of a word's counts, beyond its document's. Small topics can spare fewer.

    Neighbours have learned from a token's last share, and hand some of it back. Without margins, short texts
    stay spread over many topics.
    """
    return min(max(topic_size / LARGE_TOPIC, 0.5), 1)


class Sampling(NamedTuple):
    """How the search makes up for reading only a part of the corpus."""

    resolution: float  #: a sample understates what a split gains in the whole
    rest: int  #: sweeps before the mean. Topics drift for long, and a sweep costs far less than a pass
    rule: Rule  #: of those sweeps and the mean's


def sampling(times: float) -> Sampling:
    """For a corpus of so many times the documents searched."""
    vast = min(max(times - 1, 0) / (VAST - 1), 1)
    return Sampling(1 + vast / 4, 1 + round(120 * vast), AVERAGING._replace(margin=1 + vast))


def tries(stage: Stage, n_topics: int) -> int:
    """A topic is tested until it has failed so often. Among few topics, much hangs on each."""
    if stage == "growing":
        return TRIES
    return 3 if n_topics >= MANY_TOPICS else 5


class Round(NamedTuple):
    """What a round of growing or checking came to."""

    n_topics: int  #: before its moves
    n_moves: int
    n_due: int  #: topics that still await a test


def after(stage: Stage, checks: int, last: Round) -> tuple[Stage, int]:
    """The next stage, and the checks so far. Among many topics, some test is always about to pass."""
    ignored = int(last.n_topics * IGNORED) if last.n_topics >= MANY_TOPICS else 0
    if stage == "checking":
        checks += MAX_CHECKS // 2 if ignored else 1
    waiting = last.n_due > 4 * ignored
    if last.n_moves > ignored or (waiting and stage == "growing"):
        return "growing", checks
    unsettled = stage == "growing" or waiting
    return "checking" if unsettled and checks < MAX_CHECKS else "averaging", checks


def counting_passes(n_tokens: float) -> float:
    return min(MAX_PASSES, max(2, PASS_TOKENS / n_tokens))


class Effort(NamedTuple):
    """What an update does. A small window can afford more."""

    batch_sweeps: int
    revise_after: float  #: new cells, before the whole window is swept and tested
    rounds: int  #: of tests, at most
    round_sweeps: int  #: after each round that made a move
    rule: Rule


def effort(n_cells: int) -> Effort:
    """For a window of this size."""
    rounds = min(ROUND_CELLS // n_cells, MAX_UPDATE_ROUNDS) or 1
    new_share = np.clip(n_cells / ROUND_CELLS / 2, 1 / 32, 1 / 3)
    return Effort(
        min(rounds, 3), n_cells * new_share, rounds, min(rounds, 2), QUICK if rounds < 3 else Rule()
    )


def recent_cells(n_cells: int) -> float:
    """The part of a window in which a stream looks for births. A theme is new only against a past."""
    return min(RECENT_CELLS, n_cells / 3)
