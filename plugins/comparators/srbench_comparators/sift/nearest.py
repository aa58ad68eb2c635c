"""The two nearest neighbours among rows of up to 128 bytes, exactly."""

from typing import NamedTuple

import numpy as np

from srbench.arrays import Array
from srbench.jit import compiled
from srbench_comparators.sift.machine import aligned
from srbench_comparators.sift.scan import INDEX_BITS, LANES, SIGN_BITS, dot, scan

# The scan ranks 32-bit keys: a squared distance less `_MIDDLE`, above a row's place in its chunk.
_CHUNK = 2**INDEX_BITS
_MIDDLE = 128 * 255**2 // 2


class Table(NamedTuple):
    """Rows of signed bytes. A squared distance is `norms[i] + terms[j] - 2 * dot(quads, i, j)`."""

    quads: Array
    """The rows, four bytes to an int32."""
    norms: Array
    terms: Array


class Lanes(NamedTuple):
    """Some rows of a table, laid out for the scan."""

    quads: Array
    starts: Array
    offsets: Array
    """What turns each row's keys into squared distances."""


def tabulate(parts: list[Array]) -> Table:
    """Join uint8 arrays of rows, less 128."""
    count, width = sum(map(len, parts)), parts[0].shape[1]
    quads = aligned(count * width // 4).reshape(count, width // 4)
    np.concatenate(parts, out=quads.view(np.uint8))
    quads ^= SIGN_BITS
    return Table(quads, *_norms_and_terms(quads.view(np.int8)))


@compiled()
def _norms_and_terms(rows: Array) -> tuple[Array, Array]:
    norms, terms = np.empty(len(rows), np.int32), np.empty(len(rows), np.int32)
    for i in range(len(rows)):
        norm = total = np.int32(0)
        for k in range(rows.shape[1]):
            norm, total = np.int32(norm + rows[i, k] * rows[i, k]), np.int32(total + rows[i, k])
        norms[i], terms[i] = norm, norm + 256 * total
    return norms, terms


@compiled()
def squared_distances(table: Table, chosen: Array, others: Array) -> Array:
    """From row `chosen[k]` to both rows `others[:, k]`, in a table of 128 bytes a row."""
    quads, norms, terms = table
    squares = np.empty(others.shape, np.int32)
    for k in range(len(chosen)):
        i = np.uint32(chosen[k])
        for place in range(2):
            j = np.uint32(others[place, k])
            squares[place, k] = norms[i] + terms[j] - 2 * dot(quads, i, j)
    return squares


@compiled()
def lay_out(table: Table, chosen: Array) -> Lanes:
    rows, norms, _ = table
    groups, width = -(-len(chosen) // LANES), rows.shape[1]
    quads = aligned(groups * width * LANES).reshape(groups, width, LANES)
    starts, offsets = np.empty(groups * LANES, np.int32), np.empty(len(chosen), np.int32)
    for k in range(len(chosen)):
        row = np.uint32(chosen[k])
        for quad in range(width):
            quads[k // LANES, quad, k % LANES] = rows[row, quad] ^ SIGN_BITS
        starts[k] = (_MIDDLE - norms[row]) // 2
        offsets[k] = norms[row] + 2 * starts[k]
    return Lanes(quads, starts, offsets)


@compiled()
def two_nearest(lanes: Lanes, table: Table, start: int, stop: int) -> tuple[Array, Array]:
    """Each lane's two nearest of the rows `start:stop`: squared distances, and row numbers.

    Both are shaped (2, lanes). There must be two rows or more; of equals, the earlier is nearer.
    """
    squares, rows = _in_chunk(lanes, table, start, min(start + _CHUNK, stop))
    for first in range(start + _CHUNK, stop, _CHUNK):
        rivals, rival_rows = _in_chunk(lanes, table, first, min(first + _CHUNK, stop))
        for place in range(2):
            for k in range(squares.shape[1]):
                least, second, rival = squares[0, k], squares[1, k], rivals[place, k]
                nearest, after, row = rows[0, k], rows[1, k], rival_rows[place, k]
                squares[0, k], squares[1, k] = min(least, rival), min(second, max(least, rival))
                rows[0, k] = row if rival < least else nearest
                rows[1, k] = nearest if rival < least else row if rival < second else after
    return squares, rows


@compiled()
def _in_chunk(lanes: Lanes, table: Table, start: int, stop: int) -> tuple[Array, Array]:
    quads, starts, offsets = lanes
    terms, tags = table.terms[start:stop], np.empty(stop - start, np.int32)
    for k in range(len(tags)):
        tags[k] = terms[k] << INDEX_BITS | k
    keys = np.empty((2, len(starts)), np.int32)
    scan(quads, starts, table.quads[start:stop], tags, keys)
    squares, rows = np.empty((2, len(offsets)), np.int32), np.empty((2, len(offsets)), np.int32)
    for place in range(2):
        for k in range(len(offsets)):
            key = keys[place, k]
            squares[place, k] = (key >> INDEX_BITS) + offsets[k]
            rows[place, k] = start + key % _CHUNK
    return squares, rows
