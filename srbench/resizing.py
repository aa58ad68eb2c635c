"""MATLAB's `imresize`."""

from functools import lru_cache
from typing import Literal, NamedTuple, TypeAlias

import cv2
import numpy as np

from srbench.arrays import Array, Images, Size
from srbench.jit import compiled

Kernel: TypeAlias = Literal["bicubic", "bilinear", "nearest"]


class Taps(NamedTuple):
    """Output sample i along one axis is the sum over k of weights[i, k] × input[indices[i, k]]."""

    indices: Array
    weights: Array
    scale: float

    def select(self, outputs: Array) -> "Taps":
        return Taps(self.indices[outputs], self.weights[outputs], self.scale)


def resize(images: Array, size: Size, kernel: Kernel = "bicubic", antialias: bool = True) -> Array:
    """Resize (n, height, width, channels) as MATLAB does.

    8-bit input is rounded and clamped after each axis, and floating-point input is not. The result
    is floating-point either way, so that arithmetic on it cannot wrap around.
    """
    if images.ndim != 4:
        raise ValueError(f"resize takes (n, height, width, channels), not {images.shape}")
    rows, columns = (taps(images.shape[1 + k], size[k], kernel, antialias) for k in (0, 1))
    return resample(images, rows, columns).astype(np.result_type(images, np.float32), copy=False)


def resize_bytes(images: Images, size: Size, kernel: Kernel = "bicubic") -> Images:
    """`resize` from uint8 to uint8."""
    return resample(images, *(taps(images.shape[1 + k], size[k], kernel) for k in (0, 1)))


def resize_matrix(length: int, new_length: int, kernel: Kernel = "bicubic") -> Array:
    """The (new_length, length) matrix that resizes one axis."""
    indices, weights, _ = taps(length, new_length, kernel)
    matrix = np.zeros((new_length, length))
    np.add.at(matrix, (np.arange(new_length)[:, None], indices), weights)
    return matrix


@lru_cache(maxsize=256)
def taps(
    length: int,
    new_length: int,
    kernel: Kernel = "bicubic",
    antialias: bool = True,
    scale: float | None = None,
) -> Taps:
    """One axis of a resize. `scale` is for MATLAB's other form, where lengths are rounded up."""
    scale = scale or new_length / length
    squeeze = min(scale, 1) if antialias and kernel != "nearest" else 1
    support = {"bicubic": 4, "bilinear": 2, "nearest": 1}[kernel] / squeeze
    # Counting from 1 with MATLAB's own expression keeps its rounding at exact halves.
    centres = np.arange(1, new_length + 1)[:, None] / scale + 0.5 * (1 - 1 / scale)
    positions = np.floor(centres - support / 2) + np.arange(int(np.ceil(support)) + 2)
    weights = squeeze * _kernel(kernel, squeeze * (centres - positions))
    weights /= weights.sum(axis=1, keepdims=True)
    mirrored = np.concatenate([np.arange(length), np.arange(length)[::-1]])
    indices = mirrored[(positions.astype(int) - 1) % (2 * length)]
    used = weights.any(axis=0)
    return Taps(indices[:, used].astype(np.uint32, "C"), weights[:, used].copy("C"), scale)


def _kernel(kernel: Kernel, offset: Array) -> Array:
    t = np.abs(offset)
    if kernel == "nearest":
        return ((offset >= -0.5) & (offset < 0.5)).astype(float)
    if kernel == "bilinear":
        return np.maximum(1 - t, 0)
    near, far = 1.5 * t**3 - 2.5 * t**2 + 1, -0.5 * t**3 + 2.5 * t**2 - 4 * t + 2
    return np.select([t <= 1, t <= 2], [near, far])


def resample(images: Array, rows: Taps, columns: Taps) -> Array:
    """Apply taps to both axes, the one that shrinks more first. uint8 stays uint8."""
    images = np.ascontiguousarray(images, np.uint8 if images.dtype == np.uint8 else np.float64)
    count, _, _, channels = images.shape
    result = np.empty((count, len(rows.indices), len(columns.indices), channels), images.dtype)
    for image, target in zip(images, result, strict=True):
        # Only the pass down the columns vectorises, so the other is made on the transpose.
        if rows.scale <= columns.scale:
            target[:] = _transposed(_down(_transposed(_down(image, rows)), columns))
        else:
            target[:] = _down(_transposed(_down(_transposed(image), columns)), rows)
    return result


def _transposed(image: Array) -> Array:
    height, width, channels = image.shape
    if channels > 4:  # beyond OpenCV's reach
        return image.transpose(1, 0, 2).copy()
    return cv2.transpose(image).reshape(width, height, channels)


def _down(image: Array, along: Taps) -> Array:
    lines = image.reshape(len(image), -1)
    lines.flags.writeable = False  # so that numba compiles one version, not two
    result = np.empty((len(along.indices), lines.shape[1]), image.dtype)
    mix_lines(lines, along.indices, along.weights, image.dtype == np.uint8, result)
    return result.reshape(-1, *image.shape[1:])


@compiled(nogil=True)
def mix_lines(lines: Array, indices: Array, weights: Array, rounded: bool, out: Array) -> None:
    """out[i] = Σ weights[i, k] × lines[indices[i, k]], in the weights' precision."""
    sums = np.empty(lines.shape[1], weights.dtype)
    for i in range(len(indices)):
        sums[:] = 0.0
        for k in range(indices.shape[1]):
            weight, line = weights[i, k], lines[indices[i, k]]
            for j in range(len(sums)):
                sums[j] += weight * line[j]
        result = out[i]
        if rounded:
            for j in range(len(sums)):
                result[j] = min(max(np.int32(sums[j] + 0.5), np.int32(0)), np.int32(255))
        else:
            for j in range(len(sums)):
                result[j] = sums[j]
