"""Works out one derived column. A study's file and new rows differ only in how they read its sources."""

from collections.abc import Collection
from typing import NamedTuple, Protocol

import numpy as np
import pandas as pd

from calibreport.core.arrays import BoolArray, FloatArray
from calibreport.core.terms import Tree, nodes
from calibreport.core.text import fold, fold_category
from calibreport.data.dates import as_column
from calibreport.results.preparation import Derived, Holds

_AGREEMENT = 0.01
"""A file's own value agrees with the derived one within this share of it, or within its own rounding."""


class Sources(Protocol):
    def __len__(self) -> int: ...

    def leaf(self, tree: Tree) -> FloatArray:
        """The values of one use of a column, with NaN for missing."""

    def texts(self, name: str) -> pd.Categorical: ...


class Worked(NamedTuple):
    values: pd.Series
    """Numbers, categories, or dates as days."""
    broken: BoolArray
    """The rows in which the term has no finite value, though it lacks none."""

    def column(self, holds: Holds) -> pd.Series:
        """The cells for a table."""
        if holds == "dates":
            return as_column(self.values.to_numpy())
        return self.values.astype("category") if holds == "text" else self.values


def work_out(derived: Derived, sources: Sources, clocked: Collection[str]) -> Worked:
    """`clocked` are the columns whose dates have times of day."""
    term, n = derived.parsed, len(sources)
    if derived.holds != "text":
        with_clock = set(map(fold, clocked))
        values, broken = term.derive(sources.leaf, lambda name: fold(name) in with_clock, n)
        return Worked(pd.Series(values + 0.0), broken)
    texts = pd.Series(np.full(n, np.nan, dtype=object), dtype=object)
    for sign, *rest in nodes(term.tree):
        if sign != "first":
            texts = texts.where(
                texts.notna(), rest[0] if sign == "text" else np.asarray(sources.texts(rest[0]), object)
            )
    return Worked(texts, np.zeros(n, dtype=bool))


def own_values(derived: Derived, sources: Sources) -> pd.Series:
    """The values of a file's own column that has a derived column's name."""
    if derived.holds == "text":
        return pd.Series(np.asarray(sources.texts(derived.name), dtype=object), dtype=object)
    return pd.Series(sources.leaf(("date" if derived.holds == "dates" else "column", derived.name)))


def disagree(own: pd.Series, worked: pd.Series, holds: Holds) -> BoolArray:
    """The rows in which a file's own value and the derived one are both known, and differ by more than rounding."""
    both = (own.notna() & worked.notna()).to_numpy(dtype=bool)
    if holds == "text":
        return np.asarray(both & (own.map(fold_category) != worked.map(fold_category)))
    given, made = own.to_numpy(dtype=float), worked.to_numpy(dtype=float)
    if holds == "dates":
        return np.asarray(both & (np.floor(given) != np.floor(made)))
    # An age in whole years is cut off, not rounded, so all of the last digit is allowed for.
    step = np.select([np.round(given, digits) == given for digits in range(3)], [1, 0.1, 0.01], 0)
    step = np.where(np.abs(given) < 10 * step, step / 2, step)
    return np.asarray(both & (np.abs(given - made) >= np.maximum(step, _AGREEMENT * np.abs(made))) & (given != made))
