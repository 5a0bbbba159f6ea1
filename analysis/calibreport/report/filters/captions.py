"""The filters by which a caption names the models, the outcome and the rows of its display."""

from collections.abc import Callable
from typing import Any

from markupsafe import Markup

from calibreport.report.grammar import Grammar
from calibreport.report.markdown import escape
from calibreport.report.view import View
from calibreport.statements.displays.captions import Rows

_MOST_NAMED = 3
"""More models than this are counted."""


def filters(grammar: Grammar, view: View) -> dict[str, Callable[..., Any]]:
    names = view.names

    def captioned_models(models: list[str]) -> Markup:
        if len(models) <= _MOST_NAMED:
            return grammar.series(map(names.predictions_of, models))
        has_humans = any(model in view.manuscript.humans for model in models)
        return grammar.label(f"captions.{'predictions' if has_humans else 'models'}", n=grammar.words(len(models)))

    def captioned_outcome(horizon: float | None) -> Markup:
        return grammar.within(names.predicted, horizon)

    def captioned_rows(rows: Rows) -> Markup:
        return grammar.people(rows.n) if rows.sample.kind == "all" else escape(names.the_sample(rows.sample))

    def spelled_out(codes: list[str]) -> Markup:
        return grammar.clauses(grammar.label(f"captions.abbreviations.{code}") for code in codes)

    return {form.__name__: form for form in (captioned_models, captioned_outcome, captioned_rows, spelled_out)}
