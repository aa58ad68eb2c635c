"""Short sketches of descriptors, whose distances bound the true ones from below.

A sketch is a projection on orthonormal axes, clamped and rounded to bytes. Neither projecting nor
clamping can lengthen a distance, and rounding lengthens it by `slack` at most. So the choice of
axes decides how tight the bounds are, and never a score.
"""

from typing import NamedTuple

import numpy as np

from srbench.arrays import Array
from srbench.jit import compiled
from srbench_comparators.sift.nearest import Table, tabulate

LENGTH = 48
SAMPLE = 2048
"""At most this many descriptors choose the axes."""
DEVIATIONS = 3
"""How many standard deviations fit in a byte, each way."""
FINEST_STEP = 0.5
FLOAT_ERROR = 0.5
"""In steps, more than single precision can add to a distance, even at the finest step."""
BLOCK = 512  # descriptors that stay in the processor's cache as floats


class Sketches(NamedTuple):
    table: Table
    step: np.float32
    """One unit of a sketch, in a descriptor's units."""
    slack: np.float32
    """In steps."""


def sketch(table: Table) -> Sketches:
    """Project descriptors on their own principal axes."""
    descriptors = table.quads.view(np.int8)
    sample = descriptors[:: len(descriptors) // SAMPLE + 1].astype(np.float32)
    mean = sample.mean(axis=0)
    sample -= mean
    variances, axes = np.linalg.eigh((sample.T @ sample).astype(float) / len(sample))
    # A rotation among the axes evens out their variances, so that one fine step suits them all.
    rotation, _ = np.linalg.qr(np.random.default_rng(0).normal(size=(LENGTH, LENGTH)))
    step = max(DEVIATIONS * np.sqrt(abs(variances[-LENGTH:].mean())) / 127, FINEST_STEP)
    axes = (axes[:, -LENGTH:] @ rotation / step).astype(np.float32)
    origin = mean @ axes - 128
    blocks = [
        _to_bytes(descriptors[start : start + BLOCK].astype(np.float32) @ axes, origin)
        for start in range(0, len(descriptors), BLOCK)
    ]
    slack = 2 * max(moved for _, moved in blocks) + FLOAT_ERROR
    return Sketches(tabulate([rows for rows, _ in blocks]), np.float32(step), np.float32(slack))


@compiled(fastmath={"reassoc"})
def _to_bytes(values: Array, origin: Array) -> tuple[Array, float]:
    """Clamp and round. Also returns the farthest that the rounding moved a row."""
    rows, worst = np.empty(values.shape, np.uint8), np.float32(0)
    for i in range(len(rows)):
        moved = np.float32(0)
        for k in range(LENGTH):
            value = min(max(values[i, k] - origin[k], np.float32(0)), np.float32(255))
            rows[i, k] = np.int32(np.rint(value))
            moved += (value - np.rint(value)) ** 2
        worst = max(worst, moved)
    return rows, np.sqrt(worst)


@compiled()
def lower_bound(square: int, step: np.float32, slack: np.float32) -> np.float32:
    """The least distance of two descriptors, given the squared distance of their sketches."""
    return step * max(np.sqrt(np.float32(square)) - slack, np.float32(0))
