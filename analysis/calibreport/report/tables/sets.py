"""Tables with a column for each external set."""

from collections.abc import Callable, Sequence

from calibreport.report.numbers import NBSP, count
from calibreport.report.tables.layout import Table
from calibreport.report.view import View
from calibreport.results import NONE, Arm, Estimate
from calibreport.results.records import BETWEEN_RUNS


def by_set(view: View, sets: Sequence[View], arms: list[Arm], measures: list[str], differences: list[str]) -> Table:
    """`differences` names the measures whose difference is given too: from the uncalibrated arm, or the reference."""
    table = Table(
        ["Measure", *(f"{one.index.set_name} (n{NBSP}={NBSP}{count(one.evaluation.tested.n)})" for one in sets)]
    )

    def add(title: str, record: Callable[[View], Estimate]) -> None:
        table.add(title, *table.column(view, list(map(record, sets))))

    if view.evaluation.tested.events is not None:
        table.add("Events", *(count(one.evaluation.tested.events or 0) for one in sets))
    for arm in arms:
        if len(arms) > 1:
            table.add_heading(view.names.arm(arm) if view.question.calibrators else view.names.model(arm.model))
        before = Arm(arm.model, NONE)
        reference = before if before != arm and before in arms else Arm(view.question.reference.model, arm.calibrator)
        other = "uncalibrated" if reference.model == arm.model else view.names.model(reference.model)
        for name in (name for name in measures if view.index.offers(arm, name)):
            add(view.show.title(name), lambda one: one.index.estimate(arm, name))  # noqa: B023 (called at once)
            if view.index.has(arm, name, BETWEEN_RUNS) and name in differences:
                spreads = (view.show.number(one.index.estimate(arm, name, BETWEEN_RUNS).estimate, name) for one in sets)
                table.add(f"{view.show.title(name)}, SD between runs", *spreads)
        for name in (
            name
            for name in differences
            if arm != reference and view.index.offers(arm, name) and view.index.offers(reference, name)
        ):
            add(f"{view.show.title(name)}, minus {other}", lambda one: one.index.difference(arm, name, reference))  # noqa: B023
    return table
