"""Counters that threads share inside a kernel. Each is the first element of an int64 array.

Whoever reads a count also sees all that was written before it was raised.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types

from hdptopics.inference.lanes import intrinsic


def _on_counter(build: Callable[..., Any]) -> Callable[..., Any]:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return build(
            builder, context.make_array(signature.args[0])(context, builder, values[0]).data, *values[1:]
        )

    return generate


@intrinsic
def read(_: Any, counter: Any) -> Any:
    return types.int64(counter), _on_counter(lambda builder, at: builder.load_atomic(at, "acquire", 8))


@intrinsic
def increment(_: Any, counter: Any) -> Any:
    """Add one, and return the count before."""
    return types.int64(counter), _on_counter(
        lambda builder, at: builder.atomic_rmw("add", at, ir.IntType(64)(1), "acq_rel")
    )


@intrinsic
def claim(_: Any, counter: Any, count: Any) -> Any:
    """Add one if the count is still this one, and say whether it was."""

    def build(builder: Any, at: Any, count: Any) -> Any:
        outcome = builder.cmpxchg(at, count, builder.add(count, count.type(1)), "acq_rel", "acquire")
        return builder.extract_value(outcome, 1)

    return types.boolean(counter, types.int64), _on_counter(build)
