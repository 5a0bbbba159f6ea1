"""The random-effects summary of a leave-one-centre-out validation."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy.special import expit, logit

from calibreport.core.arrays import FloatArray
from calibreport.inference.meta import random_effects
from calibreport.pipeline.limits import MOST_UNDEFINED, Draws

MEASURES = ("log_loss", "brier", "auc", "oe_ratio", "calibration_intercept", "calibration_slope", "accuracy")
PAIRED_MEASURES = ("log_loss", "brier")
Transform = Callable[[FloatArray], FloatArray]
_LOG, _LOGIT = (np.log, np.exp), (logit, expit)
_SCALES: dict[str, tuple[Transform, Transform]] = {
    "auc": _LOGIT,
    "accuracy": _LOGIT,
    "oe_ratio": _LOG,
    "log_loss": _LOG,
    "brier": _LOG,
}
"""Scales on which centres' values are nearer to normal (Snell et al. 2018, for the AUC and O:E)."""


def summarise(centres: Sequence[Draws], level: float, paired: bool) -> tuple[dict[str, Any], dict[str, float]]:
    """The fields of the summary's row, and its heterogeneity. Standard errors are the replicates' spread."""
    forward, back = (np.asarray, np.asarray) if paired else _SCALES.get(centres[0].measure.name, (np.asarray,) * 2)
    effects, errors = [], []
    with np.errstate(all="ignore"):
        for draws in centres:
            effect, replicates = forward(np.array(draws.estimate)), forward(draws.bootstrap)
            replicates = replicates[np.isfinite(replicates)]
            enough = len(replicates) >= (1 - MOST_UNDEFINED) * len(draws.bootstrap)
            if np.isfinite(effect) and enough and replicates.std() > 0:
                effects.append(effect)
                errors.append(replicates.std(ddof=1))
    if len(effects) < 2:
        return {"estimate": None, "note": "Not estimable: fewer than two centres had an estimate."}, {}
    summary = random_effects(np.array(effects), np.array(errors), level)
    with np.errstate(over="ignore"):
        estimate, lower, upper, _, first, last = back(np.array(summary)).tolist()
    note = (
        f"From the {len(effects)} of {len(centres)} centres in which it had a finite standard error."
        if len(effects) < len(centres)
        else ""
    )
    row = {"estimate": estimate, "lower": lower, "upper": upper, "interval": "hartung_knapp", "note": note}
    return row, {"tau": summary.tau, "prediction_lower": first, "prediction_upper": last, "centres": len(effects)}
