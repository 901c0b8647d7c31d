"""Sixteen float32 values as one Numba value, so that kernels can be written in whole vectors.

LLVM maps them to whatever the processor has. Arrays are C-contiguous and addressed by flat,
unchecked offsets, unless NUMBA_BOUNDSCHECK is set.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import config, extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from hdptopics.inference.state import Floats

LANES = 16

_LOG_2 = float(np.log(2))

intrinsic: Any = extending.intrinsic  # its stubs count the typing context as an argument
_I16, _I32, _F32 = ir.IntType(16), ir.IntType(32), ir.FloatType()
SHORTS, INTS, FLOATS = (ir.VectorType(kind, LANES) for kind in (_I16, _I32, _F32))


def padded(n_topics: int) -> int:
    """The next multiple of the number of lanes."""
    return -(-n_topics // LANES) * LANES


def aligned(shape: tuple[int, ...], make: Callable[..., Floats] = np.zeros) -> Floats:
    """A float32 array that starts on a cache line, so that no vector straddles two."""
    size = math.prod(shape)
    buffer = make(size + LANES, np.float32)
    skip = -buffer.ctypes.data % 64 // 4
    return buffer[skip : skip + size].reshape(shape)


class _Lanes(types.Type):
    pass


VECTOR = _Lanes("lanes")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, FLOATS)


def every(kind: Any, value: float) -> Any:
    return ir.Constant(kind, [value] * LANES)


def _widen(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if kind == VECTOR:
        return value
    first = builder.insert_element(FLOATS(None), context.cast(builder, value, kind, types.float32), _I32(0))
    return builder.shuffle_vector(first, first, INTS(None))


def _lanewise(build: Callable[..., Any], result: Any = VECTOR) -> Callable[..., Any]:
    """Typing and code for a function of vectors, whose scalar arguments fill every lane."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return build(
            builder, *(_widen(context, builder, *pair) for pair in zip(values, signature.args, strict=True))
        )

    return lambda *kinds: (result(*kinds), generate)


def _define_operator(function: Any, instruction: str) -> None:
    def build(builder: Any, a: Any, b: Any) -> Any:
        return getattr(builder, instruction)(a, b, flags=["contract", "nsz"])

    type_callable(function)(lambda _: lambda a, b: VECTOR if VECTOR in (a, b) else None)
    for kinds in ((_Lanes, _Lanes), (_Lanes, types.Number), (types.Number, _Lanes)):
        lower_builtin(function, *kinds)(_lanewise(build)()[1])


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _define_operator(getattr(operator, _name), _instruction)
    _define_operator(getattr(operator, "i" + _name), _instruction)


def _compare(builder: Any, comparison: str, a: Any, b: Any) -> Any:
    """As integers, which leaves the units that multiply free. Right if either number is not negative."""
    return builder.icmp_signed(comparison, builder.bitcast(a, INTS), builder.bitcast(b, INTS))


def _choose(comparison: str) -> Callable[..., Any]:
    return lambda builder, a, b, yes, no: builder.select(_compare(builder, comparison, a, b), yes, no)


@intrinsic
def spread(_: Any, a: Any) -> Any:
    """A number in every lane."""
    return _lanewise(lambda _, a: a)(a)


@intrinsic
def if_less(_: Any, a: Any, b: Any, yes: Any, no: Any) -> Any:
    """`yes` where a < b, else `no`. They must not both be negative."""
    return _lanewise(_choose("<"))(a, b, yes, no)


@intrinsic
def if_equal(_: Any, a: Any, b: Any, yes: Any, no: Any) -> Any:
    """`yes` where a and b have the same bits, else `no`."""
    return _lanewise(_choose("=="))(a, b, yes, no)


