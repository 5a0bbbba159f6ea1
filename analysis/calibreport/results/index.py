"""Looks up the records of `Results`, and names the arms that the report is about."""

import functools
import operator
from collections import Counter
from functools import cached_property
from typing import Any, NamedTuple, Self

from calibreport.core.errors import StudyError
from calibreport.results import data_steps, modelling, steps
from calibreport.results.alerts import Alert
from calibreport.results.base import NONE, Arm
from calibreport.results.equations import Equation
from calibreport.results.follow_up import Cohort, FollowUpStep
from calibreport.results.headlines import HEADLINES
from calibreport.results.question import question_in, scores_among
from calibreport.results.records import (
    CORRECTED,
    FEWEST_IN_LEVEL,
    OUT_OF_BAG,
    THRESHOLD,
    Difference,
    Estimate,
    MeasureInfo,
    Parameter,
)
from calibreport.results.store import Results

FEATURED = 2
"""Up to this many models are each shown in full. Of more, the first is, and all stand side by side."""


class Level(NamedTuple):
    """One value of a subgroup column."""

    column: str
    value: str

    @property
    def key(self) -> str:
        return f"{self.column}={self.value}"


def _together(first: data_steps.ExternalDataStep, second: data_steps.ExternalDataStep) -> data_steps.ExternalDataStep:
    """Two external sets' counts of rows, summed."""
    counts = ("rows_read", "no_outcome", "no_prediction", "incomplete", "n", "n_units", "incomplete_rows")
    sums: dict[str, Any] = {name: getattr(first, name) + getattr(second, name) for name in counts}
    sums["class_counts"] = list(map(operator.add, first.class_counts, second.class_counts))
    sums["ineligible"] = [
        one.model_copy(update={"n": one.n + other.n, "unknown": one.unknown + other.unknown})
        for one, other in zip(first.ineligible, second.ineligible, strict=True)
    ]
    return first.model_copy(update=sums | {"name": "", "unseen": dict(Counter(first.unseen) + Counter(second.unseen))})


class Steps:
    """The steps by kind. A kind that occurs once is that step, or None where it may be absent."""

    def __init__(self, results: Results) -> None:
        (self.data,) = results.steps_of(data_steps.DataStep)
        (self.design,) = results.steps_of(steps.DesignStep)
        (self.measures,) = results.steps_of(steps.MeasuresStep)
        (self.characteristics,) = results.steps_of(data_steps.CharacteristicsStep)
        (self.bootstrap,) = results.steps_of(steps.BootstrapStep)
        self.externals = results.steps_of(data_steps.ExternalDataStep)
        self.external = functools.reduce(_together, self.externals) if self.externals else None
        self.weights = results.step_of(data_steps.WeightsStep)
        self.table_one = results.step_of(data_steps.PlacesStep) or self.characteristics
        self.equations = results.steps_of(data_steps.EquationStep)
        self.predictors = results.step_of(data_steps.PredictorsStep)
        self.tuning = results.step_of(steps.TuningStep)
        self.optimism = results.step_of(steps.OptimismStep)
        self.bounds = results.step_of(steps.BoundsStep)
        self.sample_size = results.step_of(modelling.SampleSizeStep)
        self.imputation = results.step_of(modelling.ImputationStep)
        self.explanation = results.step_of(modelling.ExplanationStep)
        self.final_fits = {step.name: step for step in results.steps_of(modelling.FinalFitStep)}
        self.follow_up = results.step_of(FollowUpStep)
        self.alerts = results.steps_of(Alert)
        self.supplied = results.steps_of(data_steps.SuppliedStep)
        self.subgroups = results.steps_of(steps.SubgroupStep)
        self.models = results.steps_of(steps.ModelStep)
        self.calibrators = results.steps_of(steps.CalibratorStep)
        self.arms = results.steps_of(steps.ArmStep)
        self.overlaps = results.steps_of(steps.OverlapStep)
        self.refits = results.steps_of(steps.RefitStep)
        self.apparent_fits = results.steps_of(steps.ApparentFitStep)

    def stretch(self, *models: str) -> float:
        """For a model's intervals, or those of a difference between two: see `OverlapStep`."""
        fitted = set(models) & {step.name for step in self.models}
        return next((step.stretch for step in self.overlaps if set(step.models) == fitted), 1)

    def calibrator(self, name: str) -> steps.CalibratorStep:
        return next(step for step in self.calibrators if step.name == name)


def leading_partition(results: Results) -> str:
    """The partition that the report is about. Optimism correction flatters any model but a linear one."""
    partitions = {estimate.partition for estimate in results.estimates}
    if CORRECTED not in partitions:
        return "test"
    linear = all(step.linear for step in results.steps_of(steps.ModelStep))
    return OUT_OF_BAG if OUT_OF_BAG in partitions and not linear else CORRECTED


