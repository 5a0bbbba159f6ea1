"""One HTML file that works out the risk of one person, by the equation that the paper is about."""

from pathlib import Path
from typing import Any

from calibreport.core.bounds import CLIP
from calibreport.core.text import MISSING_AMONG_NUMBERS
from calibreport.report.pages.form import Form, fitted_fields, published_fields, rule_in_words
from calibreport.report.pages.words import for_script, labels_under, speaker
from calibreport.report.tables.markup import page_templates
from calibreport.report.view import View
from calibreport.results import NONE
from calibreport.results.data_steps import EquationStep
from calibreport.results.equations import Equation
from calibreport.results.intake import Intake
from calibreport.results.stored_models import StoredModels


def _published(view: View, step: EquationStep, intake: Intake) -> tuple[Form, dict[str, Any]]:
    form = Form(published_fields(view.names, step.terms, intake), intake)
    terms = [(weight, [form.term(text)]) for text, weight in step.terms.items()]
    model = {"intercept": step.intercept, "terms": terms, "published": True, "bands": step.bands}
    return form, model | {"baselineSurvival": dict(step.baseline_survival).get(None)}


def _fitted(view: View, equation: Equation, intake: Intake) -> tuple[Form, dict[str, Any]]:
    if any(given.expression for given in equation.inputs):
        form = Form(published_fields(view.names, (given.name for given in equation.inputs), intake), intake)
    else:
        form = Form(fitted_fields(view.names, equation, intake), intake)
    terms = [(term.coefficient, [form.factor(factor, equation) for factor in term.factors]) for term in equation.terms]
    return form, {"intercept": equation.intercept, "terms": terms, "published": False, "bands": []}


def calculator(view: View, title: str, folders: list[Path]) -> str:
    """The page, or nothing unless the paper's model has an equation for the risk of one event with no horizon."""
    stored = StoredModels.of(view.index.all_horizons)
    arm = stored.default
    intake = stored.intake
    margin = arm.model in stored.without_risks
    if stored.horizons != [None] or (margin and arm.calibrator == NONE):
        return ""
    published = next((step for step in view.index.all_horizons.steps_of(EquationStep) if step.name == arm.model), None)
    if published:
        form, model = _published(view, published, intake)
    elif equation := stored.equation(arm.model, None):
        form, model = _fitted(view, equation, intake)
    else:
        return ""
    if not form.fields:
        return ""
    by_set = [calibrator for calibrator in stored.calibrators if calibrator.arm == arm]
    saved = by_set[0] if by_set else None
    model |= {
        "fields": [field.for_script for field in form.fields],
        "rules": [form.rule(rule.where) for rule in intake.rules],
        # A lone dash or point is more likely to be the start of a number.
        "missingWords": sorted(word for word in MISSING_AMONG_NUMBERS if any(map(str.isalpha, word))),
        "detectionLimit": intake.detection_limit,
        "decimalComma": intake.decimal == ",",
        "points": bool(published and published.method == "points"),
        "margin": margin,
        "clip": CLIP,
        "calibrator": saved.kind if saved else NONE,
        "scale": saved.settings.get("scale", "probability") if saved else None,
        "states": [calibrator.state for calibrator in by_set],
    }
    page = page_templates(tuple(folders)).get_template("calculator.html.j2")
    return page.render(
        say=speaker(view.words, "pages.calculator"),
        lang=view.words("document.lang"),
        names=view.names,
        title=title,
        arm=arm,
        stage=("calibrated" if margin else "recalibrated") if saved else "plain",
        sets=[calibrator.set for calibrator in by_set] if len(by_set) > 1 else [],
        fields=form.fields,
        intake=intake,
        rules=[(rule_in_words(rule.where, view.names, intake), rule.otherwise) for rule in intake.rules],
        model=for_script(model),
        messages=for_script(labels_under(view.words, "pages.calculator.messages")),
    )
