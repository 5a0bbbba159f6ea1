"""The nomogram of an additive equation."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from calibreport.core.arrays import FloatArray
from calibreport.report.figures import labels, style
from calibreport.report.names import capital
from calibreport.report.view import View
from calibreport.results.equations import Equation, Input

_LETTER = 1.15
"""About how many points of the top scale one character of a label takes."""
_RISKS = (0.5, 0.1, 0.9, 0.01, 0.99, 0.3, 0.7, 0.2, 0.8, 0.05, 0.95, 0.4, 0.6, 0.02, 0.98, 0.001, 0.005, 0.15)
"""In the order in which they get room."""

Tick = tuple[float, str]


@dataclass(frozen=True)
class Scale:
    """The widest effect, between a predictor's 1st and 99th centiles, spans 100 points."""

    equation: Equation

    def values(self, one: Input) -> FloatArray:
        if one.spread and one.spread.two_valued:
            return np.array([one.spread.lowest, one.spread.highest])
        if one.spread:
            return np.linspace(one.spread.first_centile, one.spread.last_centile, 401)
        return np.array([one.levels.index(level) for level in one.seen], dtype=float)

    def _logits(self, one: Input) -> FloatArray:
        return self.equation.varying(one.name, self.values(one))

    @property
    def per_logit(self) -> float:
        return 100 / (max(float(np.ptp(self._logits(one))) for one in self.equation.inputs) or 1)

    def points(self, one: Input, values: FloatArray) -> FloatArray:
        return np.asarray((self.equation.varying(one.name, values) - self._logits(one).min()) * self.per_logit)

    def total(self, risks: FloatArray) -> FloatArray:
        inputs = self.equation.inputs
        usual = sum(self.points(one, np.array([one.usual])) for one in inputs)
        at_usual = self.equation.varying(inputs[0].name, np.array([inputs[0].usual]))
        return np.asarray(usual + (self.equation.sums_for(risks) - at_usual) * self.per_logit)


def _with_room(ticks: Sequence[Tick]) -> list[Tick]:
    """Those whose labels fit, the earlier ones first."""
    kept: list[Tick] = []
    for x, text in ticks:
        width = labels.width_of(text)
        if all(abs(x - other) > (width + labels.width_of(label) + 1.5) * _LETTER / 2 for other, label in kept):
            kept.append((x, text))
    return kept


def _axis(
    axes: Axes, y: float, ends: Sequence[float], rows: Sequence[Sequence[Tick]], minor: Sequence[float] = ()
) -> None:
    """The first row of labels stands above the line, and any others below it."""
    axes.plot([min(ends), max(ends)], [y, y], color=style.INK, linewidth=0.7, clip_on=False)
    axes.vlines(minor, y, y - 0.07, color=style.INK, linewidth=0.35)
    for level, ticks in enumerate(rows):
        reach = -0.15 if not level else 0.15 + 0.36 * (level - 1)
        axes.vlines([x for x, _ in ticks], y, y + reach, color=style.INK, linewidth=0.5)
        for x, text in ticks:
            axes.text(x, y + reach * 1.1, text, ha="center", va="top" if level else "bottom", fontsize=6.3)


def _numeric(view: View, scale: Scale, one: Input) -> Iterator[tuple[list[float], list[list[Tick]], list[float]]]:
    """An axis for each stretch over which the points rise or fall."""
    values = scale.values(one)
    rising = np.diff(scale.points(one, values)) > 0
    grids = [MaxNLocator(count, steps=[1, 2, 5, 10]).tick_values(values[0], values[-1]) for count in (5, 12, 60)]
    for start, stop in itertools.pairwise([0, *np.flatnonzero(np.diff(rising)) + 1, len(values) - 1]):
        low, high = values[start], values[stop]
        inside = [[x for x in grid if low <= x <= high] for grid in grids] if len(values) > 2 else [[low, high], [], []]
        named = [*inside[0], *inside[1], *(() if len(inside[1]) > 1 else (low, high))]
        at = {view.names.value(one.name, float(x)): x for x in named}  # The grids share numbers, but not to the bit.
        every = list(zip(scale.points(one, np.array([*at.values()])).tolist(), at, strict=True))
        minor, ends = (scale.points(one, np.array(x, dtype=float)).tolist() for x in (inside[2], [low, high]))
        first = _with_room(every)
        yield (
            ends,
            [first, _with_room([tick for tick in every if tick not in first])],
            minor if np.ptp(ends) > 20 else [],
        )


def _categorical(view: View, scale: Scale, one: Input) -> tuple[list[float], list[list[Tick]], list[float]]:
    points, rows = scale.points(one, scale.values(one)).tolist(), list[list[Tick]]()
    names = labels.fit([view.names.level(one.name, name) for name in one.seen], 28, 1)
    left = sorted((x, f"{name} ({x:.0f})") for x, name in zip(points, names, strict=True))
    while left:
        rows.append(_with_room(left))
        for tick in rows[-1]:
            left.remove(tick)
    return points, rows, []


def nomogram(view: View, model: str) -> Figure:
    (equation,) = view.index.of_model("equations", model)
    scale, lines = Scale(equation), list[tuple[str, list[float], list[list[Tick]], list[float]]]()
    lines.append(("Points", [0, 100], [[(x, str(x)) for x in range(0, 101, 10)]], list(range(101))))
    predictors = labels.fit([capital(view.names.column(one.name)) for one in equation.inputs], 26, 2)
    for one, predictor in zip(equation.inputs, predictors, strict=True):
        own = _numeric(view, scale, one) if one.spread else [_categorical(view, scale, one)]
        lines += ((predictor if at == 0 else "", *axis) for at, axis in enumerate(own))
    totals = MaxNLocator(14, steps=[1, 2, 5, 10]).tick_values(
        0, sum(scale.points(x, scale.values(x)).max() for x in equation.inputs) or 1
    )
    shrink, fine = 100 / totals[-1], np.arange(0.02, 0.99, 0.02)
    lines.append(
        (
            "Total points",
            [0, 100],
            [[(x * shrink, f"{x:g}") for x in totals]],
            np.linspace(0, 100, 10 * len(totals) - 9).tolist(),
        )
    )
    risks = [
        (x, f"{risk:g}")
        for x, risk in zip(scale.total(np.array(_RISKS)) * shrink, _RISKS, strict=True)
        if 0 <= x <= 100
    ]
    lines.append(("Risk", [0, 100], [_with_room(risks)], [x for x in scale.total(fine) * shrink if 0 <= x <= 100]))
    heights = np.cumsum([0, *(1 + 0.36 * (sum(map(bool, rows)) - 1) for _, _, rows, _ in lines)])
    figure = style.canvas(style.DOUBLE, min(6 + 7.5 * heights[-1], 220))
    ticks = [tick for _, _, rows, _ in lines for row in rows for tick in row]
    left = min(-12, *(x - 0.65 * _LETTER * labels.width_of(text) for x, text in ticks))  # Clear of the axes' names.
    axes = figure.add_subplot(xlim=(left, 104), ylim=(heights[-1] - 0.6, -0.6), xticks=[])
    axes.vlines(range(0, 101, 5), 0, heights[-3] - 0.6, color=style.PALE, linewidth=0.4, zorder=0)
    for y, (_, ends, rows, minor) in zip(heights, lines, strict=False):
        _axis(axes, y, ends, rows, minor)
    axes.set_yticks(heights[:-1], [line[0] for line in lines], va="center")
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    return figure
