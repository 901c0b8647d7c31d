"""From what the user asked for, and what the texts are like, to an encoder."""

from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import Any

from hdptopics.encoders import hub, static
from hdptopics.encoders.encoder import NONE, Encoder
from hdptopics.errors import InputError

NAMES = ("auto", "best", "fast", "none")
FAST = Encoder("fast", static.DIMENSIONS, static=True)
ENGLISH = Encoder(
    "best", 384 + static.DIMENSIONS, static=True,
    model="sentence-transformers/all-MiniLM-L6-v2", revision="1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
)  # fmt: skip
MULTILINGUAL = Encoder(
    "best", 384,
    model="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    revision="e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
)  # fmt: skip
MOSTLY_ENGLISH = 0.9
#: `auto` affords a contextual encoder for this many words, which is about a minute on two cores.
MOST_WORDS = 1_000_000
LEAST_WORDS, READ_WORDS = 20, 200  #: what one text counts as, at least and at most


def check(wanted: Any) -> None:
    if isinstance(wanted, str | PathLike):
        if wanted not in NAMES and "/" not in str(wanted) and not Path(wanted).is_dir():
            raise InputError(
                f"There is no encoder {str(wanted)!r}. Choose from {', '.join(NAMES)}, or give a model's "
                "folder or its name, such as sentence-transformers/all-MiniLM-L12-v2."
            )
    elif function_of(wanted) is None and not hasattr(wanted, "__len__"):
        raise InputError("`encoder=` takes a name, a function, a model with a method encode, or vectors.")


def function_of(wanted: Any) -> Callable[[list[str]], Any] | None:
    """How to call an encoder of the user's own."""
    if isinstance(wanted, str | PathLike):
        return None
    return getattr(wanted, "encode", wanted if callable(wanted) else None)


def choose(wanted: Any, english: float, words: float) -> tuple[Encoder, str]:
    """The encoder for texts of so many words, of which this share is English; and what to tell the user."""
    if function := function_of(wanted):
        return Encoder("function", function=function).probed(), ""
    best = ENGLISH if english >= MOSTLY_ENGLISH else MULTILINGUAL
    if wanted == "auto":
        return _automatic(best, words)
    if wanted in NAMES:
        return {"none": NONE, "fast": FAST, "best": best}[wanted], ""
    if Path(wanted).is_dir():
        return Encoder("model", model=str(Path(wanted).resolve())).probed(), ""
    return Encoder("model", model=str(wanted), revision=hub.folder(str(wanted), "main").name).probed(), ""


def _automatic(best: Encoder, words: float) -> tuple[Encoder, str]:
    light = FAST if best is ENGLISH else NONE
    if words > MOST_WORDS:
        return (
            light,
            f"With so much text, the encoder is {light.name!r}. `encoder='best'` is slower and finer.",
        )
    try:
        hub.folder(best.model, best.revision)
    except hub.UnavailableError as error:
        return light, f"{error} So the encoder is {light.name!r}."
    return best, f"The encoder is 'best': {best.model.partition('/')[2]}."
