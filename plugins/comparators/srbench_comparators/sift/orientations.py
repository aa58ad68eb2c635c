"""The dominant directions of the gradients around each key point."""

from typing import Any

import numpy as np

from srbench.arrays import Array
from srbench.jit import compiled
from srbench_comparators.sift.extrema import POINT
from srbench_comparators.sift.floats import WIDTH, load, store
from srbench_comparators.sift.gradients import gradients, offsets, window
from srbench_comparators.sift.octaves import Octave

BINS = 36
WINDOW = 1.5
"""The window's deviation, in units of the point's scale."""
PEAK = 0.8
"""Every peak this high, as a share of the highest, is a direction."""


@compiled()
def orient(octave: Octave, points: Array) -> Array:
    """The points with their angles, each as often as it has directions."""
    oriented, count = np.empty(len(points) * BINS // 2, POINT), 0
    for index in range(len(points)):
        heights = _histogram(octave, points[index])
        lowest = PEAK * heights.max()
        for k in range(BINS):
            before, height, after = heights[k - 1], heights[k], heights[(k + 1) % BINS]
            if height >= lowest and height > max(before, after):
                shift = (before - after) / (2 * ((before - height) + (after - height)))
                oriented[count] = points[index]
                oriented[count].angle = (k + shift) / BINS
                count += 1
    return oriented[:count]


@compiled()
def _histogram(octave: Octave, point: Any) -> Array:
    layers, width, _ = octave
    radius = round(3 * WINDOW * point.scale)
    weights = window(radius, WINDOW * point.scale)
    room = (2 * radius + 1) ** 2 + WIDTH
    bins, votes, count = np.empty(room, np.float32), np.empty(room, np.float32), 0
    left, right = offsets(point.column, radius, width)
    for dy in range(*offsets(point.row, radius, layers.shape[1])):
        for dx in range(left, right, WIDTH):
            lengths, turns = gradients(layers, point.layer, point.row + dy, point.column + dx)
            store(bins, count, turns * BINS + 0.5)
            store(votes, count, lengths * load(weights, radius + dx) * weights[radius + dy])
            count += min(WIDTH, right - dx)

    # Neighbours tend to vote alike. With a tally each, they need not wait for one another.
    tallies = np.zeros((4, BINS + 1), np.float32)
    for k in range(count):
        tallies[k % 4, np.uint32(bins[k])] += votes[k]
    raw, smooth = np.zeros(BINS), np.empty(BINS)
    for k in range(BINS + 1):
        raw[k % BINS] += tallies[0, k] + tallies[1, k] + tallies[2, k] + tallies[3, k]
    for k in range(BINS):
        smooth[k - 2] = raw[k - 4] + 4 * raw[k - 3] + 6 * raw[k - 2] + 4 * raw[k - 1] + raw[k]
    return smooth
