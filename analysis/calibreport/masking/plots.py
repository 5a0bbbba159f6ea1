"""Curves whose steps count people, made so coarse that no step is a small count."""

import numpy as np

from calibreport.core.arrays import FloatArray
from calibreport.core.rounding import blurred
from calibreport.results import Curve, Estimate, Results
from calibreport.results.points import merged_points, run_starts_of

_LEFT_OUT = ("slider", "decision_band", "precision_recall", "isotonic")
"""Each step of these is a few people, and they would say nothing without their steps."""


def coarsened(values: list[float | None], step: float) -> list[float]:
    """Straight lines through the first value, the last, and others that lie at least `step` from their neighbours.

    >>> coarsened([0, 1, 1, 4, 5, 5, 8], 3)
    [0.0, 1.333, 2.667, 4.0, 5.333, 6.667, 8.0]
    """
    curve = np.array(values, dtype=float)
    kept = [0]
    for index, value in enumerate(curve):
        if min(abs(value - curve[kept[-1]]), abs(value - curve[-1])) >= step:
            kept.append(index)
    # Where the curve has reached its last value, it stays there.
    settled = np.flatnonzero(curve != curve[-1]).max(initial=0) + 1
    kept.append(min(max(settled, kept[-1]), len(curve) - 1))
    return [float(f"{value:.4g}") for value in np.interp(np.arange(len(curve)), kept, curve[kept])]


def _spread_out(shares: list[float | None], people: int, fewest: int) -> list[float]:
    """A histogram in which neighbouring bars share their people evenly wherever one would hold too few."""
    values = np.array(shares, dtype=float)
    starts = run_starts_of(people * values[:, None], fewest)
    widths = np.diff([*starts, len(values)])
    return list(np.repeat(np.add.reduceat(values, starts) / widths, widths).round(4).tolist())


def _by_outcome(curve: Curve, size: int) -> FloatArray:
    """The people in each group of a calibration plot, in two columns: with the outcome, and without."""
    rows = size * np.array(curve.series["share"])
    rates = np.array(curve.series.get("observed") or curve.series["accuracy"], dtype=float)
    return np.asarray(rows[:, None] * np.column_stack([rates, 1 - rates]))


def _coarse(curve: Curve, size: Estimate, fewest: int) -> Curve:
    series = dict(curve.series)
    events = max(size.events or 0, 1)
    if curve.kind in ("groups", "reliability"):
        return merged_points(curve, _by_outcome(curve, size.n), fewest)
    if curve.kind == "risks":
        for name, people in (("events", events), ("non_events", size.n - events)):
            series[name] = [*_spread_out(series[name], people, fewest)]
    elif curve.kind == "roc":
        series["sensitivity"] = [*coarsened(series["sensitivity"], fewest / events)]
    elif curve.kind == "decision":
        series["net_benefit"] = _net_benefit(series, fewest / size.n)
    return curve.model_copy(update={"series": series})


def _net_benefit(series: dict[str, list[float | None]], step: float) -> list[float | None]:
    """The decision curve coarsened on an even grid, because its own thresholds are not evenly spaced."""
    thresholds = np.array(series["threshold"], dtype=float)
    even = np.arange(1, 1000) / 1000
    on_even = np.interp(even, thresholds, np.array(series["net_benefit"], dtype=float))
    lines = coarsened(on_even.tolist(), step)
    return [blurred(value, 2) for value in np.interp(thresholds, even, lines).tolist()]


def with_coarse_plots(results: Results, fewest: int) -> Results:
    sizes = {
        (record.arm, record.subgroup, record.class_, record.partition == "train"): record
        for record in results.estimates
    }
    curves = []
    for curve in results.curves:
        if curve.kind not in _LEFT_OUT:
            place = curve.arm, curve.subgroup, curve.class_
            size = sizes.get((*place, curve.partition == "train")) or sizes[*place, False]
            curves.append(_coarse(curve, size, fewest))
    return results.model_copy(update={"curves": curves})
