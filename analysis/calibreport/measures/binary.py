"""The measures for two classes. In the formulas, y is the outcome, p the risk and w the weight of a row."""

from functools import partial

import numpy as np

from calibreport.core.arrays import FloatArray, ratio
from calibreport.core.logistic import LINE, SHIFT
from calibreport.core.quantiles import quantiles
from calibreport.measures.groups import deviations
from calibreport.measures.multiclass import MULTICLASS
from calibreport.measures.null import ece_by_chance
from calibreport.measures.registry import Registry
from calibreport.measures.sample import BinaryBlock

BINARY = Registry()
measure = BINARY.declare
at_threshold = partial(measure, depends_on="classes")
ONE_CLASS = "only one class was observed"
ANY = (-np.inf, np.inf)


@measure(
    "Log loss",
    "overall",
    "lower",
    ideal=0,
    bounds=(0, np.inf),
    proper=True,
    logarithmic=True,
    pooling="log",
    per_fold=True,
)
def log_loss(block: BinaryBlock) -> FloatArray:
    """Mean of -ln(probability given to the outcome). Probabilities are clipped at 1e-12; logits never are."""
    return ratio(block.log_losses, block.total)


@measure("Brier score", "overall", "lower", ideal=0, proper=True, pooling="log", per_fold=True)
def brier(block: BinaryBlock) -> FloatArray:
    """Mean of (y - p)^2 (Brier 1950, halved as is usual for two classes)."""
    return ratio(block.squared_errors, block.total)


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
def scaled_brier(block: BinaryBlock) -> FloatArray:
    """1 - Brier / Brier of the event rate. Below 0, the event rate alone predicts better."""
    return 1 - ratio(brier(block), uncertainty(block))


@measure(
    "AUC", "discrimination", "higher", ideal=1, undefined=ONE_CLASS, depends_on="ranks", pooling="logit", per_fold=True
)
def auc(block: BinaryBlock) -> FloatArray:
    """The chance that an event outscores a non-event. Ties count one half, and the value is never flipped."""
    return block.ranks[0]


@measure(
    "Average precision", "discrimination", "higher", ideal=1, undefined=ONE_CLASS, depends_on="ranks", per_event=0.5
)
def average_precision(block: BinaryBlock) -> FloatArray:
    """Mean, over events, of the precision at the event's score; no interpolation, as in scikit-learn."""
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
    """The a of logit P(y) = a + logit(p) (Cox 1958). `rms::val.prob` prints the joint fit's a, which differs."""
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
    logarithmic=True,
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
    """Sum over groups of |sum(w (y - p))| / sum(w) (Naeini et al. 2015). Replicates keep the sample's groups."""
    return np.abs(group_deviations(block)).sum(axis=1)


BINARY["top_label_ece"] = MULTICLASS["top_label_ece"]


@measure("MCE", "calibration", "lower", ideal=0, follows="ece", no_interval=True)
def mce(block: BinaryBlock) -> FloatArray:
    """The largest gap between event rate and mean risk in any group of the ECE."""
    size, observed, expected = block.groups
    return np.fmax.reduce(np.abs(ratio(observed - expected, size)), axis=1)


def curve_deviations(block: BinaryBlock) -> FloatArray:
    curve, shares = block.smoothed
    return np.nan_to_num(curve - block.sample.smoother.anchors) * shares


@measure("ICI", "calibration", "lower", ideal=0, deviations=curve_deviations)
def ici(block: BinaryBlock) -> FloatArray:
    """Mean of |lowess(p) - p| (Austin and Steyerberg 2019); Eavg in `rms::val.prob`."""
    return np.array([np.average(gaps, weights=rows) for gaps, rows in block.gaps])


@measure("E50", "calibration", "lower", ideal=0, follows="ici", no_interval=True)
def e50(block: BinaryBlock) -> FloatArray:
    """Median of |lowess(p) - p|."""
    return np.array([quantiles(gaps, [0.5], rows)[0] for gaps, rows in block.gaps])


@measure("E90", "calibration", "lower", ideal=0, follows="ici", no_interval=True)
def e90(block: BinaryBlock) -> FloatArray:
    """90th centile of |lowess(p) - p|."""
    return np.array([quantiles(gaps, [0.9], rows)[0] for gaps, rows in block.gaps])


@measure("Emax", "calibration", "lower", ideal=0, follows="ici", bounds=(0, np.inf), no_interval=True)
def emax(block: BinaryBlock) -> FloatArray:
    """Maximum of |lowess(p) - p|. As in `rms::val.prob`, the curve is not confined to [0, 1]."""
    return np.array([gaps.max() for gaps, _ in block.gaps])


