"""The summaries behind Table 1: by outcome, for development against test data, and by centre or external set."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from calibreport.core.arrays import BoolArray, FloatArray, ratio
from calibreport.core.dataset import Dataset, Split
from calibreport.core.quantiles import quantiles
from calibreport.core.rounding import FEWEST_ROWS
from calibreport.results.base import Step
from calibreport.results.data_steps import CharacteristicsStep, Group, PlacesStep, Variable

MOST_VARIABLES, MOST_LEVELS, MOST_CLASSES, MOST_PLACES = 150, 8, 4, 6

Groups = list[tuple[dict[str, Any], BoolArray]]


def _groups(dataset: Dataset, splits: Sequence[Split]) -> Groups:
    classes = range(len(dataset.outcome.classes))
    tested = np.zeros(len(dataset), dtype=bool)
    for split in splits:
        tested[split.assess] = True
    by_class: Groups = [
        ({"kind": "class", "class_": k}, dataset.outcome.codes == k) for k in classes if len(classes) <= MOST_CLASSES
    ]
    if dataset.outcome.kind == "survival":  # Many outcomes are unknown.
        by_class = []
    if tested.all():
        return [({"kind": "all"}, tested), *by_class]
    return [*by_class, ({"kind": "development"}, ~tested), ({"kind": "test"}, tested)]


def _places(dataset: Dataset) -> Groups:
    if (column := dataset.sets or dataset.centres) is None:
        return []
    values = dataset.subgroups[column]
    places: Groups = [({"kind": "place", "name": name}, values.codes == k) for k, name in enumerate(values.categories)]
    development: Groups = [({"kind": "development"}, values.codes < 0)] if dataset.sets else []
    return [*development, *places] if len(places) <= MOST_PLACES else []


def _standardised(columns: FloatArray, compared: list[BoolArray], weights: FloatArray, shares: bool) -> float | None:
    """The largest standardised difference between two groups (Austin 2009). For several categories it is Mahalanobis's.

    `columns` holds a number, or an indicator for each category but the first, with NaN for missing.
    """
    moments = []
    for rows in (rows for group in compared if (rows := group & ~np.isnan(columns).any(axis=1)).sum() > 1):
        spread = np.cov(columns[rows].T, aweights=weights[rows], ddof=0 if shares else 1)
        moments.append((np.average(columns[rows], axis=0, weights=weights[rows]), np.atleast_2d(spread)))
    found = []
    for (first, one), (second, other) in itertools.combinations(moments, 2):
        scaled = np.linalg.pinv((one + other) / 2) @ (first - second)
        apart = not np.allclose((one + other) / 2 @ scaled, first - second)  # With no overlap, it is infinite.
        found += [] if apart else [float(np.sqrt(np.abs((first - second) @ scaled)))]
    return max(found, default=None)


def _numeric(values: FloatArray, groups: list[BoolArray], weights: FloatArray | None) -> dict[str, Any]:
    known = ~np.isnan(values)

    def quartiles(rows: BoolArray) -> list[float] | None:
        if rows.sum() < FEWEST_ROWS:
            return None
        sizes = None if weights is None else weights[rows] / weights[rows].min()
        return quantiles(values[rows], [0.25, 0.5, 0.75], sizes).tolist()

    low, high = np.quantile(values[known], [0.1, 0.9])
    # Enough digits to tell the quartiles apart, and none that whole numbers do not have.
    digits = int(np.clip(2 - np.floor(np.log10(high - low or np.ptp(values[known]) or 1)), 0, 6))
    facts = {"quartiles": [quartiles(g & known) for g in groups], "digits": digits * bool((values[known] % 1).any())}
    return {"kind": "numeric", "missing": int((~known).sum()), **facts}


def _categorical(values: pd.Categorical, groups: list[BoolArray], weights: FloatArray | None) -> dict[str, Any]:
    levels: list[str | None] = list(values.categories)
    counts, sums = (
        np.array([np.bincount(values.codes[g] + 1, None if w is None else w[g], len(levels) + 1)[1:] for g in groups]).T
        for w in (None, weights)
    )
    if len(levels) > MOST_LEVELS:
        common = np.sort(np.argsort(-counts.sum(axis=1), kind="stable")[: MOST_LEVELS - 1])
        counts, sums = (np.vstack([one[common], one.sum(axis=0) - one[common].sum(axis=0)]) for one in (counts, sums))
        levels = [*(levels[index] for index in common), None]
    sizes = {"counts": counts.tolist(), "known": counts.sum(axis=0).tolist()}
    sizes |= {} if weights is None else {"shares": np.nan_to_num(ratio(sums, sums.sum(axis=0))).tolist()}
    return {"kind": "categorical", "missing": int((values.codes < 0).sum()), "levels": levels, **sizes}


def _describe(
    column: pd.Series, groups: Groups, compared: list[BoolArray], weights: FloatArray | None
) -> dict[str, Any]:
    members = [rows for _, rows in groups]
    if column.nunique() == 2 and not isinstance(column.dtype, pd.CategoricalDtype):
        column = pd.Series(pd.Categorical(column).rename_categories(lambda value: f"{value:.12g}"))
    if categorical := isinstance(column.dtype, pd.CategoricalDtype):
        facts, codes = _categorical(column.array, members, weights), column.cat.codes.to_numpy()[:, None]
        count = len(column.cat.categories) if compared and len(column.cat.categories) <= 50 else 0
        matrix = np.where(codes < 0, np.nan, codes == np.arange(1, count))
    else:
        facts, matrix = _numeric(column.to_numpy(), members, weights), column.to_numpy()[:, None]
    if compared and matrix.size:
        each = np.ones(len(column)) if weights is None else weights
        facts["standardised"] = _standardised(matrix, compared, each, categorical)
    return facts


def _table(dataset: Dataset, groups: Groups, chosen: bool, contrasts: bool) -> dict[str, Any]:
    """`contrasts` says that development and test data, or the places, are to be compared."""
    compared = [rows for facts, rows in groups if contrasts and facts["kind"] not in ("all", "class")]
    weights = dataset.sampling_weights(dataset.rows)
    if dataset.prevalence and compared:
        weights = np.ones(len(dataset))
        for rows in compared:
            weights[rows] = dataset.sampling_weights(np.flatnonzero(rows))
    columns = {name: column for name, column in dataset.features.items() if name not in dataset.terms}
    others = [*dataset.inputs.items(), *((name, pd.Series(values)) for name, values in dataset.subgroups.items())]
    for name, column in others:
        if name != dataset.sets and (name != dataset.centres or groups[0][0]["kind"] != "place"):
            columns.setdefault(name, column)
    columns = dict(dataset.characteristics.items()) if chosen else columns
    shown = itertools.islice(columns.items(), MOST_VARIABLES)
    variables = [{"name": name, **_describe(column, groups, compared, weights)} for name, column in shown]
    members = [rows for _, rows in groups]
    for name, scores in dataset.supplied.items():
        if scores.of_one_event:
            values, ranks = scores.values if name in dataset.rank_only else scores.risk(), name in dataset.rank_only
            facts = _numeric(values, members, weights) | ({"kind": "score"} if ranks else {"kind": "risk", "digits": 3})
            each = np.ones(len(dataset)) if weights is None else weights
            variables.append(
                {"name": name, **facts, "standardised": _standardised(values[:, None], compared, each, False)}
            )
    if dataset.outcome.kind == "binary" and groups[-1][0]["kind"] in ("test", "place"):
        outcome = pd.Series(pd.Categorical.from_codes(dataset.outcome.codes, dataset.outcome.classes))
        variables.append({"name": "", **_describe(outcome, groups, compared, weights), "kind": "outcome"})
    return {
        "groups": [Group(**facts, n=int(rows.sum())) for facts, rows in groups],
        "variables": [Variable.model_validate(variable) for variable in variables],
        "left_out": max(len(columns) - MOST_VARIABLES, 0),
    }


def describe_rows(dataset: Dataset, splits: Sequence[Split], chosen: bool) -> Iterator[Step]:
    """`chosen` says that the study lists the columns to describe. Otherwise they are its predictors and subgroups."""
    yield CharacteristicsStep(**_table(dataset, _groups(dataset, splits), chosen, dataset.parts is not None))
    if places := _places(dataset):
        yield PlacesStep(**_table(dataset, places, chosen, True))
