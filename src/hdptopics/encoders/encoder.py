"""Which encoder a model has: enough to run it, and to know it again."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import Any, Self

import numpy as np

from hdptopics.core.threads import Threads
from hdptopics.encoders import hub, static
from hdptopics.encoders.contextual import transformer
from hdptopics.errors import InputError

STATIC_WEIGHT = 0.7  #: beside a contextual vector. The two make different mistakes
MOST_DIMENSIONS = 8192
PROBE = "The parcel came two days late, but the driver was friendly."
SAME = 0.98  #: the cosine between two runs of one encoder, on any machines
_loading = Lock()


def unit(rows: np.ndarray) -> np.ndarray:
    rows = np.asarray(rows, np.float32)
    return rows / np.maximum(np.sqrt(np.square(rows).sum(axis=-1, keepdims=True)), np.float32(1e-12))


def packed(vectors: Any, n_texts: int) -> np.ndarray:
    """Vectors, checked, in a byte a number. Only their directions are kept."""
    try:
        rows = np.asarray(vectors, np.float32)
    except TypeError, ValueError:
        raise InputError("Vectors must be a table of numbers, with a row for each text.") from None
    if rows.ndim != 2 or len(rows) != n_texts or not 0 < rows.shape[1] <= MOST_DIMENSIONS:
        raise InputError(
            f"{n_texts:,} texts need as many vectors, of at most {MOST_DIMENSIONS:,} numbers, "
            f"but these have the shape {rows.shape}."
        )
    if not np.isfinite(rows).all():
        raise InputError("The vectors contain NaN or infinity.")
    return np.rint(rows * (127 / np.maximum(np.abs(rows).max(axis=1, keepdims=True), 1e-30))).astype(np.int8)


@dataclass(frozen=True)
class Encoder:
    name: str  #: "none", "fast", "best", "model" for one that was named, "function" or "vectors"
    dimensions: int = 0
    static: bool = False  #: whether the static vector is the last part
    model: str = ""  #: the contextual part: a name on the hub, or a folder
    revision: str = ""  #: of a model on the hub
    probe: tuple[int, ...] = ()  #: the vector of `PROBE`, for an encoder that its name does not pin
    function: Callable[[list[str]], Any] | None = None

    @property
    def description(self) -> str:
        """For a methods section."""
        revision = f" (revision {self.revision[:7]})" if self.revision else ""
        parts = [f"the sentence encoder {self.model}{revision}"] if self.model else []
        parts += ["the static word vectors of WordLlama (l2_supercat, 256 dimensions)"] * self.static
        return " and ".join(parts) or ("vectors of our own" if self.dimensions else "words alone")

    def encode(self, texts: Sequence[str], threads: Threads) -> np.ndarray:
        """Texts x dimensions, in int8. A text's vector depends on that text alone."""
        if not (self.dimensions and len(texts)):
            return np.zeros((len(texts), self.dimensions), np.int8)
        if not self._is_itself:
            raise InputError("This is not the encoder that the model learned with: its vectors differ.")
        return self._run(texts, threads)

    def sketch(self, texts: Sequence[str], threads: Threads) -> np.ndarray:
        """The same, from the static part alone if there is one, which is far quicker."""
        if self.static:
            vectors = packed(static.encode(texts), len(texts))
            return np.pad(vectors, ((0, 0), (self.dimensions - static.DIMENSIONS, 0)))
        if self.name == "vectors":
            return np.zeros((len(texts), self.dimensions), np.int8)
        return self.encode(texts, threads)

    def probed(self) -> Self:
        """With the width and the probe that running it shows."""
        vector = self._run([PROBE], Threads())[0]
        return replace(self, dimensions=len(vector), probe=tuple(vector.tolist()))

    def export(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self) if field.name != "function"}

    @cached_property
    def _is_itself(self) -> bool:
        if not self.probe:
            return True
        now = self.probed().probe
        return len(now) == len(self.probe) and float(unit(np.array(now)) @ unit(np.array(self.probe))) > SAME

    def _run(self, texts: Sequence[str], threads: Threads) -> np.ndarray:
        if self.function:
            return packed(self.function(list(texts)), len(texts))
        parts = []
        if self.model:
            with _loading:
                model = transformer(
                    hub.folder(self.model, self.revision) if self.revision else Path(self.model)
                )
            parts.append(unit(model.encode(texts, threads)))
        if self.static:
            parts.append(STATIC_WEIGHT * unit(static.encode(texts)))
        if not parts:
            raise InputError(
                "This model learned from vectors of your own. Pass `vectors=` with any new texts."
                if self.name == "vectors"
                else "This model had its own encoder. Open it with load(path, encoder=...)."
            )
        return packed(np.hstack(parts), len(texts))


NONE = Encoder("none")
