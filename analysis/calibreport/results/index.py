"""Looks up the records of `Results`. Which of them matter is for `question.py` to say."""

import copy
from collections.abc import Iterable
from typing import Any, NamedTuple

from calibreport.results.base import NONE, Arm
from calibreport.results.data_steps import ExternalDataStep
from calibreport.results.equations import Equation
from calibreport.results.follow_up import Cohort
from calibreport.results.headlines import HEADLINES
from calibreport.results.records import CORRECTED, OUT_OF_BAG, THRESHOLD, Difference, Estimate, MeasureInfo, Parameter
from calibreport.results.step_lookup import Steps
from calibreport.results.steps import ModelStep
from calibreport.results.store import Results


class Level(NamedTuple):
    """One value of a subgroup column."""

    column: str
    value: str

    @property
    def key(self) -> str:
        return f"{self.column}={self.value}"


def leading_partition(results: Results) -> str:
    """The partition that the report is about. Optimism correction flatters any model but a linear one."""
    partitions = {estimate.partition for estimate in results.estimates}
    if CORRECTED not in partitions:
        return "test"
    linear = all(step.linear for step in results.steps_of(ModelStep))
    return OUT_OF_BAG if OUT_OF_BAG in partitions and not linear else CORRECTED


def _key(record: Any, name: str) -> tuple[Any, ...]:
    return (record.arm, name, record.partition, record.subgroup, record.class_)


