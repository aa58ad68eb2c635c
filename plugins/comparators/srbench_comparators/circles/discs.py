"""Dark discs of any size, as candidates for the pupil."""

from collections.abc import Iterable

import cv2
import numpy as np

from srbench.arrays import Array
from srbench.iris.eye import Circle
from srbench.jit import compiled
from srbench_comparators.circles.pyramid import Pyramid

RADII = 4.5 * 2 ** (np.arange(4) / 4)  # one octave; the pyramid gives the others
MARGIN = 8
ANGLES = np.arange(16) * np.pi / 8
DIRECTIONS = np.array([np.cos(ANGLES), np.sin(ANGLES)], np.float32).T.copy()
RIMS = np.rint(RADII[:, None, None] * DIRECTIONS).astype(np.int64) + MARGIN
LARGEST_LEVEL = 500_000  # pixels
HALF_EDGE = 0.05  # the slope of log brightness, per pixel, that counts for half an edge
LEAST_SCORE = 0.2
CANDIDATES = 5


def dark_discs(pyramid: Pyramid) -> list[Circle]:
    """The likeliest few, best first."""
    found = [
        (score, disc.moved(pixel, 0, 0))
        for pixel, level in pyramid.levels.items()
        if pixel > 1 and level.size <= LARGEST_LEVEL
        for score, disc in _discs_in(level)
    ]
    return distinct(disc for _, disc in sorted(found, reverse=True))[:CANDIDATES]


def distinct(circles: Iterable[Circle]) -> list[Circle]:
    """Without those that nearly repeat an earlier one."""
    kept: list[Circle] = []
    for circle in circles:
        if not any(_alike(circle, other) for other in kept):
            kept.append(circle)
    return kept


def _alike(one: Circle, other: Circle) -> bool:
    return max(abs(a - b) for a, b in zip(one, other, strict=True)) < 0.3 * max(one.r, other.r)


def _discs_in(level: Array) -> list[tuple[float, Circle]]:
    square = np.ones((3, 3), np.uint8)
    unlit = cv2.morphologyEx(level, cv2.MORPH_OPEN, square)  # without reflections
    padded = cv2.copyMakeBorder(unlit, MARGIN, MARGIN, MARGIN, MARGIN, cv2.BORDER_REPLICATE)
    brightness = np.log(padded + np.float32(0.1))
    dx, dy = (cv2.Scharr(brightness, -1, k, 1 - k, scale=1 / 32) for k in (1, 0))
    votes = np.zeros((len(RADII), *level.shape), np.float32)
    _vote(dx, dy, votes)
    darkness = 1 - np.float32(0.7) * np.minimum(cv2.blur(unlit, (5, 5)), 1)
    scores = votes.max(0) * darkness / len(ANGLES)
    rows, columns = np.nonzero((scores > LEAST_SCORE) & (scores == cv2.dilate(scores, square)))
    strongest = np.argsort(-scores[rows, columns])[:CANDIDATES]
    return [
        (float(scores[y, x]), Circle(float(x), float(y), float(RADII[votes[:, y, x].argmax()])))
        for y, x in zip(rows[strongest], columns[strongest], strict=True)
    ]


@compiled(nogil=True, fastmath=True, error_model="numpy")
def _vote(dx: Array, dy: Array, votes: Array) -> None:
    """For every centre and radius, count the directions in which the rim brightens outward."""
    outward = np.empty_like(dx)
    for k in range(len(DIRECTIONS)):
        cos, sin = DIRECTIONS[k, 0], DIRECTIONS[k, 1]
        for y in range(dx.shape[0]):
            for x in range(dx.shape[1]):
                along, across = dx[y, x] * cos + dy[y, x] * sin, dx[y, x] * sin - dy[y, x] * cos
                rise = max(along, np.float32(0)) ** 2
                outward[y, x] = rise / (rise + np.float32(4) * across**2 + np.float32(HALF_EDGE**2))
        for radius in range(len(votes)):
            for y in range(votes.shape[1]):
                total, rim = votes[radius, y], outward[y + RIMS[radius, k, 1], RIMS[radius, k, 0] :]
                for x in range(len(total)):
                    total[x] += rim[x]
