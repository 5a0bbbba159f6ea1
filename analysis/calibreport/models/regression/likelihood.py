"""What the likelihoods of logistic and Cox regression share: Firth's penalty, and the profile under it."""

from abc import ABC, abstractmethod
from typing import NamedTuple, Self

import numpy as np
from scipy.linalg import null_space
from scipy.optimize import brentq

from calibreport.core.arrays import BoolArray, FloatArray


class Rows(NamedTuple):
    """What each row gives to a likelihood."""

    scores: FloatArray
    roots: FloatArray
    """The outer product of a row's root is its information."""
    residuals: FloatArray
    variances: FloatArray
    """Of the residuals, by the model."""
    weights: FloatArray


def _corrected(curvature: FloatArray, step: FloatArray, fall: FloatArray) -> FloatArray:
    """The curvature, made to agree with the gradient's `fall` over the last short `step` (the update of BFGS).

    It leaves out part of the penalty's, and without this the steps can swing about the maximum for ever.
    """
    expected = curvature @ step
    if not 0 < step @ expected < 1 or step @ fall <= 0:
        return curvature
    return curvature + np.outer(fall, fall) / (step @ fall) - np.outer(expected, expected) / (step @ expected)


class Likelihood(ABC):
    """It works on standardised columns. `to_data` takes their coefficients to the data's scale, intercept first."""

    to_data: FloatArray

    @abstractmethod
    def at(self, coefficients: FloatArray) -> float: ...

    @abstractmethod
    def information(self, coefficients: FloatArray) -> FloatArray: ...

    @abstractmethod
    def maximum(self) -> FloatArray:
        """The unpenalised estimate or, where none is finite, the point at which the search stopped."""

    @abstractmethod
    def separating(self, maximum: FloatArray) -> BoolArray:
        """The columns of a combination along which the likelihood rises for ever."""

    @abstractmethod
    def penalised_slope(self, coefficients: FloatArray) -> tuple[FloatArray, FloatArray]:
        """The gradient of the penalised likelihood, and about its curvature."""

    @abstractmethod
    def divided_by(self, design_effect: float) -> Self:
        """The likelihood of a sample that is so many times smaller. The penalty keeps its strength."""

    @abstractmethod
    def rows(self, coefficients: FloatArray) -> Rows: ...

    @abstractmethod
    def lost_with(self, coefficients: FloatArray, rows: BoolArray) -> tuple[FloatArray, FloatArray]:
        """How much the score and the information fall when `rows` are left out."""

    def inverse(self, coefficients: FloatArray) -> FloatArray:
        """The inverse of the information."""
        return np.asarray(np.linalg.pinv(self.information(coefficients), hermitian=True))

    def covariance(self, coefficients: FloatArray) -> FloatArray:
        """The covariance on the data's scale, if rows are independent and their weights are counts."""
        return self.to_data @ self.inverse(coefficients) @ self.to_data.T

    def penalised(self, coefficients: FloatArray) -> float:
        sign, size = np.linalg.slogdet(self.information(coefficients))
        value = self.at(coefficients) + size / 2
        return value if sign > 0 and np.isfinite(value) else -np.inf

    def stride(self, step: FloatArray) -> float:
        """A step's length, where 1 is the longest that is safe."""
        return float(np.abs(step).max() / 5)

    def firth(self, start: FloatArray | None = None, free: FloatArray | None = None) -> FloatArray:
        """Maximises the penalised likelihood (Firth 1993), moving from `start` only along the columns of `free`."""
        current = np.zeros(self.to_data.shape[1]) if start is None else start
        free, best = np.eye(len(current)) if free is None else free, self.penalised(current)
        step = score = np.zeros(len(current))
        for _ in range(300 if free.size else 0):
            last_score, (score, curvature) = score, self.penalised_slope(current)
            curvature = _corrected(curvature, step, last_score - score)
            step = free @ np.linalg.lstsq(free.T @ curvature @ free, free.T @ score, rcond=None)[0]
            step /= max(self.stride(step), 1)
            while (trial := self.penalised(current + step)) < best - 1e-12 and np.abs(step).max() > 1e-12:
                step /= 2
            # A profile needs only the height, which settles long before the place does.
            settled = start is not None and abs(trial - best) < 1e-11
            current, best = current + step, trial
            if settled or np.abs(step).max() < 1e-8:
                break
        return current

    def deviance(self, best: FloatArray, contrasts: FloatArray, value: FloatArray | float = 0) -> float:
        """Twice the penalised likelihood that is lost when `contrasts`, on the data's scale, must equal `value`."""
        rows = np.atleast_2d(contrasts) @ self.to_data
        towards = self.inverse(best) @ rows.T
        start = best + towards @ np.linalg.lstsq(rows @ towards, value - rows @ best, rcond=None)[0]
        starts = (start, np.linalg.lstsq(rows, np.full(len(rows), value), rcond=None)[0])
        held = self.firth(max(starts, key=self.penalised), null_space(rows))
        return max(2 * (self.penalised(best) - self.penalised(held)), 0)

    def profile(self, best: FloatArray, contrast: FloatArray, critical: float) -> list[float]:
        """The limits at which the profile's deviance is `critical`, or NaN where there is none."""
        estimate, limits = float(contrast @ self.to_data @ best), []
        error = float(np.sqrt(contrast @ self.covariance(best) @ contrast))

        def excess(value: float) -> float:
            return min(self.deviance(best, contrast, value), 1e6) - critical

        for sign in (-1, 1):
            far = next((x for power in range(1, 7) if excess(x := estimate + sign * error * 2**power) > 0), None)
            limits.append(np.nan if far is None else brentq(excess, estimate, far, xtol=1e-7 * error))
        return limits
