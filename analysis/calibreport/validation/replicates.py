"""Runs the bootstrap: every target of an arm is measured on the same blocks of counts."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from calibreport.core.arrays import Counts, FloatArray, derive_seed
from calibreport.core.dataset import Dataset, Split
from calibreport.execution.workers import Workers, progress
from calibreport.inference.draws import Resampling, Span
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
        tested = np.zeros(dataset.units.max() + 1, dtype=bool)
        for split in splits:
            tested[dataset.units[split.assess]] = True
        pools, seed = (np.flatnonzero(tested), np.flatnonzero(~tested)), derive_seed(self.seed, "bootstrap")
        cases = None if dataset.prevalence is None else dataset.outcome.codes == 1
        return Replicator(Resampling(len(tested), *pools, self.replicates, seed, cases), self.level, workers)


@dataclass(frozen=True)
class Replicator:
    """Runs jobs on one study's draws."""

    resampling: Resampling
    level: float
    workers: Workers

    def run(self, job: Job, width: int, label: str, jackknife: bool = False) -> tuple[Values, Values]:
        """The job's values over all bootstrap replicates and, if asked, all jackknife ones. It reads `width` rows."""
        spans = [span for span in self.resampling.spans(width) if jackknife or not span.jackknife]
        parts: tuple[dict[Hashable, list[FloatArray]], ...] = ({}, {})
        results = progress(self.workers.blocks(_run_span, (job, self.resampling), spans), len(spans), label)
        for span, values in zip(spans, results, strict=True):
            for key, value in values.items():
                parts[span.jackknife].setdefault(key, []).append(value)
        drawn, left_out = ({key: np.concatenate(part.pop(key)) for key in list(part)} for part in parts)
        return drawn, left_out

    def first(self, count: int) -> "Replicator":
        """For at most `count` of the same replicates."""
        return replace(self, resampling=self.resampling.first(count))

    def describe(self, refit: bool, by_rows: Sequence[str] = ()) -> BootstrapStep:
        draws, level = self.resampling, self.level
        return BootstrapStep(
            replicates=draws.replicates, level=level, refit=refit, units=len(draws.tested), by_rows=list(by_rows)
        )


def _run_span(shared: tuple[Job, Resampling], span: Span) -> Values:
    job, resampling = shared
    return job(resampling.counts(span), span.jackknife)


@dataclass(frozen=True)
class MeasureTargets:
    """A job. Keys are (stratum, measure). A biased measure gives its deviations, and `CURVE` the smoothed curve."""

    targets: list[Target]
    known: frozenset[Any] = frozenset()
    """Keys to pass over."""

    def __call__(self, counts: Counts, jackknife: bool) -> Values:
        values: Values = {}
        for target in self.targets:
            block = target.block(counts)
            for measure in target.replicated:
                if (target.stratum, measure.name) in self.known:
                    continue
                if not measure.biased:
                    values[target.stratum, measure.name] = measure.compute(block)
                elif measure.deviations is not None and not jackknife:
                    values[target.stratum, measure.name] = measure.deviations(block)
            if not jackknife and (curve := target.curve(block)) is not None:
                values[target.stratum, CURVE] = curve
        return values
