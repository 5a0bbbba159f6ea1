"""Divides one table into development rows and external ones, by a column's labels or by a term."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from calibreport.core.arrays import BoolArray, FloatArray, IntArray
from calibreport.core.errors import StudyError, listing, suggest
from calibreport.core.terms import Term
from calibreport.core.text import fold_category, match_level
from calibreport.data.columns import ColumnReader
from calibreport.data.dates import as_column
from calibreport.data.grouping import read_groups
from calibreport.data.table import Table
from calibreport.data.term_sources import StudySources
from calibreport.results.data_steps import DivisionStep

_KEY = "design.test"
_YEARS = (1900, 2100)


@dataclass(frozen=True)
class Division:
    """What a study asks for: the `test` labels of a `column`, or else a `term`."""

    column: str | None = None
    test: Sequence[str] = ()
    train: Sequence[str] | None = None
    term: Term | None = None
    names: dict[str, str] = field(default_factory=dict)
    """What the study calls the labels."""

    @property
    def columns(self) -> list[str]:
        return [leaf[1] for leaf in self.term.leaves] if self.term else [self.column or ""]


@dataclass(frozen=True)
class Divided:
    development: IntArray
    """The positions of all the rows that are not external."""
    external: dict[str, IntArray]
    """Those of each external set. A lone one has no name."""
    unplaced: BoolArray
    """The rows that belong to neither. They count as development rows, of which the study's rules must rid it."""
    step: DivisionStep

    def check_placed(self, table: Table, analysed: IntArray) -> None:
        if (stray := analysed[self.unplaced[analysed]]).size:
            found = f"{len(stray):,} rows are neither development nor external rows (first at {table.place(stray[0])})"
            hint = "Give each a value, list its label under `design.train` or `test`, or leave it out with `include`."
            raise StudyError("design", found, hint)


def _periods(times: FloatArray, dated: bool, parts: Sequence[BoolArray]) -> list[tuple[str, str]]:
    """Each part's first and last year or month, if the `times` are years or dates, and the parts do not overlap."""
    known = times[~np.isnan(times)]
    if not dated and not ((known % 1 == 0) & (known >= _YEARS[0]) & (known <= _YEARS[1])).all():
        return []
    first, second = ((np.nanmin(times[part]), np.nanmax(times[part])) for part in parts)
    if first[1] >= second[0] and second[1] >= first[0]:
        return []
    ends = np.array([*first, *second])
    texts = as_column(ends).dt.strftime("%Y-%m").tolist() if dated else [f"{end:.0f}" for end in ends]
    return [(texts[0], texts[1]), (texts[2], texts[3])]


def _check_both(external: BoolArray, development: BoolArray) -> None:
    if not external.any() or not development.any():
        found = f"it holds for {'every' if external.any() else 'no'} row"
        raise StudyError(_KEY, found, "It must say which rows are external, and leave the others to develop the model.")


def _by_term(reader: ColumnReader, term: Term) -> Divided:
    sources = StudySources(reader, _KEY, None, {})
    values = term.derive(sources.leaf, lambda name: sources.dates[reader.table.find(name, _KEY)], len(sources))[0]
    if not np.isin(values[~np.isnan(values)], (0, 1)).all():
        raise StudyError(_KEY, f"{term.text!r} is not true or false", 'Write a comparison such as "year >= 2018".')
    _check_both(values == 1, values == 0)
    step = DivisionStep(term=term.text)
    (kind, name, *_), *others = dict.fromkeys(term.leaves)
    if not others and kind in ("column", "date"):
        periods = _periods(sources.leaf((kind, name)), kind == "date", (values == 0, values == 1))
        step = step.model_copy(update={"column": reader.table.find(name, _KEY), "periods": periods})
    return Divided(np.flatnonzero(values != 1), {"": np.flatnonzero(values == 1)}, np.isnan(values), step)


def _name(column: str, label: str, names: dict[str, str]) -> str:
    """A label that is a mere code is no name by itself."""
    stated = (name for value, name in names.items() if fold_category(value) == fold_category(label) and name != value)
    return next(stated, f"{column} {label}" if re.fullmatch(r"[A-Za-z]|\d+", label) else label)


def _by_labels(reader: ColumnReader, division: Division) -> Divided:
    column = reader.table.find(division.column or "", "design.column")
    values = read_groups(reader, column, "design.column")
    levels = list(values.categories)

    def positions(labels: Sequence[str], key: str) -> list[int]:
        found = {label: match_level(label, levels, reader.table.code_labels(column)) for label in labels}
        for label in (label for label, at in found.items() if at is None):
            raise StudyError(key, f"{label!r} does not occur in {column!r}", suggest(label, levels))
        return list(dict.fromkeys(at for at in found.values() if at is not None))

    tested = positions(division.test, _KEY)
    others = [at for at in range(len(levels)) if at not in tested]
    trained = others if division.train is None else positions(division.train, "design.train")
    if both := [levels[at] for at in trained if at in tested]:
        raise StudyError("design.train", f"{listing(both)} is under `test` too", "Give each label one role.")
    external, development = np.isin(values.codes, tested), np.isin(values.codes, trained)
    _check_both(external, development)
    years = pd.to_numeric(pd.Series([*levels, None]), errors="coerce").to_numpy(dtype=float)
    periods = [] if np.isnan(years[:-1]).any() else _periods(years[values.codes], False, (development, external))
    names = [_name(column, level, division.names) for level in levels]
    if len({names[at] for at in tested}) < len(tested):
        raise StudyError(f"levels.{column}", "two external sets have one name", "Give each its own.")
    sets = {names[at]: np.flatnonzero(values.codes == at) for at in tested}
    step = DivisionStep(column=column, development=[names[at] for at in trained], external=list(sets), periods=periods)
    if periods or len(sets) == 1:
        sets = {"": np.flatnonzero(external)}
    return Divided(np.flatnonzero(~external), sets, ~external & ~development, step)


def divide(table: Table, division: Division) -> Divided:
    """Each of several labels is a set of its own, unless they are the years of one period."""
    reader = ColumnReader.of_all_rows(table)
    return _by_term(reader, division.term) if division.term else _by_labels(reader, division)
