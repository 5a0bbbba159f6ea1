"""What each predictor does in a model: odds ratios, splines, importance and dependence."""

import itertools
import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, NullLocator

from calibreport.report.figures import labels, style
from calibreport.report.names import capital
from calibreport.report.styles import MOST_AXES
from calibreport.report.view import View

_MOST_PANELS = 6


def _ratio_ticks(axis: Axis, low: float, high: float) -> None:
    """Round numbers on a logarithmic axis."""
    for steps in ((1, 1.25, 1.5, 2, 3, 4, 5, 6, 8), (1, 2, 5), (1,)):
        ticks = [x for power in range(-4, 5) for step in steps if low <= (x := step * 10.0**power) <= high]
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
    ratios = [one for one in view.final.ratios(model) if one.estimate]
    terms = [f"{capital(view.names.column(one.predictor))}, {view.names.contrast(one)}" for one in ratios]
    names, height = style.rows(terms, 70, 4.6)
    figure = style.canvas(style.DOUBLE, min(16 + height, 215))
    axes = figure.add_subplot(xscale="log")
    points = [x for one in ratios for x in (one.lower, one.estimate, one.upper) if x]
    low, high = max(min([*points, 0.9]) / 1.1, 0.005), min(max([*points, 1.1]) * 1.1, 200)
    axes.axvline(1, **style.GUIDE)
    for row, one in enumerate(ratios):
        ends = np.clip([one.lower or 0, one.upper or np.inf], low, high)
        axes.plot(ends, [row, row], color=style.BLUE, linewidth=1)
        axes.plot(np.clip(one.estimate or 1, low, high), row, "s", color=style.BLUE, markersize=3.5)
        for end, sign in ((end, sign) for end, sign in zip(ends, "<>", strict=True) if end in (low, high)):
            axes.plot(end, row, sign, color=style.BLUE, markersize=3.5, clip_on=False)
    _rows(axes, names)
    axes.set(xlim=(low, high), xlabel=f"Adjusted {view.final.ratio_of(model)} ratio")
    _ratio_ticks(axes.xaxis, low, high)
    return figure


def splines(view: View, model: str) -> Figure:
    curves = [one for one in view.index.of_model("predictor_curves", model) if one.kind == "spline"]
    groups = {name: list(own) for name, own in itertools.groupby(curves, lambda one: one.predictor)}
    figure, panels = style.panels(len(groups), min(len(groups), 3), 0.8, 4)
    inputs = {one.name: one for equation in view.index.of_model("equations", model) for one in equation.inputs}
    x_labels = labels.fit([capital(view.names.column(name)) for name in groups], 32)
    style.heighten(figure, math.ceil(len(groups) / 3) * (labels.most_lines(x_labels) - 1))
    for axes, (name, own), x_label in zip(panels, groups.items(), x_labels, strict=True):
        axes.axhline(1, **style.GUIDE)
        for at, curve in enumerate(own):
            x, look = curve.series["value"], style.look(at, len(own))
            axes.fill_between(
                x, curve.series["lower"], curve.series["upper"], color=look["color"], alpha=0.15, linewidth=0
            )
            axes.plot(x, curve.series["estimate"], label=capital(view.names.held(curve.at)), **look)
        low, high = (
            end(y for curve in own for y in curve.series[key]) for end, key in ((min, "lower"), (max, "upper"))
        )
        axes.set(
            yscale="log",
            ylim=(max(low / 1.1, 0.005), min(high * 1.1, 200)),
            xlim=(x[0], x[-1] if x[-1] > x[0] else None),
        )
        axes.set(xlabel=x_label, ylabel=f"Adjusted {view.final.ratio_of(model)} ratio")
        knots = inputs[name].knots
        axes.plot(knots, [0.02] * len(knots), "|", color=style.INK, transform=axes.get_xaxis_transform())
        _ratio_ticks(axes.yaxis, *axes.get_ylim())
        if len(own) > 1:
            lines = axes.lines[1 : len(own) + 1]
            axes.legend(lines, labels.fit([str(line.get_label()) for line in lines], 26, 2), fontsize=6.5)
    return figure


