"""Merges the points of a calibration plot that stand for too few rows."""

import numpy as np

from calibreport.core.arrays import FloatArray
from calibreport.results.records import Curve


def run_starts_of(counts: FloatArray, fewest: int) -> list[int]:
    """Where each run of neighbouring groups begins, such that none of a run's sums lies between 0 and `fewest`.

    `counts` has a row for each group, and a column for each kind of count.

    >>> run_starts_of(np.array([[4], [7], [0], [12], [3]]), 10)
    [0, 2, 3]
    """

    def enough(sums: FloatArray) -> bool:
        return bool(((sums < 0.5) | (sums > fewest - 0.5)).all())

    starts = [0]
    for end in range(1, len(counts)):
        if enough(counts[starts[-1] : end].sum(axis=0)):
            starts.append(end)
    while len(starts) > 1 and not enough(counts[starts[-1] :].sum(axis=0)):
        starts.pop()
    return starts


def merged_points(curve: Curve, counts: FloatArray, fewest: int) -> Curve:
    """A curve of groups, with neighbours merged as by `run_starts_of`. The series `merged` counts each one's parts."""
    starts = run_starts_of(counts, fewest)
    if len(starts) == len(counts):
        return curve
    series = {name: np.array(values, dtype=float) for name, values in curve.series.items()}
    share, parts = series.pop("share"), series.pop("merged", np.ones(len(counts)))
    totals = np.add.reduceat(share, starts)
    merged = {
        name: np.add.reduceat(share * values, starts) / np.maximum(totals, 1e-12) for name, values in series.items()
    }
    if "from" in series:
        merged |= {"from": series["from"][starts], "to": np.maximum.reduceat(series["to"], starts)}
    merged |= {"share": totals, "merged": np.add.reduceat(parts, starts)}
    return curve.with_series({name: values.round(6).tolist() for name, values in merged.items()})
