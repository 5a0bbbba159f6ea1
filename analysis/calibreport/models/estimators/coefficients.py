"""Turns a linear classifier, which saw standardised numbers and indicators, into an equation on the data's scale."""

from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression

from calibreport.core.arrays import FloatArray
from calibreport.results.equations import ClassEquation, Equation, Factor, Input, Term


def _weights(classifier: Any, shift: float) -> tuple[FloatArray, float] | None:
    """The coefficients and the intercept. An SVM's own Platt scaling is linear too."""
    slope = 1.0
    if scaled := getattr(classifier, "calibrated_classifiers_", None):
        classifier, (sigmoid,) = scaled[0].estimator, scaled[0].calibrators
        slope = -sigmoid.a_
        shift -= sigmoid.b_
    if not hasattr(classifier, "coef_") or not hasattr(classifier, "intercept_"):
        return None
    return slope * np.ravel(classifier.coef_), slope * float(np.ravel(classifier.intercept_)[0]) + shift


def equation_of(classifier: Any, transformer: Any, shift: float, inputs: list[Input]) -> Equation | None:
    """None if the classifier has no coefficients. `transformer` is its preprocessing, which puts the numbers first."""
    linear = _weights(classifier, shift)
    return Equation.of(*_on_own_scale(*linear, transformer, inputs)) if linear else None


def class_equations_of(classifier: Any, transformer: Any, inputs: list[Input]) -> list[ClassEquation]:
    """Each class's sum, if the classifier is a multinomial logistic regression. All have every term."""
    if not isinstance(classifier, LogisticRegression):
        return []
    equations = []
    for position, weights, intercept in zip(classifier.classes_, classifier.coef_, classifier.intercept_, strict=True):
        constant, _, terms = _on_own_scale(weights, intercept, transformer, inputs)
        equations.append(ClassEquation(position=position, intercept=constant, inputs=inputs, terms=terms))
    return equations


def _on_own_scale(
    weights: FloatArray, intercept: float, transformer: Any, inputs: list[Input]
) -> tuple[float, list[Input], list[Term]]:
    steps, terms = transformer.named_transformers_, []
    numbers = [(given.name, given.spread) for given in inputs if given.spread]
    for at, (name, spread) in enumerate(numbers):
        scaler = steps["numbers"][-1]
        coefficient = weights[at] / scaler.scale_[at]
        reach = max(abs(spread.lowest), abs(spread.highest))
        terms.append(Term(factors=[Factor(predictor=name)], coefficient=coefficient, reach=reach))
        intercept -= coefficient * scaler.mean_[at]
    for at, given in enumerate(given for given in inputs if not given.spread):
        for code in steps["categories"].categories_[at]:
            if code < 0:
                factor = Factor(predictor=given.name, missing=True)
            else:
                factor = Factor(predictor=given.name, level=given.levels[int(code)])
            terms.append(Term(factors=[factor], coefficient=weights[len(terms)]))
    order = [given.name for given in inputs]
    terms.sort(key=lambda term: (order.index(term.predictors[0]), term.factors[0].missing))
    return intercept, inputs, terms


def pooled(equations: list[Equation], inputs: list[Input]) -> Equation:
    """One equation with the mean of each coefficient. A term that an equation lacks counts as 0 there."""
    terms: dict[str, Term] = {}
    for term in (term for equation in equations for term in equation.terms):
        total = term.coefficient / len(equations) + (terms[term.name].coefficient if term.name in terms else 0)
        terms[term.name] = term.model_copy(update={"coefficient": total})
    order = [given.name for given in inputs]
    intercept = float(np.mean([equation.intercept for equation in equations]))
    mean = Equation.of(intercept, inputs, sorted(terms.values(), key=lambda term: order.index(term.predictors[0])))
    return mean.model_copy(update={"scale": equations[0].scale})
