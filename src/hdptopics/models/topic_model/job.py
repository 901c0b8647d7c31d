"""The parameters of `TopicModel`, checked, as one change sees them."""

from collections.abc import Mapping
from numbers import Integral
from os import PathLike
from typing import Any, NamedTuple

from hdptopics.core.threads import Threads
from hdptopics.encoders import choice
from hdptopics.errors import InputError
from hdptopics.meaning.learning import Plan
from hdptopics.models.hdp import HDP, checks
from hdptopics.models.topic_model.fitted import Fitted
from hdptopics.text.settings import TextSettings, checked


class Job(NamedTuple):
    hdp: dict[str, Any]  #: its parameters
    text: TextSettings
    encoder: Any
    codebook: Any
    plan: Plan
    half_life: float | None
    threads: Threads

    @classmethod
    def of(cls, parameters: Mapping[str, Any], state: Fitted | None, threads: Threads) -> Job:
        hdp = {name: parameters[name] for name in HDP().get_params()}
        options, wanted = checks.options(hdp), parameters["n_topics"]
        if wanted is not None:
            check_count(wanted, options.max_topics)
        choice.check(parameters["encoder"])
        wanted = wanted or (None if options.moves else options.initial_topics)
        # Once the user has said how many topics there are, only news adds to them.
        reviews = wanted is None and not (state and any(edit.kind == "regroup" for edit in state.edits))
        plan = Plan(options.resolution, wanted, options.max_topics, options.moves, reviews, options.seed)
        given = parameters["encoder"], parameters["codebook"]
        return cls(
            hdp | {"random_state": options.seed},
            checked(parameters),
            *given,
            plan,
            options.half_life,
            threads,
        )

    @property
    def vectors(self) -> Any:
        """Those that were given as the encoder, if any."""
        return (
            None
            if isinstance(self.encoder, str | PathLike) or choice.function_of(self.encoder)
            else self.encoder
        )


def check_count(n_topics: Any, most: int) -> None:
    if not isinstance(n_topics, Integral) or not 1 <= int(n_topics) <= most:
        raise InputError(f"The number of topics must be a whole number from 1 to {most:,}, not {n_topics!r}.")
