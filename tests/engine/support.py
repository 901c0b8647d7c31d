"""A small corpus, and what must hold for every model."""

from functools import cache

import numpy as np
import planted

from hdptopics import HDP

SMALL, SMALL_TOPICS = planted.planted(3, 150, 40, n_words=300)


@cache
def small_model(method):
    return HDP(method=method, n_jobs=1).fit(SMALL)


def word_counts(model):
    """Topics x words, without the prior."""
    return model.components_ - model.topic_word_prior_


def column_sums(X):
    return np.asarray(X.sum(0), float).ravel()


def id_nearest(model, topic):
    """The id of the fitted topic nearest to a true one, and how far it is."""
    distances = planted.distances(topic[None], model.components_)[0]
    return int(model.topic_ids_[distances.argmin()]), distances.min()


def numbers(model):
    """All that a user can read from a model, but for times."""
    return {
        "components": model.components_,
        "ids": model.topic_ids_,
        "weights": model.topic_weights_,
        "priors": [model.doc_concentration_, model.corpus_concentration_, model.topic_word_prior_],
        "events": model.events_,
        "history": [row[:-1] for row in model.history_],
        "updates": model.n_updates_,
    }


def assert_same(a, b):
    np.testing.assert_equal(numbers(a), numbers(b))


def assert_valid(model, X):
    n_topics = model.n_components_
    assert model.components_.shape == (n_topics, X.shape[1])
    assert np.isfinite(model.components_).all() and model.components_.min() > 0
    assert len(model.topic_ids_) == n_topics and (np.diff(model.topic_ids_) > 0).all()
    assert model.topic_weights_.min() > 0 and model.topic_weights_.sum() < 1 + 1e-9
    shares = model.transform(X)
    assert shares.shape == (X.shape[0], n_topics) and shares.min() >= 0
    np.testing.assert_allclose(shares.sum(1), 1, atol=1e-6)
    assert -np.inf < model.score(X) < 1e-5


class Blocks:
    """Rows that can be read again and again, as from a file."""

    def __init__(self, X, size):
        self.X, self.size = X, size

    def __iter__(self):
        return (self.X[first : first + self.size] for first in range(0, self.X.shape[0], self.size))
