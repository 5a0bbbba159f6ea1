"""Gives a table's columns their roles in a study."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from calibreport.core.arrays import FloatArray, IntArray
from calibreport.core.dataset import TERM, Dataset
from calibreport.core.errors import StudyError
from calibreport.core.outcomes import Outcome
from calibreport.core.scores import Scores
from calibreport.core.text import LOST_TO_FOLLOW_UP, MISSING_AMONG_NUMBERS, fold, is_no_and_yes
from calibreport.data import equations
from calibreport.data.checks.left_out import Loss, check_losses
from calibreport.data.checks.other_rows import check_one_row_a_case
from calibreport.data.class_columns import check_guess, class_order, column_classes, ignored_labels
from calibreport.data.columns import ColumnReader, natural_order
from calibreport.data.eligibility import eligible
from calibreport.data.event_labels import EventLabels, merged_outcome, read_labels
from calibreport.data.grouping import read_bands, read_groups, read_parts, read_units, read_weights
from calibreport.data.lineage import check_combined_outcome, check_exact_times, check_not_from_outcome
from calibreport.data.outcome import make_outcome
from calibreport.data.predictors import read_characteristics, read_like, read_predictors
from calibreport.data.prepared_facts import with_preparation
from calibreport.data.roles import Roles, predictor_names
from calibreport.data.supplied import Supplied, as_scores, check_scale, expand, read_supplied
from calibreport.data.table import Table
from calibreport.data.timed import read_times, timed_outcome
from calibreport.results.alerts import Alert, Reason
from calibreport.results.base import Step
from calibreport.results.data_steps import DataStep, Exclusion, FileFacts, SuppliedStep


def _outcome_values(reader: ColumnReader, column: str, roles: Roles) -> pd.Categorical:
    """The outcome's cells. Words such as "unknown" count as missing where that leaves two classes, or only numbers."""
    if isinstance(roles.event, EventLabels) and not roles.timing:
        return read_labels(reader, column, roles.event)
    statuses = [*roles.timing.censored, *roles.timing.competing] if roles.timing else []
    events = roles.event.names if isinstance(roles.event, EventLabels) else filter(None, [roles.event])
    declared = [*events, *(roles.classes or ()), *statuses]
    gaps = MISSING_AMONG_NUMBERS if roles.timing else MISSING_AMONG_NUMBERS | LOST_TO_FOLLOW_UP
    values = reader.categories(column, known=declared)
    others = [level for level in values.categories if fold(level) not in gaps]
    numeric = len(others) >= 2 and all(natural_order(level)[0] == 0 for level in others)
    columns = [expand(reader.table, supplied).columns for supplied in roles.supplied]
    missing = ignored_labels(others, columns) - {*(roles.classes or ()), roles.event}
    explained = bool(roles.timing.censored) if roles.timing else len(others) == 2 and roles.event is not None
    if roles.classes is None and (numeric or is_no_and_yes(others) or explained):
        missing |= gaps
    return reader.categories(column, missing, declared) if missing else values


@dataclass
class _Rows:
    """The rows that are still in, their outcomes, and who has been left out."""

    reader: ColumnReader
    column: str
    values: pd.Categorical
    ineligible: list[Exclusion]
    losses: list[Loss]

    def lost(self, *reasons: Reason) -> int:
        return sum(int(loss.lost.sum()) for loss in self.losses if loss.reason in reasons)

    def keep(self, lacking: pd.DataFrame, reason: Reason) -> None:
        """Leaves out the rows that lack a value of any column."""
        kept = ~lacking.any(axis=1).to_numpy()
        columns = lacking.sum().sort_values(ascending=False, kind="stable").index
        self.losses.append(Loss(reason, self.reader.rows, ~kept, list(columns)))
        self.reader.rows = self.reader.rows[kept]
        self.values = self.values[kept]

    def outcome(
        self, roles: Roles, event: str | EventLabels | None, classes: Any, like: Dataset | None = None
    ) -> Outcome:
        if roles.timing:
            return timed_outcome(self.reader, self.column, self.values, roles.event, roles.timing)
        codes = self.reader.table.code_labels(self.column)
        if isinstance(event, EventLabels):
            return merged_outcome(self.column, self.values, event, codes, like.outcome if like else None)
        return make_outcome(self.column, self.values, event, classes or None, codes)


