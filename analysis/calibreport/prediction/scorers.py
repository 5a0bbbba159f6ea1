"""Each kind of model's way from the columns of new rows to its uncalibrated scores."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import pandas as pd
from scipy.special import expit

from calibreport.core.arrays import FloatArray
from calibreport.core.scores import Scores
from calibreport.core.survival.published import cox_logits
from calibreport.core.terms import Term, Tree
from calibreport.core.text import fold
from calibreport.data.new_rows import NewRows, is_category
from calibreport.results.data_steps import EquationStep
from calibreport.results.equations import MISSING, Equation
from calibreport.results.intake import Column


class Scorer(Protocol):
    def read(self, rows: NewRows) -> Any:
        """An array or a DataFrame with an entry for every row. It tells `rows` which of them cannot be trusted."""

    def scores(self, values: Any) -> Scores:
        """The uncalibrated scores of the trusted entries of what `read` gave."""


def _as_the_study(column: Column) -> str:
    return "counts as a category of its own" if column.levels else "was taken to be the study's median"


def _imputed(_: Column) -> str:
    return "was imputed"


def _usual(column: Column) -> str:
    return f"was taken to be {column.usual!r}" if column.levels else _as_the_study(column)


def term_values(rows: NewRows, texts: Iterable[str]) -> pd.DataFrame:
    """The terms of a published equation, by their texts."""
    terms = [Term.parse(text, "") for text in texts]
    columns = {fold(column.name): column for column in rows.intake.inputs_of(terms)}
    inputs = rows.predictors(columns.values(), _usual)
    inputs = inputs.fillna({column.name: column.usual for column in columns.values() if column.fills})

    def leaf(tree: Tree) -> FloatArray:
        column = columns[fold(tree[1])]
        values = inputs[column.name]
        return is_category(values.array, column, tree[2]) if tree[0] == "is" else values.to_numpy(dtype=float)

    values = {term.text: term.evaluate(leaf, len(rows)) for term in terms}
    for text, column in values.items():
        rows.refuse(~np.isfinite(column) & rows.trusted, f"the term {text} has no finite value")
    return pd.DataFrame(values, index=inputs.index)


@dataclass(frozen=True)
class PublishedScorer:
    """A published equation or points score."""

    step: EquationStep
    horizon: float | None

    def read(self, rows: NewRows) -> FloatArray:
        """Totals are rounded as the study's were, so that a total on the edge of a band falls on the same side."""
        terms = term_values(rows, self.step.terms).to_numpy()
        known = np.where(rows.trusted[:, None], terms, 0)
        totals = np.round(self.step.intercept + known @ np.array(list(self.step.terms.values())), 12)
        if self.step.bands:
            lowest = self.step.bands[0][0]
            reason = f"points, below the lowest band of {lowest:g}"
            rows.refuse((totals < lowest) & rows.trusted, lambda row: f"the total is {totals[row]:g} {reason}")
        return totals

    def scores(self, values: FloatArray) -> Scores:
        if survival := dict(self.step.baseline_survival):
            return Scores(cox_logits(survival[self.horizon], values), "logit")
        if not self.step.bands:
            return Scores(values, "logit")
        lowest, risks = np.array(self.step.bands).T
        return Scores(risks[lowest.searchsorted(values, side="right") - 1], "probability")


@dataclass(frozen=True)
class EquationScorer:
    """A linear model, by its stored equation alone."""

    equation: Equation

    def read(self, rows: NewRows) -> pd.DataFrame:
        names = [given.name for given in self.equation.inputs]
        if any(given.expression for given in self.equation.inputs):
            return term_values(rows, names)
        described = {column.name: column for column in rows.intake.predictors}
        values = rows.predictors((described[name] for name in names), _as_the_study)
        for name in names if rows.intake.imputes else ():
            reason = f"{name} is missing, and imputing it needs the study's data (add --study)"
            rows.refuse(values[name].isna().to_numpy() & rows.trusted, reason)
        return values

    def scores(self, values: pd.DataFrame) -> Scores:
        coded = {"": np.zeros(len(values))}  # So that an equation with no predictor knows the number of rows.
        for given in self.equation.inputs:
            column = values[given.name]
            if not given.spread:
                column = column.astype(object).map(dict(zip(given.levels, range(len(given.levels)), strict=True)))
                column = column.astype(float).fillna(MISSING)
            coded[given.name] = column.to_numpy(dtype=float)
        logits = self.equation.logits(coded)
        return Scores(logits if self.equation.scale == "logit" else expit(logits), self.equation.scale)


@dataclass(frozen=True)
class RefittedScorer:
    """A model that was fitted again to the study's data, because it has no equation or needs its imputers."""

    columns: list[Column]
    """The predictors that decide its scores."""
    candidates: list[str]
    """Further ones, which selection dropped. They only help to impute the others, and may be absent."""
    scores: Callable[[pd.DataFrame], Scores]

    def read(self, rows: NewRows) -> pd.DataFrame:
        values = rows.predictors(self.columns, _imputed if rows.intake.imputes else _as_the_study)
        # A fault in a column that the model does not use costs no row its risk.
        apart = rows.apart()
        described = {column.name: column for column in rows.intake.predictors}
        for name in self.candidates:
            present = name in described and rows.has(name)
            values[name] = apart.predictors([described[name]], _imputed)[name] if present else np.nan
        return values
