"""Gives a table's columns their roles in a study."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from calibreport.core.arrays import FloatArray, IntArray
from calibreport.core.dataset import Dataset, Outcome
from calibreport.core.errors import StudyError, listing
from calibreport.core.scores import Scores
from calibreport.core.text import fold, tidy
from calibreport.data import limits
from calibreport.data.columns import MISSING_AMONG_NUMBERS, ColumnReader, natural_order
from calibreport.data.outcome import is_no_and_yes, make_outcome, match_level
from calibreport.data.predictors import read_like, read_predictors
from calibreport.data.supplied import Supplied, as_scores, check_scale, expand, read_supplied
from calibreport.data.table import Table
from calibreport.results import Step


@dataclass(frozen=True)
class Roles:
    """Column names as the study spells them."""

    outcome: str
    event: str | None = None
    classes: Sequence[str] | None = None
    predictors: Sequence[str] | None = None
    exclude: Sequence[str] = ()
    categorical: Sequence[str] = ()
    supplied: Sequence[Supplied] = ()
    cluster: str | None = None
    subgroups: Sequence[str] = ()
    part_column: str | None = None
    part_labels: dict[str, Sequence[str]] = field(default_factory=dict)
    """For each of train, calibration and test, the labels that mean it. Empty where the labels are centres."""

    @property
    def wanted(self) -> list[str]:
        return [self.outcome, *(column for supplied in self.supplied for column in supplied.columns[:5])]


def _codes(table: Table, column: str) -> dict[str, str]:
    return {tidy(code): tidy(label) for code, label in table.value_labels.get(column, {}).items()}


def _outcome_values(reader: ColumnReader, column: str, roles: Roles) -> pd.Categorical:
    """Words such as "unknown" count as missing where that leaves two classes, or only numbers."""
    values = reader.categories(column)
    others = [level for level in values.categories if level.casefold() not in MISSING_AMONG_NUMBERS]
    numeric = len(others) >= 2 and all(natural_order(level)[0] == 0 for level in others)
    if roles.classes is None and (numeric or is_no_and_yes(others) or (len(others) == 2 and roles.event is not None)):
        return reader.categories(column, MISSING_AMONG_NUMBERS)
    return values


def _rows_with_outcome(table: Table, roles: Roles) -> tuple[ColumnReader, str, pd.Categorical]:
    column = table.find(roles.outcome, "outcome")
    reader = ColumnReader(table, np.arange(len(table.frame)))
    values = _outcome_values(reader, column, roles)
    reader.rows = np.flatnonzero(values.notna())
    if not len(reader.rows):
        raise table.error(column, "no row has an outcome", "Name the column that holds the outcome.")
    return reader, column, values


def read_outcome(table: Table, roles: Roles) -> tuple[ColumnReader, str, Outcome]:
    """A reader of the rows that have an outcome, the outcome's column, and the outcome."""
    reader, column, values = _rows_with_outcome(table, roles)
    return reader, column, make_outcome(column, values[reader.rows], roles.event, roles.classes, _codes(table, column))


def _complete(reader: ColumnReader, column: str, codes: IntArray, role: str) -> None:
    if (codes < 0).any():
        found = f"{np.count_nonzero(codes < 0):,} rows have no value (first at {reader.place(int(codes.argmin()))})"
        raise reader.table.error(column, found, f"Every row needs its {role}.")


def _units(reader: ColumnReader, cluster: str | None) -> IntArray:
    if cluster is None:
        return np.arange(len(reader.rows))
    units = reader.identifiers(cluster)
    _complete(reader, cluster, units, "cluster")
    if units.min() == units.max():
        raise reader.table.error(cluster, "every row is in one cluster", "Remove `cluster`, or name another column.")
    return np.unique(units, return_inverse=True)[1]


def _groups(reader: ColumnReader, column: str, key: str) -> pd.Categorical:
    values = reader.categories(column)
    limits.check(len(values.categories), limits.GROUPS, f"levels in {column!r}", key, "Group its values first.")
    return values


