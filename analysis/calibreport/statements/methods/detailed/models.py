"""How each model was specified, tuned, selected and explained."""

from collections.abc import Iterator
from typing import Any

from calibreport.results.modelling import FinalFitStep
from calibreport.results.steps import ModelStep
from calibreport.statements.base import BREAK, IfShown, Items, Say, See
from calibreport.statements.methods import shared
from calibreport.statements.paper import Paper

_STATED_ELSEWHERE = {"class_weight", "scale_pos_weight", "is_unbalance"}
_OF_THE_SOLVER = {
    *("verbose", "verbosity", "n_jobs", "solver", "tol", "max_iter", "learning_rate_init", "cache_size"),
    *("random_state", "dual", "probability", "decision_function_shape"),
}
"""The settings that only the table of provenance lists."""


def fitted_models(paper: Paper) -> Items:
    models = shared.developed(paper)
    for model in models:
        final = paper.steps.final_fits.get(model.name) or FinalFitStep()
        yield _specified(model, final)
        yield from _settings(model)
        yield from _terms(paper, model, final)
        yield from _selection(paper, model, final)
        yield from _inference(paper, model, final)
        yield from _output(paper, model)
        yield BREAK
    if models:
        yield from _training(paper, models)
    yield from _with_follow_up(paper)
    yield BREAK
    yield from _explanations(paper)


def _specified(model: ModelStep, final: FinalFitStep) -> Say:
    was_separated = final.separated or final.separated_competing or final.separated_fits
    if model.method == "cox" and was_separated:
        return Say("methods/details/models.cox_unless_infinite", model=model.name)
    if model.method == "cox":
        return Say("methods/details/models.cox", model=model.name)
    if model.name == model.estimator:
        return Say("methods/details/models.named_after_estimator", model=model.name)
    if model.method != "regression":
        return Say("methods/details/models.estimator", model=model.name, estimator=model.estimator.rpartition(".")[2])
    if was_separated:
        return Say("methods/details/models.likelihood_unless_separated", model=model.name)
    return Say("methods/details/models.likelihood", model=model.name)


def _setting_code(model: ModelStep, name: str) -> str:
    return "rounds" if (model.method, name) == ("gradient_boosting", "max_iter") else name


def _settings(model: ModelStep) -> Iterator[Say]:
    fixed: dict[str, Any] = {_setting_code(model, name): value for name, value in model.params.items()}
    if fixed.get("gamma") == "scale":
        del fixed["gamma"]
        if fixed.get("kernel") != "linear":
            yield Say("methods/details/models.scaled_kernel")
    if entries := [
        Say("methods/details/models.fixed_at", name=name, values=value if isinstance(value, list) else [value])
        for name, value in fixed.items()
        if name not in _STATED_ELSEWHERE | _OF_THE_SOLVER
    ]:
        yield Say("methods/details/models.fixed", entries=entries)
    if entries := [
        Say("methods/details/models.tuned_over", name=_setting_code(model, name), values=values)
        for name, values in model.grid.items()
    ]:
        yield Say("methods/details/models.tuned", entries=entries)


def _terms(paper: Paper, model: ModelStep, final: FinalFitStep) -> Iterator[Say]:
    if model.splines:
        yield from _splines(paper, model, final)
    if model.interactions:
        pairs = [Say("methods/models.pair", first=first, second=second) for first, second in model.interactions]
        yield Say("methods/details/models.interactions", pairs=pairs)
    if model.linear and not model.splines and not model.interactions:
        candidates = paper.steps.predictors.columns if paper.steps.predictors else []
        used = model.predictors or [column.name for column in candidates]
        if any(made.name in used for made in paper.steps.data.prepared.derived):
            yield Say("methods/details/models.linear_in_derived")
        else:
            yield Say("methods/details/models.linear")


def _splines(paper: Paper, model: ModelStep, final: FinalFitStep) -> Iterator[Say]:
    entries = [
        Say("methods/details/models.knots", column=column, n=knots)
        if isinstance(knots, int)
        else Say("methods/details/models.knots_at", column=column, knots=knots)
        for column, knots in model.splines.items()
    ]
    yield Say("methods/details/models.splines", entries=entries)
    counted = {column: knots for column, knots in model.splines.items() if isinstance(knots, int)}
    if counted and final.knots_as_rms:
        yield Say("methods/details/models.knots_as_rms", columns=list(counted))
    elif counted:
        yield Say("methods/details/models.knots_at_quantiles", columns=list(counted))
    equation = paper.index.equation(model.name)
    for given in equation.inputs if equation else ():
        if given.knots and len(given.knots) != counted.get(given.name, len(given.knots)):
            yield Say("methods/details/models.fewer_knots", column=given.name, n=len(given.knots))
    if final.straightened:
        yield Say("methods/details/models.straightened", columns=final.straightened)


