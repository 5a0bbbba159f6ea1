"""The task of predicting one of several classes."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from calibreport.core.arrays import BoolArray, FloatArray, IntArray, derive_seed
from calibreport.core.dataset import Dataset
from calibreport.core.pooled import Pooled
from calibreport.core.scores import MANY_CLASSES, Scores
from calibreport.measures.binary import BINARY
from calibreport.measures.multiclass import MULTICLASS, MulticlassBlock, MulticlassSample
from calibreport.measures.null import simulated_outcomes
from calibreport.measures.sample import BinaryBlock, BinarySample
from calibreport.results import Stratum
from calibreport.results.findings import Findings, Keys, Series
from calibreport.tasks.base import ClassTargets, Task
from calibreport.tasks.binary import EventTarget
from calibreport.tasks.runs import mean_of
from calibreport.tasks.target import Size, Target, TargetOf, rankings_of, weights_of

_MOST_CONFUSED = 12
_OF_MANY_CLASSES = ("auc", "oe_ratio", "ece")
"""All that is measured for each of very many classes."""


class ClassesTarget(Target[MulticlassSample, MulticlassBlock]):
    """Probabilities of several classes."""

    def calibration_plot(self, replicates: FloatArray | None = None, level: float = 0) -> Iterator[tuple[str, Series]]:
        groups = self.sample.top_label
        size, correct, confidence = self.sample.block().top_label[:, 0]
        series = {
            "from": groups.lower,
            "to": groups.upper,
            "share": size / size.sum(),
            "confidence": confidence / size,
            "accuracy": correct / size,
        }
        yield "reliability", series


def _most_confused(true: IntArray, predicted: IntArray, n_classes: int) -> list[int]:
    """The classes that are most often mistaken for each other, made up to `_MOST_CONFUSED` by the first others."""
    mistakes = (true * n_classes + predicted)[true != predicted]
    pairs, sizes = np.unique(mistakes, return_counts=True)
    commonest_first = pairs[np.argsort(-sizes, kind="stable")]
    classes = np.column_stack(np.divmod(commonest_first, n_classes)).ravel().tolist()
    return list(dict.fromkeys([*classes, *range(n_classes)]))[:_MOST_CONFUSED]


def _confusion(sample: MulticlassSample, copies: float) -> Series:
    """The confusion matrix. With many classes it shows the most confused, and the index -1 is all the others."""
    n_classes = sample.scores.n_classes
    true, predicted = sample.outcome, sample.predicted
    shown = np.arange(n_classes)
    if n_classes > MANY_CLASSES:
        shown = np.array([*_most_confused(true, predicted, n_classes), -1])
    position = np.full(n_classes, len(shown) - 1)
    position[shown[shown >= 0]] = np.arange(np.count_nonzero(shown >= 0))
    cells = (position[true] * len(shown) + position[predicted])[sample.order]
    counts = np.bincount(cells, sample.weights, len(shown) ** 2) / copies
    return {"true": np.repeat(shown, len(shown)), "predicted": np.tile(shown, len(shown)), "count": counts}


class Multiclass(Task[MulticlassSample]):
    name = "multiclass"
    measures = MULTICLASS
    class_measures = BINARY
    default_calibrators = ("temperature",)
    plots_loss_curve = True

    def target_of_run(
        self, dataset: Dataset, pooled: Pooled, stratum: Stratum, members: BoolArray | None
    ) -> ClassesTarget:
        in_stratum = pooled if members is None else pooled.take(members)
        sample = MulticlassSample(
            in_stratum.scores,
            dataset.outcome.codes[in_stratum.rows],
            dataset.units[in_stratum.rows],
            weights=weights_of(dataset, pooled, members),
            bins=self.confidence_bins,
        )
        if pooled.n_folds > 1:
            raw = None if pooled.shared is None else pooled.shared.take(pooled.rows).one_against_rest()
            by_class = sample.by_class if members is None else pooled.scores.one_against_rest()
            sample.rankings = [
                rankings_of(dataset, pooled, k, scores.values, None if raw is None else raw[k].values, members)
                for k, scores in enumerate(by_class)
            ]
        measures = list(MULTICLASS.values())
        many = pooled.scores.n_classes > MANY_CLASSES
        replicated = [measure for measure in measures if not (many and measure.per_class)]
        return ClassesTarget(stratum, sample, measures, Size.of(dataset, in_stratum), replicated)

    def class_targets(self, dataset: Dataset, pooled: Pooled, whole: TargetOf[MulticlassSample]) -> ClassTargets:
        many = pooled.scores.n_classes > MANY_CLASSES
        names = _OF_MANY_CLASSES if many else BINARY
        measures = [BINARY[name] for name in names if name != "top_label_ece"]
        units = dataset.units[pooled.rows]
        sizes = dataset.outcome.counts(np.unique(pooled.rows))

        def against_the_rest(classes: MulticlassSample, k: int) -> EventTarget[BinaryBlock]:
            outcome = (classes.outcome == k).astype(int)
            weights = dataset.sampling_weights(pooled.rows)
            sample = BinarySample(
                classes.by_class[k], outcome, units, self.threshold, self.bins, classes.rankings[k], weights
            )
            stratum = Stratum(class_=dataset.outcome.classes[k])
            size = replace(whole.size, events=int(sizes[k]))
            return EventTarget(stratum, sample, measures, size, replicated=[] if many else measures)

        def over_runs(k: int) -> TargetOf[BinarySample]:
            return mean_of(*(against_the_rest(run.sample, k) for run in whole.runs))

        targets = map(over_runs, range(len(sizes)))
        if many:
            return [], targets
        return list(targets), iter(())

    def kept(self, keeps_order: bool, keeps_top_class: bool, stratum: Stratum) -> set[str]:
        return {"classes"} if keeps_top_class and not stratum.class_ else set()

    def add_plots(self, findings: Findings, keys: Keys, target: TargetOf[MulticlassSample], copies: float) -> None:
        findings.add_curve(keys, "confusion", _confusion(target.sample, copies))

    def add_if_calibrated(
        self,
        findings: Findings,
        keys: Keys,
        target: TargetOf[MulticlassSample],
        rows: IntArray,
        level: float,
        seed: int,
    ) -> None:
        sample = target.sample
        outcomes = simulated_outcomes(sample.confidence, rows[sample.order], derive_seed(seed, "perfect"))
        errors = np.concatenate([sample.top_label.errors(correct, sample.weights) for correct in outcomes])
        findings.add_statistic(keys, "if_calibrated", {"top_label_ece": errors.mean()})

    def exported(self, scores: Scores) -> FloatArray:
        return scores.probabilities()

    def watched_class(self, scores: Scores) -> IntArray:
        return np.asarray(scores.values.argmax(axis=1))
