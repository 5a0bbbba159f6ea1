"""Tables with a column for each horizon."""

from calibreport.report.numbers import count
from calibreport.report.tables import titles
from calibreport.report.tables.table import Table
from calibreport.report.view import View
from calibreport.results import Arm


def follow_up(view: View) -> Table:
    """The numbers in each state at each horizon."""
    step, words = view.steps.follow_up, view.words
    assert step
    states = {"event": titles.of_outcomes(view)[1]}
    for state in ("competing", "lost", "free") if step.competes else ("lost", "free"):
        states[state] = words(f"tables.follow_up.{state}")
    header = [words("tables.follow_up.at", time=view.names.time(horizon)) for horizon in step.horizons]
    table = Table([words("tables.follow_up.status"), *header])
    for cohort in step.cohorts:
        if len(step.cohorts) > 1:
            table.add_heading(titles.with_size(view, cohort.name or view.names.sample(cohort.kind), cohort.n))
        for state, name in states.items():
            table.add(name, *(count(getattr(at_horizon, state)) for at_horizon in cohort.states))
    return table


def by_horizon(view: View, arms: list[Arm], horizons: list[int], measures: list[str]) -> Table:
    """The arms' measures at several `horizons`, which are given as positions among the study's."""
    times = [view.index.horizons[position] for position in horizons]
    table = Table([view.words("tables.measure"), *(titles.with_level(view, view.names.time(time)) for time in times)])

    def add(sample: View, arm: Arm, measure: str) -> None:
        records = [sample.index.at(time).estimate(arm, measure) for time in times]
        table.add(titles.of_measure(view, measure), *table.column(view, records))

    if not view.sets:
        add(view, arms[0], "observed_risk")
    for sample in view.sets or [view]:
        for arm in arms:
            if view.sets:
                table.add_heading(sample.heading(arm))
            elif len(arms) > 1:
                table.add_heading(view.names.arm(arm) if view.question.calibrators else view.names.model(arm.model))
            if view.sets and arm == arms[0]:
                add(sample, arm, "observed_risk")
            for measure in measures:
                if view.index.offers(arm, measure):
                    add(sample, arm, measure)
    return table
