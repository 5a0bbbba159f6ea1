"""Which columns are predictors, and how each is read."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from calibreport.core.errors import StudyError
from calibreport.data import limits
from calibreport.data.columns import ColumnReader
from calibreport.data.profile import is_date


def _check_usable(reader: ColumnReader, name: str, values: pd.Categorical, declared: bool) -> None:
    hint = "List it under `exclude`, or turn it into a number or a few categories."
    limits.check(len(values.categories), limits.LEVELS, "categories", f"column {name!r}", hint)
    if not declared and is_date(reader.table.frame[name]):
        raise reader.table.error(name, "it holds dates", hint)
    if not declared and len(values.categories) > max(20, 0.5 * values.notna().sum()):
        found = f"it has {len(values.categories):,} different texts, like an identifier or free text"
        raise reader.table.error(name, found, hint)


def read_predictors(
    reader: ColumnReader, names: Sequence[str], categorical: Sequence[str]
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The predictors that vary, and the facts about them."""
    described: list[dict[str, Any]] = []
    columns, constant = {}, []
    for name in names:
        values = reader.predictor(name, name in categorical)
        column = pd.Series(values)
        if column.nunique(dropna=not isinstance(values, pd.Categorical)) < 2:
            constant.append(name)
            continue
        levels = None
        if isinstance(values, pd.Categorical):
            _check_usable(reader, name, values, name in categorical)
            levels = len(values.categories)
        columns[name] = column
        described.append({"name": name, "levels": levels, "missing": int(column.isna().sum())})
    if not columns:
        raise StudyError("predictors", "no column that varies is left to predict from", "Check `exclude`.")
    features = pd.DataFrame(columns)
    return features, {
        "n": len(features),
        "columns": described,
        "constant": constant,
        "incomplete_rows": int(np.count_nonzero(features.isna().any(axis=1))),
        "parameters": sum(1 if c["levels"] is None else c["levels"] - 1 + (c["missing"] != 0) for c in described),
    }


def read_like(reader: ColumnReader, features: pd.DataFrame) -> pd.DataFrame:
    """The same predictors from another table, each of the same type."""
    columns = {}
    for name, model in features.items():
        column = reader.table.find(str(name), "predictors")
        categorical = isinstance(model.dtype, pd.CategoricalDtype)
        columns[name] = reader.categories(column) if categorical else reader.numeric(column)
    return pd.DataFrame(columns)
