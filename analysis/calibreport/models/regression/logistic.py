"""Unpenalised logistic regression, with Firth's penalty where the outcomes are separated."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from calibreport.core.arrays import FloatArray, IntArray
from calibreport.core.logistic import fit_shift
from calibreport.core.rubin import Pooling
from calibreport.models.regression.base import Regression
from calibreport.models.regression.likelihood import Likelihood
from calibreport.results import Note
from calibreport.results.equations import Equation
from calibreport.results.modelling import Coefficient


@dataclass(frozen=True)
class LogisticRegression(Regression):
    outcome: IntArray = field(kw_only=True)
    weights: FloatArray | None = None
    shift: float = 0
    """Added to the intercept, for a case-control sample."""

    @cached_property
    def likelihoods(self) -> list[Likelihood]:
        return [Likelihood.of(design[:, self.active], self.outcome, self.weights) for design in self.designs]

    @cached_property
    def _maxima(self) -> list[FloatArray]:
        return [likelihood.maximum() for likelihood in self.likelihoods]

    @cached_property
    def separated(self) -> list[str]:
        for separating in map(Likelihood.separating, self.likelihoods, self._maxima):
            if separating.any():
                terms = (self.terms[at] for at in np.flatnonzero(self.active)[separating])
                return list(dict.fromkeys(name for term in terms for name in term.predictors))
        return []

    @cached_property
    def solutions(self) -> list[FloatArray]:
        return [likelihood.firth() for likelihood in self.likelihoods] if self.separated else self._maxima

    @property
    def robust(self) -> bool:
        return self.weights is not None or self.clusters is not None

    @cached_property
    def pooling(self) -> Pooling:
        units = None
        if self.clusters is not None:
            units = np.unique(self.clusters, return_inverse=True)[1]
        elif self.robust:
            units = np.arange(len(self.outcome))
        pairs = list(zip(self.likelihoods, self.solutions, strict=True))
        covariances = np.array([likelihood.covariance(solution, units) for likelihood, solution in pairs])
        estimates = np.array([likelihood.to_data @ solution for likelihood, solution in pairs])
        return Pooling(estimates, covariances, len(self.outcome) - estimates.shape[1])

    @cached_property
    def aic(self) -> float:
        return 2 * (len(self._maxima[0]) - self.likelihoods[0].at(self._maxima[0]))

    @cached_property
    def equation(self) -> Equation:
        intercept, *slopes = self.pooling.estimate
        if self.separated:  # The penalty draws the mean risk towards a half.
            offsets = np.concatenate([design[:, self.active] @ slopes for design in self.designs])
            outcome = np.resize(self.outcome.astype(float), len(offsets))
            intercept = fit_shift(offsets, outcome, np.resize(self.likelihoods[0].weights, len(offsets)))
        return Equation.of(intercept + self.shift, self.inputs, self._active_terms(slopes))

    def intercept(self, level: float) -> Coefficient:
        estimate = self.equation.intercept
        if self.separated:
            return Coefficient(term="intercept", estimate=estimate, notes=(Note(code="refitted_intercept"),))
        wald = self.pooling.of(np.eye(self.active.sum() + 1)[0], level)
        lower, upper = wald.lower + self.shift, wald.upper + self.shift
        return Coefficient(term="intercept", estimate=estimate, se=wald.se, lower=lower, upper=upper)
