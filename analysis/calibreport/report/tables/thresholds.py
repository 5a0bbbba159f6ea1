"""Classification at several thresholds, and the bands of risk between them."""

from calibreport.report.names import capital
from calibreport.report.numbers import ABSENT, count, exact_percent, percent
from calibreport.report.tables import titles
from calibreport.report.tables.table import Table
from calibreport.report.view import View
from calibreport.results import Arm, Estimate

_MEASURES = ("sensitivity", "specificity", "ppv", "npv", "net_benefit")


def _blocks(view: View, arms: list[Arm]) -> list[tuple[View, Arm]]:
    """Each arm in each external set, or else in all the test data."""
    return [(sample, arm) for sample in view.sets or [view] for arm in arms]


def _by_threshold(view: View, arm: Arm, measure: str) -> dict[float, Estimate]:
    """A measure at each of the study's `thresholds` and at any `threshold` that it states, in order."""
    step, place = view.steps.measures, (arm, view.index.within, measure)
    records: dict[float, Estimate] = {}
    if not step.rule and not step.rate_of:
        records[step.threshold] = view.index.estimate(arm, measure)
    for record in view.index.results.thresholds:
        if (record.arm, record.subgroup, record.measure) == place:
            records[record.threshold] = record
    return dict(sorted(records.items()))


def at_thresholds(view: View, arms: list[Arm]) -> Table:
    """The measures of classification at each of the study's thresholds."""
    header = [titles.with_level(view, titles.of_measure(view, name, view.show.name(name))) for name in _MEASURES]
    table = Table([view.words("tables.thresholds.threshold"), *header])
    blocks = _blocks(view, arms)
    for sample, arm in blocks:
        if len(blocks) > 1:
            table.add_heading(sample.heading(arm))
        records = [_by_threshold(sample, arm, name) for name in _MEASURES]
        columns = [table.column(view, list(of_measure.values())) for of_measure in records]
        for threshold, *cells in zip(records[0], *columns, strict=True):
            table.add(exact_percent(threshold), *cells)
    return table


def _band(view: View, low: float, high: float) -> str:
    kind = "below" if low == 0 else "from" if high == 1 else "between"
    return view.words(f"tables.thresholds.{kind}", lower=exact_percent(low), upper=exact_percent(high))


def risk_bands(view: View, arms: list[Arm]) -> Table:
    """The predicted and observed risk in each band between thresholds."""
    words = view.words
    table = Table([words("tables.thresholds.band"), capital(view.names.units), titles.of_events(view)])
    table.header += [words("tables.thresholds.mean"), titles.with_level(view, view.show.title("observed_risk"))]
    blocks = _blocks(view, arms)
    for sample, arm in blocks:
        if len(blocks) > 1:
            table.add_heading(sample.heading(arm))
        series = sample.index.curve(arm, "bands")
        for values in zip(*series.values(), strict=True):
            band = dict(zip(series, values, strict=True))
            risk, observed = (ABSENT if band[name] is None else percent(band[name]) for name in ("risk", "observed"))
            if band["lower"] is not None:
                limits = words.between(percent(band["lower"]), percent(band["upper"]), unbroken=True)
                observed = words("bracketed", text=observed, aside=limits)
            size = count(band["n"])
            if band["share"] is not None:
                size = words("bracketed", text=size, aside=percent(band["share"]))
            table.add(_band(view, band["from"], band["to"]), size, count(band["events"]), risk, observed)
    return table
