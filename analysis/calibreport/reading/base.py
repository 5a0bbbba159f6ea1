"""The judgements that every task shares."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from calibreport.core.scores import MANY_CLASSES
from calibreport.reading import alerts
from calibreport.reading.limitations import Limitation, of_fits, of_precision, of_ranking, of_use
from calibreport.reading.sizes import Scarcity, scarcity
from calibreport.reading.strata import Strata, read_strata, uneven
from calibreport.reading.verdicts import SLIGHT, Change, Effect, Rivalry, Verdict, by_verdict, mistake, side
from calibreport.results import NONE, Arm, Estimate
from calibreport.results.alerts import LEAKS, Alert, AlertCode
from calibreport.results.index import Index, Level

Fault = Literal["low", "high", "moderate", "extreme", "inverse"]
"""What intervals show to be wrong with an arm's risks: their mean, or their spread."""

_RANDOM_OR_WHOLE = ("holdout", "cross_fit", "nested_cv", "by_group", "optimism")
"""The designs in which the test rows have, by construction, the event rate of the rows that were fitted."""


@dataclass(frozen=True)
class Conclusion:
    """The abstract's last paragraph."""

    kind: Literal[
        "mistake",
        "compared",
        "no_risks",
        "changed",
        "immaterial",
        "cannot_change",
        "effect_unknown",
        "miscalibrated",
        "uneven",
        "calibration_unknown",
        "no_clear_miscalibration",
    ]
    faults: tuple[Fault, ...] = ()
    """Those of the primary arm."""
    persist: bool = False
    """Whether the model had just these faults before recalibration too."""


