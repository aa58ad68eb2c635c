"""SIFT's key points against OpenCV's, and its matching against exact integer arithmetic."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from srbench_comparators import sift
from srbench_comparators.sift import Sift, matching
from srbench_comparators.sift.detector import detect
from srbench_comparators.sift.matching import KeyPoints
from srbench_comparators.sift.nearest import lay_out, tabulate, two_nearest
from srbench_comparators.sift.sketch import lower_bound, sketch

CONTRAST = Sift().contrast


def texture(size, blur=2.0, seed=0):
    noise = cv2.GaussianBlur(np.random.default_rng(seed).normal(size=size), (0, 0), blur)
    return np.clip(128 + 140 * blur * noise, 0, 255).astype(np.uint8)


def everywhere(image):
    return np.ones(image.shape, bool)


def share_found_in(these, those):
    """How many of these points are among those, in place and to a unit of the descriptor."""
    these, those = (np.column_stack([20 * xy, values]) for xy, values in (these, those))
    return np.mean(KDTree(those).query(these, p=np.inf, distance_upper_bound=2)[0] <= 1)


@pytest.mark.parametrize(
    ("size", "blur", "contrast"),
    [
        ((231, 231), 2, CONTRAST),
        ((256, 320), 6, CONTRAST),
        ((41, 500), 1, 0),
        ((900, 13), 1.5, CONTRAST),
        ((160, 200), 2, 0.08),
    ],
)
def test_key_points_are_opencvs(size, blur, contrast):
    image, mask = texture(size, blur), texture(size, seed=1) > 100
    detector = cv2.SIFT.create(contrastThreshold=contrast)
    points, descriptors = detector.detectAndCompute(image, mask.view(np.uint8))
    theirs, ours = (cv2.KeyPoint.convert(points), descriptors), detect(image, mask, contrast)
    assert len(points) > 100
    assert len(ours[0]) == pytest.approx(len(points), rel=0.01)
    assert min(share_found_in(ours, theirs), share_found_in(theirs, ours)) >= 0.99
    strongest = max(points, key=lambda point: point.response)
    np.testing.assert_allclose(ours[0][0], strongest.pt, atol=0.01)


@pytest.mark.parametrize("height", [0, 1, 5, 6, 7, 12, 32])
@pytest.mark.parametrize("width", [0, 1, 5, 6, 7, 12, 32, 33])
def test_tiny_images_have_as_many_points_as_with_opencv(height, width):
    image = texture((40, 40), 1.2)[:height, :width]
    expected = len(cv2.SIFT.create(contrastThreshold=0).detect(image)) if image.size else 0
    positions, descriptors = detect(image, everywhere(image), 0.0)
    assert (positions.shape, descriptors.shape) == ((expected, 2), (expected, 128))


@pytest.mark.parametrize("grey", [0, 77, 255])
def test_a_flat_image_has_no_points(grey):
    image = np.full((64, 80), grey, np.uint8)
    assert not len(detect(image, everywhere(image), 0.0)[0])


def test_key_points_do_not_depend_on_what_memory_held():
    image = texture((70, 90))
    first = detect(image, everywhere(image), CONTRAST)
    for size in range(10, 20):
        np.full(2**size, np.nan, np.float32)
    np.testing.assert_equal(detect(image, everywhere(image), CONTRAST), first)


@given(
    enrolled=st.integers(0, 130),
    queries=st.integers(2, 50) | st.sampled_from([512, 513, 1030]),
    width=st.sampled_from([48, 128]),
    extreme=st.booleans(),
)
def test_neighbours_are_exact(enrolled, queries, width, extreme):
    values = np.array([0, 255] if extreme else range(256), np.uint8)
    a, b = np.split(
        np.random.default_rng(0).choice(values, (enrolled + queries, width)), [enrolled]
    )
    a[:1], a[1:2], b[0], b[-1] = 0, 255, 255, 255
    table = tabulate([a, b])
    lanes = lay_out(table, np.arange(enrolled, dtype=np.int32))
    squares, rows = two_nearest(lanes, table, enrolled, enrolled + queries)
    expected = cdist(b, a, "sqeuclidean")
    np.testing.assert_array_equal(squares, np.sort(expected, axis=0)[:2])
    np.testing.assert_array_equal(rows - enrolled, np.argsort(expected, axis=0, kind="stable")[:2])


def described(seed, noise=0):
    grain = np.random.default_rng(9).normal(0, noise, (120, 120))
    image = np.clip(texture((120, 120), seed=seed) + grain, 0, 255).astype(np.uint8)
    return detect(image, everywhere(image), CONTRAST)[1]


def few_axes(random):
    """Sketches lose nothing of these but by rounding, so their bounds are at the tightest."""
    return np.pad(random.integers(256, size=(600, 3)), ((0, 0), (0, 125)))


DESCRIPTORS = {
    "sift": lambda random: np.concatenate([described(0), described(0, 25), described(1)]),
    "uniform": lambda random: random.integers(256, size=(600, 128)),
    "extreme": lambda random: 255 * random.integers(2, size=(600, 1)).repeat(128, axis=1),
    "faint": lambda random: random.random((600, 128)) < 0.02,
    "same": lambda random: np.full((600, 128), 7),
    "few axes": few_axes,
}


@pytest.fixture(params=DESCRIPTORS)
def descriptors(request):
    return DESCRIPTORS[request.param](np.random.default_rng(0)).astype(np.uint8)


@pytest.fixture
def always_screen(monkeypatch):
    for name in ("FEWEST_QUERIES", "FEWEST_DISTANCES", "SKETCH_COST", "AXES_COST"):
        monkeypatch.setattr(matching, name, 0)
    monkeypatch.setattr(matching, "HIGHEST_RATIO", 1)


def test_sketches_never_overstate_a_distance(descriptors):
    table, step, slack = sketch(tabulate([descriptors]))
    rows = table.quads.view(np.int8)
    squares = cdist(rows[:40], rows, "sqeuclidean").astype(np.int32)
    bounds = np.vectorize(lower_bound)(squares, step, slack)
    assert (bounds <= cdist(descriptors[:40], descriptors)).all()


def plain_score(enrolled, query, ratio=0.76):
    """By OpenCV's matcher. Also returns the number of matches."""
    found = cv2.BFMatcher().knnMatch(*(np.float32(x.descriptors) for x in (enrolled, query)), k=2)
    matches = [
        (query.positions[best.trainIdx] + (231, 0) - enrolled.positions[best.queryIdx]) @ (1, 1j)
        for best, second in found
        if best.distance < ratio * second.distance
    ]
    angles, lengths = np.angle(matches, deg=True), np.abs(matches)
    agree = (abs(angles - angles[:, None]) < 18) & (abs(lengths - lengths[:, None]) < 14)
    points = len(enrolled.positions) + len(query.positions)
    return np.float32(2 * agree.sum(axis=1).max(initial=0) / points), len(matches)


