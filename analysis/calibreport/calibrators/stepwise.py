"""Calibrators that read event rates off the calibration rows, with no formula."""

import numpy as np
from scipy.optimize import isotonic_regression

from calibreport.calibrators.base import Calibrator
from calibreport.core.arrays import FloatArray, IntArray, run_starts
from calibreport.core.scores import Scores


def pool_ties(x: FloatArray, occurred: FloatArray, weights: FloatArray) -> tuple[FloatArray, FloatArray, FloatArray]:
    """The distinct scores in order, with the weight of rows and of events at each."""
    order = np.argsort(x, kind="stable")
    starts = run_starts(x[order])
    rows, events = np.add.reduceat(weights[order], starts), np.add.reduceat((weights * occurred)[order], starts)
    return x[order[starts]], rows, events


def _margin(weights: FloatArray) -> float:
    """Outputs stay 1/(2m) from 0 and 1, for m rows: a rate of exactly 0 or 1 makes held-out log loss infinite."""
    return 1 / (2 * max(float(weights.sum()), 2))


def _isotonic_steps(x: FloatArray, occurred: FloatArray, weights: FloatArray) -> tuple[FloatArray, FloatArray]:
    distinct, rows, events = pool_ties(x, occurred, weights)
    fit = isotonic_regression(events / rows, weights=rows)
    ends = np.union1d(fit.blocks[:-1], fit.blocks[1:] - 1)
    return distinct[ends], fit.x[ends]


class Isotonic(Calibrator):
    """The non-decreasing least-squares fit of outcome on score (Zadrozny and Elkan 2002).

    Steps are joined by straight lines on the scale of the scores, as in scikit-learn, and the ends run on level.
    """

    kind = "isotonic"

    def _learn(self, scores: Scores, outcome: IntArray, weights: FloatArray) -> None:
        knots, rates = _isotonic_steps(scores.values, outcome.astype(float), weights)
        self.knots_, self.rates_, self.margin_ = [knots], [rates], _margin(weights)

    def recalibrate(self, scores: Scores) -> Scores:
        rates = np.interp(scores.values, self.knots_[0], self.rates_[0])
        return Scores(rates.clip(self.margin_, 1 - self.margin_), "probability")
