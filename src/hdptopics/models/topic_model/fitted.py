"""All that a `TopicModel` has learned, as one value. A failed change leaves it, and threads see one version."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from hdptopics.blocks.documents import Documents
from hdptopics.findings.topics import Topics
from hdptopics.models.hdp import HDP
from hdptopics.models.topic_model import columns
from hdptopics.text.preparation import Preparation
from hdptopics.tree import Placement, Tree


@dataclass(frozen=True)
class Fitted:
    text: Preparation
    hdp: HDP
    tree: Tree
    phrases: Mapping[int, str] = field(default_factory=dict)  #: automatic labels, by topic
    edits: tuple[Any, ...] = ()

    def place(self, documents: Documents) -> Placement:
        return columns.place(self.hdp, documents)

    @cached_property
    def word_counts(self) -> csr_array:
        """Subtopics x words."""
        return columns.word_counts(self.hdp)

    @cached_property
    def components(self) -> np.ndarray:
        components = (self.tree.members @ self.word_counts).toarray() + np.float64(self.hdp.topic_word_prior_)
        components.flags.writeable = False
        return components

    @cached_property
    def topics(self) -> Topics:
        tree, sizes = self.tree, self.tree.members @ self.word_counts.sum(axis=1)
        words = self.text.vocabulary.words
        return Topics(self.components, tree.ids, sizes, words, tree.names, self.phrases, tree.themes())
