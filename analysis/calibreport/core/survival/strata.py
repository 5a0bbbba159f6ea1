"""The strata within which censoring is estimated: places, each cut into groups of like risk.

They are formed afresh from whichever rows are in hand, so a fit learns nothing of the follow-up of other rows.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from calibreport.core.arrays import BoolArray, FloatArray, IntArray

MOST_GROUPS = 20
FEWEST_IN_PLACE = 50
"""Places with fewer rows count as one place."""
FEWEST_ROWS = 25
"""A place has at most one group for each this many rows."""
FEWEST_FOLLOWED = 10
"""A place has at most one group for each this many rows that were followed to the horizon."""
_LOST_A_COLUMN = 20
"""With fewer lost rows for each column, a score would learn who was lost, and so it is cross-fitted."""
_FOLDS = 5
_MOST_JOINTLY = 100
"""More columns each get their coefficient alone, so that the cost grows only in step with their number."""
_FURTHEST = 4
"""Standardised values are cut off here, so that no outlier decides a coefficient."""


class Strata(NamedTuple):
    codes: IntArray
    """Each row's stratum, from 0."""
    places: IntArray
    """Each stratum's place."""
    positions: FloatArray
    """Where each stratum lies, from 0 to 1. One that cannot stand alone joins the nearest."""

    @classmethod
    def of_levels(cls, codes: IntArray) -> "Strata":
        count = int(codes.max(initial=0)) + 1
        return cls(codes, np.zeros(count, dtype=np.intp), np.arange(count) / count)


class Followed(NamedTuple):
    """What the censoring depends on and decides, for each row."""

    steps: IntArray
    """Whole numbers that order the rows by time, with the censored after the others at a tie."""
    lost: BoolArray
    reached: BoolArray
    """Whether it was followed to the horizon."""

    def take(self, rows: IntArray | BoolArray) -> "Followed":
        return Followed(self.steps[rows], self.lost[rows], self.reached[rows])


def _standardised(columns: FloatArray) -> FloatArray:
    """Columns that vary, with a missing value at the mean."""
    known = np.isfinite(columns)
    filled = np.where(known, columns, 0)
    centred = (filled - filled.sum(axis=0) / known.sum(axis=0).clip(1)) * known
    return np.asarray((centred / centred.std(axis=0)).clip(-_FURTHEST, _FURTHEST))


def _expected_losses(followed: Followed) -> FloatArray:
    """The Nelson-Aalen cumulative hazard of being lost, at each row's own time."""
    _, step_of_row, sizes = np.unique(followed.steps, return_inverse=True, return_counts=True)
    at_risk = np.cumsum(sizes[::-1])[::-1]
    return np.asarray(np.cumsum(np.bincount(step_of_row, followed.lost) / at_risk)[step_of_row])


def _coefficients(x: FloatArray, expected: FloatArray, lost: BoolArray) -> FloatArray:
    """One Newton step from 0 of a ridge regression of the hazard of being lost, whose prior has a variance of 1."""
    gradient, penalty = x.T @ (lost - expected), x.shape[1]
    if x.shape[1] > _MOST_JOINTLY:
        return np.asarray(gradient / (expected @ x**2 + penalty))
    return np.asarray(np.linalg.solve((x.T * expected) @ x + penalty * np.eye(x.shape[1]), gradient))


def _score(columns: FloatArray, followed: Followed, places: IntArray, units: IntArray) -> FloatArray:
    """The one column that varies, or else the sum of the columns that best tells who is lost within a place."""
    columns = columns[:, np.fmax.reduce(columns) > np.fmin.reduce(columns)]
    if not columns.shape[1]:
        return np.zeros(len(columns))
    x = _standardised(columns)
    if x.shape[1] == 1:
        return np.where(np.isnan(columns[:, 0]), -np.inf, columns[:, 0])
    centred, expected = x.copy(), np.zeros(len(x))
    for rows in (places == place for place in np.unique(places)):
        expected[rows] = _expected_losses(followed.take(rows))
        centred[rows] -= expected[rows] @ x[rows] / (expected[rows].sum() or 1)
    if followed.lost.sum() >= _LOST_A_COLUMN * x.shape[1]:
        score = x @ _coefficients(centred, expected, followed.lost)
    else:
        score, folds = np.zeros(len(x)), np.unique(units, return_inverse=True)[1] % _FOLDS
        for held in (folds == fold for fold in range(_FOLDS)):
            score[held] = x[held] @ _coefficients(centred[~held], expected[~held], followed.lost[~held])
    return np.asarray(score.round(10))  # Rows with the same values must tie.


def _pooling_small(places: IntArray) -> IntArray:
    small = np.bincount(places)[places] < FEWEST_IN_PLACE
    return np.unique(np.where(small, -1, places), return_inverse=True)[1]


def _count_of_groups(reached: BoolArray) -> int:
    """It grows as the cube root of the rows, so that the bias within groups falls faster than the standard error."""
    limits = MOST_GROUPS, round(len(reached) ** (1 / 3)), len(reached) // FEWEST_ROWS, reached.sum() // FEWEST_FOLLOWED
    return max(1, int(min(limits)))


@dataclass(frozen=True)
class Conditions:
    """What censoring may depend on. The arrays are those of the whole dataset, and `rows` are the ones in hand."""

    rows: IntArray
    """They may repeat."""
    places: IntArray
    """Each row's centre or file."""
    units: IntArray
    columns: dict[float, FloatArray]
    """By horizon, what is known before any fit: the predictors, and the logits of supplied predictions."""
    predicted: dict[float, FloatArray] | None = None
    """By horizon, each model's uncalibrated logit of the rows on which it was tested."""

    def take(self, rows: IntArray | BoolArray | slice) -> "Conditions":
        return replace(self, rows=self.rows[rows])

    def as_tested(self) -> "Conditions":
        return replace(self, columns=self.predicted) if self.predicted else self

    def most_groups(self, reached: BoolArray) -> int:
        """The number of groups in the place that bears most. No row may repeat."""
        places = _pooling_small(self.places[self.rows])
        return max(_count_of_groups(reached[places == place]) for place in np.unique(places))

    def strata(self, followed: Followed, horizon: float) -> Strata:
        """They depend neither on the order of the rows in hand, nor on how often each is there."""
        rows, first, copies = np.unique(self.rows, return_index=True, return_inverse=True)
        followed, places = followed.take(first), _pooling_small(self.places[rows])
        score = _score(self.columns[horizon][rows], followed, places, self.units[rows])
        shares = _shares_below(score)
        groups = np.zeros(len(rows), dtype=np.intp)
        for inside in (places == place for place in np.unique(places)):
            groups[inside] = _shares_below(shares[inside]) * _count_of_groups(followed.reached[inside])
        cells, codes = np.unique(places * MOST_GROUPS + groups, return_inverse=True)
        return Strata(codes[copies], cells // MOST_GROUPS, np.bincount(codes, shares) / np.bincount(codes))


def _shares_below(values: FloatArray) -> FloatArray:
    """The share of the values that lie below each, with ties counting half."""
    _, value_of_row, sizes = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(sizes) - sizes / 2)[value_of_row] / len(values))
