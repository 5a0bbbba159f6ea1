"""Estimates without intervals: each fold's test results, and apparent performance on training rows."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from calibreport.core.arrays import mean_of_existing
from calibreport.core.dataset import Dataset
from calibreport.fitting.arms import FittedArm, Role
from calibreport.results import Estimate, Note
from calibreport.results.findings import Findings, keys_of
from calibreport.tasks.base import Task
from calibreport.tasks.target import Target
from calibreport.validation.limits import not_estimable


def _fold_targets(dataset: Dataset, task: Task, arm: FittedArm, role: Role) -> Iterator[Target]:
    return (task.target(dataset, arm.only(fold).pool(role)) for fold in range(len(arm.folds)))


def add_fold_results(found: Findings, dataset: Dataset, task: Task, arm: FittedArm) -> None:
    if len(arm.folds) == 1:
        return
    for fold, target in zip(arm.folds, _fold_targets(dataset, task, arm, "assess"), strict=True):
        values = replace(target, measures=[m for m in target.measures if m.per_fold]).estimates()
        split = fold.scored.split
        found.add_statistic(keys_of(arm.arm, "test"), "fold", values, repeat=split.repeat, fold=split.fold)


def add_training_results(found: Findings, dataset: Dataset, task: Task, arm: FittedArm) -> None:
    """Measures are means over the folds. The plots pool the folds' training rows."""
    values, sizes = [], []
    for target in _fold_targets(dataset, task, arm, "train"):
        values.append(list(target.estimates().values()))
        sizes.append([target.size.n, target.size.events or 0])
    n, events = np.mean(sizes, axis=0).round().astype(int).tolist()
    keys, events = keys_of(arm.arm, "train"), None if target.size.events is None else events
    absent = np.isnan(values).sum(axis=0).tolist()
    for measure, estimate, lacking in zip(target.measures, mean_of_existing(values), absent, strict=True):
        notes: tuple[Note, ...] = (Note(code="missing_folds", count=lacking, total=len(values)),) if lacking else ()
        notes = not_estimable(measure).notes if lacking == len(values) else notes
        found.estimates.append(
            Estimate(**keys, n=n, events=events, measure=measure.name, estimate=estimate, notes=notes)
        )
    pooled = task.target(dataset, arm.pool("train"))
    found.add_curves(keys, pooled.calibration_plot())
    task.add_plots(found, keys, pooled.plotted, len(arm.folds))
