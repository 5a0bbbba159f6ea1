"""How many decimals a result gets: the measure's own, or up to two more where rounding would hide something."""

import math
from collections.abc import Iterable

from calibreport.results import Difference, Estimate, MeasureInfo, Parameter


def _to_show(gap: float, info: MeasureInfo) -> int:
    """The fewest digits at which `gap` does not round to zero."""
    for digits in (info.digits, info.digits + 1):
        if gap >= 0.5 * 10.0**-digits:
            return digits
    return info.digits + 2


def _null(record: Estimate, info: MeasureInfo) -> float | None:
    """The value that decides the wording."""
    if isinstance(record, Difference):
        return 0
    return info.ideal if info.better == "nearer" else None


def _is_negligible(record: Estimate, info: MeasureInfo) -> bool:
    """Whether a difference's whole interval rounds to zero, even with one more digit."""
    reach = max(abs(record.lower or 0), abs(record.upper or 0))
    return isinstance(record, Difference) and reach < 0.5 * 10.0 ** -(info.digits + 1)


def of_limit(limit: float | None, record: Estimate, info: MeasureInfo, digits: int) -> int:
    """The digits of one limit: more than the record's `digits` if it would still round onto the value that decides."""
    null = _null(record, info)
    if limit is None or null is None or _is_negligible(record, info):
        return digits
    gap = abs(limit - null)
    holds_null = (record.lower or 0) <= null <= (record.upper or 0)
    if gap < 1e-12 or (holds_null and not isinstance(record, Difference) and (record.subgroup or record.class_)):
        return digits
    return max(digits, math.floor(-math.log10(2 * gap)) + 1)


def to_pass(reach: float, margin: float, digits: int) -> int:
    """One digit more than `digits`, if an interval's `reach` would round to the wrong side of a margin, or onto it."""
    rounded = round(reach, digits)
    return digits + int((rounded < margin) != (reach < margin) or abs(rounded - margin) < 1e-12 < abs(reach - margin))


def of_record(record: Estimate, info: MeasureInfo) -> int:
    """The digits at which a limit rounds neither onto the other, nor onto the value that decides."""
    if record.lower is None or record.upper is None or record.lower == record.upper or _is_negligible(record, info):
        return info.digits
    width = record.upper - record.lower
    null = _null(record, info)
    if null is None:
        return _to_show(width / 2, info)
    gaps = [abs(limit - null) for limit in (record.lower, record.upper) if abs(limit - null) > 1e-12]
    near = _to_show(min(gaps, default=1), info)
    if record.lower <= null <= record.upper:  # A limit that rounds onto it then misleads nobody.
        near = min(near, info.digits + 1 if isinstance(record, Difference) else info.digits)
    return max(near, _to_show(width / 4, info))


def of_measure(estimates: Iterable[Estimate], change: float | None, info: MeasureInfo) -> int:
    """The digits of all of a study's values of one measure, from its main `estimates`.

    One more digit is given where any of them needs it, where an interval spans fewer than ten steps of the last digit
    (a rare outcome, or a large sample), or where a `change` that the text calls real would not show.
    """
    needs = [info.digits]
    if change:
        needs.append(_to_show(abs(change) / 4, info))
    for record in estimates:
        if info.better != "nearer":  # One limit near its ideal value does not lengthen the rest.
            needs.append(of_record(record, info))
        if record.lower is not None and record.upper is not None:
            needs.append(_to_show((record.upper - record.lower) / 20, info))
    return min(max(needs), info.digits + 1)


def of_parameter(parameter: Parameter) -> int:
    """More for a small temperature, and for a slope whose sign would not show."""
    size = abs(parameter.value or 1)
    return 4 if size < {"temperature": 0.1, "slope": 0.005}.get(parameter.parameter, 0) else 2


def of_ratio(value: float | None, avoided: tuple[int, ...] = (0,)) -> int:
    """Two decimals, or as many more as keep a number from rounding onto an `avoided` one. A large one has fewer."""
    if value is None or value in avoided:
        return 2
    if value >= 9.995:
        return int(value < 99.95)
    return next((digits for digits in (2, 3, 4) if round(value, digits) not in avoided), 5)


def of_ratio_and_limits(estimate: float | None, lower: float | None, upper: float | None) -> list[int]:
    """The digits of each. No limit rounds onto 1, which would hide the side that it is on, nor onto the estimate."""
    digits = [of_ratio(estimate), of_ratio(lower, (0, 1)), of_ratio(upper, (0, 1))]
    if estimate is None or lower is None or upper is None:
        return digits
    if round(lower, digits[1]) < round(estimate, digits[0]) < round(upper, digits[2]):
        return digits
    values = (estimate, lower, upper)
    apart = (places for places in range(max(digits), 5) if len({round(value, places) for value in values}) == 3)
    return [next(apart, 5)] * 3
