"""The filters of the Methods: the outcome's name, a study's rules and equations, and the settings of its models."""

import re
from collections.abc import Callable, Iterable
from typing import Any

from markupsafe import Markup

from calibreport.core.terms import Term
from calibreport.core.text import spaced
from calibreport.report import numbers
from calibreport.report.formulas import typed
from calibreport.report.grammar import Grammar
from calibreport.report.markdown import escape
from calibreport.report.names import capital
from calibreport.report.view import View
from calibreport.results.counts import Masked

_UNBRACKETED = ("column", "log", "exp", "sqrt", "min", "max", "^")
"""The terms that a coefficient can multiply without brackets."""
_BOUNDS = {"<": "below", "<=": "at_most", ">": "above", ">=": "at_least"}


class _Filters:
    def __init__(self, grammar: Grammar, view: View) -> None:
        self._grammar, self._view = grammar, view
        self._names, self._words = view.names, view.words

    def the_outcome(self, column: str) -> Markup:
        """What follows "The outcome was": its name if that is a noun, and otherwise its column in quotes."""
        names = self._names
        if names.is_death:
            return escape(names.predicted)
        is_labelled = self._view.manuscript.outcome_label or names.has_label(column)
        if is_labelled or (names.outcome_named and self._words.matches("noun", names.outcome)):
            name = names.in_sentence(names.outcome)
            return escape(self._words("named.definite", name=name) if self._words.matches("a_count", name) else name)
        return self._grammar.label("methods.variable", name=names.column(column))

    def end_point(self, column: str) -> str:
        """Our word for the outcome, which is another if its own name has that one."""
        is_repeated = self._words.matches("an_outcome", self._names.outcome) and self._names.outcome_named
        return self._words("methods.end_point" if is_repeated else "methods.outcome")

    def unless_said(self, sentence: Markup, definition: str) -> Markup:
        """Our sentence on the outcome, unless the author's `definition` would open with the same words."""
        text = definition.strip()
        return Markup() if self._words.matches("on_outcome", text) or self._grammar.is_phrase(text) else sentence

    def unless_on(self, sentence: Markup, text: str, topic: str) -> Markup:
        """A sentence of ours, unless the author's `text` fits the pattern of its `topic`."""
        return Markup() if self._words.matches(topic, text) else sentence

    def unless_counted(self, sentence: Markup, text: str, n: int) -> Markup:
        """A sentence that only gives the count `n`, unless the author's `text` has it."""
        return Markup() if str(n) in re.findall(r"\d+", text.replace(",", "")) else sentence

    def as_reason(self, reason: str) -> Markup:
        """An author's reason for exclusion, to follow a count."""
        kind = "people" if self._words.matches("people", self._names.units) else "things"
        key = "reason_as_clause" if self._words.matches("verb_first", reason) else "reason_aside"
        key = "reason_as_lack" if self._words.matches("lack", reason) else key
        return self._grammar.label(f"methods.{key}", reason=reason, who=self._words(f"relative.{kind}"))

    def the_variable(self, column: str) -> Markup:
        """A column by its label, or else by its name in quotes."""
        if self._names.has_label(column):
            return escape(self._names.variable(column))
        return self._grammar.label("methods.variable", name=self._names.column(column))

    def some_levels(self, values: list[str], column: str) -> Markup:
        """Some values of a column. Years need no quotes."""
        names = [self._names.level(column, value) for value in values]
        if not all(self._words.matches("years", name) for name in names):
            names = [self._grammar.label("quoted", text=name) for name in names]
        return self._grammar.series(names, most=6)

    def with_kind(self, model: str, kind: str) -> Markup:
        """A named model on first mention, and its kind unless the name says just that."""
        described = self._words(f"methods.kinds.{kind}")
        if self._names.a_model(model) == described:
            return escape(described)
        if set(spaced(self._words.without("no_kind", described)).split()) <= set(spaced(model).split()):
            return escape(self._grammar.the_model(model))
        name = self._grammar.the_model(model)
        if model not in self._view.steps.fitted:
            return self._grammar.label("methods.with_kind", model=name, kind=described)
        is_nameless = name == self._words("models.unnamed.the")
        return (
            escape(described) if is_nameless else self._grammar.label("methods.with_name", model=name, kind=described)
        )

    def n_is(self, count: int) -> Markup:
        """A count in brackets: "n = 20", or "n <11" for a bound."""
        printed = self._grammar.of_number(numbers.count)(count)
        return self._grammar.label("methods.n_bounded" if isinstance(count, Masked) else "methods.n_is", n=printed)

    def rule(self, term: Term) -> str:
        return self._names.formula(term)

    def meeting(self, term: Term) -> str:
        """What follows "the records" to say which of them a rule chose, in plain words if it is one comparison."""
        names, (sign, *sides) = self._names, term.tree
        is_denied = sign == "not" and sides[0][0] == "is"
        if sign == "is" or is_denied:
            column, value = (sides[0] if is_denied else term.tree)[1:3]
            category = self._words("quoted", text=capital(names.level(column, value)))
            return self._words(
                f"methods.meeting.{'not' if is_denied else 'is'}", column=names.variable(column), value=category
            )
        if sign in _BOUNDS and [side[0] for side in sides] == ["column", "number"] and not names.codes(sides[0][1]):
            column, number = sides[0][1], typed(sides[1][1])
            return self._words(
                f"methods.meeting.{_BOUNDS[sign]}", column=names.variable(column), value=names.with_unit(column, number)
            )
        return self._words("methods.meeting.rule", rule=self.rule(term))

    def weighted_sum(self, terms: Iterable[tuple[Term, float]], intercept: float) -> Markup:
        """The right-hand side of a published equation."""
        number = self._grammar.of_number(numbers.setting)
        pieces = [number(intercept)] if intercept else []
        for term, weight in terms:
            factor = escape(self.rule(term))
            coefficient = Markup("{} {}").format("−" if weight < 0 else "+", number(abs(weight)))
            product = Markup("{} × {}" if term.tree[0] in _UNBRACKETED else "{} × ({})")
            pieces.append(product.format(coefficient if pieces else number(weight), factor))
        return Markup(" ").join(pieces)

    def setting_name(self, name: str) -> Markup:
        """What an estimator's setting is called, or else its own name in quotes."""
        key = f"methods.settings.{name}"
        return self._grammar.label(key) if self._words.has(key) else self._grammar.label("quoted", text=name)

    def setting_value(self, value: Any) -> Markup:
        key = f"methods.setting_values.{value}"
        return self._grammar.label(key) if self._words.has(key) else self._grammar.of_number(numbers.setting)(value)


def filters(grammar: Grammar, view: View) -> dict[str, Callable[..., Any]]:
    own = _Filters(grammar, view)
    methods: list[Callable[..., Any]] = [own.the_outcome, own.with_kind, own.n_is, own.rule, own.weighted_sum]
    methods += [
        own.as_reason,
        own.meeting,
        own.end_point,
        own.the_variable,
        own.some_levels,
        own.unless_said,
        own.unless_on,
        own.unless_counted,
        own.setting_name,
        own.setting_value,
    ]
    return {method.__name__: method for method in methods}