class Index:
    """The records at one horizon, by default the primary one. An empty `partition` means the leading one."""

    def __init__(self, results: Results, horizon: float | None = None) -> None:
        self.all_horizons = results
        self.results = results = results.at(horizon or results.manuscript.primary_horizon)
        self.horizon = results.horizon
        self.within = ""
        """An external set's key, which then stands wherever no subgroup is named. `in_set` gives it."""
        self.steps = Steps(results)
        self.classes = results.classes
        self.headline = HEADLINES[results.task]
        self.measures = {measure.name: measure for measure in results.measures}
        self.class_measures = {measure.name: measure for measure in results.class_measures}
        self.learned = [record for record in results.parameters if record.parameter != THRESHOLD]
        """The calibrators' parameters."""

        self.partition = leading_partition(results)
        self.out_of_bag = self.partition == OUT_OF_BAG
        self.corrected = self.steps.design.name == "optimism"
        self.plotted = "train" if self.corrected else "test"
        """The partition of the curves and counts. An optimism correction has apparent ones, but for decisions."""

        self._estimates = {_key(record, record.measure): record for record in results.estimates}
        self._differences = {
            (*_key(record, record.measure), record.reference): record for record in results.differences
        }
        self._curves = {_key(curve, curve.kind): curve.shown for curve in results.curves}
        self._statistics = {
            _key(record, record.kind): {**record.values, **record.masked}
            for record in results.statistics
            if record.fold is None
        }
        self._by_horizon = {horizon: self, self.horizon: self}

    def in_set(self, key: str) -> "Index":
        """The same records, seen from one external set. An empty key means all the test data."""
        if key == self.within:
            return self
        narrowed = copy.copy(self)
        narrowed.within = key
        return narrowed

    def at(self, horizon: float | None) -> "Index":
        """The index of another horizon in the same set, or with None of the primary one. Each is made once."""
        if horizon not in self._by_horizon:
            other = Index(self.all_horizons, horizon)
            other._by_horizon = self._by_horizon
            self._by_horizon[horizon] = other
        return self._by_horizon[horizon].in_set(self.within)

    @property
    def horizons(self) -> list[float]:
        """The study's horizons in order, if its outcome is a time to an event."""
        return list(self.steps.follow_up.horizons) if self.steps.follow_up else []

    @property
    def sets(self) -> list["Index"]:
        """An index for each named external set. Within a set there are none."""
        if self.within:
            return []
        levels = [Level(step.column, name) for step in self.steps.subgroups if step.sets for name in step.levels]
        return [self.in_set(level.key) for level in levels]

    @property
    def set_name(self) -> str:
        return self.within.partition("=")[2]

    @property
    def leads(self) -> bool:
        """Whether these are the data that the verdicts are about: all the test data, or the first external set."""
        return not self.within or self.within == self.in_set("").sets[0].within

    @property
    def external(self) -> ExternalDataStep | None:
        """The counts of this external set, or of all of them together."""
        return next((step for step in self.steps.externals if step.name == self.set_name), self.steps.external)

    def levels(self, centres: bool | None = None) -> list[Level]:
        """The levels of the centres, of the other subgroups, or by default of both. Within a set there are none."""
        if self.within:
            return []
        steps = [step for step in self.steps.subgroups if centres in (None, step.centres) and not step.sets]
        return [Level(step.column, value) for step in steps for value in step.levels]

    @property
    def cohort(self) -> Cohort:
        """The follow-up of the test data, or of this external set."""
        assert self.steps.follow_up
        cohorts = self.steps.follow_up.cohorts
        return next((cohort for cohort in cohorts if cohort.name and cohort.name == self.set_name), cohorts[-1])

    @property
    def lost(self) -> int:
        """The number of test rows that were censored before the horizon, and so are neither events nor non-events."""
        if not self.steps.follow_up:
            return 0
        return sum(state.lost for state in self.cohort.states if state.horizon == self.horizon)

    def lost_in(self, level: Level) -> int:
        return sum(step.lost.get(level.value, 0) for step in self.steps.subgroups if step.column == level.column)

    def has_risks(self, arm: Arm) -> bool:
        return arm.calibrator != NONE or arm.model not in self.steps.scores

    def with_risks(self, arms: Iterable[Arm]) -> list[Arm]:
        return [arm for arm in arms if self.has_risks(arm)]

    def offers(self, arm: Arm, measure: str) -> bool:
        """Whether the arm can have the measure at all. A score has those of ranks, and of a threshold chosen on it."""
        if self.has_risks(arm):
            return True
        topic = self.measures[measure].topic
        return topic == "discrimination" or (topic == "classification" and bool(self.steps.measures.rule))

    def classifying(self, arms: Iterable[Arm]) -> list[Arm]:
        """The arms that have the measures at a threshold."""
        return [arm for arm in arms if self.offers(arm, self.headline.classifying)]

    def available(self, *measures: str) -> list[str]:
        """Each of `measures` once, without the calibration errors where the design does not estimate them."""
        absent = self.headline.errors if self.corrected else ()
        return [name for name in dict.fromkeys(measures) if name not in absent]

    def _place(self, partition: str, subgroup: str, class_: str) -> tuple[str, str, str]:
        # Neither the training rows nor a class's results are divided by set.
        if not subgroup and partition != "train" and not class_:
            subgroup = self.within
        return partition, subgroup, class_

    def has(self, arm: Arm, measure: str, partition: str = "", subgroup: str = "", class_: str = "") -> bool:
        return (arm, measure, *self._place(partition or self.partition, subgroup, class_)) in self._estimates

    def estimate(self, arm: Arm, measure: str, partition: str = "", subgroup: str = "", class_: str = "") -> Estimate:
        return self._estimates[arm, measure, *self._place(partition or self.partition, subgroup, class_)]

    def tested(self, arm: Arm) -> Estimate:
        """A record that gives the size of the test data, and shows whether estimates have bootstrap intervals."""
        record = self.estimate(arm, "log_loss" if self.has_risks(arm) else "auc")
        return record.model_copy(update={"interval": ""}) if self.corrected else record

    def difference(
        self, arm: Arm, measure: str, reference: Arm | None = None, subgroup: str = "", partition: str = ""
    ) -> Difference:
        """The arm minus `reference`, which by default is the same model uncalibrated."""
        reference = reference or Arm(arm.model, NONE)
        place = self._place(partition or self.partition, subgroup, "")
        stored = self._differences.get((arm, measure, *place, reference))
        return stored or self._differences[reference, measure, *place, arm].reversed()

    def curve(self, arm: Arm, kind: str, partition: str = "", subgroup: str = "", class_: str = "") -> dict[str, Any]:
        """By default that of the leading partition or, if there is none, the `plotted` one."""
        parts = [partition] if partition else [self.partition, self.plotted]
        found = (self._curves.get((arm, kind, *self._place(part, subgroup, class_))) for part in parts)
        return next(filter(None, found), {})

    def statistic(self, arm: Arm, kind: str, partition: str = "", subgroup: str = "") -> dict[str, Any]:
        return self._statistics.get((arm, kind, *self._place(partition or self.plotted, subgroup, "")), {})

    def parameters(self, arm: Arm, final: bool) -> list[Parameter]:
        """The parameters of the arm's final calibrator, or else of those in the folds."""
        return [record for record in self.learned if record.arm == arm and (record.fold == "final") == final]

    def chosen_thresholds(self, arm: Arm, final: bool) -> list[float]:
        """The threshold that was chosen for the final model, or else those of the folds."""
        records = [record for record in self.results.parameters if record.arm == arm and record.parameter == THRESHOLD]
        if self.within:
            records = [record for record in records if record.set in ("", self.set_name)]
        return [record.value for record in records if (record.fold == "final") == final and record.value is not None]

    def equation(self, model: str) -> Equation | None:
        return next((equation for equation in self.results.equations if equation.model == model), None)

    def kept_nothing(self, model: str) -> bool:
        """Whether selection or a penalty left the final model without predictors."""
        candidates = self.of_model("selection", model)
        return bool(candidates) and not any(record.final for record in candidates)

    def of_model(self, table: str, model: str) -> list[Any]:
        """A model's records in one of the results' lists, such as `odds_ratios`."""
        return [record for record in getattr(self.results, table) if record.model == model]

    def info(self, record: Estimate) -> MeasureInfo:
        return (self.class_measures if record.class_ else self.measures)[record.measure]
