"""Chooses each estimate's interval, or the reason why it has none."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from calibreport.core.arrays import FloatArray, ratio
from calibreport.inference.intervals import (
    NEAR_BOUNDARY,
    Interval,
    adjusted_wald,
    bca,
    difference_of_limits,
    extended,
    gain_in_trials,
    inverted,
    unpaired,
    widened,
    wilson,
    with_jackknife,
)
from calibreport.measures.blocks import BlockT
from calibreport.measures.registry import Measure, MeasureTraits
from calibreport.results import Note
from calibreport.tasks.target import Size

MOST_UNDEFINED = 0.25
"""Past this share of replicates without a value, the rest no longer describe the sampling error."""
NO_WIDTH = 1e-10
"""Replicates that differ by less are one value with rounding errors, which vary between processors."""

SPARSE = 30
"""With fewer events than this, a sample may lack a kind of event that the population has. Intervals are then
`extended`, and the ECE's lower limit is 0 unless a simulation of perfect calibration also rules that out."""
FEW_DISCORDANT = 40
"""The bootstrap is also too coarse for a paired difference in a classification measure that rests on fewer rows."""
FEW_CLUSTERS = 30
"""With fewer, an interval also holds that of the cluster jackknife."""

_OF_THE_MEAN = ("oe_ratio", "calibration_intercept", "cloglog_intercept")
"""Between folds, the errors of these cancel rather than add."""


@dataclass(frozen=True)
class Limits:
    """An estimate's interval, if it has one, with its notes and the number of replicates that had no value."""

    interval: Interval | None = None
    notes: tuple[Note, ...] = ()
    undefined: int = 0

    def noting(self, notes: tuple[Note, ...]) -> "Limits":
        """These limits with further notes, which qualify an interval and so are dropped where there is none."""
        return replace(self, notes=self.notes + notes) if self.interval else self

    def fields(self) -> dict[str, Any]:
        lower, upper, method = self.interval or (None, None, "")
        return {
            "lower": lower,
            "upper": upper,
            "interval": method,
            "notes": self.notes,
            "undefined_replicates": self.undefined,
        }


EXACT = Limits(Interval(0, 0, "exact"), (Note(code="same"),))


@dataclass(frozen=True)
class Draws:
    """One measure of one target: its estimate, and its value in each replicate."""

    measure: MeasureTraits
    estimate: float
    size: Size
    bootstrap: FloatArray = field(default_factory=lambda: np.empty(0))
    jackknife: FloatArray = field(default_factory=lambda: np.empty(0))
    trials: float = np.nan
    """A proportion's denominator, in distinct rows; with weights, Kish's effective number."""
    step: float = np.nan
    """How far one row moves a measure that a few rows can decide."""
    refitted: FloatArray | None = None
    """The estimate's error in replicates that refit the calibrators, where they did."""
    expected: float = np.nan
    """The expected events behind a ratio."""

    @property
    def errors(self) -> FloatArray:
        return self.bootstrap - self.estimate if self.refitted is None else self.refitted

    def minus(self, other: "Draws") -> "Draws":
        """The draws of the paired difference."""
        either_refitted = self.refitted is not None or other.refitted is not None
        return Draws(
            self.measure,
            self.estimate - other.estimate,
            self.size,
            bootstrap=self.bootstrap - other.bootstrap,
            jackknife=self.jackknife - other.jackknife,
            step=max(self.step, other.step),
            refitted=self.errors - other.errors if either_refitted else None,
        )


def trials_of(measure: Measure[BlockT], block: BlockT, squared: BlockT | None, size: Size) -> float | FloatArray:
    """The `trials` of `Draws`, at each threshold if the block has several.

    `squared` is the block of squared weights, if there are weights.
    """
    if measure.trials is None:
        return np.nan
    trials = measure.trials(block)[0]
    if squared is not None:
        trials = ratio(trials**2, measure.trials(squared)[0])
    if squared is not None and (among := measure.successes_among):
        success = ratio(among(squared), among(block))[0]
        failure = ratio(squared.total - among(squared), block.total - among(block))[0]
        trials = trials * gain_in_trials(measure.compute(block)[0], success, failure)
    return trials / size.repeats


