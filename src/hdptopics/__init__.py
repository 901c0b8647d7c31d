"""Find the topics in a collection of texts without being told how many."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hdptopics.models.hdp import HDP
    from hdptopics.models.topic_model import TopicModel
    from hdptopics.run import Run, load

__all__ = ["HDP", "Run", "TopicModel", "load"]
__version__ = "0.2.0"

# Exports are lazy so that `hdptopics --help` loads neither Numba nor scikit-learn.
_HOMES = {"HDP": "models.hdp", "TopicModel": "models.topic_model", "Run": "run", "load": "run"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'hdptopics' has no attribute {name!r}")
    return getattr(import_module(f"hdptopics.{_HOMES[name]}"), name)
