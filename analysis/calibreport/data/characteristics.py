"""The summaries behind Table 1: by outcome, for development against test data, and by centre or external set."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from calibreport.core.arrays import BoolArray, FloatArray, IntArray, ratio
from calibreport.core.dataset import Dataset, Split
from calibreport.core.quantiles import quantiles
from calibreport.core.rounding import FEWEST_ROWS
from calibreport.results.base import Step
from calibreport.results.data_steps import CharacteristicsStep, Group, PlacesStep, Variable

MOST_VARIABLES, MOST_LEVELS, MOST_CLASSES, MOST_PLACES = 150, 8, 4, 6

Groups = list[tuple[dict[str, Any], BoolArray]]
"""A table's columns: the fields of each `Group`, and its rows."""
_SHORT_SCALE = 10
"""The span of whole numbers up to which a median between two of them gets its decimal."""


def _groups(dataset: Dataset, splits: Sequence[Split]) -> Groups:
    classes = range(len(dataset.outcome.classes))
    tested = np.zeros(len(dataset), dtype=bool)
    for split in splits:
        tested[split.assess] = True
    by_class: Groups = []
    if dataset.outcome.kind != "survival" and len(classes) <= MOST_CLASSES:  # With a time, many outcomes are unknown.
        by_class = [({"kind": "class", "class_": k}, dataset.outcome.codes == k) for k in classes]
    if tested.all():
        return [({"kind": "all"}, tested), *by_class]
    return [*by_class, ({"kind": "development"}, ~tested), ({"kind": "test"}, tested)]


def _places(dataset: Dataset) -> Groups:
    column = dataset.sets or dataset.centres
    if column is None:
        return []
    values = dataset.subgroups[column]
    places: Groups = [({"kind": "place", "name": name}, values.codes == k) for k, name in enumerate(values.categories)]
    development: Groups = [({"kind": "development"}, values.codes < 0)] if dataset.sets else []
    return [*development, *places] if len(places) <= MOST_PLACES else []


def _standardised(
    columns: FloatArray, compared: list[BoolArray], weights: FloatArray | None, shares: bool
) -> float | None:
    """The largest standardised difference between two groups (Austin 2009). For several categories it is Mahalanobis's.

    `columns` holds a number, or an indicator for each category but the first, with NaN for missing.
    """
    if weights is None:
        weights = np.ones(len(columns))
    moments = []
    known = ~np.isnan(columns).any(axis=1)
    for group in compared:
        rows = group & known
        if rows.sum() > 1:
            spread = np.cov(columns[rows].T, aweights=weights[rows], ddof=0 if shares else 1)
            moments.append((np.average(columns[rows], axis=0, weights=weights[rows]), np.atleast_2d(spread)))
    distances = []
    for (first_mean, first_spread), (second_mean, second_spread) in itertools.combinations(moments, 2):
        gap = first_mean - second_mean
        pooled = (first_spread + second_spread) / 2
        scaled = np.linalg.pinv(pooled) @ gap
        if np.allclose(pooled @ scaled, gap):  # Otherwise the groups do not overlap, and the distance is infinite.
            distances.append(float(np.sqrt(np.abs(gap @ scaled))))
    return max(distances, default=None)


def _has_decimals(values: FloatArray, decimals: int) -> bool:
    """Whether so many decimals hold every value, but for the error of single precision."""
    return bool(np.allclose(values, values.round(decimals), rtol=1e-7, atol=0))


def _numeric(values: FloatArray, groups: list[BoolArray], weights: FloatArray | None) -> dict[str, Any]:
    known = ~np.isnan(values)

    def quartiles(rows: BoolArray) -> list[float] | None:
        if rows.sum() < FEWEST_ROWS:
            return None
        sizes = None if weights is None else weights[rows] / weights[rows].min()
        return quantiles(values[rows], [0.25, 0.5, 0.75], sizes).tolist()

    low, high = np.quantile(values[known], [0.1, 0.9])
    by_group = [quartiles(rows & known) for rows in groups]
    # Enough digits to tell the quartiles apart, and none that they or the values do not have.
    digits = int(np.clip(np.ceil(1.6 - np.log10(high - low or np.ptp(values[known]) or 1)), 0, 6))
    shown = np.array([value for three in by_group for value in three or ()])
    enough = (fewer for fewer in range(digits) if _has_decimals(values[known], fewer) or _has_decimals(shown, fewer))
    digits = next(enough, digits)
    if not digits and high - low <= _SHORT_SCALE and not _has_decimals(shown[1::3], 0):
        digits = 1
    return {"kind": "numeric", "missing": int((~known).sum()), "quartiles": by_group, "digits": digits}


def _ranks(column: pd.Series, groups: list[BoolArray], weights: FloatArray | None) -> list[tuple[float, float] | None]:
    ranks = column.rank(pct=True).to_numpy()

    def moments(rows: BoolArray) -> tuple[float, float] | None:
        if rows.sum() < FEWEST_ROWS:
            return None
        sizes = None if weights is None else weights[rows]
        mean = float(np.average(ranks[rows], weights=sizes))
        return round(mean, 3), round(float(np.average((ranks[rows] - mean) ** 2, weights=sizes)), 4)

    return [moments(rows & ~np.isnan(ranks)) for rows in groups]


