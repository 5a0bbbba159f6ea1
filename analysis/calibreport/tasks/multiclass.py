"""The task of predicting one of several classes."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from calibreport.core.arrays import BoolArray, FloatArray, IntArray, derive_seed
from calibreport.core.dataset import Dataset
from calibreport.core.pooled import Pooled
from calibreport.core.scores import MANY_CLASSES, Scores
from calibreport.measures.binary import BINARY
from calibreport.measures.multiclass import MULTICLASS, MulticlassSample
from calibreport.measures.null import simulated_outcomes
from calibreport.measures.sample import BinarySample
from calibreport.results import Stratum
from calibreport.results.findings import Findings, Keys, Series
from calibreport.tasks.base import Task
from calibreport.tasks.binary import EventTarget
from calibreport.tasks.runs import mean_of
from calibreport.tasks.target import Size, Target, rankings_of, weights_of

_MOST_CONFUSED = 12
_OF_MANY_CLASSES = ("auc", "oe_ratio", "ece")
"""All that is measured for each of very many classes."""


class ClassesTarget(Target):
    def calibration_plot(self, replicates: FloatArray | None = None, level: float = 0) -> Iterator[tuple[str, Series]]:
        size, correct, confidence = self.sample.top_label.sums(self.sample.block().weights)[:, 0]
        series = {"from": self.sample.top_label.lower, "to": self.sample.top_label.upper, "share": size / size.sum()}
        yield "reliability", series | {"confidence": confidence / size, "accuracy": correct / size}


def _confusion(sample: MulticlassSample, copies: float) -> Series:
    """With many classes, only those that are most often mistaken for each other; the index -1 is all the others."""
    count, true, predicted = sample.scores.n_classes, sample.outcome, sample.predicted
    shown = np.arange(count)
    if count > MANY_CLASSES:
        pairs, sizes = np.unique((true * count + predicted)[true != predicted], return_counts=True)
        worst = np.column_stack(np.divmod(pairs[np.argsort(-sizes, kind="stable")], count)).ravel()
        shown = np.array([*list(dict.fromkeys([*worst.tolist(), *range(count)]))[:_MOST_CONFUSED], -1])
    position = np.full(count, len(shown) - 1)
    position[shown[shown >= 0]] = np.arange(np.count_nonzero(shown >= 0))
    cells = (position[true] * len(shown) + position[predicted])[sample.order]
    counts = np.bincount(cells, sample.weights, len(shown) ** 2) / copies
    return {"true": np.repeat(shown, len(shown)), "predicted": np.tile(shown, len(shown)), "count": counts}


class Multiclass(Task):
    name = "multiclass"
    measures = MULTICLASS
    class_measures = BINARY
    default_calibrators = ("temperature",)
    plots_loss_curve = True

    def target_of_run(self, dataset: Dataset, pooled: Pooled, stratum: Stratum, members: BoolArray | None) -> Target:
        whole, pooled = pooled, pooled if members is None else pooled.take(members)
        outcome, units = dataset.outcome.codes[pooled.rows], dataset.units[pooled.rows]
        sample = MulticlassSample(
            pooled.scores, outcome, units, weights_of(dataset, whole, members), self.confidence_bins
        )
        if pooled.n_folds > 1:
            raw = None if whole.shared is None else whole.shared.take(whole.rows).one_against_rest()
            sample.rankings = [
                rankings_of(dataset, whole, k, scores.values, None if raw is None else raw[k].values, members)
                for k, scores in enumerate(sample.by_class if members is None else whole.scores.one_against_rest())
            ]
        measures, many = list(MULTICLASS.values()), pooled.scores.n_classes > MANY_CLASSES
        replicated = [measure for measure in measures if not (many and measure.per_class)]
        return ClassesTarget(stratum, sample, measures, Size.of(dataset, pooled), replicated)

    def class_targets(self, dataset: Dataset, pooled: Pooled, whole: Target) -> tuple[list[Target], Iterator[Target]]:
        many, units = pooled.scores.n_classes > MANY_CLASSES, dataset.units[pooled.rows]
        measures = [BINARY[name] for name in (_OF_MANY_CLASSES if many else BINARY) if name != "top_label_ece"]
        sizes = dataset.outcome.counts(np.unique(pooled.rows))

        def against_the_rest(run: Target, k: int) -> Target:
            outcome, rankings = (run.sample.outcome == k).astype(int), run.sample.rankings[k]
            weights = dataset.sampling_weights(pooled.rows)
            sample = BinarySample(run.sample.by_class[k], outcome, units, self.threshold, self.bins, rankings, weights)
            size, stratum = replace(whole.size, events=int(sizes[k])), Stratum(class_=dataset.outcome.classes[k])
            return EventTarget(stratum, sample, measures, size, [] if many else measures)

        targets = (mean_of(*(against_the_rest(run, k) for run in whole.runs)) for k in range(len(sizes)))
        return ([], targets) if many else (list(targets), iter(()))

    def kept(self, keeps_order: bool, keeps_top_class: bool, stratum: Stratum) -> set[str]:
        return {"classes"} if keeps_top_class and not stratum.class_ else set()

    def add_plots(self, found: Findings, keys: Keys, target: Target, copies: float) -> None:
        found.add_curve(keys, "confusion", _confusion(target.sample, copies))

    def add_if_calibrated(
        self, found: Findings, keys: Keys, target: Target, rows: IntArray, level: float, seed: int
    ) -> None:
        sample = target.sample
        outcomes = simulated_outcomes(sample.confidence, rows[sample.order], derive_seed(seed, "perfect"))
        errors = np.concatenate([sample.top_label.errors(correct, sample.weights) for correct in outcomes])
        found.add_statistic(keys, "if_calibrated", {"top_label_ece": errors.mean()})

    def exported(self, scores: Scores) -> FloatArray:
        return scores.probabilities()

    def watched_class(self, scores: Scores) -> IntArray:
        return np.asarray(scores.values.argmax(axis=1))
