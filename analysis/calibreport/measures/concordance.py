"""Harrell's and Uno's concordance up to a horizon. Each row's pairs are totalled once, in n log n time."""

import numpy as np

from calibreport.core.arrays import Counts, FloatArray, IntArray
from calibreport.core.sums import row_weights
from calibreport.core.survival.follow_up import COMPETING, EVENT, FollowUp

_MOST_COPIES = 500_000
"""Events are copied once for each stratum of censoring. Memory holds about this many copies at a time."""


def _running(weights: FloatArray) -> FloatArray:
    return np.vstack([np.zeros(weights.shape[1]), np.cumsum(weights, axis=0)])


def _later_and_lower(
    steps: IntArray, ranks: IntArray, weights: FloatArray, after: IntArray, below: IntArray, span: int = 0
) -> FloatArray:
    """The weight of the rows `after` each query's step: of those `below` its rank (ties half), and of all.

    With a `span`, each that many steps are a stratum, and a query sees only its own.

    This is a wavelet matrix. The rows are split by each bit of their ranks in turn. A query's stretch of rows, from
    `start` to `stop`, follows the bit of the query's rank, so that it ends as the rows that tie with the query.
    """
    order = np.argsort(steps, kind="stable")
    ranks = ranks[order]
    weights = weights[order]
    start = steps[order].searchsorted(after, side="right")
    stop = steps[order].searchsorted((after // span + 1) * span) if span else np.full(len(after), len(steps))
    sums = _running(weights)
    later = sums[stop] - sums[start]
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


def _outlasting(steps: IntArray, ranks: IntArray, strata: IntArray, events: IntArray, pairs: FloatArray) -> FloatArray:
    """The totals of the pairs of an event with a row that outlasted it: the concordant ones, and all.

    `pairs` are their weights, shaped (strata, events, weightings). Rows whose stratum is not among those are left out.
    """
    span, rows = int(steps.max()) + 1, np.flatnonzero((strata >= 0) & (strata < len(pairs)))
    row_starts = strata[rows] * span
    copy_starts, copies = np.repeat(np.arange(len(pairs)) * span, len(events)), np.tile(events, len(pairs))
    weights = pairs.reshape(len(copies), pairs.shape[2])
    totals = np.zeros((2, len(steps), pairs.shape[2]))
    # Reversed steps look for earlier rows, and falling ranks for higher ones.
    back, falling = span - 1 - steps, ranks.max() - ranks
    totals[:, rows] = _later_and_lower(
        copy_starts + back[copies], falling[copies], weights, row_starts + back[rows], falling[rows], span
    )
    later = _later_and_lower(
        row_starts + steps[rows], ranks[rows], np.ones((len(rows), 1)), copy_starts + steps[copies], ranks[copies], span
    )
    totals[:, events] += (weights * later).reshape(2, *pairs.shape).sum(axis=1)
    return totals


def _concordant_share(totals: FloatArray) -> FloatArray:
    concordant, pairs = np.split(totals, 2)
    return np.asarray(np.divide(concordant, pairs, out=np.full(pairs.shape, np.nan), where=pairs > 1e-9))


class Concordance:
    """The pairs among some `rows`. An event is paired with each row that outlasted it or had had a competing event.

    Uno's weight of a pair is the inverse of the probability that both were uncensored, each in its own stratum.
    """

    def __init__(self, scores: FloatArray, follow_up: FollowUp, rows: IntArray, units: IntArray) -> None:
        _, ranks = np.unique(scores, return_inverse=True)
        falling = ranks.max() - ranks
        steps, censoring = follow_up.steps[rows], follow_up.censoring
        events = np.flatnonzero(follow_up.states[rows] == EVENT)
        rivals = np.flatnonzero(follow_up.states[rows] == COMPETING)
        both = np.column_stack([np.ones(len(rows)), censoring.weights[rows]])
        # Each row's concordant pairs and then all its pairs, under both weights: Harrell's and Uno's.
        totals = np.zeros((2, len(rows), 2))
        codes, strata = np.unique(censoring.strata[rows], return_inverse=True)
        batch = 1 + _MOST_COPIES // (1 + len(events))
        for first in range(0, len(codes), batch):
            uno = both[events, 1] * censoring.weights_in(codes[first : first + batch], rows[events])
            totals += _outlasting(steps, ranks, strata - first, events, np.dstack([np.ones_like(uno), uno]))
        if len(rivals):
            totals[:, events] += both[events] * _later_and_lower(
                -steps[rivals], ranks[rivals], both[rivals], -steps[events] - 1, ranks[events]
            )
            totals[:, rivals] += both[rivals] * _later_and_lower(
                steps[events], falling[events], both[events], steps[rivals] - 1, falling[rivals]
            )
        self._totals = np.hstack(list(totals))
        self._whole = _concordant_share(self._totals.sum(axis=0)[:, None])
        self._units = units

    def measure(self, counts: Counts) -> FloatArray:
        """Harrell's and Uno's C, shaped (2, replicates), to first order in a replicate's counts.

        Drawing only one row of each pair moves C by half as much as drawing both. The ratio is expanded, and not its
        two parts: in a small fold, the expansion of the number of pairs can come near zero.
        """
        one_side = _concordant_share((row_weights(counts, self._units) @ self._totals).T)
        return np.clip(2 * one_side - self._whole, 0, 1)
