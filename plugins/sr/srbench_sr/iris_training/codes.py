"""A differentiable iris code, at half the log-Gabor comparator's resolution."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from srbench.arrays import Array, Size
from srbench.iris.eye import Eye
from srbench.nn.resizing import bicubic
from srbench.nn.runtime import Runtime
from srbench.nn.views import View
from srbench.plugin.training import Training
from srbench_comparators.lg import log_gabor

ROWS, COLUMNS, WAVELENGTH, SHIFTS = 12, 120, 9, 5
MOST_MATES, MOST_STRANGERS, STRANGERS_A_STEP = 12, 1024, 256
OWN_WEIGHT = 0.5
"""Of an image's own code, among those of its eye's other images."""


def ring(eye: Eye, size: Size) -> tuple[Array, Array]:
    """(ROWS, COLUMNS) points (x, y, 1) between the two circles, and which of them show iris."""
    rays = np.exp(2j * np.pi * np.arange(COLUMNS) / COLUMNS)
    inner, outer = (complex(x, y) + radius * rays for x, y, radius in (eye.pupil, eye.iris))
    points = inner + np.linspace(1 / 21, 20 / 21, ROWS)[:, None] * (outer - inner)
    rows = points.imag.round().clip(0, size[0] - 1).astype(int)
    columns = points.real.round().clip(0, size[1] - 1).astype(int)
    homogeneous = np.stack([points.real, points.imag, np.ones(points.shape)], -1)
    return homogeneous.astype(np.float32), eye.mask(size)[rows, columns]


@dataclass(frozen=True)
class Rings:
    """Where to sample the irises of a batch of views, whatever size these are resized to."""

    grid: Tensor
    usable: Tensor
    """(n, 1, ROWS, COLUMNS), 0 or 1."""

    def respond(self, images: Tensor) -> Tensor:
        """(n, 2, ROWS, COLUMNS): the real and imaginary log-Gabor responses, 0 where unusable."""
        samples = (_sampled if images.is_cpu else _sampled_densely)(images.mean(1), self.grid)
        centred = (samples - self.mean(samples)) * self.usable
        return centred @ _filters(images.device) * self.usable

    def mean(self, values: Tensor) -> Tensor:
        """Of each image's usable values."""
        total = (values * self.usable).mean((1, 2, 3), keepdim=True)
        return total / self.usable.mean((2, 3), keepdim=True).clamp_min(0.01)


def _sampled(planes: Tensor, grid: Tensor) -> Tensor:
    return functional.grid_sample(planes[:, None], grid, padding_mode="border", align_corners=False)


def _sampled_densely(planes: Tensor, grid: Tensor) -> Tensor:
    """The same by matrices, since on a GPU `grid_sample` sums gradients in no fixed order."""

    def weights(axis: int, length: int) -> Tensor:
        places = (((grid[..., axis].flatten(1) + 1) * length - 1) / 2).clamp(0, length - 1)
        return (1 - (places[..., None] - torch.arange(length, device=grid.device)).abs()).relu()

    lines = weights(1, planes.shape[1]) @ planes
    return (lines * weights(0, planes.shape[2])).sum(2).view(-1, 1, *grid.shape[1:3])


@cache
def _filters(device: torch.device) -> Tensor:
    responses = log_gabor(np.eye(COLUMNS), WAVELENGTH)
    return torch.tensor(np.stack([responses.real, responses.imag]), device=device).float()


@dataclass(frozen=True)
class Rivals:
    """The codes that a batch is scored against."""

    mates: Tensor
    """For each image, the consensus of its eye."""
    strangers: Tensor
    foreign: Tensor
    """(images, strangers): whether the two are of different eyes."""


class Gallery:
    """The codes of the training originals: ±1, and 0 where hidden. Each is made when first used."""

    def __init__(self, training: Training, indices: Array, runtime: Runtime) -> None:
        self.training, self.runtime = training, runtime
        self.pool = np.random.default_rng(0).permutation(indices)[:MOST_STRANGERS]
        self.identities = np.unique(training.identities, return_inverse=True)[1]
        self.images_of = defaultdict(list)
        for index in indices:
            self.images_of[self.identities[index]].append(index)
        self.ring = lru_cache(4096)(lambda index: ring(training.regions[index], training.size))
        self.code, self.consensus = lru_cache(4096)(self._code), lru_cache(4096)(self._consensus)

    def rings(self, indices: Array, views: list[View]) -> Rings:
        points, visible = map(np.stack, zip(*map(self.ring, indices), strict=True))
        height, width = views[0].size
        to_grid = np.array([[2 / width, 0, 1 / width - 1], [0, 2 / height, 1 / height - 1]])
        transforms = np.stack([(to_grid @ view.transform).T for view in views], dtype=np.float32)
        grid = (points.reshape(len(views), -1, 3) @ transforms).reshape(-1, ROWS, COLUMNS, 2)
        inside = np.abs(grid) < 1
        usable = (visible & inside[..., 0] & inside[..., 1])[:, None].astype(np.float32)
        return Rings(*(torch.from_numpy(a).to(self.runtime.device) for a in (grid, usable)))

    def rivals(self, indices: Array, random: np.random.Generator) -> Rivals:
        start = random.integers(max(len(self.pool) - STRANGERS_A_STEP, 0) + 1)
        part = slice(start, start + STRANGERS_A_STEP)
        foreign = self.identities[indices, None] != self.identities[self.pool[part]]
        mates = torch.stack([self.consensus(index) for index in indices])
        return Rivals(mates, self._pool_codes[part], torch.tensor(foreign, device=mates.device))

    @cached_property
    def _pool_codes(self) -> Tensor:
        return torch.stack([self.code(index) for index in self.pool])

    def _code(self, index: int) -> Tensor:
        image, (height, width) = self.training.originals[index], self.training.size
        # Point samples of the full image would alias.
        reduced = bicubic(self.runtime.tensor(image[None]), (-(-height // 4), -(-width // 4)))
        return self.rings(np.array([index]), [View(image)]).respond(reduced)[0].sign()

    def _consensus(self, index: int) -> Tensor:
        """The mean code of an image's eye, each code turned to fit this image's best."""
        own = self.code(index)
        mates = [i for i in self.images_of[self.identities[index]] if i != index]
        total, count = OWN_WEIGHT * own, OWN_WEIGHT * own.abs()
        for mate in mates[:MOST_MATES]:
            turned = torch.stack([self.code(mate).roll(k, -1) for k in range(-SHIFTS, SHIFTS + 1)])
            best = turned[(turned * own).sum((1, 2, 3)).argmax()]
            total, count = total + best, count + best.abs()
        return total / count.clamp_min(OWN_WEIGHT)
