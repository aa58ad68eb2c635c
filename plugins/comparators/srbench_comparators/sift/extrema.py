"""Key points: extrema of the differences of Gaussians, in position and scale."""

from typing import Any

import numpy as np

from srbench.arrays import Array
from srbench.jit import compiled
from srbench_comparators.sift.floats import WIDTH, load
from srbench_comparators.sift.octaves import BORDER, LAYERS, SIGMA, Octave

EDGE_RATIO = 10
"""A point whose two curvatures differ by more than this lies on an edge."""
MOST_STEPS = 5

Triple = tuple[float, float, float]

POINT = np.dtype(
    [
        *[(name, np.intp) for name in ("layer", "row", "column")],
        *[(name, np.float64) for name in ("x", "y", "scale", "response", "angle")],
    ]
)
"""The nearest sample, and the fitted extremum, in the octave's pixels. The angle is in turns."""


@compiled()
def find_points(octave: Octave, mask: Array, contrast: float) -> Array:
    """Those within the image's mask, with no angle yet. `contrast` is as in OpenCV."""
    layers, width, pixel = octave
    least_response = 255 * contrast / LAYERS
    samples = _extreme_samples(octave, np.floor(least_response / 2))
    points, count = np.empty(len(samples), POINT), 0
    taken = np.zeros((layers.shape[1], width), np.uint8)  # a bit for each layer
    for layer, row, column in samples:
        point = points[count]
        if not _settle(layers, width, layer, row, column, point) or point.response < least_response:
            continue
        is_new = not taken[point.row, point.column] >> point.layer & 1
        taken[point.row, point.column] |= 1 << point.layer
        count += is_new and mask[int(point.y * pixel + 0.5), int(point.x * pixel + 0.5)]
    return points[:count]


@compiled()
def _extreme_samples(octave: Octave, faintest: float) -> list[tuple[int, int, int]]:
    """The (layer, row, column) of each difference that none of its 26 neighbours exceeds."""
    layers, width, _ = octave
    _, height, stride = layers.shape
    plane, samples = height * stride, []
    for row in range(BORDER, height - BORDER):
        for layer in range(1, LAYERS + 1):
            for first in range(0, width - BORDER, WIDTH):
                # The six nearest neighbours rule out nearly all, a vector at a time.
                at = layer * plane + row * stride + first
                low = high = value = load(layers, at + plane) - load(layers, at)
                for step in (-1, 1, -stride, stride, -plane, plane):
                    other = load(layers, at + step + plane) - load(layers, at + step)
                    low, high = min(low, other), max(high, other)
                peaks = (high <= value) & (faintest < value) | (value <= low) & (value < -faintest)
                peaks &= low < high
                if not peaks:
                    continue
                for column in range(max(first, BORDER), min(first + WIDTH, width - BORDER)):
                    if peaks >> column - first & 1 and _is_extreme(layers, layer, row, column):
                        samples.append((layer, row, column))
    return samples


@compiled()
def _difference(layers: Array, layer: int, row: int, column: int) -> float:
    s, y, x = np.uintp(layer), np.uintp(row), np.uintp(column)
    return np.float64(layers[np.uintp(layer + 1), y, x] - layers[s, y, x])


@compiled()
def _is_extreme(layers: Array, layer: int, row: int, column: int) -> bool:
    value = _difference(layers, layer, row, column)
    exceeded = False
    for s in range(layer - 1, layer + 2):
        for y in range(row - 1, row + 2):
            for x in range(column - 1, column + 2):
                exceeded |= (_difference(layers, s, y, x) - value) * value > 0
    return not exceeded


@compiled()
def _settle(layers: Array, width: int, layer: int, row: int, column: int, point: Any) -> bool:
    """Move to the sample nearest the peak of a fitted quadratic, and fill in `point`.

    False if it leaves the octave, does not come to rest, or rests on an edge.
    """

    def at(s: int, y: int, x: int) -> float:
        return _difference(layers, layer + s, row + y, column + x)

    def slope(s: int, y: int, x: int) -> float:
        return (at(s, y, x) - at(-s, -y, -x)) / 2

    def curvature(s: int, y: int, x: int) -> float:
        return at(s, y, x) + at(-s, -y, -x) - 2 * at(0, 0, 0)

    for _ in range(MOST_STEPS):
        gs, gy, gx = slope(1, 0, 0), slope(0, 1, 0), slope(0, 0, 1)
        ss, yy, xx = curvature(1, 0, 0), curvature(0, 1, 0), curvature(0, 0, 1)
        sy = (curvature(1, 1, 0) - curvature(1, -1, 0)) / 4
        sx = (curvature(1, 0, 1) - curvature(1, 0, -1)) / 4
        yx = (curvature(0, 1, 1) - curvature(0, 1, -1)) / 4
        ds, dy, dx = _solve((ss, sy, sx), (sy, yy, yx), (sx, yx, xx), (-gs, -gy, -gx))
        farthest = max(abs(ds), abs(dy), abs(dx))
        if farthest < 0.5:
            point.layer, point.row, point.column = layer, row, column
            point.x, point.y = column + dx, row + dy
            point.scale = SIGMA * 2 ** ((layer + ds) / LAYERS)
            point.response = abs(at(0, 0, 0) + (gs * ds + gy * dy + gx * dx) / 2)
            return EDGE_RATIO * (xx + yy) ** 2 < (EDGE_RATIO + 1) ** 2 * (xx * yy - yx**2)
        if not farthest < 2**30:
            break
        layer, row, column = layer + round(ds), row + round(dy), column + round(dx)
        inside = BORDER <= row < layers.shape[1] - BORDER and BORDER <= column < width - BORDER
        if not (inside and 1 <= layer <= LAYERS):
            break
    return False


@compiled()
def _solve(a: Triple, b: Triple, c: Triple, right: Triple) -> Triple:
    """Cramer's rule, for the matrix with these columns. Zeros if it is singular."""
    volume = _determinant(a, b, c) or np.inf
    return (
        _determinant(right, b, c) / volume,
        _determinant(a, right, c) / volume,
        _determinant(a, b, right) / volume,
    )


@compiled()
def _determinant(a: Triple, b: Triple, c: Triple) -> float:
    return (
        a[0] * (b[1] * c[2] - b[2] * c[1])
        + a[1] * (b[2] * c[0] - b[0] * c[2])
        + a[2] * (b[0] * c[1] - b[1] * c[0])
    )