def step_of(measure: Measure[BlockT], block: BlockT, size: Size) -> float | FloatArray:
    """The `step` of `Draws`, at each threshold if the block has several."""
    if measure.classifies:
        return measure.largest_step(block) * size.repeats
    return measure.per_event / max(size.rarer, 1)


def scales_of(measure: Measure[BlockT], block: BlockT, squared: BlockT | None, size: Size) -> dict[str, float]:
    """The `trials`, `step` and `expected` of `Draws`."""
    scales = {"trials": float(trials_of(measure, block, squared, size)), "step": float(step_of(measure, block, size))}
    if measure.expected:
        scales["expected"] = measure.expected(block)[0] / size.repeats
    return scales


def not_estimable(measure: MeasureTraits) -> Limits:
    return Limits(notes=(Note(code="not_estimable", reason=measure.undefined),))


def bootstrap_limits(draws: Draws, level: float) -> Limits:
    """The BCa interval, widened for any refits, unless too many replicates are missing or all are alike."""
    estimate, bootstrap, jackknife = draws.estimate, draws.bootstrap, draws.jackknife
    kept = bootstrap[np.isfinite(bootstrap)]
    undefined = len(bootstrap) - len(kept)
    notes = (Note(code="missing_replicates", count=undefined, total=len(bootstrap)),) if undefined else ()
    if undefined > MOST_UNDEFINED * len(bootstrap):
        return Limits(None, (Note(code="too_few_replicates"), *notes), undefined)
    if np.ptp(kept) <= NO_WIDTH * max(abs(estimate), 1):
        return Limits(None, (Note(code="degenerate"),), undefined)
    jackknife, units = jackknife[np.isfinite(jackknife)], max(draws.size.units, 2)
    interval = bca(estimate, kept, jackknife, level, units)
    if units < min(FEW_CLUSTERS, draws.size.n):
        interval = with_jackknife(estimate, interval, jackknife, units, level)
    if draws.refitted is not None:
        interval = widened(estimate, interval, bootstrap, draws.refitted)
    return Limits(interval, notes, undefined)


def _extended(draws: Draws, limits: Limits, level: float) -> Limits:
    if limits.interval is None or np.isnan(draws.step):
        return limits
    variance = float(np.nanvar(draws.bootstrap))
    return replace(limits, interval=extended(draws.estimate, limits.interval, variance, draws.step, level))


def _effective_trials(draws: Draws) -> float:
    """A proportion's denominator, allowing for clusters.

    Clustered rows count for less, by the design effect that the bootstrap shows, or at worst as one a cluster.
    """
    size = draws.size
    if size.units == size.n:
        return draws.trials
    fewest = min(max(draws.trials * size.units / size.n, 1), draws.trials)
    kept = draws.bootstrap[np.isfinite(draws.bootstrap)]
    if not len(kept) or kept.var() == 0:
        return fewest
    return float(np.clip(draws.estimate * (1 - draws.estimate) / kept.var(), fewest, draws.trials))


def limits_of(draws: Draws, level: float) -> Limits:
    """The interval that suits an estimate, or the note that says why it has none."""
    measure, estimate = draws.measure, draws.estimate
    if not np.isfinite(estimate):
        return not_estimable(measure)
    if measure.no_interval:
        return Limits(notes=(Note(code="inflated"),))
    if not len(draws.bootstrap):
        return Limits(notes=(Note(code="many_classes"),))
    if measure.trials is not None:
        trials = _effective_trials(draws)
        if trials * min(estimate, 1 - estimate) < NEAR_BOUNDARY:
            return Limits(wilson(estimate, trials, level))
    limits = bootstrap_limits(draws, level)
    if measure.trials is None and draws.size.rarer < SPARSE:
        limits = _extended(draws, limits, level)
    if limits.interval is None:
        return limits
    return replace(limits, interval=limits.interval.within(*measure.bounds))


def for_overlap(draws: Draws, limits: Limits, stretch: float, paired: bool = False) -> Limits:
    """The limits stretched for the covariance between folds that learn from each other's test rows."""
    measure = draws.measure
    unaffected = measure.depends_on == "outcomes" or measure.deviations is not None or measure.name in _OF_THE_MEAN
    if limits.interval is None or stretch == 1 or unaffected:
        return limits
    lowest, highest = measure.bounds
    bounds = (lowest - highest, highest - lowest) if paired else (lowest, highest)
    return replace(limits, interval=limits.interval.stretched(draws.estimate, stretch, "overlap").within(*bounds))


