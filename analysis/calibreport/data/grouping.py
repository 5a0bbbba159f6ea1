"""The columns that say how rows were sampled: clusters, weights, subgroups and the parts of a design."""

import itertools
from collections.abc import Sequence

import numpy as np
import pandas as pd

from calibreport.core.arrays import FloatArray, IntArray
from calibreport.core.errors import StudyError, listing
from calibreport.core.text import match_level
from calibreport.data import limits
from calibreport.data.columns import ColumnReader


def _check_complete(reader: ColumnReader, column: str, codes: IntArray, role: str) -> None:
    if (codes < 0).any():
        found = f"{np.count_nonzero(codes < 0):,} rows have no value (first at {reader.place(int(codes.argmin()))})"
        raise reader.table.error(column, found, f"Every row needs its {role}.")


def read_units(reader: ColumnReader, cluster: str | None) -> IntArray:
    """Each row's unit, numbered from 0: its cluster, or else the row itself."""
    if cluster is None:
        return np.arange(len(reader.rows))
    units = reader.identifiers(cluster)
    _check_complete(reader, cluster, units, "cluster")
    if units.min() == units.max():
        raise reader.table.error(cluster, "every row is in one cluster", "Remove `cluster`, or name another column.")
    return np.unique(units, return_inverse=True)[1]


def read_groups(reader: ColumnReader, column: str, key: str) -> pd.Categorical:
    values = reader.categories(column)
    limits.check(len(values.categories), limits.GROUPS, f"levels in {column!r}", key, "Group its values first.")
    return values


def read_parts(reader: ColumnReader, column: str, labels: dict[str, Sequence[str]]) -> pd.Categorical:
    """Each row's role in the design, by the `labels` of each role. Without labels, it is the row's centre."""
    values = read_groups(reader, column, "design.column")
    _check_complete(reader, column, values.codes, "place in the design")
    if not labels:
        return values
    levels = list(values.categories)
    codes = reader.table.code_labels(column)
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


def read_bands(reader: ColumnReader, column: str, cuts: Sequence[float]) -> pd.Categorical:
    """A number in groups, each of which begins at a cut."""
    values = reader.measured(column)
    ordered = sorted(set(cuts))
    edges = [f"{cut:.12g}" for cut in ordered]
    names = [f"<{edges[0]}", *(f"{low} to <{high}" for low, high in itertools.pairwise(edges)), f"≥{edges[-1]}"]
    return pd.Categorical.from_codes(np.where(np.isnan(values), -1, np.searchsorted(ordered, values, "right")), names)


def read_weights(reader: ColumnReader, column: str) -> FloatArray:
    values = reader.measured(column)
    bad = ~(values > 0)
    if bad.any():
        found = (
            f"{bad.sum():,} of the weights are missing, zero or negative (first at {reader.place(int(bad.argmax()))})"
        )
        raise reader.table.error(column, found, "Give every row a positive weight, or leave it out with `include`.")
    return values / values.mean()
