"""A target: an arm's predictions for the whole sample, a subgroup or one class, ready to be measured."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from calibreport.core.arrays import BoolArray, Counts, FloatArray, IntArray
from calibreport.core.dataset import Dataset
from calibreport.core.pooled import Pooled
from calibreport.measures.cuts import Cuts
from calibreport.measures.ranking import FoldRankings
from calibreport.measures.registry import Measure
from calibreport.results import WHOLE, Note, Stratum
from calibreport.results.findings import Series


@dataclass(frozen=True)
class Size:
    n: int
    """Distinct rows."""
    events: int | None
    units: int
    repeats: float
    """Predictions a row."""
    lost: int

    @classmethod
    def of(cls, dataset: Dataset, pooled: Pooled) -> "Size":
        rows = np.flatnonzero(np.bincount(pooled.rows))
        units = int(np.count_nonzero(np.bincount(dataset.units[rows])))
        return cls(
            len(rows), dataset.outcome.events(rows), units, len(pooled.rows) / len(rows), dataset.outcome.lost(rows)
        )

    @property
    def rarer(self) -> int:
        """Events or non-events, whichever are fewer."""
        return self.n if self.events is None else min(self.events, self.n - self.lost - self.events)


@dataclass(frozen=True)
class Target:
    stratum: Stratum
    sample: Any
    measures: list[Measure]
    size: Size
    replicated: list[Measure]
    """The measures that get intervals. With none, the target has no calibration plot either."""

    @property
    def plotted(self) -> "Target":
        """What the figures show of it."""
        return self

    @property
    def runs(self) -> list["Target"]:
        return [self]

    def block(self, counts: Counts | None = None) -> Any:
        """What its measures read: by default, of the sample itself."""
        return self.sample.block(counts)

    @property
    def weighted(self) -> bool:
        return self.sample.weights is not None

    def cuts(self, thresholds: FloatArray) -> Cuts:
        return Cuts(self.sample, thresholds)

    def remarks(self, threshold: float) -> tuple[Note, ...]:
        """What qualifies its classification at a threshold."""
        return ()

    def squared(self) -> Any:
        """The block of its squared weights."""
        return self.sample.squared()

    def estimates(self) -> dict[str, float]:
        block = self.block()
        return {measure.name: float(measure.compute(block)[0]) for measure in self.measures}

    def curve(self, block: Any) -> FloatArray | None:
        """The calibration curve in each replicate of a block, if its plot has a band."""
        return None

    def calibration_plot(self, replicates: FloatArray | None = None, level: float = 0) -> Iterator[tuple[str, Series]]:
        """The curves of its calibration plot, by kind. `replicates` are those of `curve`."""
        raise NotImplementedError


def levels_of(dataset: Dataset, column: str) -> list[Stratum]:
    return [Stratum(f"{column}={level}") for level in dataset.subgroups[column].categories]


def leading_strata(dataset: Dataset) -> list[Stratum]:
    """Those that get every plot and comparison: the whole sample, and each external set."""
    return [WHOLE, *(levels_of(dataset, dataset.sets) if dataset.sets else [])]


def strata_of(dataset: Dataset, rows: IntArray) -> dict[Stratum, BoolArray]:
    """Which of `rows` belong to the whole sample and to each subgroup."""
    strata = {WHOLE: np.ones(len(rows), dtype=bool)}
    for column, values in dataset.subgroups.items():
        strata |= {stratum: values.codes[rows] == code for code, stratum in enumerate(levels_of(dataset, column))}
    return strata


def weights_of(dataset: Dataset, pooled: Pooled, members: BoolArray | None) -> FloatArray | None:
    """A subgroup keeps the weights that its rows have in the whole sample."""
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
    **how: Any,
) -> FoldRankings:
    """`raw` is the event's uncalibrated score where all folds share it, as supplied predictions do.

    Few `members` of a subgroup share a fold, so they are compared by their ranks within their whole folds. `how`
    holds further arguments of `FoldRankings`.
    """
    rows = slice(None) if members is None else members
    weighted: Callable[..., FoldRankings] = partial(FoldRankings, weights=weights_of(dataset, pooled, members))
    weighted = partial(weighted, **how)
    outcome, units = (dataset.outcome.codes[pooled.rows[rows]] == event).astype(int), dataset.units[pooled.rows[rows]]
    if pooled.n_folds == 1 or (raw is not None and np.array_equal(raw, ranks)):
        return weighted(ranks[rows], outcome, units)
    if members is None:
        return weighted(ranks, outcome, units, pooled.folds, raw, by_size=dataset.centres is not None)
    places = _places(ranks, pooled.folds)[rows]
    if raw is None:
        return weighted(places, outcome, units)
    return weighted(places, outcome, units, uncalibrated=raw[rows], before=_places(raw, pooled.folds)[rows])
