"""`Meaning` as arrays and metadata. Kernels trust their indices, so a file's are checked."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array, csr_matrix

from hdptopics.blocks.documents import Documents
from hdptopics.meaning.cells import FEWEST_TEXTS
from hdptopics.meaning.neighbours import KEPT
from hdptopics.meaning.placing import Anchor, Means
from hdptopics.meaning.space import Space
from hdptopics.meaning.subtopics import Meaning, Subtopics
from hdptopics.meaning.window import Window
from hdptopics.tree import Tree

Arrays = dict[str, np.ndarray]
_SPARSE = ("data", "indices", "indptr")


def export(meaning: Meaning, recent: bool) -> tuple[Arrays, dict[str, Any]]:
    """Without `recent`, nothing in it stands for fewer than five texts."""
    space, window, anchors = meaning.space, meaning.window, meaning.anchors
    subtopics = meaning.subtopics if recent else meaning.shareable
    parts = _of_subtopics("", subtopics)
    if window and not recent and window.texts.sum() < FEWEST_TEXTS:
        space = space._replace(centre=0 * space.centre, word_centre=0 * space.word_centre)
        parts["directions"] *= 0
    parts |= {
        "space.centre": space.centre, "space.words": space.words, "space.word_centre": space.word_centre,
        "space.topics": space.topics, "space.topic_centre": space.topic_centre,
        "space.word_scale": space.word_scale, "space.topic_scale": space.topic_scale,
        "anchors": np.array([anchor.direction for anchor in anchors.values()], np.float32),
    }  # fmt: skip
    meta = {
        "spellings": subtopics.spellings,
        "anchored": [(topic, anchor.least) for topic, anchor in anchors.items()],
        "reviewed": meaning.reviewed,
        "window": window.spellings if window and recent else None,
    }
    if window and recent:
        rows = window.documents
        parts |= {
            "window.counts": rows.counts, "window.vectors": rows.vectors, "window.weights": rows.weights,
            "window.decisions": rows.decisions, "window.keys": rows.keys, "window.phrases": window.phrases,
            "window.texts": window.texts, "window.updates": window.updates, "window.loose": window.loose,
            "window.subtopics": window.subtopics, "window.neighbours": window.neighbours,
        }  # fmt: skip
        if meaning.shareable is not subtopics:
            parts |= _of_subtopics("shareable.", meaning.shareable)
    arrays = {name: part for name, part in parts.items() if isinstance(part, np.ndarray)}
    for name in parts.keys() - arrays.keys():
        arrays |= {f"{name}.{piece}": getattr(parts[name], piece) for piece in _SPARSE}
    return arrays, meta


class _File(NamedTuple):
    """Gives each array in the type and shape that it must have."""

    arrays: Arrays

    def dense(self, name: str, kind: Any, *shape: int) -> np.ndarray:
        return self.arrays[name].astype(kind).reshape(shape)

    def sparse(self, name: str, *shape: int) -> csr_array:
        matrix = csr_array(tuple(self.arrays[f"{name}.{piece}"] for piece in _SPARSE), shape)
        matrix.check_format()
        return matrix


def restore(arrays: Arrays, meta: Mapping[str, Any], tree: Tree, hdp_shape: tuple[int, int]) -> Meaning:
    (n_topics, n_words), n_subtopics, width = hdp_shape, len(tree.leaves.ids), arrays["directions"].shape[1]
    file = _File(arrays)

    def subtopics(prefix: str) -> Subtopics:
        directions = file.dense(f"{prefix}directions", np.float32, n_subtopics, width)
        means = Means(directions, file.dense(f"{prefix}closeness", np.float32, n_subtopics))
        phrases = file.sparse(f"{prefix}phrases", n_subtopics, len(meta["spellings"]))
        return Subtopics(
            means, file.sparse(f"{prefix}words", n_subtopics, n_words), phrases, meta["spellings"]
        )

    space = Space(
        file.dense("space.centre", np.float32, -1),
        file.sparse("space.words", n_words, width),
        file.dense("space.word_centre", np.float32, width),
        file.dense("space.word_scale", np.float32, 1),
        file.dense("space.topics", np.float32, n_topics, width),
        file.dense("space.topic_centre", np.float32, width),
        file.dense("space.topic_scale", np.float32, 1),
    )
    window = None if meta["window"] is None else _window(file, meta["window"], n_words, len(space.centre))
    if window and not (
        window.neighbours.max() < len(window)
        and window.documents.decisions.max() < tree.lineage.next_id
        and set(window.subtopics) == set(tree.leaves.ids)
    ):
        raise ValueError("its recent rows do not match its subtopics")
    exact, directions = subtopics(""), file.dense("anchors", np.float32, len(meta["anchored"]), width)
    anchors = {topic: Anchor(directions[at], least) for at, (topic, least) in enumerate(meta["anchored"])}
    shareable = subtopics("shareable.") if "shareable.directions" in arrays else exact
    return Meaning(space, exact, shareable, window, anchors, meta["reviewed"])


def _window(file: _File, spellings: list[str], n_words: int, n_dimensions: int) -> Window:
    n = len(file.arrays["window.keys"])
    documents = Documents(
        csr_matrix(file.sparse("window.counts", n, n_words)),
        np.full(n, "ok", object),
        file.dense("window.vectors", np.int8, n, n_dimensions),
        file.dense("window.weights", float, n),
        file.dense("window.decisions", int, n),
        file.dense("window.keys", np.uint64, n),
    )
    held = csr_matrix(file.sparse("window.phrases", n, len(spellings)))
    texts, updates, subtopics = (
        file.dense(f"window.{name}", int, n) for name in ("texts", "updates", "subtopics")
    )
    loose, near = file.dense("window.loose", bool, n), file.dense("window.neighbours", np.int32, n, KEPT)
    return Window(documents, held, spellings, texts, updates, subtopics, loose, np.maximum(near, -1))


def _of_subtopics(prefix: str, subtopics: Subtopics) -> dict[str, Any]:
    (directions, closeness), words, phrases, _ = subtopics
    parts = {
        "directions": directions.astype(np.float16),
        "closeness": closeness,
        "words": words,
        "phrases": phrases,
    }
    return {prefix + name: part for name, part in parts.items()}
