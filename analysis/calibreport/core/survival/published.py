"""The risks of a Cox model that was published as coefficients and a baseline survival."""

import numpy as np

from calibreport.core.arrays import FloatArray


def cox_logits(baseline_survival: float, sums: FloatArray) -> FloatArray:
    """The log odds of the risk 1 - S0 ** exp(sum). They stay finite where that risk would round to 0 or 1.

    >>> cox_logits(0.5, np.array([0.0, -1000.0])).round(6).tolist()
    [0.0, -300.366513]
    """
    hazard = (-np.log(baseline_survival) * np.exp(sums.clip(-300, 300))).clip(max=700)
    return np.asarray(np.log(np.expm1(hazard)))
