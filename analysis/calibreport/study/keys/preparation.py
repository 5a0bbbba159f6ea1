"""The keys `derive` and `valid`."""

import math
from collections import Counter
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from calibreport.core.text import fold, tidy
from calibreport.study.keys.values import Name, Real, Text

MOST_DERIVED = 500


def _whole_terms(terms: Any) -> Any:
    """Within braces, YAML ends a value at a comma, and takes the rest of the term for a key with no value."""
    if isinstance(terms, dict) and any(term is None and ")" in str(name) for name, term in terms.items()):
        raise ValueError('within { }, a term that has a comma needs quotes, as in {days: "first(a, b)"}')
    return terms


def _named_once(by_name: dict[str, Any]) -> dict[str, Any]:
    counts = Counter(map(fold, by_name))
    if repeated := [name for name in by_name if counts[fold(name)] > 1]:
        raise ValueError(f"{repeated[0]!r} and {repeated[1]!r} are one name, since case does not count")
    return {tidy(name): value for name, value in by_name.items()}


def _two_ends(ends: Any) -> Any:
    if not isinstance(ends, list | tuple) or len(ends) != 2:
        raise ValueError("give the lowest and the highest value, as in [18, 110], or [0, null] for an open end")
    return [None if end == endless else end for end, endless in zip(ends, (-math.inf, math.inf), strict=True)]


def _rising(ends: list[float | None]) -> list[float | None]:
    lowest, highest = ends
    if lowest is None and highest is None:
        raise ValueError("only one end can be open")
    if lowest is not None and highest is not None and lowest >= highest:
        raise ValueError("the lowest value comes first, and must be below the highest")
    return ends


Terms = Annotated[
    dict[Name, Text], Field(max_length=MOST_DERIVED), BeforeValidator(_whole_terms), AfterValidator(_named_once)
]
_Range = Annotated[
    list[Real | None], Field(min_length=2, max_length=2), BeforeValidator(_two_ends), AfterValidator(_rising)
]
Ranges = Annotated[dict[Name, _Range], AfterValidator(_named_once)]
