"""One run of a plan, from its splits to `Results`."""

import itertools
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from calibreport.calibrators.catalogue import save
from calibreport.core.arrays import FloatArray
from calibreport.core.errors import warn
from calibreport.core.outcomes import TimeToEvent
from calibreport.execution.workers import Workers
from calibreport.fitting.arms import FittedArm, Role
from calibreport.fitting.develop import Developer
from calibreport.fitting.final import describe_final_models
from calibreport.fitting.horizons import developers
from calibreport.fitting.store import FitRunner
from calibreport.results import Provenance, Results, SavedCalibrator
from calibreport.results.base import Step
from calibreport.results.data_steps import SuppliedStep
from calibreport.results.findings import Findings
from calibreport.results.modelling import SampleSizeStep
from calibreport.results.predictions import Predictions
from calibreport.sharing import for_sharing
from calibreport.study.plan import Plan
from calibreport.validation.by_fold import add_fold_results, add_training_results
from calibreport.validation.censoring import depends_on_risk
from calibreport.validation.explanations import explain
from calibreport.validation.parameters import chosen_thresholds
from calibreport.validation.sizes import to_develop, to_validate

_AT_A_HORIZON = ("estimates", "differences", "thresholds", "parameters", "equations", "final_calibrators")


def _roles(plan: Plan, arm: FittedArm) -> dict[str, Role]:
    """A model that was not fitted here has no training results, but for the apparent ones of an optimism correction."""
    roles: dict[str, Role] = {"test": "assess"} if plan.design.holds_out else {}
    return roles if roles and arm.arm.model in plan.dataset.supplied else roles | {"train": "train"}


def _predictions(plan: Plan, arms: list[FittedArm]) -> Iterator[tuple[dict[str, object], FloatArray]]:
    dataset = plan.dataset
    for arm in arms:
        for (partition, role), (number, run) in itertools.product(_roles(plan, arm).items(), enumerate(arm.runs)):
            for fold in run.folds[:1] if role == "train" and plan.design.one_model else run.folds:
                split = fold.scored.split
                rows = getattr(split, role)
                keys = {
                    **arm.arm._asdict(),
                    "partition": partition,
                    "repeat": split.repeat + number,
                    "fold": split.fold,
                }
                keys |= {"row": dataset.source_rows[rows], "outcome": dataset.outcome.codes[rows]}
                keys |= (
                    {"set": np.asarray(dataset.subgroups[dataset.sets][rows].add_categories("").fillna(""))}
                    if dataset.sets
                    else {}
                )
                if isinstance(dataset.outcome, TimeToEvent):
                    timed = dataset.outcome.follow_up
                    keys |= {"time": timed.time[rows], "status": timed.status[rows], "horizon": timed.horizon}
                values = plan.task.exported(fold.predictions(role))
                yield keys, np.full(len(rows), np.nan) if arm.rank_only else values


def _saved(arms: list[FittedArm], classes: tuple[str, ...], steps: list[Step]) -> Iterator[SavedCalibrator]:
    origins = {s.name: {"columns": s.columns, "scale": s.scale} for s in steps if isinstance(s, SuppliedStep)}
    for arm in arms:
        if arm.final and arm.calibrated:
            yield save(arm.final.calibrator, classes, **arm.arm._asdict(), **origins.get(arm.arm.model, {}))


def develop_and_validate(
    plan: Plan, runner: FitRunner, developer: Developer | None = None
) -> tuple[list[FittedArm], Findings]:
    developer = developer or Developer(plan.dataset, plan.recipe, runner)
    arms = (developer.arms_of_one_fit if plan.design.one_model else developer.arms)(
        plan.splits, plan.design.final(plan.dataset)
    )
    found = Findings(steps=[*plan.steps, *developer.describe(arms)])
    found.extend(plan.validation.run(developer, plan.splits, arms, runner.workers))
    bootstrap = plan.validation.bootstrap
    found.extend(describe_final_models(developer, arms, bootstrap.level))
    found.extend(explain(developer, arms, plan.explain, bootstrap.over(plan.dataset, plan.splits, runner.workers)))
    for step in (step for step in plan.steps if isinstance(step, SampleSizeStep)):
        found.sample_size += to_develop(step, len(plan.design.final(plan.dataset).train))
        found.sample_size += to_validate(step, plan.dataset, arms, found.estimates)
    if plan.horizon:
        pooled = arms[0].pool("assess")
        found.steps += depends_on_risk(plan.dataset, arms[0].arm.model, pooled.rows, pooled.scores.values)
    found.steps += [arm.describe() for arm in arms]
    found.parameters += [threshold for arm in arms for threshold in chosen_thresholds(arm)]
    return arms, found


def results_of(plan: Plan, provenance: Provenance, arms: list[FittedArm], found: Findings) -> Results:
    classes, task = plan.dataset.outcome.classes, plan.task
    records = {**vars(found), "final_calibrators": list(_saved(arms, classes, plan.steps))}
    for name in _AT_A_HORIZON if plan.horizon else ():
        records[name] = [one.model_copy(update={"horizon": plan.horizon}) for one in records[name]]
    return Results(
        provenance=provenance,
        models=list(dict.fromkeys(arm.arm.model for arm in arms)),
        calibrators=list(plan.recipe.calibrators)[1:],
        classes=list(classes),
        task=task.name,
        measures=[measure.info for measure in task.offered(plan.dataset)],
        class_measures=[measure.info for measure in task.class_measures.values()],
        horizon=plan.horizon,
        **records,
    )


def run(
    plan: Plan,
    provenance: Provenance,
    workers: Workers,
    cache: Path | None = None,
    code: str = "",
) -> tuple[Results, Predictions]:
    warn(plan.warnings)
    plans, results, predictions = [*plan.earlier, plan], [], []
    runners = [FitRunner(one.dataset, workers, cache, code) for one in plans]
    with threadpool_limits(1):
        for one, runner, developer in zip(plans, runners, developers(plan.recipe, runners), strict=True):
            arms, found = develop_and_validate(one, runner, developer)
            for arm in arms:
                add_fold_results(found, one.dataset, one.task, arm)
                if "train" in _roles(one, arm):
                    add_training_results(found, one.dataset, one.task, arm.only(0) if one.design.one_model else arm)
            exact = results_of(one, provenance, arms, found)
            results.append(for_sharing(exact, one.dataset, arms))
            predictions.append(_predictions(one, arms))
        whole = results[-1].model_copy(update={"earlier": results[:-1], "intake": plan.intake})
        return whole, Predictions.join(itertools.chain(*predictions))