def _parts(reader: ColumnReader, column: str, labels: dict[str, Sequence[str]]) -> pd.Categorical:
    values = _groups(reader, column, "design.column")
    _complete(reader, column, values.codes, "place in the design")
    if not labels:
        return values
    levels, codes = list(values.categories), _codes(reader.table, column)
    roles: dict[int | None, str] = {}
    for role, names in labels.items():
        for name in names:
            index = match_level(name, levels, codes)
            if index is None and name != role:
                raise StudyError(
                    f"design.{role}", f"{name!r} does not occur in {column!r}", f"It holds {listing(levels)}."
                )
            if index is not None and roles.setdefault(index, role) != role:
                raise StudyError(f"design.{role}", f"{name!r} also means {roles[index]}", "Give each label one role.")
    if unknown := [level for index, level in enumerate(levels) if index not in roles]:
        hint = "Use train, calibration and test, or map other labels, as in `design: {train: [2019], test: [2020]}`."
        raise StudyError("design.column", f"{column!r} holds {listing(unknown)}", hint)
    return pd.Categorical(np.array([roles[index] for index in range(len(levels))])[values.codes])


def _column_classes(roles: Roles, values: pd.Categorical, codes: dict[str, str]) -> list[str]:
    """The classes of the prediction columns, where the study lists none and the labels are their indices."""
    width, levels = max((len(supplied.columns) for supplied in roles.supplied), default=0), list(values.categories)
    indices = [str(index) for index in range(width)]
    if width > 2 and roles.event is None and set(levels) <= set(indices):
        return indices
    if (
        width == len(levels) > 1
        and not codes
        and any(natural_order(level)[0] for level in levels)
        and levels != sorted(levels)
    ):
        found = f"the labels sort as {listing(levels, 4)} or as {listing(sorted(levels), 4)}"
        raise StudyError("outcome.classes", found, "List the classes in the order of the prediction columns.")
    return []


def _check_names(columns: Sequence[str], outcome: Outcome) -> None:
    """Columns that are named after the classes must be in the classes' order."""
    endings = [re.compile(rf"(^|[\W_]){re.escape(fold(name))}$") for name in outcome.classes]
    named = [[k for k, ending in enumerate(endings) if ending.search(fold(column))] for column in columns]
    order = [matches[0] for matches in named if len(matches) == 1]
    if len(set(order)) == len(outcome.classes) and order != sorted(order):
        found = f"the columns {listing(columns, 4)} would be taken for the classes {listing(outcome.classes, 4)}"
        raise StudyError("outcome.classes", found, "List the classes in the order of the prediction columns.")


def _scores(reader: ColumnReader, supplied: Supplied, matrix: FloatArray, outcome: Outcome, roles: Roles) -> Scores:
    n_classes, width = len(outcome.classes), matrix.shape[1]
    if width != n_classes and (width, n_classes) != (1, 2):
        found = f"{supplied.name!r} has {width} column{'s' * (width > 1)}, but the outcome has {n_classes} classes"
        hint = "Give one column a class, and list the classes in that order under `outcome.classes`."
        raise StudyError("predictions", f"{found} ({listing(outcome.classes)})", hint)
    check_scale(reader, supplied, matrix, float(outcome.codes.mean()) if width == 1 else None)
    return as_scores(supplied, matrix[:, ::-1] if event_first(reader.table, supplied, outcome, roles) else matrix)


def event_first(table: Table, supplied: Supplied, outcome: Outcome, roles: Roles) -> bool:
    """Whether two columns, which follow `outcome.classes` or else sorted order, begin with the event's."""
    if len(supplied.columns) != 2:
        return False
    codes = _codes(table, table.find(roles.outcome, "outcome"))
    if roles.classes:
        return match_level(roles.classes[0], outcome.classes, codes) == 1
    stored = {label: code for code, label in codes.items()}
    other, event = (natural_order(stored.get(name, name)) for name in outcome.classes)
    return event < other


