"""Daugman's rubber sheet: the iris ring as a rectangle, with row 0 at the pupil.

Both unwrappings also say which samples are usable: inside the image, `Eye.bounds` and the eyelids.
Pixels outside the image read as 0.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from srbench.arrays import Array, Images, to_grey
from srbench.iris.eye import Circle, Eye
from srbench.jit import compiled

MASEK_SHAPE = (20, 240)
USIT_SHAPE = (64, 512)
LEAST_VISIBLE = 0.05
"""The share of the ring below which an eye is closed. A sliver's few bits match by chance."""

_NO_EYELID = Circle(0, 0, np.inf)
_NO_BOUNDS = (-np.inf, -np.inf, np.inf, np.inf)
_VISIBLE = 256  # a flag above a pixel's eight bits, so that one load fetches both


def unwrap_masek(images: Images, eyes: Sequence[Eye], darkest: int = 0) -> tuple[Array, Array]:
    """float32 (n, 20, 240) samples in 0..255, and which are usable.

    Rays leave the pupil's centre, anticlockwise from three o'clock; the first and last coincide,
    and neither boundary is sampled. A sample is usable if all four pixels around it are visible and
    none is darker than `darkest`.
    """
    rows, columns = MASEK_SHAPE
    rays = np.exp(-2j * np.pi * np.arange(columns) / (columns - 1))
    centre, radius = _complex([eye.pupil for eye in eyes])
    iris_centre, iris_radius = _complex([eye.iris for eye in eyes])
    offset = (iris_centre - centre) * rays.conj()
    reach = offset.real + np.sqrt(np.maximum(iris_radius**2 - offset.imag**2, 0))
    steps = np.arange(1, rows + 1) / (rows + 1)
    return _unwrap(images, eyes, centre + radius * rays, centre + reach * rays, steps, darkest)


def unwrap_usit(
    images: Images, eyes: Sequence[Eye], shape: tuple[int, int] = USIT_SHAPE
) -> tuple[Array, Array]:
    """uint8 (n, 64, 512) textures, and which of their pixels are usable.

    Each column joins the points of the two circles at one angle, clockwise from three o'clock. Row
    0 lies on the pupil's boundary. A sample is usable if the nearest pixel is visible.
    """
    rows, columns = shape
    rays = np.exp(2j * np.pi * np.arange(columns) / columns)
    circles = _complex([eye.pupil for eye in eyes]), _complex([eye.iris for eye in eyes])
    inner, outer = (centre + radius * rays for centre, radius in circles)
    samples, usable = _unwrap(images, eyes, inner, outer, np.arange(rows) / rows, nearest=True)
    return np.rint(samples, out=samples).astype(np.uint8), usable


def featureless(textures: Array, usable: Array) -> Array:
    """Which unwrapped irises have nothing to recognise: the eye is closed, or all is one grey."""

    def is_featureless(texture: Array, mask: Array) -> bool:
        darkest, brightest, _, _ = cv2.minMaxLoc(texture, mask.view(np.uint8))
        return brightest - darkest < 0.5 or int(np.count_nonzero(mask)) < LEAST_VISIBLE * mask.size

    return np.fromiter(map(is_featureless, textures, usable), bool, len(textures))


def _complex(circles: Sequence[Circle]) -> tuple[Array, Array]:
    """Columns of centres, as x + iy, and of radii."""
    x, y, radius = np.array(circles, float).reshape(-1, 3).T[..., None]
    return x + 1j * y, radius


def _unwrap(
    images: Images,
    eyes: Sequence[Eye],
    inner: Array,
    outer: Array,
    steps: Array,
    darkest: int = 0,
    nearest: bool = False,
) -> tuple[Array, Array]:
    grey = np.require(to_grey(images), np.uint8, ["C", "W"])
    samples = np.empty((len(eyes), len(steps), inner.shape[1]), np.float32)
    usable = np.empty(samples.shape, bool)
    framed = np.zeros((grey.shape[1] + 3, grey.shape[2] + 3), np.uint16)
    for k, (image, eye) in enumerate(zip(grey, eyes, strict=True)):
        lids = np.array([eye.upper_eyelid or _NO_EYELID, eye.lower_eyelid or _NO_EYELID], float)
        _frame(image, lids, np.array(eye.bounds or _NO_BOUNDS, float), darkest, framed)
        _sample(framed, inner[k], outer[k], steps, nearest, samples[k], usable[k])
        if not eye.pupil.r < eye.iris.r:
            usable[k] = False
    return samples, usable


@compiled()
def _frame(image: Array, lids: Array, bounds: Array, darkest: int, framed: Array) -> None:
    """Copy an image inside a border of zeros, flagging its visible pixels."""
    for y in range(image.shape[0]):
        left, right = bounds[0], bounds[2] if bounds[1] <= y <= bounds[3] else -np.inf
        for lid in lids:
            square = lid[2] ** 2 - (y - lid[1]) ** 2
            half_chord = np.sqrt(square) if square >= 0 else -np.inf
            left, right = max(left, lid[0] - half_chord), min(right, lid[0] + half_chord)
        source, target = image[y], framed[y + 1, 1:]
        for x in range(len(source)):
            visible = (left <= x) & (x <= right) & (source[x] >= darkest)
            target[x] = source[x] + _VISIBLE * visible


@compiled()
def _sample(
    framed: Array,
    inner: Array,
    outer: Array,
    steps: Array,
    nearest: bool,
    samples: Array,
    usable: Array,
) -> None:
    """Interpolate bilinearly at each step of the way from the inner points to the outer."""
    height, width = framed.shape[0] - 3, framed.shape[1] - 3
    pixels, stride = framed.ravel(), framed.shape[1]
    columns = len(inner)
    index = np.empty(columns, np.uint32)
    across, down = np.empty(columns, np.float32), np.empty(columns, np.float32)
    corners = np.empty((4, columns), np.uint16)
    # Three loops instead of one, so that all but the fetching is vectorised.
    for row, step in enumerate(steps):
        for k in range(columns):
            x = inner[k].real + step * (outer[k].real - inner[k].real) + 1
            y = inner[k].imag + step * (outer[k].imag - inner[k].imag) + 1
            usable[row, k] = (x >= 1) & (x <= width) & (y >= 1) & (y <= height)
            x = min(x, width + 1.0) if x > 0 else 0.0
            y = min(y, height + 1.0) if y > 0 else 0.0
            left, top = np.int32(x), np.int32(y)
            index[k], across[k], down[k] = top * stride + left, x - left, y - top
        for k in range(columns):
            at = index[k]
            corners[0, k], corners[1, k] = pixels[at], pixels[at + 1]
            corners[2, k], corners[3, k] = pixels[at + stride], pixels[at + stride + 1]
        for k in range(columns):
            a, b, c, d = corners[0, k], corners[1, k], corners[2, k], corners[3, k]
            u, v = across[k], down[k]
            upper = np.float32(a & 255) + u * (np.float32(b & 255) - np.float32(a & 255))
            lower = np.float32(c & 255) + u * (np.float32(d & 255) - np.float32(c & 255))
            samples[row, k] = upper + v * (lower - upper)
            closest = (a if u < 0.5 else b) if v < 0.5 else (c if u < 0.5 else d)
            usable[row, k] &= (closest if nearest else a & b & c & d) >= _VISIBLE
