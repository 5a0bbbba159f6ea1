"""Quantiles of weighted values, which for equal weights are NumPy's and R's default ones."""

import numpy as np
from numpy.typing import ArrayLike

from calibreport.core.arrays import FloatArray


def as_rows(weights: FloatArray) -> FloatArray:
    """Weights as numbers of rows, the lightest above zero being one. Their scale then does not matter."""
    return np.round(weights / weights[weights > 0].min(), 9)  # Whole weights stay whole despite rounding errors.


def as_frequencies(weights: FloatArray) -> FloatArray:
    """Positive weights as numbers of rows, where their scale matters: whole weights stay as they are.

    Weights that are typically below 1, such as shares of a total, are scaled up so that a typical row counts once.
    """
    return np.round(weights / min(float(weights @ weights / weights.sum()), 1), 9)


def quantiles(values: FloatArray, shares: ArrayLike, rows: FloatArray | None = None) -> FloatArray:
    """The quantiles at a vector of `shares`, where each value stands for a positive, real number of `rows`.

    With the sorted values laid end to end, each as long as its rows, a quantile is their mean over a window one row
    wide. It is continuous in `rows`, and for whole numbers it is the quantile of the repeated values.

    >>> quantiles(np.array([1.0, 2.0, 4.0]), [0.5], np.array([1, 1, 2])).tolist()
    [3.0]
    """
    if rows is None or (rows == 1).all():
        return np.asarray(np.quantile(values, np.asarray(shares)))
    order = np.argsort(values, kind="stable")
    values = values[order]
    ends = np.cumsum(rows[order])
    means = []
    for start in max(ends[-1] - 1, 0) * np.asarray(shares):
        first, last = np.minimum(ends.searchsorted([start, start + 1], side="right"), len(ends) - 1)
        # Each step up counts by the part of the window that lies beyond it, so tied values come back exactly.
        means.append(values[first] + np.diff(values[first : last + 1]) @ (start + 1 - ends[first:last]))
    return np.array(means)
