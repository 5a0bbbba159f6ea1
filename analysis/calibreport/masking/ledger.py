"""Decides which counts to mask, so that no small one follows from the others and their sums.

For each small count, a linear programme finds the cheapest other set of counts that obeys the same sums and in which
this one is as large as a small count can be, and another in which it is 1. Every count that differs there is masked, so
a reader cannot tell those sets from the true one.
"""

import itertools
import math
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.optimize import linprog
from scipy.sparse import csr_array, hstack
from scipy.sparse.csgraph import connected_components

from calibreport.core.arrays import BoolArray, FloatArray
from calibreport.results.counts import Masked

Key = Hashable
NEVER = math.inf
"""The cost of masking a total that the paper cannot do without."""

_UNPRINTED = 0.0
"""The cost of a count that only follows from others."""
_SMALL_TOTAL = 100.0
"""The cost of a total that should `NEVER` be masked, but is itself small."""
_EXACT = 1e-6
"""The tolerance on a linear programme's solution."""


@dataclass
class _Group:
    """Counts that sums tie together. A change to them is allowed if it keeps `sums` at zero."""

    values: FloatArray
    costs: FloatArray
    sums: csr_array
    fewest: int

    def __post_init__(self) -> None:
        printed = self.costs > _UNPRINTED
        self.small = (self.values > 0) & (self.values < self.fewest)
        self.hidden: BoolArray = ~printed | self.small
        # How far each count can fall and rise. A reader sees whether a masked count is a small one, so none crosses.
        self.down = self.values - np.where(printed, np.where(self.small, 1, self.fewest), 0)
        self.up = np.where(printed & self.small, self.fewest - 1 - self.values, np.inf)

    def _change(self, index: int, most: float, costs: FloatArray, free: BoolArray) -> FloatArray:
        """The cheapest change to the `free` counts that moves one of them as near to `most` as can be."""
        # The variables are each count's rise, and then each count's fall.
        size = len(self.values)
        prices = np.tile(costs, 2)
        limits = np.concatenate([self.up, self.down])
        limits[~np.tile(free, 2)] = 0
        forward, backward = (index, index + size) if most > 0 else (index + size, index)
        prices[forward] = -2 * costs.sum() - 1  # A reward that outweighs moving all the others.
        limits[forward] = min(limits[forward], abs(most))
        limits[backward] = 0
        bounds = np.column_stack([np.zeros(2 * size), limits])
        sums = hstack([self.sums, -self.sums])
        moved = linprog(prices, A_eq=sums, b_eq=np.zeros(sums.shape[0]), bounds=bounds).x
        return np.asarray(moved[:size] - moved[size:])

    def protect(self) -> None:
        """Hide further counts, until each small one could be as high and as low as the sums allow a small one to be."""
        lowest = self.values.copy()
        highest = self.values.copy()
        everything = np.ones(len(self.values), dtype=bool)
        for index in np.flatnonzero(self.small).tolist():
            for target in (self.fewest - 1, 1):
                if lowest[index] - _EXACT <= target <= highest[index] + _EXACT:
                    continue  # An earlier change has already made it possible.
                costs = np.where(self.hidden, 1e-3, self.costs)
                change = self._change(index, target - self.values[index], costs, everything)
                self.hidden |= np.abs(change) > _EXACT
                lowest = np.minimum(lowest, self.values + change)
                highest = np.maximum(highest, self.values + change)

    def least(self, index: int) -> int:
        """The lowest value that a reader could already work out for a masked count. Printing it tells nothing new."""
        change = self._change(index, -self.values[index], np.zeros(len(self.values)), self.hidden)
        return math.ceil(self.values[index] + change[index] - _EXACT)


def _matrix_of(sums: list[tuple[Key, ...]], keys: list[Key]) -> csr_array:
    """A row for each sum and a column for each key, with -1 for the sum's total and 1 for each part."""
    columns = {key: column for column, key in enumerate(keys)}
    signs = Counter[tuple[int, int]]()
    for row, (total, *parts) in enumerate(sums):
        if total in columns:
            signs[row, columns[total]] -= 1
        for part in parts:
            if part in columns:
                signs[row, columns[part]] += 1
    cells = np.array(list(signs), dtype=int).reshape(-1, 2).T
    return csr_array((list(signs.values()), tuple(cells)), shape=(len(sums), len(keys)), dtype=float)


