"""Tables of subgroups and centres."""

from calibreport.reading.sizes import FEW_EVENTS, scarcity
from calibreport.report.numbers import ABSENT, count, sample_size
from calibreport.report.tables import cells, titles
from calibreport.report.tables.categories import level_title
from calibreport.report.tables.table import Table
from calibreport.report.view import View
from calibreport.results import SUMMARY, Estimate
from calibreport.results.index import Level


def _level_name(table: Table, view: View, level: Level, size: Estimate) -> str:
    """A level with its size, and a note if that is small."""
    words = view.words
    counts = sample_size(count(size.n))
    if size.events is not None:
        counts = words("comma", first=counts, second=titles.counted_events(view, count(size.events), size.events))
    is_small = scarcity(size, view.index.lost_in(level))
    mark = table.mark(words("tables.strata.few", n=FEW_EVENTS)) if is_small else ""
    return words("bracketed", text=level_title(view, level), aside=counts) + mark


def subgroups(view: View, model: str, levels: list[Level]) -> Table:
    """One model in each level, before and after any first calibrator."""
    index, measures = view.index, view.layout.level_measures
    arms = view.question.arms([model], view.question.first_calibrators)
    calibrated = len(arms) > 1
    keys = [level.key for level in levels]
    header = [titles.of_measure(view, name) for name in measures]
    header.append(titles.of_difference(view, "log_loss") if calibrated else view.show.title("log_loss"))
    table = Table([view.words("tables.strata.group"), *(titles.with_level(view, title) for title in header)])
    sizes = [index.estimate(arms[0], "log_loss", subgroup=key) for key in keys]
    names = [_level_name(table, view, level, size) for level, size in zip(levels, sizes, strict=True)]
    # A column is printed whole, so that it shares its digits. The rows then take its cells in turn.
    columns = [
        iter(table.column(view, [index.estimate(arm, name, subgroup=key) for key in keys for arm in arms]))
        for name in measures
    ]
    losses = [index.difference(arms[1], "log_loss", subgroup=key) for key in keys] if calibrated else sizes
    for name, loss in zip(names, table.column(view, losses), strict=True):
        if calibrated:
            table.add_heading(name)
        for arm in arms:
            title = view.names.calibrator(arm.calibrator) if calibrated else name
            table.add(title, *map(next, columns), loss if arm == arms[-1] else "")
    return table


def centre_summary(view: View) -> Table:
    """The random-effects summaries over centres, with the interval for a new centre if they are enough."""
    index, words = view.index, view.words
    table = Table([words("tables.measure"), titles.with_level(view, words("tables.strata.summary"))])
    predicts = view.layout.predicts_a_centre
    table.header.extend([words("tables.strata.prediction_interval", level=view.show.level)] * predicts)
    arms = view.question.arms(view.layout.featured, view.question.first_calibrators)
    for arm in arms:
        if len(arms) > 1:
            table.add_heading(view.heading(arm))
        for name in (*view.layout.level_measures, "log_loss"):
            if index.has(arm, name, SUMMARY) and index.offers(arm, name):
                spread = index.statistic(arm, name, SUMMARY)
                limits = [spread.get("prediction_lower"), spread.get("prediction_upper")]
                lower, upper = (cells.number(view, limit, name) for limit in limits)
                reach = ABSENT if None in limits else words.between(lower, upper, unbroken=True)
                summary = table.result(view, index.estimate(arm, name, SUMMARY))
                table.add(titles.of_measure(view, name), summary, *[reach] * predicts)
        if arm.calibrator in view.question.calibrators:
            difference = index.difference(arm, "log_loss", partition=SUMMARY)
            table.add(titles.of_difference(view, "log_loss"), table.result(view, difference), *[""] * predicts)
    return table
