"""Performance on test rows: each arm's estimates and intervals."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from calibreport.core.arrays import FloatArray, mean_of_existing
from calibreport.core.dataset import Dataset, Split
from calibreport.core.outcomes import Horizon
from calibreport.core.pooled import Pooled
from calibreport.execution.workers import Workers
from calibreport.fitting.arms import FittedArm
from calibreport.fitting.develop import Developer
from calibreport.fitting.horizons import Arms
from calibreport.results import NONE, WHOLE, Arm, Estimate, Note
from calibreport.results.findings import Findings, Keys, keys_of
from calibreport.results.records import BETWEEN_RUNS
from calibreport.results.steps import RefitStep
from calibreport.splits.designs import Design
from calibreport.tasks.base import Task
from calibreport.tasks.target import Target, leading_strata, levels_of, strata_of
from calibreport.validation.censoring import with_predicted_risks
from calibreport.validation.comparisons import Assessed, add_delong_tests, add_differences, add_estimates, kept_by
from calibreport.validation.cross_refits import CrossRefits
from calibreport.validation.levels import add_over_levels
from calibreport.validation.limits import (
    SPARSE,
    Draws,
    Limits,
    for_overlap,
    from_at_least,
    from_zero_if,
    least_gap,
    limits_of,
    norm_limits,
    not_estimable,
    scales_of,
)
from calibreport.validation.overall import add_overall_tests
from calibreport.validation.overlap import Overlaps, in_subgroup
from calibreport.validation.parameters import parameters_of
from calibreport.validation.refitting import PARAMETERS, RefitAndMeasure, RefitFolds
from calibreport.validation.replicates import CURVE, Bootstrap, MeasureTargets, Replicator, Values
from calibreport.validation.thresholds import add_decision_band, add_slider, add_thresholds

VARIANCE_REPLICATES = 320
"""A calibrator with no parameters to report is refitted only for a variance, which needs no more replicates."""


def _single_clusters(dataset: Dataset) -> list[str]:
    """The subgroup columns whose every level is one cluster. Resampling clusters cannot vary such a level."""
    columns = dataset.subgroups.items() if dataset.clustered else ()
    return [
        name for name, levels in columns if pd.Series(dataset.units).groupby(levels, observed=True).nunique().max() == 1
    ]


@dataclass(frozen=True)
class HeldOut:
    task: Task
    design: Design
    bootstrap: Bootstrap
    plots: bool = True
    """Whether to work out what is only drawn. A simulation needs just what has an interval."""
    primary_horizon: Horizon = None
    """The report draws the slider and the decision curve's band at this horizon alone, so no other has them."""

    def run(
        self, developer: Developer, splits: Sequence[Split], arms: Arms, workers: Workers
    ) -> dict[Horizon, Findings]:
        asked = self.design.mutual if self.bootstrap.refit == "auto" else self.bootstrap.refit == "calibrator"
        refits = asked and developer.recipe.calibrates
        datasets = {horizon: with_predicted_risks(developer.dataset.at(horizon), arms[horizon]) for horizon in arms}
        return {at: self._at_one_horizon(datasets[at], splits, arms[at], workers, refits) for at in arms}

    def _at_one_horizon(
        self, dataset: Dataset, splits: Sequence[Split], arms: list[FittedArm], workers: Workers, refits: bool
    ) -> Findings:
        """`refits` says whether each replicate refits the calibrators."""
        found = Findings()
        replicator = self.bootstrap.over(dataset, splits, workers)
        by_rows, level = _single_clusters(dataset), self.bootstrap.level
        overlaps = Overlaps.among(arms, len(dataset))
        assessor = _Assessor(self, dataset, replicator, refits, overlaps, found)
        assessed: dict[Arm, Assessed] = {}
        for arm in arms:
            assessed[arm.arm] = assessor.assess(arm, by_rows, assessed.get(Arm(arm.arm.model, NONE), {}))
        if by_rows:
            rows = replace(dataset, units=dataset.rows, subgroups={name: dataset.subgroups[name] for name in by_rows})
            within = _Assessor(self, rows, self.bootstrap.over(rows, splits, workers), False, overlaps, found)
            assessed = {arm.arm: assessed[arm.arm] | within.assess_levels(arm) for arm in arms}
        add_estimates(found, assessed)
        add_differences(found, self.task, dataset, arms, assessed, level, self.design.mutual, overlaps)
        add_delong_tests(found, dataset, arms)
        add_overall_tests(found, dataset, assessed, overlaps)
        add_over_levels(found, dataset, arms, assessed, level)
        found.steps += [replicator.describe(refits, by_rows), *overlaps.steps]
        return found


