"""Tables of subgroups and centres."""

from calibreport.reading.sizes import FEW_EVENTS, scarcity
from calibreport.report.numbers import ABSENT, count, interval, sample_size
from calibreport.report.tables.layout import Table
from calibreport.report.view import View
from calibreport.results import SUMMARY
from calibreport.results.index import Level


def subgroups(view: View, model: str, levels: list[Level]) -> Table:
    """One model before and after the first calibrator, in each level."""
    measures, arms = view.layout.level_measures, view.question.arms([model], view.question.first_calibrators)
    keys = [level.key for level in levels]
    titles = [*(view.show.title(name) for name in measures), "Difference in log loss" if arms[1:] else "Log loss"]
    table = Table(["", *(title + view.show.ci for title in titles)])
    sizes = [view.index.estimate(arms[0], "log_loss", subgroup=key) for key in keys]
    scarce = map(scarcity, sizes, map(view.index.lost_in, levels))
    marks = [table.mark(f"Fewer than {FEW_EVENTS} events or non-events: imprecise.") if few else "" for few in scarce]
    columns = [
        iter(table.column(view, [view.index.estimate(arm, name, subgroup=key) for key in keys for arm in arms]))
        for name in measures
    ]
    losses = table.column(
        view, [view.index.difference(arms[1], "log_loss", subgroup=k) for k in keys] if arms[1:] else sizes
    )
    for (column, level), size, mark, loss in zip(levels, sizes, marks, losses, strict=True):
        events = "" if size.events is None else f", {count(size.events)} event{'s' * (size.events != 1)}"
        table.add_heading(f"{view.names.stratum(column, level)} ({sample_size(count(size.n))}{events}){mark}")
        for arm in arms:
            table.add(view.names.calibrator(arm.calibrator), *map(next, columns), loss if arm == arms[-1] else "")
    return table


def centre_summary(view: View) -> Table:
    table = Table(["Measure", f"Summary{view.show.ci}", f"{view.show.level} prediction interval"], text_columns=3)
    for arm in view.question.arms(view.layout.featured, view.question.first_calibrators):
        table.add_heading(view.names.arm(arm))
        for name in ("log_loss", *view.layout.level_measures):
            if view.index.has(arm, name, SUMMARY):
                spread = view.index.statistic(arm, name, SUMMARY)
                reach = interval(
                    spread.get("prediction_lower"), spread.get("prediction_upper"), view.show.precision[name]
                )
                table.add(
                    view.show.title(name), table.result(view, view.index.estimate(arm, name, SUMMARY)), reach or ABSENT
                )
        if arm.calibrator in view.question.calibrators:
            table.add(
                "Difference in log loss",
                table.result(view, view.index.difference(arm, "log_loss", partition=SUMMARY)),
                "",
            )
    return table
