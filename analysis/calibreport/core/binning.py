"""Groups of predicted probabilities, for the expected calibration error and histogram binning."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from calibreport.core.arrays import FloatArray, IntArray


@dataclass(frozen=True)
class Bins:
    """Right-closed groups, cut at quantiles or at equal widths. Equal cuts are merged, so ties are never split."""

    count: int = 10
    kind: Literal["quantile", "width"] = "quantile"

    def cuts(self, risk: FloatArray) -> FloatArray:
        """The inner cut points."""
        steps = np.arange(self.count + 1) / self.count
        if self.kind == "width":
            return steps[1:-1]
        cuts = np.unique(np.quantile(risk, steps[1:-1]))
        return cuts[cuts < risk.max()]

    def assign(self, risk: FloatArray) -> IntArray:
        return np.searchsorted(self.cuts(risk), risk, side="left")


CONFIDENCE_BINS = Bins(15, "width")
"""Of the top-label and classwise ECE, as in the deep-learning literature."""
