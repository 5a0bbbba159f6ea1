"""Refits of a temperature that Newton's method on one logit does not cover: several classes, or the ECE objective."""

from collections.abc import Callable
from functools import cached_property
from typing import Protocol

import numpy as np
from numpy.polynomial.chebyshev import chebpts1
from scipy.sparse import csr_array

from calibreport.calibrators.refits import Refittable, Refitter
from calibreport.core.arrays import Counts, FloatArray, IntArray
from calibreport.core.quadrature import lagrange
from calibreport.core.scores import Scores
from calibreport.results.steps import Caveat

_REACH = 0.7
"""How far from the sample's temperature the interpolation holds, in ln T. A position runs from -1 to 1 over it."""
_NODES = chebpts1(12)
"""A row's loss is smooth in ln T: 12 nodes give it to 1e-8 within a factor of two of the sample's temperature."""
_FINE = np.linspace(-1, 1, 2001)


class TemperatureFit(Refittable, Protocol):
    """What these refitters need of a fitted calibrator. `Temperature` explains each member."""

    temperature_: float
    caveat_: Caveat
    bounds: tuple[float, float]

    def row_gradients(self, logits: FloatArray, outcome: IntArray) -> Callable[[float], FloatArray]: ...

    def grouped_residuals(
        self, logits: FloatArray, outcome: IntArray, weights: FloatArray
    ) -> Callable[[float], tuple[IntArray, FloatArray]]: ...


class TemperatureRefitter(Refitter):
    """Refits the temperature of several classes. A fit is a temperature.

    The work on the classes is done once, at a few temperatures, and then interpolated.
    """

    fitted: TemperatureFit

    def _temperatures_at(self, positions: FloatArray | float) -> FloatArray:
        return self.fitted.temperature_ * np.exp(_REACH * positions)

    @cached_property
    def _gradients(self) -> FloatArray:
        gradient = self.fitted.row_gradients(self.scores.logits(), self.outcome)
        return np.column_stack([gradient(temperature) for temperature in self._temperatures_at(_NODES)])

    def fit(self, counts: Counts) -> FloatArray:
        weights = self.weights(counts)
        temperatures = np.empty(len(counts))
        gradient_curves = weights @ self._gradients @ lagrange(_FINE, len(_NODES)).T
        for replicate, curve in enumerate(gradient_curves):
            crosses_zero = curve[0] > 1e-9 and curve[-1] < 0
            if crosses_zero and not self.fitted.caveat_:
                temperatures[replicate] = self._temperatures_at(np.interp(0, -curve, _FINE))
            else:
                temperatures[replicate] = getattr(self.fit_one(weights[replicate]), "temperature_", np.nan)
        return temperatures

    def parameters(self, fits: FloatArray) -> FloatArray:
        return fits[:, None]

    def recalibrate(self, fit: float, scores: Scores) -> Scores | None:
        return Scores(scores.logits() / fit, "logit") if np.isfinite(fit) else None

    @cached_property
    def _node_losses(self) -> dict[int, tuple[Scores, FloatArray]]:
        """The losses at the nodes, by the `id` of the scores. It holds the scores too, for an id can be used again."""
        return {}

    def losses(self, fits: FloatArray, scores: Scores, outcome: IntArray) -> FloatArray:
        kept = self._node_losses.get(id(scores))
        if kept is None or kept[0] is not scores:
            self._node_losses[id(scores)] = scores, super().losses(self._temperatures_at(_NODES), scores, outcome)
        _, at_nodes = self._node_losses[id(scores)]
        positions = np.log(fits / self.fitted.temperature_) / _REACH
        near = np.abs(positions) <= 1
        losses = lagrange(np.where(near, positions, 0), len(_NODES)) @ at_nodes
        losses[:, ~near] = super().losses(fits[~near], scores, outcome)
        return losses


class EceRefitter(TemperatureRefitter):
    """Minimises each replicate's ECE on a grid that is finest at the sample's temperature."""

    @cached_property
    def _grid(self) -> tuple[FloatArray, csr_array]:
        """The grid's temperatures, and a matrix that sums the rows' residuals in each group at each of them."""
        steps = 0.05 * np.sinh(np.linspace(-5, 5, 101))
        temperatures = np.clip(self.fitted.temperature_ * np.exp(steps), *self.fitted.bounds)
        n = len(self.outcome)
        residuals = self.fitted.grouped_residuals(self.scores.logits(), self.outcome, self.sample_weights)
        groups, values = map(np.array, zip(*map(residuals, temperatures), strict=True))
        n_groups = groups.max() + 1
        cells = (groups + n_groups * np.arange(len(steps))[:, None]).ravel()
        rows = np.tile(np.arange(n), len(steps))
        return temperatures, csr_array((values.ravel(), (cells, rows)), shape=(n_groups * len(steps), n))

    def fit(self, counts: Counts) -> FloatArray:
        temperatures, residuals = self._grid
        gaps = np.abs(residuals @ self.weights(counts).T)
        errors = gaps.reshape(len(temperatures), -1, len(counts)).sum(axis=1)
        return temperatures[errors.argmin(axis=0)]
