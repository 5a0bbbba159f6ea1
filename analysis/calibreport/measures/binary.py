"""The measures for two classes. In the formulas, y is the outcome, p the risk and w the weight of a row."""

from functools import partial

import numpy as np

from calibreport.core.arrays import FloatArray, ratio
from calibreport.core.logistic import LINE, SHIFT
from calibreport.core.quantiles import quantiles
from calibreport.measures.blocks import EventLosses, Losses
from calibreport.measures.groups import deviations
from calibreport.measures.multiclass import TOP_LABEL
from calibreport.measures.null import ece_by_chance
from calibreport.measures.registry import Registry
from calibreport.measures.sample import BinaryBlock, Classified

BINARY: Registry[BinaryBlock] = Registry()
measure = BINARY.declare
CLASSIFICATION: Registry[Classified] = Registry()
"""The measures that read only a confusion matrix, and so can be had at any threshold. `BINARY` ends with them."""
at_threshold = partial(CLASSIFICATION.declare, depends_on="classes")
ONE_CLASS = "only one class was observed"
ANY = (-np.inf, np.inf)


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
    """Mean of -ln(probability given to the outcome). Lower is better, and a confident mistake costs most.

    A probability of 0 or 1 is moved in by its `Bound`; logits never are.
    """
    return ratio(block.log_losses, block.total)


@measure("Brier score", "overall", "lower", ideal=0, proper=True, pooling="log", per_fold=True)
def brier(block: Losses) -> FloatArray:
    """Mean of (y - p)^2 (Brier 1950, halved as is usual for two classes). 0 is perfect; a risk of 0.5 scores 0.25."""
    return ratio(block.squared_errors, block.total)


def _brier_of_event_rate(block: EventLosses) -> FloatArray:
    rate = ratio(block.events, block.total)
    return rate * (1 - rate)


@measure(
    "Scaled Brier score",
    "overall",
    "higher",
    ideal=1,
    proper=True,
    bounds=(-np.inf, 1),
    undefined=ONE_CLASS,
    per_event=0.5,
)
def scaled_brier(block: EventLosses) -> FloatArray:
    """1 - Brier / Brier of the event rate. 1 is perfect; below 0, the event rate alone predicts better."""
    brier_score = ratio(block.squared_errors, block.total)
    return 1 - ratio(brier_score, _brier_of_event_rate(block))


@measure(
    "AUC", "discrimination", "higher", ideal=1, undefined=ONE_CLASS, depends_on="ranks", pooling="logit", per_fold=True
)
def auc(block: BinaryBlock) -> FloatArray:
    """The chance that an event outscores a non-event. 1 is perfect, and 0.5 no better than chance.

    Ties count one half, and the value is never flipped.
    """
    return block.ranks[0]


@measure(
    "Average precision", "discrimination", "higher", ideal=1, undefined=ONE_CLASS, depends_on="ranks", per_event=0.5
)
def average_precision(block: BinaryBlock) -> FloatArray:
    """Mean, over events, of the precision at the event's score. 1 is perfect; chance gives about the event rate.

    As in scikit-learn, nothing is interpolated.
    """
    return block.ranks[1]


@measure(
    "O:E ratio",
    "calibration",
    "nearer",
    ideal=1,
    digits=2,
    bounds=(0, np.inf),
    undefined="no events were expected",
    pooling="log",
    expected=lambda block: block.expected,
)
def oe_ratio(block: BinaryBlock) -> FloatArray:
    """Observed over expected events, sum(w y) / sum(w p). Above 1, risks are too low on average."""
    return ratio(block.events, block.expected)


@measure(
    "Calibration intercept",
    "calibration",
    "nearer",
    ideal=0,
    digits=2,
    bounds=ANY,
    undefined=ONE_CLASS,
    pooling="identity",
)
def calibration_intercept(block: BinaryBlock) -> FloatArray:
    """The a of logit P(y) = a + logit(p) (Cox 1958). Above 0, risks are too low on average.

    `rms::val.prob` prints the a of the joint fit with a slope, which differs.
    """
    return block.sample.regressions.fit(SHIFT, block.weights)[:, 0]


