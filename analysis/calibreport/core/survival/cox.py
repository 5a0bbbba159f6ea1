"""Cox's partial likelihood with Efron's ties, from one sort and running sums.

statsmodels loops over the event times, which is too slow for the measures of every arm, fold and bootstrap sample.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import chdtrc

from calibreport.core.arrays import BoolArray, FloatArray, IntArray, run_starts
from calibreport.core.rubin import hotelling

ITERATIONS = 20


class RiskSets:
    """Who is at risk at each event. Arrays of rows are in the `order` of time."""

    def __init__(self, time: FloatArray | IntArray, event: BoolArray) -> None:
        self.order = np.argsort(time, kind="stable")
        ordered = time[self.order]
        self.events = np.flatnonzero(event[self.order])
        # Events that are tied form a group, which has one of the distinct `times`.
        self.starts = run_starts(ordered[self.events])
        self.times = ordered[self.events[self.starts]]
        self.ties = np.diff(self.starts, append=len(self.events))
        self.group = np.repeat(np.arange(len(self.starts)), self.ties)
        self._share = ((np.arange(len(self.events)) - self.starts[self.group]) / self.ties[self.group])[:, None]
        self._first = ordered.searchsorted(self.times)  # The first row that is at risk at each time.
        self._passed = self.times.searchsorted(ordered, side="right")  # How many times each row lived to see.

    def at_events(self, values: FloatArray) -> FloatArray:
        """The sum of each column over those at risk at each event, less Efron's share of the tied events."""
        at_risk = np.cumsum(values[::-1], axis=0)[::-1][self._first]
        tied = self.by_time(values[self.events])
        return at_risk[self.group] - self._share * tied[self.group]

    def at_rows(self, values: FloatArray) -> FloatArray:
        """The transpose of `at_events`: for each row, the sum over the events at which it was at risk."""
        sums = np.vstack([np.zeros(values.shape[1]), np.cumsum(self.by_time(values), axis=0)])[self._passed]
        sums[self.events] -= self.by_time(values * self._share)[self.group]
        return sums

    def by_time(self, values: FloatArray) -> FloatArray:
        """The sum of each column over each group of tied events."""
        return np.add.reduceat(values, self.starts, axis=0)

    def progress(self) -> FloatArray:
        """One minus the Kaplan-Meier estimate just before each event."""
        return 1 - np.append(1, np.cumprod(1 - self.ties / (len(self.order) - self._first)))[self.group]