@dataclass
class Ledger:
    """The counts that a report would print, and the sums that tie them.

    Code that reports counts runs twice: `count` takes note of each, and after `close` gives what may be shown.
    """

    fewest: int
    closed: bool = False
    _values: dict[Key, int] = field(default_factory=dict)
    _costs: dict[Key, float] = field(default_factory=dict)
    _sums: dict[tuple[Key, ...], None] = field(default_factory=dict)
    _masked: dict[Key, Masked] = field(default_factory=dict)

    def is_small(self, value: float) -> bool:
        return 0 < value < self.fewest

    def alone(self, value: int, revealing: bool = False) -> int:
        """What may be shown of a count that is in no sum. It is `revealing` if a masked count might follow from it."""
        if not self.closed:
            return value
        if self.is_small(value):
            return Masked(self.fewest - 1, at_most=True)
        if revealing and value:
            return Masked(self.fewest, at_most=False)
        return value

    def count(self, key: Key, value: int, cost: float = 1) -> int:
        """Enter a count or, once the ledger is closed, give what may be shown of it.

        `cost` says how much a reader would miss it. The same people must have the same key wherever they appear.
        """
        if self.closed:
            return self._masked.get(key, self.alone(value))
        self._values.setdefault(key, value)
        self._costs[key] = max(self._costs.get(key, 0), cost)
        return value

    def is_masked(self, key: Key) -> bool:
        return key in self._masked

    def adds_up(self, total: Key, parts: Iterable[Key]) -> None:
        """Enter a sum. One of its counts may never be printed, and is then protected like the rest."""
        self._sums[total, *parts] = None

    def rises(self, keys: Sequence[Key]) -> None:
        """Enter that each count holds the one before it, so that their differences are counts too."""
        for before, after in itertools.pairwise(keys):
            self.adds_up(after, [before, ("between", before, after)])

    def _unknown(self, keys: tuple[Key, ...]) -> list[Key]:
        return [key for key in keys if key not in self._values]

    def _infer(self) -> list[tuple[Key, ...]]:
        """Enter each count that follows from a sum. Returns the sums whose counts are all known."""
        pending = list(self._sums)
        known = []
        while solvable := [keys for keys in pending if len(self._unknown(keys)) < 2]:
            solved = set(solvable)
            pending = [keys for keys in pending if keys not in solved]
            for keys in solvable:
                total, *parts = keys
                rest = sum(self._values.get(key, 0) for key in parts)
                for key in self._unknown(keys):
                    self._values[key] = rest if key == total else max(self._values[total] - rest, 0)
                    self._costs[key] = _UNPRINTED
            known += solvable
        return known

    def _maskable(self) -> dict[Key, float]:
        """The counts that may be masked, with their costs. A printed 0 never is."""
        maskable = {}
        for key, cost in self._costs.items():
            value = self._values[key]
            if cost == NEVER and self.is_small(value):
                maskable[key] = _SMALL_TOTAL
            elif cost < NEVER and (value or cost == _UNPRINTED):
                maskable[key] = cost
        return maskable

    def close(self) -> None:
        """Decide what to mask, within each group of counts that sums tie to a small one."""
        sums = self._infer()
        costs = self._maskable()
        keys = list(costs)
        matrix = _matrix_of(sums, keys)
        _, labels = connected_components(abs(matrix).T @ abs(matrix))
        small = [self.is_small(self._values[key]) for key in keys]
        for label in np.unique(labels[small]):
            members = np.flatnonzero(labels == label)
            group_keys = [keys[index] for index in members]
            tied = matrix[:, members]
            group = _Group(
                values=np.array([self._values[key] for key in group_keys], dtype=float),
                costs=np.array([costs[key] for key in group_keys], dtype=float),
                sums=tied[np.diff(tied.indptr) > 0],  # Only the sums that hold one of these counts.
                fewest=self.fewest,
            )
            self._mask(group_keys, group)
        self.closed = True

    def _mask(self, keys: list[Key], group: _Group) -> None:
        group.protect()
        for index in np.flatnonzero(group.hidden & (group.costs > _UNPRINTED)).tolist():
            small = bool(group.small[index])
            self._masked[keys[index]] = Masked(self.fewest - 1 if small else group.least(index), at_most=small)
