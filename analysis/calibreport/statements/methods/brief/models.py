"""The models, fitted or supplied, and their recalibration."""

from collections.abc import Iterator

from calibreport.results import NONE
from calibreport.results.data_steps import EquationStep
from calibreport.results.steps import CalibratorStep, ModelStep
from calibreport.statements.base import Heading, IfShown, Items, Say
from calibreport.statements.methods import shared
from calibreport.statements.methods.brief.data import is_crowded
from calibreport.statements.paper import Paper

_MOST_CALIBRATORS = 4
"""The further calibrators that are named."""


def models(paper: Paper) -> Items:
    if fitted := shared.developed(paper):
        yield from _fitted(paper, fitted)
        if (follow_up := paper.steps.follow_up) and not any(model.at_each_horizon for model in fitted):
            yield Say("methods/models.censored", horizon=follow_up.horizons[-1])
        elif follow_up and (hazards := [model.name for model in fitted if not model.at_each_horizon]):
            yield Say("methods/models.censored_for", models=hazards, horizon=follow_up.horizons[-1])
        if classifiers := [model.name for model in fitted if model.at_each_horizon]:
            name = "classifiers_weighted" if paper.evaluation.censored else "classifiers"
            yield Say(f"methods/models.{name}", models=classifiers, horizons=len(paper.horizons))
        yield from _own_predictors(paper, fitted)
        if not is_crowded(paper):
            yield from _training(paper, fitted)
    yield from _not_fitted(paper, follows=bool(fitted))
    if (explanation := paper.steps.explanation) and not is_crowded(paper):
        yield Say("methods/models.explained", methods=explanation.methods)


def introduced(paper: Paper, model: ModelStep) -> Say:
    """A model on first mention: its kind, and any name that the study gave it."""
    kind = shared.kind_of(model)
    if model.method != "own":
        kind = shared.among_classes(kind, len(paper.index.classes))
    if not kind or model.name == model.method == kind:
        return Say("methods/models.by_name", model=model.name)
    if model.name == model.method:
        return Say("methods/models.by_kind", kind=kind)
    return Say("methods/models.by_name_and_kind", model=model.name, kind=kind)


def _features(model: ModelStep) -> list[Say]:
    """The splines come last, because they end in a list of their own."""
    codes = [model.select] if model.select else []
    features = [Say("methods/models.feature", code=code) for code in codes]
    if model.interactions:
        pairs = [Say("methods/models.pair", first=first, second=second) for first, second in model.interactions]
        features.append(Say("methods/models.interactions", pairs=pairs))
    if model.splines:
        features.append(Say("methods/models.splines", columns=list(model.splines)))
    return features


def _only_one_tuned(fitted: list[ModelStep]) -> bool:
    """Whether the sentence that introduces the only model can also say that it was tuned."""
    return [bool(model.grid) for model in fitted] == [True]


def _only_second_tuned(fitted: list[ModelStep]) -> bool:
    """Whether the sentence that introduces the second of two models can also say all about tuning."""
    return [bool(model.grid) for model in fitted] == [False, True]


def _for_comparison(paper: Paper, fitted: list[ModelStep]) -> Say:
    others = [introduced(paper, model) for model in fitted[1:]]
    features = _features(fitted[1]) if len(others) == 1 else []
    if _only_second_tuned(fitted) and features:
        return Say("methods/models.for_comparison_tuned_with", model=others[0], features=features)
    if _only_second_tuned(fitted):
        return Say("methods/models.for_comparison_tuned", model=others[0])
    if features:
        return Say("methods/models.for_comparison_with", model=others[0], features=features)
    return Say("methods/models.for_comparison", models=others)


def _fitted(paper: Paper, fitted: list[ModelStep]) -> Iterator[Say]:
    first, *others = fitted
    competes = paper.steps.follow_up and paper.steps.follow_up.competes
    by_cause = [model.name for model in fitted if competes and not model.at_each_horizon]
    if not others or (paper.question.aim == "development" and first.name == paper.question.primary.model):
        is_plain_cox = by_cause == [first.name] == ["cox"]
        yield _leading(paper, first, is_plain_cox, is_tuned=_only_one_tuned(fitted))
        if others:
            yield _for_comparison(paper, fitted)
        if is_plain_cox:
            return
    else:
        yield from _side_by_side(paper, fitted)
    if len(by_cause) == len(paper.question.models) > 1:
        yield Say("methods/models.each_by_cause")
    elif by_cause:
        yield Say("methods/models.by_cause", models=by_cause)


