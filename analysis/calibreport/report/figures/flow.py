"""The flow of rows from the file to each analysis. Positions are in millimetres from the top left corner."""

from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from calibreport.core.terms import Term
from calibreport.report.figures import labels, style
from calibreport.report.figures.design import ROLES, role_name
from calibreport.report.names import capital
from calibreport.report.numbers import NBSP, count, sample_size
from calibreport.report.tables import titles
from calibreport.report.view import View
from calibreport.results.data_steps import TableStep

_BOX = {"boxstyle": "square,pad=0.5", "facecolor": "white", "edgecolor": style.INK, "linewidth": 0.6}
_LINE = 3.5
_ARROW = 8
"""The least room between a box and the next."""
_MOST_NAMED = 8
"""The external sets that are listed one by one."""


class _Column(NamedTuple):
    """The texts of one table's boxes, from the top down."""

    read: str
    lost: str
    analysed: str
    parts: list[str]


def _box(axes: Axes, x: float, y: float, text: str, parent: Any = None) -> Any:
    """Draws a box, with an arrow to it from the box `parent`, and returns it."""
    box = axes.text(x, y, text, ha="center", va="center", fontsize=7.5, bbox=_BOX, linespacing=1.3)
    if parent is not None:
        bend = {"connectionstyle": "angle,angleA=0,angleB=90"} if parent.get_position()[0] != x else {}
        arrow = {"arrowstyle": "-|>", "color": style.INK, "linewidth": 0.6, "shrinkA": 0, "shrinkB": 0, **bend}
        ends = {"patchA": parent.get_bbox_patch(), "patchB": box.get_bbox_patch()}
        axes.annotate("", (x, y), parent.get_position(), arrowprops={**arrow, **ends, "mutation_scale": 7}, zorder=4)
    return box


def _size(view: View, rows: list[int], events: list[int | None]) -> list[str]:
    """The rows of a box, and any events. Over several rounds, each is a range."""
    size = sample_size(view.words.span(rows))
    known = [number for number in events if number is not None]
    return [size, titles.counted_events(view, view.words.span(known), max(known))] if known else [size]


def _lost(view: View, data: TableStep) -> str:
    """The reasons why rows were excluded, each with their number."""
    words = view.words
    reasons = []
    for rule in data.ineligible:
        formula = view.names.formula(Term.parse(rule.rule, "include"))
        reasons.append((capital(rule.reason) or words("figures.flow.ineligible", rule=formula), rule.n))
    reasons.append((words("figures.flow.unknown"), sum(rule.unknown for rule in data.ineligible)))
    reasons += [
        (words("figures.flow.no_follow_up" if view.index.horizon else "figures.flow.no_outcome"), data.no_outcome),
        (words("figures.flow.no_value" if view.steps.scores else "figures.flow.no_prediction"), data.no_prediction),
        (words("figures.flow.incomplete"), data.incomplete),
    ]
    lines = [
        labels.wrap(words("bracketed", text=reason, aside=sample_size(count(number)).replace(" ", NBSP)), 35)
        for reason, number in reasons
        if number
    ]
    indented = ["• " + line.replace("\n", "\n  ") for line in lines]
    return "\n".join([words("figures.flow.excluded"), *indented]) if lines else words("figures.flow.none_excluded")


def _column(view: View, data: TableStep, title: list[str], parts: list[str]) -> _Column:
    words = view.words
    records = words.plural("figures.flow.records", data.rows_read)
    if data.prepared.combined and not view.steps.division:
        records = words("figures.flow.combined", rows=count(data.prepared.combined.rows), records=records)
    read = "\n".join([*title, labels.wrap(records, 30)])
    analysed = "\n".join([words("figures.flow.analysed"), *_size(view, [data.n], [view.evaluation.events(data)])])
    return _Column(read, _lost(view, data), analysed, parts)


def _role_texts(view: View, roles: tuple[str, ...]) -> list[str]:
    """A box for each of those `roles` into which the design divided the rows."""
    design = view.steps.design
    texts = []
    for role in roles:
        sizes = [getattr(split, role) for split in design.splits]
        if not sizes[0].n or (role == "calibrate" and not view.evaluation.learns):
            continue
        name = role_name(view, role, view.evaluation.out_of_fold)
        if len(design.splits) > 1:
            name = view.words("figures.flow.each_round", role=name)
        texts.append("\n".join([name, *_size(view, [size.n for size in sizes], [size.events for size in sizes])]))
    return texts


def _external_parts(view: View) -> list[str]:
    """A box that names each of several sets, and says whether the external rows also calibrated."""
    words = view.words
    purpose = "updated" if view.index.results.calibrators else "chosen"
    lines = [words(f"figures.flow.{purpose}")] if view.steps.design.update else []
    if 1 < len(view.sets) <= _MOST_NAMED:
        for name, sample in zip(labels.fit([one.set_name for one in view.index.sets], 24), view.sets, strict=True):
            tested = sample.evaluation.tested
            lines.append(
                words("pair", first=name, second=titles.listed(view, _size(view, [tested.n], [tested.events])))
            )
    return ["\n".join(lines)] if lines else []


def _columns(view: View) -> list[_Column]:
    """The study's table, and beside it any external data."""
    words, design, external = view.words, view.steps.design, view.index.external
    if not external:
        parts = [] if design.name in ("whole_sample", "optimism") else _role_texts(view, ROLES)
        return [_column(view, view.steps.data, [], parts)]

    def title(kind: str, name: str) -> list[str]:
        return [words(f"figures.flow.{kind}"), *(labels.fit([capital(name)], 30) if name else [])]

    roles = [] if design.update else _role_texts(view, ("train", "calibrate"))
    developed = roles if len(roles) > 1 else []
    external_name = view.index.sets[0].set_name if len(view.sets) == 1 else titles.of_part(view, external=True)
    return [
        _column(view, view.steps.data, title("development", titles.of_part(view, external=False)), developed),
        _column(view, external, title("external", external_name), _external_parts(view)),
    ]


def flow(view: View) -> Figure:
    columns = _columns(view)

    def height(texts: list[str]) -> float:
        return _LINE * labels.most_lines(texts) + 3 if texts else 0

    read = height([column.read for column in columns])
    lost = max(height([column.lost for column in columns]) + 3, _ARROW + 2)
    analysed = height([column.analysed for column in columns])
    parts = height([text for column in columns for text in column.parts])
    total = read + lost + analysed + (parts and _ARROW + parts)
    width = style.DOUBLE if len(columns) > 1 else style.ONE_AND_A_HALF
    figure = style.canvas(width, total + 4)
    figure.set_layout_engine("none")
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(total + 2, -2))
    axes.set_axis_off()

    places, spread = ((30, 110), 32) if len(columns) > 1 else ((width / 2,), 46 if len(columns[0].parts) > 2 else 60)
    for x, column in zip(places, columns, strict=True):
        first = _box(axes, x, read / 2, column.read)
        axes.text(x + 2, read + lost / 2, column.lost, va="center", fontsize=7, linespacing=1.3)
        second = _box(axes, x, read + lost + analysed / 2, column.analysed, first)
        for position, text in enumerate(column.parts):
            _box(axes, x + spread * (position - (len(column.parts) - 1) / 2), total - parts / 2, text, second)
    return figure
