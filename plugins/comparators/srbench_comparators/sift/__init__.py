"""Iris recognition by SIFT key points, after Alonso-Fernandez et al.

`detector` finds key points: `octaves`, `extrema`, `orientations` and `descriptors` are its steps.
`matching` scores pairs of them, through `ratio`, `sketch`, `nearest` and `scan`.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import Annotated

import numpy as np
from pydantic import Field

import srbench
from srbench.arrays import Array, Images, to_grey
from srbench.iris import Eye
from srbench.iris.unwrap import featureless, unwrap_masek
from srbench_comparators.sift.detector import detect
from srbench_comparators.sift.matching import KeyPoints, Tolerances, score_pairs

REFERENCE_RADIUS = 105
WINDOW = 1.25
"""How far from the iris's centre the detector looks, in radii."""
MOST_POINTS = 4096
BLOCK = 512
"""Templates are copied for matching, so `compare` takes at most this many a side at a time."""

Templates = list[KeyPoints | None]


class Sift(srbench.Comparator):
    """SIFT key points of the iris ring, with false matches trimmed (Alonso-Fernandez et al.).

    1. Find key points between the circles, with a very low contrast threshold.
    2. Match each enrolled point to its nearest query point, if that passes Lowe's ratio test.
    3. With the images side by side, keep the largest set of matches that agree with one of them
       in angle and length.
    4. The score is their number over the mean number of key points. It is not symmetric.
    """

    name = "sift"
    modality = "iris"
    citation = (
        "F. Alonso-Fernandez, P. Tome-Gonzalez, V. Ruiz-Albacete and J. Ortega-Garcia, Iris "
        "Recognition Based on SIFT Features, IEEE BIdS 2009"
    )
    licence = "MIT"

    contrast: Annotated[float, Field(ge=0)] = 0.00294
    """OpenCV's `contrastThreshold`: three levels an octave times 0.25/255."""
    ratio: Annotated[float, Field(gt=0, le=1)] = 0.76
    angle: Annotated[float, Field(gt=0)] = 18
    """Tolerance in degrees."""
    length: Annotated[float, Field(gt=0)] = 14
    """Tolerance in pixels, for an iris of radius 105."""

    def encode(self, images: Images, regions: Sequence[Eye]) -> Templates:
        failed = featureless(*unwrap_masek(images, regions))
        return [
            None if fails else self._key_points(image, eye)
            for image, eye, fails in zip(to_grey(images), regions, failed, strict=True)
        ]

    def _key_points(self, image: Array, eye: Eye) -> KeyPoints:
        centre, reach = np.array(eye.iris[:2]), WINDOW * eye.iris.r
        corners = np.clip([centre - reach, centre + reach + 1], 0, None).astype(int)
        (left, top), (right, bottom) = corners
        window = image[top:bottom, left:right]
        eye = replace(eye, upper_eyelid=None, lower_eyelid=None).moved(1, -left, -top)
        positions, descriptors = detect(window, eye.mask(window.shape), float(self.contrast))
        positions = (positions[:MOST_POINTS] - eye.centre) * REFERENCE_RADIUS / eye.iris.r
        return KeyPoints(positions, descriptors[:MOST_POINTS].copy())

    def compare(self, gallery: Templates, probes: Templates) -> Array:
        scores = np.empty((len(gallery), len(probes)), np.float32)
        for top, left in product(range(0, len(gallery), BLOCK), range(0, len(probes), BLOCK)):
            rows, columns = slice(top, top + BLOCK), slice(left, left + BLOCK)
            block = scores[rows, columns]
            pairs = np.indices(block.shape).reshape(2, -1)
            block[:] = self.compare_pairs(gallery[rows], probes[columns], *pairs).reshape(
                block.shape
            )
        return scores

    def compare_pairs(
        self, gallery: Templates, probes: Templates, rows: Array, columns: Array
    ) -> Array:
        templates = [template for template in (*gallery, *probes) if template is not None]
        encoded = np.array([template is not None for template in (*gallery, *probes)], bool)
        numbers = np.where(encoded, np.cumsum(encoded) - 1, -1)
        enrolled, queries = numbers[: len(gallery)][rows], numbers[len(gallery) :][columns]
        possible = (enrolled >= 0) & (queries >= 0)
        tolerances = Tolerances(float(self.ratio), np.radians(self.angle), float(self.length))
        scores = np.full(len(rows), np.nan, np.float32)
        if possible.any():
            scores[possible] = score_pairs(
                templates, enrolled[possible], queries[possible], tolerances
            )
        return scores


@srbench.hookimpl
def srbench_comparators() -> list[type[srbench.Comparator]]:
    return [Sift]
