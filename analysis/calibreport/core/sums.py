"""Weighted sums within runs of sorted rows, for a block of replicates.

A matrix product with few columns costs little more than reading the weights, so several are best made in one pass.
"""

import numpy as np
from scipy.sparse import csr_array

from calibreport.core.arrays import Counts, FloatArray, IntArray


class Runs:
    """Columns to sum over consecutive stretches of rows (runs) that begin at `starts`; by default, over all rows."""

    def __init__(self, columns: FloatArray, starts: IntArray | None = None) -> None:
        self.columns = columns
        self.starts = np.zeros(1, dtype=np.intp) if starts is None else starts

    def sums(self, weights: FloatArray) -> FloatArray:
        """The weighted sums, shaped (runs, replicates, columns)."""
        sums = np.empty((len(self.starts), len(weights), self.columns.shape[1]))
        starts = self.starts.tolist()
        for run, (start, stop) in enumerate(zip(starts, [*starts[1:], None], strict=True)):
            np.matmul(weights[:, start:stop], self.columns[start:stop], out=sums[run])
        return sums


class OnePass:
    """Computes the sums of several `Runs` over the same rows together, reading the weights only once.

    A column that several of them hold is summed once.
    """

    def __init__(self, parts: list[Runs]) -> None:
        starts = np.unique(np.concatenate([part.starts for part in parts]))
        columns = {column.tobytes(): column for part in parts for column in part.columns.T}
        self._all = Runs(np.column_stack(list(columns.values())), starts)
        keys = list(columns)
        # For each part, which of the joint columns are its own, and at which of the joint runs its own begin.
        self._places = {
            part: ([keys.index(column.tobytes()) for column in part.columns.T], starts.searchsorted(part.starts))
            for part in parts
        }

    def sums(self, weights: FloatArray) -> dict[Runs, FloatArray]:
        fine = self._all.sums(weights)
        return {part: np.add.reduceat(fine[:, :, columns], at) for part, (columns, at) in self._places.items()}


class Weights:
    """The rows' weights in each replicate of a block. It keeps the sums that were asked of it."""

    def __init__(self, values: FloatArray, one_pass: OnePass | None = None) -> None:
        self.values = values
        self._sums = one_pass.sums(values) if one_pass else {}

    def sums(self, runs: Runs) -> FloatArray:
        if runs not in self._sums:
            self._sums[runs] = runs.sums(self.values)
        return self._sums[runs]


def _of_rows(counts: Counts, units: IntArray) -> Counts:
    """The counts of each row's unit, shaped (rows, replicates)."""
    return counts.T.take(units, axis=0)  # A unit's counts lie together in memory, so this copies whole stretches.


class Tally:
    """Sums a block's counts, times the rows' `weights`, in `size` cells. `cells` gives each row's."""

    def __init__(self, cells: IntArray, size: int, units: IntArray, weights: FloatArray | None = None) -> None:
        values = np.ones(len(cells), dtype=np.int32) if weights is None else weights
        self._units = units
        self._cells = csr_array((values, (cells, np.arange(len(cells)))), (size, len(cells)))

    def sums(self, counts: Counts, power: int = 1) -> Counts:
        """Each cell's sum, shaped (cells, replicates), with the weights raised to `power`. Whole counts stay whole."""
        cells = self._cells if power == 1 else self._cells.power(power)
        return np.asarray(cells @ _of_rows(counts, self._units))

    def totals(self) -> FloatArray:
        """Each cell's sum in the sample itself."""
        return np.asarray(self._cells.sum(axis=1), dtype=float)


def row_weights(counts: Counts, units: IntArray, weights: FloatArray | None = None) -> FloatArray:
    """How many times each row's unit was drawn, times the row's own weight, shaped (replicates, rows)."""
    drawn = _of_rows(counts, units).T
    return drawn.astype(float) if weights is None else drawn * weights


def once_each(units: IntArray) -> Counts:
    """Counts of one for every unit. A measure of this block is the point estimate."""
    return np.ones((1, units.max() + 1), dtype=np.uint8)
