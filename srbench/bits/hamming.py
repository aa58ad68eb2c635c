"""The least Hamming distance over rotations."""

import numpy as np

from srbench.arrays import Array
from srbench.bits.popcount import LANES, STARTS, count_bits, empty_tile, fill_tile
from srbench.jit import compiled


@compiled(error_model="numpy")
def least_distances(
    gallery: Array,
    rows: Array,
    probes: Array,
    tiles: Array,
    distances: Array,
    step: int,
    shifts: int,
    divisor: int,
) -> None:
    """Lower `distances[r, t, lane]` to that of `gallery[rows[t, r]]` and `probes[tiles[t, lane]]`.

    Templates are (n, planes, words), with `step` words in a column and a first column that is not
    code. Differing bits are divided by `divisor`, or if that is 0 by the bits valid in both.
    """
    _, planes, size = probes.shape
    words, last = size - (2 * shifts + 1) * step, (2 * shifts + 1) * step
    tile = empty_tile(planes, words)
    counts = np.ones((2, STARTS, LANES), np.int32)
    for t in range(len(tiles)):
        fill_tile(tile, probes, tiles[t], (shifts + 1) * step)
        for r in range(rows.shape[1]):
            template, least = gallery[rows[t, r]], distances[r, t]
            for start in range(step, last + 1, STARTS * step):
                if shifts:
                    starts = start, min(start + step, last), min(start + 2 * step, last)
                    count_bits(tile, 0, words, template, starts, counts)
                else:
                    count_bits(tile, 0, words, template, (start,), counts)
                for k in range(STARTS if shifts else 1):
                    for lane in range(LANES):
                        differing, common = counts[0, k, lane], counts[1, k, lane]
                        distance = np.float32(differing) / np.float32(divisor or common)
                        closer = (common > 0) & (distance < least[lane])
                        least[lane] = distance if closer else least[lane]
