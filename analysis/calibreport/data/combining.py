"""Makes one case of the rows that share an identifier, as in a REDCap export with a row for each visit."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from calibreport.core.arrays import BoolArray, IntArray
from calibreport.core.text import (
    MISSING_AMONG_NUMBERS,
    MISSING_EVERYWHERE,
    fold,
    fold_category,
    is_no_and_yes,
    means_no,
)
from calibreport.data import numbers
from calibreport.data.columns import ColumnReader
from calibreport.data.table import Table, blank
from calibreport.results.preparation import Combined, Take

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


def _order(reader: ColumnReader, name: str, take: Take) -> IntArray:
    """The rows, with those first whose value is preferred."""
    if take != "highest":
        return reader.rows if take == "first" else reader.rows[::-1]
    answers = reader.categories(name, MISSING_AMONG_NUMBERS)
    if is_no_and_yes(list(answers.categories)):
        return np.argsort(np.array([*map(means_no, answers.categories), True])[answers.codes], kind="stable")
    return np.argsort(-reader.measured(name), kind="stable")


def combine(table: Table, column: str, cases: IntArray, take: Mapping[str, Take]) -> tuple[Table, dict[str, BoolArray]]:
    """A row for each case, with one value of each column; and for each column, the cases whose rows differ in it.

    That value is the first, unless `take` says otherwise. A case has the place of its first row.
    """
    taken = {table.find(name, "data.take"): which for name, which in take.items()}
    reader = ColumnReader.of_all_rows(table)
    columns, percent_cells, conflicts = {}, {}, {}
    for name in table.columns:
        ranks, values = _ranked(reader, name)
        rows = _first_rows(cases, ranks, _order(reader, name, taken.get(name, "first")))
        columns[name] = table.frame[name].array.take(rows)
        if name in table.percent_cells:
            percent_cells[name] = table.percent_cells[name][rows]
        differing = cases[(ranks == _VALUE) & (values != values[rows][cases])]
        if len(differing):
            conflicts[name] = np.bincount(differing, minlength=len(rows)) > 0
    places = table.places[_first_rows(cases, np.zeros_like(cases))]
    counts = {name: int(differs.sum()) for name, differs in conflicts.items()}
    combined = Combined(column=column, rows=len(cases), conflicts=counts, taken=taken)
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
