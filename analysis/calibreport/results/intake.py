"""How a new row is read and checked before it gets a risk."""

import math
from collections.abc import Iterable
from typing import Literal

from calibreport.core.dates import Order
from calibreport.core.terms import Term
from calibreport.core.text import fold, fold_category, match_level, same_answer
from calibreport.results.base import Record, Sparse
from calibreport.results.preparation import Derived, Take, Valid

Limits = tuple[float, float]

MARGIN = 0.5
"""How far beyond the development range a value may lie and still get a risk, as a share of that range."""
_EDGE = 0.25
"""How far inside that range a detection limit may lie, as a share of it."""


class Column(Sparse):
    """What one column of a new row may hold. It has `levels` if it holds categories."""

    name: str
    levels: list[str] = []
    labels: dict[str, str] = {}
    """The categories' codes in an SPSS, Stata or SAS file, with their labels."""
    names: dict[str, str] = {}
    """What the study calls its codes or categories. A new row may hold either."""
    codes: list[float] = []
    """The values of a number that has only two, such as 0 and 1."""
    range: Limits | None = None
    """Round limits that hold the development data. A value beyond them gets a note."""
    limits: Limits | None = None
    """A value beyond these gets no risk."""
    percent: bool = False
    """Whether the study's values had percent signs, and so were read as fractions."""
    unit: str = ""
    """The unit that some of the study's values were typed with."""
    fills: bool = False
    """Whether a missing value is filled in, as the study's were."""
    usual: float | str | None = None
    """What fills in a missing value for a published equation."""
    below_one: float = 1
    """For risks in percent: the share of the study's that were at most 1, and so could pass for fractions."""

    def position_of(self, category: str) -> int | None:
        """Where the category that a term quotes stands among `levels`, if it does."""
        spellings = list(map(fold_category, self.levels))
        if fold_category(category) in spellings:
            return spellings.index(fold_category(category))
        return match_level(category, self.levels, self.labels)

    def with_categories_of(self, terms: Iterable[Term]) -> "Column":
        """A category that a term quotes is known to it, even if no row of the study had it."""
        leaves = (leaf for term in terms for leaf in term.leaves if leaf[0] == "is")
        quoted = (category for _, name, category in leaves if fold(name) == fold(self.name))
        unseen = {fold_category(category): category for category in quoted if self.position_of(category) is None}
        return self.model_copy(update={"levels": [*self.levels, *unseen.values()]})


class Eligibility(Record):
    where: str
    otherwise: str


class Preparing(Sparse):
    """How the study combined rows, and made or limited the columns that a new row needs."""

    combine_by: str = ""
    take: dict[str, Take] = {}
    valid: list[Valid] = []
    """The ranges alone, with no count."""
    emptied: list[str] = []
    """The columns in which the study met values outside their range, and took them for missing."""
    derived: list[Derived] = []
    sources: list[Column] = []
    """The numbers that their terms read."""
    dates: list[str] = []
    clocked: list[str] = []
    date_order: Order | None = None

    def derived_as(self, name: str) -> Derived | None:
        return next((made for made in self.derived if fold(made.name) == fold(name)), None)

    def range_of(self, name: str) -> Valid | None:
        return next((stated for stated in self.valid if fold(stated.column) == fold(name)), None)


class Intake(Record):
    predictors: list[Column] = []
    """The predictors of the models that the study fitted."""
    inputs: list[Column] = []
    """The columns that published equations read."""
    predictions: list[Column] = []
    """Supplied ones, on their declared scale."""
    rules: list[Eligibility] = []
    """The eligibility rules that can be judged before the outcome is known."""
    judged: list[Column] = []
    """The categories of the columns that the rules quote, excluded rows included, unless they could name a person."""
    missing: dict[str, list[str]] = {}
    """For each column that has any, its codes for a missing value."""
    detection_limit: Literal["half", "limit"] | None = None
    censored: dict[str, dict[Literal["below", "above"], float]] = {}
    """For each column that had values beyond a detection limit, the limit that took in most on each side."""
    decimal: str | None = None
    imputes: bool = False
    """Whether the fitted models fill in by multiple imputation, whose imputers are never stored."""
    preparing: Preparing = Preparing()

    def with_names(self, levels: dict[str, dict[str, str]]) -> "Intake":
        """`levels` is the study's key of that name."""
        by_column = {fold(column): names for column, names in levels.items()}

        def named(column: Column) -> Column:
            names = {value: name for value, name in by_column.get(fold(column.name), {}).items() if name != value}
            return column.model_copy(update={"names": names}) if names else column

        return self.model_copy(update={key: list(map(named, getattr(self, key))) for key in ("predictors", "inputs")})

    def inputs_of(self, terms: list[Term]) -> list[Column]:
        """The columns that some terms of a published equation read."""
        used = {fold(leaf[1]) for term in terms for leaf in term.leaves}
        return [column.with_categories_of(terms) for column in self.inputs if fold(column.name) in used]

    def detection_limits(self, name: str) -> Limits:
        """The highest x for which "<x" is a laboratory's limit in this column, and the lowest for which ">x" is.

        On a side where the study had no such value, a limit must lie at the edge of the study's values.
        An age of "<65" is a band, and half of it is nobody's age.
        """
        ranges = (column.range for column in (*self.predictors, *self.inputs) if fold(column.name) == fold(name))
        below, above = -math.inf, math.inf
        if ends := next(filter(None, ranges), None):
            inside = _EDGE * (ends[1] - ends[0])
            below, above = ends[0] + inside, ends[1] - inside
        seen = next((limits for column, limits in self.censored.items() if fold(column) == fold(name)), {})
        return seen.get("below", below), seen.get("above", above)

    def code_named(self, name: str, text: str) -> float | None:
        """The numeric code that the study calls `text` in a column, if any. A text that is a code stays that code."""
        for column in (*self.predictors, *self.inputs):
            if column.names and fold(column.name) == fold(name) and text not in column.names:
                names = {code: column.names.get(f"{code:.12g}", "") for code in column.codes}
                answers = [] if text.isdecimal() else [code for code, one in names.items() if same_answer(one, text)]
                return next((code for code, one in names.items() if fold(one) == fold(text)), next(iter(answers), None))
        return None

    def unit_of(self, name: str) -> str:
        """The unit that the study's values of a column were typed with, if any."""
        columns = (*self.predictors, *self.inputs, *self.preparing.sources)
        return next((column.unit for column in columns if fold(column.name) == fold(name)), "")

    def categories_judged(self, name: str) -> Column | None:
        return next((column for column in self.judged if fold(column.name) == fold(name)), None)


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