@dataclass(frozen=True)
class _Assessor:
    """Takes one arm at a time, so that memory holds one arm's sorted predictions. Every arm sees the same draws."""

    asked: HeldOut
    dataset: Dataset
    replicator: Replicator
    refits: bool
    overlaps: Overlaps
    found: Findings

    def _stretch(self, arm: FittedArm, target: Target) -> float:
        """The factor on the target's intervals. A centre is a single fold, and so overlaps no other."""
        centres = levels_of(self.dataset, self.dataset.centres) if self.dataset.centres else []
        if target.stratum in centres:
            return 1.0
        return in_subgroup(self.overlaps.of(arm.arm.model), target.size.n / len(self.dataset))

    def _refit_replicates(self, arm: FittedArm) -> int:
        total = self.asked.bootstrap.replicates
        needs_all = arm.folds[0].calibrator.parameters() or not self.asked.design.shares_rows
        return total if needs_all else min(total, VARIANCE_REPLICATES)

    def _refit_folds(self, arm: FittedArm) -> Values:
        """Adds the calibrator's parameters. Under cross-validation, returns the errors of the proper scores."""
        values: Values = {}
        dataset, measures = self.dataset, self.asked.task.measures
        runs = arm.runs if self.refits and self.asked.design.shares_rows else []
        jobs = [CrossRefits.of(dataset, run, measures) or RefitFolds.of(dataset, run, measures) for run in runs]
        parameters = {}
        if jobs and all(jobs):
            fewer, label = self.replicator.first(self._refit_replicates(arm)), f"Refitting {arm.arm.calibrator}"
            by_run = [fewer.run(job, len(dataset), label)[0] for job in jobs if job]
            parameters = {index: refits for (kind, index), refits in by_run[0].items() if kind == PARAMETERS}
            lacking = np.full(self.asked.bootstrap.replicates - fewer.resampling.replicates, np.nan)
            for key in (key for key in by_run[0] if key[0] != PARAMETERS):
                values[key] = np.append(np.mean([run[key] for run in by_run], axis=0), lacking)
        self.found.parameters += parameters_of(dataset, arm, self.replicator, parameters)
        return values

    def _refit_apart(self, arm: FittedArm, jackknife: Values) -> Values:
        """Where calibration rows are not test rows: the measures under each replicate's own calibrator."""
        apart = self.refits and not self.asked.design.shares_rows and not arm.later_runs and not self.asked.task.rule
        if not apart or not (refitter := arm.folds[0].refitter(self.dataset)):
            return {}
        keys = [key for key in jackknife if not key[0].class_]
        job = RefitAndMeasure(self.dataset, self.asked.task, arm, refitter, keys)
        return self.replicator.run(job, len(self.dataset), f"Refitting {arm.arm.calibrator}")[0]

    def _summarise(
        self, target: Target, bootstrap: Values, jackknife: Values, errors: Values
    ) -> Iterator[tuple[Draws, Limits]]:
        block, size, level = target.block(), target.size, self.replicator.level
        squared = target.squared() if target.weighted else None
        remarks = target.remarks(self.asked.task.threshold_of(self.dataset))
        least_error = 0.0
        for measure in target.measures:
            key, estimate = (target.stratum, measure.name), float(measure.compute(block)[0])
            if key not in bootstrap:
                draws = Draws(measure, estimate, size)
            elif measure.deviations is not None:
                limits = norm_limits(estimate, measure.deviations(block)[0], bootstrap[key], level)
                if measure.by_chance and size.rarer < SPARSE:
                    chance = measure.by_chance(target.sample, level, self.asked.bootstrap.seed)
                    limits = from_zero_if(estimate <= chance, limits)
                is_of_risks = measure.name in ("ici", "ece")
                yield Draws(measure, estimate, size), from_at_least(min(least_error, estimate) * is_of_risks, limits)
                continue
            else:
                scales: dict[str, Any] = scales_of(measure, block, squared, size)
                refitted = errors.get(key)
                if refitted is not None and self.dataset.outcome.kind == "survival":
                    # For a censored outcome, the refits hold only what refitting adds to the error.
                    refitted = refitted + bootstrap[key] - estimate
                draws = Draws(measure, estimate, size, bootstrap[key], jackknife[key], refitted=refitted, **scales)
            limits = limits_of(draws, level).noting(remarks if measure.classifies else ())
            if measure.expected and limits.interval:  # The O:E ratio, which comes before the errors that it bounds.
                least_error = least_gap(estimate, limits.interval) * float(measure.expected(block)[0] / block.total[0])
            yield draws, limits

    def _add_plots(self, keys: Keys, arm: FittedArm, pooled: Pooled, target: Target) -> None:
        """Adds the plots of the whole sample or an external set, whose predictions are `pooled`."""
        task, found, dataset, shown = self.asked.task, self.found, self.dataset, target.plotted
        task.add_plots(found, keys, shown, target.size.repeats)
        if arm.rank_only:
            return
        task.add_if_calibrated(found, keys, shown, pooled.rows, self.replicator.level, self.asked.bootstrap.seed)
        stretch = self._stretch(arm, target)
        is_primary = dataset.outcome.horizon == self.asked.primary_horizon
        if is_primary and (cuts := task.cuts(target)) is not None:
            add_decision_band(found, keys, shown, cuts, self.replicator, stretch)
            add_slider(found, keys, target, task.threshold_of(self.dataset), self.replicator, stretch)
        if task.thresholds:
            add_thresholds(found, keys, target, task.thresholds, self.replicator, stretch)
        if not dataset.clustered and shown.sample.weights is None:
            first = np.array([fold.scored.split.repeat == 1 for fold in arm.folds])
            once = shown if first.all() else task.target(dataset, pooled.take(first[pooled.folds])).plotted
            task.add_tests(found, keys, once)
        if task.plots_loss_curve and target.stratum == WHOLE and shown.sample.weights is None:
            fits, raw = [fold.calibrator for fold in arm.folds], [fold.raw("assess") for fold in arm.folds]
            if series := arm.method.loss_curve(fits, raw, dataset.outcome.codes[pooled.rows]):
                found.add_curve(keys, arm.method.kind, series)

    def _add_spread(self, arm: FittedArm, target: Target) -> None:
        runs = [run.estimates() for run in target.runs]
        keys = keys_of(arm.arm, BETWEEN_RUNS, target.stratum)
        size = target.size
        for measure in target.measures:
            spread = float(np.std([run[measure.name] for run in runs], ddof=1))
            notes = (Note(code="spread", count=len(runs)),) if np.isfinite(spread) else not_estimable(measure).notes
            self.found.estimates.append(
                Estimate(**keys, measure=measure.name, estimate=spread, n=size.n, events=size.events, notes=notes)
            )

    def _for_band(self, arm: FittedArm, curves: FloatArray | None, stretch: float) -> FloatArray | None:
        """The replicates of a calibration curve, spread for the covariance between folds, as in `doubled`."""
        if self.asked.design.mutual and arm.method.stepwise:
            stretch = np.sqrt(2)
        if curves is None or stretch == 1:
            return curves
        return np.asarray(curves + (stretch - 1) * (curves - mean_of_existing(curves)))

    def _assess(self, targets: Iterable[Target], arm: FittedArm, pooled: Pooled, *values: Values) -> Assessed:
        """Each target's estimates and limits. `values` are those of the bootstrap, the jackknife and the refits."""
        assessed: Assessed = {}
        for target in targets:
            stretch = self._stretch(arm, target)
            for draws, limits in self._summarise(target, *values):
                assessed[target.stratum, draws.measure.name] = draws, for_overlap(draws, limits, stretch)
            keys = keys_of(arm.arm, "test", target.stratum)
            if target.replicated:
                replicates = self._for_band(arm, values[0].get((target.stratum, CURVE)), stretch)
                self.found.add_curves(keys, target.calibration_plot(replicates, self.replicator.level))
            if target.stratum in (leading := leading_strata(self.dataset)) and self.asked.plots:
                members = (
                    slice(None) if target.stratum == WHOLE else strata_of(self.dataset, pooled.rows)[target.stratum]
                )
                self._add_plots(keys, arm, pooled.take(members), target)
                self.asked.task.add_noise(self.found, keys, target, values[0])
            if arm.later_runs and target.stratum in leading:
                self._add_spread(arm, target)
        return assessed

    def assess(self, arm: FittedArm, skipped: list[str], uncalibrated: Assessed) -> Assessed:
        """The whole sample, each class, and the levels of every subgroup column but the `skipped`.

        Where the calibrator keeps the order, the measures of ranks take the `uncalibrated` arm's replicates.
        """
        task, pooled = self.asked.task, arm.pool("assess")
        errors = self._refit_folds(arm) if arm.calibrated else {}
        apart_from = {stratum for column in skipped for stratum in levels_of(self.dataset, column)}
        targets = [target for target in task.targets(self.dataset, pooled) if target.stratum not in apart_from]
        classes, alone = task.class_targets(self.dataset, pooled, targets[0]) if self.asked.plots else ([], iter(()))
        same = {
            (stratum, name): draws
            for (stratum, name), (draws, _) in uncalibrated.items()
            if draws.measure.depends_on == "ranks" and len(draws.bootstrap) and "ranks" in kept_by(task, arm, stratum)
        }
        job, label = MeasureTargets([*targets, *classes], frozenset(same)), f"Bootstrap, {', '.join(arm.arm)}"
        bootstrap, jackknife = self.replicator.run(job, len(pooled.rows), label, jackknife=True)
        for key, draws in same.items():
            bootstrap[key], jackknife[key] = draws.bootstrap, draws.jackknife
        if arm.calibrated:
            apart = self._refit_apart(arm, jackknife)
            bootstrap |= apart
            replicates = self._refit_replicates(arm)
            self.found.steps.append(
                RefitStep(**arm.arm._asdict(), refitted=bool(errors or apart), replicates=replicates)
            )
        return self._assess(itertools.chain(job.targets, alone), arm, pooled, bootstrap, jackknife, errors)

    def assess_levels(self, arm: FittedArm) -> Assessed:
        """The subgroups alone, with the calibrators fixed."""
        pooled = arm.pool("assess")
        _, *targets = self.asked.task.targets(self.dataset, pooled)
        values = self.replicator.run(MeasureTargets(targets), len(pooled.rows), "", jackknife=True)
        return self._assess(targets, arm, pooled, *values, {})
