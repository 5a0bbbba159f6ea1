"""Restricted cubic splines, in the basis of Harrell's rms."""

import numpy as np

from calibreport.core.arrays import FloatArray
from calibreport.core.quantiles import quantiles

OUTER_KNOTS = {3: 0.1, 4: 0.05, 5: 0.05, 6: 0.05, 7: 0.025}
"""The quantile of the first knot (Harrell 2015). The rest are evenly spaced up to its mirror image."""
_TIED = 0.05
"""The share of the rows from which one value counts as a heap of ties."""
_SMALL = 100
"""With fewer rows, the outer knots are the fifth smallest and the fifth largest value."""


def knots_of(x: FloatArray, count: int, rows: FloatArray | None = None) -> FloatArray:
    """About `count` knots, placed as by `Hmisc::rcspline.eval`, for values that each stand for a number of `rows`.

    A heap of ties at either end, such as many zeros, gets a knot at the next value, and the other knots are placed
    among the rest. Ties can change the number of knots. Where R finds fewer than three, this gives none.

    >>> knots_of(np.append(np.zeros(300), np.arange(1.0, 203)), 3).round(1).tolist()
    [1.0, 102.0, 182.0]
    """
    rows = np.ones(len(x)) if rows is None else rows
    values, which = np.unique(x[rows > 0], return_inverse=True)
    if len(values) - 2 <= count:
        knots = values[1:-1]
    else:
        knots = np.unique(_knots_among(values, np.bincount(which, rows[rows > 0]).astype(float), count))
    return knots if len(knots) > 2 else np.empty(0)


def _knots_among(values: FloatArray, rows: FloatArray, count: int) -> FloatArray:
    """The knots for distinct, ascending `values`, perhaps with repeats."""
    heaped = rows / rows.sum() >= _TIED
    low, high = heaped[[0, -1]] & ~heaped[1:-1].any()
    beside_heaps = values[[1, -2]][[low, high]]
    rest = slice(2 if low else 0, -2 if high else None)
    values, rows = values[rest], rows[rest]
    wanted, outer = count - len(beside_heaps), OUTER_KNOTS[count]
    if wanted == 1:
        return np.append(beside_heaps, quantiles(values, [0.5], rows))
    knots = quantiles(values, np.linspace(0.5 if wanted == 2 else outer, 1 - outer, wanted), rows)
    if len(np.unique(knots)) < min(wanted, 3):
        knots = quantiles(values, np.linspace(outer, 1 - outer, 2 * wanted), rows)
    if 5 <= (total := rows.sum()) < _SMALL:
        fifth_smallest, fifth_largest = quantiles(values, np.array([4, total - 5]) / (total - 1), rows)
        if not low:
            knots[0] = fifth_smallest
        if not high:
            knots[wanted - 1] = fifth_largest
    # Rounding errors must not turn one value into two knots.
    nearest = values[np.abs(knots[:, None] - values).argmin(axis=1)]
    return np.append(beside_heaps, np.where(np.abs(knots - nearest) < 1e-12 * np.ptp(values), nearest, knots))


def spline_columns(x: FloatArray, knots: FloatArray) -> FloatArray:
    """The spline's basis: x, and a column for each knot but the last two. It is straight beyond the knots."""
    if len(knots) < 3:
        return x[:, None]
    inside = np.minimum(x, knots[-1])[:, None]
    rises = np.maximum(inside - knots[:-1], 0)
    # Continued along the tangent, because far cubes would cancel to noise.
    cubes = rises**3 + 3 * rises**2 * (x[:, None] - inside)
    bends = cubes[:, :-1] - cubes[:, -1:] * (knots[-1] - knots[:-2]) / (knots[-1] - knots[-2])
    return np.column_stack([x, bends / (knots[-1] - knots[0]) ** 2])
