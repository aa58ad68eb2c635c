"""Enlarging images with a generator, in bounded memory."""

import math
from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np
import torch
from torch import nn

from srbench.arrays import Array, Images, Size, through_channels
from srbench.nn.recipe import Shape, whole_ratio
from srbench.nn.runtime import Runtime
from srbench.resizing import resize

CHUNK_PIXELS = 4096
"""Small pixels in one call: enough to hide its overhead, and few enough to stay in the cache."""
TILE_SIDE = 1024
"""In enlarged pixels. An image of a larger area is enlarged in overlapping tiles."""
TILE_MARGIN = 16


@dataclass(frozen=True)
class Enlarger:
    generator: nn.Module
    shape: Shape
    runtime: Runtime

    def __call__(self, images: Images, size: Size) -> Array:
        """As `SRMethod.upscale`, for either number of channels."""
        return through_channels(self.shape.channels, partial(self._enlarge, size=size), images)

    def _enlarge(self, images: Images, size: Size) -> Array:
        _, height, width, _ = images.shape
        ratio = whole_ratio((height, width), size)
        side = max(TILE_SIDE // max(ratio, self.shape.scale), 4 * TILE_MARGIN)
        with torch.no_grad(), self.runtime.repeatable(), self.runtime.autocast():
            if height * width <= side**2 and max(height, width) <= 2 * side:
                return self._whole(images, size)
            tiled = self._tiled(images, ratio, side - 2 * TILE_MARGIN)
        return tiled if tiled.shape[1:3] == tuple(size) else resize(tiled, size)

    def _whole(self, images: Images, size: Size) -> Array:
        n, height, width, channels = images.shape
        count = min(math.ceil(CHUNK_PIXELS / (height * width)), 16)
        result = np.empty((n, *size, channels), np.float32)
        # Kernels are chosen by the batch's size and round differently, so every chunk is full.
        chunk = np.zeros((count, height, width, channels), np.uint8)
        for start in range(0, n, count):
            part = result[start : start + count]
            chunk[: len(part)] = images[start : start + count]
            restored = self.generator(self.runtime.tensor(chunk), size)[: len(part)]
            np.multiply(restored.permute(0, 2, 3, 1).cpu().numpy(), 255, out=part)
        return result

    def _tiled(self, images: Images, ratio: int, stride: int) -> Array:
        n, height, width, channels = images.shape
        result = np.empty((n, height * ratio, width * ratio, channels), np.float32)
        for top, left in product(range(0, height, stride), range(0, width, stride)):
            above, before = min(top, TILE_MARGIN), min(left, TILE_MARGIN)
            reach = stride + TILE_MARGIN
            tile = images[:, top - above : top + reach, left - before : left + reach]
            enlarged = self._whole(tile, (tile.shape[1] * ratio, tile.shape[2] * ratio))
            core = np.s_[:, : stride * ratio, : stride * ratio]
            inner = enlarged[:, above * ratio :, before * ratio :]
            result[:, top * ratio :, left * ratio :][core] = inner[core]
        return result
