"""The only place where a number becomes a direction."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import NormalDist
from typing import Literal

from calibreport.results import BOUNDED, NONE, Arm, Difference, Estimate, MeasureInfo
from calibreport.results.alerts import MISTAKES, Alert
from calibreport.results.index import Index

Verdict = Literal[
    "improved", "worsened", "immaterial", "inconclusive", "withheld", "unchanged", "rose", "fell", "undetermined"
]
Side = Literal["above", "below", "compatible", "undetermined"]
Doubt = Literal["", "input", "clipping", "overlap", "multiplicity"]
"""Why a verdict is withheld, or is inconclusive although the interval excludes zero."""

SLIGHT = 0.01
"""A change by less than this share of the score is not material."""

DECIDED = ("improved", "worsened")
OFF = ("above", "below")
_SAID: tuple[Verdict, ...] = ("improved", "worsened", "immaterial", "inconclusive", "withheld")
"""The verdicts that a summary of several changes mentions, in its order."""


def _stretched(estimate: float, lower: float, upper: float, stretch: float) -> list[float]:
    return [limit + (stretch - 1) * (limit - estimate) for limit in (lower, upper)]


def side(record: Estimate, value: float, stretch: float = 1) -> Side:
    """Where an interval lies, relative to `value`, once it is `stretch` times as far from its estimate.

    A ratio is stretched on the logarithmic scale, on which its interval is about symmetric.
    """
    if record.estimate is None or record.lower is None or record.upper is None:
        return "undetermined"
    points = [record.estimate, record.lower, record.upper, value]
    if record.measure == "oe_ratio" and min(points) > 0:
        points = [math.log(point) for point in points]
    estimate, lower, upper, null = points
    lower, upper = _stretched(estimate, lower, upper, stretch)
    if lower > null:
        return "above"
    return "below" if upper < null else "compatible"


def bonferroni(index: Index, claims: int) -> float:
    """The `stretch` at which any one of several `claims` errs no more often than a single one.

    Every claim about one external set is also made, or not, about each of the others.
    """
    tail = (1 - index.steps.bootstrap.level) / 2
    quantile = NormalDist().inv_cdf
    return quantile(tail / max(claims, 1) / index.set_count) / quantile(tail)


def verdict(difference: Difference, measure: MeasureInfo, score: float | None, stretch: float = 1) -> Verdict:
    """What a paired interval supports. A measure that aims at a value only rises or falls: 0.9 to 1.4 is no gain."""
    if difference.interval == "exact":
        return "unchanged"
    if (position := side(difference, 0, stretch)) == "undetermined":
        return "undetermined"
    if measure.better in ("nearer", "neither"):
        if position == "compatible":
            return "inconclusive"
        return "rose" if position == "above" else "fell"
    limits = _stretched(difference.estimate or 0, difference.lower or 0, difference.upper or 0, stretch)
    if max(map(abs, limits)) < SLIGHT * abs(score or 0):
        return "immaterial"
    if position == "compatible":
        return "inconclusive"
    return "improved" if (position == "above") == (measure.better == "higher") else "worsened"


def mistake(index: Index, model: str) -> Alert | None:
    """The sign, if any, that a model's predictions are not what the study says.

    A model that was fitted to a random part of the data cannot have been given the wrong way round.
    """
    if saved := [alert for alert in index.steps.alerts if alert.subject == model and alert.code in MISTAKES]:
        return saved[0]
    area = index.estimate(Arm(model, NONE), "auc")
    if side(area, 0.5) == "below" or area.estimate == 0:
        given = model not in index.steps.fitted or index.steps.design.name in ("external", "column")
        return Alert(code="reversed", model=model, auc=area.estimate or 0) if given else None
    return None


def clipping_matters(index: Index, measure: str, *arms: Arm) -> bool:
    """Whether risks of 0 or 1 in one of `arms` could decide the measure, so that it was repeated with bounds."""
    bounds = index.steps.bounds
    return bool(bounds and measure in bounds.measures and set(arms) & set(bounds.arms))


@dataclass(frozen=True)
class Change:
    """One measure in one arm, against a reference arm."""

    difference: Difference
    before: Estimate
    after: Estimate
    verdict: Verdict
    doubt: Doubt = ""
    bounded: Difference | None = None
    """The same difference with the probabilities kept away from 0 and 1, where some were not."""

    @classmethod
    def of(cls, index: Index, arm: Arm, measure: str, reference: Arm | None = None, claims: int = 1) -> "Change":
        return cls.judge(index, index.difference(arm, measure, reference), claims)

    @classmethod
    def judge(cls, index: Index, difference: Difference, claims: int = 1) -> "Change":
        """The verdict on a difference, which could have been picked among `claims` comparisons."""
        arms = (difference.reference, difference.arm)
        name = difference.measure
        info = index.info(difference)
        before, after = (
            index.estimate(arm, name, difference.partition, difference.subgroup, difference.class_) for arm in arms
        )
        overlap = 1 if arms[0].model == arms[1].model else index.steps.stretch(arms[0].model, arms[1].model)
        stretch = bonferroni(index, claims) * overlap
        judged = verdict(difference, info, before.estimate, stretch)
        if judged != "unchanged" and any(mistake(index, arm.model) for arm in arms):
            return cls(difference, before, after, "withheld", "input")
        bounded = None
        of_whole_sample = (
            difference.partition == "test" and difference.subgroup == index.within and not difference.class_
        )
        if of_whole_sample and clipping_matters(index, name, *arms):
            bounded = index.difference(arms[1], name, arms[0], partition=BOUNDED)
            again = verdict(bounded, info, index.estimate(arms[0], name, BOUNDED).estimate, stretch)
            if judged not in (again, "inconclusive", "undetermined"):
                return cls(difference, before, after, "withheld", "clipping", bounded)
        doubt: Doubt = ""
        if judged == "inconclusive" and verdict(difference, info, before.estimate) in DECIDED:
            corrected = verdict(difference, info, before.estimate, stretch / overlap)
            doubt = "overlap" if corrected in DECIDED else "multiplicity"
        return cls(difference, before, after, judged, doubt, bounded)

    @property
    def decided(self) -> bool:
        return self.verdict in DECIDED

    @property
    def slight(self) -> bool:
        """Whether the estimate of the change is not material, whatever its interval."""
        return abs(self.difference.estimate or 0) < SLIGHT * abs(self.before.estimate or 0)

    @property
    def model(self) -> str:
        return self.difference.model

    @property
    def calibrator(self) -> str:
        return self.difference.calibrator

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

    @classmethod
    def of(cls, index: Index, arm: Arm, primary_measure: str) -> "Effect":
        names = [name for name in ("log_loss", "brier", *index.headline.errors) if name != primary_measure]
        primary = Change.of(index, arm, primary_measure)
        return cls(primary, by_verdict(Change.of(index, arm, name) for name in names))

    @property
    def disagree(self) -> bool:
        """Whether some measures improved while others worsened."""
        return {"improved", "worsened"} <= {self.primary.verdict, *self.others}

    @property
    def opposed(self) -> list[Change]:
        """The other measures that moved against the primary one."""
        against: Verdict = "worsened" if self.primary.verdict == "improved" else "improved"
        return self.others.get(against, []) if self.primary.decided else []


@dataclass(frozen=True)
class Rivalry:
    """One model against another, on a measure of overall performance and one of discrimination."""

    changes: list[Change]

    @property
    def model(self) -> str:
        return self.changes[0].model

    @property
    def reference(self) -> str:
        return self.changes[0].difference.reference_model

    @property
    def disagree(self) -> bool:
        return set(DECIDED) <= {change.verdict for change in self.changes}

    def measures(self, verdict: Verdict) -> list[Change]:
        return [change for change in self.changes if change.verdict == verdict]
