"""Round numbers that stand in for exact ones, which could be one person's."""

import math

import numpy as np

from calibreport.core.arrays import FloatArray

FEWEST_ROWS = 10
"""A value that this many rows share, or a summary of this many, is nobody's own."""


def round_step(size: float) -> float:
    """The largest of 1, 2 or 5 times a power of ten that does not exceed a positive `size`.

    >>> round_step(42), round_step(0.07)
    (20.0, 0.05)
    """
    power = math.floor(math.log10(size))
    steps = (float(f"{digit}e{power}") for digit in (1, 2, 5))
    return max(step for step in steps if step <= size * (1 + 1e-12))


def _multiple(count: float, step: float) -> float:
    """`count` times `step` without the noise of binary arithmetic, so that it prints as a round number."""
    return float(f"{count * step:.13g}") + 0.0  # Adding 0 turns -0 into 0.


def at_or_below(value: float, step: float) -> float:
    """The largest multiple of `step` that does not exceed `value`."""
    return _multiple(math.floor(value / step + 1e-9), step)


def below(value: float, step: float) -> float:
    """The largest multiple of `step` that is less than `value`.

    >>> below(25, 5), below(0.27, 0.1)
    (20.0, 0.2)
    """
    return _multiple(math.ceil(value / step - 1e-9) - 1, step)


def above(value: float, step: float) -> float:
    """The smallest multiple of `step` that is greater than `value`."""
    return 0.0 - below(-value, step)


def is_shared(value: float, values: FloatArray) -> bool:
    return bool(np.count_nonzero(values == value) >= FEWEST_ROWS)


def rounded_range(values: FloatArray) -> tuple[float, float]:
    """Round limits that hold all the finite `values`. A limit is an extreme itself only if that is 0, or is shared.

    >>> rounded_range(np.arange(25.0, 75)), rounded_range(np.array([40.0, 90, 1210]))
    ((20.0, 75.0), (20.0, 1300.0))
    """
    lowest, highest = float(values.min()), float(values.max())
    step = round_step((highest - lowest or abs(highest) or 1) / 8)
    if not (values % 1).any():
        step = max(step, 2)  # With a step of 1, the extreme would be the next whole number.
    # A positive lower limit stays positive, because it shows when new values are in a larger unit.
    lower_step = min(step, round_step(lowest / 2)) if lowest > 0 else step
    lower = lowest if lowest == 0 or is_shared(lowest, values) else below(lowest, lower_step)
    upper = highest if highest == 0 or is_shared(highest, values) else above(highest, step)
    return lower, upper


def blurred(value: float, decimals: int = 4) -> float:
    """A number near `value` that prints like it with up to `decimals` decimals, and holds none of its later digits.

    Plain rounding would not do: 0.12349 would become 0.1235, and then print as 0.124.

    >>> blurred(0.12349), blurred(-0.00000123)
    (0.123475, -1.2325e-06)
    """
    if value == round(value):
        return value
    cell = 10.0 ** min(-decimals, math.floor(math.log10(abs(value))) - 2) / 2
    return math.copysign(_multiple(math.floor(abs(value) / cell) + 0.5, cell), value)


def half_up(value: float, digits: int) -> float:
    """Halves go away from zero, as readers expect, whichever side of them the binary number lies on.

    >>> half_up(6.25, 1), half_up(47.45, 1), half_up(-70.5, 0)
    (6.3, 47.5, -71.0)
    """
    return round(value * (1 + 1e-13), digits)
