"""The results of each class."""

from calibreport.report.names import capital
from calibreport.report.numbers import count
from calibreport.report.tables import titles
from calibreport.report.tables.categories import ordered_classes
from calibreport.report.tables.table import Table
from calibreport.report.view import View
from calibreport.results import Arm


def _class_name(view: View, name: str) -> str:
    return capital(view.names.outcome_value(name))


def classes(view: View, arm: Arm) -> Table:
    """One arm's results for each class against the rest."""
    index = view.index
    measures = ["auc", "oe_ratio", "calibration_slope", "ece"]
    header = [titles.with_level(view, capital(view.show.name(measure, of_class=True))) for measure in measures]
    table = Table([view.words("tables.class"), view.words("tables.classes.n"), *header])
    columns = [
        table.column(view, [index.estimate(arm, measure, class_=name) for name in ordered_classes(view)])
        for measure in measures
    ]
    for name, *cells in zip(ordered_classes(view), *columns, strict=True):
        table.add(_class_name(view, name), count(index.estimate(arm, "auc", class_=name).events or 0), *cells)
    return table


def class_parameters(view: View, arms: list[Arm]) -> Table:
    """The final calibrators' parameters for each class."""
    words = view.words
    finals = {arm: view.index.parameters(arm, final=True) for arm in arms}
    has_intervals = any(final.lower is not None for arm in arms for final in finals[arm])
    header = [titles.with_level(view, words(f"tables.classes.{name}"), has_intervals) for name in ("bias", "weight")]
    table = Table([words("tables.class"), *header])
    for arm in arms:
        title = view.names.calibrator(arm.calibrator)
        for set_name in dict.fromkeys(final.set for final in finals[arm]):
            table.add_heading(words("pair", first=set_name, second=title) if view.evaluation.final_by_set else title)
            for name in ordered_classes(view):
                own = (final for final in finals[arm] if (final.set, final.class_) == (set_name, name))
                cells = [words.with_interval(final.value, final.lower, final.upper, 2) for final in own]
                table.add(_class_name(view, name), *cells)
    return table
