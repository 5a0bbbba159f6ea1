"""Results over thresholds: the decision curve's band, classification at each listed one, and the bands between."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
from scipy.special import gammaincinv

from calibreport.core.arrays import Counts, FloatArray, IntArray, ratio
from calibreport.core.sums import once_each
from calibreport.inference.intervals import band
from calibreport.measures.binary import CLASSIFICATION
from calibreport.measures.curves import SLIDER_THRESHOLDS
from calibreport.measures.cuts import Cuts
from calibreport.measures.sample import BinarySample, Classified, Confusion
from calibreport.results.findings import Findings, Keys
from calibreport.results.records import SLIDER_MEASURES, AtThreshold
from calibreport.tasks.runs import Blocks, averaged
from calibreport.tasks.target import TargetOf
from calibreport.validation.limits import Draws, Limits, for_overlap, limits_of, step_of, trials_of
from calibreport.validation.replicates import Replicator, Values

BAND_REPLICATES = 400
"""A band that is only drawn needs no more."""


@dataclass(frozen=True)
class _SumBands:
    """A job: the sums of `Cuts` for each run, by its number."""

    cuts: list[Cuts]

    def __call__(self, counts: Counts, jackknife: bool) -> Values:
        return {run: cuts.sums(counts) for run, cuts in enumerate(self.cuts)}


def gain_if_unlucky(cells: Confusion, odds: FloatArray, sample: BinarySample, level: float) -> FloatArray:
    """The gain over the better of treating everyone and no one, with the errors at their upper Poisson limit.

    A bootstrap cannot draw an error that the sample lacks, as at the ends of the curve.
    """
    tp, fp, fn, tn = (ratio(cell, np.sum(cells, axis=0))[0] for cell in (cells.tp, cells.fp, cells.fn, cells.tn))
    most_fn, most_fp = (
        gammaincinv(np.maximum(share, 0) * len(sample) / weight + 1, (1 + level) / 2) * weight / len(sample)
        for share, weight in zip((fn, fp), sample.typical_weights, strict=True)
    )
    return np.minimum(tp - odds * most_fp, odds * tn - most_fn)


def add_decision_band(
    findings: Findings,
    keys: Keys,
    target: TargetOf[BinarySample],
    thresholds: FloatArray,
    replicator: Replicator,
    stretch: float,
) -> None:
    """Its `least_gain` is the lower limit of the paired difference from the better of treating everyone and no one."""
    cuts = target.cuts(thresholds)
    by_run, _ = replicator.first(BAND_REPLICATES).run(_SumBands([cuts]), len(target.sample), "")
    cells = cuts.confusions(by_run[0])
    odds = thresholds / (1 - thresholds)

    def limits_for(gains: FloatArray) -> FloatArray:
        limits = band(ratio(gains, np.sum(cells, axis=0)), replicator.level)
        return limits + (stretch - 1) * (limits - limits.mean(axis=0))

    lower, upper = limits_for(cells.tp - odds * cells.fp)
    over_all = limits_for(odds * cells.tn - cells.fn)[0]
    observed = cuts.confusions(cuts.sums(once_each(target.sample.units)))
    least = np.minimum.reduce([lower, over_all, gain_if_unlucky(observed, odds, target.sample, replicator.level)])
    series = {"threshold": thresholds, "lower": lower, "upper": upper, "least_gain": least}
    findings.add_curve(keys, "decision_band", series)


Held = TypeVar("Held")
Made = TypeVar("Made")


@dataclass(frozen=True)
class _Weightings(Generic[Held]):
    """The same thing under each weighting of the rows that an interval needs."""

    sample: Held
    squared: Held
    """Under the squared weights."""
    bootstrap: Held
    jackknife: Held

    def map(self, function: Callable[[Held], Made]) -> "_Weightings[Made]":
        return _Weightings(*map(function, (self.sample, self.squared, self.bootstrap, self.jackknife)))


class AtThresholds:
    """One target's replicates at ascending thresholds. `stretch` is that of its overlapping folds."""

    def __init__(
        self, target: TargetOf[BinarySample], thresholds: Sequence[float], replicator: Replicator, stretch: float
    ) -> None:
        self.target = target
        self.thresholds = thresholds
        self.level = replicator.level
        self.stretch = stretch
        by_run = [run.cuts(np.array(thresholds)) for run in target.runs]
        ones = once_each(target.sample.units)
        bootstrap, jackknife = replicator.run(_SumBands(by_run), len(target.sample), "", jackknife=True)
        self._sums = _Weightings(
            sample=[cuts.sums(ones) for cuts in by_run],
            squared=[cuts.sums(ones, power=2) for cuts in by_run],
            bootstrap=list(bootstrap.values()),
            jackknife=list(jackknife.values()),
        )
        self._cells = self._sums.map(lambda runs: [by_run[0].confusions(sums) for sums in runs])

    def _assess(self, name: str, cells: _Weightings[list[Confusion]]) -> list[tuple[float, Limits]]:
        """A measure's estimate and limits for each column of the `cells`, which hold a matrix for every run."""
        measure = averaged(CLASSIFICATION[name])
        size = self.target.size
        thresholds = np.array(self.thresholds)
        blocks = cells.map(lambda runs: Blocks(Classified(confusion, thresholds) for confusion in runs))
        estimates = measure.compute(blocks.sample)[0].tolist()
        bootstrap = np.ascontiguousarray(measure.compute(blocks.bootstrap).T)
        jackknife = np.ascontiguousarray(measure.compute(blocks.jackknife).T)
        squared = blocks.squared if self.target.weighted else None
        trials, steps = np.broadcast_arrays(
            trials_of(measure, blocks.sample, squared, size), step_of(measure, blocks.sample, size)
        )
        assessed = []
        for column, estimate in enumerate(estimates):
            draws = Draws(measure, estimate, size, bootstrap[column], jackknife[column], trials[column], steps[column])
            assessed.append((estimate, for_overlap(draws, limits_of(draws, self.level), self.stretch)))
        return assessed

    def measure(self, name: str) -> list[tuple[float, Limits]]:
        """A measure's estimate and limits at each threshold."""
        return self._assess(name, self._cells)

    def counts(self) -> dict[str, FloatArray]:
        """The confusion matrix at each threshold, as a mean over runs and repeats."""
        cells = np.mean(self._cells.sample, axis=0)[:, 0] / self.target.size.repeats
        return dict(zip(Confusion._fields, cells, strict=True))

    def observed(self) -> list[tuple[float, Limits]]:
        """The first run's event rate in each band: the predictive value of calling that band positive."""

        def all_positive(runs: list[FloatArray]) -> list[Confusion]:
            others, events = runs[0][..., 0], runs[0][..., 1]
            return [Confusion(tp=events, fp=others, fn=np.zeros_like(events), tn=np.zeros_like(events))]

        return self._assess("ppv", self._sums.map(all_positive))

    def rows(self, keys: Keys) -> Iterator[AtThreshold]:
        target, size = self.target, self.target.size
        names = [measure.name for measure in target.measures if measure.name in CLASSIFICATION]
        measured = {name: self.measure(name) for name in names}
        for (index, threshold), name in itertools.product(enumerate(self.thresholds), measured):
            estimate, limits = measured[name][index]
            fields = limits.noting(target.remarks(threshold)).fields()
            yield AtThreshold(
                **keys, **fields, measure=name, estimate=estimate, threshold=threshold, n=size.n, events=size.events
            )


