"""Estimates from several centres or subgroups: whether they differ, and their random-effects summary."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import chdtrc, stdtrit

from calibreport.core.arrays import FloatArray


class Summary(NamedTuple):
    """A random-effects mean with its interval, and how far the centres spread around it."""

    estimate: float
    lower: float
    upper: float
    tau: float
    """The standard deviation of the centres' true values."""
    prediction_lower: float
    prediction_upper: float
    """Where a new centre's true value may lie."""


class Heterogeneity(NamedTuple):
    q: float
    df: int
    p: float
    i_squared: float


def heterogeneity(effects: FloatArray, errors: FloatArray, left_out: bool = False) -> Heterogeneity:
    """Cochran's Q test, and the share of the variation that exceeds chance (Higgins and Thompson 2002).

    With `left_out`, each effect is the distance of one centre from a fit to all the others. That is its distance from
    the common mean divided by the others' share of the weight, so it is multiplied by that share again.
    """
    weights = errors**-2.0
    residuals = effects - weights @ effects / weights.sum()
    if left_out:
        residuals = residuals * (1 - weights / weights.sum())
        residuals -= weights @ residuals / weights.sum()
    q = float(weights @ residuals**2)
    df = len(effects) - 1
    return Heterogeneity(q, df, float(chdtrc(df, q)), 1 - df / max(q, df))


def _reml(effects: FloatArray, variances: FloatArray) -> float:
    """The standard deviation of the true effects, by restricted maximum likelihood."""

    def deviance(tau: float) -> float:
        weights = 1 / (variances + tau**2)
        residuals = effects - weights @ effects / weights.sum()
        return float(-np.log(weights).sum() + np.log(weights.sum()) + weights @ residuals**2)

    # The likelihood can have a second peak at zero, so search a grid before refining.
    grid = np.linspace(0, 2 * np.ptp(effects) + 1e-12, 201)
    best = int(np.argmin([deviance(tau) for tau in grid]))
    bounds = grid[max(best - 1, 0)], grid[min(best + 1, 200)]
    tau = float(minimize_scalar(deviance, bounds=bounds, method="bounded", options={"xatol": 1e-12}).x)
    return tau if deviance(tau) < deviance(0) else 0.0


def random_effects(effects: FloatArray, errors: FloatArray, level: float) -> Summary:
    """The summary by REML, with a Hartung-Knapp interval that is at least as wide as the usual t interval.

    The prediction interval has k - 2 degrees of freedom, so it needs three centres.
    """
    count = len(effects)
    tau = _reml(effects, errors**2)
    weights = 1 / (errors**2 + tau**2)
    mean = float(weights @ effects / weights.sum())
    variance = max(weights @ (effects - mean) ** 2 / (count - 1), 1) / weights.sum()
    half = stdtrit(count - 1, (1 + level) / 2) * np.sqrt(variance)
    reach = stdtrit(count - 2, (1 + level) / 2) * np.sqrt(variance + tau**2)
    return Summary(mean, mean - half, mean + half, tau, mean - reach, mean + reach)