@measure("Brier miscalibration", "overall", "lower", ideal=0, follows="brier", no_interval=True)
def miscalibration(block: BinaryBlock) -> FloatArray:
    """Brier score minus that of the isotonic fit to the same rows (Dimitriadis et al. 2021)."""
    return np.maximum(brier(block) - block.isotonic_brier, 0)


@measure("Brier discrimination", "overall", "higher", follows="brier", no_interval=True)
def discrimination(block: BinaryBlock) -> FloatArray:
    """Uncertainty minus the Brier score of the isotonic fit, whose overfit inflates it as it does miscalibration."""
    return np.maximum(uncertainty(block) - block.isotonic_brier, 0)


@measure("Brier uncertainty", "overall", "neither", follows="brier", bounds=(0, 0.25), depends_on="outcomes")
def uncertainty(block: BinaryBlock) -> FloatArray:
    """The Brier score of the event rate r, r (1 - r)."""
    rate = ratio(block.events, block.total)
    return rate * (1 - rate)


def _rows(block: BinaryBlock) -> FloatArray:
    return block.total


def _events(block: BinaryBlock) -> FloatArray:
    return block.confusion.tp + block.confusion.fn


def _non_events(block: BinaryBlock) -> FloatArray:
    return block.confusion.fp + block.confusion.tn


def _positives(block: BinaryBlock) -> FloatArray:
    return block.confusion.tp + block.confusion.fp


def _negatives(block: BinaryBlock) -> FloatArray:
    return block.confusion.tn + block.confusion.fn


@at_threshold("Accuracy", "classification", "higher", ideal=1, trials=_rows, pooling="logit", per_fold=True)
def accuracy(block: BinaryBlock) -> FloatArray:
    """(TP + TN) / n, where a row is positive when its risk is at or above the threshold."""
    return ratio(block.confusion.tp + block.confusion.tn, block.total)


@at_threshold("Error rate", "classification", "lower", ideal=0, trials=_rows)
def error_rate(block: BinaryBlock) -> FloatArray:
    """(FP + FN) / n."""
    return ratio(block.confusion.fp + block.confusion.fn, block.total)


@at_threshold("Sensitivity", "classification", "higher", ideal=1, trials=_events, undefined="there were no events")
def sensitivity(block: BinaryBlock) -> FloatArray:
    """TP / (TP + FN)."""
    return ratio(block.confusion.tp, _events(block))


@at_threshold(
    "Specificity", "classification", "higher", ideal=1, trials=_non_events, undefined="there were no non-events"
)
def specificity(block: BinaryBlock) -> FloatArray:
    """TN / (TN + FP)."""
    return ratio(block.confusion.tn, _non_events(block))


@at_threshold("PPV", "classification", "higher", ideal=1, trials=_positives, undefined="no risk reached the threshold")
def ppv(block: BinaryBlock) -> FloatArray:
    """TP / (TP + FP)."""
    return ratio(block.confusion.tp, _positives(block))


@at_threshold(
    "NPV", "classification", "higher", ideal=1, trials=_negatives, undefined="no risk was below the threshold"
)
def npv(block: BinaryBlock) -> FloatArray:
    """TN / (TN + FN)."""
    return ratio(block.confusion.tn, _negatives(block))


@at_threshold(
    "F1 score", "classification", "neither", ideal=1, undefined="there were no events and no risk reached the threshold"
)
def f1(block: BinaryBlock) -> FloatArray:
    """2 TP / (2 TP + FP + FN). It is improper and ignores true negatives, so it carries no conclusion."""
    return ratio(2 * block.confusion.tp, block.events + _positives(block))


@at_threshold(
    "MCC", "classification", "higher", ideal=1, bounds=(-1, 1), undefined="only one class was predicted or observed"
)
def mcc(block: BinaryBlock) -> FloatArray:
    """The correlation of predicted and observed class. With an empty margin scikit-learn gives 0; we give none."""
    tp, fp, fn, tn = block.confusion
    return ratio(tp * tn - fp * fn, np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)))


@at_threshold("Net benefit", "classification", "higher", bounds=(-np.inf, 1))
def net_benefit(block: BinaryBlock) -> FloatArray:
    """TP / n - FP / n * t / (1 - t) at the threshold t (Vickers and Elkin 2006)."""
    odds = block.threshold / (1 - block.threshold)
    return ratio(block.confusion.tp - odds * block.confusion.fp, block.total)
