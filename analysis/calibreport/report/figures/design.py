"""The diagram of which rows did what."""

from typing import NamedTuple

from matplotlib.figure import Figure
from matplotlib.patches import Patch

from calibreport.report.figures import labels, style
from calibreport.report.numbers import count
from calibreport.report.tables.categories import centre_name
from calibreport.report.view import View
from calibreport.results.steps import SplitSizes
from calibreport.statements.styles import MOST_ROUNDS

ROLES = ("train", "calibrate", "assess")
_FILL = {"train": "#c6e2f5", "calibrate": "#f7d58a", "assess": style.BLUE, "": "white"}


class _Block(NamedTuple):
    role: str
    size: float
    numbered: bool = True


def role_name(view: View, role: str, train_calibrates: bool = False) -> str:
    """What some rows were for. Without a calibrator, the rows that would calibrate only choose a threshold."""
    has_calibrator = bool(view.index.results.calibrators)
    if role == "calibrate" and not has_calibrator:
        role = "threshold"
    if role == "train" and train_calibrates and has_calibrator:
        role = "train_and_calibrate"
    return view.words(f"figures.roles.{role}")


def _blocks(view: View, split: SplitSizes, splits: list[SplitSizes]) -> list[_Block]:
    """The roles along one bar. Under cross-validation, each fold keeps its place."""
    sizes = {role: getattr(split, role).n for role in ROLES}
    if len(splits) == 1:
        return [_Block(role, n) for role, n in sizes.items() if n and (role != "calibrate" or view.evaluation.learns)]
    if view.steps.fitted:
        rest = "train"
    elif view.evaluation.learns:
        rest = "calibrate"
    else:
        rest = ""
    roles = {split.fold: "assess"}
    if view.steps.fitted and sizes["calibrate"]:
        roles[int(split.fold) % len(splits) + 1] = "calibrate"
    return [_Block(roles.get(other.fold, rest), other.assess.n) for other in splits]


def _bars(view: View) -> list[tuple[str, list[_Block]]]:
    """Each round's name and blocks. A single split shows the inner rounds that its calibrators learned from."""
    splits = [split for split in view.steps.design.splits if split.repeat == 1]
    if len(splits) > 1:
        centres = labels.capitalised([centre_name(view, name) for name in view.steps.design.centres])
        names = centres or [view.words("figures.design.round", n=split.fold) for split in splits]
        return [(name, _blocks(view, split, splits)) for name, split in zip(names, splits[:MOST_ROUNDS], strict=False)]
    whole = _blocks(view, splits[0], splits)
    last = [(view.words("figures.design.evaluation") if view.evaluation.out_of_fold else "", whole)]
    if view.steps.external:
        own, external = (view.words(f"figures.flow.{name}") for name in ("development", "external"))
        last = [(name, blocks) for name, blocks in ((own, whole[:-1]), (external, whole[-1:])) if blocks]
    if not view.evaluation.out_of_fold:
        return last
    folds = view.evaluation.calibration_folds[0]
    inner = []
    for held_out in range(min(folds, MOST_ROUNDS)):
        roles = ["calibrate" if fold == held_out else "train" for fold in range(folds)]
        blocks = [_Block(role, whole[0].size / folds, numbered=False) for role in roles]
        inner.append((view.words("figures.design.inner_round", n=held_out + 1), blocks))
    return [*inner, *last]


def design(view: View) -> Figure:
    bars = _bars(view)
    names, height = style.rows([name for name, _ in bars], 34, 4.6)
    figure = style.canvas(style.ONE_AND_A_HALF, 12 + height)
    axes = figure.add_subplot()
    total = max(sum(float(block.size) for block in blocks) for _, blocks in bars)
    for row, (_, blocks) in enumerate(bars):
        left = 0.0
        for role, size, numbered in blocks:
            axes.barh(row, float(size), 0.85, left, color=_FILL[role], edgecolor="white", linewidth=0.8)
            if numbered and size > 0.012 * total * (len(count(size)) + 1):
                colour = "white" if role == "assess" else style.INK
                axes.text(
                    left + size / 2, row, count(size), ha="center", va="center_baseline", fontsize=7, color=colour
                )
            left += size
    axes.set_yticks(range(len(bars)), names)
    axes.set(xticks=[], xlim=(0, total), ylim=(len(bars) - 0.5, -0.5))
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    used = {block.role for _, blocks in bars for block in blocks}
    train_calibrates = view.evaluation.out_of_fold and "calibrate" not in used
    entries = [(Patch(color=_FILL[role]), role_name(view, role, train_calibrates)) for role in ROLES if role in used]
    style.legend(figure, entries)
    return figure
