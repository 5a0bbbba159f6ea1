"""Whether a cell holds a value, for `present(column)`."""

import numpy as np
import pandas as pd

from calibreport.core.arrays import FloatArray
from calibreport.core.text import MISSING_AMONG_NUMBERS, fold
from calibreport.data.columns import ColumnReader
from calibreport.data.dates import holds_dates, read_dates

_MARKS = frozenset(word for word in MISSING_AMONG_NUMBERS if not any(map(str.isalpha, word)))
"""Dashes and the like, which are no entry even among texts."""


def holds_numbers(reader: ColumnReader, column: str) -> bool:
    """Whether some cells are numbers, and no codes that the file labels."""
    cells = reader.table.frame[column].dropna().unique()[:200]
    numeric = pd.to_numeric(pd.Series(cells, dtype=object), errors="coerce").notna().any()
    return bool(numeric) and not reader.table.value_labels.get(column)


def present_texts(reader: ColumnReader, column: str) -> FloatArray:
    texts = reader.categories(column)
    return np.array([*(fold(text) not in _MARKS for text in texts.categories), False], dtype=float)[texts.codes]


def presence(reader: ColumnReader, column: str) -> FloatArray:
    """1 for a value and 0 for none. A value that `valid` emptied is in doubt, and gives NaN.

    Words among dates or numbers are refused, since "alive" in place of a date of death is no death.
    """
    if holds_dates(reader, column):
        known = 1.0 - np.isnan(read_dates(reader, column))
    elif holds_numbers(reader, column):
        known = 1.0 - np.isnan(reader.measured(column))
    else:
        known = present_texts(reader, column)
    emptied = reader.table.out_of_range.get(column)
    return known if emptied is None else np.where(emptied[reader.rows], np.nan, known)
