"""Classification at several thresholds, and the bands of risk between them."""

from calibreport.report.numbers import ABSENT, NBSP, count, exact_percent, percent
from calibreport.report.tables.table import Table
from calibreport.report.view import View
from calibreport.results import Arm

_MEASURES = ("sensitivity", "specificity", "ppv", "npv", "net_benefit")


def _blocks(view: View, arms: list[Arm]) -> list[tuple[View, Arm]]:
    """Each arm in each external set, or else in all the test data."""
    return [(sample, arm) for sample in view.sets or [view] for arm in arms]


def at_thresholds(view: View, arms: list[Arm]) -> Table:
    """The measures of classification at each of the study's thresholds."""
    table = Table(["Threshold", *(view.index.measures[name].label + view.show.ci for name in _MEASURES)])
    records = {
        (record.arm, record.subgroup, record.measure, record.threshold): record
        for record in view.index.results.thresholds
    }
    thresholds = view.steps.measures.thresholds
    blocks = _blocks(view, arms)
    for sample, arm in blocks:
        if len(blocks) > 1:
            table.add_heading(sample.heading(arm))
        columns = [
            table.column(view, [records[arm, sample.index.within, name, threshold] for threshold in thresholds])
            for name in _MEASURES
        ]
        for threshold, *cells in zip(thresholds, *columns, strict=True):
            table.add(exact_percent(threshold), *cells)
    return table


def _band(low: float, high: float) -> str:
    if low == 0:
        return f"<{exact_percent(high)}"
    return f"≥{exact_percent(low)}" if high == 1 else f"{exact_percent(low)} to <{exact_percent(high)}"


def risk_bands(view: View, arms: list[Arm]) -> Table:
    """The predicted and observed risk in each band between thresholds."""
    header = [
        "Predicted risk",
        view.names.units.capitalize(),
        "Events",
        "Mean predicted risk",
        f"Observed risk{view.show.ci}",
    ]
    table = Table(header)
    blocks = _blocks(view, arms)
    for sample, arm in blocks:
        if len(blocks) > 1:
            table.add_heading(sample.heading(arm))
        series = sample.index.curve(arm, "bands")
        for values in zip(*series.values(), strict=True):
            band = dict(zip(series, values, strict=True))
            risk, observed = (ABSENT if band[name] is None else percent(band[name]) for name in ("risk", "observed"))
            if band["lower"] is not None:
                observed += f" ({percent(band['lower'])}{NBSP}to{NBSP}{percent(band['upper'])})"
            size = count(band["n"]) + ("" if band["share"] is None else f" ({percent(band['share'])})")
            table.add(_band(band["from"], band["to"]), size, count(band["events"]), risk, observed)
    return table
