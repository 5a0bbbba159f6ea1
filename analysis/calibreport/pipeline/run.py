"""One run of a plan, from its splits to `Results`."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from calibreport.calibrators.catalogue import save
from calibreport.core.arrays import FloatArray
from calibreport.measures.binary import BINARY
from calibreport.measures.multiclass import MULTICLASS
from calibreport.pipeline import steps
from calibreport.pipeline.arms import FittedArm, Role, fit_arms
from calibreport.pipeline.assessment import assess
from calibreport.pipeline.by_fold import add_fold_results, add_training_results
from calibreport.pipeline.characteristics import characteristics_step
from calibreport.pipeline.findings import Findings
from calibreport.pipeline.fit_store import FitRunner
from calibreport.pipeline.optimism import correct_for_optimism
from calibreport.pipeline.predictions import Predictions
from calibreport.pipeline.scoring import score_models
from calibreport.pipeline.workers import Workers, one_thread
from calibreport.results import NONE, Provenance, Results, SavedCalibrator
from calibreport.splits.designs import Optimism
from calibreport.study.effort import slow_fits
from calibreport.study.plan import Plan


def _predictions(plan: Plan, arms: list[FittedArm]) -> Iterator[tuple[dict[str, object], FloatArray]]:
    dataset = plan.dataset
    roles: dict[str, Role] = {"test": "assess", "train": "train"} if plan.models else {"test": "assess"}
    if isinstance(plan.design, Optimism):
        del roles["test"]
    for arm in arms:
        for partition, role in roles.items():
            for fold in arm.folds:
                split = fold.scored.split
                rows, scores = getattr(split, role), fold.calibrator.recalibrate(getattr(fold.scored, role))
                keys = {**arm.arm._asdict(), "partition": partition, "repeat": split.repeat, "fold": split.fold}
                keys |= {"row": dataset.source_rows[rows], "outcome": dataset.outcome.codes[rows]}
                yield keys, scores.risk() if scores.binary else scores.probabilities()


def _saved(plan: Plan, arms: list[FittedArm]) -> Iterator[SavedCalibrator]:
    supplied = {step.facts["name"]: step.facts for step in plan.steps if step.kind == "supplied"}
    for arm in arms:
        if arm.final and arm.arm.calibrator != NONE:
            origin = {key: supplied[arm.arm.model][key] for key in ("columns", "scale")} if supplied else {}
            yield save(arm.final.calibrator, plan.dataset.outcome.classes, **arm.arm._asdict(), **origin)


def _describe(plan: Plan, _: Workers, arm: FittedArm) -> Findings:
    found = Findings(steps=[steps.arm_step(plan, arm)])
    add_fold_results(plan, arm, found)
    if plan.models:
        add_training_results(plan, arm, found)
    return found


def run(
    plan: Plan, provenance: Provenance, workers: Workers, cache: Path | None = None, code: str = ""
) -> tuple[Results, Predictions]:
    for warning in slow_fits(plan):
        print(f"Warning: {warning}", file=sys.stderr)
    found = Findings(
        steps=[
            *plan.steps,
            steps.design_step(plan),
            *steps.subgroup_steps(plan),
            *steps.method_steps(plan),
            characteristics_step(plan),
        ]
    )
    with one_thread():
        fit = FitRunner(plan.dataset, workers, cache, code)
        # Where the one split already develops on the final rows, its fit is the final one.
        own_final = not np.array_equal(plan.splits[0].calibration_rows, plan.final.calibration_rows)
        scored = score_models(plan, [*plan.splits, plan.final] if own_final else plan.splits, fit)
        final = {
            name: folds.pop() if own_final else replace(folds[0], split=plan.final) for name, folds in scored.items()
        }
        found.steps += [steps.model_step(plan, model, scored[model.name], final[model.name]) for model in plan.models]
        arms = fit_arms(plan, scored, final)
        if isinstance(plan.design, Optimism):
            correct_for_optimism(plan, arms, fit, workers, found)
        else:
            assess(plan, arms, workers, found)
        for findings in workers.arms(partial(_describe, plan), arms, len(plan.dataset), ""):
            found.extend(findings)
        predictions = Predictions.join(_predictions(plan, arms))
    results = Results(
        provenance=provenance,
        models=list(scored),
        calibrators=list(plan.calibrators)[1:],
        classes=list(plan.dataset.outcome.classes),
        measures=[measure.info for measure in (BINARY if plan.dataset.outcome.binary else MULTICLASS).values()],
        class_measures=[] if plan.dataset.outcome.binary else [measure.info for measure in BINARY.values()],
        final_calibrators=list(_saved(plan, arms)),
        **vars(found),
    )
    return results, predictions
