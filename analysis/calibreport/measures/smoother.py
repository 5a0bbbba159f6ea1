"""Lowess of outcome on risk (span 2/3, no robustness iterations), as R's `lowess` computes it.

R fits a local line only at anchors about 1% of the range apart and joins them with straight lines. Replicates keep
the full sample's anchors and bandwidths, which makes each local fit a ratio of weighted sums.
"""

from functools import cached_property

import numpy as np

from calibreport.core.arrays import FloatArray, ratio
from calibreport.core.quadrature import Quadrature
from calibreport.core.quantiles import quantiles
from calibreport.core.sums import Weights

SPAN = 2 / 3
_TILE = 256


def _anchors(x: FloatArray) -> FloatArray:
    step = 0.01 * (x[-1] - x[0])
    anchors = [x[0]]
    while anchors[-1] < x[-1]:
        following, beyond = x.searchsorted([anchors[-1], anchors[-1] + step], side="right")
        anchors.append(x[max(following, beyond - 1)])
    return np.array(anchors)


def _rows_in_span(total: float) -> float:
    """R rounds the span's rows down. Between whole totals, we interpolate."""
    whole = np.floor(total) + np.arange(2)
    return float(np.interp(total, whole, np.minimum(whole, np.maximum(2, np.floor(SPAN * whole + 1e-7)))))


def _bandwidths(x: FloatArray, anchors: FloatArray, rows: FloatArray) -> FloatArray:
    """The half-width of the narrowest window round each anchor that holds the span's share of `rows`."""
    size = _rows_in_span(rows.sum())
    if (rows != 1).any():
        share = (size - 1) / max(rows.sum() - 1, 1)
        return np.array([quantiles(np.abs(x - anchor), [share], rows)[0] for anchor in anchors])
    size = int(size)
    low, high = x[: len(x) - size + 1], x[size - 1 :]
    # Each window runs from `low` to `high`. The narrowest is one of the two whose middles flank the anchor.
    nearest = np.clip(np.searchsorted(low + high, 2 * anchors) - np.array([[0], [1]]), 0, len(low) - 1)
    return np.maximum(anchors - low[nearest], high[nearest] - anchors).min(axis=0)


class Smoother:
    """The smoothed calibration curve of sorted risks `x`, each of which stands for some `rows`, at `anchors`."""

    def __init__(self, x: FloatArray, y: FloatArray, rows: FloatArray) -> None:
        self._x = x
        self._y = y
        self._rows = rows
        self.anchors = _anchors(x)
        self._bandwidths = _bandwidths(x, self.anchors, rows)

    def _kernels(self, x: FloatArray) -> FloatArray:
        """Four columns for each anchor: the tricube weight times 1, d and d squared, and the interpolation weight.

        d is a row's distance from the anchor. The columns of one kind lie together.
        """
        kernels = np.zeros((4, len(self.anchors), len(x)))
        weight, first, second, share = kernels
        distance = x - self.anchors[:, None]
        scaled = np.abs(distance) / np.maximum(self._bandwidths, 1e-300)[:, None]
        scaled[scaled > 0.999] = 1
        scaled[scaled <= 0.001] = 0
        tricube = 1 - scaled * scaled * scaled
        np.multiply(tricube * tricube, tricube, out=weight)
        np.multiply(weight, distance, out=first)
        np.multiply(first, distance, out=second)
        position = np.interp(x, self.anchors, np.arange(len(self.anchors)))
        rows = np.arange(len(x))
        below = position.astype(int)
        share[np.minimum(below + 1, len(self.anchors) - 1), rows] = position - below
        share[below, rows] = 1 - (position - below)
        return kernels.reshape(-1, len(x)).T

    @property
    def _least_variance(self) -> float:
        """The variance of the risks in a window, at or below which the local fit is level, as in R."""
        return (0.001 * (self._x[-1] - self._x[0])) ** 2

    def _solve(self, all_rows: FloatArray, events: FloatArray) -> tuple[FloatArray, FloatArray]:
        """The local lines' values and the anchors' shares, from the kernels' sums over all rows and over the events."""
        total, first, second, shares = np.split(all_rows, 4, axis=1)
        observed, moment = np.split(events, 2, axis=1)
        with np.errstate(invalid="ignore", divide="ignore"):
            scale = np.where(total > 1e-9 * shares.sum(axis=1, keepdims=True) / len(self._x), 1 / total, np.nan)
            centre = first * scale
            level = observed * scale
            variance = second * scale - centre * centre
            sloped = variance > self._least_variance
            slope = np.where(sloped, (moment * scale - centre * level) / variance, 0)
        return level - slope * centre, ratio(shares, shares.sum(axis=1, keepdims=True))

    @cached_property
    def _quadrature(self) -> Quadrature:
        x = self._x
        # Where risks crowd together the bandwidths are short, so panels also break at quantiles and after long ties.
        breaks = x[np.linspace(0, len(x) - 1, 33).astype(int)]
        left, right = x.searchsorted(breaks), x.searchsorted(breaks, side="right")
        starts = np.unique(np.concatenate([x.searchsorted(self.anchors), left, right[right - left > 1]]))
        return Quadrature(x, starts[starts < len(x)], 3, np.column_stack([np.ones(len(x)), self._y]))

    @cached_property
    def _node_kernels(self) -> FloatArray:
        return self._kernels(self._quadrature.nodes)

    def fit(self, weights: FloatArray) -> tuple[FloatArray, FloatArray]:
        """The curve at the anchors, and the share of rows that each anchor stands for, in each replicate."""
        if len(weights) > 1:
            kernels = self._node_kernels
            all_rows, events = self._quadrature.masses(Weights(weights))
            return self._solve(all_rows @ kernels, events @ kernels[:, : 2 * len(self.anchors)])
        return self._unweighted if (weights == 1).all() else self._fit_rows(weights)

    @cached_property
    def _unweighted(self) -> tuple[FloatArray, FloatArray]:
        return self._fit_rows(np.ones((1, len(self._x))))

    def _fit_rows(self, weights: FloatArray) -> tuple[FloatArray, FloatArray]:
        """The fit of a single replicate, summed exactly over the rows."""
        width = 2 * len(self.anchors)
        both = np.vstack([weights, weights * self._y])
        sums = np.zeros((2, 2 * width))
        for start in range(0, len(self._x), _TILE):
            sums += both[:, start : start + _TILE] @ self._kernels(self._x[start : start + _TILE])
        return self._solve(sums[:1], sums[1:, :width])

    def effective_rows(self) -> FloatArray:
        """The number of rows whose plain mean would be as precise as the curve, at each anchor."""
        (masses,) = self._masses(self._rows[None])
        (squares,) = self._masses(self._rows[None] ** 2)
        weight, first, second, _ = np.split(self._node_kernels, 4, axis=1)
        total = masses @ weight
        centre = masses @ first / total
        variance = masses @ second / total - centre**2
        tilt = centre / np.where(variance > self._least_variance, variance, np.inf)
        influence = (weight - tilt * (first - centre * weight)) / total
        return 1 / np.clip(squares @ influence**2, 1 / len(self._x), 1)

    def _masses(self, weights: FloatArray) -> FloatArray:
        return self._quadrature.masses(Weights(weights))[0]

    def fit_outcomes(self, outcomes: FloatArray) -> FloatArray:
        """The curve at the anchors for each row of other `outcomes`, under the sample's own weights."""
        kernels = self._node_kernels
        events = self._masses(outcomes * self._rows) @ kernels[:, : 2 * len(self.anchors)]
        return self._solve(self._masses(self._rows[None]) @ kernels, events)[0]
