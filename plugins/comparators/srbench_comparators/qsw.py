"""Ma, Tan, Wang and Zhang's wavelet iris code, as USIT 2.2 computes it."""

import numpy as np

import srbench
from srbench.arrays import Array
from srbench.bits import Code, Shifts
from srbench.jit import compiled
from srbench_comparators._texture import TextureComparator

BANDS, BAND_ROWS = 10, 5
FAINT = 0.1


class QuadraticSpline(TextureComparator):
    """Extrema of a quadratic spline wavelet transform (Ma et al.).

    1. Unwrap to 64×512, and average the inner 50 rows into ten signals.
    2. Keep levels 4 and 3 of each signal's undecimated wavelet transform.
    3. List each level's alternating extrema, and drop faint pairs of them.
    4. A bit is 1 from a maximum to the next minimum: 10,240 bits, rotated as one string.
    """

    name = "qsw"
    citation = (
        "L. Ma, T. Tan, Y. Wang and D. Zhang, Efficient Iris Recognition by Characterizing Key "
        "Local Variations, IEEE TIP 13(6), 2004"
    )

    shifts: Shifts = 16
    eyelids: bool = False
    """Mask what the eyelids hide."""

    def texture_code(self, textures: Array, usable: Array) -> Code:
        signals, valid = band_signals(textures, usable)
        bits = _falling(_wavelet_levels(signals).reshape(-1, signals.shape[2]))
        string = len(textures), 1, 2 * BANDS * signals.shape[2]
        return Code(bits.reshape(string), valid.repeat(2, axis=1).reshape(string))


def band_signals(textures: Array, usable: Array) -> tuple[Array, Array]:
    """The mean of each band's usable pixels, in -0.5..0.5, and where there is any."""

    def band_sums(values: Array) -> Array:
        bands = values[:, : BANDS * BAND_ROWS].reshape(-1, BANDS, BAND_ROWS, values.shape[2])
        return bands.sum(axis=2, dtype=np.uint16).astype(np.float32)

    sums, counts = band_sums(textures * usable), band_sums(usable)
    means = np.divide(sums, counts, out=np.full_like(sums, 128), where=counts > 0)
    return means / 255 - 0.5, counts > 0


def _wavelet_levels(signals: Array) -> Array:
    """Levels 4 and 3 along a new next-to-last axis, in single precision like USIT's."""

    def smoothed(level: Array, d: int) -> Array:
        far, next_, last = (np.roll(level, -step, axis=-1) for step in (2 * d, d, -d))
        return (far + 3 * next_ + 3 * level + last) * (2**0.5 / 8)

    def detail(level: Array, d: int) -> Array:
        return (np.roll(level, -d, axis=-1) - level) * (2**0.5 / 2)

    twice = smoothed(smoothed(signals, 1), 2)
    return np.stack([detail(smoothed(twice, 4), 8), detail(twice, 4)], axis=-2)


@compiled()
def _falling(signals: Array) -> Array:
    length = signals.shape[1]
    bits = np.empty(signals.shape, np.bool_)
    places = np.empty(length, np.intp)
    for row in range(len(signals)):
        signal = signals[row]
        count, first_sign = _extrema(signal, places)
        bit, written, i, before = first_sign <= 0, 0, 0, count - 1
        while i < count:
            sign = -first_sign if i % 2 else first_sign
            here, after = places[i], places[(i + 1) % count]
            a, b = sign * signal[places[before]], sign * signal[here]
            c, e = sign * signal[after], sign * signal[places[(i + 2) % count]]
            before = i
            if (b - c) * ((after - here) % length) < FAINT and a < c and b < e:
                i += 2
            else:
                bits[row, written:here] = bit
                bit, written, i = not bit, here, i + 1
        bits[row, written:] = bit
    return bits


@compiled()
def _extrema(signal: Array, places: Array) -> tuple[int, int]:
    """List alternating extrema. Return their number, and +1 or -1 for the kind of the first."""
    count = last_sign = 0
    for x in range(len(signal)):
        left, value, right = signal[x - 1], signal[x], signal[x + 1 - len(signal)]
        sign = int((value >= left) & (value >= right)) - int((value <= left) & (value <= right))
        if sign and sign != last_sign:
            places[count] = x
            count, last_sign = count + 1, sign
    return count, last_sign if count % 2 else -last_sign


@srbench.hookimpl
def srbench_comparators() -> list[type[srbench.Comparator]]:
    return [QuadraticSpline]
