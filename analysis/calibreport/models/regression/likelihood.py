"""One logistic regression: by maximum likelihood or, where the outcomes are separated, with Firth's penalty."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import null_space
from scipy.optimize import brentq, linprog
from scipy.special import chdtri, expit

from calibreport.core.arrays import BoolArray, FloatArray, IntArray

_EXTREME = 12
"""Separation drives some log odds beyond this, so without such a row the linear programme is spared."""


def independent(design: FloatArray) -> BoolArray:
    """The columns that the intercept and the columns before them do not determine."""
    centred = design - design.mean(axis=0)
    left, sizes = centred.T @ centred, (centred**2).sum(axis=0)
    kept = sizes > 1e-20 * (design**2).sum(axis=0)
    for at in np.flatnonzero(kept):
        kept[at] = left[at, at] > 1e-10 * sizes[at]
        if kept[at]:
            left -= np.outer(left[:, at], left[at]) / left[at, at]
    return kept


@dataclass(frozen=True)
class Likelihood:
    """It works on standardised columns. `to_data` takes their coefficients to the data's scale, intercept first."""

    design: FloatArray
    outcome: IntArray
    weights: FloatArray
    to_data: FloatArray

    @classmethod
    def of(cls, columns: FloatArray, outcome: IntArray, weights: FloatArray | None) -> "Likelihood":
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
        return np.asarray(model.fit(tol=1e-9, maxiter=40).params)

    def separating(self, maximum: FloatArray) -> BoolArray:
        """The columns of a combination that puts no row on the wrong side. The solver itself reports convergence."""
        if np.abs(self.design @ maximum).max() < _EXTREME:
            return np.zeros(len(maximum) - 1, dtype=bool)
        signed = self.design * (2.0 * self.outcome - 1)[:, None]
        best = linprog(-signed.sum(axis=0), A_ub=-signed, b_ub=np.zeros(len(signed)), bounds=(-1, 1))
        return (
            np.abs(best.x[1:]) > 1e-6 if best.success and best.fun < -1e-4 else np.zeros(len(maximum) - 1, dtype=bool)
        )

    def covariance(self, coefficients: FloatArray, clusters: IntArray | None) -> FloatArray:
        """The covariance on the data's scale. Given `clusters`, numbered from 0, it is the sandwich."""
        bread = self.to_data @ np.linalg.pinv(self.information(coefficients), hermitian=True)
        if clusters is None:
            return bread @ self.to_data.T
        sums = np.zeros((count := int(clusters.max()) + 1, len(coefficients)))
        residuals = self.weights * (self.outcome - expit(self.design @ coefficients))
        np.add.at(sums, clusters, self.design * residuals[:, None])
        return bread @ (sums.T @ sums) @ bread.T * count / max(count - 1, 1)

    def penalised(self, coefficients: FloatArray) -> float:
        sign, size = np.linalg.slogdet(self.information(coefficients))
        return self.at(coefficients) + size / 2 if sign > 0 else -np.inf

    def firth(self, start: FloatArray | None = None, free: FloatArray | None = None) -> FloatArray:
        """Maximises the penalised likelihood (Firth 1993), moving from `start` only along the columns of `free`."""
        current = np.zeros(self.design.shape[1]) if start is None else start
        free, best = np.eye(len(current)) if free is None else free, self.penalised(current)
        for _ in range(300):
            risk, information = expit(self.design @ current), self.information(current)
            leverage = (self.design @ np.linalg.pinv(information, hermitian=True) * self.design).sum(axis=1)
            leverage *= self.weights * risk * (1 - risk)
            score = self.design.T @ (self.weights * (self.outcome - risk) + leverage * (0.5 - risk))
            curvature = information + (self.design.T * (leverage * risk * (1 - risk))) @ self.design
            step = free @ np.linalg.lstsq(free.T @ curvature @ free, free.T @ score, rcond=None)[0]
            step /= max(np.abs(step).max() / 5, 1)
            while (trial := self.penalised(current + step)) < best - 1e-12 and np.abs(step).max() > 1e-12:
                step /= 2
            current, best = current + step, trial
            if np.abs(step).max() < 1e-8:
                break
        return current

    def deviance(self, best: FloatArray, contrasts: FloatArray, value: float = 0) -> float:
        """Twice the penalised likelihood that is lost when `contrasts`, on the data's scale, must all equal `value`."""
        rows = np.atleast_2d(contrasts) @ self.to_data
        towards = np.linalg.pinv(self.information(best), hermitian=True) @ rows.T
        start = best + towards @ np.linalg.lstsq(rows @ towards, value - rows @ best, rcond=None)[0]
        starts = (start, np.linalg.lstsq(rows, np.full(len(rows), value), rcond=None)[0])
        held = self.firth(max(starts, key=self.penalised), null_space(rows))
        return max(2 * (self.penalised(best) - self.penalised(held)), 0)

    def profile(self, best: FloatArray, contrast: FloatArray, level: float) -> list[float]:
        """The limits of the profile penalised likelihood, or NaN where there is none."""
        estimate, limits = float(contrast @ self.to_data @ best), []
        error = float(np.sqrt(contrast @ self.covariance(best, None) @ contrast))

        def excess(value: float) -> float:
            return min(self.deviance(best, contrast, value), 1e6) - float(chdtri(1, 1 - level))

        for sign in (-1, 1):
            far = next((x for power in range(1, 7) if excess(x := estimate + sign * error * 2**power) > 0), None)
            limits.append(np.nan if far is None else brentq(excess, estimate, far, xtol=1e-7 * error))
        return limits
