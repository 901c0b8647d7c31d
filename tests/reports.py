"""Reports of planted findings, made without a model."""

from types import SimpleNamespace

import numpy as np
from scored import summarise

from hdptopics.findings import Findings, Topics
from hdptopics.report import Context, render
from hdptopics.tree import Event

SUBJECTS = [["refund", "money"], ["fee", "charged"], ["native american", "tribes"], ["feelings", "café"]]
GROUPS = 15


def report_of(count, *, extra="", padding=0, **context):
    """Topic 10 + k has the words k{k}w0 to k{k}w11, after those of subject k. Later topics lead more rows."""
    rng, ids = np.random.default_rng(0), list(range(10, 10 + count))
    words = [f"k{k}w{w}" for k in range(count) for w in range(12)]
    for k, subject in enumerate(SUBJECTS[:count]):
        words[12 * k : 12 * k + 2] = subject
    components = np.kron(np.diag(count - np.arange(count)), np.arange(24.0, 12, -1)) + 0.01
    themes = np.array_split(np.arange(count), min(14, 1 + count // 10))
    topics = Topics(components, ids, components.sum(axis=1), words, {10: f"Own {extra}"}, branches=themes)
    main = np.repeat(np.arange(count), 20 + np.arange(count) * 20 // count)
    texts = [
        f"😀{extra} private{n} {' '.join(rng.choice(words[12 * k : 12 * k + 12], 4, replace=False))}."
        + f" Sentence p{n}." * padding
        for n, k in enumerate(main)
    ]
    summary = summarise(
        np.eye(count)[main] * rng.uniform(0.4, 1, (len(main), 1)),
        ids,
        dates=np.datetime64("2022-01-01") + rng.integers(0, 800, len(main)),
        groups=[f"{extra} group {group}" for group in (main + rng.integers(0, 5, len(main)) * 3) % GROUPS],
    )
    findings = Findings(
        topics,
        summary,
        read=lambda rows: [(f"secret{row}{extra}", texts[row - 1]) for row in rows],
        events=[Event("merged", 3, (3, 2), 0, 0), Event("merged", 10, (10, 3), 0, 1)],
        stability=dict.fromkeys(ids, 1.0) | {10: 0.2},
    )
    effect = {"by": f"age{extra}", "level": "old", "baseline": "young", "low": 0.01, "high": 0.05}
    defaults = {
        "title": f"Survey {extra}",
        "notes": [f"A note {extra}"],
        "history": [
            SimpleNamespace(documents=100 * n, topics=n, score=score)
            for n, score in enumerate([-np.inf, -8.0, -7.5], 1)
        ],
        "joins": [(10, topic, 1.0) for topic in ids[1:]],
        "update": 2,
        "alerts": [
            _alert("new", ids[-1], 2, f"tuesday{extra}.csv", texts[-1]),
            _alert("growing", 3, 1, "monday.csv", texts[0]),
        ],
        "effects": [effect | {"topic": topic, "effect": 0.03, "significant": True} for topic in ids],
    }
    return render(findings, Context(**defaults | context))


def _alert(kind, topic, update, source, text):
    told = {"description": "12 rows", "date": f"2024-03-1{update}", "examples": [SimpleNamespace(text=text)]}
    return SimpleNamespace(kind=kind, topic=topic, update=update, source=source, **told)
