"""Estimates without intervals: each fold's test results, and apparent performance on training rows."""

from dataclasses import replace

import numpy as np

from calibreport.core.arrays import mean_of_existing
from calibreport.pipeline import diagnostics
from calibreport.pipeline.arms import FittedArm, Role
from calibreport.pipeline.findings import Findings, keys_of
from calibreport.pipeline.limits import not_estimable
from calibreport.pipeline.targets import Target, target_of
from calibreport.results import Estimate
from calibreport.study.plan import Plan

_PER_FOLD = ("log_loss", "brier", "auc", "calibration_slope", "accuracy", "top_label_ece")


def fold_target(plan: Plan, arm: FittedArm, index: int, role: Role) -> Target:
    alone = replace(arm, folds=[arm.folds[index]])
    return target_of(plan, alone, alone.pool(role), slice(None))


def add_fold_results(plan: Plan, arm: FittedArm, found: Findings) -> None:
    for index, fold in enumerate(arm.folds if len(arm.folds) > 1 else []):
        target, split = fold_target(plan, arm, index, "assess"), fold.scored.split
        values = replace(target, measures=[m for m in target.measures if m.name in _PER_FOLD]).estimates()
        found.add_statistic(keys_of(arm.arm, "test"), "fold", values, repeat=split.repeat, fold=split.fold)


def add_training_results(plan: Plan, arm: FittedArm, found: Findings) -> None:
    """Measures are means over the folds. The plots pool the folds' training rows."""
    values, sizes = [], []
    for index in range(len(arm.folds)):
        target = fold_target(plan, arm, index, "train")
        values.append(list(target.estimates().values()))
        sizes.append([target.size.n, target.size.events or 0])
    n, events = np.mean(sizes, axis=0).round().astype(int).tolist()
    keys = keys_of(arm.arm, "train")
    absent = np.isnan(values).sum(axis=0)
    for measure, estimate, lacking in zip(target.measures, mean_of_existing(values), absent, strict=True):
        note = f"Did not exist in {lacking} of {len(values)} folds." if lacking else ""
        note = not_estimable(measure).note if lacking == len(values) else note
        size = {"n": n, "events": events if plan.dataset.outcome.binary else None}
        found.estimates.append(Estimate(**keys, **size, measure=measure.name, estimate=estimate, note=note))
    pooled = target_of(plan, arm, arm.pool("train"), slice(None))
    diagnostics.add_calibration_plot(found, keys, pooled)
    diagnostics.add_plots(found, keys, pooled, len(arm.folds))
