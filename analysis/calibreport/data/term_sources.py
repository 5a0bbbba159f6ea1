"""Reads the columns of a study's file that a derived column's term uses."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from calibreport.core.arrays import FloatArray
from calibreport.core.errors import StudyError
from calibreport.core.terms import Term, Tree
from calibreport.core.text import MISSING_AMONG_NUMBERS, fold
from calibreport.data.columns import ColumnReader, as_missing
from calibreport.data.dates import has_clock, holds_dates, read_dates
from calibreport.data.equations import values_of
from calibreport.data.presence import presence
from calibreport.data.table import Table
from calibreport.results.preparation import Holds

_NOTHING = re.compile("none|nil|alive|无|没有|存活")
_UNKNOWN = re.compile(r"\[?(unk|unknown|not known|don't know|\?|不详|不詳|未详|未知|不明|不清楚?|不知道)\]?")


@dataclass
class StudySources:
    """Reads the columns of one term, and stops at the first fault."""

    reader: ColumnReader
    key: str
    development: Table | None
    dates: dict[str, bool]
    """Each column that has been read as dates, and whether it has times of day."""

    def __len__(self) -> int:
        return len(self.reader.rows)

    def texts(self, name: str) -> pd.Categorical:
        return self.reader.categories(self.reader.table.find(name, self.key))

    def days(self, column: str) -> FloatArray:
        days = read_dates(self.reader, column)
        self.dates[column] = has_clock(days)
        return days

    def holds(self, column: str) -> Holds | None:
        """What a column holds, or None if it is empty."""
        if holds_dates(self.reader, column):
            return "dates"
        values = self.reader.predictor(column, False)
        if isinstance(values, pd.Categorical):
            return "text" if any(fold(level) not in MISSING_AMONG_NUMBERS for level in values.categories) else None
        return None if np.isnan(values).all() else "numbers"

    def _refuse_unknown(self, column: str) -> None:
        """A date that is unknown may be that of something that happened."""
        cells = self.reader.cells(column)
        for text in (text for text in cells.texts if _UNKNOWN.fullmatch(fold(text))):
            found = f"{text!r} ({self.reader.place(cells.first(text))}) leaves it open whether there is a date"
            hint = f"Give it, or use a column of yes and no. If there is none, add {as_missing(column, repr(text))}."
            raise self.reader.table.error(column, found, hint)

    def _refuse_nothing(self, column: str) -> None:
        """Among causes of death, "none" is no cause."""
        cells = self.reader.cells(column)
        words = [text for text in cells.texts if _NOTHING.fullmatch(fold(text))]
        if words and len(cells.texts) > 2:
            found = f"{words[0]!r} ({self.reader.place(cells.first(words[0]))}) would count as present"
            hint = f"If it means an empty cell, add {as_missing(column, repr(words[0]))}. Otherwise compare with it."
            raise self.reader.table.error(column, found, hint)

    def _is(self, column: str, tree: Tree) -> FloatArray:
        known = pd.DataFrame()
        if self.development and self.development.has(column):
            developed = self.development.find(column, self.key)
            known = pd.DataFrame({column: ColumnReader.of_all_rows(self.development).categories(developed)})
        inputs = pd.DataFrame({column: self.reader.categories(column)})
        return values_of(self.reader, inputs, Term("", tree), self.key, known)

    def leaf(self, tree: Tree) -> FloatArray:
        column = self.reader.table.find(tree[1], self.key)
        if tree[0] == "date":
            return self.days(column)
        if tree[0] == "present":
            if holds_dates(self.reader, column):
                self.days(column)
                self._refuse_unknown(column)
            else:
                self._refuse_nothing(column)
            return presence(self.reader, column)
        if tree[0] == "is":
            return self._is(column, tree)
        if holds_dates(self.reader, column):
            hint = "For the time between two dates, write days_between(from, to)."
            raise StudyError(self.key, f"{column!r} holds dates, but is used as a number", hint)
        return self.reader.measured(column)
