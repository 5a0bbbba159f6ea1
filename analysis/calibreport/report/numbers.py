"""How numbers are printed. Each is rounded once, here."""

import math
from typing import Any

from calibreport.core.rounding import half_up
from calibreport.results.counts import BoundedShare, Masked

ABSENT = "–"
NBSP = "\u00a0"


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
    if value == math.inf:
        return "∞"
    if abs(value) >= 1e6:
        mantissa, exponent = f"{value:.1e}".split("e")
        return f"{mantissa.replace('-', '−')}×{_power_of_ten(exponent)}"
    text = f"{half_up(value, digits):,.{digits}f}"
    return text.replace("-", "−" if text.strip("-0.") else "")


def count(value: float) -> str:
    return str(value) if isinstance(value, Masked) else f"{int(half_up(value, 0)):,}"


def sample_size(printed: str) -> str:
    """The size of a sample, given its count as printed, which may be a bound.

    >>> sample_size("120"), sample_size("<11")
    ('n = 120', 'n < 11')
    """
    return f"n {printed[0]} {printed[1:]}" if printed[0] in "<>" else f"n = {printed}"


def percent(share: float, digits: int = 1) -> str:
    """A share as a percentage. One that is not exactly 0 or 1 never prints as if it were.

    >>> percent(0.1952), percent(0.0002)
    ('19.5%', '<0.1%')
    """
    text = f"{half_up(100 * share, digits):z.{digits}f}"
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
    return "<0.001" if p < 0.001 else fixed(p, 4 if 0.0495 <= p < 0.05 else 3)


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
    return f"{value:z,.10g}".replace("-", "−") if isinstance(value, int | float) else str(value)
