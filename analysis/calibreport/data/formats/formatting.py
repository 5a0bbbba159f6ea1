"""What a sheet's formatting says of its data: hidden rows and columns, and cells that show a percentage.

The library that reads the values reports neither, so the file is read a second time. No library that we use reports
them for OpenDocument or binary (.xlsb) workbooks.
"""

import io
import re
import warnings
import zipfile
from functools import cache
from pathlib import Path
from typing import NamedTuple


class Formatting(NamedTuple):
    """The places of what is hidden or shown as a percentage. Rows and columns count from 0."""

    hidden_rows: list[int]
    hidden_columns: list[int]
    percent_cells: list[tuple[int, int]]


@cache
def _is_percent(number_format: str) -> bool:
    """A quoted or escaped percent sign is only printed, and scales nothing."""
    return "%" in re.sub(r'"[^"]*"|\\.', "", number_format)


def _of_xlsx(path: Path, name: str, height: int, width: int) -> Formatting:
    from openpyxl import load_workbook

    # A read-only sheet would take less memory, but does not tell of hidden rows.
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        sheet = load_workbook(file, data_only=True, keep_links=False)[name]
    percent = {
        (cell.row, cell.column)
        for row in sheet.iter_rows(max_row=height, max_col=width)
        for cell in row
        if cell.data_type == "n" and _is_percent(cell.number_format or "")
    }
    for merged in sheet.merged_cells.ranges:  # The library keeps the format of the first cell alone.
        if (merged.min_row, merged.min_col) in percent:
            percent.update(merged.cells)
    hidden_spans = [span for span in sheet.column_dimensions.values() if span.hidden]
    return Formatting(
        hidden_rows=[number - 1 for number, row in sheet.row_dimensions.items() if row.hidden],
        hidden_columns=[column for span in hidden_spans for column in range(span.min - 1, span.max)],
        percent_cells=[(row - 1, column - 1) for row, column in percent],
    )


def _of_xls(path: Path, name: str) -> Formatting:
    import xlrd

    with xlrd.open_workbook(path, logfile=io.StringIO(), formatting_info=True, on_demand=True) as book:
        sheet = book.sheet_by_name(name)
        formats = [book.format_map.get(style.format_key) for style in book.xf_list]
        percent = [bool(number_format and _is_percent(number_format.format_str or "")) for number_format in formats]
        cells = ((row, column) for row in range(sheet.nrows) for column in range(sheet.ncols))
        return Formatting(
            hidden_rows=[row for row, about in sheet.rowinfo_map.items() if about.hidden],
            hidden_columns=[column for column, about in sheet.colinfo_map.items() if about.hidden],
            percent_cells=[cell for cell in cells if percent[sheet.cell_xf_index(*cell)]],
        )


def formatting_of(path: Path, sheet: str, height: int, width: int) -> Formatting:
    """The formatting of a sheet whose values span `height` rows and `width` columns."""
    if not zipfile.is_zipfile(path):
        return _of_xls(path, sheet)
    with zipfile.ZipFile(path) as archive:
        is_xlsx = "xl/workbook.xml" in archive.namelist()
    return _of_xlsx(path, sheet, height, width) if is_xlsx else Formatting([], [], [])
