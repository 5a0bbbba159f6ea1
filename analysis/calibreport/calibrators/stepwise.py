"""Calibrators that read event rates off the calibration rows, with no formula."""

import copy
from typing import Self

import numpy as np
from scipy.optimize import isotonic_regression

from calibreport.calibrators.base import Calibrator
from calibreport.calibrators.grid import off_the_scores
from calibreport.core.arrays import FloatArray, IntArray, run_starts
from calibreport.core.binning import Bins
from calibreport.core.quantiles import as_frequencies
from calibreport.core.scores import Scale, Scores


def pool_ties(x: FloatArray, occurred: FloatArray, weights: FloatArray) -> tuple[FloatArray, FloatArray, FloatArray]:
    """The distinct scores in order, with the weight of rows and of events at each."""
    if (x[1:] > x[:-1]).all():
        return x, weights, weights * occurred
    order = np.argsort(x, kind="stable")
    starts = run_starts(x[order])
    rows = np.add.reduceat(weights[order], starts)
    events = np.add.reduceat((weights * occurred)[order], starts)
    return x[order[starts]], rows, events


def _margin(weights: FloatArray) -> float:
    """How far outputs stay from 0 and 1: 1/(2m) for m rows. A rate of 0 or 1 makes held-out log loss infinite."""
    return 1 / (2 * max(float(weights.sum()), 2))


def _isotonic_steps(x: FloatArray, occurred: FloatArray, weights: FloatArray) -> tuple[FloatArray, FloatArray]:
    """The scores at both ends of each step of the isotonic fit, and the event rates there."""
    distinct, rows, events = pool_ties(x, occurred, weights)
    fit = isotonic_regression(events / rows, weights=rows)
    ends = np.zeros(len(distinct), dtype=bool)
    ends[fit.blocks[:-1]] = ends[fit.blocks[1:] - 1] = True
    return distinct[ends], fit.x[ends]


def _columns(scores: Scores) -> list[FloatArray]:
    """The scores that each get a curve: those of the event, or every class's probabilities."""
    return [scores.values] if scores.of_one_event else list(scores.probabilities().T)


class Isotonic(Calibrator):
    """The non-decreasing least-squares fit of outcome on score (Zadrozny and Elkan 2002).

    Steps are joined by straight lines on the scale of the scores, as in scikit-learn, and the ends run on level.
    Several classes are each fitted against the rest, on their probabilities, and then scaled to sum to 1.
    """

    kind = "isotonic"
    any_scale = True
    phrase = "isotonic regression"
    stepwise = True
    several_classes = True

    def _learn(self, scores: Scores, outcome: IntArray, weights: FloatArray) -> None:
        classes = [1] if scores.of_one_event else range(scores.n_classes)
        self.knots_, self.rates_ = [], []
        for k, column in zip(classes, _columns(scores), strict=True):
            knots, rates = _isotonic_steps(column, (outcome == k).astype(float), weights)
            self.knots_.append(knots)
            self.rates_.append(rates)
        self.margin_ = _margin(weights)

    def recalibrate(self, scores: Scores) -> Scores:
        rates = np.column_stack(list(map(np.interp, _columns(scores), self.knots_, self.rates_)))
        rates = rates.clip(self.margin_, 1 - self.margin_)
        if scores.of_one_event:
            return Scores(rates[:, 0], "probability")
        return Scores(rates / rates.sum(axis=1, keepdims=True), "probability")

    def shareable(self, scores: Scores) -> Self:
        shared = copy.copy(self)
        shared.knots_, shared.rates_ = [], []
        for column, knots, rates in zip(_columns(scores), self.knots_, self.rates_, strict=True):
            starts = run_starts(rates)
            ends = np.append(starts[1:], len(rates)) - 1
            # Every step gets two knots, even one of a single row. The outer ones are extremes, and change no risk.
            kept = np.column_stack([starts, ends]).ravel()[1:-1]
            upwards = np.arange(len(kept)) % 2 == 0
            shared.knots_.append(off_the_scores(knots[kept], column, upwards) if len(kept) else np.zeros(1))
            shared.rates_.append(rates[kept] if len(kept) else rates[:1])
        return shared


class Histogram(Calibrator):
    """The event rate in each of `bins` groups of equal size (Zadrozny and Elkan 2001). Ties are never split."""

    kind = "histogram"
    any_scale = True
    phrase = "histogram binning"
    stepwise = True

    def __init__(self, *, scale: Scale = "probability", bins: int = 10) -> None:
        self.scale = scale
        self.bins = bins

    def _learn(self, scores: Scores, outcome: IntArray, weights: FloatArray) -> None:
        cuts = Bins(self.bins).cuts(scores.values, as_frequencies(weights))
        groups = np.searchsorted(cuts, scores.values)
        rows = np.bincount(groups, weights)
        events = np.bincount(groups, weights * outcome)
        occupied = np.flatnonzero(rows)
        self.cuts_ = cuts[occupied[:-1]]
        rates = events[occupied] / rows[occupied]
        self.rates_ = rates.clip(_margin(weights), 1 - _margin(weights))

    def recalibrate(self, scores: Scores) -> Scores:
        return Scores(np.take(self.rates_, np.searchsorted(self.cuts_, scores.values)), "probability")

    def shareable(self, scores: Scores) -> Self:
        shared = copy.copy(self)
        shared.cuts_ = off_the_scores(self.cuts_, scores.values, upwards=True)
        return shared
