"""Cox regression: one for the event and, where events compete, one for the others together."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from calibreport.core.arrays import BoolArray, FloatArray
from calibreport.core.survival.cox import Cox, RiskSets
from calibreport.core.survival.follow_up import COMPETING, EVENT, FollowUp
from calibreport.models.regression.base import Regression
from calibreport.models.regression.partial import PartialLikelihood
from calibreport.results import Note
from calibreport.results.equations import Equation, Hazards, Term, design_of
from calibreport.results.modelling import Coefficient

MOST_STEPS = 1000
"""With competing events, further times are merged with their neighbours, so that a prediction's cost is bounded."""


@dataclass(frozen=True)
class CoxRegression(Regression):
    """Follow-up is cut at the last horizon, so every horizon has the same coefficients."""

    follow_up: FollowUp = field(kw_only=True)
    cause: int = EVENT

    @cached_property
    def _events(self) -> BoolArray:
        return np.asarray(self.follow_up.last.states == self.cause)

    @cached_property
    def _sets(self) -> RiskSets:
        return RiskSets(self.follow_up.time, self._events)

    @property
    def informative(self) -> BoolArray:
        """Those who were at risk at some event."""
        return np.asarray(self.follow_up.time >= self._sets.times[0])

    @cached_property
    def likelihoods(self) -> list[PartialLikelihood]:
        nulls = (Cox.at_zero(self._sets, design[:, self.active]) for design in self.designs)
        return [PartialLikelihood(null, self.follow_up.time, self._events) for null in nulls]

    @property
    def freedom(self) -> int:
        """By rows, not events: without imputation the test is normal, and one gap must not make it a t on a few."""
        return len(self.follow_up.time) - int(self.active.sum())

    @cached_property
    def _fits(self) -> list[Cox]:
        return list(map(PartialLikelihood.cox, self.likelihoods, self.inference.solutions))

    @cached_property
    def competing(self) -> "CoxRegression | None":
        competes = self.cause == EVENT and (self.follow_up.last.states == COMPETING).any()
        return replace(self, cause=COMPETING) if competes else None

    @cached_property
    def proportional(self) -> float:
        """The P value of the test of proportional hazards; over imputations, its median."""
        return float(np.median([fit.proportionality(self.inference.clusters) for fit in self._fits]))

    @cached_property
    def proportional_by_predictor(self) -> dict[str, float]:
        """The same for the terms of each predictor, where the clusters allow a test."""
        active, tests = [self.terms[at] for at in np.flatnonzero(self.active)], {}
        for given in self.inputs:
            if (own := np.array([given.name in term.predictors for term in active])).any():
                values = [fit.proportionality(self.inference.clusters, own) for fit in self._fits]
                tests[given.name] = float(np.median(values))
        return {name: p_value for name, p_value in tests.items() if np.isfinite(p_value)}

    @cached_property
    def _usual(self) -> FloatArray:
        """The active terms of a row with every predictor at its median or reference, whose hazard is the baseline."""
        values = {given.name: np.array([given.usual]) for given in self.inputs}
        return np.asarray(design_of(self.inputs, self.terms, values)[0, self.active])

    @cached_property
    def _linear(self) -> tuple[float, list[Term]]:
        """The intercept that gives the usual row a sum of 0, and the terms."""
        slopes = self.inference.estimate[1:]
        return float(-self._usual @ slopes), self._active_terms(slopes)

    @cached_property
    def _cumulative(self) -> FloatArray:
        """The baseline's cumulative hazard at the start, and after each time of an event."""
        return np.append(0, np.cumsum(np.mean([fit.hazards(self._usual) for fit in self._fits], axis=0)))

    def _steps(self, times: FloatArray) -> FloatArray:
        """How much the baseline's cumulative hazard grows up to each of `times`, from the one before."""
        return np.diff(self._cumulative[self._sets.times.searchsorted(times, side="right")], prepend=0)

    def _hazards(self, horizon: float) -> Hazards:
        if not (other := self.competing):
            return Hazards(event=self._steps(np.array([horizon])).tolist())
        times = np.union1d(self._sets.times, other._sets.times)
        times = times[times <= horizon]
        stride = 1 + (len(times) - 1) // MOST_STEPS
        times = times[::-stride][::-1]  # Counted from the end, so that the last time stays.
        steps = np.array([self._steps(times), other._steps(times)])
        event, competing = steps[:, steps.any(axis=0)].tolist()
        intercept, terms = other._linear
        return Hazards(event=event, competing=competing, competing_intercept=intercept, competing_terms=terms)

    def equation_at(self, horizon: float) -> Equation:
        intercept, terms = self._linear
        hazards = self._hazards(horizon)
        used = {name for term in (*terms, *hazards.competing_terms) for name in term.predictors}
        inputs = [given for given in self.inputs if given.name in used]
        return Equation(intercept=intercept, inputs=inputs, terms=terms, hazards=hazards)

    @cached_property
    def equation(self) -> Equation:
        return self.equation_at(self.follow_up.horizons[-1])

    def intercept(self, level: float) -> Coefficient:
        return Coefficient(term="intercept", estimate=self._linear[0], notes=(Note(code="centring"),))
