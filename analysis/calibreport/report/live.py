"""Gives each number of a generated part an inline key, so that an author who adopts the part keeps it live.

A number with no key of its own gets `number.PART.SENTENCE_DIGEST`. The digest is of what gives it its meaning: its
statement, the names and records that this is about, and its place there. If any of those changes, the key ceases to
exist, and so cannot pass to another quantity.
"""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from markupsafe import Markup

from calibreport.report.markdown import escape
from calibreport.results import Estimate
from calibreport.results.modelling import OddsRatio
from calibreport.statements.base import Say


class Live(NamedTuple):
    """A generated part."""

    text: str
    """With a key for each number."""
    numbers: dict[str, Markup]
    """The values of its `number` keys."""


def _subject(value: Any) -> Any:
    """What an argument is about, without its numbers."""
    if isinstance(value, Say):
        return [value.name, _subject(value.arguments)]
    if isinstance(value, Estimate):
        return [*value.arm, value.measure, value.partition, value.subgroup, value.class_, value.horizon]
    if isinstance(value, OddsRatio):
        return [value.model, value.predictor, value.to if isinstance(value.to, str) else None]
    if isinstance(value, Mapping):
        return {str(key): item if key == "horizon" else _subject(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_subject, value))
    return value if isinstance(value, str) else None


@dataclass
class Keys:
    """The keys of one part. `known` has the value of each key that a result has of its own."""

    part: str
    horizon: float | None
    known: Mapping[str, str]
    numbers: dict[str, Markup] = field(default_factory=dict)
    _statements: list[Say] = field(default_factory=list)
    _seen: Counter[str] = field(default_factory=Counter)

    @contextmanager
    def within(self, statement: Say) -> Iterator[None]:
        self._statements.append(statement)
        try:
            yield
        finally:
            self._statements.pop()

    def shortcode(self, text: str, key: str) -> Markup:
        """What stands for a printed number. Its own `key` serves only if that prints the same."""
        # A count of events does not name its horizon, so it would change its meaning with the primary one.
        unsteady = self.horizon and key in ("count.events", "count.tested_events")
        meaning = json.dumps([self.horizon, _subject(self._statements)])
        self._seen[meaning] += 1
        if unsteady or self.known.get(key) != text:
            digest = hashlib.sha256(f"{meaning}{self._seen[meaning]}".encode()).hexdigest()[:6]
            key = f"number.{self.part}.{self._statements[-1].name.rpartition('.')[2]}_{digest}"
            self.numbers[key] = escape(text)
        return Markup(f"{{{{< meta {key} >}}}}")
