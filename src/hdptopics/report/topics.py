"""What the page says of each topic."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from hdptopics.findings import SHAKY, Findings, Topics
from hdptopics.findings.examples import TypicalRow
from hdptopics.findings.similarity import plane
from hdptopics.findings.topics import RANKINGS
from hdptopics.report.records import Record, numbers

if TYPE_CHECKING:
    from hdptopics.tree import Event

WORDS = 15
EXAMPLES = 5
LONGEST_TEXT = 20_000  # characters, or about seven pages
NEIGHBOURS = 5
LEAST_SIMILARITY = 0.05
LEAST_PART = 0.15  # of a word's uses, for a search to find a topic that does not have the most of them

Lineage = list[tuple[int, str, int | None]]


def topic_records(findings: Findings, text: bool) -> list[Record]:
    """The table of topics, commonest first, with all else that is shown of each but its trend and groups."""
    topics = findings.topics
    rankings = {by: topics.columns(by, WORDS) for by in RANKINGS}
    themes = {topic: number for number, theme in enumerate(topics.themes) for topic in theme.topics}
    rows = {topic: row for row, topic in enumerate(topics.ids)}
    places, lineages = plane(topics.similarity), _lineages(findings.events)

    def more(topic: int, row: int) -> Record:
        return {
            "theme": themes[topic],
            "words": topics.words[topic],
            "rankings": {by: _word_bars(topics, row, ranking[topic]) for by, ranking in rankings.items()},
            "shaky": findings.stability.get(topic, 1) < SHAKY,
            "place": numbers(places[row]),
            "related": _related(topics, row),
            "examples": [_example(each) for each in findings.examples(topic, EXAMPLES) if each.text]
            if text
            else [],
            "lineage": lineages.get(topic, []),
        }

    return [record | more(record["id"], rows[record["id"]]) for record in findings.topic_records()]


def vocabularies(topics: Topics) -> dict[int, dict[str, int]]:
    """The commoner words that a search should find each topic by, and its percentage of their uses."""
    columns = topics.commonest
    uses = topics.probabilities(slice(None), columns) * np.array([[topics.shares[k]] for k in topics.ids])
    parts = uses / np.maximum(uses.sum(axis=0), np.finfo(np.float32).tiny)
    found = parts >= np.minimum(parts.max(axis=0), LEAST_PART)
    words = np.asarray(topics.vocabulary, object)[columns]
    return {
        topic: dict(zip(words[chosen], np.ceil(100 * part[chosen]).astype(int).tolist(), strict=True))
        for topic, part, chosen in zip(topics.ids, parts, found & (parts > 0), strict=True)
    }


def successors(events: Iterable["Event"]) -> dict[int, int]:
    """For each id that a merge retired, the topic that has its rows today."""
    heirs: dict[int, int] = {}
    for event in reversed([event for event in events if event.kind == "merged"]):
        heirs |= dict.fromkeys(_others(event), heirs.get(event.topic, int(event.topic)))
    return heirs


def _example(example: TypicalRow) -> Record:
    return {
        "name": example.name,
        "text": example.text[:LONGEST_TEXT],
        "cut": len(example.text[LONGEST_TEXT:]),
    }


def _related(topics: Topics, row: int) -> list[int]:
    nearest = np.argsort(-topics.similarity[row])[: NEIGHBOURS + 1]
    return [topics.ids[n] for n in nearest if n != row and topics.similarity[row, n] > LEAST_SIMILARITY]


def _word_bars(topics: Topics, row: int, columns: np.ndarray) -> list[tuple[str, float, float]]:
    """Each word, its share of the topic, and the part of its uses that fall in this topic."""
    in_topic = topics.probabilities(row, columns)
    exclusive = np.minimum(in_topic * topics.shares[topics.ids[row]] / topics.word_shares[columns], 1)
    words = [str(topics.vocabulary[column]) for column in columns]
    return list(zip(words, numbers(in_topic), numbers(exclusive), strict=True))


def _lineages(events: Iterable["Event"]) -> dict[int, Lineage]:
    """For each topic: the update, what happened, and the other topic that it happened with."""
    lineages: dict[int, Lineage] = {}
    for event in events:
        topic, update = int(event.topic), int(event.update)
        if event.kind == "born":
            lineages.setdefault(topic, []).append((update, "First appeared", None))
        for other in _others(event):
            wording = "Took in" if event.kind == "merged" else "Split from"
            lineages.setdefault(topic, []).append((update, wording, other))
            if event.kind == "split":
                lineages.setdefault(other, []).append((update, "Gave up a part to", topic))
    return lineages


def _others(event: "Event") -> list[int]:
    return [int(parent) for parent in event.parents if parent != event.topic]
