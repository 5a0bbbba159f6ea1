"""Classification at several thresholds, and the bands of risk between them."""

from calibreport.report.numbers import ABSENT, NBSP, count, exact_percent, percent
from calibreport.report.tables.layout import Table
from calibreport.report.view import View
from calibreport.results import Arm

_MEASURES = ("sensitivity", "specificity", "ppv", "npv", "net_benefit")


def at_thresholds(view: View, arms: list[Arm]) -> Table:
    table = Table(["Threshold", *(view.index.measures[name].label + view.show.ci for name in _MEASURES)])
    records = {(one.arm, one.subgroup, one.measure, one.threshold): one for one in view.index.results.thresholds}
    thresholds, blocks = view.steps.measures.thresholds, [(one, arm) for one in view.sets or [view] for arm in arms]
    for one, arm in blocks:
        if len(blocks) > 1:
            table.add_heading(one.layout.heading(arm))
        columns = [
            table.column(view, [records[arm, one.index.within, name, at] for at in thresholds]) for name in _MEASURES
        ]
        for threshold, *cells in zip(thresholds, *columns, strict=True):
            table.add(exact_percent(threshold), *cells)
    return table


def _band(low: float, high: float) -> str:
    if low == 0:
        return f"<{exact_percent(high)}"
    return f"≥{exact_percent(low)}" if high == 1 else f"{exact_percent(low)} to <{exact_percent(high)}"


def risk_bands(view: View, arms: list[Arm]) -> Table:
    header = [
        "Predicted risk",
        view.names.units.capitalize(),
        "Events",
        "Mean predicted risk",
        f"Observed risk{view.show.ci}",
    ]
    table, blocks = Table(header), [(one, arm) for one in view.sets or [view] for arm in arms]
    for one, arm in blocks:
        if len(blocks) > 1:
            table.add_heading(one.layout.heading(arm))
        series = one.index.curve(arm, "bands")
        for band in (dict(zip(series, values, strict=True)) for values in zip(*series.values(), strict=True)):
            risk, observed = (ABSENT if band[name] is None else percent(band[name]) for name in ("risk", "observed"))
            if band["lower"] is not None:
                observed += f" ({percent(band['lower'])}{NBSP}to{NBSP}{percent(band['upper'])})"
            size = count(band["n"]) + ("" if band["share"] is None else f" ({percent(band['share'])})")
            table.add(_band(band["from"], band["to"]), size, count(band["events"]), risk, observed)
    return table
