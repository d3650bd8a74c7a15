"""A numba type that holds 16 float32 values, for kernels whose loops are too short to vectorise.

It lowers to LLVM's portable vectors, so it takes whatever registers the processor has. Arithmetic
operators work on it, with plain numbers too. Loads and stores take flat offsets into C-contiguous
float32 arrays and check no bounds: callers pad their arrays by `LANES`.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, models, register_model, type_callable

from blendrec.arrays import Floats
from blendrec.kernels.draws import MIX_STEPS, STEP

LANES = 16

Lanes = Any  # For annotations: the type exists only inside compiled code.

_I32, _I64 = ir.IntType(32), ir.IntType(64)
_FLOATS, _INTS, _LONGS = (ir.VectorType(kind, LANES) for kind in (ir.FloatType(), _I32, _I64))


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _FLOATS)


_lanes = _LanesType()


def padded(count: int) -> int:
    return -(-count // LANES) * LANES


def aligned_zeros(rows: int, columns: int) -> Floats:
    """A table whose rows are padded to whole vectors and start on cache lines."""
    size = rows * padded(columns)
    flat = np.zeros(size + LANES, np.float32)
    skip = -flat.ctypes.data % (4 * LANES) // 4
    return flat[skip : skip + size].reshape(rows, padded(columns))


def _shuffle(builder: Any, first: Any, second: Any, picks: Any) -> Any:
    return builder.shuffle_vector(first, second, ir.Constant(_INTS, list(picks)))


def _repeat(builder: Any, scalar: Any) -> Any:
    one = builder.insert_element(ir.VectorType(scalar.type, LANES)(None), scalar, _I32(0))
    return _shuffle(builder, one, one, [0] * LANES)


def _lower(context: Any, builder: Any, kind: Any, value: Any, role: str) -> Any:
    """An argument as `role` wants it: v(ector), i(nteger) or a(rray's data pointer)."""
    if role == "a":
        return context.make_array(kind)(context, builder, value).data
    if role == "i":
        return context.cast(builder, value, kind, types.int64)
    if kind == _lanes:
        return value
    return _repeat(builder, context.cast(builder, value, kind, types.float32))


def _generator(roles: str, emit: Callable[..., Any]) -> Callable[..., Any]:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        arguments = zip(signature.args, values, roles, strict=True)
        result = emit(builder, *(_lower(context, builder, *argument) for argument in arguments))
        return context.get_dummy_value() if signature.return_type == types.none else result

    return generate


def _operation(roles: str, returns: Any = _lanes) -> Callable[[Callable[..., Any]], Any]:
    """Make `emit(builder, *arguments)` callable from kernels, without its first argument."""

    def decorate(emit: Callable[..., Any]) -> Any:
        class Template(AbstractTemplate):
            key = emit

            def generic(self, kinds: Any, _: Any) -> Any:
                return returns(*kinds) if len(kinds) == len(roles) else None

        infer_global(emit, types.Function(Template))
        lower_builtin(emit, *[types.Any] * len(roles))(_generator(roles, emit))
        return emit

    return decorate


def _define_operator(function: Any, instruction: str) -> None:
    def emit(builder: Any, left: Any, right: Any) -> Any:
        return getattr(builder, instruction)(left, right, flags=["contract"])

    type_callable(function)(lambda _: lambda a, b: _lanes if _lanes in (a, b) else None)
    for kinds in (_lanes, _lanes), (_lanes, types.Number), (types.Number, _lanes):
        lower_builtin(function, *kinds)(_generator("vv", emit))


for _name, _instruction in ("add", "fadd"), ("sub", "fsub"), ("mul", "fmul"), ("truediv", "fdiv"):
    _define_operator(getattr(operator, _name), _instruction)
    _define_operator(getattr(operator, f"i{_name}"), _instruction)


def _address(builder: Any, data: Any, offset: Any) -> Any:
    return builder.bitcast(builder.gep(data, [offset]), _FLOATS.as_pointer())


def _read(builder: Any, data: Any, offset: Any) -> Any:
    return builder.load(_address(builder, data, offset), align=4)


def _write(builder: Any, data: Any, offset: Any, value: Any) -> None:
    builder.store(value, _address(builder, data, offset), align=4)


load = _operation("ai")(_read)
store = _operation("aiv", types.none)(_write)


@_operation("v")
def splat(builder: Any, value: Any) -> Any:
    """One number in every lane."""
    return value


@_operation("v", types.float32)
def total(builder: Any, value: Any) -> Any:
    for half in 8, 4, 2, 1:
        folded = _shuffle(builder, value, value, (lane ^ half for lane in range(LANES)))
        value = builder.fadd(value, folded)
    return builder.extract_element(value, _I32(0))


@_operation("vvvv")
def if_less(builder: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", left, right), then, otherwise)


@_operation("vi")
def keep_first(builder: Any, value: Any, count: Any) -> Any:
    """Zero in all lanes but the first `count`."""
    inside = builder.icmp_signed("<", _LONGS(list(range(LANES))), _repeat(builder, count))
    return builder.select(inside, value, _FLOATS(None))


@_operation("v")
def sqrt(builder: Any, value: Any) -> Any:
    kind = ir.FunctionType(_FLOATS, [_FLOATS])
    root = cgutils.get_or_insert_function(builder.module, kind, f"llvm.sqrt.v{LANES}f32")
    return builder.call(root, [value])


@_operation("v")
def exponent(builder: Any, value: Any) -> Any:
    """floor(log2(value)), for positive normal numbers."""
    biased = builder.lshr(builder.bitcast(value, _INTS), _INTS(23))
    return builder.sitofp(builder.sub(biased, _INTS(127)), _FLOATS)


@_operation("v")
def power_of_two(builder: Any, value: Any) -> Any:
    """2 ** floor(value), from -126 to 127."""
    biased = builder.fptosi(builder.fadd(value, _FLOATS(127.0)), _INTS)
    return builder.bitcast(builder.shl(biased, _INTS(23)), _FLOATS)


@_operation("ii")
def uniforms(builder: Any, key: Any, counter: Any) -> Any:
    """`draws.uniform` for 16 counters in a row."""
    counters = builder.add(_repeat(builder, counter), _LONGS(list(range(1, LANES + 1))))
    bits = builder.add(_repeat(builder, key), builder.mul(counters, _LONGS(int(STEP))))
    for shift, factor in MIX_STEPS:
        bits = builder.xor(bits, builder.lshr(bits, _LONGS(int(shift))))
        bits = builder.mul(bits, _LONGS(int(factor)))
    top = builder.sitofp(builder.trunc(builder.lshr(bits, _LONGS(41)), _INTS), _FLOATS)
    return builder.fmul(builder.fadd(top, _FLOATS(0.5)), _FLOATS(2.0**-23))


@_operation("aiiaiaii", types.none)
def gather_columns(
    builder: Any,
    table: Any,
    width: Any,
    column: Any,
    rows: Any,
    first: Any,
    out: Any,
    offset: Any,
    stride: Any,
) -> None:
    """`out[offset + c * stride + r] = table[rows[first + r], column + c]`, for c and r below 16."""
    block = []
    for lane in range(LANES):
        row = builder.sext(builder.load(builder.gep(rows, [builder.add(first, _I64(lane))])), _I64)
        block.append(_read(builder, table, builder.add(builder.mul(row, width), column)))
    for bit in 1, 2, 4, 8:  # Swapping ever larger off-diagonal squares transposes the block.
        upper = [LANES + lane - bit if lane & bit else lane for lane in range(LANES)]
        lower = [LANES + lane if lane & bit else lane + bit for lane in range(LANES)]
        for top in (lane for lane in range(LANES) if not lane & bit):
            pair = block[top], block[top + bit]
            block[top], block[top + bit] = (_shuffle(builder, *pair, p) for p in (upper, lower))
    for lane, value in enumerate(block):
        _write(builder, out, builder.add(offset, builder.mul(stride, _I64(lane))), value)
