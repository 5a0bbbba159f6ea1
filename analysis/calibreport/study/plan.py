"""Turns a study into the data, splits, models and calibrators that it asks for. Every check comes before any fit."""

from dataclasses import dataclass, field, replace
from typing import get_args

import numpy as np
import pandas as pd

from calibreport.calibrators.base import Calibrator, Identity
from calibreport.calibrators.catalogue import KINDS
from calibreport.core.binning import CONFIDENCE_BINS, Bins
from calibreport.core.dataset import Dataset, Split, tested_rows
from calibreport.core.errors import StudyError, suggest
from calibreport.data.characteristics import describe_rows
from calibreport.data.intake import describe_intake, merged
from calibreport.data.table import Table
from calibreport.fitting.recipe import Recipe
from calibreport.models.imputation import CYCLES, DONORS
from calibreport.models.learner import Learner
from calibreport.results import NONE
from calibreport.results.base import Step
from calibreport.results.data_steps import WeightsStep
from calibreport.results.intake import Intake
from calibreport.results.modelling import Explanation, ImputationStep
from calibreport.results.question import question_of
from calibreport.results.steps import ThresholdRule, TuningStep
from calibreport.splits.designs import Design, Optimism, check_split
from calibreport.splits.steps import describe_design, describe_subgroups
from calibreport.study.combinations import check_combinations
from calibreport.study.designs import build_design, design_keys
from calibreport.study.effort import slow_fits
from calibreport.study.estimators import build_learner, fit_to_data
from calibreport.study.foresight import absurd_logits
from calibreport.study.horizons import at_each_horizon, describe_follow_up
from calibreport.study.keys.arms import CalibratorKeys
from calibreport.study.keys.paper import PrimaryMeasure
from calibreport.study.load import Located
from calibreport.study.modelling import describe_sample_size, parameters_of
from calibreport.study.schema import Study
from calibreport.study.small_samples import check_sizes
from calibreport.study.sources import open_table, read_data, roles_of
from calibreport.tasks.base import Task
from calibreport.tasks.catalogue import task_for
from calibreport.validation.base import Validation
from calibreport.validation.held_out import HeldOut
from calibreport.validation.optimism import OptimismCorrection
from calibreport.validation.replicates import Bootstrap


@dataclass(frozen=True)
class Plan:
    """All that a run needs, as objects. `api/run.py` hands each part to the package that uses it."""

    dataset: Dataset
    task: Task
    design: Design
    splits: list[Split]
    recipe: Recipe
    validation: Validation
    steps: list[Step]
    """Those that are known before any fit."""
    warnings: list[str]
    """For before the run."""
    explain: tuple[Explanation, ...]
    intake: Intake
    notices: list[str] = field(default_factory=list)
    """How the files were read, for the end of every run. They may quote cells, so the results do not hold them."""
    earlier: tuple["Plan", ...] = ()
    """For a time to an event, this plan is for the last horizon, and these for the others. All have the same splits."""

    @property
    def horizon(self) -> float | None:
        return self.dataset.outcome.horizon


def _calibrator(keys: CalibratorKeys, key: str, task: Task, n_classes: int) -> Calibrator:
    offered = {name: kind for name, kind in KINDS.items() if name != NONE}
    if keys.kind not in offered:
        raise StudyError(f"{key}.kind", f"{keys.kind!r} is not known", suggest(keys.kind, offered))
    calibrator = offered[keys.kind]()
    if not calibrator.handles(n_classes):
        usable = [name for name, kind in offered.items() if kind.handles(n_classes)]
        most = calibrator.most_classes
        found = (
            f"is for at most {most:,} classes, not {n_classes:,}"
            if n_classes > most
            else f"is not for {n_classes} classes"
        )
        raise StudyError(key, f"{keys.kind} {found}", f"Choose from {', '.join(usable)}.")
    settings = keys.model_dump(exclude={"kind", "name"}, exclude_none=True)
    if foreign := [name for name in settings if name not in calibrator.get_params()]:
        raise StudyError(f"{key}.{foreign[0]}", f"{keys.kind} has no such key", "Remove it.")
    if keys.objective == "ece":
        settings |= {"bins": task.bins.count, "bin_kind": task.bins.kind}
        settings |= {"confidence_bins": task.confidence_bins.count, "confidence_bin_kind": task.confidence_bins.kind}
    return calibrator.set_params(**settings)


def _calibrators(asked: list[CalibratorKeys] | None, task: Task, dataset: Dataset) -> dict[str, Calibrator]:
    usual = [kind for kind in task.default_calibrators if KINDS[kind].any_scale or not dataset.rank_only]
    asked = [CalibratorKeys(kind=kind) for kind in usual] if asked is None else asked
    n_classes = len(dataset.outcome.classes)
    made = {keys.arm: _calibrator(keys, f"calibrators[{i + 1}]", task, n_classes) for i, keys in enumerate(asked)}
    return {NONE: Identity(), **made}


def _task(study: Study, dataset: Dataset) -> Task:
    bins, threshold = study.bins.model_dump(exclude_unset=True), study.threshold
    rule = None if isinstance(threshold, float) else ThresholdRule(sensitivity=getattr(threshold, "sensitivity", None))
    fixed, listed = threshold if isinstance(threshold, float) else 0.5, study.listed_thresholds
    return task_for(dataset.outcome)(fixed, Bins().but(**bins), CONFIDENCE_BINS.but(**bins), rule, listed)


