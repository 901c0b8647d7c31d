"""What findings need to know of a model's events."""

from typing import Protocol


class Event(Protocol):
    """A birth (no parents), a split (`topic` left its parent) or a merge (`topic` is one of two parents)."""

    @property
    def kind(self) -> str: ...
    @property
    def topic(self) -> int: ...
    @property
    def parents(self) -> tuple[int, ...]: ...
    @property
    def update(self) -> int: ...


def others(event: Event) -> list[int]:
    """The topic that a split came from, or the one that a merge retired."""
    return [int(parent) for parent in event.parents if parent != event.topic]
