"""Holds the parts through which templates, tables and figures see the results."""

from functools import cached_property
from typing import NamedTuple

from calibreport.reading import reading_of
from calibreport.report.evaluation import Evaluation
from calibreport.report.final_models import FinalModels
from calibreport.report.layout import Layout
from calibreport.report.names import Names
from calibreport.report.printer import Printer
from calibreport.results import Results
from calibreport.results.index import Index
from calibreport.results.question import answerable_question


class Scope(NamedTuple):
    """The part of the results that a `View` is about."""

    within: str = ""
    """An external set's key, or nothing for all the test data."""
    judged: bool = False
    """Whether to see no calibrator but the one under which the aim judges the models."""
    horizon: float | None = None
    """A horizon, or None for the primary one."""


EVERYTHING = Scope()
"""Every set and calibrator, at the primary horizon."""


class View:
    """The parts for one scope, and the way to other scopes. Templates know it as `r`."""

    def __init__(self, results: Results, scope: Scope = EVERYTHING, origin: "View | None" = None) -> None:
        """`origin` is another view of the same results, with which this one shares its records and digits."""
        index: Index = origin.index.at(scope.horizon) if origin else Index(results, scope.horizon)
        self.scope = scope
        self.index: Index = index.in_set(scope.within)
        self.steps = index.steps
        self.manuscript = results.manuscript
        self.question = answerable_question(self.index, scope.judged)
        self.reading = reading_of(self.index, self.question)
        self.names = Names(index.results)
        self.evaluation = Evaluation(self.index, self.question)
        self.final = FinalModels(self.index, self.question)
        self.layout = Layout(self.index, self.question, self.names)
        self._views: dict[Scope, View] = origin._views if origin else {}
        self._views[scope] = self

    @cached_property
    def show(self) -> Printer:
        """The printer, which all the views at one horizon share so that they print alike."""
        if self.whole is not self:
            return self.whole.show
        return Printer(self.index, self.question, self.reading, self.evaluation, self.layout)

    def scoped(self, scope: Scope) -> "View":
        """The view of another scope. Each is made once."""
        return self._views.get(scope) or View(self.index.all_horizons, scope, self)

    @property
    def whole(self) -> "View":
        """The view of every calibrator and set, at this horizon."""
        return self.scoped(Scope(horizon=self.scope.horizon))

    @property
    def main(self) -> "View":
        """The view that the abstract and most of the Results are about."""
        return self if self.question.aim == "recalibration" else self.scoped(self.scope._replace(judged=True))

    @cached_property
    def sets(self) -> list["View"]:
        """A view of each named external set. Within a set there are none."""
        return [self.scoped(self.scope._replace(within=index.within)) for index in self.index.sets]

    @cached_property
    def horizons(self) -> list["View"]:
        """A view at each horizon, in order."""
        return [
            self if horizon == self.index.horizon else self.scoped(self.scope._replace(horizon=horizon))
            for horizon in self.index.horizons
        ]
