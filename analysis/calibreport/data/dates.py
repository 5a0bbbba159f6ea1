"""Reads a column of dates. The order of day and month comes from its own cells or from the study, never by a guess."""

import datetime
from dataclasses import dataclass

import numpy as np
import pandas as pd

from calibreport.core import dates
from calibreport.core.arrays import FloatArray
from calibreport.core.dates import Order, Readings
from calibreport.core.text import MISSING_AMONG_NUMBERS, fold, tidy
from calibreport.data.columns import Cells, ColumnReader, as_missing

IN_DOUBT = "could have its day or its month first"
_PLACEHOLDER = "is what programs write for an empty date"
_SWAPPED = "may have had its day and month swapped, since the workbook's other dates are text"
_PLACEHOLDERS = (-25569, -25568, -25567)
"""30 December 1899 to 1 January 1900."""
_DAY = np.timedelta64(1, "D")
_EPOCH = np.datetime64("1970-01-01", "us")


@dataclass(frozen=True)
class Dates:
    cells: Cells
    days: list[float]
    """For each of the cells' texts, the days since 1970, or NaN."""
    faults: dict[int, str]
    """For each text that cannot be read, by its position, the rest of a sentence on why."""
    evidence: dict[Order, str]
    """For each order, a text that is possible only in that order."""

    @property
    def values(self) -> FloatArray:
        return np.asarray(self.cells.spread(self.days, np.nan), dtype=float)


def as_column(days: FloatArray) -> pd.Series:
    return pd.Series(pd.to_datetime(np.round(days * 86400), unit="s"))


def has_clock(days: FloatArray) -> bool:
    """Whether most of the dates have a time of day. Exports write midnight for those that have none."""
    known = days[~np.isnan(days)]
    return bool(2 * np.count_nonzero(known % 1) > len(known))


def _is_missing(text: str) -> bool:
    return text == "None" or fold(text) in MISSING_AMONG_NUMBERS


def holds_dates(reader: ColumnReader, name: str) -> bool:
    """Whether a column has cells that are written as dates. A number such as 20210304 is left to be a number."""
    column = reader.table.frame[name]
    if name in reader.table.unreadable or pd.api.types.is_datetime64_any_dtype(column):
        return True
    if pd.api.types.is_numeric_dtype(column):
        return False
    texts = [tidy(cell) for cell in column.dropna().unique()[:200]]
    written = (text for text in texts if not text.replace(".", "", 1).isdecimal())
    return any(dates.readings(text) not in (dates.NO_DATE, dates.NUMBER) for text in written)


def _half_converted(column: pd.Series, evidence: dict[Order, str]) -> set[str]:
    """The date cells of a workbook in which Excel converted only those texts that fitted its own order."""
    stored = [cell for cell in column.dropna().unique() if isinstance(cell, datetime.date)] if evidence else []
    return {tidy(cell) for cell in stored} if len(stored) >= 5 and all(cell.day <= 12 for cell in stored) else set()


def _settled(readings: Readings | str, orders: set[Order]) -> float | str:
    if isinstance(readings, str):
        return readings
    if len(set(readings.values())) == 1:
        return next(iter(readings.values()))
    return readings[next(iter(orders))] if len(orders) == 1 else IN_DOUBT


def parse_dates(reader: ColumnReader, name: str, stated: Order | None) -> Dates:
    """A column's dates, and the faults of the cells that give none. `stated` is the order that the study gives."""
    cells = reader.cells(name)
    readings = {at: dates.readings(text) for at, text in enumerate(cells.texts) if not _is_missing(text)}
    evidence: dict[Order, str] = {}
    for at, possible in readings.items():
        if isinstance(possible, dict) and len(possible) == 1 and (order := next(iter(possible))):
            evidence.setdefault(order, cells.texts[at])
    orders = {*evidence, stated} if stated else set(evidence)
    read = {at: _settled(possible, orders) for at, possible in readings.items()}
    # A code such as 1900-01-01 also stands for the cell that a workbook gives as 1900-01-01 00:00:00.
    codes = {_settled(dates.readings(code), orders) for code in reader.missing_codes(name)}
    read = {at: day for at, day in read.items() if isinstance(day, str) or day not in codes}
    of_that_time = any(day not in _PLACEHOLDERS and day < -24000 for day in read.values() if isinstance(day, float))
    swapped = _half_converted(reader.table.frame[name], evidence)
    for at, day in read.items():
        if day in _PLACEHOLDERS and not of_that_time:
            read[at] = _PLACEHOLDER
        elif cells.texts[at] in swapped:
            read[at] = _SWAPPED
    for at, text in enumerate(cells.texts):
        if at not in read:
            reader.read_as_missing.setdefault(name, {})[text] = int(cells.counts[at])
    days = [value if isinstance(value, float) else np.nan for value in map(read.get, range(len(cells.texts)))]
    return Dates(cells, days, {at: fault for at, fault in read.items() if isinstance(fault, str)}, evidence)


def _cure(name: str, text: str, fault: str) -> str:
    if fault == IN_DOUBT:
        return "No other date in the column settles it. Set `data.date_order` to `day_first` or `month_first`."
    if fault == dates.SHORT_YEAR:
        return "Save the file with years of four digits, as in 2021-03-04."
    if fault == _SWAPPED:
        return "Import the original file again, and tell Excel the order of its dates."
    cure = "Correct it, and write it like 2021-03-04."
    if fault == dates.NUMBER:
        cure = "Programs count days from different starts. In Excel, give the cells a date format. "
        cure += "If both columns count days from one start, subtract one from the other."
    return f"{cure} Only if it marks a missing value, add {as_missing(name, repr(text))}."


def stored_days(reader: ColumnReader, name: str) -> FloatArray | None:
    """The days of a column that is stored as dates and needs no interpreting. None for any other column."""
    column = reader.table.frame[name]
    if not pd.api.types.is_datetime64_any_dtype(column) or reader.missing_codes(name):
        return None
    days = (column.dt.tz_localize(None).to_numpy(dtype="datetime64[us]") - _EPOCH) / _DAY
    doubtful = (column.dt.year <= 1900) | (column.dt.year > dates.LATEST)
    return None if doubtful.any() else np.asarray(days[reader.rows], dtype=float)


def read_dates(reader: ColumnReader, name: str) -> FloatArray:
    """A column's dates as days since 1970, with NaN for missing."""
    if (days := stored_days(reader, name)) is not None:
        return days
    table, stated = reader.table, reader.table.source.date_order
    read = parse_dates(reader, name, stated)

    def located(text: str) -> str:
        return f"{text!r} ({reader.place(read.cells.first(text))})"

    if len(read.evidence) == 2:
        found = f"{located(read.evidence['day_first'])} has its day first, "
        found += f"but {located(read.evidence['month_first'])} its month"
        raise table.error(name, found, "Write all its dates in one way, such as 2021-03-04.")
    for order, text in read.evidence.items():
        if stated not in (None, order):
            found = f"{located(text)} has its {order.replace('_', ' ')}"
            raise table.error(name, found, f"Correct it, or `data.date_order`, which is `{stated}`.")
    for at, fault in read.faults.items():
        text = read.cells.texts[at]
        raise table.error(name, f"{located(text)} {fault}", _cure(name, text, fault))
    return read.values
