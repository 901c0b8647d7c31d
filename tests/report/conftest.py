import re
from collections import namedtuple

import numpy as np
import pytest
from scipy import sparse
from scored import Event

from hdptopics.findings import Change, Summary, Topics
from hdptopics.report import render

Progress = namedtuple("Progress", "documents topics score")


@pytest.fixture(scope="session")
def report_of():
    """Make the report of `count` topics with ids from 10. Topic 10 + k has the words k{k}w0 to k{k}w11."""

    def make(count, *, extra="", padding=0, **options):
        rng = np.random.default_rng(0)
        words = [f"k{k}w{w}" for k in range(count) for w in range(12)]
        components = np.kron(np.diag(count - np.arange(count)), np.arange(24.0, 12, -1)) + 0.01
        topics = Topics(
            components, range(10, 10 + count), components.sum(axis=1), words, {10: f"Own {extra}"}
        )
        main = np.arange(count * 24) % count
        columns = np.array([12 * k + rng.choice(12, 4, replace=False) for k in main])
        counts = sparse.csr_array((np.ones(columns.size), columns.ravel(), np.arange(0, columns.size + 1, 4)))
        counts.resize(len(main), len(words))
        texts = [
            f"😀{extra} private{n} " + " ".join(words[c] for c in row) + f" p{n}" * padding
            for n, row in enumerate(columns)
        ]
        summary = Summary()
        summary.add(
            topics.ids,
            np.eye(count)[main] * rng.uniform(0.5, 1, (len(main), 1)),
            counts,
            words,
            texts=texts,
            names=[f"secret{n}{extra}" for n in range(len(main))],
            dates=np.datetime64("2022-01-01") + rng.integers(0, 800, len(main)),
            groups=[f"{extra} group {k % 3}" for k in main],
        )
        place = {word: column for column, word in enumerate(words)}
        defaults = {
            "title": f"Survey {extra}",
            "marks": lambda text: [
                (*m.span(), place[m[0]]) for m in re.finditer(r"k\d+w\d+", text) if m[0] in place
            ],
            "events": [Event("merged", 10, (10, 3)), Event("split", 9 + count, (10,))],
            "changes": [Change("new", 10, [], None, 0.1)],
            "history": [Progress(100, 1, -np.inf), Progress(200, 2, -8.0), Progress(300, count, -7.5)],
            "settings": {"method": "predictive", "random_state": 0, "source": [f"{extra}.csv"]},
            "notes": [f"A note {extra}"],
        }
        return render(topics, summary, **defaults | options)

    return make
