"""What each predictor does in a model: odds ratios, splines, importance and dependence."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, NullLocator

from calibreport.core.text import tidy
from calibreport.report.figures import labels, style
from calibreport.report.figures.forest import arrow_entries
from calibreport.report.names import capital
from calibreport.report.tables.categories import category_name, is_yes_or_no
from calibreport.report.tables.ratios import comparison, predictor_name
from calibreport.report.view import View
from calibreport.statements.displays.fitted import splined_predictors
from calibreport.statements.styles import MOST_AXES

_MOST_PANELS = 6
_MARKERS = "osD^v"
_ESTIMATE: dict[str, Any] = {"marker": "s", "markersize": 3.5, "color": style.BLUE, "linestyle": ""}
_SELECTED: dict[str, Any] = _ESTIMATE | {"marker": "o", "markersize": 3, "color": style.INK, "fillstyle": "none"}
_SELECTED_CURVE: dict[str, Any] = {"marker": "o", "markersize": 3, "fillstyle": "none", "linestyle": "", "markevery": 4}


def _ratio_ticks(axis: Axis, low: float, high: float) -> None:
    """Puts at most eight round numbers on a logarithmic axis."""
    for steps in ((1, 1.25, 1.5, 2, 3, 4, 5, 6, 8), (1, 2, 5), (1,)):
        candidates = [step * 10.0**power for power in range(-4, 5) for step in steps]
        ticks = [tick for tick in candidates if low <= tick <= high]
        if len(ticks) <= 8:
            break
    axis.set_ticks(ticks)
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axis.set_minor_locator(NullLocator())


def _rows(axes: Axes, names: list[str]) -> None:
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)


def odds_ratios(view: View, model: str) -> Figure:
    """A forest plot of a model's odds ratios or hazard ratios."""
    ratios = [ratio for ratio in view.final.ratios(model) if ratio.estimate]
    terms = [view.words("comma", first=predictor_name(view, ratio), second=comparison(view, ratio)) for ratio in ratios]
    names, height = style.rows(terms, 70, 4.6)
    figure = style.canvas(style.DOUBLE, min(16 + height, 215))
    axes = figure.add_subplot(xscale="log")
    points = [x for ratio in ratios for x in (ratio.lower, ratio.estimate, ratio.upper, ratio.selected_estimate) if x]
    low = max(min([*points, 0.9]) / 1.1, 0.005)
    high = min(max([*points, 1.1]) * 1.1, 200)
    axes.axvline(1, **style.GUIDE)
    beside = view.steps.final_fits[model].ratios_from == "all_candidates"
    for row, ratio in enumerate(ratios):
        axes.plot(np.clip(ratio.estimate or 1, low, high), row, **_ESTIMATE)
        if beside and ratio.selected_estimate:
            axes.plot(np.clip(ratio.selected_estimate, low, high), row + 0.3, **_SELECTED)
        if ratio.lower is None and ratio.p_value is None:
            continue
        ends = np.clip([ratio.lower or 0, ratio.upper or np.inf], low, high)
        axes.plot(ends, [row, row], color=style.BLUE, linewidth=1)
        for end, arrow in zip(ends, "<>", strict=True):
            if end in (low, high):
                axes.plot(end, row, arrow, color=style.BLUE, markersize=3.5, clip_on=False)
    _rows(axes, names)
    axes.set(xlim=(low, high), xlabel=view.words(f"figures.ratios.axis.{view.final.ratio_of(model)}"))
    _ratio_ticks(axes.xaxis, low, high)
    looks = {"all_candidates": _ESTIMATE, "selected": _SELECTED} if beside else {}
    entries = [(Line2D([], [], **look), view.words(f"figures.ratios.{name}")) for name, look in looks.items()]
    if entries := entries + arrow_entries(view, figure):
        style.legend(figure, entries)
        style.heighten(figure, 2)
    return figure


def _draw_splines(axes: Axes, view: View, curves: list[Any], knots: Sequence[float]) -> None:
    """Draws one predictor's curves. There are several where it interacts with another."""
    axes.axhline(1, **style.GUIDE)
    lines = []
    for position, curve in enumerate(curves):
        series = {name: np.array(values, dtype=float) for name, values in curve.series.items()}
        look = style.look(position, len(curves))
        axes.fill_between(
            series["value"], series["lower"], series["upper"], color=look["color"], alpha=0.15, linewidth=0
        )
        lines += axes.plot(series["value"], series["estimate"], label=capital(view.names.held(curve.at)), **look)
        if "selected" in series:
            axes.plot(series["value"], series["selected"], color=look["color"], **_SELECTED_CURVE)
    drawn = [x for curve in curves for name, values in curve.series.items() if name != "value" for x in values if x]
    low, high = min(drawn), max(drawn)
    first, last = series["value"][0], series["value"][-1]
    axes.set(
        yscale="log", ylim=(max(low / 1.1, 0.005), min(high * 1.1, 200)), xlim=(first, last if last > first else None)
    )
    axes.plot(knots, [0.02] * len(knots), "|", color=style.INK, transform=axes.get_xaxis_transform())
    _ratio_ticks(axes.yaxis, *axes.get_ylim())
    if len(curves) > 1:
        axes.legend(lines, labels.fit([str(line.get_label()) for line in lines], 26, 2), fontsize=6.5)


