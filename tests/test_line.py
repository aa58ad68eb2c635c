"""LINE's parts against scikit-learn and the textbook solution."""

import numpy as np
import pytest
from network_fixtures import training
from sklearn.neighbors import NearestNeighbors

from srbench_sr.line import Line
from srbench_sr.neighbours import Search, embedding_weights, mixed


def test_neighbours_are_scikit_learns():
    known, queries = np.split(np.random.default_rng(0).integers(256, size=(220, 30)), [200])
    nearest, squares = Search(known).nearest(queries, 15)
    distances, expected = NearestNeighbors().fit(known).kneighbors(queries, 15)
    np.testing.assert_array_equal(nearest, np.sort(expected))
    np.testing.assert_allclose(np.sort(squares), distances**2)


@pytest.mark.parametrize(("count", "dimensions"), [(150, 48), (150, 4), (5, 16), (1, 9)])
@pytest.mark.parametrize("locality", [0.001, 0.1, 10])
def test_weights_solve_the_constrained_least_squares(count, dimensions, locality):
    random = np.random.default_rng(0)
    known, query = np.split(random.normal(128, 40, (count + 1, dimensions)), [count])
    offsets, nearest = known - query, np.arange(count)[None]
    costs = locality * (offsets**2).sum(axis=1)
    expected = np.linalg.solve(offsets @ offsets.T + np.diag(costs), np.ones(count))
    expected /= expected.sum()
    weights = embedding_weights(known, query, nearest, costs[None])
    np.testing.assert_allclose(weights[0], expected, atol=1e-4)
    np.testing.assert_allclose(mixed(known, nearest, weights)[0], expected @ known, atol=0.01)


def test_a_second_training_replaces_all_of_the_first():
    method, fresh, data = Line(), Line(), training(small_size=(32, 32))
    method.fit(training())
    method.upscale(training().small[:1], data.size)
    for each in method, fresh:
        each.fit(data)
    restored = method.upscale(data.small, data.size)
    np.testing.assert_array_equal(restored, fresh.upscale(data.small, data.size))
    np.testing.assert_allclose(
        method.upscale(data.small[7:8], data.size)[0], restored[7], atol=1e-3
    )
