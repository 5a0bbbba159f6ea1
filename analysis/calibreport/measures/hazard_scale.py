"""Calibration on the scale of the log cumulative hazard, x = ln(-ln(1 - risk)).

A replicate is the estimate plus its rows' influence, so nothing is fitted again.
"""

from functools import cached_property

import numpy as np
from scipy.optimize import least_squares

from calibreport.core.arrays import FloatArray
from calibreport.core.splines import knots_of, spline_columns
from calibreport.core.sums import Runs, Weights
from calibreport.core.survival.cox import Cox, RiskSets
from calibreport.core.survival.follow_up import COMPETING, EVENT, FollowUp

Linearised = tuple[float, FloatArray]
"""An estimate, and each row's influence on it."""
_WIDEST = 1000
"""A least-squares coefficient beyond this is on its way to infinity."""


def _least_squares(design: FloatArray, offset: FloatArray, y: FloatArray) -> Linearised:
    """The last coefficient of the least-squares fit of y on a complementary log-log link."""

    def hazard_at(coefficients: FloatArray) -> FloatArray:
        return np.exp((offset + design @ coefficients).clip(-600, 6))

    def residuals(coefficients: FloatArray) -> FloatArray:
        return -np.expm1(-hazard_at(coefficients)) - y

    def jacobian(coefficients: FloatArray) -> FloatArray:
        hazard = hazard_at(coefficients)
        return design * (hazard * np.exp(-hazard))[:, None]

    def influences(coefficients: FloatArray) -> FloatArray:
        """Each row's share of a Newton step. NaN where the loss is not convex."""
        hazard = hazard_at(coefficients)
        residual = -np.expm1(-hazard) - y
        slope = hazard * np.exp(-hazard)
        curvature = (design.T * (slope * (slope + residual * (1 - hazard)))) @ design
        convex = np.linalg.eigvalsh(curvature)[0] > 1e-9
        inverse = np.linalg.inv(curvature) if convex else np.full(curvature.shape, np.nan)
        return -(design * (residual * slope)[:, None]) @ inverse

    solution = least_squares(residuals, np.zeros(design.shape[1]), jacobian, ftol=1e-10).x
    # Newton's steps polish the solution. One that is long, or NaN, shows that there is no finite optimum.
    for _ in range(3):
        step = influences(solution).sum(axis=0)
        is_short = np.abs(step).max() < 0.1
        if not is_short or np.abs(solution).max() > _WIDEST:
            return np.nan, np.zeros(len(y))
        solution = solution + step
    return float(solution[-1]), np.nan_to_num(influences(solution)[:, -1])


class HazardScale:
    """The regressions of a sample's outcomes on its log cumulative hazards."""

    def __init__(self, logit: FloatArray, occurred: FloatArray, follow_up: FollowUp) -> None:
        self._occurred = occurred
        self._follow_up = follow_up
        self._hazard = np.logaddexp(0, logit).clip(1e-300)
        self._x = np.log(self._hazard)
        self._varies = np.ptp(self._x) > 1e-9 and 0 < occurred.mean() < 1
        self._takes_cox = self._varies and not (follow_up.states == COMPETING).any()

    @cached_property
    def _sets(self) -> RiskSets:
        return RiskSets(self._follow_up.time, self._follow_up.states == EVENT)

    def _cox(self, design: FloatArray) -> Cox | None:
        """A Cox model of the follow-up, if one applies and has a finite, single optimum."""
        if not self._takes_cox:
            return None
        fit = Cox.at_zero(self._sets, design).maximum()
        if fit and not fit.unbounded.any() and np.linalg.eigvalsh(fit.information())[0] > 1e-7:
            return fit
        return None

    @cached_property
    def _fits(self) -> list[Linearised]:
        x, y = self._x, self._occurred
        ones = np.ones((len(x), 1))
        intercept = slope = cox = (np.nan, np.zeros(len(x)))
        if 0 < y.mean() < 1:
            intercept = _least_squares(ones, x, y)
        if self._varies:
            excess, influence = _least_squares(np.column_stack([ones, x - x.mean()]), x, y)
            slope = 1 + excess, influence
        if fit := self._cox(x[:, None]):
            cox = float(fit.estimate[0]), fit.influence()[:, 0]
        return [intercept, slope, cox]

    @cached_property
    def influence(self) -> Runs:
        columns = np.column_stack([influence for _, influence in self._fits])
        return Runs(columns - columns.mean(axis=0))

    def under(self, weights: Weights) -> FloatArray:
        """The least-squares intercept and slope, and Cox's slope, shaped (3, replicates)."""
        return np.asarray((weights.sums(self.influence)[0] + [estimate for estimate, _ in self._fits]).T)

    def cox_ici(self) -> float:
        """The mean distance of the risks from those of a Cox model on a spline of x, with three knots."""
        design = spline_columns(self._x, knots_of(self._x, 3))
        fit = self._cox(design)
        if not fit:
            return np.nan
        hazard = fit.hazards(fit.centre).sum() * np.exp(((design - fit.centre) @ fit.estimate).clip(max=300))
        return float(np.abs(np.exp(-hazard) - np.exp(-self._hazard)).mean())
