"""New predictions of a model that was supplied to the study, read on the scale that the study declared."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from calibreport.core.arrays import FloatArray
from calibreport.core.scores import Scores
from calibreport.data.new_rows import NewRows, Numbers
from calibreport.data.supplied import SLIP, Supplied, as_scores, rounding_allows
from calibreport.results.data_steps import SuppliedScale
from calibreport.results.intake import Column

_PLAUSIBLE = 0.25
"""Percentages that are all at most 1 are taken as such only if as many of the study's would be so this often."""


@dataclass(frozen=True)
class SuppliedScorer:
    columns: Sequence[str]
    scale: SuppliedScale

    def _check_scale(self, rows: NewRows, column: Column, read: Numbers) -> None:
        """Stop at a column that is on another scale throughout. Some of its values would pass, and be misread."""
        plain, name = read.values[~read.signed & ~np.isnan(read.values)], rows.find(column.name)
        if not len(plain):
            return
        if self.scale == "percent" and 0 < plain.max() <= 1 and column.below_one ** len(plain) < _PLAUSIBLE:
            hint = "If they are probabilities, multiply them by 100. If they are so low, write them as in 0.5%."
            raise rows.table.error(name, "it is declared as percentages, but no value exceeds 1", hint)
        if self.scale in ("probability", "survival") and np.mean((plain < -SLIP) | (plain > 1 + SLIP)) > 0.5:
            found = f"its values run from {plain.min():.6g} to {plain.max():.6g}, outside 0 to 1"
            raise rows.table.error(name, found, "Give probabilities, as the study did, or write them as in 45%.")
        if self.scale == "logit" and plain.min() >= 0 and plain.max() <= 1 and len(np.unique(plain)) > 10:
            found = "it is declared as logits, but every value lies between 0 and 1"
            raise rows.table.error(name, found, "Give logits, as the study did.")

    def _column(self, rows: NewRows, name: str) -> FloatArray:
        column = next((known for known in rows.intake.predictions if known.name == name), Column(name=name))
        read = rows.read_numbers(name, infinite=self.scale == "logit")
        rows.refuse(read.missing, f"{name} is missing" if len(self.columns) == 1 else "a prediction is missing")
        if len(self.columns) == 1:
            self._check_scale(rows, column, read)
        if self.scale in ("logit", "score"):
            if self.scale == "logit":
                rows.refuse(read.signed, f"{name} is a percentage, but the study had logits")
            rows.check_range(column, read.values)
            return read.values
        top = 100 if self.scale == "percent" else 1
        values = np.where(read.signed, np.round(top * read.values, 12), read.values)
        outside = (values < -SLIP * top) | (values > top * (1 + SLIP))
        rows.refuse(outside, lambda row: f"{name} is {values[row]:.10g}, outside 0 to {top}")
        rows.check_range(column, np.where(outside, np.nan, values.clip(0, top)))
        shares = np.where(read.signed, read.values, values / top).clip(0, 1)
        return 1 - shares if self.scale == "survival" else shares

    def read(self, rows: NewRows) -> FloatArray:
        matrix = np.column_stack([self._column(rows, name) for name in self.columns])
        if len(self.columns) > 1 and self.scale == "logit":
            rows.refuse(np.isinf(matrix.max(axis=1)), "the logits are infinite, or rule out every class")
        elif len(self.columns) > 1:
            sums = matrix.sum(axis=1)
            off = np.abs(sums - 1) > rounding_allows(matrix)
            rows.refuse(off, lambda row: f"the probabilities sum to {sums[row]:.4g}")
        return matrix

    def scores(self, values: FloatArray) -> Scores:
        return as_scores(Supplied("", self.columns, self.scale), values)[0]