def predictor_names(table: Table, roles: Roles) -> list[str]:
    outcome = table.find(roles.outcome, "outcome")
    excluded = {table.find(name, "exclude") for name in roles.exclude}
    if roles.supplied:
        return []
    if roles.predictors is not None:
        names = list(dict.fromkeys(table.find(name, "predictors") for name in roles.predictors))
        if outcome in names:
            raise StudyError("predictors", f"{outcome!r} is the outcome", "Remove it from the predictors.")
        return names
    keyed = ((roles.cluster, "cluster"), (roles.part_column, "design.column"))
    taken = {outcome, *excluded, *table.unnamed, *(table.find(name, key) for name, key in keyed if name)}
    return [name for name in table.columns if name not in taken]


def assemble(table: Table, roles: Roles, like: Dataset | None = None) -> tuple[Dataset, list[Step]]:
    """Rows with no outcome, or without one of the supplied predictions, are left out and counted.

    An external file is read `like` the development data: with their classes, predictors and types.
    """
    roles = replace(roles, supplied=[expand(table, supplied) for supplied in roles.supplied])
    reader, column, values = _rows_with_outcome(table, roles)
    known, names = reader.rows, [] if like else predictor_names(table, roles)
    matrices = [read_supplied(reader, supplied) for supplied in roles.supplied]
    predicted = np.ones(len(known), dtype=bool)
    for matrix in matrices:
        predicted &= ~np.isnan(matrix).any(axis=1)
    if not predicted.any():
        raise StudyError("predictions", "no row has an outcome and all the predictions", "Check their columns.")
    reader.rows = known[predicted]
    codes = _codes(table, column)
    event, classes = (
        roles.event,
        like.outcome.classes if like else roles.classes or _column_classes(roles, values, codes),
    )
    if like and like.outcome.binary:
        event = classes[1]
    outcome = make_outcome(column, values[reader.rows], event, classes or None, codes)
    steps, features, scores = [], pd.DataFrame(index=range(len(reader.rows))), {}
    for supplied, matrix in zip(roles.supplied, matrices, strict=True):
        scores[supplied.name] = _scores(
            reader, supplied, matrix if predicted.all() else matrix[predicted], outcome, roles
        )
        columns = [table.find(name, "predictions") for name in supplied.columns]
        columns = columns[::-1] if event_first(table, supplied, outcome, roles) else columns
        if 1 < len(columns) <= 100:
            _check_names(columns, outcome)
        steps.append(Step.of("supplied", name=supplied.name, columns=columns, scale=supplied.scale))
    if like and not roles.supplied:
        features = read_like(reader, like.features)
    elif not roles.supplied:
        categorical = [table.find(name, "categorical") for name in roles.categorical]
        features, facts = read_predictors(reader, names, categorical)
        steps.append(Step.of("predictors", unnamed=table.unnamed if roles.predictors is None else [], **facts))
    cluster = table.find(roles.cluster, "cluster") if roles.cluster else None
    subgroups = [table.find(name, "subgroups") for name in roles.subgroups]
    part = table.find(roles.part_column, "design.column") if roles.part_column else None
    dataset = Dataset(
        outcome,
        reader.rows,
        _units(reader, cluster),
        features,
        scores,
        {name: _groups(reader, name, "subgroups") for name in subgroups},
        _parts(reader, part, roles.part_labels) if part else None,
    )
    described: dict[str, Any] = {
        "file": table.facts,
        "rows_read": len(table.frame),
        "no_outcome": len(table.frame) - len(known),
        "no_prediction": int(np.count_nonzero(~predicted)),
        "n": len(dataset),
        "outcome": column,
        "class_counts": outcome.counts(dataset.rows).tolist(),
        "cluster": cluster,
        "n_units": int(dataset.units.max()) + 1,
        "labels": table.labels,
        "read_as_missing": table.facts.get("declared_missing", {}) | reader.read_as_missing,
        "respelled": reader.respelled,
        "percentages": sorted(reader.percentages),
        "decimal_comma": reader.decimal_comma,
    }
    return dataset, [Step.of("data", **described), *steps]
