"""Unpenalised logistic regression, with Firth's penalty where the outcomes are separated."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from calibreport.core.arrays import FloatArray, IntArray
from calibreport.core.logistic import fit_shift
from calibreport.models.regression.base import Regression
from calibreport.models.regression.binomial import BinomialLikelihood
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
    def likelihoods(self) -> list[BinomialLikelihood]:
        return [BinomialLikelihood.of(design[:, self.active], self.outcome, self.weights) for design in self.designs]

    @property
    def freedom(self) -> int:
        return len(self.outcome) - int(self.active.sum()) - 1

    @property
    def weighted(self) -> bool:
        return self.weights is not None

    @cached_property
    def equation(self) -> Equation:
        intercept, *slopes = self.inference.estimate
        if self.separated:  # The penalty draws the mean risk towards a half.
            offsets = np.concatenate([design[:, self.active] @ slopes for design in self.designs])
            outcome = np.resize(self.outcome.astype(float), len(offsets))
            intercept = fit_shift(offsets, outcome, np.resize(self.likelihoods[0].weights, len(offsets)))
        return Equation.of(intercept + self.shift, self.inputs, self._active_terms(slopes))

    def intercept(self, level: float) -> Coefficient:
        estimate = self.equation.intercept
        if self.separated:
            return Coefficient(term="intercept", estimate=estimate, notes=(Note(code="refitted_intercept"),))
        wald = self.inference.wald(np.eye(self.active.sum() + 1)[0], level)
        if np.isnan(wald.se):
            return Coefficient(term="intercept", estimate=estimate, notes=(Note(code="one_cluster"),))
        lower, upper = wald.lower + self.shift, wald.upper + self.shift
        return Coefficient(term="intercept", estimate=estimate, se=wald.se, lower=lower, upper=upper)
