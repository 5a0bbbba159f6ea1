"""The final equations, without anyone's extreme value and without a baseline that isolates anyone."""

import math
from typing import TypeVar

import numpy as np
from scipy.interpolate import PchipInterpolator

from calibreport.core.arrays import FloatArray
from calibreport.core.dataset import TERM, Dataset
from calibreport.core.rounding import above, below, is_shared, round_step, rounded_range
from calibreport.fitting.arms import FittedArm
from calibreport.models.formula import values_of
from calibreport.models.preprocess import Columns, levels_of
from calibreport.results import Results
from calibreport.results.equations import Equation, Input, Term, Values
from calibreport.results.modelling import PredictorCurve
from calibreport.sharing.baseline import shareable

AnyEquation = TypeVar("AnyEquation", bound=Equation)


def _rounded_input(given: Input, values: FloatArray) -> Input:
    """The input with a round range.

    In a small sample the outer centiles are all but the extremes, and are moved inwards to a round number.
    """
    spread = given.spread
    known = np.sort(values[~np.isnan(values)])
    if not spread or spread.two_valued or len(known) < 2 or known[0] == known[-1]:
        return given
    lowest, highest = rounded_range(known)
    update = {"lowest": lowest, "highest": highest}
    step = round_step((known[-1] - known[0]) / 25)
    if (spread.first_centile < known[1] or spread.first_centile == known[0]) and not is_shared(known[0], known):
        update["first_centile"] = min(above(spread.first_centile, step), spread.lower_quartile)
    if (spread.last_centile > known[-2] or spread.last_centile == known[-1]) and not is_shared(known[-1], known):
        update["last_centile"] = max(below(spread.last_centile, step), spread.upper_quartile)
    return given.model_copy(update={"spread": spread.model_copy(update=update)})


def _rounded_term(term: Term) -> Term:
    """The term with its reach, which is its most extreme row's value, raised to the next power of two."""
    if term.reach in (0, 1):
        return term
    return term.model_copy(update={"reach": 2.0 ** (math.floor(math.log2(term.reach)) + 1)})


def _rounded_terms(terms: list[Term]) -> list[Term]:
    return [_rounded_term(term) for term in terms]


def _rounded_equation(equation: AnyEquation, values: Values, several_horizons: bool) -> AnyEquation:
    inputs = [_rounded_input(given, values[given.name]) for given in equation.inputs]
    update: dict[str, object] = {"inputs": inputs, "terms": _rounded_terms(equation.terms)}
    if hazards := equation.hazards:
        hazards = shareable(hazards, np.array(equation.sums(values)), several_horizons)
        update["hazards"] = hazards.model_copy(update={"competing_terms": _rounded_terms(hazards.competing_terms)})
    return equation.model_copy(update=update)


def _between_centiles(curve: PredictorCurve, equations: list[Equation]) -> PredictorCurve:
    """A spline's curve, moved to an even grid between the centiles as they are stored."""
    if curve.kind != "spline":
        return curve
    inputs = next(equation.inputs for equation in equations if equation.model == curve.model)
    spread = next(given.spread for given in inputs if given.name == curve.predictor)
    grid = curve.series["value"]
    assert spread
    if (grid[0], grid[-1]) == (spread.first_centile, spread.last_centile):
        return curve
    moved = np.linspace(spread.first_centile, spread.last_centile, len(grid))
    series = {"value": moved.tolist()}
    for name in [name for name in curve.series if name != "value"]:
        logs = np.log(np.array(curve.series[name], dtype=float))
        known = np.isfinite(logs).all()
        series[name] = np.exp(PchipInterpolator(grid, logs)(moved)).tolist() if known else curve.series[name]
    return curve.model_copy(update={"series": series})


def with_round_equations(results: Results, dataset: Dataset, arms: list[FittedArm]) -> Results:
    def rounded(equation: AnyEquation) -> AnyEquation:
        final = next(arm.final for arm in arms if arm.arm.model == equation.model)
        assert final
        names = [TERM + given.name if given.expression else given.name for given in equation.inputs]
        features = dataset.features[names or list(dataset.features)[:1]].iloc[final.scored.split.train]
        levels = levels_of(features)
        values = values_of(levels, Columns(levels).transform(features))
        return _rounded_equation(equation, values, len(dataset.outcome.horizons) > 1)

    equations, by_class = list(map(rounded, results.equations)), list(map(rounded, results.class_equations))
    curves = [_between_centiles(curve, equations) for curve in results.predictor_curves]
    return results.model_copy(update={"equations": equations, "class_equations": by_class, "predictor_curves": curves})
