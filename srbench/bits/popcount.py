"""The innermost loop of bit matching, in LLVM's portable vector instructions.

A *tile* holds 16 templates word by word, one in each vector lane. Each word of another template
is broadcast to all lanes, so counts never have to be summed across a vector. LLVM picks AVX-512's
population count where there is one, and table look-ups on AVX2 or NEON.
"""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from srbench.arrays import Array
from srbench.bits.vectors import address, broadcast, has_feature, variables
from srbench.jit import compiled

LANES = 16
STARTS = 3
"""Alignments counted in one pass over a tile. Their sums stay in registers."""

_WORD = ir.IntType(64)


@compiled()
def empty_tile(planes: int, words: int) -> Array:
    """uint64 (planes, words, LANES), starting on a cache line."""
    size = planes * words * LANES
    memory = np.empty(size + 8, np.uint64)
    skip = np.intp(-memory.ctypes.data & 63) // 8
    return memory[skip : skip + size].reshape(planes, words, LANES)


@compiled()
def fill_tile(tile: Array, templates: Array, chosen: Array, start: int) -> None:
    """Put `templates[chosen[lane], :, start:]` in each lane."""
    for lane in range(LANES):
        if lane and chosen[lane] < 0:
            break
        for plane in range(tile.shape[0]):
            source = templates[chosen[lane], plane, start:]
            for word in range(tile.shape[1]):
                tile[plane, word, lane] = source[word]


@intrinsic
def count_bits(
    typing: Any, tile: Any, first: Any, words: Any, template: Any, starts: Any, counts: Any
) -> Any:
    """Compare `tile[:, first : first + words]` with as many words of `template` from each start.

    `template` is uint64 (planes, words): a code, and optionally its mask. `starts` is a tuple of up
    to `STARTS` indices. Into int32 `counts[0, start, lane]` go the differing bits among those valid
    in both, and with masks, into `counts[1]`, the bits valid in both. Arrays must be contiguous.
    """
    if any(array.layout != "C" for array in (tile, template, counts)):
        return None
    starts = numba.typeof((0,) * len(starts))
    return types.void(tile, types.intp, types.intp, template, starts, counts), _emit_count_bits


def _emit_count_bits(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    tile, template, counts = (
        context.make_array(signature.args[k])(context, builder, arguments[k]) for k in (0, 3, 5)
    )
    first, words, starts = arguments[1], arguments[2], cgutils.unpack_tuple(builder, arguments[4])
    planes, tile_words, _ = cgutils.unpack_tuple(builder, tile.shape)
    _, template_words = cgutils.unpack_tuple(builder, template.shape)
    # AVX2 has registers for the sums of four lanes only.
    width = LANES if has_feature(context, "avx512f") else 4
    vector, narrow = ir.VectorType(_WORD, width), ir.VectorType(ir.IntType(32), width)
    popcount = cgutils.get_or_insert_function(
        builder.module, ir.FunctionType(vector, [vector]), f"llvm.ctpop.v{width}i64"
    )

    def add_ones(total: Any, bits: Any) -> None:
        builder.store(builder.add(builder.load(total), builder.call(popcount, [bits])), total)

    def emit_loop(masked: bool, part: int) -> None:
        def lanes(word: Any) -> Any:
            return builder.load(address(builder, tile, vector, word, LANES // width, part), align=8)

        def everywhere(word: Any) -> Any:
            return broadcast(builder, builder.load(builder.gep(template.data, [word])), width)

        totals = variables(builder, STARTS * (1 + masked), vector(None))
        with cgutils.for_range(builder, words) as loop:
            here = builder.add(first, loop.index)
            code, mask = lanes(here), lanes(builder.add(here, tile_words)) if masked else None
            for k, start in enumerate(starts):
                there = builder.add(start, loop.index)
                differing = builder.xor(code, everywhere(there))
                if masked:
                    common = builder.and_(mask, everywhere(builder.add(there, template_words)))
                    differing = builder.and_(differing, common)
                    add_ones(totals[STARTS + k], common)
                add_ones(totals[k], differing)
        for k, total in enumerate(totals):
            result = address(builder, counts, narrow, k, LANES // width, part)
            builder.store(builder.trunc(builder.load(total), narrow), result, align=4)

    with builder.if_else(builder.icmp_signed(">", planes, planes.type(1))) as branches:
        for masked, branch in zip((True, False), branches, strict=True):
            with branch:
                for part in range(LANES // width):
                    emit_loop(masked, part)
