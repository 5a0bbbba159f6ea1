"""Writes a table in the format that its file's name says."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd

from calibreport.core.errors import StudyError
from calibreport.core.files import scratch_folder
from calibreport.results.tables import write_csv

_SHEET_ROWS, _SHEET_COLUMNS = 2**20 - 1, 2**14
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,10})(\.\d{1,15})?")
"""Text that a workbook can hold as a number with nothing lost. An identifier such as 007 is not."""


def _write_workbook(table: pd.DataFrame, path: Path) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    if len(table) > _SHEET_ROWS or table.shape[1] > _SHEET_COLUMNS:
        raise StudyError("--out", "the table is larger than an Excel sheet", "Name a .csv or .parquet file.")
    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("Risks")

    def text(value: object) -> object:
        cell = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub(" ", str(value)))
        cell.data_type = "s"  # Or one that begins with = would be a formula.
        return cell

    def cell_of(value: object) -> object:
        if pd.isna(value) or value == "":
            return None
        if isinstance(value, str):
            return float(value) if _NUMBER.fullmatch(value) else text(value)
        return text(value) if getattr(value, "tzinfo", None) else value

    sheet.append(list(map(text, table.columns)))
    for row in table.astype(object).itertuples(index=False):
        sheet.append(list(map(cell_of, row)))
    workbook.save(path)


def _write_parquet(table: pd.DataFrame, path: Path) -> None:
    """A column that mixes numbers and words, as a sheet's can, becomes text."""
    mixed = [name for name, column in table.items() if pd.api.types.infer_dtype(column).startswith("mixed")]
    table.astype(dict.fromkeys(mixed, "string")).to_parquet(path, index=False)


_WRITERS: dict[str, Callable[[pd.DataFrame, Path], None]] = {
    ".csv": write_csv,
    ".csv.gz": write_csv,
    ".txt": write_csv,
    ".tsv": partial(write_csv, delimiter="\t"),
    ".xlsx": _write_workbook,
    ".parquet": _write_parquet,
}


def _writer(path: Path) -> Callable[[pd.DataFrame, Path], None]:
    for ending, writer in _WRITERS.items():
        if path.name.lower().endswith(ending):
            return writer
    raise StudyError(
        str(path), "this kind of file cannot be written", f"End its name with one of {', '.join(_WRITERS)}."
    )


def check_writable(path: Path) -> None:
    """Refuses, before any work, a file that exists, or whose name is of no format that we write."""
    if path.exists():
        raise StudyError(str(path), "this file exists already", "Name a new file, or remove it first.")
    _writer(path)


def write_table(table: pd.DataFrame, path: Path) -> None:
    """The file appears whole or not at all."""
    with scratch_folder(path.parent) as scratch:
        _writer(path)(table, scratch / path.name)
        (scratch / path.name).replace(path)
