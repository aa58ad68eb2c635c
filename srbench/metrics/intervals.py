"""The EER of resampled sets of people.

Scores of one person are not independent, so people are drawn, not scores. A pair weighs the product
of its two people's counts, and a pair within one person weighs that count. Only the slots near the
equal-error point are kept apart; if a draw's EER falls outside them, the window is widened. The
result is exact.
"""

from functools import lru_cache

import numpy as np

from srbench.arrays import Array
from srbench.jit import compiled
from srbench.metrics.roc import Roc, equal_error
from srbench.trials import Block, Blocks

DRAWS = 1000


@lru_cache(maxsize=1)
def draw_people(count: int) -> Array:
    """(people, draws) counts. They depend on no seed, so any two rows are paired."""
    picks = np.random.default_rng(count).integers(count, size=(DRAWS, count))
    return np.stack([np.bincount(draw, minlength=count) for draw in picks], axis=1).astype(float)


def resampled_eers(blocks: Blocks, roc: Roc) -> Array:
    """One EER for each draw that holds both genuine and impostor pairs."""
    weights = draw_people(blocks.trials.person.max() + 1)
    eer, eer_slot = roc.eer()
    reach = 4 * np.sqrt(eer * (1 - eer) / len(weights)) + 2 / len(weights)
    gap = (roc.fnmr - roc.fmr)[1::2][: len(roc.edges)]
    while True:
        first, last = np.searchsorted(gap, [-reach, reach])
        edges = roc.edges[max(min(first, eer_slot // 2) - 1, 0) : last + 1]
        totals = np.zeros((2, 2 * len(edges) + 1, DRAWS))
        for block in blocks:
            _weigh(block, blocks.trials.person, weights, edges, totals)
        genuine, impostor = totals[:, :, totals.any(axis=1).all(axis=0)]
        eers, slots = equal_error(genuine, impostor)
        # The two outer slots may hide corners of the curve, unless they hold no genuine pair.
        outside = np.isin(slots, [0, 2 * len(edges)]) & (genuine[slots, np.arange(len(slots))] > 0)
        if not outside.any():
            return eers
        reach *= 2


def _weigh(block: Block, person: Array, weights: Array, edges: Array, totals: Array) -> None:
    """Add a block's pairs to `totals`, which is (genuine or impostor, slot, draw)."""
    down, row_person = np.unique(person[block.rows], return_inverse=True)
    across, column_person = np.unique(person[block.columns], return_inverse=True)
    for mask, total in zip((block.genuine, block.impostor), totals, strict=True):
        outer = np.zeros((2, len(down), len(across)))
        _tally(
            block.scores,
            mask,
            down,
            row_person,
            across,
            column_person,
            weights,
            edges,
            total,
            outer,
        )
        # Pairs outside the window are only counted, and weighed by two matrix products.
        i, j = np.nonzero(down[:, None] == across)
        for slot, counts in zip((0, -1), outer, strict=True):
            total[slot] += counts[i, j] @ weights[down[i]]
            counts[i, j] = 0
            if counts.any():
                total[slot] += np.einsum("pd,pd->d", counts @ weights[across], weights[down])


@compiled(nogil=True)
def _tally(
    scores: Array,
    mask: Array,
    down: Array,
    row_person: Array,
    across: Array,
    column_person: Array,
    weights: Array,
    edges: Array,
    total: Array,
    outer: Array,
) -> None:
    low, high = edges[0], edges[-1]
    for i in range(scores.shape[0]):
        p = row_person[i]
        for j in range(scores.shape[1]):
            if not mask[i, j]:
                continue
            score, q = scores[i, j], column_person[j]
            if (score < low) | (score > high):
                outer[int(score > high), p, q] += 1
                continue
            k = np.searchsorted(edges, score)
            slot, first, second = (
                total[2 * k + (edges[k] == score)],
                weights[down[p]],
                weights[across[q]],
            )
            if down[p] == across[q]:
                for draw in range(len(slot)):
                    slot[draw] += first[draw]
            else:
                for draw in range(len(slot)):
                    slot[draw] += first[draw] * second[draw]
