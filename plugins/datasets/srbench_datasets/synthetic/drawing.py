"""Painting one capture of a drawn eye, from the back to the front, and photographing it."""

import math
from functools import cache

import cv2
import numpy as np
from numpy.random import Generator

from srbench.arrays import Array, Images
from srbench.iris.eye import Circle
from srbench.jit import compiled
from srbench_datasets.synthetic.anatomy import (
    IRIS_SIZE,
    LASHES,
    SKIN_SIZE,
    Anatomy,
    anatomy,
    ripples,
    smooth_noise,
)
from srbench_datasets.synthetic.capture import HEIGHT, WIDTH, EyeKey, Stream, captures

COLUMNS = np.arange(WIDTH)
SUBPIXEL_BITS = 4
UPPER_LASHES = 115
SHEEN = ((4, 60), 0.0335)
"""Blobs and contrast of what the cornea reflects, which differs from one capture to the next."""
TURNS = (6, 3, 2, 2)
"""The most that an iris rolls, twists and shears along x and y, in columns of its texture."""
MARGIN = sum(TURNS)
REACH = 136
"""No part of an iris lies further from its pupil's centre."""


def draw(key: EyeKey, number: int) -> Images:
    """Image `number` of an eye, counting from 1."""
    body, (eye, _, dilation) = anatomy(key), captures(key, number)[-1]
    random = key.random(Stream.CAMERA, number)
    assert eye.upper_eyelid and eye.lower_eyelid
    top, bottom = _edge(eye.upper_eyelid, -1), _edge(eye.lower_eyelid, 1)
    texture = body.iris * (1 + SHEEN[1] * ripples(random, SHEEN[0]))
    texture = np.hstack([texture[:, -MARGIN:], texture, texture[:, :MARGIN]])
    turn = tuple(random.triangular(-1, 0, 1, 4) * TURNS)
    scene = np.full((HEIGHT, WIDTH), 0.6 * texture.mean() + 100, np.float32)
    shape = (*eye.pupil, body.pupil_aspect, dilation, random.uniform(22, 42))
    _add_iris(scene, texture, _polar(), tuple(eye.iris), shape, turn)
    skin = body.skin[:, int(SKIN_SIZE[1] / 2 - eye.iris.x) :]
    image = _with_eyelids(scene, np.ascontiguousarray(skin), top, bottom)
    _add_lashes(image, body, eye.iris, top, bottom, random)
    return _photograph(image, _reflections(eye.pupil, bottom, random), random, scene)


def _edge(lid: Circle, direction: int) -> Array:
    """An eyelid's y in each column."""
    return lid.y + direction * np.sqrt(np.maximum(lid.r**2 - (COLUMNS - lid.x) ** 2, 0))


@compiled()
def _blend(below: float, above: float, share: float) -> float:
    return below + (above - below) * min(max(share, 0.0), 1.0)


@cache
def _polar() -> Array:
    """Distance, texture column, cosine and sine of each offset from a pupil's centre."""
    dy, dx = np.ogrid[-REACH:REACH, -REACH:REACH]
    angle = np.arctan2(dy, dx)
    column = (angle / math.tau + 0.5) * IRIS_SIZE[1] + MARGIN
    return np.stack([np.hypot(dx, dy), column, np.cos(angle), np.sin(angle)]).astype(np.float32)


@compiled(error_model="numpy")
def _add_iris(
    scene: Array,
    texture: Array,
    polar: Array,
    iris: tuple[float, ...],
    pupil: tuple[float, ...],
    turn: tuple[float, ...],
) -> None:
    """Wrap the texture around the pupil, whose centre is a whole pixel."""
    iris_x, iris_y, iris_r = iris
    pupil_x, pupil_y, pupil_r, aspect, dilation, pupil_grey = pupil
    roll, twist, shear_x, shear_y = turn
    left, top = int(pupil_x) - REACH, int(pupil_y) - REACH
    for y in range(max(top, 0), min(top + 2 * REACH, HEIGHT)):
        for x in range(max(left, 0), min(left + 2 * REACH, WIDTH)):
            i, j = np.uint32(y - top), np.uint32(x - left)
            distance, cosine, sine = polar[0, i, j], polar[2, i, j], polar[3, i, j]
            inner = pupil_r * (1 + (aspect - 1) * (sine * sine - 0.5))
            outer = iris_r + cosine * (iris_x - pupil_x) + sine * (iris_y - pupil_y)
            if distance > outer + 4.5:
                continue
            outward = min(max((distance - inner) / (outer - inner), 0.0), 0.999)
            # Tissue does not stretch evenly as the pupil moves, so unwrapping cannot undo dilation.
            row = (outward + 1.5 * dilation * outward * (1 - outward)) * (len(texture) - 1)
            column = polar[1, i, j] + roll + twist * (outward - 0.5)
            column += shear_x * cosine + shear_y * sine
            tissue = _sample(texture, row, column)
            tissue = _blend(tissue, pupil_grey, 0.5 + (inner - distance) * 0.7)
            scene[y, x] = _blend(scene[y, x], tissue, 0.5 + (outer - distance) * 0.112)


