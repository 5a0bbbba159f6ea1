"""Withholds every estimate and summary of a group under ten rows, which would be all but one person's values."""

from typing import Any

import numpy as np

from calibreport.core.rounding import FEWEST_ROWS, rounded_range
from calibreport.results import Curve, Note, Results
from calibreport.results.alerts import Alert
from calibreport.results.data_steps import CharacteristicsStep, Described, PlacesStep, Variable
from calibreport.results.steps import DesignStep, SubgroupStep
from calibreport.results.withholding import with_blurred_values, with_fewer_digits, with_round_means, withheld

_WHY = Note(code="small_group", count=FEWEST_ROWS)


def _beside_a_remainder(results: Results, sizes: dict[str, int]) -> set[str]:
    """The levels that leave fewer than ten rows of the whole, whose results would follow by subtraction."""
    found: set[str] = set()
    for step in results.steps_of(SubgroupStep):
        keys = [f"{step.column}={level}" for level in step.levels]
        shown = [key for key in keys if sizes.get(key, 0) >= FEWEST_ROWS]
        if 0 < sizes[""] - sum(sizes[key] for key in shown) < FEWEST_ROWS:
            found.update(shown)
    return found


def _bands(curve: Curve) -> Curve:
    small = [0 < (rows or 0) < FEWEST_ROWS for rows in curve.series["n"]]
    if not any(small):
        return curve
    series = with_round_means(curve).series
    for name in ("risk", "observed", "lower", "upper"):
        series[name] = [None if few else value for few, value in zip(small, series[name], strict=True)]
    return curve.model_copy(update={"series": series})


def _variable(variable: Variable, kept: list[int]) -> Variable:
    """Quartiles are rows' own values, so they are stored only as they are printed."""
    update: dict[str, Any] = {}
    if variable.quartiles:
        each = (variable.quartiles[at] for at in kept)
        update["quartiles"] = [own and [round(value, variable.digits) for value in own] for own in each]
    if variable.known:
        update["known"] = [variable.known[at] for at in kept]
    for name in ("counts", "shares"):
        if rows := getattr(variable, name):
            update[name] = [[row[at] for at in kept] for row in rows]
    return variable.model_copy(update=update)


def _table_one(step: Described) -> Described:
    """One small column by outcome takes the others with it, or it would follow from them and the total."""
    by_outcome = all(group.n >= FEWEST_ROWS for group in step.groups if group.kind == "class")
    kept = [at for at, group in enumerate(step.groups) if by_outcome or group.kind != "class"]
    variables = [_variable(variable, kept) for variable in step.variables]
    return step.model_copy(update={"groups": [step.groups[at] for at in kept], "variables": variables})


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


def without_small_groups(results: Results) -> Results:
    sizes = {one.subgroup: one.n for one in results.estimates if one.partition != "train"}
    small = {key for key, size in sizes.items() if key and size < FEWEST_ROWS}
    beside, update = _beside_a_remainder(results, sizes), dict[str, Any]()
    for table in ("estimates", "differences", "thresholds"):
        update[table] = []
        for record in getattr(results, table):
            if record.subgroup in small:
                record = withheld(record, _WHY).model_copy(update={"events": None})
            update[table].append(with_fewer_digits(record) if record.subgroup in beside else record)
    curves = (_bands(curve) if curve.kind == "bands" else curve for curve in results.curves)
    update["curves"] = [
        with_round_means(curve) if curve.subgroup in beside and curve.kind in ("groups", "reliability") else curve
        for curve in curves
        if curve.subgroup not in small
    ]
    (design,) = results.steps_of(DesignStep)
    few = {(split.repeat, split.fold) for split in design.splits if split.assess.n < FEWEST_ROWS}
    update["statistics"] = []
    for statistic in results.statistics:
        if statistic.kind == "fold" and few:
            statistic = with_blurred_values(statistic)
            if (statistic.repeat, statistic.fold) in few:
                statistic = statistic.model_copy(update={"values": dict.fromkeys(statistic.values)})
        update["statistics"].append(statistic)
    return results.model_copy(update=update | {"steps": _steps(results, small)})
