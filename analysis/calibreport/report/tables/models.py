"""Tables of the fitted models themselves."""

import itertools
import math

from calibreport.report import grammar
from calibreport.report.names import capital
from calibreport.report.numbers import ABSENT, NBSP, count, fixed, p_value, percent, with_interval
from calibreport.report.tables.layout import Table
from calibreport.report.view import View
from calibreport.results.equations import Equation, Factor
from calibreport.results.modelling import OddsRatio

_ROUNDING = 0.001
"""The most by which the printed coefficients together can move the log odds, within the range of the data."""


def _ratio(one: OddsRatio) -> str:
    """Ratios near 1, as those for a small unit are, get the digits to show their interval."""
    width = (one.upper or 1) - (one.lower or 0)
    smallest = min(filter(None, (one.estimate, one.lower)), default=1)
    digits = min(max(2, 1 - math.floor(math.log10(max(min(width, smallest), 1e-6)))), 5)
    return with_interval(one.estimate, one.lower, one.upper, digits)


def odds_ratios(view: View, model: str, cause: str = "event") -> Table:
    """Or hazard ratios."""
    title = f"{capital(view.final.ratio_of(model))} ratio ({view.show.level} CI)"
    table = Table(["Predictor", "Comparison", title, "P", "Joint P"], text_columns=2)
    why = "other predictors determine this category" + ", or no finite estimate exists" * bool(view.index.horizon)
    for name, group in itertools.groupby(view.final.ratios(model, cause), lambda one: one.predictor):
        for at, one in enumerate(group):
            lost = table.mark(f"Not estimable: {why}.") if one.estimate is None else ""
            first, joint = (capital(view.names.column(name)), p_value(one.joint_p_value)) if not at else ("", "")
            table.add(first, capital(view.names.contrast(one)), _ratio(one) + lost, p_value(one.p_value), joint)
    return table


def _factor(view: View, equation: Equation, factor: Factor) -> str:
    if equation.inputs[0].expression:
        return str(grammar.FILTERS["term"](factor.predictor))
    name = capital(view.names.column(factor.predictor)) + "′" * factor.bend
    categorical = factor.missing or factor.level is not None
    return f"{name}: {view.names.value(factor.predictor, factor.level)}" if categorical else name


def equation(view: View, model: str, cause: str = "event") -> Table:
    found, inferred = view.index.equation(model), model in view.steps.final_fits
    assert found
    records = {one.term: one for one in view.index.of_model("coefficients", model) if one.cause in ("", cause)}
    table = Table(["Term", "Coefficient", *["SE", f"{view.show.level} CI"] * inferred])
    terms = [
        term
        for term in (found.hazards.competing_terms if found.hazards and cause != "event" else found.terms)
        if term.coefficient
    ]
    rows = [("Intercept", records["intercept"], 1.0)]
    rows += ((" × ".join(_factor(view, found, one) for one in t.factors), records[t.name], t.reach) for t in terms)
    for title, one, reach in rows:
        digits = max(math.ceil(math.log10(max(reach, 1e-3) * len(rows) / 2 / _ROUNDING)), 2)
        limits = (
            ABSENT
            if one.lower is None
            else f"{NBSP}to{NBSP}".join(fixed(x, digits - 1) for x in (one.lower, one.upper))
        )
        mark = table.mark(one.note) if inferred and one.notes and one.notes[-1].code != "firth" else ""
        table.add(title, fixed(one.estimate, digits) + mark, *[fixed(one.se, digits - 1), limits] * inferred)
    if aliased := [one.term for one in records.values() if one.estimate is None]:
        named = ", ".join(
            view.names.column(term.partition("=")[0]) + term[len(term.partition("=")[0]) :] for term in aliased
        )
        table.notes.append(f"These terms were dropped, because the others determine them: {named}.")
    return table


def missing_values(view: View) -> Table:
    step, table = view.steps.predictors, Table(["Predictor", "Imputed by", "Missing"], text_columns=2)
    assert step
    for one in sorted((one for one in step.columns if one.missing), key=lambda one: -one.missing):
        method = "Predictive mean matching" if one.levels is None else "Multinomial regression"
        table.add(
            capital(view.names.column(one.name)), method, f"{count(one.missing)} ({percent(one.missing / step.n)})"
        )
    table.add("Any predictor", "", f"{count(step.incomplete_rows)} ({percent(step.incomplete_rows / step.n)})")
    return table


def selection(view: View) -> Table:
    """Of very many candidates, those that were never kept share one row."""
    table = Table(["Predictor", "Fits that kept it", "In the final model"])
    models = [model for model in view.question.models if view.index.of_model("selection", model)]
    for model in models:
        if len(view.question.models) > 1:
            table.add_heading(view.names.model(model))
        own = sorted(view.index.of_model("selection", model), key=lambda one: (-one.selected, not one.final))
        shown = own if len(own) <= 40 else [one for one in own if one.selected or one.final]
        for one in shown:
            table.add(
                capital(view.names.column(one.predictor)), f"{one.selected} of {one.fits}", "Yes" if one.final else "No"
            )
        if len(shown) < len(own):
            table.add(f"Each of {count(len(own) - len(shown))} others", f"0 of {own[0].fits}", "No")
    return table


def importance(view: View) -> Table:
    titles = {"permutation": f"Rise in log loss ({view.show.level} CI)", "shap": "Mean absolute SHAP value"}
    methods = [method for method in titles if view.final.importance(view.final.explained[0], method)]
    table = Table(["Predictor", *map(titles.__getitem__, methods)])
    for model in view.final.explained:
        if len(view.question.models) > 1:
            table.add_heading(view.names.model(model))
        found = {(x.predictor, x.method): x for x in view.index.of_model("importance", model)}
        names = view.final.leading_predictors(model)
        for name in names[:40]:
            own = (found[name, method] for method in methods)
            cells = (with_interval(x.estimate, x.lower, x.upper, 4 if x.method == "permutation" else 3) for x in own)
            table.add(capital(view.names.column(name)), *cells)
        table.notes += [f"The 40 leading predictors of {view.names.the_model(model)} are shown."] * (len(names) > 40)
    return table
