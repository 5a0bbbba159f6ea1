"""The flow of rows from the file to each analysis."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from calibreport.report.figures import labels, style
from calibreport.report.numbers import count, sample_size, span
from calibreport.report.view import View
from calibreport.results.data_steps import TableStep

_BOX = {"boxstyle": "square,pad=0.5", "facecolor": "white", "edgecolor": style.INK, "linewidth": 0.6}
_ROLES = {"train": "Training", "calibrate": "Calibration", "assess": "Test"}


def _box(axes: Axes, x: float, y: float, text: str, parent: Any = None) -> Any:
    box = axes.text(x, y, text, ha="center", va="center", fontsize=7.5, bbox=_BOX, linespacing=1.3)
    if parent is not None:
        bend = {"connectionstyle": "angle,angleA=0,angleB=90"} if parent.get_position()[0] != x else {}
        arrow = {"arrowstyle": "-|>", "color": style.INK, "linewidth": 0.6, "shrinkA": 0, "shrinkB": 0, **bend}
        ends = {"patchA": parent.get_bbox_patch(), "patchB": box.get_bbox_patch()}
        axes.annotate("", (x, y), parent.get_position(), arrowprops={**arrow, **ends, "mutation_scale": 7}, zorder=4)
    return box


def _size(rows: list[int], events: list[int | None]) -> str:
    known = [number for number in events if number is not None]
    return sample_size(span(rows)) + (f"\n{span(known)} event{'s' * (known != [1] * len(known))}" if known else "")


def _lost(data: TableStep) -> list[str]:
    reasons = []
    for rule in data.ineligible:
        reasons += [(rule.reason or f"not {rule.rule}", rule.n), (f"no value to judge {rule.rule}", rule.unknown)]
    reasons += [
        ("no outcome", data.no_outcome),
        ("no prediction", data.no_prediction),
        ("a missing predictor", data.incomplete),
    ]
    reasons = [(words, number) for words, number in reasons if number]
    texts = labels.fit([words for words, _ in reasons], 32)
    return [
        f"Excluded: {text} ({sample_size(count(number))})" for text, (_, number) in zip(texts, reasons, strict=True)
    ]


def _source(axes: Axes, view: View, data: TableStep, x: float, top: float, name: str) -> Any:
    read = _box(axes, x, top, f"Records in the {name} ({sample_size(count(data.rows_read))})")
    axes.text(x + 0.015, (top + 1.64) / 2, "\n".join(_lost(data)) or "None excluded", va="center", fontsize=7)
    return _box(axes, x, 1.5, f"Analysed\n{_size([data.n], [view.evaluation.events(data)])}", read)


def flow(view: View) -> Figure:
    splits, design = view.steps.design.splits, view.steps.design
    roles = [r for r in _ROLES if getattr(splits[0], r).n and (r != "calibrate" or view.evaluation.learns)]
    roles = [] if design.name in ("whole_sample", "optimism") else roles
    lines = max(len("\n".join(_lost(data)).splitlines()) for data in (view.steps.data, view.index.external) if data)
    extra, named = 0.17 * max(lines - 2, 0), view.sets and len(view.sets) <= 8
    set_names = labels.fit([one.index.set_name for one in view.sets], 24) if named else []
    below = 0.1 * max(sum(map(labels.line_count, set_names)) - 2, 0)
    width = style.DOUBLE if view.index.external and view.steps.data.ineligible else style.ONE_AND_A_HALF
    figure = style.canvas(width, (60 if roles else 38) + 18 * (extra + 2 * below))
    margin = 0.03 if view.index.external else 0  # The box of the development data reaches to the left edge.
    axes = figure.add_subplot(xlim=(-margin, 1), ylim=(-0.4 - 2 * below if roles else 1, 2.95 + extra))
    axes.set_axis_off()
    left = 0.22 if view.index.external else 0.5
    first = _source(
        axes, view, view.steps.data, left, 2.7 + extra, "development data" if view.index.external else "data"
    )
    second = (
        _source(axes, view, view.index.external, 0.7, 2.7 + extra, "external data") if view.index.external else first
    )
    if view.index.external and (named or design.update):
        sizes = (
            zip(set_names, [one.evaluation.tested for one in view.sets], strict=True)
            if named
            else [("", view.evaluation.tested)]
        )
        texts = (
            f"{name}{': ' * bool(name)}{_size([size.n], [size.events]).replace(chr(10), ', ')}" for name, size in sizes
        )
        _box(
            axes,
            0.7,
            0.1 - below,
            "\n".join(["Calibration and test, in turn" if design.update else "Test", *texts]),
            second,
        )
        roles = [role for role in roles[:-1] if role == "train" or not design.update]
    places = {
        1: [0.7 if view.index.external else 0.5],
        2: [0.22, 0.7 if view.index.external else 0.78],
        3: [0.17, 0.5, 0.83],
    }
    for role, x in zip(roles, [0.22] if roles and "assess" not in roles else places.get(len(roles), []), strict=True):
        both, rounds = role == "train" and view.evaluation.out_of_fold, len(splits) > 1 and not design.update
        name = ("Training and calibration" if both else _ROLES[role]) + (", each round" if rounds else "")
        size = _size([getattr(s, role).n for s in splits], [getattr(s, role).events for s in splits])
        _box(axes, x, 0.1, f"{name}\n{size}", second if role == "assess" else first)
    return figure
