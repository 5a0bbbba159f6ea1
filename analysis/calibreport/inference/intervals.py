"""Confidence limits from replicates. Callers remove the replicates in which a value does not exist."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtr, ndtri, stdtrit

from calibreport.core.arrays import FloatArray


class Interval(NamedTuple):
    lower: float
    upper: float
    method: str


def tails(level: float) -> FloatArray:
    return np.array([(1 - level) / 2, (1 + level) / 2])


def _quantiles(replicates: FloatArray, probabilities: FloatArray) -> list[float]:
    """The (B + 1) p-th ordered replicate, which does not narrow the interval when replicates are few."""
    return np.quantile(replicates, probabilities, method="weibull").tolist()


def percentile(replicates: FloatArray, level: float) -> Interval:
    lower, upper = _quantiles(replicates, tails(level))
    return Interval(lower, upper, "percentile")


def bca(estimate: float, replicates: FloatArray, jackknife: FloatArray, level: float, expand: bool = True) -> Interval:
    """The bias-corrected and accelerated interval (Efron 1987).

    With `expand`, normal quantiles give way to Student's (as Hesterberg 2015 does for the percentile interval). The
    degrees of freedom are Satterthwaite's for a sum of squared jackknife values: few when a handful of events or
    clusters carry the variance, and otherwise so many that nothing changes.
    """
    influence = jackknife.mean() - jackknife if len(jackknife) else jackknife
    scale = np.sqrt(influence @ influence)
    acceleration, z = 0.0, ndtri(tails(level))
    if scale > 1e-13:
        influence = influence / scale
        acceleration = float((influence**3).sum() / 6)
        if expand:
            groups = len(influence)
            freedom = min(groups - 1, 2 / max((influence**4).sum() - 1 / groups, 1e-9))
            z = stdtrit(freedom, tails(level)) * np.sqrt(groups / (groups - 1))
    tied = np.abs(replicates - estimate) <= 1e-12 * abs(estimate)
    below = (np.sum((replicates < estimate) & ~tied) + tied.sum() / 2 + 0.5) / (len(replicates) + 1)
    bias = ndtri(below)
    adjusted = bias + (bias + z) / np.maximum(1 - acceleration * (bias + z), 1e-6)
    lower, upper = _quantiles(replicates, ndtr(adjusted))
    return Interval(lower, upper, "bca")


def wilson(proportion: float, trials: float, level: float) -> Interval:
    """The score interval for a binomial proportion (Wilson 1927)."""
    z = float(ndtri((1 + level) / 2))
    centre = proportion + z * z / (2 * trials)
    half = z * np.sqrt(proportion * (1 - proportion) / trials + (z / (2 * trials)) ** 2)
    shrink = 1 + z * z / trials
    return Interval(min((centre - half) / shrink, proportion), max((centre + half) / shrink, proportion), "wilson")


def inverted(deviations: FloatArray, replicates: FloatArray, level: float) -> Interval:
    """An interval for the sum of |deviations|, which noise inflates, by inverting a bootstrap test.

    The lower limit shrinks the deviations until, with the bootstrap's errors added, they would only just give the
    observed sum; it is 0 if noise alone would. The upper limit treats the sum as linear in the deviations.
    """
    errors = replicates - deviations
    observed = float(np.abs(deviations).sum())
    low, high = tails(level)

    def excess(shrink: float) -> float:
        return float(np.quantile(np.abs(shrink * deviations + errors).sum(axis=1), high)) - observed

    shrink = 0.0 if excess(0) >= 0 else 1.0 if excess(1) <= 0 else brentq(excess, 0, 1, xtol=1e-9)
    upper = observed - float(np.quantile(errors @ np.where(deviations < 0, -1, 1), low))
    return Interval(shrink * observed, max(upper, observed), "inverted")


def difference_of_limits(first: Interval, second: Interval) -> Interval:
    """A conservative interval for a difference between two inflated measures, whose bootstrap difference is biased."""
    return Interval(first.lower - second.upper, first.upper - second.lower, "inverted_bounds")
