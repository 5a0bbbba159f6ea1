"""The only place where a number becomes a direction."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

from calibreport.reading.margins import margin_of
from calibreport.results import NONE, Arm, Difference, Estimate, MeasureInfo
from calibreport.results.alerts import MISTAKES, Alert
from calibreport.results.index import Index

Verdict = Literal[
    "improved",
    "worsened",
    "immaterial",
    "inconclusive",
    "withheld",
    "exploratory",
    "unchanged",
    "rose",
    "fell",
    "undetermined",
]
"""A verdict is `withheld` after a mistake in the input. An `exploratory` change is one among many, and has none."""
Side = Literal["above", "below", "compatible", "undetermined"]

DECIDED = ("improved", "worsened")
_MARGINS = 3
OFF = ("above", "below")
_SAID: tuple[Verdict, ...] = ("improved", "worsened", "immaterial", "inconclusive")
"""The verdicts that a summary of several changes mentions, in its order."""


def side(record: Estimate, value: float) -> Side:
    """Where the printed interval lies, relative to `value`."""
    if record.estimate is None or record.lower is None or record.upper is None:
        return "undetermined"
    if record.lower > value:
        return "above"
    return "below" if record.upper < value else "compatible"


def verdict(difference: Difference, measure: MeasureInfo, margin: float) -> Verdict:
    """What a paired interval supports. A measure that aims at a value only rises or falls: 0.9 to 1.4 is no gain."""
    if difference.interval == "exact":
        return "unchanged"
    if (position := side(difference, 0)) == "undetermined":
        return "undetermined"
    if measure.better in ("nearer", "neither"):
        if position == "compatible":
            return "inconclusive"
        return "rose" if position == "above" else "fell"
    if side(difference, -margin) == "above" and side(difference, margin) == "below":
        return "immaterial"
    if position == "compatible":
        return "inconclusive"
    return "improved" if (position == "above") == (measure.better == "higher") else "worsened"


def mistake(index: Index, model: str) -> Alert | None:
    """The sign, if any, that a model's predictions are not what the study says.

    A model that was fitted to a part of the same table cannot have been given the wrong way round.
    """
    if saved := [alert for alert in index.steps.alerts if alert.subject == model and alert.code in MISTAKES]:
        return saved[0]
    area = index.estimate(Arm(model, NONE), "auc")
    if side(area, 0.5) == "below" or area.estimate == 0:
        given = model not in index.steps.fitted or (index.steps.external and not index.steps.division)
        return Alert(code="reversed", model=model, auc=area.estimate or 0) if given else None
    return None


@dataclass(frozen=True)
class Change:
    """One measure in one arm, against a reference arm."""

    difference: Difference
    before: Estimate
    after: Estimate
    verdict: Verdict
    margin: float
    higher_is_better: bool

    @classmethod
    def judge(cls, index: Index, difference: Difference) -> "Change":
        arms = (difference.reference, difference.arm)
        place = (difference.partition, difference.subgroup, difference.class_)
        before, after = (index.estimate(arm, difference.measure, *place) for arm in arms)
        info = index.info(difference)
        margin = margin_of(index, difference.measure).around(before.estimate)
        judged = verdict(difference, info, margin)
        if judged != "unchanged" and any(mistake(index, arm.model) for arm in arms):
            judged = "withheld"
        return cls(difference, before, after, judged, margin, info.better == "higher")

    def unjudged(self) -> "Change":
        """The same change, as one among many."""
        return replace(self, verdict="exploratory") if self.verdict in _SAID else self

    @property
    def decided(self) -> bool:
        return self.verdict in DECIDED

    @property
    def allows(self) -> dict[Literal["better", "worse"], float]:
        """How much better and how much worse the arm may be, where the interval reaches beyond the margin."""
        sign = 1 if self.higher_is_better else -1
        gains = [sign * (limit or 0) for limit in (self.difference.lower, self.difference.upper)]
        reach: dict[Literal["better", "worse"], float] = {"better": max(gains), "worse": -min(gains)}
        return {direction: size for direction, size in reach.items() if size >= self.margin}

    @property
    def model(self) -> str:
        return self.difference.model

    @property
    def measure(self) -> str:
        return self.difference.measure


def by_verdict(changes: Iterable[Change]) -> dict[Verdict, list[Change]]:
    """The changes grouped by the verdicts that a summary mentions, in its order."""
    changes = list(changes)
    return {name: group for name in _SAID if (group := [change for change in changes if change.verdict == name])}


@dataclass(frozen=True)
class Effect:
    """What a calibrator did to one model: by the primary measure, and by the others that are read beside it."""

    primary: Change
    others: dict[Verdict, list[Change]]

    @property
    def opposed(self) -> list[Change]:
        """The other measures that moved against the primary one."""
        against: Verdict = "worsened" if self.primary.verdict == "improved" else "improved"
        return self.others.get(against, []) if self.primary.decided else []

    @property
    def gain_elsewhere(self) -> Change | None:
        """Where the primary measure is inconclusive: another that improved by several margins, if none worsened."""
        is_open = self.primary.verdict == "inconclusive" and "worsened" not in self.others
        gains = self.others.get("improved", []) if is_open else []
        return next((one for one in gains if abs(one.difference.estimate or 0) > _MARGINS * one.margin), None)


@dataclass(frozen=True)
class Rivalry:
    """One model against another, on a measure of overall performance and one of discrimination."""

    changes: list[Change]

    @property
    def reference(self) -> str:
        return self.changes[0].difference.reference_model


@dataclass(frozen=True)
class Overall:
    """The one test of whether three or more models differ in a measure."""

    measure: str
    p: float
    clear: bool
