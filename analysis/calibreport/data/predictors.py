"""Reads predictors, and the columns that are only described, as numbers or categories."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from calibreport.core.errors import StudyError
from calibreport.data import limits
from calibreport.data.columns import ColumnReader
from calibreport.data.profile import is_date
from calibreport.results.data_steps import Predictor, PredictorsStep


def _check_usable(reader: ColumnReader, name: str, values: pd.Categorical, declared: bool, remedy: str) -> None:
    hint = f"{remedy}, or turn it into a number or a few categories."
    limits.check(len(values.categories), limits.LEVELS, "categories", f"column {name!r}", hint)
    if not declared and is_date(reader.table.frame[name]):
        raise reader.table.error(name, "it holds dates", hint)
    if not declared and len(values.categories) > max(20, 0.5 * values.notna().sum()):
        found = f"it has {len(values.categories):,} different texts, like an identifier or free text"
        raise reader.table.error(
            name, found, f"{hint} If it names people who have several rows, make it the `cluster`."
        )


def read_predictors(
    reader: ColumnReader, names: Sequence[str], categorical: Sequence[str], unnamed: list[str]
) -> tuple[pd.DataFrame, PredictorsStep]:
    """The predictors that vary, and their description. The `unnamed` columns were passed over."""
    described: list[Predictor] = []
    columns = {}
    constant = []
    for name in names:
        values = reader.predictor(name, name in categorical)
        column = pd.Series(values)
        if column.nunique(dropna=not isinstance(values, pd.Categorical)) < 2:
            constant.append(name)
            continue
        levels = None
        if isinstance(values, pd.Categorical):
            _check_usable(reader, name, values, name in categorical, "List it under `exclude`")
            levels = len(values.categories)
        columns[name] = column
        described.append(Predictor(name=name, levels=levels, missing=int(column.isna().sum())))
    if not columns:
        raise StudyError("predictors", "no column that varies is left to predict from", "Check `exclude`.")
    features = pd.DataFrame(columns)
    return features, PredictorsStep(
        unnamed=unnamed,
        n=len(features),
        columns=described,
        constant=constant,
        incomplete_rows=int(np.count_nonzero(features.isna().any(axis=1))),
        parameters=sum(column.parameters for column in described),
    )


def read_characteristics(reader: ColumnReader, names: Sequence[str], categorical: Sequence[str]) -> pd.DataFrame:
    columns = {}
    remedy = "Remove it from `characteristics`"
    for wanted in names:
        name = reader.table.find(wanted, "characteristics")
        values = reader.predictor(name, name in categorical)
        columns[name] = values
        if pd.isna(values).all():
            raise reader.table.error(name, "it has no values to describe", f"{remedy}.")
        if isinstance(values, pd.Categorical):
            _check_usable(reader, name, values, name in categorical, remedy)
    return pd.DataFrame(columns)


def read_like(reader: ColumnReader, features: pd.DataFrame, key: str) -> pd.DataFrame:
    """The same columns from another table, each of the same type."""
    columns = {}
    for name, model in features.items():
        column = reader.table.find(str(name), key)
        categorical = isinstance(model.dtype, pd.CategoricalDtype)
        columns[name] = (
            reader.categories(column, known=model.cat.categories) if categorical else reader.measured(column)
        )
    return pd.DataFrame(columns, index=range(len(reader.rows)))