@measure(
    "Calibration slope",
    "calibration",
    "nearer",
    ideal=1,
    digits=2,
    bounds=ANY,
    undefined="the risks of events and non-events did not overlap (separation), or did not vary",
    covaries=True,
    steady_within=1,
    pooling="identity",
    per_fold=True,
)
def calibration_slope(block: BinaryBlock) -> FloatArray:
    """The b of logit P(y) = a + b logit(p), unpenalised (Cox 1958). Below 1, risks are too extreme."""
    return block.sample.regressions.fit(LINE, block.weights)[:, 1]


def group_deviations(block: BinaryBlock) -> FloatArray:
    return deviations(block.groups)


@measure("ECE", "calibration", "lower", ideal=0, deviations=group_deviations, by_chance=ece_by_chance)
def ece(block: BinaryBlock) -> FloatArray:
    """Sum over groups of |sum(w (y - p))| / sum(w) (Naeini et al. 2015): the mean gap between risk and event rate.

    0 is ideal, but noise keeps it above that. Replicates keep the sample's groups.
    """
    return np.abs(group_deviations(block)).sum(axis=1)


BINARY.update(TOP_LABEL)


@measure("MCE", "calibration", "lower", ideal=0, follows="ece", no_interval=True)
def mce(block: BinaryBlock) -> FloatArray:
    """The largest |event rate - mean risk| in any group of the ECE. 0 is ideal, and small groups inflate it."""
    size, observed, expected = block.groups
    return np.fmax.reduce(np.abs(ratio(observed - expected, size)), axis=1)


def curve_deviations(block: BinaryBlock) -> FloatArray:
    """The smoothed curve minus the risk at each anchor, times the anchor's share of the rows."""
    curve, shares = block.smoothed
    return np.nan_to_num(curve - block.sample.smoother.anchors) * shares


@measure("ICI", "calibration", "lower", ideal=0, deviations=curve_deviations)
def ici(block: BinaryBlock) -> FloatArray:
    """Mean of |lowess(p) - p| (Austin and Steyerberg 2019): how far a risk is from the calibration curve on average.

    0 is ideal, but noise keeps it above that. It is Eavg in `rms::val.prob`.
    """
    return np.array([np.average(gaps, weights=rows) for gaps, rows in block.gaps])


@measure("E50", "calibration", "lower", ideal=0, follows="ici", no_interval=True)
def e50(block: BinaryBlock) -> FloatArray:
    """Median of |lowess(p) - p|. Half of the risks are this near to the calibration curve."""
    return np.array([quantiles(gaps, [0.5], rows)[0] for gaps, rows in block.gaps])


@measure("E90", "calibration", "lower", ideal=0, follows="ici", no_interval=True)
def e90(block: BinaryBlock) -> FloatArray:
    """90th centile of |lowess(p) - p|. Nine risks in ten are this near to the calibration curve."""
    return np.array([quantiles(gaps, [0.9], rows)[0] for gaps, rows in block.gaps])


@measure("Emax", "calibration", "lower", ideal=0, follows="ici", bounds=(0, np.inf), no_interval=True)
def emax(block: BinaryBlock) -> FloatArray:
    """Maximum of |lowess(p) - p|: the worst error of a risk, which a single row can decide.

    As in `rms::val.prob`, the curve is not confined to [0, 1].
    """
    return np.array([gaps.max() for gaps, _ in block.gaps])


@measure("Brier miscalibration", "overall", "lower", ideal=0, follows="brier", no_interval=True)
def miscalibration(block: BinaryBlock) -> FloatArray:
    """Brier score minus that of the isotonic fit to the same rows (Dimitriadis et al. 2021).

    It is the part of the Brier score that recalibration could remove, so 0 is ideal.
    """
    return np.maximum(brier(block) - block.isotonic_brier, 0)


@measure("Brier discrimination", "overall", "higher", follows="brier", no_interval=True)
def discrimination(block: BinaryBlock) -> FloatArray:
    """Uncertainty minus the Brier score of the isotonic fit: what the order of the risks gains over the event rate.

    Higher is better. That fit's overfit inflates it, as it does miscalibration.
    """
    return np.maximum(uncertainty(block) - block.isotonic_brier, 0)


