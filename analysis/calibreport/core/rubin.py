"""Wald inference on coefficients, pooled over imputations by Rubin's rules. With one imputation it is the usual one."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, fdtrc, stdtr, stdtrit

from calibreport.core.arrays import FloatArray


def hotelling(statistic: float, terms: int, clusters: int) -> float:
    """The P value of a χ² statistic whose covariance was estimated from `clusters`, or NaN if they are too few."""
    if clusters <= terms:
        return np.nan
    return float(fdtrc(terms, clusters - terms, statistic / terms * (clusters - terms) / (clusters - 1)))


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
    clusters: int | None = None
    """How many clusters the covariances were estimated from. They then decide the degrees of freedom."""
    freedom_of: Callable[[FloatArray], float] | None = None
    """Gives one contrast's degrees of freedom with complete data, which are fewer if few clusters carry it."""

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

    def _freedom(self, contrasts: FloatArray) -> float:
        """The denominator's degrees of freedom: Barnard and Rubin's, at the mean share that imputation adds."""
        complete = self.freedom if self.clusters is None else self.clusters - len(contrasts)
        if self.freedom_of:
            complete = min(complete, 1 / float(np.mean([1 / self.freedom_of(contrast) for contrast in contrasts])))
        if len(self.estimates) == 1:
            return np.inf if self.clusters is None else complete
        between, total = ((contrasts @ part * contrasts).sum(axis=1) for part in (self._between, self.covariance))
        share, complete = float(np.mean(between / total)), max(complete, 1)
        observed = (complete + 1) / (complete + 3) * complete * (1 - share)
        return max(1 / (share**2 / (len(self.estimates) - 1) + 1 / observed), 1)

    def of(self, contrast: FloatArray, level: float) -> Wald:
        """The estimate, interval and test of one contrast."""
        estimate = float(contrast @ self.estimate)
        variance = float(contrast @ self.covariance @ contrast)
        if not variance > 0:
            return Wald(estimate, 0, np.inf, estimate, estimate, np.nan)
        freedom = self._freedom(contrast[None])
        se = float(np.sqrt(variance))
        half = se * stdtrit(freedom, (1 + level) / 2)
        return Wald(estimate, se, freedom, estimate - half, estimate + half, 2 * stdtr(freedom, -abs(estimate) / se))

    def chi_squared(self, contrasts: FloatArray) -> float:
        """The Wald statistic for all the rows of `contrasts` together."""
        covariance = contrasts @ self.covariance @ contrasts.T
        scale = np.sqrt(np.diag(covariance)).clip(1e-300)
        z = contrasts @ self.estimate / scale
        return float(z @ np.linalg.pinv(covariance / np.outer(scale, scale), hermitian=True) @ z)

    def p_value(self, contrasts: FloatArray, statistic: float) -> float:
        """The P value of a χ² statistic for `contrasts`. With clusters it is Hotelling's, or NaN for too few."""
        terms = len(contrasts)
        if self.clusters is not None:
            if self.clusters <= terms:
                return np.nan
            statistic *= (self.clusters - terms) / (self.clusters - 1)
        freedom = self._freedom(contrasts)
        return float(chdtrc(terms, statistic) if np.isinf(freedom) else fdtrc(terms, freedom, statistic / terms))
