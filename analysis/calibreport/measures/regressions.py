"""The logistic regressions of outcome on logit that give the calibration intercept and slope."""

from functools import cached_property

import numpy as np

from calibreport.core.arrays import FloatArray
from calibreport.core.logistic import (
    LINE,
    SHIFT,
    LinearForm,
    LogisticRefits,
    fit_logistic,
    fit_shift,
    overlap,
    quadrature_for,
)
from calibreport.core.sums import Runs, Weights


class Regressions:
    """The regressions on a sorted `logit`. The forms are `SHIFT` and `LINE`, and their refits share one quadrature."""

    def __init__(self, logit: FloatArray, occurred: FloatArray, weights: FloatArray | None = None) -> None:
        self._x = logit
        self._y = occurred
        self._weights = np.ones(len(logit)) if weights is None else weights

    def _fit_one(self, form: LinearForm, weights: FloatArray) -> FloatArray:
        x, y = self._x, self._y
        if form == SHIFT:
            return np.array([fit_shift(x, y, weights)])
        if x[-1] - x[0] < 1e-9 or not overlap(x, y, weights):
            return np.full(2, np.nan)
        return fit_logistic(LINE.design(x), y, weights)

    @cached_property
    def _solutions(self) -> dict[LinearForm, FloatArray]:
        return {form: self._fit_one(form, self._weights) for form in (SHIFT, LINE)}

    @cached_property
    def _refits(self) -> dict[LinearForm, LogisticRefits]:
        """What refits each regression in replicates, if it has a solution in the whole sample."""
        solved = {form: solution for form, solution in self._solutions.items() if np.isfinite(solution).all()}
        if not solved:
            return {}
        quadrature = quadrature_for(self._x, list(solved.items()))
        return {form: LogisticRefits((form, start), self._x, self._y, quadrature) for form, start in solved.items()}

    def runs(self) -> list[Runs]:
        """The sums that a block of refits asks for."""
        return list(dict.fromkeys(runs for refits in self._refits.values() for runs in refits.runs()))

    def fit(self, form: LinearForm, weights: Weights) -> FloatArray:
        """The coefficients in each replicate."""
        rows = weights.values
        if len(rows) == 1 and (rows == self._weights).all():
            return self._solutions[form][None]
        if len(rows) == 1 or form not in self._refits:
            return np.array([self._fit_one(form, row) for row in rows])
        fits = self._refits[form].solve(weights)
        for replicate in np.flatnonzero(np.isnan(fits[:, 0])):
            fits[replicate] = self._fit_one(form, rows[replicate])
        return fits
