"""The units of time that columns' names show."""

import re

from calibreport.core.text import FULL_WIDTH, spaced

DAYS = {"years": 365.25, "months": 365.25 / 12, "weeks": 7.0, "days": 1.0, "hours": 1 / 24}
"""The length of each unit."""
_WORDS = {
    "years": "years?|yrs?|年",
    "months": "months?|mos?|mths?|个?月",
    "weeks": "weeks?|wks?|周",
    "days": "days?|天|日(?!期)",
    "hours": "hours?|hrs|小时",
}


def unit_in(name: str) -> str | None:
    """The unit of time, in the plural, of a column with this name. One that follows a number is a span, and no unit.

    >>> unit_in("OS_MONTHS"), unit_in("随访时间(月)"), unit_in("time (d)"), unit_in("time_5_years")
    ('months', 'months', 'days', None)
    """
    for unit, words in _WORDS.items():
        in_words = re.search(rf"(?<![a-z])(?<!\d )({words})(?![a-z])", spaced(name))
        if in_words or (unit != "months" and f"({unit[0]})" in name.translate(FULL_WIDTH).casefold()):
            return unit
    return None


def span_in(name: str) -> tuple[float, str] | None:
    """The span of time that a name shows, as a number and its unit.

    >>> span_in("risk_5y"), span_in("30-day risk"), span_in("5年风险"), span_in("risk_5")
    ((5.0, 'years'), (30.0, 'days'), (5.0, 'years'), None)
    """
    for unit, words in _WORDS.items():
        if found := re.search(rf"(\d+(?:\.\d+)?) (?:{words}|{unit[0]})(?![a-z])", spaced(name)):
            return float(found[1]), unit
    return None


def converted(number: float, unit: str, to: str) -> float:
    """A span in another unit, rounded as one would write it.

    >>> converted(5, "years", "months"), converted(5, "years", "days"), converted(30, "days", "years")
    (60, 1826, 0.082)
    """
    span = number * DAYS[unit] / DAYS[to]
    return round(span) if span >= 10 else round(span, 3)
