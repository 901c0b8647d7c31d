"""Sixteen float32 values as one Numba value, so that kernels can be written in whole vectors.

LLVM maps them to whatever the processor has. Arrays are C-contiguous and addressed by flat,
unchecked offsets, unless NUMBA_BOUNDSCHECK is set. Numba's cache does not notice edits to this
file: delete `__pycache__` after changing it.
"""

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
STEPS = 256  #: a packed share is a whole number of these
MAX_TOPICS = 128 * LANES  #: a packed slot has 7 bits for its group and 9 for its share

_LOG_2 = float(np.log(2))

intrinsic: Any = extending.intrinsic  # its stubs count the typing context as an argument
_I16, _I32, _F32 = ir.IntType(16), ir.IntType(32), ir.FloatType()
_SHORTS, _INTS, _FLOATS = (ir.VectorType(kind, LANES) for kind in (_I16, _I32, _F32))


def padded(n_topics: int) -> int:
    """The next multiple of the number of lanes."""
    return -(-n_topics // LANES) * LANES


def aligned(shape: tuple[int, ...]) -> Floats:
    """Float32 zeros that start on a cache line, so that no vector straddles two."""
    size = int(np.prod(shape))
    room = np.zeros(size + LANES, np.float32)
    skip = -room.__array_interface__["data"][0] % 64 // 4
    return room[skip : skip + size].reshape(shape)


class _Lanes(types.Type):
    pass


_lanes = _Lanes("lanes")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _FLOATS)


def _every(kind: Any, value: float) -> Any:
    return ir.Constant(kind, [value] * LANES)


