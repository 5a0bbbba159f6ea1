"""Intervals and tests for contrasts of a regression's coefficients, the intercept first."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import stdtrit

from calibreport.core.arrays import BoolArray, FloatArray, IntArray
from calibreport.core.rubin import Pooling, Wald
from calibreport.models.regression.clusters import Jackknife, by_design, jackknife, sandwich
from calibreport.models.regression.likelihood import Likelihood


@dataclass(frozen=True)
class Inference:
    """Wald's, with the jackknife for clusters and the sandwich for weights. Separation calls for the profile."""

    likelihoods: Sequence[Likelihood]
    solutions: Sequence[FloatArray]
    """One for each imputation."""
    separating: BoolArray
    """The coefficients that only Firth's penalty keeps finite."""
    freedom: float
    """The residual degrees of freedom, were the rows independent and complete."""
    clusters: IntArray | None = None
    """Numbered from 0."""
    weighted: bool = False

    @property
    def _fits(self) -> list[tuple[Likelihood, FloatArray]]:
        return list(zip(self.likelihoods, self.solutions, strict=True))

    @property
    def plain(self) -> bool:
        """Whether one likelihood describes the fit."""
        return self.clusters is None and not self.weighted and len(self.solutions) == 1

    @cached_property
    def _estimates(self) -> FloatArray:
        return np.array([likelihood.to_data @ solution for likelihood, solution in self._fits])

    @cached_property
    def estimate(self) -> FloatArray:
        return np.asarray(self._estimates.mean(axis=0))

    def _pooled(
        self, covariances: list[FloatArray], freedom_of: Callable[[FloatArray], float] | None = None
    ) -> Pooling:
        count = None if self.clusters is None else int(self.clusters.max()) + 1
        return Pooling(self._estimates, np.array(covariances), self.freedom, count, freedom_of)

    @cached_property
    def _by_model(self) -> list[FloatArray]:
        return [likelihood.covariance(solution) for likelihood, solution in self._fits]

    @cached_property
    def _jackknives(self) -> list[Jackknife]:
        return [] if self.clusters is None else [jackknife(*fit, self.clusters) for fit in self._fits]

    @cached_property
    def pooling(self) -> Pooling:
        """The estimates and their covariance, which does not hold for separating terms unless the fit is `plain`."""
        if self.clusters is not None:
            return self._pooled([left_out.covariance for left_out in self._jackknives], self._jackknives[0].freedom)
        return self._pooled([sandwich(*fit) for fit in self._fits] if self.weighted else self._by_model)

    @cached_property
    def _by_design(self) -> Pooling:
        if self.clusters is None and not self.weighted:
            return self.pooling
        return self._pooled([by_design(*fit, self.clusters) for fit in self._fits])

    def by_profile(self, contrasts: FloatArray) -> bool:
        return bool(self.separating.any() if self.plain else contrasts[..., self.separating].any())

    def _pooling_for(self, contrasts: FloatArray) -> Pooling:
        return self._by_design if self.by_profile(contrasts) else self.pooling

    def rests_on_one_cluster(self, contrasts: FloatArray) -> bool:
        """Whether leaving out some cluster leaves nothing to estimate one of the `contrasts` from."""
        rows = np.atleast_2d(contrasts)
        return any(
            ((rows @ left_out.blind * rows).sum(axis=1) > 1e-6 * (rows @ covariance * rows).sum(axis=1)).any()
            for left_out, covariance in zip(self._jackknives, self._by_model, strict=False)
        )

    def _widened(self, contrasts: FloatArray) -> tuple[Likelihood, FloatArray, FloatArray]:
        """The likelihood over the design effect, its maximum, and what takes its `contrasts` to the pooled ones.

        It is that of the imputation whose estimates are nearest to those. The design effect is the contrasts' mean.
        """
        gaps = (self.estimate - self._estimates) @ contrasts.T
        modelled = contrasts @ np.mean(self._by_model, axis=0) @ contrasts.T
        nearest = int((gaps**2 / np.diag(modelled)).sum(axis=1).argmin())
        likelihood, solution = self._fits[nearest]
        if self.plain:
            return likelihood, solution, gaps[nearest]
        effects = np.linalg.solve(modelled, contrasts @ self._by_design.covariance @ contrasts.T)
        likelihood = likelihood.divided_by(max(float(np.trace(effects)) / len(contrasts), 1))
        return likelihood, likelihood.firth(solution), gaps[nearest]

    def wald(self, contrast: FloatArray, level: float) -> Wald:
        """Wald's interval and test. Only the estimate exists if the contrast rests on one cluster."""
        if self.rests_on_one_cluster(contrast):
            return Wald(float(contrast @ self.estimate), *[np.nan] * 5)
        return self._pooling_for(contrast).of(contrast, level)

    def of(self, contrast: FloatArray, level: float) -> Wald:
        """The same, but with the limits and test of the profile where that is called for."""
        wald = self.wald(contrast, level)
        if np.isnan(wald.se) or not self.by_profile(contrast):
            return wald
        likelihood, best, shift = self._widened(contrast[None])
        lower, upper = likelihood.profile(best, contrast, stdtrit(wald.freedom, (1 + level) / 2) ** 2) + shift
        lower, upper = np.minimum(lower, wald.estimate), np.maximum(upper, wald.estimate)
        return wald._replace(lower=lower, upper=upper, p_value=self.p_value(contrast[None]))

    def statistic(self, contrasts: FloatArray) -> float:
        """Wald's χ², or the profile's deviance, for all of `contrasts` being 0."""
        if not self.by_profile(contrasts):
            return self.pooling.chi_squared(contrasts)
        likelihood, best, shift = self._widened(contrasts)
        return likelihood.deviance(best, contrasts, -shift)

    def p_value(self, contrasts: FloatArray) -> float:
        """The P value of that statistic, or NaN if the clusters allow no test."""
        if self.rests_on_one_cluster(contrasts):
            return np.nan
        return self._pooling_for(contrasts).p_value(contrasts, self.statistic(contrasts))
