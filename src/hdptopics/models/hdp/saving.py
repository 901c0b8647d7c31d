"""A model as arrays and metadata, and back (`storage` puts them in a file)."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from hdptopics.errors import InputError
from hdptopics.inference.method import METHODS
from hdptopics.inference.state import Posterior
from hdptopics.models.hdp.fields import POSTERIOR, STATES, Arrays, flatten, gather
from hdptopics.models.hdp.lineage import Event, Lineage
from hdptopics.models.hdp.model import Model, Progress


def export(model: Model, window: bool) -> tuple[Arrays, dict[str, Any]]:
    """With `window`, all that learning needs to go on exactly; without, nothing about single documents."""
    arrays = {"ids": model.column_ids}
    meta = {
        "method": model.method,
        "posterior": flatten(model.posterior, POSTERIOR, "posterior", arrays),
        "state": flatten(model.state, STATES[model.method], "state", arrays) if window else None,
        "unfinished": model.unfinished if window else None,
        "next_id": model.lineage.next_id,
        "events": model.lineage.events,
        "history": model.history,
        "n_updates": model.n_updates,
        "word_names": model.word_names,
        "notes": model.notes,
    }
    return arrays, meta


def restore(arrays: Arrays, meta: dict[str, Any], version: int) -> Model:
    if meta["method"] not in METHODS:
        raise InputError(f"The model file names an unknown method, {meta['method']!r}.")
    posterior = Posterior(**gather(meta["posterior"], POSTERIOR, "posterior", arrays))
    _require(posterior.fits_together())
    state = METHODS[meta["method"]].adopt(posterior)
    if meta["state"] is not None:
        names = STATES[meta["method"]] if version > 1 else _names_in_version_1(meta)
        state = replace(state, **gather(meta["state"], names, "state", arrays))
    ids = dict(zip(posterior.tags.tolist(), arrays["ids"].tolist(), strict=True))
    events = (Event(kind, topic, tuple(parents), *rest) for kind, topic, parents, *rest in meta["events"])
    model = Model(
        meta["method"],
        state,
        Lineage(ids, meta["next_id"], tuple(events)),
        tuple(Progress(*row) for row in meta["history"]),
        meta["n_updates"],
        meta["word_names"] and tuple(meta["word_names"]),
        meta["unfinished"],
        tuple(meta["notes"]),
    )
    _require(state.fits_together() and _has_sound_values(model))
    return model


def _names_in_version_1(meta: dict[str, Any]) -> dict[str, str]:
    """It had other words for two fields, null for each part that is now empty, and no `sampled`."""
    older = {"changed": "news", "in_window": "held"}
    names = {older.get(name, name): field for name, field in STATES[meta["method"]].items()}
    plain = meta["state"] | {"sampled": None}
    return {name: field for name, field in names.items() if plain.get(name, True) is not None}


def _require(sound: bool) -> None:
    """Kernels trust their indices, so a file must not be able to send them astray."""
    if not sound:
        raise InputError("The model file is damaged: its parts do not fit together.")


def _has_sound_values(model: Model) -> bool:
    posterior, parts = model.posterior, vars(model.state) | vars(model.posterior)
    priors = np.array([posterior.alpha, posterior.gamma, posterior.eta, *posterior.weights])
    arrays = [part.data if isinstance(part, csr_array) else part for part in (priors, *parts.values())]
    tags = np.concatenate([posterior.tags, posterior.kept_whole, posterior.kept_apart.ravel()])
    return bool(
        all(np.isfinite(array).all() for array in arrays if isinstance(array, np.ndarray))
        and priors.min() > 0
        and posterior.counts.min() >= 0
        and tags.max() < posterior.next_tag
        and len(set(model.lineage.ids.values())) == posterior.n_topics
        and model.lineage.is_whole()
        and (model.word_names is None or len(model.word_names) == len(posterior.counts))
    )
