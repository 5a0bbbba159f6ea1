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
_EXACT = 1e-6


@dataclass
class _Group:
    """Counts that sums tie together. A change to them is allowed if it keeps `sums` at zero."""

    values: FloatArray
    costs: FloatArray
    sums: csr_array
    fewest: int

    def __post_init__(self) -> None:
        printed, self.small = self.costs > _UNPRINTED, (self.values > 0) & (self.values < self.fewest)
        self.hidden: BoolArray = ~printed | self.small
        # A reader sees whether a masked count is a small one.
        self.down = self.values - np.where(printed, np.where(self.small, 1, self.fewest), 0)
        self.up = np.where(printed & self.small, self.fewest - 1 - self.values, np.inf)

    def _change(self, at: int, most: float, costs: FloatArray, free: BoolArray) -> FloatArray:
        """The cheapest change to the `free` counts that moves one of them as near to `most` as can be."""
        size, rising = len(self.values), most > 0
        prices, limits = np.tile(costs, 2), np.concatenate([self.up, self.down])
        limits[~np.tile(free, 2)] = 0
        forward, backward = (at, at + size) if rising else (at + size, at)
        prices[forward], limits[forward], limits[backward] = -2 * costs.sum() - 1, min(limits[forward], abs(most)), 0
        bounds, sums = np.column_stack([np.zeros(2 * size), limits]), hstack([self.sums, -self.sums])
        moved = linprog(prices, A_eq=sums, b_eq=np.zeros(sums.shape[0]), bounds=bounds).x
        return np.asarray(moved[:size] - moved[size:])

    def protect(self) -> None:
        lowest, highest, everything = self.values.copy(), self.values.copy(), np.ones(len(self.values), dtype=bool)
        for at in np.flatnonzero(self.small).tolist():
            for target in (self.fewest - 1, 1):
                if not lowest[at] - _EXACT <= target <= highest[at] + _EXACT:
                    costs = np.where(self.hidden, 1e-3, self.costs)
                    change = self._change(at, target - self.values[at], costs, everything)
                    self.hidden |= np.abs(change) > _EXACT
                    lowest, highest = (
                        np.minimum(lowest, self.values + change),
                        np.maximum(highest, self.values + change),
                    )

    def least(self, at: int) -> int:
        """The lowest value that a reader could already work out for a masked count. Printing it tells nothing new."""
        change = self._change(at, -self.values[at], np.zeros(len(self.values)), self.hidden)
        return math.ceil(self.values[at] + change[at] - _EXACT)


@dataclass
class Ledger:
    """Code that reports counts runs twice: `count` takes note of each, and after `close` gives what may be shown."""

    fewest: int
    closed: bool = False
    _values: dict[Key, int] = field(default_factory=dict)
    _costs: dict[Key, float] = field(default_factory=dict)
    _sums: dict[tuple[Key, ...], None] = field(default_factory=dict)
    _masked: dict[Key, Masked] = field(default_factory=dict)

    def is_small(self, value: float) -> bool:
        return 0 < value < self.fewest

    def alone(self, value: int, revealing: bool = False) -> int:
        """For a count that is in no sum. It is `revealing` if a masked count might follow from it."""
        if self.closed and (self.is_small(value) or (revealing and value)):
            return Masked(self.fewest - 1, at_most=True) if self.is_small(value) else Masked(self.fewest, at_most=False)
        return value

    def count(self, key: Key, value: int, cost: float = 1) -> int:
        """`cost` says how much a reader would miss it. The same people must have the same key wherever they appear."""
        if self.closed:
            return self._masked.get(key, self.alone(value))
        self._values.setdefault(key, value)
        self._costs[key] = max(self._costs.get(key, 0), cost)
        return value

    def is_masked(self, key: Key) -> bool:
        return key in self._masked

    def adds_up(self, total: Key, parts: Iterable[Key]) -> None:
        """One of them may be a count that is never printed. It is protected like the rest."""
        self._sums[total, *parts] = None

    def rises(self, keys: Sequence[Key]) -> None:
        """Each count holds the one before it, so their differences are counts too."""
        for before, after in itertools.pairwise(keys):
            self.adds_up(after, [before, ("between", before, after)])

    def _infer(self) -> list[tuple[Key, ...]]:
        """Enter each count that follows from a sum. Returns the sums whose counts are all known."""
        pending, known = list(self._sums), []
        while solvable := [keys for keys in pending if sum(key not in self._values for key in keys) < 2]:
            solved = set(solvable)
            pending = [keys for keys in pending if keys not in solved]
            for keys in solvable:
                total, *parts = keys
                rest = sum(self._values.get(key, 0) for key in parts)
                for key in (key for key in keys if key not in self._values):
                    self._values[key] = rest if key == total else max(self._values[total] - rest, 0)
                    self._costs[key] = _UNPRINTED
            known += solvable
        return known

    def close(self) -> None:
        sums = self._infer()
        costs = {
            key: 100 if cost == NEVER and self.is_small(self._values[key]) else cost
            for key, cost in self._costs.items()
        }
        # A printed 0 is never masked.
        keys = [key for key, cost in costs.items() if cost < NEVER and (self._values[key] or cost == _UNPRINTED)]
        places, signs = {key: at for at, key in enumerate(keys)}, Counter[tuple[int, int]]()
        for row, (total, *parts) in enumerate(sums):
            for key, sign in [(total, -1), *((part, 1) for part in parts)]:
                if key in places:
                    signs[row, places[key]] += sign
        cells = np.array(list(signs), dtype=int).reshape(-1, 2).T
        matrix = csr_array((list(signs.values()), tuple(cells)), shape=(len(sums), len(keys)), dtype=float)
        labels = connected_components(abs(matrix).T @ abs(matrix))[1]
        for label in np.unique(labels[[self.is_small(self._values[key]) for key in keys]]):
            members = np.flatnonzero(labels == label)
            own = [keys[at] for at in members]
            tied = matrix[:, members]
            values, prices = (np.array([table[key] for key in own], dtype=float) for table in (self._values, costs))
            self._mask(own, _Group(values, prices, tied[np.diff(tied.indptr) > 0], self.fewest))
        self.closed = True

    def _mask(self, keys: list[Key], group: _Group) -> None:
        group.protect()
        for at in np.flatnonzero(group.hidden & (group.costs > _UNPRINTED)).tolist():
            small = bool(group.small[at])
            self._masked[keys[at]] = Masked(self.fewest - 1 if small else group.least(at), at_most=small)
