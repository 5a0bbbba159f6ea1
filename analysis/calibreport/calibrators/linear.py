"""Calibrators that are a logistic regression on the model's logit."""

import copy
from typing import ClassVar

import numpy as np
from scipy.special import logit

from calibreport.calibrators.base import Calibrator
from calibreport.calibrators.learned import Learned
from calibreport.calibrators.linear_refits import LinearRefitter
from calibreport.calibrators.refits import CalibrationRows, Refitter
from calibreport.core.arrays import BoolArray, FloatArray, IntArray
from calibreport.core.logistic import (
    LINE,
    SHIFT,
    LinearForm,
    fit_logistic,
    fit_shift,
    overlap,
)
from calibreport.core.scores import Scores
from calibreport.results.steps import Caveat


class Linear(Calibrator):
    """A calibrator whose log odds are its `form()` at its `coefficients()`."""

    names: ClassVar[tuple[str, ...]] = ()
    """What a report calls the parameters."""
    coefficients_: FloatArray

    def form(self) -> LinearForm:
        raise NotImplementedError

    def coefficients(self) -> FloatArray:
        return np.asarray(self.coefficients_)

    def admits(self, coefficients: FloatArray) -> BoolArray:
        """Which rows of unconstrained coefficients this calibrator could have learned."""
        return np.ones(len(coefficients), dtype=bool)

    def tabulate(self, coefficients: FloatArray) -> FloatArray:
        """The parameters called `names`, for rows of coefficients."""
        return coefficients

    def relearn(self, scores: Scores, outcome: IntArray, weights: FloatArray) -> FloatArray:
        """The coefficients of the same form under other weights."""
        return copy.copy(self).learn(scores, outcome, weights).coefficients()

    def recalibrate(self, scores: Scores) -> Scores:
        return Scores(self.form().predict(scores.logits(), self.coefficients()), "logit")

    def parameters(self) -> list[Learned]:
        values = self.tabulate(self.coefficients()[None])[0]
        return [Learned(name, float(value)) for name, value in zip(self.names, values, strict=False)]

    def refitter(self, rows: CalibrationRows) -> Refitter | None:
        return LinearRefitter(self, rows)


def fit_or_smooth(
    x: FloatArray, design: FloatArray, outcome: IntArray, weights: FloatArray
) -> tuple[FloatArray, Caveat]:
    """The logistic fit by maximum likelihood or, under separation, to Platt's (1999) targets.

    Those are (N+ + 1) / (N+ + 2) for events and 1 / (N- + 2) for non-events, and always give a finite optimum.
    """
    y = outcome.astype(float)
    events = weights @ outcome
    if np.ptp(x[weights > 0]) == 0:
        return np.append(logit(events / weights.sum()), np.zeros(design.shape[1] - 1)), "constant"
    if overlap(x, y, weights):
        coefficients = fit_logistic(design, y, weights)
        if np.isfinite(coefficients).all():
            return coefficients, ""
    targets = np.where(outcome == 1, (events + 1) / (events + 2), 1 / (weights.sum() - events + 2))
    return fit_logistic(design, targets, weights), "separation"


class Platt(Linear):
    """sigmoid(intercept + slope * logit), by unpenalised maximum likelihood (Platt 1999; Cox 1958).

    Platt and scikit-learn always smooth the targets. We do so only under separation, and record it in `caveat_`.
    """

    kind = "platt"
    any_scale = True
    phrase = "Platt scaling"
    names = ("intercept", "slope")

    def form(self) -> LinearForm:
        return LINE

    def _learn(self, scores: Scores, outcome: IntArray, weights: FloatArray) -> None:
        x = scores.logits()
        self.coefficients_, self.caveat_ = fit_or_smooth(x, LINE.design(x), outcome, weights)

    def keeps_order(self) -> bool:
        return bool(self.coefficients_[1] > 0)


class Intercept(Linear):
    """sigmoid(intercept + logit): recalibration in the large (Steyerberg et al. 2004)."""

    kind = "intercept"
    phrase = "intercept adjustment"
    fits_spread = False
    names = ("intercept",)

    def form(self) -> LinearForm:
        return SHIFT

    def _learn(self, scores: Scores, outcome: IntArray, weights: FloatArray) -> None:
        self.coefficients_ = np.array([fit_shift(scores.logits(), outcome.astype(float), weights)])

    def keeps_order(self) -> bool:
        return True
