"""Refuses, before any fit, the keys that cannot go together."""

import importlib.util
from collections.abc import Iterator

from calibreport.core.dataset import Dataset
from calibreport.core.errors import StudyError
from calibreport.fitting.recipe import Recipe
from calibreport.study.schema import DesignKeys, Study

_FOR_TWO = ("regression", "lasso", "elastic_net")


def _of_classes(study: Study, dataset: Dataset) -> Iterator[StudyError]:
    asked = {
        "prevalence": study.prevalence,
        "thresholds": study.thresholds,
        "threshold": not isinstance(study.threshold, float),
        "models": any(keys.published or keys.select or keys.kind in _FOR_TWO for keys in study.listed),
        "missing": study.missing and study.missing.method == "multiple",
        "explain": study.explain,
        "sample_size": study.sample_size,
    }
    for key in (key for key, given in asked.items() if given and dataset.outcome.kind == "multiclass"):
        what = "a regression, lasso, selection, equation or points score" if key == "models" else "this"
        yield StudyError(
            key, f"{what} needs two classes, and the outcome has {len(dataset.outcome.classes)}", "Remove it."
        )


def _of_weights(study: Study, design: DesignKeys, recipe: Recipe) -> Iterator[StudyError]:
    for learner in recipe.learners:
        if study.weights and not learner.takes_weights:
            yield StudyError("weights", f"{learner.name!r} takes no weights", "Remove that model, or `weights`.")
        if study.outcome.time and not learner.takes_weights:
            found = f"{learner.name!r} takes no weights, which censored outcomes need"
            yield StudyError("models", found, "Use cox, logistic, random_forest or gradient_boosting.")
        if study.prevalence and learner.weighs_classes:
            found = f"{learner.name!r} has class weights, which would shift its risks twice"
            yield StudyError("prevalence", found, "Remove its `class_weight`.")
    if study.prevalence and (study.cluster or design.sets):
        found = (
            f"one prevalence cannot be applied to {'clustered or matched rows' if study.cluster else 'several sets'}"
        )
        yield StudyError("prevalence", found, "Give each row's sampling weight under `weights` instead.")


def _of_design(study: Study, design: DesignKeys, dataset: Dataset) -> Iterator[StudyError]:
    if design.kind == "optimism" and study.thresholds:
        yield StudyError("thresholds", "optimism correction gives no results by threshold", "Use nested_cv.")
    if design.kind == "optimism" and dataset.rank_only:
        yield StudyError("design", "optimism correction needs risks, which a score does not give", "Use nested_cv.")
    if any(entry.runs for entry in study.predictions) and (design.kind == "optimism" or design.repeats > 1):
        yield StudyError("predictions", "`runs` cannot go with repeats or optimism correction", "Use another design.")
    if not isinstance(study.threshold, float) and study.report.primary_measure == "net_benefit":
        found = "net benefit needs a threshold that you state, not one that is chosen"
        yield StudyError("report.primary_measure", found, "Give `threshold` as a risk.")


def _of_modelling(study: Study, design: DesignKeys) -> Iterator[StudyError]:
    fits = any(not keys.published for keys in study.listed)
    if study.missing and study.missing.method == "multiple" and not fits:
        yield StudyError("missing", "multiple imputation is part of fitting a model", "Use median or complete_case.")
    if study.explain and not fits:
        yield StudyError("explain", "only a model that the study fits can be explained", "Remove it.")
    if study.explain and design.kind == "optimism":
        yield StudyError("explain", "it needs test rows, which optimism correction does not have", "Use nested_cv.")
    if "shap" in study.explain and not importlib.util.find_spec("shap"):
        yield StudyError("explain", "SHAP needs the package shap", "Install it: pip install shap")


def _of_scores(dataset: Dataset, recipe: Recipe) -> Iterator[StudyError]:
    for score in sorted(dataset.rank_only):
        for name in (name for name, one in list(recipe.calibrators.items())[1:] if not one.any_scale):
            found = f"{name} adjusts risks or logits, but {score!r} is only a score"
            yield StudyError(
                "calibrators", found, "Use `calibrators: [platt]`, or isotonic, spline, histogram or venn_abers."
            )


def check_combinations(study: Study, design: DesignKeys, dataset: Dataset, recipe: Recipe) -> None:
    rules = (
        _of_classes(study, dataset),
        _of_weights(study, design, recipe),
        _of_design(study, design, dataset),
        _of_scores(dataset, recipe),
        _of_modelling(study, design),
    )
    for error in (error for errors in rules for error in errors):
        raise error
