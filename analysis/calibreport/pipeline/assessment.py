"""Performance on test rows: each arm's estimates and intervals."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from calibreport.inference.draws import Resampling
from calibreport.measures.null import ece_by_chance
from calibreport.pipeline import diagnostics
from calibreport.pipeline.arms import FittedArm
from calibreport.pipeline.comparisons import Assessed, add_results
from calibreport.pipeline.findings import Findings, keys_of
from calibreport.pipeline.limits import FEW_FOR_ECE, Draws, Limits, from_zero_if, limits_of, norm_limits
from calibreport.pipeline.parameters import add_parameters
from calibreport.pipeline.refitting import PARAMETERS, RefitAndMeasure, RefitFolds, refitter_of
from calibreport.pipeline.replicates import CURVE, MeasureTargets, Values, bootstrap_step, replicate, resampling_of
from calibreport.pipeline.targets import WHOLE, Target, class_targets, many_classes, targets_of
from calibreport.pipeline.workers import Workers
from calibreport.results import NONE, Step
from calibreport.study.plan import Plan


def refits_calibrators(plan: Plan) -> bool:
    asked = plan.study.bootstrap.refit
    return plan.calibrates and (plan.design.mutual if asked == "auto" else asked == "calibrator")


@dataclass
class _Assessment:
    """A process takes one arm at a time, so that memory holds one arm's sorted predictions. The draws are the same."""

    plan: Plan
    resampling: Resampling
    workers: Workers
    found: Findings
    extras: bool

    def _refits(self, arm: FittedArm) -> int:
        """A calibrator with no parameters to report is refitted only for a variance, which needs fewer replicates."""
        total = self.resampling.replicates
        return total if arm.folds[0].calibrator.parameters() or not self.plan.design.shares_rows else min(total, 320)

    def _refit(self, arm: FittedArm) -> Values:
        """The replicates of the parameters and, under cross-validation, the errors of the proper scores."""
        plan, label = self.plan, f"Refitting {arm.arm.calibrator}"
        values: Values = {}
        if refits_calibrators(plan) and plan.design.shares_rows and (job := RefitFolds.of(plan, arm)):
            fewer = replace(self.resampling, replicates=self._refits(arm))
            values, _ = replicate(job, fewer, len(plan.dataset), self.workers, label)
            if lacking := self.resampling.replicates - self._refits(arm):
                values = {key: np.append(v, np.full(lacking, np.nan)) for key, v in values.items() if v.ndim == 1}
        done = {i: values.pop((PARAMETERS, i)) for i in range(len(arm.folds)) if (PARAMETERS, i) in values}
        add_parameters(plan, arm, self.resampling, self.workers, self.found, done)
        return values

    def _summarise(
        self, target: Target, bootstrap: Values, jackknife: Values, errors: Values
    ) -> Iterator[tuple[Draws, Limits]]:
        block, size, level = target.sample.block(), target.size, self.plan.study.bootstrap.level
        for measure in target.measures:
            key, estimate = (target.stratum, measure.name), float(measure.compute(block)[0])
            if key not in bootstrap:
                draws = Draws(measure, estimate, size)
            elif measure.deviations is not None:
                limits = norm_limits(estimate, measure.deviations(block)[0], bootstrap[key], level)
                if measure.name == "ece" and size.rarer < FEW_FOR_ECE:
                    limits = from_zero_if(estimate <= ece_by_chance(target.sample, level, self.plan.study.seed), limits)
                yield Draws(measure, estimate, size), limits
                continue
            else:
                trials = measure.trials(block)[0] / size.repeats if measure.trials else np.nan
                step = measure.largest_step(block) * size.repeats if measure.classifies else np.nan
                draws = Draws(measure, estimate, size, bootstrap[key], jackknife[key], trials, step, errors.get(key))
            yield draws, limits_of(draws, level)

    def of_arm(self, arm: FittedArm) -> Assessed:
        plan, found, calibrated = self.plan, self.found, arm.arm.calibrator != NONE
        errors = self._refit(arm) if calibrated else {}
        pooled = arm.pool("assess")
        targets = list(targets_of(plan, arm, pooled))
        classes = class_targets(plan, pooled, targets[0]) if self.extras else iter(())
        if not many_classes(plan):
            targets += classes
        job, label = MeasureTargets(targets), f"Bootstrap, {', '.join(arm.arm)}"
        bootstrap, jackknife = replicate(job, self.resampling, len(pooled.rows), self.workers, label, jackknife=True)
        refitted = bool(errors)
        apart = calibrated and refits_calibrators(plan) and not plan.design.shares_rows
        if apart and (refitter := refitter_of(plan, arm.folds[0])):
            job_apart = RefitAndMeasure(plan, arm, refitter, [key for key in jackknife if not key[0].class_])
            label = f"Refitting {arm.arm.calibrator}"
            bootstrap |= replicate(job_apart, self.resampling, len(plan.dataset), self.workers, label)[0]
            refitted = True
        if calibrated:
            found.steps.append(Step.of("refit", **arm.arm._asdict(), refitted=refitted, replicates=self._refits(arm)))
        assessed: Assessed = {}
        for target in itertools.chain(targets, classes):
            for draws, limits in self._summarise(target, bootstrap, jackknife, errors):
                assessed[target.stratum, draws.measure.name] = draws, limits
            keys = keys_of(arm.arm, "test", target.stratum)
            if target.replicated:
                curves = bootstrap.get((target.stratum, CURVE))
                diagnostics.add_calibration_plot(found, keys, target, curves, plan.study.bootstrap.level)
            if target.stratum == WHOLE and self.extras:
                diagnostics.add_plots(found, keys, target, target.size.repeats)
                diagnostics.add_calibration_checks(found, keys, plan, arm, pooled, target)
        return assessed


def _assess_arm(
    plan: Plan, resampling: Resampling, extras: bool, workers: Workers, arm: FittedArm
) -> tuple[Assessed, Findings]:
    found = Findings()
    return _Assessment(plan, resampling, workers, found, extras).of_arm(arm), found


def assess(plan: Plan, arms: list[FittedArm], workers: Workers, found: Findings, extras: bool = True) -> None:
    """Without `extras`, only what has an interval is computed, which is all that the coverage simulation needs."""
    resampling, assessed = resampling_of(plan), {}
    done = workers.arms(partial(_assess_arm, plan, resampling, extras), arms, len(plan.dataset), "Bootstrap")
    for arm, (results, findings) in zip(arms, done, strict=True):
        assessed[arm.arm] = results
        found.extend(findings)
    add_results(plan, arms, assessed, found)
    found.steps.append(bootstrap_step(plan, resampling, refits_calibrators(plan)))
