"""IrisSR's generator: gated blocks at the small image's resolution, then re-projection."""

from functools import lru_cache

import torch
from torch import Tensor, nn
from torch.nn import functional

from srbench.arrays import Size
from srbench.nn.blocks import conv, zeroed
from srbench.nn.generator import DETAIL_GAIN, MAX_SHUFFLE
from srbench.nn.recipe import Shape
from srbench.nn.resizing import bicubic
from srbench.nn.runtime import full_precision
from srbench.reprojection import reprojection_matrices

PLACES = 15
"""The side of the position embedding, which is resized to the image."""
PLACE_GAIN = 3
PRODUCT_LIMIT = 4
"""Seldom reached. Without it each block squares an outlier, until it overflows."""


class GatedBlock(nn.Module):
    """One filter scales another, so the filtering can depend on where the edges lie."""

    def __init__(self, width: int, gate_kernel: int) -> None:
        super().__init__()
        self.gate, self.value = conv(width, width, gate_kernel), conv(width, width)
        self.merge = zeroed(conv(width, width, 1))

    def forward(self, features: Tensor) -> Tensor:
        product = functional.silu(self.gate(features)) * self.value(features)
        bounded = functional.hardtanh(product, -PRODUCT_LIMIT, PRODUCT_LIMIT, not self.training)
        return features + self.merge(bounded)


class Member(nn.Module):
    """Enlarges by a whole factor. Untrained, it gives the re-projected bicubic enlargement."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shuffle = min(shape.scale, MAX_SHUFFLE)
        self.head = conv(shape.channels, shape.width, 5)
        self.places = None
        if shape.variant.get("places"):
            self.places = nn.Parameter(torch.zeros(1, shape.width, PLACES, PLACES))
        kernel = 1 if shape.variant.get("light") else 3
        self.trunk = nn.Sequential(*(GatedBlock(shape.width, kernel) for _ in range(shape.blocks)))
        self.tail = zeroed(conv(shape.width, shape.channels * self.shuffle**2))
        # Takes blur, noise or lashes out of the small image before the output is fitted to it.
        self.cleaner = zeroed(conv(shape.width, shape.channels, 1))

    def forward(self, small: Tensor) -> Tensor:
        centred = (small * 255 - 128) / 64  # grey levels stay exact in bfloat16
        features = self.head(centred).contiguous(memory_format=torch.channels_last)
        if self.places is not None:
            places = PLACE_GAIN * bicubic(self.places, (small.shape[2], small.shape[3]))
            features = features + places.to(features.dtype, memory_format=torch.channels_last)
        features = self.trunk(features)
        detail = functional.pixel_shuffle(self.tail(features).contiguous(), self.shuffle)
        if self.training or any(part.any() for part in self.cleaner.parameters()):
            small = small + DETAIL_GAIN * self.cleaner(features).float()
        # In float64 the rounding does not depend on an image's place in the batch.
        exact = torch.float32 if self.training else torch.float64
        return _reproject(DETAIL_GAIN * detail.float(), small, exact)


class IrisGenerator(nn.Module):
    """The mean of `shape.groups` members, which each train on their own part of a batch.

    `shape.variant` switches on "light", 1×1 gates; "places", the position embedding; and "mirror",
    averaging with the result for the mirrored image.
    """

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.members = nn.ModuleList(Member(shape) for _ in range(shape.groups))
        self.mirror = bool(shape.variant.get("mirror"))

    def forward(self, small: Tensor, size: Size) -> Tensor:
        if self.training:
            parts = zip(self.members, small.chunk(len(self.members)), strict=True)
            return bicubic(torch.cat([member(part) for member, part in parts]), size)
        results = [member(small) for member in self.members]
        if self.mirror:
            results += [member(small.flip(3)).flip(3) for member in self.members]
        return bicubic(sum(results[1:], results[0]) / len(results), size)


def _reproject(estimates: Tensor, small: Tensor, dtype: torch.dtype) -> Tensor:
    (shrink_rows, lift_rows), (shrink_columns, lift_columns) = (
        _matrices(estimates.shape[axis], small.shape[axis], dtype, small.device) for axis in (2, 3)
    )
    with full_precision(small):
        residual = small - shrink_rows @ (estimates.to(dtype) @ shrink_columns.T)
        return estimates + (lift_rows @ residual @ lift_columns.T).float()


@lru_cache(maxsize=32)
def _matrices(
    length: int, small_length: int, dtype: torch.dtype, device: torch.device
) -> list[Tensor]:
    matrices = reprojection_matrices(length, small_length)
    return [torch.tensor(matrix, dtype=dtype, device=device) for matrix in matrices]
