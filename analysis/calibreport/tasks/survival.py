"""The task of predicting an event by one horizon, where some outcomes are censored."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from calibreport.core.arrays import BoolArray, FloatArray, IntArray
from calibreport.core.dataset import Dataset
from calibreport.core.outcomes import TimeToEvent
from calibreport.core.pooled import Pooled
from calibreport.core.scores import Scores
from calibreport.core.survival.follow_up import COMPETING, FollowUp
from calibreport.measures import curves
from calibreport.measures.censored import CensoredCuts, CensoredSample
from calibreport.measures.concordance import Concordance
from calibreport.measures.registry import Measure
from calibreport.measures.survival import SURVIVAL, WITHOUT_COMPETING
from calibreport.results import NONE, Note, Stratum
from calibreport.results.findings import Findings, Keys, Series
from calibreport.tasks.binary import Binary, EventTarget, ScoreTarget
from calibreport.tasks.target import Size, Target, rankings_of

MOST_FOR_GRIDS = 50_000
"""More predictions get no slider and no band on the decision curve, which hold a value for each row and threshold."""


class CensoredTarget(EventTarget):
    @property
    def weighted(self) -> bool:
        return True

    def cuts(self, thresholds: FloatArray) -> CensoredCuts:
        return CensoredCuts(self.sample, thresholds)

    def remarks(self, threshold: float) -> tuple[Note, ...]:
        return (Note(code="side_ends_early"),) * self.sample.ends_early(threshold)


def _follow_up(dataset: Dataset) -> FollowUp:
    assert isinstance(dataset.outcome, TimeToEvent)
    return dataset.outcome.follow_up


def _concordance(follow_up: FollowUp, units: IntArray, scores: FloatArray, rows: IntArray | slice) -> Concordance:
    return Concordance(scores, follow_up.take(rows), follow_up.censoring.weights[rows], units[rows])


def _decision_curve(sample: CensoredSample) -> Series:
    thresholds, rate = curves.DECISION_THRESHOLDS, sample.plain.pseudo(sample.outcome).mean()
    starts, own = np.unique(sample.risk.searchsorted(thresholds), return_inverse=True)
    rows, odds = np.arange(len(sample)), thresholds / (1 - thresholds)
    true = np.array([sample.plain.pseudo(sample.outcome, rows >= start).mean() for start in starts])[own]
    false = 1 - starts[own] / len(sample) - true
    return {"threshold": thresholds, "net_benefit": true - odds * false, "treat_all": rate - odds * (1 - rate)}


class Survival(Binary):
    name = "survival"
    measures = SURVIVAL
    default_calibrators = ("platt", "temperature", "isotonic")

    def offered(self, dataset: Dataset) -> list[Measure]:
        competing = (_follow_up(dataset).last.states == COMPETING).any()
        return [one for name, one in SURVIVAL.items() if not (competing and name in WITHOUT_COMPETING)]

    def target_of_run(self, dataset: Dataset, pooled: Pooled, stratum: Stratum, members: BoolArray | None) -> Target:
        assert pooled.ranks is not None
        own = pooled if members is None else pooled.take(members)
        raw = None if pooled.shared is None else pooled.shared.values[pooled.rows]
        follow_up, units = _follow_up(dataset).take(own.rows), dataset.units[own.rows]
        ranked = partial(rankings_of, dataset, pooled, 1, pooled.ranks, raw, members)
        sample = CensoredSample(
            Scores(np.zeros(len(units)), "logit") if own.rank_only else own.scores,
            follow_up,
            units,
            self.threshold,
            self.bins,
            ranked(weights=follow_up.censoring.weights),
            partial(ranked, ranker=partial(_concordance, follow_up.unstratified(), units)),
        )
        measures = [self._offered(measure, own.rank_only) for measure in self.offered(dataset)]
        if short := sample.censoring.ending_early():
            measures = [measure.withheld("follow-up ended before the horizon") for measure in measures]
        kind = ScoreTarget if own.rank_only or short else CensoredTarget
        return kind(stratum, sample, measures, Size.of(dataset, own), measures)

    def cuts(self, target: Target) -> FloatArray | None:
        return super().cuts(target) if len(target.sample) <= MOST_FOR_GRIDS else None

    def add_plots(self, found: Findings, keys: Keys, target: Target, copies: float) -> None:
        if isinstance(target, CensoredTarget):
            confusion = target.sample.block().confusion._asdict()
            found.add_statistic(keys, "confusion", {cell: count[0] / copies for cell, count in confusion.items()})
            found.add_curve(keys, "decision", _decision_curve(target.sample))
        if keys["calibrator"] == NONE:
            found.add_curve(keys, "roc", curves.roc_curve(target.sample))

    def add_if_calibrated(
        self, found: Findings, keys: Keys, target: Target, rows: IntArray, level: float, seed: int
    ) -> None:
        """Risks at one horizon do not say when events would come, so none can be simulated."""

    def add_noise(self, found: Findings, keys: Keys, target: Target, drawn: dict[Any, FloatArray]) -> None:
        if noise := dict(self._noise(target, drawn)):
            found.add_statistic(keys, "if_calibrated", noise)

    @staticmethod
    def _noise(target: Target, drawn: dict[Any, FloatArray]) -> Iterator[tuple[str, float]]:
        for measure in target.measures:
            if measure.deviations:
                errors = drawn[target.stratum, measure.name] - measure.deviations(target.block())
                yield measure.name, float(np.nanmean(np.abs(errors).sum(axis=1)))

    def add_tests(self, found: Findings, keys: Keys, target: Target) -> None:
        """The classical tests do not allow for censoring."""