@dataclass(frozen=True)
class Cox:
    """The likelihood at some `coefficients`, of standardised columns in the order of the `sets`."""

    sets: RiskSets
    x: FloatArray
    centre: FloatArray
    spread: FloatArray
    coefficients: FloatArray

    @classmethod
    def at_zero(cls, sets: RiskSets, design: FloatArray) -> "Cox":
        """The likelihood with all coefficients 0. There must be an event, and each column must vary."""
        centre, spread = design.mean(axis=0), design.std(axis=0)
        return cls(sets, (design[sets.order] - centre) / spread, centre, spread, np.zeros(len(centre)))

    def _moved(self, step: FloatArray) -> "Cox":
        return Cox(self.sets, self.x, self.centre, self.spread, self.coefficients + step)

    def maximum(self) -> "Cox":
        """The maximum, by Newton's method. A coefficient with no finite estimate is left large, and `unbounded`."""
        current = self
        for _ in range(ITERATIONS):
            step = current._step
            if np.abs(step).max(initial=0) < 1e-10:
                break
            while (trial := current._moved(step)).likelihood < current.likelihood - 1e-9 * abs(current.likelihood):
                step = step / 2
            current = trial
        return current

    @cached_property
    def _step(self) -> FloatArray:
        return np.asarray(np.linalg.lstsq(self.information(), self.schoenfeld.sum(axis=0), rcond=1e-15)[0])

    @property
    def unbounded(self) -> BoolArray:
        return np.asarray(np.abs(self._step) > 1e-4)

    @cached_property
    def _ratios(self) -> FloatArray:
        return np.exp((self.x @ self.coefficients).clip(-300, 300))[:, None]

    @cached_property
    def _totals(self) -> FloatArray:
        return self.sets.at_events(self._ratios)

    @cached_property
    def _means(self) -> FloatArray:
        return self.sets.at_events(self._ratios * self.x) / self._totals

    @cached_property
    def likelihood(self) -> float:
        return float(np.log(self._ratios[self.sets.events] / self._totals).sum())

    @cached_property
    def schoenfeld(self) -> FloatArray:
        sets = self.sets
        return self.x[sets.events] - (sets.by_time(self._means) / sets.ties[:, None])[sets.group]

    def information(self, weights: FloatArray | float = 1) -> FloatArray:
        """The information matrix, with one of `weights` for each event."""
        by_event = np.reshape(weights, (-1, 1))
        exposure = self._ratios * self.sets.at_rows(by_event / self._totals)
        return np.asarray(self.x.T @ (exposure * self.x) - self._means.T @ (by_event * self._means))

    @property
    def estimate(self) -> FloatArray:
        """The coefficients on the data's scale."""
        return self.coefficients / self.spread

    @cached_property
    def _inverse(self) -> FloatArray:
        return np.asarray(np.linalg.pinv(self.information(), hermitian=True))

    def penalty_gradient(self) -> FloatArray:
        """The gradient of half the log determinant of the information, from each risk set's third moments."""
        sets, x, means = self.sets, self.x, self._means
        distances = self._ratios * (x @ self._inverse * x).sum(axis=1, keepdims=True)
        pulls = means @ self._inverse
        of_rows = distances * sets.at_rows(1 / self._totals)
        of_rows -= 2 * self._ratios * (x * sets.at_rows(pulls / self._totals)).sum(axis=1, keepdims=True)
        of_events = 2 * (pulls * means).sum(axis=1, keepdims=True) - sets.at_events(distances) / self._totals
        return np.asarray(x.T @ of_rows + means.T @ of_events)[:, 0] / 2

    def scores(self, weights: FloatArray | float = 1) -> FloatArray:
        """Each row's part of the score, in the rows' own order, with one of `weights` for each event."""
        sets, by_event = self.sets, np.reshape(weights, (-1, 1))
        hazards = by_event / self._totals
        scores = self._ratios * (sets.at_rows(self._means * hazards) - self.x * sets.at_rows(hazards))
        scores[sets.events] += by_event * self.schoenfeld
        return np.asarray(scores[np.argsort(sets.order)])

    def exposures(self) -> tuple[FloatArray, FloatArray]:
        """Each row's expected events, and how it differs from the mean of its risk sets, in the rows' own order."""
        hazards = self.sets.at_rows(1 / self._totals)
        differences = self.x - self.sets.at_rows(self._means / self._totals) / hazards.clip(1e-300)
        own_order = np.argsort(self.sets.order)
        return (self._ratios * hazards.clip(0))[own_order, 0], differences[own_order]

    def influence(self) -> FloatArray:
        """How much each row moves the `estimate` (dfbeta), in the rows' own order."""
        return np.asarray(self.scores() @ self._inverse / self.spread)

    def hazards(self, row: FloatArray) -> FloatArray:
        """The steps of the cumulative hazard, at the `times` of the sets, for one row on the data's scale."""
        ratio = np.exp(np.clip((row - self.centre) @ self.estimate, -300, 300))
        return np.asarray(self.sets.by_time(1 / self._totals)[:, 0] * ratio)

    def proportionality(self, clusters: IntArray | None = None, terms: BoolArray | slice = slice(None)) -> float:
        """The P value of the score test that no coefficient of `terms` changes with time (Grambsch and Therneau 1994).

        Given `clusters`, numbered from 0, the score's variance is that between them. It is NaN if they are too few.
        """
        time = self.sets.progress()
        time = time - time.mean()
        mixed = self.information(time)
        # Estimating the coefficients takes up part of each row's score.
        scores = (self.scores(time) - self.scores() @ self._inverse @ mixed)[:, terms]
        score = scores.sum(axis=0)
        if clusters is None:
            variance = (self.information(time**2) - mixed @ self._inverse @ mixed)[terms][:, terms]
            return float(chdtrc(len(score), score @ np.linalg.pinv(variance, hermitian=True) @ score))
        sums = np.zeros((count := int(clusters.max()) + 1, len(score)))
        np.add.at(sums, clusters, scores)
        # The fit bends towards a cluster by its leverage, which hides that much of its score.
        expected, differences = self.exposures()
        leverages = np.bincount(clusters, expected * (differences @ self._inverse * differences).sum(axis=1))
        sums /= 1 - leverages.clip(max=0.5)[:, None]
        sums -= sums.mean(axis=0)
        variance = sums.T @ sums * count / max(count - 1, 1)
        return hotelling(score @ np.linalg.pinv(variance, hermitian=True) @ score, len(score), count)
