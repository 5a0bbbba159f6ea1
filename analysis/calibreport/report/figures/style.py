"""One style for every figure: journal column widths, 8-point type, and Okabe and Ito's colour-blind-safe colours."""

import io
import math
import string
from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from calibreport.report.figures import labels

SINGLE, ONE_AND_A_HALF, DOUBLE = 85, 130, 170
"""Widths in millimetres."""
TALLEST = 205
"""The height in millimetres that leaves room for a caption on the page."""
LINE = 3.2
"""The height in millimetres of a line of text."""
INK, GREY, PALE = "#222222", "#767676", "#d9d9d9"
BLUE, VERMILION, GREEN, ORANGE, SKY, PURPLE = "#0072b2", "#d55e00", "#009e73", "#e69f00", "#56b4e9", "#cc79a7"
COLOURS = (BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY, INK, GREY)
DASHES: tuple[Any, ...] = ("-", (0, (4, 1.5)), (0, (1, 1)), (0, (5, 1.2, 1, 1.2)))
"""Lines differ in dash as well as colour, for print in grey."""
GUIDE: dict[str, Any] = {"color": GREY, "linewidth": 0.7, "linestyle": (0, (3, 2))}
"""The line of perfect calibration, or of no effect."""
SOLID_GUIDE: dict[str, Any] = {"color": GREY, "linewidth": 0.5, "linestyle": "-"}
"""The diagonal of a panel with several curves, some of which are dashed or dotted."""

RC: dict[Any, Any] = {
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.titlelocation": "left",
    "axes.titleweight": "bold",
    "axes.titlepad": 4,
    "axes.titley": 1.0,  # Left to itself, every draw measures the ticks again to place the title.
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "xtick.major.size": 2.5,
    "ytick.major.size": 2.5,
    "figure.constrained_layout.wspace": 0.12,
    "figure.labelsize": 8,
    "legend.fontsize": 7.5,
    "legend.frameon": False,
    "lines.linewidth": 1.2,
    "text.hinting": "none",  # At print resolution it gains nothing, and costs a tenth of the time to draw.
    "text.parse_math": False,
    "pdf.fonttype": 42,
    "svg.hashsalt": "calibreport",
}


_MARKERS = "os^Dv*PX"


def look(index: int, count: int) -> dict[str, Any]:
    """The style of one of `count` lines. More than three are hard to follow by dashes alone, so they get markers."""
    colour = COLOURS[index % len(COLOURS)]
    line = {"color": colour, "linestyle": DASHES[index % len(DASHES)], "zorder": 3 - index / count}
    if count <= 3:
        return line
    fill = "white" if index // len(_MARKERS) % 2 == index % 2 and index else colour
    marks = {
        "marker": _MARKERS[index % len(_MARKERS)],
        "markersize": 3.6,
        "markerfacecolor": fill,
        "markeredgewidth": 0.7,
    }
    return line | marks | {"markevery": (0.02 + 0.2 * index / count, 0.2), "linewidth": 0.9 if index else 1.3}


class ReportFigure(Figure):
    """A figure that shows in a notebook although pyplot does not manage it."""

    def _repr_png_(self) -> bytes:
        image = io.BytesIO()
        self.savefig(image, format="png", dpi=150)
        return image.getvalue()


def canvas(width: float, height: float) -> Figure:
    """An empty figure, whose sizes are given in millimetres."""
    return ReportFigure(figsize=(width / 25.4, height / 25.4), layout="constrained")


def panels(count: int, columns: int, shape: float = 1.0, extra: float = 10) -> tuple[Figure, list[Axes]]:
    """A grid of panels, each `shape` times as high as wide, with `extra` millimetres for a legend."""
    columns = min(columns, count)
    rows = math.ceil(count / columns)
    width = {1: SINGLE, 2: ONE_AND_A_HALF}.get(columns, DOUBLE)
    figure = canvas(width, min(rows * shape * width / columns + extra, TALLEST))
    return figure, [figure.add_subplot(rows, columns, index + 1) for index in range(count)]


def columns_for(count: int) -> int:
    """The columns of a grid of `count` panels: at most four, with rows as full as can be."""
    return math.ceil(count / math.ceil(count / 4))


def heighten(figure: Figure, lines: float) -> None:
    """Make room for further lines of text, as far as the page allows."""
    height = figure.get_figheight() * 25.4
    if lines > 0 and height < TALLEST:
        figure.set_figheight(min(height + lines * LINE, TALLEST) / 25.4)


def rows(names: Sequence[str], width: int, pitch: float, room: float = TALLEST - 20) -> tuple[list[str], float]:
    """Labels for a figure's rows, and the height in millimetres that the rows need together.

    Rows lie `pitch` apart, or further if names wrap. A name takes up to three lines, and fewer where so many would
    not fit into `room`.
    """
    lines = int((room / max(len(names), 1) - 1) / LINE)
    fitted = labels.fit(names, width, min(max(lines, 1), 3))
    tallest = labels.most_lines(fitted)
    if tallest > 1:
        pitch = max(pitch, tallest * LINE + 1)
    return fitted, pitch * len(names)


def titles(figure: Figure, texts: Sequence[str], columns: int) -> None:
    """Give each panel its title. The figure grows for any of more than two lines, unless the page is full."""
    width = {1: 38, 2: 28, 3: 23, 4: 19}.get(columns, 15)
    row_count = math.ceil(len(texts) / columns)
    fitted = labels.fit_each_line(texts, width, 3 if row_count <= 3 else 2)
    for axes, text in zip(figure.axes, fitted, strict=True):
        axes.set_title(text)
    heighten(figure, row_count * (labels.most_lines(fitted) - 2))


def letter(figure: Figure) -> None:
    """Letter the panels of a figure, as journals ask."""
    if not 1 < len(figure.axes) <= len(string.ascii_uppercase):
        return
    for axes, mark in zip(figure.axes, string.ascii_uppercase, strict=False):
        title = axes.set_title(axes.get_title("left") or mark)
        if title.get_text() != mark:
            axes.annotate(mark, (0, 1), (-4, 0), title, "offset points", ha="right", va="top", weight="bold")


def legend(figure: Figure, entries: Sequence[tuple[Any, str]], columns: int = 4) -> None:
    """Add a legend below the panels. Without handles, Matplotlib would hide names that begin with _."""
    handles, names = zip(*entries, strict=True)
    texts = labels.fit_each_line(names, 48)
    room = int(figure.get_figwidth() * 25.4 / (12 + 1.3 * max(map(labels.width_of, texts))))
    columns = max(min(columns, room), 1)
    figure.legend(handles, texts, loc="outside lower center", ncols=columns, columnspacing=1.4)
    further_lines = sum(labels.line_count(text) - 1 for text in texts)
    heighten(figure, further_lines / columns)