def _describe_weights(study: Study, table: Table, dataset: Dataset, splits: list[Split]) -> list[Step]:
    tested = tested_rows(splits)
    if (weights := dataset.sampling_weights(tested)) is None:
        return []
    rate = None if dataset.outcome.kind == "multiclass" else np.average(dataset.outcome.codes[tested], weights=weights)
    column = table.find(study.weights, "weights") if study.weights else ""
    size = weights.sum() ** 2 / (weights @ weights)
    return [WeightsStep(column=column, prevalence=study.prevalence, effective_n=size, rate=rate)]


def _check_primary_measure(name: str, task: Task, design: str, n_classes: int) -> None:
    measures = (task.measures[one] for one in get_args(PrimaryMeasure) if one in task.measures)
    offered = [measure.name for measure in measures if not (measure.biased and design == "optimism")]
    if name not in offered:
        outcome = "a time to an event" if task.name == "survival" else f"{n_classes} classes"
        found = f"{name} is not for {outcome} under {design}"
        raise StudyError("report.primary_measure", found, f"Choose from {', '.join(offered)}.")


def _checked_splits(design: Design, dataset: Dataset, recipe: Recipe) -> list[Split]:
    splits = design.splits(dataset, recipe.seed)
    if len(splits) == 1 and np.count_nonzero(dataset.outcome.counts(splits[0].assess)) < 2:
        raise StudyError("design", "the test rows hold one class only", "Test on more rows, or use cross-validation.")
    for split in splits:
        check_split(dataset, split, recipe.needs_calibration_rows)
    return splits


def make_plan(located: Located, frame: pd.DataFrame | None = None, table: Table | None = None) -> Plan:
    """`frame` takes the place of the data file, and `table` is that file if it has been read already."""
    study = located.study
    built = {
        keys.arm: build_learner(keys, located.folder, f"models[{i + 1}]")
        for i, keys in enumerate(study.listed)
        if not keys.published
    }
    design_keys(study)  # A mistake there is found before the data are read.
    table = table or open_table(located, study.data, "data", frame)
    notices = list(table.warnings)
    try:
        dataset, steps = read_data(located, table, notices)
    except StudyError as error:  # Misread text is often why a column or a label is not found.
        error.hint += "".join(f"\nWarning: {notice}" for notice in notices)
        raise
    bootstrap = Bootstrap(**study.bootstrap.model_dump(), seed=study.seed)
    horizons = at_each_horizon(study, table, dataset, steps)
    *earlier, last = (_plan(study, table, built, bootstrap, *one) for one in horizons)
    intake = merged([plan.intake for plan in (*earlier, last)])
    return replace(last, notices=notices, earlier=tuple(earlier), intake=intake)


def _plan(
    study: Study, table: Table, built: dict[str, Learner], bootstrap: Bootstrap, dataset: Dataset, steps: list[Step]
) -> Plan:
    keys, task = design_keys(study), _task(study, dataset)
    _check_primary_measure(study.report.primary_measure, task, keys.kind, len(dataset.outcome.classes))
    recipe = Recipe(
        list(fit_to_data(study, built, table, dataset)),
        _calibrators(study.calibrators, task, dataset),
        TuningStep(measure=study.tuning.measure, folds=study.tuning.folds),
        study.seed,
        study.names,
        task.rule,
    )
    check_combinations(study, keys, dataset, recipe)
    question_of(
        study.manuscript(),
        recipe.models,
        list(recipe.calibrators)[1:],
        dataset.rank_only,
        [one.name for one in recipe.learners],
    )
    design = build_design(
        keys, recipe.needs_calibration_rows, table.find(keys.column, "design.column") if keys.column else ""
    )
    splits = _checked_splits(design, dataset, recipe)
    check_sizes(dataset, splits, study.report)
    validation = (
        OptimismCorrection(task, design, bootstrap)
        if isinstance(design, Optimism)
        else HeldOut(task, design, bootstrap)
    )
    sizes = {learner.name: parameters_of(learner, steps) for learner in recipe.learners}
    parameters = max(sizes.values(), default=0)
    steps += [
        describe_design(design, dataset, splits, recipe.needs_calibration_rows, parameters),
        *describe_follow_up(study, table, dataset, splits, recipe.needs_calibration_rows),
        *describe_subgroups(dataset, splits),
        *recipe.describe(),
        *absurd_logits(dataset),
        task.describe(),
        *describe_rows(dataset, splits, chosen=study.characteristics is not None),
        *_describe_weights(study, table, dataset, splits),
        *describe_sample_size(study, dataset, design.final(dataset).train, sizes),
    ]
    if study.missing and study.missing.method == "multiple":
        once = any(one.grid for one in recipe.learners) and (
            bool(len(splits[0].calibrate)) or not recipe.needs_calibration_rows
        )
        steps.append(
            ImputationStep(imputations=study.missing.imputations, cycles=CYCLES, donors=DONORS, tunes_on_one=once)
        )
    warnings = list(slow_fits(recipe, design, splits, parameters))
    intake = describe_intake(dataset, design.final(dataset).train, table, roles_of(study), steps)
    explain = tuple(dict.fromkeys(study.explain))
    return Plan(dataset, task, design, splits, recipe, validation, steps, warnings, explain, intake)
