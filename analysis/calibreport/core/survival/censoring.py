"""The Kaplan-Meier estimate of censoring within strata, and the weights and pseudo-values that follow from it."""

from functools import cached_property

import numpy as np

from calibreport.core.arrays import BoolArray, FloatArray, IntArray
from calibreport.core.survival.strata import Followed, Strata


class _Curves:
    """Some `rows`, in the order of their strata and then of time."""

    def __init__(self, rows: IntArray, codes: IntArray, lost: BoolArray) -> None:
        self.rows, self.codes, self.lost = rows, codes, lost
        sizes = np.bincount(codes)
        self._stops = np.repeat(np.cumsum(sizes), sizes)
        self._starts = self._stops - np.repeat(sizes, sizes)
        self._left = self._stops - np.arange(len(rows))
        self._passes_on = lost / (self._left - 1).clip(1)
        self.inverse = np.exp(self._so_far(np.log1p(self._passes_on)))
        """The inverse of the probability of being uncensored after each row."""

    def _so_far(self, values: FloatArray) -> FloatArray:
        """The running sum within each stratum."""
        sums = np.append(0, np.cumsum(values))
        return np.asarray(sums[1:] - sums[self._starts])

    def pseudo(self, values: FloatArray | IntArray) -> FloatArray:
        weighted = self.inverse * ~self.lost * values[self.rows]
        sums = np.append(0, np.cumsum(weighted))
        passed_on = (sums[self._stops] - sums[:-1]) * self._passes_on
        return np.asarray(weighted + passed_on - self._so_far(passed_on / self._left))


class Censoring:
    """The censoring of some rows, which are sorted by time once.

    A stratum that lost rows and followed none to the horizon has no row to stand for them. It joins the nearest that
    has one, within its own place if it can.
    """

    def __init__(self, followed: Followed, strata: Strata) -> None:
        self._followed, self._strata = followed, strata
        self._by_time = np.argsort(followed.steps, kind="stable")

    def reordered(self, order: IntArray) -> "Censoring":
        return Censoring(self._followed.take(order), self._strata._replace(codes=self._strata.codes[order]))

    def _merged(self, rows: IntArray) -> IntArray:
        """The stratum of each of `rows`, once those that end early have joined others."""
        codes, places, positions = self._strata.codes[rows], self._strata.places, self._strata.positions
        reaches = np.bincount(codes, self._followed.reached[rows], len(places)) > 0
        short = (np.bincount(codes, self._followed.lost[rows], len(places)) > 0) & ~reaches
        if not short.any():
            return codes
        if not reaches.any():
            return np.zeros_like(codes)
        distances = np.abs(positions[short, None] - positions[reaches]) + (places[short, None] != places[reaches])
        joined = np.arange(len(places))
        joined[short] = np.flatnonzero(reaches)[distances.argmin(axis=1)]
        return np.asarray(joined[codes])

    def _curves(self, rows: IntArray) -> _Curves:
        codes = self._merged(rows)
        order = np.argsort(codes.astype(np.uint16), kind="stable")  # Short integers are sorted in linear time.
        return _Curves(rows[order], codes[order], self._followed.lost[rows[order]])

    @cached_property
    def _whole(self) -> _Curves:
        return self._curves(self._by_time)

    @cached_property
    def strata(self) -> IntArray:
        """Each row's stratum, after any merging."""
        return np.asarray(self._whole.codes[np.argsort(self._whole.rows)])

    @cached_property
    def weights(self) -> FloatArray:
        """The inverse of the probability that a row's outcome was seen, and 0 if it was not."""
        weights = np.zeros(len(self._by_time))
        weights[self._whole.rows] = self._whole.inverse * ~self._whole.lost
        return weights

    @cached_property
    def _keys(self) -> tuple[IntArray, int]:
        """Ascending numbers for the rows of the curves, and how many of them each stratum spans."""
        span = int(self._followed.steps.max()) + 1
        return self._whole.codes * span + self._followed.steps[self._whole.rows], span

    def weights_in(self, strata: IntArray, rows: IntArray) -> FloatArray:
        """The inverse of the probability of being uncensored at the times of `rows`, shaped (strata, rows)."""
        keys, span = self._keys
        before = keys.searchsorted(strata[:, None] * span + self._followed.steps[rows]) - 1
        has_begun = (before >= 0) & (self._whole.codes[before] == strata[:, None])
        return np.where(has_begun, self._whole.inverse[before], 1)

    def pseudo(self, values: FloatArray | IntArray, members: BoolArray | None = None) -> FloatArray:
        """The infinitesimal-jackknife pseudo-values of the weighted mean of `values`, among the `members` alone."""
        curves = self._whole if members is None else self._curves(self._by_time[members[self._by_time]])
        found = np.zeros(len(values))
        found[curves.rows] = curves.pseudo(values)
        return found

    def ends_early(self, members: BoolArray | slice = slice(None)) -> bool:
        """Whether some of the `members` were lost and none reached the horizon, so that their risk is unknown."""
        return bool(self._followed.lost[members].any() and not self._followed.reached[members].any())
