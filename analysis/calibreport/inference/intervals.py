"""Confidence limits from replicates. Callers remove the replicates in which a value does not exist."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtr, ndtri, stdtrit

from calibreport.core.arrays import FloatArray, ratio

NEAR_BOUNDARY = 20
"""With fewer successes or failures than this, a proportion's bootstrap distribution is too coarse."""


class Interval(NamedTuple):
    lower: float
    upper: float
    method: str

    def within(self, lowest: float, highest: float) -> "Interval":
        """This interval with both limits clipped."""
        lower = min(max(self.lower, lowest), highest)
        upper = min(max(self.upper, lowest), highest)
        return Interval(lower, upper, self.method)

    def stretched(self, estimate: float, factor: float, why: str) -> "Interval":
        """This interval with both limits `factor` times as far from the estimate. `why` joins the method's name."""
        lower = estimate + factor * (self.lower - estimate)
        upper = estimate + factor * (self.upper - estimate)
        return Interval(lower, upper, f"{self.method}_{why}")


def tails(level: float) -> FloatArray:
    """The probabilities at the two limits of a central interval."""
    return np.array([(1 - level) / 2, (1 + level) / 2])


def _quantiles(replicates: FloatArray, probabilities: FloatArray) -> list[float]:
    """The (B + 1) p-th ordered replicate, which does not narrow the interval when replicates are few."""
    size = len(replicates)
    return np.interp((size + 1) * probabilities - 1, np.arange(size), np.sort(replicates)).tolist()


def band(replicates: FloatArray, level: float) -> FloatArray:
    """Pointwise percentiles of replicated curves, passing over the replicates in which a point does not exist."""
    ordered = np.sort(replicates, axis=0)
    last = np.maximum(np.isfinite(ordered).sum(axis=0) - 1, 0)
    return np.take_along_axis(ordered, np.rint(np.outer(tails(level), last)).astype(int), axis=0)


def bca(estimate: float, replicates: FloatArray, jackknife: FloatArray, level: float, units: int | None) -> Interval:
    """The bias-corrected and accelerated interval (Efron 1987).

    Given the number of `units` behind the (grouped) jackknife, normal quantiles give way to Student's, as Hesterberg
    (2015) does for the percentile interval. The degrees of freedom are Satterthwaite's for a sum of squared jackknife
    values: few when a handful of events or clusters carry the variance, and otherwise so many that nothing changes.
    """
    influence = jackknife.mean() - jackknife if len(jackknife) else jackknife
    scale = np.sqrt(influence @ influence)
    acceleration = 0.0
    z = ndtri((1 + level) / 2)
    if scale > 1e-13:
        influence = influence / scale
        squares = influence * influence
        acceleration = float(squares @ influence / 6)
        if units:
            excess_kurtosis = max(squares @ squares - 3 / len(influence), 0)
            freedom = 2 / (excess_kurtosis + 2 / (units - 1))
            z = stdtrit(freedom, (1 + level) / 2) * np.sqrt(units / (units - 1))
    tied = np.abs(replicates - estimate) <= 1e-12 * abs(estimate)
    below = np.count_nonzero((replicates < estimate) & ~tied) + np.count_nonzero(tied) / 2
    bias = ndtri((below + 0.5) / (len(replicates) + 1))
    adjusted = [bias + (bias + side) / max(1 - acceleration * (bias + side), 1e-6) for side in (-z, z)]
    lower, upper = _quantiles(replicates, ndtr(adjusted))
    return Interval(lower, upper, "bca")


def gain_in_trials(proportion: FloatArray, success: FloatArray | float, failure: FloatArray | float) -> FloatArray:
    """The factor by which Kish's size errs for a proportion whose successes and failures have unlike typical weights.

    In a case-control sample, each rare event is light, and their rate is known far better than their weight suggests.

    >>> gain_in_trials(np.array([0.0, 0.5, 1.0]), 1, 10).tolist()
    [10.0, 1.0, 0.1]
    """
    gain = ratio(proportion * success + (1 - proportion) * failure, (1 - proportion) * success + proportion * failure)
    return np.nan_to_num(gain, nan=1)


def wilson(proportion: float, trials: float, level: float) -> Interval:
    """The score interval for a binomial proportion (Wilson 1927)."""
    z = float(ndtri((1 + level) / 2))
    centre = proportion + z * z / (2 * trials)
    half = z * np.sqrt(proportion * (1 - proportion) / trials + (z / (2 * trials)) ** 2)
    shrink = 1 + z * z / trials
    lower = (centre - half) / shrink
    upper = (centre + half) / shrink
    return Interval(min(lower, proportion), max(upper, proportion), "wilson")


