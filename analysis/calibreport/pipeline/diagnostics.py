"""The curves, counts and tests that go with a target's estimates."""

from typing import Any

import numpy as np

from calibreport.core.arrays import FloatArray, derive_seed
from calibreport.inference.intervals import tails, wilson
from calibreport.measures import curves
from calibreport.measures.multiclass import MulticlassSample
from calibreport.measures.null import calibration_tests, simulate_perfect
from calibreport.pipeline import class_diagnostics
from calibreport.pipeline.arms import FittedArm, Pooled
from calibreport.pipeline.findings import Findings
from calibreport.pipeline.limits import NEAR_BOUNDARY
from calibreport.pipeline.targets import Target, target_of
from calibreport.results import NONE
from calibreport.study.plan import Plan


def _band(replicates: FloatArray, level: float) -> FloatArray:
    """Pointwise percentiles, over the replicates that drew rows near each anchor."""
    ordered = np.sort(replicates, axis=0)
    last = np.maximum(np.isfinite(ordered).sum(axis=0) - 1, 0)
    return np.take_along_axis(ordered, np.rint(np.outer(tails(level), last)).astype(int), axis=0)


def _curve_band(target: Target, curve: FloatArray, replicates: FloatArray, level: float) -> FloatArray:
    """Where few events (or non-events) are near, resampling cannot vary, so the band also spans Wilson's interval."""
    band, rates = _band(replicates, level), curve.clip(0, 1)
    rows = np.maximum(target.sample.smoother.effective_rows() / target.size.repeats, 1)
    for anchor in np.flatnonzero(rows * np.minimum(rates, 1 - rates) < NEAR_BOUNDARY):
        lower, upper, _ = wilson(rates[anchor], rows[anchor], level)
        band[:, anchor] = np.fmin(band[0, anchor], lower), np.fmax(band[1, anchor], upper)
    return band


def add_calibration_plot(
    found: Findings, keys: dict[str, Any], target: Target, replicates: FloatArray | None = None, level: float = 0
) -> None:
    sample = target.sample
    if isinstance(sample, MulticlassSample):
        class_diagnostics.add_reliability(found, keys, sample)
        return
    curve = sample.block().smoothed[0][0]
    band = None if replicates is None else _curve_band(target, curve, replicates, level)
    found.add_curve(keys, "calibration", curves.calibration_curve(sample, curve, band))
    found.add_curve(keys, "groups", curves.grouped_points(sample))
    found.add_curve(keys, "risks", curves.risk_distribution(sample))


def add_plots(found: Findings, keys: dict[str, Any], target: Target, copies: float) -> None:
    """The whole sample's other figures. Counts are divided by `copies`, the number of repeats or of folds."""
    sample = target.sample
    if isinstance(sample, MulticlassSample):
        class_diagnostics.add_confusion(found, keys, sample, copies)
        return
    confusion = sample.block().confusion._asdict()
    found.add_statistic(keys, "confusion", {cell: count[0] / copies for cell, count in confusion.items()})
    found.add_curve(keys, "decision", curves.decision_curve(sample))
    if keys["calibrator"] == NONE:
        found.add_curve(keys, "roc", curves.roc_curve(sample))


def add_calibration_checks(
    found: Findings, keys: dict[str, Any], plan: Plan, arm: FittedArm, pooled: Pooled, target: Target
) -> None:
    """What perfect calibration would give, and the classical tests, which need independent rows."""
    sample = target.sample
    if isinstance(sample, MulticlassSample):
        class_diagnostics.add_if_calibrated(found, keys, sample, pooled.rows, plan.study.seed)
        if arm.folds[0].calibrator.kind == "temperature":
            class_diagnostics.add_loss_by_temperature(found, keys, arm, sample.outcome)
        return
    perfect = simulate_perfect(sample, pooled.rows, derive_seed(plan.study.seed, "perfect"))
    found.add_statistic(keys, "if_calibrated", perfect.expected)
    lower, upper = _band(perfect.isotonic_curves, plan.study.bootstrap.level)
    found.add_curve(keys, "isotonic", curves.isotonic_curve(sample) | {"lower": lower, "upper": upper})
    if not plan.dataset.clustered:
        first = np.array([fold.scored.split.repeat == 1 for fold in arm.folds])
        once = sample if first.all() else target_of(plan, arm, pooled, first[pooled.folds]).sample
        found.add_statistic(keys, "tests", calibration_tests(once))
