"""MATLAB's bicubic resize of tensors, in float32 and with a gradient.

Each axis is a product with a matrix of a few entries a row. On the CPU a kernel that skips the
zeros is several times as fast as a dense product, and rounds alike wherever an image is in a batch.
"""

from functools import lru_cache
from typing import Any

import numpy as np
import torch
from torch import Tensor

from srbench.arrays import Array, Size
from srbench.jit import compiled
from srbench.nn.runtime import full_precision
from srbench.resizing import resize_matrix


def bicubic(images: Tensor, size: Size) -> Tensor:
    """Resize (n, channels, h, w) to (n, channels, *size)."""
    images, old = images.float(), (images.shape[2], images.shape[3])
    if old == tuple(size):
        return images
    if images.is_cpu:
        return _SparseResize.apply(images, old, size, False)
    rows, columns = (_dense(*lengths, images.device) for lengths in zip(old, size, strict=True))
    with full_precision(images):
        return rows @ images @ columns.T


@lru_cache(maxsize=32)
def _dense(length: int, new_length: int, device: torch.device) -> Tensor:
    return torch.tensor(resize_matrix(length, new_length), dtype=torch.float32, device=device)


@lru_cache(maxsize=64)
def _sparse(length: int, new_length: int, transposed: bool) -> tuple[Array, Array, Array]:
    """Where each row's entries start, their columns, and their values."""
    matrix = resize_matrix(length, new_length)
    matrix = matrix.T if transposed else matrix
    rows, columns = np.nonzero(matrix)
    starts = np.searchsorted(rows, np.arange(len(matrix) + 1))
    return starts, columns.copy(), matrix[rows, columns].astype(np.float32)


class _SparseResize(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, images: Tensor, old: Size, new: Size, transposed: bool) -> Tensor:
        context.adjoint = old, new, not transposed
        rows, columns = (_sparse(*lengths, transposed) for lengths in zip(old, new, strict=True))
        result = images.new_empty(*images.shape[:2], *(old if transposed else new))
        planes = images.detach().flatten(0, 1).contiguous()
        _resize_planes(planes.numpy(), rows, columns, result.flatten(0, 1).numpy())
        return result

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        return _SparseResize.apply(gradient, *context.adjoint), None, None, None


@compiled(nogil=True)
def _resize_planes(
    planes: Array, rows: tuple[Array, ...], columns: tuple[Array, ...], out: Array
) -> None:
    (_, height, width), new_width = planes.shape, out.shape[2]
    turned = np.empty((width, height), np.float32)
    widened = np.empty((new_width, height), np.float32)
    upright = np.empty((height, new_width), np.float32)
    for index in range(len(planes)):
        _transpose(planes[index], turned)
        _mix_rows(turned, columns, widened)
        _transpose(widened, upright)
        _mix_rows(upright, rows, out[index])


@compiled(nogil=True)
def _transpose(plane: Array, out: Array) -> None:
    for i in range(out.shape[0]):
        for j in range(out.shape[1]):
            out[i, j] = plane[j, i]


@compiled(nogil=True)
def _mix_rows(plane: Array, matrix: tuple[Array, ...], out: Array) -> None:
    starts, sources, weights = matrix
    for i in range(len(out)):
        row = out[i]
        row[:] = 0
        for k in range(starts[i], starts[i + 1]):
            weight, source = weights[k], plane[sources[k]]
            for j in range(len(row)):
                row[j] += weight * source[j]
