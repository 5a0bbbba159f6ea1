"""Withholds every estimate and summary of a group under ten rows, which would be all but one person's values."""

from typing import Any

import numpy as np

from calibreport.core.rounding import FEWEST_ROWS, half_up, rounded_range
from calibreport.results import Curve, Estimate, Note, Results, Statistic
from calibreport.results.alerts import Alert
from calibreport.results.data_steps import CharacteristicsStep, Described, PlacesStep, Variable
from calibreport.results.steps import DesignStep, SubgroupStep
from calibreport.results.withholding import with_blurred_values, with_fewer_digits, with_round_means, withheld

_WHY = Note(code="small_group", count=FEWEST_ROWS)


def _beside_a_remainder(results: Results, sizes: dict[str, int]) -> set[str]:
    """The levels that leave fewer than ten rows of the whole, whose results would follow by subtraction."""
    beside: set[str] = set()
    for step in results.steps_of(SubgroupStep):
        keys = [f"{step.column}={level}" for level in step.levels]
        shown = [key for key in keys if sizes.get(key, 0) >= FEWEST_ROWS]
        if 0 < sizes[""] - sum(sizes[key] for key in shown) < FEWEST_ROWS:
            beside.update(shown)
    return beside


def _bands(curve: Curve) -> Curve:
    """The bands of risk, with no risk, rate or limit for a band under ten rows."""
    small = [0 < (rows or 0) < FEWEST_ROWS for rows in curve.series["n"]]
    if not any(small):
        return curve
    series = with_round_means(curve).series
    for name in ("risk", "observed", "lower", "upper"):
        series[name] = [None if few else value for few, value in zip(small, series[name], strict=True)]
    return curve.model_copy(update={"series": series})


def _variable(variable: Variable, kept: list[int]) -> Variable:
    """A row of Table 1 in the `kept` columns. Quartiles are rows' own values, so they are stored only as printed."""
    update: dict[str, Any] = {}
    if variable.quartiles:
        by_column = [variable.quartiles[column] for column in kept]
        update["quartiles"] = [
            [half_up(value, variable.digits) for value in quartiles] if quartiles else quartiles
            for quartiles in by_column
        ]
    if variable.known:
        update["known"] = [variable.known[column] for column in kept]
    for name in ("counts", "shares"):
        if rows := getattr(variable, name):
            update[name] = [[row[column] for column in kept] for row in rows]
    return variable.model_copy(update=update)


def _table_one(step: Described) -> Described:
    """Table 1 without its columns by outcome if one is small, for that would follow from the others and the total."""
    by_outcome = all(group.n >= FEWEST_ROWS for group in step.groups if group.kind == "class")
    kept = [column for column, group in enumerate(step.groups) if by_outcome or group.kind != "class"]
    variables = [_variable(variable, kept) for variable in step.variables]
    return step.model_copy(update={"groups": [step.groups[column] for column in kept], "variables": variables})


def _steps(results: Results, small: set[str]) -> list[Any]:
    steps: list[Any] = []
    for step in results.steps:
        if isinstance(step, PlacesStep) and any(group.n < FEWEST_ROWS for group in step.groups):
            continue
        if isinstance(step, CharacteristicsStep | PlacesStep):
            steps.append(_table_one(step))
        elif isinstance(step, SubgroupStep):
            lost = {level: count for level, count in step.lost.items() if f"{step.column}={level}" not in small}
            steps.append(step.model_copy(update={"lost": lost}))
        elif isinstance(step, Alert) and step.code == "absurd_logits":
            low, high = rounded_range(np.array([step.lowest, step.highest]))
            steps.append(step.model_copy(update={"lowest": low, "highest": high}))
        else:
            steps.append(step)
    return steps


def _record(record: Estimate, small: set[str], beside: set[str]) -> Estimate:
    if record.subgroup in small:
        record = withheld(record, _WHY).model_copy(update={"events": None})
    return with_fewer_digits(record) if record.subgroup in beside else record


def _curves(results: Results, small: set[str], beside: set[str]) -> list[Curve]:
    curves = []
    for curve in results.curves:
        if curve.subgroup in small:
            continue
        if curve.kind == "bands":
            curve = _bands(curve)
        elif curve.subgroup in beside and curve.kind in ("groups", "reliability"):
            curve = with_round_means(curve)
        curves.append(curve)
    return curves


def _statistics(results: Results) -> list[Statistic]:
    """The statistics without a small fold's values. The other folds' are then blurred, or they would give it."""
    (design,) = results.steps_of(DesignStep)
    small_folds = {(split.repeat, split.fold) for split in design.splits if split.assess.n < FEWEST_ROWS}
    statistics = []
    for statistic in results.statistics:
        if statistic.kind == "fold" and small_folds:
            statistic = with_blurred_values(statistic)
            if (statistic.repeat, statistic.fold) in small_folds:
                statistic = statistic.model_copy(update={"values": dict.fromkeys(statistic.values)})
        statistics.append(statistic)
    return statistics


def without_small_groups(results: Results) -> Results:
    sizes = {record.subgroup: record.n for record in results.estimates if record.partition != "train"}
    small = {subgroup for subgroup, size in sizes.items() if subgroup and size < FEWEST_ROWS}
    beside = _beside_a_remainder(results, sizes)
    update: dict[str, Any] = {
        "curves": _curves(results, small, beside),
        "statistics": _statistics(results),
        "steps": _steps(results, small),
    }
    for table in ("estimates", "differences", "thresholds"):
        update[table] = [_record(record, small, beside) for record in getattr(results, table)]
    return results.model_copy(update=update)
