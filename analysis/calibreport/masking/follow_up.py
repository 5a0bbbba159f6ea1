"""The counts of a time to an event: each cohort's states at the horizons, its numbers at risk and its curves."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

from calibreport.masking.ledger import NEVER, Ledger
from calibreport.masking.people import EVERYONE, People, Who, lacking
from calibreport.masking.plots import coarsened
from calibreport.results.follow_up import Cohort, FollowUpStep
from calibreport.results.steps import SubgroupStep

_COSTS = {"event": NEVER, "competing": 2, "lost": 2, "free": 1}
"""How much a reader would miss the count of each state."""


class _Followed(NamedTuple):
    """Those of a cohort who are still followed at some time."""

    time: float
    n: int
    who: Who


def _in_state(state: str, horizon: float | None) -> Who:
    return frozenset([f"{state} at {horizon}"])


def _tie_over_time(cohort: Cohort, ticks: Sequence[float], who: Who, ledger: Ledger) -> None:
    """Enter that the numbers at risk, and those free of events at the horizons, only fall with time."""
    # Those at risk at a horizon are, but for ties, those who are still free of events there. So at one time, the free
    # are among those at risk: they are listed first, and the sort keeps that order.
    followed = [_Followed(state.horizon, state.free, who | _in_state("free", state.horizon)) for state in cohort.states]
    for tick, count in zip(ticks, cohort.at_risk, strict=True):
        followed.append(_Followed(tick, count, who | _in_state("at risk", tick)))
    followed.sort(key=lambda group: group.time, reverse=True)
    followed.append(_Followed(0, cohort.n, who))
    ledger.rises([group.who for group in followed])
    for later, earlier in itertools.pairwise(followed):
        if later.n == earlier.n:
            ledger.adds_up(earlier.who, [later.who])


def _cohort(cohort: Cohort, step: FollowUpStep, people: People, ledger: Ledger) -> Cohort:
    samples = {"all": EVERYONE, "development": people.development, "test": people.test}
    who = people.places[cohort.name] if cohort.kind == "place" else samples[cohort.kind]
    ledger.count(who, cohort.n, NEVER)
    states = []
    for counts in cohort.states:
        keys = {state: who | _in_state(state, counts.horizon) for state in _COSTS}
        ledger.adds_up(who, keys.values())
        shown = {state: ledger.count(keys[state], getattr(counts, state), cost) for state, cost in _COSTS.items()}
        states.append(counts.model_copy(update=shown))
    for state in ("competing", "lost"):
        ledger.rises([who | _in_state(state, horizon) for horizon in step.horizons])
    _tie_over_time(cohort, step.ticks, who, ledger)
    at_risk = [
        ledger.count(who | _in_state("at risk", tick), count)
        for tick, count in zip(step.ticks, cohort.at_risk, strict=True)
    ]
    curves = {name: coarsened(getattr(cohort, name), ledger.fewest / cohort.n) for name in ("incidence", "competing")}
    return cohort.model_copy(update={"states": states, "at_risk": at_risk, **curves})


def masked_follow_up(step: FollowUpStep, people: People, ledger: Ledger) -> FollowUpStep:
    return step.model_copy(update={"cohorts": [_cohort(cohort, step, people, ledger) for cohort in step.cohorts]})


def masked_losses(step: SubgroupStep, people: People, ledger: Ledger) -> dict[str, int]:
    """The counts, by level, of those who were censored before the horizon."""
    if not step.lost:
        return {}
    lost = _in_state("lost", people.horizon)
    keys = {value: people.stratum(f"{step.column}={value}") | lost for value in step.levels}
    others = [people.test | lacking(step.column) | lost] if step.missing else []
    ledger.adds_up(people.test | lost, [*keys.values(), *others])
    counts = {value: ledger.count(key, step.lost.get(value, 0), cost=0.1) for value, key in keys.items()}
    return {value: counts[value] for value in step.lost}
