"""Turns the arms' replicates into rows of estimates and of paired differences."""

from collections.abc import Iterator
from typing import Any

from calibreport.measures.binary import BINARY
from calibreport.pipeline import centres
from calibreport.pipeline.arms import FittedArm
from calibreport.pipeline.findings import Findings, keys_of
from calibreport.pipeline.limits import Draws, Limits, difference_limits
from calibreport.pipeline.targets import WHOLE, Stratum, centre_strata
from calibreport.results import NONE, SUMMARY, Arm, Difference, Estimate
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


def _over_centres(
    plan: Plan, arm: Arm, own: Assessed, other: Assessed | None = None
) -> Iterator[tuple[dict[str, Any], dict[str, float]]]:
    """The row and the heterogeneity of each random-effects summary: of estimates, or of differences from `other`."""
    for name in centres.PAIRED_MEASURES if other else centres.MEASURES:
        if keys := [(stratum, name) for stratum in centre_strata(plan) if (stratum, name) in own]:
            draws = [own[key][0].minus(other[key][0]) if other else own[key][0] for key in keys]
            fields, spread = centres.summarise(draws, plan.study.bootstrap.level, paired=bool(other))
            yield _row(arm, SUMMARY, WHOLE, own[WHOLE, name][0]) | fields, spread


def add_results(plan: Plan, arms: list[FittedArm], assessed: dict[Arm, Assessed], found: Findings) -> None:
    for name, results in assessed.items():
        for (stratum, _), (draws, limits) in results.items():
            found.estimates.append(
                Estimate(**_row(name, "test", stratum, draws), **limits.fields(), estimate=draws.estimate)
            )
        for row, spread in _over_centres(plan, name, results):
            found.estimates.append(Estimate(**row))
            found.add_statistic(keys_of(name, SUMMARY), row["measure"], spread)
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
            for row, _ in _over_centres(plan, arm.arm, own, other):
                found.differences.append(Difference(**row, **against(reference.arm)))
