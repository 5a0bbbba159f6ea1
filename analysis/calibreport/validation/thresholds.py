"""Results over thresholds: the decision curve's band, classification at each listed one, and the bands between."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from calibreport.core.arrays import Counts, FloatArray, ratio
from calibreport.core.sums import once_each
from calibreport.inference.intervals import band
from calibreport.measures.binary import BINARY
from calibreport.measures.curves import SLIDER_THRESHOLDS
from calibreport.measures.cuts import Cuts
from calibreport.measures.sample import Classified, Confusion
from calibreport.results.findings import Findings, Keys
from calibreport.results.records import SLIDER_MEASURES, AtThreshold
from calibreport.tasks.runs import Blocks, averaged
from calibreport.tasks.target import Target
from calibreport.validation.limits import Draws, Limits, limits_of, step_of, trials_of
from calibreport.validation.replicates import Replicator, Values

BAND_REPLICATES = 400
"""A band that is only drawn needs no more."""


@dataclass(frozen=True)
class _SumBands:
    """A job: the sums of `Cuts` for each run, by its number."""

    cuts: list[Cuts]

    def __call__(self, counts: Counts, jackknife: bool) -> Values:
        return {run: cuts.sums(counts) for run, cuts in enumerate(self.cuts)}


def add_decision_band(
    found: Findings, keys: Keys, target: Target, thresholds: FloatArray, replicator: Replicator
) -> None:
    cuts = target.cuts(thresholds)
    cells = cuts.confusions(replicator.first(BAND_REPLICATES).run(_SumBands([cuts]), len(target.sample), "")[0][0])
    lower, upper = band(
        ratio(cells.tp - thresholds / (1 - thresholds) * cells.fp, np.sum(cells, axis=0)), replicator.level
    )
    found.add_curve(keys, "decision_band", {"threshold": thresholds, "lower": lower, "upper": upper})


class AtThresholds:
    """One target's replicates at ascending thresholds."""

    def __init__(self, target: Target, thresholds: Sequence[float], replicator: Replicator) -> None:
        self.target, self.thresholds, self.level = target, thresholds, replicator.level
        cuts, ones = [run.cuts(np.array(thresholds)) for run in target.runs], once_each(target.sample.units)
        drawn = replicator.run(_SumBands(cuts), len(target.sample), "", jackknife=True)
        self._sums = [[one.sums(ones, power) for one in cuts] for power in (1, 2)]
        self._sums += [list(values.values()) for values in drawn]
        """For the sample, its squared weights, the bootstrap and the jackknife; and within each, for every run."""
        self._cells = [list(map(cuts[0].confusions, runs)) for runs in self._sums]

    def _assess(self, name: str, cells: Iterable[Iterable[Confusion]]) -> list[tuple[float, Limits]]:
        """`cells` are laid out as `_sums` is. Each of their columns gives one estimate."""
        measure, size, thresholds = averaged(BINARY[name]), self.target.size, np.array(self.thresholds)
        sample, squared, *drawn = (Blocks(Classified(one, thresholds) for one in runs) for runs in cells)
        estimates = measure.compute(sample)[0]
        bootstrap, jackknife = (np.ascontiguousarray(measure.compute(block).T) for block in drawn)
        trials = trials_of(measure, sample, squared if self.target.weighted else None, size)
        scales = np.broadcast_arrays(trials, step_of(measure, sample, size))
        each = zip(estimates.tolist(), bootstrap, jackknife, *scales, strict=True)
        return [(value, limits_of(Draws(measure, value, size, *rest), self.level)) for value, *rest in each]

    def measure(self, name: str) -> list[tuple[float, Limits]]:
        """At each threshold."""
        return self._assess(name, self._cells)

    def counts(self) -> dict[str, FloatArray]:
        """The confusion matrix at each threshold, as a mean over runs and repeats."""
        cells = np.mean(self._cells[0], axis=0)[:, 0] / self.target.size.repeats
        return dict(zip(Confusion._fields, cells, strict=True))

    def observed(self) -> list[tuple[float, Limits]]:
        """The first run's event rate in each band: the predictive value of calling that band positive."""
        bands = [(runs[0][..., 1], runs[0][..., 0]) for runs in self._sums]
        return self._assess("ppv", ([Confusion(events, others, 0 * events, 0 * events)] for events, others in bands))

    def rows(self, keys: Keys) -> Iterator[AtThreshold]:
        target, size = self.target, self.target.size
        measured = {one.name: self.measure(one.name) for one in target.measures if BINARY.get(one.name, one).classifies}
        for (index, threshold), name in itertools.product(enumerate(self.thresholds), measured):
            estimate, limits = measured[name][index]
            fields = limits.noting(target.remarks(threshold)).fields()
            yield AtThreshold(
                **keys, **fields, measure=name, estimate=estimate, threshold=threshold, n=size.n, events=size.events
            )


def _columns(assessed: list[tuple[float, Limits]]) -> FloatArray:
    """The estimates, the lower limits and the upper ones."""
    return np.array([(value, *(limits.interval or (np.nan, np.nan))[:2]) for value, limits in assessed]).T


def add_slider(found: Findings, keys: Keys, target: Target, threshold: float, replicator: Replicator) -> None:
    """Classification on a grid that holds the study's own `threshold`."""
    results = AtThresholds(target, np.union1d(SLIDER_THRESHOLDS, threshold).tolist(), replicator)
    series = {"threshold": np.array(results.thresholds), **results.counts()}
    for name in SLIDER_MEASURES:
        series |= zip((name, f"{name}_lower", f"{name}_upper"), _columns(results.measure(name)), strict=True)
    found.add_curve(keys, "slider", series, decimals=9)


def add_thresholds(
    found: Findings, keys: Keys, target: Target, thresholds: Sequence[float], replicator: Replicator
) -> None:
    results, sample = AtThresholds(target, thresholds, replicator), target.sample
    found.thresholds += results.rows(keys)
    bands, count = np.searchsorted(thresholds, sample.risk, side="right"), len(thresholds) + 1
    n, events, weight, expected = (
        np.bincount(bands, values, count) for values in (None, sample.outcome, sample.rows, sample.rows * sample.risk)
    )
    series = {"from": np.array([0, *thresholds]), "to": np.array([*thresholds, 1]), "share": weight / weight.sum()}
    series |= {"n": n / target.size.repeats, "events": events / target.size.repeats, "risk": ratio(expected, weight)}
    series |= zip(("observed", "lower", "upper"), _columns(results.observed()), strict=True)
    found.add_curve(keys, "bands", series)
