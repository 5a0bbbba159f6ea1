"""Lowess of outcome on risk (span 2/3, no robustness iterations), as R's `lowess` computes it.

R fits a local line only at anchors about 1% of the range apart and joins them with straight lines. Replicates keep
the full sample's anchors and bandwidths, which makes each local fit a ratio of weighted sums.
"""

from functools import cached_property

import numpy as np

from calibreport.core.arrays import FloatArray, ratio
from calibreport.core.quadrature import Quadrature

SPAN = 2 / 3
_TILE = 2048


def _anchors(x: FloatArray) -> FloatArray:
    step = 0.01 * (x[-1] - x[0])
    anchors = [x[0]]
    while anchors[-1] < x[-1]:
        following, beyond = x.searchsorted([anchors[-1], anchors[-1] + step], side="right")
        anchors.append(x[max(following, beyond - 1)])
    return np.array(anchors)


def _bandwidths(x: FloatArray, anchors: FloatArray) -> FloatArray:
    """The half-width of the narrowest window round each anchor that holds the span's share of rows."""
    size = min(len(x), max(2, int(SPAN * len(x) + 1e-7)))
    low, high = x[: len(x) - size + 1], x[size - 1 :]
    nearest = np.clip(np.searchsorted(low + high, 2 * anchors) - np.array([[0], [1]]), 0, len(low) - 1)
    return np.maximum(anchors - low[nearest], high[nearest] - anchors).min(axis=0)


class Smoother:
    """The smoothed calibration curve of sorted risks `x`, at `anchors`."""

    def __init__(self, x: FloatArray, y: FloatArray) -> None:
        self._x, self._y = x, y
        self.anchors = _anchors(x)
        self._bandwidths = _bandwidths(x, self.anchors)

    def _kernels(self, x: FloatArray) -> FloatArray:
        """Side by side for each anchor: the tricube weight times 1, d and d squared, then the interpolation weight."""
        distance = x[:, None] - self.anchors
        scaled = np.abs(distance) / np.maximum(self._bandwidths, 1e-300)
        inside = np.minimum(scaled, 1)
        tricube = 1 - inside * inside * inside
        weight = tricube * tricube * tricube
        weight[scaled <= 0.001] = 1
        weight[scaled > 0.999] = 0
        position = np.interp(x, self.anchors, np.arange(len(self.anchors)))
        share = np.maximum(1 - np.abs(position[:, None] - np.arange(len(self.anchors))), 0)
        return np.hstack([weight, weight * distance, weight * distance * distance, share])

    def _solve(self, all_rows: FloatArray, events: FloatArray) -> tuple[FloatArray, FloatArray]:
        total, first, second, shares = np.split(all_rows, 4, axis=1)
        observed, moment = np.split(events, 2, axis=1)
        with np.errstate(invalid="ignore", divide="ignore"):
            scale = np.where(total > 1e-9, 1 / total, np.nan)
            centre, level = first * scale, observed * scale
            variance = second * scale - centre * centre
            sloped = variance > (0.001 * (self._x[-1] - self._x[0])) ** 2
            slope = np.where(sloped, (moment * scale - centre * level) / variance, 0)
        return level - slope * centre, ratio(shares, shares.sum(axis=1, keepdims=True))

    @cached_property
    def _quadrature(self) -> tuple[Quadrature, FloatArray]:
        x = self._x
        # Where risks crowd together the bandwidths are short, so panels also break at quantiles and after long ties.
        quantiles = x[np.linspace(0, len(x) - 1, 33).astype(int)]
        left, right = x.searchsorted(quantiles), x.searchsorted(quantiles, side="right")
        starts = np.unique(np.concatenate([x.searchsorted(self.anchors), left, right[right - left > 1]]))
        quadrature = Quadrature(x, starts[starts < len(x)], 3, np.column_stack([np.ones(len(x)), self._y]))
        return quadrature, self._kernels(quadrature.nodes)

    def fit(self, weights: FloatArray) -> tuple[FloatArray, FloatArray]:
        """For each replicate, the curve at the anchors and the share of rows that each anchor stands for."""
        width = 2 * len(self.anchors)
        if len(weights) > 1:
            quadrature, kernels = self._quadrature
            all_rows, events = quadrature.masses(weights)
            return self._solve(all_rows @ kernels, events @ kernels[:, :width])
        both = np.vstack([weights, weights * self._y])
        sums = np.zeros((2, 2 * width))
        for start in range(0, len(self._x), _TILE):
            sums += both[:, start : start + _TILE] @ self._kernels(self._x[start : start + _TILE])
        return self._solve(sums[:1], sums[1:, :width])

    def fit_outcomes(self, outcomes: FloatArray) -> FloatArray:
        """The curve at the anchors for each row of other `outcomes`, with every weight one."""
        quadrature, kernels = self._quadrature
        all_rows = quadrature.masses(np.ones((1, len(self._x))))[0] @ kernels
        return self._solve(all_rows, quadrature.masses(outcomes)[0] @ kernels[:, : 2 * len(self.anchors)])[0]
