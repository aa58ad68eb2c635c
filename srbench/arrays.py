"""The array types that pass between stages, and the conversions that the harness owns."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Images: TypeAlias = NDArray[np.uint8]
"""A batch, shaped (n, height, width, channels), with one channel or three in RGB order."""
Size: TypeAlias = tuple[int, int]
"""(height, width)"""

BT601 = np.array([65.481, 128.553, 24.966]) / 219


def to_bytes(values: Array) -> Images:
    """Clamp to 0..255 and round halves upward, as MATLAB does."""
    if values.dtype == np.uint8:
        return values
    clamped = np.clip(values.astype(np.result_type(values, np.float32), copy=False), 0, 255)
    clamped += 0.5
    return clamped.astype(np.uint8)


def to_grey(images: Images) -> Images:
    """Drop the channel axis, weighing colours by BT.601."""
    return images[..., 0] if images.shape[-1] == 1 else to_bytes(images @ BT601)


def through_channels(channels: int, enlarge: Callable[[Images], Array], images: Images) -> Array:
    """Pass images through a model for that many channels.

    A colour model gets the grey three times, and its luma is kept. A grey model gets each colour.
    """
    n, height, width, given = images.shape
    if given < channels:
        return (enlarge(images.repeat(3, axis=3)) @ BT601.astype(np.float32))[..., None]
    if given > channels:
        planes = enlarge(images.transpose(0, 3, 1, 2).reshape(-1, height, width, 1))
        return planes.reshape(n, given, *planes.shape[1:3]).transpose(0, 2, 3, 1)
    return enlarge(images)
