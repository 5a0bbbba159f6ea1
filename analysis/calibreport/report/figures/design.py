"""The diagram of which rows did what."""

from typing import Any

from matplotlib.figure import Figure
from matplotlib.patches import Patch

from calibreport.report.figures import style
from calibreport.report.names import capital
from calibreport.report.numbers import count
from calibreport.report.view import View

_FILL = {"train": "#c6e2f5", "calibrate": "#f7d58a", "assess": style.BLUE, "": "white"}
_MOST_FOLDS = 10


def _blocks(view: View, split: dict[str, Any], splits: list[dict[str, Any]]) -> list[tuple[str, int]]:
    """The roles along one bar, with their sizes. Under cross-validation, each fold keeps its place."""
    sizes = {role: split[role]["n"] for role in ("train", "calibrate", "assess")}
    if len(splits) == 1:
        return [(role, size) for role, size in sizes.items() if size and (role != "calibrate" or view.calibrators)]
    rest = "train" if view.fitted else "calibrate" if view.calibrators else ""
    roles = {split["fold"]: "assess"}
    if view.fitted and sizes["calibrate"]:
        roles[split["fold"] % len(splits) + 1] = "calibrate"
    return [(roles.get(other["fold"], rest), other["assess"]["n"]) for other in splits]


def design(view: View) -> Figure:
    splits = [split for split in view.design["splits"] if split["repeat"] == 1]
    shown = splits[:_MOST_FOLDS]
    figure = style.canvas(style.ONE_AND_A_HALF, 17 + 4.6 * len(shown))
    axes = figure.add_subplot()
    used = {}
    for row, split in enumerate(shown):
        blocks = _blocks(view, split, splits)
        left, total = 0, sum(size for _, size in blocks)
        for role, size in blocks:
            axes.barh(row, size, 0.85, left, color=_FILL[role], edgecolor="white", linewidth=0.8)
            if size > 0.012 * total * (len(count(size)) + 1):
                colour = "white" if role == "assess" else style.INK
                axes.text(
                    left + size / 2, row, count(size), ha="center", va="center_baseline", fontsize=7, color=colour
                )
            left, used[role] = left + size, True
    centres = view.design.get("centres")
    names = [style.fit(centres[s["fold"] - 1], 22, 1) if centres else f"Round {s['fold']}" for s in shown]
    axes.set_yticks(range(len(shown)), names if len(splits) > 1 else [""])
    axes.set(xticks=[], xlim=(0, total), ylim=(len(shown) - 0.5, -0.5), xlabel=capital(view.units))
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    both = view.calibrators and not splits[0]["calibrate"]["n"]
    labels = {"train": "Training and calibration" if both else "Training", "calibrate": "Calibration", "assess": "Test"}
    style.legend(figure, [(Patch(color=_FILL[role]), label) for role, label in labels.items() if role in used])
    return figure
