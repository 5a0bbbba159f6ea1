"""Cumulative incidence, with the numbers at risk."""

import numpy as np
from matplotlib.figure import Figure

from calibreport.report.figures import style
from calibreport.report.numbers import count
from calibreport.report.view import View


def incidence(view: View) -> Figure:
    step = view.steps.follow_up
    assert step
    causes = {"Event": "incidence", **({"Competing event": "competing"} if step.competes else {})}
    cohorts, last = step.cohorts, step.horizons[-1]
    figure = style.canvas(style.DOUBLE if step.competes else style.ONE_AND_A_HALF, 72 + 4 * len(cohorts))
    top = 1.08 * max(getattr(one, name)[-1] for one in cohorts for name in causes.values())
    for at, (title, name) in enumerate(causes.items()):
        axes, lines = figure.add_subplot(1, len(causes), at + 1), []
        for row, one in enumerate(cohorts):
            values = getattr(one, name)
            lines += axes.step(np.linspace(0, last, len(values)), values, where="post", **style.look(row, len(cohorts)))
            below = {"xycoords": axes.get_xaxis_transform(), "textcoords": "offset points", "fontsize": 7}
            for tick, number in zip(step.ticks, one.at_risk, strict=True):
                axes.annotate(count(number), (tick, 0), (0, -44 - 10 * row), ha="center", **below)  # type: ignore[arg-type]
            if not at:
                label = style.fit(one.name or view.sample_name(one.kind), 18, 1)
                axes.annotate(label, (0, 0), (-20, -44 - 10 * row), ha="right", **below)  # type: ignore[arg-type]
        if not at:
            axes.annotate("At risk", (0, 0), (-20, -34), ha="right", weight="bold", **below)  # type: ignore[arg-type]
        axes.set(xlim=(-0.02 * last, 1.02 * last), ylim=(0, top), xticks=step.ticks, xlabel=f"Time ({step.unit})")
        axes.set(ylabel="" if at else "Cumulative incidence")
        if step.competes:
            style.title(axes, title, 2)
    if len(cohorts) > 1:
        style.legend(
            figure, [(line, one.name or view.sample_name(one.kind)) for line, one in zip(lines, cohorts, strict=True)]
        )
    return figure