def _columns(assessed: list[tuple[float, Limits]]) -> FloatArray:
    """The estimates, the lower limits and the upper ones."""
    rows = []
    for estimate, limits in assessed:
        lower, upper, _ = limits.interval or (np.nan, np.nan, "")
        rows.append((estimate, lower, upper))
    return np.array(rows).T


def add_slider(
    findings: Findings,
    keys: Keys,
    target: TargetOf[BinarySample],
    threshold: float,
    replicator: Replicator,
    stretch: float,
) -> None:
    """Add classification on a grid that holds the study's own `threshold`."""
    results = AtThresholds(target, np.union1d(SLIDER_THRESHOLDS, threshold).tolist(), replicator, stretch)
    series = {"threshold": np.array(results.thresholds), **results.counts()}
    for name in SLIDER_MEASURES:
        series |= zip((name, f"{name}_lower", f"{name}_upper"), _columns(results.measure(name)), strict=True)
    findings.add_curve(keys, "slider", series, decimals=9)


def add_thresholds(
    findings: Findings,
    keys: Keys,
    target: TargetOf[BinarySample],
    thresholds: Sequence[float],
    replicator: Replicator,
    stretch: float,
) -> None:
    """Add classification at each listed threshold, and the observed risk in the bands between them."""
    results = AtThresholds(target, thresholds, replicator, stretch)
    findings.thresholds += results.rows(keys)
    sample = target.sample
    band_of_row = np.searchsorted(thresholds, sample.risk, side="right")

    def by_band(values: FloatArray | IntArray | None = None) -> FloatArray:
        return np.bincount(band_of_row, values, len(thresholds) + 1).astype(float)

    weight = by_band(sample.rows)
    observed, lower, upper = _columns(results.observed())
    series = {
        "from": np.array([0, *thresholds]),
        "to": np.array([*thresholds, 1]),
        "share": weight / weight.sum(),
        "n": by_band() / target.size.repeats,
        "events": by_band(sample.outcome) / target.size.repeats,
        "risk": ratio(by_band(sample.rows * sample.risk), weight),
        "observed": observed,
        "lower": lower,
        "upper": upper,
    }
    findings.add_curve(keys, "bands", series)
