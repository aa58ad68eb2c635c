"""Histogram equalisation by tiles, as USIT does it: CLAHE with no clip limit."""

import numpy as np

from srbench.arrays import Array
from srbench.jit import compiled


def equalise(textures: Array, tile_width: int, tile_height: int) -> Array:
    """Equalise uint8 (n, height, width), blending the tables of the four nearest tiles."""
    textures = np.require(textures, np.uint8, ["C", "W"])
    _, height, width = textures.shape
    blends = *_blend(height, tile_height), *_blend(width, tile_width)
    return _equalise(textures, tile_height, tile_width, *blends)


def _blend(length: int, tile: int) -> tuple[Array, Array]:
    """For each position, the tile anchored at or before it, and the weight of the next."""
    position, last = np.arange(length), (length - 1) // tile
    before = np.clip((position - tile // 2) // tile, 0, last)
    anchor = tile // 2 + before * tile
    blended = (position >= anchor) & (before < last)
    weight = blended * (position - anchor) / np.clip(length - anchor, 1, tile)
    return before.astype(np.uint32), weight


@compiled(error_model="numpy")
def _equalise(
    textures: Array,
    tile_height: int,
    tile_width: int,
    above: Array,
    downward: Array,
    left: Array,
    rightward: Array,
) -> Array:
    count, height, width = textures.shape
    down, across = -(-height // tile_height), -(-width // tile_width)
    tables = np.zeros((down + 1, across + 1, 256))  # the spare row and column have no weight
    histogram = np.empty(256, np.int32)
    equalised = np.empty(textures.shape, np.uint8)
    for k in range(count):
        for i in range(down):
            for j in range(across):
                top, start = i * tile_height, j * tile_width
                tile = textures[k, top : top + tile_height, start : start + tile_width]
                histogram[:] = 0
                for y in range(tile.shape[0]):
                    for x in range(tile.shape[1]):
                        histogram[tile[y, x]] += 1
                total = 0
                for grey in range(256):
                    total += histogram[grey]
                    tables[i, j, grey] = np.rint(255 * total / tile.size)
        for y in range(height):
            upper, lower, v = tables[above[y]], tables[above[y] + 1], downward[y]
            for x in range(width):
                grey, j, u = textures[k, y, x], left[x], rightward[x]
                value = (1 - u) * upper[j, grey] + u * upper[j + 1, grey]
                if v:
                    value += v * ((1 - u) * lower[j, grey] + u * lower[j + 1, grey] - value)
                equalised[k, y, x] = np.uint8(np.rint(value))
    return equalised
