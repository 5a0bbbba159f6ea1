"""Logistic calibrators whose curve can bend on the logit scale."""

import copy
from functools import partial
from typing import Self

import numpy as np
from scipy.special import log_expit

from calibreport.calibrators.linear import Linear, fit_or_smooth
from calibreport.core.arrays import BoolArray, FloatArray, IntArray
from calibreport.core.logistic import LinearForm
from calibreport.core.quantiles import as_frequencies
from calibreport.core.scores import Scale, Scores
from calibreport.core.splines import OUTER_KNOTS, knots_of, spline_columns

_MOVED = 0.0003
"""How far the rounding of a spline's knots may move a risk."""


def _beta_design(x: FloatArray) -> FloatArray:
    return np.column_stack([np.ones(len(x)), log_expit(x), -log_expit(-x)])


class Beta(Linear):
    """sigmoid(c + a ln p - b ln(1 - p)), with a, b >= 0 (Kull et al. 2017)."""

    kind = "beta"
    phrase = "beta calibration"
    names = ("c", "a", "b")

    def form(self) -> LinearForm:
        return LinearForm(_beta_design, breaks=tuple(range(-30, 31, 2)))

    def _learn(self, scores: Scores, outcome: IntArray, weights: FloatArray) -> None:
        # The likelihood is concave, so the optimum is the best admissible fit on any face of the constraints.
        x = scores.logits()
        least_loss = np.inf
        design = _beta_design(x)
        for columns in ([0, 1, 2], [0, 1], [0, 2], [0]):
            coefficients = np.zeros(3)
            coefficients[columns], caveat = fit_or_smooth(x, design[:, columns], outcome, weights)
            loss = float(weights @ Scores(design @ coefficients, "logit").log_losses(outcome))
            if coefficients[1:].min() >= 0 and loss < least_loss:
                self.coefficients_ = coefficients
                self.caveat_ = caveat
                least_loss = loss
                if len(columns) == 3:
                    break

    def admits(self, coefficients: FloatArray) -> BoolArray:
        return coefficients[:, 1:].min(axis=1) >= 0

    def keeps_order(self) -> bool:
        return bool(max(self.coefficients_[1:]) > 0)


def _spline_design(knots: FloatArray, x: FloatArray) -> FloatArray:
    return np.column_stack([np.ones(len(x)), spline_columns(x, knots)])


class Spline(Linear):
    """Logistic regression on a restricted cubic spline of the logit, with 3 to 7 `knots` at quantiles (Harrell 2015).

    It need not be increasing. Ties and small samples move the knots as in rms. Without three, the fit is a line.
    """

    kind = "spline"
    any_scale = True
    phrase = "spline calibration"

    def __init__(self, *, scale: Scale = "probability", knots: int = 4) -> None:
        self.scale = scale
        self.knots = knots

    def form(self) -> LinearForm:
        return LinearForm(partial(_spline_design, np.asarray(self.knots_)), breaks=tuple(self.knots_))

    def _learn(self, scores: Scores, outcome: IntArray, weights: FloatArray) -> None:
        if self.knots not in OUTER_KNOTS:
            raise ValueError(f"knots must be from 3 to 7, not {self.knots}.")
        x = scores.logits()
        self.knots_ = knots_of(x, self.knots, as_frequencies(weights))
        self.coefficients_, self.caveat_ = fit_or_smooth(x, self.form().design(x), outcome, weights)

    def relearn(self, scores: Scores, outcome: IntArray, weights: FloatArray) -> FloatArray:
        """The coefficients under other weights, with the sample's knots."""
        x = scores.logits()
        return fit_or_smooth(x, self.form().design(x), outcome, weights)[0]

    def shareable(self, scores: Scores) -> Self:
        """This fit with its knots rounded as far as the risks allow, because a knot can be a row's score."""
        if not len(self.knots_):
            return self
        shared = copy.copy(self)
        x = scores.logits()
        wanted = self.recalibrate(scores)
        knot_range = np.ptp(self.knots_) or 1
        for width in 2.0 ** (np.floor(np.log2(knot_range)) - np.arange(6, 16)):
            shared.knots_ = np.unique((np.floor(self.knots_ / width) + 0.5) * width)
            shared.coefficients_ = np.linalg.lstsq(shared.form().design(x), wanted.values)[0].astype(float)
            if np.abs(shared.recalibrate(scores).risk() - wanted.risk()).max() < _MOVED:
                break
        return shared
