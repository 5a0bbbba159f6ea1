"""Multiple imputation by chained equations. An imputer holds its training rows, so it is never saved."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression, Ridge

from calibreport.core.arrays import BoolArray, FloatArray, IntArray, derive_seed
from calibreport.core.outcomes import Outcome
from calibreport.models.capabilities import Capabilities
from calibreport.models.training import Levels, Predictors
from calibreport.results.equations import MISSING

CYCLES, DONORS = 5, 5
_KEPT_CELLS = 20_000_000
"""Models that train on the same rows share their imputers, as far as this much memory lasts."""

Draw = Callable[[FloatArray, np.random.Generator], FloatArray]
"""From the coded other predictors of some rows, to a value for each."""


def gaps(levels: Levels, matrix: FloatArray) -> BoolArray:
    return np.isnan(matrix) | ((matrix == MISSING) & [categories is not None for categories in levels.values()])


def _matching(design: FloatArray, values: FloatArray) -> Draw:
    """Predictive mean matching: the value of one of the rows whose predictions are nearest."""
    model = Ridge(alpha=1e-3).fit(design, values)
    means = model.predict(design)
    order = np.argsort(means, kind="stable")
    means, values = means[order], values[order]

    def draw(rows: FloatArray, generator: np.random.Generator) -> FloatArray:
        wanted = model.predict(rows)
        # Among tied predictions, the search begins anywhere.
        start = generator.integers(means.searchsorted(wanted - 1e-9), means.searchsorted(wanted + 1e-9) + 1)
        width = min(2 * DONORS, len(means))
        near = (start - DONORS).clip(0, len(means) - width)[:, None] + np.arange(width)
        by_distance = np.argsort(np.abs(means[near] - wanted[:, None]), axis=1, kind="stable")
        row = np.arange(len(rows))
        donor = by_distance[row, generator.integers(min(DONORS, width), size=len(rows))]
        return values[near[row, donor]]

    return draw


def _multinomial(design: FloatArray, values: FloatArray) -> Draw:
    if len(np.unique(values)) == 1:
        return lambda rows, _: np.full(len(rows), values[0])
    model = LogisticRegression(C=10, tol=1e-3).fit(design, values)

    def draw(rows: FloatArray, generator: np.random.Generator) -> FloatArray:
        below = model.predict_proba(rows).cumsum(axis=1)[:, :-1]
        return np.asarray(model.classes_[(generator.random(len(rows))[:, None] > below).sum(axis=1)])

    return draw


class _CommonDraws:
    """Stands in for a generator, and gives all the rows of one draw the same random number."""

    def __init__(self, seed: int) -> None:
        self._generator = np.random.default_rng(seed)

    def random(self, size: int) -> FloatArray:
        return np.full(size, self._generator.random())

    def integers(self, low: Any, high: Any = None, size: int | None = None) -> IntArray:
        low, high = (np.zeros(size or 1), low) if high is None else (low, high)
        return np.asarray(low + self._generator.random() * (high - low), dtype=np.intp)

    def choice(self, values: FloatArray, size: int) -> FloatArray:
        return values[self.integers(len(values), size=size)]


class Imputer:
    """One chain. Each conditional model is fitted to a bootstrap sample, which carries its uncertainty.

    Given the `outcome`, it completes its training rows. Without, it can also `fill` rows that are to be predicted.
    """

    def __init__(self, levels: Levels, matrix: FloatArray, outcome: IntArray | FloatArray | None, seed: int) -> None:
        self._levels, self._matrix, self._seed = levels, matrix, seed
        self._sizes = [None if categories is None else len(categories) for categories in levels.values()]
        self._known = ~gaps(levels, matrix)
        observed = map(self._observed, range(len(levels)))
        self._scales = [(values.mean(), values.std() or 1) if len(values) else (0, 1) for values in observed]
        self._extra = np.ones((len(matrix), 1)) if outcome is None else outcome.reshape(len(matrix), -1)
        self._models: dict[int, Draw] = {}
        generator = np.random.default_rng(seed)
        self.completed = self._chain(
            matrix, self._extra, generator, lambda j, design: self._model(j, design, generator)
        )

    def _observed(self, column: int) -> FloatArray:
        return self._matrix[self._known[:, column], column]

    def _coded(self, column: int, values: FloatArray) -> FloatArray:
        if (size := self._sizes[column]) is not None:
            return (values[:, None] == np.arange(size)).astype(float)
        return np.nan_to_num((values[:, None] - self._scales[column][0]) / self._scales[column][1])

    def _model(self, column: int, design: FloatArray, generator: np.random.Generator) -> Draw:
        known = np.flatnonzero(self._known[:, column])
        rows = generator.choice(known, len(known))
        return (_matching if self._sizes[column] is None else _multinomial)(design[rows], self._matrix[rows, column])

    def _chain(
        self, matrix: FloatArray, extra: Any, generator: np.random.Generator, model: Callable[[int, FloatArray], Draw]
    ) -> FloatArray:
        """A column that no training row has stays missing."""
        matrix, missing = matrix.copy(), gaps(self._levels, matrix)
        columns = np.flatnonzero(missing.any(axis=0) & self._known.any(axis=0)).tolist()
        for j in columns:
            matrix[missing[:, j], j] = generator.choice(self._observed(j), missing[:, j].sum())
        blocks = [self._coded(j, values) for j, values in enumerate(matrix.T)]
        for j in columns * (CYCLES if len(columns) > 1 else 1):
            design = np.hstack([extra, *blocks[:j], *blocks[j + 1 :]])
            matrix[missing[:, j], j] = model(j, design)(design[missing[:, j]], generator)
            blocks[j] = self._coded(j, matrix[:, j])
        return matrix

    def _learned(self, column: int, _: FloatArray) -> Draw:
        """New rows may lack what no training row did, so each model is fitted when it is first needed."""
        if column not in self._models:
            blocks = [self._coded(j, values) for j, values in enumerate(self.completed.T) if j != column]
            generator = np.random.default_rng(derive_seed(self._seed, "model", column))
            self._models[column] = self._model(column, np.hstack([self._extra, *blocks]), generator)
        return self._models[column]

    def fill(self, matrix: FloatArray) -> FloatArray:
        generator = np.random.default_rng(derive_seed(self._seed, "fill"))
        return self._chain(matrix, np.ones((len(matrix), 1)), generator, self._learned)

    def fill_each(self, matrix: FloatArray) -> FloatArray:
        """Fills in each new row as it would be alone, whatever else the file holds."""
        patterns = np.unique(gaps(self._levels, matrix), axis=0, return_inverse=True)[1].ravel()
        filled = matrix.copy()
        for pattern in np.unique(patterns):
            rows = matrix[patterns == pattern]
            draws: Any = _CommonDraws(derive_seed(self._seed, "fill"))
            filled[patterns == pattern] = self._chain(rows, np.ones((len(rows), 1)), draws, self._learned)
        return filled


_kept: dict[tuple[str, int], Imputer] = {}


@dataclass(frozen=True)
class Imputation:
    """The first step of a learner. With a `count` of 0, it leaves missing values to the encoder."""

    count: int = 0
    seed: int = 0
    """The same for every model, so that they see the same imputations."""

    @property
    def takes(self) -> Capabilities:
        # The chains take the outcome as a number, which several classes are not.
        return Capabilities(("binary", "survival")) if self.count else Capabilities()

    def imputers(self, levels: Levels, matrix: FloatArray, outcome: IntArray | FloatArray | None) -> list[Imputer]:
        content = repr(levels).encode() + matrix.tobytes() + (b"" if outcome is None else outcome.tobytes())
        digest, imputers = hashlib.sha256(content).hexdigest(), []
        for number in range(self.count):
            seed = derive_seed(self.seed, "imputation", outcome is None, number)
            imputer = _kept.pop((digest, seed), None) or Imputer(levels, matrix, outcome, seed)
            _kept[digest, seed] = imputer  # Now it is the last to be forgotten.
            imputers.append(imputer)
        while sum(2 * imputer.completed.size for imputer in _kept.values()) > _KEPT_CELLS or len(_kept) > 500:
            del _kept[next(iter(_kept))]
        return imputers

    def complete(self, predictors: Predictors, outcome: Outcome) -> Predictors:
        """The training rows with their imputations, if anything is missing."""
        if not self.count or not gaps(predictors.levels, predictors.observed).any():
            return predictors
        imputers = self.imputers(predictors.levels, predictors.observed, outcome.for_imputation())
        return replace(predictors, imputations=tuple(imputer.completed for imputer in imputers))

    def for_new_rows(self, predictors: Predictors) -> Callable[[], list[Imputer]] | None:
        """What learns the imputers that never see an outcome. Most fits score complete rows, and never call it."""
        return partial(self.imputers, predictors.levels, predictors.observed, None) if self.count else None
