"""Turns a study into the data, splits, models and calibrators that it asks for. Every check comes before any fit."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from calibreport.core.binning import CONFIDENCE_BINS, Bins
from calibreport.core.dataset import Dataset, Split, tested_rows
from calibreport.core.errors import StudyError
from calibreport.data.characteristics import describe_rows
from calibreport.data.intake import describe_intake, merged
from calibreport.data.table import Table
from calibreport.fitting.recipe import Recipe
from calibreport.models.estimators.base import Estimator
from calibreport.models.learner import Learner
from calibreport.results.base import Step
from calibreport.results.data_steps import WeightsStep
from calibreport.results.intake import Intake
from calibreport.results.modelling import Explanation
from calibreport.results.question import question_of
from calibreport.results.steps import ThresholdRule, TuningStep
from calibreport.splits.designs import Design, Optimism, check_split
from calibreport.splits.steps import describe_design, describe_subgroups
from calibreport.study.calibrators import asked_calibrators, build_calibrators, unknown_calibrators
from calibreport.study.combinations import clashes_of_keys, clashes_with_data
from calibreport.study.designs import build_design, design_keys
from calibreport.study.effort import slow_fits
from calibreport.study.estimators import build_estimator
from calibreport.study.foresight import absurd_logits
from calibreport.study.horizons import check_follow_up, describe_follow_up, thinly_followed, with_horizons
from calibreport.study.learners import build_learner, parameters_of, refitting_learner, refusals
from calibreport.study.load import Located
from calibreport.study.missing import describe_imputation
from calibreport.study.notices import of_predictors
from calibreport.study.problems import Problems
from calibreport.study.sample_size import describe_sample_size
from calibreport.study.schema import DesignKeys, Study
from calibreport.study.screening import screen
from calibreport.study.small_samples import too_small
from calibreport.study.sources import open_table, read_data, roles_of
from calibreport.study.steering import wrong_captions, wrong_levels, wrong_measures, wrong_steps
from calibreport.study.threshold import at_event_rate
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
    """All horizons share them."""
    recipe: Recipe
    validation: Validation
    steps: list[Step]
    """The steps that are known before any fit."""
    explain: tuple[Explanation, ...]
    intake: Intake
    warnings: list[str]
    """What to say before the run."""
    notices: list[str]
    """How the files were read, for the end of every run. They may quote cells, so the results do not hold them."""


def _task(study: Study, dataset: Dataset) -> Task:
    threshold, rule = study.threshold if isinstance(study.threshold, float) else 0.5, None
    if study.chooses_threshold:
        rule = ThresholdRule(sensitivity=getattr(study.threshold, "sensitivity", None))
    bins = study.bins.model_dump(exclude_unset=True)
    task = task_for(dataset.outcome)
    return task(threshold, Bins().but(**bins), CONFIDENCE_BINS.but(**bins), rule, study.listed_thresholds)


def _estimators(located: Located, problems: Problems) -> dict[str, Estimator]:
    """Each model's estimator, by its name. One that has a problem is left out."""
    estimators = {}
    for number, keys in enumerate(located.study.listed, 1):
        if not keys.published:
            with problems.noting():
                estimators[keys.arm] = build_estimator(keys, located.folder, f"models[{number}]")
    return estimators


def _learners(
    study: Study, estimators: dict[str, Estimator], table: Table, dataset: Dataset, problems: Problems
) -> tuple[list[Learner], list[Step]]:
    learners, steps = [], []
    for number, keys in enumerate(study.listed, 1):
        key = f"models[{number}]"
        if keys.refit:
            learners.append(refitting_learner(keys, dataset.outcome))
        elif keys.arm in estimators:
            with problems.noting():
                learner, left_out = build_learner(study, keys, key, estimators[keys.arm], table, dataset)
                problems.add(refusals(learner, key, dataset))
                learners.append(learner)
                steps += left_out
    return learners, steps


def _read(located: Located, table: Table, notices: list[str]) -> tuple[Dataset, list[Step]]:
    try:
        dataset, steps = read_data(located, table, notices)
    except StudyError as error:  # Misread text is often why a column or a label is not found.
        error.hint += "".join(f"\nWarning: {notice}" for notice in notices)
        raise
    dataset, steps = with_horizons(located.study, table, dataset, steps)
    return dataset.with_bounds(located.study.clip), steps


def _recipe(study: Study, learners: list[Learner], dataset: Dataset, task: Task, problems: Problems) -> Recipe:
    asked = asked_calibrators(study.calibrators, task, dataset)
    calibrators = build_calibrators(asked, task, dataset, problems)
    with problems.noting():
        question_of(study.manuscript(), study.names, [keys.arm for keys in asked], dataset.rank_only, study.fitted)
    tuning = TuningStep(measure=study.tuning.measure, folds=study.tuning.folds)
    return Recipe(learners, calibrators, tuning, study.seed, study.names, task.rule)


