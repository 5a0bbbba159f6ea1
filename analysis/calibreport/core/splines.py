"""Restricted cubic splines, in the basis of Harrell's rms."""

import numpy as np

from calibreport.core.arrays import FloatArray

OUTER_KNOTS = {3: 0.1, 4: 0.05, 5: 0.05, 6: 0.05, 7: 0.025}
"""The quantile of the first knot (Harrell 2015). The rest are evenly spaced up to its mirror image."""


def knot_shares(count: int) -> FloatArray:
    """The quantiles at which `count` knots lie."""
    return np.linspace(OUTER_KNOTS[count], 1 - OUTER_KNOTS[count], count)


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
