"""The counts of a time to an event: each cohort's states at the horizons, its numbers at risk and its curves."""

from calibreport.masking.ledger import NEVER, Ledger
from calibreport.masking.people import EVERYONE, People, Who, lacking, level
from calibreport.masking.plots import coarsened
from calibreport.results.follow_up import Cohort, FollowUpStep
from calibreport.results.steps import SubgroupStep

_COSTS = {"event": NEVER, "competing": 2, "lost": 2, "free": 1}


def _in_state(state: str, horizon: float | None) -> Who:
    return frozenset([f"{state} at {horizon}"])


def _cohort(cohort: Cohort, step: FollowUpStep, people: People, ledger: Ledger) -> Cohort:
    samples = {"all": EVERYONE, "development": people.development, "test": people.test}
    who, states = people.places[cohort.name] if cohort.kind == "place" else samples[cohort.kind], []
    ledger.count(who, cohort.n, NEVER)
    for counts in cohort.states:
        keys = {state: who | _in_state(state, counts.horizon) for state in _COSTS}
        ledger.adds_up(who, keys.values())
        shown = {state: ledger.count(keys[state], getattr(counts, state), cost) for state, cost in _COSTS.items()}
        states.append(counts.model_copy(update=shown))
    for state in ("competing", "lost"):
        ledger.rises([who | _in_state(state, horizon) for horizon in step.horizons])
    # Those at risk at a horizon are, but for ties, those who are still free of events there.
    followed = [
        (tick, 0, count, who | _in_state("at risk", tick))
        for tick, count in zip(step.ticks, cohort.at_risk, strict=True)
    ]
    followed += [(one.horizon, 1, one.free, who | _in_state("free", one.horizon)) for one in cohort.states]
    followed.sort(key=lambda entry: entry[:2], reverse=True)
    ledger.rises([*(key for *_, key in followed), who])
    for (_, _, count, key), (_, _, before, earlier) in zip(
        followed, [*followed[1:], (0, 0, cohort.n, who)], strict=True
    ):
        if count == before:
            ledger.adds_up(earlier, [key])
    at_risk = [ledger.count(who | _in_state("at risk", t), n) for t, n in zip(step.ticks, cohort.at_risk, strict=True)]
    curves = {name: coarsened(getattr(cohort, name), ledger.fewest / cohort.n) for name in ("incidence", "competing")}
    return cohort.model_copy(update={"states": states, "at_risk": at_risk, **curves})


def masked_follow_up(step: FollowUpStep, people: People, ledger: Ledger) -> FollowUpStep:
    return step.model_copy(update={"cohorts": [_cohort(cohort, step, people, ledger) for cohort in step.cohorts]})


def masked_losses(step: SubgroupStep, people: People, ledger: Ledger) -> dict[str, int]:
    """In each level, those who were censored before the horizon."""
    if not step.lost:
        return {}
    lost = _in_state("lost", people.horizon)
    keys = {value: people.stratum(next(iter(level(step.column, value)))) | lost for value in step.levels}
    others = [people.test | lacking(step.column) | lost] if step.missing else []
    ledger.adds_up(people.test | lost, [*keys.values(), *others])
    counts = {value: ledger.count(key, step.lost.get(value, 0), 0.1) for value, key in keys.items()}
    return {value: counts[value] for value in step.lost}
