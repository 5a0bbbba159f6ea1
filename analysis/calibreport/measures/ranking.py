"""The AUC and average precision, from running sums of the counts."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from calibreport.core.arrays import Counts, FloatArray, IntArray, ratio
from calibreport.core.sums import Tally


class Ranking:
    """The order of a sample's scores, from which the AUC and average precision follow under any counts.

    The events' distinct scores are levels, from the highest down. A last level lies below all rows.
    """

    def __init__(
        self, scores: FloatArray, outcome: IntArray, units: IntArray, weights: FloatArray | None = None
    ) -> None:
        events = outcome == 1
        levels = np.unique(-scores[events])
        level = levels.searchsorted(-scores)
        tied = ~events & (levels.searchsorted(-scores, side="right") > level)
        self._size = len(levels) + 1
        self._tied = bool(tied.any())
        # Each level has a cell in each layer: the non-events above it, its events, and any non-events that tie.
        layer = events + 2 * tied
        n_layers = 3 if self._tied else 2
        self._tally = Tally(level + self._size * layer, self._size * n_layers, units, weights)

    def _by_level(self, sums: Counts) -> tuple[Counts, Counts, Counts, Counts]:
        """Each level's events and tied non-events; then all events, and all non-events, down to and at that level."""
        others, events, tied = np.split(sums, [self._size, 2 * self._size])
        if self._tied:
            others += tied
        return events, tied, events.cumsum(axis=0, dtype=sums.dtype), others.cumsum(axis=0, out=others)

    def measure(self, counts: Counts) -> FloatArray:
        """The AUC and the average precision, shaped (2, replicates)."""
        events, tied, true, false = self._by_level(self._tally.sums(counts))
        events = events.astype(float)
        n_events = true[-1].astype(float)
        n_others = false[-1].astype(float)
        discordant = np.einsum("ib,ib->b", events, false - tied / 2 if self._tied else false)
        positives = np.maximum(np.add(false, true, out=false), 1e-300, dtype=float)
        summed_precision = np.einsum("ib,ib->b", events, np.divide(true, positives, out=positives))
        auc = 1 - ratio(discordant, n_events * n_others)
        average_precision = ratio(summed_precision, np.where(n_others > 0, n_events, 0))
        return np.stack([auc, average_precision])

    def roc(self, false_positive_rates: FloatArray) -> FloatArray:
        """Sensitivity at the given rates, with ties joined by straight lines. NaN with one class."""
        _, tied, true, false = self._by_level(self._tally.totals())
        if not (true[-1] and false[-1]):
            return np.full(len(false_positive_rates), np.nan)
        x = np.column_stack([false - tied if self._tied else false, false]).ravel() / false[-1]
        y = np.column_stack([np.append(0, true[:-1]), true]).ravel() / true[-1]
        # With real weights, rounding must not decide on which side a step lies.
        slack = 1e-12 if (false % 1).any() else 0.0
        return np.interp(false_positive_rates + slack, np.maximum.accumulate(np.append(0, x)), np.append(0, y))

    def precision(self, recalls: FloatArray) -> FloatArray:
        """The precision at the highest score that reaches each recall. NaN with one class."""
        _, _, true, false = self._by_level(self._tally.totals())
        if not (true[-1] and false[-1]):
            return np.full(len(recalls), np.nan)
        at = true.searchsorted(recalls * true[-1] * (1 - 1e-12))
        return np.asarray(true[at] / (true[at] + false[at]))


Ranker = Callable[[FloatArray, IntArray | slice], Any]
"""From some rows' scores, and which rows they are, to an object whose `measure` is shaped like that of `Ranking`."""


class FoldRankings:
    """Rank measures that never compare scores from different fitted models or calibrators.

    They are averaged within `folds`. Where all folds share one `uncalibrated` score (supplied predictions), the value
    is that score's over the whole sample, plus the mean change within folds, from that score or from `before`. Folds
    count equally or, where they are centres, `by_size`. A `ranker` gives two other measures of some rows' scores.

    Precision is far too high in a fold with few events. Given each score's `places` within its fold, it is taken once,
    over those.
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
        ranker: Ranker | None = None,
        places: FloatArray | None = None,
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
        """Each fold's column in a block, where every fold is one cluster and so counts as often as it is drawn."""
        if folds is not None and all(np.ptp(units[rows]) == 0 for rows in members):
            self._clusters = [units[rows][0] for rows in members]
        self._across = None if places is None else ranking(places, slice(None))
        self._whole = None
        if uncalibrated is not None:
            self._whole = ranking(uncalibrated, slice(None))
            self._before = [ranking(uncalibrated if before is None else before, rows) for rows in members]

    def _mean(self, values: ArrayLike, counts: Counts | None = None) -> FloatArray:
        """The mean of one value a fold, over the folds in which it exists."""
        by_fold = np.moveaxis(np.asarray(values), 0, -1)
        drawn = 1 if counts is None or self._clusters is None else counts[:, self._clusters]
        return ratio((np.nan_to_num(by_fold) * drawn) @ self._shares, (np.isfinite(by_fold) * drawn) @ self._shares)

    def measure(self, counts: Counts) -> FloatArray:
        """The AUC and the average precision, or the `ranker`'s two measures, shaped (2, replicates)."""
        within = np.array([ranking.measure(counts) for ranking in self._within])
        if self._across is not None:
            return np.stack([self._mean(within, counts)[0], self._across.measure(counts)[1]])
        if self._whole is None:
            return self._mean(within, counts)
        change = self._mean(within - [ranking.measure(counts) for ranking in self._before], counts)
        return np.clip(self._whole.measure(counts) + change, 0, 1)

    def roc(self, false_positive_rates: FloatArray) -> FloatArray:
        """The folds' curves averaged vertically, so that the area is the mean AUC."""
        return self._mean([ranking.roc(false_positive_rates) for ranking in self._within])

    def precision(self, recalls: FloatArray) -> FloatArray:
        if self._across is not None:
            return np.asarray(self._across.precision(recalls))
        return self._mean([ranking.precision(recalls) for ranking in self._within])
