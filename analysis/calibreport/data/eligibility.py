"""Applies a study's eligibility rules."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from calibreport.core.errors import StudyError
from calibreport.data.checks.left_out import Loss
from calibreport.data.columns import ColumnReader
from calibreport.data.equations import Rule, read_inputs, values_of
from calibreport.results.data_steps import Exclusion


def eligible(reader: ColumnReader, rules: Sequence[Rule], known: pd.DataFrame) -> tuple[list[Exclusion], list[Loss]]:
    """Narrow `reader.rows` by each rule in turn. Returns how many each excluded, and whom."""
    inputs = read_inputs(reader, (rule.where for rule in rules), "include")
    excluded, losses = [], []
    left = np.ones(len(inputs), dtype=bool)
    for rule in rules:
        values = values_of(reader, inputs, rule.where, "include", known)
        if not np.isin(values[~np.isnan(values)], (0, 1)).all():
            raise StudyError("include", f"{rule.where.text!r} is not true or false", "Compare it, as in age >= 18.")
        failed = int((left & (values == 0)).sum())
        unknown = int((left & np.isnan(values)).sum())
        excluded.append(Exclusion(rule=rule.where.text, reason=rule.otherwise, n=failed, unknown=unknown))
        columns = [reader.table.find(leaf[1], "include") for leaf in rule.where.leaves]
        unjudged = unknown > failed or any(leaf[0] == "present" for leaf in rule.where.leaves)
        losses.append(Loss("rule", reader.rows[left], values[left] != 1, columns, rule.where.text, unjudged))
        left &= values == 1
        if not left.any():
            raise StudyError("include", f"no row is left after {rule.where.text!r}", "A rule says who stays in.")
    reader.rows = reader.rows[left]
    return excluded, losses
