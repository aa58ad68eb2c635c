"""Ko, Gil, Yoo and Chung's iris code of cumulative sums, as USIT 2.2 computes it."""

import numpy as np

import srbench
from srbench.arrays import Array
from srbench.bits import Code
from srbench.jit import compiled
from srbench_comparators._texture import TextureComparator

GRID_ROWS, GRID_COLUMNS = 20, 48
CELLS_READ_PER_ROW = 52
GROUPS = 480


class CumulativeSums(TextureComparator):
    """Slopes of cumulative sums over cells (Ko et al.).

    1. Unwrap to 64×512, and average cells of 3×10 pixels into a 20×48 grid.
    2. In each row and column of the grid, sum groups of four cells cumulatively about their mean.
    3. Label the stretch between the least and the greatest sum as rising or falling.
    4. The distance is the number of opposite labels over 480, with no search for rotation.

    Two quirks of USIT's are kept, since the survey's figures depend on them: the grid is filled
    with a shear, and a group's label depends on the group before it.
    """

    name = "ko"
    citation = (
        "J.-G. Ko, Y.-H. Gil, J.-H. Yoo and K.-I. Chung, A Novel and Efficient Feature Extraction "
        "Method for Iris Recognition, ETRI Journal 29(3), 2007"
    )

    def texture_code(self, textures: Array, usable: Array) -> Code:
        grid = _cells(
            textures.reshape(-1, textures.shape[1] * textures.shape[2]), textures.shape[2]
        )
        across = grid.reshape(-1, GROUPS // 2, 4)
        down = grid.reshape(-1, GRID_ROWS // 4, 4, GRID_COLUMNS).swapaxes(2, 3)
        labels = _labels(np.hstack([across, down.reshape(across.shape)])).reshape(-1, 1, 4 * GROUPS)
        return Code(labels > 0, labels != 0)

    def divisor(self, templates: Array) -> int:
        return GROUPS


@compiled()
def _cells(pixels: Array, width: int) -> Array:
    """Rows are joined, so a cell that overruns one continues in the next."""
    cells = np.empty((len(pixels), GRID_ROWS * GRID_COLUMNS), np.int32)
    for k in range(len(pixels)):
        for cell in range(cells.shape[1]):
            corner = 3 * (cell // CELLS_READ_PER_ROW) * width + 10 * (cell % CELLS_READ_PER_ROW)
            total = 0
            for y in range(3):
                for x in range(10):
                    total += pixels[k, np.uint32(corner + y * width + x)]
            cells[k, cell] = total // 30
    return cells


@compiled()
def _labels(groups: Array) -> Array:
    labels = np.zeros(groups.shape, np.int8)
    sums = np.empty(4, np.int32)
    for k in range(len(groups)):
        state = 0
        for g in range(GROUPS):
            cells = groups[k, g]
            mean = (cells[0] + cells[1] + cells[2] + cells[3]) // 4
            total = least = greatest = 0
            for j in range(4):
                total = sums[j] = total + cells[j] - mean
                least = j if total < sums[least] else least
                greatest = j if total >= sums[greatest] else greatest
            low, high = min(least, greatest), max(least, greatest)
            direction = 1 if least < greatest else -1
            monotone = high - low < 3 or direction * (sums[2] - sums[1]) >= 0
            if high - low < 2:
                state = 0
            elif state == -direction:
                state = 0 if monotone else state
            else:
                state = direction if monotone else 0
            ends_alike = (sums[high] >= sums[high - 1]) == (state == 1)
            for j in range(low, high + ends_alike):
                labels[k, g, j] = state
    return labels


@srbench.hookimpl
def srbench_comparators() -> list[type[srbench.Comparator]]:
    return [CumulativeSums]
