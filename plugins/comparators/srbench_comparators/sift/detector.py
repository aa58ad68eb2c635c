"""Lowe's SIFT with OpenCV's conventions, so that it finds the points that `cv2.SIFT` does."""

import numpy as np

from srbench.arrays import Array
from srbench_comparators.sift.descriptors import LENGTH, describe
from srbench_comparators.sift.extrema import find_points
from srbench_comparators.sift.octaves import octaves
from srbench_comparators.sift.orientations import orient


def detect(image: Array, mask: Array, contrast: float) -> tuple[Array, Array]:
    """The (x, y) and descriptors of a grey image's key points within a mask, strongest first."""
    found = [(np.empty(0), np.empty(0), np.empty(0), np.empty((0, LENGTH), np.uint8))]
    for octave in octaves(image):
        points = orient(octave, find_points(octave, mask, contrast))
        x, y = points["x"] * octave.pixel, points["y"] * octave.pixel
        found.append((x, y, points["response"], describe(octave, points)))
    x, y, responses, descriptors = map(np.concatenate, zip(*found, strict=True))
    order = np.argsort(-responses, kind="stable")
    return np.column_stack([x, y])[order], descriptors[order]