@measure("Brier uncertainty", "overall", "neither", follows="brier", bounds=(0, 0.25), depends_on="outcomes")
def uncertainty(block: EventLosses) -> FloatArray:
    """The Brier score of the event rate r, r (1 - r). It describes the outcome, and not the model."""
    return _brier_of_event_rate(block)


def _rows(block: Classified) -> FloatArray:
    return block.total


def _events(block: Classified) -> FloatArray:
    return block.confusion.tp + block.confusion.fn


def _non_events(block: Classified) -> FloatArray:
    return block.confusion.fp + block.confusion.tn


def _positives(block: Classified) -> FloatArray:
    return block.confusion.tp + block.confusion.fp


def _negatives(block: Classified) -> FloatArray:
    return block.confusion.tn + block.confusion.fn


@at_threshold("Accuracy", "classification", "higher", ideal=1, trials=_rows, pooling="logit", per_fold=True)
def accuracy(block: Classified) -> FloatArray:
    """(TP + TN) / n: the share classified rightly. A row is positive when its risk is at or above the threshold."""
    return ratio(block.confusion.tp + block.confusion.tn, block.total)


@at_threshold("Error rate", "classification", "lower", ideal=0, trials=_rows)
def error_rate(block: Classified) -> FloatArray:
    """(FP + FN) / n: the share classified wrongly."""
    return ratio(block.confusion.fp + block.confusion.fn, block.total)


@at_threshold("Sensitivity", "classification", "higher", ideal=1, trials=_events, undefined="there were no events")
def sensitivity(block: Classified) -> FloatArray:
    """TP / (TP + FN): the share of events that are called positive."""
    return ratio(block.confusion.tp, _events(block))


@at_threshold(
    "Specificity", "classification", "higher", ideal=1, trials=_non_events, undefined="there were no non-events"
)
def specificity(block: Classified) -> FloatArray:
    """TN / (TN + FP): the share of non-events that are called negative."""
    return ratio(block.confusion.tn, _non_events(block))


@at_threshold(
    "PPV",
    "classification",
    "higher",
    ideal=1,
    trials=_positives,
    successes_among=_events,
    undefined="no risk reached the threshold",
)
def ppv(block: Classified) -> FloatArray:
    """TP / (TP + FP): the share of positives that are events. It rises with the event rate."""
    return ratio(block.confusion.tp, _positives(block))


@at_threshold(
    "NPV",
    "classification",
    "higher",
    ideal=1,
    trials=_negatives,
    successes_among=_non_events,
    undefined="no risk was below the threshold",
)
def npv(block: Classified) -> FloatArray:
    """TN / (TN + FN): the share of negatives that are non-events. It falls as the event rate rises."""
    return ratio(block.confusion.tn, _negatives(block))


@at_threshold(
    "F1 score", "classification", "neither", ideal=1, undefined="there were no events and no risk reached the threshold"
)
def f1(block: Classified) -> FloatArray:
    """2 TP / (2 TP + FP + FN): the harmonic mean of sensitivity and PPV.

    It is improper and ignores true negatives, so it carries no conclusion.
    """
    return ratio(2 * block.confusion.tp, block.events + _positives(block))


@at_threshold(
    "MCC", "classification", "higher", ideal=1, bounds=(-1, 1), undefined="only one class was predicted or observed"
)
def mcc(block: Classified) -> FloatArray:
    """(TP TN - FP FN) / sqrt(product of the four margins): the correlation of predicted and observed class.

    1 is perfect, and 0 no better than chance. With an empty margin scikit-learn gives 0; we give none.
    """
    tp, fp, fn, tn = block.confusion
    return ratio(tp * tn - fp * fn, np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)))


@at_threshold("Net benefit", "classification", "higher", bounds=(-np.inf, 1))
def net_benefit(block: Classified) -> FloatArray:
    """TP / n - FP / n * t / (1 - t) at the threshold t (Vickers and Elkin 2006).

    It counts true positives a person, less the cost of the false ones. Below 0, treating nobody is better.
    """
    odds = block.threshold / (1 - block.threshold)
    return ratio(block.confusion.tp - odds * block.confusion.fp, block.total)


BINARY.update(CLASSIFICATION)
