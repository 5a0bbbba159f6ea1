"""The final models' equations, and how to get a risk from them."""

from collections.abc import Iterator, Sequence

from calibreport.results.equations import Equation, Input
from calibreport.statements.base import BREAK, Items, Say, See, Table
from calibreport.statements.levels import named_levels
from calibreport.statements.paper import Paper
from calibreport.statements.styles import MOST_TERMS
from calibreport.statements.supplement.notes import horizon, section

_MOST_IN_EXAMPLE = 12
"""The predictors of an equation whose worked example is still short enough to follow."""


def _label(paper: Paper, model: str) -> str:
    return f"stbl-equation-{paper.question.models.index(model) + 1}"


def _baselines(paper: Paper, model: str) -> list[Say]:
    """A Cox model's baseline cumulative hazard at each horizon."""
    entries = []
    for at_horizon in paper.horizons:
        equation = at_horizon.index.equation(model)
        assert equation and equation.hazards
        hazard = sum(equation.hazards.event)
        entries.append(Say("supplement_equations.baseline", hazard=hazard, horizon=at_horizon.index.horizon))
    return entries


def _to_risk(paper: Paper, equation: Equation) -> Iterator[Say]:
    """How the sum of the terms becomes a risk."""
    model, label = equation.model, _label(paper, equation.model)
    if not equation.hazards:
        gives_margin = any(step.name == model and step.from_margin for step in paper.steps.models)
        yield Say(f"supplement_equations.{'margin' if gives_margin else 'logit'}", model=model, see=See(label))
        if paper.index.horizon:
            yield Say("supplement_equations.risk_within", horizon=paper.index.horizon)
        else:
            yield Say("supplement_equations.risk")
        return
    yield Say("supplement_equations.log_hazard_ratio", model=model, see=See(label))
    if not equation.hazards.competing:
        yield Say("supplement_equations.cox_risk", baselines=_baselines(paper, model))
        return
    yield Say("supplement_equations.competing_ratio", see=See(f"{label}-competing"))
    yield Say("supplement_equations.competing_risk", see=See(f"{label}-baselines"))


def _usual(given: Input) -> Say:
    value = given.usual if given.spread else given.reference
    return Say("supplement_equations.value", column=given.name, value=value)


def _example(paper: Paper, equation: Equation) -> Iterator[Say]:
    """One person's values and risk, against which readers can check their own sums."""
    if not 0 < len(equation.inputs) <= _MOST_IN_EXAMPLE or any(given.expression for given in equation.inputs):
        return
    facts = {"values": list(map(_usual, equation.inputs)), "risk": paper.final.usual_risk(equation.model)}
    if paper.index.horizon:
        yield Say("supplement_equations.example_within", horizon=paper.index.horizon, **facts)
    else:
        yield Say("supplement_equations.example", **facts)


def _missing_values(equations: Sequence[Equation]) -> Iterator[Say]:
    """What stands in for a missing value. Each equation has its own medians, which are given once if they agree."""
    medians = {
        equation.model: {
            given.name: given.spread.median for given in equation.inputs if given.spread and not given.expression
        }
        for equation in equations
    }
    pooled = {column: median for own in medians.values() for column, median in own.items()}
    if not all(own.items() <= pooled.items() for own in medians.values()):
        for model, own in medians.items():
            if own:
                yield Say("supplement_equations.medians_of", model=model, values=_values(own))
    elif pooled:
        yield Say("supplement_equations.medians", values=_values(pooled))
    if any(factor.missing for equation in equations for term in equation.terms for factor in term.factors):
        yield Say("supplement_equations.missing_category")


def _values(by_column: dict[str, float]) -> list[Say]:
    return [Say("supplement_equations.value", column=column, value=value) for column, value in by_column.items()]


def _conventions(paper: Paper, equations: Sequence[Equation]) -> Items:
    """What holds for all the printed equations: their categories, missing values and splines."""
    inputs = [given for equation in equations for given in equation.inputs]
    if paper.question.calibrators:
        yield Say("supplement_equations.uncalibrated", see=See("sec-final-calibrators"))
    if any(given.levels for given in inputs):
        yield Say("supplement_equations.categories")
    names = named_levels(paper.index.results)
    if any(code != name for given in inputs if given.spread for code, name in names.get(given.name, {}).items()):
        yield Say("supplement_equations.codes")
    if any(not given.expression for given in inputs):
        predictors = paper.steps.predictors
        fills = predictors and predictors.incomplete_rows and not paper.steps.imputation
        if fills:
            yield from _missing_values(equations)
        else:
            yield Say("supplement_equations.complete")
    if any(given.knots for given in inputs):
        yield Say("supplement_equations.knots")
        yield Say("supplement_equations.spline_term")


def _notes(paper: Paper, equation: Equation, cause: str) -> Iterator[Say]:
    for given in equation.inputs:
        if given.knots:
            yield Say("supplement_equations.knots_of", column=given.name, knots=given.knots)
    if paper.steps.data.prevalence and cause == "event":
        yield Say("supplement_equations.shifted")
    if final := paper.steps.final_fits.get(equation.model):
        if final.ratios_from == "final":
            yield Say("supplement_equations.abbreviations")
        else:
            yield Say("supplement_equations.selected")


def _tables(paper: Paper, equation: Equation) -> Items:
    model, label = equation.model, _label(paper, equation.model)
    caption = [Say("supplement_equations.caption", model=model), *([] if equation.hazards else horizon(paper))]
    yield Table(label, "equation", paper.scope, caption, [*_notes(paper, equation, "event")], {"model": model})
    if equation.hazards and equation.hazards.competing:
        caption = [Say("supplement_equations.competing_caption", model=model)]
        notes, options = [*_notes(paper, equation, "competing")], {"model": model, "cause": "competing"}
        yield Table(f"{label}-competing", "equation", paper.scope, caption, notes, options)
        caption = [Say("supplement_equations.baselines_caption", model=model)]
        notes = [Say("supplement_equations.steps")]
        yield Table(f"{label}-baselines", "baselines", paper.scope, caption, notes, {"model": model})


def _of_classes(paper: Paper) -> Items:
    models = [model for model in paper.question.models if paper.final.class_equations(model)]
    if models:
        yield section(Say("supplement_equations.heading", equations=len(models)), "sec-equations")
    printed = []
    for model in models:
        first, *others = paper.final.class_equations(model)
        if paper.final.penalised(model):
            printed.append(first)
            name, see = paper.index.classes[first.position], See(_label(paper, model))
            yield Say("supplement_equations.multinomial", model=model, name=name, see=see)
        else:
            yield Say("supplement_equations.too_long", model=model, terms=len(first.terms) * len(others))
        yield BREAK
    yield from _conventions(paper, printed) if printed else ()
    for model in (equation.model for equation in printed):
        caption = [Say("supplement_equations.caption", model=model)]
        yield Table(_label(paper, model), "class_equations", paper.scope, caption, options={"model": model})


def final_equations(paper: Paper) -> Items:
    yield from _of_classes(paper)
    equations = [equation for model in paper.question.models if (equation := paper.index.equation(model))]
    if not equations:
        return
    yield section(Say("supplement_equations.heading", equations=len(equations)), "sec-equations")
    printed = [equation for equation in equations if len(equation.terms) <= MOST_TERMS]
    for equation in equations:
        if equation in printed:
            yield from _to_risk(paper, equation)
            yield from _example(paper, equation)
        else:
            yield Say("supplement_equations.too_long", model=equation.model, terms=len(equation.terms))
        yield BREAK
    if printed:
        yield from _conventions(paper, printed)
    for equation in printed:
        yield from _tables(paper, equation)