@compiled(inline="always")
def _sample(texture: Array, row: float, column: float) -> float:
    i, j, one = np.uint64(row), np.uint64(column), np.uint64(1)
    near = texture[i, j] + (texture[i, j + one] - texture[i, j]) * (column - j)
    far = texture[i + one, j] + (texture[i + one, j + one] - texture[i + one, j]) * (column - j)
    return near + (far - near) * (row - i)


@compiled(error_model="numpy")
def _with_eyelids(eyeball: Array, skin: Array, top: Array, bottom: Array) -> Images:
    image = np.empty((HEIGHT, WIDTH), np.uint8)
    middle = len(skin) // 2
    for y in range(HEIGHT):
        for x in range(WIDTH):
            above, below = top[x] - y, y - bottom[x]
            covered = max(above, below)
            grey = eyeball[y, x] * (1 - 0.22 * _blend(0.0, 1.0, 1 + above * 0.028) ** 2)
            if covered > -1:
                depth = min(max(covered, 0.0), middle - 2.0)
                row = middle - depth if above > below else middle + depth
                i = np.uint32(row)
                grey = _blend(grey, _blend(skin[i, x], skin[i + 1, x], row - i), 0.5 + covered / 2)
            image[y, x] = min(grey, 255.0)
    return image


def _add_lashes(
    image: Images, body: Anatomy, iris: Circle, top: Array, bottom: Array, random: Generator
) -> None:
    place, inset, length, lean, curl = body.lashes + random.normal(0, 0.08, body.lashes.shape)
    upper = np.arange(LASHES) < UPPER_LASHES
    x = iris.x + 175 * place
    upper_y, lower_y = (np.interp(x, COLUMNS, edge) for edge in (top, bottom))
    y = np.where(upper, upper_y - 17 + 8 * inset, lower_y + 17 + 6 * inset)
    reach = body.lash_length * (1 + 0.5 * length) * np.where(upper, 1, 0.6)
    heading = np.pi / 2 - 0.9 * place - 0.35 * lean
    bend = np.outer(0.5 * curl + 0.3 * place, np.linspace(0, 1, 4))
    steps = np.outer(reach, [0, 1 / 3, 1 / 3, 1 / 3]) * np.exp(1j * (heading[:, None] + bend))
    points = (x + 1j * y)[:, None] + steps.cumsum(axis=1)
    lines = (np.stack([points.real, points.imag], axis=-1) * 2**SUBPIXEL_BITS).astype(np.int32)
    for group, grey in ((upper, body.lash_grey), (~upper, body.lash_grey + 50)):
        cv2.polylines(image, list(lines[group]), False, (grey,), 1, cv2.LINE_AA, SUBPIXEL_BITS)


def _reflections(pupil: Circle, bottom: Array, random: Generator) -> Images:
    """The camera's ring of eight lamps in the pupil, and their glints on the lower eyelid."""
    x, y = np.array([pupil.x, pupil.y + 4]) + random.triangular(-9, 0, 9, 2)
    ring, size = random.uniform(15.5, 18.5), random.uniform(2.1, 3.0)
    lamps = [(x + ring * np.cos(a), y + ring * np.sin(a), size) for a in np.arange(8) * np.pi / 4]
    glints = [(at, bottom[int(at)] - 1, 0.6) for at in x + random.uniform(-24, 24, 6)]
    light = np.zeros((HEIGHT, WIDTH), np.uint8)
    for spot in lamps + glints:
        left, down, radius = (int(value * 2**SUBPIXEL_BITS) for value in spot)
        cv2.circle(light, (left, down), radius, (255,), cv2.FILLED, cv2.LINE_AA, SUBPIXEL_BITS)
    return light


def _photograph(image: Images, reflections: Images, random: Generator, scratch: Array) -> Images:
    """Light, defocus and add grain. It works in place, as fresh memory costs more than the sums."""
    scene = smooth_noise(random, (4, 5), (HEIGHT, WIDTH))
    scene *= 0.035
    scene += random.uniform(0.88, 1.12)
    scene *= image
    scene += reflections
    cv2.GaussianBlur(scene, (7, 7), random.triangular(0.45, 0.6, 1.3), dst=scene)
    grain, strength = random.random(dtype=np.float32, out=scratch), random.uniform(6, 11)
    exposed = cv2.addWeighted(scene, 1, grain, strength, -strength / 2, dtype=cv2.CV_8U)
    return np.asarray(exposed, np.uint8)[..., None]
