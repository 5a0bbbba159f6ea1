"""Tables with a column for each horizon."""

from calibreport.report.numbers import count
from calibreport.report.tables.layout import Table
from calibreport.report.view import View
from calibreport.results import Arm

_STATES = {
    "event": "Event",
    "competing": "Competing event",
    "lost": "Censored earlier",
    "free": "Followed, with no event",
}


def follow_up(view: View) -> Table:
    step = view.steps.follow_up
    assert step
    table = Table(["Status", *(f"At {view.names.time(horizon)}" for horizon in step.horizons)])
    for cohort in step.cohorts:
        if len(step.cohorts) > 1:
            table.add_heading(f"{cohort.name or view.names.sample(cohort.kind)} (n = {count(cohort.n)})")
        for state in (state for state in _STATES if step.competes or state != "competing"):
            table.add(_STATES[state], *(count(getattr(one, state)) for one in cohort.states))
    return table


def by_horizon(view: View, arms: list[Arm], horizons: list[int], measures: list[str]) -> Table:
    """`horizons` are positions among the study's."""
    table = Table(
        ["Measure", *(view.names.time(view.horizons[at].index.horizon or 0) + view.show.ci for at in horizons)]
    )
    for place in view.sets or [view]:
        views = [place.horizons[at] for at in horizons]
        for arm in arms:
            if view.sets or len(arms) > 1:
                table.add_heading(place.layout.heading(arm))
            own = [name for name in measures if view.index.offers(arm, name)]
            for name in ["observed_risk"] * (arm == arms[0]) + own:
                table.add(view.show.title(name), *table.column(view, [one.index.estimate(arm, name) for one in views]))
    return table
