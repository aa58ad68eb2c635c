"""Monro, Rakshit and Zhang's DCT iris code, as USIT 2.2 computes it."""

import numpy as np

import srbench
from srbench.arrays import Array
from srbench.bits import Code
from srbench.bits.comparator import words
from srbench.bits.popcount import LANES, STARTS, count_bits, empty_tile, fill_tile
from srbench.jit import compiled
from srbench_comparators._texture import TextureComparator

OFFSETS = (0, -4, -8, -12, 4, 8, 12)
STRIP_ROWS, STRIP_COLUMNS = 52, 564
PATCH_ROWS, BITS_PER_ROW = 12, 85
PLANE_BITS, PLANE_WORDS = 1024, 16

ACROSS = (1 - np.cos(2 * np.pi * (np.arange(12) + 2) / 15)) / 2
WINDOW = (1 - np.cos(2 * np.pi * (np.arange(8) + 3) / 13)) / 2
DOWN = WINDOW * np.cos(np.pi * np.arange(3)[:, None] * (2 * np.arange(8) + 1) / 16)


class PatchCosines(TextureComparator):
    """Zero crossings between the DCTs of diagonal patches (Monro et al.).

    1. Unwrap to 64×512, and shear 52 rows by two columns a row.
    2. Reduce each windowed 8×12 patch to three DCT coefficients.
    3. A bit is 1 where the difference between neighbouring patches changes sign: three planes of
       1,020 bits, at each of seven rotations.
    4. The distance is the geometric mean of the planes' Hamming distances, at the best of the 49
       pairs of rotations. USIT pads each plane with four random bits; here they are zeros.
    """

    name = "dct"
    citation = (
        "D. M. Monro, S. Rakshit and D. Zhang, DCT-Based Iris Recognition, IEEE TPAMI 29(4), 2007"
    )

    def texture_code(self, textures: Array, usable: Array) -> Code:
        columns = (np.arange(STRIP_COLUMNS) - 12) % textures.shape[2]
        crossings = _crossings(textures, columns.astype(np.uint32))
        # A single column is packed in order, so each plane stays in 16 words of its own.
        return Code(crossings.reshape(-1, len(OFFSETS) * 3 * PLANE_BITS, 1))

    def measure(
        self, gallery: Array, rows: Array, probes: Array, tiles: Array, distances: Array
    ) -> None:
        _least_products(words(gallery[:, :, 1:]), rows, words(probes[:, :, 1:]), tiles, distances)
        np.cbrt(distances, out=distances)
        distances /= PLANE_BITS


@compiled()
def _crossings(textures: Array, columns: Array) -> Array:
    """Every patch of every offset starts at an even column, so all of those are filtered once."""
    half = STRIP_COLUMNS // 2
    bits = np.zeros((len(textures), len(OFFSETS), 3, PLANE_BITS), np.bool_)
    pixels = np.empty((2, half + 6))  # a row's even and odd columns
    rows, coefficients = np.empty((STRIP_ROWS, half)), np.empty(half)
    rising = np.empty(half - 3, np.bool_)
    for n in range(len(textures)):
        for y in range(STRIP_ROWS):
            for u in range(half + 6):
                at = np.uint32(2 * ((u - y + half) % half))
                pixels[0, u] = textures[n, y + 3, columns[at]]
                pixels[1, u] = textures[n, y + 3, columns[at + 1]]
            for u in range(half):
                total = 0.0
                for j in range(6):
                    total += ACROSS[2 * j] * pixels[0, u + j] + ACROSS[2 * j + 1] * pixels[1, u + j]
                rows[y, u] = total
        for k in range(3):
            for r in range(PATCH_ROWS):
                patch, weights = rows[4 * r :], DOWN[k]
                for u in range(half):
                    total = 0.0
                    for i in range(8):
                        total += weights[i] * patch[i, u]
                    coefficients[u] = total
                for u in range(half - 3):
                    rising[u] = coefficients[u + 3] > coefficients[u]
                for o, offset in enumerate(OFFSETS):
                    steps, target = rising[9 + offset // 2 :], bits[n, o, k, r * BITS_PER_ROW :]
                    for m in range(BITS_PER_ROW):
                        target[m] = steps[3 * m] != steps[3 * m + 3]
    return bits


@compiled()
def _least_products(gallery: Array, rows: Array, probes: Array, tiles: Array, out: Array) -> None:
    size, stride = probes.shape[2], 3 * PLANE_WORDS
    last = size - stride
    tile = empty_tile(1, size)
    counts = np.empty((3, 2, STARTS, LANES), np.int32)
    for t in range(len(tiles)):
        fill_tile(tile, probes, tiles[t], 0)
        for r in range(rows.shape[1]):
            template, least = gallery[rows[t, r]], out[r, t]
            for first in range(0, size, stride):
                for start in range(0, size, STARTS * stride):
                    a, b, c = start, min(start + stride, last), min(start + 2 * stride, last)
                    for k in range(3):
                        plane = k * PLANE_WORDS
                        starts = a + plane, b + plane, c + plane
                        count_bits(tile, first + plane, PLANE_WORDS, template, starts, counts[k])
                    for s in range(STARTS):
                        for lane in range(LANES):
                            two = np.float32(counts[0, 0, s, lane] * counts[1, 0, s, lane])
                            least[lane] = min(least[lane], two * np.float32(counts[2, 0, s, lane]))


@srbench.hookimpl
def srbench_comparators() -> list[type[srbench.Comparator]]:
    return [PatchCosines]
