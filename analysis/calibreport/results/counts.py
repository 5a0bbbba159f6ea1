"""Counts of people, of which `report.small_cells` can leave only a bound."""

from typing import Annotated, Any, Self

from pydantic import PlainSerializer, ValidatorFunctionWrapHandler, WrapValidator


class BoundedShare(float):
    """A masked count over a known one."""

    at_most: bool


class Masked(int):
    """A count that is known only to be at most, or at least, this number. It is saved as text, such as "<11" or ">290".

    What is worked out from it is a bound too, so that no arithmetic can make it look exact.

    >>> few = Masked(10, at_most=True)
    >>> str(few), str(few + few), str(300 - few), str(sum([few, Masked(40, at_most=False)]))
    ('<11', '<21', '>289', '>40')
    """

    at_most: bool

    def __new__(cls, bound: int, at_most: bool) -> Self:
        count = super().__new__(cls, bound)
        count.at_most = at_most
        return count

    def __getnewargs__(self) -> tuple[int, bool]:  # type: ignore[override]
        return int(self), self.at_most

    @classmethod
    def parse(cls, text: str) -> Self:
        number = int(text[1:].replace(",", ""))
        return cls(number - 1, at_most=True) if text[0] == "<" else cls(number + 1, at_most=False)

    def __str__(self) -> str:
        return f"<{int(self) + 1:,}" if self.at_most else f">{int(self) - 1:,}"

    def __format__(self, specification: str) -> str:
        return str(self)

    def __add__(self, other: int) -> "Masked":
        if isinstance(other, Masked) and other.at_most != self.at_most:
            return Masked(int(other if self.at_most else self) + 1, at_most=False)  # A masked count is never 0.
        return Masked(int(self) + int(other), self.at_most)

    __radd__ = __add__

    def __sub__(self, other: int) -> "Masked":
        if isinstance(other, Masked) and other.at_most == self.at_most:
            return self if self.at_most else Masked(0, at_most=False)
        return Masked(int(self) - int(other), self.at_most)

    def __rsub__(self, other: int) -> "Masked":
        return Masked(int(other) - int(self), not self.at_most)

    def __truediv__(self, other: float) -> BoundedShare:
        share = BoundedShare(int(self) / float(other))
        share.at_most = self.at_most
        return share


def is_lower_bound(count: float) -> bool:
    """Whether the true count may be larger."""
    return isinstance(count, Masked) and not count.at_most


def _read(value: Any, as_int: ValidatorFunctionWrapHandler) -> Any:
    if isinstance(value, str) and value[:1] in ("<", ">"):
        return Masked.parse(value)
    return value if isinstance(value, Masked) else as_int(value)


def _written(count: int) -> int | str:
    return str(count) if isinstance(count, Masked) else int(count)


Count = Annotated[int, WrapValidator(_read), PlainSerializer(_written)]
