"""Turns the arms' replicates into rows of estimates and of paired differences."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from calibreport.core.arrays import FloatArray
from calibreport.core.dataset import Dataset
from calibreport.fitting.arms import FittedArm
from calibreport.inference.delong import delong_p_value, placements
from calibreport.measures.registry import MeasureTraits
from calibreport.results import NONE, Arm, Difference, Estimate, Note, Stratum
from calibreport.results.findings import Findings, keys_of
from calibreport.tasks.base import Task
from calibreport.tasks.target import leading_strata, strata_of
from calibreport.validation.limits import Draws, Limits, difference_limits, doubled, for_overlap
from calibreport.validation.overlap import Overlaps

Assessed = dict[tuple[Stratum, str], tuple[Draws, Limits]]
"""One arm's results, by stratum and measure."""


def comparisons(arms: list[FittedArm]) -> Iterator[tuple[FittedArm, FittedArm]]:
    """Each calibrator against none, and each model against every earlier one under the same calibrator."""
    for index, arm in enumerate(arms):
        for reference in arms[:index]:
            if reference.arm == Arm(arm.arm.model, NONE) or reference.arm.calibrator == arm.arm.calibrator:
                yield arm, reference


def kept_by(task: Task, arm: FittedArm, stratum: Stratum) -> set[str]:
    """What an arm's calibrators leave unchanged, among the values of `Measure.depends_on`."""
    return task.kept(arm.keeps_order, arm.method.keeps_top_class and not arm.moved, stratum)


def unchanged(task: Task, measure: MeasureTraits, arm: FittedArm, reference: FittedArm, stratum: Stratum) -> bool:
    """Whether two arms agree on a measure whatever the data."""
    kept = kept_by(task, arm, stratum) if arm.arm.model == reference.arm.model else set()
    return measure.depends_on in {"outcomes", *kept}


def row_of(arm: Arm, partition: str, stratum: Stratum, draws: Draws) -> dict[str, Any]:
    """The fields that say what an estimate or a difference is of."""
    size = draws.size
    return {**keys_of(arm, partition, stratum), "measure": draws.measure.name, "n": size.n, "events": size.events}


def against(reference: Arm) -> dict[str, Any]:
    """The fields that name a difference's reference arm."""
    return {"reference_model": reference.model, "reference_calibrator": reference.calibrator}


def add_estimates(findings: Findings, assessed: dict[Arm, Assessed]) -> None:
    for arm, results in assessed.items():
        for (stratum, _), (draws, limits) in results.items():
            row = row_of(arm, "test", stratum, draws)
            findings.estimates.append(Estimate(**row, **limits.fields(), estimate=draws.estimate))


def add_differences(
    findings: Findings,
    task: Task,
    dataset: Dataset,
    arms: list[FittedArm],
    assessed: dict[Arm, Assessed],
    level: float,
    mutual: bool,
    overlaps: Overlaps,
) -> None:
    """Add each comparison's paired differences. `mutual` says that any two folds calibrate each other."""
    leading = leading_strata(dataset)
    for arm, reference in comparisons(arms):
        same_model = arm.arm.model == reference.arm.model
        for (stratum, name), of_arm in assessed[arm.arm].items():
            # Models are not compared in subgroups: every pair in every one would be thousands of rows.
            if not same_model and stratum not in leading:
                continue
            of_reference = assessed[reference.arm][stratum, name]
            draws, _ = of_arm
            reference_draws, reference_limits = of_reference
            estimate = draws.estimate - reference_draws.estimate
            identical = unchanged(task, draws.measure, arm, reference, stratum)
            limits = difference_limits(of_arm, of_reference, level, identical, mutual and arm.calibrated)
            if mutual and arm.method.stepwise:
                limits = doubled(draws.measure, estimate, limits)
            if not same_model and limits.interval and limits.interval.method != "unpaired":
                stretch = overlaps.of(arm.arm.model, reference.arm.model)
                limits = for_overlap(replace(draws, estimate=estimate), limits, stretch, paired=True)
            if np.isnan(reference_draws.estimate) and not np.isnan(draws.estimate):
                limits = reference_limits  # They hold the reason why the value is missing.
            row = row_of(arm.arm, "test", stratum, draws) | limits.fields() | against(reference.arm)
            findings.differences.append(Difference(**row, estimate=estimate))


def _no_delong(dataset: Dataset, *arms: FittedArm) -> str:
    """Why the test is not valid for two arms, if it is not."""
    reasons = {
        "it is for two classes": dataset.outcome.kind == "multiclass",
        "it does not allow for censoring": dataset.outcome.kind == "survival",
        "it is for uncalibrated predictions": any(arm.calibrated for arm in arms),
        "it needs fixed models, and these were fitted anew in each fold": any(
            len(arm.folds) > 1 and (arm.supplied is None or arm.by_fold) for arm in arms
        ),
        "it needs independent rows": dataset.clustered,
        "it needs unweighted rows": dataset.tests_are_weighted,
        "it is not for a mean over runs": any(arm.later_runs for arm in arms),
    }
    return next((reason for reason, holds in reasons.items() if holds), "")


def add_delong_tests(findings: Findings, dataset: Dataset, arms: list[FittedArm]) -> None:
    """Gives each difference between two models' AUCs its p-value, or the reason why it has none."""
    by_arm = {arm.arm: arm for arm in arms}

    @cache
    def placed(arm: Arm, subgroup: str) -> list[FloatArray]:
        pooled = by_arm[arm].pool("assess")
        rows, first = np.unique(pooled.rows, return_index=True)
        members = strata_of(dataset, rows)[Stratum(subgroup)]
        return placements(pooled.ordering[first[members]], dataset.outcome.codes[rows[members]])

    def tested(difference: Difference) -> Difference:
        arm, reference = difference.arm, difference.reference
        reason = _no_delong(dataset, by_arm[arm], by_arm[reference])
        if not reason:
            p_value = delong_p_value(placed(arm, difference.subgroup), placed(reference, difference.subgroup))
            if np.isfinite(p_value):
                return difference.model_copy(update={"p_value": p_value})
            reason = "the difference has no variance"
        return difference.model_copy(update={"notes": (*difference.notes, Note(code="no_p_value", reason=reason))})

    for index, difference in enumerate(findings.differences):
        between_models = difference.model != difference.reference_model
        if difference.measure == "auc" and between_models and difference.estimate is not None:
            findings.differences[index] = tested(difference)
