"""The two types of outcome: a class for each row, or a time to an event.

Both answer the same questions, so most code takes an `Outcome` and never asks which it has.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np

from calibreport.core.arrays import BoolArray, FloatArray, IntArray
from calibreport.core.survival.follow_up import EVENT, LOST, FollowUp
from calibreport.core.text import fold

OutcomeKind = Literal["binary", "multiclass", "survival"]
"""What is predicted: one event, one of several classes, or an event by a horizon."""

Horizon = float | None
"""The time by which an event is predicted. Classes have one horizon, which is None."""


Merged = tuple[tuple[str, ...], ...]
"""Where the event is a list of labels: the data's labels of the non-events, and those of the events."""


def either(labels: Sequence[str]) -> str:
    """The name of a class that several labels make up.

    >>> either(["dead"]), either(["4", "5", "6"])
    ('dead', '4, 5 or 6')
    """
    return " or ".join(filter(None, [", ".join(labels[:-1]), labels[-1]]))


def _together(first: Merged, second: Merged) -> Merged:
    """Each group's labels in two files. The first file's spelling stands."""
    groups = []
    for own, others in zip(first, second, strict=True):
        groups.append((*own, *(label for label in others if fold(label) not in map(fold, own))))
    return tuple(groups)


@dataclass(frozen=True)
class Classes:
    """Each row's class. With two classes, the second is the event."""

    codes: IntArray
    """Each row's index into `classes`."""
    classes: tuple[str, ...]
    merged: Merged = ()

    @property
    def kind(self) -> OutcomeKind:
        return "binary" if len(self.classes) == 2 else "multiclass"

    @property
    def event(self) -> str | None:
        """The class that counts as the event, or None for several classes."""
        return self.classes[1] if self.kind == "binary" else None

    @property
    def horizon(self) -> None:
        return None

    @property
    def horizons(self) -> tuple[Horizon, ...]:
        return (None,)

    @property
    def strata(self) -> IntArray:
        """What random splits keep in balance."""
        return self.codes

    def at(self, horizon: Horizon) -> Self:
        return self

    def take(self, rows: IntArray | BoolArray) -> Self:
        return replace(self, codes=self.codes[rows])

    def joined(self, other: "Outcome") -> Self:
        """These rows, and then those of another file."""
        return replace(self, codes=np.append(self.codes, other.codes), merged=_together(self.merged, other.merged))

    def counts(self, rows: IntArray) -> IntArray:
        """The number of `rows` in each class."""
        return np.bincount(self.codes[rows], minlength=len(self.classes))

    def events(self, rows: IntArray) -> int | None:
        """The number of events among `rows`, or None for several classes."""
        return int(self.codes[rows].sum()) if self.kind == "binary" else None

    def known(self, rows: IntArray) -> BoolArray:
        """Which of `rows` have a known class: all of them."""
        return np.ones(len(rows), dtype=bool)

    def lost(self, rows: IntArray) -> int:
        return 0

    def censoring_weights(self, rows: IntArray) -> None:
        return None

    def for_imputation(self) -> IntArray:
        """What an imputation model should know of each row's outcome."""
        return self.codes


@dataclass(frozen=True)
class TimeToEvent:
    """Each row's time and status, read at one of the horizons. It comes read at the last, and `at` gives the others."""

    follow_up: FollowUp
    classes: tuple[str, ...]
    """What the data call no event, and the event."""
    statuses: tuple[tuple[str, ...], ...]
    """The data's values that mean censored, the event and a competing event."""

    @property
    def kind(self) -> OutcomeKind:
        return "survival"

    @property
    def event(self) -> str:
        return self.classes[1]

    @property
    def merged(self) -> Merged:
        events = self.statuses[EVENT]
        return (self.classes[:1], events) if len(events) > 1 else ()

    @property
    def horizon(self) -> float:
        return self.follow_up.horizon

    @property
    def horizons(self) -> tuple[float, ...]:
        return self.follow_up.horizons

    @cached_property
    def codes(self) -> IntArray:
        """1 for each row whose event was seen by the horizon, and otherwise 0."""
        return self.follow_up.occurred

    @property
    def strata(self) -> IntArray:
        """What random splits keep in balance: the state at the last horizon, so that horizons share splits."""
        return np.array([1, 3, 2, 0])[self.follow_up.last.states]

    def at(self, horizon: Horizon) -> Self:
        assert horizon is not None
        return self if horizon == self.horizon else replace(self, follow_up=self.follow_up.at(horizon))

    def take(self, rows: IntArray | BoolArray) -> Self:
        return replace(self, follow_up=self.follow_up.take(rows))

    def joined(self, other: "Outcome") -> Self:
        """These rows, and then those of another file."""
        assert isinstance(other, TimeToEvent)
        statuses = _together(self.statuses, other.statuses)
        return replace(self, follow_up=self.follow_up.joined(other.follow_up), statuses=statuses)

    def counts(self, rows: IntArray) -> IntArray:
        """The number of `rows` without an event by the horizon, lost ones included, and with one."""
        return np.bincount(self.codes[rows], minlength=2)

    def events(self, rows: IntArray) -> int:
        return int(self.codes[rows].sum())

    def known(self, rows: IntArray) -> BoolArray:
        """Which of `rows` were not censored before the horizon."""
        return np.asarray(self.follow_up.states[rows] != LOST)

    def lost(self, rows: IntArray) -> int:
        """The number of `rows` that were censored before the horizon, and so are neither events nor non-events."""
        return int(np.count_nonzero(~self.known(rows)))

    def censoring_weights(self, rows: IntArray) -> FloatArray:
        """The inverse of the probability that each row's outcome was seen, as estimated from `rows` alone."""
        return self.follow_up.take(rows).censoring.weights

    def for_imputation(self) -> FloatArray:
        """What an imputation model should know of each row's outcome. It is the same at every horizon."""
        return self.follow_up.summary()


Outcome = Classes | TimeToEvent
