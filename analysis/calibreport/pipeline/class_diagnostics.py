"""What the figures plot for several classes."""

from typing import Any

import numpy as np

from calibreport.core.arrays import IntArray, derive_seed
from calibreport.core.binning import CONFIDENCE_BINS
from calibreport.core.scores import MANY_CLASSES, Scores
from calibreport.measures.multiclass import MulticlassSample
from calibreport.measures.null import group_errors, simulated_outcomes
from calibreport.pipeline.arms import FittedArm
from calibreport.pipeline.findings import Findings

_MOST_CONFUSED = 12


def add_reliability(found: Findings, keys: dict[str, Any], sample: MulticlassSample) -> None:
    size, correct, confidence = sample.top_label.sums(sample.block().weights)[:, 0]
    edges = sample.top_label.occupied / CONFIDENCE_BINS.count
    series = {"from": edges, "to": edges + 1 / CONFIDENCE_BINS.count, "share": size / size.sum()}
    found.add_curve(keys, "reliability", series | {"confidence": confidence / size, "accuracy": correct / size})


def add_confusion(found: Findings, keys: dict[str, Any], sample: MulticlassSample, copies: float) -> None:
    """With many classes, only those that are most often mistaken for each other; the index -1 is all the others."""
    count, true, predicted = sample.scores.n_classes, sample.outcome, sample.predicted
    shown = np.arange(count)
    if count > MANY_CLASSES:
        pairs, sizes = np.unique((true * count + predicted)[true != predicted], return_counts=True)
        worst = np.column_stack(np.divmod(pairs[np.argsort(-sizes, kind="stable")], count)).ravel()
        shown = np.array([*list(dict.fromkeys([*worst.tolist(), *range(count)]))[:_MOST_CONFUSED], -1])
    position = np.full(count, len(shown) - 1)
    position[shown[shown >= 0]] = np.arange(np.count_nonzero(shown >= 0))
    counts = np.bincount(position[true] * len(shown) + position[predicted], minlength=len(shown) ** 2) / copies
    cells = {"true": np.repeat(shown, len(shown)), "predicted": np.tile(shown, len(shown)), "count": counts}
    found.add_curve(keys, "confusion", cells)


def add_if_calibrated(
    found: Findings, keys: dict[str, Any], sample: MulticlassSample, rows: IntArray, seed: int
) -> None:
    starts, confidence = sample.top_label.starts, sample.confidence
    errors = [
        group_errors(correct, confidence, starts)
        for correct in simulated_outcomes(confidence, rows[sample.order], derive_seed(seed, "perfect"))
    ]
    found.add_statistic(keys, "if_calibrated", {"top_label_ece": np.concatenate(errors).mean()})


def add_loss_by_temperature(found: Findings, keys: dict[str, Any], arm: FittedArm, outcome: IntArray) -> None:
    """The test rows' log loss on a grid that holds 1 and the fitted temperatures."""
    fitted = [1, *(fold.calibrator.parameters()[0].value for fold in arm.folds)]
    grid = np.geomspace(min(fitted) / 1.5, max(fitted) * 1.8, 25)
    logits = Scores.stack([fold.scored.assess for fold in arm.folds if fold.scored.assess is not None]).logits()
    losses = [Scores(logits / temperature, "logit").log_losses(outcome).mean() for temperature in grid]
    found.add_curve(keys, "temperature", {"temperature": grid, "log_loss": np.array(losses)})
