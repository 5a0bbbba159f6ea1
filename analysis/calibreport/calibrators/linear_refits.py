"""Refits of the calibrators that are a logistic regression, a block of replicates at a time."""

from functools import cached_property
from typing import ClassVar, Protocol

import numpy as np

from calibreport.calibrators.refits import Refittable, Refitter
from calibreport.core.arrays import BoolArray, Counts, FloatArray, IntArray
from calibreport.core.logistic import Fit, LinearForm, LogisticRefits, quadrature_for
from calibreport.core.scores import Scores
from calibreport.core.sums import OnePass, Weights


class LinearFit(Refittable, Protocol):
    """What `LinearRefitter` needs of a fitted calibrator. `Linear` explains each member."""

    names: ClassVar[tuple[str, ...]]

    def form(self) -> LinearForm: ...

    def coefficients(self) -> FloatArray: ...

    def admits(self, coefficients: FloatArray) -> BoolArray: ...

    def tabulate(self, coefficients: FloatArray) -> FloatArray: ...

    def relearn(self, scores: Scores, outcome: IntArray, weights: FloatArray) -> FloatArray: ...


class LinearRefitter(Refitter):
    """Refits a block by Newton's method, from the sample's fit. A fit is a row of coefficients."""

    fitted: LinearFit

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
        """The `fits`, in which the calibrator itself has learned any that Newton's method left inadmissible or NaN."""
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
        """Each new row's log loss and squared error under each fit, shaped (2, replicates, rows).

        They come from the odds against the row's outcome, and in place, for these are the largest arrays of a refit.
        """
        against = self.fitted.form().predict(scores.logits(), fits)
        against *= 1 - 2.0 * outcome
        losses = np.empty((2, *against.shape))
        log_loss, error = losses
        odds = np.exp(np.minimum(against, 700, out=error), out=error)  # A higher power would overflow.
        one_plus_odds = np.add(odds, 1, out=log_loss)
        np.square(np.divide(odds, one_plus_odds, out=error), out=error)
        # Where the odds were capped, the log loss is the log odds itself.
        np.maximum(np.log(one_plus_odds, out=log_loss), against, out=log_loss)
        return losses
