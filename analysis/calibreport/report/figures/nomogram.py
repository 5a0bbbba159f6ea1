"""The nomogram of an additive equation."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from calibreport.core.arrays import FloatArray
from calibreport.report.figures import labels, style
from calibreport.report.names import capital
from calibreport.report.numbers import exact_percent
from calibreport.report.view import View
from calibreport.results.equations import Equation, Input

_LETTER = 1.15
"""About how many points of the top scale one character of a label takes."""
_RISKS = (0.5, 0.1, 0.9, 0.01, 0.99, 0.3, 0.7, 0.2, 0.8, 0.05, 0.95, 0.4, 0.6, 0.02, 0.98, 0.001, 0.005, 0.15)
"""The labels of the axis of risk, in the order in which they get room."""

Tick = tuple[float, str]
"""A place on the scale of points, and its label."""


class _Ruler(NamedTuple):
    """One horizontal axis of the nomogram."""

    name: str
    ends: Sequence[float]
    """Places of which the line joins the least and the greatest."""
    rows: Sequence[Sequence[Tick]]
    """The first row of labels stands above the line, and any others below it."""
    minor: Sequence[float] = ()


@dataclass(frozen=True)
class Scale:
    """Turns an equation into points. The widest effect, between a predictor's 1st and 99th centiles, spans 100."""

    equation: Equation
    line: tuple[float, float] = (0, 1)
    """The intercept and slope of the calibrator whose risks it gives."""

    def values(self, predictor: Input) -> FloatArray:
        """The values along a predictor's scale. Each is one that could occur."""
        if predictor.spread and predictor.spread.two_valued:
            return np.array([predictor.spread.lowest, predictor.spread.highest])
        if spread := predictor.spread:
            if not spread.step:
                return np.linspace(spread.first_centile, spread.last_centile, 401)
            ends = math.ceil(spread.first_centile / spread.step), math.floor(spread.last_centile / spread.step)
            return np.unique(np.linspace(*ends, 401).round()) * spread.step
        return np.array([predictor.levels.index(level) for level in predictor.seen], dtype=float)

    def _logits(self, predictor: Input) -> FloatArray:
        return self.equation.varying(predictor.name, self.values(predictor))

    @property
    def per_logit(self) -> float:
        return 100 / (max(float(np.ptp(self._logits(predictor))) for predictor in self.equation.inputs) or 1)

    def points(self, predictor: Input, values: FloatArray) -> FloatArray:
        return np.asarray(
            (self.equation.varying(predictor.name, values) - self._logits(predictor).min()) * self.per_logit
        )

    def total(self, risks: FloatArray) -> FloatArray:
        intercept, slope = self.line
        uncalibrated = 1 / (1 + np.exp((intercept - np.log(risks / (1 - risks))) / slope))
        inputs = self.equation.inputs
        usual = sum(self.points(predictor, np.array([predictor.usual])) for predictor in inputs)
        at_usual = self.equation.varying(inputs[0].name, np.array([inputs[0].usual]))
        return np.asarray(usual + (self.equation.sums_for(uncalibrated) - at_usual) * self.per_logit)


def _with_room(ticks: Sequence[Tick], gap: float = 1.5) -> list[Tick]:
    """The ticks whose labels fit. Earlier ones get room first, and `gap` characters part them."""
    kept: list[Tick] = []
    for x, text in ticks:
        width = labels.width_of(text)
        if all(abs(x - other) > (width + labels.width_of(label) + gap) * _LETTER / 2 for other, label in kept):
            kept.append((x, text))
    return kept


def _draw(axes: Axes, y: float, ruler: _Ruler) -> None:
    axes.plot([min(ruler.ends), max(ruler.ends)], [y, y], color=style.INK, linewidth=0.7, clip_on=False)
    axes.vlines(ruler.minor, y, y - 0.07, color=style.INK, linewidth=0.35)
    for level, ticks in enumerate(ruler.rows):
        reach = -0.15 if level == 0 else 0.15 + 0.36 * (level - 1)
        axes.vlines([x for x, _ in ticks], y, y + reach, color=style.INK, linewidth=0.5)
        for x, text in ticks:
            axes.text(x, y + reach * 1.1, text, ha="center", va="top" if level else "bottom", fontsize=6.3)


def _round_values(values: FloatArray, predictor: Input, count: int) -> list[float]:
    """Up to about `count` round numbers along a scale. On a scale of whole numbers they are multiples of its step."""
    assert predictor.spread
    step = predictor.spread.step or 1
    locator = MaxNLocator(count, steps=[1, 2, 5, 10], integer=bool(predictor.spread.step), min_n_ticks=1)
    return [float(tick) * step for tick in locator.tick_values(values[0] / step, values[-1] / step)]


