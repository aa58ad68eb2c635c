"""A vector of float32 for numba, where loops are too short or too tangled for it to vectorise.

Vectors take `+ - * /`, `abs`, `min`, `max`, `np.sqrt` and `np.floor`, and mix with numbers. A
comparison gives an integer with a bit for each lane. LLVM splits them to suit the processor.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, models, overload, register_model

from srbench.bits.vectors import address, broadcast
from srbench_comparators.sift.machine import call

WIDTH = 16
_FLOAT, _MASK = ir.FloatType(), ir.IntType(WIDTH)
_FUSED = ("contract",)


class Floats(types.Type):
    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(f"float32x{width}")


@register_model(Floats)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Floats) -> None:
        super().__init__(manager, kind, ir.VectorType(_FLOAT, kind.width))


def _is_flat(array: Any) -> bool:
    return array.layout == "C" and array.dtype == types.float32


def _pointer(context: Any, builder: Any, signature: Any, arguments: Any, width: int) -> Any:
    """To a vector, from an array and an index, which are the first two arguments."""
    array, at = context.make_array(signature.args[0])(context, builder, arguments[0]), arguments[1]
    if context.enable_boundscheck:
        for index in (at, builder.add(at, at.type(width - 1))):
            cgutils.do_boundscheck(context, builder, index, array.nitems)
    first = address(builder, array, _FLOAT, at, 1, 0)
    return builder.bitcast(first, ir.VectorType(_FLOAT, width).as_pointer())


def loader(width: int) -> Any:
    """A function that reads vectors of this width."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_pointer(context, builder, signature, arguments, width), align=4)

    @intrinsic
    def load(typing: Any, array: Any, at: Any) -> Any:
        """The values from index `at` on, of an array seen as flat."""
        return (Floats(width)(array, types.intp), emit) if _is_flat(array) else None

    return load


load = loader(WIDTH)


@intrinsic
def store(typing: Any, array: Any, at: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        target = _pointer(context, builder, signature, arguments, vector.width)
        builder.store(arguments[2], target, align=4)

    return (types.void(array, types.intp, vector), emit) if _is_flat(array) else None


def _spread(context: Any, builder: Any, kinds: Any, values: Any) -> list[Any]:
    """Make vectors of the numbers among the operands."""
    width = _vector_among(*kinds).width
    return [
        value
        if isinstance(kind, Floats)
        else broadcast(builder, context.cast(builder, value, kind, types.float32), width)
        for kind, value in zip(kinds, values, strict=True)
    ]


def _vector_among(*kinds: Any) -> Any:
    return next((kind for kind in kinds if isinstance(kind, Floats)), None)


@intrinsic
def where(typing: Any, lanes: Any, chosen: Any, other: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        mask = builder.bitcast(arguments[0], ir.VectorType(cgutils.bool_t, WIDTH))
        return builder.select(mask, *_spread(context, builder, (chosen, other), arguments[1:]))

    return Floats(WIDTH)(types.uint16, chosen, other), emit


def _binary(function: Any, operation: Callable[..., Any], result: Any = None) -> None:
    @intrinsic
    def apply(typing: Any, a: Any, b: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return operation(builder, *_spread(context, builder, (a, b), arguments))

        return (result or _vector_among(a, b))(a, b), emit

    overload(function)(lambda a, b: (lambda a, b: apply(a, b)) if _vector_among(a, b) else None)


def _unary(function: Any, name: str) -> None:
    @intrinsic
    def apply(typing: Any, a: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return call(builder, f"llvm.{name}.v{a.width}f32", arguments[0].type, *arguments)

        return a(a), emit

    overload(function)(lambda a: (lambda a: apply(a)) if _vector_among(a) else None)


def _bits(relation: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.bitcast(builder.fcmp_ordered(relation, a, b), _MASK)


_binary(operator.add, lambda builder, a, b: builder.fadd(a, b, flags=_FUSED))
_binary(operator.sub, lambda builder, a, b: builder.fsub(a, b, flags=_FUSED))
_binary(operator.mul, lambda builder, a, b: builder.fmul(a, b, flags=_FUSED))
_binary(operator.truediv, lambda builder, a, b: builder.fdiv(a, b))
_binary(min, lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
_binary(max, lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
_binary(operator.lt, _bits("<"), types.uint16)
_binary(operator.le, _bits("<="), types.uint16)
_unary(abs, "fabs")
_unary(np.sqrt, "sqrt")
_unary(np.floor, "floor")
