"""Permutation importance, which both explains a model and ranks the predictors for forward selection."""

from collections.abc import Callable

import numpy as np

from calibreport.core.arrays import FloatArray, IntArray
from calibreport.core.scores import Scores

_CELLS_AT_ONCE = 2_000_000


def rises_in_loss(
    scorer: Callable[[FloatArray], Scores], matrix: FloatArray, outcome: IntArray, shuffles: int, seed: int
) -> FloatArray:
    """For each row and column, how much the log loss grows when that column is shuffled, on average."""
    generator = np.random.default_rng(seed)
    before = scorer(matrix).log_losses(outcome)
    together = max(min(shuffles, _CELLS_AT_ONCE // matrix.size), 1)  # One call of the model scores several shuffles.
    rises = []
    for column in range(matrix.shape[1]):
        total = np.zeros(len(matrix))
        for done in range(0, shuffles, together):
            count = min(together, shuffles - done)
            copies = np.tile(matrix, (count, 1))
            copies[:, column] = np.concatenate([generator.permutation(matrix[:, column]) for _ in range(count)])
            total += scorer(copies).log_losses(np.tile(outcome, count)).reshape(count, -1).sum(axis=0)
        rises.append(total / shuffles - before)
    return np.column_stack(rises)
