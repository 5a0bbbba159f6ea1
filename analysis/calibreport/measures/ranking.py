"""The AUC and average precision, from one sort and running sums of the counts."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from calibreport.core.arrays import Counts, FloatArray, IntArray, ratio
from calibreport.core.sums import counts_of


def _running(counts: Counts) -> Counts:
    """Running sums along each replicate, after a leading zero."""
    sums = np.zeros((len(counts), counts.shape[1] + 1), dtype=np.int32 if counts.dtype == np.uint8 else float)
    sums[:, 1:] = counts
    return np.cumsum(sums, axis=1, out=sums)


class Ranking:
    """Events and non-events, each from the highest score down, and how they interleave."""

    def __init__(
        self, scores: FloatArray, outcome: IntArray, units: IntArray, weights: FloatArray | None = None
    ) -> None:
        order = np.argsort(-scores, kind="stable")
        events, others = order[outcome[order] == 1], order[outcome[order] == 0]
        self._event_units, self._other_units = units[events], units[others]
        self._weights = None if weights is None else (weights[events], weights[others])
        self._others_above = np.searchsorted(-scores[others], -scores[events], side="left")
        self._others_from = np.searchsorted(-scores[others], -scores[events], side="right")
        self._events_from = np.searchsorted(-scores[events], -scores[events], side="right")
        self._tied = not np.array_equal(self._others_above, self._others_from)

    def measure(self, counts: Counts) -> FloatArray:
        """The AUC and the average precision, shaped (2, replicates)."""
        drawn, others = np.ascontiguousarray(counts_of(counts, self._event_units)), counts_of(counts, self._other_units)
        if self._weights is not None:
            drawn, others = drawn * self._weights[0], others * self._weights[1]
        events, others = _running(drawn), _running(others)
        n_events, n_others = events[:, -1].astype(float), others[:, -1].astype(float)
        weights = drawn.astype(float)
        false = others.take(self._others_from, axis=1).astype(float)
        discordant = np.einsum("bi,bi->b", weights, false)
        if self._tied:
            discordant = (discordant + np.einsum("bi,bi->b", weights, others.take(self._others_above, axis=1))) / 2
        true = events.take(self._events_from, axis=1).astype(float)
        false += true
        true /= np.maximum(false, 1e-300, out=false)
        precision = np.where(n_others > 0, ratio(np.einsum("bi,bi->b", weights, true), n_events), np.nan)
        return np.stack([1 - ratio(discordant, n_events * n_others), precision])

    def roc(self, false_positive_rates: FloatArray) -> FloatArray:
        """Sensitivity at the given rates, with ties joined by straight lines. NaN with one class."""
        weights = self._weights or (np.ones(len(self._event_units)), np.ones(len(self._other_units)))
        events, others = (_running(part[None])[0] for part in weights)
        if not (events[-1] and others[-1]):
            return np.full(len(false_positive_rates), np.nan)
        reached, first = np.unique(self._events_from, return_index=True)
        x = others[np.column_stack([self._others_above[first], self._others_from[first]]).ravel()] / others[-1]
        y = events[np.column_stack([np.append(0, reached[:-1]), reached]).ravel()] / events[-1]
        return np.interp(false_positive_rates, np.concatenate([[0], x, [1]]), np.concatenate([[0], y, [1]]))

    def precision(self, recalls: FloatArray) -> FloatArray:
        """The precision at the highest score that reaches each recall. NaN with one class."""
        weights = self._weights or (np.ones(len(self._event_units)), np.ones(len(self._other_units)))
        events, others = (_running(part[None])[0] for part in weights)
        if not (events[-1] and others[-1]):
            return np.full(len(recalls), np.nan)
        at = events[1:].searchsorted(recalls * events[-1] * (1 - 1e-12))
        true = events[self._events_from[at]]
        return np.asarray(true / (true + others[self._others_from[at]]))


class FoldRankings:
    """Rank measures that never compare scores from different fitted models or calibrators.

    They are averaged within `folds`. Where all folds share one `uncalibrated` score (supplied predictions), the value
    is that score's over the whole sample, plus the mean change within folds, from that score or from `before`. Folds
    count equally or, where they are centres, `by_size`. A `ranker` gives two other measures of some rows' scores.
    """

    def __init__(
        self,
        scores: FloatArray,
        outcome: IntArray,
        units: IntArray,
        folds: IntArray | None = None,
        uncalibrated: FloatArray | None = None,
        by_size: bool = False,
        weights: FloatArray | None = None,
        before: FloatArray | None = None,
        ranker: Callable[[FloatArray, IntArray | slice], Any] | None = None,
    ) -> None:
        def ranking(values: FloatArray, rows: IntArray | slice) -> Any:
            if ranker:
                return ranker(values[rows], rows)
            return Ranking(values[rows], outcome[rows], units[rows], None if weights is None else weights[rows])

        members: list[IntArray | slice] = [slice(None)]
        if folds is not None:
            members = [np.flatnonzero(folds == fold) for fold in np.unique(folds)]
        self._within = [ranking(scores, rows) for rows in members]
        sizes = np.ones(len(scores)) if weights is None else weights
        self._shares = np.array([sizes[rows].sum() if by_size else 1.0 for rows in members])
        self._clusters = None
        """Where each fold is one cluster, and so counts as often as it is drawn: its column in a block."""
        if folds is not None and all(np.ptp(units[rows]) == 0 for rows in members):
            self._clusters = [units[rows][0] for rows in members]
        self._whole = None
        if uncalibrated is not None:
            self._whole = ranking(uncalibrated, slice(None))
            self._before = [ranking(uncalibrated if before is None else before, rows) for rows in members]

    def _mean(self, values: ArrayLike, counts: Counts | None = None) -> FloatArray:
        """Over the folds in which a value exists."""
        by_fold = np.moveaxis(np.asarray(values), 0, -1)
        drawn = 1 if counts is None or self._clusters is None else counts[:, self._clusters]
        return ratio((np.nan_to_num(by_fold) * drawn) @ self._shares, (np.isfinite(by_fold) * drawn) @ self._shares)

    def measure(self, counts: Counts) -> FloatArray:
        within = np.array([ranking.measure(counts) for ranking in self._within])
        if self._whole is None:
            return self._mean(within, counts)
        change = self._mean(within - [ranking.measure(counts) for ranking in self._before], counts)
        return np.clip(self._whole.measure(counts) + change, 0, 1)

    def roc(self, false_positive_rates: FloatArray) -> FloatArray:
        """The folds' curves averaged vertically, so that the area is the mean AUC."""
        return self._mean([ranking.roc(false_positive_rates) for ranking in self._within])

    def precision(self, recalls: FloatArray) -> FloatArray:
        return self._mean([ranking.precision(recalls) for ranking in self._within])
