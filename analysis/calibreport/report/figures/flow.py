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
_MOST_NAMED = 8
"""The external sets that are listed one by one."""


def _box(axes: Axes, x: float, y: float, text: str, parent: Any = None) -> Any:
    """Draws a box, with an arrow to it from the box `parent`, and returns it."""
    box = axes.text(x, y, text, ha="center", va="center", fontsize=7.5, bbox=_BOX, linespacing=1.3)
    if parent is not None:
        bend = {"connectionstyle": "angle,angleA=0,angleB=90"} if parent.get_position()[0] != x else {}
        arrow = {"arrowstyle": "-|>", "color": style.INK, "linewidth": 0.6, "shrinkA": 0, "shrinkB": 0, **bend}
        ends = {"patchA": parent.get_bbox_patch(), "patchB": box.get_bbox_patch()}
        axes.annotate("", (x, y), parent.get_position(), arrowprops={**arrow, **ends, "mutation_scale": 7}, zorder=4)
    return box


def _size(rows: list[int], events: list[int | None]) -> str:
    """The rows of a box, and on a second line any events. Over several rounds, each is a range."""
    size = sample_size(span(rows))
    known = [number for number in events if number is not None]
    if not known:
        return size
    noun = "event" if all(number == 1 for number in known) else "events"
    return f"{size}\n{span(known)} {noun}"


def _lost(data: TableStep) -> list[str]:
    """A text for each reason why rows were excluded."""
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
    """Draws a file's records, its exclusions and its analysed rows, and returns the last box."""
    records = f"Records in {name} ({sample_size(count(data.rows_read))})"
    if data.prepared.combined and not view.steps.division:
        records += f",\ncombined from {count(data.prepared.combined.rows)} rows"
    read = _box(axes, x, top, records)
    axes.text(x + 0.015, (top + 1.64) / 2, "\n".join(_lost(data)) or "None excluded", va="center", fontsize=7)
    return _box(axes, x, 1.5, f"Analysed\n{_size([data.n], [view.evaluation.events(data)])}", read)


def _roles(view: View) -> list[str]:
    """The roles into which the design divided the rows."""
    design = view.steps.design
    if design.name in ("whole_sample", "optimism"):
        return []
    filled = [role for role in _ROLES if getattr(design.splits[0], role).n]
    return [role for role in filled if role != "calibrate" or view.evaluation.learns]


def _role_text(view: View, role: str) -> str:
    design = view.steps.design
    name = "Training and calibration" if role == "train" and view.evaluation.out_of_fold else _ROLES[role]
    if len(design.splits) > 1 and not design.update:
        name += ", each round"
    sizes = [getattr(split, role) for split in design.splits]
    return f"{name}\n{_size([size.n for size in sizes], [size.events for size in sizes])}"


def _role_positions(roles: list[str], external: bool) -> list[float]:
    """The horizontal place of each role's box."""
    if not roles:
        return []
    if "assess" not in roles:
        return [0.22]
    if len(roles) == 3:
        return [0.17, 0.5, 0.83]
    if len(roles) == 2:
        return [0.22, 0.7 if external else 0.78]
    return [0.7 if external else 0.5]


def _external_text(view: View, set_names: list[str]) -> str:
    """The box of the external test data, with a line for each set that is named."""
    lines = ["Calibration and test, in turn" if view.steps.design.update else "Test"]
    samples = zip(set_names, view.sets, strict=True) if set_names else [("", view)]
    for name, sample in samples:
        tested = sample.evaluation.tested
        size = _size([tested.n], [tested.events]).replace("\n", ", ")
        lines.append(f"{name}: {size}" if name else size)
    return "\n".join(lines)


def _sources(view: View) -> list[str]:
    """What to call the development and the external data."""
    names = ["the development data", "the external data"]
    if not (division := view.steps.division):
        return names
    parts = [" to ".join(dict.fromkeys(period)) for period in division.periods]
    parts = parts or [", ".join(named) for named in (division.development, division.external)]
    return [f"{name},\n{part}" if part else name for name, part in zip(names, labels.fit(parts, 30), strict=True)]


def flow(view: View) -> Figure:
    data, external, design = view.steps.data, view.index.external, view.steps.design
    roles = _roles(view)
    set_names = labels.fit([sample.set_name for sample in view.index.sets], 24) if len(view.sets) <= _MOST_NAMED else []
    exclusion_lines = max(len("\n".join(_lost(table)).splitlines()) for table in (data, external) if table)
    above = 0.17 * max(exclusion_lines - 2, 0)
    below = 0.1 * max(sum(map(labels.line_count, set_names)) - 2, 0)
    width = style.DOUBLE if external and data.ineligible else style.ONE_AND_A_HALF
    figure = style.canvas(width, (60 if roles else 38) + 18 * (above + 2 * below))
    margin = 0.03 if external else 0  # The box of the development data reaches to the left edge.
    axes = figure.add_subplot(xlim=(-margin, 1), ylim=(-0.4 - 2 * below if roles else 1, 2.95 + above))
    axes.set_axis_off()

    top = 2.7 + above
    if external:
        sources = _sources(view)
        developed = _source(axes, view, data, 0.22, top, sources[0])
        tested = _source(axes, view, external, 0.7, top, sources[1])
        if set_names or design.update:
            _box(axes, 0.7, 0.1 - below, _external_text(view, set_names), tested)
            roles = [role for role in roles[:-1] if role == "train" or not design.update]
    else:
        developed = tested = _source(axes, view, data, 0.5, top, "the data")
    for role, x in zip(roles, _role_positions(roles, bool(external)), strict=True):
        _box(axes, x, 0.1, _role_text(view, role), tested if role == "assess" else developed)
    return figure
