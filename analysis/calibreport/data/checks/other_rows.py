"""Finds a case that is spread over several rows, of which only one holds the outcome."""

import numpy as np

from calibreport.core.errors import StudyError
from calibreport.data.checks.left_out import Loss, meaning_it
from calibreport.data.columns import ColumnReader
from calibreport.data.table import Table, blank

_FEWEST_CASES = 20
_MOST_COLUMNS = 30
"""An identifier stands among the first columns, unless the study names it."""


def _only_in_lost(table: Table, loss: Loss) -> bool:
    """Whether some column is filled in the rows with no outcome, and next to never in the others."""
    for name in table.columns:
        empty = blank(table.frame[name])[loss.rows]
        if empty[~loss.lost].mean() >= 0.95 and empty[loss.lost].mean() <= 0.5:
            return True
    return False


def _joins(table: Table, loss: Loss, name: str) -> bool:
    """Whether the column ties most rows that have an outcome to rows that lack one, as an identifier would."""
    codes = ColumnReader(table, loss.rows).identifiers(name)
    kept, lost = codes[~loss.lost], codes[loss.lost]
    cases = np.unique(kept[kept >= 0])
    if len(cases) < max(_FEWEST_CASES, len(kept) / 5) or np.isin(cases, lost).mean() < 0.8:
        return False
    if len(cases) >= 0.98 * len(kept):
        return True
    # The rows of one case follow each other, or else come round in turn. Those of one age do neither.
    together = np.count_nonzero(np.diff(codes)) < 1.05 * len(np.unique(codes))
    evenly = np.bincount(kept[kept >= 0])[cases].var() < 0.25 * (len(kept) / len(cases) - 1)
    return bool(together or evenly) and _only_in_lost(table, loss)


def case_key(table: Table, loss: Loss, cluster: str | None = None) -> str | None:
    """The column, if any, by which the rows that have no outcome belong to the cases that do. `loss` has those rows."""
    if loss.lost.sum() < _FEWEST_CASES or loss.lost.all() or loss.lost.mean() < 0.1:
        return None
    names = dict.fromkeys([*([cluster] if cluster else []), *table.columns[:_MOST_COLUMNS]])
    return next((name for name in names if name not in table.unreadable and _joins(table, loss, name)), None)


def check_one_row_a_case(table: Table, loss: Loss, cluster: str | None) -> None:
    if name := case_key(table, loss, cluster):
        found = (
            f"{loss.lost.sum():,} rows have no outcome, but share their {name!r} with rows that have one. So a "
            "case seems to be spread over several rows, and its predictors would come from the row of its outcome"
        )
        hint = (
            f"Add `combine_by: {name}` under `data`, which takes each column's first value for each case. If the "
            f"rows with an outcome are all that you want, say so: {meaning_it(loss.columns[0])}."
        )
        raise StudyError("data", found, hint)
