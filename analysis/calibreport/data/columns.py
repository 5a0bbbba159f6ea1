"""Reads a table's columns as numbers or as categories, and keeps a record of what that changed."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from calibreport.core.arrays import BoolArray, FloatArray, IntArray
from calibreport.core.errors import listing
from calibreport.core.text import MISSING_EVERYWHERE, fold, fold_category, gaps_among, tidy
from calibreport.data import numbers, units
from calibreport.data.cells import Cells, Parsed
from calibreport.data.odd_cells import Oddity, oddity_of
from calibreport.data.table import Table

_MISSING_LABELS = {"missing", "not recorded", "not available", "no answer", "n/a", "缺失"}


def as_missing(column: str, code: str) -> str:
    """The words that advise how to declare a code missing. A bare list would blank it in every other column too."""
    return f"`{{{column!r}: [{code}]}}` to `data.missing`"


def without_zeros(text: str) -> str:
    """A category's code as a whole number, where an export has given it decimals: 2.0 is 2."""
    return re.sub(r"^(-?\d+)[.,]0{1,2}$", r"\1", text)


def natural_order(text: str) -> tuple[Any, ...]:
    """A sort key under which 2 comes before 10, and case and spaces do not matter."""
    if (number := numbers.parse(text, ".")) is not None:
        return (0, number)
    # Roman numerals sort as words do, but for IX, and for those that a Chinese character follows.
    key = re.sub(r"(?<![a-z])([ivx]+[a-c]?)(?=[一-鿿])", r"\1 ", fold(text))
    key = re.sub(r"(?<![a-z])ix\b", "viiii", key)
    return (1, [int(part) if part.isdecimal() else part for part in re.split(r"(\d{1,18})", key)])


