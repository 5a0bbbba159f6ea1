"""Inductive Venn-Abers prediction (Vovk et al. 2015)."""

import copy
from typing import Self

import numpy as np
from scipy.optimize import isotonic_regression

from calibreport.calibrators.base import Calibrator
from calibreport.calibrators.grid import off_the_scores
from calibreport.calibrators.stepwise import pool_ties
from calibreport.core.arrays import BoolArray, FloatArray, IntArray
from calibreport.core.scores import Scores


def _with_one_more_event(x: FloatArray, y: FloatArray, corners: IntArray, near: BoolArray) -> FloatArray:
    """At each distinct score, the isotonic fit there after one event has been added at it.

    `x` and `y` are the cumulative rows and events. The fit is the greatest, over blocks' starts, of the least, over
    their ends, of the event rate in a block that holds the score and the added event. Such a block ends at one of the
    `corners` of the plain isotonic fit, and starts `near` that fit, so few pairs need comparing.
    """
    candidates = np.flatnonzero(near[:-1])
    ends = corners[1:, None]
    least = np.zeros(len(x) - 1)
    n_batches = 1 + len(candidates) * len(ends) // 2**20
    for starts in np.array_split(candidates, n_batches):
        rates = (y[ends] + 1 - y[starts]) / (np.abs(x[ends] - x[starts]) + 1)
        least[starts] = np.maximum(rates, ends <= starts).min(axis=0)
    return np.maximum.accumulate(least)


def _bounds(rows: FloatArray, events: FloatArray) -> tuple[FloatArray, FloatArray]:
    """p0 and p1 at each distinct score. Adding a non-event is adding an event, with order and outcomes reversed."""
    corners = isotonic_regression(events / rows, weights=rows).blocks
    x, y = np.append(0, np.cumsum(rows)), np.append(0, np.cumsum(events))
    near = y - np.interp(x, x[corners], y[corners]) <= 1
    mirrored = _with_one_more_event(-x[::-1], (y - x)[::-1], len(rows) - corners[::-1], near[::-1])
    return 1 - mirrored[::-1], _with_one_more_event(x, y, corners, near)


class VennAbers(Calibrator):
    """p1 / (1 - p0 + p1), where p0 and p1 are the isotonic fits at a new score if it were a non-event or an event."""

    kind = "venn_abers"
    takes_censoring = False
    any_scale = True
    phrase = "Venn–Abers prediction"
    stepwise = True

    def _learn(self, scores: Scores, outcome: IntArray, weights: FloatArray) -> None:
        distinct, rows, events = pool_ties(scores.values, outcome.astype(float), weights)
        lower, upper = _bounds(rows, events)
        # Only the scores at which a step function changes are kept.
        last = np.append(upper[1:] != upper[:-1], True)
        self.upper_until_ = distinct[last]
        self.upper_ = np.append(upper[last], 1)
        first = np.append(True, lower[1:] != lower[:-1])
        self.lower_from_ = distinct[first]
        self.lower_ = np.append(0, lower[first])

    def recalibrate(self, scores: Scores) -> Scores:
        upper = np.take(self.upper_, np.searchsorted(self.upper_until_, scores.values, side="left"))
        lower = np.take(self.lower_, np.searchsorted(self.lower_from_, scores.values, side="right"))
        return Scores(upper / (1 - lower + upper), "probability")

    def shareable(self, scores: Scores) -> Self:
        shared = copy.copy(self)
        shared.upper_until_ = off_the_scores(self.upper_until_, scores.values, upwards=True)
        shared.lower_from_ = off_the_scores(self.lower_from_, scores.values, upwards=False)
        return shared