def _numeric(view: View, scale: Scale, predictor: Input, name: str) -> Iterator[_Ruler]:
    """A ruler for each stretch over which the points rise or fall. Only the first is named."""

    def points_at(values: Sequence[float]) -> list[float]:
        return list(scale.points(predictor, np.array(values, dtype=float)).tolist())

    values = scale.values(predictor)
    rising = np.diff(scale.points(predictor, values)) > 0
    turns = np.flatnonzero(np.diff(rising)) + 1
    grids = [_round_values(values, predictor, count) for count in (5, 12, 60)]
    for start, stop in itertools.pairwise([0, *turns, len(values) - 1]):
        low, high = values[start], values[stop]
        if len(values) > 2:
            coarse, medium, fine = ([x for x in grid if low <= x <= high] for grid in grids)
        else:
            coarse, medium, fine = [low, high], [], []
        labelled = [*coarse, *medium]
        if len(medium) <= 1:
            labelled += [low, high]
        # The grids share numbers, but not to the bit, so their labels tell which are the same.
        by_label = {view.names.value(predictor.name, float(x)): x for x in labelled}
        ticks = list(zip(points_at(list(by_label.values())), by_label, strict=True))
        above = _with_room(ticks)
        below = _with_room([tick for tick in ticks if tick not in above])
        ends = points_at([low, high])
        yield _Ruler(name if start == 0 else "", ends, [above, below], points_at(fine) if np.ptp(ends) > 20 else [])


def _categorical(view: View, scale: Scale, predictor: Input, name: str) -> _Ruler:
    """A ruler with as many rows of labels as the categories need."""
    points = scale.points(predictor, scale.values(predictor)).tolist()
    levels = labels.fit([view.names.level(predictor.name, level) for level in predictor.seen], 28, 1)
    unplaced = sorted(
        (x, view.words("bracketed", text=level, aside=f"{x:.0f}")) for x, level in zip(points, levels, strict=True)
    )
    rows = []
    while unplaced:
        rows.append(_with_room(unplaced))
        for tick in rows[-1]:
            unplaced.remove(tick)
    return _Ruler(name, points, rows)


def _total_and_risk(view: View, scale: Scale) -> list[_Ruler]:
    """The last two rulers, on which the greatest total is shrunk to the width of 100 points."""
    greatest = sum(scale.points(predictor, scale.values(predictor)).max() for predictor in scale.equation.inputs)
    totals = MaxNLocator(14, steps=[1, 2, 5, 10]).tick_values(0, greatest or 1)
    shrink = 100 / totals[-1]
    total_ticks = [(total * shrink, f"{total:g}") for total in totals]
    total_minor = np.linspace(0, 100, 10 * len(totals) - 9).tolist()
    places = scale.total(np.array(_RISKS)) * shrink
    reach = greatest * shrink
    risk_ticks = [(x, exact_percent(risk)) for x, risk in zip(places, _RISKS, strict=True) if 0 <= x <= reach]
    risk_minor = [x for x in scale.total(np.arange(0.02, 0.99, 0.02)) * shrink if 0 <= x <= reach]
    words, horizon = view.words, view.index.horizon
    risk = (
        words("figures.nomogram.risk_within", time=view.names.time(horizon))
        if horizon
        else words("figures.nomogram.risk")
    )
    return [
        _Ruler(words("figures.nomogram.total"), [0, 100], [total_ticks], total_minor),
        _Ruler(risk, [0, reach], [_with_room(risk_ticks, gap=3.5)], risk_minor),
    ]


def nomogram(view: View, model: str) -> Figure:
    (equation,) = view.index.of_model("equations", model)
    scale = Scale(equation, view.final.nomogram_line(model) or (0, 1))
    tens: list[Tick] = [(x, str(x)) for x in range(0, 101, 10)]
    rulers = [_Ruler(view.words("figures.nomogram.points"), [0, 100], [tens], list(range(101)))]
    names = labels.fit([capital(view.names.column(predictor.name)) for predictor in equation.inputs], 26, 2)
    for predictor, name in zip(equation.inputs, names, strict=True):
        if predictor.spread:
            rulers += _numeric(view, scale, predictor, name)
        else:
            rulers.append(_categorical(view, scale, predictor, name))
    rulers += _total_and_risk(view, scale)

    row_counts = [sum(1 for row in ruler.rows if row) for ruler in rulers]
    heights = np.cumsum([0, *(1 + 0.36 * (count - 1) for count in row_counts)])
    figure = style.canvas(style.DOUBLE, min(6 + 7.5 * heights[-1], 220))
    ticks = [tick for ruler in rulers for row in ruler.rows for tick in row]
    left = min(-12, *(x - 0.65 * _LETTER * labels.width_of(text) for x, text in ticks))  # Clear of the axes' names.
    axes = figure.add_subplot(xlim=(left, 104), ylim=(heights[-1] - 0.6, -0.6), xticks=[])
    axes.vlines(range(0, 101, 5), 0, heights[-3] - 0.6, color=style.PALE, linewidth=0.4, zorder=0)
    for y, ruler in zip(heights, rulers, strict=False):
        _draw(axes, y, ruler)
    axes.set_yticks(heights[:-1], [ruler.name for ruler in rulers], va="center")
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    return figure