def _leading(paper: Paper, model: ModelStep, by_cause: bool, is_tuned: bool) -> Say:
    features = _features(model)
    if by_cause and features:
        return Say("methods/models.fitted_by_cause_with", features=features)
    if by_cause:
        return Say("methods/models.fitted_by_cause")
    if is_tuned and features:
        return Say("methods/models.fitted_tuned_with", model=introduced(paper, model), features=features)
    if is_tuned:
        return Say("methods/models.fitted_tuned", model=introduced(paper, model))
    if features:
        return Say("methods/models.fitted_with", model=introduced(paper, model), features=features)
    return Say("methods/models.fitted", models=[introduced(paper, model)])


def _extension(paper: Paper, fitted: list[ModelStep]) -> Say | None:
    """Two models, of which one has the other's predictors and some more."""
    if len(fitted) != 2 or not paper.reading.added or not fitted[1].predictors:
        return None
    kind = shared.among_classes(shared.kind_of(fitted[0]), len(paper.index.classes))
    values = {"model": fitted[0].name, "reference": fitted[1].name, "kind": kind or "other"}
    return Say("methods/models.extended", columns=fitted[1].predictors, added=paper.reading.added, **values)


def _side_by_side(paper: Paper, fitted: list[ModelStep]) -> Iterator[Say]:
    kinds = {shared.among_classes(shared.kind_of(model), len(paper.index.classes)) for model in fitted}
    if extension := _extension(paper, fitted):
        yield extension
    elif _only_second_tuned(fitted):
        yield Say("methods/models.fitted_latter_tuned", models=[introduced(paper, model) for model in fitted])
    elif len(kinds) == 1 and all(kinds) and all(model.name != model.method for model in fitted):
        yield Say("methods/models.fitted_alike", models=[model.name for model in fitted], kind=kinds.pop())
    else:
        yield Say("methods/models.fitted", models=[introduced(paper, model) for model in fitted])
    if not is_crowded(paper):
        yield from _features_by_model([model for model in fitted if model.name in paper.question.featured])


def _features_by_model(described: list[ModelStep]) -> Iterator[Say]:
    groups: list[list[ModelStep]] = []
    for model in described:
        if groups and _structure(model) == _structure(groups[-1][0]):
            groups[-1].append(model)
        else:
            groups.append([model])
    if clauses := [
        Say("methods/models.using", models=[model.name for model in group], features=features)
        for group in groups
        if (features := _features(group[0]))
    ]:
        yield Say("methods/models.in_clauses", clauses=clauses)


def _structure(model: ModelStep) -> tuple[object, ...]:
    return list(model.splines), model.interactions, model.select


def _own_predictors(paper: Paper, fitted: list[ModelStep]) -> Iterator[Say]:
    question = paper.question
    if paper.question.aim != "development" and _extension(paper, fitted):
        return
    if added := paper.reading.added:
        yield Say("methods/models.added", model=question.primary.model, reference=question.reference.model, added=added)
        return
    candidates = len(paper.steps.predictors.columns) if paper.steps.predictors else 0
    if is_crowded(paper):
        return
    if clauses := [
        Say("methods/models.using_only", model=model.name, columns=model.predictors)
        for model in fitted[:3]
        if model.predictors and len(model.predictors) < candidates
    ]:
        yield Say("methods/models.in_clauses", clauses=clauses)


def _training(paper: Paper, fitted: list[ModelStep]) -> Iterator[Say]:
    tuned = (
        [] if _only_one_tuned(fitted) or _only_second_tuned(fitted) else [model.name for model in fitted if model.grid]
    )
    if len(tuned) == 1 or 0 < len(tuned) < min(len(fitted), 3):
        yield Say("methods/models.tuned_some", models=tuned)
    elif tuned:
        yield Say("methods/models.tuned")
    if weighted := [model.name for model in fitted if model.class_weight]:
        yield Say("methods/models.class_weights", models=weighted)
    if scaled := [model.name for model in fitted if model.internal_platt]:
        output = "probabilities" if len(paper.index.classes) > 2 else "risks"
        yield Say("methods/models.already_scaled", models=scaled, output=output)
    if margins := [model.name for model in fitted if model.from_margin and not model.internal_platt]:
        yield Say("methods/models.from_margin", models=margins)


