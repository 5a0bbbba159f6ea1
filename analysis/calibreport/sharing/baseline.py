"""A Cox model's baseline in a few round steps that give the same risks.

Each step of Breslow's estimate is one over the sum of exp(linear predictor) in a risk set, so the reciprocals of two
neighbouring steps differ by exactly one person's. The steps that are stored are fitted to the risks, and are those of
no risk set.
"""

import numpy as np
from scipy.optimize import least_squares
from scipy.special import expit

from calibreport.core.arrays import FloatArray
from calibreport.results.equations import Hazards

TOLERANCE = 0.0003
"""How far a risk may move. It leaves a calibrator room to magnify that."""

_COUNTS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32)
"""The numbers of steps that are tried, in turn."""
_HAZARDS = (1e-3, 100)
"""The cumulative hazards between which made-up rows are tried. Beyond them, a cause is absent or certain."""


def _rounded(steps: FloatArray, digits: int) -> FloatArray:
    return np.array([[float(f"{step:.{digits}g}") for step in cause] for cause in steps])


def _risks(steps: FloatArray, sums: FloatArray) -> FloatArray:
    """The risks of rows with the log hazard ratios `sums`. Both arrays have the event first, then the competing one."""
    hazards = Hazards(event=steps[0].tolist(), competing=steps[1].tolist())
    return np.asarray(expit(hazards.logits(*sums)))


def _trial_rows(steps: FloatArray, sums: FloatArray) -> FloatArray:
    """A grid that reaches beyond the study's rows, some of those rows, and the most extreme of them."""
    bounds = np.log(np.outer(1 / steps.sum(axis=1), _HAZARDS))
    axes = []
    for of_cause, (lowest, highest) in zip(sums, bounds, strict=True):
        first, last = np.clip([of_cause.min() - 1, of_cause.max() + 1], lowest, highest)
        axes.append(np.linspace(first, last, 15))
    extremes = np.argsort([*sums, sums.min(axis=0)], axis=1)[:, -20:].ravel()
    some = sums[:, :: max(sums.shape[1] // 200, 1)]
    return np.hstack([np.reshape(np.meshgrid(*axes), (2, -1)), sums[:, extremes], some])


def _fitted(steps: FloatArray, count: int, sums: FloatArray, wanted: FloatArray) -> FloatArray:
    """`count` steps for each cause, fitted to give the `wanted` risks.

    The search starts from the true steps, merged. The early ones are shorter, since high risks end early.
    """
    cumulative = np.pad(np.cumsum(steps, axis=1), ((0, 0), (1, 0)))
    totals = cumulative[:, -1:]
    length = (cumulative / totals).sum(axis=0)
    ends = length[-1] * np.linspace(0, 1, count + 1) ** 2
    merged = np.diff([np.interp(ends, length, cause) for cause in cumulative], axis=1)
    start = np.log(merged + 0.01 * totals / count**2)

    def errors(logs: FloatArray) -> FloatArray:
        return _risks(np.exp(logs.reshape(2, count)), sums) - wanted

    bounds = np.repeat(np.log(totals * [1e-7, 3]), count, axis=0).T
    optimum = least_squares(errors, start.ravel(), bounds=bounds, max_nfev=40)
    return np.asarray(np.exp(optimum.x.reshape(2, count)))


def _with_competing(steps: FloatArray, sums: FloatArray) -> FloatArray:
    """The fewest steps and digits that keep every risk within the tolerance, or else the nearest that were tried."""
    trial = _trial_rows(steps, sums)
    wanted = _risks(steps, trial)
    best, least_error = steps, np.inf
    for count in _COUNTS:
        fitted = _fitted(steps, count, trial, wanted)
        for candidate in (_rounded(fitted, 3), _rounded(fitted, 4)):
            error = np.abs(_risks(candidate, trial) - wanted).max()
            if error < TOLERANCE:
                return candidate
            if error < least_error:
                best, least_error = candidate, error
    return best


def shareable(hazards: Hazards, sums: FloatArray, several_horizons: bool) -> Hazards:
    """The baseline in steps that isolate nobody. `sums` are the study's rows' log hazard ratios of the two causes."""
    if not any(hazards.competing):
        # One sum over all events isolates nobody. The difference between two horizons' sums can.
        total = float(f"{sum(hazards.event):.4g}") if several_horizons else sum(hazards.event)
        return hazards.model_copy(update={"event": [total], "competing": [0.0] if hazards.competing else []})
    event, competing = _with_competing(np.array([hazards.event, hazards.competing]), sums).tolist()
    return hazards.model_copy(update={"event": event, "competing": competing})
