"""From two sets of key points to a score: Lowe's ratio test, then agreement in geometry."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from srbench.arrays import Array
from srbench.jit import compiled
from srbench_comparators.sift.nearest import Table, lay_out, tabulate
from srbench_comparators.sift.ratio import find_partners, occupied, screen_partners
from srbench_comparators.sift.sketch import Sketches, sketch

REFERENCE_WIDTH = 231
FEWEST_QUERIES, FEWEST_DISTANCES = 32, 8192
"""In a smaller pair, measuring every distance is quicker than screening by sketches."""
HIGHEST_RATIO = 0.84
"""Above it, the bounds settle too few points to pay."""
SKETCH_COST, AXES_COST = 1500, 3e7
"""Sketching one descriptor, and choosing the axes, take as long as screening saves on this many
distances."""
TILE = 16384
"""About this many query points meet all their enrolled templates in turn, from the cache."""


class KeyPoints(NamedTuple):
    positions: Array
    """(x, y) from the pupil's centre, at the reference size."""
    descriptors: Array
    """uint8 (n, 128)"""


class Tolerances(NamedTuple):
    ratio: float
    angle: float
    """In radians."""
    length: float


def score_pairs(
    templates: Sequence[KeyPoints], enrolled: Array, queries: Array, tolerances: Tolerances
) -> Array:
    """Score each `templates[enrolled[k]]` against `templates[queries[k]]`."""
    counts = np.array([len(template.positions) for template in templates])
    edges = np.concatenate([[0], np.cumsum(counts)])
    positions = np.concatenate([template.positions for template in templates], dtype=float)
    table = tabulate([template.descriptors for template in templates])

    distances = counts[enrolled] * counts[queries]
    screened = (counts[queries] >= FEWEST_QUERIES) & (distances >= FEWEST_DISTANCES)
    screened &= tolerances.ratio <= HIGHEST_RATIO
    screened &= distances[screened].sum() > SKETCH_COST * edges[-1] + AXES_COST
    order = np.argsort(edges[queries] // TILE * len(templates) + enrolled, kind="stable")
    scores = np.empty(len(order), np.float32)
    for screens in (False, True):
        pairs = order[screened[order] == screens]
        if len(pairs):
            sketches = sketch(table) if screens else None
            scores[pairs] = _score_pairs(
                table, sketches, positions, edges, enrolled[pairs], queries[pairs], tolerances
            )
    return scores


@compiled()
def _score_pairs(
    table: Table,
    sketches: Sketches | None,
    positions: Array,
    edges: Array,
    enrolled: Array,
    queries: Array,
    tolerances: Tolerances,
) -> Array:
    """Template `t` has the rows `edges[t]:edges[t + 1]` of the table and of the positions."""
    ratio, angle, length = tolerances
    scores = np.zeros(len(enrolled), np.float32)
    for k in range(len(enrolled)):
        if k == 0 or enrolled[k] != enrolled[k - 1]:
            points = np.arange(edges[enrolled[k]], edges[enrolled[k] + 1], dtype=np.int32)
            lanes = lay_out(table if sketches is None else sketches.table, points)
        start, stop = edges[queries[k]], edges[queries[k] + 1]
        if stop - start < 2:
            continue
        if sketches is None:
            partners = find_partners(lanes, table, start, stop, ratio)
        else:
            partners = screen_partners(points, lanes, sketches, table, start, stop, ratio)
        most = _most_agreeing(positions, points, partners, angle, length)
        scores[k] = 2 * most / (len(points) + stop - start)
    return scores


@compiled()
def _most_agreeing(
    positions: Array, points: Array, partners: Array, angle: float, length: float
) -> int:
    """The most matches that agree with one of them, with the two images side by side."""
    matched = occupied(partners)
    angles, lengths = np.empty(len(matched)), np.empty(len(matched))
    for k in range(len(matched)):
        point, partner = points[matched[k]], partners[matched[k]]
        dx = positions[partner, 0] + REFERENCE_WIDTH - positions[point, 0]
        dy = positions[partner, 1] - positions[point, 1]
        angles[k], lengths[k] = np.arctan2(dy, dx), np.sqrt(dx * dx + dy * dy)
    most = 0
    for i in range(len(matched)):
        kept = 0
        for j in range(len(matched)):
            kept += (abs(angles[j] - angles[i]) < angle) & (abs(lengths[j] - lengths[i]) < length)
        most = max(most, kept)
    return most
