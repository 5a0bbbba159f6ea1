"""What is measured: an arm's predictions for the whole sample, a subgroup or one class."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from calibreport.core.arrays import BoolArray, FloatArray, IntArray
from calibreport.core.scores import MANY_CLASSES
from calibreport.measures.binary import BINARY
from calibreport.measures.multiclass import MULTICLASS, MulticlassSample
from calibreport.measures.ranking import FoldRankings
from calibreport.measures.registry import Measure
from calibreport.measures.sample import BinarySample
from calibreport.pipeline.arms import FittedArm, Pooled
from calibreport.splits.designs import ByGroup
from calibreport.study.plan import Plan


class Stratum(NamedTuple):
    subgroup: str = ""
    class_: str = ""


WHOLE = Stratum()


@dataclass(frozen=True)
class Size:
    n: int
    """Distinct rows."""
    events: int | None
    units: int
    repeats: float
    """Predictions a row."""

    @property
    def rarer(self) -> int:
        """Events or non-events, whichever are fewer."""
        return self.n if self.events is None else min(self.events, self.n - self.events)


@dataclass(frozen=True)
class Target:
    stratum: Stratum
    sample: Any
    measures: list[Measure]
    size: Size
    replicated: list[Measure]
    """The measures that get intervals. With none, the target has no calibration plot either."""

    def estimates(self) -> dict[str, float]:
        block = self.sample.block()
        return {measure.name: float(measure.compute(block)[0]) for measure in self.measures}


def _level(column: str, level: str) -> Stratum:
    return Stratum(f"{column}={level}")


def strata_of(plan: Plan, rows: IntArray) -> dict[Stratum, BoolArray]:
    """Which of `rows` belong to the whole sample and to each subgroup."""
    strata = {WHOLE: np.ones(len(rows), dtype=bool)}
    for column, values in plan.dataset.subgroups.items():
        strata |= {_level(column, level): values.codes[rows] == code for code, level in enumerate(values.categories)}
    return strata


def centre_strata(plan: Plan) -> list[Stratum]:
    if not isinstance(plan.design, ByGroup):
        return []
    column = plan.design.column
    return [_level(column, level) for level in plan.dataset.subgroups[column].categories]


def _rankings(
    plan: Plan, arm: FittedArm, part: Pooled, event: int, ranks: FloatArray, raw: FloatArray | None
) -> FoldRankings:
    """`raw` is the event's uncalibrated score where all folds share it, as supplied predictions do."""
    dataset = plan.dataset
    outcome, units = (dataset.outcome.codes[part.rows] == event).astype(int), dataset.units[part.rows]
    if len(arm.folds) == 1 or (raw is not None and np.array_equal(raw, ranks)):
        return FoldRankings(ranks, outcome, units)
    return FoldRankings(ranks, outcome, units, part.folds, raw, by_size=isinstance(plan.design, ByGroup))


def _size(plan: Plan, pooled: Pooled) -> Size:
    dataset = plan.dataset
    rows = np.flatnonzero(np.bincount(pooled.rows))
    units = int(np.count_nonzero(np.bincount(dataset.units[rows])))
    return Size(len(rows), dataset.outcome.events(rows), units, len(pooled.rows) / len(rows))


def target_of(plan: Plan, arm: FittedArm, pooled: Pooled, members: BoolArray | slice, subgroup: str = "") -> Target:
    dataset, part = plan.dataset, pooled.take(members)
    outcome, units = dataset.outcome.codes[part.rows], dataset.units[part.rows]
    raw = dataset.supplied[arm.arm.model].take(part.rows) if dataset.supplied and len(arm.folds) > 1 else None
    if part.ranks is not None:
        rankings = _rankings(plan, arm, part, 1, part.ranks, None if raw is None else raw.values)
        sample = BinarySample(part.scores, outcome, units, plan.study.threshold, plan.bins, rankings)
        return Target(Stratum(subgroup), sample, list(BINARY.values()), _size(plan, part), list(BINARY.values()))
    several = MulticlassSample(part.scores, outcome, units)
    if len(arm.folds) > 1:
        before = [None] * part.scores.n_classes if raw is None else [s.values for s in raw.one_against_rest()]
        several.rankings = [_rankings(plan, arm, part, k, s.values, before[k]) for k, s in enumerate(several.by_class)]
    measures = list(MULTICLASS.values())
    by_row = [measure for measure in measures if measure.name not in ("auc", "classwise_ece")]
    return Target(Stratum(subgroup), several, measures, _size(plan, part), by_row if many_classes(plan) else measures)


def many_classes(plan: Plan) -> bool:
    return len(plan.dataset.outcome.classes) > MANY_CLASSES


def class_targets(plan: Plan, pooled: Pooled, whole: Target) -> Iterator[Target]:
    """Each of several classes against the rest. They are made one at a time, because there may be a thousand."""
    if plan.dataset.outcome.binary:
        return
    dataset, many = plan.dataset, many_classes(plan)
    names = ("auc", "oe_ratio", "ece") if many else [name for name in BINARY if name != "top_label_ece"]
    measures, units = [BINARY[name] for name in names], dataset.units[pooled.rows]
    sizes = dataset.outcome.counts(np.unique(pooled.rows))
    for k, (name, scores) in enumerate(zip(dataset.outcome.classes, whole.sample.by_class, strict=True)):
        outcome = (whole.sample.outcome == k).astype(int)
        sample = BinarySample(scores, outcome, units, plan.study.threshold, plan.bins, whole.sample.rankings[k])
        yield Target(
            Stratum(class_=name), sample, measures, replace(whole.size, events=int(sizes[k])), [] if many else measures
        )


def targets_of(plan: Plan, arm: FittedArm, pooled: Pooled) -> Iterator[Target]:
    """The whole sample first, then each subgroup that has test rows."""
    for stratum, members in strata_of(plan, pooled.rows).items():
        if members.any():
            yield target_of(plan, arm, pooled, slice(None) if stratum == WHOLE else members, stratum.subgroup)
