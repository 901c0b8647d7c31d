import pytest

from hdptopics.blocks import Blocks
from hdptopics.text import matrices
from hdptopics.text.corpus import read
from hdptopics.text.preparation import Preparation
from hdptopics.text.settings import TextSettings

DEFAULTS = TextSettings(None, [], None, False, True, True, None, 50_000, 500, [])


class Prepared:
    """Text preparation with no topic model behind it."""

    def __init__(self, texts, before=None, n_jobs=1, **settings):
        self.settings = DEFAULTS._replace(**settings)
        start = before.preparation if before else Preparation()
        self.learned = start.learn(Blocks(read(texts), n_jobs), self.settings)
        self.preparation, self.rules = self.learned.preparation, self.learned.preparation.rules
        self.words = self.preparation.vocabulary.words
        self.matrix, self.status = matrices.joined(self.learned.rows())

    def terms(self, text):
        """The counted terms of a text, and how often each occurs."""
        row = self.preparation.matrix([text], self.settings.tokenizer)
        return {self.words[column]: n for column, n in zip(row.indices, row.data, strict=True)}

    def read(self, text):
        """The terms of a text in order, whether or not they have a column."""
        bag = self.rules.bag([text], self.settings.tokenizer)
        return bag.terms[bag.ids].tolist()


@pytest.fixture
def prepare():
    return Prepared
