"""Finding a patch's nearest training patches, and the mixture of them that rebuilds it."""

import numpy as np

from srbench import Array
from srbench.jit import compiled
from srbench.resizing import mix_lines


class Search:
    """In float64, since rounding depends on a query's place in the batch."""

    def __init__(self, known: Array) -> None:
        self.known = known.astype(float)
        self.norms = np.einsum("ij,ij->i", self.known, self.known)

    def nearest(self, queries: Array, count: int) -> tuple[Array, Array]:
        """Each query's neighbours, and their squared distances."""
        queries = queries.astype(float)
        ranked = -2 * queries @ self.known.T
        ranked += self.norms
        nearest = np.sort(np.argpartition(ranked, count - 1, axis=1)[:, :count])
        squares = np.take_along_axis(ranked, nearest, axis=1) + (queries**2).sum(axis=1)[:, None]
        return nearest, np.maximum(squares, 0)


def mixed(known: Array, nearest: Array, weights: Array) -> Array:
    result = np.empty((len(nearest), known.shape[1]), np.float32)
    mix_lines(known, nearest, weights, False, result)
    return result


@compiled()
def embedding_weights(known: Array, queries: Array, nearest: Array, costs: Array) -> Array:
    """Weights that sum to one and minimise |Zᵀw|² + Σ cost·w², where Z is neighbours less query.

    Woodbury's identity makes the system as small as a patch.
    """
    count, dimensions = nearest.shape[1], known.shape[1]
    weights, scaled = np.empty(nearest.shape, np.float32), np.empty((count, dimensions), np.float32)
    for i in range(len(queries)):
        query, gains = queries[i], (1 / np.sqrt(costs[i])).astype(np.float32)
        for k in range(count):
            neighbour, row, gain = known[nearest[i, k]], scaled[k], gains[k]
            for j in range(dimensions):
                row[j] = gain * (neighbour[j] - query[j])
        pull = _solve_with_identity(scaled.T @ scaled, gains @ scaled)
        unscaled = gains * (gains - scaled @ pull)
        weights[i] = unscaled / unscaled.sum()
    return weights


@compiled(fastmath={"contract"})
def _solve_with_identity(gram: Array, values: Array) -> Array:
    """(I + gram)⁻¹ values, overwriting both. It needs no pivoting, on which LAPACK spends most."""
    size = len(values)
    for i in range(size):
        gram[i, i] += 1
        pivot, inverse = gram[i], np.float32(1) / gram[i, i]
        for j in range(i + 1, size):
            row, factor = gram[j], pivot[j] * inverse
            for k in range(size):
                row[k] -= factor * pivot[k]
            values[j] -= factor * values[i]
    for i in range(size - 1, -1, -1):
        for k in range(i + 1, size):
            values[i] -= gram[i, k] * values[k]
        values[i] /= gram[i, i]
    return values