def _swarm(axes: Axes, view: View, model: str, names: list[str]) -> None:
    curves = {one.predictor: one.series for one in view.index.of_model("predictor_curves", model) if one.kind == "shap"}
    for row, series in enumerate(map(curves.__getitem__, names)):
        counts, gap = np.array(series["count"], dtype=int), min(0.72 / max(series["count"]), 0.09)
        x, ranks = (np.repeat(np.array(series[key], dtype=float), counts) for key in ("value", "rank"))
        y = row + gap * np.concatenate([np.arange(count) - (count - 1) / 2 for count in counts])
        known = np.isfinite(ranks)
        axes.scatter(x[~known], y[~known], 4, style.GREY, linewidths=0)
        dots = axes.scatter(x[known], y[known], 4, ranks[known], cmap="viridis", vmin=0, vmax=1, linewidths=0)
    scale = axes.figure.colorbar(dots, axes.inset_axes((1.03, 0.25, 0.025, 0.5)), ticks=[0, 1])
    scale.ax.set_yticklabels(["Low", "High"])
    axes.set(xlabel="SHAP value (log odds)")


def importance(view: View, model: str) -> Figure:
    names = view.final.leading_predictors(model)[:MOST_AXES]
    methods = [method for method in ("permutation", "shap") if view.final.importance(model, method)]
    row_labels, height = style.rows([capital(view.names.column(name)) for name in names], 34, 5.2)
    figure = style.canvas(style.DOUBLE if len(methods) > 1 else style.ONE_AND_A_HALF, 18 + height)
    for at, method in enumerate(methods):
        axes = figure.add_subplot(1, len(methods), at + 1)
        axes.axvline(0, **style.GUIDE)
        if method == "shap":
            _swarm(axes, view, model, names)
        else:
            for row, one in enumerate(view.final.importance(model, method)[:MOST_AXES]):
                axes.plot(np.array([one.lower, one.upper]), [row, row], color=style.BLUE, linewidth=1)
                axes.plot(np.array([one.estimate]), [row], "s", color=style.BLUE, markersize=3.5)
            axes.set(xlabel="Rise in log loss after shuffling")
        _rows(axes, row_labels if at == 0 else [""] * len(names))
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
    names = view.final.leading_predictors(view.final.explained[0])[:_MOST_PANELS]
    figure, panels = style.panels(len(names), min(len(names), 3), 0.85, 8)
    top, entries = 1.05 * max(one.risk for one in view.index.results.dependence if one.predictor in names), {}
    label_lines = 1.0
    for (axes, name), (at, model) in itertools.product(
        zip(panels, names, strict=True), enumerate(view.final.explained)
    ):
        own = [one for one in view.index.of_model("dependence", model) if one.predictor == name]
        look = style.look(at, len(view.final.explained))
        if own and isinstance(own[0].value, str):
            own.sort(key=lambda one: view.names.place(name, one.value))
            marks = {"marker": "osD^v"[at % 5], "markersize": 3.5, "color": look["color"], "linestyle": ""}
            axes.plot(np.arange(len(own)) + 0.12 * at, [one.risk for one in own], **marks)
            categories = [view.names.level(name, one.value) for one in own]
            label_lines = max(label_lines, _name_categories(axes, categories))
            axes.set_xlim(-0.5, len(own) - 0.4)
        elif own:
            axes.plot([one.value for one in own], [one.risk for one in own], **look)
        entries[model] = Line2D([], [], **dict[str, Any](look, marker="osD^v"[at % 5], markersize=3.5))
        axes.set(ylim=(0, top), ylabel="" if panels.index(axes) % 3 else "Mean predicted risk")
    style.heighten(figure, math.ceil(len(names) / 3) * (label_lines - 2))
    style.titles(figure, [capital(view.names.column(name)) for name in names], min(len(names), 3))
    if len(entries) > 1:
        style.legend(figure, [(line, view.names.model(model)) for model, line in entries.items()])
    return figure
