"""One run of a plan, from its splits to `Results`."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from calibreport.calibrators.catalogue import save
from calibreport.core.arrays import FloatArray, IntArray
from calibreport.core.dataset import Dataset
from calibreport.core.errors import warn
from calibreport.core.outcomes import Horizon, TimeToEvent
from calibreport.execution.workers import Workers
from calibreport.fitting.arms import FittedArm, Role
from calibreport.fitting.develop import Developer
from calibreport.fitting.final import describe_final_models
from calibreport.fitting.horizons import Arms
from calibreport.fitting.store import FitRunner
from calibreport.results import Provenance, Results, SavedCalibrator
from calibreport.results.base import Step
from calibreport.results.data_steps import SuppliedStep
from calibreport.results.findings import Findings
from calibreport.results.follow_up import FollowUpStep
from calibreport.results.modelling import SampleSizeStep
from calibreport.results.predictions import Predictions
from calibreport.sharing import for_sharing
from calibreport.study.effort import most_fits
from calibreport.study.horizons import with_tested_curves
from calibreport.study.plan import Plan
from calibreport.validation.by_fold import add_fold_results, add_training_results
from calibreport.validation.censoring import depends_on_risk, with_predicted_risks
from calibreport.validation.explanations import explain
from calibreport.validation.held_out import HeldOut
from calibreport.validation.parameters import chosen_thresholds
from calibreport.validation.sizes import to_develop, to_validate


def _roles(plan: Plan, arm: FittedArm) -> dict[str, Role]:
    """The partitions in which an arm has predictions, each with the role of its rows in a split."""
    if not plan.design.holds_out:
        return {"train": "train"}
    return {"test": "assess"} if arm.arm.model in plan.dataset.supplied else {"test": "assess", "train": "train"}


def _about_rows(dataset: Dataset, rows: IntArray) -> dict[str, object]:
    """The columns of the predictions that come from the data."""
    columns: dict[str, object] = {"row": dataset.source_rows[rows], "outcome": dataset.outcome.codes[rows]}
    if dataset.sets:
        columns["set"] = np.asarray(dataset.subgroups[dataset.sets][rows].add_categories("").fillna(""))
    if isinstance(dataset.outcome, TimeToEvent):
        follow_up = dataset.outcome.follow_up
        columns |= {"time": follow_up.time[rows], "status": follow_up.status[rows], "horizon": follow_up.horizon}
    return columns


def _predictions(plan: Plan, dataset: Dataset, arm: FittedArm) -> Iterator[tuple[dict[str, object], FloatArray]]:
    """An arm's predictions at the horizon of `dataset`, one fold at a time."""
    for partition, role in _roles(plan, arm).items():
        for number, run in enumerate(arm.runs):
            for fold in run.folds[:1] if role == "train" and plan.design.one_model else run.folds:
                split = fold.scored.split
                rows = getattr(split, role)
                place = {"partition": partition, "repeat": split.repeat + number, "fold": split.fold}
                values = np.full(len(rows), np.nan) if arm.rank_only else plan.task.exported(fold.predictions(role))
                yield arm.arm._asdict() | place | _about_rows(dataset, rows), values


def _final_calibrators(plan: Plan, horizon: Horizon, arms: list[FittedArm]) -> Iterator[SavedCalibrator]:
    supplied = (step for step in plan.steps if isinstance(step, SuppliedStep) and step.holds_at(horizon))
    origins = {step.name: {"columns": step.columns, "scale": step.scale} for step in supplied}
    for arm in arms:
        if arm.calibrated:
            keys = arm.arm._asdict() | origins.get(arm.arm.model, {})
            for name, final in arm.finals.items():
                yield save(final.calibrator, plan.dataset.outcome.classes, **keys, set=name)


def _about_arms(plan: Plan, developer: Developer, horizon: Horizon, arms: list[FittedArm]) -> Findings:
    """How the fits went at one horizon, and what they leave for future use."""
    found = Findings(steps=list(developer.describe(arms)))
    if horizon is not None:
        first = arms[0].pool("assess")
        found.steps += depends_on_risk(plan.dataset.at(horizon), arms[0].arm.model, first.rows, first.scores.values)
    for arm in arms:
        found.steps.append(arm.describe())
        found.parameters += chosen_thresholds(arm)
    found.final_calibrators += _final_calibrators(plan, horizon, arms)
    return found


