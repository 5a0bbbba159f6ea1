"""How a new row is read and checked before it gets a risk."""

from typing import Literal

from calibreport.results.base import Record, Sparse

Limits = tuple[float, float]

MARGIN = 0.5
"""How far beyond the development range a value may lie and still get a risk, as a share of that range."""


class Column(Sparse):
    """What one column of a new row may hold. It has `levels` if it holds categories."""

    name: str
    levels: list[str] = []
    labels: dict[str, str] = {}
    """The categories' codes in an SPSS, Stata or SAS file, with their labels."""
    codes: list[float] = []
    """For a number that has only two values, such as 0 and 1: those."""
    range: Limits | None = None
    """Round limits that hold the development data. A value beyond them gets a note."""
    limits: Limits | None = None
    """A value beyond these gets no risk."""
    percent: bool = False
    """Whether the study's values had percent signs, and so were read as fractions."""
    fills: bool = False
    """Whether a missing value is filled in, as the study's were."""
    usual: float | str | None = None
    """For a published equation: what fills it in."""
    below_one: float = 1
    """For risks in percent: the share of the study's that were at most 1, and so could pass for fractions."""


class Eligibility(Record):
    where: str
    otherwise: str


class Intake(Record):
    predictors: list[Column] = []
    """Those of the models that the study fitted."""
    inputs: list[Column] = []
    """The columns that published equations read."""
    predictions: list[Column] = []
    """Supplied ones, on their declared scale."""
    rules: list[Eligibility] = []
    """Those that can be judged before the outcome is known."""
    missing: dict[str, list[str]] = {}
    """For each column that has any, its codes for a missing value."""
    detection_limit: Literal["half", "limit"] | None = None
    decimal: str | None = None
    imputes: bool = False
    """Whether the fitted models fill in by multiple imputation, whose imputers are never stored."""


def limits_around(lowest: float, highest: float, spread: float) -> Limits:
    """The values that are only a little beyond a range. `spread` is the data's interquartile range.

    A quantity that was never negative stays so. One that kept well away from 0 may fall to half of its lowest value:
    anything less is more likely to be in another unit.

    >>> limits_around(20, 75, 20), limits_around(0.2, 300.2, 12), limits_around(-3, 3, 1.3)
    ((10.0, 102.5), (0.0, 450.2), (-6.0, 6.0))
    """
    reach = MARGIN * (highest - lowest)
    least = lowest - reach
    if lowest >= 0:
        least = max(least, lowest / 2 if lowest > spread / 4 else 0.0)
    return float(f"{least:.12g}"), float(f"{highest + reach:.12g}")
