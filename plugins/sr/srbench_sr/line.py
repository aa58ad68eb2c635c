"""Locality-constrained iterative neighbour embedding (LINE)."""

from collections.abc import Iterator
from functools import cached_property, partial
from typing import Annotated, Any

import numpy as np
from pydantic import Field

import srbench
from srbench import Array, Images, Size
from srbench.resizing import resize_bytes
from srbench_sr import patches
from srbench_sr.neighbours import Search, embedding_weights, mixed

SEARCH_SIDE = 60
"""Large patches are compared on images of about this side, which is enough to rank them."""
MAX_DIMENSIONS = 48
"""A small patch with more pixels is described by this many principal components."""


class Line(srbench.LearnedMethod):
    """Rebuilds each patch from its nearest training patches, and repeats with better neighbours.

    1. Find the training patches at the same place that are nearest to the small patch.
    2. Find weights, summing to one, that rebuild it; a far neighbour's weight costs more.
    3. Mix the large patches by these weights. Find the neighbours of that estimate, and go to 2.
    4. Average the overlaps, and re-project.
    """

    name = "line"
    citation = (
        "Iterative neighbour embedding of local patches, reference 41 of F. Alonso-Fernandez et "
        "al., A Survey of Super-Resolution in Iris Biometrics with Evaluation of "
        "Dictionary-Learning, 2019."
    )
    licence = "MIT"

    patch: Annotated[float, Field(gt=0, le=1)] = 0.25
    overlap: Annotated[float, Field(ge=0, lt=1)] = 1 / 3
    neighbours: Annotated[int, Field(ge=1)] = 150
    locality: Annotated[float, Field(gt=0)] = 0.1
    """How much a weight costs, per unit of its neighbour's mean squared distance."""
    rounds: Annotated[int, Field(ge=0, le=50)] = 2
    """How often neighbours are found again."""

    def fit(self, training: srbench.Training) -> None:
        vars(self).pop("_places", None)
        super().fit(training)

    def learn(self, training: srbench.Training) -> srbench.Weights:
        small, large = patches.dictionary(training, mirror=True)
        zoom = max(SEARCH_SIDE // max(training.small_size), 1)
        medium = resize_bytes(large[..., None], (small.shape[1] * zoom, small.shape[2] * zoom))
        arrays = {"small": small, "medium": medium[..., 0], "large": large}
        return srbench.Weights(arrays, {"blur": training.degradation.blur})

    def upscale(self, images: Images, size: Size) -> Array:
        small = patches.to_planes(images)
        patches.check_sizes(self.name, self.learned, small.shape[1:], size)
        grid = patches.places(small.shape[1:], size, self.patch, self.overlap)
        estimate = patches.stitch(self._hallucinate(small, grid), grid, len(small), size)
        return patches.finish(estimate, small, self.learned, images.shape[3])

    def _hallucinate(self, small: Array, grid: list[patches.Place]) -> Iterator[Array]:
        known = self.learned.arrays
        count = min(self.neighbours, len(known["small"]))
        for place, (medium_place, axes) in zip(grid, self._places, strict=True):
            low, queries = (
                patches.cut(planes, place.small, float) @ axes for planes in (known["small"], small)
            )
            pixels, medium = len(axes), patches.cut(known["medium"], medium_place, np.uint8)
            embed = partial(embedding_weights, low, queries)
            nearest, squares = Search(low).nearest(queries, count)
            weights = embed(nearest, self._costs(squares / pixels, pixels))
            search = Search(medium)
            for _ in range(self.rounds):
                nearest, squares = search.nearest(mixed(medium, nearest, weights), count)
                weights = embed(nearest, self._costs(squares / medium.shape[1], pixels))
            yield mixed(patches.cut(known["large"], place.large, np.uint8), nearest, weights)

    def _costs(self, mean_squares: Array, pixels: int) -> Array:
        return self.locality * pixels * (mean_squares + 0.01)

    @cached_property
    def _places(self) -> list[tuple[tuple[slice, slice], Array]]:
        """Where each medium patch lies, and the axes that describe the small ones there."""
        small, medium = self.learned.arrays["small"], self.learned.arrays["medium"]
        grid = patches.places(small.shape[1:], medium.shape[1:], self.patch, self.overlap)
        return [(at.large, _main_axes(patches.cut(small, at.small, float))) for at in grid]

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "_places"}


def _main_axes(rows: Array) -> Array:
    from scipy.linalg import eigh

    pixels = rows.shape[1]
    if pixels <= MAX_DIMENSIONS:
        return np.eye(pixels)
    centred = rows - rows.mean(axis=0)
    return eigh(centred.T @ centred, subset_by_index=(pixels - MAX_DIMENSIONS, pixels - 1))[1]


@srbench.hookimpl
def srbench_sr_methods() -> list[type[srbench.SRMethod]]:
    return [Line]
