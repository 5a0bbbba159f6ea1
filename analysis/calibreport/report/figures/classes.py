"""Figures for several classes."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import NullLocator

from calibreport.report.figures import labels, style
from calibreport.report.figures.calibration import Panel, arm_title, calibration_panels, label_edges, shape_of, square
from calibreport.report.names import capital
from calibreport.report.numbers import count, fixed
from calibreport.report.tables.categories import class_place, ordered_classes
from calibreport.report.view import View
from calibreport.results import NONE, Arm
from calibreport.statements.styles import HOLLOW, MOST_CLASSES

_STRIP = 0.24
_SHORT_LABEL = 16
"""Beside class names that are wider than this, a confusion matrix needs a larger figure."""


def reliability_panels(view: View, panels: list[Panel], columns: int) -> Figure:
    """A grid of reliability diagrams, each above its distribution of confidence."""
    figure, axes = style.panels(len(panels), columns, shape_of(columns), 6)
    curves = [panel.curve("reliability") for panel in panels]
    densities = [np.divide(curve["share"], np.subtract(curve["to"], curve["from"])) for curve in curves]
    scale = _STRIP / max(map(max, densities))  # Merged bins are wider, and must not look fuller for it.
    for panel, curve, density in zip(axes, curves, densities, strict=True):
        square(panel, 1, _STRIP + 0.05)
        share = np.array(curve["share"])
        panel.bar(
            curve["from"],
            scale * density,
            0.9 * np.subtract(curve["to"], curve["from"]),
            -_STRIP - 0.05,
            align="edge",
            color=style.GREY,
        )
        panel.plot(curve["confidence"], curve["accuracy"], color=style.BLUE, linewidth=0.9)
        fills = np.where(share < HOLLOW, "white", style.BLUE)
        panel.scatter(
            curve["confidence"], curve["accuracy"], 11, fills, edgecolors=style.BLUE, linewidths=0.8, zorder=3
        )
    style.titles(figure, [panel.title for panel in panels], columns)
    words = view.words
    label_edges(axes, columns, words("figures.reliability.confidence"), words("figures.reliability.accuracy"))
    bins = Line2D([], [], color=style.BLUE, marker="o", markersize=3.3, linewidth=0.9)
    distribution = (Patch(color=style.GREY), words("figures.reliability.distribution", units=view.names.units))
    style.legend(figure, [(bins, words("figures.reliability.bins")), distribution])
    return figure


def reliability(view: View, arms: list[Arm], partition: str = "", columns: int = 0) -> Figure:
    panels = [Panel(arm_title(view, arm, arms), view.index, arm, partition) for arm in arms]
    return reliability_panels(view, panels, min(columns, len(arms)) or style.columns_for(len(arms)))


def _temperature_ticks(low: float, high: float) -> list[float]:
    """Round numbers for a logarithmic axis, fewer in each decade the more decades it spans."""
    steps: tuple[float, ...] = (1,)
    if high < 12 * low:
        steps = (1, 1.5, 2, 3, 5, 7)
    elif high < 200 * low:
        steps = (1, 3)
    candidates = [step * 10.0**power for power in range(-4, 4) for step in steps]
    return [tick for tick in candidates if low <= tick <= high]


def loss_by_temperature(view: View, arms: list[Arm]) -> Figure:
    """Each arm's log loss against the temperature, with a line at each fitted one."""
    figure, axes = style.panels(len(arms), 2, 0.65, 7)
    for panel, arm in zip(axes, arms, strict=True):
        curve = view.index.curve(arm, "temperature")
        panel.plot(curve["temperature"], curve["log_loss"], color=style.BLUE)
        uncalibrated = panel.axvline(1, **style.GUIDE)
        fits = view.index.parameters(arm, final=False)
        fitted = [panel.axvline(fit.value or 1, color=style.VERMILION, linewidth=0.7) for fit in fits]
        ticks = _temperature_ticks(curve["temperature"][0], curve["temperature"][-1])
        panel.set_xscale("log")
        panel.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
        panel.xaxis.set_minor_locator(NullLocator())
    if len(view.question.models) > 1:
        style.titles(figure, [view.names.model(arm.model) for arm in arms], len(arms))
    label_edges(axes, len(arms), view.words("figures.temperature.axis"), view.show.title("log_loss"))
    fitted_name = view.words.plural("figures.temperature.fitted", len(fitted))
    style.legend(figure, [(uncalibrated, view.names.calibrator(NONE)), (fitted[0], fitted_name)])
    return figure


def class_calibration(view: View, arm: Arm) -> Figure:
    """A calibration plot for each class against the rest."""
    classes = ordered_classes(view)
    titles = labels.capitalised([view.names.the_class(name) for name in classes])
    panels = [Panel(title, view.index, arm, class_=name) for title, name in zip(titles, classes, strict=True)]
    return calibration_panels(view, panels, 5 if len(panels) > 8 else style.columns_for(len(panels)))


