"""The encoder of a regression: splines, categories and interactions. All are learned from training rows alone."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from calibreport.core.arrays import BoolArray, FloatArray
from calibreport.core.dataset import TERM
from calibreport.core.splines import knots_of
from calibreport.models.capabilities import Capabilities
from calibreport.models.training import Encoding, Levels, Predictors
from calibreport.results.equations import MISSING, Factor, Input, Spread, Term, Values, design_of


def values_of(levels: Levels, matrix: FloatArray) -> Values:
    """A matrix's columns, by the names that an equation gives them."""
    return {name.removeprefix(TERM): column for name, column in zip(levels, matrix.T, strict=True)}


def _spread(observed: FloatArray) -> Spread:
    points = np.quantile(observed, [0, 0.01, 0.25, 0.5, 0.75, 0.99, 1]) if len(observed) else np.zeros(7)
    distinct = np.unique(observed)
    step = 0 if (distinct % 1).any() else math.gcd(*map(int, distinct))
    return Spread.model_validate(dict(zip(Spread.model_fields, [*points, len(distinct) == 2, step], strict=True)))


@dataclass(frozen=True)
class Design(Encoding):
    """Each matrix has a column for each of the `terms`."""

    inputs: list[Input]
    terms: list[Term]
    straightened: list[str]
    """The predictors that had too few distinct knots for their spline."""

    def observed(self, rows: BoolArray | slice = slice(None)) -> BoolArray | None:
        """Which cells of a matrix's `rows` were not filled in, or None if there were no gaps."""
        known = {}
        for given, column in zip(self.inputs, self.predictors.observed[rows].T, strict=True):
            # Without imputation, a missing category is one of its own.
            gaps = np.isnan(column) if given.spread else (column == MISSING) & bool(self.predictors.imputations)
            known[given.name] = ~gaps
        if all(column.all() for column in known.values()) or not self.terms:
            return None
        return np.column_stack([np.all([known[name] for name in term.predictors], axis=0) for term in self.terms])


@dataclass(frozen=True)
class Formula:
    splines: dict[str, int | list[float]] = field(default_factory=dict)
    """The number of knots, or their positions."""
    interactions: list[tuple[str, str]] = field(default_factory=list)
    reference: dict[str, str] = field(default_factory=dict)

    @property
    def takes(self) -> Capabilities:
        return Capabilities()

    def _category(self, name: str, levels: list[str], column: FloatArray) -> Input:
        counts = np.bincount(column[column >= 0].astype(int), minlength=len(levels))
        unseen = [level for level, count in zip(levels, counts, strict=True) if not count]
        asked = self.reference.get(name)
        reference = levels[counts.argmax()] if asked is None or asked in unseen else asked
        return Input(name=name, levels=levels, unseen=unseen, reference=reference)

    def _number(self, name: str, column: FloatArray) -> Input:
        observed = column[~np.isnan(column)]
        knots = self.splines.get(name, [])
        if isinstance(knots, int):
            knots = knots_of(observed, knots).tolist()
        return Input(
            name=name.removeprefix(TERM),
            spread=_spread(observed),
            knots=knots if len(knots) > 2 else [],
            expression=name.startswith(TERM),
        )

    def inputs(self, levels: Levels, observed: FloatArray) -> list[Input]:
        """Each predictor's spread, knots and categories, from its values before any is imputed."""
        return [
            self._number(name, column) if categories is None else self._category(name, categories, column)
            for (name, categories), column in zip(levels.items(), observed.T, strict=True)
        ]

    def terms(self, inputs: list[Input], values: Values) -> list[Term]:
        """A term for each column of each predictor. An interaction multiplies all the columns of its two."""
        factors = {given.name: list(_factors(given, values[given.name])) for given in inputs}
        terms = [Term(factors=[factor]) for columns in factors.values() for factor in columns]
        for first, second in self.interactions:
            pairs = itertools.product(factors.get(first, []), factors.get(second, []))
            terms += (Term(factors=list(pair)) for pair in pairs)
        return terms

    def encode(self, predictors: Predictors) -> Design:
        inputs = self.inputs(predictors.levels, predictors.observed)
        completed = [values_of(predictors.levels, matrix) for matrix in predictors.completed]
        terms = self.terms(inputs, completed[0])
        straightened = [given.name for given in inputs if given.name in self.splines and not given.knots]
        return Design(
            predictors, [design_of(inputs, terms, values) for values in completed], inputs, terms, straightened
        )

    def facts(self) -> dict[str, object]:
        return {"splines": self.splines, "interactions": self.interactions}


def _factors(given: Input, column: FloatArray) -> Iterator[Factor]:
    name = given.name
    if given.spread:
        yield Factor(predictor=name)
        yield from (Factor(predictor=name, bend=bend) for bend in range(1, len(given.knots) - 1))
    else:
        yield from (Factor(predictor=name, level=level) for level in given.seen if level != given.reference)
        if (column == MISSING).any():
            yield Factor(predictor=name, missing=True)
