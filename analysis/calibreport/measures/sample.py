"""Two-class predictions prepared for measuring, and the sums that a block of replicates shares between measures."""

import copy
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy.optimize import isotonic_regression

from calibreport.core.arrays import BoolArray, Counts, FloatArray, IntArray, ratio, run_starts
from calibreport.core.binning import CONFIDENCE_BINS, Bins
from calibreport.core.quantiles import as_rows
from calibreport.core.scores import Scores
from calibreport.core.sums import OnePass, Runs, Weights, once_each, row_weights
from calibreport.measures.groups import Groups
from calibreport.measures.ranking import FoldRankings
from calibreport.measures.regressions import Regressions
from calibreport.measures.smoother import Smoother


class Confusion(NamedTuple):
    tp: FloatArray
    fp: FloatArray
    fn: FloatArray
    tn: FloatArray


class BinarySample:
    """Predictions of one event, sorted by risk. `units` gives each prediction's column in a block of counts.

    Rows may have real `weights`, which multiply their counts in every replicate. A row of weight 0 is left out.
    Groups and bandwidths follow the weights, and replicates keep them.
    """

    def __init__(
        self,
        scores: Scores,
        outcome: IntArray,
        units: IntArray,
        threshold: float = 0.5,
        bins: Bins = Bins(),  # noqa: B008 (frozen)
        rankings: FoldRankings | None = None,
        weights: FloatArray | None = None,
        confidence_bins: Bins = CONFIDENCE_BINS,
        positive: BoolArray | None = None,
    ) -> None:
        self.order = np.argsort(scores.values, kind="stable")
        if weights is not None:
            self.order = self.order[weights[self.order] > 0]
        self.weights = None if weights is None else weights[self.order]
        self.scores = scores.take(self.order)
        self.outcome = outcome[self.order]
        self.units = units[self.order]
        self.occurred = self.outcome.astype(float)
        self.risk = self.scores.risk()
        self.logit = self.scores.logits()
        self.positive = self.risk >= threshold if positive is None else positive[self.order]
        self.threshold = threshold
        self.bins = bins
        self.rankings = rankings or FoldRankings(scores.values, outcome, units, weights=weights)
        self._confidence_bins = confidence_bins
        self._all_units = units

    def __len__(self) -> int:
        return len(self.risk)

    def block(self, counts: Counts | None = None) -> "BinaryBlock":
        """The sample under a block of counts; by default the sample itself, as a block of one row of ones."""
        return BinaryBlock(self, once_each(self._all_units) if counts is None else counts)

    def squared(self) -> "Classified":
        """The sample under its squared weights, from which Kish's effective sizes follow."""
        return BinaryBlock(self, once_each(self._all_units), np.square(np.asarray(self.weights)))

    @cached_property
    def rows(self) -> FloatArray:
        """The number of rows that each prediction stands for, the lightest being one."""
        return np.ones(len(self)) if self.weights is None else as_rows(self.weights)

    @cached_property
    def typical_weights(self) -> tuple[float, float]:
        """The weight that an event typically has, and a non-event, where that of a row averages 1."""
        weights = self.rows / self.rows.mean()
        events, others = (ratio(weights**2 @ has, weights @ has) for has in (self.occurred, 1 - self.occurred))
        return float(np.nan_to_num(events, nan=1)), float(np.nan_to_num(others, nan=1))

    @property
    def known(self) -> FloatArray:
        """Each row's weight among those with the same outcome."""
        return self.rows

    @cached_property
    def terms(self) -> Runs:
        """Each row's terms of the sums in `BinaryBlock`."""
        positive = self.positive
        losses = self.scores.log_losses(self.outcome), self.scores.squared_errors(self.outcome)
        hits = positive * self.occurred
        return Runs(np.column_stack([np.ones(len(self)), self.occurred, self.risk, *losses, positive, hits]))

    @cached_property
    def groups(self) -> Groups:
        return Groups(self.risk, self.occurred, self.bins, self.rows)

    @cached_property
    def top_label(self) -> Groups:
        correct = (self.risk >= 0.5) == self.outcome
        return Groups(np.maximum(self.risk, 1 - self.risk), correct.astype(float), self._confidence_bins, self.rows)

    @cached_property
    def smoother(self) -> Smoother:
        return Smoother(self.risk, self.occurred, self.rows)

    @cached_property
    def tie_starts(self) -> IntArray:
        return run_starts(self.scores.values)

    def isotonic(self, weights: FloatArray, events: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Isotonic event rates for each distinct risk that has weight, and those weights."""
        size = np.add.reduceat(weights, self.tie_starts)
        observed = np.add.reduceat(events, self.tie_starts)
        drawn = size > 0
        return isotonic_regression(observed[drawn] / size[drawn], weights=size[drawn]).x, size[drawn]

    @cached_property
    def regressions(self) -> Regressions:
        return Regressions(self.logit, self.occurred, self.weights)

    @cached_property
    def one_pass(self) -> OnePass:
        """The sums that a block makes together. The smoother's are left out: its many short panels would slow them."""
        return OnePass([self.terms, self.groups.runs, self.top_label.runs, *self.regressions.runs()])


class Classified:
    """All that a measure of classification reads: one entry a replicate, or a row of one for each threshold."""

    def __init__(self, confusion: Confusion, threshold: float | FloatArray) -> None:
        self.confusion = confusion
        self.threshold = threshold
        self.events = confusion.tp + confusion.fn
        self.total = self.events + confusion.fp + confusion.tn

    def one_row_changed(self) -> Iterator[Self]:
        """This block with one row moved across the threshold, in each way. With no such row, nothing moves."""
        for move in ([1, 0, -1, 0], [-1, 0, 1, 0], [0, 1, 0, -1], [0, -1, 0, 1]):
            cells = np.array([cell + rows for cell, rows in zip(self.confusion, move, strict=True)])
            changed = copy.copy(self)
            changed.confusion = Confusion(*np.where(cells.min(axis=0) >= 0, cells, self.confusion))
            yield changed


class BinaryBlock(Classified):
    """A sample under a block of counts. Each attribute has one entry a replicate."""

    def __init__(self, sample: BinarySample, counts: Counts, weights: FloatArray | None = None) -> None:
        if weights is None:
            weights = sample.weights
        self.sample = sample
        self.counts = counts
        self.threshold = sample.threshold
        one_pass = sample.one_pass if len(counts) > 1 else None
        self.weights = Weights(row_weights(counts, sample.units, weights), one_pass)
        sums = self.weights.sums(sample.terms)[0].T
        self.total, self.events, self.expected, self.log_losses, self.squared_errors, positive, tp = sums
        cells = np.array([tp, positive - tp, self.events - tp, self.total - self.events - positive + tp])
        # Weighted sums do not cancel exactly, and an empty cell must be 0.
        self.confusion = Confusion(*np.where(cells > 1e-12 * self.total, cells, 0))

    @cached_property
    def ranks(self) -> FloatArray:
        """The AUC and the average precision, shaped (2, replicates)."""
        return self.sample.rankings.measure(self.counts)

    @cached_property
    def groups(self) -> FloatArray:
        """Rows, observed events and expected events, shaped (3, replicates, groups)."""
        return self.sample.groups.sums(self.weights)

    @property
    def top_label(self) -> FloatArray:
        return self.sample.top_label.sums(self.weights)

    @cached_property
    def smoothed(self) -> tuple[FloatArray, FloatArray]:
        """The calibration curve at the smoother's anchors, and the share of rows that each anchor stands for."""
        return self.sample.smoother.fit(self.weights.values)

    @cached_property
    def gaps(self) -> list[tuple[FloatArray, FloatArray]]:
        """The drawn rows' distances from the smoothed curve, and their weights as rows, in each replicate."""
        risk = self.sample.risk
        curves, _ = self.smoothed
        gaps = []
        for curve, weights in zip(curves, self.weights.values, strict=True):
            distances = np.abs(np.interp(risk, self.sample.smoother.anchors, curve) - risk)
            drawn = weights > 0
            gaps.append((distances[drawn], as_rows(weights[drawn])))
        return gaps

    @cached_property
    def isotonic_brier(self) -> FloatArray:
        """The Brier score after isotonic recalibration on these same rows."""
        fits = [self.sample.isotonic(weights, weights * self.sample.occurred) for weights in self.weights.values]
        return ratio([size @ (rate * (1 - rate)) for rate, size in fits], self.total)
