"""Gives each number of a generated part an inline key, so that an author who adopts the part keeps it live.

A number with no key of its own gets `number.PART.STATEMENT_DIGEST`. The digest is of what gives it its meaning: its
sentence's statements with their names and records, its place among their numbers, the primary horizon, and the model,
calibrator and sample that the part last named. If any of those changes, the key ceases to exist, and so cannot pass to
another quantity.
"""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from markupsafe import Markup

from calibreport.core.terms import Term
from calibreport.report.markdown import escape
from calibreport.report.names import capital
from calibreport.results import Arm, Difference, Estimate
from calibreport.results.modelling import OddsRatio
from calibreport.statements.base import Sample, Say

_MARK = re.compile("([nN])\ufdd0(\\d+)\ufdd1")
"""Stands for a number, by its place in the part. Its letter shows whether a filter has since given it a capital."""
_VERSION = re.compile(r"\d+\.\d+\.\d[\w.+-]*")
_LEVEL = "setting.level"


class Printed(NamedTuple):
    """A number as a statement printed it."""

    text: str
    key: str
    """The key of its result, if that prints the same."""
    stem: str
    """How a `number` key for it begins."""
    meaning: str
    """Its statement, and what that is about."""


def _subject(value: Any) -> Any:
    """What an argument is about, without its numbers."""
    match value:
        case Say():
            return [value.name, _subject(value.arguments)]
        case Estimate():
            against = value.reference if isinstance(value, Difference) else None
            return [value.arm, against, value.measure, value.partition, value.subgroup, value.class_, value.horizon]
        case OddsRatio():
            return _subject([value.model, value.cause, value.predictor, value.from_, value.to, value.at])
        case Term():
            return value.text
        case Mapping():
            return {str(key): item if key == "horizon" else _subject(item) for key, item in value.items()}
        case list() | tuple():
            return list(map(_subject, value))
    return value if isinstance(value, str) and not _VERSION.fullmatch(value) else None


def _named(value: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    """What an argument names that a later sentence may take as understood, by kind."""
    match value:
        case Say():
            yield from (pair for key, item in value.arguments.items() for pair in _named(item, key))
        case Estimate() | Arm():
            yield from (("model", value.model), ("calibrator", value.calibrator))
        case Sample():
            yield "sample", value
        case list() | tuple():
            yield from (pair for item in value for pair in _named(item))
        case str() if name in ("model", "calibrator"):
            yield name, value


@dataclass
class Keys:
    """Marks the numbers of one part as it is worded. `known` has the value of each key that a result has of its own."""

    part: str
    horizon: float | None
    known: Mapping[str, str]
    numbers: list[Printed] = field(default_factory=list)
    _statements: list[Say] = field(default_factory=list)
    _understood: dict[str, Any] = field(default_factory=dict)

    @contextmanager
    def within(self, statement: Say) -> Iterator[None]:
        if not self._statements:
            self._understood |= dict(_named(statement))
        self._statements.append(statement)
        try:
            yield
        finally:
            self._statements.pop()

    def shortcode(self, text: str, key: str) -> Markup:
        """What stands for a printed number, until `Live` puts its key there."""
        # A count of events does not name its horizon, so it would change its meaning with the primary one.
        unsteady = self.horizon and key in ("count.events", "count.tested_events")
        own = key if self.known.get(key) == text and not unsteady else ""
        stem = f"number.{self.part}.{self._statements[-1].name.rpartition('.')[2]}"
        meaning = json.dumps([self.horizon, self._understood, _subject(self._statements)], sort_keys=True)
        # Only a paragraph's first interval has the level, so that takes no place among a statement's numbers.
        self.numbers.append(Printed(text, own, stem, "" if own == _LEVEL else meaning))
        return Markup(f"n\ufdd0{len(self.numbers) - 1}\ufdd1")


def _keys(printed: Sequence[Printed]) -> Iterator[str]:
    """Numbers that are alike in meaning are told apart by their order, for as long as they are as many."""
    total = Counter(number.meaning for number in printed)
    seen: Counter[str] = Counter()
    for number in printed:
        seen[number.meaning] += 1
        place = f"{number.meaning} {seen[number.meaning]} of {total[number.meaning]}"
        yield number.key or f"{number.stem}_{hashlib.sha256(place.encode()).hexdigest()[:6]}"


class Live:
    """A generated part: its `text` with a key for each number, and the values of its own keys in `numbers`."""

    def __init__(self, marked: str, printed: Sequence[Printed]) -> None:
        self.numbers: dict[str, Markup] = {}
        keys = list(_keys(printed))

        def shortcode(mark: re.Match[str]) -> str:
            number, key = printed[int(mark[2])], keys[int(mark[2])]
            if not number.key:
                self.numbers[key] = escape(capital(number.text) if mark[1].isupper() else number.text)
            return f"{{{{< meta {key} >}}}}"

        self.text = _MARK.sub(shortcode, marked)
