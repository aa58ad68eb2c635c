"""Position patches: overlapping squares at the same places in the small and the large image."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import cv2
import numpy as np

import srbench
from srbench import Array, Images, Size
from srbench.reprojection import reproject

MAX_PLANES = 2000
"""A dictionary takes at most this many training images, evenly spread."""


class Place(NamedTuple):
    small: tuple[slice, slice]
    large: tuple[slice, slice]


def places(small: Size, large: Size, share: float, overlap: float) -> list[Place]:
    """Patches whose side is `share` of the image's, overlapping by `overlap` of their side."""
    rows, columns = (
        list(_along(*lengths, share, overlap)) for lengths in zip(small, large, strict=True)
    )
    return [Place((y, x), (big_y, big_x)) for (y, big_y), (x, big_x) in product(rows, columns)]


def _along(length: int, large: int, share: float, overlap: float) -> Iterator[tuple[slice, slice]]:
    side = min(max(round(length * share), 2), length)
    step = max(side - round(side * overlap), 1)
    for start in [*range(0, length - side, step), length - side]:
        stop = start + side
        yield slice(start, stop), slice(start * large // length, -(-stop * large // length))


def cut(planes: Array, at: tuple[slice, slice], dtype: type = np.float32) -> Array:
    """Each plane's patch as a row."""
    return planes[:, at[0], at[1]].astype(dtype, "C").reshape(len(planes), -1)


def stitch(patches: Iterator[Array], grid: list[Place], count: int, size: Size) -> Array:
    """Put rows of large patches back in their places, averaging where they overlap."""
    total, cover = np.zeros((count, *size), np.float32), np.zeros(size, np.float32)
    for rows, (_, at) in zip(patches, grid, strict=True):
        total[:, at[0], at[1]] += rows.reshape(count, *cover[at].shape)
        cover[at] += 1
    total /= cover
    return total


def to_planes(images: Images) -> Array:
    """(n, h, w, channels) -> (n × channels, h, w): each colour is restored as a grey image."""
    return images.transpose(0, 3, 1, 2).reshape(-1, *images.shape[1:3])


def finish(planes: Array, small: Array, weights: srbench.Weights, channels: int) -> Array:
    """Re-project, and make images of the planes again."""
    if blur := weights.record["blur"]:  # compare like with like, or the blur would be put back
        blurred = np.stack(
            [cv2.GaussianBlur(p, (0, 0), blur, borderType=cv2.BORDER_REFLECT) for p in planes]
        )
        planes = reproject(blurred, small) + (planes - blurred)
    else:
        planes = reproject(planes, small)
    return planes.reshape(-1, channels, *planes.shape[1:]).transpose(0, 2, 3, 1)


def dictionary(training: srbench.Training, mirror: bool) -> tuple[Array, Array]:
    """Small and large training planes. Of a colour image, one colour is taken, in turn."""
    count, channels = len(training.originals), training.originals.shape[3]
    chosen = np.linspace(0, count - 1, min(count, MAX_PLANES)).astype(int)
    originals = training.originals[chosen]
    if mirror:
        originals = np.concatenate([originals, originals[:, :, ::-1]])
    index = np.arange(len(originals))
    return training.degrade(originals)[index, ..., index % channels], originals[
        index, ..., index % channels
    ]


def check_sizes(name: str, weights: srbench.Weights, small: Size, size: Size) -> None:
    trained_small, trained = (
        tuple(weights.record["setting"][key]) for key in ("small_size", "size")
    )
    if (trained_small, trained) != (small, size):
        wanted, given = (
            f"{a[1]}×{a[0]} to {b[1]}×{b[0]}" for a, b in ((trained_small, trained), (small, size))
        )
        raise srbench.InputError(
            f"{name} keeps patches for each position, so these weights enlarge only {wanted}, not "
            f"{given}."
        )
