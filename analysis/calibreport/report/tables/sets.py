"""Tables with a column for each external set."""

from collections.abc import Sequence

from calibreport.report.numbers import NBSP, count
from calibreport.report.tables.table import Table
from calibreport.report.view import View
from calibreport.results import NONE, Arm
from calibreport.results.records import BETWEEN_RUNS


def by_set(view: View, sets: Sequence[View], arms: list[Arm], measures: list[str], differences: list[str]) -> Table:
    """The arms' measures in each set.

    `differences` names those whose difference is given too: from the uncalibrated arm, or else from the reference.
    """
    index, names = view.index, view.names
    samples = [sample.index for sample in sets]
    sizes = [sample.evaluation.tested for sample in sets]
    titles = [f"{sample.set_name} (n{NBSP}={NBSP}{count(size.n)})" for sample, size in zip(samples, sizes, strict=True)]
    table = Table(["Measure", *titles])
    if view.evaluation.tested.events is not None:
        table.add("Events", *(count(size.events or 0) for size in sizes))
    for arm in arms:
        if len(arms) > 1:
            table.add_heading(names.arm(arm) if view.question.calibrators else names.model(arm.model))
        for measure in measures:
            if not index.offers(arm, measure):
                continue
            title = view.show.title(measure)
            table.add(title, *table.column(view, [sample.estimate(arm, measure) for sample in samples]))
            if index.has(arm, measure, BETWEEN_RUNS) and measure in differences:
                spreads = [sample.estimate(arm, measure, BETWEEN_RUNS).estimate for sample in samples]
                table.add(f"{title}, SD between runs", *(view.show.number(spread, measure) for spread in spreads))

        before = Arm(arm.model, NONE)
        reference = before if before != arm and before in arms else Arm(view.question.reference.model, arm.calibrator)
        subtracted = "uncalibrated" if reference.model == arm.model else names.model(reference.model)
        for measure in differences:
            if arm != reference and index.offers(arm, measure) and index.offers(reference, measure):
                records = [sample.difference(arm, measure, reference) for sample in samples]
                table.add(f"{view.show.title(measure)}, minus {subtracted}", *table.column(view, records))
    return table
