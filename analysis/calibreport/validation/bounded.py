"""Repeats the measures that the clipping of a 0 or 1 can decide, with every probability kept well away from both."""

from dataclasses import replace

from calibreport.core.dataset import Dataset
from calibreport.fitting.arms import FittedArm
from calibreport.results.steps import BoundsStep
from calibreport.tasks.base import Task
from calibreport.tasks.target import leading_strata
from calibreport.validation.comparisons import Assessed
from calibreport.validation.limits import Draws, limits_of
from calibreport.validation.replicates import MeasureTargets, Replicator


def _decided_by_clipping(dataset: Dataset, arm: FittedArm) -> bool:
    runs = arm.pool("assess").runs()
    return any(run.scores.decided_by_clipping(dataset.outcome.codes[run.rows]).any() for run in runs)


def needed_bounds(dataset: Dataset, task: Task, arms: list[FittedArm]) -> BoundsStep | None:
    """The step that describes the repeat, if clipping decided a row's loss in any arm."""
    clipped = [arm for arm in arms if _decided_by_clipping(dataset, arm)]
    if not clipped:
        return None
    measures = [name for name, measure in task.measures.items() if measure.logarithmic]
    lowest = clipped[0].pool("assess").scores.floor
    return BoundsStep(lowest=lowest, measures=measures, arms=[arm.arm for arm in clipped])


def assess_bounded(dataset: Dataset, task: Task, arm: FittedArm, replicator: Replicator, usual: Assessed) -> Assessed:
    """An arm's logarithmic measures with bounded probabilities. Nothing is fitted again.

    What refitting the calibrators added to the `usual` errors is added here too.
    """
    pooled = arm.pool("assess").bounded()
    leading = leading_strata(dataset)
    targets = []
    for target in task.targets(dataset, pooled):
        if target.stratum in leading:
            measures = [measure for measure in target.measures if task.measures[measure.name].logarithmic]
            targets.append(replace(target, measures=measures, replicated=measures))
    bootstrap, jackknife = replicator.run(MeasureTargets(targets), len(pooled.rows), "", jackknife=True)
    assessed: Assessed = {}
    for target in targets:
        for measure, estimate in zip(target.measures, target.estimates().values(), strict=True):
            key = target.stratum, measure.name
            draws = Draws(measure, estimate, target.size, bootstrap[key], jackknife[key])
            unbounded, _ = usual[key]
            if unbounded.refitted is not None:
                fixed_errors = unbounded.bootstrap - unbounded.estimate
                draws = replace(draws, refitted=draws.errors + unbounded.refitted - fixed_errors)
            assessed[key] = draws, limits_of(draws, replicator.level)
    return assessed
