"""What is measured: an arm's predictions for the whole sample, a subgroup or one class."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from calibreport.core.arrays import BoolArray, IntArray
from calibreport.measures.binary import BINARY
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


@dataclass(frozen=True)
class Target:
    stratum: Stratum
    sample: Any
    measures: list[Measure]
    size: Size
    members: BoolArray | slice
    """Which of the arm's pooled predictions it holds."""
    intervals: bool = True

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


def _rankings(plan: Plan, arm: FittedArm, pooled: Pooled) -> FoldRankings:
    dataset = plan.dataset
    outcome, units = dataset.outcome.codes[pooled.rows], dataset.units[pooled.rows]
    assert pooled.ranks is not None
    if len(arm.folds) == 1 or (dataset.supplied and arm.keeps_order):
        return FoldRankings(pooled.ranks, outcome, units)
    shared = dataset.supplied[arm.arm.model].values[pooled.rows] if dataset.supplied else None
    return FoldRankings(pooled.ranks, outcome, units, pooled.folds, shared)


def _size(plan: Plan, pooled: Pooled) -> Size:
    dataset = plan.dataset
    rows = np.flatnonzero(np.bincount(pooled.rows))
    units = int(np.count_nonzero(np.bincount(dataset.units[rows])))
    return Size(len(rows), dataset.outcome.events(rows), units, len(pooled.rows) / len(rows))


def target_of(plan: Plan, arm: FittedArm, pooled: Pooled, members: BoolArray | slice, subgroup: str = "") -> Target:
    dataset, part = plan.dataset, pooled.take(members)
    outcome, units = dataset.outcome.codes[part.rows], dataset.units[part.rows]
    sample = BinarySample(part.scores, outcome, units, plan.study.threshold, plan.bins, _rankings(plan, arm, part))
    return Target(Stratum(subgroup), sample, list(BINARY.values()), _size(plan, part), members)


def targets_of(plan: Plan, arm: FittedArm, pooled: Pooled) -> Iterator[Target]:
    """The whole sample first, then each subgroup that has test rows."""
    for stratum, members in strata_of(plan, pooled.rows).items():
        if members.any():
            yield target_of(plan, arm, pooled, slice(None) if stratum == WHOLE else members, stratum.subgroup)
