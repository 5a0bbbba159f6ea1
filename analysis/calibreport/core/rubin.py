"""Wald inference on coefficients, pooled over imputations by Rubin's rules. With one imputation it is the usual one."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit

from calibreport.core.arrays import FloatArray


class Wald(NamedTuple):
    estimate: float
    se: float
    freedom: float
    lower: float
    upper: float
    p_value: float


@dataclass(frozen=True)
class Pooling:
    """The coefficients and their covariances in each imputation, along the first axis."""

    estimates: FloatArray
    covariances: FloatArray
    freedom: float
    """The residual degrees of freedom with complete data."""

    @cached_property
    def estimate(self) -> FloatArray:
        return np.asarray(self.estimates.mean(axis=0))

    @cached_property
    def _between(self) -> FloatArray:
        count = len(self.estimates)
        gaps = self.estimates - self.estimate
        return np.asarray(gaps.T @ gaps / max(count - 1, 1) * (1 + 1 / count))

    @cached_property
    def covariance(self) -> FloatArray:
        return np.asarray(self.covariances.mean(axis=0) + self._between)

    def of(self, contrast: FloatArray, level: float) -> Wald:
        """The estimate, interval and test of one contrast, with Barnard and Rubin's degrees of freedom."""
        estimate = float(contrast @ self.estimate)
        variance = float(contrast @ self.covariance @ contrast)
        freedom = np.inf
        if not variance > 0:
            return Wald(estimate, 0, freedom, estimate, estimate, np.nan)
        if len(self.estimates) > 1:
            share = float(contrast @ self._between @ contrast) / variance
            observed = (self.freedom + 1) / (self.freedom + 3) * max(self.freedom, 1) * (1 - share)
            freedom = 1 / (share**2 / (len(self.estimates) - 1) + 1 / observed)
        se = float(np.sqrt(variance))
        half = se * stdtrit(freedom, (1 + level) / 2)
        return Wald(estimate, se, freedom, estimate - half, estimate + half, 2 * stdtr(freedom, -abs(estimate) / se))

    def chi_squared(self, contrasts: FloatArray) -> float:
        """The Wald statistic for all the rows of `contrasts` together."""
        covariance = contrasts @ self.covariance @ contrasts.T
        scale = np.sqrt(np.diag(covariance)).clip(1e-300)
        z = contrasts @ self.estimate / scale
        return float(z @ np.linalg.pinv(covariance / np.outer(scale, scale), hermitian=True) @ z)
