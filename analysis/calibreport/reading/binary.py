"""Judgements on risks of one event."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from calibreport.core.rounding import half_up
from calibreport.reading.alerts import of_threshold
from calibreport.reading.base import Conclusion, Fault, Reading
from calibreport.reading.curve import Stray, strays
from calibreport.reading.margins import event_rate
from calibreport.reading.sizes import rarer_outcome
from calibreport.reading.verdicts import OFF, side
from calibreport.results import NONE, Arm, Estimate
from calibreport.results.alerts import Alert
from calibreport.results.question import is_coarse

WIDE = 1.5
"""An interval of the O:E ratio or slope that reaches beyond this factor from 1 cannot show good calibration."""

WIDE_BELOW = round(1 / WIDE, 2)
"""The lower bound as the Methods print it."""

NEAR_ONE = 0.1
"""An O:E ratio that has no interval, and lies further than this from 1, was plainly not drawn towards it."""

_LEVEL: dict[str, Fault] = {"above": "low", "below": "high"}
_SPREAD: dict[str, Fault] = {"above": "moderate", "below": "extreme"}


def is_wide(record: Estimate) -> bool:
    """By its limits to two decimals, as a reader would check."""
    return half_up(record.lower or 0, 2) < WIDE_BELOW or half_up(record.upper or 0, 2) > WIDE


@dataclass(frozen=True)
class Calibration:
    """What the intervals show of one arm's risks: their mean, their spread and the shape of their curve."""

    oe: Estimate
    slope: Estimate
    level: Fault | None = None
    spread: Fault | None = None
    shape: Estimate | None = None
    """A material calibration error that no fault of the mean or the spread explains."""
    still: bool = False
    """Whether the model had this fault of the mean or the spread before recalibration too."""
    pinned: Literal["", "mean", "both"] = ""
    """What the design draws towards 1: the O:E ratio, or the slope as well."""
    uneven: Sequence[str] = ()
    """The columns over whose levels calibration varies."""
    judged: bool = True
    borderline: Estimate | None = None
    """The intercept, if its interval excludes 0 while that of the O:E ratio, which asks the same, holds 1."""
    flat: bool = False
    """Whether the slope is low because the risks hardly go with the outcome, which is no fault of their spread."""

    @property
    def faults(self) -> tuple[Fault, ...]:
        candidates: list[Fault | None] = [self.level, self.spread, "bent" if self.shape else None]
        return tuple(fault for fault in candidates if fault)

    @property
    def telling(self) -> list[Estimate]:
        """The O:E ratio and the slope, without what the design pins."""
        return {"": [self.oe, self.slope], "mean": [self.slope], "both": []}[self.pinned]

    @property
    def _tested(self) -> list[Estimate]:
        return [self.slope] if self.pinned else [self.oe, self.slope]

    @property
    def compatible(self) -> bool:
        """Whether the intervals exist, and show no fault."""
        holds_one = all(side(record, 1) == "compatible" for record in self._tested)
        return self.judged and not self.faults and not self.borderline and holds_one

    @property
    def wide(self) -> list[Estimate]:
        """The measures whose interval also holds values far from 1."""
        return list(filter(is_wide, self._tested))

    @property
    def imprecise(self) -> bool:
        return bool(self.wide)


class BinaryReading(Reading):
    def pinned(self, arm: Arm) -> bool:
        # Very unlike centres can pull the ratio away from 1 all the same, and that is a finding.
        ratio = self._index.estimate(arm, "oe_ratio")
        position = side(ratio, 1)
        astray = abs((ratio.estimate or 1) - 1) > NEAR_ONE if position == "undetermined" else position in OFF
        return super().pinned(arm) and not astray

    def _pinned_measures(self, arm: Arm) -> Literal["", "mean", "both"]:
        if not self.pinned(arm):
            return ""
        steps = self._index.steps
        step = steps.calibrator(arm.calibrator) if arm.calibrator != NONE else None
        fits_line = step and step.fits_mean and step.fits_spread and steps.design.shares_rows
        slope = self._index.estimate(arm, "calibration_slope")
        holds_one = side(slope, 1) not in OFF and WIDE_BELOW < (slope.estimate or 1) < WIDE
        return "both" if fits_line and holds_one else "mean"

    def _is_flat(self, arm: Arm) -> bool:
        slope = self._index.estimate(arm, "calibration_slope")
        return side(slope, 1) == "below" and ((slope.estimate or 0) <= 0 or self.like_chance(arm.model))

    def _error_of_the_mean(self, ratio: Estimate) -> float:
        """How far the mean risk lies from the event rate."""
        rate = event_rate(self._index)
        return rate * abs(1 - 1 / ratio.estimate) if rate and ratio.estimate else 1

    def calibration(self, arm: Arm) -> Calibration:
        oe, slope = (self._index.estimate(arm, name) for name in ("oe_ratio", "calibration_slope"))
        pinned = self._pinned_measures(arm)
        if not self.judges(arm) or self.lacks_calibration(arm):
            return Calibration(oe, slope, pinned=pinned, judged=False)
        level = _LEVEL.get(side(oe, 1))
        spread, flat = _SPREAD.get(side(slope, 1)), self._is_flat(arm)
        if side(slope, 0) == "below" and self.discrimination(arm.model) == "below_chance":
            spread, flat = "inverse", False
        elif flat or (spread == "moderate" and is_coarse(self._index, arm)):
            spread = None
        shape = (
            None
            if spread or flat or self.is_saturated(arm.model)
            else self.material_error(arm, self._error_of_the_mean(oe) if level else 0)
        )
        before = self.faults(Arm(arm.model, NONE)) if arm.calibrator != NONE else ()
        still = level in before or spread in before
        intercept = self._index.estimate(arm, "calibration_intercept")
        borderline = intercept if not (level or pinned) and side(intercept, 0) in OFF else None
        uneven = self.uneven(arm)
        return Calibration(oe, slope, level, spread, shape, still, pinned, uneven, borderline=borderline, flat=flat)

    def faults(self, arm: Arm) -> tuple[Fault, ...]:
        return self.calibration(arm).faults

    def strays(self, arm: Arm) -> list[Stray]:
        """Where the curve leaves the diagonal."""
        is_judged = self.judges(arm) and not self.mistake(arm.model) and not self._is_flat(arm)
        is_judged = is_judged and not self.lacks_calibration(arm) and not self.is_saturated(arm.model)
        return strays(self._index, arm) if is_judged else []

    def on_calibration(self) -> Conclusion:
        state = self.calibration(self._question.primary)
        if faults := self.faults(self._question.primary):
            return Conclusion("miscalibrated", faults)
        if state.uneven:
            return Conclusion("uneven")
        shown = state.compatible and not state.imprecise
        return Conclusion("no_clear_miscalibration" if shown else "calibration_unknown")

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