def _larger(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


@intrinsic
def at_least(_: Any, a: Any, floor: Any) -> Any:
    """The same as `larger`, but faster, for a floor that is not negative."""

    def build(builder: Any, *pair: Any) -> Any:
        a, floor = (builder.bitcast(value, INTS) for value in pair)
        return builder.bitcast(builder.select(builder.icmp_signed(">", a, floor), a, floor), FLOATS)

    return _lanewise(build)(a, floor)


@intrinsic
def larger(_: Any, a: Any, b: Any) -> Any:
    return _lanewise(_larger)(a, b)


def _fold(combine: Callable[..., Any]) -> Callable[..., Any]:
    """Typing and code that make one number of the lanes, in a fixed order."""

    def build(builder: Any, a: Any) -> Any:
        for step in (8, 4, 2, 1):
            a = combine(builder, a, builder.shuffle_vector(a, a, INTS([i ^ step for i in range(LANES)])))
        return builder.extract_element(a, _I32(0))

    return _lanewise(build, types.float32)


@intrinsic
def total(_: Any, a: Any) -> Any:
    return _fold(ir.IRBuilder.fadd)(a)


@intrinsic
def largest(_: Any, a: Any) -> Any:
    return _fold(_larger)(a)


@intrinsic
def log(_: Any, a: Any) -> Any:
    """The natural logarithm of positive, normal numbers, within 1e-5."""

    def build(builder: Any, a: Any) -> Any:
        # a = m 2^e with m in [√½, √2), and log m = 2 artanh((m - 1) / (m + 1))
        bits = builder.bitcast(a, INTS)
        e = builder.ashr(builder.sub(bits, every(INTS, 0x3F3504F3)), every(INTS, 23))
        m = builder.bitcast(builder.sub(bits, builder.shl(e, every(INTS, 23))), FLOATS)
        z = builder.fdiv(builder.fsub(m, every(FLOATS, 1)), builder.fadd(m, every(FLOATS, 1)))
        series = every(FLOATS, 2 / 5)
        for coefficient in (2 / 3, 2):
            series = builder.fadd(builder.fmul(series, builder.fmul(z, z)), every(FLOATS, coefficient))
        whole = builder.fmul(builder.sitofp(e, FLOATS), every(FLOATS, _LOG_2))
        return builder.fadd(whole, builder.fmul(series, z))

    return _lanewise(build)(a)


@intrinsic
def exp(_: Any, a: Any) -> Any:
    """The exponential of numbers from −87 to 0, within 1e-5 of itself."""

    def build(builder: Any, a: Any) -> Any:
        # a = e log 2 + x, with e whole and |x| ≤ ½ log 2
        e = builder.fptosi(builder.fsub(builder.fdiv(a, every(FLOATS, _LOG_2)), every(FLOATS, 0.5)), INTS)
        x = builder.fsub(a, builder.fmul(builder.sitofp(e, FLOATS), every(FLOATS, _LOG_2)))
        series = every(FLOATS, 1 / 720)
        for coefficient in (1 / 120, 1 / 24, 1 / 6, 1 / 2, 1, 1):
            series = builder.fadd(builder.fmul(series, x), every(FLOATS, coefficient))
        bits = builder.add(builder.bitcast(series, INTS), builder.shl(e, every(INTS, 23)))
        return builder.bitcast(bits, FLOATS)

    return _lanewise(build)(a)


def access(build: Callable[..., Any], element: Any, result: Any) -> Callable[..., Any]:
    """Typing and code for a function of (array, offset, vectors...)."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        array = context.make_array(signature.args[0])(context, builder, values[0])
        offset = context.cast(builder, values[1], signature.args[1], types.intp)
        if config.BOUNDSCHECK:  # type: ignore[attr-defined]
            for index in (offset, builder.add(offset, offset.type(LANES - 1))):
                cgutils.do_boundscheck(context, builder, index, array.nitems)
        vector = ir.VectorType(context.get_data_type(element), LANES)
        pointer = builder.bitcast(builder.gep(array.data, [offset]), vector.as_pointer())
        value = build(builder, pointer, *values[2:])
        return context.get_dummy_value() if result == types.none else value

    def declare(array: Any, *others: Any) -> Any:
        return (result(array, *others), generate) if (array.dtype, array.layout) == (element, "C") else None

    return declare


@intrinsic
def load(_: Any, array: Any, offset: Any) -> Any:
    return access(lambda builder, at: builder.load(at, align=4), types.float32, VECTOR)(array, offset)


@intrinsic
def store(_: Any, array: Any, offset: Any, a: Any) -> Any:
    return access(lambda builder, at, a: builder.store(a, at, align=4), types.float32, types.none)(
        array, offset, a
    )


@intrinsic
def add_to(_: Any, array: Any, offset: Any, a: Any) -> Any:
    def build(builder: Any, at: Any, a: Any) -> None:
        builder.store(builder.fadd(builder.load(at, align=4), a, flags=["contract", "nsz"]), at, align=4)

    return access(build, types.float32, types.none)(array, offset, a)


@intrinsic(prefer_literal=True)
def prefetch(_: Any, array: Any, offset: Any, to_write: Any) -> Any:
    """Ask for a vector that will be needed soon. `to_write` must be a literal."""

    def build(builder: Any, at: Any, _: Any) -> None:
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _I32, _I32, _I32])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        hints = [_I32(int(to_write.literal_value)), _I32(2), _I32(1)]
        builder.call(function, [builder.bitcast(at, cgutils.voidptr_t), *hints])

    return access(build, types.float32, types.none)(array, offset, to_write)


@intrinsic
def which_less(_: Any, a: Any, b: Any) -> Any:
    """An integer with one bit a lane, set where a < b."""

    def build(builder: Any, a: Any, b: Any) -> Any:
        return builder.zext(builder.bitcast(builder.fcmp_ordered("<", a, b), _I16), ir.IntType(64))

    return _lanewise(build, types.int64)(a, b)


@intrinsic
def first_lane(_: Any, bits: Any) -> Any:
    """The position of the lowest bit that is set."""
    return bits(bits), lambda _, builder, __, values: builder.cttz(values[0], ir.IntType(1)(1))