def splines(view: View, model: str) -> Figure:
    """The adjusted ratio along each predictor that has a spline and that the final model kept, with its knots."""
    curves = [curve for curve in view.index.of_model("predictor_curves", model) if curve.kind == "spline"]
    groups = {name: [one for one in curves if one.predictor == name] for name in splined_predictors(view, model)}
    figure, panels = style.panels(len(groups), min(len(groups), 3), 0.8, 4)
    equations = view.index.of_model("equations", model)
    knots = {given.name: given.knots for equation in equations for given in equation.inputs}
    x_labels = labels.fit([capital(view.names.column(name)) for name in groups], 32)
    style.heighten(figure, math.ceil(len(groups) / 3) * (labels.most_lines(x_labels) - 1))
    for axes, name, x_label in zip(panels, groups, x_labels, strict=True):
        _draw_splines(axes, view, groups[name], knots[name])
        axes.set(xlabel=x_label, ylabel=view.words(f"figures.ratios.axis.{view.final.ratio_of(model)}"))
    return figure


def _swarm(axes: Axes, view: View, model: str, names: list[str]) -> None:
    """Draws each predictor's SHAP values as a row of dots, coloured by the rank of its value."""
    curves = {
        curve.predictor: curve.series
        for curve in view.index.of_model("predictor_curves", model)
        if curve.kind == "shap"
    }
    for row, name in enumerate(names):
        series = curves[name]
        counts = np.array(series["count"], dtype=int)
        gap = min(0.72 / max(series["count"]), 0.09)
        x, ranks = (np.repeat(np.array(series[key], dtype=float), counts) for key in ("value", "rank"))
        y = row + gap * np.concatenate([np.arange(count) - (count - 1) / 2 for count in counts])
        known = np.isfinite(ranks)
        axes.scatter(x[~known], y[~known], 4, style.GREY, linewidths=0)
        dots = axes.scatter(x[known], y[known], 4, ranks[known], cmap="viridis", vmin=0, vmax=1, linewidths=0)
    scale = axes.figure.colorbar(dots, axes.inset_axes((1.03, 0.25, 0.025, 0.5)), ticks=[0, 1])
    scale.ax.set_yticklabels([view.words("figures.importance.low"), view.words("figures.importance.high")])
    axes.set(xlabel=view.words("figures.importance.shap"))


def importance(view: View, model: str) -> Figure:
    """A model's leading predictors, with a panel for each method."""
    names = view.final.leading_predictors(model)[:MOST_AXES]
    methods = [method for method in ("permutation", "shap") if view.final.importance(model, method)]
    row_labels, height = style.rows([capital(view.names.column(name)) for name in names], 34, 5.2)
    figure = style.canvas(style.DOUBLE if len(methods) > 1 else style.ONE_AND_A_HALF, 18 + height)
    for position, method in enumerate(methods):
        axes = figure.add_subplot(1, len(methods), position + 1)
        axes.axvline(0, **style.GUIDE)
        if method == "shap":
            _swarm(axes, view, model, names)
        else:
            for row, record in enumerate(view.final.importance(model, method)[:MOST_AXES]):
                axes.plot(np.array([record.lower, record.upper]), [row, row], color=style.BLUE, linewidth=1)
                axes.plot(np.array([record.estimate]), [row], "s", color=style.BLUE, markersize=3.5)
            axes.set(xlabel=view.words("figures.importance.permutation"))
        _rows(axes, row_labels if position == 0 else [""] * len(names))
    return figure


def _name_categories(axes: Axes, names: list[str]) -> float:
    """Label the horizontal axis, at a slant for more than two names. Returns the labels' height in lines."""
    if len(names) <= 2:
        upright = labels.fit(names, 14)
        axes.set_xticks(range(len(names)), upright)
        return labels.most_lines(upright)
    slanted = labels.fit(names, 22, 1)
    axes.set_xticks(range(len(names)), slanted, rotation=35, ha="right", rotation_mode="anchor")
    return max(map(labels.width_of, slanted)) / 4


def dependence(view: View) -> Figure:
    """The first model's leading predictors, with a line for each model that has them."""
    models = view.final.explained
    names = view.final.leading_predictors(models[0])[:_MOST_PANELS]
    columns = min(len(names), 3)
    figure, panels = style.panels(len(names), columns, 0.85, 8)
    top = 1.05 * max(point.risk for point in view.index.results.dependence if point.predictor in names)
    looks = [style.look(position, len(models)) for position in range(len(models))]
    marks: list[dict[str, Any]] = [
        {"marker": _MARKERS[position % len(_MARKERS)], "markersize": 3.5} for position in range(len(models))
    ]
    label_lines = 1.0
    for number, (axes, name) in enumerate(zip(panels, names, strict=True)):
        for position, model in enumerate(models):
            points = [point for point in view.index.of_model("dependence", model) if point.predictor == name]
            if points and (isinstance(points[0].value, str) or view.names.codes(name) or is_yes_or_no(view, name)):
                points.sort(key=lambda point: view.names.place(name, tidy(point.value)))
                x = np.arange(len(points)) + 0.12 * position
                risks = [point.risk for point in points]
                axes.plot(x, risks, color=looks[position]["color"], linestyle="", **marks[position])
                categories = [category_name(view, name, point.value) for point in points]
                label_lines = max(label_lines, _name_categories(axes, categories))
                axes.set_xlim(-0.5, len(points) - 0.4)
            elif points:
                axes.plot([point.value for point in points], [point.risk for point in points], **looks[position])
        axes.set(ylim=(0, top), ylabel="" if number % 3 else view.words("figures.dependence"))
    style.heighten(figure, math.ceil(len(names) / 3) * (label_lines - 2))
    style.titles(figure, [capital(view.names.column(name)) for name in names], columns)
    if len(models) > 1:
        lines = [Line2D([], [], **(look | mark)) for look, mark in zip(looks, marks, strict=True)]
        style.legend(figure, list(zip(lines, map(view.names.model, models), strict=True)))
    return figure
