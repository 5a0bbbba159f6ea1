"""A target: an arm's predictions for the whole sample, a subgroup or one class, ready to be measured."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, cast

import numpy as np
import pandas as pd

from calibreport.core.arrays import BoolArray, Counts, FloatArray, IntArray
from calibreport.core.dataset import Dataset
from calibreport.core.pooled import Pooled
from calibreport.measures.blocks import BlockT, SampleT
from calibreport.measures.cuts import Cuts
from calibreport.measures.ranking import FoldRankings, Ranker
from calibreport.measures.registry import Measure
from calibreport.measures.sample import BinarySample
from calibreport.results import WHOLE, Note, Stratum
from calibreport.results.findings import Series


@dataclass(frozen=True)
class Size:
    """How much data lies behind a target."""

    n: int
    """Distinct rows."""
    events: int | None
    units: int
    repeats: float
    """Predictions a row."""
    lost: int
    """Rows that were censored before the horizon."""

    @classmethod
    def of(cls, dataset: Dataset, pooled: Pooled) -> "Size":
        rows = np.flatnonzero(np.bincount(pooled.rows))
        units = int(np.count_nonzero(np.bincount(dataset.units[rows])))
        return cls(
            n=len(rows),
            events=dataset.outcome.events(rows),
            units=units,
            repeats=len(pooled.rows) / len(rows),
            lost=dataset.outcome.lost(rows),
        )

    @property
    def rarer(self) -> int:
        """Events or non-events, whichever are fewer."""
        return self.n if self.events is None else min(self.events, self.n - self.lost - self.events)


@dataclass(frozen=True)
class Target(Generic[SampleT, BlockT]):
    """A sample with its measures. A subclass names the type of its sample, and of the blocks that the sample gives."""

    stratum: Stratum
    sample: SampleT
    measures: list[Measure[BlockT]]
    size: Size
    replicated: list[Measure[BlockT]]
    """The measures that get intervals. With none, the target has no calibration plot either."""

    @property
    def plotted(self) -> "Target[SampleT, Any]":
        """The run that the figures show."""
        return self

    @property
    def runs(self) -> list["Target[SampleT, Any]"]:
        return [self]

    @property
    def weighted(self) -> bool:
        return self.sample.weights is not None

    def block(self, counts: Counts | None = None) -> BlockT:
        """What its measures read: by default, of the sample itself."""
        return cast(BlockT, self.sample.block(counts))

    def squared(self) -> BlockT:
        """The block of its squared weights. It need hold only what a measure's `trials` reads."""
        return cast(BlockT, self.sample.squared())

    def cuts(self: "Target[BinarySample, Any]", thresholds: FloatArray) -> Cuts:
        """What classifies its rows at each of the ascending thresholds."""
        return Cuts(self.sample, thresholds)

    def remarks(self, threshold: float) -> tuple[Note, ...]:
        """What qualifies its classification at a threshold."""
        return ()

    def estimates(self) -> dict[str, float]:
        block = self.block()
        return {measure.name: float(measure.compute(block)[0]) for measure in self.measures}

    def curve(self, block: BlockT) -> FloatArray | None:
        """The calibration curve in each replicate of a block, if its plot has a band."""
        return None

    def calibration_plot(self, replicates: FloatArray | None = None, level: float = 0) -> Iterator[tuple[str, Series]]:
        """The curves of its calibration plot, by kind. `replicates` are those of `curve`."""
        raise NotImplementedError


TargetOf = Target[SampleT, Any]
"""A target whose sample is of a known type. Its blocks are those of one run, or of several."""


def levels_of(dataset: Dataset, column: str) -> list[Stratum]:
    return [Stratum(f"{column}={level}") for level in dataset.subgroups[column].categories]


def leading_strata(dataset: Dataset) -> list[Stratum]:
    """The strata that get every plot and comparison: the whole sample, and each external set."""
    if dataset.sets:
        return [WHOLE, *levels_of(dataset, dataset.sets)]
    return [WHOLE]


def strata_of(dataset: Dataset, rows: IntArray) -> dict[Stratum, BoolArray]:
    """Which of `rows` belong to the whole sample and to each subgroup."""
    strata = {WHOLE: np.ones(len(rows), dtype=bool)}
    for column, values in dataset.subgroups.items():
        strata |= {stratum: values.codes[rows] == code for code, stratum in enumerate(levels_of(dataset, column))}
    return strata


def weights_of(dataset: Dataset, pooled: Pooled, members: BoolArray | None) -> FloatArray | None:
    """The sampling weights of the `members`. A subgroup keeps those that its rows have in the whole sample."""
    weights = dataset.sampling_weights(pooled.rows)
    return weights if weights is None or members is None else weights[members]


def _places(values: FloatArray, folds: IntArray) -> FloatArray:
    """Each value's rank within its fold, as a share of the fold."""
    grouped = pd.Series(values).groupby(folds)
    return np.asarray((grouped.rank() - 0.5) / grouped.transform("size"))


def rankings_of(
    dataset: Dataset,
    pooled: Pooled,
    event: int,
    ranks: FloatArray,
    raw: FloatArray | None,
    members: BoolArray | None,
    weights: FloatArray | None = None,
    ranker: Ranker | None = None,
) -> FoldRankings:
    """The rankings of one class against the rest, which never compare the `ranks` of different folds.

    `raw` is the event's uncalibrated score where all folds share it, as supplied predictions do. `weights` take the
    place of the sampling weights.
    """
    if pooled.totals is not None:
        ranks = pooled.ordering
        raw = None if raw is None else ranks
    kept = slice(None) if members is None else members
    rows = pooled.rows[kept]
    if weights is None:
        weights = weights_of(dataset, pooled, members)
    outcome = (dataset.outcome.codes[rows] == event).astype(int)
    rankings = partial(FoldRankings, outcome=outcome, units=dataset.units[rows], weights=weights, ranker=ranker)
    if pooled.n_folds == 1 or (raw is not None and np.array_equal(raw, ranks)):
        return rankings(ranks[kept])
    if members is None:
        centres = dataset.centres is not None
        across = None if raw is not None or centres or ranker else _places(ranks, pooled.folds)
        return rankings(ranks, folds=pooled.folds, uncalibrated=raw, by_size=centres, places=across)
    # Few members of a subgroup share a fold, so they are compared by their places within their whole folds.
    places = _places(ranks, pooled.folds)[kept]
    if raw is None:
        return rankings(places)
    return rankings(places, uncalibrated=raw[kept], before=_places(raw, pooled.folds)[kept])
