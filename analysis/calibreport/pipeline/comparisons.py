"""Turns the arms' replicates into rows of estimates and of paired differences."""

from collections.abc import Iterator
from typing import Any

from calibreport.measures.binary import BINARY
from calibreport.pipeline import centres
from calibreport.pipeline.arms import FittedArm
from calibreport.pipeline.findings import Findings, keys_of
from calibreport.pipeline.limits import Draws, Limits, difference_limits
from calibreport.pipeline.targets import WHOLE, Stratum, centre_strata
from calibreport.results import NONE, Arm, Difference, Estimate
from calibreport.study.plan import Plan

Assessed = dict[tuple[Stratum, str], tuple[Draws, Limits]]
_RANK_MEASURES = {"auc", "average_precision"}
_CLASSIFICATION = {name for name, measure in BINARY.items() if measure.classifies}


def comparisons(arms: list[FittedArm]) -> Iterator[tuple[FittedArm, FittedArm]]:
    """Each calibrator against none, and each model against every earlier one under the same calibrator."""
    for index, arm in enumerate(arms):
        for reference in arms[:index]:
            if reference.arm == Arm(arm.arm.model, NONE) or reference.arm.calibrator == arm.arm.calibrator:
                yield arm, reference


def unchanged(plan: Plan, arm: FittedArm, reference: FittedArm, stratum: Stratum = WHOLE) -> set[str]:
    """The measures on which two arms agree whatever the data."""
    same = {"uncertainty"}
    if arm.arm.model != reference.arm.model:
        return same
    temperature = plan.calibrators[arm.arm.calibrator].kind == "temperature"
    if not plan.dataset.outcome.binary:
        return same | ({"accuracy"} if temperature and not stratum.class_ else set())
    same |= _RANK_MEASURES if arm.keeps_order else set()
    return same | (_CLASSIFICATION if temperature and plan.study.threshold == 0.5 else set())


def _row(arm: Arm, partition: str, stratum: Stratum, draws: Draws) -> dict[str, Any]:
    return {
        **keys_of(arm, partition, stratum),
        "measure": draws.measure.name,
        "n": draws.size.n,
        "events": draws.size.events,
    }


def against(reference: Arm) -> dict[str, Any]:
    return {"reference_model": reference.model, "reference_calibrator": reference.calibrator}


def _add_summaries(
    plan: Plan, arm: Arm, own: Assessed, reference: Arm | None, other: Assessed, found: Findings
) -> None:
    level = plan.study.bootstrap.level
    for name in centres.PAIRED_MEASURES if reference else centres.MEASURES:
        keys = [(stratum, name) for stratum in centre_strata(plan) if (stratum, name) in own]
        if not keys:
            continue
        draws = [own[key][0].minus(other[key][0]) if reference else own[key][0] for key in keys]
        fields, spread = centres.summarise(draws, level, paired=reference is not None)
        row = _row(arm, centres.SUMMARY, WHOLE, own[WHOLE, name][0]) | fields
        if reference:
            found.differences.append(Difference(**row, **against(reference)))
        else:
            found.estimates.append(Estimate(**row))
            found.add_statistic(keys_of(arm, centres.SUMMARY), name, spread)


def add_results(plan: Plan, arms: list[FittedArm], assessed: dict[Arm, Assessed], found: Findings) -> None:
    for name, results in assessed.items():
        for (stratum, _), (draws, limits) in results.items():
            found.estimates.append(
                Estimate(**_row(name, "test", stratum, draws), **limits.fields(), estimate=draws.estimate)
            )
        _add_summaries(plan, name, results, None, {}, found)
    for arm, reference in comparisons(arms):
        own, other = assessed[arm.arm], assessed[reference.arm]
        same_model = arm.arm.model == reference.arm.model
        mutual = plan.design.mutual and arm.arm.calibrator != NONE
        for (stratum, measure), (draws, _) in own.items():
            # Models are compared on the whole sample alone: every pair in every subgroup would be thousands of rows.
            if same_model or stratum == WHOLE:
                key, identical = (stratum, measure), measure in unchanged(plan, arm, reference, stratum)
                limits = difference_limits(own[key], other[key], plan.study.bootstrap.level, identical, mutual)
                row = _row(arm.arm, "test", stratum, draws) | limits.fields() | against(reference.arm)
                found.differences.append(Difference(**row, estimate=draws.estimate - other[key][0].estimate))
        if same_model:
            _add_summaries(plan, arm.arm, own, reference.arm, other, found)
