"""What the figures plot, without the lowest or the highest risk and without a point for a few rows."""

import numpy as np

from calibreport.core.arrays import FloatArray
from calibreport.core.rounding import FEWEST_ROWS, above, at_or_below, below, blurred, round_step
from calibreport.results import Curve, Results
from calibreport.results.points import merged_points

_ON_A_GRID = ("calibration", "isotonic")
_OF_GROUPS = ("groups", "reliability")


def _floats(values: list[float | None]) -> FloatArray:
    return np.array(values, dtype=float)


def _on_a_round_grid(curve: Curve) -> Curve:
    """Its grid ran from the lowest risk to the highest."""
    grid = _floats(curve.series["risk"])
    if grid[0] == grid[-1]:
        return curve
    step = round_step((grid[-1] - grid[0]) / 200)
    moved = np.linspace(max(below(grid[0], step), 0), min(above(grid[-1], step), 1), len(grid))
    lines = {name: np.interp(moved, grid, _floats(values)) for name, values in curve.series.items()} | {"risk": moved}
    return curve.with_series({name: line.round(6).tolist() for name, line in lines.items()})


def _with_round_edges(curve: Curve) -> Curve:
    """Bins of equal size are cut at rows' own confidences."""
    edges = {name: [at_or_below(edge or 0, 0.001) for edge in curve.series[name]] for name in ("from", "to")}
    return curve.model_copy(update={"series": curve.series | edges})


def with_round_curves(results: Results) -> Results:
    sizes = {(one.arm, one.partition, one.subgroup): one.n for one in results.estimates}
    curves, lone = [], set()
    for curve in results.curves:
        if curve.kind in _ON_A_GRID:
            curve = _on_a_round_grid(curve)
        elif curve.kind in _OF_GROUPS:
            size = (
                sizes.get((curve.arm, curve.partition, curve.subgroup)) or sizes[curve.arm, "corrected", curve.subgroup]
            )
            rows = size * _floats(curve.series["share"])
            if rows.min() < 1.5:
                lone.add((curve.subgroup, curve.class_))
            curve = merged_points(curve, rows[:, None], FEWEST_ROWS)
            curve = _with_round_edges(curve) if curve.kind == "reliability" else curve
        curves.append(curve)
    update: dict[str, object] = {"curves": curves}
    for table in ("estimates", "differences"):
        # The largest error of any group is, for a group of one row, that row's own.
        update[table] = [
            one.model_copy(update={"estimate": blurred(one.estimate)})
            if one.measure == "mce" and one.estimate and (one.subgroup, one.class_) in lone
            else one
            for one in getattr(results, table)
        ]
    return results.model_copy(update=update)
