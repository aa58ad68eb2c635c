"""Finding a curve in a map of edge evidence, one row a ray: first by search, then by fitting."""

import cv2
import numpy as np

from srbench.arrays import Array
from srbench.iris.eye import Circle
from srbench.jit import compiled


def slope(rays: Array, along: float, across: float) -> Array:
    """The change per sample along each ray, after Gaussian smoothing in both directions."""
    smooth = cv2.GaussianBlur(rays, (0, 0), along, None, across, cv2.BORDER_REPLICATE)
    return cv2.Sobel(smooth, -1, 1, 0, ksize=1, scale=0.5, borderType=cv2.BORDER_REPLICATE)


def off_centre_circles(angles: Array, reach: float, step: float) -> tuple[list[Circle], Array]:
    """Unit circles on a grid of centres, and the log of their distance along each ray.

    On rays sampled at equal steps of log radius, a change of size is then a mere shift.
    """
    axis = np.arange(-round(reach / step), round(reach / step) + 1) * step
    centres = np.array([(x, y) for x in axis for y in axis if np.hypot(x, y) <= reach * 1.05])
    along = centres @ np.array([np.cos(angles), np.sin(angles)])
    distances = along + np.sqrt(along**2 + 1 - (centres**2).sum(1, keepdims=True))
    return [Circle(x, y, 1) for x, y in centres.tolist()], np.log(distances)


def sum_along(evidence: Array, shapes: Array) -> Array:
    """scores[s, p] is the sum over rays k of evidence[k, p + shapes[s, k]], or of the ray's end."""
    margin = int(np.abs(shapes).max())
    padded = cv2.copyMakeBorder(
        evidence.astype(np.float32), 0, 0, margin, margin, cv2.BORDER_REPLICATE
    )
    scores = np.zeros((len(shapes), evidence.shape[1]), np.float32)
    _accumulate(padded, np.ascontiguousarray(shapes + margin), scores)
    return scores


@compiled(nogil=True)
def _accumulate(evidence: Array, starts: Array, scores: Array) -> None:
    for shape in range(len(starts)):
        total = scores[shape]
        for ray in range(len(evidence)):
            shifted = evidence[ray, starts[shape, ray] :]
            for position in range(len(total)):
                total[position] += shifted[position]


def best(scores: Array) -> tuple[int, int]:
    """The shape and the position of the highest score."""
    return divmod(int(scores.argmax()), scores.shape[1])


def peaks_near(evidence: Array, curve: Array, reach: int) -> tuple[Array, Array]:
    """Each ray's highest value within `reach` of a curve: where, between samples, and how high.

    The height is zero where that value is no peak.
    """
    rays = np.arange(len(evidence))
    window = np.clip(curve[:, None] + np.arange(-reach, reach + 1), 1, evidence.shape[1] - 2)
    top = window[rays, evidence[rays[:, None], window].argmax(1)]
    before, height, after = (evidence[rays, top + step] for step in (-1, 0, 1))
    is_peak = (height > before) & (height >= after) & (height > 0)
    shift = (after - before) / np.maximum(2 * (2 * height - before - after), 1e-12)
    return top + shift * is_peak, height * is_peak


def fit_circle(
    x: Array,
    y: Array,
    weights: Array,
    start: Circle,
    tolerance: float,
    level: float,
    stiffness: float = 0.0,
) -> tuple[Circle, Array]:
    """Tukey's robust fit, and how well each point agrees with it, from 0 to 1.

    Points further off than `tolerance` radii count for nothing. The centre's y is drawn to
    `level` with `stiffness` times the weight of all the points.
    """
    circle = np.array(start)
    anchor = np.array([start.x, level, start.r])
    pull = (np.array([0, stiffness, 0]) + 1e-3) * max(float(weights.sum()), 1e-9)
    for _ in range(6):
        dx, dy = x - circle[0], y - circle[1]
        distance = np.hypot(dx, dy) + 1e-9
        residual = distance - circle[2]
        agreement = np.maximum(1 - (residual / (tolerance * start.r)) ** 2, 0) ** 2
        jacobian = np.array([dx, dy, distance]) / distance
        weighted = jacobian * (weights * agreement)
        circle += np.linalg.solve(
            weighted @ jacobian.T + np.diag(pull),
            weighted @ residual + pull * (anchor - circle),
        )
    return Circle(*circle.tolist()), agreement
