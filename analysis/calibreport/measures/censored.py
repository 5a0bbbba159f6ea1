"""Predictions of an event by a horizon, in rows that may be censored.

Each row's outcome and losses become pseudo-values, once. They carry the uncertainty of the censoring weights, so that
no replicate has to estimate those again.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from calibreport.core.arrays import Counts, FloatArray, IntArray
from calibreport.core.binning import Bins
from calibreport.core.scores import Scores
from calibreport.core.sums import OnePass, Runs, once_each, row_weights
from calibreport.core.survival.follow_up import FollowUp
from calibreport.measures.cuts import Cuts
from calibreport.measures.hazard_scale import HazardScale
from calibreport.measures.ranking import FoldRankings
from calibreport.measures.sample import BinaryBlock, BinarySample, Classified, Confusion


class CensoredSample(BinarySample):
    def __init__(
        self,
        scores: Scores,
        follow_up: FollowUp,
        units: IntArray,
        threshold: float,
        bins: Bins,
        rankings: FoldRankings,
        concordance: Callable[[], FoldRankings],
    ) -> None:
        super().__init__(scores, follow_up.occurred, units, threshold, bins, rankings)
        self.follow_up, self._concordance = follow_up.take(self.order), concordance
        self.censoring = self.follow_up.censoring
        self.occurred = self.censoring.pseudo(self.outcome)
        self.plain = self.follow_up.unstratified().censoring if len(follow_up.levels) > 1 else self.censoring
        """The censoring of all the rows together, which classification uses."""

    def block(self, counts: Counts | None = None) -> "CensoredBlock":
        return CensoredBlock(self, once_each(self.units) if counts is None else counts)

    def squared(self) -> Classified:
        cells = np.bincount(2 * ~self.positive + 1 - self.outcome, self.plain.weights**2, 4)
        return Classified(Confusion(*cells[:, None]), self.threshold)

    @property
    def known(self) -> FloatArray:
        return self.censoring.weights

    @cached_property
    def concordance(self) -> FoldRankings:
        return self._concordance()

    @cached_property
    def hazard_scale(self) -> HazardScale:
        return HazardScale(self.logit, self.occurred, self.follow_up)

    def by_side(self, threshold: float) -> FloatArray:
        """The outcome's pseudo-values, made apart on the two sides of a threshold."""
        positive = self.risk >= threshold
        return self.plain.pseudo(self.outcome, positive) + self.plain.pseudo(self.outcome, ~positive)

    def ends_early(self, threshold: float) -> bool:
        """Whether the follow-up of either side does."""
        return any(map(self.plain.ending_early, (self.risk >= threshold, self.risk < threshold)))

    @cached_property
    def terms(self) -> Runs:
        losses = map(
            self.censoring.pseudo, (self.scores.log_losses(self.outcome), self.scores.squared_errors(self.outcome))
        )
        hits = self.positive * self._sides.columns[:, 0]
        return Runs(np.column_stack([np.ones(len(self)), self.occurred, self.risk, *losses, self.positive, hits]))

    @cached_property
    def _sides(self) -> Runs:
        return Runs(self.by_side(self.threshold)[:, None])

    @cached_property
    def one_pass(self) -> OnePass:
        return OnePass(
            [self.terms, self._sides, self.groups.runs, self.hazard_scale.influence, *self.regressions.runs()]
        )


class CensoredBlock(BinaryBlock):
    sample: CensoredSample

    def __init__(self, sample: CensoredSample, counts: Counts) -> None:
        super().__init__(sample, counts)
        (positive, tp), events = self.weights.sums(sample.terms)[0].T[-2:], self.weights.sums(sample._sides)[0, :, 0]
        cells = np.array([tp, positive - tp, events - tp, self.total - positive - events + tp])
        self.confusion = Confusion(*np.where(np.abs(cells) > 1e-12 * self.total, cells, 0))

    @cached_property
    def concordance(self) -> FloatArray:
        return self.sample.concordance.measure(self.counts)

    @cached_property
    def hazard_scale(self) -> FloatArray:
        return self.sample.hazard_scale.under(self.weights)


class CensoredCuts(Cuts):
    """Each threshold has its own pseudo-values, so memory grows with the rows times the thresholds."""

    def __init__(self, sample: CensoredSample, thresholds: FloatArray) -> None:
        super().__init__(sample, thresholds, sample.plain.weights)
        starts, bands = sample.risk.searchsorted(thresholds), thresholds.searchsorted(sample.risk, side="right")
        _, first, self._column = np.unique(starts, return_index=True, return_inverse=True)
        columns = np.ones((len(sample), 2 + len(first)))
        columns[:, 1] = sum(sample.plain.pseudo(sample.outcome, bands == band) for band in np.unique(bands))
        for at, threshold in enumerate(thresholds[first], 2):
            columns[:, at] = sample.by_side(threshold)
        self._runs, self._rows = Runs(columns, np.append(0, starts)), sample.units

    def sums(self, counts: Counts, power: int = 1) -> FloatArray:
        """After each band's non-events and events come the events above and below the threshold at its top."""
        if power != 1:
            cells = Cuts.confusions(bands := super().sums(counts, power))
            return np.dstack([bands, np.pad(np.dstack([cells.tp, cells.fn]), ((0, 0), (0, 1), (0, 0)))])
        sums = self._runs.sums(row_weights(counts, self._rows))
        running, own = np.cumsum(sums, axis=0), self._column + 2
        below, found = running[np.arange(len(own)), :, own].T, np.zeros((len(counts), len(sums), 4))
        found[..., 0], found[..., 1] = (sums[..., 0] - sums[..., 1]).T, sums[..., 1].T
        found[:, :-1, 2], found[:, :-1, 3] = running[-1][:, own] - below, below
        return found

    @staticmethod
    def confusions(sums: FloatArray) -> Confusion:
        plain, (tp, fn) = Cuts.confusions(sums[..., :2]), np.moveaxis(sums[:, :-1, 2:], 2, 0)
        cells = np.array([tp, plain.tp + plain.fp - tp, fn, plain.fn + plain.tn - fn])
        return Confusion(*np.where(np.abs(cells) > 1e-12 * cells.sum(axis=0), cells, 0))
