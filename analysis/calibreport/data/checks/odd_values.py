"""Finds numbers that are no measurements: codes for a missing value, placeholders, and slips of the unit."""

import re

import numpy as np

from calibreport.core.arrays import BoolArray, FloatArray
from calibreport.core.rounding import FEWEST_ROWS, rounded_range
from calibreport.core.text import spaced, tidy
from calibreport.results.alerts import Alert

_CODES = (-9999, -999, -99, -88, -9, -8, -1, 9, 77, 88, 98, 99, 777, 888, 998, 999, 999.9, 8888, 9998, 9999, 99999)
_AGE = re.compile(r"age( (at|in) .*| y| yrs?| years)?|年龄( 岁)?")
OLDEST = 120
_FEWEST_OTHERS = 30
_SEVERAL = 3
"""So many alike are no accident of a long tail."""


def missing_codes(values: FloatArray) -> list[str]:
    """A usual code that lies well outside the range of the other values, or a spike of zeros far below them."""
    codes = []
    rest = values[~np.isin(values, [code for code in _CODES if code < 0 or code > 100])]
    for code in (*_CODES, 0):
        count = np.count_nonzero(values == code)
        if not count or len(others := rest[rest != code]) < 5:
            continue
        low, high = others.min(), others.max()
        negative = code < 0 <= low and (code != -1 or len(np.unique(others)) > 3)
        # A long tail reaches a lone 9 or 99 by itself.
        margin = 0.5 if count >= _SEVERAL or code in (999, 999.9, 9999, 99999) else 3
        outside = code - high > max(margin * (high - low), 2) or (code < 0 and low - code > high - low)
        # Among thousands of rows, a few zeros may be the end of a tail, as with a blood pressure in shock.
        gap = others.std() * (1 if count >= len(values) / 1000 else 2.5)
        zeros = code == 0 and len(np.unique(others)) > 20 and low > gap and np.quantile(others, 0.05) > 2 * others.std()
        if negative or outside or zeros:
            codes.append(tidy(float(code)))
    return codes


def _beyond_gap(values: FloatArray, factor: float, tight: bool = False) -> BoolArray:
    """The fewer values on one side of the widest gap, if that is `factor` times as wide as the range of the others.

    With `tight`, they must be several, and lie close together; beside a long tail, be equal.
    """
    ordered = np.sort(values)
    none = np.zeros(len(values), dtype=bool)
    if len(ordered) <= _FEWEST_OTHERS:
        return none
    gaps = np.diff(ordered)
    at = int(gaps.argmax())
    few, many = sorted((ordered[: at + 1], ordered[at + 1 :]), key=len)
    if len(np.unique(many)) < 10 or len(many) < _FEWEST_OTHERS or gaps[at] < factor * np.ptp(many):
        return none
    skewed = many[-1] - np.median(many) > 4 * (np.median(many) - many[0])
    if tight and (len(few) < _SEVERAL or np.ptp(few) > (0 if skewed else gaps[at] / 10)):
        return none
    return (values >= few[0]) & (values <= few[-1])


def impossible_ages(name: str, values: FloatArray) -> BoolArray:
    """In a column of ages in years, those that nobody has."""
    in_years = _AGE.fullmatch(spaced(name)) and 10 < np.median(values) < 100 and np.mean(values > OLDEST) < 0.25
    runs_on = np.sum((values > OLDEST - 10) & (values <= OLDEST)) >= 5  # As children's ages in months do.
    return bool(in_years and not runs_on) & ((values > OLDEST) | (values < 0))


def _apart(name: str, values: FloatArray) -> BoolArray:
    """The values that lie far from the others. A skewed measurement has no such gap on the log scale."""
    odd = np.zeros(len(values), dtype=bool)
    measured = values != 0  # Many things are either absent or sizeable, such as a dose.
    odd[measured] = _beyond_gap(values[measured], 1.5, tight=True)
    if values.min() < 0:
        odd |= _beyond_gap(values, 10)
    elif not odd.any():
        logs = np.log(values[measured])
        # On the log scale, small values have a long tail of their own.
        odd[measured] = _beyond_gap(logs, 0.7) & (logs > np.median(logs)) | _beyond_gap(logs, 1.5)
    return odd | impossible_ages(name, values)


def odd_values(name: str, values: FloatArray) -> Alert | None:
    """The alert for a numeric column, if it needs one. It quotes no value that may be one person's."""
    values = values[np.isfinite(values)]
    if len(np.unique(values)) < 3:
        return None
    coded = np.isin(values, [float(code) for code in missing_codes(values)])
    odd = coded.copy()
    odd[~coded] = _apart(name, values[~coded])
    if not odd.any():
        return None
    found, counts = np.unique(values[odd], return_counts=True)
    commonest = float(found[counts.argmax()])
    is_nobodys = counts.max() >= FEWEST_ROWS or commonest in _CODES
    lowest, highest = rounded_range(values[~odd])
    example = commonest if is_nobodys else float(f"{commonest:.2g}")
    return Alert(code="odd_values", column=name, rows=int(odd.sum()), value=example, lowest=lowest, highest=highest)