@dataclass
class ColumnReader:
    """Reads the columns of a table's `rows`. Its other fields record what the reading changed."""

    table: Table
    rows: IntArray
    read_as_missing: dict[str, dict[str, int]] = field(default_factory=dict)
    respelled: dict[str, int] = field(default_factory=dict)
    percentages: set[str] = field(default_factory=set)
    decimal_comma: bool = False
    beyond_limit: dict[str, Any] = field(default_factory=dict)
    typed_units: dict[str, dict[str, int]] = field(default_factory=dict)
    """For each column in which some numbers were typed with its unit, that unit and their count."""

    @classmethod
    def of_all_rows(cls, table: Table) -> "ColumnReader":
        return cls(table, np.arange(len(table.frame)))

    def place(self, position: int) -> str:
        return self.table.place(int(self.rows[position]))

    def changes(self, name: str) -> list[str]:
        """What the reading of a column has changed so far, in a few words each."""
        said = []
        if name in self.read_as_missing:
            said.append(f"read as missing: {listing(self.read_as_missing[name])}")
        for unit, count in self.typed_units.get(name, {}).items():
            said.append(f"{count:,} typed with the unit ({unit})")
        for side, count in self.beyond_limit.get(name, {}).items():
            said.append(f"{count:,} {side} a detection limit")
        if name in self.respelled:
            said.append(f"{self.respelled[name]:,} merged with another spelling")
        if name in self.percentages:
            said.append("percentages read as fractions")
        return said

    def _located(self, cells: Cells, text: str) -> str:
        """A cell's text with the place where it first occurs, for a message."""
        return f"{text!r} ({self.place(cells.first(text))})"

    def _column(self, name: str) -> pd.Series:
        if reason := self.table.unreadable.get(name):
            raise self.table.error(name, reason, "Correct it, or list the column under `exclude`.")
        column = self.table.frame[name]
        return column if len(self.rows) == len(column) else column.iloc[self.rows]

    @cached_property
    def _declared(self) -> dict[str | None, set[str]]:
        missing = self.table.source.missing
        if not isinstance(missing, dict):
            return {None: {fold(code) for code in missing}}
        return {self.table.find(name, "data.missing"): set(map(fold, codes)) for name, codes in missing.items()}

    def missing_codes(self, name: str) -> set[str]:
        """A column's codes for a missing value, as the study lists them or the file labels them."""
        labels = self.table.value_labels.get(name, {})
        gaps = _MISSING_LABELS | (gaps_among(labels.values()) - MISSING_EVERYWHERE) if labels else set()
        labelled = {fold(code) for code, label in labels.items() if fold(label) in gaps}
        return labelled | (self._declared.get(name) or self._declared.get(None, set()))

    def _note_missing(self, name: str, text: str, count: int) -> None:
        if text and count:
            self.read_as_missing.setdefault(name, {})[text] = int(count)

    def cells(self, name: str) -> Cells:
        raw_codes, raw = pd.factorize(self._column(name))
        declared = self.missing_codes(name)
        declared_numbers = {numbers.parse(code, ".") for code in declared} - {None}
        index: dict[str, int] = {}
        moved = []
        for value, count in zip(raw.tolist(), np.bincount(raw_codes + 1, minlength=len(raw) + 1)[1:], strict=True):
            text = tidy(value)
            as_numbers = {numbers.parse(text, mark) for mark in ".,"} if declared_numbers else set()
            if not text or (declared and fold(text) in declared) or as_numbers & declared_numbers:
                self._note_missing(name, text, count)
                moved.append(-1)
            else:
                moved.append(index.setdefault(text, len(index)))
        return Cells(np.array([*moved, -1])[raw_codes], list(index))

    @cached_property
    def file_decimal(self) -> set[str]:
        """The decimal marks for which the first rows of any text column give evidence."""
        head = self.table.frame.head(500).select_dtypes(["object", "string"])
        texts = {tidy(cell) for cell in head.to_numpy().ravel()[:100_000] if isinstance(cell, str)}
        return set(numbers.decimal_evidence(texts)) - {"?"}

    def _decimal(self, name: str, cells: Cells) -> str:
        """A column's decimal mark: as the study states it, as its cells show, or as the rest of the file does.

        The texts of `cells` are without their units.
        """
        if self.table.source.decimal:
            return self.table.source.decimal
        evidence = numbers.decimal_evidence(cells.texts)
        hint = 'Set `data.decimal` to "." or ",".'
        if "." in evidence and "," in evidence:
            point, comma = (self._located(cells, evidence[mark]) for mark in ".,")
            raise self.table.error(name, f"it mixes decimal marks, as in {point} and {comma}", "Use one of them.")
        marks = set(evidence) - {"?"}
        if not marks and "?" in evidence:
            marks = self.file_decimal
            text = evidence["?"]
            if "." in text and self.table.facts.get("delimiter") != ";" and "," not in marks:
                return "."
            if len(marks) != 1:
                found = f"{self._located(cells, text)} may hold a decimal mark or a thousands mark"
                raise self.table.error(name, found, hint)
        return next(iter(marks), ".")

    def plain_numbers(self, name: str) -> FloatArray | None:
        """The numbers of a column that needs no interpreting, read the quick way. None for any other column."""
        column = self._column(name)
        if self.missing_codes(name) or pd.api.types.is_bool_dtype(column):
            return None
        if pd.api.types.is_numeric_dtype(column):
            return column.to_numpy(dtype=float, na_value=np.nan)
        if not isinstance(column.dtype, pd.StringDtype) or self.table.source.decimal == ",":
            return None
        filled = (column.notna() & (column != "")).to_numpy(dtype=bool)
        texts = column[filled]
        if not texts.str.fullmatch(numbers.PLAIN).all():
            return None
        shows_decimal_point = texts.str.contains(".", regex=False) & ~texts.str.fullmatch(numbers.THOUSANDS)
        if not shows_decimal_point.any():
            return None
        values = np.full(len(column), np.nan)
        values[filled] = np.array(texts.tolist(), dtype=float)
        return values

    def numeric(self, name: str, or_categories: bool = False, infinite: bool = False) -> FloatArray | None:
        """The column as numbers, with NaN for missing. With `or_categories`, None for a column that is not numeric."""
        values = self.plain_numbers(name)
        if values is None:
            values = self._parse_numbers(name, or_categories)
        if values is not None and not infinite and np.isinf(values).any():
            found = f"{self.place(int(np.isinf(values).argmax()))} holds an infinite value"
            raise self.table.error(name, found, "Correct it, or leave the cell empty.")
        return values

    def shown_as_percent(self, name: str) -> BoolArray:
        """The rows whose cell a workbook shows as a percentage, and stores as a fraction."""
        return self.table.percent_cells.get(name, np.zeros(len(self.table.frame), dtype=bool))[self.rows]

    def _check_one_unit(self, name: str, values: FloatArray) -> None:
        shown = self.shown_as_percent(name) & ~np.isnan(values)
        if not shown.any():
            return
        plain = ~shown & (np.abs(values) > max(1, 2 * np.abs(values[shown]).max()))
        if plain.any():
            found = f"{self.place(int(shown.argmax()))} has the percent format, and so holds a fraction, but "
            found += f"{self.place(int(plain.argmax()))} holds {values[plain][0]:g}"
            raise self.table.error(name, found, "Type every cell of the column in one way.")

    def _refuse_odd_cells(self, name: str, parsed: Parsed, or_categories: bool) -> None:
        """One error for all the kinds of cell that cannot be read, with the first few cells and the cure of each."""
        cells = parsed.cells
        kinds: dict[Oddity, list[int]] = {}
        for at in np.flatnonzero(parsed.is_odd).tolist():
            kinds.setdefault(oddity_of(cells.texts[at]), []).append(at)
        kinds[Oddity.UNIT] = np.flatnonzero(parsed.misleading_units(name)).tolist()
        if self.table.source.detection_limit is None:
            kinds[Oddity.LIMIT] = np.flatnonzero(parsed.is_censored).tolist()
        findings, cures = [], []
        for kind, places in kinds.items():
            if not places:
                continue
            first, *others = (self._located(cells, cells.texts[at]) for at in places[:4])
            more = int(cells.counts[places].sum()) - 1 - len(others)
            others += [f"{more:,} more {'cell' if more == 1 else 'cells'}"] if more else []
            findings.append(f"{first} {kind.finding}" + (f" (likewise {', '.join(others)})" if others else ""))
            cures.append(kind.cure)
            if kind is Oddity.WORD:
                codes = listing([cells.texts[at] for at in places[:4]])
                cures.append(f"Only if it marks a missing value, add {as_missing(name, codes)}.")
        if findings:
            if or_categories:
                cures.append("If the column holds categories, list it under `categorical`.")
            raise self.table.error(name, "; ".join(findings), " ".join(cures))

    def _note_percentages(self, name: str, parsed: Parsed) -> None:
        """Record a column of percentages, and refuse one in which only some values have the sign. Zero needs none."""
        by_sign = {numbers.is_percentage(text): text for text in parsed.texts(parsed.is_number & (parsed.values != 0))}
        if len(by_sign) == 2:
            signed, plain = (self._located(parsed.cells, by_sign[has_sign]) for has_sign in (True, False))
            raise self.table.error(name, f"{signed} has a percent sign but {plain} has none", "Use one form.")
        if True in by_sign:
            self.percentages.add(name)

    def _parse(self, name: str) -> tuple[Parsed, str]:
        """A column's texts as numbers, and its decimal mark."""
        cells = self.cells(name)
        measurements = [units.split(text, name) for text in cells.texts]
        unitless = [measurement.number for measurement in measurements]
        decimal = self._decimal(name, Cells(cells.codes, unitless))
        limited = list(map(numbers.beyond_limit, unitless))
        values = [numbers.infinity(text) or numbers.parse(text, decimal) for _, text in limited]
        sides = tuple(side for side, _ in limited)
        typed = tuple(measurement.unit for measurement in measurements)
        return Parsed(cells, np.array(values, dtype=float), sides, typed), decimal

    def _parse_numbers(self, name: str, or_categories: bool) -> FloatArray | None:
        self.beyond_limit.pop(name, None)
        parsed, decimal = self._parse(name)
        if or_categories and parsed.holds_categories():
            return None
        self._refuse_odd_cells(name, parsed, or_categories)
        self._note_percentages(name, parsed)
        self.decimal_comma |= decimal == ","
        cells, values = parsed.cells, parsed.values.tolist()
        for at in np.flatnonzero(parsed.is_censored):
            self.beyond_limit.setdefault(name, Counter())[parsed.sides[at]] += int(cells.counts[at])
            values[at] = numbers.within_limit(values[at], parsed.sides[at], self.table.source.detection_limit)
        if parsed.has_unit.any():
            unit = parsed.units[int(parsed.has_unit.argmax())]
            self.typed_units[name] = {unit: int(cells.counts[parsed.has_unit].sum())}
        for at in np.flatnonzero(~parsed.is_number):
            self._note_missing(name, cells.texts[at], cells.counts[at])
        return cells.spread(values, np.nan)

    def categories(self, name: str, missing: Iterable[str] = (), known: Iterable[str] = ()) -> pd.Categorical:
        """The column as categories, in natural or coded order. Spellings that differ in case or zeros are one.

        `missing` adds folded spellings of a gap. `known` are categories that the study names, or that its development
        data hold: such a one is no gap, even if it says "not recorded".
        """
        cells = self.cells(name)
        labels = self.table.code_labels(name)
        known = list(known)
        gaps = (gaps_among([*cells.texts, *known]).union(missing) - set(map(fold, known))) | MISSING_EVERYWHERE
        # Among codes such as EU and AS, NA is one more.
        yes_and_no = len(cells.texts) == 3 and "NO" in cells.texts
        two_letter_codes = (
            len(cells.texts) > 2 and not yes_and_no and all(re.fullmatch("[A-Z]{2}", text) for text in cells.texts)
        )
        spellings: dict[str, Counter[str]] = {}
        keys: list[str | None] = []
        for text, count in zip(cells.texts, cells.counts, strict=True):
            if fold(text) in gaps and not two_letter_codes:
                self._note_missing(name, text, count)
                keys.append(None)
                continue
            shown = labels.get(text) or without_zeros(text)
            keys.append(fold_category(shown))
            spellings.setdefault(fold_category(shown), Counter())[shown] += int(count)
        if changed := sum(counts.total() - max(counts.values()) for counts in spellings.values()):
            self.respelled[name] = changed
        coded = {fold_category(label): code for code, label in labels.items()}
        order = sorted(spellings, key=lambda key: (natural_order(coded.get(key) or key), key))
        position = {key: index for index, key in enumerate(order)}
        codes = cells.spread([-1 if key is None else position[key] for key in keys], -1)
        return pd.Categorical.from_codes(codes, [spellings[key].most_common(1)[0][0] for key in order])

    def identifiers(self, name: str) -> IntArray:
        """A number for each distinct text, in order of appearance, and -1 for missing. Case matters here."""
        cells = self.cells(name)
        gaps = gaps_among(())
        codes = [-1 if fold(text) in gaps else code for code, text in enumerate(cells.texts)]
        return cells.spread(codes, -1)

    def predictor(self, name: str, categorical: bool, infinite: bool = False) -> FloatArray | pd.Categorical:
        """A column as numbers or, if it is declared, labelled or typed as such, as categories."""
        column = self._column(name)
        labelled = self.table.value_labels.get(name)
        if labelled and not categorical:
            categorical = set(map(tidy, column.dropna().unique().tolist())) <= set(map(tidy, labelled))
        if not categorical and not isinstance(column.dtype, pd.CategoricalDtype):
            values = self.numeric(name, or_categories=True, infinite=infinite)
            if values is not None:
                return self._checked(name, values)
        return self.categories(name)

    def measured(self, name: str) -> FloatArray:
        """A predictor that is known to be numeric."""
        values = self.numeric(name)
        assert values is not None
        return self._checked(name, values)

    def _checked(self, name: str, values: FloatArray) -> FloatArray:
        self._check_labelled_codes(name, values)
        self._check_one_unit(name, values)
        return values

    def _check_labelled_codes(self, name: str, values: FloatArray) -> None:
        for code, label in self.table.value_labels.get(name, {}).items():
            if re.search(r"unknown|refused|n.t know|not applicable", fold(label)) and (values == code).any():
                found = f"its value {tidy(code)} is labelled {label!r}, but would be read as a measurement"
                hint = f"Add {as_missing(name, tidy(code))}, or list the column under `categorical`."
                raise self.table.error(name, found, hint)
