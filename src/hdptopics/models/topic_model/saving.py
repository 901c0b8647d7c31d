"""A `TopicModel` as the arrays and metadata of a model file."""

import json
from dataclasses import replace
from os import PathLike, fspath
from typing import Any, NamedTuple

import numpy as np

from hdptopics.encoders import Encoder, choice
from hdptopics.errors import InputError
from hdptopics.findings.methods import HandEdit
from hdptopics.meaning import saving as meaning_file
from hdptopics.models.hdp import HDP
from hdptopics.models.topic_model import columns
from hdptopics.models.topic_model.codebook import Category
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
    given, state = saved.parameters, saved.state
    encoder = fspath(given["encoder"]) if isinstance(given["encoder"], str | PathLike) else "auto"
    given = given | {"tokenizer": given["tokenizer"] is not None, "encoder": encoder}
    categories = {
        topic: each if recent else each._replace(examples=()) for topic, each in state.categories.items()
    }
    meta = {
        "parameters": json.loads(
            json.dumps(given | {"random_state": None, "codebook": None}, default=_plain)
        ),
        "notes": saved.notes,
        "labels": list(state.tree.names.items()),
        "phrases": list(state.phrases.items()),
        "categories": list(categories.items()),
        "edits": state.edits,
        "encoder": state.encoder.export(),
        "meaning": None,
    }
    parts = {"text": state.text.export(recent), "hdp": state.hdp._export(recent), "tree": state.tree.export()}
    if state.meaning:
        parts["meaning"] = meaning_file.export(state.meaning, recent)
    arrays: Arrays = {}
    for part, (own, own_meta) in parts.items():
        meta[part] = own_meta
        arrays |= {f"{part}.{name}": array for name, array in own.items()}
    return arrays, meta


def restore(arrays: Arrays, meta: Meta, version: int, tokenizer: Tokenizer | None, encoder: Any) -> Saved:
    def part(name: str) -> tuple[Arrays, Meta]:
        own = {key.partition(".")[2]: array for key, array in arrays.items() if key.startswith(name)}
        return own, meta[name]

    if meta["parameters"]["tokenizer"] and tokenizer is None:
        tokenizer = missing_tokenizer
    text, hdp = Preparation.restore(*part("text")), HDP._restore(*part("hdp"), version)
    if len(text.vocabulary) != hdp.n_features_in_:
        raise ValueError("its words do not match its topics")
    parameters = meta["parameters"] | {"tokenizer": tokenizer, "random_state": hdp.random_state}
    if version == 1:
        parameters["encoder"], state = "none", Fitted(text, hdp, columns.first_tree(hdp))
    else:
        tree, own = (
            Tree.restore(*part("tree")),
            Encoder(**meta["encoder"] | {"probe": tuple(meta["encoder"]["probe"])}),
        )
        meaning = meta["meaning"] and meaning_file.restore(
            *part("meaning"), tree, (hdp.n_components_, hdp.n_features_in_)
        )
        categories = {
            topic: Category._make([*about, tuple(examples)])
            for topic, (*about, examples) in meta["categories"]
        }
        edits = tuple(HandEdit(kind, tuple(numbers)) for kind, numbers in meta["edits"])
        state = Fitted(text, hdp, tree, own, meaning, dict(meta["phrases"]), categories, edits)
    if encoder is not None:
        parameters["encoder"], state = encoder, replace(state, encoder=_given(state.encoder, encoder))
    tree = replace(state.tree, names=dict(meta["labels"]))
    return Saved(
        parameters, replace(state, tree=tree.followed(tree.leaves, tree.homes, tree.lineage)), meta["notes"]
    )


def _given(own: Encoder, given: Any) -> Encoder:
    """The model's own encoder, from the code or folder that its file lacks. Its probe checks it."""
    if isinstance(given, str) and given in (own.name, "auto", own.model):
        return own
    if own.name == "function" and (function := choice.function_of(given)):
        return replace(own, function=function)
    if own.name == "model" and isinstance(given, str | PathLike):
        return replace(own, model=fspath(given), revision="")
    raise InputError(f"This model learned with {own.description}, and cannot run with another encoder.")


def _plain(value: Any) -> Any:
    """JSON for NumPy's numbers, and for sets and arrays of words."""
    return value.item() if isinstance(value, np.generic) else sorted(value)
