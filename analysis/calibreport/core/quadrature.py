"""Weighted sums of smooth functions over many rows, at the cost of a few nodes.

Within a short panel of sorted x, a smooth f is matched closely by its interpolating polynomial, so

    sum_i w_i f(x_i) = sum_g m_g f(node_g),    m_g = sum_i w_i L_g(x_i),

where L_g is the Lagrange polynomial of a node. One thin matrix product turns a block of bootstrap weights into the
masses m, and every later step (Newton's method, the smoother) runs on the nodes instead of the rows.
"""

import numpy as np
from numpy.polynomial.chebyshev import chebpts1, chebvander

from calibreport.core.arrays import FloatArray, IntArray


class Quadrature:
    """Nodes for sorted `x`, in panels that begin at the indices `starts`, with `order` nodes a panel.

    Masses are given for each column of `factors`, a matrix of values that multiply the rows' weights.
    """

    def __init__(self, x: FloatArray, starts: IntArray, order: int, factors: FloatArray) -> None:
        self._factors, self._order = factors, order
        self._panels: list[tuple[int, int]] = []
        self.nodes = x
        if len(starts) * order >= len(x):
            return
        stops = np.append(starts[1:], len(x))
        centre, half = (x[stops - 1] + x[starts]) / 2, (x[stops - 1] - x[starts]) / 2
        points = chebpts1(order)
        self.nodes = (centre[:, None] + half[:, None] * points).ravel()
        position = (x - np.repeat(centre, stops - starts)) / np.repeat(np.where(half > 0, half, 1), stops - starts)
        lagrange = chebvander(position.clip(-1, 1), order - 1) @ np.linalg.inv(chebvander(points, order - 1))
        self._basis = (factors[:, :, None] * lagrange[:, None, :]).reshape(len(x), -1)
        self._panels = list(zip(starts.tolist(), stops.tolist(), strict=True))

    def masses(self, weights: FloatArray) -> list[FloatArray]:
        """For each factor, the masses of a block of weights, shaped (replicates, nodes)."""
        if not self._panels:
            return [weights * factor for factor in self._factors.T]
        sums = np.empty((len(self._panels), len(weights), self._basis.shape[1]))
        for panel, (start, stop) in enumerate(self._panels):
            np.matmul(weights[:, start:stop], self._basis[start:stop], out=sums[panel])
        by_factor = sums.reshape(len(self._panels), len(weights), -1, self._order).transpose(2, 1, 0, 3)
        return [part.reshape(len(weights), -1) for part in by_factor]
