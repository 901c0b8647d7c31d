"""What the estimator refuses before it starts, and what it tells the user afterwards."""

from numbers import Integral, Real
from typing import Any

from numpy.random import RandomState
from sklearn.utils import check_random_state

from hdptopics.core.machine import memory
from hdptopics.errors import InputError
from hdptopics.inference.corpus import FEW_DOCUMENTS
from hdptopics.inference.method import METHODS
from hdptopics.inference.state import Options, Posterior
from hdptopics.models.hdp.model import Model

MAX_TOPICS = 2000
TABLES = 6  #: float32 words x topics tables that learning may hold at once


def options(parameters: dict[str, Any]) -> Options:
    """The estimator's parameters, checked."""

    def number(name: str, kind: Any, most: float | None = None, optional: bool = False) -> Any:
        value = parameters[name]
        if value is None and optional:
            return None
        if not (isinstance(value, kind) and 0 < value <= (most or 1e18)):
            whole, limit = "whole " * (kind is Integral), f" and at most {most}" if most else ""
            raise InputError(f"{name} must be a {whole}number above 0{limit}, not {value!r}.")
        return int(value) if kind is Integral else float(value)

    if parameters["method"] not in METHODS:
        raise InputError(f"method must be 'predictive' or 'meanfield', not {parameters['method']!r}.")
    most = number("max_topics", Integral, MAX_TOPICS)
    return Options(
        resolution=number("resolution", Real),
        initial_topics=number("initial_topics", Integral, most),
        max_topics=most,
        moves=bool(parameters["moves"]),
        batch_size=number("batch_size", Integral, optional=True),
        half_life=number("half_life", Real, optional=True),
        seed=_seed(parameters["random_state"]),
    )


def _seed(random_state: Any) -> int:
    if isinstance(random_state, Integral):
        return int(random_state) % 2**63
    if random_state is None or isinstance(random_state, RandomState):
        return int(check_random_state(random_state).randint(2**31 - 1))
    raise InputError(f"random_state must be a whole number, a RandomState or None, not {random_state!r}.")


def check_memory(n_words: int, chosen: Options) -> None:
    n_topics = chosen.max_topics if chosen.moves else chosen.initial_topics
    needed, available = TABLES * 4 * n_words * max(n_topics, 16), memory()
    if needed > available:
        raise InputError(
            f"{n_words:,} words and up to {n_topics:,} topics need about {needed / 1e9:,.1f} GB, "
            f"and this machine has {available / 1e9:,.1f} GB. Use fewer words, or lower max_topics."
        )


def check_width(n_columns: int, posterior: Posterior, may_grow: bool = False) -> None:
    n_words = len(posterior.counts)
    if n_columns < n_words or (n_columns > n_words and not may_grow):
        raise InputError(
            f"X has {n_columns} features, but HDP is expecting {n_words} features as input: "
            "one column for each word that it was fitted on. Only partial_fit takes new columns, at the end."
        )


def word_names(X: Any) -> tuple[str, ...] | None:
    return tuple(map(str, X.columns)) if hasattr(X, "columns") else None


def check_names(names: tuple[str, ...] | None, model: Model) -> None:
    """Only a column that holds no counts may change its name."""
    for column, (name, known) in enumerate(zip(names or (), model.word_names or (), strict=False)):
        if name != known and model.posterior.counts[column].any():
            raise InputError(
                "The feature names should match those that were passed during fit, in the same order: "
                f"column {column} is {name!r}, and was {known!r}."
            )


def notes(n_topics: int, n_docs: float, chosen: Options) -> tuple[str, ...]:
    found = []
    if chosen.moves and n_topics >= chosen.max_topics:
        found.append(
            f"The number of topics reached `max_topics={chosen.max_topics}`. Raise it to allow more."
        )
    if n_docs < FEW_DOCUMENTS:
        found.append(
            f"So few documents ({n_docs:.0f}) can show only the broadest themes, since a topic "
            "must recur across documents. Add more, or cut long ones into passages."
        )
    return tuple(found)
