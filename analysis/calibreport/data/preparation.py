"""Prepares a table before any column has a role: it combines rows, empties invalid values and derives columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np
import pandas as pd

from calibreport.core.arrays import BoolArray, FloatArray
from calibreport.core.errors import StudyError, blaming, listing
from calibreport.core.terms import Term, nodes
from calibreport.core.text import fold, tidy
from calibreport.data import limits
from calibreport.data.columns import ColumnReader
from calibreport.data.combining import combined_by
from calibreport.data.dates import has_clock, holds_dates
from calibreport.data.derivation import Worked, disagree, own_values, work_out
from calibreport.data.table import Table
from calibreport.data.term_sources import StudySources
from calibreport.results.preparation import Derived, Holds, Take, Valid


@dataclass(frozen=True)
class Preparation:
    """What a study asks for, with names as it spells them."""

    combine_by: str | None = None
    take: Mapping[str, Take] = field(default_factory=dict)
    valid: Sequence[Valid] = ()
    derive: dict[str, Term] = field(default_factory=dict)
    categorical: Sequence[str] = ()

    def wanted(self, names: Sequence[str]) -> list[str]:
        """The columns by which to find the sheet and the header, if the study needs those called `names`."""
        needed = dict.fromkeys(map(fold, names))
        sources: list[str] = []
        for name, term in reversed(self.derive.items()):
            if fold(name) in needed:
                sources = [leaf[1] for leaf in term.leaves] + sources
                needed |= dict.fromkeys(map(fold, sources))
        made = set(map(fold, self.derive))
        return sorted(dict.fromkeys([*names, *sources]), key=lambda name: fold(name) in made)


class _Preparer:
    """Holds the table while it changes. `development` is the study's own table, if this one is an external file's."""

    def __init__(self, table: Table, asked: Preparation, development: Table | None) -> None:
        missing = table.source.missing
        if missing and not isinstance(missing, dict):  # A code such as 99 is one in the file, not in what is derived.
            missing = dict.fromkeys(table.columns, missing)
        source = replace(table.source, missing=missing)
        self.table = replace(table, source=source, frame=table.frame.copy(deep=False), warnings=list(table.warnings))
        self.reader = ColumnReader.of_all_rows(self.table)
        self.asked = asked
        self.development = development
        self.valid: list[Valid] = []
        self.derived: list[Derived] = []
        self.dates: dict[str, bool] = {}

    def _put(self, name: str, cells: pd.Series) -> None:
        self.table.frame[name] = cells
        self.table = self.reader.table = replace(self.table)  # A new one, which looks its columns up afresh.

    def _range_of(self, name: str) -> Valid | None:
        return next((stated for stated in self.asked.valid if fold(stated.column) == fold(name)), None)

    def _outside(self, stated: Valid, column: str, values: FloatArray, broken: BoolArray | bool = False) -> BoolArray:
        """The rows outside a valid range, which are counted. Where most are, the range is in another unit."""
        lowest, highest = stated.ends
        outside: BoolArray = (values < lowest) | (values > highest) | broken
        known = np.count_nonzero(outside | ~np.isnan(values))
        if 2 * outside.sum() > known:
            at = int(outside.argmax())
            found = f"{outside.sum():,} of the {known:,} values of {column!r} lie outside {stated.span}, "
            found += f"such as {values[at]:.6g} ({self.table.place(at)})"
            hint = "Check the unit; 45% is read as 0.45. " if column in self.reader.percentages else "Check the unit. "
            hint += "List a code for a missing value under `data.missing`, and choose rows with `include`."
            raise StudyError(f"valid.{stated.column}", found, hint)
        self.valid.append(stated.model_copy(update={"column": column, "outside": int(outside.sum())}))
        self.table.out_of_range = self.table.out_of_range | {column: outside}
        return outside

    def empty_invalid(self) -> None:
        made = set(map(fold, self.asked.derive))
        for stated in self.asked.valid:
            if fold(stated.column) in made or (self.development and not self.table.has(stated.column)):
                continue
            column = self.table.find(stated.column, "valid")
            if holds_dates(self.reader, column):
                raise _no_numbers(column, "dates")
            values = self.reader.numeric(column, infinite=True)
            assert values is not None
            outside = self._outside(stated, column, values, np.isinf(values))
            if outside.any():
                self._put(column, self.table.frame[column].mask(outside))

    def _check_names(self, name: str, term: Term, key: str) -> None:
        if self.table.has(name):
            found = f"there is already a column {self.table.find(name, key)!r}"
            raise StudyError(key, found, "Give the derived column another name. `exclude` can leave the old one out.")
        made = set(map(fold, self.asked.derive))
        for _, source, *_ in term.leaves:
            if fold(source) == fold(name):
                raise StudyError(key, "it is derived from itself", "Name the columns that it is made from.")
            if fold(source) in made and not self.table.has(source):
                raise StudyError(key, f"{source!r} is used before it is derived", f"Put {source!r} above {name!r}.")

    def _holds(self, name: str, term: Term, sources: StudySources) -> Holds:
        """What a derived column holds. One that only chooses among columns holds what they do."""
        if not term.chooses:
            return "numbers"
        uses = (leaf for other in self.asked.derive.values() for leaf in other.leaves)
        if any(leaf[0] == "date" and fold(leaf[1]) == fold(name) for leaf in uses):
            return "dates"
        if term.takes_first and fold(name) in map(fold, self.asked.categorical):
            return "text"
        columns = [self.table.find(leaf[1], sources.key) for leaf in term.leaves]
        kinds = {holds: column for column in columns if (holds := sources.holds(column))}
        if "dates" in kinds:
            return "dates"
        if quoted := [node[1] for node in nodes(term.tree) if node[0] == "text"]:
            kinds.setdefault("text", quoted[0])
        if "text" in kinds and not term.takes_first:
            raise StudyError(sources.key, f"{kinds['text']!r} is text, which has no min or max", "Use `first`.")
        if len(kinds) == 2:
            found = f"{kinds['numbers']!r} holds numbers, but {kinds['text']!r} text"
            hint = f"List codes for a missing value under `data.missing`, or {name!r} under `categorical`."
            raise StudyError(sources.key, found, hint)
        return next(iter(kinds), "numbers")

    def _with_own(self, derived: Derived, worked: Worked, sources: StudySources) -> tuple[Derived, Worked]:
        """Where an external file has a column of the name, the term goes first, and the column fills its gaps."""
        own = own_values(derived, sources)
        open_ = worked.values.isna().to_numpy() & ~worked.broken
        for source in derived.sources:
            open_ &= ~self.table.out_of_range.get(source, np.False_)
        differing = disagree(own, worked.values, derived.holds)
        if differing.any():
            self.table.warnings.append(
                f"The external file's own {derived.name!r} differs from {derived.term} in {differing.sum():,} of its "
                f"rows (first at {self.table.place(int(differing.argmax()))}). The derived values were used."
            )
        counts = {"given": int((open_ & own.notna()).sum()), "overruled": int(differing.sum())}
        return derived.model_copy(update=counts), Worked(worked.values.mask(open_, own), worked.broken)

    def _as_developed(self, name: str, term: Term, sources: StudySources) -> tuple[Derived, Worked] | None:
        """An external file's column. One that cannot be made is missed only if the study then asks for it."""
        assert self.development
        derived = self.development.derived[name]
        lacking = [leaf[1] for leaf in term.leaves if not self.table.has(leaf[1])]
        if lacking and not self.table.has(name):
            self.table.underived = self.table.underived | {name: self.table.underived.get(lacking[0], lacking[0])}
            return None
        columns = [] if lacking else [self.table.find(leaf[1], sources.key) for leaf in term.leaves]
        derived = derived.model_copy(update={"sources": list(dict.fromkeys(columns))})
        if lacking:
            own = own_values(derived, sources)
            return derived.model_copy(update={"given": int(own.count())}), Worked(own, np.zeros(len(own), dtype=bool))
        worked = work_out(derived, sources, self.development.prepared.clocked)
        return self._with_own(derived, worked, sources) if self.table.has(name) else (derived, worked)

    def _new(self, name: str, term: Term, sources: StudySources) -> tuple[Derived, Worked]:
        self._check_names(name, term, sources.key)
        columns = list(dict.fromkeys(self.table.find(leaf[1], sources.key) for leaf in term.leaves))
        derived = Derived(name=name, term=term.text, holds=self._holds(name, term, sources), sources=columns)
        for leaf in derived.parsed.leaves:
            if leaf[0] == "date" and (column := self.table.find(leaf[1], sources.key)) not in self.dates:
                sources.days(column)
        return derived, work_out(derived, sources, [column for column, clock in self.dates.items() if clock])

    def _not_finite(self, derived: Derived, broken: BoolArray) -> StudyError:
        at = int(broken.argmax())
        cells = ", ".join(f"{name} is {tidy(self.table.frame[name].iloc[at])}" for name in derived.sources[:6])
        found = f"{derived.term[:80]!r} has no finite value in {broken.sum():,} of the rows "
        found += f"(first at {self.table.place(at)}{', where ' + cells if cells else ''})"
        hint = f"Change the term, or give {listing(derived.sources[:1] or [derived.name])} or another of its columns a "
        hint += "range under `valid`, outside which values are missing."
        return StudyError(f"derive.{derived.name}", found, hint)

    def derive(self, name: str, term: Term) -> None:
        sources = StudySources(self.reader, f"derive.{name}", self.development, self.dates)
        made = self._as_developed(name, term, sources) if self.development else self._new(name, term, sources)
        if made is None:
            return
        derived, worked = made
        if self.table.has(name):
            self._forget(self.table.find(name, sources.key))
        if stated := self._range_of(name):
            if derived.holds != "numbers":
                raise _no_numbers(name, derived.holds)
            outside = self._outside(stated, name, worked.values.to_numpy(), worked.broken)
            worked = worked._replace(values=worked.values.mask(outside))
        elif worked.broken.any():
            raise self._not_finite(derived, worked.broken)
        if derived.holds == "dates":
            self.dates[name] = has_clock(worked.values.to_numpy())
        labels = [self.table.value_labels.get(source) for source in derived.sources]
        if derived.holds == "text" and labels and labels[0] and all(other == labels[0] for other in labels):
            self.table.value_labels = self.table.value_labels | {name: labels[0]}
        self.derived.append(derived)
        self._put(name, worked.column(derived.holds))

    def _forget(self, column: str) -> None:
        """Drop an external file's own column, and how to read it, for the derived one takes its place."""

        def without(by_column: dict[str, Any]) -> dict[str, Any]:
            return {name: value for name, value in by_column.items() if fold(name) != fold(column)}

        table = self.table
        del table.frame[column]
        table.source = replace(table.source, missing=without(dict(table.source.missing or {})))  # type: ignore[arg-type]
        table.value_labels, table.percent_cells = without(table.value_labels), without(table.percent_cells)
        self.reader = replace(self.reader)

    def _check_percent_signs(self, development: Table) -> None:
        for column in {source for derived in self.derived for source in derived.sources}:
            signed = development.find(column, "derive") in development.source_reading.get("percentages", ())
            if signed != (column in self.reader.percentages):
                found = "it has percent signs in only one of the two files"
                raise self.table.error(column, found, "Write it alike in both.")

    def finished(self) -> Table:
        if self.development:
            self._check_percent_signs(self.development)
        facts = {"valid": self.valid, "derived": self.derived, "dates": list(self.dates)}
        facts["clocked"] = [column for column, clock in self.dates.items() if clock]
        reading = {each.name: getattr(self.reader, each.name) for each in fields(self.reader)}
        del reading["table"], reading["rows"]
        return replace(self.table, prepared=self.table.prepared.model_copy(update=facts), source_reading=reading)


def _no_numbers(column: str, holds: str) -> StudyError:
    return StudyError("valid", f"{column!r} holds {holds}", "Only a column of numbers can have a range.")


def prepare(table: Table, asked: Preparation, development: Table | None = None) -> Table:
    """The table with its rows combined, its invalid values emptied and its derived columns added, in that order.

    An external file's table is prepared like the `development` data's, as far as it has the columns.
    """
    with blaming(table.source.path if development else None):
        if asked.combine_by:
            table = combined_by(table, asked.combine_by, asked.take)
        elif asked.take:
            raise StudyError("data.take", "it needs `combine_by`", "Name the column that tells whose row each is.")
        if not asked.valid and not asked.derive:
            return table
        limits.check_shape(len(table.frame), len(table.columns) + len(asked.derive))
        preparer = _Preparer(table, asked, development)
        preparer.empty_invalid()
        for name, term in asked.derive.items():
            preparer.derive(name, term)
        return preparer.finished()
