"""Curves of several models in one panel, and with external sets one panel for each."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from calibreport.report.figures import labels, style
from calibreport.report.figures.calibration import label_edges, square
from calibreport.report.view import View
from calibreport.results import NONE, Arm

_BAND: dict[str, Any] = {"facecolor": style.BLUE, "alpha": 0.15, "linewidth": 0}


def _panels(view: View) -> tuple[Figure, list[tuple[Axes, View]]]:
    views = view.sets or [view]
    if len(views) > 1:
        figure, axes = style.panels(len(views), style.columns_for(len(views)), 1, 8 + 2 * len(view.question.models))
    else:
        figure = style.canvas(
            *((style.ONE_AND_A_HALF, 72) if _beside(view) else (style.SINGLE, 66 + 4 * len(view.question.models)))
        )
        axes = [figure.add_subplot(box_aspect=1)]
    if view.sets or view.index.set_name:
        style.titles(figure, [one.index.set_name for one in views], style.columns_for(len(views)))
    return figure, list(zip(axes, views, strict=True))


def _beside(view: View) -> bool:
    return len(view.question.models) > 2 and len(view.sets) < 2


def _model_labels(view: View) -> dict[str, str]:
    """Each model's label in a legend, with room after it for a value."""
    names = [view.names.model(model) for model in view.question.models]
    return dict(zip(view.question.models, labels.fit(names, 28 if _beside(view) else 34), strict=True))


def _with_value(view: View, label: str, value: str) -> str:
    """A label and any value after it. Beside the plot, a long label has its value on a further line."""
    crowded = _beside(view) and labels.width_of(f"{label} {value}") > 32
    return ("\n" if crowded else " ").join(filter(None, [label, value]))


def _line(axes: Axes, view: View, arm: Arm, x: Any, y: Any) -> Any:
    look = style.look(view.question.models.index(arm.model), len(view.question.models))
    return axes.plot(x, np.array(y, dtype=float), **look)[0]


def _finish(figure: Figure, view: View, entries: list[tuple[Any, str]], x: str, y: str) -> Figure:
    label_edges(figure.axes, style.columns_for(len(figure.axes)), x, y)
    if _beside(view):
        figure.axes[0].set_anchor("W")  # Centred, the square plot loses its left label to a wide legend.
        figure.legend(*zip(*entries, strict=True), loc="outside right center", handlelength=3.2)
        lines = sum(labels.line_count(text) + 0.5 for _, text in entries)  # Half a line parts the entries.
        style.heighten(figure, lines + 2 - figure.get_figheight() * 25.4 / style.LINE)
    else:
        style.legend(figure, entries, 3 if len(view.sets) > 1 else 1)
    return figure


def _ranking(view: View, kind: str, series: tuple[str, str], measure: str, short: str) -> tuple[Figure, list[Any]]:
    figure, panels = _panels(view)
    names = _model_labels(view)
    for axes, one in panels:
        square(axes, diagonal=kind == "roc")
        entries = []
        for arm in one.question.arms(calibrators=[NONE]):
            line = _line(axes, one, arm, *(one.index.curve(arm, kind)[name] for name in series))
            value = (
                f"({short} {one.show.value(one.index.estimate(arm, measure, one.index.plotted))})"
                if len(panels) == 1
                else ""
            )
            entries.append((line, _with_value(view, names[arm.model], value)))
    return figure, entries


def roc(view: View) -> Figure:
    figure, entries = _ranking(view, "roc", ("false_positive_rate", "sensitivity"), "auc", "AUC")
    return _finish(figure, view, entries, "1 − specificity", "Sensitivity")


def precision_recall(view: View) -> Figure:
    figure, entries = _ranking(view, "precision_recall", ("sensitivity", "ppv"), "average_precision", "AP")
    return _finish(figure, view, entries, "Sensitivity (recall)", "Positive predictive value")


def calibration_of_models(view: View, arms: list[Arm]) -> Figure:
    figure, panels = _panels(view)
    kind = view.layout.style.calibration
    x, y = ("risk", "observed") if kind == "calibration" else ("confidence", "accuracy")
    ends = (one.index.curve(arm, "risks").get("to", [1])[-1] for _, one in panels for arm in arms)
    top = max(ends)
    for axes, one in panels:
        square(axes, top)
        lines = [_line(axes, one, arm, one.index.curve(arm, kind)[x], one.index.curve(arm, kind)[y]) for arm in arms]
    names = _model_labels(view)
    entries = [(line, names[arm.model]) for line, arm in zip(lines, arms, strict=True)]
    titles = ("Predicted risk", "Observed proportion") if kind == "calibration" else ("Confidence", "Accuracy")
    return _finish(figure, view, entries, *titles)


