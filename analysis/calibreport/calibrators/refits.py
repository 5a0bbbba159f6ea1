"""A calibrator refitted in each of a block of bootstrap replicates."""

import copy
from typing import Any, NamedTuple, Protocol, Self

import numpy as np

from calibreport.calibrators.learned import Learned
from calibreport.core.arrays import Counts, FloatArray, IntArray
from calibreport.core.scores import Scores
from calibreport.core.sums import row_weights


class Refittable(Protocol):
    """What a refitter needs of a fitted calibrator."""

    def learn(self, scores: Scores, outcome: IntArray, weights: FloatArray | None = None) -> Self: ...

    def recalibrate(self, scores: Scores) -> Scores: ...

    def parameters(self) -> list[Learned]: ...


class CalibrationRows(NamedTuple):
    """What a calibrator learned from. `units` gives each row's column in a block of counts."""

    scores: Scores
    outcome: IntArray
    units: IntArray
    weights: FloatArray | None = None


class Refitter:
    """Refits one replicate at a time, which suits any calibrator. Subclasses do a whole block at once.

    `fit` returns one entry a replicate, which only the other methods read. A replicate that drew one class alone
    has no fit, and gives NaN.
    """

    def __init__(self, fitted: Refittable, rows: CalibrationRows) -> None:
        order = np.argsort(rows.scores.values, kind="stable") if rows.scores.of_one_event else slice(None)
        self.fitted = fitted
        self.scores = rows.scores.take(order)
        self.outcome = rows.outcome[order]
        self.units = rows.units[order]
        self._weights = None if rows.weights is None else rows.weights[order]

    def weights(self, counts: Counts) -> FloatArray:
        """Each row's weight in each replicate, shaped (replicates, rows)."""
        return row_weights(counts, self.units, self._weights)

    @property
    def sample_weights(self) -> FloatArray:
        return np.ones(len(self.outcome)) if self._weights is None else self._weights

    def has_two_classes(self, weights: FloatArray) -> bool:
        drawn = weights > 0
        return bool((drawn & (self.outcome != self.outcome[drawn.argmax()])).any())

    def fit_one(self, weights: FloatArray) -> Refittable | None:
        """The calibrator fitted to one replicate, if that drew two classes."""
        if not self.has_two_classes(weights):
            return None
        return copy.copy(self.fitted).learn(self.scores, self.outcome, weights)

    def fit(self, counts: Counts) -> Any:
        return [self.fit_one(weights) for weights in np.ascontiguousarray(self.weights(counts))]

    def parameters(self, fits: Any) -> FloatArray:
        """The tabulated values of each fit, shaped (replicates, parameters)."""
        missing = [np.nan] * len(self.fitted.parameters())
        return np.array([missing if fit is None else [learned.value for learned in fit.parameters()] for fit in fits])

    def recalibrate(self, fit: Any, scores: Scores) -> Scores | None:
        """New scores under one replicate's fit."""
        return None if fit is None else fit.recalibrate(scores)

    def losses(self, fits: Any, scores: Scores, outcome: IntArray) -> FloatArray:
        """Each new row's log loss and squared error under each fit, shaped (2, replicates, rows)."""
        losses = np.full((2, len(fits), len(scores)), np.nan)
        for replicate, fit in enumerate(fits):
            calibrated = self.recalibrate(fit, scores)
            if calibrated is not None:
                losses[:, replicate] = calibrated.log_losses(outcome), calibrated.squared_errors(outcome)
        return losses
