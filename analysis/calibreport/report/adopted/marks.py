"""Makes templates mark each number that they print, with its inline key where it has one.

A key follows from where the value came from, never from what it equals. The marks are Unicode's noncharacters, which
pass through escaping untouched.
"""

import copy
import functools
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import jinja2
from markupsafe import Markup

from calibreport.report import grammar, numbers
from calibreport.report.evaluation import Evaluation
from calibreport.report.inline import key_of
from calibreport.report.printer import Printer
from calibreport.report.view import View
from calibreport.results import Estimate, Parameter
from calibreport.results.steps import MeasuresStep

END = "\ufdd2"
MARK = re.compile(f"\ufdd0([^\ufdd1]*)\ufdd1([^{END}]*){END}")
"""Holds the key, if any, and the number as printed."""

_OPENING = re.compile("\\s*\ufdd0[^\ufdd1]*\ufdd1")
_VERSION = re.compile(r"\d+\.\d+\.\d[\w.+]*")
_OTHERS = re.compile(r"(?<= )[\w,]+(?= others$)")
_OF_WORDS = ("series", "each", "having", "capital", "sentence", "continued", "term", "noun")
"""The filters that print no number. Every other one is marked."""
_PARAMETER_FIELDS = {"value": "estimate", "lower": "lower", "upper": "upper"}


def _marked(text: str, key: str = "") -> str:
    """A number between marks, with its key. `Markup` stays `Markup`."""
    return type(text)(f"\ufdd0{key}\ufdd1{text}{END}")


class _Count(int):
    """An integer that can carry a key."""


class _Real(float):
    """A float that can carry a key."""


def _keyed(value: Any, key: str) -> Any:
    """A copy of a number that carries its key to the filter that prints it. Arithmetic drops the key."""
    if value is None:
        return None
    kinds: dict[type, Callable[[Any], Any]] = {int: _Count, float: _Real}
    keyed = kinds.get(type(value), copy.copy)(value)
    keyed.inline_key = key
    return keyed


class _Sources:
    """Knows which of the values that a template reads have an inline key."""

    def __init__(self, environment: jinja2.Environment, view: View) -> None:
        self._read = environment.getattr
        self._view = view

    def _key(self, owner: Any, name: str) -> str | None:
        view = self._view
        if owner is view.steps.data or owner is view.main.steps.data:
            return {"n": "count.analysed", "rows_read": "count.records"}.get(name)
        if owner is view.evaluation.tested or owner is view.main.evaluation.tested:
            return {"n": "count.tested", "events": "count.tested_events"}.get(name)
        if isinstance(owner, Parameter) and name in _PARAMETER_FIELDS:
            return key_of(view, owner, _PARAMETER_FIELDS[name])
        return "setting.threshold" if isinstance(owner, MeasuresStep) and name == "threshold" else None

    def _events(self, count: Callable[[Any], int | None], table: Any) -> Any:
        analysed = table is self._view.steps.data or table is self._view.main.steps.data
        return _keyed(count(table), "count.events") if analysed else count(table)

    def getattr(self, owner: Any, name: str) -> Any:
        value = self._read(owner, name)
        if isinstance(owner, Evaluation) and name == "events":
            return functools.partial(self._events, value)
        key = self._key(owner, name)
        return _keyed(value, key) if key else value


class _Marker:
    def __init__(self, view: View, known: Mapping[str, str]) -> None:
        # A count of events does not name its horizon, so it would change its meaning with the primary one.
        unsteady = ("count.events", "count.tested_events") if view.index.horizon else ()
        self._view = view
        self._known = {key: value for key, value in known.items() if key not in unsteady}

    def mark(self, text: str, key: str = "") -> str:
        """Marks `text`. A key that would print otherwise, as in digits where `text` has a word, is left out."""
        return _marked(text, key if self._known.get(key) == text else "")

    def number_filter(self, name: str, plain: Callable[..., Any]) -> Callable[..., Any]:
        def live(value: Any, *arguments: Any, **options: Any) -> Any:
            text = plain(value, *arguments, **options)
            key = getattr(value, "inline_key", "")
            if not isinstance(text, str):
                return text
            if name == "counted":
                count, noun = text.split(" ", 1)
                return f"{self.mark(count, key)} {noun}"
            return self.mark(text, key) if name == "words" or re.search(r"\d", text) else text

        return live

    def bare(self, value: Any) -> Any:
        """Marks a number or a version that a template prints with no filter."""
        if type(value) is str and _VERSION.fullmatch(value):
            return _marked(value)
        if isinstance(value, int | float) and not isinstance(value, bool):
            return self.mark(str(value), getattr(value, "inline_key", ""))
        return value

    def _field(self, record: Estimate, field: str) -> str:
        show = self._view.show
        text = show.value(record) if field == "estimate" else " to ".join(show.bounds(record))
        return self.mark(text, key_of(self._view, record, field))

    def printer(self) -> Printer:
        """A copy of the report's printer that marks its numbers."""
        plain = self._view.show
        threshold = numbers.exact_percent(self._view.steps.measures.threshold)
        live: Any = copy.copy(plain)
        live.keys = self._field
        live.level = self.mark(plain.level, "setting.level")
        live.number = lambda value, measure: _marked(plain.number(value, measure))
        live.title = lambda name: plain.title(name).replace(threshold, self.mark(threshold, "setting.threshold"))
        printer: Printer = live
        return printer


def _past_the_mark(recase: Callable[[Any], Markup]) -> Callable[[Any], Markup]:
    """A filter that changes the first letter, made to look past an opening mark."""

    def live(text: Any) -> Markup:
        opening = _OPENING.match(text) if isinstance(text, str) else None
        return Markup(opening[0].strip()) + recase(text[opening.end() :]) if opening else recase(text)

    return live


def _marking_others(join: Callable[..., Markup]) -> Callable[..., Markup]:
    """A function that joins a list, made to mark the number in a closing "and three others"."""

    def live(*arguments: Any, **options: Any) -> Markup:
        text = join(*arguments, **options)
        return Markup(_OTHERS.sub(lambda match: _marked(str(match[0])), text)) if options.get("most") else text

    return live


def _unique_as_printed(unique: Callable[..., Any]) -> Callable[..., Any]:
    """The filter `unique`, made to take two numbers that print alike for one, whatever their keys."""

    @functools.wraps(unique)
    def live(environment: Any, items: Iterable[Any], *arguments: Any, **options: Any) -> Any:
        first: dict[str, str] = {}
        alike = (first.setdefault(MARK.sub(r"\2", item), item) if isinstance(item, str) else item for item in items)
        return unique(environment, alike, *arguments, **options)

    return live


def mark_numbers(environment: jinja2.Environment, view: View, known: Mapping[str, str]) -> None:
    """Changes an environment that has filled no template yet. `known` has the value of each inline key."""
    marker = _Marker(view, known)
    filters = environment.filters
    finalize = environment.finalize
    assert finalize
    # Compiling works out constant expressions, and its code is shared with the environments that mark nothing.
    unmarked = environment.overlay()
    unmarked.filters = dict(filters)
    vars(environment).update(compile=unmarked.compile, getattr=_Sources(environment, view).getattr)
    filters |= {name: marker.number_filter(name, filters[name]) for name in grammar.FILTERS if name not in _OF_WORDS}
    filters |= {name: _past_the_mark(filters[name]) for name in ("capital", "continued")}
    filters |= {"series": _marking_others(filters["series"]), "unique": _unique_as_printed(filters["unique"])}
    environment.globals |= {"show": marker.printer(), "listed": _marking_others(grammar.listed)}
    environment.finalize = lambda value: finalize(marker.bare(value))
