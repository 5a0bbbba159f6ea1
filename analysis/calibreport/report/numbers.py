"""How numbers are printed. Each is rounded once, here."""

import math
from collections.abc import Iterable
from typing import Any

from calibreport.results.counts import BoundedShare, Masked, is_lower_bound

ABSENT = "–"
NBSP = "\u00a0"
_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


def _power_of_ten(exponent: str) -> str:
    return "10" + str(int(exponent)).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))


def fixed(value: float | None, digits: int) -> str:
    """A number to so many decimals, with a real minus sign, and none on zero.

    >>> fixed(-0.004, 2), fixed(-0.25, 2)
    ('0.00', '−0.25')
    """
    if value is None:
        return ABSENT
    if isinstance(value, Masked):
        return str(value)
    if abs(value) >= 1e6:
        mantissa, exponent = f"{value:.1e}".split("e")
        return f"{mantissa.replace('-', '−')}×{_power_of_ten(exponent)}"
    text = f"{value:,.{digits}f}"
    return text.replace("-", "−" if text.strip("-0.") else "")


def count(value: float) -> str:
    return str(value) if isinstance(value, Masked) else f"{round(value):,}"


def sample_size(printed: str) -> str:
    """The size of a sample, given its count as printed, which may be a bound.

    >>> sample_size("120"), sample_size("<11")
    ('n = 120', 'n < 11')
    """
    return f"n {printed[0]} {printed[1:]}" if printed[0] in "<>" else f"n = {printed}"


def words(value: int) -> str:
    return _WORDS[value] if 0 <= value <= 10 and not isinstance(value, Masked) else count(value)


def percent(share: float, digits: int = 1) -> str:
    """A share as a percentage. One that is not exactly 0 or 1 never prints as if it were.

    >>> percent(0.1952), percent(0.0002)
    ('19.5%', '<0.1%')
    """
    text = f"{100 * share:.{digits}f}"
    step = 10.0**-digits
    if isinstance(share, BoundedShare):
        steps = round(100 * share / step, 6)
        bound = math.floor(steps) + 1 if share.at_most else math.ceil(steps) - 1
        return f"{'<' if share.at_most else '>'}{bound * step:.{digits}f}%"
    if float(text) == 0 and share > 0:
        return f"<{step:.{digits}f}%"
    return f">{100 - step:.{digits}f}%" if float(text) == 100 and share < 1 else f"{text}%"


def exact_percent(share: float) -> str:
    """A setting, such as a confidence level or a threshold."""
    return f"{100 * share:.10g}%"


def p_value(p: float | None) -> str:
    if p is None:
        return ABSENT
    return "<0.001" if p < 0.001 else fixed(p, 3)


def setting(value: Any) -> str:
    """An estimator's setting, as it was given."""
    if isinstance(value, list | tuple):
        return f"({', '.join(map(setting, value))})" if len(value) != 1 else setting(value[0])
    if isinstance(value, dict):
        return ", ".join(f"{key}: {setting(item)}" for key, item in value.items())
    if value == "inf":
        return "∞"
    if isinstance(value, bool) or value is None:
        return str(value).lower()
    if isinstance(value, float) and "e-" in f"{value:g}":
        mantissa, exponent = f"{value:g}".split("e")
        power = _power_of_ten(exponent)
        return power if mantissa == "1" else f"{mantissa}×{power}"
    return f"{value:,.10g}".replace("-", "−") if isinstance(value, int | float) else str(value)


def span(values: Iterable[float], digits: int = 0) -> str:
    """The range of some values, or the one value that they share.

    >>> span([12, Masked(10, at_most=True)]), span([52, Masked(41, at_most=False)])
    ('<11 to 12', '>40')
    """
    ordered = sorted(values, key=lambda value: (value, not isinstance(value, Masked)))
    if is_lower_bound(ordered[0]):
        return str(ordered[0])
    if any(map(is_lower_bound, ordered)):
        ordered[-1] = Masked(int(ordered[-1]), at_most=False)
    low, high = fixed(ordered[0], digits), fixed(ordered[-1], digits)
    return low if low == high else f"{low} to {high}"


def interval(lower: float | None, upper: float | None, digits: int) -> str:
    return "" if lower is None or upper is None else f"{fixed(lower, digits)} to {fixed(upper, digits)}"


def with_interval(value: float | None, lower: float | None, upper: float | None, digits: int) -> str:
    """A value and its interval for a table's cell, where the interval is never broken across lines."""
    limits = interval(lower, upper, digits).replace(" ", NBSP)
    return f"{fixed(value, digits)} ({limits})" if limits and value is not None else fixed(value, digits)
