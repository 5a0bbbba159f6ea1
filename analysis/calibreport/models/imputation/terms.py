"""The terms of each predictor's imputation model. They hold whatever the model that is to be fitted will look for."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from calibreport.core.arrays import BoolArray, FloatArray, IntArray
from calibreport.core.splines import knots_of, spline_columns
from calibreport.models.imputation.screening import ALWAYS_KEPT, Screen
from calibreport.models.training import Levels
from calibreport.results.equations import MISSING

Splines = Mapping[str, int | list[float]]
"""For some predictors, the number of knots or their positions."""

_DONORS_PER_GROUP, _MOST_PARTS = 30, 4


def gaps(levels: Levels, matrix: FloatArray) -> BoolArray:
    return np.isnan(matrix) | ((matrix == MISSING) & [categories is not None for categories in levels.values()])


def _knots(asked: int | list[float], observed: FloatArray) -> FloatArray:
    if not isinstance(asked, int):
        return np.array(asked, dtype=float)
    return knots_of(observed, asked)


def _products(first: FloatArray, second: FloatArray) -> FloatArray:
    return np.asarray((first[:, None] * second).reshape(-1, first.shape[1]))


def _divided(groups: IntArray, values: FloatArray, known: BoolArray, *, ordered: bool) -> IntArray:
    """Divides each group that has enough `known` rows: by the categories in `values` or by their quantiles."""
    parts = np.zeros(len(groups), dtype=np.intp)
    for group in np.unique(groups):
        rows = groups == group
        if (count := min(int(np.count_nonzero(rows & known)) // _DONORS_PER_GROUP, _MOST_PARTS)) > 1:
            cuts = np.unique(values[rows])
            if ordered and len(cuts) > count:
                cuts = np.quantile(values[rows], np.arange(1, count) / count)
            parts[rows] = cuts.searchsorted(values[rows])
    return groups * (parts.max() + 1) + parts


class Terms:
    """What all the chains of some training rows share.

    A coded matrix has a row of ones, then a block of rows for each predictor, and a column for each case.
    """

    def __init__(
        self,
        levels: Levels,
        matrix: FloatArray,
        outcome: IntArray | FloatArray,
        splines: Splines,
        interactions: Sequence[tuple[str, str]],
    ) -> None:
        self.levels, self.matrix = levels, matrix
        self.known = ~gaps(levels, matrix)
        self.sizes = [None if categories is None else len(categories) for categories in levels.values()]
        self._outcome = np.ascontiguousarray(outcome.reshape(len(matrix), -1).T, dtype=float)
        names, observed = list(levels), list(map(self.observed, range(len(levels))))
        self._pairs = [(names.index(first), names.index(second)) for first, second in interactions]
        self._knots = {j: _knots(splines[name], observed[j]) for j, name in enumerate(names) if name in splines}
        self._scales = [(values.mean(), values.std() or 1) if len(values) else (0, 1) for values in observed]
        widths = [len(self.coded(j, matrix[:1, j])) for j in range(len(names))]
        self.blocks = np.split(np.arange(1, 1 + sum(widths)), np.cumsum(widths)[:-1])
        self._rows: dict[int, IntArray] = {}

    def observed(self, column: int) -> FloatArray:
        return self.matrix[self.known[:, column], column]

    def coded(self, column: int, values: FloatArray) -> FloatArray:
        """A predictor's block: an indicator for each later category, or the standardised number and its spline."""
        if (size := self.sizes[column]) is not None:
            return (values == np.arange(min(size - 1, 1), size)[:, None]).astype(float)
        mean, spread = self._scales[column]
        standardised = np.where(np.isnan(values), 0, (values - mean) / spread)
        if column not in self._knots:
            return standardised[None]
        return spline_columns(standardised, (self._knots[column] - mean) / spread).T

    def all_coded(self, matrix: FloatArray) -> FloatArray:
        return np.vstack([np.ones(len(matrix)), *(self.coded(j, values) for j, values in enumerate(matrix.T))])

    @cached_property
    def _screen(self) -> Screen:
        coded = np.vstack([self.all_coded(self.matrix), self._outcome - self._outcome.mean(axis=1, keepdims=True)])
        for block, known in zip(self.blocks, self.known.T, strict=True):
            means = coded[block] @ known / max(np.count_nonzero(known), 1)
            coded[block] = (coded[block] - means[:, None]) * known
        return Screen(coded, self.blocks)

    def _related(self, column: int) -> list[int]:
        if len(self.blocks) - 1 <= ALWAYS_KEPT:
            return [j for j in range(len(self.blocks)) if j != column]
        interacting = sorted({j for pair in self._pairs for j in pair})
        return self._screen.related(column, len(self.observed(column)), interacting)

    def without_outcome(self, column: int, coded: FloatArray) -> FloatArray:
        """The design that imputes a `column` of rows whose outcome is to be predicted."""
        if column not in self._rows:
            self._rows[column] = np.concatenate([[0], *(self.blocks[j] for j in self._related(column))])
        return coded[self._rows[column]]

    def with_outcome(self, column: int, coded: FloatArray) -> FloatArray:
        """The design that imputes a `column` of the training rows.

        If X interacts with Z, then how X differs by the outcome depends on Z, so the outcome is multiplied by Z.
        """
        terms = [self.without_outcome(column, coded), self._outcome]
        for pair in self._pairs:
            factors = [self._outcome if j == column else coded[self.blocks[j]] for j in pair]
            terms.append(_products(*factors))
        return np.concatenate(terms)

    def groups(self, column: int, completed: FloatArray) -> IntArray | None:
        """The groups within which a `column` of the training rows finds its donors, if it has a spline or interacts.

        Such effects show in how a number's spread and skew differ by the outcome, which no mean can carry. So a group
        is alike in its outcome, in the predictors with which the number interacts, and in its follow-up.
        """
        partners = [first + second - column for first, second in self._pairs if column in (first, second)]
        if self.sizes[column] is not None or not (partners or column in self._knots):
            return None
        known, groups = self.known[:, column], self._outcome[0].astype(np.intp)
        for partner in partners:
            groups = _divided(groups, completed[:, partner], known, ordered=self.sizes[partner] is None)
        if len(self._outcome) > 1:  # The causes' indicators are followed by their cumulative hazards.
            groups = _divided(groups, self._outcome[len(self._outcome) // 2], known, ordered=True)
        return groups