def _design(
    study: Study, keys: DesignKeys, table: Table, dataset: Dataset, recipe: Recipe, problems: Problems
) -> tuple[Design, list[Split]]:
    calibrates = recipe.needs_calibration_rows
    design = build_design(keys, calibrates, table.find(keys.column, "design.column") if keys.column else "")
    splits = design.splits(dataset, recipe.seed)
    for horizon in dataset.outcome.horizons:
        data = dataset.at(horizon)
        if len(splits) == 1 and np.count_nonzero(data.outcome.counts(splits[0].assess)) < 2:
            hint = "Test on more rows, or use cross-validation."
            raise StudyError("design", "the test rows hold one class only", hint)
        for split in splits:
            check_split(data, split, calibrates)
        problems.add(too_small(data, splits, study.report))
        check_follow_up(study, data, splits, calibrates)
    return design, splits


def _describe_weights(study: Study, table: Table, dataset: Dataset, splits: Sequence[Split]) -> Iterator[Step]:
    tested, outcome = tested_rows(splits), dataset.outcome
    if (weights := dataset.sampling_weights(tested)) is not None:
        prevalences = set(dataset.external_prevalences or [dataset.prevalence])
        yield WeightsStep(
            column=table.find(study.weights, "weights") if study.weights else "",
            prevalence=prevalences.pop() if len(prevalences) == 1 else None,
            effective_n=weights.sum() ** 2 / (weights @ weights),
            rate=None if outcome.kind == "multiclass" else np.average(outcome.codes[tested], weights=weights),
        )


def _validation(study: Study, task: Task, design: Design) -> Validation:
    bootstrap = Bootstrap(**study.bootstrap.model_dump(), seed=study.seed)
    if isinstance(design, Optimism):
        return OptimismCorrection(task, design, bootstrap)
    return HeldOut(task, design, bootstrap, primary_horizon=study.primary_horizon)


def _intake(study: Study, table: Table, dataset: Dataset, final: Split, steps: Sequence[Step]) -> Intake:
    by_horizon = []
    for horizon in dataset.outcome.horizons:
        steps_there = [step for step in steps if step.holds_at(horizon)]
        by_horizon.append(describe_intake(dataset.at(horizon), final.train, table, roles_of(study), steps_there))
    return merged(by_horizon)


def make_plan(located: Located, frame: pd.DataFrame | None = None, table: Table | None = None) -> Plan:
    """The plan, or else one error that lists every problem that could be found.

    `frame` takes the place of the data file, and `table` is that file if it has been read already.
    """
    study, problems = located.study, Problems()
    problems.add(located.mistakes)
    estimators = _estimators(located, problems)
    problems.add(unknown_calibrators(study.calibrators or []))
    with problems.needing():
        keys = design_keys(study)
        problems.add(clashes_of_keys(study, keys))
        table = table or open_table(located, study.data, "data", frame)
        notices = list(table.warnings)
        dataset, steps = _read(located, table, notices)
        steps += screen(study, table, dataset, problems, notices)
        task = _task(study, dataset)
        problems.add(clashes_with_data(study, keys, dataset, task))
        problems.add(wrong_measures(study, keys, dataset, task))
        problems.add(wrong_captions(study, keys, dataset.outcome.kind))
        problems.add(wrong_levels(study, dataset))
        learners, left_out = _learners(study, estimators, table, dataset, problems)
        steps += left_out
        recipe = _recipe(study, learners, dataset, task, problems)
        design, splits = _design(study, keys, table, dataset, recipe, problems)
        final = design.final(dataset, splits)
        if len(learners) == len(study.fitted):  # A model that has a problem may be the one that `report.per` is for.
            problems.add(wrong_steps(study, learners, dataset, final.train))
        sizes = {learner.name: parameters_of(learner, steps) for learner in recipe.learners}
        steps += describe_sample_size(study, dataset, final.train, sizes)
    problems.stop_if_any()

    if study.threshold is None and dataset.outcome.kind != "multiclass":
        task = at_event_rate(task, dataset, splits)
    parameters = max(sizes.values(), default=0)
    steps += [*describe_follow_up(study, table, dataset, splits), *recipe.describe(), *task.describe()]
    steps += describe_imputation(recipe, dataset, [*splits, final])
    for horizon in dataset.outcome.horizons:
        data = dataset.at(horizon)
        at_horizon = [
            describe_design(design, data, splits, recipe.needs_calibration_rows, parameters),
            *thinly_followed(study, data, splits),
            *describe_subgroups(data, splits),
            *absurd_logits(data),
            *describe_rows(data, splits, chosen=study.characteristics is not None),
            *_describe_weights(study, table, data, splits),
        ]
        steps += (step.keyed(horizon) for step in at_horizon)
    return Plan(
        dataset=dataset,
        task=task,
        design=design,
        splits=splits,
        recipe=recipe,
        validation=_validation(study, task, design),
        steps=steps,
        explain=tuple(dict.fromkeys(study.explain)),
        intake=_intake(study, table, dataset, final, steps),
        warnings=list(slow_fits(dataset, recipe, design, splits, parameters)),
        notices=[*notices, *of_predictors(roles_of(study), dataset, steps)],
    )