def class_summary(view: View) -> Figure:
    """The distribution over classes of each per-class measure, in place of a panel a class."""
    figure, axes = style.panels(3, 3, 0.8, 7)
    arms = view.question.arms([view.question.primary.model], view.question.first_calibrators)
    for panel, name in zip(axes, ("auc", "oe_ratio", "ece"), strict=True):
        entries = []
        for position, arm in enumerate(arms):
            records = [view.index.estimate(arm, name, class_=class_) for class_ in view.index.classes]
            values = [record.estimate for record in records if record.estimate is not None]
            look = len(arms) - 1 - position
            line = panel.ecdf(values, color=style.COLOURS[look], linestyle=style.DASHES[look])
            entries.append((line, view.names.calibrator(arm.calibrator)))
        panel.set(xlabel=capital(view.show.name(name, of_class=True)), ylim=(0, 1.02))
        panel.locator_params(axis="x", nbins=4)
    axes[0].set_ylabel(view.words("figures.classes.share"))
    if len(arms) > 1:
        style.legend(figure, entries)
    return figure


def _in_order(view: View, cells: dict[str, list[float]]) -> dict[str, list[float]]:
    """A confusion matrix with its classes as the study listed them. Any merged ones stay last."""
    size = round(len(cells["count"]) ** 0.5)
    classes = view.index.classes
    places = [class_place(view, classes[int(at)]) if at >= 0 else math.inf for at in cells["predicted"][:size]]
    order = sorted(range(size), key=places.__getitem__)
    moved = [row * size + column for row in order for column in order]
    return {name: [cells[name][at] for at in moved] for name in ("predicted", "count")}


def _class_labels(view: View, cells: dict[str, list[float]]) -> list[str]:
    """The labels of a confusion matrix's rows and columns. In a small one, each has room for two lines."""
    size = round(len(cells["count"]) ** 0.5)
    others = view.words("figures.classes.others")
    shown = (
        view.names.outcome_value(view.index.classes[int(position)]) if position >= 0 else others
        for position in cells["predicted"][:size]
    )
    return labels.fit(labels.capitalised(list(shown)), 24, 2 if size <= 4 else 1)


def _matrix(axes: Axes, names: list[str], cells: dict[str, list[float]], side: float) -> None:
    size = len(names)
    counts = np.reshape(cells["count"], (size, size))
    # The square root lets rare confusions show beside a heavy diagonal.
    shade = np.sqrt(counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-9))
    axes.pcolormesh(np.arange(size + 1) - 0.5, np.arange(size + 1) - 0.5, shade, cmap="Blues", vmin=0, vmax=1.15)
    points = float(np.clip(4.6 * side / size / len(count(counts.max())), 5, 7.5))
    for row, column in zip(
        *np.nonzero(counts.round() + (size <= MOST_CLASSES)), strict=True
    ):  # Many zeros would clutter.
        colour = "white" if shade[row, column] > 0.65 else style.INK
        number = cells["count"][row * size + column]
        text = fixed(number, 1) if (counts % 1).any() and size <= MOST_CLASSES else count(number)  # Means of repeats.
        axes.text(column, row, text, ha="center", va="center", fontsize=points, color=colour)
    slanted = max(map(labels.width_of, names)) * 1.5 > side / size
    axes.set_xticks(
        range(size), names, rotation=45 if slanted else 0, ha="right" if slanted else "center", rotation_mode="anchor"
    )
    axes.set_yticks(range(size), names)
    axes.invert_yaxis()
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def class_confusion(view: View, arms: list[Arm], partition: str = "") -> Figure:
    matrices = [_in_order(view, view.index.curve(arm, "confusion", partition)) for arm in arms]
    names = [_class_labels(view, cells) for cells in matrices]
    size = len(names[0])
    widest = max(map(labels.width_of, names[0]))
    columns = 1 if size > 6 else min(len(arms), 2)
    if size > 14 or columns == 2:
        width = style.DOUBLE
    elif size > 6 or widest > _SHORT_LABEL:
        width = style.ONE_AND_A_HALF
    else:
        width = style.SINGLE
    rows = math.ceil(len(arms) / columns)
    figure = style.canvas(width, min(0.64 * rows * width / columns, style.TALLEST))
    if widest > _SHORT_LABEL:
        style.heighten(figure, 5 * rows)  # Long labels slant far below each matrix.
    axes = [figure.add_subplot(rows, columns, index + 1) for index in range(len(arms))]
    for panel, classes, cells in zip(axes, names, matrices, strict=True):
        _matrix(panel, classes, cells, width / columns - max(22, 1.3 * widest))
    if len(arms) > 1:
        style.titles(figure, [arm_title(view, arm, arms) for arm in arms], columns)
    label_edges(axes, columns, view.words("figures.classes.predicted"), view.words("figures.classes.observed"))
    return figure
