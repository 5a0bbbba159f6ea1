"""Reads new rows as the study read its own. Where the study would stop, one row is set aside with the reason."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from calibreport.core.arrays import BoolArray, FloatArray
from calibreport.core.errors import listing
from calibreport.core.terms import Term, Tree
from calibreport.core.text import MISSING_AMONG_NUMBERS, fold, fold_category, gaps_among, same_answer, tidy
from calibreport.data import numbers, units
from calibreport.data.columns import ColumnReader, without_zeros
from calibreport.data.presence import holds_numbers, present_texts
from calibreport.data.table import Table
from calibreport.results.intake import Column, Intake

Remark = str | Callable[[int], str]
"""A sentence, or what gives one for a row's position."""


class Numbers(NamedTuple):
    values: FloatArray
    """The numbers, with NaN where a cell is missing or unreadable."""
    signed: BoolArray
    """The cells that were typed with a percent sign, or that a workbook shows with one. They are fractions."""
    missing: BoolArray


def _shown(value: float) -> str:
    return f"{value:.10g}"


class NewRows:
    """A table of new rows, with the reasons why some get no risk and the notes on those that do."""

    def __init__(self, table: Table, intake: Intake) -> None:
        missing = {name: codes for name, codes in intake.missing.items() if table.has(name)}
        self.table = replace(table, source=replace(table.source, missing=dict(missing)))
        self.intake = intake
        self._reader = ColumnReader.of_all_rows(self.table)
        self._reasons: dict[int, list[str]] = defaultdict(list)
        self._notes: dict[int, list[str]] = defaultdict(list)

    def __len__(self) -> int:
        return len(self.table.frame)

    @staticmethod
    def _add(remarks: dict[int, list[str]], rows: BoolArray, remark: Remark) -> None:
        for row in np.flatnonzero(rows).tolist():
            sentence = remark if isinstance(remark, str) else remark(row)
            if sentence not in remarks[row]:
                remarks[row].append(sentence)

    def refuse(self, rows: BoolArray, reason: Remark) -> None:
        self._add(self._reasons, rows, reason)

    def refuse_outright(self, rows: BoolArray, reason: str) -> None:
        """Refuse rows for a reason that explains all their other faults, which are then not listed."""
        for row in np.flatnonzero(rows).tolist():
            self._reasons[row] = [reason]

    def note(self, rows: BoolArray, note: Remark) -> None:
        self._add(self._notes, rows, note)

    @property
    def trusted(self) -> BoolArray:
        trusted = np.ones(len(self), dtype=bool)
        trusted[list(self._reasons)] = False
        return trusted

    def remarks(self) -> list[str]:
        """A sentence for each row: why it has no risk, or else what qualifies its risk."""
        remarks = [""] * len(self)
        for row, notes in self._notes.items():
            remarks[row] = f"Note: {'; '.join(notes)}."
        for row, reasons in self._reasons.items():
            remarks[row] = f"No risk: {'; '.join(reasons)}."
        return remarks

    def has(self, name: str) -> bool:
        return self.table.has(name)

    def apart(self) -> Self:
        """The same rows, whose faults do not count against these."""
        return type(self)(self.table, self.intake)

    def find(self, name: str) -> str:
        return self.table.find(name, "")

    def _decimal_for_doubt(self, texts: list[str]) -> str | None:
        """The decimal mark of a number such as 1,234, which could have either. None if nothing settles it."""
        marks = set(numbers.decimal_evidence(texts)) - {"?"} or self._reader.file_decimal
        if not marks and self.intake.decimal:
            return self.intake.decimal
        return next(iter(marks)) if len(marks) == 1 else None

    def _parse(self, name: str, text: str, doubt: str | None, infinite: bool) -> float | str:
        """The number in a cell, NaN if it is missing, or the rest of a sentence on why it cannot be read.

        `doubt` is the decimal mark that the rest of the file suggests.
        """
        if (code := self.intake.code_named(name, text)) is not None:
            return code
        if text == "None" or fold(text) in MISSING_AMONG_NUMBERS:
            return np.nan
        if endless := numbers.infinity(text):
            return endless if infinite else "is infinite"
        number, unit = units.split(text, name)
        if unit and unit != (units.stated(name, unit) or self.intake.unit_of(name)):
            return "has a unit that may not be the study's, so write the number alone in the study's unit"
        side, bare = numbers.beyond_limit(number)
        marks = self.table.source.decimal or ".,"
        readings = {mark: value for mark in marks if (value := numbers.parse(bare, mark)) is not None}
        if not readings:
            return "is not a number"
        mark = next(iter(readings))
        if len(set(readings.values())) > 1:
            usual = "." if "." in bare and self.table.facts.get("delimiter") != ";" else None
            if not (settled := doubt or usual):
                return f"could be {_shown(readings[','])} or {_shown(readings['.'])}, as its decimal mark is in doubt"
            mark = settled
        if side and not self.intake.detection_limit:
            return "lies beyond a detection limit, for which the study has no rule"
        if side:
            below, above = self.intake.detection_limits(name)
            is_band = readings[mark] > below if side == "below" else readings[mark] < above
            if is_band:
                return "is a band of values, not one of the study's detection limits"
        return numbers.within_limit(readings[mark], side, self.intake.detection_limit)

    def read_numbers(self, name: str, infinite: bool = False) -> Numbers:
        """A column's cells as numbers. A row whose cell is no number is refused."""
        name = self.find(name)
        shown = self._reader.shown_as_percent(name)
        values = self._reader.plain_numbers(name)
        if values is not None and not np.isinf(values).any():
            return Numbers(values, shown, np.isnan(values))
        cells = self._reader.cells(name)
        typed = {tidy(cell) for cell in self.table.frame[name].dropna().unique() if isinstance(cell, str)}
        doubt = self._decimal_for_doubt([units.split(text, name).number for text in cells.texts if text in typed])
        # A cell that is stored as a number has no decimal mark to doubt.
        parsed = [
            self._parse(name, text, doubt, infinite) if text in typed else _stored(text, infinite)
            for text in cells.texts
        ]
        unreadable = cells.spread([isinstance(value, str) for value in parsed], False)
        self.refuse(unreadable, lambda row: f"{name} {cells.texts[cells.codes[row]]!r} {parsed[cells.codes[row]]}")
        values = cells.spread([np.nan if isinstance(value, str) else value for value in parsed], np.nan)
        censored = cells.spread([bool(numbers.beyond_limit(text)[0]) for text in cells.texts], False)
        self.note(
            censored & ~unreadable,
            lambda row: f"{name} {cells.texts[cells.codes[row]]!r} was taken to be {_shown(values[row])}",
        )
        signed = cells.spread(list(map(numbers.is_percentage, cells.texts)), False)
        return Numbers(values, shown | signed, np.isnan(values) & ~unreadable)

    def check_range(self, column: Column, values: FloatArray) -> None:
        def said(row: int) -> str:
            return f"{column.name} is {_shown(values[row])}"

        if column.codes:
            codes = " and ".join(map(_shown, column.codes))
            foreign = ~np.isnan(values) & ~np.isin(values, column.codes)
            self.refuse(foreign, lambda row: f"{said(row)}, but the study had only {codes}")
        if column.range and column.limits:
            span = f"the range of the study's data (within {_shown(column.range[0])} to {_shown(column.range[1])})"
            far = (values < column.limits[0]) | (values > column.limits[1])
            self.refuse(far, lambda row: f"{said(row)}, far beyond {span}, so check its unit")
            beyond = (values < column.range[0]) | (values > column.range[1])
            self.note(beyond, lambda row: f"{said(row)}, a little beyond {span}")

    def _measured(self, column: Column) -> tuple[FloatArray, BoolArray]:
        """A numeric predictor's values, and which are missing."""
        values, signed, missing = self.read_numbers(column.name)
        cells = self.table.frame[self.find(column.name)]
        typed = signed
        if signed.any() or column.percent:
            typed = cells.map(lambda cell: isinstance(cell, str)).to_numpy(dtype=bool)
        unlike = typed & (signed != column.percent) & (np.abs(values) > 0)
        if column.percent:
            self.refuse(unlike, f"{column.name} has no percent sign, but had one in the study")
        else:
            self.refuse(unlike, f"{column.name} has a percent sign, but had none in the study")
        values = np.where(unlike, np.nan, values)
        self.check_range(column, values)
        return values, missing

    def _category(self, column: Column) -> tuple[pd.Categorical, BoolArray]:
        """A categorical predictor's values in the study's spelling, and which are missing."""
        name = self.find(column.name)
        cells = self._reader.cells(name)
        file_labels = self.table.code_labels(name)
        known = {fold_category(level): code for code, level in enumerate(column.levels)}
        codes = []
        absent = []
        gaps = gaps_among(column.levels)
        named = {fold_category(label): fold_category(value) for value, label in column.names.items()}
        known = {label: known[value] for label, value in named.items() if value in known} | known
        for text in cells.texts:
            bare = without_zeros(text)
            if text in file_labels:
                # The file's own label says what its code means, whatever the code meant in the study's file.
                meanings = [file_labels[text]] if column.labels else [file_labels[text], bare]
            else:
                meanings = [bare, column.labels.get(bare, bare)]
            spellings = map(fold_category, meanings)
            codes.append(next((known[spelling] for spelling in spellings if spelling in known), -1))
            absent.append(codes[-1] < 0 and fold(text) in gaps)
        levels = cells.spread(codes, -1)
        missing = cells.spread(absent, True)
        choices = listing(column.levels)
        self.refuse(
            (levels < 0) & ~missing,
            lambda row: f"the model never saw {cells.texts[cells.codes[row]]!r} in {name}, only {choices}",
        )
        return pd.Categorical.from_codes(levels, column.levels), missing

    def predictors(self, columns: Iterable[Column], filling: Callable[[Column], str]) -> pd.DataFrame:
        """The `columns`, with NaN for missing. `filling` says how the model fills in each, for the row's note."""
        read = {}
        empty = np.ones(len(self), dtype=bool)
        for column in columns:
            read[column.name], missing = self._category(column) if column.levels else self._measured(column)
            empty &= missing
            if column.fills:
                self.note(missing, f"{column.name} is missing, and {filling(column)}")
            else:
                self.refuse(missing, f"{column.name} is missing, and the study filled in no such value")
        if read:
            self.refuse_outright(empty, "every predictor is missing")
        return pd.DataFrame(read, index=range(len(self)))

    def _present(self, name: str) -> FloatArray:
        if not holds_numbers(self._reader, name):
            return present_texts(self._reader, name)
        return (~self.read_numbers(name).missing).astype(float)

    def _judged(self, leaf: Tree) -> FloatArray:
        """The values of one use of a column in an eligibility rule. No row's depends on what the others hold."""
        if leaf[0] == "column":
            return self.read_numbers(leaf[1]).values
        if leaf[0] == "present":
            return self._present(self.find(leaf[1]))
        name = self.find(leaf[1])
        quoted = leaf[2]
        if column := self.intake.categories_judged(leaf[1]):
            return is_category(self._category(column)[0], column, quoted)
        described = (*self.intake.predictors, *self.intake.inputs)
        labels = next((column.labels for column in described if fold(column.name) == fold(name)), {})
        values = self._reader.categories(name, known=[quoted])
        meant = {fold_category(quoted), fold_category((self.table.code_labels(name) or labels).get(quoted, quoted))}
        levels = (labels.get(level, level) for level in values.categories)
        matches = [fold_category(level) in meant or same_answer(level, quoted) for level in levels]
        return np.array([*matches, np.nan], dtype=float)[values.codes]

    def check_layout(self) -> None:
        places = self.table.places
        if self.table.notes_from is not None:
            self.refuse_outright(
                places >= self.table.notes_from, "this row looks like a total or a note below the table"
            )
        uneven = "this line has more or fewer cells than the header, so its values may be in the wrong columns"
        self.refuse_outright(np.isin(places, self.table.uneven), uneven)

    def check_eligibility(self) -> None:
        for rule in self.intake.rules:
            term = Term.parse(rule.where, "include")
            if lacking := [leaf[1] for leaf in term.leaves if not self.has(leaf[1])]:
                note = f"eligibility ({rule.where}) was not checked, as there is no column {lacking[0]}"
                self.note(np.ones(len(self), dtype=bool), note)
                continue
            met = term.evaluate(self._judged, len(self))
            why = f"{rule.otherwise}; it needs {rule.where}" if rule.otherwise else f"it needs {rule.where}"
            self.refuse(met == 0, f"not eligible for the study ({why})")
            self.refuse(np.isnan(met) & self.trusted, f"eligibility ({rule.where}) cannot be judged without a value")


def _stored(text: str, infinite: bool) -> float | str:
    """The number in a cell that is not stored as text, or the rest of a sentence on why it cannot be read."""
    if endless := numbers.infinity(text):
        return endless if infinite else "is infinite"
    value = numbers.parse(text, ".")
    return "is not a number" if value is None else value


def is_category(values: pd.Categorical, column: Column, quoted: str) -> FloatArray:
    """1 where `values`, which have the column's levels, are the `quoted` one, 0 where another, and NaN for missing."""
    return np.where(values.isna(), np.nan, values.codes == column.position_of(quoted))
