"""Judgements on risks of one event."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from calibreport.reading.alerts import of_threshold
from calibreport.reading.base import Conclusion, Fault, Reading
from calibreport.reading.sizes import rarer_outcome
from calibreport.reading.verdicts import OFF, Change, Side, bonferroni, clipping_matters, side
from calibreport.results import BOUNDED, NONE, Arm, Estimate
from calibreport.results.alerts import Alert

WIDE = 1.5
"""An interval of the O:E ratio or slope that reaches beyond this factor from 1 cannot show good calibration."""

NEAR_ONE = 0.1
"""An O:E ratio that has no interval, and lies further than this from 1, was plainly not drawn towards it."""

_LEVEL: dict[str, Fault] = {"above": "low", "below": "high"}
_SPREAD: dict[str, Fault] = {"above": "moderate", "below": "extreme"}


@dataclass(frozen=True)
class Calibration:
    """What the O:E ratio and the slope show of one arm's mean risk and spread."""

    oe: Estimate
    slope: Estimate
    level: Fault | None
    spread: Fault | None
    still: Literal["", "level", "spread"]
    """The first fault that the model had before recalibration too."""
    pinned: Literal["", "mean", "both"]
    """What the design draws towards 1: the O:E ratio, or the slope as well."""
    bounded: Estimate | None
    """The slope with the risks kept away from 0 and 1, where that tells another story."""
    uneven: list[str]
    """The columns over whose levels calibration varies."""

    @property
    def compatible(self) -> bool:
        """Whether both intervals hold 1."""
        return side(self.oe, 1) == side(self.slope, 1) == "compatible" and not self.bounded

    @property
    def borderline(self) -> list[Estimate]:
        """The estimates whose intervals exclude 1, but not once they are stretched as `_side` does."""
        pairs = ((self.oe, self.level), (self.slope, self.spread or self.bounded))
        return [record for record, fault in pairs if not fault and side(record, 1) in OFF]

    @property
    def imprecise(self) -> bool:
        """Whether either interval also holds values far from 1."""
        return any((record.lower or 0) < 1 / WIDE or (record.upper or 0) > WIDE for record in (self.oe, self.slope))


class BinaryReading(Reading):
    def _side(self, arm: Arm, measure: str, value: float = 1, partition: str = "", among: int = 1) -> Side:
        """Where an interval lies, at half the error rate because either of two measures can show miscalibration."""
        index = self._index
        overlap = index.steps.stretch(arm.model) if measure == "calibration_slope" else 1
        return side(index.estimate(arm, measure, partition), value, bonferroni(index, 2 * among) * overlap)

    def pinned(self, arm: Arm) -> bool:
        # Very unlike centres can pull the ratio away from 1 all the same, and that is a finding.
        ratio = self._index.estimate(arm, "oe_ratio").estimate or 1
        position = self._side(arm, "oe_ratio")
        astray = abs(ratio - 1) > NEAR_ONE if position == "undetermined" else position in OFF
        return super().pinned(arm) and not astray

    def _spread(self, arm: Arm, partition: str = "") -> Fault | None:
        inverse = self._side(arm, "calibration_slope", 0, partition) == "below"
        return "inverse" if inverse else _SPREAD.get(self._side(arm, "calibration_slope", 1, partition))

    def calibration(self, arm: Arm) -> Calibration:
        index = self._index
        oe, slope = (index.estimate(arm, name) for name in ("oe_ratio", "calibration_slope"))
        level = _LEVEL.get(self._side(arm, "oe_ratio"))
        spread = self._spread(arm)
        bounded = None
        if clipping_matters(index, slope.measure, arm) and self._spread(arm, BOUNDED) != spread:
            spread = None
            bounded = index.estimate(arm, slope.measure, BOUNDED)
        still: Literal["", "level", "spread"] = ""
        pinned: Literal["", "mean", "both"] = ""
        if arm.calibrator != NONE:
            before = self.faults(Arm(arm.model, NONE))
            if level in before:
                still = "level"
            elif spread in before:
                still = "spread"
        if self.pinned(arm):
            shared = arm.calibrator != NONE and index.steps.design.shares_rows
            pinned = "both" if shared and index.steps.calibrator(arm.calibrator).fits_spread else "mean"
        return Calibration(oe, slope, level, spread, still, pinned, bounded, self.uneven(arm))

    def faults(self, arm: Arm, among: int = 1) -> tuple[Fault, ...]:
        state = self.calibration(arm)
        candidates = ((state.level, "oe_ratio"), (state.spread, "calibration_slope"))
        return tuple(fault for fault, measure in candidates if fault and self._side(arm, measure, among=among) in OFF)

    def unremarkable(self, model: str) -> bool:
        """Whether the model's mean and spread were compatible with the ideal, before and after the first calibrator."""
        states = map(self.calibration, self._question.arms([model], self._question.first_calibrators))
        return all(state.compatible and not state.pinned and not state.uneven for state in states)

    def like_the_first(self, model: str) -> bool:
        """Whether a later model was `unremarkable`, as the first was."""
        return model != self.baseline.model and self.unremarkable(model) and self.unremarkable(self.baseline.model)

    def _on_calibration(self) -> Conclusion:
        state = self.calibration(self._question.primary)
        if faults := self.faults(self._question.primary):
            return Conclusion("miscalibrated", faults)
        if state.uneven:
            return Conclusion("uneven")
        doubtful = (
            state.pinned == "both"
            or state.imprecise
            or any(astray.above or astray.below for astray in self.strata(self._index.levels()).astray)
        )
        return Conclusion("no_clear_miscalibration" if state.compatible and not doubtful else "calibration_unknown")

    def _own_alerts(self) -> Iterator[Alert]:
        return of_threshold(self._index, self._question, [self.baseline, self._question.primary])

    @cached_property
    def rarer_in_training(self) -> str:
        if self._index.steps.design.at_least:
            return self.rarer  # The folds' own counts are masked.
        sizes = [split.train for split in self._index.steps.design.splits]
        return rarer_outcome(sum(size.n for size in sizes), sum(size.events or 0 for size in sizes))

    @cached_property
    def rarer(self) -> str:
        return rarer_outcome(self._index.steps.data.n, self._index.steps.data.class_counts[1])

    @cached_property
    def keeping_order(self) -> list[str]:
        """The calibrators that kept the order of every model's risks."""
        reordering = {step.calibrator for step in self._index.steps.arms if not step.keeps_order}
        return [name for name in self._question.calibrators if name not in reordering]

    @cached_property
    def auc_changes(self) -> list[Change]:
        """The first model's changes of AUC under calibrators that tie or reorder risks, the largest first."""
        first_models_arms = self._question.arms([self.baseline.model])
        arms = [step.arm for step in self._index.steps.arms if step.arm in first_models_arms and not step.keeps_order]
        changes = [change for arm in arms if (change := self.change(arm, "auc")).difference.estimate is not None]
        return sorted(changes, key=lambda change: -abs(change.difference.estimate or 0))
