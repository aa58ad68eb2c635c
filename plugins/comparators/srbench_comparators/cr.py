"""Rathgeb and Uhl's iris code of pixel paths, as USIT 2.2 computes it."""

import cv2
import numpy as np

import srbench
from srbench.arrays import Array
from srbench.bits import Code, Shifts
from srbench.iris.equalise import equalise
from srbench.jit import compiled
from srbench_comparators._texture import TextureComparator


class IntensityPaths(TextureComparator):
    """Paths of the brightest and darkest pixels (Rathgeb and Uhl).

    1. Unwrap to 64×512, blur, and equalise by tiles.
    2. In each strip of three rows, trace the brightest and the darkest path from left to right.
    3. Join the paths' levels into one sequence, and smooth away its small peaks.
    4. Two bits code a level: 43,008 bits with no mask, rotated as one string.
    """

    name = "cr"
    citation = (
        "C. Rathgeb and A. Uhl, Secure Iris Recognition Based on Local Intensity Variations, "
        "ICIAR 2010"
    )

    shifts: Shifts = 16

    def texture_code(self, textures: Array, usable: Array) -> Code:
        blurred = np.empty(textures.shape, np.uint8)
        for texture, target in zip(textures, blurred, strict=True):
            cv2.GaussianBlur(texture, (3, 3), 0, dst=target)
        levels = _levels(equalise(blurred, 64, 32))
        return Code(np.hstack([levels == 2, levels >= 1])[:, None])


@compiled()
def _levels(textures: Array) -> Array:
    count, height, width = textures.shape
    strips = height // 3
    paths = np.empty((count, 2 * strips * width), np.uint8)
    for k in range(count):
        for path in range(2 * strips):
            top, negative = 3 * (path % strips), 255 * (path // strips)
            _trace(textures[k, top : top + 3], negative, paths[k, path * width :][:width])
        _smooth(paths[k])
    return paths


@compiled()
def _trace(strip: Array, negative: int, path: Array) -> None:
    # First the move from each of the three levels, two bits each: that loop is vectorised.
    for x in range(len(path)):
        a, b = np.uint8(strip[0, x] ^ negative), np.uint8(strip[1, x] ^ negative)
        c = np.uint8(strip[2, x] ^ negative)
        from_middle = 1 - ((a > b) & (a > c)) + ((c > a) & (c > b))
        path[x] = (b > a) + 4 * from_middle + 16 * (2 - (b > c))
    level = path[0] = 1
    for x in range(1, len(path)):
        level = path[x] = (path[x] >> 2 * level) & 3


@compiled()
def _smooth(levels: Array) -> None:
    """Two passes, in place, so that each step sees the changes before it."""
    a, b = levels[0], levels[1]
    for i in range(1, len(levels) - 1):
        c = levels[i + 1]
        a, b = c if a == c else b, c
        levels[i] = a
    a, b, c, d = levels[0], levels[1], levels[2], levels[3]
    for i in range(2, len(levels) - 2):
        e = levels[i + 2]
        a, b, c, d = (e, e, e, e) if a == e else (b, c, d, e)
        levels[i - 1] = a
    levels[-3], levels[-2] = b, c


@srbench.hookimpl
def srbench_comparators() -> list[type[srbench.Comparator]]:
    return [IntensityPaths]
