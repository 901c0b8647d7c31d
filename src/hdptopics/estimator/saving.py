"""A model as arrays and metadata, and back (see docs/format.md)."""

from dataclasses import fields
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from hdptopics.errors import InputError
from hdptopics.estimator.lineage import Event, Lineage
from hdptopics.estimator.model import METHODS, Model, Progress, engine
from hdptopics.inference.lanes import MAX_TOPICS
from hdptopics.inference.state import Posterior

Arrays = dict[str, np.ndarray]


def export(model: Model, window: bool) -> tuple[Arrays, dict[str, Any]]:
    """With `window`, all that learning needs to go on exactly; without, nothing about single documents."""
    arrays = {"ids": model.column_ids}
    meta = {
        "method": model.method,
        "posterior": _flatten(model.posterior, "posterior", arrays),
        "state": _flatten(model.state, "state", arrays) if window else None,
        "unfinished": model.unfinished if window else None,
        "next_id": model.lineage.next_id,
        "events": model.lineage.events,
        "history": model.history,
        "n_updates": model.n_updates,
        "word_names": model.word_names,
    }
    return arrays, meta


def restore(arrays: Arrays, meta: dict[str, Any]) -> Model:
    if meta["method"] not in METHODS:
        raise InputError(f"The model file names an unknown method, {meta['method']!r}.")
    posterior, method = Posterior(**_gather(meta["posterior"], "posterior", arrays)), engine(meta["method"])
    if meta["state"] is None:
        state = method.adopt(posterior)
    else:
        state = method.State(posterior, **_gather(meta["state"], "state", arrays))
    if not _fits_together(state, arrays["ids"]):
        raise InputError("The model file is damaged: its arrays do not fit together.")
    events = tuple(
        Event(kind, topic, tuple(parents), *rest) for kind, topic, parents, *rest in meta["events"]
    )
    lineage = Lineage(
        dict(zip(posterior.tags.tolist(), arrays["ids"].tolist(), strict=True)), meta["next_id"], events
    )
    history, names = tuple(Progress(*row) for row in meta["history"]), meta["word_names"]
    return Model(
        meta["method"], state, lineage, history, meta["n_updates"], names and tuple(names), meta["unfinished"]
    )


def _flatten(record: Any, prefix: str, arrays: Arrays) -> dict[str, Any]:
    """Put a dataclass's arrays in `arrays`. Returns its other fields, with its sparse matrices' shapes."""
    plain: dict[str, Any] = {}
    for name in (field.name for field in fields(record) if field.name != "posterior"):
        value = getattr(record, name)
        if isinstance(value, csr_array):
            arrays.update(
                {f"{prefix}.{name}.{part}": getattr(value, part) for part in ("data", "indices", "indptr")}
            )
            plain[name] = {"shape": [int(size) for size in value.shape]}
        elif isinstance(value, np.ndarray):
            arrays[f"{prefix}.{name}"] = value
        else:
            plain[name] = value.item() if isinstance(value, np.generic) else value
    return plain


def _gather(plain: dict[str, Any], prefix: str, arrays: Arrays) -> dict[str, Any]:
    own = {
        name.removeprefix(prefix + "."): array
        for name, array in arrays.items()
        if name.startswith(prefix + ".")
    }
    values = dict(plain)
    for name, value in plain.items():
        if isinstance(value, dict):
            parts = tuple(own.pop(f"{name}.{part}") for part in ("data", "indices", "indptr"))
            values[name] = csr_array(parts, tuple(value["shape"]))
            values[name].check_format()
    return values | own


def _fits_together(state: Any, ids: np.ndarray) -> bool:
    """Kernels trust their indices, so a file must not be able to send them astray."""
    posterior: Posterior = state.posterior
    (n_words, n_topics), priors = posterior.counts.shape, [posterior.alpha, posterior.gamma, posterior.eta]
    matrices = [value for value in vars(state).values() if isinstance(value, csr_array)]
    slots = getattr(state, "slots", None)
    return bool(
        0 < n_topics <= MAX_TOPICS
        and len(posterior.weights) - 1 == len(posterior.tags) == len(set(ids.tolist())) == n_topics
        and np.isfinite([*priors, *posterior.weights, *posterior.sizes]).all()
        and min(*priors, *posterior.weights) > 0
        and posterior.counts.min() >= 0
        and all(matrix.shape[1] <= n_words for matrix in matrices)
        and (
            slots is None
            or (
                (slots.shape, state.copies.shape) == ((state.docs.nnz, 16), state.docs.shape[:1])
                and (slots.max(initial=0) >> 9) * 16 < n_topics
            )
        )
    )
