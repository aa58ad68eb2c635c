"""Squared distances between rows of bytes, by 8-bit dot products in vector instructions.

Each enrolled row has a vector lane, and query rows are broadcast four bytes at a time. The running
two best stay in registers, so no matrix of distances is ever stored.
"""

from collections.abc import Iterator
from typing import Any

from llvmlite import ir
from llvmlite.binding import llvm_version_info
from numba.core import cgutils, types
from numba.extending import intrinsic

from srbench.bits.vectors import address, broadcast, has_feature, variables
from srbench_comparators.sift.machine import call

LANES = 16
INDEX_BITS = 9
SIGN_BITS = 0x80808080 - 2**32
"""Flipping these adds 128 to four signed bytes."""
VNNI_TILES = {3: (3, 2, 1), 2: (4, 1), 1: (8, 2, 1)}
"""How many vectors of lanes meet how many queries at once. The smaller numbers take the rest."""
PORTABLE_TILES = {1: (4, 1)}

_INT, _INDEX = ir.IntType(32), cgutils.intp_t
_INTS = ir.VectorType(_INT, LANES)


@intrinsic
def scan(typing: Any, lanes: Any, starts: Any, queries: Any, tags: Any, best: Any) -> Any:
    """Each lane's least two of `tag - (2 × (start + lane · query) << INDEX_BITS)`, in int32.

    `lanes` is (groups, quads, LANES), and `queries` (n, quads), where a quad is four bytes:
    unsigned in the first, signed in the second. `best` is (2, groups × LANES).
    """
    arrays = lanes, starts, queries, tags, best
    return (types.void(*arrays), _emit_scan) if all(a.layout == "C" for a in arrays) else None


def _emit_scan(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    lanes, starts, queries, tags, best = (
        context.make_array(kind)(context, builder, value)
        for kind, value in zip(signature.args, arguments, strict=True)
    )
    group_count, quads, _ = cgutils.unpack_tuple(builder, lanes.shape)
    tiles = VNNI_TILES if has_feature(context, "avx512vnni") else PORTABLE_TILES

    def vector(array: Any, index: Any) -> Any:
        return builder.load(address(builder, array, _INTS, index, 1, 0), align=4)

    def everywhere(array: Any, index: Any) -> Any:
        return broadcast(builder, builder.load(address(builder, array, _INT, index, 1, 0)), LANES)

    def products(groups: list[Any], rows: list[Any]) -> list[list[Any]]:
        sums = [[variables(builder, 1, vector(starts, g))[0] for g in groups] for _ in rows]
        with cgutils.for_range(builder, quads) as quad:
            places = [builder.add(builder.mul(k, quads), quad.index) for k in groups + rows]
            enrolled = [vector(lanes, place) for place in places[: len(groups)]]
            for place, totals in zip(places[len(groups) :], sums, strict=True):
                query = everywhere(queries, place)
                for total, unsigned in zip(totals, enrolled, strict=True):
                    added = _add_products(context, builder, builder.load(total), unsigned, query)
                    builder.store(added, total)
        return [[builder.load(total) for total in totals] for totals in sums]

    for groups in _loops(builder, group_count, tuple(tiles)):
        leaders = [variables(builder, 2, _INTS(2**31 - 1)) for _ in groups]
        for rows in _loops(builder, tags.nitems, tiles[len(groups)]):
            for row, sums in zip(rows, products(groups, rows), strict=True):
                tag = everywhere(tags, row)
                for total, pair in zip(sums, leaders, strict=True):
                    key = builder.sub(tag, builder.shl(total, _INTS(INDEX_BITS + 1)))
                    _rank(builder, key, pair)
        for group, pair in zip(groups, leaders, strict=True):
            for place, leader in enumerate(pair):
                index = builder.add(builder.mul(_INDEX(place), group_count), group)
                builder.store(builder.load(leader), address(builder, best, _INTS, index, 1, 0), 4)


def _loops(builder: Any, count: Any, steps: tuple[int, ...]) -> Iterator[list[Any]]:
    """Loops that cover `range(count)` in ever smaller steps. Yields inside each, its indices."""
    start = _INDEX(0)
    for step in steps:
        stop = builder.sub(count, builder.urem(builder.sub(count, start), _INDEX(step)))
        with cgutils.for_range_slice(builder, start, stop, _INDEX(step)) as (first, _):
            yield [builder.add(first, _INDEX(k)) for k in range(step)]
        start = stop


def _rank(builder: Any, key: Any, leaders: list[Any]) -> None:
    for leader in leaders:
        old = builder.load(leader)
        wins = builder.icmp_signed("<", key, old)
        builder.store(builder.select(wins, key, old), leader)
        key = builder.select(wins, old, key)


@intrinsic
def dot(typing: Any, rows: Any, i: Any, j: Any) -> Any:
    """Of rows of 128 signed bytes, the dot product of `rows[i] + 128` and `rows[j]`."""
    return (types.int32(rows, types.intp, types.intp), _emit_dot) if rows.layout == "C" else None


def _emit_dot(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    rows = context.make_array(signature.args[0])(context, builder, arguments[0])
    total = _INTS(0)
    for half in range(2):
        a, b = (
            builder.load(address(builder, rows, _INTS, row, 2, half), align=4)
            for row in arguments[1:]
        )
        total = _add_products(context, builder, total, builder.xor(a, _INTS(SIGN_BITS)), b)
    return call(builder, "llvm.vector.reduce.add.v16i32", _INT, total)


def _add_products(context: Any, builder: Any, total: Any, unsigned: Any, signed: Any) -> Any:
    """Add to each lane the dot product of its four unsigned and four signed bytes."""
    if not has_feature(context, "avx512vnni"):
        return _portable_products(builder, total, unsigned, signed)
    # LLVM 22 changed the operands' type from 16 words to 64 bytes.
    operand = ir.VectorType(ir.IntType(8), 64) if llvm_version_info >= (22,) else _INTS
    operands = (builder.bitcast(x, operand) for x in (unsigned, signed))
    return call(builder, "llvm.x86.avx512.vpdpbusd.512", _INTS, total, *operands)


def _portable_products(builder: Any, total: Any, unsigned: Any, signed: Any) -> Any:
    """The same from 16-bit products added in pairs, which SSE2 and AVX2 have an instruction for."""
    shorts, wide = ir.VectorType(ir.IntType(16), 32), ir.VectorType(_INT, 32)
    unsigned, signed = builder.bitcast(unsigned, shorts), builder.bitcast(signed, shorts)
    eight = shorts([8] * 32)
    low_bytes = builder.shl(unsigned, eight), builder.shl(signed, eight)
    for a, b in (low_bytes, (unsigned, signed)):
        a, b = (
            builder.sext(builder.lshr(a, eight), wide),
            builder.sext(builder.ashr(b, eight), wide),
        )
        products = builder.mul(a, b)
        even, odd = (
            builder.shuffle_vector(products, products, _INTS(list(range(k, 32, 2)))) for k in (0, 1)
        )
        total = builder.add(total, builder.add(even, odd))
    return total
