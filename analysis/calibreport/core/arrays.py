"""Array types, and small array functions with no better home."""

import hashlib
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

FloatArray = NDArray[np.float64]
IntArray = NDArray[np.intp]
BoolArray = NDArray[np.bool_]
Counts = NDArray[Any]
"""A block of replicates, shaped (replicates, units): how many times each unit was drawn. It is best in
Fortran order."""


def ratio(numerator: ArrayLike, denominator: ArrayLike) -> FloatArray:
    """Divide, giving NaN where the denominator is zero."""
    return np.asarray(numerator, dtype=float) / np.where(np.equal(denominator, 0), np.nan, denominator)


def mean_of_existing(values: ArrayLike) -> FloatArray:
    """Average over the first axis, passing over NaN."""
    array = np.asarray(values, dtype=float)
    return ratio(np.nansum(array, axis=0), np.isfinite(array).sum(axis=0))


def run_starts(ordered: NDArray[Any]) -> IntArray:
    """The index at which each run of equal values begins."""
    return np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1]]))


def tiles(matrix: FloatArray) -> list[slice]:
    """Runs of rows that fit the cache, so that work on many classes needs no large temporary arrays."""
    size = max(2**16 // matrix.shape[1], 1)
    return [slice(start, start + size) for start in range(0, len(matrix), size)]


def derive_seed(seed: int, *name: object) -> int:
    """A seed for one named piece of work, so that neither order nor workers can change its result."""
    digest = hashlib.sha256("/".join(map(str, (seed, *name))).encode()).digest()
    return int.from_bytes(digest[:4], "big") >> 1
