"""Stages that need real images. A set that is not in $SRBENCH_TEST_DATA is passed over."""

import importlib.util
import os
from functools import partial
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from srbench.images import is_image_file, read_image
from srbench_comparators._dlib_models import PREDICTOR
from srbench_comparators.circles import Circles
from srbench_comparators.landmarks import Landmarks

ROOT = Path(os.environ.get("SRBENCH_TEST_DATA", Path.home() / "srbench-data"))


def each(function, items):
    return lambda: [function(item) for item in items]


def hough(image):
    """A search for the pupil, and another for the iris."""
    smooth, search = cv2.medianBlur(image, 5), partial(cv2.HoughCircles, param1=50, param2=30)
    return [
        search(smooth, cv2.HOUGH_GRADIENT, 1, 200, minRadius=least, maxRadius=most)
        for least, most in ((20, 80), (80, 140))
    ]


def eye_case(images):
    ours = partial(Circles().segment, images)
    return "circles", "OpenCV's HoughCircles", len(images), ours, each(hough, images)


def face_case(images):
    import dlib

    models = Path(importlib.util.find_spec("face_recognition_models").origin).with_name("models")
    detect = dlib.get_frontal_face_detector()
    predict = dlib.shape_predictor(str(models / PREDICTOR.name))
    baseline = each(lambda image: [predict(image, box) for box in detect(image, 1)], images)
    ours = partial(Landmarks(models=models).segment, images)
    return "landmarks", "dlib, upsampling once", len(images), ours, baseline


def cases():
    for name, segmenting in ("casia-interval", eye_case), ("celeba", face_case):
        if files := list(islice(filter(is_image_file, sorted((ROOT / name).rglob("*"))), 100)):
            pillow = each(lambda file: np.asarray(Image.open(file)), files)
            yield f"read {name}", "Pillow", len(files), each(read_image, files), pillow
            yield segmenting(np.stack([read_image(file) for file in files]))
