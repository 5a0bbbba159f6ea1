"""What the figures plot, without the lowest or the highest risk and without a point for a few rows."""

import numpy as np

from calibreport.core.arrays import FloatArray
from calibreport.core.rounding import FEWEST_ROWS, above, at_or_below, below, blurred, round_step
from calibreport.results import Curve, Estimate, Results
from calibreport.results.points import merged_points

_ON_A_GRID = ("calibration", "isotonic")
_OF_GROUPS = ("groups", "reliability")


def _floats(values: list[float | None]) -> FloatArray:
    return np.array(values, dtype=float)


def _on_a_round_grid(curve: Curve) -> Curve:
    """The curve on a grid with round ends. Its own grid runs from the lowest risk to the highest."""
    grid = _floats(curve.series["risk"])
    if grid[0] == grid[-1]:
        return curve
    step = round_step((grid[-1] - grid[0]) / 200)
    first = max(below(grid[0], step), 0)
    last = min(above(grid[-1], step), 1)
    moved = np.linspace(first, last, len(grid))
    lines = {name: np.interp(moved, grid, _floats(values)) for name, values in curve.series.items()}
    lines["risk"] = moved
    return curve.with_series({name: line.round(6).tolist() for name, line in lines.items()})


def _with_round_edges(curve: Curve) -> Curve:
    """The curve with its bins' edges rounded, for bins of equal size are cut at rows' own confidences."""
    edges = {name: [at_or_below(edge or 0, 0.001) for edge in curve.series[name]] for name in ("from", "to")}
    return curve.model_copy(update={"series": curve.series | edges})


def _without_lone_error(record: Estimate, with_lone_rows: set[tuple[str, str]]) -> Estimate:
    """The record, blurred if it is the largest error of any group and a group may be one row."""
    if record.measure == "mce" and record.estimate and (record.subgroup, record.class_) in with_lone_rows:
        return record.model_copy(update={"estimate": blurred(record.estimate)})
    return record


def with_round_curves(results: Results) -> Results:
    sizes = {(record.arm, record.partition, record.subgroup): record.n for record in results.estimates}
    curves = []
    with_lone_rows = set()
    for curve in results.curves:
        if curve.kind in _ON_A_GRID:
            curve = _on_a_round_grid(curve)
        elif curve.kind in _OF_GROUPS:
            # Under optimism correction, a subgroup's apparent curve has no estimates of its own partition.
            size = sizes.get((curve.arm, curve.partition, curve.subgroup))
            size = size or sizes[curve.arm, "corrected", curve.subgroup]
            rows = size * _floats(curve.series["share"])
            if rows.min() < 1.5:
                with_lone_rows.add((curve.subgroup, curve.class_))
            curve = merged_points(curve, rows[:, None], FEWEST_ROWS)
            if curve.kind == "reliability":
                curve = _with_round_edges(curve)
        curves.append(curve)
    update: dict[str, object] = {"curves": curves}
    for table in ("estimates", "differences"):
        update[table] = [_without_lone_error(record, with_lone_rows) for record in getattr(results, table)]
    return results.model_copy(update=update)