def _rows_with_outcome(
    table: Table, roles: Roles, judged: pd.DataFrame | None = None, among: IntArray | None = None
) -> _Rows:
    """The eligible rows that have an outcome.

    `judged` holds the development data's columns, whose categories an external file's rules may name.
    """
    column = table.find(roles.outcome, "outcome")
    if roles.timing:
        check_exact_times(table, table.find(roles.timing.time, "outcome.time"))
    everyone = ColumnReader.of_all_rows(table) if among is None else ColumnReader(table, among)
    ineligible, losses = eligible(everyone, roles.rules, pd.DataFrame() if judged is None else judged)
    reader = ColumnReader(table, everyone.rows)
    rows = _Rows(reader, column, _outcome_values(reader, column, roles), ineligible, losses)
    time = table.find(roles.timing.time, "outcome.time") if roles.timing else None
    untimed = np.isnan(read_times(reader, time))[rows.values.notna()] if time else None
    rows.keep(pd.DataFrame({column: rows.values.isna()}), "outcome")
    if time:
        rows.keep(pd.DataFrame({time: untimed}), "time")
    if not len(reader.rows):
        raise table.error(column, "no row has an outcome", "Name the column that holds the outcome.")
    return rows


def read_outcome(table: Table, roles: Roles) -> tuple[ColumnReader, str, Outcome]:
    """A reader of the eligible rows that have an outcome, the outcome's column, and the outcome."""
    rows = _rows_with_outcome(table, roles)
    return rows.reader, rows.column, rows.outcome(roles, roles.event, roles.classes)


def _check_losses(rows: _Rows, roles: Roles, like: Dataset | None) -> list[Alert]:
    """Stops at rows that were left out in a way that makes the result wrong. Returns the alerts on the lesser cases."""
    table = rows.reader.table
    losses = [loss for loss in rows.losses if loss.lost.any()]
    if not losses:
        return []
    for loss in losses:
        if loss.reason == "outcome":
            check_one_row_a_case(table, loss, roles.cluster and table.find(roles.cluster, "cluster"))
    labels = _outcome_values(ColumnReader.of_all_rows(table), rows.column, roles)
    modelled = [*like.features] if like else predictor_names(table, roles)
    modelled += [leaf[1] for equation in roles.equations for term in equation.terms for leaf in term.leaves]
    columns = {table.find(name, "") for name in modelled if table.has(name)}
    return list(check_losses(table, losses, rows.column, labels, columns))


def _predictors(reader: ColumnReader, roles: Roles, like: Dataset | None) -> tuple[pd.DataFrame, list[Step]]:
    if like:
        return read_like(reader, like.features.drop(columns=list(like.terms)), "predictors"), []
    if not roles.fitted:
        return pd.DataFrame(index=range(len(reader.rows))), []
    return read_predictors(reader, roles)


def _supplied(
    reader: ColumnReader, run: Supplied, matrix: FloatArray, outcome: Outcome, roles: Roles, checked: bool
) -> tuple[Scores, SuppliedStep]:
    """One run's scores and step. `checked` says that the development data have borne out the columns' order."""
    table = reader.table
    columns = [table.find(name, "predictions") for name in run.columns]
    codes = table.code_labels(table.find(roles.outcome, ""))
    order, guessed = class_order(run.name, columns, outcome, roles.classes, codes)
    columns = [columns[at] for at in order]
    if order != sorted(order):
        matrix = matrix[:, order].copy()
    check_scale(reader, run, matrix, float(outcome.codes.mean()) if len(columns) == 1 else None)
    if guessed and not checked:
        check_guess(columns, matrix, run.scale == "logit", outcome)
    scores, changes = as_scores(run, matrix, outcome.codes)
    return scores, SuppliedStep(name=run.name, columns=columns, scale=run.scale, **changes)


