"""Every measure, with a column for each external set."""

from collections.abc import Sequence

from calibreport.report.numbers import count
from calibreport.report.tables import titles
from calibreport.report.tables.series import Series, add_row
from calibreport.report.tables.table import Table
from calibreport.report.view import View
from calibreport.results import NONE, Arm


def by_set(view: View, sets: Sequence[View], arms: list[Arm], measures: list[str], differences: list[str]) -> Table:
    """The arms' measures in each set.

    `differences` names those whose difference is given too: from the uncalibrated arm, or else from the reference.
    """
    names = view.names
    sizes = [sample.evaluation.tested for sample in sets]
    header = [titles.with_size(view, one.index.set_name, size.n) for one, size in zip(sets, sizes, strict=True)]
    table = Table([view.words("tables.measure"), *header])
    if view.evaluation.tested.events is not None:
        table.add(titles.of_events(view), *(count(size.events or 0) for size in sizes))
    for arm in arms:
        if len(arms) > 1:
            table.add_heading(names.arm(arm) if view.question.calibrators else names.model(arm.model))
        for measure in measures:
            add_row(table, view, titles.of_measure(view, measure), [Series(sample, arm) for sample in sets], measure)

        before = Arm(arm.model, NONE)
        reference = before if before != arm and before in arms else Arm(view.question.reference.model, arm.calibrator)
        subtracted = names.method(NONE) if reference.model == arm.model else names.the_model(reference.model)
        for measure in differences if arm != reference else []:
            name = titles.of_measure(view, measure)
            title = view.words("tables.performance.measure_minus", measure=name, subtracted=subtracted)
            add_row(table, view, title, [Series(sample, arm, reference) for sample in sets], measure)
    return table
