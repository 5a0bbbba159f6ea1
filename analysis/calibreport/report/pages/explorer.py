"""The threshold slider of the HTML. Every number is printed here, so that the page only looks them up."""

import json
from pathlib import Path
from typing import Any

from calibreport.report import numbers
from calibreport.report.names import capital
from calibreport.report.pages.words import speaker
from calibreport.report.tables.markup import page_templates
from calibreport.report.view import View
from calibreport.results import Arm
from calibreport.results.records import SLIDER_MEASURES

_CELLS = ("tp", "fn", "fp", "tn")


def _rows(view: View, arm: Arm) -> list[list[str]]:
    """A row for each threshold: the four counts, and then each measure with its interval."""
    grid = view.index.curve(arm, "slider")
    fractional = any(count % 1 for cell in _CELLS for count in grid[cell])
    columns = [[numbers.fixed(count, 1 if fractional else 0) for count in grid[cell]] for cell in _CELLS]
    for name in SLIDER_MEASURES:
        record = view.index.estimate(arm, name)
        column = []
        for estimate, lower, upper in zip(grid[name], grid[f"{name}_lower"], grid[f"{name}_upper"], strict=True):
            at_threshold = record.model_copy(update={"estimate": estimate, "lower": lower, "upper": upper})
            column.append(view.show.cell(at_threshold))
        columns.append(column)
    return [list(row) for row in zip(*columns, strict=True)]


def _opening_threshold(view: View) -> float:
    """The threshold nearest to which the slider starts: the one that was chosen, or else the study's."""
    primary = view.question.primary
    chosen = view.index.chosen_thresholds(primary, final=True) if view.index.has_risks(primary) else []
    return chosen[0] if chosen else view.steps.measures.threshold


def _notes(view: View) -> list[str]:
    """The keys of the notes below the slider."""
    steps = view.steps
    applies = {
        "optimistic": True,
        "weighted": steps.weights,
        "censored": view.index.horizon,
        "held_fixed": view.whole.question.calibrators and steps.bootstrap.refit and not steps.design.shares_rows,
        "abbreviations": True,
    }
    return [key for key in applies if applies[key]]


def explorer(view: View, folders: list[Path]) -> str:
    """The slider's HTML, or nothing if the results have no grid."""
    whole = view.whole
    arms = list(dict.fromkeys([view.question.primary, *whole.question.arms()]))
    choices: list[dict[str, Any]] = []
    for sample in whole.sets or [whole]:
        for arm in arms:
            if grid := sample.index.curve(arm, "slider"):
                choices.append({"name": sample.heading(arm), "rows": _rows(sample, arm)})
                thresholds = grid["threshold"]
    if not choices:
        return ""
    opening = _opening_threshold(view)
    start = min(range(len(thresholds)), key=lambda position: abs(thresholds[position] - opening))
    labels = list(map(numbers.exact_percent, thresholds))
    grids = json.dumps({"thresholds": labels, "choices": [choice["rows"] for choice in choices]}, ensure_ascii=False)
    page = page_templates(tuple(folders)).get_template("tables/explorer.html.j2")
    say = speaker(view.words, "pages.slider")
    return page.render(
        say=say,
        time=view.names.time(view.index.horizon) if view.index.horizon else "",
        ci=view.show.ci,
        choices=choices,
        thresholds=labels,
        start=start,
        titles=[capital(view.show.name(name)) for name in SLIDER_MEASURES],
        notes=view.words("between_sentences").join(say(f"notes.{key}") for key in _notes(view)),
        grids=grids,
    )