def _all_supplied(
    reader: ColumnReader, runs: Iterator[tuple[Supplied, FloatArray]], outcome: Outcome, roles: Roles, checked: bool
) -> tuple[dict[str, Scores], dict[str, list[Scores]], list[Step]]:
    """Each supplied model's first run, its later runs and its step. `runs` gives every run and its values, in order."""
    first_runs = {}
    later_runs = {}
    steps: list[Step] = []
    for supplied in roles.supplied:
        read = [_supplied(reader, *next(runs), outcome, roles, checked) for _ in supplied.runs()]
        first_runs[supplied.name], step = read[0]
        if len(read) > 1:
            later_runs[supplied.name] = [scores for scores, _ in read[1:]]
            step = step.model_copy(update={"runs": len(read)})
        steps.append(step)
    return first_runs, later_runs, steps


def _subgroups(reader: ColumnReader, roles: Roles, part: str | None) -> dict[str, pd.Categorical]:
    subgroups = {}
    for name in roles.subgroups:
        column = reader.table.find(name, "subgroups")
        if name in roles.cuts:
            subgroups[column] = read_bands(reader, column, roles.cuts[name])
        else:
            subgroups[column] = read_groups(reader, column, "design.column" if column == part else "subgroups")
    return subgroups


def _characteristics(reader: ColumnReader, roles: Roles, like: Dataset | None) -> pd.DataFrame:
    if like:
        return read_like(reader, like.characteristics, "characteristics")
    categorical = [reader.table.find(name, "categorical") for name in (*roles.categorical, *roles.coded)]
    return read_characteristics(reader, roles.characteristics, categorical)


def _published(
    reader: ColumnReader, roles: Roles, inputs: pd.DataFrame, like: Dataset | None
) -> tuple[dict[str, list[Scores]], pd.DataFrame, list[Step]]:
    """The equations' scores at each horizon, the terms of those that are refitted, and their steps."""
    scores = {}
    terms: dict[str, pd.Series] = {}
    steps: list[Step] = []
    development = like.inputs if like else inputs
    complete = equations.filled(inputs, development) if roles.missing and roles.equations else inputs
    for equation in roles.equations:
        columns = equations.term_columns(reader, complete, equation, development)
        scores[equation.name] = equations.scores_of(equation, columns)
        if equation.refit:
            terms |= {f"{TERM}{name}": column for name, column in columns.items()}
        steps.append(equations.describe(reader, inputs, equation))
        steps.append(SuppliedStep(name=equation.name, columns=[], scale=equation.scale))
    return scores, pd.DataFrame(terms, index=inputs.index), steps


def _describe(rows: _Rows, dataset: Dataset, roles: Roles) -> DataStep:
    reader = rows.reader
    table, incomplete = reader.table, [loss for loss in rows.losses if loss.reason == "incomplete"]
    return DataStep.model_validate(
        {
            "file": FileFacts(**table.facts),
            "rows_read": len(table.frame),
            "no_outcome": rows.lost("outcome", "time"),
            "no_prediction": rows.lost("prediction"),
            **({"incomplete": rows.lost("incomplete")} if roles.missing == "complete_case" else {}),
            "most_lacking": next((loss.columns[0] for loss in incomplete if loss.lost.any()), ""),
            "n": len(dataset),
            "outcome": rows.column,
            "class_counts": dataset.outcome.counts(dataset.rows).tolist(),
            **({"merged": dataset.outcome.merged} if dataset.outcome.merged else {}),
            "cluster": roles.cluster and table.find(roles.cluster, "cluster"),
            "n_units": int(dataset.units.max()) + 1,
            "labels": table.labels,
            "read_as_missing": table.facts.get("declared_missing", {}) | reader.read_as_missing,
            "respelled": reader.respelled,
            "typed_units": reader.typed_units,
            "percentages": sorted(reader.percentages),
            "decimal_comma": reader.decimal_comma,
            "beyond_limit": reader.beyond_limit,
            "detection_limit": table.source.detection_limit,
            "ineligible": rows.ineligible,
            "complete_case": roles.missing == "complete_case",
        }
    )


