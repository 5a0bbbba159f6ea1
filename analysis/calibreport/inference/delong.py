"""DeLong's test of two AUCs on the same independent rows (DeLong et al. 1988), by ranks."""

import numpy as np
from scipy.special import ndtr
from scipy.stats import rankdata

from calibreport.core.arrays import FloatArray, IntArray


def placements(scores: FloatArray, outcome: IntArray) -> list[FloatArray]:
    """Each row's share of the other class that it outscores, ties counting half: the non-events', then the events'."""
    ranks = rankdata(scores)
    return [(ranks[outcome == k] - rankdata(scores[outcome == k])) / (outcome != k).sum() for k in (0, 1)]


def delong_p_value(first: list[FloatArray], second: list[FloatArray]) -> float:
    """The two-sided p-value, from two models' `placements`. NaN where the difference has no variance."""
    others = first[0] - second[0]
    events = first[1] - second[1]
    if min(len(others), len(events)) < 2:
        return np.nan
    variance = others.var(ddof=1) / len(others) + events.var(ddof=1) / len(events)
    return float(2 * ndtr(-abs(events.mean()) / np.sqrt(variance))) if variance > 0 else np.nan
