"""Records how the study read its columns and what they held, so that new rows can be read and checked alike."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from calibreport.core.arrays import FloatArray, IntArray
from calibreport.core.dataset import Dataset
from calibreport.core.rounding import FEWEST_ROWS, rounded_range
from calibreport.core.scores import Scores
from calibreport.core.terms import Term
from calibreport.core.text import MISSING_EVERYWHERE, fold
from calibreport.data import numbers, units
from calibreport.data.columns import ColumnReader
from calibreport.data.lineage import tied_to_outcome
from calibreport.data.roles import Roles
from calibreport.data.table import Table
from calibreport.results.base import Step
from calibreport.results.data_steps import DataStep, SuppliedStep
from calibreport.results.intake import Column, Eligibility, Intake, Preparing, limits_around
from calibreport.results.modelling import ImputationStep


def _ranges(values: FloatArray) -> dict[str, Any]:
    lowest, highest = rounded_range(values)
    spread = float(np.ptp(np.quantile(values, [0.25, 0.75])))
    return {"range": (lowest, highest), "limits": limits_around(lowest, highest, spread)}


def _as_typed(name: str, read: DataStep) -> dict[str, Any]:
    """The fields of a `Column` that say what was typed after its numbers."""
    facts: dict[str, Any] = {"percent": True} if name in read.percentages else {}
    if name in read.typed_units:
        (facts["unit"],) = read.typed_units[name]
    return facts


def _held_by(column: pd.Series, table: Table, read: DataStep) -> dict[str, Any]:
    """The fields of a `Column` that say which values it had."""
    name = str(column.name)
    known = column.dropna()
    if isinstance(column.dtype, pd.CategoricalDtype):
        levels = list(known.cat.remove_unused_categories().cat.categories)
        labels = table.code_labels(name)
        return {"levels": levels, "labels": labels} if labels else {"levels": levels}
    facts = _as_typed(name, read)
    if known.nunique() == 2:
        return facts | {"codes": sorted(known.unique())}
    return facts | _ranges(known.to_numpy()) if len(known) else facts


def _predictors(
    dataset: Dataset, trained: IntArray, table: Table, roles: Roles, read: DataStep, imputes: bool
) -> Iterator[Column]:
    """The predictors' columns. A gap is filled in where the study says how, declares a code for gaps, or had some."""
    reader = ColumnReader.of_all_rows(table)
    for name, column in dataset.features.drop(columns=list(dataset.terms)).items():
        developed = column.iloc[trained]
        if imputes or roles.missing == "complete_case":
            fills = imputes
        elif isinstance(column.dtype, pd.CategoricalDtype):
            fills = bool(developed.isna().any())  # Otherwise the model has no indicator for a missing category.
        else:
            fills = bool(roles.missing or reader.missing_codes(str(name)) or column.isna().any())
        yield Column(name=name, fills=fills, **_held_by(developed, table, read))


def _inputs(dataset: Dataset, table: Table, roles: Roles, read: DataStep) -> Iterator[Column]:
    """The columns of published equations. These were developed elsewhere, so all the study's rows set their range."""
    for name, column in dataset.inputs.items():
        facts = _held_by(column, table, read)
        if roles.missing in ("median", "multiple"):
            developed = column.iloc[: read.n]
            usual = developed.value_counts(sort=False).idxmax() if "levels" in facts else developed.median()
            facts |= {"fills": True, "usual": usual}
        yield Column(name=name, **facts)


def _prediction(step: SuppliedStep, scores: Scores) -> Column:
    (name,) = step.columns
    if step.scale in ("logit", "score"):
        # Infinite logits have made the scores probabilities, and leave no range to keep to.
        return Column(name=name, **_ranges(scores.values)) if scores.scale == "logit" else Column(name=name)
    top = 100 if step.scale == "percent" else 1
    values = top * (1 - scores.risk() if step.scale == "survival" else scores.risk())
    lowest, highest = rounded_range(values)
    facts = {"below_one": math.ceil(100 * np.mean(values <= 1)) / 100} if step.scale == "percent" else {}
    return Column(name=name, range=(lowest, min(highest, top)), limits=(0, top), **facts)


def _rules(table: Table, roles: Roles) -> Iterator[Eligibility]:
    """The eligibility rules that a new row can be held to: those that do not use the outcome."""
    outcome = {*roles.outcome_columns(table), *tied_to_outcome(table, roles.outcome_columns(table))}
    for rule in roles.rules:
        if not outcome & {table.find(leaf[1], "include") for leaf in rule.where.leaves}:
            yield Eligibility(where=rule.where.text, otherwise=rule.otherwise)


