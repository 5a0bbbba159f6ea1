"""Harrell's and Uno's concordance up to a horizon. Each row's pairs are totalled once, in n log n time."""

import numpy as np

from calibreport.core.arrays import Counts, FloatArray, IntArray
from calibreport.core.sums import row_weights
from calibreport.core.survival.follow_up import COMPETING, EVENT, FollowUp


def _running(weights: FloatArray) -> FloatArray:
    return np.vstack([np.zeros(weights.shape[1]), np.cumsum(weights, axis=0)])


def _later_and_lower(
    steps: IntArray, ranks: IntArray, weights: FloatArray, after: IntArray, below: IntArray
) -> FloatArray:
    """The weight of the rows `after` each query's step: of those `below` its rank (ties half), and of all.

    This is a wavelet matrix. The rows are split by each bit of their ranks in turn. A query's stretch of rows, from
    `start` to `stop`, follows the bit of the query's rank, so that it ends as the rows that tie with the query.
    """
    order = np.argsort(steps, kind="stable")
    ranks = ranks[order]
    weights = weights[order]
    start = steps[order].searchsorted(after, side="right")
    stop = np.full(len(after), len(steps))
    sums = _running(weights)
    later = sums[-1] - sums[start]
    lower = np.zeros((len(after), weights.shape[1]))
    highest_rank = int(max(ranks.max(initial=0), below.max(initial=0)))
    for bit in reversed(range(highest_rank.bit_length())):
        row_is_low = (ranks >> bit) & 1 == 0
        query_is_high = (below >> bit) & 1 == 1
        order = np.append(np.flatnonzero(row_is_low), np.flatnonzero(~row_is_low))
        ranks = ranks[order]
        weights = weights.take(order, axis=0)
        lows_before = np.append(0, np.cumsum(row_is_low))
        n_low = lows_before[-1]
        low_start, low_stop = lows_before[start], lows_before[stop]
        sums = _running(weights[:n_low])
        lower += query_is_high[:, None] * (sums.take(low_stop, axis=0) - sums.take(low_start, axis=0))
        start = np.where(query_is_high, n_low + start - low_start, low_start)
        stop = np.where(query_is_high, n_low + stop - low_stop, low_stop)
    sums = _running(weights)
    return np.stack([lower + (sums[stop] - sums[start]) / 2, later])


class Concordance:
    """The pairs of a sample. An event is paired with each row that outlasted it or had had a competing event."""

    def __init__(self, scores: FloatArray, follow_up: FollowUp, weights: FloatArray, units: IntArray) -> None:
        _, ranks = np.unique(scores, return_inverse=True)
        falling = ranks.max() - ranks
        steps = follow_up.steps
        events = np.flatnonzero(follow_up.states == EVENT)
        rivals = np.flatnonzero(follow_up.states == COMPETING)
        ones = np.ones((len(units), 1))
        both = np.column_stack([ones, weights])
        # Each row's concordant pairs and then all its pairs, under both weights: Harrell's and Uno's.
        # Negated steps look for earlier rows, and falling ranks for higher ones.
        totals = _later_and_lower(-steps[events], falling[events], both[events] ** 2, -steps, falling)
        totals[:, events] += both[events] ** 2 * _later_and_lower(steps, ranks, ones, steps[events], ranks[events])
        if len(rivals):
            totals[:, events] += both[events] * _later_and_lower(
                -steps[rivals], ranks[rivals], both[rivals], -steps[events] - 1, ranks[events]
            )
            totals[:, rivals] += both[rivals] * _later_and_lower(
                steps[events], falling[events], both[events], steps[rivals] - 1, falling[rivals]
            )
        self._totals = np.hstack(list(totals))
        self._units = units
        self._pairs = self._totals.sum(axis=0) / 2

    def measure(self, counts: Counts) -> FloatArray:
        """Harrell's and Uno's C, shaped (2, replicates). A replicate's pairs are taken to first order in its counts."""
        concordant, pairs = np.split((row_weights(counts, self._units) @ self._totals - self._pairs).T, 2)
        return np.divide(concordant, pairs, out=np.full(pairs.shape, np.nan), where=pairs > 1e-9)
