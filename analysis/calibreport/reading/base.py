"""The judgements that every task shares."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from calibreport.core.scores import MANY_CLASSES
from calibreport.reading import alerts
from calibreport.reading.curve import is_lumpy
from calibreport.reading.limitations import Limitation, of_precision, of_ranking, of_use
from calibreport.reading.margins import Margin, margin_of
from calibreport.reading.sizes import required_sizes
from calibreport.reading.strata import Heterogeneity, Strata, between_sets, read_strata, uneven
from calibreport.reading.verdicts import Change, Effect, Overall, Rivalry, by_verdict, mistake, side
from calibreport.results import NONE, Arm, Estimate
from calibreport.results.alerts import LEAKS, OF_THE_DATA, Alert, AlertCode
from calibreport.results.index import Index, Level
from calibreport.results.modelling import SampleSize
from calibreport.results.question import Question, is_coarse

_MOST_ALERTS = 3
"""Of one kind, in the report."""

Fault = Literal["low", "high", "moderate", "extreme", "inverse", "bent"]
"""What intervals show to be wrong with an arm's risks: their mean, their spread, or the shape of their curve."""

_RANDOM_OR_WHOLE = ("holdout", "cross_fit", "nested_cv", "by_group", "optimism")
"""The designs in which the test rows have, by construction, the event rate of the rows that were fitted."""
POOR = 0.6
"""An AUC or C-index below this is poor."""
_OWN_MEAN = 0.05
"""A model whose O:E ratio in its own training rows lies further than this from 1 does not fit the mean risk."""


@dataclass(frozen=True)
class Conclusion:
    """What the abstract concludes of the primary arm's calibration. It is `unjudged` where the aim lies elsewhere."""

    kind: Literal["mistake", "unjudged", "miscalibrated", "uneven", "calibration_unknown", "no_clear_miscalibration"]
    faults: tuple[Fault, ...] = ()
    """The faults of the primary arm."""