def _as_tested(step: Step, plan: Plan, arms: Arms) -> Step:
    """A step of the plan, with what only the held-out predictions can settle."""
    if not isinstance(step, FollowUpStep) or not isinstance(plan.validation, HeldOut):
        return step
    last = step.horizons[-1]
    return with_tested_curves(step, with_predicted_risks(plan.dataset.at(last), arms[last]), plan.splits)


def develop_and_validate(plan: Plan, runner: FitRunner) -> tuple[Arms, Findings]:
    """Everything that has an interval, or that a conclusion rests on."""
    dataset, bootstrap = plan.dataset, plan.validation.bootstrap
    developer, final = Developer(dataset, plan.recipe, runner), plan.design.final(dataset, plan.splits)
    develop = developer.arms_of_one_fit if plan.design.one_model else developer.arms
    arms = develop(plan.splits, final)
    found = Findings.model_validate({"steps": [_as_tested(step, plan, arms) for step in plan.steps]})
    for horizon, validated in plan.validation.run(developer, plan.splits, arms, runner.workers).items():
        validated.extend(_about_arms(plan, developer, horizon, arms[horizon]))
        found.extend(validated, horizon=horizon)
    found.extend(describe_final_models(developer, arms, bootstrap.level))
    if plan.explain:
        found.extend(explain(developer, arms[None], plan.explain, bootstrap.over(dataset, plan.splits, runner.workers)))
    for step in plan.steps:
        if isinstance(step, SampleSizeStep):
            found.sample_size += to_develop(step)
            found.sample_size += to_validate(step, dataset, arms[None], found.estimates)
    return arms, found


def _without_intervals(plan: Plan, dataset: Dataset, arms: list[FittedArm]) -> Findings:
    """Each fold's test results and the apparent ones, at the horizon of `dataset`."""
    found = Findings()
    for arm in arms:
        add_fold_results(found, dataset, plan.task, arm)
        if "train" in _roles(plan, arm):
            add_training_results(found, dataset, plan.task, arm.only(0) if plan.design.one_model else arm)
    return found


def results_of(plan: Plan, provenance: Provenance, found: Findings) -> Results:
    outcome, task = plan.dataset.outcome, plan.task
    return Results(
        provenance=provenance,
        task=task.name,
        models=plan.recipe.models,
        calibrators=plan.recipe.calibrator_names,
        classes=list(outcome.classes),
        horizons=[horizon for horizon in outcome.horizons if horizon is not None],
        measures=[measure.info for measure in task.offered(plan.dataset)],
        class_measures=[measure.info for measure in task.class_measures.values()],
        intake=plan.intake,
        **dict(found),
    )


def run(
    plan: Plan, provenance: Provenance, workers: Workers, cache: Path | None = None, code: str = ""
) -> tuple[Results, Predictions]:
    """The results, ready to be shared, and the row-level predictions. `cache` and `code` are as in `FitRunner`."""
    warn(plan.warnings)
    datasets = {horizon: plan.dataset.at(horizon) for horizon in plan.dataset.outcome.horizons}
    fits = most_fits(plan.dataset, plan.recipe, plan.design, plan.splits, bool(plan.explain))
    with threadpool_limits(1):
        arms, found = develop_and_validate(plan, FitRunner(plan.dataset, workers, cache, code, fits.total()))
        for horizon, dataset in datasets.items():
            found.extend(_without_intervals(plan, dataset, arms[horizon]), horizon=horizon)
        results = results_of(plan, provenance, found).changed_at_each_horizon(
            lambda exact: for_sharing(exact, datasets[exact.horizon], arms[exact.horizon])
        )
        predictions = Predictions.join(
            part for horizon in arms for arm in arms[horizon] for part in _predictions(plan, datasets[horizon], arm)
        )
    return results, predictions
