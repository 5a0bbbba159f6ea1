"""The odds ratios of a penalised model, which follow from its equation and have no intervals."""

import math
from collections.abc import Iterator

import numpy as np

from calibreport.results.equations import MISSING, ClassEquation, Equation, Input
from calibreport.results.modelling import OddsRatio, Value


def against(equation: ClassEquation, reference: ClassEquation) -> ClassEquation:
    """The log odds of one class against another."""
    pairs = zip(equation.terms, reference.terms, strict=True)
    terms = [own.model_copy(update={"coefficient": own.coefficient - other.coefficient}) for own, other in pairs]
    return equation.model_copy(update={"intercept": equation.intercept - reference.intercept, "terms": terms})


def _comparisons(equation: Equation, given: Input) -> Iterator[tuple[Value, Value | None, list[float]]]:
    """The two values of each of a predictor's ratios, and their codes."""
    if spread := given.spread:
        start, end = (spread.lowest, spread.highest) if spread.two_valued else (spread.median, spread.median + 1)
        yield start, end, [start, end]
        return
    for level in (level for level in given.seen if level != given.reference):
        yield given.reference, level, [given.usual, given.levels.index(level)]
    if any(factor.missing and factor.predictor == given.name for term in equation.terms for factor in term.factors):
        yield given.reference, None, [given.usual, MISSING]


def ratios_of(equation: Equation) -> Iterator[OddsRatio]:
    """A number's ratio is for one unit."""
    for given in equation.inputs:
        per_unit = bool(given.spread and not given.spread.two_valued)
        for start, end, codes in _comparisons(equation, given):
            (change,) = np.diff(equation.varying(given.name, np.array(codes, dtype=float))).clip(-700, 700)
            keys = {"model": equation.model, "predictor": given.name, "from": start, "to": end, "per_unit": per_unit}
            yield OddsRatio.model_validate(keys | {"estimate": math.exp(change)})


def strength(equation: Equation, ratio: OddsRatio) -> float:
    """The size of the log ratio: between the quartiles for a number, and otherwise between the two categories."""
    size = abs(math.log(ratio.estimate or 1))
    spread = next(given.spread for given in equation.inputs if given.name == ratio.predictor)
    if not (spread and ratio.per_unit and isinstance(ratio.to, float) and isinstance(ratio.from_, float)):
        return size
    span = spread.upper_quartile - spread.lower_quartile or (spread.last_centile - spread.first_centile) / 4
    return size * span / (ratio.to - ratio.from_)
