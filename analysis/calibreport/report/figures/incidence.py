"""Cumulative incidence, with the numbers at risk."""

import numpy as np
from matplotlib.figure import Figure

from calibreport.report.figures import labels, style
from calibreport.report.names import capital
from calibreport.report.numbers import count
from calibreport.report.view import View
from calibreport.statements.methods.shared import competing_word


def incidence(view: View) -> Figure:
    step, words = view.steps.follow_up, view.words
    assert step
    causes = {"incidence": capital(view.names.predicted)}
    if step.competes:
        title = words("tables.follow_up.competing")
        word = competing_word(view.index.results, view.steps.data.outcome, step.codes["competing"])
        causes["competing"] = words("pair", first=title, second=view.names.as_noun(word)) if word else title
    cohorts = step.cohorts
    last = step.horizons[-1]
    figure = style.canvas(style.DOUBLE if step.competes else style.ONE_AND_A_HALF, 72 + 4 * len(cohorts))
    names = [cohort.name or view.names.sample(cohort.kind) for cohort in cohorts]
    row_labels = labels.fit(names, 24, 2)
    further_lines = labels.most_lines(row_labels) - 1
    style.heighten(figure, further_lines * len(cohorts))
    pitch = 10 + 9 * further_lines  # In points, between the rows of numbers at risk.
    top = 1.08 * max(getattr(cohort, name)[-1] for cohort in cohorts for name in causes)
    for position, name in enumerate(causes):
        axes = figure.add_subplot(1, len(causes), position + 1)
        lines = []
        for row, cohort in enumerate(cohorts):
            values = getattr(cohort, name)
            lines += axes.step(np.linspace(0, last, len(values)), values, where="post", **style.look(row, len(cohorts)))
            below = {"xycoords": axes.get_xaxis_transform(), "textcoords": "offset points", "fontsize": 7}
            drop = -44 - pitch * row - 9 * further_lines
            for tick, number in zip(step.ticks, cohort.at_risk, strict=True):
                axes.annotate(count(number), (tick, 0), (0, drop), ha="center", **below)  # type: ignore[arg-type]
            if position == 0:
                axes.annotate(row_labels[row], (0, 0), (-20, drop), ha="right", **below)  # type: ignore[arg-type]
        if position == 0:
            title = words("figures.incidence.at_risk")
            axes.annotate(title, (0, 0), (-20, -34), ha="right", weight="bold", **below)  # type: ignore[arg-type]
        axes.set(xlim=(-0.02 * last, 1.02 * last), ylim=(0, top), xticks=step.ticks)
        axes.set(xlabel=words(f"figures.incidence.{'age' if view.names.is_by_age else 'x'}", unit=step.unit))
        axes.set(ylabel="" if position else words("figures.incidence.y"))
    if step.competes:
        style.titles(figure, [capital(words.without("an_article", title)) for title in causes.values()], 2)
    if len(cohorts) > 1:
        style.legend(figure, list(zip(lines, names, strict=True)))
    return figure
