"""Runs the bootstrap: every target of an arm is measured on the same blocks of counts."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from calibreport.core.arrays import Counts, FloatArray, derive_seed
from calibreport.core.dataset import Dataset, Split
from calibreport.execution.workers import Workers, progress
from calibreport.inference.draws import Resampling, Span
from calibreport.measures.blocks import BlockT
from calibreport.results.steps import BootstrapStep
from calibreport.tasks.target import Target

Values = dict[Any, FloatArray]
Job = Callable[[Counts, bool], Values]
"""From a block of counts, and whether it is the jackknife's, to arrays with one row a replicate."""

CURVE = "curve"


@dataclass(frozen=True)
class Bootstrap:
    """What the study asks of its intervals."""

    replicates: int
    level: float
    refit: Literal["auto", "calibrator", "none"]
    seed: int

    def over(self, dataset: Dataset, splits: Sequence[Split], workers: Workers) -> "Replicator":
        """The replicator of these splits, which draws the tested units apart from the others."""
        tested = np.zeros(dataset.units.max() + 1, dtype=bool)
        for split in splits:
            tested[dataset.units[split.assess]] = True
        resampling = Resampling(
            n_units=len(tested),
            tested=np.flatnonzero(tested),
            untested=np.flatnonzero(~tested),
            replicates=self.replicates,
            seed=derive_seed(self.seed, "bootstrap"),
            fixed=[
                members & (dataset.outcome.codes == code)
                for members, _ in dataset.case_control_samples(dataset.rows)
                for code in (0, 1)
            ],
        )
        return Replicator(resampling, self.level, workers)


@dataclass(frozen=True)
class Replicator:
    """Runs jobs on one study's draws."""

    resampling: Resampling
    level: float
    workers: Workers

    def run(self, job: Job, width: int, label: str, jackknife: bool = False) -> tuple[Values, Values]:
        """The job's values over all bootstrap replicates and, if asked, all jackknife ones. It reads `width` rows."""
        spans = [span for span in self.resampling.spans(width) if jackknife or not span.jackknife]
        drawn: dict[Hashable, list[FloatArray]] = {}
        left_out: dict[Hashable, list[FloatArray]] = {}
        results = progress(self.workers.blocks(_run_span, (job, self.resampling), spans), len(spans), label)
        for span, values in zip(spans, results, strict=True):
            pieces = left_out if span.jackknife else drawn
            for key, value in values.items():
                pieces.setdefault(key, []).append(value)
        return _joined(drawn), _joined(left_out)

    def first(self, count: int) -> "Replicator":
        """The same replicator, cut short at `count` replicates."""
        return replace(self, resampling=self.resampling.first(count))

    def describe(self, refit: bool, by_rows: Sequence[str] = ()) -> BootstrapStep:
        draws = self.resampling
        return BootstrapStep(
            replicates=draws.replicates, level=self.level, refit=refit, units=len(draws.tested), by_rows=list(by_rows)
        )


def _joined(pieces: dict[Hashable, list[FloatArray]]) -> Values:
    """Each key's blocks, end to end. `pieces` is emptied on the way, so that memory never holds everything twice."""
    return {key: np.concatenate(pieces.pop(key)) for key in list(pieces)}


def _run_span(shared: tuple[Job, Resampling], span: Span) -> Values:
    job, resampling = shared
    return job(resampling.counts(span), span.jackknife)


@dataclass(frozen=True)
class MeasureTargets:
    """A job that measures targets, by (stratum, measure).

    A biased measure gives its deviations, and `CURVE` in place of a measure gives the smoothed curve.
    """

    targets: list[Target]
    known: frozenset[Any] = frozenset()
    """Keys to pass over."""

    def __call__(self, counts: Counts, jackknife: bool) -> Values:
        values: Values = {}
        for target in self.targets:
            values |= self._measure(target, counts, jackknife)
        return values

    def _measure(self, target: Target[Any, BlockT], counts: Counts, jackknife: bool) -> Values:
        values: Values = {}
        block = target.block(counts)
        for measure in target.replicated:
            key = target.stratum, measure.name
            if key in self.known:
                continue
            if not measure.biased:
                values[key] = measure.compute(block)
            elif measure.deviations is not None and not jackknife:
                values[key] = measure.deviations(block)
        curve = None if jackknife else target.curve(block)
        if curve is not None:
            values[target.stratum, CURVE] = curve
        return values
