"""Runs the bootstrap: every target of an arm is measured on the same blocks of counts."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np

from calibreport.core.arrays import Counts, FloatArray, derive_seed
from calibreport.inference.draws import Resampling, Span
from calibreport.measures.sample import BinaryBlock
from calibreport.pipeline.targets import Target
from calibreport.pipeline.workers import Workers, progress
from calibreport.results import Step
from calibreport.study.plan import Plan

Values = dict[Any, FloatArray]
Job = Callable[[Counts, bool], Values]
"""From a block of counts, and whether it is the jackknife's, to arrays with one row a replicate."""
CURVE = "curve"


def resampling_of(plan: Plan) -> Resampling:
    units = plan.dataset.units
    tested = np.zeros(units.max() + 1, dtype=bool)
    for split in plan.splits:
        tested[units[split.assess]] = True
    seed = derive_seed(plan.study.seed, "bootstrap")
    return Resampling(
        len(tested), np.flatnonzero(tested), np.flatnonzero(~tested), plan.study.bootstrap.replicates, seed
    )


def bootstrap_step(plan: Plan, resampling: Resampling, refit: bool) -> Step:
    facts = {"replicates": resampling.replicates, "level": plan.study.bootstrap.level, "refit": refit}
    return Step.of("bootstrap", **facts, units=len(resampling.tested))


@dataclass(frozen=True)
class MeasureTargets:
    """Keys are (stratum, measure). A biased measure gives its deviations, and `CURVE` the smoothed curve."""

    targets: list[Target]

    def __call__(self, counts: Counts, jackknife: bool) -> Values:
        values: Values = {}
        for target in self.targets:
            block = target.sample.block(counts)
            for measure in target.replicated:
                if measure.deviations is None and not measure.no_interval:
                    values[target.stratum, measure.name] = measure.compute(block)
                elif measure.deviations is not None and not jackknife:
                    values[target.stratum, measure.name] = measure.deviations(block)
            if isinstance(block, BinaryBlock) and not jackknife:
                values[target.stratum, CURVE] = block.smoothed[0].astype(np.float32)
        return values


def _run_span(shared: tuple[Job, Resampling], span: Span) -> Values:
    job, resampling = shared
    return job(resampling.counts(span), span.jackknife)


def replicate(
    job: Job, resampling: Resampling, width: int, workers: Workers, label: str, jackknife: bool = False
) -> tuple[Values, Values]:
    """The job's values over all bootstrap replicates and, if asked, all jackknife ones. It reads `width` rows."""
    spans = [span for span in resampling.spans(width) if jackknife or not span.jackknife]
    # Freeing one large array makes glibc keep smaller ones for reuse, and not fault their pages in for every block.
    np.empty(31 * 2**20, dtype=np.uint8)
    parts: tuple[dict[Hashable, list[FloatArray]], ...] = ({}, {})
    results = progress(workers.blocks(_run_span, (job, resampling), spans), len(spans), "" if workers.quiet else label)
    for span, values in zip(spans, results, strict=True):
        for key, value in values.items():
            parts[span.jackknife].setdefault(key, []).append(value)
    drawn, left_out = ({key: np.concatenate(part.pop(key)) for key in list(part)} for part in parts)
    return drawn, left_out
