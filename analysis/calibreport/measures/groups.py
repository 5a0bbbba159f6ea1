"""Sums within groups of predicted probability, for the calibration errors."""

import numpy as np

from calibreport.core.arrays import FloatArray, ratio, run_starts
from calibreport.core.binning import Bins


class Groups:
    """The occupied groups of `risk`. Rows should be sorted so that each group is one or two runs."""

    def __init__(self, risk: FloatArray, occurred: FloatArray, bins: Bins) -> None:
        labels = bins.assign(risk)
        self.starts = run_starts(labels)
        self.occupied = np.unique(labels[self.starts])
        self._merge = (labels[self.starts, None] == self.occupied).astype(float)
        self._columns = np.column_stack([np.ones(len(risk)), occurred, risk])

    def sums(self, weights: FloatArray) -> FloatArray:
        """Rows, observed events and expected events, shaped (3, replicates, groups)."""
        edges = zip(self.starts, [*self.starts[1:], None], strict=True)
        return np.array([weights[:, start:stop] @ self._columns[start:stop] for start, stop in edges]).T @ self._merge


def deviations(sums: FloatArray) -> FloatArray:
    """Each group's observed minus expected events, over all rows. Their absolute sum is the ECE."""
    size, observed, expected = sums
    return ratio(observed - expected, size.sum(axis=1, keepdims=True))