def assemble(
    table: Table,
    roles: Roles,
    like: Dataset | None = None,
    judged: pd.DataFrame | None = None,
    among: IntArray | None = None,
) -> tuple[Dataset, DataStep, list[Step]]:
    """The dataset in a table, how it was read, and the steps on its predictors and predictions.

    Rows that are not eligible, or that lack the outcome or a supplied prediction, are left out and counted. An external
    file is read `like` the development data: with their classes, predictors and types. `among` are the rows to read, if
    they are not all.
    """
    check_combined_outcome(table, roles.outcome_columns(table))
    rows = _rows_with_outcome(table, roles, judged, among)
    reader = rows.reader
    levels = list(rows.values.categories)
    runs = [expand(table, run) for supplied in roles.supplied for run in supplied.runs()]
    matrices = [read_supplied(reader, run) for run in runs]
    known = reader.rows
    unpredicted = {run.columns[0]: np.isnan(matrix).any(axis=1) for run, matrix in zip(runs, matrices, strict=True)}
    rows.keep(pd.DataFrame(unpredicted, index=range(len(known))), "prediction")
    if not len(reader.rows):
        raise StudyError("predictions", "no row has an outcome and all the predictions", "Check their columns.")
    terms = [term for equation in roles.equations for term in equation.terms]
    if roles.missing == "complete_case":
        needed = _predictors(reader, roles, like)[0], equations.read_inputs(reader, terms, "models")
        rows.keep(pd.concat(needed, axis=1).isna(), "incomplete")
        if not len(reader.rows):
            raise StudyError("missing", "no row has all of its predictors", "Use fewer, or `method: median`.")
    alerts = _check_losses(rows, roles, like)
    event, classes = roles.event, roles.classes
    if like and not isinstance(event, EventLabels):
        event, classes = like.outcome.event, like.outcome.classes
    if not classes and runs and event is None:
        names = [table.find(name, "predictions") for name in runs[0].columns]
        classes = column_classes(names, levels, table.code_labels(rows.column))
    outcome = rows.outcome(roles, event, classes, like)
    inputs = equations.read_inputs(reader, terms, "models")
    time = roles.timing and table.find(roles.timing.time, "outcome.time")
    for column in (rows.column, time):
        if column in set(inputs):
            raise StudyError("models", f"a term uses the outcome {column!r}", "Remove that term.")
    check_not_from_outcome(table, inputs, roles.outcome_columns(table), "models")
    kept = slice(None) if len(known) == len(reader.rows) else np.isin(known, reader.rows)
    scores, refitted, published = _published(reader, roles, inputs, like)
    kept_runs = zip(runs, (matrix[kept] for matrix in matrices), strict=True)
    first_runs, later_runs, steps = _all_supplied(reader, kept_runs, outcome, roles, checked=bool(like))
    features, described = _predictors(reader, roles, like)
    cluster = table.find(roles.cluster, "cluster") if roles.cluster else None
    part = table.find(roles.part_column, "design.column") if roles.part_column else None
    subgroups = _subgroups(reader, roles, part)
    models: list[Supplied | equations.Equation] = [*roles.supplied, *roles.equations]
    dataset = Dataset(
        outcome,
        reader.rows,
        read_units(reader, cluster),
        pd.concat([features, refitted], axis=1),
        {name: by_horizon[-1] for name, by_horizon in scores.items()} | first_runs,
        subgroups,
        read_parts(reader, part, roles.part_labels) if part else None,
        _characteristics(reader, roles, like),
        centres=part if part and not roles.part_labels else None,
        rank_only=frozenset(model.name for model in models if model.scale == "score"),
        later_runs=later_runs,
        inputs=inputs,
        terms=tuple(refitted),
        by_horizon={name: by_horizon for name, by_horizon in scores.items() if len(by_horizon) > 1},
        weights=read_weights(reader, table.find(roles.weights, "weights")) if roles.weights else None,
    )
    read = with_preparation(_describe(rows, dataset, roles), table, roles, dataset)
    if among is not None:
        read = read.model_copy(update={"rows_read": len(among)})
    return dataset, read, [*steps, *published, *described, *alerts]
