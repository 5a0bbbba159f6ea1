"""The mean over the runs of one model, as one target. Every run sees the same draws, so its intervals are paired."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import cast

import numpy as np

from calibreport.core.arrays import Counts, FloatArray
from calibreport.measures.blocks import BlockT, SampleT
from calibreport.measures.registry import Measure, OfBlock
from calibreport.results.findings import Series
from calibreport.tasks.target import Target, TargetOf


class Blocks(list[BlockT]):
    """One block for each run."""

    @property
    def total(self) -> FloatArray:
        """The weight of all the rows, which the runs share."""
        return self[0].total

    def one_row_changed(self) -> Iterator["Blocks[BlockT]"]:
        changes_by_run = [block.one_row_changed() for block in self]
        return (Blocks(changed) for changed in zip(*changes_by_run, strict=False))


def _mean(function: OfBlock[BlockT], blocks: Blocks[BlockT]) -> FloatArray:
    return np.asarray(np.mean([function(block) for block in blocks], axis=0))


def _side_by_side(function: OfBlock[BlockT], blocks: Blocks[BlockT]) -> FloatArray:
    """Deviations whose absolute sum is the mean of the runs' own."""
    return np.hstack([function(block) for block in blocks]) / len(blocks)


def averaged(measure: Measure[BlockT]) -> Measure[Blocks[BlockT]]:
    """The same measure as a mean over runs. Every field that reads a block is replaced."""
    return replace(
        cast("Measure[Blocks[BlockT]]", measure),
        compute=partial(_mean, measure.compute),
        trials=partial(_mean, measure.trials) if measure.trials else None,
        successes_among=partial(_mean, measure.successes_among) if measure.successes_among else None,
        expected=partial(_mean, measure.expected) if measure.expected else None,
        deviations=partial(_side_by_side, measure.deviations) if measure.deviations else None,
    )


@dataclass(frozen=True)
class MeanOfRuns(Target[SampleT, Blocks[BlockT]]):
    """Several runs as one target. Its `sample` and its plots are those of the first run."""

    by_run: tuple[Target[SampleT, BlockT], ...]

    @property
    def plotted(self) -> Target[SampleT, BlockT]:
        return self.by_run[0]

    @property
    def runs(self) -> list[Target[SampleT, BlockT]]:
        return list(self.by_run)

    def block(self, counts: Counts | None = None) -> Blocks[BlockT]:
        return Blocks(run.block(counts) for run in self.by_run)

    def squared(self) -> Blocks[BlockT]:
        return Blocks(run.squared() for run in self.by_run)

    def curve(self, block: Blocks[BlockT]) -> FloatArray | None:
        return self.plotted.curve(block[0])

    def calibration_plot(self, replicates: FloatArray | None = None, level: float = 0) -> Iterator[tuple[str, Series]]:
        return self.plotted.calibration_plot(replicates, level)


def mean_of(*runs: Target[SampleT, BlockT]) -> TargetOf[SampleT]:
    """One target for all the runs. A single run is its own mean."""
    first = runs[0]
    if len(runs) == 1:
        return first
    measures = [averaged(measure) for measure in first.measures]
    replicated = [averaged(measure) for measure in first.replicated]
    return MeanOfRuns(first.stratum, first.sample, measures, first.size, replicated, runs)
