"""Puts each model's four steps together for these data, and refuses those that cannot do what the study needs."""

import itertools
import math
from collections.abc import Iterator, Sequence

from calibreport.core.dataset import TERM, Dataset
from calibreport.core.errors import StudyError, suggest
from calibreport.core.outcomes import Outcome
from calibreport.core.text import match_level, means_no
from calibreport.data.determined import determined_columns
from calibreport.data.roles import own_predictors, study_predictors
from calibreport.data.table import Table
from calibreport.models import selectors
from calibreport.models.estimators.base import Estimator
from calibreport.models.formula import Formula
from calibreport.models.imputation import Imputation
from calibreport.models.learner import Learner
from calibreport.models.preprocess import Preprocessing, levels_of
from calibreport.models.selectors.base import Selector
from calibreport.models.training import Levels
from calibreport.results.base import Step
from calibreport.results.data_steps import PredictorsStep
from calibreport.results.redundancy import DeterminedStep
from calibreport.study.estimators import refitting_estimator
from calibreport.study.keys.arms import ForwardKeys, ModelKeys
from calibreport.study.missing import imputations_of
from calibreport.study.schema import Study
from calibreport.study.sources import roles_of

MOST_COLUMNS = 1000


def _formula(keys: ModelKeys, key: str, levels: Levels, table: Table) -> Formula:
    def predictor(name: str, part: str) -> str:
        column = table.find(name, f"{key}.{part}")
        if column not in levels:
            raise StudyError(
                f"{key}.{part}", f"{column!r} is not a predictor of {keys.arm!r} that varies", "Remove it."
            )
        return column

    of_two = {name: categories for name, categories in levels.items() if categories and len(categories) == 2}
    reference = {name: level for name, categories in of_two.items() for level in categories if means_no(level)}
    for name, wanted in keys.reference.items():
        column = predictor(name, "reference")
        if (categories := levels[column]) is None:
            hint = "If they are codes, list it under `categorical`."
            raise StudyError(f"{key}.reference", f"{column!r} holds numbers", hint)
        if (at := match_level(wanted, categories, table.code_labels(column))) is None:
            raise StudyError(
                f"{key}.reference", f"{wanted!r} does not occur in {column!r}", suggest(wanted, categories)
            )
        reference[column] = categories[at]
    splines = {predictor(name, "splines"): knots for name, knots in keys.splines.items()}
    for column, knots in splines.items():
        if levels[column] is not None:
            raise StudyError(f"{key}.splines", f"{column!r} holds categories", "Remove it.")
        if isinstance(knots, list) and knots != sorted(set(knots)):
            raise StudyError(f"{key}.splines", f"the knots of {column!r} do not ascend", "List each once, in order.")
    pairs = [(predictor(first, "interactions"), predictor(last, "interactions")) for first, last in keys.interactions]
    if len({frozenset(pair) for pair in pairs if pair[0] != pair[1]}) < len(pairs):
        raise StudyError(f"{key}.interactions", "a pair is repeated, or names one predictor twice", "Remove it.")
    return Formula(splines, pairs, reference)


def _selector(study: Study, keys: ModelKeys, key: str) -> Selector:
    if keys.select is None:
        return Selector()
    name, most = ("forward", keys.select.forward) if isinstance(keys.select, ForwardKeys) else (keys.select, 0)
    known = selectors.by_name()
    if name not in known:
        raise StudyError(f"{key}.select", f"{name!r} is not known", suggest(name, sorted(known)))
    if known[name].needs_most and not most:
        raise StudyError(f"{key}.select", "it needs the most predictors to keep", f"Write `select: {{{name}: 5}}`.")
    return known[name](most, study.tuning.folds, study.seed)


def _determined(dataset: Dataset, predictors: Sequence[str], formula: Formula) -> dict[str, list[str]]:
    """The predictors that can have no coefficient of their own. One with a spline or an interaction stays."""
    shaped = {*formula.splines, *itertools.chain(*formula.interactions)}
    own = dataset.rows if dataset.files is None else dataset.rows[dataset.files == 0]
    found = determined_columns(dataset.features[sorted(predictors, key=lambda name: name not in shaped)].iloc[own])
    return {name: by for name, by in found.items() if name not in shaped}