def _judged(table: Table, terms: Sequence[Term]) -> Iterator[Column]:
    """The columns whose categories the `terms` of rules and derived columns quote.

    One of many categories, with a rare one that no rule quotes, may hold identifiers, and is left out.
    """
    reader = ColumnReader.of_all_rows(table)
    leaves = [leaf for term in terms for leaf in term.leaves if leaf[0] == "is"]
    for name in dict.fromkeys(table.find(leaf[1], "include") for leaf in leaves):
        counts = reader.categories(name).value_counts()
        column = Column(name=name, levels=list(counts.index), labels=table.code_labels(name))
        quoted = {column.position_of(leaf[2]) for leaf in leaves if fold(leaf[1]) == fold(name)}
        if len(counts) <= 2 or all(count >= FEWEST_ROWS or at in quoted for at, count in enumerate(counts)):
            yield column.with_categories_of(terms)


def _missing_codes(table: Table, names: Sequence[str]) -> dict[str, list[str]]:
    reader = ColumnReader.of_all_rows(table)
    by_column = {}
    for name in names:
        declared = table.facts.get("declared_missing", {}).get(name, {})
        if codes := (reader.missing_codes(name) | set(map(fold, declared))) - MISSING_EVERYWHERE:
            by_column[name] = sorted(codes)
    return by_column


def _censored(table: Table, names: Sequence[str]) -> dict[str, dict[Any, float]]:
    """Each column's detection limits: the highest x of its values "<x", and the lowest of its values ">x"."""
    if not table.source.detection_limit:
        return {}
    reader = ColumnReader.of_all_rows(table)
    marks = [*(table.source.decimal or sorted(reader.file_decimal, reverse=True)), ".", ","]
    by_column: dict[str, dict[Any, float]] = {}
    for name in dict.fromkeys(names):
        for side, bare in (numbers.beyond_limit(units.split(text, name).number) for text in reader.cells(name).texts):
            if not side:
                continue
            readings = (numbers.parse(bare, mark) for mark in marks)
            limit = next((value for value in readings if value is not None), None)
            if limit is not None:
                limits = by_column.setdefault(name, {})
                widest = max if side == "below" else min
                limits[side] = widest(limit, limits.get(side, limit))
    return by_column


def _preparing(table: Table, names: Sequence[str], read: DataStep) -> Preparing:
    """What it takes to have the columns `names` as the study had them."""
    prepared, sources = table.prepared, table.sources_of(*names)
    needed = {*names, *sources}
    ranges = [stated for stated in prepared.valid if stated.column in needed]
    plain = [name for name in sources if name not in table.derived and name not in prepared.dates]
    facts = {
        "combine_by": table.combined_by,
        "take": prepared.combined and {name: one for name, one in prepared.combined.taken.items() if name in needed},
        "valid": [stated.model_copy(update={"outside": 0}) for stated in ranges],
        "emptied": [stated.column for stated in ranges if stated.outside],
        "derived": [derived for derived in prepared.derived if derived.name in needed],
        "sources": [Column(name=name, **_as_typed(name, read)) for name in plain],
        "dates": [name for name in prepared.dates if name in needed],
        "clocked": prepared.clocked,
        "date_order": table.source.date_order,
    }
    return Preparing.model_validate({name: fact for name, fact in facts.items() if fact})


def describe_intake(dataset: Dataset, trained: IntArray, table: Table, roles: Roles, steps: Sequence[Step]) -> Intake:
    """What new rows are read and checked by.

    `trained` are the rows of the final models, `table` the development data, and `steps` those of their reading.
    """
    read = next(step for step in steps if isinstance(step, DataStep))
    supplied = [step for step in steps if isinstance(step, SuppliedStep)]
    imputes = roles.missing == "multiple" or any(isinstance(step, ImputationStep) for step in steps)
    predictors = list(_predictors(dataset, trained, table, roles, read, imputes))
    inputs = list(_inputs(dataset, table, roles, read))
    names = [column.name for column in (*predictors, *inputs)]
    names += [name for step in supplied for name in step.columns]
    names += [table.find(name, "predictions") for name in roles.by_horizon if table.has(name)]
    rules = list(_rules(table, roles))
    terms = [Term.parse(rule.where, "include") for rule in rules]
    names += [table.find(leaf[1], "include") for term in terms for leaf in term.leaves]
    preparing = _preparing(table, names, read)
    names += table.sources_of(*names)
    return Intake(
        predictors=predictors,
        inputs=inputs,
        predictions=[_prediction(step, dataset.supplied[step.name]) for step in supplied if len(step.columns) == 1],
        rules=rules,
        judged=list(_judged(table, [*terms, *(derived.parsed for derived in preparing.derived)])),
        missing=_missing_codes(table, names),
        detection_limit=table.source.detection_limit,
        censored=_censored(table, names),
        decimal=table.source.decimal,
        imputes=imputes,
        preparing=preparing,
    )


def merged(by_horizon: Sequence[Intake]) -> Intake:
    """One intake for all horizons, which differ only in the columns of supplied predictions."""
    predictions = {column.name: column for intake in by_horizon for column in intake.predictions}
    missing = {name: codes for intake in by_horizon for name, codes in intake.missing.items()}
    return by_horizon[-1].model_copy(update={"predictions": list(predictions.values()), "missing": missing})
