"""Refits of the calibrators that are a logistic regression, a block of replicates at a time."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from calibreport.calibrators.refits import Refitter
from calibreport.core.arrays import Counts, FloatArray, IntArray
from calibreport.core.logistic import Fit, LogisticRefits, quadrature_for
from calibreport.core.scores import Scores
from calibreport.core.sums import OnePass, Weights

if TYPE_CHECKING:
    from calibreport.calibrators.linear import Linear


class LinearRefitter(Refitter):
    """A fit is a row of coefficients."""

    fitted: "Linear"

    @property
    def start(self) -> Fit:
        return self.fitted.form(), self.fitted.coefficients()

    @cached_property
    def _refits(self) -> tuple[LogisticRefits, OnePass]:
        x = self.scores.logits()
        refits = LogisticRefits(self.start, x, self.outcome.astype(float), quadrature_for(x, [self.start]))
        return refits, OnePass(refits.runs())

    def fit(self, counts: Counts) -> FloatArray:
        refits, one_pass = self._refits
        return self.completed(refits.solve(Weights(self.weights(counts), one_pass)), counts)

    def completed(self, fits: FloatArray, counts: Counts) -> FloatArray:
        """Where Newton's method found no admissible fit, the calibrator itself learns one from the rows."""
        lacking = np.flatnonzero(np.isnan(fits[:, 0]) | ~self.fitted.admits(fits))
        for replicate, weights in zip(lacking, self.weights(counts[lacking]), strict=True):
            possible = self.has_two_classes(weights)
            fits[replicate] = self.fitted.relearn(self.scores, self.outcome, weights) if possible else np.nan
        return fits

    def parameters(self, fits: FloatArray) -> FloatArray:
        return self.fitted.tabulate(fits)[:, : len(self.fitted.names)]

    def recalibrate(self, fit: FloatArray, scores: Scores) -> Scores | None:
        return Scores(self.fitted.form().predict(scores.logits(), fit), "logit") if np.isfinite(fit).all() else None

    def losses(self, fits: FloatArray, scores: Scores, outcome: IntArray) -> FloatArray:
        """From the odds against each row's outcome, in place: these are the largest arrays of a refit."""
        against = self.fitted.form().predict(scores.logits(), fits)
        against *= 1 - 2.0 * outcome
        log_loss, error = losses = np.empty((2, *against.shape))
        np.exp(np.minimum(against, 700, out=error), out=error)
        np.add(error, 1, out=log_loss)
        np.square(np.divide(error, log_loss, out=error), out=error)
        np.maximum(np.log(log_loss, out=log_loss), against, out=log_loss)
        return losses
