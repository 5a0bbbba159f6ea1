"""Weighted sums of smooth functions over many rows, at the cost of a few nodes.

Within a short panel of sorted x, a smooth f is matched closely by its interpolating polynomial, so

    sum_i w_i f(x_i) = sum_g m_g f(node_g),    m_g = sum_i w_i L_g(x_i),

where L_g is the Lagrange polynomial of a node. One thin matrix product turns a block of bootstrap weights into the
masses m, and every later step (Newton's method, the smoother) runs on the nodes instead of the rows.
"""

import copy

import numpy as np
from numpy.polynomial.chebyshev import chebpts1, chebvander

from calibreport.core.arrays import FloatArray, IntArray
from calibreport.core.sums import Runs, Weights


def lagrange(positions: FloatArray, order: int) -> FloatArray:
    """The polynomials that interpolate at `order` Chebyshev points in [-1, 1], shaped (positions, order)."""
    return chebvander(positions, order - 1) @ np.linalg.inv(chebvander(chebpts1(order), order - 1))


class Quadrature:
    """Nodes for sorted `x`, in panels that begin at the indices `starts`, with `order` nodes a panel.

    Masses are given for each column of `factors`, a matrix of values that multiply the rows' weights.
    Where that would save nothing, there are no `panels` and the nodes are the rows themselves.
    """

    def __init__(self, x: FloatArray, starts: IntArray, order: int, factors: FloatArray) -> None:
        self._factors = factors
        self._order = order
        self.panels: Runs | None = None
        self.nodes = x
        if len(starts) * order >= len(x):
            return
        stops = np.append(starts[1:], len(x))
        centre = (x[stops - 1] + x[starts]) / 2
        half = (x[stops - 1] - x[starts]) / 2
        self.nodes = (centre[:, None] + half[:, None] * chebpts1(order)).ravel()
        position = (x - np.repeat(centre, stops - starts)) / np.repeat(np.where(half > 0, half, 1), stops - starts)
        basis = factors[:, :, None] * lagrange(position.clip(-1, 1), order)[:, None, :]
        self.panels = Runs(basis.reshape(len(x), -1), starts)

    def among(self, members: IntArray) -> "Quadrature":
        """The quadrature of some of the rows, in ascending order, on the same nodes. It needs `panels`."""
        assert self.panels
        part = copy.copy(self)
        part.panels = Runs(self.panels.columns[members], members.searchsorted(self.panels.starts))
        return part

    def masses(self, weights: Weights) -> list[FloatArray]:
        """The masses of a block of weights for each factor, shaped (replicates, nodes)."""
        if self.panels is None:
            return [weights.values * factor for factor in self._factors.T]
        sums = weights.sums(self.panels)
        by_factor = sums.reshape(*sums.shape[:2], -1, self._order).transpose(2, 1, 0, 3)
        return [part.reshape(len(part), -1) for part in by_factor]
