"""One HTML file that works out the risk of one person, by the linear model that the paper is about."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from calibreport.core.terms import Term, Tree
from calibreport.core.text import fold, fold_category
from calibreport.report.names import capital
from calibreport.report.tables.layout import page_templates
from calibreport.report.view import View
from calibreport.results import NONE
from calibreport.results.equations import MISSING, Equation, Input
from calibreport.results.intake import Column, Eligibility, Intake
from calibreport.results.stored_models import StoredModels


@dataclass(frozen=True)
class Field:
    """One predictor on the form: a list if it has `options`, and otherwise a box for a number."""

    label: str
    column: Column
    options: list[tuple[float, str]]
    """Each with the number that the equation takes for it."""
    missing_codes: list[str]

    @property
    def span(self) -> str:
        """The development range, as one would type its ends."""
        unit, scale = ("%", 100) if self.column.percent else ("", 1)
        return " to ".join(f"{scale * end:.10g}{unit}".replace("-", "−") for end in self.column.range or ())


def _field(view: View, given: Input, intake: Intake) -> Field:
    column, name = next(one for one in intake.predictors if one.name == given.name), given.name
    values: dict[str, float] = {f"{code:.12g}": code for code in column.codes}
    values |= {level: given.levels.index(level) for level in column.levels}
    ordered = sorted(values, key=lambda value: view.names.place(name, value))
    options = [(values[value], view.names.level(name, value)) for value in ordered]
    if column.levels and column.fills and not intake.imputes:
        options.append((MISSING, "not recorded"))
    return Field(capital(view.names.column(name)), column, options, intake.missing.get(name, []))


def _terms(equation: Equation) -> list[tuple[float, list[tuple[int, int]]]]:
    """Each coefficient with its factors: a field's position, and a spline's column or a category's code."""
    positions = {one.name: at for at, one in enumerate(equation.inputs)}
    terms = []
    for term in equation.terms:
        factors = []
        for factor in term.factors:
            at = positions[factor.predictor]
            given = equation.inputs[at]
            category = MISSING if factor.level is None else given.levels.index(factor.level)
            factors.append((at, factor.bend if given.spread else category))
        terms.append((term.coefficient, factors))
    return terms


def _on_fields(tree: Tree, equation: Equation, fields: list[Field]) -> Tree:
    """A term with the positions of fields in place of names. Raises LookupError if the form does not ask for one."""
    if tree[0] == "number":
        return tree
    if tree[0] not in ("column", "is"):
        return tree[0], *(_on_fields(branch, equation, fields) for branch in tree[1:])
    at = {fold(one.name): at for at, one in enumerate(equation.inputs)}[fold(tree[1])]
    column, levels = fields[at].column, equation.inputs[at].levels
    if tree[0] == "is":
        codes: dict[str, float] = {fold_category(level): code for code, level in enumerate(levels)}
        codes |= {f"{code:.12g}": code for code in column.codes}
        return "==", ("column", at), ("number", codes[fold_category(column.labels.get(tree[2], tree[2]))])
    if levels:
        raise LookupError(tree[1])
    return "column", at


def _checkable(rule: Eligibility, equation: Equation, fields: list[Field]) -> Tree | None:
    try:
        return _on_fields(Term.parse(rule.where, "include").tree, equation, fields)
    except LookupError:
        return None


def calculator(view: View, title: str, folders: list[Path]) -> str:
    """Nothing, unless the paper's model has an equation that gives risks. Its script gets none of the user's text."""
    stored = StoredModels.of(view.every)
    arm, equation = stored.default, stored.equation(stored.default.model, None)
    margin = arm.model in stored.without_risks
    if not equation or not equation.inputs or equation.inputs[0].expression or (margin and arm.calibrator == NONE):
        return ""
    saved, intake = stored.calibrator(arm, None), stored.intake
    fields = [_field(view, given, intake) for given in equation.inputs]
    model: dict[str, Any] = {
        "intercept": equation.intercept,
        "terms": _terms(equation),
        "fields": [
            {"categories": not given.spread, "knots": given.knots}
            | {"range": field.column.range, "limits": field.column.limits, "percent": field.column.percent}
            for given, field in zip(equation.inputs, fields, strict=True)
        ],
        "rules": [_checkable(rule, equation, fields) for rule in intake.rules],
        "detectionLimit": intake.detection_limit,
        "scale": equation.scale,
        "margin": margin,
        "calibrator": saved.kind if saved else NONE,
        "state": saved.state if saved else {},
    }
    page = page_templates(tuple(folders)).get_template("calculator.html.j2")
    return page.render(r=view, title=title, arm=arm, saved=saved, fields=fields, intake=intake, model=json.dumps(model))
