"""The threshold slider of the HTML. Every number is printed here, so that the page only looks them up."""

import json
from pathlib import Path
from typing import Any

from calibreport.report import numbers
from calibreport.report.tables.markup import page_templates
from calibreport.report.view import View
from calibreport.results import Arm
from calibreport.results.records import SLIDER_MEASURES

_CELLS = ("tp", "fn", "fp", "tn")


def _rows(view: View, arm: Arm) -> list[list[str]]:
    """For each threshold, the four counts and then each measure with its interval."""
    grid = view.index.curve(arm, "slider")
    decimals = int(any(count % 1 for cell in _CELLS for count in grid[cell]))
    columns = [[numbers.fixed(count, decimals) for count in grid[cell]] for cell in _CELLS]
    for name in SLIDER_MEASURES:
        record, fields = view.index.estimate(arm, name), ("estimate", "lower", "upper")
        values = zip(grid[name], grid[f"{name}_lower"], grid[f"{name}_upper"], strict=True)
        columns.append(
            [view.show.cell(record.model_copy(update=dict(zip(fields, one, strict=True)))) for one in values]
        )
    return list(map(list, zip(*columns, strict=True)))


def explorer(view: View, folders: list[Path]) -> str:
    """Nothing, if the results have no grid."""
    arms, choices = list(dict.fromkeys([view.question.primary, *view.whole.question.arms()])), list[dict[str, Any]]()
    for place, arm in ((place, arm) for place in view.whole.sets or [view.whole] for arm in arms):
        if grid := place.index.curve(arm, "slider"):
            stage = view.names.calibrator(arm.calibrator) * bool(view.whole.question.calibrators)
            name = ", ".join(filter(None, [place.index.set_name, view.names.model(arm.model), stage]))
            choices.append({"name": name, "rows": _rows(place, arm)})
            thresholds = grid["threshold"]
    if not choices:
        return ""
    aim = (
        view.index.chosen_thresholds(view.question.primary, True) if view.index.has_risks(view.question.primary) else []
    ) or [view.steps.measures.threshold]
    start = min(range(len(thresholds)), key=lambda at: abs(thresholds[at] - aim[0]))
    labels = list(map(numbers.exact_percent, thresholds))
    grids = json.dumps({"thresholds": labels, "choices": [one["rows"] for one in choices]}, ensure_ascii=False)
    page = page_templates(tuple(folders)).get_template("tables/explorer.html.j2")
    titles = [view.index.measures[name].label for name in SLIDER_MEASURES]
    return page.render(r=view, choices=choices, thresholds=labels, start=start, titles=titles, grids=grids)
