"""Excel workbooks."""

import zipfile
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from python_calamine import CalamineWorkbook

from calibreport.core.errors import StudyError, listing, suggest
from calibreport.core.text import fold
from calibreport.data import limits
from calibreport.data.formats.formatting import Formatting, formatting_of
from calibreport.data.formats.layout import Header, find_header, lay_out
from calibreport.data.table import Source, Table

_HEAD_ROWS = 200

Range = tuple[tuple[int, int], tuple[int, int]]


def _rows(workbook: CalamineWorkbook, name: str, most: int | None = None) -> tuple[list[list[Any]], list[Range]]:
    """A sheet's values, and its merged ranges."""
    sheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
    limits.check(sheet.total_height * sheet.total_width, limits.CELLS, "cells in a sheet")
    return sheet.to_python(skip_empty_area=False, nrows=most), sheet.merged_cell_ranges or []


def _choose_sheet(workbook: CalamineWorkbook, source: Source, wanted: Sequence[str]) -> str:
    """The sheet that the source names, or else the one whose header holds most of the `wanted` names."""
    names = workbook.sheet_names
    if source.sheet is not None:
        for name in names:
            if fold(name) == fold(source.sheet):
                return name
        if isinstance(source.sheet, int) and 1 <= source.sheet <= len(names):
            return names[source.sheet - 1]
        raise StudyError("data.sheet", f"there is no sheet {source.sheet!r}", suggest(source.sheet, names))
    if len(names) == 1:
        return names[0]
    matches = {}
    for name in names:
        rows, _ = _rows(workbook, name, _HEAD_ROWS)
        if header := find_header(rows, wanted):
            matches[name] = header.matches
    most = max(matches.values(), default=0)
    best = [name for name, count in matches.items() if count == most]
    if len(best) > 1 and most:
        raise StudyError("", f"the sheets {listing(best)} could each be the data", "Name one with `data.sheet`.")
    return best[0] if best else names[0]


def _fill_merged(cells: pd.DataFrame, ranges: list[Range], header: int) -> int:
    """Give each cell of a merged range its value, and count those below the header.

    Most of a row that is merged is a title or a note. Above the header, only a heading merged into it counts.
    """
    count = 0
    for (top, left), (bottom, right) in ranges:
        if top >= len(cells) or left >= cells.shape[1]:
            continue
        block = cells.iloc[top : bottom + 1, left : right + 1]
        value = cells.iat[top, left]
        is_title = right > left and top != header and block.shape[1] > 0.6 * cells.shape[1]
        if not pd.isna(value) and not is_title:
            cells.iloc[top : bottom + 1, left : right + 1] = value
            if bottom > header + 1:
                count += block.size - 1
    return count


def _tell_of_hidden(table: Table, formatting: Formatting, filled: list[bool]) -> None:
    """Count the hidden rows and columns that hold data, and warn of them. `filled` says which columns hold any."""
    hidden = {
        "hidden_rows": int(np.isin(table.places - 1, formatting.hidden_rows).sum()),
        "hidden_columns": sum(filled[column] for column in formatting.hidden_columns if column < len(filled)),
    }
    for key, count in hidden.items():
        if count:
            noun = key.removeprefix("hidden_")
            advice = "delete them, or select rows with `include`" if noun == "rows" else "list them under `exclude`"
            table.facts[key] = count
            table.warnings.append(
                f"The sheet has hidden {noun} ({count:,}), which were read like the rest. To leave them out, {advice}."
            )


def read_workbook(source: Source, wanted: Sequence[str]) -> Table:
    assert source.path is not None
    if zipfile.is_zipfile(source.path):
        limits.check_zip(source.path)
    try:
        with source.path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            sheet = _choose_sheet(workbook, source, wanted)
            rows, merged = _rows(workbook, sheet)
        formatting = formatting_of(source.path, sheet, len(rows[0]) if rows else 0)
    except (StudyError, MemoryError):
        raise
    except Exception as error:  # Three libraries, each with its own errors.
        hint = "It may be cut off or have a password. Open it, and save it again."
        raise StudyError("", f"not a readable workbook ({error})", hint) from None
    header = Header(source.header - 1, 0) if source.header else find_header(rows[:_HEAD_ROWS], wanted)
    if header is None or header.row >= len(rows) - 1:
        raise StudyError("", f"the sheet {sheet!r} holds no rows of data", "Name another with `data.sheet`.")
    cells = pd.DataFrame(rows, dtype=object)
    cells = cells.mask(cells == "")
    facts: dict[str, Any] = {"format": "Excel", "sheet": sheet}
    if count := _fill_merged(cells, merged, header.row):
        facts["merged_cells"] = count
    percent = np.zeros(cells.shape, dtype=bool)
    for row, column in formatting.percent_cells:
        percent[row : row + 1, column : column + 1] = True
    for (top, left), (bottom, right) in merged:
        percent[top : bottom + 1, left : right + 1] = percent[top : top + 1, left : left + 1].any()
    start = header.row + 1
    head = cells.iloc[:start].to_numpy().tolist()
    body = cells.iloc[start:].reset_index(drop=True)
    table = lay_out(body, head, np.arange(start, len(cells)) + 1, source, wanted, percent[start:], facts=facts)
    _tell_of_hidden(table, formatting, body.notna().any().tolist())
    return table
