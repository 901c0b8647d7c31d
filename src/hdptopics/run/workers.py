"""Who works through the parts: this process, or the workers of a Dask cluster."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from hdptopics.blocks import Blocks
from hdptopics.run.parts import Part

if TYPE_CHECKING:
    from hdptopics.models.topic_model import TopicModel
    from hdptopics.text.preparation import Counted

T = TypeVar("T")


class Workers:
    """This process, one part at a time."""

    def map(self, step: Callable[[Any], T], items: Sequence[Any]) -> Iterator[T]:
        """The result of `step` for each item, in order."""
        return map(step, items)

    def texts(self, parts: Sequence[Part], folder: Path) -> Iterable[str]:
        """The texts of the parts, in a form that `TopicModel.fit` takes."""
        return chain.from_iterable(part.texts(folder) for part in parts)

    def counts(self, parts: Sequence[Part], folder: Path, words: list[str]) -> Any:
        """The same for parts of count files, with a column for each of `words`."""
        return Blocks(part.matrix(folder, words)[0] for part in parts).matrix()

    def learned(self, model: "TopicModel") -> Iterable["Counted"] | None:
        """The counts that the model has just learned from, if using them beats counting again."""
        return model.last_counts()
