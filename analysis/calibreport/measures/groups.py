"""Sums within groups of predicted probability, for the calibration errors."""

import numpy as np

from calibreport.core.arrays import FloatArray, ratio, run_starts
from calibreport.core.binning import Bins
from calibreport.core.sums import Runs, Weights


class Groups:
    """The occupied groups of `risk`. Rows should be sorted so that each group is one or two runs."""

    def __init__(self, risk: FloatArray, occurred: FloatArray, bins: Bins, rows: FloatArray | None = None) -> None:
        cuts = bins.cuts(risk, rows)
        labels = np.searchsorted(cuts, risk)
        self.starts = run_starts(labels)
        occupied = np.unique(labels[self.starts])
        lowest, highest = (0, 1) if bins.kind == "width" else (risk.min(), risk.max())
        edges = np.concatenate([[lowest], cuts, [highest]])
        self.lower, self.upper = edges[occupied], edges[occupied + 1]
        self._merge = (labels[self.starts, None] == occupied).astype(float)
        self.runs = Runs(np.column_stack([np.ones(len(risk)), occurred, risk]), self.starts)

    def sums(self, weights: Weights) -> FloatArray:
        """Rows, observed events and expected events, shaped (3, replicates, groups)."""
        return weights.sums(self.runs).T @ self._merge

    def errors(self, outcomes: FloatArray, weights: FloatArray | None) -> FloatArray:
        """The ECE for each row of other `outcomes`, where each group is one run."""
        risk = self.runs.columns[:, 2]
        if weights is not None:
            relative = weights / weights.mean()
            outcomes = outcomes * relative
            risk = risk * relative
        gaps = np.add.reduceat(outcomes, self.starts, axis=1) - np.add.reduceat(risk, self.starts)
        return np.abs(gaps).sum(axis=1) / len(risk)


def deviations(sums: FloatArray) -> FloatArray:
    """Each group's observed minus expected events, over all rows. Their absolute sum is the ECE."""
    size, observed, expected = sums
    return ratio(observed - expected, size.sum(axis=1, keepdims=True))
