"""Tables of the fitted models themselves."""

import itertools
import math

from calibreport.report.formulas import as_printed
from calibreport.report.names import capital
from calibreport.report.numbers import ABSENT, NBSP, count, fixed, p_value, percent, with_interval
from calibreport.report.tables.table import Table
from calibreport.report.view import View
from calibreport.results.equations import Equation, Factor
from calibreport.results.modelling import Coefficient, OddsRatio
from calibreport.results.notes import NoteCode

_ROUNDING = 0.001
"""The most by which the printed coefficients together can move the log odds, within the range of the data."""
_MOST_PREDICTORS = 40
"""The predictors that a table of selection or importance lists one by one."""
_SAID_ELSEWHERE = ("firth", "selected", "penalised")
"""The notes that hold for a whole equation."""


def _digits(ratio: OddsRatio) -> int:
    """A ratio near 1, as that for a small unit is, gets the digits to show its interval."""
    width = (ratio.upper or 1) - (ratio.lower or 0)
    smallest = min(filter(None, (ratio.estimate, ratio.lower)), default=1)
    return min(max(2, 1 - math.floor(math.log10(max(min(width, smallest), 1e-6)))), 5)


def _marks(table: Table, ratio: OddsRatio, code: NoteCode) -> str:
    return "".join(table.mark(str(note)) for note in ratio.notes if note.code == code)


def _inferred(view: View, table: Table, ratio: OddsRatio, first: bool) -> list[str]:
    """The cells of a ratio with its interval, of its test and, in a predictor's `first` row, of the joint test."""
    cell = with_interval(ratio.estimate, ratio.lower, ratio.upper, _digits(ratio)) + _marks(table, ratio, "one_cluster")
    if ratio.estimate is None:
        unbounded = ", or no finite estimate exists" if view.index.horizon else ""
        cell += table.mark(f"Not estimable: other predictors determine this category{unbounded}.")
    joint = p_value(ratio.joint_p_value) + _marks(table, ratio, "few_clusters") if first else ""
    return [cell, p_value(ratio.p_value), joint]


def odds_ratios(view: View, model: str, cause: str = "event") -> Table:
    """A regression's odds ratios, or a Cox model's hazard ratios for one cause.

    After selection, the selected model's estimates stand before what the model with all candidates gives.
    """
    source, of = view.steps.final_fits[model].ratios_from, view.final.ratio_of(model)
    kept = {record.predictor: record for record in view.index.of_model("selection", model)}
    counted = source != "final" and any(record.fits > 1 for record in kept.values())
    header = ["Predictor", "Comparison"]
    if counted:
        header.append("Fits that kept it")
    if source != "final":
        header.append(f"Selected model: {of} ratio")
    if source != "selected":
        title = capital(of) if source == "final" else f"All candidates: {of}"
        header += [f"{title} ratio ({view.show.level} CI)", "P", "Joint P"]
    table = Table(header, text_columns=2)
    for name, ratios in itertools.groupby(view.final.ratios(model, cause), lambda ratio: ratio.predictor):
        for row, ratio in enumerate(ratios):
            contrast = capital(view.names.contrast(ratio)) + _marks(table, ratio, "tied_quartiles")
            cells = [capital(view.names.column(name)) if row == 0 else "", contrast]
            if counted:
                cells.append(f"{kept[name].selected} of {kept[name].fits}" if row == 0 else "")
            if source != "final":
                cells.append(fixed(ratio.selected_estimate, _digits(ratio)) if kept[name].final else "Not kept")
            if source != "selected":
                cells += _inferred(view, table, ratio, row == 0)
            table.add(*cells)
    return table


def _factor(view: View, equation: Equation, factor: Factor) -> str:
    if equation.inputs[0].expression:
        return as_printed(factor.predictor)
    name = capital(view.names.column(factor.predictor)) + "′" * factor.bend
    given = next(given for given in equation.inputs if given.name == factor.predictor)
    if given.spread and (codes := view.names.codes(given.name)):
        return f"{name} ({'; '.join(f'{code} for {label}' for code, label in codes.items())})"
    categorical = factor.missing or factor.level is not None
    return f"{name}: {view.names.value(factor.predictor, factor.level)}" if categorical else name


def _limits(coefficient: Coefficient, digits: int) -> str:
    if coefficient.lower is None:
        return ABSENT
    return f"{fixed(coefficient.lower, digits)}{NBSP}to{NBSP}{fixed(coefficient.upper, digits)}"