def _published(equation: EquationStep) -> Say:
    if equation.name == equation.method:
        model = Say("methods/models.by_name", model=equation.name)
    else:
        kind = "published_cox" if equation.baseline_survival else equation.method
        model = Say("methods/models.by_name_and_kind", model=equation.name, kind=kind)
    return Say("methods/models.refitted", model=model) if equation.refit else model


def _not_fitted(paper: Paper, follows: bool) -> Iterator[Say | IfShown]:
    """Published equations, supplied predictions and people. `follows` says that other models have been named."""
    steps, humans = paper.steps, paper.manuscript.humans
    named_apart = {*humans, *(equation.name for equation in steps.equations)}
    entries = list(map(_published, steps.equations))
    supplied = [step.name for step in steps.supplied if step.name not in named_apart]
    entries += (Say("methods/models.by_name", model=name) for name in supplied if name in steps.scores)
    if with_risks := [name for name in supplied if name not in steps.scores]:
        entries.append(Say("methods/models.supplied", models=with_risks))
    if humans:
        entries.append(Say("methods/models.human", humans=humans))
    if entries and follows:
        yield Say("methods/models.also_evaluated", entries=entries)
    elif entries:
        yield Say("methods/models.evaluated", entries=entries)
    if len(steps.equations) == 1 and not is_crowded(paper):
        (equation,) = steps.equations
        yield Say(
            f"methods/models.{'equation_uses' if entries[1:] else 'it_uses'}",
            model=equation.name,
            columns=equation.columns,
        )
    if timed := [one.name for one in steps.equations if one.baseline_survival and not steps.follow_up]:
        yield Say("methods/models.without_censoring", models=timed)
    if steps.equations and not is_crowded(paper):
        yield IfShown("sec-supplementary-methods", Say("methods/models.equations_given", n=len(steps.equations)))
    is_complete = not any(table.no_outcome or table.no_prediction for table, _ in shared.sources(paper))
    if (supplied or humans) and is_complete and not is_crowded(paper):
        yield Say("methods/models.none_missing_with_follow_up" if steps.follow_up else "methods/models.none_missing")
    if steps.scores and not paper.question.calibrators:
        yield Say("methods/models.scores", models=steps.scores)
    if repeated := [step for step in steps.supplied if step.runs > 1]:
        names, runs = [step.name for step in repeated], sorted({step.runs for step in repeated})
        yield Say("methods/models.runs", models=names, runs=runs)


def _converted(paper: Paper, calibrator: CalibratorStep) -> Iterator[Say]:
    """How the scores became risks."""
    scores, conversion = paper.steps.scores, shared.cited(calibrator)
    if calibrator.method == "platt":
        conversion = Say("methods/models.logistic_conversion", calibrator=conversion)
    in_points = {equation.name for equation in paper.steps.equations if equation.method == "points"}
    name = "methods/models.converted_points" if in_points.issuperset(scores) else "methods/models.converted"
    yield Say(name, models=scores, conversion=conversion)
    yield Say("methods/models.of_converted", models=scores)


def recalibration(paper: Paper) -> Items:
    question = paper.question
    if not question.calibrators:
        return
    yield Heading("sec-recalibration", Say("methods/models.recalibration_heading"))
    first, *others = map(paper.steps.calibrator, question.calibrators)
    of_classes = first.method == "temperature" and len(paper.index.classes) > 2
    leading = {"calibrator": shared.cited(first), "method": "temperature_of_classes" if of_classes else first.method}
    scores = paper.steps.scores
    if set(question.models) <= set(scores):
        yield from _converted(paper, first)
        if others:
            yield Say("methods/models.other_conversions", others=list(map(shared.cited, others)))
        return
    if len(others) > _MOST_CALIBRATORS:
        yield Say("methods/models.recalibrated_many_ways", **leading, n=len(others))
    elif others:
        yield Say("methods/models.recalibrated_several_ways", **leading, others=list(map(shared.cited, others)))
    else:
        yield Say("methods/models.recalibrated", **leading)
    if scores:
        yield from _converted(paper, first)
    if question.aim == "recalibration":
        return
    if question.judged == NONE and scores:
        yield Say("methods/models.judged_before_for", models=[name for name in question.models if name not in scores])
    elif question.judged == NONE:
        yield Say("methods/models.judged_before")
    else:
        yield Say("methods/models.judged_after", calibrator=question.judged)