class Reading(ABC):
    slight = SLIGHT

    def __init__(self, index: Index) -> None:
        self._index = index
        self.baseline = Arm(index.primary.model, NONE)
        self.many_classes = len(index.classes) > MANY_CLASSES
        ranking = "accuracy" if self.many_classes else "auc"
        self.rival_measures = [index.primary_measure, "log_loss" if index.primary_measure == ranking else ranking]
        """Those on which models are compared."""

    def change(self, arm: Arm, measure: str, reference: Arm | None = None) -> Change:
        """By default, from the same model uncalibrated."""
        return Change.of(self._index, arm, measure, reference)

    def effect(self, model: str) -> Effect:
        """That of the first calibrator."""
        return Effect.of(self._index, Arm(model, self._index.primary.calibrator))

    def across_models(self, models: list[str]) -> dict[Verdict, list[Change]]:
        """The first calibrator's effect on each of `models`."""
        return by_verdict(self.effect(model).primary for model in models)

    def across_calibrators(self, model: str) -> dict[Verdict, list[Change]]:
        index = self._index
        return by_verdict(self.change(arm, index.primary_measure) for arm in index.arms([model], index.calibrators))

    def rivals(self, measure: str) -> list[Change]:
        """Each other model against the reference."""
        index, reference = self._index, self._index.reference
        arms = (arm for arm in index.arms(calibrators=[reference.calibrator]) if arm != reference)
        return [Change.of(index, arm, measure, reference, self._claims(arm.model)) for arm in arms]

    def _claims(self, model: str) -> int:
        """Among how many comparisons with the reference this model's stands. The primary one stands alone."""
        index = self._index
        return (
            1 if model == index.primary.model else len({*index.models} - {index.primary.model, index.reference.model})
        )

    def rivals_by_verdict(self, measure: str, models: list[str] | None = None) -> dict[Verdict, list[Change]]:
        return by_verdict(change for change in self.rivals(measure) if models is None or change.model in models)

    def _rivalry(self, model: str, reference: Arm, claims: int = 1) -> Rivalry:
        index, arm = self._index, Arm(model, reference.calibrator)
        measures = (name for name in self.rival_measures if index.offers(arm, name) and index.offers(reference, name))
        return Rivalry([Change.of(index, arm, name, reference, claims) for name in measures])

    def rivalries(self) -> list[Rivalry]:
        """Each other model against the reference. In a comparison, the first is the primary one."""
        reference = self._index.reference
        others = (model for model in self._index.models if model != reference.model)
        return [self._rivalry(model, reference, self._claims(model)) for model in others]

    @cached_property
    def beaten_by(self) -> list[Rivalry]:
        """The models that beat the first on either measure, after correction for their number.

        The reference of a comparison is not among them: that is the primary result.
        """
        index = self._index
        others = [model for model in index.models[1:] if model != index.reference.model]
        rivalries = (self._rivalry(model, index.primary, len(others)) for model in others)
        return [rivalry for rivalry in rivalries if rivalry.measures("improved")]

    @cached_property
    def added(self) -> list[str]:
        """In a comparison of two like models, the predictors that the first has beyond all those of its reference."""
        index, steps = self._index, {step.name: step for step in self._index.steps.models}
        model, reference = steps.get(index.primary.model), steps.get(index.reference.model)
        if not (model and reference and index.steps.predictors) or model.method == "refit":
            return []
        every = [column.name for column in index.steps.predictors.columns]
        own, other = model.predictors or every, reference.predictors or every
        alike = (model.estimator, model.params, model.grid) == (reference.estimator, reference.params, reference.grid)
        return [name for name in own if name not in other] if alike and set(other) < set(own) else []

    def faulty(self, models: list[str]) -> dict[tuple[Fault, ...], list[str]]:
        """Those of `models` whose risks have faults, after correction for their number, by the faults."""
        found: dict[tuple[Fault, ...], list[str]] = {}
        for arm in self._index.arms(models, [self._index.primary.calibrator]) if models else []:
            if not self.mistake(arm.model) and (faults := self.faults(arm, len(models))):
                found.setdefault(faults, []).append(arm.model)
        return found

    def extremes(self, measure: str, calibrator: str) -> list[Estimate]:
        """The lowest and the highest estimate among the models, if there are two."""
        records = (self._index.estimate(arm, measure) for arm in self._index.arms(calibrators=[calibrator]))
        ordered = sorted((one for one in records if one.estimate is not None), key=lambda one: one.estimate or 0)
        return [ordered[0], ordered[-1]] if len(ordered) > 1 else []

    def mistake(self, model: str) -> Alert | None:
        return mistake(self._index, model)

    def _own_alerts(self) -> Iterator[Alert]:
        return iter(())

    @cached_property
    def alerts(self) -> list[Alert]:
        index = self._index
        if index.sets:
            own = (alert for one in index.sets for alert in type(self)(one).alerts)
            return alerts.worth_saying({(alert.code, alert.name): alert for alert in own}.values())
        columns = [test.column for test in self.strata(index.levels()).differing]
        differing = (Alert(code="levels_differ", name=column) for column in dict.fromkeys(columns))
        return alerts.worth_saying([*alerts.of_models(index), *differing, *self._own_alerts(), *alerts.of_sizes(index)])

    @property
    def leaks(self) -> list[Alert]:
        return [alert for alert in self.alerts if alert.code in LEAKS]

    def alert(self, code: AlertCode, name: str = "") -> Alert | None:
        return next((alert for alert in self.alerts if (alert.code, alert.name) == (code, name)), None)

    @cached_property
    def like_chance(self) -> bool:
        """Whether the first model's discrimination has an interval, and that does not lie above chance."""
        area, stretch = self._index.estimate(self.baseline, "auc"), self._index.steps.stretch(self.baseline.model)
        return side(area, 0.5, stretch) in ("compatible", "below")

    def same_classes(self, arm: Arm) -> bool:
        """Whether the arm's calibrator cannot change a classification."""
        return arm.calibrator != NONE and self.change(arm, self._index.headline.classifying).verdict == "unchanged"

    def fits_own_mean(self, model: str) -> bool:
        """Whether a fitted model matches the event rate of its training rows, as one with an intercept does."""
        steps = (step for step in self._index.steps.models if step.name == model)
        return any(not step.from_margin and not step.class_weight for step in steps)

    def pinned(self, arm: Arm) -> bool:
        """Whether the design makes this arm's pooled O:E ratio look right whatever the truth."""
        index = self._index
        fits_mean = arm.calibrator != NONE and index.steps.calibrator(arm.calibrator).fits_mean
        random = index.design.name in _RANDOM_OR_WHOLE
        return (fits_mean and (random or index.design.update)) or (random and self.fits_own_mean(arm.model))

    @cached_property
    def pinned_models(self) -> list[str]:
        return [model for model in self._index.models if Reading.pinned(self, Arm(model, NONE))]

    @cached_property
    def pinned_calibrators(self) -> list[str]:
        index = self._index
        random = index.design.name in _RANDOM_OR_WHOLE or index.design.update
        return [step.name for step in index.steps.calibrators if step.fits_mean and random]

    @cached_property
    def scarcity(self) -> Scarcity | None:
        return scarcity(self._index.tested, self._index.lost)

    def strata(self, levels: list[Level]) -> Strata:
        return read_strata(self._index, self._index.primary, levels)

    def uneven(self, arm: Arm) -> list[str]:
        return uneven(self._index, arm)

    def faults(self, arm: Arm, among: int = 1) -> tuple[Fault, ...]:
        """`among` is the number of arms of which this could have been said."""
        return ()

    @abstractmethod
    def _on_calibration(self) -> Conclusion:
        """The conclusion of a validation."""

    @cached_property
    def conclusion(self) -> Conclusion:
        primary = self._index.primary
        if self.mistake(primary.model) or self.mistake(self._index.reference.model):
            return Conclusion("mistake")
        if self._index.aim == "comparison":
            return Conclusion("compared")
        if self._index.aim in ("validation", "development"):
            return self._on_calibration() if self._index.has_risks(primary) else Conclusion("no_risks")
        change, faults = self.effect(primary.model).primary, self.faults(primary)
        found = Conclusion("effect_unknown", faults, faults == self.faults(self.baseline))
        if change.decided or change.verdict == "immaterial":
            return replace(found, kind="changed" if change.decided else "immaterial")
        return replace(found, kind="cannot_change") if change.verdict == "unchanged" else found

    def _own_limits_of_precision(self) -> Iterator[Limitation]:
        return iter(())

    @cached_property
    def limits_of_design(self) -> list[Limitation]:
        return [
            *of_precision(self._index),
            *self._own_limits_of_precision(),
            *of_use(self._index),
        ]

    @cached_property
    def limits_of_predictions(self) -> list[Limitation]:
        index = self._index
        return [*of_ranking(index), *of_fits(index)]
