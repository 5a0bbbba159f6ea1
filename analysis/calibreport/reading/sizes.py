"""Whether the data are enough for an estimate."""

from dataclasses import dataclass
from typing import Literal

from calibreport.results import Estimate
from calibreport.results.counts import is_lower_bound
from calibreport.results.index import Index
from calibreport.results.modelling import SampleSize
from calibreport.results.question import Question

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
    """The scarcer outcome of a sample, if it has too few. `lost` counts the rows whose outcome is unknown."""
    if size.events is None:
        return None
    outcomes = [Scarcity("event", size.events), Scarcity("non-event", size.n - lost - size.events)]
    scarce = [outcome for outcome in outcomes if outcome.count < FEW_EVENTS and not is_lower_bound(outcome.count)]
    return min(scarce, key=lambda outcome: outcome.count, default=None)


def shortfall(size: SampleSize) -> float:
    """How many times the available rows a criterion asks for."""
    return (size.required or 0) / max(size.available, 1)


def required_sizes(index: Index, question: Question, model: str, purpose: str) -> list[SampleSize]:
    """The sample sizes that a model needs for a purpose. There are none unless the study or its aim asks for them.

    For development, the criterion that is furthest from being met comes first.
    """
    step = index.steps.sample_size
    if question.aim != "development" and not (step and step.asked):
        return []
    sizes = [size for size in index.of_model("sample_size", model) if size.purpose == purpose]
    if purpose == "development":
        sizes.sort(key=shortfall, reverse=True)
    return sizes
