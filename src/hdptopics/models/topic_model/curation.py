"""The part of `TopicModel` by which a user steers its topics. `steering` makes the changes."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np

from hdptopics.blocks.documents import Documents
from hdptopics.findings.methods import HandEdit
from hdptopics.models.topic_model import steering, windows
from hdptopics.models.topic_model.base import Texts
from hdptopics.models.topic_model.codebook import read_codebook
from hdptopics.models.topic_model.fitted import Fitted
from hdptopics.models.topic_model.job import Job, check_count
from hdptopics.models.topic_model.using import TopicUse

Rows = Iterable[Documents] | None


class TopicCuration(TopicUse):
    def label(self, topic: int, name: str | None) -> None:
        """Name a topic, or with None give it back its automatic label."""
        with self._changing(self._fitted()):
            self._state = replace(self._fitted(), tree=self.tree_.named(topic, name))

    def merge(self, a: int, b: int, *more: int) -> int:
        """Make topics one, and return its id. It keeps its own label, or else takes another's."""
        with self._changing(self._fitted()) as job:
            state, topics = self._fitted(), tuple(map(self.resolve, (a, b, *more)))
            self._edit(replace(state, tree=state.tree.merged([a, b, *more])), job, HandEdit("merge", topics))
            return self.resolve(a)

    def split(self, topic: int, texts: Texts | None = None, *, rows: Rows = None) -> int:
        """Divide a topic in two, and return the new id. A model of counts or long texts may need `texts`."""
        with self._changing(self._fitted()) as job:
            state = self._fitted()
            counts = None if texts is None else self._matrix(texts)
            counts = counts if rows is None or state.meaning else [documents.counts for documents in rows]
            self._edit(
                steering.split(state, topic, counts, job), job, HandEdit("split", (self.resolve(topic),))
            )
            return state.tree.lineage.next_id

    def regroup(self, n_topics: int) -> Self:
        """Make exactly this many topics of the subtopics. Your names and merges are kept."""
        with self._changing(self._fitted()) as job:
            check_count(n_topics, job.plan.max_topics)
            self._edit(
                steering.regroup(self._fitted(), n_topics, job), job, HandEdit("regroup", (int(n_topics),))
            )
            return self

    def add_codebook(self, codebook: Any, *, rows: Rows = None) -> Self:
        """Add categories of your own. They take the rows that fit them."""
        with self._changing(self._fitted()) as job:
            self._edit(steering.add_codebook(self._teachable(rows, job), read_codebook(codebook), job), job)
            return self

    def correct(
        self, texts: Texts | Documents, topics: Sequence[int | str], *, rows: Rows = None
    ) -> np.ndarray:
        """Give texts their topics for good, by id or by name, and return the ids. Similar texts follow."""
        with self._changing(self._fitted()) as job:
            documents = texts if isinstance(texts, Documents) else self.documents(texts)
            state, ids = steering.correct(self._teachable(rows, job), documents, list(topics), job)
            self._edit(state, job)
            return ids

    def _teachable(self, rows: Rows, job: Job) -> Fitted:
        return windows.with_rows(
            self._fitted(), self.last_documents() if rows is None and self._last else rows, job
        )

    def _edit(self, state: Fitted, job: Job, *edits: HandEdit) -> None:
        state = replace(state, edits=(*state.edits, *edits))
        self._state = state.relabelled(self.tree_, self.tokenizer, job.threads)
