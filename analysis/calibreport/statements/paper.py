"""The results as one part of the paper sees them: at one horizon, in one external set or all."""

from functools import cached_property
from typing import Self

from calibreport.reading import reading_of
from calibreport.results import Results
from calibreport.results.index import Index
from calibreport.results.question import answerable_question
from calibreport.statements.base import EVERYTHING, Sample, Scope
from calibreport.statements.evaluation import Evaluation
from calibreport.statements.final_models import FinalModels
from calibreport.statements.layout import Layout


class Paper:
    """The helpers for one scope, and the way to other scopes."""

    def __init__(self, results: Results, scope: Scope = EVERYTHING, origin: Self | None = None) -> None:
        """`origin` is the same results in another scope, with which this shares its records."""
        index: Index = origin.index.at(scope.horizon) if origin else Index(results, scope.horizon)
        self.scope = scope
        self.index: Index = index.in_set(scope.within)
        self.steps = index.steps
        self.manuscript = results.manuscript
        self.question = answerable_question(self.index, scope.judged)
        self.reading = reading_of(self.index, self.question)
        self.evaluation = Evaluation(self.index, self.question)
        self.final = FinalModels(self.index, self.question)
        self.layout = Layout(self.index, self.question)
        self._scopes: dict[Scope, Self] = origin._scopes if origin else {}
        self._scopes[scope] = self

    def scoped(self, scope: Scope) -> Self:
        """The same results in another scope. Each is made once."""
        return self._scopes.get(scope) or type(self)(self.index.all_horizons, scope, self)

    @property
    def whole(self) -> Self:
        """Every calibrator and set, at this horizon."""
        return self.scoped(Scope(horizon=self.scope.horizon))

    @property
    def main(self) -> Self:
        """With no calibrator in view but the one under which the aim judges the models."""
        return self if self.question.aim == "recalibration" else self.scoped(self.scope._replace(judged=True))

    @cached_property
    def sets(self) -> list[Self]:
        """Each named external set. Within a set there are none."""
        return [self.scoped(self.scope._replace(within=index.within)) for index in self.index.sets]

    @property
    def lead(self) -> Self:
        """The test data that the verdicts are about: the first external set, or else all."""
        return self.sets[0] if self.sets else self

    @cached_property
    def horizons(self) -> list[Self]:
        """Each horizon, in order."""
        return [
            self if horizon == self.index.horizon else self.scoped(self.scope._replace(horizon=horizon))
            for horizon in self.index.horizons
        ]

    @property
    def kind_of_validation(self) -> str:
        if self.steps.division and self.steps.division.periods:
            return "temporal"
        return "external" if self.steps.external else "internal"

    @property
    def development(self) -> Sample:
        """The rows of the study's own data."""
        if division := self.steps.division:
            return Sample("development", division.development, division.periods[0] if division.periods else None)
        return Sample("development" if self.steps.external else "all")

    @property
    def sample(self) -> Sample:
        """The test rows in this scope."""
        if self.index.set_name or len(self.sets) == 1:
            return Sample("external", [self.lead.index.set_name])
        if division := self.steps.division:
            return Sample("external", division.external, division.periods[1] if division.periods else None)
        if self.steps.external:
            return Sample("external")
        return Sample("all" if self.evaluation.tested.n == self.steps.data.n else "test")