@pytest.mark.parametrize("seed", range(3))
def test_the_score_is_that_of_opencvs_matcher(seed):
    random = np.random.default_rng(seed)
    a = random.integers(100, size=(300, 128), dtype=np.uint8)
    b = np.clip(a[:250] + random.normal(0, 34, (250, 128)), 0, 255).astype(np.uint8)
    here = random.uniform(-100, 100, (300, 2))
    there = here[:250] + random.normal(0, (12, 60), (250, 2))
    expected, matches = plain_score(KeyPoints(here, a), KeyPoints(there, b))
    assert 10 < 275 * expected < matches < 240
    assert Sift().compare([KeyPoints(here, a)], [KeyPoints(there, b)]) == expected


@pytest.mark.parametrize("ratio", [0.3, 0.76, 0.95, 1])
def test_screening_changes_no_score(descriptors, ratio, always_screen):
    random = np.random.default_rng(0)
    parts = [*np.array_split(descriptors, 3), descriptors, descriptors[:2]]
    # In one place every match counts; scattered, it matters which point was matched.
    templates = [
        KeyPoints(random.uniform(-reach, reach, (len(part), 2)), part)
        for reach, part in zip((0, 0, 30, 30, 0), parts, strict=True)
    ]
    expected = [[plain_score(a, b, ratio)[0] for b in templates] for a in templates]
    np.testing.assert_array_equal(Sift(ratio=ratio).compare(templates, templates), expected)


def test_pairs_keep_their_places_among_blocks_tiles_and_failures(monkeypatch, always_screen):
    monkeypatch.setattr(sift, "BLOCK", 3)
    monkeypatch.setattr(matching, "TILE", 100)
    monkeypatch.setattr(matching, "FEWEST_QUERIES", 60)
    parts = [described(0, 5 * k)[: 20 * k + 10] for k in range(7)]
    templates = [KeyPoints(np.zeros((len(part), 2)), part) for part in parts]
    templates.insert(2, None)
    expected = np.array(
        [[plain_score(a, b)[0] if a and b else np.nan for b in templates[1:]] for a in templates]
    )
    np.testing.assert_array_equal(Sift().compare(templates, templates[1:]), expected)
    rows, columns = np.random.default_rng(0).integers(7, size=(2, 40))
    paired = Sift().compare_pairs(templates, templates[1:], rows, columns)
    np.testing.assert_array_equal(paired, expected[rows, columns])


def test_too_few_key_points_score_nothing():
    none, one = (KeyPoints(np.zeros((n, 2)), np.ones((n, 128), np.uint8)) for n in (0, 1))
    assert Sift().compare([none, one], [none, one]).tolist() == [[0, 0], [0, 0]]
    assert Sift().compare([none], [none]) == 0
