"""From a table of predictors to a numeric matrix. Everything here is learned from training rows alone."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from calibreport.core.arrays import FloatArray
from calibreport.core.dataset import TERM
from calibreport.core.errors import listing
from calibreport.core.terms import Term, Tree
from calibreport.core.text import fold, fold_category, gaps_among
from calibreport.models.capabilities import Capabilities
from calibreport.models.training import Encoding, Levels, Predictors
from calibreport.results.equations import MISSING, UNKNOWN


def _term(text: str, table: pd.DataFrame, names: dict[str, str]) -> FloatArray:
    """A refitted equation's term, for new data."""

    def leaf(tree: Tree) -> FloatArray:
        if fold(tree[1]) not in names:
            raise ValueError(f"The data lack the predictor {tree[1]!r}.")
        column = table[names[fold(tree[1])]]
        if tree[0] == "column":
            return np.asarray(pd.to_numeric(column).to_numpy(dtype=float, na_value=np.nan))
        return np.where(column.isna(), np.nan, column.astype(object).map(fold_category) == fold_category(tree[2]))

    return Term.parse(text, "").evaluate(leaf, len(table))


class Columns(TransformerMixin, BaseEstimator):
    """Picks the predictors by name and numbers their categories, so that new data may be spelled like the study's.

    `levels` maps each predictor to its categories, or to None if it is numeric.
    """

    def __init__(self, levels: dict[str, list[str] | None]) -> None:
        self.levels = levels

    def fit(self, X: pd.DataFrame, y: object = None) -> Self:
        self.n_features_in_ = len(self.levels)
        return self

    def transform(self, X: pd.DataFrame) -> FloatArray:
        if not isinstance(X, pd.DataFrame):
            raise TypeError(f"Pass a DataFrame with the columns {listing(self.levels)}.")
        names = {fold(name): name for name in X.columns}
        if terms := [name for name in self.levels if name.startswith(TERM) and name not in X.columns]:
            X = X.assign(**{name: _term(name.removeprefix(TERM), X, names) for name in terms})
        if absent := [name for name in self.levels if name not in X.columns and fold(name) not in names]:
            raise ValueError(f"The data lack the predictors {listing(absent)}.")
        matrix = np.empty((len(X), len(self.levels)))
        for position, (name, levels) in enumerate(self.levels.items()):
            column = X[name if name in X.columns else names[fold(name)]]
            if levels is None:
                matrix[:, position] = pd.to_numeric(column).to_numpy(dtype=float, na_value=np.nan)
                continue
            known = dict.fromkeys(gaps_among(levels), MISSING)
            known |= {fold_category(level): code for code, level in enumerate(levels)}
            which, values = pd.factorize(column)  # A missing cell gets -1, and so the last code below.
            codes = np.array([*(known.get(fold_category(value), UNKNOWN) for value in values), MISSING])
            matrix[:, position] = codes[which]
        return matrix


@dataclass(frozen=True)
class Standardised(Encoding):
    transformers: list[ColumnTransformer]
    """The fitted one that gave each matrix."""


@dataclass(frozen=True)
class Preprocessing:
    """The usual encoder: numbers are filled in by their median and standardised, and categories become indicators.

    Missing is a category of its own. A category that training rows lack sets none of its predictor's indicators.
    """

    @property
    def takes(self) -> Capabilities:
        return Capabilities()

    def facts(self) -> dict[str, object]:
        return {}

    def encode(self, predictors: Predictors) -> Standardised:
        transformers = [self._transformer(predictors.levels) for _ in predictors.completed]
        pairs = zip(transformers, predictors.completed, strict=True)
        return Standardised(predictors, [step.fit_transform(matrix) for step, matrix in pairs], transformers)

    def _transformer(self, levels: Levels) -> ColumnTransformer:
        numeric = np.array([categories is None for categories in levels.values()])
        numbers = make_pipeline(SimpleImputer(strategy="median", keep_empty_features=True), StandardScaler())
        categories = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
        return ColumnTransformer([("numbers", numbers, numeric), ("categories", categories, ~numeric)])


def levels_of(features: pd.DataFrame) -> dict[str, list[str] | None]:
    return {
        str(name): list(column.cat.categories) if isinstance(column.dtype, pd.CategoricalDtype) else None
        for name, column in features.items()
    }
