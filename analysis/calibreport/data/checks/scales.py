"""Finds a predictor that one file, set or centre records in another unit, or by other codes."""

import numpy as np
from scipy.stats import rankdata

from calibreport.core.arrays import FloatArray
from calibreport.core.errors import StudyError
from calibreport.results.alerts import Alert

_FEWEST_ROWS = 10
_FEWEST_VALUES = 5
"""With fewer, a column may describe the place and not its patients."""


def _span(values: FloatArray) -> str:
    return f"{values.min():.4g} to {values.max():.4g}"


def _ratio(first: FloatArray, second: FloatArray) -> float:
    """How many times the larger median is the smaller."""
    smaller, larger = sorted(abs(float(np.median(values))) for values in (first, second))
    return larger / smaller if smaller else np.inf if larger else 1.0


def _separation(first: FloatArray, second: FloatArray) -> float:
    """The share of pairs in which the value from the higher group is the higher."""
    ranks = rankdata(np.concatenate([first, second]))[: len(first)]
    share = (ranks.mean() - (len(first) + 1) / 2) / len(second)
    return float(max(share, 1 - share))


def _other_codes(own: FloatArray, others: FloatArray) -> bool:
    """Whether two values, such as 0 and 1, have become two others, such as 1 and 2."""
    here, there = np.unique(own), np.unique(others)
    return len(here) == len(there) == 2 and (here != there).all()


def check_scale(name: str, own: FloatArray, others: FloatArray, here: str, there: str) -> Alert | None:
    """Stops if a column's `own` values, from `here`, cannot be on the scale of the `others`. Alerts if they may not."""
    own, others = own[~np.isnan(own)], others[~np.isnan(others)]
    if min(len(own), len(others)) < _FEWEST_ROWS:
        return None
    recoded = _other_codes(own, others)
    if not recoded and min(len(np.unique(own)), len(np.unique(others))) < _FEWEST_VALUES:
        return None
    outside = np.mean((own < others.min()) | (own > others.max()))
    ratio, separation = _ratio(own, others), _separation(own, others)
    if recoded or (ratio >= 2 and (separation >= 0.99 or outside >= 0.9)):
        found = f"it runs from {_span(own)} in {here}, but from {_span(others)} in {there}"
        lowest, highest = np.floor(min(own.min(), others.min())), np.ceil(max(own.max(), others.max()))
        hint = (
            f"Give it the same {'codes' if recoded else 'unit'} in both. If it has, and the cases really differ so "
            f"much, say so: `valid: {{{name}: [{lowest:.15g}, {highest:.15g}]}}`."
        )
        raise StudyError(f"column {name!r}", found, hint)
    # With few rows, a separation of 0.88 can be chance.
    beyond_chance = (separation - 0.5) * np.sqrt(12 / (1 / len(own) + 1 / len(others))) > 5
    if beyond_chance and ((ratio >= 1.8 and separation >= 0.95) or (ratio >= 5 and separation >= 0.85)):
        medians = (float(f"{np.median(values):.2g}") for values in (own, others))
        return Alert(code="other_scale", column=name, medians=tuple(medians))
    return None
