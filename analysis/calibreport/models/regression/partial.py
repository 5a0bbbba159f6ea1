"""The partial likelihood of one Cox regression, with Firth's penalty as Heinze and Schemper (2001) apply it."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from scipy.linalg import eigh

from calibreport.core.arrays import BoolArray, FloatArray
from calibreport.core.survival.cox import Cox, RiskSets
from calibreport.models.regression.likelihood import Likelihood, Rows

_VANISHED = 1e-6
"""A direction that keeps less than this share of its information has run off towards infinity."""


@dataclass
class PartialLikelihood(Likelihood):
    """Its intercept is exactly 0."""

    null: Cox
    time: FloatArray
    event: BoolArray
    weight: float = 1
    _latest: Cox = field(init=False)

    def __post_init__(self) -> None:
        self.to_data = np.vstack([np.zeros(len(self.null.spread)), np.diag(1 / self.null.spread)])
        self._latest = self.null

    def cox(self, coefficients: FloatArray) -> Cox:
        """The fit at some coefficients. The latest is kept, with the sums that it has made."""
        latest = self._latest
        if not np.array_equal(coefficients, latest.coefficients):
            self._latest = latest = replace(self.null, coefficients=coefficients)
        return latest

    def at(self, coefficients: FloatArray) -> float:
        return self.weight * self.cox(coefficients).likelihood

    def information(self, coefficients: FloatArray) -> FloatArray:
        return self.weight * self.cox(coefficients).information()

    def maximum(self) -> FloatArray:
        self._latest = self.null.maximum()
        return self._latest.coefficients

    def separating(self, maximum: FloatArray) -> BoolArray:
        fit = self.cox(maximum)
        if not len(maximum):
            return np.zeros(0, dtype=bool)
        shares, directions = eigh(fit.information(), self.null.information())
        vanished = np.abs(directions[:, shares < _VANISHED])
        return np.asarray(fit.unbounded | (vanished > 1e-3 * vanished.max(axis=0)).any(axis=1))

    def penalised_slope(self, coefficients: FloatArray) -> tuple[FloatArray, FloatArray]:
        fit = self.cox(coefficients)
        return self.weight * fit.schoenfeld.sum(axis=0) + fit.penalty_gradient(), self.information(coefficients)

    def stride(self, step: FloatArray) -> float:
        """Far beyond the maximum, rounding swallows the information, and the penalty no longer points back."""
        return float(np.ptp(self.null.x @ step) / 4)

    def divided_by(self, design_effect: float) -> Self:
        return replace(self, weight=self.weight / design_effect)

    def rows(self, coefficients: FloatArray) -> Rows:
        fit = self.cox(coefficients)
        expected, contrasts = fit.exposures()
        roots = contrasts * np.sqrt(expected)[:, None]
        return Rows(fit.scores(), roots, self.event - expected, expected, np.ones(len(expected)))

    def lost_with(self, coefficients: FloatArray, rows: BoolArray) -> tuple[FloatArray, FloatArray]:
        """The risk sets are made again without the rows."""
        fit = self.cox(coefficients)
        score, information = fit.schoenfeld.sum(axis=0), fit.information()
        if not self.event[~rows].any():
            return score, information
        sets = RiskSets(self.time[~rows], self.event[~rows])
        rest = replace(fit, sets=sets, x=fit.x[~rows[fit.sets.order]])
        return score - rest.schoenfeld.sum(axis=0), information - rest.information()