def norm_limits(estimate: float, deviations: FloatArray, replicates: FloatArray, level: float) -> Limits:
    """The inverted interval. The ICI's deviations lie on a grid, so their sum is rescaled to the exact estimate."""
    kept = replicates[np.isfinite(replicates).all(axis=1)]
    lower, upper, method = inverted(deviations, kept, level)
    total = float(np.abs(deviations).sum())
    shrunk = lower * estimate / total if total > 0 else 0.0
    interval = Interval(min(shrunk, estimate), max(min(upper - total + estimate, 1), estimate), method)
    return Limits(interval, undefined=len(replicates) - len(kept))


def from_zero_if(compatible: bool, limits: Limits) -> Limits:
    """The limits with a lower one of 0, if the estimate is `compatible` with perfect calibration."""
    if compatible and limits.interval:
        return replace(limits, interval=limits.interval._replace(lower=0))
    return limits


def least_gap(ratio: float, interval: Interval) -> float:
    """How far an O:E ratio surely lies from 1: by its interval made half as wide again, so as to cost no coverage."""
    lower, upper = (ratio + 1.5 * (limit - ratio) for limit in (interval.lower, interval.upper))
    return max(lower - 1, 1 - upper, 0)


def from_at_least(least: float, limits: Limits) -> Limits:
    """The limits of a calibration error, which can be no smaller than the error of the mean risk."""
    if limits.interval is None or not least > limits.interval.lower:
        return limits
    return replace(limits, interval=limits.interval._replace(lower=least))


def difference_limits(
    arm: tuple[Draws, Limits], reference: tuple[Draws, Limits], level: float, identical: bool, mutual: bool
) -> Limits:
    """The interval of an arm's difference from its reference.

    `identical` says that the method itself makes the two arms equal on this measure. `mutual` says that the folds
    calibrated each other. Resampling does not see the covariance between them, so the difference in a measure that
    `covaries` is treated as unpaired.
    """
    first, first_limits = arm
    second, second_limits = reference
    if not np.isfinite(first.estimate - second.estimate):
        return not_estimable(first.measure)
    measure = first.measure
    paired = first.minus(second)
    if identical:
        return EXACT
    if first_limits.interval and second_limits.interval:
        if measure.deviations is not None:
            return Limits(difference_of_limits(first_limits.interval, second_limits.interval))
        if mutual and measure.covaries:
            return Limits(unpaired((first.estimate, first_limits.interval), (second.estimate, second_limits.interval)))
    if not len(paired.bootstrap):
        return Limits(notes=first_limits.notes)
    limits = bootstrap_limits(paired, level)
    if paired.refitted is not None and limits.interval and first_limits.interval and second_limits.interval:
        # In a tiny sample, refits can stretch it past anything that the two arms' own intervals allow.
        lowest, highest, _ = difference_of_limits(first_limits.interval, second_limits.interval)
        return replace(limits, interval=limits.interval.within(lowest, highest))
    if measure.classifies and limits.undefined <= MOST_UNDEFINED * len(paired.bootstrap):
        variance = float(np.nanvar(paired.bootstrap))
        if variance < FEW_DISCORDANT * paired.step**2:
            return Limits(adjusted_wald(paired.estimate, variance, paired.step, level), undefined=limits.undefined)
    return _extended(paired, limits, level) if measure.depends_on == "ranks" else limits


def doubled(measure: MeasureTraits, difference: float, limits: Limits) -> Limits:
    """The limits of a difference with its variance doubled, after stepwise calibrators that shared their rows.

    Each learned from the others' test rows. What their steps do to ranks and classes is mostly noise, whose covariance
    between folds is at most its variance.
    """
    if limits.interval is None or limits is EXACT or measure.depends_on not in ("ranks", "classes"):
        return limits
    lowest, highest = measure.bounds
    interval = limits.interval.stretched(difference, np.sqrt(2), "doubled")
    return replace(limits, interval=interval.within(lowest - highest, highest - lowest))
