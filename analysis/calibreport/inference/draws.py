"""Bootstrap and jackknife replicates, as blocks of counts."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from calibreport.core.arrays import BoolArray, Counts, IntArray
from calibreport.inference.multinomial import multinomial

STREAM = 8
"""Replicates that share a random stream. Blocks begin on a stream, so their size cannot change a draw."""
BLOCK_CELLS = 2**20
"""The counts in one block: enough to keep matrix products efficient, few enough to stay in the processor's cache."""
KEPT_CELLS = 2**26
"""Up to this many counts are kept for the next arm. More are drawn again."""
JACKKNIFE_GROUPS = 100


class Span(NamedTuple):
    """The replicates of one block."""

    jackknife: bool
    start: int
    stop: int


@dataclass(frozen=True)
class Resampling:
    """Unstratified draws of units, with replacement.

    `tested` units are drawn among themselves, so that every replicate has as many as the sample. Units that only
    calibrate (`untested`) are drawn apart from them. Every arm sees the same draws, which pairs the differences.
    """

    n_units: int
    tested: IntArray
    untested: IntArray
    replicates: int
    seed: int
    fixed: list[BoolArray] = field(default_factory=list)
    """The cases and the controls of each case-control sample. Each replicate is weighted to their numbers."""
    _kept: dict[Span, Counts] = field(default_factory=dict, compare=False, repr=False)

    def spans(self, width: int, cells: int = BLOCK_CELLS) -> list[Span]:
        """Blocks for samples of `width` predictions: the bootstrap's, then the jackknife's."""
        size = STREAM * int(np.clip(cells // (STREAM * width), 1, 32))
        spans = []
        for jackknife, total in ((False, self.replicates), (True, min(len(self.tested), JACKKNIFE_GROUPS))):
            spans += [Span(jackknife, start, min(start + size, total)) for start in range(0, total, size)]
        return spans

    @cached_property
    def _jackknife_group(self) -> IntArray:
        group = np.full(self.n_units, -1)
        group[self.tested] = np.random.default_rng(self.seed).permutation(len(self.tested)) % JACKKNIFE_GROUPS
        return group

    def first(self, count: int) -> "Resampling":
        """The same draws, cut short at `count` replicates."""
        return replace(self, replicates=min(count, self.replicates))

    def counts(self, span: Span) -> Counts:
        """How much each unit counts in each replicate of the span, shaped (replicates, units)."""
        counts = self._counts(span)
        if not self.fixed:
            return counts
        balanced = counts.astype(float)
        for pool in (self.tested, self.untested):
            for members in self.fixed:
                units = pool[members[pool]]
                balanced[:, units] *= len(units) / np.maximum(balanced[:, units].sum(axis=1, keepdims=True), 1)
        return balanced

    def _counts(self, span: Span) -> Counts:
        if span.jackknife:
            # A replicate leaves out one tested unit or, where there are many, one random group of them.
            stays = self._jackknife_group[:, None] != np.arange(span.start, span.stop)
            return stays.view(np.uint8).T
        if span in self._kept:
            return self._kept[span]
        counts = np.zeros((span.stop - span.start, self.n_units), dtype=np.uint8)
        for pool, units in enumerate((self.tested, self.untested)):
            if len(units) == self.n_units:
                self._draw(pool, span, counts)
            elif len(units):
                counts[:, units] = self._draw(pool, span, np.empty((len(counts), len(units)), dtype=np.uint8))
        counts = np.asfortranarray(counts)
        if self.replicates * self.n_units <= KEPT_CELLS:
            self._kept[span] = counts
        return counts

    def _draw(self, pool: int, span: Span, counts: Counts) -> Counts:
        """Fill `counts` with the span's draws from one pool of units, and return them."""
        for row in range(0, len(counts), STREAM):
            generator = np.random.default_rng([self.seed, pool, (span.start + row) // STREAM])
            counts[row : row + STREAM] = multinomial(generator, STREAM, counts.shape[1])[: len(counts) - row]
        return counts
