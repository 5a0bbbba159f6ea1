"""A column's distinct texts, and what they say as numbers."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from calibreport.core.arrays import BoolArray, FloatArray, IntArray
from calibreport.core.text import MISSING_AMONG_NUMBERS, MISSING_EVERYWHERE, fold
from calibreport.data import units
from calibreport.data.odd_cells import holds_one_number, is_numbered_label

_FEW = 5
"""No more different numbers than this may well be codes, or the doses of some groups."""


@dataclass
class Cells:
    """A column's distinct texts, and each row's index among them (-1 where the cell is empty or declared missing)."""

    codes: IntArray
    texts: list[str]

    @cached_property
    def counts(self) -> IntArray:
        return np.bincount(self.codes + 1, minlength=len(self.texts) + 1)[1:]

    def first(self, text: str) -> int:
        return int(np.argmax(self.codes == self.texts.index(text)))

    def spread(self, values: list[Any], absent: Any) -> Any:
        """Expands a value for each distinct text into a value for each row."""
        return np.array([*values, absent])[self.codes]


@dataclass
class Parsed:
    """What each of a column's distinct texts says, if it is taken for a number."""

    cells: Cells
    values: FloatArray
    """NaN where the text is no number."""
    sides: tuple[str, ...]
    """On which side of a detection limit it lies, if any."""
    units: tuple[str, ...]

    @cached_property
    def is_number(self) -> BoolArray:
        return ~np.isnan(self.values)

    @cached_property
    def is_censored(self) -> BoolArray:
        return self.is_number & np.array(list(map(bool, self.sides)), dtype=bool)

    @cached_property
    def has_unit(self) -> BoolArray:
        return self.is_number & np.array(list(map(bool, self.units)), dtype=bool)

    @cached_property
    def is_odd(self) -> BoolArray:
        """The texts that are neither numbers nor gaps."""
        odd = ~self.is_number
        odd[odd] = [text != "None" and fold(text) not in MISSING_AMONG_NUMBERS for text in self.texts(odd)]
        return odd

    def texts(self, chosen: BoolArray) -> list[str]:
        return [self.cells.texts[at] for at in np.flatnonzero(chosen)]

    def of_rows(self, chosen: BoolArray) -> FloatArray:
        return np.repeat(self.values[chosen], self.cells.counts[chosen])

    def misleading_units(self, heading: str) -> BoolArray:
        """The texts whose unit is not surely that of the whole column."""
        misleading = self.has_unit.copy()
        if not misleading.any():
            return misleading
        typed = np.where(self.has_unit, self.units, "")
        sizes = {unit: self.cells.counts[typed == unit].sum() for unit in dict.fromkeys(typed[self.has_unit].tolist())}
        bare = self.of_rows(self.is_number & ~self.has_unit)
        for unit, size in sizes.items():
            if stated := units.stated(heading, unit):
                shared = stated == unit
            else:
                prevails = 2 * size > sum(sizes.values())
                shared = prevails and units.is_shared(heading, unit, self.of_rows(typed == unit), bare)
            misleading[typed == unit] = not shared
        return misleading

    def _holds_labels(self, marked: list[str]) -> bool:
        """Whether a column with no plain number names groups, such as doses, months, wards or bands.

        `marked` are its odd texts that hold one number.
        """
        if typed := self.texts(self.has_unit):
            return len(typed) <= _FEW or all(re.fullmatch(r"(0?[1-9]|1[0-2])月", text) for text in typed)
        if marked:
            return all(map(is_numbered_label, marked))
        has_zeros = (self.is_number & ~self.is_censored).any()
        return not has_zeros and any(fold(text) not in MISSING_EVERYWHERE for text in self.cells.texts)

    def holds_categories(self) -> bool:
        """Whether the column is better read as categories than as a measurement with some odd cells."""
        counts, exact = self.cells.counts, self.is_number & ~self.is_censored
        numeric = self.is_number.copy()
        numeric[self.is_odd] = list(map(holds_one_number, self.texts(self.is_odd)))
        words = self.is_odd & ~numeric
        marked = self.texts(self.is_odd & numeric)
        has_plain = (exact & ~self.has_unit & (self.values != 0)).any()
        if not has_plain and self._holds_labels(marked):
            return True
        n_numbers, n_odd = counts[exact].sum(), counts[self.is_odd].sum()
        if n_odd <= (0.25 if exact.sum() > _FEW else 0.05) * n_numbers:
            return False
        if has_plain and not words.any() and any(re.search(r"\d[.,]\d|^\(", text) for text in marked):
            return False
        outnumber_words = numeric.sum() >= words.sum() or counts[numeric].sum() >= counts[words].sum()
        return not (numeric.sum() > 10 and outnumber_words)
