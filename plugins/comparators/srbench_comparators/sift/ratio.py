"""Lowe's ratio test: a point's partner is its nearest query point, if the next is clearly farther.

Points are rows of one table, and the query points are its rows `start:stop`. A partner is a row
number, or `NOBODY`.
"""

import numpy as np

from srbench.arrays import Array
from srbench.jit import compiled
from srbench_comparators.sift.nearest import Lanes, Table, lay_out, squared_distances, two_nearest
from srbench_comparators.sift.sketch import Sketches, lower_bound

NOBODY = -1


@compiled()
def find_partners(lanes: Lanes, table: Table, start: int, stop: int, ratio: float) -> Array:
    """By measuring every distance."""
    squares, rows = two_nearest(lanes, table, start, stop)
    partners = rows[0]
    for k in range(len(partners)):
        passes = _distance(squares[0, k]) < ratio * _distance(squares[1, k])
        partners[k] = np.int32(partners[k]) if passes else np.int32(NOBODY)
    return partners


@compiled()
def screen_partners(
    points: Array,
    sketched: Lanes,
    sketches: Sketches,
    table: Table,
    start: int,
    stop: int,
    ratio: float,
) -> Array:
    """The same partners for less work, since bounds prove that nearly every point has none.

    Only the two query points with the nearest sketches are measured. The farther of them bounds
    the second least distance from above. The second's sketch bounds all but the first from below.
    """
    short, step, slack = sketches
    sketch_squares, rows = two_nearest(sketched, short, start, stop)
    squares = squared_distances(table, points, rows)
    partners, unsure = rows[0], np.empty(len(points), np.int32)
    for k in range(len(points)):
        first, others = _distance(squares[0, k]), lower_bound(sketch_squares[1, k], step, slack)
        may_pass = min(first, others) < ratio * max(first, _distance(squares[1, k]))
        must_pass = first < ratio * others
        partners[k] = np.int32(partners[k]) if must_pass else np.int32(NOBODY)
        unsure[k] = np.int32(points[k]) if may_pass & ~must_pass else np.int32(NOBODY)
    places = occupied(unsure)
    for k in range(len(places)):
        unsure[k] = unsure[places[k]]
    settled = find_partners(lay_out(table, unsure[: len(places)]), table, start, stop, ratio)
    for k in range(len(places)):
        partners[places[k]] = settled[k]
    return partners


@compiled()
def _distance(square: int) -> np.float32:
    """In single precision, so that borderline matches go as with OpenCV's matcher."""
    return np.sqrt(np.float32(square))


@compiled()
def occupied(rows: Array) -> Array:
    """`np.flatnonzero(rows != NOBODY)`, in one pass and with no branch to mispredict."""
    places, count = np.empty(len(rows), np.uint32), np.uintp(0)
    for k in range(len(rows)):
        places[count] = k
        count += np.uintp(rows[k] != NOBODY)
    return places[:count]