def _key(record: Any, name: str) -> tuple[Any, ...]:
    return (record.arm, name, record.partition, record.subgroup, record.class_)


class Scope(NamedTuple):
    """Which part of the results an `Index` is about."""

    within: str = ""
    """An external set's key. It then stands wherever no subgroup is named."""
    judged: bool = False
    """Whether to see no calibrator but the one under which the aim judges the models."""
    horizon: float | None = None
    """By default, the primary one."""


class Index:
    """An empty `partition` means the one that the report is about."""

    def __init__(self, results: Results, scope: Scope = Scope()) -> None:  # noqa: B008 (a tuple)
        self.every, results = results, results.at(scope.horizon or results.manuscript.primary_horizon)
        """The results at every horizon."""
        self.results, self.scope, self.within, self.horizon = results, scope, scope.within, results.horizon
        self.measures = {measure.name: measure for measure in results.measures}
        self.class_measures = {measure.name: measure for measure in results.class_measures}
        self._estimates = {_key(e, e.measure): e for e in results.estimates}
        self._differences = {(*_key(d, d.measure), d.reference): d for d in results.differences}
        self._curves = {_key(c, c.kind): c.shown for c in results.curves}
        self._statistics = {_key(s, s.kind): {**s.values, **s.masked} for s in results.statistics if s.fold is None}

        self.steps, self.headline, self.scores = Steps(results), HEADLINES[results.task], scores_among(results)
        question = question_in(results, results.manuscript)
        self.aim, self.models, self.classes = question.aim, question.models, results.classes
        self.calibrators = question.calibrators
        if scope.judged and self.aim != "recalibration":
            self.calibrators = [name for name in self.calibrators if name == question.judged]
        self.data, self.design = self.steps.data, self.steps.design
        self.fewest_quoted = max(FEWEST_IN_LEVEL, results.manuscript.small_cells or 0)
        """The events, and non-events, that a subgroup or centre needs for the text to quote it."""
        self.set_name = self.within.partition("=")[2]
        self.external = next((one for one in self.steps.externals if one.name == self.set_name), self.steps.external)
        self.among_sets = len(self.steps.externals) if self.within else 1
        self.fitted, self.corrected = [step.name for step in self.steps.models], self.design.name == "optimism"
        self.flexible = [step.name for step in self.steps.models if not step.linear]
        self.partition = leading_partition(results)
        self.out_of_bag = self.partition == OUT_OF_BAG
        self.plotted = "train" if self.corrected else "test"
        """The partition of the curves and counts. An optimism correction has only apparent ones."""
        shown = FEATURED if len(self.models) <= FEATURED or self.aim == "comparison" else 1
        self.featured, self.further = self.models[:shown], self.models[shown:]
        self.first_calibrators = [NONE, *self.calibrators[:1]]
        self.primary = Arm(self.models[0], self.first_calibrators[-1])
        self.reference = Arm(question.reference, self.primary.calibrator)
        """The arm from which other models' differences are taken."""
        self.primary_measure = results.manuscript.primary_measure
        if not self.has(self.primary, self.primary_measure):
            found = f"these results have no {self.primary_measure}"
            raise StudyError("report.primary_measure", found, "Choose another.")
        if not all(self.offers(arm, self.primary_measure) for arm in (self.primary, self.reference)):
            self.primary_measure = "auc"
        self.tested = self.estimate(self.primary, "log_loss" if self.has_risks(self.primary) else "auc")
        """A record that gives the size of the test data, and shows whether estimates have bootstrap intervals."""
        self.approximate = [e for e in results.estimates if (e.interval, e.partition) == ("abcloc", self.partition)]
        """The optimism-corrected estimates that have an interval."""
        self.tested = self.tested.model_copy(update={"interval": ""}) if self.corrected else self.tested

    def scoped(self, scope: Scope) -> Self:
        return self if scope == self.scope else type(self)(self.every, scope)

    @cached_property
    def horizons(self) -> list[Self]:
        """One for each horizon, in order."""
        every = (one.horizon for one in self.every.by_horizon if one.horizon)
        return [self if one == self.horizon else self.scoped(self.scope._replace(horizon=one)) for one in every]

    @property
    def cohort(self) -> Cohort:
        """The follow-up of the test data, or of this external set."""
        assert self.steps.follow_up
        cohorts = self.steps.follow_up.cohorts
        return next((one for one in cohorts if one.name and one.name == self.set_name), cohorts[-1])

    @property
    def lost(self) -> int:
        """The test rows that were censored before the horizon, and so are neither events nor non-events."""
        return sum(one.lost for one in self.cohort.states if one.horizon == self.horizon) if self.steps.follow_up else 0

    def lost_in(self, level: Level) -> int:
        return sum(step.lost.get(level.value, 0) for step in self.steps.subgroups if step.column == level.column)

    def ratios(self, model: str, cause: str = "event") -> list[modelling.OddsRatio]:
        """A regression's odds ratios, or a Cox model's hazard ratios."""
        return self.of_model("odds_ratios", model) or [
            x for x in self.of_model("hazard_ratios", model) if x.cause == cause
        ]

    @cached_property
    def main(self) -> Self:
        """What the abstract and most of the Results are about."""
        return self if self.aim == "recalibration" else self.scoped(self.scope._replace(judged=True))

    @cached_property
    def sets(self) -> list[Self]:
        """One for each external set, where the study has named sets."""
        levels = (Level(step.column, name) for step in self.steps.subgroups if step.sets for name in step.levels)
        return [] if self.within else [self.scoped(self.scope._replace(within=level.key)) for level in levels]

    def levels(self, centres: bool | None = None) -> list[Level]:
        """Those of the centres, of the other subgroups, or of both."""
        steps = (step for step in self.steps.subgroups if centres in (None, step.centres) and not step.sets)
        return [] if self.within else [Level(step.column, value) for step in steps for value in step.levels]

    def arms(self, models: list[str] | None = None, calibrators: list[str] | None = None) -> list[Arm]:
        chosen = [NONE, *self.calibrators] if calibrators is None else calibrators
        return [Arm(model, calibrator) for model in models or self.models for calibrator in chosen]

    def has_risks(self, arm: Arm) -> bool:
        return arm.calibrator != NONE or arm.model not in self.scores

    def offers(self, arm: Arm, measure: str) -> bool:
        """Whether the arm can have the measure at all. A score has those of ranks, and of a threshold chosen on it."""
        topics = ("discrimination", *["classification"] * bool(self.steps.measures.rule))
        return self.has_risks(arm) or self.measures[measure].topic in topics

    def available(self, *measures: str) -> list[str]:
        """Each of `measures` once, without the calibration errors where the design does not estimate them."""
        absent = self.headline.errors if self.corrected else ()
        return [name for name in dict.fromkeys(measures) if name not in absent]

    def _place(self, partition: str, subgroup: str, class_: str) -> tuple[str, str, str]:
        return partition, subgroup or (self.within if partition != "train" and not class_ else ""), class_

    def has(self, arm: Arm, measure: str, partition: str = "", subgroup: str = "", class_: str = "") -> bool:
        return (arm, measure, *self._place(partition or self.partition, subgroup, class_)) in self._estimates

    def estimate(self, arm: Arm, measure: str, partition: str = "", subgroup: str = "", class_: str = "") -> Estimate:
        return self._estimates[arm, measure, *self._place(partition or self.partition, subgroup, class_)]

    def difference(
        self, arm: Arm, measure: str, reference: Arm | None = None, subgroup: str = "", partition: str = ""
    ) -> Difference:
        """By default, from the same model uncalibrated."""
        place, reference = self._place(partition or self.partition, subgroup, ""), reference or Arm(arm.model, NONE)
        found = self._differences.get((arm, measure, *place, reference))
        return found or self._differences[reference, measure, *place, arm].reversed()

    def curve(self, arm: Arm, kind: str, partition: str = "", subgroup: str = "", class_: str = "") -> dict[str, Any]:
        return self._curves.get((arm, kind, *self._place(partition or self.plotted, subgroup, class_)), {})

    def statistic(self, arm: Arm, kind: str, partition: str = "", subgroup: str = "") -> dict[str, Any]:
        return self._statistics.get((arm, kind, *self._place(partition or self.plotted, subgroup, "")), {})

    @cached_property
    def learned(self) -> list[Parameter]:
        """The calibrators' parameters."""
        return [p for p in self.results.parameters if p.parameter != THRESHOLD]

    def parameters(self, arm: Arm, final: bool) -> list[Parameter]:
        return [p for p in self.learned if p.arm == arm and (p.fold == "final") == final]

    def chosen_thresholds(self, arm: Arm, final: bool) -> list[float]:
        own = (p for p in self.results.parameters if (p.arm, p.parameter, p.fold == "final") == (arm, THRESHOLD, final))
        return [p.value for p in own if p.value is not None]

    def required(self, model: str, purpose: str) -> list[modelling.SampleSize]:
        """Nothing, unless the study asked for sample sizes."""
        asked = self.aim == "development" or bool(self.steps.sample_size and self.steps.sample_size.asked)
        return [one for one in self.results.sample_size if asked and (one.model, one.purpose) == (model, purpose)]

    def equation(self, model: str) -> Equation | None:
        return next((one for one in self.results.equations if one.model == model), None)

    def of_model(self, table: str, model: str) -> list[Any]:
        """A model's records in one of the results' lists, such as `odds_ratios`."""
        return [record for record in getattr(self.results, table) if record.model == model]

    def info(self, record: Estimate) -> MeasureInfo:
        return (self.class_measures if record.class_ else self.measures)[record.measure]
