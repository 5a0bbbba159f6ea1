"""Forest plots."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from calibreport.report.figures import style
from calibreport.report.tables.categories import level_title
from calibreport.report.view import View
from calibreport.results import SUMMARY, Estimate
from calibreport.results.index import Level
from calibreport.results.records import FEWEST_CENTRES

Panels = dict[str, tuple[float | None, list[list[Estimate | None]]]]
"""Each has a title, a reference value, and for each series one estimate a row."""
_LOOKS: list[dict[str, Any]] = [
    {"color": style.BLUE, "marker": "s"},
    {"color": style.VERMILION, "marker": "o", "markerfacecolor": "white"},
]


def _reach(records: Sequence[Estimate], null: float | None) -> tuple[float, float]:
    """The ends of an axis that shows every estimate, without letting one very wide interval squash the rest."""
    points = [record.estimate for record in records if record.estimate is not None]
    if null is not None:
        points.append(null)
    limits = [limit for record in records for limit in (record.lower, record.upper) if limit is not None]
    if not points:
        return 0, 1
    widths = [
        record.upper - record.lower for record in records if record.lower is not None and record.upper is not None
    ]
    room = 2 * float(np.median(widths)) if widths else 0
    low = max(min(points + limits), min(points) - room)
    high = min(max(points + limits), max(points) + room)
    margin = 0.06 * (high - low) or 0.01
    return low - margin, high + margin


def _draw(axes: Axes, record: Estimate, y: float, look: dict[str, Any], ends: tuple[float, float]) -> None:
    """Draws an estimate and its interval, with an arrow where that runs off the axis."""
    if record.estimate is None:
        return
    if record.lower is not None and record.upper is not None:
        left, right = ends
        axes.plot([record.lower, record.upper], [y, y], color=look["color"], linewidth=1)
        for beyond, x, arrow in ((record.lower < left, left, "<"), (record.upper > right, right, ">")):
            if beyond:
                axes.plot(x, y, marker=arrow, markersize=3, color=look["color"], clip_on=False)
    axes.plot(record.estimate, y, markersize=3.5, markeredgewidth=0.9, **look)


def arrow_entries(view: View, figure: Figure) -> list[tuple[Any, str]]:
    """The legend's entry for arrows, if the figure has any."""
    if not any(line.get_marker() in ("<", ">") for axes in figure.axes for line in axes.lines):
        return []
    return [(Line2D([], [], color=style.INK, marker=">", markersize=3, linestyle=""), view.words("figures.arrow"))]


def forest(view: View, panels: Panels, rows: list[str], series: list[str], looks: list[dict[str, Any]]) -> Figure:
    names, height = style.rows(rows, 42, 2.2 + 2 * len(series))
    figure = style.canvas(style.DOUBLE, min(20 + height, style.TALLEST))
    axes: list[Axes] = list(np.atleast_1d(figure.subplots(1, len(panels), sharey=True, gridspec_kw={"wspace": 0.08})))
    for panel, (title, (null, columns)) in zip(axes, panels.items(), strict=True):
        ends = _reach([record for column in columns for record in column if record], null)
        if null is not None:
            panel.axvline(null, **style.GUIDE)
        for index, (column, look) in enumerate(zip(columns, looks, strict=True)):
            for row, record in enumerate(column):
                if record:
                    _draw(panel, record, row + 0.34 * (index - (len(series) - 1) / 2), look, ends)
        panel.set(xlim=ends, xlabel=title)
        panel.locator_params(axis="x", nbins=4 if ends[1] - ends[0] > 0.01 else 2)  # Small numbers have long labels.
        panel.tick_params(axis="y", length=0, labelsize=7.5, pad=6)
        panel.spines["left"].set_visible(False)
    axes[0].set_yticks(range(len(rows)), names)
    axes[0].set_ylim(len(rows) - 0.4, -0.6)
    named = [(Line2D([], [], markersize=3.5, **look), name) for look, name in zip(looks, series, strict=True)]
    if entries := [*(named if len(series) > 1 else []), *arrow_entries(view, figure)]:
        style.legend(figure, entries)
    return figure


def subgroup_forest(view: View, levels: list[Level], summary: bool = False) -> Figure:
    """The first model in each level, and last in all the data or, with `summary`, pooled over the centres."""
    arms = view.question.arms([view.question.primary.model], view.question.first_calibrators)
    rows = [level_title(view, level) for level in levels]
    summary = summary and len(levels) >= FEWEST_CENTRES
    rows.append(view.words("figures.forest.summary" if summary else "figures.forest.all", units=view.names.units))
    overall = SUMMARY if summary else view.index.partition
    panels: Panels = {}
    for name in view.layout.forest_measures:
        columns: list[list[Estimate | None]] = [
            [
                *(view.index.estimate(arm, name, subgroup=level.key) for level in levels),
                view.index.estimate(arm, name, overall) if view.index.has(arm, name, overall) else None,
            ]
            for arm in arms
        ]
        measure = view.index.measures[name]
        panels[view.show.title(name)] = (measure.ideal if measure.better == "nearer" else None, columns)
    return forest(
        view, panels, rows, [view.names.calibrator(arm.calibrator) for arm in arms], _LOOKS[: len(arms)][::-1]
    )


def calibrator_forest(view: View) -> Figure:
    """Each calibrator's paired difference from the uncalibrated model."""
    panels: Panels = {}
    for name in view.layout.compared_measures:
        columns: list[list[Estimate | None]] = [
            [view.index.difference(arm, name) for arm in view.question.arms([model], view.question.calibrators)]
            for model in view.layout.featured
        ]
        panels[view.words("tables.performance.difference_in", measure=view.show.label(name))] = (0, columns)
    return forest(
        view,
        panels,
        [view.names.calibrator(name) for name in view.question.calibrators],
        [view.names.model(name) for name in view.layout.featured],
        _LOOKS[: len(view.layout.featured)],
    )
