"""Predictions of several classes, and their measures. In the formulas, p_k is the probability of class k."""

import copy
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from calibreport.core.arrays import Counts, FloatArray, IntArray, mean_of_existing, ratio
from calibreport.core.binning import CONFIDENCE_BINS, Bins
from calibreport.core.quantiles import as_rows
from calibreport.core.scores import Scores
from calibreport.core.sums import Weights, once_each, row_weights
from calibreport.measures.blocks import Losses, TopLabelBlock
from calibreport.measures.groups import Groups, deviations
from calibreport.measures.ranking import FoldRankings
from calibreport.measures.registry import Registry

MULTICLASS: Registry["MulticlassBlock"] = Registry()
TOP_LABEL: Registry[TopLabelBlock] = Registry()
"""The measures of the most probable class's probability, which two classes have too."""
measure = MULTICLASS.declare


class MulticlassSample:
    """Predictions of several classes. `units`, `columns`, `confidence` and `weights` are sorted by confidence.

    Predictions that come from several folds are given `rankings` that respect them.
    """

    def __init__(
        self,
        scores: Scores,
        outcome: IntArray,
        units: IntArray,
        weights: FloatArray | None = None,
        bins: Bins = CONFIDENCE_BINS,
    ) -> None:
        self.scores = scores
        self.outcome = outcome
        self.predicted = scores.values.argmax(axis=1)
        self._unsorted_units = units
        self._unsorted_weights = weights
        self._bins = bins

        confidence = scores.probabilities().max(axis=1)
        correct = self.predicted == outcome
        terms = [np.ones(len(outcome)), correct, scores.log_losses(outcome), scores.squared_errors(outcome)]
        self.order = np.argsort(confidence, kind="stable")
        self.units = units[self.order]
        self.columns = np.column_stack(terms)[self.order]
        self.confidence = confidence[self.order]
        self.weights = None if weights is None else weights[self.order]
        self._rows = None if self.weights is None else as_rows(self.weights)
        self.top_label = Groups(self.confidence, self.columns[:, 1], bins, self._rows)

    def block(self, counts: Counts | None = None) -> "MulticlassBlock":
        return MulticlassBlock(self, once_each(self.units) if counts is None else counts)

    def squared(self) -> "MulticlassBlock":
        """The sample under its squared weights, from which Kish's effective sizes follow."""
        return MulticlassBlock(self, once_each(self.units), np.square(np.asarray(self.weights)))

    @cached_property
    def by_class(self) -> list[Scores]:
        return self.scores.one_against_rest()

    @cached_property
    def rankings(self) -> list[FoldRankings]:
        """Each class against the rest."""
        units, weights = self._unsorted_units, self._unsorted_weights
        return [
            FoldRankings(scores.values, (self.outcome == k).astype(int), units, weights=weights)
            for k, scores in enumerate(self.by_class)
        ]

    @cached_property
    def class_residuals(self) -> csr_array:
        """A row for each class and bin, which holds (y_k - p_k) / K for the predictions in it."""
        n_classes = self.scores.n_classes
        n = len(self.outcome)
        cells = np.empty((n_classes, n), dtype=np.int32)
        residuals = np.empty((n_classes, n))
        for k, scores in enumerate(self.by_class):
            risk = scores.risk()[self.order]
            cells[k] = k * self._bins.count + self._bins.assign(risk, self._rows)
            residuals[k] = ((self.outcome[self.order] == k) - risk) / n_classes
        places = cells.ravel(), np.tile(np.arange(n, dtype=np.int32), n_classes)
        return csr_array((residuals.ravel(), places), shape=(n_classes * self._bins.count, n))


class MulticlassBlock:
    """A sample of several classes under a block of counts. Each sum has one entry a replicate."""

    def __init__(self, sample: MulticlassSample, counts: Counts, weights: FloatArray | None = None) -> None:
        if weights is None:
            weights = sample.weights
        self.sample = sample
        self.counts = counts
        self.weights = Weights(row_weights(counts, sample.units, weights))
        self.total, self.correct, self.log_losses, self.squared_errors = (self.weights.values @ sample.columns).T

    @property
    def top_label(self) -> FloatArray:
        return self.sample.top_label.sums(self.weights)

    def one_row_changed(self) -> list[Self]:
        changed = copy.copy(self)
        changed.correct = self.correct + 1
        return [changed]


@measure(
    "Log loss",
    "overall",
    "lower",
    ideal=0,
    bounds=(0, np.inf),
    proper=True,
    pooling="log",
    per_fold=True,
)
def log_loss(block: Losses) -> FloatArray:
    """Mean of -ln(probability given to the true class). Lower is better; equal probabilities of K classes give ln K."""
    return ratio(block.log_losses, block.total)


@measure("Brier score", "overall", "lower", ideal=0, bounds=(0, 2), proper=True, pooling="log", per_fold=True)
def brier(block: Losses) -> FloatArray:
    """Mean of the sum over classes of (y_k - p_k)^2 (Brier 1950). It is not halved, so 0 is perfect and 2 the worst."""
    return ratio(block.squared_errors, block.total)


@measure(
    "Accuracy",
    "classification",
    "higher",
    ideal=1,
    trials=lambda block: block.total,
    depends_on="classes",
    pooling="logit",
    per_fold=True,
)
def accuracy(block: MulticlassBlock) -> FloatArray:
    """The share whose most probable class (the first of equals) is the true one."""
    return ratio(block.correct, block.total)


@measure(
    "Macro AUC",
    "discrimination",
    "higher",
    ideal=1,
    undefined="only one class was observed",
    pooling="logit",
    per_fold=True,
    per_class=True,
)
def auc(block: MulticlassBlock) -> FloatArray:
    """Mean, over the classes that occur, of the AUC of the class's log odds. 1 is perfect, and 0.5 is chance.

    Temperature scaling can move it.
    """
    return mean_of_existing([rankings.measure(block.counts)[0] for rankings in block.sample.rankings])


def top_label_deviations(block: TopLabelBlock) -> FloatArray:
    return deviations(block.top_label)


@TOP_LABEL.declare("Top-label ECE", "calibration", "lower", ideal=0, deviations=top_label_deviations, per_fold=True)
def top_label_ece(block: TopLabelBlock) -> FloatArray:
    """The ECE of the highest probability against whether its class is right (Guo et al. 2017).

    It is the mean gap between confidence and accuracy. 0 is ideal, but noise keeps it above that.
    """
    return np.abs(top_label_deviations(block)).sum(axis=1)


MULTICLASS.update(TOP_LABEL)


def class_deviations(block: MulticlassBlock) -> FloatArray:
    return ratio((block.sample.class_residuals @ block.weights.values.T).T, block.total[:, None])


@measure("Classwise ECE", "calibration", "lower", ideal=0, deviations=class_deviations, per_class=True)
def classwise_ece(block: MulticlassBlock) -> FloatArray:
    """Mean over classes of the ECE of p_k, in the bins of the top-label ECE (Kull et al. 2019).

    0 is ideal. Unlike the top-label ECE, it also sees errors in the less probable classes.
    """
    return np.abs(class_deviations(block)).sum(axis=1)
