"""The descriptor: histograms of gradient directions in a grid turned with the key point."""

from typing import Any

import numpy as np

from srbench.arrays import Array
from srbench.jit import compiled
from srbench_comparators.sift.floats import WIDTH, load, loader, store
from srbench_comparators.sift.gradients import gradients, offsets, window
from srbench_comparators.sift.octaves import Octave

CELLS, BINS = 4, 8
LENGTH = CELLS * CELLS * BINS
CELL_SIDE = 3
"""In units of the point's scale."""
CEILING = 0.2
"""No value may exceed this share of the descriptor's length."""
NORM = 512

_GAPS = CELLS + 1  # between the cells' centres, and beyond the outer ones
_RAMP = np.arange(WIDTH, dtype=np.float32)
_CORNERS = np.indices((2, 2, 2), np.float32).reshape(3, 8)
_load_box = loader(8)


@compiled()
def describe(octave: Octave, points: Array) -> Array:
    """uint8 (points, LENGTH)"""
    descriptors = np.empty((len(points), LENGTH), np.uint8)
    for k in range(len(points)):
        _normalise(_histograms(*_votes(octave, points[k])), descriptors[k])
    return descriptors


@compiled()
def _votes(octave: Octave, point: Any) -> tuple[Array, int]:
    """Each pixel's vote in a grid of row, column and direction, and the number of pixels.

    The five rows are the box between grid points that the vote falls in, how far into that box it
    lies along each axis, and its weight.
    """
    layers, width, _ = octave
    side, angle = CELL_SIDE * point.scale, point.angle
    radius = round(side * _GAPS / np.sqrt(2))
    weights = window(radius, side * CELLS / 2)
    cos, sin = np.cos(2 * np.pi * angle) / side, np.sin(2 * np.pi * angle) / side
    room = (2 * radius + 1) ** 2 + WIDTH
    votes, count = np.empty((5, room), np.float32), 0
    left, right = offsets(point.column, radius, width)
    for dy in range(*offsets(point.row, radius, layers.shape[1])):
        start, stop = _within_grid(sin, dy * cos, *_within_grid(cos, -dy * sin, left, right))
        for dx in range(start, stop, WIDTH):
            lengths, turns = gradients(layers, point.layer, point.row + dy, point.column + dx)
            x = load(_RAMP, 0) + dx
            row, down = _split(x * sin + (dy * cos + _GAPS / 2), _GAPS)
            column, across = _split(x * cos + (_GAPS / 2 - dy * sin), _GAPS)
            turns = turns - angle
            direction, around = _split((turns - np.floor(turns)) * BINS, BINS)
            store(votes, count, (row * _GAPS + column) * BINS + direction)
            store(votes, room + count, down)
            store(votes, 2 * room + count, across)
            store(votes, 3 * room + count, around)
            store(
                votes, 4 * room + count, lengths * load(weights, radius + dx) * weights[radius + dy]
            )
            count += min(WIDTH, stop - dx)
    return votes, count


@compiled(error_model="numpy")
def _within_grid(slope: float, offset: float, start: int, stop: int) -> tuple[int, int]:
    """Narrow a range to the x for which `slope * x + offset` is within the grid's reach."""
    slope = slope or 1e-30
    middle, reach = -offset / slope, _GAPS / 2 / abs(slope)
    low, high = np.ceil(middle - reach), np.ceil(middle + reach)
    return int(min(max(low, start), stop)), int(min(max(high, start), stop))


@compiled(forceinline=True)
def _split(position: Any, count: int) -> tuple[Any, Any]:
    """Whole parts, kept within `range(count)` against rounding, and what is left over."""
    whole = min(max(np.floor(position), 0), count - 1)
    return whole, position - whole


@compiled()
def _histograms(votes: Array, count: int) -> Array:
    """Share each vote among the eight corners of its box."""
    # Each box first keeps its own eight sums, so that a vote is one addition of vectors.
    boxes = np.zeros((_GAPS, _GAPS, BINS, 2, 2, 2), np.float32)
    for k in range(count):
        shares = _shares(0, votes[1, k]) * _shares(1, votes[2, k]) * _shares(2, votes[3, k])
        at = 8 * np.int32(votes[0, k])
        store(boxes, at, _load_box(boxes, at) + shares * votes[4, k])
    sums = np.zeros((CELLS, CELLS, BINS), np.float32)
    for row in range(CELLS):
        for column in range(CELLS):
            for k in range(BINS):
                for corner in range(8):
                    a, b, c = corner // 4, corner // 2 % 2, corner % 2
                    sums[row, column, k] += boxes[
                        row + 1 - a, column + 1 - b, (k - c) % BINS, a, b, c
                    ]
    return sums.reshape(LENGTH)


@compiled(forceinline=True)
def _shares(axis: int, fraction: float) -> Any:
    """`fraction` for the corners at the far end of an axis, and the rest for the near ones."""
    far = _load_box(_CORNERS, 8 * axis)
    return (1 - far) + (2 * far - 1) * fraction


@compiled()
def _normalise(values: Array, descriptor: Array) -> None:
    ceiling = np.float32(CEILING * _length(values))
    for k in range(LENGTH):
        values[k] = min(values[k], ceiling)
    scale = NORM / max(_length(values), 1e-7)
    for k in range(LENGTH):
        descriptor[k] = min(np.rint(values[k] * scale), 255)


@compiled(fastmath={"reassoc"})
def _length(values: Array) -> float:
    total = 0.0
    for k in range(LENGTH):
        total += values[k] ** 2
    return np.sqrt(total)
