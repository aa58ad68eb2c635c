"""Gradients around a key point, and the Gaussian window that weighs them."""

from typing import Any

import numpy as np

from srbench.arrays import Array
from srbench.jit import compiled
from srbench_comparators.sift.floats import WIDTH, load, where

# OpenCV's polynomial for the arctangent, here in turns, so that angles fall into the same bins.
_ARCTAN = tuple(c / (2 * np.pi) for c in (0.99978784, -0.32580840, 0.15557865, -0.04432656))


@compiled(forceinline=True)
def gradients(layers: Array, layer: int, row: int, column: int) -> tuple[Any, Any]:
    """For a vector of pixels from this one on: lengths, and directions in anticlockwise turns."""
    _, height, stride = layers.shape
    at = (layer * height + row) * stride + column
    right = load(layers, at + 1) - load(layers, at - 1)
    up = load(layers, at - stride) - load(layers, at + stride)
    x, y = abs(right), abs(up)
    tangent = min(x, y) / (max(x, y) + 1e-16)
    square = tangent * tangent
    turns = tangent * (
        _ARCTAN[0] + square * (_ARCTAN[1] + square * (_ARCTAN[2] + square * _ARCTAN[3]))
    )
    turns = where(x < y, 0.25 - turns, turns)
    turns = where(right < 0, 0.5 - turns, turns)
    return np.sqrt(x * x + y * y), where(up < 0, 1 - turns, turns)


@compiled()
def window(radius: int, sigma: float) -> Array:
    """A Gaussian from `-radius` to `radius`, with room to read a vector from any of them."""
    weights = np.zeros(2 * radius + WIDTH, np.float32)
    weight, factor = 1.0, np.exp(-0.5 / sigma**2)
    growth = factor**2
    for k in range(radius + 1):
        weights[radius - k] = weights[radius + k] = weight
        weight, factor = weight * factor, factor * growth
    return weights


@compiled()
def offsets(centre: int, radius: int, length: int) -> tuple[int, int]:
    """The range of offsets within the radius, less the edge pixels, which have no gradient."""
    return max(-radius, 1 - centre), min(radius + 1, length - 1 - centre)
