"""Makes one case of the rows that share an identifier, as in a REDCap export with a row for each visit."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from calibreport.core.arrays import BoolArray, FloatArray, IntArray
from calibreport.core.errors import StudyError
from calibreport.core.text import (
    MISSING_AMONG_NUMBERS,
    MISSING_EVERYWHERE,
    fold,
    fold_category,
    means_no,
)
from calibreport.data import numbers
from calibreport.data.columns import ColumnReader
from calibreport.data.dates import holds_dates, read_dates
from calibreport.data.table import Table, blank
from calibreport.results.preparation import Combined, Take

_EVENT_FREE = re.compile("(0:)?(alive|living)|censored|存活|生存")
_VALUE, _WORD, _CODE, _EMPTY = range(4)
"""What a cell may hold, the most telling first. A word such as "unknown" is missing only among numbers."""


def cases_of(table: Table, column: str) -> tuple[IntArray, BoolArray]:
    """Each row's case, numbered in order of appearance, and the rows that have no identifier and so stand alone."""
    reader = ColumnReader.of_all_rows(table)
    identifiers = reader.identifiers(column)
    cells = reader.cells(column)
    alone = (identifiers < 0) | cells.spread([fold(text) in MISSING_AMONG_NUMBERS for text in cells.texts], True)
    return pd.factorize(np.where(alone, -1 - np.arange(len(alone)), identifiers))[0], alone


def _meaning(text: str) -> object:
    """What two spellings of one value have in common."""
    number = numbers.parse(text, ".")
    return fold_category(text) if number is None else number


def _ranked(reader: ColumnReader, name: str) -> tuple[IntArray, IntArray]:
    """How telling each cell is, and a number that the cells with one value share."""
    column = reader.table.frame[name]
    if name in reader.table.unreadable or (column.dtype.kind in "biufM" and not reader.missing_codes(name)):
        values = pd.factorize(column)[0]
        return np.where(values < 0, _EMPTY, _VALUE), values
    cells = reader.cells(name)
    folded = list(map(fold, cells.texts))
    ranks = [
        _CODE if text in MISSING_EVERYWHERE else _WORD if text in MISSING_AMONG_NUMBERS else _VALUE for text in folded
    ]
    meanings = pd.factorize(np.array([_meaning(text) for text in cells.texts], dtype=object))[0]
    return np.where(blank(column), _EMPTY, cells.spread(ranks, _CODE)), cells.spread(meanings.tolist(), -1)


def _first_rows(cases: IntArray, ranks: IntArray, order: IntArray | None = None) -> IntArray:
    """For each case, the first of its rows that have the lowest rank: as they stand, or in this `order` of the rows."""
    n = len(cases)
    order = np.arange(n) if order is None else order
    best = np.full(cases.max() + 1, (_EMPTY + 1) * n)
    np.minimum.at(best, cases[order], ranks[order] * n + np.arange(n))
    return order[best % n]


def _heights(reader: ColumnReader, name: str) -> FloatArray | None:
    """Numbers or dates as they are, and of two answers 1 for yes or dead. None for any other column."""
    if holds_dates(reader, name):
        return read_dates(reader, name)
    values = reader.predictor(name, categorical=False)
    if not isinstance(values, pd.Categorical):
        return values
    values = reader.categories(name, MISSING_AMONG_NUMBERS)
    lower = [means_no(level) or bool(_EVENT_FREE.fullmatch(fold(level))) for level in values.categories]
    return np.array([*np.logical_not(lower), np.nan])[values.codes] if sorted(lower) == [False, True] else None


def has_highest(reader: ColumnReader, name: str) -> bool:
    return _heights(reader, name) is not None


def _order(reader: ColumnReader, name: str, take: Take) -> IntArray:
    """The rows, with those first whose value is preferred."""
    if take != "highest":
        return reader.rows if take == "first" else reader.rows[::-1]
    if (heights := _heights(reader, name)) is None:
        hint = "Sort each case's rows by time, and take the `last`."
        raise StudyError("data.take", f"{name!r} holds texts, of which none is the highest", hint)
    return np.argsort(-heights, kind="stable")


def _falls(reader: ColumnReader, name: str, cases: IntArray, last: IntArray) -> bool:
    """Whether several cases had a higher value before their `last` row."""
    if (heights := _heights(reader, name)) is None:
        return False
    return len(np.unique(cases[heights > heights[last][cases]])) > max(2, 0.01 * len(last))


def combine(table: Table, column: str, cases: IntArray, take: Mapping[str, Take]) -> tuple[Table, dict[str, BoolArray]]:
    """A row for each case, with one value of each column; and for each column, the cases whose rows differ in it.

    That value is the first, unless `take` says otherwise. A case has the place of its first row.
    """
    taken = {table.find(name, "data.take"): which for name, which in take.items()}
    reader = ColumnReader.of_all_rows(table)
    firsts = _first_rows(cases, np.zeros_like(cases))
    columns, percent_cells, conflicts, later, falling = {}, {}, {}, {}, []
    for name in table.columns:
        ranks, values = _ranked(reader, name)
        rows = _first_rows(cases, ranks, _order(reader, name, taken.get(name, "first")))
        columns[name] = table.frame[name].array.take(rows)
        if name in table.percent_cells:
            percent_cells[name] = table.percent_cells[name][rows]
        lacking = ranks[firsts] != _VALUE
        if name not in taken and lacking.mean() < 0.5 and (count := int((lacking & (ranks[rows] == _VALUE)).sum())):
            later[name] = count
        if taken.get(name) == "last" and _falls(reader, name, cases, rows):
            falling.append(name)
        differing = cases[(ranks == _VALUE) & (values != values[rows][cases])]
        if len(differing):
            conflicts[name] = np.bincount(differing, minlength=len(rows)) > 0
    places = table.places[firsts]
    counts = {name: int(differs.sum()) for name, differs in conflicts.items()}
    combined = Combined(column=column, rows=len(cases), conflicts=counts, taken=taken, later=later, falling=falling)
    return replace(
        table,
        frame=pd.DataFrame(columns, copy=False),
        places=places,
        percent_cells=percent_cells,
        uneven=places[cases[np.isin(table.places, table.uneven)]].tolist(),
        prepared=table.prepared.model_copy(update={"combined": combined}),
    ), conflicts


def combined_by(table: Table, name: str, take: Mapping[str, Take]) -> Table:
    """A study's table with a row for each case."""
    column = table.find(name, "data.combine_by")
    cases, alone = cases_of(table, column)
    if alone.any():
        found = f"it is missing in {alone.sum():,} of the rows (first at {table.place(int(alone.argmax()))})"
        raise table.error(column, found, "`data.combine_by` needs it in every row, to tell whose row that is.")
    return combine(table, column, cases, take)[0]
