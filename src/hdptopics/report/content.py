"""Findings as the plain records that the template and the page's scripts read."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from hdptopics.findings import Summary, Topics
from hdptopics.findings.lineage import Event, others
from hdptopics.findings.shares import Shares, mean_shares, surely_larger
from hdptopics.findings.similarity import plane
from hdptopics.findings.tally import Tally
from hdptopics.findings.topics import RANKINGS
from hdptopics.findings.trends import Trend, bulk

WORDS = 15
NEIGHBOURS = 5
GROUPS_OF_A_TOPIC = 12
TINY_GROUP = 10  # documents; such a group is shown only where there is room
TOPICS_OF_A_GROUP = 5
PROFILED_GROUPS = 48
CURVE_POINTS = 300

Record = dict[str, Any]


def topic_records(
    topics: Topics, summary: Summary, events: list[Event], examples: dict[int, list[Record]]
) -> list[Record]:
    """The table of topics, largest first, with all else that is shown of each but its trend and groups."""
    rankings = {by: topics.columns(by, WORDS) for by in RANKINGS}
    themes = {topic: number for number, theme in enumerate(topics.themes) for topic in theme.topics}
    rows = {topic: row for row, topic in enumerate(topics.ids)}
    places, lineages = plane(topics.similarity), _lineages(events)
    records = topics.table(summary)
    for record in records:
        topic, row = record["id"], rows[record["id"]]
        nearest = np.argsort(-topics.similarity[row])[: NEIGHBOURS + 1]
        record |= {
            "theme": themes[topic],
            "rankings": {by: _word_bars(topics, row, ranking[topic]) for by, ranking in rankings.items()},
            "place": _numbers(places[row]),
            "related": [topics.ids[n] for n in nearest if n != row and topics.similarity[row, n] > 0.05],
            "examples": examples.get(topic, []),
            "lineage": lineages.get(topic, []),
        }
    return records


def trend_record(trend: Trend | None, topics: Topics) -> Record | None:
    """The periods and each topic's series, without stray dates that would squeeze the rest together."""
    if trend is None:
        return None
    steps, documents = np.array(trend.steps), trend.documents.max(axis=1)
    first, last = bulk(steps, documents)
    margin = 2 + (last - first) // 10
    rows = slice(*np.searchsorted(steps, [first - margin, last + margin + 1]))
    if len(steps[rows]) < 2:
        return None
    return {
        "period": trend.period,
        "names": trend.names[rows],
        "slots": (steps[rows] - steps[rows][0]).tolist(),
        "partial": trend.partial[rows],
        "documents": documents[rows].tolist(),
        "strays": int(documents.sum() - documents[rows].sum()),
        "series": {topic: _series(trend, rows, column) for topic, column in _columns(trend, topics)},
    }


def group_records(groups: Shares | None, topics: Topics) -> Record | None:
    """Each topic's share in the groups where it is most surely large."""
    if groups is None:
        return None
    series = {}
    for topic, column in _columns(groups, topics):
        rows = np.flatnonzero(groups.documents[:, column])
        tiny = groups.documents[rows, column] < TINY_GROUP
        rows = rows[np.lexsort((-groups.low[rows, column], tiny))[:GROUPS_OF_A_TOPIC]]
        rows = rows[np.argsort(-groups.share[rows, column])]
        series[topic] = _series(groups, rows, column) | {"names": [groups.names[row] for row in rows]}
    return {"count": len(groups.names), "series": series}


def group_profiles(groups: Tally, topics: Topics) -> list[Record]:
    """For each of the largest groups, the topics that most exceed their share elsewhere, beyond chance."""
    if len(groups.keys) < 2:
        return []
    groups, profiles = groups.over(np.sort(topics.ids)), []
    everywhere = groups.sums.sum(axis=1)
    for row in np.argsort(-groups.documents, kind="stable")[:PROFILED_GROUPS]:
        inside, outside = groups.sums[:, row], everywhere - groups.sums[:, row]
        here, elsewhere = mean_shares(inside), mean_shares(outside)
        order = np.argsort(elsewhere - here)
        chosen = order[surely_larger(inside, outside)[order]][:TOPICS_OF_A_GROUP]
        leads = list(zip(groups.ids[chosen].tolist(), here[chosen], elsewhere[chosen], strict=True))
        profiles.append({"name": groups.keys[row], "documents": int(groups.documents[row]), "topics": leads})
    return profiles


def learning_curve(history: Sequence[Any]) -> Record | None:
    """Evenly chosen rounds, with the first and the last."""
    if len(history) < 2:
        return None
    chosen = np.linspace(0, len(history) - 1, min(len(history), CURVE_POINTS)).round().astype(int)
    return {
        name: _numbers(np.array([getattr(history[index], name) for index in chosen], float))
        for name in ("documents", "topics", "score")
    }


def _word_bars(topics: Topics, row: int, columns: np.ndarray) -> list[tuple[str, float, float]]:
    """Each word, its share of the topic, and the part of its uses that fall in this topic."""
    in_topic = topics.probabilities(row, columns)
    exclusive = np.minimum(in_topic * topics.shares[topics.ids[row]] / topics.word_shares[columns], 1)
    words = [str(topics.vocabulary[column]) for column in columns]
    return list(zip(words, _numbers(in_topic), _numbers(exclusive), strict=True))


def _lineages(events: list[Event]) -> dict[int, list[tuple[int, str, int | None]]]:
    """For each topic: the update, what happened, and the other topic that it happened with."""
    lineages: dict[int, list[tuple[int, str, int | None]]] = {}
    for event in events:
        topic, update, other = int(event.topic), int(event.update), next(iter(others(event)), None)
        wording = {"born": "First appeared", "split": "Split from", "merged": "Took in"}[event.kind]
        lineages.setdefault(topic, []).append((update, wording, other))
        if event.kind == "split" and other is not None:
            lineages.setdefault(other, []).append((update, "Gave up a part to", topic))
    return lineages


def _columns(shares: Shares, topics: Topics) -> list[tuple[int, int]]:
    """The id and column of each living topic that has any documents here."""
    known = shares.documents.sum(axis=0)
    return [(topic, n) for n, topic in enumerate(shares.ids) if topic in topics.shares and known[n]]


def _series(shares: Shares, rows: slice | np.ndarray, column: int) -> Record:
    return {name: _numbers(getattr(shares, name)[rows, column]) for name in ("share", "low", "high")} | {
        "documents": shares.documents[rows, column].tolist(),
        "beforeSplit": shares.before_split[rows, column].astype(int).tolist(),
    }


def _numbers(values: np.ndarray) -> list[Any]:
    """Short JSON numbers, with null for what is not known."""
    rounded = values.astype(np.float64).round(5).astype(object)
    rounded[~np.isfinite(values)] = None
    return rounded.tolist()
