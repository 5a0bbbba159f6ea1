"""The task of predicting an event by one horizon, where some outcomes are censored."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from calibreport.core.arrays import BoolArray, FloatArray, IntArray
from calibreport.core.dataset import Dataset
from calibreport.core.outcomes import TimeToEvent
from calibreport.core.pooled import Pooled
from calibreport.core.survival.follow_up import COMPETING, FollowUp
from calibreport.measures import curves
from calibreport.measures.blocks import BlockT
from calibreport.measures.censored import CensoredBlock, CensoredCuts, CensoredSample
from calibreport.measures.concordance import Concordance
from calibreport.measures.registry import Measure
from calibreport.measures.sample import BinarySample
from calibreport.measures.survival import SURVIVAL, WITHOUT_COMPETING
from calibreport.results import NONE, Note, Stratum
from calibreport.results.findings import Findings, Keys, Series
from calibreport.tasks.binary import (
    Binary,
    EventTarget,
    ScoreTarget,
    add_confusion,
    scores_to_measure,
    uncalibrated_scores,
)
from calibreport.tasks.target import Size, Target, TargetOf, rankings_of

MOST_FOR_GRIDS = 50_000
"""More predictions get no slider and no band on the decision curve, which hold a value for each row and threshold."""


class CensoredTarget(EventTarget[CensoredBlock]):
    """Risks of an event by a horizon."""

    sample: CensoredSample

    @property
    def weighted(self) -> bool:
        return True

    def cuts(self, thresholds: FloatArray) -> CensoredCuts:
        return CensoredCuts(self.sample, thresholds)

    def remarks(self, threshold: float) -> tuple[Note, ...]:
        if self.sample.ends_early(threshold):
            return (Note(code="side_ends_early"),)
        return ()


def _follow_up(dataset: Dataset) -> FollowUp:
    assert isinstance(dataset.outcome, TimeToEvent)
    return dataset.outcome.follow_up


def _concordance(follow_up: FollowUp, units: IntArray, scores: FloatArray, rows: IntArray | slice) -> Concordance:
    return Concordance(scores, follow_up, np.arange(len(units))[rows], units[rows])


def _decision_curve(sample: CensoredSample) -> Series:
    thresholds = curves.DECISION_THRESHOLDS
    # Thresholds that cut the sorted rows at the same place share their pseudo-values.
    starts, cut_of_threshold = np.unique(sample.risk.searchsorted(thresholds), return_inverse=True)
    rows = np.arange(len(sample))
    events_above = np.array([sample.censoring.pseudo(sample.outcome, rows >= start).mean() for start in starts])
    true_positives = events_above[cut_of_threshold]
    false_positives = 1 - starts[cut_of_threshold] / len(sample) - true_positives
    rate = sample.occurred.mean()
    odds = thresholds / (1 - thresholds)
    return {
        "threshold": thresholds,
        "net_benefit": true_positives - odds * false_positives,
        "treat_all": rate - odds * (1 - rate),
    }


class Survival(Binary):
    name = "survival"
    measures = SURVIVAL
    default_calibrators = ("platt", "temperature", "isotonic")

    def offered(self, dataset: Dataset) -> list[Measure[CensoredBlock]]:
        competing = (_follow_up(dataset).last.states == COMPETING).any()
        return [measure for name, measure in SURVIVAL.items() if not (competing and name in WITHOUT_COMPETING)]

    def target_of_run(
        self, dataset: Dataset, pooled: Pooled, stratum: Stratum, members: BoolArray | None
    ) -> TargetOf[BinarySample]:
        assert pooled.ranks is not None
        in_stratum = pooled if members is None else pooled.take(members)
        follow_up = _follow_up(dataset).as_tested().take(in_stratum.rows)
        units = dataset.units[in_stratum.rows]
        ranked = partial(rankings_of, dataset, pooled, 1, pooled.ranks, uncalibrated_scores(pooled), members)
        sample = CensoredSample(
            scores_to_measure(in_stratum),
            follow_up,
            units,
            self.threshold_of(dataset),
            self.bins,
            rankings=ranked(weights=follow_up.censoring.weights),
            concordance=partial(ranked, ranker=partial(_concordance, follow_up, units)),
        )
        measures = [self._offered(measure, pooled.rank_only) for measure in self.offered(dataset)]
        ends_early = follow_up.ends_early
        if ends_early:
            measures = [measure.withheld("follow-up ended before the horizon") for measure in measures]
        size = Size.of(dataset, in_stratum)
        if pooled.rank_only or ends_early:
            return ScoreTarget(stratum, sample, measures, size, measures)
        return CensoredTarget(stratum, sample, measures, size, measures)

    def cuts(self, target: TargetOf[BinarySample]) -> FloatArray | None:
        return super().cuts(target) if len(target.sample) <= MOST_FOR_GRIDS else None

    def add_plots(self, findings: Findings, keys: Keys, target: TargetOf[BinarySample], copies: float) -> None:
        if isinstance(target, CensoredTarget):
            add_confusion(findings, keys, target.sample, copies)
            findings.add_curve(keys, "decision", _decision_curve(target.sample))
        if keys["calibrator"] == NONE:
            findings.add_curve(keys, "roc", curves.roc_curve(target.sample))

    def add_if_calibrated(
        self, findings: Findings, keys: Keys, target: TargetOf[BinarySample], rows: IntArray, level: float, seed: int
    ) -> None:
        """Risks at one horizon do not say when events would come, so none can be simulated."""

    def add_noise(
        self, findings: Findings, keys: Keys, target: TargetOf[BinarySample], drawn: dict[Any, FloatArray]
    ) -> None:
        if noise := dict(self._noise(target, drawn)):
            findings.add_statistic(keys, "if_calibrated", noise)

    @staticmethod
    def _noise(target: Target[BinarySample, BlockT], drawn: dict[Any, FloatArray]) -> Iterator[tuple[str, float]]:
        """The mean size of each calibration error's bootstrap noise, by measure."""
        for measure in target.measures:
            if measure.deviations:
                errors = drawn[target.stratum, measure.name] - measure.deviations(target.block())
                yield measure.name, float(np.nanmean(np.abs(errors).sum(axis=1)))

    def add_tests(self, findings: Findings, keys: Keys, target: TargetOf[BinarySample]) -> None:
        """The classical tests do not allow for censoring."""
