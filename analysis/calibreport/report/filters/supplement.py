"""Filters for the byline and the supplement."""

import functools
from collections.abc import Callable, Iterable
from typing import Any

from markupsafe import Markup

from calibreport.report.grammar import Grammar
from calibreport.report.markdown import escape
from calibreport.report.tables.categories import category_name, is_yes_or_no
from calibreport.report.view import View
from calibreport.results.modelling import Value


def filters(grammar: Grammar, view: View) -> dict[str, Callable[..., Any]]:
    def commas(items: Iterable[Any]) -> Markup:
        """A list with no conjunction before its last entry."""
        texts = map(grammar.printed, items)
        return functools.reduce(lambda first, second: grammar.label("comma", first=first, second=second), texts)

    def as_in_tables(value: Value, column: str) -> Markup:
        """A predictor's number with its unit, or its category in the words of the tables."""
        if isinstance(value, str) or (value in (0, 1) and is_yes_or_no(view, column)):
            return escape(category_name(view, column, value))
        return grammar.amount(value, column)

    return {"commas": commas, "as_in_tables": as_in_tables}
