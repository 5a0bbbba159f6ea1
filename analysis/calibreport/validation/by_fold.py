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


def add_fold_results(findings: Findings, dataset: Dataset, task: Task, arm: FittedArm) -> None:
    if len(arm.folds) == 1:
        return
    for fold, target in zip(arm.folds, _fold_targets(dataset, task, arm, "assess"), strict=True):
        values = replace(target, measures=[measure for measure in target.measures if measure.per_fold]).estimates()
        split = fold.scored.split
        findings.add_statistic(keys_of(arm.arm, "test"), "fold", values, repeat=split.repeat, fold=split.fold)


def add_training_results(findings: Findings, dataset: Dataset, task: Task, arm: FittedArm) -> None:
    """Add the apparent performance. Measures are means over the folds, and the plots pool the folds' training rows."""
    values, sizes = [], []
    for target in _fold_targets(dataset, task, arm, "train"):
        values.append(list(target.estimates().values()))
        sizes.append([target.size.n, target.size.events or 0])
    n, events = np.mean(sizes, axis=0).round().astype(int).tolist()
    if target.size.events is None:
        events = None
    keys = keys_of(arm.arm, "train")
    absent = np.isnan(values).sum(axis=0).tolist()
    for measure, estimate, lacking in zip(target.measures, mean_of_existing(values), absent, strict=True):
        notes: tuple[Note, ...] = ()
        if lacking == len(values):
            notes = not_estimable(measure).notes
        elif lacking:
            notes = (Note(code="missing_folds", count=lacking, total=len(values)),)
        findings.estimates.append(
            Estimate(**keys, n=n, events=events, measure=measure.name, estimate=estimate, notes=notes)
        )
    pooled = task.target(dataset, arm.pool("train"))
    findings.add_curves(keys, pooled.calibration_plot())
    task.add_plots(findings, keys, pooled.plotted, len(arm.folds))
