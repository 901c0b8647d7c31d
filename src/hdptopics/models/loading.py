"""Open a model file of either kind."""

from os import PathLike
from typing import Any

from hdptopics.core import storage
from hdptopics.errors import InputError
from hdptopics.models.hdp import HDP
from hdptopics.models.topic_model import TopicModel
from hdptopics.text.tokens import Tokenizer


def load(path: str | PathLike[str], *, tokenizer: Tokenizer | None = None, encoder: Any = None) -> Any:
    """The `HDP` or `TopicModel` that `save` or `checkpoint` wrote. Loading runs no code from the file.

    For that reason a file cannot hold a tokenizer or an encoder of your own: pass it again.
    """
    kind, arrays, meta, version = storage.read(path)
    try:
        if kind == "HDP":
            return HDP._restore(arrays, meta, version)
        if kind == "TopicModel":
            return TopicModel._restore(arrays, meta, version, tokenizer, encoder)
    except InputError:
        raise
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise InputError(f"{path} is not a whole {kind} model ({error!r}).") from error
    raise InputError(f"{path} holds {kind!r}, not a model.")
