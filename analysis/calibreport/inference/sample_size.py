"""Riley's criteria for the rows that it takes to develop a model (2020) and to validate one (2021)."""

import math
from collections.abc import Mapping

import numpy as np
from scipy.special import expit, logit, ndtri, xlogy

from calibreport.core.arrays import FloatArray

DEFAULT_SHARE = 0.15
"""The share of the largest R² that is assumed, where nothing better is anticipated."""
WIDTHS = {"oe_ratio": 0.2, "calibration_slope": 0.2, "auc": 0.1}
"""The default widths of the 95% intervals that a validation aims for."""
_Z = 1.96
_SHRINKAGE = 0.9
_MARGIN = 0.05


def _entropy(rate: float) -> float:
    return -float(xlogy(rate, rate) + xlogy(1 - rate, 1 - rate))


def largest_r2(rate: float) -> float:
    """The Cox-Snell R² of a perfect model, at this event rate."""
    return 1 - math.exp(-2 * _entropy(rate))


def r2_of_auc(auc: float, rate: float) -> float:
    """The Cox-Snell R² that an AUC implies, for scores that are normal with one variance in both classes."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(120)
    gap = math.sqrt(2) * ndtri(auc)
    others, events = (logit(rate) + gap * (nodes + mean) - gap**2 / 2 for mean in (0, gap))
    loss = weights @ (rate * np.logaddexp(0, -events) + (1 - rate) * np.logaddexp(0, others)) / weights.sum()
    return 1 - math.exp(-2 * (_entropy(rate) - loss))


def for_development(parameters: int, rate: float, r2: float) -> dict[str, int]:
    """The rows that each criterion asks for, to develop a model with this many parameters."""

    def shrinking_to(factor: float) -> float:
        return parameters / ((factor - 1) * math.log(1 - r2 / factor))

    return {
        "shrinkage": math.ceil(shrinking_to(_SHRINKAGE)),
        "r2_optimism": math.ceil(shrinking_to(r2 / (r2 + _MARGIN * largest_r2(rate)))),
        "overall_risk": math.ceil((_Z / _MARGIN) ** 2 * rate * (1 - rate)),
    }


def for_validation(
    rate: float, auc: float | None, logits: FloatArray | None, widths: Mapping[str, float]
) -> dict[str, int | None]:
    """The rows that each measure needs for an interval of the wanted width.

    A criterion whose input is unknown, or that no size would meet, is None.
    """
    sizes: dict[str, float] = dict.fromkeys(WIDTHS, math.nan)
    sizes["oe_ratio"] = (1 - rate) / (rate * (math.asinh(widths["oe_ratio"] / 2) / _Z) ** 2)
    if logits is not None:
        i0, i1, i2 = (float(np.mean(logits**power * expit(logits) * expit(-logits))) for power in range(3))
        if i0 * i2 - i1**2 > 1e-12:
            sizes["calibration_slope"] = i0 / ((widths["calibration_slope"] / 2 / _Z) ** 2 * (i0 * i2 - i1**2))
    if auc is not None and 0 < auc < 1:
        # Newcombe's variance, set to the wanted one, is a quadratic in the size.
        pairs = (1 - auc) / (2 - auc) + auc / (1 + auc)
        scale = auc * (1 - auc) / (rate * (1 - rate))
        wanted_variance = (widths["auc"] / 2 / _Z) ** 2
        sizes["auc"] = max(np.roots([wanted_variance, -scale * pairs / 2, -scale * (1 - pairs)]).real)
    return {name: math.ceil(size) if math.isfinite(size) else None for name, size in sizes.items()}
