"""Making many eyes out of few."""

import math

import cv2
import numpy as np

from srbench.arrays import Images, to_bytes
from srbench.nn.views import View

# Standard deviations: in degrees, as a share of the width, and of two logarithms.
ROTATION, SHIFT, ZOOM, GAMMA = 8, 0.0065, 0.03, 0.15
GREYS = np.linspace(0, 1, 256)


def varied(image: Images, strength: float, sharp: bool, random: np.random.Generator) -> View:
    """Change gamma and gain, then turn, zoom and shift. The pupil stays near the centre."""
    turn, zoom, gamma, gain, *shift = strength * random.normal(size=6)
    levels = 255 * GREYS ** math.exp(GAMMA * gamma) * math.exp(GAMMA * gain / 3)
    height, width = image.shape[:2]
    centre = (width - 1) / 2, (height - 1) / 2
    matrix = cv2.getRotationMatrix2D(centre, ROTATION * turn, math.exp(ZOOM * zoom))
    matrix[:, 2] += SHIFT * width * np.array(shift)
    view = View(np.asarray(cv2.LUT(image, to_bytes(levels)), np.uint8))
    return view.warped(matrix, cv2.INTER_CUBIC if sharp else cv2.INTER_LINEAR)
