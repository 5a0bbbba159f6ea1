"""A calibrator refitted in each of a block of bootstrap replicates."""

import copy
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from calibreport.core.arrays import Counts, FloatArray, IntArray
from calibreport.core.scores import Scores
from calibreport.core.sums import row_weights

if TYPE_CHECKING:
    from calibreport.calibrators.base import Calibrator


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

    def __init__(self, fitted: "Calibrator", rows: CalibrationRows) -> None:
        scores, outcome, units, weights = rows
        order = np.argsort(scores.values, kind="stable") if scores.of_one_event else slice(None)
        self.fitted, self.scores, self.outcome, self.units = fitted, scores.take(order), outcome[order], units[order]
        self.own_weights = None if weights is None else weights[order]

    def weights(self, counts: Counts) -> FloatArray:
        return row_weights(counts, self.units, self.own_weights)

    @property
    def sample_weights(self) -> FloatArray:
        return np.ones(len(self.outcome)) if self.own_weights is None else self.own_weights

    def has_two_classes(self, weights: FloatArray) -> bool:
        drawn = weights > 0
        return bool((drawn & (self.outcome != self.outcome[drawn.argmax()])).any())

    def fit_one(self, weights: FloatArray) -> Any:
        return (
            copy.copy(self.fitted).learn(self.scores, self.outcome, weights) if self.has_two_classes(weights) else None
        )

    def fit(self, counts: Counts) -> Any:
        return [self.fit_one(weights) for weights in np.ascontiguousarray(self.weights(counts))]

    def parameters(self, fits: Any) -> FloatArray:
        """Shaped (replicates, parameters)."""
        missing = [np.nan] * len(self.fitted.parameters())
        return np.array([missing if fit is None else [p.value for p in fit.parameters()] for fit in fits])

    def recalibrate(self, fit: Any, scores: Scores) -> Scores | None:
        """New scores under one replicate's fit."""
        return None if fit is None else fit.recalibrate(scores)

    def losses(self, fits: Any, scores: Scores, outcome: IntArray) -> FloatArray:
        """Each new row's log loss and squared error under each fit, shaped (2, replicates, rows)."""
        losses = np.full((2, len(fits), len(scores)), np.nan)
        for replicate, fit in enumerate(fits):
            if (new := self.recalibrate(fit, scores)) is not None:
                losses[:, replicate] = new.log_losses(outcome), new.squared_errors(outcome)
        return losses
