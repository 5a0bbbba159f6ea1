"""Groups of predicted probabilities, for the expected calibration error and histogram binning."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from calibreport.core.arrays import FloatArray, IntArray
from calibreport.core.quantiles import quantiles


@dataclass(frozen=True)
class Bins:
    """Right-closed groups, cut at quantiles or at equal widths. Equal cuts are merged, so ties are never split."""

    count: int = 10
    kind: Literal["quantile", "width"] = "quantile"

    def but(self, count: int | None = None, kind: Literal["quantile", "width"] | None = None) -> "Bins":
        """These bins, with whatever a user has set in its place."""
        return Bins(self.count if count is None else count, kind or self.kind)

    def cuts(self, risk: FloatArray, rows: FloatArray | None = None) -> FloatArray:
        """The inner cut points, where each risk stands for a number of `rows`."""
        steps = np.arange(self.count + 1) / self.count
        if self.kind == "width":
            return steps[1:-1]
        cuts = np.unique(quantiles(risk, steps[1:-1], rows))
        return cuts[cuts < risk.max()]

    def assign(self, risk: FloatArray, rows: FloatArray | None = None) -> IntArray:
        """The bin of each risk."""
        return np.searchsorted(self.cuts(risk, rows), risk, side="left")


CONFIDENCE_BINS = Bins(15, "width")
"""The default of the top-label and classwise ECE, as in the deep-learning literature."""

LEFT_OUT = 0.01
"""The share of highest risks that a plotted distribution may leave out, so that a few do not stretch its axis."""
