"""Tables with a column for each horizon."""

from calibreport.report.numbers import count
from calibreport.report.tables.table import Table
from calibreport.report.view import View
from calibreport.results import Arm

_STATES = {
    "event": "Event",
    "competing": "Competing event",
    "lost": "Censored earlier",
    "free": "Followed, with no event",
}


def follow_up(view: View) -> Table:
    """The numbers in each state at each horizon."""
    step = view.steps.follow_up
    assert step
    states = [state for state in _STATES if step.competes or state != "competing"]
    table = Table(["Status", *(f"At {view.names.time(horizon)}" for horizon in step.horizons)])
    for cohort in step.cohorts:
        if len(step.cohorts) > 1:
            table.add_heading(f"{cohort.name or view.names.sample(cohort.kind)} (n = {count(cohort.n)})")
        for state in states:
            table.add(_STATES[state], *(count(getattr(at_horizon, state)) for at_horizon in cohort.states))
    return table


def by_horizon(view: View, arms: list[Arm], horizons: list[int], measures: list[str]) -> Table:
    """The arms' measures at several `horizons`, which are given as positions among the study's."""
    times = [view.index.horizons[position] for position in horizons]
    table = Table(["Measure", *(view.names.time(time) + view.show.ci for time in times)])
    for sample in view.sets or [view]:
        for arm in arms:
            if view.sets or len(arms) > 1:
                table.add_heading(sample.heading(arm))
            names = [name for name in measures if view.index.offers(arm, name)]
            if arm == arms[0]:
                names.insert(0, "observed_risk")
            for name in names:
                records = [sample.index.at(time).estimate(arm, name) for time in times]
                table.add(view.show.title(name), *table.column(view, records))
    return table
