"""Filters for the byline and the supplement."""

import functools
from collections.abc import Callable, Iterable
from typing import Any

from markupsafe import Markup

from calibreport.report.grammar import Grammar
from calibreport.report.view import View


def filters(grammar: Grammar, view: View) -> dict[str, Callable[..., Any]]:
    def commas(items: Iterable[Any]) -> Markup:
        """A list with no conjunction before its last entry."""
        texts = map(grammar.printed, items)
        return functools.reduce(lambda first, second: grammar.label("comma", first=first, second=second), texts)

    return {"commas": commas}
