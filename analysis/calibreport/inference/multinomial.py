"""How often each of n units is drawn, in n draws with replacement.

Independent Poisson counts, given their total m, are distributed exactly as m such draws. So a large sample takes most
of its draws from Poisson counts, which cost one random byte a unit, and only the other n - m are made one by one.
"""

import math
from functools import cache

import numpy as np

from calibreport.core.arrays import Counts, FloatArray

LARGE = 4000
_UNDECIDED = 255


@cache
def _poisson_tables(mean: float) -> tuple[bytes, FloatArray]:
    """A count for each byte, in whole 256ths of its probability; then the distribution of what those leave over."""
    shares = np.array([256 * math.exp(-mean) * mean**count / math.factorial(count) for count in range(24)])
    whole = np.repeat(np.arange(len(shares), dtype=np.uint8), shares.astype(int))
    rest = np.cumsum(shares % 1)
    return whole.tobytes().ljust(256, bytes([_UNDECIDED])), rest / rest[-1]


def poisson(generator: np.random.Generator, mean: float, size: int) -> Counts:
    """Poisson counts with a mean of at most 1, at about one random byte each."""
    table, rest = _poisson_tables(mean)
    noise = generator.bit_generator.random_raw(math.ceil(size / 8)).astype("<u8", copy=False)
    counts = np.frombuffer(bytearray(noise.data).translate(table), dtype=np.uint8, count=size)
    undecided = np.flatnonzero(counts == _UNDECIDED)
    counts[undecided] = rest.searchsorted(generator.random(len(undecided)), side="right")
    return counts


def multinomial(generator: np.random.Generator, replicates: int, n: int) -> Counts:
    """How often each of n units is drawn in each replicate, shaped (replicates, n)."""
    counts = np.zeros((replicates, n), dtype=np.uint8)
    lacking = np.full(replicates, n)
    if n >= LARGE:
        # The total is then n less three standard deviations. The rare one that exceeds n starts again from nothing.
        counts = poisson(generator, 1 - 3 / math.sqrt(n), counts.size).reshape(counts.shape)
        lacking -= counts.sum(axis=1, dtype=np.uint32)
        exceeded = lacking < 0
        counts[exceeded] = 0
        lacking[exceeded] = n
    cells = generator.integers(n, size=lacking.sum()) + np.repeat(n * np.arange(replicates), lacking)
    np.add.at(counts.reshape(-1), cells, np.uint8(1))
    return counts
