"""A file's cells, before any column has been given a meaning."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from calibreport.core.arrays import BoolArray, IntArray
from calibreport.core.dates import Order
from calibreport.core.errors import StudyError, suggest
from calibreport.core.text import fold, tidy
from calibreport.data import limits
from calibreport.results.preparation import Derived, Prepared


@dataclass(frozen=True)
class Source:
    """A file and the study's instructions for reading it. None means: work it out."""

    path: Path | None = None
    sheet: str | int | None = None
    encoding: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    header: int | None = None
    missing: Sequence[str] | dict[str, Sequence[str]] = ()
    detection_limit: Literal["half", "limit"] | None = None
    date_order: Order | None = None
    companions: Sequence[Path] = ()
    """Other files that belong to it: further arrays, or a catalogue of value labels."""
    keeps_rows: bool = False
    """Whether rows that look like notes or totals, and empty ones that may be cases, stay in, as new rows must."""


@dataclass
class Table:
    frame: pd.DataFrame
    places: IntArray
    """Each row's line in the file, or its number in the sheet, for messages."""
    source: Source = field(default_factory=Source)
    place_word: str = "row"
    facts: dict[str, Any] = field(default_factory=dict)
    """How the file was read."""
    labels: dict[str, str] = field(default_factory=dict)
    value_labels: dict[str, dict[Any, str]] = field(default_factory=dict)
    unnamed: list[str] = field(default_factory=list)
    aliases: dict[str, str] = field(default_factory=dict)
    """Other names of columns, such as the lower of two header rows."""
    percent_cells: dict[str, BoolArray] = field(default_factory=dict)
    """In a workbook, the cells that show a percentage and store a fraction."""
    unreadable: dict[str, str] = field(default_factory=dict)
    """Columns that the library could not convert, with the reason."""
    notes_from: int | None = None
    """The place of the first row that looks like a note, if the source keeps its rows."""
    uneven: list[int] = field(default_factory=list)
    """The lines that had too few or too many cells, if the source keeps its rows."""
    warnings: list[str] = field(default_factory=list)
    """Warnings for the terminal. They may quote cells, and so never enter the results."""
    prepared: Prepared = field(default_factory=Prepared)
    """What `combine_by`, `valid` and `derive` did to it."""
    source_reading: dict[str, Any] = field(default_factory=dict)
    """What reading changed in the columns that terms were worked out from, by the fields of `TableStep`."""
    out_of_range: dict[str, BoolArray] = field(default_factory=dict)
    """The cells that `valid` emptied."""
    underived: dict[str, str] = field(default_factory=dict)
    """In an external file, the derived columns that could not be made, each with a source that it lacks."""

    @property
    def columns(self) -> list[str]:
        return list(self.frame.columns)

    @cached_property
    def _by_key(self) -> dict[str, list[str]]:
        """The columns that each folded name could mean. A column's name goes before another's alias."""
        by_name: dict[str, list[str]] = {}
        for name in self.columns:
            by_name.setdefault(fold(name), []).append(name)
        by_alias = {fold(alias): [name] for alias, name in self.aliases.items() if name in self.frame}
        return by_alias | by_name

    @cached_property
    def derived(self) -> dict[str, Derived]:
        return {column.name: column for column in self.prepared.derived}

    @cached_property
    def valid(self) -> dict[str, tuple[float, float]]:
        """The valid range of each column that has one. An open end is infinite."""
        return {stated.column: stated.ends for stated in self.prepared.valid}

    @property
    def combined_by(self) -> str | None:
        return self.prepared.combined.column if self.prepared.combined else None

    def sources_of(self, *columns: str) -> list[str]:
        """The columns from which `columns` were derived, directly or through others."""
        return self.prepared.sources_of(*columns)

    def has(self, name: str) -> bool:
        return fold(name) in self._by_key

    def find(self, name: str, key: str) -> str:
        """The column that the study's `key` means by `name`, whatever its case and spaces."""
        matches = self._by_key.get(fold(name), [])
        if tidy(name) in matches:
            return tidy(name)
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise StudyError(key, f"{name!r} could mean the column {matches[0]!r} or {matches[1]!r}", "Use its case.")
        file = self.source.path.name if self.source.path else "the data"
        if source := next((source for made, source in self.underived.items() if fold(made) == fold(name)), None):
            raise StudyError(key, f"{file} has no column {name!r}, nor {source!r} to derive it from", "Add either.")
        hint = suggest(name, self.columns)
        if file.endswith(".npy"):
            hint += f" An array of that name can also lie beside it, as {name}.npy."
        raise StudyError(key, f"there is no column {name!r} in {file}", hint)

    def code_labels(self, column: str) -> dict[str, str]:
        """The value labels that an SPSS, Stata or SAS file gives a column, by code."""
        return {tidy(code): tidy(label) for code, label in self.value_labels.get(column, {}).items()}

    def place(self, position: int) -> str:
        return f"{self.place_word} {self.places[position]}"

    def error(self, column: str, found: str, hint: str) -> StudyError:
        error = StudyError(f"column {column!r}", found, hint)
        error.file = str(self.source.path) if self.source.path else None
        return error


def blank(column: pd.Series) -> BoolArray:
    """Which cells are missing, or hold nothing but spaces."""
    if isinstance(column.dtype, pd.StringDtype):
        return (column.isna() | (column.str.strip() == "")).to_numpy(dtype=bool)
    if column.dtype == object:
        return (column.isna() | column.map(lambda cell: isinstance(cell, str) and not cell.strip())).to_numpy(bool)
    return column.isna().to_numpy()


def make_table(
    frame: pd.DataFrame,
    header: Iterable[object],
    places: IntArray,
    source: Source,
    *,
    spaced: bool = False,
    **more: Any,
) -> Table:
    """Name the columns, and drop the rows that are empty and the columns that are both empty and unnamed.

    `spaced` says that an empty row may be mere space, as in a sheet or a text file.
    """
    limits.check_shape(*frame.shape)
    names = ["" if cell is None else tidy(cell) for cell in header]
    if repeated := [name for name, count in Counter(names).items() if name and count > 1]:
        hint = "Give each column its own name. If the header is in another row, name that with `data.header`."
        raise StudyError("", f"more than one column is called {repeated[0]!r}", hint)
    empty_row = np.ones(len(frame), dtype=bool)
    kept = {}
    unnamed = []
    for position, name in enumerate(names):
        column = frame.iloc[:, position]
        if empty_row.any():
            empty_row &= blank(column)
        if name and not name.startswith("Unnamed: "):
            kept[name] = column
        elif not blank(column).all():
            unnamed.append(f"(column {position + 1})")
            kept[unnamed[-1]] = column
    if source.keeps_rows and not spaced:
        empty_row[:] = False
    elif source.keeps_rows and len(kept) == 1 and not empty_row.all():
        empty_row[: np.flatnonzero(~empty_row)[-1]] = False  # In a lone column, it is a case with a missing value.
    if empty_row.all():
        raise StudyError("", "there are no rows of data", "The table needs a header and a row for each case.")
    cells = pd.DataFrame({name: column.array for name, column in kept.items()}, copy=False)
    if empty_row.any():
        cells = cells[~empty_row].reset_index(drop=True)
    table = Table(cells, places[~empty_row], source, unnamed=unnamed, **more)
    table.percent_cells = {name: marked[~empty_row] for name, marked in table.percent_cells.items()}
    table.facts["empty_rows"] = table.facts.get("empty_rows", 0) + int(empty_row.sum())
    return table
