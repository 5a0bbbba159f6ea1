"""Chooses the predictors that help to impute another, so that the cost grows with their number and not its square.

Leaving Z out of the model for X biases Z's coefficient as far as Z tells of X beyond what the model holds. So
predictors enter by their partial correlation with X, given the outcome and those that have entered. Plain correlations
would let many copies of one signal crowd a confounder out.
"""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy.special import chdtri

from calibreport.core.arrays import FloatArray, IntArray

ALWAYS_KEPT = 10
"""So many predictors enter, however weakly they are related."""
_ROWS_PER_PREDICTOR = 10
"""Further ones stop at one for so many observed values."""


class Screen:
    """`coded` has a row for each centred term, with 0 for a missing value. `blocks` are each predictor's rows of it."""

    def __init__(self, coded: FloatArray, blocks: Sequence[IntArray]) -> None:
        self._coded, self._blocks = coded, blocks
        self._squares = np.einsum("ij,ij->i", coded, coded)
        # Further predictors enter while P is below one over the candidates, as about one unrelated one's would be.
        self._least_chi_squared = chdtri(1, 1 / len(blocks))
        self._products: dict[int, FloatArray] = {}
        self._owners = np.full(len(coded), -1)
        for predictor, block in enumerate(blocks):
            self._owners[block] = predictor

    def _products_with(self, term: int) -> FloatArray:
        if term not in self._products:
            self._products[term] = self._coded @ self._coded[term]
        return self._products[term]

    def related(self, target: int, observed: int, given: Iterable[int]) -> list[int]:
        """The predictors for a `target` with so many `observed` values: those that are `given`, and the most related.

        Terms that belong to no predictor, such as the outcome's, are allowed for first.
        """
        own, cases = self._blocks[target], self._coded.shape[1]
        left, shared = self._squares.copy(), np.array([self._products_with(term) for term in own])
        factor = np.empty((0, len(left)))
        least = 1e-9 * cases

        def allow_for(terms: IntArray) -> None:
            """A step of Cholesky's factorisation takes a term out of what is `left` of, and `shared` by, the others."""
            nonlocal factor, left, shared
            for term in terms.tolist():
                if left[term] > least:
                    row = (self._products_with(term) - factor[:, term] @ factor) / np.sqrt(left[term])
                    factor, left, shared = np.vstack([factor, row]), left - row**2, shared - row[own, None] * row

        chosen = [predictor for predictor in given if predictor != target]
        allow_for(np.concatenate([np.flatnonzero(self._owners < 0), *(self._blocks[at] for at in chosen)]))
        waiting = ~np.isin(self._owners, [-1, target, *chosen])
        for entered in range(max(ALWAYS_KEPT, observed // _ROWS_PER_PREDICTOR)):
            if not waiting.any():
                break
            spread = np.maximum(left, least)
            correlations = np.where(waiting, (shared**2 / spread[own, None]).max(axis=0) / spread, -1)
            best = int(correlations.round(12).argmax())
            if entered >= ALWAYS_KEPT and cases * correlations[best] < self._least_chi_squared:
                break
            chosen.append(int(self._owners[best]))
            waiting[self._blocks[chosen[-1]]] = False
            allow_for(self._blocks[chosen[-1]])
        return sorted(chosen)