def adjusted_wald(difference: float, variance: float, step: float, level: float) -> Interval:
    """The normal interval of a paired difference in a classification measure, as if two more rows were discordant.

    `step` is the most that one row can move the measure. For a proportion of m rows it is 1/m, and this is the
    interval of Bonett and Price (2012), with the bootstrap `variance` in place of the count of discordant pairs.
    """
    half = ndtri((1 + level) / 2) * np.sqrt(variance + 2 * step**2)
    lower, upper = np.array([difference - half, difference + half]) / (1 + 2 * step)
    return Interval(min(lower, difference), max(upper, difference), "adjusted_wald")


def extended(estimate: float, interval: Interval, variance: float, step: float, level: float) -> Interval:
    """Reach at least as far as the normal interval would with two more rows, each of which moves the measure by `step`.

    No resample holds a kind of row that the sample lacks, such as an event with a high risk.
    """
    half = float(ndtri((1 + level) / 2) * np.sqrt(variance + 2 * step**2))
    if interval.lower <= estimate - half and estimate + half <= interval.upper:
        return interval
    lower = min(interval.lower, estimate - half)
    upper = max(interval.upper, estimate + half)
    return Interval(lower, upper, f"{interval.method}_extended")


def with_jackknife(estimate: float, interval: Interval, jackknife: FloatArray, clusters: int, level: float) -> Interval:
    """Reach at least as far as the cluster jackknife's t interval (MacKinnon et al. 2023).

    No resample of a few clusters is more extreme than the most extreme of them.
    """
    deviations = jackknife - estimate
    error = np.sqrt(deviations @ deviations * (clusters - 1) / clusters)
    half = float(stdtrit(clusters - 1, (1 + level) / 2) * error)
    lower, upper = min(interval.lower, estimate - half), max(interval.upper, estimate + half)
    return Interval(lower, upper, f"{interval.method}_jackknife")


def _one_sided_spread(gaps: FloatArray) -> float:
    return float(np.sqrt(gaps @ gaps / max(len(gaps) - 1, 1)))


def abcloc(estimate: float, in_sample: FloatArray, in_original: FloatArray, level: float) -> Interval:
    """Harrell's approximate interval after optimism correction, from each bootstrap model's two performances."""
    contrasts = in_sample - 1.25 * in_original
    gaps = contrasts - contrasts.mean()
    high = _one_sided_spread(gaps[gaps >= 0])
    low = _one_sided_spread(gaps[gaps <= 0])
    z = ndtri((1 + level) / 2)
    return Interval(estimate - z * high, estimate + z * low, "abcloc")


def widened(estimate: float, interval: Interval, fixed: FloatArray, refitted: FloatArray) -> Interval:
    """Stretch an interval that held the calibrators `fixed` by the variance that refitting them adds.

    Only half of the addition counts: the fitted calibrators' own errors have put the other half in `fixed` already.
    """
    both = np.isfinite(fixed) & np.isfinite(refitted)
    if both.sum() < 2 or not fixed[both].var() > 0:
        return interval
    factor = np.sqrt(max((1 + refitted[both].var() / fixed[both].var()) / 2, 1))
    return interval.stretched(estimate, factor, "refit")


def unpaired(first: tuple[float, Interval], second: tuple[float, Interval]) -> Interval:
    """The interval of the difference of two estimates, from their own intervals, as if they were independent."""
    a, around_a = first
    b, around_b = second
    lower = a - b - np.hypot(a - around_a.lower, around_b.upper - b)
    upper = a - b + np.hypot(around_a.upper - a, b - around_b.lower)
    return Interval(lower, upper, "unpaired")


def inverted(deviations: FloatArray, replicates: FloatArray, level: float) -> Interval:
    """An interval for the sum of |deviations|, which noise inflates, by inverting a bootstrap test.

    The lower limit shrinks the deviations until, with the bootstrap's errors added, they would only just give the
    observed sum; it is 0 if noise alone would. The upper limit treats the sum as linear in the deviations.
    That fails when they are tiny and change sign often, so it is never put below what noise alone can reach.
    """
    errors = replicates - deviations
    observed = float(np.abs(deviations).sum())

    def excess(shrink: float) -> float:
        return _quantiles(np.abs(shrink * deviations + errors).sum(axis=1), tails(level))[1] - observed

    if excess(0) >= 0:
        shrink = 0.0
    elif excess(1) <= 0:
        shrink = 1.0
    else:
        shrink = brentq(excess, 0, 1, xtol=1e-7)
    signs = np.where(deviations < 0, -1.0, 1.0)
    upper = observed - _quantiles(errors @ signs, tails(level))[0]
    noise = _quantiles(np.abs(errors).sum(axis=1), np.array([level]))[0]
    return Interval(shrink * observed, max(upper, observed, noise), "inverted")


def difference_of_limits(first: Interval, second: Interval) -> Interval:
    """A conservative interval for a difference between two inflated measures, whose bootstrap difference is biased."""
    return Interval(first.lower - second.upper, first.upper - second.lower, "inverted_bounds")
