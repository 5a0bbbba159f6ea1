"""Reads predictors, and the columns that are only described, as numbers or categories."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from calibreport.core.errors import StudyError
from calibreport.core.text import MISSING_AMONG_NUMBERS
from calibreport.data import limits
from calibreport.data.columns import ColumnReader, natural_order
from calibreport.data.determined import determined_columns
from calibreport.data.profile import is_date, why_no_predictor
from calibreport.data.roles import Roles, predictor_names, study_predictors
from calibreport.data.table import Table
from calibreport.results.base import Step
from calibreport.results.data_steps import Predictor, PredictorsStep
from calibreport.results.redundancy import DeterminedStep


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


def _without_determined(features: pd.DataFrame, table: Table, roles: Roles) -> tuple[pd.DataFrame, list[Step]]:
    """Of the predictors that determine each other, one that the study names or derives stays."""
    if roles.predictors is not None or None not in roles.fitted:
        return features, []
    shared = [name for name in study_predictors(table, roles) if name in features]
    shared.sort(key=lambda name: (not roles.names(name), name not in table.derived))
    found = {
        name: by
        for name, by in determined_columns(features[shared]).items()
        # Gaps of its own are not determined, and some models learn from them.
        if not roles.names(name) and not (features[name].isna() & features[by].notna().all(axis=1)).any()
    }
    return features.drop(columns=list(found)), [DeterminedStep(column=name, by=by) for name, by in found.items()]


def read_predictors(reader: ColumnReader, roles: Roles) -> tuple[pd.DataFrame, list[Step]]:
    """The predictors that vary, and the steps that describe them.

    One that the study does not name is left out if it identifies people, or if others determine it.
    """
    table = reader.table
    categorical = {table.find(name, "categorical") for name in roles.categorical}
    columns, constant, identifiers = {}, [], []
    for name in predictor_names(table, roles):
        values = reader.predictor(name, name in categorical)
        column = pd.Series(values)
        if column.nunique(dropna=not isinstance(values, pd.Categorical)) < 2:
            constant.append(name)
            continue
        if isinstance(values, pd.Categorical):
            _check_usable(reader, name, values, name in categorical, "List it under `exclude`")
        meant = roles.names(name) or name in categorical or name in table.derived or name in reader.typed_units
        if not meant and why_no_predictor(name, values) not in (None, "free_text"):
            identifiers.append(name)
        else:
            columns[name] = column
    if not columns:
        raise StudyError("predictors", "no column that varies is left to predict from", "Check `exclude`.")
    features, determined = _without_determined(pd.DataFrame(columns), table, roles)
    sizes = {name: len(column.cat.categories) for name, column in features.select_dtypes("category").items()}
    described = [Predictor(name=name, levels=sizes.get(name), missing=n) for name, n in features.isna().sum().items()]
    step = PredictorsStep(
        unnamed=table.unnamed if roles.predictors is None and None in roles.fitted else [],
        n=len(features),
        columns=described,
        constant=constant,
        incomplete_rows=int(np.count_nonzero(features.isna().any(axis=1))),
        parameters=sum(column.parameters for column in described),
    )
    return features, [step.model_copy(update={"identifiers": identifiers}) if identifiers else step, *determined]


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
        if isinstance(model.dtype, pd.CategoricalDtype):
            levels = model.cat.categories
            are_codes = all(natural_order(level)[0] == 0 for level in levels)
            columns[name] = reader.categories(column, MISSING_AMONG_NUMBERS if are_codes else (), levels)
        else:
            columns[name] = reader.measured(column)
    return pd.DataFrame(columns, index=range(len(reader.rows)))
