"""Findings as the plain records that the page's scripts read."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from hdptopics.findings import Findings
from hdptopics.findings.shares import Shares
from hdptopics.report.context import Context
from hdptopics.report.records import Record, numbers
from hdptopics.report.topics import LONGEST_TEXT, successors, topic_records, vocabularies

COMPARED_GROUPS = 200
PROFILED_GROUPS = 48
TOPICS_OF_A_GROUP = 5
CURVE_POINTS = 300


def page_data(findings: Findings, context: Context, *, searchable: bool = True) -> Record:
    """All that the views show. Unless `searchable`, a topic can be found only by its first words."""
    summary, topics, heirs = findings.summary, findings.topics, successors(findings.events)
    known = heirs.keys() | topics.ids
    return {
        "title": context.title,
        "credit": context.credit,
        "update": context.update,
        "totals": {
            "rows": summary.documents,
            "unsure": summary.unsure,
            "unassigned": summary.unassigned,
            "undated": summary.undated,
            "weighted": summary.weighted,
        },
        "topics": topic_records(findings, context.text and findings.read is not None),
        # Rare words would say too much of the rows, in a report that leaves their text out.
        "vocabularies": vocabularies(topics) if searchable and context.text else {},
        "themes": [theme._asdict() for theme in topics.themes],
        "successors": heirs,
        "joins": [(int(one), int(other)) for one, other, _ in context.joins],
        "trend": _trend(findings),
        "groups": _groups(findings),
        "effects": _effects(effect for effect in context.effects if effect["topic"] in topics.shares),
        "alerts": [_alert(alert, context.text) for alert in context.alerts if alert.topic in known],
        "method": {
            "notes": list(context.notes),
            "paragraphs": findings.methods(),
            "references": findings.references(),
            "history": _learning_curve(context.history),
        },
    }


def _trend(findings: Findings) -> Record | None:
    """The periods and each topic's series, without stray dates that would squeeze the rest together."""
    trend = findings.trend()
    if trend is None:
        return None
    steps = np.array(trend.steps)
    rows = np.arange(len(steps))[trend.without_strays()]
    if len(rows) < 2:
        return None
    return _shares(trend, rows) | {
        "period": trend.period,
        "slots": (steps[rows] - steps[rows[0]]).tolist(),
        "partial": [trend.partial[row] for row in rows],
        "strays": int(trend.documents.sum() - trend.documents[rows].sum()),
        "span": findings.summary.span.astype(str).tolist(),
    }


def _groups(findings: Findings) -> Record | None:
    """Each topic's share in the groups, largest group first, and what sets each apart."""
    groups = findings.groups()
    if groups is None:
        return None
    profiles = [
        profile._asdict() | {"topics": profile.topics[:TOPICS_OF_A_GROUP]}
        for profile in findings.profiles()[:PROFILED_GROUPS]
    ]
    largest = np.argsort(-groups.documents, kind="stable")[:COMPARED_GROUPS]
    return _shares(groups, largest) | {"count": len(groups.names), "profiles": profiles}


def _shares(shares: Shares, rows: np.ndarray) -> Record:
    columns = {name: numbers(getattr(shares, name)[rows].T) for name in ("share", "low", "high")}
    columns["counts"] = shares.counts[rows].T.tolist()
    return {
        "names": [shares.names[row] for row in rows],
        "documents": shares.documents[rows].tolist(),
        "series": {
            topic: {name: column[n] for name, column in columns.items()} for n, topic in enumerate(shares.ids)
        },
    }


def _effects(effects: Iterable[Mapping[str, Any]]) -> list[Record]:
    """The topics' effects, under each comparison that was made."""
    names = ("effect", "low", "high", "mean")
    comparisons: dict[str, list[Record]] = {}
    for row in effects:
        title = f"{row['by']}: {row['level']}" + (f" against {row['baseline']}" if row["baseline"] else "")
        figures = dict(zip(names, numbers(np.array([row.get(name) for name in names], float)), strict=True))
        comparisons.setdefault(title, []).append(
            figures | {"topic": int(row["topic"]), "significant": bool(row["significant"])}
        )
    return [{"title": title, "effects": rows} for title, rows in comparisons.items()]


def _alert(alert: Any, text: bool) -> Record:
    examples = [example.text[:LONGEST_TEXT] for example in alert.examples if text and example.text]
    names = ("kind", "topic", "description", "update", "date", "source")
    return {name: getattr(alert, name) for name in names} | {"examples": examples}


def _learning_curve(history: Sequence[Any]) -> Record | None:
    """Evenly chosen rounds, with the first and the last."""
    if len(history) < 2:
        return None
    chosen = np.linspace(0, len(history) - 1, min(len(history), CURVE_POINTS)).round().astype(int)
    return {
        name: numbers(np.array([getattr(history[index], name) for index in chosen], float))
        for name in ("documents", "topics", "score")
    }
