"""Whether the data are enough for an estimate."""

from dataclasses import dataclass
from typing import Literal

from calibreport.results import Estimate
from calibreport.results.counts import is_lower_bound

FEW_EVENTS = 100
"""The fewest events, and non-events, that are recommended for validation (Collins et al. 2016)."""

VERY_FEW_EVENTS = 50
"""Below this, intervals lean on corrections for small samples, whose coverage is known only for the simulated cases."""


@dataclass(frozen=True)
class Scarcity:
    """Too few of the rarer outcome."""

    rarer: Literal["event", "non-event"]
    count: int
    limit: int = FEW_EVENTS

    @property
    def undercovers(self) -> bool:
        return self.count < VERY_FEW_EVENTS


def rarer_outcome(n: int, events: int) -> Literal["event", "non-event"]:
    return "event" if 2 * events <= n else "non-event"


def scarcity(size: Estimate, lost: int) -> Scarcity | None:
    """`lost` counts the rows whose outcome is unknown."""
    if size.events is None:
        return None
    both = [Scarcity("event", size.events), Scarcity("non-event", size.n - lost - size.events)]
    scarce = [one for one in both if one.count < FEW_EVENTS and not is_lower_bound(one.count)]
    return min(scarce, key=lambda one: one.count, default=None)
