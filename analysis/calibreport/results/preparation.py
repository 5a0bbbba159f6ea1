"""What was done to a table before its columns got their roles: rows combined, values emptied and columns derived."""

import math
from typing import Literal

from calibreport.core.terms import Term
from calibreport.results.base import Sparse
from calibreport.results.counts import Count

Holds = Literal["numbers", "dates", "text"]
Take = Literal["first", "last", "highest"]


class Combined(Sparse):
    """The rows that shared a value of `column` became one record."""

    column: str
    rows: Count
    """The rows of the file."""
    conflicts: dict[str, Count] = {}
    """For each column, the records whose rows held different values."""
    taken: dict[str, Take] = {}
    """The columns for which the study said which value to take. Any other's is the first."""
    later: dict[str, Count] = {}
    """For a column that most first rows hold, the records whose value came from a later row."""
    falling: list[str] = []
    """The columns whose last value was taken, and was often not the highest."""


class Valid(Sparse):
    """A column's valid range. None is an open end."""

    column: str
    lowest: float | None
    highest: float | None
    outside: Count = 0
    """The values that lay outside it, and so became missing."""

    @property
    def ends(self) -> tuple[float, float]:
        return -math.inf if self.lowest is None else self.lowest, math.inf if self.highest is None else self.highest

    @property
    def span(self) -> str:
        """The range, for a message."""
        if self.lowest is None:
            return f"up to {self.highest:.10g}"
        return f"{self.lowest:.10g} or more" if self.highest is None else f"{self.lowest:.10g} to {self.highest:.10g}"


class Derived(Sparse):
    name: str
    term: str
    holds: Holds = "numbers"
    sources: list[str] = []
    """The columns that the term reads, as the table spells them. None if an external file had only the result."""
    given: Count = 0
    """The values that were taken from an external file's own column of this name, for want of their sources."""
    overruled: Count = 0
    """The values in that column from which the term's differed, and were used in their place."""

    @property
    def parsed(self) -> Term:
        term = Term.parse(self.term, f"derive.{self.name}", derived=True)
        return term.of_dates(f"derive.{self.name}") if self.holds == "dates" else term


class Prepared(Sparse):
    combined: Combined | None = None
    valid: list[Valid] = []
    derived: list[Derived] = []
    dates: list[str] = []
    """The columns that terms read or made as dates."""
    clocked: list[str] = []
    """Those of them that have times of day."""
    withheld: list[str] = []
    """The columns that were no predictors only because the outcome was derived from them, or they from it."""

    def sources_of(self, *columns: str) -> list[str]:
        """The columns from which `columns` were derived, directly or through others."""
        found: dict[str, None] = {}
        for made in reversed(self.derived):
            if made.name in columns or made.name in found:
                found |= dict.fromkeys(made.sources)
        return list(found)