def _selection(paper: Paper, model: ModelStep, final: FinalFitStep) -> Iterator[Say]:
    steps = paper.steps
    if model.select == "forward" and steps.tuning:
        yield Say("methods/details/models.forward", folds=steps.tuning.folds, most=model.most)
        if model.grid:
            yield Say("methods/details/models.selected_mid_grid")
        if steps.imputation:
            yield Say("methods/details/models.selected_in_one_imputation")
    elif model.select == "aic":
        yield Say("methods/details/models.backward_by_aic")
    elif model.select == "wald" and final.intervals == "jackknife":
        yield Say("methods/details/models.backward_by_jackknife")
    elif model.select == "wald":
        yield Say("methods/details/models.backward_by_wald")
        if final.ratios_from != "final" and (final.separated_fits or final.penalised):
            yield Say("methods/details/models.by_profile")
    if model.select in ("aic", "wald") and model.interactions:
        yield Say("methods/details/models.interactions_first")


def _inference(paper: Paper, model: ModelStep, final: FinalFitStep) -> Iterator[Say]:
    ratios = "hazard" if model.method == "cox" else "odds"
    resampled = "clusters" if paper.steps.data.cluster else "records"
    if final.separated_fits:
        yield Say("methods/details/models.firth", n=final.separated_fits)
    if final.ratios_from == "selected":
        yield Say("methods/details/models.no_intervals", ratios=ratios)
        return
    if final.ratios_from == "all_candidates":
        yield Say("methods/details/models.from_all_candidates", ratios=ratios)
    if final.intervals == "jackknife":
        yield Say("methods/details/models.jackknife", ratios=ratios, resampled=resampled)
    elif final.intervals == "sandwich":
        yield Say("methods/details/models.sandwich", ratios=ratios)
    elif final.intervals == "wald":
        yield Say("methods/details/models.wald", ratios=ratios)
    if final.penalised and shared.causes_of_dependence(paper):
        yield Say("methods/details/models.widened_profile", columns=final.penalised)
    elif final.penalised:
        yield Say("methods/details/models.profile", columns=final.penalised)
    if final.proportional is not None and final.intervals == "jackknife":
        yield Say("methods/details/models.proportional_robust", resampled=resampled)
    elif final.proportional is not None:
        yield Say("methods/details/models.proportional")


def _output(paper: Paper, model: ModelStep) -> Iterator[Say]:
    """How the model's output became probabilities, and what may have moved those."""
    has_classes = len(paper.index.classes) > 2
    if model.internal_platt and has_classes:
        yield Say("methods/details/models.platt_by_class", folds=model.platt_folds)
    elif model.internal_platt:
        yield Say("methods/details/models.platt", folds=model.platt_folds)
    elif model.from_margin and has_classes:
        yield Say("methods/details/models.softmax_of_margins")
    elif model.from_margin:
        yield Say("methods/details/models.logistic_of_margin")
    if isinstance(model.class_weight, dict):
        weights = [
            Say("methods/details/models.class_weight", label=label, weight=weight)
            for label, weight in model.class_weight.items()
        ]
        yield Say("methods/details/models.stated_weights", weights=weights)
    elif model.class_weight == "balanced":
        yield Say("methods/details/models.balanced_weights")
    if model.shifted:
        yield Say("methods/details/models.shifted")


def _training(paper: Paper, models: list[ModelStep]) -> Iterator[Say | IfShown]:
    tuning = paper.steps.tuning
    if tuning and any(model.grid for model in models):
        yield Say("methods/details/models.search", folds=tuning.folds, measure=tuning.measure, see=See("stbl-tuning"))
    elif any(model.method not in ("regression", "cox") for model in models):
        yield Say("methods/details/models.untuned")
    if any(model.params for model in models):
        yield IfShown("stbl-provenance", Say("methods/details/models.other_settings", see=See("stbl-provenance")))
    has_classifier = any(model.method != "cox" for model in models)
    # An estimator of the user's own may weight or resample its classes unseen.
    if has_classifier and not any(model.class_weight or model.method == "own" for model in models):
        yield Say("methods/details/models.no_rebalancing")


def _with_follow_up(paper: Paper) -> Iterator[Say]:
    if not (follow_up := paper.steps.follow_up):
        return
    models, horizons = paper.steps.models, follow_up.horizons
    if hazards := [model.name for model in models if not model.at_each_horizon]:
        yield Say("methods/details/models.efron", models=hazards, horizon=horizons[-1])
        if follow_up.competes:
            yield Say("methods/details/models.cause_specific")
    if classifiers := [model for model in models if model.at_each_horizon]:
        names = [model.name for model in classifiers]
        yield Say("methods/details/models.censoring_weights", models=names, horizons=horizons)
        if any(model.grid for model in classifiers):
            yield Say("methods/details/models.weighted_tuning", horizons=horizons)


def _explanations(paper: Paper) -> Iterator[Say]:
    if not (step := paper.steps.explanation):
        return
    if paper.evaluation.refitted:
        yield Say("methods/details/models.explained_by_fold")
    else:
        yield Say("methods/details/models.explained", models=paper.steps.fitted)
    if paper.steps.imputation:
        yield Say("methods/details/models.explained_in_one_imputation")
    if "permutation" in step.methods:
        yield Say("methods/details/models.permutation", shuffles=step.shuffles)
    if "shap" in step.methods:
        yield Say("methods/details/models.shap", n=step.shap_rows, background=step.background)
    if "dependence" in step.methods:
        yield Say("methods/details/models.dependence")
