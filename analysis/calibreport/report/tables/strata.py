"""Tables of subgroups and centres."""

from calibreport.report.names import capital
from calibreport.report.numbers import ABSENT, count, interval
from calibreport.report.tables.layout import Table
from calibreport.report.view import SUMMARY, View


def subgroups(view: View, model: str, levels: list[tuple[str, str, str]]) -> Table:
    """One model before and after the first calibrator, in each level."""
    measures, arms = view.level_measures(), view.arms([model], view.first_calibrators)
    ci = f" ({view.level} CI)" if view.tested.interval else ""
    header = ["", *(f"{view.measures[name].label}{ci}" for name in measures)]
    table = Table([*header, f"Difference in log loss{ci}" if view.calibrators else f"Log loss{ci}"])
    for column, level, key in levels:
        size = view.estimate(arms[0], "log_loss", subgroup=key)
        events = "" if size.events is None else f", {count(size.events)} event{'s' * (size.events != 1)}"
        mark = table.mark("Fewer than 100 events or non-events: imprecise.") if view.few_events(size) else ""
        table.add_heading(f"{capital(view.names.column(column))}: {level} (n = {count(size.n)}{events}){mark}")
        for arm in arms:
            cells = [table.result(view, view.estimate(arm, name, subgroup=key)) for name in measures]
            if not view.calibrators:
                last = table.result(view, size)
            else:
                last = "" if arm == arms[0] else table.result(view, view.difference(arm, "log_loss", subgroup=key))
            table.add(view.names.calibrator(arm.calibrator), *cells, last)
    return table


def centre_summary(view: View) -> Table:
    table = Table(["Measure", f"Summary ({view.level} CI)", f"{view.level} prediction interval"], text_columns=3)
    for arm in view.arms(view.featured, view.first_calibrators):
        table.add_heading(view.names.arm(arm))
        for name in ("log_loss", *view.level_measures()):
            if view.has(arm, name, SUMMARY):
                spread = view.statistic(arm, name, SUMMARY)
                reach = interval(
                    spread.get("prediction_lower"), spread.get("prediction_upper"), view.measures[name].digits
                )
                table.add(
                    view.measures[name].label, table.result(view, view.estimate(arm, name, SUMMARY)), reach or ABSENT
                )
        if arm.calibrator in view.calibrators:
            table.add(
                "Difference in log loss", table.result(view, view.difference(arm, "log_loss", partition=SUMMARY)), ""
            )
    return table
