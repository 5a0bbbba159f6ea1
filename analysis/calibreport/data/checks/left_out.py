"""Whether the rows that a study leaves out go with the outcome, which makes every risk too high or too low."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from calibreport.core.arrays import BoolArray, IntArray
from calibreport.core.errors import StudyError, listing
from calibreport.core.terms import as_name
from calibreport.data.checks.association import Excess, excess_of
from calibreport.data.table import Table
from calibreport.results.alerts import Alert, Reason

LEVEL = 0.001
MATERIAL = 1.1
"""Leaving rows out matters once it changes the odds of an outcome by this factor."""
GROSS = 2
"""From this factor on, a study stops unless it left the rows out by a rule of its own."""
MANY_UNKNOWN = 0.2
"""The share of rows with no outcome from which the paper says that the others may not stand for them."""
_FEWEST_UNKNOWN = 20


@dataclass(frozen=True)
class Loss:
    """The rows that one reason left out."""

    reason: Reason
    rows: IntArray
    """The positions in the table of the rows that were still in."""
    lost: BoolArray
    columns: Sequence[str]
    """The columns that the rows lacked, the most often lacking first, or else those of the rule."""
    rule: str = ""
    unjudged: bool = False
    """Whether most of those whom the rule left out lacked a value to judge it by."""


def meaning_it(column: str) -> str:
    """The rule by which a study leaves out, on purpose, the rows that lack a value."""
    return f'`include: [{{where: "present({as_name(column)})", otherwise: ...}}]`'


def _counted(loss: Loss, excess: Excess, outcome: str, label: str) -> str:
    return (
        f"{listing(loss.columns[:1])} is missing for {excess.affected:,} of the {excess.rows:,} rows whose "
        f"{outcome!r} is {label!r}, and for {excess.others_affected:,} of the {excess.others:,} others. "
        "Leaving them out would make every risk wrong"
    )


def _other_time(table: Table, loss: Loss) -> str:
    """The column that has numbers where the time is missing, and not elsewhere."""

    def fills(name: str) -> float:
        known = pd.to_numeric(table.frame[name].iloc[loss.rows], errors="coerce").notna().to_numpy()
        return float(known[loss.lost].mean() - known[~loss.lost].mean())

    best = max(table.columns, key=fills)
    return as_name(best) if fills(best) > 0.5 else "OTHER_COLUMN"


def _refusal(table: Table, loss: Loss, found: str) -> StudyError:
    column = loss.columns[0]
    on_purpose = f"If you do mean to leave them out, say so: {meaning_it(column)}."
    if loss.reason == "time":
        term = f"first({as_name(column)}, {_other_time(table, loss)})"
        cure = f'If another column holds their time, add `derive: {{follow_up: "{term}"}}`, with `time: follow_up`'
        return StudyError("outcome.time", found, f"{cure} under `outcome`. {on_purpose}")
    if loss.reason == "prediction":
        return StudyError("predictions", found, f"Supply their predictions. {on_purpose}")
    cure = "Remove `missing: complete_case`, so that the gaps are filled in, or do without that predictor."
    return StudyError("missing", found, f"{cure} {on_purpose}")


def check_losses(
    table: Table, losses: Sequence[Loss], outcome: str, labels: pd.Categorical, modelled: set[str]
) -> Iterator[Alert]:
    """Stops at, or alerts to, each loss that goes with the `labels`, which every row of the table has or lacks.

    A rule on `modelled` columns alone does not bias a model, and so counts only if it is gross.
    """
    for loss in losses:
        codes = labels.codes[loss.rows].astype(np.intp)
        if loss.reason == "outcome":
            if loss.lost.sum() >= _FEWEST_UNKNOWN and loss.lost.mean() >= MANY_UNKNOWN:
                yield Alert(code="outcome_unknown", column=outcome, rate=round(float(loss.lost.mean()), 2))
            continue
        judged = codes >= 0
        if loss.reason == "rule" and outcome in loss.columns:  # It may be there to remove a label such as "withdrew".
            judged &= np.isin(codes, codes[~loss.lost])
        excess = excess_of(loss.lost[judged], codes[judged], LEVEL)
        harmless = loss.reason == "rule" and not loss.unjudged and modelled >= set(loss.columns)
        if excess is None or excess.shift < (GROSS if harmless else MATERIAL):
            continue
        label = str(labels.categories[excess.outcome])
        if loss.reason == "time" or (not loss.rule and excess.shift >= GROSS):
            raise _refusal(table, loss, _counted(loss, excess, outcome, label))
        shares = tuple(round(share, 2) for share in excess.shares)
        yield Alert(
            code="left_out", reason=loss.reason, column=loss.rule or loss.columns[0], label=label, shares=shares
        )
