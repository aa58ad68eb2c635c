"""Each comparator's stages beside a plain use of its library, on smoothed noise."""

import importlib.util
from functools import partial
from pathlib import Path

import cv2
import numba
import numpy as np
from numba.extending import intrinsic
from scipy.ndimage import map_coordinates
from scipy.spatial.distance import cdist

from srbench.face import Face
from srbench.iris import Circle, Eye
from srbench_comparators.cr import IntensityPaths
from srbench_comparators.dct import PatchCosines
from srbench_comparators.dlib import RESNET, Dlib
from srbench_comparators.haar import Haar
from srbench_comparators.ko import CumulativeSums
from srbench_comparators.lg import LogGabor
from srbench_comparators.qsw import QuadraticSpline
from srbench_comparators.sift import Sift

EYE = Eye(Circle(115, 115, 40), Circle(117, 113, 105), Circle(115, 240, 200), Circle(115, 0, 210))
FACE = Face((20, 50, 140, 170), ((120, 85), (96, 85), (40, 85), (64, 85), (80, 124)))


def cases():
    """(stage, baseline's name, items, ours, baseline)"""
    cv2.setNumThreads(1)
    yield from binary_cases()
    yield from sift_cases()
    yield from face_cases()


def textured(count, size=(231, 231), blur=2.4):
    """Smoothed noise, with about as many SIFT key points as a real iris."""
    noise = np.random.default_rng(0).normal(size=(count, *size))
    smooth = np.stack([cv2.GaussianBlur(image, (0, 0), blur) for image in noise])
    return np.clip(128 + 30 * smooth / smooth.std(), 0, 255).astype(np.uint8)[..., None]


def binary_cases():
    images = textured(64)
    eyes = [EYE] * len(images)
    lg = LogGabor()
    ours, baseline = partial(lg.encode, images, eyes), partial(plain_lg, images)
    yield "lg encode", "SciPy and NumPy", len(images), ours, baseline
    # No library makes the other codes, so their whole encoding stands beside its first step alone.
    usit = [QuadraticSpline(), IntensityPaths(), CumulativeSums(), PatchCosines(), Haar()]
    for comparator in usit:
        ours = partial(comparator.encode, images, eyes)
        baseline = partial(plain_unwrap, images, 64, 512)
        yield f"{comparator.name} encode", "SciPy's unwrapping alone", len(images), ours, baseline

    random = np.random.default_rng(0)
    for comparator, side in zip([lg, *usit], (512, 256, 256, 1024, 512, 256), strict=True):
        templates = comparator.encode(images, eyes)[np.arange(side) % len(images)]
        code = comparator.code(images[:1], eyes[:1])
        if comparator.name == "dct":
            codes = random.integers(2**64, size=(side, 7, 3, 16), dtype=np.uint64)
            baseline = partial(plain_dct, codes)
        else:
            # The baseline is handed every rotation ready made.
            shape = 2, side, 2 * comparator.shifts + 1, code.bits.size // 64
            codes, masks = random.integers(2**64, size=shape, dtype=np.uint64)
            baseline = partial(plain_hamming, codes, None if code.valid is None else masks)
        ours = partial(comparator.compare, templates, templates)
        yield f"{comparator.name} compare", "numba popcount loop", side**2, ours, baseline


def plain_unwrap(images, rows, columns):
    rays, step = np.exp(2j * np.pi * np.arange(columns) / columns), np.arange(rows)[:, None] / rows
    unwrapped = []
    for image in images[..., 0]:
        inner, outer = (x + 1j * y + r * rays for x, y, r in (EYE.pupil, EYE.iris))
        points = inner + step * (outer - inner)
        yx = [points.imag, points.real]
        usable = map_coordinates(EYE.mask(image.shape), yx, order=0)
        unwrapped.append((map_coordinates(image, yx, float, order=1), usable))
    return unwrapped


def plain_lg(images):
    gains = np.zeros(240)
    gains[1:121] = np.exp(-(np.log(18 * np.arange(1, 121) / 240) ** 2) / (2 * np.log(0.5) ** 2))
    for samples, usable in plain_unwrap(images, 20, 240):
        response = np.fft.ifft(np.fft.fft(np.where(usable, samples, samples.mean())) * gains)
        np.packbits([response.real > 0, response.imag > 0, usable & (abs(response) > 0.0255)])


@intrinsic
def popcount(typing, word):
    return numba.int64(word), lambda context, builder, signature, values: builder.ctpop(values[0])


@numba.njit
def plain_hamming(codes, masks):
    count, rotations, words = codes.shape
    distances = np.ones((count, count), np.float32)
    for i in range(count):
        for j in range(count):
            for turn in range(rotations):
                differing, valid = 0, 64 * words if masks is None else 0
                for k in range(words):
                    if masks is None:
                        differing += popcount(codes[i, turn, k] ^ codes[j, 0, k])
                    else:
                        common = masks[i, turn, k] & masks[j, 0, k]
                        differing += popcount((codes[i, turn, k] ^ codes[j, 0, k]) & common)
                        valid += popcount(common)
                distances[i, j] = min(distances[i, j], differing / valid)
    return distances


@numba.njit
def plain_dct(codes):
    count, offsets, planes, words = codes.shape
    products = np.full((count, count), np.inf)
    for i in range(count):
        for j in range(count):
            for a in range(offsets):
                for b in range(offsets):
                    product = 1
                    for plane in range(planes):
                        differing = 0
                        for k in range(words):
                            differing += popcount(codes[i, a, plane, k] ^ codes[j, b, plane, k])
                        product *= differing
                    products[i, j] = min(products[i, j], product)
    return np.cbrt(products) / 1024


def sift_cases():
    images, sift = textured(48), Sift()
    detector, matcher = cv2.SIFT.create(contrastThreshold=sift.contrast), cv2.BFMatcher()
    ring = Eye(EYE.pupil, EYE.iris).mask((231, 231)).astype(np.uint8)

    def describe():
        return [detector.detectAndCompute(image, ring)[1] for image in images]

    def match():
        for a in enrolled:
            for b in queries:
                matcher.knnMatch(a, b, k=2)

    encode = partial(sift.encode, images, [EYE] * len(images))
    templates, descriptors = encode(), describe()
    # Two halves, since an image against itself is no typical pair.
    enrolled, queries = descriptors[:24], descriptors[24:]
    yield "sift encode", "OpenCV's SIFT", len(images), encode, describe
    ours = partial(sift.compare, templates[:24], templates[24:])
    yield "sift compare", "OpenCV's BFMatcher", len(enrolled) * len(queries), ours, match


def face_cases():
    descriptors = np.random.default_rng(0).normal(0, 0.1, (2048, 128)).astype(np.float32)
    ours, baseline = (partial(f, descriptors, descriptors) for f in (Dlib().compare, cdist))
    yield "dlib compare", "SciPy's cdist", len(descriptors) ** 2, ours, baseline

    package = importlib.util.find_spec("face_recognition_models")
    if package is None or importlib.util.find_spec("dlib") is None:
        return
    import dlib

    models = Path(package.origin).with_name("models")
    images = textured(4, (200, 160)).repeat(3, axis=3)
    network = dlib.face_recognition_model_v1(str(models / RESNET.name))
    points = [dlib.point(*mark) for mark in FACE.landmarks]
    shape = dlib.full_object_detection(dlib.rectangle(*FACE.box), points)

    def describe():
        return [network.compute_face_descriptor(image, shape) for image in images]

    ours = partial(Dlib(models=models).encode, images, [FACE] * len(images))
    yield "dlib encode", "dlib", len(images), ours, describe