def _dropped_term(view: View, term: str) -> str:
    """A term such as "sex=male", with its column's label."""
    column, sign, level = term.partition("=")
    return view.names.column(column) + sign + level


def equation(view: View, model: str, cause: str = "event") -> Table:
    """A model's coefficients, each with the digits that the range of its term needs."""
    fitted = view.index.equation(model)
    assert fitted
    inferred = model in view.steps.final_fits and view.steps.final_fits[model].ratios_from == "final"
    coefficients = view.index.of_model("coefficients", model)
    by_term = {record.term: record for record in coefficients if record.cause in ("", cause)}
    rows = [("Intercept", by_term["intercept"], 1.0)]
    for term in fitted.hazards.competing_terms if fitted.hazards and cause != "event" else fitted.terms:
        if term.coefficient:
            title = " × ".join(_factor(view, fitted, factor) for factor in term.factors)
            rows.append((title, by_term[term.name], term.reach))

    header = ["Term", "Coefficient"]
    if inferred:
        header += ["SE", f"{view.show.level} CI"]
    table = Table(header)
    for title, record, reach in rows:
        digits = max(math.ceil(math.log10(max(reach, 1e-3) * len(rows) / 2 / _ROUNDING)), 2)
        estimate = fixed(record.estimate, digits)
        if notes := [str(note) for note in record.notes if note.code not in _SAID_ELSEWHERE]:
            estimate += table.mark(" ".join(notes))
        if inferred:
            table.add(title, estimate, fixed(record.se, digits - 1), _limits(record, digits - 1))
        else:
            table.add(title, estimate)
    if dropped := [_dropped_term(view, term) for term, record in by_term.items() if record.estimate is None]:
        table.notes.append(f"These terms were dropped, because the others determine them: {', '.join(dropped)}.")
    return table


def missing_values(view: View) -> Table:
    """The predictors that were imputed, the most incomplete first."""
    step = view.steps.predictors
    assert step
    table = Table(["Predictor", "Imputed by", "Missing"], text_columns=2)
    incomplete = [column for column in step.columns if column.missing]
    for column in sorted(incomplete, key=lambda column: -column.missing):
        method = "Predictive mean matching" if column.levels is None else "Multinomial regression"
        missing = f"{count(column.missing)} ({percent(column.missing / step.n)})"
        table.add(capital(view.names.column(column.name)), method, missing)
    table.add("Any predictor", "", f"{count(step.incomplete_rows)} ({percent(step.incomplete_rows / step.n)})")
    return table


def selection(view: View) -> Table:
    """How often each predictor was kept. Of very many candidates, those that were never kept share one row."""
    table = Table(["Predictor", "Fits that kept it", "In the final model"])
    models = [model for model in view.question.models if view.index.of_model("selection", model)]
    for model in models:
        if len(view.question.models) > 1:
            table.add_heading(view.names.model(model))
        candidates = sorted(
            view.index.of_model("selection", model), key=lambda record: (-record.selected, not record.final)
        )
        shown = (
            candidates
            if len(candidates) <= _MOST_PREDICTORS
            else [record for record in candidates if record.selected or record.final]
        )
        for record in shown:
            table.add(
                capital(view.names.column(record.predictor)),
                f"{record.selected} of {record.fits}",
                "Yes" if record.final else "No",
            )
        if len(shown) < len(candidates):
            table.add(f"Each of {count(len(candidates) - len(shown))} others", f"0 of {candidates[0].fits}", "No")
    return table


def importance(view: View) -> Table:
    """The leading predictors of each model that was explained."""
    titles = {"permutation": f"Rise in log loss ({view.show.level} CI)", "shap": "Mean absolute SHAP value"}
    digits = {"permutation": 4, "shap": 3}
    methods = [method for method in titles if view.final.importance(view.final.explained[0], method)]
    table = Table(["Predictor", *(titles[method] for method in methods)])
    for model in view.final.explained:
        if len(view.question.models) > 1:
            table.add_heading(view.names.model(model))
        records = {(record.predictor, record.method): record for record in view.index.of_model("importance", model)}
        predictors = view.final.leading_predictors(model)
        for name in predictors[:_MOST_PREDICTORS]:
            row = [records[name, method] for method in methods]
            cells = [
                with_interval(record.estimate, record.lower, record.upper, digits[record.method]) for record in row
            ]
            table.add(capital(view.names.column(name)), *cells)
        if len(predictors) > _MOST_PREDICTORS:
            table.notes.append(f"The {_MOST_PREDICTORS} leading predictors of {view.names.the_model(model)} are shown.")
    return table
