"""Performance on test rows: estimates, intervals and paired differences."""

from collections.abc import Iterator

import numpy as np

from calibreport.inference.draws import Resampling
from calibreport.pipeline import diagnostics
from calibreport.pipeline.arms import FittedArm
from calibreport.pipeline.findings import Findings, keys_of
from calibreport.pipeline.limits import Draws, Limits, difference_limits, limits_of, norm_limits
from calibreport.pipeline.replicates import CURVE, MeasureTargets, Values, replicate, resampling_of
from calibreport.pipeline.targets import WHOLE, Stratum, Target, targets_of
from calibreport.pipeline.workers import Workers
from calibreport.results import NONE, Arm, Difference, Estimate, Step
from calibreport.study.plan import Plan

Assessed = dict[tuple[Stratum, str], tuple[Draws, Limits]]
_RANK_MEASURES = {"auc", "average_precision"}
_CLASSIFICATION = {"accuracy", "error_rate", "sensitivity", "specificity", "ppv", "npv", "f1", "mcc", "net_benefit"}


def _summarise(target: Target, bootstrap: Values, jackknife: Values, level: float) -> Iterator[tuple[Draws, Limits]]:
    block, size = target.sample.block(), target.size
    for measure in target.measures:
        key, estimate = (target.stratum, measure.name), float(measure.compute(block)[0])
        if key not in bootstrap:
            draws = Draws(measure, estimate, size)
        elif measure.deviations is not None:
            limits = norm_limits(estimate, measure.deviations(block)[0], bootstrap[key], level)
            yield Draws(measure, estimate, size), limits
            continue
        else:
            trials = measure.trials(block)[0] * size.n / size.predictions if measure.trials else np.nan
            draws = Draws(measure, estimate, size, bootstrap[key], jackknife[key], trials)
        yield draws, limits_of(draws, level)


def _assess_arm(plan: Plan, arm: FittedArm, resampling: Resampling, workers: Workers, found: Findings) -> Assessed:
    pooled, level = arm.pool("assess"), plan.study.bootstrap.level
    targets = list(targets_of(plan, arm, pooled))
    spans = resampling.spans(len(pooled.rows))
    bootstrap, jackknife = replicate(
        MeasureTargets(targets), resampling, spans, workers, f"Bootstrap, {', '.join(arm.arm)}"
    )
    assessed: Assessed = {}
    for target in targets:
        keys = keys_of(arm.arm, "test", target.stratum)
        for draws, limits in _summarise(target, bootstrap, jackknife, level):
            assessed[target.stratum, draws.measure.name] = draws, limits
        diagnostics.add_calibration_plot(found, keys, target.sample, bootstrap[target.stratum, CURVE], level)
        if target.stratum == WHOLE:
            diagnostics.add_plots(found, keys, target, target.size.predictions / target.size.n)
            diagnostics.add_calibration_checks(found, keys, plan, arm, pooled, target)
    return assessed


def _unchanged(plan: Plan, arm: FittedArm, reference: Arm) -> set[str]:
    """The measures on which the two arms agree whatever the data."""
    same = {"uncertainty"}
    if reference == Arm(arm.arm.model, NONE):
        same |= _RANK_MEASURES if arm.keeps_order else set()
        if plan.calibrators[arm.arm.calibrator].kind == "temperature" and plan.study.threshold == 0.5:
            same |= _CLASSIFICATION
    return same


def comparisons(arms: list[FittedArm]) -> Iterator[tuple[FittedArm, Arm]]:
    """Each calibrator against none."""
    for arm in arms:
        if arm.arm.calibrator != NONE:
            yield arm, Arm(arm.arm.model, NONE)


def _row(arm: Arm, stratum: Stratum, draws: Draws, limits: Limits) -> dict[str, object]:
    sizes = {"n": draws.size.n, "events": draws.size.events}
    return {**keys_of(arm, "test", stratum), "measure": draws.measure.name, **sizes, **limits.fields()}


def assess(plan: Plan, arms: list[FittedArm], workers: Workers, found: Findings) -> None:
    """Arms are taken one at a time, so that memory holds one arm's sorted predictions. The draws are the same."""
    resampling, level = resampling_of(plan), plan.study.bootstrap.level
    assessed = {arm.arm: _assess_arm(plan, arm, resampling, workers, found) for arm in arms}
    for arm_name, results in assessed.items():
        for (stratum, _), (draws, limits) in results.items():
            found.estimates.append(
                Estimate.model_validate(_row(arm_name, stratum, draws, limits) | {"estimate": draws.estimate})
            )
    for arm, reference in comparisons(arms):
        unchanged = _unchanged(plan, arm, reference)
        for (stratum, name), own in assessed[arm.arm].items():
            other = assessed[reference][stratum, name]
            row = _row(arm.arm, stratum, own[0], difference_limits(own, other, level, name in unchanged))
            row |= {"reference_model": reference.model, "reference_calibrator": reference.calibrator}
            found.differences.append(Difference.model_validate(row | {"estimate": own[0].estimate - other[0].estimate}))
    found.steps.append(
        Step.of("bootstrap", replicates=resampling.replicates, level=level, clustered=plan.dataset.clustered)
    )
