"""Eigen-patch hallucination, the survey's method."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
from pydantic import Field

import srbench
from srbench import Array, Images, Size
from srbench_sr import patches


class EigenPatch(srbench.LearnedMethod):
    """PCA of the training patches at each position, then re-projection.

    1. Project each small patch on the principal components of the training patches at its place.
    2. Mix the large training patches with the weights that this projection gives the small ones.
    3. Average the overlaps, and re-project until the result shrinks back to the small image.
    """

    name = "eigenpatch"
    citation = (
        "F. Alonso-Fernandez, R. A. Farrugia, J. Bigun, J. Fierrez and E. Gonzalez-Sosa, A Survey "
        "of Super-Resolution in Iris Biometrics with Evaluation of Dictionary-Learning, IEEE "
        "Access, 2019."
    )
    licence = "MIT"

    patch: Annotated[float, Field(gt=0, le=1)] = 0.25
    """A patch's side, as a share of the image's."""
    overlap: Annotated[float, Field(ge=0, lt=1)] = 1 / 3
    variance: Annotated[float, Field(gt=0, le=1)] = 0.99
    """The share of the variance that the components keep."""

    def learn(self, training: srbench.Training) -> srbench.Weights:
        small, large = patches.dictionary(training, training.mirror)
        grid = patches.places(training.small_size, training.size, self.patch, self.overlap)
        arrays: dict[str, Array] = {}
        for k, place in enumerate(grid):
            low, high = patches.cut(small, place.small), patches.cut(large, place.large)
            low_mean, high_mean = low.mean(axis=0), high.mean(axis=0)
            low -= low_mean
            components, variances = _principal_components(low, self.variance)
            # Steps 1 and 2 are linear, so each component has a fixed large counterpart.
            mixes = low @ components / variances
            arrays |= {
                f"{k}.low_mean": low_mean,
                f"{k}.high_mean": high_mean,
                f"{k}.components": components,
                f"{k}.counterparts": mixes.T @ (high - high_mean),
            }
            training.report(k + 1, len(grid))
        record = {"patch": self.patch, "overlap": self.overlap, "blur": training.degradation.blur}
        return srbench.Weights(arrays, record)

    def upscale(self, images: Images, size: Size) -> Array:
        small, record = patches.to_planes(images), self.learned.record
        patches.check_sizes(self.name, self.learned, small.shape[1:], size)
        grid = patches.places(small.shape[1:], size, record["patch"], record["overlap"])
        estimate = patches.stitch(self._hallucinate(small, grid), grid, len(small), size)
        return patches.finish(estimate, small, self.learned, images.shape[3])

    def _hallucinate(self, small: Array, grid: list[patches.Place]) -> Iterator[Array]:
        arrays = self.learned.arrays
        for k, place in enumerate(grid):
            centred = patches.cut(small, place.small) - arrays[f"{k}.low_mean"]
            detail = centred @ arrays[f"{k}.components"] @ arrays[f"{k}.counterparts"]
            yield np.add(detail, arrays[f"{k}.high_mean"], out=detail)


def _principal_components(centred: Array, share: float) -> tuple[Array, Array]:
    """The leading components as columns, and the sum of squares along each."""
    wide = centred.shape[1] > len(centred)  # then the smaller problem is among the samples
    samples = centred.astype(float)
    variances, vectors = np.linalg.eigh(samples @ samples.T if wide else samples.T @ samples)
    variances, vectors = variances[::-1], vectors[:, ::-1]
    needed = np.searchsorted(variances.clip(0).cumsum(), share * variances.sum()) + 1
    kept = min(int(needed), np.count_nonzero(variances > 1e-6 + 1e-9 * variances[0]))
    variances, vectors = variances[:kept], vectors[:, :kept]
    components = samples.T @ vectors / np.sqrt(variances) if wide else vectors
    return components.astype(np.float32), variances.astype(np.float32)


@srbench.hookimpl
def srbench_sr_methods() -> list[type[srbench.SRMethod]]:
    return [EigenPatch]
