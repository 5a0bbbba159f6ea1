"""Tables of subgroups and centres."""

from calibreport.reading.sizes import FEW_EVENTS, scarcity
from calibreport.report.numbers import ABSENT, count, interval, sample_size
from calibreport.report.tables.table import Table
from calibreport.report.view import View
from calibreport.results import SUMMARY
from calibreport.results.index import Level


def subgroups(view: View, model: str, levels: list[Level]) -> Table:
    """One model before and after the first calibrator, in each level."""
    index, measures = view.index, view.layout.level_measures
    arms = view.question.arms([model], view.question.first_calibrators)
    calibrated = len(arms) > 1
    keys = [level.key for level in levels]
    titles = [*(view.show.title(name) for name in measures), "Difference in log loss" if calibrated else "Log loss"]
    table = Table(["", *(title + view.show.ci for title in titles)])
    sizes = [index.estimate(arms[0], "log_loss", subgroup=key) for key in keys]
    scarce = map(scarcity, sizes, map(index.lost_in, levels))
    marks = [table.mark(f"Fewer than {FEW_EVENTS} events or non-events: imprecise.") if few else "" for few in scarce]
    # A column is printed whole, so that it shares its digits. The rows then take its cells in turn.
    columns = [
        iter(table.column(view, [index.estimate(arm, name, subgroup=key) for key in keys for arm in arms]))
        for name in measures
    ]
    losses = [index.difference(arms[1], "log_loss", subgroup=key) for key in keys] if calibrated else sizes
    for level, size, mark, loss in zip(levels, sizes, marks, table.column(view, losses), strict=True):
        events = "" if size.events is None else f", {counted(size.events, 'event')}"
        table.add_heading(f"{view.names.stratum(*level)} ({sample_size(count(size.n))}{events}){mark}")
        for arm in arms:
            table.add(view.names.calibrator(arm.calibrator), *map(next, columns), loss if arm == arms[-1] else "")
    return table


def centre_summary(view: View) -> Table:
    """The random-effects summaries over centres, with the interval for a new centre."""
    index, show = view.index, view.show
    table = Table(["Measure", f"Summary{show.ci}", f"{show.level} prediction interval"], text_columns=3)
    for arm in view.question.arms(view.layout.featured, view.question.first_calibrators):
        table.add_heading(view.names.arm(arm))
        for name in ("log_loss", *view.layout.level_measures):
            if index.has(arm, name, SUMMARY):
                spread = index.statistic(arm, name, SUMMARY)
                reach = interval(spread.get("prediction_lower"), spread.get("prediction_upper"), show.precision[name])
                table.add(show.title(name), table.result(view, index.estimate(arm, name, SUMMARY)), reach or ABSENT)
        if arm.calibrator in view.question.calibrators:
            difference = index.difference(arm, "log_loss", partition=SUMMARY)
            table.add("Difference in log loss", table.result(view, difference), "")
    return table


def counted(number: int, word: str) -> str:
    return f"{number} {word}" + "s" * (number != 1)
