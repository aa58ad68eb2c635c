"""Reading and writing image files."""

import re
import warnings
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from srbench.arrays import Array, Images, to_bytes
from srbench.errors import InputError
from srbench.files import replacing

SUFFIXES = {
    ".bmp",
    ".gif",
    ".jp2",
    ".jpeg",
    ".jpg",
    ".pgm",
    ".png",
    ".ppm",
    ".tif",
    ".tiff",
    ".webp",
}
FORMATS = ("BMP", "GIF", "JPEG2000", "JPEG", "PNG", "PPM", "TIFF", "WEBP")
MAX_PIXELS = 50_000_000


def read_image(path: Path) -> Images:
    """uint8 (height, width, channels), upright, with one channel if the picture is grey."""
    try:
        with (
            warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning),
            # Given a path, Pillow maps the file, which scrambles a rotated TIFF.
            path.open("rb") as stream,
            Image.open(stream, formats=FORMATS) as file,
        ):
            if file.width * file.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            ImageOps.exif_transpose(file, in_place=True)
            return as_image(_eight_bits(file), str(path))
    except Image.DecompressionBombError:
        raise InputError(f"{path}: above the limit of {MAX_PIXELS:,} pixels") from None
    except UnidentifiedImageError:
        raise InputError(f"{path}: not an image") from None
    except (OSError, SyntaxError, ValueError) as error:
        raise InputError(f"{path}: {error}") from None


def _eight_bits(image: Image.Image) -> Array:
    if image.mode == "F":
        raise ValueError("floating-point pixels have no known range; save it with 8 or 16 bits")
    if image.mode in ("L", "RGB"):
        return np.asarray(image)
    if image.mode in ("1", "LA"):
        return np.asarray(image.convert("L"))
    if not image.mode.startswith("I"):
        image.info.pop("transparency", None)  # alpha is dropped, and Pillow would warn of it
        return np.asarray(image.convert("RGB"))
    values = np.asarray(image)
    if values.min() < 0 or values.max() > 65535:
        raise ValueError("its pixels do not fit in 16 unsigned bits")
    for step in (257, 256):  # the two ways in which 8 bits are widened to 16
        if not (values % step).any():
            return (values // step).astype(np.uint8)
    # Sensors of 8 to 12 bits often leave a file's upper bits empty, which would read as black.
    peak = next(peak for peak in (255, 1023, 4095, 65535) if values.max() <= peak)
    return to_bytes(values * (255 / peak))


def as_image(pixels: Array, name: str) -> Images:
    """Give pixels their channel axis, and a grey picture one channel however it was stored."""
    image = np.atleast_3d(pixels)
    if image.dtype != np.uint8 or image.ndim != 3 or image.shape[2] not in (1, 3) or not image.size:
        raise InputError(
            f"{name}: expected uint8 with 1 or 3 channels, got {image.dtype} {image.shape}"
        )
    # One row of a colour picture usually settles it.
    if image.shape[2] == 3 and _is_grey(image[len(image) // 2]) and _is_grey(image):
        image = image[..., :1]
    return np.ascontiguousarray(image)


def _is_grey(pixels: Array) -> bool:
    return all(np.array_equal(pixels[..., 0], pixels[..., k]) for k in (1, 2))


def write_png(path: Path, image: Images) -> None:
    with replacing(path) as partial:
        picture = Image.fromarray(image[..., 0] if image.shape[2] == 1 else image)
        picture.save(partial, "PNG", compress_level=1)


def is_image_file(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES and not path.name.startswith(".")


def natural_order(text: str) -> tuple[list[str | int], str]:
    """A sort key that ignores case, and puts 2 before 10."""
    parts = re.split(r"(\d+)", text.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], text
