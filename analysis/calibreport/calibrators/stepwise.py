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


def bounded(rates: FloatArray, weights: FloatArray) -> FloatArray:
    """Keep rates within [1/(2m), 1 - 1/(2m)] for m rows: a rate of 0 or 1 makes held-out log loss infinite."""
    margin = 1 / (2 * max(weights.sum(), 2))
    return rates.clip(margin, 1 - margin)


def _isotonic_steps(x: FloatArray, occurred: FloatArray, weights: FloatArray) -> tuple[FloatArray, FloatArray]:
    distinct, rows, events = pool_ties(x, occurred, weights)
    fit = isotonic_regression(events / rows, weights=rows)
    ends = np.union1d(fit.blocks[:-1], fit.blocks[1:] - 1)
    return distinct[ends], bounded(fit.x[ends], weights)


class Isotonic(Calibrator):
    """The non-decreasing least-squares fit of outcome on score (Zadrozny and Elkan 2002).

    Steps are joined by straight lines on the scale of the scores, as in scikit-learn, and the ends run on level.
    """

    kind = "isotonic"

    def _learn(self, scores: Scores, outcome: IntArray, weights: FloatArray) -> None:
        knots, rates = _isotonic_steps(scores.values, outcome.astype(float), weights)
        self.knots_, self.rates_ = [knots], [rates]

    def recalibrate(self, scores: Scores) -> Scores:
        return Scores(np.interp(scores.values, self.knots_[0], self.rates_[0]), "probability")
