"""The Gaussian scale space, an octave at a time."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import cv2
import numpy as np

from srbench.arrays import Array
from srbench.jit import compiled
from srbench_comparators.sift.floats import WIDTH, loader, store
from srbench_comparators.sift.machine import aligned

LAYERS = 3
"""Steps of scale in an octave."""
SIGMA = 1.6
"""The blur of an octave's first layer."""
BORDER = 5
"""No key point lies this near the edge of an octave."""
_CAMERA_BLUR = 0.5
_STEP = 4 * WIDTH
_BAND = 8  # rows blurred together, so that what they share is read from the nearest cache
_load = loader(_STEP)


class Octave(NamedTuple):
    layers: Array
    """float32 (LAYERS + 3, height, stride). A vector may be read from any pixel on."""
    width: int
    """Columns beyond it hold nothing meaningful."""
    pixel: float
    """The side of a pixel, in the image's pixels."""


def _half_kernel(before: float, after: float) -> Array:
    """From the centre outward, the Gaussian that takes one blur to another."""
    sigma = np.sqrt(after**2 - before**2)
    radius = round(8 * sigma + 1) // 2
    return cv2.getGaussianKernel(2 * radius + 1, sigma, cv2.CV_32F)[radius:, 0]


_BLURS = [2 * _CAMERA_BLUR, *SIGMA * 2 ** (np.arange(LAYERS + 3) / LAYERS)]
_KERNELS = list(map(_half_kernel, _BLURS, _BLURS[1:]))


def octaves(image: Array) -> Iterator[Octave]:
    """The first doubles the image, and each of the rest halves the one before."""
    height, width = 2 * image.shape[0], 2 * image.shape[1]
    pixel, previous = 0.5, None
    while min(height, width) > 2 * BORDER:
        # An odd number of cache lines a row, or a column would crowd into one set of the cache.
        stride = (-(-width // _STEP) * _STEP + WIDTH) | WIDTH
        memory = aligned((LAYERS + 3) * height * stride).view(np.float32)
        layers = memory.reshape(-1, height, stride)
        if previous is None:
            doubled = layers[1]
            cv2.resize(image.astype(np.float32), (width, height), doubled[:, :width])
            _blur(doubled, width, _KERNELS[0], layers[0])
        else:
            layers[0, :, :width] = previous[: 2 * height : 2, : 2 * width : 2]
        for k in range(1, len(layers)):
            _blur(layers[k - 1], width, _KERNELS[k], layers[k])
        yield Octave(layers, width, pixel)
        height, width, pixel, previous = height // 2, width // 2, 2 * pixel, layers[LAYERS]


@compiled()
def _blur(source: Array, width: int, kernel: Array, target: Array) -> None:
    """Down the columns and then along the row, with the image mirrored at its edges."""
    (height, stride), radius = source.shape, len(kernel) - 1
    rows, columns = _mirrored(height, radius), _mirrored(width, radius)
    pitch = WIDTH + stride
    band = aligned(_BAND * pitch).view(np.float32)
    down, across = rows * stride, np.arange(2 * radius + 1)
    for top in range(0, height, _BAND):
        count = min(_BAND, height - top)
        for x in range(0, width, _STEP):
            for y in range(count):
                store(band, y * pitch + WIDTH + x, _weighted(source, x, down, top + y, kernel))
        for first in range(WIDTH, count * pitch, pitch):
            for k in range(radius):
                band[first - radius + k] = band[first + columns[k]]
                band[first + width + k] = band[first + columns[radius + width + k]]
        for y in range(count):
            for x in range(0, width, _STEP):
                total = _weighted(band, y * pitch + WIDTH + x - radius, across, 0, kernel)
                store(target, (top + y) * stride + x, total)


@compiled()
def _mirrored(length: int, margin: int) -> Array:
    """The indices from `-margin` to `length + margin`, folded back into `range(length)`."""
    indices = np.empty(length + 2 * margin, np.intp)
    for k in range(len(indices)):
        indices[k] = length - 1 - abs((k - margin) % (2 * length - 2) - (length - 1))
    return indices


@compiled(forceinline=True)
def _weighted(source: Array, at: int, offsets: Array, first: int, kernel: Array) -> Any:
    """Convolve the vectors that lie at `offsets[first:]` from `at`."""
    centre = first + len(kernel) - 1
    total = kernel[0] * _load(source, at + offsets[centre])
    for k in range(1, len(kernel)):
        before, after = offsets[np.uintp(centre - k)], offsets[np.uintp(centre + k)]
        total = total + kernel[k] * (_load(source, at + before) + _load(source, at + after))
    return total
