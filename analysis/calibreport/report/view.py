"""The results as templates, tables and figures see them, with their reading, names and printing at hand."""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import Self, cast

import numpy as np

from calibreport.reading import read
from calibreport.report.names import Names, outcome_in_sentence
from calibreport.report.printer import Printer
from calibreport.report.styles import MOST_AXES, STYLES
from calibreport.results import Arm, Results
from calibreport.results.data_steps import TableStep
from calibreport.results.index import Index, Level, Scope
from calibreport.results.modelling import Importance
from calibreport.results.notes import NoteCode

_UNNAMED = re.compile(r"(?i)(y|label|class|target|outcome|event|response|status|obs|truth)(s|es)? ?(true|\d*)")
"""Names of an outcome's column that say nothing of the outcome."""


class View(Index):
    def __init__(self, results: Results, scope: Scope = Scope()) -> None:  # noqa: B008 (a tuple)
        super().__init__(results, scope)
        results = self.results
        self.manuscript, self.names, self.style = results.manuscript, Names(results), STYLES[results.task]
        self.reading, self._family = read(self), {scope: self}
        self.unit, self.units = self.manuscript.unit, self.manuscript.units
        self.outcome = self.manuscript.outcome_label or self.names.column(self.data.outcome)
        self.outcome_named = not _UNNAMED.fullmatch(self.outcome)
        labelled = self.manuscript.outcome_label or self.names.has_label(self.data.outcome)
        self.predicted = outcome_in_sentence(self.outcome, bool(labelled))
        """What follows "predicting"."""
        self.unnamed = [name.casefold() for name in self.models] == ["model"]
        self.threshold, self.rule = self.steps.measures.threshold, self.steps.measures.rule
        self.learns = bool(results.calibrators or self.rule)
        """Whether any rows calibrate: for a calibrator, or to choose a threshold."""
        self.refitted = bool(self.fitted) and len(self.design.splits) > 1 and not self.design.update
        """Whether the models were fitted anew in each fold."""
        self.abreast = self.aim == "comparison" or (self.aim != "recalibration" and bool(self.further))
        """Whether the main table has a row for each model."""
        self.nested = any(model.grid for model in self.steps.models) or self.learns
        self.varying = ["model"] * (len(self.models) > 1) + ["calibrator"] * (len(self.calibrators) > 1)
        """What the study has several of."""
        self.described = any(one.kind in ("numeric", "categorical") for one in self.steps.characteristics.variables)
        """Whether Table 1 holds more than predicted risks and the outcome."""
        self.out_of_fold = bool(self.fitted and self.learns and not self.design.splits[0].calibrate.n)
        """Whether the calibrators learned from inner folds of the training rows."""
        self.main_measures = self.available(self.primary_measure, *self.headline.main)
        self.level_measures = self.available(*self.headline.by_level)
        self.compared_measures = self.available(self.primary_measure, "log_loss", "brier", self.headline.errors[0])[:3]
        """Those on which all calibrators are compared."""

    @cached_property
    def whole(self) -> "View":
        """With every calibrator and set."""
        return self.scoped(Scope(horizon=self.scope.horizon))

    @cached_property
    def show(self) -> Printer:
        return Printer(self, self.reading) if self.whole is self else self.whole.show

    def scoped(self, scope: Scope) -> Self:
        """All the views of one report are made once, and print alike."""
        if scope not in self._family:
            self._family[scope] = super().scoped(scope)
            self._family[scope]._family = self._family
        return cast(Self, self._family[scope])

    def sample_name(self, kind: str) -> str:
        return {"all": "All", "development": "Development", "test": "External" if self.external else "Test"}[kind]

    def heading(self, arm: Arm) -> str:
        """Over an arm's rows in a table."""
        name = self.names.arm(arm) if self.calibrators else self.names.model(arm.model)
        return f"{self.set_name}: {name}" if self.set_name else name

    def ratio_of(self, model: str) -> str:
        """What the model's ratios are of."""
        return "hazard" if self.of_model("hazard_ratios", model) else "odds"

    def events(self, table: TableStep) -> int | None:
        """The events in a table's analysed rows, where the outcome has an event."""
        return None if self.tested.events is None else table.class_counts[1]

    def levels(self, centres: bool | None = None) -> list[Level]:
        """Those of the centres, of the other subgroups, or of both, in the study's order."""
        columns = [step.column for step in self.steps.subgroups]
        return sorted(super().levels(centres), key=lambda one: (columns.index(one.column), self.names.place(*one)))

    def with_plots(self, levels: list[Level]) -> list[Level]:
        """A level has no calibration plot if it is too small to show, or if its follow-up ended before the horizon."""
        kinds = ("risks", "reliability")
        return [one for one in levels if any(self.curve(self.primary, kind, subgroup=one.key) for kind in kinds)]

    def merges_groups(self, arms: list[Arm]) -> bool:
        """Whether some points of a calibration plot stand for several groups."""
        curves = (
            one.curve(arm, kind) for one in self.sets or [self] for arm in arms for kind in ("groups", "reliability")
        )
        return any("merged" in curve for curve in curves)

    def cut_off(self, arms: list[Arm], partition: str, levels: list[Level]) -> bool:
        """Whether some risks lie beyond a calibration plot's own range."""
        places = [(arm, partition, key) for arm in arms for key in [level.key for level in levels] or [""]]
        return any(
            self.curve(arm, "calibration", *place)["risk"][-1] > risks["to"][-1]
            for arm, *place in places
            if (risks := self.curve(arm, "risks", *place))
        )

    def uses(self, interval: str) -> bool:
        """Whether an interval that the report prints is of this kind. The result files hold many more."""
        leading = [one.within for one in self.sets] or [""]
        whole = (
            one
            for one in [*self.results.estimates, *self.results.differences]
            if not one.class_ and one.subgroup in leading
        )
        by_level = (one for one in self.results.estimates if one.subgroup and one.measure in self.level_measures)
        return any(interval in record.interval for record in [*whole, *by_level, *self.results.thresholds])

    @cached_property
    def described_models(self) -> list[str]:
        """Those whose final fit the Results describe."""
        own = {one.name for one in self.steps.final_fits.values()} | {one.model for one in self.results.selection}
        return [
            name for name in self.models if name in own or (self.aim == "development" and name == self.primary.model)
        ]

    @cached_property
    def explained(self) -> list[str]:
        return [name for name in self.models if self.of_model("importance", name) or self.of_model("dependence", name)]

    def importance(self, model: str, method: str) -> list[Importance]:
        """The largest first."""
        own = (one for one in self.of_model("importance", model) if one.method == method)
        return sorted(own, key=lambda one: -(one.estimate or 0))

    def leading_predictors(self, model: str) -> list[str]:
        ranked = (
            self.importance(model, "permutation")
            or self.importance(model, "shap")
            or self.of_model("dependence", model)
        )
        return list(dict.fromkeys(one.predictor for one in ranked))

    def has_nomogram(self, model: str) -> bool:
        equation = self.equation(model)
        competes = equation and equation.hazards and equation.hazards.competing
        simple = equation and equation.additive and not competes and 0 < len(equation.inputs) <= MOST_AXES
        return bool(equation and simple and not any(one.expression or len(one.seen) > 12 for one in equation.inputs))

    def usual_risk(self, model: str) -> float:
        """By the equation, with every predictor at its median or reference."""
        equation = self.equation(model)
        assert equation
        logits = equation.logits({one.name: np.array([one.usual]) for one in equation.inputs})
        return float(np.exp(-np.logaddexp(0, -logits[0])))

    def risky(self, arms: Iterable[Arm]) -> list[Arm]:
        return [arm for arm in arms if self.has_risks(arm)]

    def classifying(self, arms: Iterable[Arm]) -> list[Arm]:
        return [arm for arm in arms if self.offers(arm, self.headline.classifying)]

    def noted(self, code: NoteCode) -> bool:
        return any(note.code == code for estimate in self.results.estimates for note in estimate.notes)

    def with_intervals(self, arm: Arm, measures: Iterable[str]) -> list[str]:
        return [name for name in measures if self.estimate(arm, name).interval]

    def with_loss_curve(self) -> list[Arm]:
        """For each featured model, its first arm whose loss was plotted against the temperature."""
        arms = [[arm for arm in self.arms([model]) if self.curve(arm, "temperature")] for model in self.featured]
        return [own[0] for own in arms if own]