def build_learner(
    study: Study, keys: ModelKeys, key: str, estimator: Estimator, table: Table, dataset: Dataset
) -> tuple[Learner, list[Step]]:
    """The learner for the entry `keys` of `models`, which an error calls `key`; and the steps on what it leaves out."""
    roles = roles_of(study)
    named = own_predictors(table, roles, keys.predictors, key) if keys.predictors else study_predictors(table, roles)
    predictors = tuple(name for name in named if name in dataset.features)
    if not predictors:
        raise StudyError(key, f"no predictor of {keys.arm!r} varies", "Check its `predictors`.")
    levels = levels_of(dataset.features[list(predictors)])
    formula = _formula(keys, key, levels, table) if estimator.kind.formula else Formula()
    determined = _determined(dataset, predictors, formula) if estimator.kind.formula else {}
    learner = Learner(
        name=keys.arm,
        imputer=Imputation(imputations_of(study, dataset), study.seed, formula.splines, formula.interactions),
        selector=_selector(study, keys, key),
        encoder=formula if estimator.kind.formula else Preprocessing(),
        estimator=estimator.for_classes(dataset.outcome.classes, dataset.outcome.merged),
        predictors=tuple(name for name in predictors if name not in determined),
        own_predictors=keys.predictors is not None,
    )
    return learner, [DeterminedStep(column=name, by=by, model=keys.arm) for name, by in determined.items()]


def refitting_learner(keys: ModelKeys, outcome: Outcome) -> Learner:
    """The regression on the terms of a published equation. A Cox model stays one, if the outcome has a time."""
    terms = tuple(f"{TERM}{text}" for text in keys.terms or {})
    cox = bool(keys.baseline_survival) and outcome.kind == "survival"
    encoder = Formula() if cox else Preprocessing()
    return Learner(name=keys.refitted, encoder=encoder, estimator=refitting_estimator(cox), predictors=terms)


def _unfit_for(outcome: Outcome, step: str, key: str, alone: bool, hint: str) -> StudyError:
    """Says that a `step` cannot take the outcome. `alone` is whether it takes only a time to an event."""
    if alone:
        return StudyError(key, f"{step} is for a time to an event", "Name the column of durations as `outcome.time`.")
    if outcome.kind == "survival":
        return StudyError(key, f"{step} cannot go with a time to an event", hint)
    return StudyError(key, f"{step} needs two classes, and the outcome has {len(outcome.classes)}", hint)


def refusals(learner: Learner, key: str, dataset: Dataset) -> Iterator[StudyError]:
    """Where what the data need and what the learner's steps declare do not meet."""
    outcome, estimator, name = dataset.outcome, learner.estimator, repr(learner.name)
    steps = [
        ("multiple imputation", "missing", learner.imputer.takes, "Use median or complete_case."),
        (f"{learner.selector.name} selection", f"{key}.select", learner.selector.takes, "Remove it."),
        (f"the coding of {name}", key, learner.encoder.takes, "Remove that model."),
    ]
    if outcome.kind == "survival" and not estimator.takes.handles("survival"):
        found = f"{name} cannot be fitted with the weights that censored outcomes need"
        yield StudyError(key, found, "Use cox, or a model that takes weights, such as logistic or random_forest.")
    else:
        steps.append((name, key, estimator.takes, "Remove that model."))
    for step, step_key, takes, hint in steps:
        if not takes.handles(outcome.kind):
            yield _unfit_for(outcome, step, step_key, takes.outcomes == ("survival",), hint)
        elif dataset.weights is not None and not takes.sampling_weights:
            yield StudyError("weights", f"{step} takes no weights", "Remove that model, or `weights`.")
    if learner.selector.needs_formula and not isinstance(learner.encoder, Formula):
        found = f"`select: {learner.selector.name}` is for `kind: regression`"
        yield StudyError(f"{key}.select", found, "Any model takes `select: {forward: 5}`.")
    if dataset.prevalence and estimator.weighs_classes:
        found = f"{name} has class weights, which would shift its risks twice"
        yield StudyError("prevalence", found, "Remove its `class_weight`.")


def parameters_of(learner: Learner, steps: Sequence[Step]) -> int:
    """The coefficients that all of a learner's candidate predictors would take in a regression."""
    columns = [column for step in steps if isinstance(step, PredictorsStep) for column in step.columns]
    if learner.imputer.count:  # No indicator stands for a missing category.
        sizes = {column.name: (column.levels or 2) - 1 for column in columns}
    else:
        sizes = {column.name: column.parameters for column in columns}
    formula = learner.encoder if isinstance(learner.encoder, Formula) else Formula()
    sizes |= {name: (knots if isinstance(knots, int) else len(knots)) - 1 for name, knots in formula.splines.items()}
    count = sum(sizes.get(name, 1) for name in learner.predictors)
    count += sum(math.prod(sizes[name] for name in pair) for pair in formula.interactions)
    if formula is learner.encoder and count > MOST_COLUMNS:
        found = f"{learner.name!r} has {count:,} coefficients, more than the limit of {MOST_COLUMNS:,}"
        raise StudyError("models", found, "Use fewer predictors, or `lasso`.")
    return count