class Reading(ABC):
    """What the records of `index` say in answer to `question`."""

    def __init__(self, index: Index, question: Question) -> None:
        self._index = index
        self._question = question
        self.baseline = Arm(question.primary.model, NONE)
        self.many_classes = len(index.classes) > MANY_CLASSES
        ranking = "accuracy" if self.many_classes else "auc"
        self.rival_measures = [question.primary_measure, "log_loss" if question.primary_measure == ranking else ranking]
        """The measures on which models are compared."""

    def judges(self, *arms: Arm) -> bool:
        """Whether a result about these arms gets a verdict.

        No interval is adjusted for the number of results, so only the few that the paper is about do.
        """
        question = self._question
        stages = question.first_calibrators
        return self._index.leads and all(arm.model in question.featured and arm.calibrator in stages for arm in arms)

    def margin(self, measure: str) -> Margin:
        return margin_of(self._index, measure)

    def change(self, arm: Arm, measure: str, reference: Arm | None = None) -> Change:
        """The arm against `reference`, which by default is the same model uncalibrated."""
        change = Change.judge(self._index, self._index.difference(arm, measure, reference))
        return change if self.judges(arm, change.before.arm) else change.unjudged()

    def effect(self, model: str) -> Effect:
        """The first calibrator's effect on a model."""
        arm, measure = Arm(model, self._question.primary.calibrator), self._question.primary_measure
        others = [name for name in ("log_loss", "brier", *self._index.headline.errors) if name != measure]
        if is_coarse(self._index, Arm(model, NONE)):  # Its log loss rests on the values that replaced 0 and 1.
            others = [name for name in others if name != "log_loss"]
        return Effect(self.change(arm, measure), by_verdict(self.change(arm, name) for name in others))

    def across_calibrators(self, model: str) -> list[Change]:
        """Each calibrator's effect on the primary measure of one model."""
        question = self._question
        return [self.change(arm, question.primary_measure) for arm in question.arms([model], question.calibrators)]

    def _rivalry(self, model: str) -> Rivalry:
        index, reference = self._index, self._question.reference
        arm = Arm(model, reference.calibrator)
        measures = (name for name in self.rival_measures if index.offers(arm, name) and index.offers(reference, name))
        return Rivalry([self.change(arm, name, reference) for name in measures])

    def rivalries(self) -> list[Rivalry]:
        """Each other model against the reference. In a comparison, the first is the primary one."""
        return [self._rivalry(model) for model in self._question.models if model != self._question.reference.model]

    @cached_property
    def overall(self) -> Overall | None:
        """The test of all the models, by the primary measure or else by one that all of them have."""
        index, calibrator = self._index, self._question.primary.calibrator
        if not index.leads or any(map(self.mistake, self._question.models)):
            return None
        # Shifted risks and margins would make the models differ in any measure but those of ranks.
        unfair = calibrator == NONE and any(step.shifted or step.from_margin for step in index.steps.models)
        for measure in ["auc"] if unfair else [*self.rival_measures, "auc"]:
            if test := index.statistic(Arm(index.results.models[0], calibrator), f"models_{measure}"):
                return Overall(measure, test["p"], test["p"] < 1 - index.steps.bootstrap.level)
        return None

    @cached_property
    def added(self) -> list[str]:
        """The predictors that the first model has beyond all those of its reference, if the two are otherwise alike."""
        steps = self._index.steps
        fitted = {step.name: step for step in steps.models}
        model = fitted.get(self._question.primary.model)
        reference = fitted.get(self._question.reference.model)
        if not (model and reference and steps.predictors) or model.method == "refit":
            return []
        candidates = [column.name for column in steps.predictors.columns]
        larger = model.predictors or candidates
        smaller = reference.predictors or candidates
        alike = (model.estimator, model.params, model.grid) == (reference.estimator, reference.params, reference.grid)
        return [name for name in larger if name not in smaller] if alike and set(smaller) < set(larger) else []

    def extremes(self, measure: str, calibrator: str) -> list[Estimate]:
        """The lowest and the highest estimate among the models, if there are two."""
        records = (self._index.estimate(arm, measure) for arm in self._question.arms(calibrators=[calibrator]))
        estimated = [record for record in records if record.estimate is not None]
        ordered = sorted(estimated, key=lambda record: record.estimate or 0)
        return [ordered[0], ordered[-1]] if len(ordered) > 1 else []

    def mistake(self, model: str) -> Alert | None:
        return mistake(self._index, model)

    def says_yes_or_no(self, model: str) -> bool:
        """Whether all of a model's risks are 0 or 1, as those of a test are."""
        step = next((step for step in self._index.steps.arms if step.arm == Arm(model, NONE)), None)
        whole = self._index.in_set("")
        return bool(step and step.by_resolution and step.clipped >= whole.tested(step.arm).n)

    def lacks_calibration(self, arm: Arm) -> bool:
        """Whether there is none to judge: the arm only says yes or no, or its final model kept no predictor."""
        return self._index.kept_nothing(arm.model) or (arm.calibrator == NONE and self.says_yes_or_no(arm.model))

    def is_saturated(self, model: str) -> bool:
        """Whether a fitted model has one risk for each category of one predictor, and is tested where it was fitted.

        Its curve then shows only how the folds differ.
        """
        equation = self._index.equation(model)
        inputs = equation.inputs if equation and model in self.pinned_models else []
        return len(inputs) == 1 and (not inputs[0].spread or inputs[0].spread.two_valued)

    def _ranks(self, model: str) -> list[Estimate]:
        """The model's C-index and AUC, as far as it has them."""
        index, arm = self._index, Arm(model, NONE)
        names = (name for name in index.available("uno_c", "auc") if index.has(arm, name) and index.offers(arm, name))
        records = [] if self.many_classes or self.mistake(model) else [index.estimate(arm, name) for name in names]
        return [record for record in records if record.estimate is not None]

    def like_chance(self, model: str) -> bool:
        """Whether no interval of a model's discrimination lies above chance."""
        sides = {side(record, 0.5) for record in self._ranks(model)}
        return bool(sides) and sides <= {"compatible", "below"}

    def discrimination(self, model: str) -> Literal["", "poor", "chance", "below_chance"]:
        """What is to be said against it."""
        records = self._ranks(model)
        if self.like_chance(model):
            return "below_chance" if side(records[0], 0.5) == "below" else "chance"
        return "poor" if records and round(records[0].estimate or 0, 2) < POOR else ""

    def is_weak(self, model: str) -> bool:
        return bool(self.discrimination(model))

    def _own_alerts(self) -> Iterator[Alert]:
        return iter(())

    @cached_property
    def alerts(self) -> list[Alert]:
        index, question = self._index, self._question
        if index.sets:
            in_sets = (alert for sample in index.sets for alert in type(self)(sample, question).alerts)
            return alerts.worth_saying({(alert.code, alert.subject, alert.place): alert for alert in in_sets}.values())
        return alerts.worth_saying(
            [*alerts.of_models(index, question), *self._own_alerts(), *alerts.of_sizes(index, question)]
        )

    @property
    def leaks(self) -> list[Alert]:
        return [alert for alert in self.alerts if alert.code in LEAKS][:_MOST_ALERTS]

    @property
    def leaking(self) -> list[str]:
        """The predictors that may hold the outcome."""
        return list(dict.fromkeys(alert.column for alert in self.leaks if alert.code != "repeated_identifier"))

    @property
    def of_the_data(self) -> list[Alert]:
        """The first few alerts of each kind that bears on who was analysed, and on their values."""
        by_code = ([alert for alert in self.alerts if alert.code == code] for code in OF_THE_DATA)
        return [alert for found in by_code for alert in found[:_MOST_ALERTS]]

    @property
    def uneven_exclusions(self) -> bool:
        """Whether missing values removed more of one outcome than of another."""
        return any(alert.code == "left_out" and alert.reason != "rule" for alert in self.alerts)

    def alert(self, code: AlertCode, name: str = "") -> Alert | None:
        return next((alert for alert in self.alerts if (alert.code, alert.subject) == (code, name)), None)

    def same_classes(self, arm: Arm) -> bool:
        """Whether the arm's calibrator cannot change a classification."""
        return arm.calibrator != NONE and self.change(arm, self._index.headline.classifying).verdict == "unchanged"

    def fits_own_mean(self, model: str) -> bool:
        """Whether a fitted model matches the event rate of its training rows, as one with an intercept does."""
        index, arm = self._index, Arm(model, NONE)
        step = next((step for step in index.steps.models if step.name == model), None)
        if step is None or step.from_margin or step.shifted or step.method == "naive_bayes":
            return False
        # An estimator of the user's own may weight or resample its classes unseen.
        ratio = index.estimate(arm, "oe_ratio", "train").estimate if index.has(arm, "oe_ratio", "train") else None
        return ratio is None or abs(ratio - 1) < _OWN_MEAN

    def pinned(self, arm: Arm) -> bool:
        """Whether the design makes this arm's pooled O:E ratio look right whatever the truth."""
        index = self._index
        fits_mean = arm.calibrator != NONE and index.steps.calibrator(arm.calibrator).fits_mean
        random = index.steps.design.name in _RANDOM_OR_WHOLE
        return (fits_mean and (random or index.steps.design.update)) or (random and self.fits_own_mean(arm.model))

    @cached_property
    def pinned_models(self) -> list[str]:
        return [model for model in self._question.models if Reading.pinned(self, Arm(model, NONE))]

    @cached_property
    def pinned_calibrators(self) -> list[str]:
        index = self._index
        random = index.steps.design.name in _RANDOM_OR_WHOLE or index.steps.design.update
        return [step.name for step in index.steps.calibrators if step.fits_mean and random]

    def required(self, model: str, purpose: str) -> list[SampleSize]:
        return required_sizes(self._index, self._question, model, purpose)

    def strata(self, levels: list[Level], arm: Arm | None = None) -> Strata:
        return read_strata(self._index, arm or self._question.primary, levels)

    def uneven(self, arm: Arm) -> list[str]:
        return uneven(self._index, arm)

    @property
    def arm_between_sets(self) -> Arm:
        """The arm on which the sets are compared. Updating within each set would hide how they differ."""
        return self.baseline if self._index.steps.design.update else self._question.primary

    @cached_property
    def between_sets(self) -> list[Heterogeneity]:
        """The tests over the external sets, the clearest first."""
        return between_sets(self._index, self.arm_between_sets)

    def material_error(self, arm: Arm, explained: float = 0) -> Estimate | None:
        """The arm's calibration error whose interval lies furthest above its margin and what is `explained`, if any."""
        index = self._index
        errors = [index.estimate(arm, name) for name in index.available(*index.headline.errors)]
        material = [error for error in errors if side(error, explained + self.margin(error.measure).size) == "above"]
        # Groups need the smooth curve's support. The curve needs theirs where it mostly bridges risks that nobody has.
        needed = ("ici", "ece") if is_lumpy(index, arm) else ("ici",)
        if any(error.measure in needed and side(error, 0) == "compatible" for error in errors):
            return None
        return max(material, key=lambda error: error.lower or 0, default=None)

    def faults(self, arm: Arm) -> tuple[Fault, ...]:
        """What is wrong with the arm's risks."""
        return ()

    @abstractmethod
    def on_calibration(self) -> Conclusion:
        """The conclusion of a validation."""

    @cached_property
    def conclusion(self) -> Conclusion:
        question, primary = self._question, self._question.primary
        if self.mistake(primary.model) or self.mistake(question.reference.model):
            return Conclusion("mistake")
        is_judged = self._index.leads and question.aim in ("validation", "development")
        return self.on_calibration() if is_judged and self._index.has_risks(primary) else Conclusion("unjudged")

    def _own_limits_of_precision(self) -> Iterator[Limitation]:
        return iter(())

    @cached_property
    def limits_of_design(self) -> list[Limitation]:
        return [
            *of_precision(self._index, self._question),
            *self._own_limits_of_precision(),
            *of_use(self._index, self._question),
        ]

    @cached_property
    def limits_of_predictions(self) -> list[Limitation]:
        return list(of_ranking(self._index, self._question))
