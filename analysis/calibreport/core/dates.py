"""Dates as people write them, as days since 1970. Nothing is guessed: not the order of day and month, nor a century."""

import datetime
import re
from typing import Literal

from calibreport.core.text import fold

Order = Literal["day_first", "month_first"]
Readings = dict[Order | None, float]
"""A date under each order in which it is possible, or under None if it is written so that no order is needed."""

EARLIEST, LATEST = 1700, 2260
"""Years beyond these are slips, or codes such as 9999."""
NO_DATE = "is not a date"
SHORT_YEAR = "has a year of two digits, which leaves its century in doubt"
NUMBER = "is a number, not a date"
IMPOSSIBLE = "is an impossible date"

_EPOCH = datetime.date(1970, 1, 1).toordinal()
_MONTHS = "january february march april may june july august september october november december"
_MONTH_BY_NAME = {name[:length]: at for at, name in enumerate(_MONTHS.split(), 1) for length in (3, 4, None)}
_CLOCK = (
    r"(?:[ t:,_]*?(?<!\d)(?P<hour>\d{1,2})[:时](?P<minute>\d\d)(?:[:分](?P<second>\d\d(?:[.,]\d+)?)秒?|分)?"
    r" ?(?P<half>[ap]m)? ?(?:z|utc|[+-]\d\d(?::?\d\d)?)?)?"
)
_DAY, _NAME, _YEAR = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?", r"(?P<name>[a-z]{3,9})\.?", r"(?P<year>\d{4}|\d\d)"
_FORMS = [
    re.compile(form + _CLOCK)
    for form in (
        r"(?P<year>\d{4}) ?[-/.年] ?(?P<month>\d{1,2}) ?[-/.月] ?(?P<day>\d{1,2}) ?[日号]?",
        r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)(?:\.0+)?",
        r"(?P<year>\d\d)年(?P<month>\d{1,2})月(?P<day>\d{1,2})[日号]?",
        rf"(?P<first>\d{{1,2}})[-/.] ?(?P<next>\d{{1,2}})[-/.] ?{_YEAR}",
        rf"{_DAY}[-/. ]*{_NAME}[-/, ]*{_YEAR}",
        rf"{_NAME}[-/ ]*{_DAY}[-/, ]+{_YEAR}",
        rf"(?P<year>\d{{4}})[-/ ]{_NAME}[-/ ]{_DAY}",
    )
]


def _share_of_day(parts: dict[str, str]) -> float:
    hour = int(parts["hour"] or 0)
    if parts["half"] and hour <= 12:
        hour = hour % 12 + (12 if parts["half"] == "pm" else 0)
    minute, second = int(parts["minute"] or 0), float((parts["second"] or "0").replace(",", "."))
    share = (3600 * hour + 60 * minute + second) / 86400
    return share if share <= 1 and minute < 60 and second < 61 else float("nan")


def _days(year: int, month: int, day: int) -> int | None:
    try:
        return datetime.date(year, month, day).toordinal() - _EPOCH if EARLIEST <= year <= LATEST else None
    except ValueError:
        return None


def readings(text: str) -> Readings | str:
    """The days that `text` could mean, or the rest of a sentence on why it means none. A time zone is passed over.

    >>> readings("1970年2月1日"), readings("01FEB1970:12:00:00"), readings("1/2/1970"), readings("1970-02-30")
    ({None: 31.0}, {None: 31.5}, {'day_first': 31.0, 'month_first': 1.0}, 'is an impossible date')
    """
    text = fold(text)
    match = next(filter(None, (form.fullmatch(text) for form in _FORMS)), None)
    if match is None:
        return NUMBER if re.fullmatch(r"-?\d+([.,]\d+)?", text) else NO_DATE
    parts = match.groupdict()
    if "name" in parts and parts["name"] not in _MONTH_BY_NAME:
        return NO_DATE
    if len(parts["year"]) == 2:
        return SHORT_YEAR
    months_and_days: dict[Order | None, tuple[int, int]]
    if "first" in parts:
        first, second = int(parts["first"]), int(parts["next"])
        months_and_days = {"day_first": (second, first), "month_first": (first, second)}
    else:
        month = _MONTH_BY_NAME[parts["name"]] if "name" in parts else int(parts["month"])
        months_and_days = {None: (month, int(parts["day"]))}
    share = _share_of_day(parts)
    days = {order: _days(int(parts["year"]), *rest) for order, rest in months_and_days.items()}
    return {order: day + share for order, day in days.items() if day is not None and share >= 0} or IMPOSSIBLE
