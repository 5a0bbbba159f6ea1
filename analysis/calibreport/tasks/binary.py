"""The task of predicting one event."""

from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np

from calibreport.core.arrays import BoolArray, FloatArray, IntArray, derive_seed
from calibreport.core.dataset import Dataset
from calibreport.core.pooled import Pooled
from calibreport.core.scores import Scores
from calibreport.inference.intervals import NEAR_BOUNDARY, band, wilson
from calibreport.measures import curves
from calibreport.measures.binary import BINARY
from calibreport.measures.null import calibration_tests, simulate_perfect
from calibreport.measures.registry import Measure, Registry
from calibreport.measures.sample import BinarySample
from calibreport.results import NONE, Stratum
from calibreport.results.findings import Findings, Keys, Series
from calibreport.results.headlines import TaskName
from calibreport.tasks.base import Task
from calibreport.tasks.target import Size, Target, rankings_of, weights_of


class EventTarget(Target):
    """Risks of one event, which may be one class against the rest."""

    def curve(self, block: Any) -> FloatArray:
        return np.asarray(block.smoothed[0].astype(np.float32))

    def _band(self, curve: FloatArray, replicates: FloatArray, level: float) -> FloatArray:
        """Where few events (or non-events) are near, resampling cannot vary, so it also spans Wilson's interval."""
        limits, rates = band(replicates, level), curve.clip(0, 1)
        rows = np.maximum(self.sample.smoother.effective_rows() / self.size.repeats, 1)
        for anchor in np.flatnonzero(rows * np.minimum(rates, 1 - rates) < NEAR_BOUNDARY):
            lower, upper, _ = wilson(rates[anchor], rows[anchor], level)
            limits[:, anchor] = np.fmin(limits[0, anchor], lower), np.fmax(limits[1, anchor], upper)
        return limits

    def calibration_plot(self, replicates: FloatArray | None = None, level: float = 0) -> Iterator[tuple[str, Series]]:
        curve = self.sample.block().smoothed[0][0]
        limits = None if replicates is None else self._band(curve, replicates, level)
        yield "calibration", curves.calibration_curve(self.sample, curve, limits)
        yield "groups", curves.grouped_points(self.sample)
        yield "risks", curves.risk_distribution(self.sample)


class ScoreTarget(Target):
    """A score that orders the rows, and gives no risks."""

    def calibration_plot(self, replicates: FloatArray | None = None, level: float = 0) -> Iterator[tuple[str, Series]]:
        return iter(())


class Binary(Task):
    name: ClassVar[TaskName] = "binary"
    measures: ClassVar[Registry[Any]] = BINARY
    default_calibrators = ("temperature", "platt", "isotonic")

    def target_of_run(self, dataset: Dataset, pooled: Pooled, stratum: Stratum, members: BoolArray | None) -> Target:
        assert pooled.ranks is not None
        raw = None if pooled.shared is None else pooled.shared.values[pooled.rows]
        rankings = rankings_of(dataset, pooled, 1, pooled.ranks, raw, members)
        weights = weights_of(dataset, pooled, members)
        pooled = pooled if members is None else pooled.take(members)
        outcome, units = dataset.outcome.codes[pooled.rows], dataset.units[pooled.rows]
        scores = Scores(np.zeros(len(outcome)), "logit") if pooled.rank_only else pooled.scores
        sample = BinarySample(
            scores, outcome, units, self.threshold, self.bins, rankings, weights, self.confidence_bins, pooled.positive
        )
        measures = [self._offered(measure, pooled.rank_only) for measure in BINARY.values()]
        return (ScoreTarget if pooled.rank_only else EventTarget)(
            stratum, sample, measures, Size.of(dataset, pooled), measures
        )

    def _offered(self, measure: Measure, rank_only: bool) -> Measure:
        if self.rule and measure.name == "net_benefit":
            return measure.withheld("a chosen threshold does not say what a false positive costs")
        if rank_only and measure.depends_on not in ("ranks", "outcomes", *["classes"] * bool(self.rule)):
            return measure.withheld("a score gives no risks")
        return measure

    def kept(self, keeps_order: bool, keeps_top_class: bool, stratum: Stratum) -> set[str]:
        kept = {
            "ranks": keeps_order,
            "classes": keeps_order if self.rule else keeps_top_class and self.threshold == 0.5,
        }
        return {name for name, holds in kept.items() if holds}

    def cuts(self, target: Target) -> FloatArray | None:
        return curves.DECISION_THRESHOLDS if isinstance(target.plotted, EventTarget) else None

    def add_plots(self, found: Findings, keys: Keys, target: Target, copies: float) -> None:
        if isinstance(target, EventTarget) or self.rule:
            confusion = target.sample.block().confusion._asdict()
            found.add_statistic(keys, "confusion", {cell: count[0] / copies for cell, count in confusion.items()})
        if isinstance(target, EventTarget):
            found.add_curve(keys, "decision", curves.decision_curve(target.sample))
        if keys["calibrator"] == NONE:
            found.add_curve(keys, "roc", curves.roc_curve(target.sample))
            found.add_curve(keys, "precision_recall", curves.precision_recall_curve(target.sample))

    def add_if_calibrated(
        self, found: Findings, keys: Keys, target: Target, rows: IntArray, level: float, seed: int
    ) -> None:
        perfect = simulate_perfect(target.sample, rows, derive_seed(seed, "perfect"))
        found.add_statistic(keys, "if_calibrated", perfect.expected)
        lower, upper = band(perfect.isotonic_curves, level)
        found.add_curve(keys, "isotonic", curves.isotonic_curve(target.sample) | {"lower": lower, "upper": upper})

    def add_tests(self, found: Findings, keys: Keys, target: Target) -> None:
        found.add_statistic(keys, "tests", calibration_tests(target.sample))

    def exported(self, scores: Scores) -> FloatArray:
        return scores.risk()

    def watched_class(self, scores: Scores) -> IntArray:
        return np.ones(len(scores), dtype=np.intp)
