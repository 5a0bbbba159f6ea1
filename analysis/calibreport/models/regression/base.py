"""What logistic and Cox regression share: their terms, their pooling over imputations, and backward elimination."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from calibreport.core.arrays import BoolArray, FloatArray, IntArray
from calibreport.core.rubin import Pooling
from calibreport.models.regression.likelihood import independent
from calibreport.results.equations import Equation, Input, Term
from calibreport.results.modelling import Coefficient

_MANY, _SHORTLIST = 30, 8
"""Among so many predictors, only those few that are weakest by Wald's test are tried for their AIC."""

Group = tuple[str, ...]
"""A predictor, or the two of an interaction. Its columns stay or go together."""


@dataclass(frozen=True)
class Regression(ABC):
    """A regression on some terms. It is fitted when a result is first asked for."""

    inputs: list[Input]
    terms: list[Term]
    designs: Sequence[FloatArray]
    """One for each imputation, with a column for each term."""
    clusters: IntArray | None = None
    dropped: tuple[Group, ...] = ()

    @property
    @abstractmethod
    def pooling(self) -> Pooling:
        """The estimates of the intercept and the active terms, by Rubin's rules."""

    @property
    @abstractmethod
    def aic(self) -> float: ...

    @property
    @abstractmethod
    def equation(self) -> Equation: ...

    @abstractmethod
    def intercept(self, level: float) -> Coefficient:
        """The intercept's row in the table of coefficients."""

    @property
    def separated(self) -> list[str]:
        """The predictors that separate the outcomes, so that Firth's penalty is used."""
        return []

    @property
    def unbounded(self) -> BoolArray:
        """Which terms have no finite estimate."""
        return np.zeros(len(self.terms), dtype=bool)

    @property
    def robust(self) -> bool:
        """Whether its covariance is a sandwich."""
        return self.clusters is not None

    @property
    def has_likelihood(self) -> bool:
        """Whether one likelihood describes the fit, so that the AIC and profile limits apply."""
        return not self.robust and len(self.designs) == 1

    @cached_property
    def asked(self) -> BoolArray:
        """Which terms have not been dropped."""
        return np.array([term.predictors not in self.dropped for term in self.terms], dtype=bool)

    @cached_property
    def active(self) -> BoolArray:
        """Which terms are neither dropped nor aliased."""
        active = self.asked.copy()
        for design in self.designs:
            active[active] = independent(design[:, active])
        return active

    def _active_terms(self, slopes: Sequence[float] | FloatArray) -> list[Term]:
        reach = np.abs(self.designs[0]).max(axis=0)
        pairs = zip(np.flatnonzero(self.active), slopes, strict=True)
        return [Term(factors=self.terms[at].factors, coefficient=slope, reach=reach[at]) for at, slope in pairs]

    def rows_of(self, chosen: Sequence[bool]) -> FloatArray:
        """The contrasts that pick out those of the `chosen` terms that are active."""
        return np.eye(self.active.sum() + 1)[1:][np.asarray(chosen)[self.active]]

    def _wald_cost(self, group: Group) -> float:
        """About what dropping the group would add to the AIC."""
        rows = self.rows_of([term.predictors == group for term in self.terms])
        return self.pooling.chi_squared(rows) - 2 * len(rows) if len(rows) else -np.inf

    def _without(self, group: Group) -> Self:
        return replace(self, dropped=(*self.dropped, group))

    def _one_step_back(self) -> Self | None:
        """The regression without its least useful group, unless dropping that would raise the AIC."""
        groups = list(dict.fromkeys(term.predictors for term in self.terms if term.predictors not in self.dropped))
        free = [group for group in groups if not any(set(group) < set(other) for other in groups)]
        if not free:
            return None
        if not self.has_likelihood:
            weakest = min(free, key=self._wald_cost)
            return None if self._wald_cost(weakest) >= 0 else self._without(weakest)
        if len(free) > _MANY:
            free = sorted(free, key=self._wald_cost)[:_SHORTLIST]
        best = min(map(self._without, free), key=lambda option: option.aic)
        return None if best.aic > self.aic + 1e-7 else best

    def backward(self) -> Self:
        """Drops the least useful group for as long as that lowers the AIC. A predictor outlasts its interactions."""
        current = self
        while smaller := current._one_step_back():
            current = smaller
        return current
