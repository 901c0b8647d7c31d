"""A `TopicModel` as the arrays and metadata of a model file."""

import json
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from hdptopics.models.hdp import HDP
from hdptopics.models.topic_model import columns
from hdptopics.models.topic_model.fitted import Fitted
from hdptopics.text.preparation import Preparation
from hdptopics.text.tokens import Tokenizer, missing_tokenizer
from hdptopics.tree import Tree

Arrays = dict[str, np.ndarray]
Meta = dict[str, Any]


class Saved(NamedTuple):
    parameters: dict[str, Any]
    state: Fitted
    notes: list[str]


def export(saved: Saved, recent: bool) -> tuple[Arrays, Meta]:
    """A file holds no code, so it says only whether there was a tokenizer. The seed is in the `HDP`."""
    had_tokenizer = saved.parameters["tokenizer"] is not None
    parameters = saved.parameters | {"tokenizer": had_tokenizer, "random_state": None}
    parameters = json.loads(json.dumps(parameters, default=_plain))
    meta = {"parameters": parameters, "notes": saved.notes, "labels": list(saved.state.tree.names.items())}
    arrays: Arrays = {}
    parts = {
        "text": saved.state.text.export(recent),
        "hdp": saved.state.hdp._export(recent),
        "tree": saved.state.tree.export(),
    }
    for part, (own, own_meta) in parts.items():
        meta[part] = own_meta
        arrays |= {f"{part}.{name}": array for name, array in own.items()}
    return arrays, meta


def restore(arrays: Arrays, meta: Meta, version: int, tokenizer: Tokenizer | None) -> Saved:
    def part(name: str) -> tuple[Arrays, Meta]:
        own = {key.partition(".")[2]: array for key, array in arrays.items() if key.startswith(name)}
        return own, meta[name]

    if meta["parameters"]["tokenizer"] and tokenizer is None:
        tokenizer = missing_tokenizer
    text, hdp = Preparation.restore(*part("text")), HDP._restore(*part("hdp"), version)
    if len(text.vocabulary) != hdp.n_features_in_:
        raise ValueError("its words do not match its topics")
    parameters = meta["parameters"] | {"tokenizer": tokenizer, "random_state": hdp.random_state}
    hdp.set_params(n_jobs=parameters["n_jobs"])
    tree = columns.first_tree(hdp) if version == 1 else Tree.restore(*part("tree"))
    tree = replace(tree, names=dict(meta["labels"])).followed(tree.leaves, tree.homes, tree.lineage)
    return Saved(parameters, Fitted(text, hdp, tree), meta["notes"])


def _plain(value: Any) -> Any:
    """JSON for NumPy's numbers, and for sets and arrays of words."""
    return value.item() if isinstance(value, np.generic) else sorted(value)
