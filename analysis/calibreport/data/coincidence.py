"""Which rows are equal, and how likely each was to be equalled by chance.

Every approximation here errs towards chance, so that rows that are merely alike are never taken for copies.
"""

import itertools
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from scipy.special import pdtrc

from calibreport.core.arrays import BoolArray, FloatArray, IntArray

_MOST_COLUMNS, _MOST_ROWS = 60, 10_000
"""The columns that give evidence, and the rows from which their dependence is learned."""
_PAIRED = 6
"""So many of the most varied columns are also tried in pairs, as what another might follow from."""
_MEASURED = 10
"""A column with more values is a measurement, whose gaps may have been filled with one typical value."""
_CROWDED = 0.2
"""A row with more chance twins than this to expect is never a copy."""
_SAFETY, _SURPRISE = 5, 1e-3
"""Matches are copies if so many times the expected number would give as many with less than this probability."""


def _codes(column: pd.Series) -> IntArray:
    return np.asarray(pd.factorize(column, use_na_sentinel=False)[0])


def crossed(first: IntArray, second: IntArray) -> IntArray:
    """A number for each pair of codes that occurs, in order of appearance."""
    return np.asarray(pd.factorize(first * (int(second.max()) + 1) + second)[0])


def patterns(columns: Iterable[pd.Series], within: IntArray) -> IntArray:
    """A number for each row, in order of appearance. Rows share it if they agree in `within` and in all `columns`."""
    rows, shared = np.arange(len(within)), within
    for column in columns:
        if not len(rows):
            break
        shared = crossed(shared, _codes(column.iloc[rows]))
        matched = np.bincount(shared)[shared] > 1
        rows, shared = rows[matched], shared[matched]
    numbers = -1 - np.arange(len(within))
    numbers[rows] = shared
    return np.asarray(pd.factorize(numbers)[0])


def first_rows(pattern: IntArray) -> IntArray:
    """The first row of each pattern."""
    return np.flatnonzero(~pd.Series(pattern).duplicated().to_numpy())


def _pairs(codes: IntArray) -> float:
    sizes = np.bincount(codes)
    return float(sizes @ (sizes - 1)) / 2


def _agreement(column: IntArray, conditions: Iterable[IntArray], matches: float) -> float:
    """The highest share that agrees in `column`, among the pairs of unequal rows that agree in one of `conditions`.

    If `matches` rows were equal by chance, many more pairs would nearly be. So a few near copies decide nothing.
    """
    shares = (_pairs(crossed(given, column)) / (pairs + matches) for given in conditions if (pairs := _pairs(given)))
    return max(shares, default=0)


def _is_plain(column: pd.Series, sample: IntArray, shares: FloatArray) -> BoolArray:
    """The cells that tend to come together: the missing, the usual, zeros, and what may have filled a gap."""
    blank = column.isna().to_numpy() | (shares > 0.6)
    if pd.api.types.is_float_dtype(column):
        values, seen = column.to_numpy(dtype=float, na_value=np.nan), column.iloc[sample].dropna()
        if (counts := seen.value_counts()).size > _MEASURED:
            blank |= np.isin(values, [0, column.median(), *counts.index[:1][counts.iloc[:1] > 2]])
            blank |= np.abs(values - column.mean()) < 0.005 * seen.std()
    return np.asarray(blank)


def match_chances(columns: Sequence[pd.Series], pattern: IntArray) -> FloatArray:
    """For each row, a generous estimate of the probability that an unrelated row equals it in all `columns`.

    It is a product over the columns, the most varied first. Each factor is the share of rows with that value or, if
    higher, how often unequal rows agree in the column once they agree in one, two or all of those before it. Of a
    row's plain cells, only the rarest counts.
    """
    distinct = first_rows(pattern)
    sample = np.random.default_rng(0).permutation(distinct)[:_MOST_ROWS]
    matches = np.count_nonzero(np.bincount(pattern) > 1) * (len(sample) / len(distinct)) ** 2
    varied = sorted(columns, key=lambda column: _pairs(_codes(column.iloc[sample[:1000]])))[:_MOST_COLUMNS]
    chances, of_plain = np.ones((2, len(pattern)))
    earlier: list[IntArray] = []
    together = np.zeros(len(sample), dtype=np.intp)
    for column in varied:
        codes = _codes(column)
        shares = np.bincount(codes)[codes] / len(codes)
        in_pairs = itertools.starmap(crossed, itertools.combinations(earlier[:_PAIRED], 2))
        agreement = _agreement(codes[sample], [together, *earlier, *in_pairs], matches)
        factors, plain = np.maximum(shares, agreement), _is_plain(column, sample, shares)
        chances[~plain] *= factors[~plain]
        of_plain[plain] = np.minimum(of_plain, factors)[plain]
        earlier.append(codes[sample])
        together = crossed(together, codes[sample])
    return np.asarray(chances * of_plain)


def beyond_chance(chances: FloatArray, matches: FloatArray) -> float:
    """The highest chance up to which matches are far more than expected, or -1 if there is none.

    `chances` are those of all the rows that could have matched, and `matches` those of each set of equal rows.
    """
    ordered, matches = np.sort(chances), np.sort(matches[matches * len(chances) <= _CROWDED])
    expected = np.cumsum(ordered)[np.searchsorted(ordered, matches, "right") - 1] * len(chances) / 2
    surprising = pdtrc(np.arange(len(matches)), _SAFETY * expected) < _SURPRISE
    return float(matches[surprising].max(initial=-1))