def _decision_panel(axes: Axes, view: View, arms: list[Arm], looks: list[Any], right: float) -> list[Any]:
    """The lines of `arms`, of treating all and of treating none, and any band."""
    curves = [view.index.curve(arm, "decision") for arm in arms]
    thresholds, top = curves[0]["threshold"], max(curves[0]["treat_all"][0], 0.002)
    handles = [axes.plot(thresholds, one["net_benefit"], **look)[0] for one, look in zip(curves, looks, strict=True)]
    handles.append(axes.plot(thresholds, curves[0]["treat_all"], color=style.GREY, linewidth=0.8)[0])
    handles.append(axes.axhline(0, color=style.INK, linewidth=0.8, linestyle=":"))
    if view.question.primary in arms and (band := view.index.curve(view.question.primary, "decision_band")):
        axes.fill_between(band["threshold"], band["lower"], band["upper"], **_BAND)
    axes.set(xlim=(0, right), ylim=(-0.15 * top, 1.15 * top))
    axes.locator_params(nbins=6, steps=[1, 2, 5, 10])
    return handles


def _reach(view: View, arms: list[Arm]) -> float:
    """Show thresholds as far as any model is still of some use, and always the study's own."""
    curves = [view.index.curve(arm, "decision") for arm in arms]
    thresholds, top = np.array(curves[0]["threshold"]), max(curves[0]["treat_all"][0], 0.002)
    useful = max(thresholds[np.array(curve["net_benefit"]) > 0.1 * top].max(initial=0) for curve in curves)
    stated = max([0 if view.steps.measures.rule else view.steps.measures.threshold, *view.steps.measures.thresholds])
    return float(min(max(1.25 * useful, 1.1 * stated, 2 * top), 1))


def roc_and_decision(view: View) -> Figure:
    """Each model has one look in both panels. For one or two, the uncalibrated risks are drawn too."""
    view = (view.sets or [view])[0]
    arms = view.index.with_risks(view.question.arms(calibrators=[view.question.primary.calibrator]))
    looks = [style.look(view.question.models.index(arm.model), len(view.question.models)) for arm in arms]
    before = (
        view.index.with_risks(view.question.arms(calibrators=[NONE]))
        if view.question.aim == "recalibration" and not view.layout.further
        else []
    )
    for arm in before:
        at = view.question.models.index(arm.model)
        looks.append({"color": style.COLOURS[at], "linestyle": style.DASHES[2 + at], "linewidth": 0.9})
    figure = style.canvas(style.DOUBLE, 82 + 1.5 * len(looks))
    ranks, benefit = (figure.add_subplot(1, 2, at) for at in (1, 2))
    square(ranks)
    models = _model_labels(view)
    entries = []
    for arm in view.question.arms(calibrators=[NONE]):
        curve, area = view.index.curve(arm, "roc"), view.show.value(view.index.estimate(arm, "auc", view.index.plotted))
        line = _line(ranks, view, arm, curve["false_positive_rate"], curve["sensitivity"])
        entries.append((line, f"{models[arm.model]} (AUC {area})"))
    handles = _decision_panel(benefit, view, arms + before, looks, _reach(view, arms + before))
    names = [f"{models[arm.model]}, uncalibrated" for arm in before]
    entries += zip(handles[len(arms) :], [*names, "Treat all", "Treat none"], strict=True)
    entries += [(Patch(**_BAND), f"{view.show.level} confidence band")] * bool(
        view.index.curve(view.question.primary, "decision_band")
    )
    ranks.set(title="Discrimination", xlabel="1 − specificity", ylabel="Sensitivity")
    stage = f", after {view.names.method(view.question.primary.calibrator)}" if view.question.calibrators else ""
    benefit.set(title=labels.wrap(f"Net benefit{stage}", 38), xlabel="Risk threshold", ylabel="Net benefit")
    style.legend(figure, entries, 3)
    return figure


def decision(view: View) -> Figure:
    """Before and after recalibration for one or two models, and otherwise every model as it is judged."""
    if view.question.aim == "recalibration" and not view.layout.further and not view.sets:
        figure, axes = style.panels(len(view.layout.featured), 2, 0.72)
        right = _reach(
            view, view.index.with_risks(view.question.arms(view.layout.featured, view.question.first_calibrators))
        )
        for panel, model in list(zip(axes, view.layout.featured, strict=True))[::-1]:
            arms = view.index.with_risks(view.question.arms([model], view.question.first_calibrators)[::-1])
            handles = _decision_panel(panel, view, arms, [style.look(at, 2) for at in range(len(arms))], right)
        if len(view.question.models) > 1:
            style.titles(figure, [view.names.model(model) for model in view.layout.featured], len(axes))
        names = [view.names.calibrator(arm.calibrator) for arm in arms]
    else:
        figure, panels = _panels(view)
        arms = view.index.with_risks(view.question.arms(calibrators=[view.question.primary.calibrator]))
        looks = [style.look(view.question.models.index(arm.model), len(view.question.models)) for arm in arms]
        for panel, one in panels:
            handles = _decision_panel(panel, one, arms, looks, _reach(one, arms))
        models = _model_labels(view)
        names = [models[arm.model] for arm in arms]
    entries = list(zip(handles, [*names, "Treat all", "Treat none"], strict=True))
    entries += [(Patch(**_BAND), f"{view.show.level} confidence band")] * bool(
        view.index.curve(view.question.primary, "decision_band")
    )
    if _beside(view):
        return _finish(figure, view, entries, "Risk threshold", "Net benefit")
    label_edges(figure.axes, style.columns_for(len(figure.axes)), "Risk threshold", "Net benefit")
    style.legend(figure, entries, 3)
    return figure
