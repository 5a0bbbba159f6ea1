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
        """Each band's non-events and events, shaped (replicates, bands, 2). The rows' weights are raised to `power`."""
        return np.ascontiguousarray(self._tally.sums(counts, power).T, dtype=float).reshape(len(counts), -1, 2)

    @staticmethod
    def confusions(sums: FloatArray) -> Confusion:
        """The confusion matrices that `sums` give. Each cell is shaped (replicates, thresholds)."""
        below = np.cumsum(sums, axis=1)[:, :-1]
        above = np.cumsum(sums[:, ::-1], axis=1)[:, -2::-1]
        return Confusion(tp=above[..., 1], fp=above[..., 0], fn=below[..., 1], tn=below[..., 0])