def _tally(values: pd.Categorical, groups: list[BoolArray], weights: FloatArray | None) -> np.ndarray:
    """The rows, or their weight, in each category and group, shaped (categories, groups). Missing is no category."""
    size = len(values.categories) + 1
    by_group = [
        np.bincount(values.codes[rows] + 1, None if weights is None else weights[rows], size) for rows in groups
    ]
    return np.array([counts[1:] for counts in by_group]).T


def _with_rest(tally: np.ndarray, common: IntArray) -> np.ndarray:
    """The `common` categories of a tally, and a last one for all the others."""
    return np.vstack([tally[common], tally.sum(axis=0) - tally[common].sum(axis=0)])


def _categorical(values: pd.Categorical, groups: list[BoolArray], weights: FloatArray | None) -> dict[str, Any]:
    levels: list[str | None] = list(values.categories)
    counts = _tally(values, groups, None)
    sums = _tally(values, groups, weights)
    if len(levels) > MOST_LEVELS:
        common = np.sort(np.argsort(-counts.sum(axis=1), kind="stable")[: MOST_LEVELS - 1])
        counts, sums = _with_rest(counts, common), _with_rest(sums, common)
        levels = [*(levels[index] for index in common), None]
    sizes = {"counts": counts.tolist(), "known": counts.sum(axis=0).tolist()}
    if weights is not None:
        sizes["shares"] = np.nan_to_num(ratio(sums, sums.sum(axis=0))).tolist()
    return {"kind": "categorical", "missing": int((values.codes < 0).sum()), "levels": levels, **sizes}


def _describe(
    column: pd.Series, groups: Groups, compared: list[BoolArray], weights: FloatArray | None
) -> dict[str, Any]:
    members = [rows for _, rows in groups]
    if column.nunique() == 2 and not isinstance(column.dtype, pd.CategoricalDtype):
        column = pd.Series(pd.Categorical(column).rename_categories(lambda value: f"{value:.12g}"))
    categorical = isinstance(column.dtype, pd.CategoricalDtype)
    if categorical:
        facts = _categorical(column.array, members, weights)
        codes = column.cat.codes.to_numpy()[:, None]
        count = len(column.cat.categories) if compared and len(column.cat.categories) <= 50 else 0
        matrix = np.where(codes < 0, np.nan, codes == np.arange(1, count))
    else:
        facts = _numeric(column.to_numpy(), members, weights)
        facts["ranks"] = _ranks(column, members, weights)
        facts["known"] = [int(column[rows].notna().sum()) for rows in members]
        matrix = column.to_numpy()[:, None]
    if compared and matrix.size:
        facts["standardised"] = _standardised(matrix, compared, weights, categorical)
    return facts


def _table(dataset: Dataset, groups: Groups, chosen: bool, contrasts: bool) -> dict[str, Any]:
    """The fields of a table's step. `contrasts` says that development and test data, or the places, are compared."""
    compared = [rows for facts, rows in groups if contrasts and facts["kind"] not in ("all", "class")]
    weights = dataset.sampling_weights(dataset.rows) if dataset.tests_are_weighted else None
    if dataset.prevalence and compared and dataset.files is None:
        weights = np.ones(len(dataset))
        for rows in compared:
            weights[rows] = dataset.sampling_weights(np.flatnonzero(rows))
    columns = {name: column for name, column in dataset.features.items() if name not in dataset.terms}
    others = [*dataset.inputs.items(), *((name, pd.Series(values)) for name, values in dataset.subgroups.items())]
    for name, column in others:
        if name != dataset.sets and (name != dataset.centres or groups[0][0]["kind"] != "place"):
            columns.setdefault(name, column)
    if chosen:
        columns = dict(dataset.characteristics.items())
    shown = itertools.islice(columns.items(), MOST_VARIABLES)
    variables = [{"name": name, **_describe(column, groups, compared, weights)} for name, column in shown]
    members = [rows for _, rows in groups]
    for name, scores in dataset.supplied.items():
        if scores.of_one_event:
            ranks = name in dataset.rank_only
            values = scores.values if ranks else scores.risk()
            facts = _numeric(values, members, weights) | ({"kind": "score"} if ranks else {"kind": "risk", "digits": 3})
            facts["standardised"] = _standardised(values[:, None], compared, weights, shares=False)
            variables.append({"name": name, **facts})
    if dataset.outcome.kind == "binary" and groups[-1][0]["kind"] in ("test", "place"):
        outcome = pd.Series(pd.Categorical.from_codes(dataset.outcome.codes, dataset.outcome.classes))
        variables.append({"name": "", **_describe(outcome, groups, compared, weights), "kind": "outcome"})
    return {
        "groups": [Group(**facts, n=int(rows.sum())) for facts, rows in groups],
        "variables": [Variable.model_validate(variable) for variable in variables],
        "left_out": max(len(columns) - MOST_VARIABLES, 0),
    }


def describe_rows(dataset: Dataset, splits: Sequence[Split], chosen: bool) -> Iterator[Step]:
    """The steps of Table 1, and of the table by centre or external set.

    `chosen` says that the study lists the columns to describe. Otherwise they are its predictors and subgroups.
    """
    yield CharacteristicsStep(**_table(dataset, _groups(dataset, splits), chosen, dataset.parts is not None))
    if places := _places(dataset):
        yield PlacesStep(**_table(dataset, places, chosen, True))
