"""New rows whose columns are held to their valid ranges, and derived, as the study's were."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd

from calibreport.core.arrays import FloatArray
from calibreport.core.terms import Tree
from calibreport.core.text import fold, tidy
from calibreport.data.dates import parse_dates, stored_days
from calibreport.data.derivation import Worked, disagree, own_values, work_out
from calibreport.data.new_rows import NewRows, Numbers
from calibreport.data.table import Table
from calibreport.results.intake import Intake
from calibreport.results.preparation import Derived

_SEVERAL = 3
"""If as many values lie outside a valid range, and they are most, the column is in another unit."""


class PreparedRows(NewRows):
    """A column is derived when it is first asked for, so that no row is refused for one that its model does without."""

    def __init__(self, table: Table, intake: Intake) -> None:
        super().__init__(replace(table, frame=table.frame.copy(deep=False)), intake)
        self._causes: dict[int, list[str]] = defaultdict(list)
        """Why a value is missing, to be said also if the row then gets no risk."""
        self._tried: set[str] = set()
        self.found: set[str] = set()
        """The columns that have been asked for."""

    def remarks(self) -> list[str]:
        for row in self._causes.keys() & self._reasons.keys():
            self._reasons[row] = list(dict.fromkeys([*self._causes[row], *self._reasons[row]]))
        return super().remarks()

    def _lacking(self, derived: Derived) -> list[str]:
        return [source for source in derived.sources if not self.has(source)]

    def has(self, name: str) -> bool:
        derived = self.intake.preparing.derived_as(name)
        return self.table.has(name) or bool(derived and not self._lacking(derived))

    def find(self, name: str) -> str:
        derived = self.intake.preparing.derived_as(name)
        if derived and derived.name not in self._tried:
            self._tried.add(derived.name)
            if lacking := self._lacking(derived):
                self.table.underived = self.table.underived | {derived.name: lacking[0]}
            else:
                self._derive(derived)
        self.found.add(column := super().find(name))
        return column

    def read_numbers(self, name: str, infinite: bool = False) -> Numbers:
        """A value outside its valid range is missing if some in the study were. Otherwise the row is refused."""
        read, stated = super().read_numbers(name, infinite), self.intake.preparing.range_of(name)
        if stated is None:
            return read
        outside = (read.values < stated.ends[0]) | (read.values > stated.ends[1])
        usual = outside.sum() >= _SEVERAL and 2 * outside.sum() > np.count_nonzero(~np.isnan(read.values))

        def said(row: int) -> str:
            return f"{name} is {read.values[row]:.10g}, outside its valid range ({stated.span})"

        if stated.column in self.intake.preparing.emptied and not usual:
            self.note(outside, said)
            self._add(self._causes, outside, said)
            read = Numbers(read.values, read.signed, read.missing | outside)
        else:
            self.refuse(outside, lambda row: f"{said(row)}, so check it and its unit")
        return read._replace(values=np.where(outside, np.nan, read.values))

    def _days(self, name: str) -> FloatArray:
        if (days := stored_days(self._reader, name)) is not None:
            return days
        read = parse_dates(self._reader, name, self.intake.preparing.date_order)
        codes, texts = read.cells.codes, read.cells.texts
        unread = np.isin(codes, list(read.faults))
        cure = "so write it like 2021-03-04"
        self.refuse(unread, lambda row: f"{name} {texts[codes[row]]!r} {read.faults[codes[row]]}, {cure}")
        return read.values

    def texts(self, name: str) -> pd.Categorical:
        column = self.find(name)
        return self._reader.categories(column)

    def leaf(self, tree: Tree) -> FloatArray:
        """The values of one use of a column in a derived column's term."""
        kind, name, preparing = tree[0], self.find(tree[1]), self.intake.preparing
        if kind == "date":
            return self._days(name)
        if kind == "present" and fold(name) in map(fold, preparing.dates):
            return 1.0 - np.isnan(self._days(name))
        source = next((column for column in preparing.sources if fold(column.name) == fold(name)), None)
        return self._measured(source)[0] if source and kind == "column" else self._judged(tree)

    def _with_own(self, derived: Derived, worked: Worked) -> Worked:
        """The file's own column of that name fills the term's gaps, and must agree with it elsewhere."""
        own = own_values(derived, self)

        def differs(row: int) -> str:
            given, made = (values.iloc[row] for values in (own, worked.values))
            if derived.holds == "numbers":
                return f"{derived.name} is {given:.6g}, but {derived.term} gives {made:.6g}"
            return f"{derived.name} differs from what {derived.term} gives"

        self.refuse(disagree(own, worked.values, derived.holds), differs)
        return worked._replace(values=worked.values.mask(worked.values.isna(), own))

    def _derive(self, derived: Derived) -> None:
        worked = work_out(derived, self, self.intake.preparing.clocked)
        self.refuse(worked.broken, f"{tidy(derived.term)} has no finite value")
        name = derived.name
        if self.table.has(name):
            name, worked = self.table.find(name, ""), self._with_own(derived, worked)
            self.table.percent_cells = {key: cells for key, cells in self.table.percent_cells.items() if key != name}
        self.table.frame[name] = worked.column(derived.holds)
        self.table = replace(self.table)  # A new one, which looks its columns up afresh.
        self._reader = replace(self._reader, table=self.table)
