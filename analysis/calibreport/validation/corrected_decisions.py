"""The decision curve of two classes after optimism correction, and its band."""

from typing import Any

import numpy as np

from calibreport.core.arrays import FloatArray, mean_of_existing
from calibreport.core.sums import once_each
from calibreport.inference.corrected import corrected_gains
from calibreport.measures.curves import DECISION_THRESHOLDS, decision_curve
from calibreport.results import CORRECTED, OUT_OF_BAG, Arm
from calibreport.results.findings import Findings, keys_of
from calibreport.tasks.binary import EventTarget
from calibreport.validation.thresholds import gain_if_unlucky


def gains_of(target: EventTarget[Any]) -> FloatArray:
    """The net benefit at each threshold, and below it the gain over treating everyone."""
    curve = decision_curve(target.sample)
    return np.array([curve["net_benefit"], np.subtract(curve["net_benefit"], curve["treat_all"])])


def add_corrected_decisions(
    found: Findings, arm: Arm, target: EventTarget[Any], by_sample: FloatArray, level: float | None
) -> None:
    """`by_sample` holds each bootstrap model's gains: in its sample, in the rows left out, and in all the rows.

    With a `level`, the corrected curve gets a band.
    """
    curve, (own, left_out, original) = decision_curve(target.sample), by_sample.swapaxes(0, 1)
    optimism = (own - original).mean(axis=0)
    corrected = gains_of(target) - optimism
    found.add_curve(keys_of(arm, CORRECTED), "decision", curve | {"net_benefit": corrected[0]})
    found.add_curve(keys_of(arm, OUT_OF_BAG), "decision", curve | {"net_benefit": mean_of_existing(left_out[:, 0])})
    if level:
        cuts, odds = target.cuts(DECISION_THRESHOLDS), DECISION_THRESHOLDS / (1 - DECISION_THRESHOLDS)
        cells = cuts.confusions(cuts.sums(once_each(target.sample.units)))
        unlucky = gain_if_unlucky(cells, odds, target.sample, level)
        lower, upper, least = corrected_gains(corrected, own, original, unlucky, level)
        series = {"threshold": DECISION_THRESHOLDS, "lower": lower, "upper": upper, "least_gain": least}
        found.add_curve(keys_of(arm, CORRECTED), "decision_band", series)