def _widen(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if kind == _lanes:
        return value
    first = builder.insert_element(_FLOATS(None), context.cast(builder, value, kind, types.float32), _I32(0))
    return builder.shuffle_vector(first, first, _INTS(None))


def _lanewise(build: Callable[..., Any], result: Any = _lanes) -> Callable[..., Any]:
    """Typing and code for a function of vectors, whose scalar arguments fill every lane."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return build(
            builder, *(_widen(context, builder, *pair) for pair in zip(values, signature.args, strict=True))
        )

    return lambda *kinds: (result(*kinds), generate)


def _define_operator(function: Any, instruction: str) -> None:
    def build(builder: Any, a: Any, b: Any) -> Any:
        return getattr(builder, instruction)(a, b, flags=["contract", "nsz"])

    type_callable(function)(lambda _: lambda a, b: _lanes if _lanes in (a, b) else None)
    for kinds in ((_Lanes, _Lanes), (_Lanes, types.Number), (types.Number, _Lanes)):
        lower_builtin(function, *kinds)(_lanewise(build)()[1])


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _define_operator(getattr(operator, _name), _instruction)
    _define_operator(getattr(operator, "i" + _name), _instruction)


def _choose(comparison: str) -> Callable[..., Any]:
    return lambda builder, a, b, yes, no: builder.select(builder.fcmp_ordered(comparison, a, b), yes, no)


@intrinsic
def spread(_: Any, a: Any) -> Any:
    """A number in every lane."""
    return _lanewise(lambda _, a: a)(a)


@intrinsic
def if_less(_: Any, a: Any, b: Any, yes: Any, no: Any) -> Any:
    """`yes` where a < b, else `no`."""
    return _lanewise(_choose("<"))(a, b, yes, no)


@intrinsic
def if_equal(_: Any, a: Any, b: Any, yes: Any, no: Any) -> Any:
    """`yes` where a == b, else `no`."""
    return _lanewise(_choose("=="))(a, b, yes, no)


def _larger(builder: Any, a: Any, b: Any) -> Any:
    return _choose(">")(builder, a, b, a, b)


@intrinsic
def larger(_: Any, a: Any, b: Any) -> Any:
    return _lanewise(_larger)(a, b)


def _fold(combine: Callable[..., Any]) -> Callable[..., Any]:
    """Typing and code that make one number of the lanes, in a fixed order."""

    def build(builder: Any, a: Any) -> Any:
        for step in (8, 4, 2, 1):
            a = combine(builder, a, builder.shuffle_vector(a, a, _INTS([i ^ step for i in range(LANES)])))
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
        bits = builder.bitcast(a, _INTS)
        e = builder.ashr(builder.sub(bits, _every(_INTS, 0x3F3504F3)), _every(_INTS, 23))
        m = builder.bitcast(builder.sub(bits, builder.shl(e, _every(_INTS, 23))), _FLOATS)
        z = builder.fdiv(builder.fsub(m, _every(_FLOATS, 1)), builder.fadd(m, _every(_FLOATS, 1)))
        series = _every(_FLOATS, 2 / 5)
        for coefficient in (2 / 3, 2):
            series = builder.fadd(builder.fmul(series, builder.fmul(z, z)), _every(_FLOATS, coefficient))
        whole = builder.fmul(builder.sitofp(e, _FLOATS), _every(_FLOATS, _LOG_2))
        return builder.fadd(whole, builder.fmul(series, z))

    return _lanewise(build)(a)


@intrinsic
def exp(_: Any, a: Any) -> Any:
    """The exponential of numbers from −87 to 0, within 1e-5 of itself."""

    def build(builder: Any, a: Any) -> Any:
        # a = e log 2 + x, with e whole and |x| ≤ ½ log 2
        e = builder.fptosi(
            builder.fsub(builder.fdiv(a, _every(_FLOATS, _LOG_2)), _every(_FLOATS, 0.5)), _INTS
        )
        x = builder.fsub(a, builder.fmul(builder.sitofp(e, _FLOATS), _every(_FLOATS, _LOG_2)))
        series = _every(_FLOATS, 1 / 720)
        for coefficient in (1 / 120, 1 / 24, 1 / 6, 1 / 2, 1, 1):
            series = builder.fadd(builder.fmul(series, x), _every(_FLOATS, coefficient))
        bits = builder.add(builder.bitcast(series, _INTS), builder.shl(e, _every(_INTS, 23)))
        return builder.bitcast(bits, _FLOATS)

    return _lanewise(build)(a)


def _access(build: Callable[..., Any], element: Any, result: Any) -> Callable[..., Any]:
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
    return _access(lambda builder, at: builder.load(at, align=4), types.float32, _lanes)(array, offset)


@intrinsic
def store(_: Any, array: Any, offset: Any, a: Any) -> Any:
    return _access(lambda builder, at, a: builder.store(a, at, align=4), types.float32, types.none)(
        array, offset, a
    )


@intrinsic
def add_to(_: Any, array: Any, offset: Any, a: Any) -> Any:
    def build(builder: Any, at: Any, a: Any) -> None:
        builder.store(builder.fadd(builder.load(at, align=4), a, flags=["contract", "nsz"]), at, align=4)

    return _access(build, types.float32, types.none)(array, offset, a)


@intrinsic(prefer_literal=True)
def prefetch(_: Any, array: Any, offset: Any, to_write: Any) -> Any:
    """Ask for a vector that will be needed soon. `to_write` must be a literal."""

    def build(builder: Any, at: Any, _: Any) -> None:
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _I32, _I32, _I32])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        hints = [_I32(int(to_write.literal_value)), _I32(2), _I32(1)]
        builder.call(function, [builder.bitcast(at, cgutils.voidptr_t), *hints])

    return _access(build, types.float32, types.none)(array, offset, to_write)


@intrinsic
def load_groups(_: Any, slots: Any, offset: Any) -> Any:
    """Each slot's group g, as g × LANES: its topic is that plus its lane."""

    def build(builder: Any, at: Any) -> Any:
        groups = builder.lshr(builder.zext(builder.load(at, align=2), _INTS), _every(_INTS, 9))
        return builder.sitofp(builder.mul(groups, _every(_INTS, LANES)), _FLOATS)

    return _access(build, types.uint16, _lanes)(slots, offset)


@intrinsic
def load_shares(_: Any, slots: Any, offset: Any) -> Any:
    """Each slot's share of its cell."""

    def build(builder: Any, at: Any) -> Any:
        steps = builder.and_(builder.zext(builder.load(at, align=2), _INTS), _every(_INTS, 511))
        return builder.fmul(builder.sitofp(steps, _FLOATS), _every(_FLOATS, 1 / STEPS))

    return _access(build, types.uint16, _lanes)(slots, offset)


@intrinsic
def store_slots(_: Any, slots: Any, offset: Any, groups: Any, steps: Any) -> Any:
    """Pack groups (times LANES) and shares (in steps, rounded down)."""

    def build(builder: Any, at: Any, groups: Any, steps: Any) -> None:
        high = builder.mul(builder.fptosi(groups, _INTS), _every(_INTS, 512 // LANES))
        builder.store(builder.trunc(builder.or_(high, builder.fptosi(steps, _INTS)), _SHORTS), at, align=2)

    return _access(build, types.uint16, types.none)(slots, offset, groups, steps)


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
