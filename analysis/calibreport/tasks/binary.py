"""The task of predicting one event."""

from collections.abc import Iterator
from typing import Any, ClassVar, TypeVar

import numpy as np

from calibreport.core.arrays import BoolArray, FloatArray, IntArray, derive_seed
from calibreport.core.dataset import Dataset
from calibreport.core.outcomes import OutcomeKind
from calibreport.core.pooled import Pooled
from calibreport.core.scores import Scores
from calibreport.inference.intervals import NEAR_BOUNDARY, band, gain_in_trials, wilson
from calibreport.measures import curves
from calibreport.measures.binary import BINARY
from calibreport.measures.null import calibration_tests, simulate_perfect
from calibreport.measures.registry import Measure, Registry
from calibreport.measures.sample import BinaryBlock, BinarySample
from calibreport.results import NONE, Stratum
from calibreport.results.findings import Findings, Keys, Series
from calibreport.tasks.base import Task
from calibreport.tasks.target import Size, Target, TargetOf, rankings_of, weights_of

EventBlock = TypeVar("EventBlock", bound=BinaryBlock)


class EventTarget(Target[BinarySample, EventBlock]):
    """Risks of one event, which may be one class against the rest."""

    def curve(self, block: EventBlock) -> FloatArray:
        return np.asarray(block.smoothed[0].astype(np.float32))

    def _band(self, curve: FloatArray, replicates: FloatArray, level: float) -> FloatArray:
        """The curve's pointwise band.

        Where few events or non-events are near, resampling cannot vary, so there it also spans Wilson's interval.
        """
        limits = band(replicates, level)
        rates = curve.clip(0, 1)
        rows = self.sample.smoother.effective_rows() * gain_in_trials(rates, *self.sample.typical_weights)
        rows = np.maximum(rows / self.size.repeats, 1)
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


class ScoreTarget(Target[BinarySample, EventBlock]):
    """A score that orders the rows, and gives no risks."""

    def calibration_plot(self, replicates: FloatArray | None = None, level: float = 0) -> Iterator[tuple[str, Series]]:
        return iter(())


def uncalibrated_scores(pooled: Pooled) -> FloatArray | None:
    """Each prediction's uncalibrated score, where all folds share it."""
    return None if pooled.shared is None else pooled.shared.values[pooled.rows]


def scores_to_measure(pooled: Pooled) -> Scores:
    """The predictions. Scores that give no risks are measured through their rankings, so zeros stand in for them."""
    return Scores(np.zeros(len(pooled.rows)), "logit") if pooled.rank_only else pooled.scores


def add_confusion(findings: Findings, keys: Keys, sample: BinarySample, copies: float) -> None:
    cells = sample.block().confusion._asdict()
    findings.add_statistic(keys, "confusion", {cell: count[0] / copies for cell, count in cells.items()})


class Binary(Task[BinarySample]):
    name: ClassVar[OutcomeKind] = "binary"
    measures: ClassVar[Registry[Any]] = BINARY
    default_calibrators = ("platt", "temperature", "isotonic")

    def target_of_run(
        self, dataset: Dataset, pooled: Pooled, stratum: Stratum, members: BoolArray | None
    ) -> TargetOf[BinarySample]:
        assert pooled.ranks is not None
        in_stratum = pooled if members is None else pooled.take(members)
        sample = BinarySample(
            scores_to_measure(in_stratum),
            dataset.outcome.codes[in_stratum.rows],
            dataset.units[in_stratum.rows],
            threshold=self.threshold_of(dataset),
            bins=self.bins,
            rankings=rankings_of(dataset, pooled, 1, pooled.ranks, uncalibrated_scores(pooled), members),
            weights=weights_of(dataset, pooled, members),
            confidence_bins=self.confidence_bins,
            positive=in_stratum.positive,
        )
        measures = [self._offered(measure, pooled.rank_only) for measure in BINARY.values()]
        size = Size.of(dataset, in_stratum)
        if pooled.rank_only:
            return ScoreTarget(stratum, sample, measures, size, measures)
        return EventTarget(stratum, sample, measures, size, measures)

    def _offered(self, measure: Measure[EventBlock], rank_only: bool) -> Measure[EventBlock]:
        """The measure, or in its place the reason why these predictions cannot have it."""
        if self.rule and measure.name == "net_benefit":
            return measure.withheld("a chosen threshold does not say what a false positive costs")
        # A rule chooses its threshold on the score's own scale, so it classifies without risks.
        needs_no_risks = measure.depends_on in ("ranks", "outcomes") or (self.rule and measure.classifies)
        if rank_only and not needs_no_risks:
            return measure.withheld("a score gives no risks")
        return measure

    def kept(self, keeps_order: bool, keeps_top_class: bool, stratum: Stratum) -> set[str]:
        at_one_half = {self.threshold, *self.rates.values()} == {0.5}
        keeps_classes = keeps_order if self.rule else keeps_top_class and at_one_half
        kept = set()
        if keeps_order:
            kept.add("ranks")
        if keeps_classes:
            kept.add("classes")
        return kept

    def cuts(self, target: TargetOf[BinarySample]) -> FloatArray | None:
        return curves.DECISION_THRESHOLDS if isinstance(target.plotted, EventTarget) else None

    def add_plots(self, findings: Findings, keys: Keys, target: TargetOf[BinarySample], copies: float) -> None:
        if isinstance(target, EventTarget) or self.rule:
            add_confusion(findings, keys, target.sample, copies)
        if isinstance(target, EventTarget):
            findings.add_curve(keys, "decision", curves.decision_curve(target.sample))
        if keys["calibrator"] == NONE:
            findings.add_curve(keys, "roc", curves.roc_curve(target.sample))
            findings.add_curve(keys, "precision_recall", curves.precision_recall_curve(target.sample))

    def add_if_calibrated(
        self, findings: Findings, keys: Keys, target: TargetOf[BinarySample], rows: IntArray, level: float, seed: int
    ) -> None:
        perfect = simulate_perfect(target.sample, rows, derive_seed(seed, "perfect"))
        findings.add_statistic(keys, "if_calibrated", perfect.expected)
        lower, upper = band(perfect.isotonic_curves, level)
        findings.add_curve(keys, "isotonic", curves.isotonic_curve(target.sample) | {"lower": lower, "upper": upper})

    def add_tests(self, findings: Findings, keys: Keys, target: TargetOf[BinarySample]) -> None:
        findings.add_statistic(keys, "tests", calibration_tests(target.sample))

    def exported(self, scores: Scores) -> FloatArray:
        return scores.risk()

    def watched_class(self, scores: Scores) -> IntArray:
        return np.ones(len(scores), dtype=np.intp)
