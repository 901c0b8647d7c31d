"""A model as arrays and metadata, and back (`storage` puts them in a file)."""

from dataclasses import fields
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from hdptopics.errors import InputError
from hdptopics.inference.lanes import LANES, MAX_TOPICS
from hdptopics.inference.state import Posterior
from hdptopics.models.hdp.lineage import Event, Lineage
from hdptopics.models.hdp.model import METHODS, Model, Progress, engine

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
        "notes": model.notes,
    }
    return arrays, meta


def restore(arrays: Arrays, meta: dict[str, Any], version: int) -> Model:
    if meta["method"] not in METHODS:
        raise InputError(f"The model file names an unknown method, {meta['method']!r}.")
    posterior, method = Posterior(**_gather(meta["posterior"], "posterior", arrays)), engine(meta["method"])
    if meta["state"] is None:
        state = method.adopt(posterior)
    else:
        state = method.State(posterior, **_gather(meta["state"], "state", arrays))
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
    if not (_has_its_shapes(state) and _has_sound_values(model)):
        raise InputError("The model file is damaged: its parts do not fit together.")
    return model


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


def _has_its_shapes(state: Any) -> bool:
    """Kernels trust their indices, so a file must not be able to send them astray."""
    parts = vars(state) | vars(state.posterior)
    n_words, n_topics = table = parts["counts"].shape
    shapes: dict[str, tuple[int, ...]] = dict.fromkeys(("tags", "failures", "news", "held"), (n_topics,))
    shapes |= {"weights": (n_topics + 1,), "past": table}
    for name, row in {"kept_whole": (), "kept_apart": (2,), "usage": (n_topics,)}.items():
        shapes[name] = (*np.shape(parts.get(name))[:1], *row)
    if (docs := parts.get("docs")) is not None:
        shapes |= {"copies": docs.shape[:1], "slots": (docs.nnz, LANES)}
        if (parts["slots"].max(initial=0) >> 9) * LANES >= n_topics:
            return False
    if parts.get("probe") is not None:
        shapes["probe_copies"] = parts["probe"].shape[:1]
    return (
        0 < n_topics <= MAX_TOPICS
        and all(parts.get(name) is None or parts[name].shape == shape for name, shape in shapes.items())
        and all(part.shape[1] <= n_words for part in parts.values() if isinstance(part, csr_array))
    )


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
