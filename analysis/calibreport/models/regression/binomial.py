"""The likelihood of one logistic regression."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.optimize import linprog, minimize
from scipy.special import expit

from calibreport.core.arrays import BoolArray, FloatArray, IntArray
from calibreport.models.regression.likelihood import Likelihood, Rows

_EXTREME = 12
"""Separation drives some log odds beyond this, so without such a row the linear programme is spared."""


@dataclass(frozen=True)
class BinomialLikelihood(Likelihood):
    design: FloatArray
    outcome: IntArray
    weights: FloatArray
    to_data: FloatArray

    @classmethod
    def of(cls, columns: FloatArray, outcome: IntArray, weights: FloatArray | None) -> Self:
        centre, spread = columns.mean(axis=0), columns.std(axis=0)
        to_data = np.diag(np.append(1, 1 / spread))
        to_data[0, 1:] = -centre / spread
        design = np.column_stack([np.ones(len(columns)), (columns - centre) / spread])
        return cls(design, outcome, np.ones(len(outcome)) if weights is None else weights, to_data)

    def at(self, coefficients: FloatArray) -> float:
        return -float(self.weights @ np.logaddexp(0, self.design @ coefficients * (1 - 2.0 * self.outcome)))

    def information(self, coefficients: FloatArray) -> FloatArray:
        logits = self.design @ coefficients
        return (self.design.T * (self.weights * expit(logits) * expit(-logits))) @ self.design

    def maximum(self) -> FloatArray:
        from statsmodels.genmod.families import Binomial
        from statsmodels.genmod.generalized_linear_model import GLM

        model = GLM(self.outcome, self.design, Binomial(), var_weights=self.weights, hasconst=True)
        found, start = np.asarray(model.fit(tol=1e-9, maxiter=40).params), np.zeros(self.design.shape[1])
        if self.at(found) >= self.at(start) - 1e-6:
            return found
        # Its steps are undamped, and close to separation they can run away.
        damped = minimize(
            lambda coefficients: -self.at(coefficients),
            start,
            method="trust-exact",
            jac=lambda coefficients: -self.rows(coefficients).scores.sum(axis=0),
            hess=self.information,
            options={"gtol": 1e-9},
        )
        return np.asarray(damped.x)

    def separating(self, maximum: FloatArray) -> BoolArray:
        """The columns of a combination that puts no row on the wrong side. The solver itself reports convergence."""
        if np.abs(self.design @ maximum).max() < _EXTREME:
            return np.zeros(len(maximum) - 1, dtype=bool)
        signed = self.design * (2.0 * self.outcome - 1)[:, None]
        best = linprog(-signed.sum(axis=0), A_ub=-signed, b_ub=np.zeros(len(signed)), bounds=(-1, 1))
        return (
            np.abs(best.x[1:]) > 1e-6 if best.success and best.fun < -1e-4 else np.zeros(len(maximum) - 1, dtype=bool)
        )

    def penalised_slope(self, coefficients: FloatArray) -> tuple[FloatArray, FloatArray]:
        risk, information = expit(self.design @ coefficients), self.information(coefficients)
        leverage = (self.design @ np.linalg.pinv(information, hermitian=True) * self.design).sum(axis=1)
        leverage *= self.weights * risk * (1 - risk)
        score = self.design.T @ (self.weights * (self.outcome - risk) + leverage * (0.5 - risk))
        return score, information + (self.design.T * (leverage * risk * (1 - risk))) @ self.design

    def divided_by(self, design_effect: float) -> Self:
        return replace(self, weights=self.weights / design_effect)

    def rows(self, coefficients: FloatArray) -> Rows:
        logits = self.design @ coefficients
        residuals, variances = self.outcome - expit(logits), expit(logits) * expit(-logits)
        scores = self.design * (self.weights * residuals)[:, None]
        roots = self.design * np.sqrt(self.weights * variances)[:, None]
        return Rows(scores, roots, residuals, variances, self.weights)

    def lost_with(self, coefficients: FloatArray, rows: BoolArray) -> tuple[FloatArray, FloatArray]:
        part = replace(self, design=self.design[rows], outcome=self.outcome[rows], weights=self.weights[rows])
        own = part.rows(coefficients)
        return own.scores.sum(axis=0), own.roots.T @ own.roots
