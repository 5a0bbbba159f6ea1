"""Predictions that were made elsewhere: read on their declared scale, and never rescaled on a guess."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import softmax

from calibreport.core.arrays import FloatArray, IntArray
from calibreport.core.scores import MASKED, SUM_TOLERANCE, Scores
from calibreport.core.text import fold, tidy
from calibreport.data.columns import ColumnReader, as_missing
from calibreport.data.table import Table
from calibreport.results.data_steps import SuppliedScale

SLIP = 1e-6
"""How far single precision can put a probability outside 0 to 1."""


@dataclass(frozen=True)
class Supplied:
    name: str
    columns: Sequence[str]
    scale: SuppliedScale = "probability"
    later_runs: Sequence[Sequence[str]] = ()

    def runs(self) -> list["Supplied"]:
        return [Supplied(self.name, columns, self.scale) for columns in (self.columns, *self.later_runs)]


def expand(table: Table, supplied: Supplied) -> Supplied:
    """The predictions with their columns written out: `logits` or `logit_*` stands for those that add a number."""
    if len(supplied.columns) > 1 or table.has(supplied.columns[0]):
        return supplied
    stem = fold(supplied.columns[0]).removesuffix("*").removesuffix(".npy")
    pattern = re.compile(re.escape(stem) + r"_?(\d+)")
    numbered = sorted((int(match[1]), name) for name in table.columns if (match := pattern.fullmatch(fold(name))))
    return replace(supplied, columns=[name for _, name in numbered]) if len(numbered) > 1 else supplied


def _range_hint(column: str, values: FloatArray, top: float) -> str:
    """What the values that lie outside 0 to `top` suggest: a code for missing, or another scale."""
    outside = np.unique(values[(values < 0) | (values > top)])
    if len(outside) == 1 and (values[(values > 0) & (values < top)] % 1).any():
        return f"If {outside[0]:g} marks a missing value, add {as_missing(column, tidy(float(outside[0])))}."
    hints = []
    if (values[values < 0] % 1).any():
        hints.append("If these are logits, declare `scale: logit`.")
    hints.append("If they are points, or any other score that rises with risk, declare `scale: score`.")
    if np.nanmin(values) >= 0 and np.nanmax(values) <= 100:
        hints.append("If they are risks in percent, declare `scale: percent`.")
    return " ".join(hints)


def _check_range(reader: ColumnReader, column: str, values: FloatArray, top: float) -> None:
    low, high = np.nanmin(values), np.nanmax(values)
    if low < -SLIP or high > top * (1 + SLIP):
        place = reader.place(int(np.argmax((values < -SLIP) | (values > top * (1 + SLIP)))))
        found = f"its values run from {low:.6g} to {high:.6g}, outside 0 to {top:g} (first at {place})"
        raise reader.table.error(column, found, _range_hint(column, values, top))


def _as_probabilities(reader: ColumnReader, supplied: Supplied, column: str, values: FloatArray) -> FloatArray:
    if supplied.scale == "percent" and column not in reader.percentages:
        shown = reader.shown_as_percent(column)
        plain = values[~shown & (values > 0)]
        if shown.any() and plain.size and plain.max() <= 1:
            found = "some cells have the percent format, and the others could be fractions or percentages"
            raise reader.table.error(column, found, "If they are fractions, declare `scale: probability`.")
        values = np.where(shown, np.round(100 * values, 12), values)  # Rounded, so that ties stay ties.
        _check_range(reader, column, values, 100)
        return (values / 100).clip(0, 1)
    _check_range(reader, column, values, 1)
    return (1 - values if supplied.scale == "survival" else values).clip(0, 1)


def rounding_allows(matrix: FloatArray) -> float:
    """How far from 1 the rows can sum, given the decimals that the values have."""
    known = matrix[~np.isnan(matrix).any(axis=1)][:2000]
    steps = (10.0**-digits for digits in range(1, 5) if np.allclose(known, known.round(digits), rtol=0, atol=1e-7))
    return max(SUM_TOLERANCE, min(next(steps, 0) * matrix.shape[1] / 2 + 1e-7, 0.5))


def read_supplied(reader: ColumnReader, supplied: Supplied) -> FloatArray:
    """Probabilities or logits, one column for each of `supplied.columns`, with NaN for missing."""
    columns = [reader.table.find(name, "predictions") for name in supplied.columns]
    if supplied.scale in ("survival", "score") and len(columns) > 1:
        raise reader.table.error(columns[0], f"`scale: {supplied.scale}` is for one column", "Name it with `column`.")
    by_column = np.empty((len(columns), len(reader.rows)))
    for position, column in enumerate(columns):
        values = reader.numeric(column, infinite=supplied.scale == "logit")
        if values is None or np.isnan(values).all():
            raise reader.table.error(column, "it holds no numbers", "Name the column of predictions.")
        if supplied.scale == "logit" and (column in reader.percentages or reader.shown_as_percent(column).any()):
            raise reader.table.error(column, "it holds percentages, not logits", "Declare `scale: percent`.")
        if supplied.scale not in ("logit", "score"):
            values = _as_probabilities(reader, supplied, column, values)
        by_column[position] = values
    matrix = np.ascontiguousarray(by_column.T)
    if len(columns) == 1:
        return matrix
    if supplied.scale == "logit":
        off = np.isinf(matrix.max(axis=1))
        found = "are infinite, or rule out every class,"
    else:
        off = np.abs(matrix.sum(axis=1) - 1) > rounding_allows(matrix)
        found = f"sum to {matrix[off.argmax()].sum():.4g}"
    if off.any():
        found = f"the predictions of {supplied.name!r} {found} at {reader.place(int(off.argmax()))}"
        raise reader.table.error(columns[0], found, "Give one column for every class, and check `scale`.")
    return matrix


def check_scale(reader: ColumnReader, supplied: Supplied, matrix: FloatArray, event_rate: float | None) -> None:
    """Refuse values that are within range for the declared scale, but are all but surely probabilities."""
    column = reader.table.find(supplied.columns[0], "predictions")
    hint = "If they are probabilities, declare `scale: probability`."
    if supplied.scale == "logit" and matrix.min() >= 0 and matrix.max() <= 1 and len(np.unique(matrix[:1000])) > 10:
        raise reader.table.error(column, "it is declared as logits, but every value lies between 0 and 1", hint)
    percent = supplied.scale == "percent" and column not in {*reader.percentages, *reader.table.percent_cells}
    if percent and matrix.max() <= 0.01 and event_rate is not None and event_rate > 20 * matrix.mean():
        found = f"it is declared as percentages, but no value exceeds 1 while {event_rate:.0%} had the event"
        raise reader.table.error(column, found, hint)


def _unmasked(matrix: FloatArray, outcome: IntArray | None) -> tuple[Scores, int]:
    """Scores in which a logit of minus infinity, or a vast negative one, is a probability of 0; and the rows with one.

    Where that was wrong, or there is one event, the scores become probabilities, whose clipping the report tells of.
    """
    logits = np.column_stack([np.zeros(len(matrix)), matrix]) if matrix.shape[1] == 1 else matrix
    logits = logits.clip(-1e300, 1e300)
    top = logits.max(axis=1, keepdims=True)
    masked = logits <= top - (MASKED if logits.shape[1] > 2 else 1e4 * MASKED)
    count = int(masked.any(axis=1).sum())
    if not count:
        return Scores.of(matrix, "logit"), 0
    if logits.shape[1] == 2 or (outcome is not None and masked[np.arange(len(masked)), outcome].any()):
        return Scores.of(softmax(logits, axis=1), "probability"), count
    return Scores.of(np.where(masked, top - MASKED, logits), "logit"), count


def as_scores(supplied: Supplied, matrix: FloatArray, outcome: IntArray | None = None) -> tuple[Scores, dict[str, Any]]:
    """The scores, and the fields of a `SuppliedStep` that count what was changed."""
    if supplied.scale == "score":
        return Scores.of(matrix, "logit"), {}
    if supplied.scale == "logit":
        scores, masked = _unmasked(matrix, outcome)
        return scores, {"masked": masked} if masked else {}
    sums = matrix.sum(axis=1, keepdims=True)
    if matrix.shape[1] > 1 and np.abs(sums - 1).max() > SUM_TOLERANCE:
        return Scores.of(matrix / sums, "probability"), {"rescaled": int((np.abs(sums - 1) > 1e-6).sum())}
    return Scores.of(matrix, "probability"), {}
