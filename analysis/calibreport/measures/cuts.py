"""Classification at many thresholds at once, from one pass over a block of counts."""

import numpy as np

from calibreport.core.arrays import Counts, FloatArray
from calibreport.core.sums import Tally
from calibreport.measures.sample import BinarySample, Confusion


class Cuts:
    """Sums the events and non-events in the bands of risk that ascending `thresholds` cut."""

    def __init__(self, sample: BinarySample, thresholds: FloatArray, weights: FloatArray | None = None) -> None:
        weights = sample.weights if weights is None else weights
        cells = 2 * thresholds.searchsorted(sample.risk, side="right") + sample.outcome
        self._tally = Tally(cells, 2 * (len(thresholds) + 1), sample.units, weights)

    def sums(self, counts: Counts, power: int = 1) -> FloatArray:
        """Shaped (replicates, bands, 2), with the events last. The rows' weights are raised to `power`."""
        return np.ascontiguousarray(self._tally.sums(counts, power).T, dtype=float).reshape(len(counts), -1, 2)

    @staticmethod
    def confusions(sums: FloatArray) -> Confusion:
        """From `sums`. Each cell is shaped (replicates, thresholds)."""
        below, above = np.cumsum(sums, axis=1)[:, :-1], np.cumsum(sums[:, ::-1], axis=1)[:, -2::-1]
        return Confusion(above[..., 1], above[..., 0], below[..., 1], below[..., 0])
