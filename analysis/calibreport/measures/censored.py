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
    """Predictions by a horizon, sorted by risk. `occurred` holds the outcome's pseudo-values."""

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
        self.follow_up = follow_up.take(self.order)
        self._concordance = concordance
        self.censoring = follow_up.censoring.reordered(self.order)
        self.occurred = self.censoring.pseudo(self.outcome)

    def block(self, counts: Counts | None = None) -> "CensoredBlock":
        return CensoredBlock(self, once_each(self.units) if counts is None else counts)

    def squared(self) -> Classified:
        """The confusion matrix of the squared censoring weights, from which Kish's effective sizes follow."""
        cell_of_row = 2 * ~self.positive + 1 - self.outcome  # In the order of `Confusion`.
        cells = np.bincount(cell_of_row, self.censoring.weights**2, 4)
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
        return self.censoring.pseudo(self.outcome, positive) + self.censoring.pseudo(self.outcome, ~positive)

    def ends_early(self, threshold: float) -> bool:
        """Whether follow-up ends before the horizon on either side of a threshold."""
        positive = self.risk >= threshold
        return self.censoring.ends_early(positive) or self.censoring.ends_early(~positive)

    @cached_property
    def terms(self) -> Runs:
        log_losses = self.censoring.pseudo(self.scores.log_losses(self.outcome))
        squared_errors = self.censoring.pseudo(self.scores.squared_errors(self.outcome))
        losses = log_losses, squared_errors
        hits = self.positive * self.events_by_side.columns[:, 0]
        return Runs(np.column_stack([np.ones(len(self)), self.occurred, self.risk, *losses, self.positive, hits]))

    @cached_property
    def events_by_side(self) -> Runs:
        return Runs(self.by_side(self.threshold)[:, None])

    @cached_property
    def one_pass(self) -> OnePass:
        return OnePass(
            [self.terms, self.events_by_side, self.groups.runs, self.hazard_scale.influence, *self.regressions.runs()]
        )


class CensoredBlock(BinaryBlock):
    """A censored sample under a block of counts. Its confusion matrix counts events apart on the two sides."""

    sample: CensoredSample

    def __init__(self, sample: CensoredSample, counts: Counts) -> None:
        super().__init__(sample, counts)
        positive, tp = self.weights.sums(sample.terms)[0].T[-2:]
        events = self.weights.sums(sample.events_by_side)[0, :, 0]
        cells = np.array([tp, positive - tp, events - tp, self.total - positive - events + tp])
        self.confusion = Confusion(*np.where(np.abs(cells) > 1e-12 * self.total, cells, 0))

    @cached_property
    def concordance(self) -> FloatArray:
        """Harrell's and Uno's C, shaped (2, replicates)."""
        return self.sample.concordance.measure(self.counts)

    @cached_property
    def hazard_scale(self) -> FloatArray:
        """The least-squares intercept and slope, and Cox's slope, shaped (3, replicates)."""
        return self.sample.hazard_scale.under(self.weights)


class CensoredCuts(Cuts):
    """Classification of censored rows at many thresholds.

    Each threshold has its own pseudo-values, so memory grows with the rows times the thresholds.
    """

    def __init__(self, sample: CensoredSample, thresholds: FloatArray) -> None:
        super().__init__(sample, thresholds, sample.censoring.weights)
        starts = sample.risk.searchsorted(thresholds)
        bands = thresholds.searchsorted(sample.risk, side="right")
        # The columns are ones, the pseudo-values within bands, and then those of each distinct cut through the rows.
        _, first, cut_of_threshold = np.unique(starts, return_index=True, return_inverse=True)
        columns = np.ones((len(sample), 2 + len(first)))
        columns[:, 1] = sum(sample.censoring.pseudo(sample.outcome, bands == band) for band in np.unique(bands))
        for column, threshold in enumerate(thresholds[first], 2):
            columns[:, column] = sample.by_side(threshold)
        self._column_of_threshold = cut_of_threshold + 2
        self._runs = Runs(columns, np.append(0, starts))
        self._units = sample.units

    def sums(self, counts: Counts, power: int = 1) -> FloatArray:
        """Four sums for each band, shaped (replicates, bands, 4).

        They are its non-events, its events, and the events above and below the threshold at its top.
        """
        if power != 1:
            bands = super().sums(counts, power)
            cells = Cuts.confusions(bands)
            sides = np.dstack([cells.tp, cells.fn])
            # The last band has no threshold at its top.
            return np.dstack([bands, np.pad(sides, ((0, 0), (0, 1), (0, 0)))])
        by_band = self._runs.sums(row_weights(counts, self._units))
        running = np.cumsum(by_band, axis=0)
        columns = self._column_of_threshold
        below = running[np.arange(len(columns)), :, columns].T
        sums = np.zeros((len(counts), len(by_band), 4))
        sums[..., 0] = (by_band[..., 0] - by_band[..., 1]).T
        sums[..., 1] = by_band[..., 1].T
        sums[:, :-1, 2] = running[-1][:, columns] - below
        sums[:, :-1, 3] = below
        return sums

    @staticmethod
    def confusions(sums: FloatArray) -> Confusion:
        plain = Cuts.confusions(sums[..., :2])
        tp, fn = np.moveaxis(sums[:, :-1, 2:], 2, 0)
        cells = np.array([tp, plain.tp + plain.fp - tp, fn, plain.fn + plain.tn - fn])
        return Confusion(*np.where(np.abs(cells) > 1e-12 * cells.sum(axis=0), cells, 0))
