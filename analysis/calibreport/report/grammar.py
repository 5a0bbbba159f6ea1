"""The filters and nouns that a sentence's macro has. They give Markdown, and every number passes through `number`."""

import functools
import math
from collections.abc import Callable, Iterable, Sized
from fractions import Fraction
from types import SimpleNamespace
from typing import Any

from markupsafe import Markup

from calibreport.report import numbers
from calibreport.report.digits import of_ratio_and_limits
from calibreport.report.inline import key_of
from calibreport.report.markdown import escape
from calibreport.report.names import capital
from calibreport.report.topic import Topic
from calibreport.report.view import View
from calibreport.results import Estimate
from calibreport.results.modelling import OddsRatio, Value
from calibreport.statements.base import Interval, See

Quoted = Estimate | Interval


def _tex(value: float, signed: bool = False) -> str:
    """A coefficient inside an equation, to four significant digits, so that it can be used as printed."""
    decimals = min(max(3 - math.floor(math.log10(abs(value) or 1)), 0), 6)
    return f"{value:{'+' if signed else ''}z.{decimals}f}"


def _significant(value: float, digits: int = 3) -> str:
    return numbers.setting(float(f"{value:.{digits}g}"))


def _near_percent(share: float) -> str:
    """A percentage whose distance from 0 or 100 has two significant digits.

    >>> _near_percent(1 / 90), _near_percent(0.9995)
    ('1.1%', '99.95%')
    """
    distance = float(f"{round(min(share, 1 - share), 15):.2g}")
    return numbers.exact_percent(distance if share < 0.5 else 1 - distance)


class Grammar:
    def __init__(
        self,
        view: View,
        printed: Callable[[Any], Markup],
        number: Callable[[str, str], Markup],
        shown: Callable[[See], list[Markup]],
    ) -> None:
        """`printed` words any argument, `number` takes a printed number and its key, and `shown` gives references."""
        self._view, self._words, self._names = view, view.words, view.names
        self.printed, self.number, self._shown = printed, number, shown
        self.spelled_out: set[str] | None = None
        """The measures that have been named in full, in a part that must explain its own abbreviations."""
        self.begin_paragraph()

    def begin_paragraph(self) -> None:
        self._level_said, self.topic = False, Topic()

    def the_model(self, model: str) -> str:
        self.topic.name(model)
        return self._names.the_model(model)

    def a_model(self, model: str) -> str:
        self.topic.name(model)
        return self._names.a_model(model)

    def label(self, key: str, **values: Any) -> Markup:
        """A label of the language, which is Markdown here, with its values escaped."""
        values = {**self._names.of_centres, **self._names.of_risks, **values}
        return Markup(self._words(key, **{name: self.printed(value) for name, value in values.items()}))

    def of_number(self, form: Callable[..., str]) -> Callable[..., Markup]:
        def numbered(value: Any, *arguments: Any, **options: Any) -> Markup:
            return self.number(form(value, *arguments, **options), getattr(value, "inline_key", ""))

        return numbered

    def series(self, items: Iterable[Any], style: str = "standard", most: int | None = None) -> Markup:
        """A list in a sentence. Beyond the `most` that it names, it counts the others."""
        items = list(items)
        if most is not None and len(items) > most + 1:
            texts = [*map(self.printed, items[:most])]
            texts.append(self.label("others", n=self.number(self._words.number(len(items) - most), "")))
        else:
            texts = [*map(self.printed, items)]
        return Markup(self._words.series(texts, style))

    def variable_list(self, columns: Iterable[str], most: int | None = None) -> Markup:
        return self.noun_list(list(map(self._names.variable, columns)), most)

    def noun_list(self, names: list[str], most: int | None = None) -> Markup:
        """A comma parts the last entry too, if a name holds a conjunction of its own."""
        is_whole = most is None or len(names) <= most + 1
        if len(names) < 3 or not is_whole or not any(self._words.matches("conjunction", name) for name in names):
            return self.series(names, most=most)
        return self.long_series(names)

    def long_series(self, items: Iterable[Any]) -> Markup:
        """A list with a comma before its last entry too."""
        *first, last = map(self.printed, items)
        if not first:
            return last
        joined = functools.reduce(lambda text, name: self.label("comma", first=text, second=name), first)
        return self.label("last_of_long", first=joined, second=last)

    def clauses(self, items: Iterable[Any]) -> Markup:
        """A list whose entries have commas of their own."""
        first, *rest = map(self.printed, items)
        for text in rest:
            first = self.label("semicolon", first=first, second=text)
        return first

    def refer(self, see: See) -> Markup:
        """References outside brackets."""
        return self.series(self._shown(see))

    def see(self, see: See) -> Markup:
        """References in brackets, with the space before them; or nothing."""
        return self.label("reference", labels=self.refer(see)) if self._shown(see) else Markup()

    def also(self, see: See | None) -> Markup:
        """References that end a bracket which holds more; or nothing."""
        return self.label("semicolon", first="", second=self.refer(see)) if see and self._shown(see) else Markup()

    def noun(self, number: float | Sized, one: str, other: str = "") -> Markup:
        """The form of a word that a number, or the length of a list, takes."""
        is_one = self._words.is_one(len(number) if isinstance(number, Sized) else number)
        return Markup(one if is_one else other or f"{one}s")

    def verb(self, model: str | list[str], one: str, other: str) -> Markup:
        """The form of a word that the name of a model, or those of several, take."""
        models = [model] if isinstance(model, str) else model
        return Markup(other if len(models) > 1 or self._names.is_plural(models[0]) else one)

    def counted(self, number: int, one: str, other: str = "") -> Markup:
        return self.label("counted", n=self.of_number(numbers.count)(number), noun=self.noun(number, one, other))

    def people(self, number: int) -> Markup:
        return self.counted(number, escape(self._names.unit), escape(self._names.units))

    def events(self, number: float) -> Markup:
        """So many deaths, or else events."""
        key = "outcome.deaths" if self._names.counts_deaths else "outcome.events"
        whole = round(number) if isinstance(number, float) else number
        return self.counted(whole, self._words(f"{key}.one"), self._words(f"{key}.other"))

    def words(self, number: int, first: bool = False) -> Markup:
        """A small number in words. The `first` of a sentence has a capital."""
        text = self._words.number(number)
        return self.number(capital(text) if first else text, getattr(number, "inline_key", ""))

    def p(self, value: float) -> Markup:
        """What follows the letter P."""
        if value < 0.001:
            return self.number(self._words("p_below", p="0.001"), "")
        if value > 0.99:
            return self.number(self._words("p_above", p="0.99"), "")
        return self.number(self._words("p_is", p=numbers.p_value(value)), "")

    def time(self, value: float, digits: int | None = None) -> Markup:
        """With `digits`, a measured time, which gets no more than one decimal."""
        text = numbers.setting(value)
        if digits:
            text = _significant(value, digits - 1) if value < 10 else _significant(value, digits)
        return self.label("quantity", number=self.number(text, ""), unit=self._names.time_unit(value))

    def time_list(self, values: Iterable[float], most: int | None = None) -> Markup:
        """Several times, which share their unit."""
        *first, last = values
        if most is not None and len(first) > most:
            return self.series(map(self.time, [*first, last]), most=most)
        return self.series([*(self.number(numbers.setting(value), "") for value in first), self.time(last)])

    def within(self, what: str, horizon: float | None) -> Markup:
        """An outcome by a horizon. That stands in brackets where it might be read as part of the outcome's name."""
        if not horizon:
            return escape(what)
        key = "within_aside" if self._words.matches("ends_in_clause", what) else "within"
        key = "by_age" if self._names.is_by_age else key
        return self.label(f"findings.{key}", what=what, time=self.time(horizon))

    def amount(self, value: Value | None, column: str, digits: int | None = None, unit: bool = True) -> Markup:
        """A predictor's category, or its number with the unit."""
        if not isinstance(value, int | float) or self._names.codes(column):
            return escape(self._names.value(column, value))
        text = self._names.value(column, value) if digits is None else numbers.fixed(value, digits)
        text = self._names.as_year(column, text)
        return self.number(self._names.with_unit(column, text) if unit else text, "")

    def contrast(self, ratio: OddsRatio) -> Markup:
        text = self._names.contrast(ratio)
        return self.number(text, "") if isinstance(ratio.to, float) else escape(text)

    def measure(self, measure: str | Estimate, form: str = "name") -> Markup:
        """A measure's name, by itself or in the `form` "a"."""
        name, of_class = (measure, False) if isinstance(measure, str) else (measure.measure, bool(measure.class_))
        if self.spelled_out is not None and name not in self.spelled_out:
            self.spelled_out.add(name)
            form = f"{form}_in_full"
        text = self._view.show.name(name, form, of_class)
        if (threshold := self._view.show.stated_threshold(name)) is None:
            return escape(text)
        stated = self.number(numbers.exact_percent(threshold), "setting.threshold")
        return self.label("at_threshold", measure=text, threshold=stated)

    def _texts(self, quoted: Quoted, precise: bool) -> tuple[tuple[str, str], tuple[str, str] | None]:
        """The estimate and its limits as printed, each with its key."""
        if isinstance(quoted, Interval):
            form = numbers.percent if quoted.percent else numbers.fixed
            places = of_ratio_and_limits(*quoted[:3]) if quoted.digits is None else [quoted.digits] * 3
            pairs = zip(quoted[:3], places, strict=True)
            value, lower, upper = (numbers.ABSENT if x is None else form(x, digits) for x, digits in pairs)
            keys, given = ("", ""), None not in quoted[:3]
        else:
            show = self._view.show
            self.topic.quote(quoted.calibrator)
            value, lower, upper = exact = show.value(quoted), *show.bounds(quoted)
            if not precise or show.is_share(quoted):
                value, lower, upper = show.rounded(quoted)
            fields = ("estimate", "ci") if (value, lower, upper) == exact else ("rounded", "rounded_ci")
            keys = key_of(self._view, quoted, fields[0]), key_of(self._view, quoted, fields[1])
            given = None not in (quoted.estimate, quoted.lower, quoted.upper) and quoted.interval != "exact"
        return (value, keys[0]), (self._words.between(lower, upper), keys[1]) if given else None

    def estimate(self, quoted: Quoted, precise: bool = False) -> Markup:
        """The estimate alone. A `precise` one has the digits of the tables."""
        return self.number(*self._texts(quoted, precise)[0])

    def bare_estimate(self, record: Estimate) -> Markup:
        """A precise estimate, without the percentage points that its sentence names elsewhere."""
        if record.estimate is None or not self._view.show.is_in_points(record):
            return self.estimate(record, precise=True)
        self.topic.quote(record.calibrator)
        return self.number(self._view.show.in_points(record)[0], "")

    def bare_aside(self, record: Estimate) -> Markup:
        """The same with its interval, inside brackets."""
        value, limits = self.bare_estimate(record), self.limits(record)
        return self.label("comma", first=value, second=limits) if limits else value

    def limits(self, quoted: Quoted, precise: bool = False) -> Markup:
        """The interval, or nothing. Its level is said once in a paragraph."""
        if not (limits := self._texts(quoted, precise)[1]):
            return Markup()
        said, self._level_said = self._level_said, True
        if said:
            return self.number(*limits)
        level = self.number(self._view.show.level, "setting.level")
        return self.label("interval", level=level, limits=self.number(*limits))

    def bare_limits(self, interval: Interval) -> Markup:
        """An interval of another kind, which the sentence names itself."""
        return self.number(*self._texts(interval, True)[1] or ("", ""))

    def quote(self, quoted: Quoted, see: See | None = None, precise: bool = False) -> Markup:
        """An estimate in running text: "0.83 (95% CI 0.80 to 0.85; Table 3)"."""
        value, limits = self.estimate(quoted, precise), self.limits(quoted, precise)
        if not limits:
            return value + self.see(see or See())
        return self.label("bracketed", text=value, aside=limits + self.also(see))

    def aside(self, quoted: Quoted, precise: bool = False) -> Markup:
        """An estimate inside brackets: "0.83, 95% CI 0.80 to 0.85"."""
        value, limits = self.estimate(quoted, precise), self.limits(quoted, precise)
        return self.label("comma", first=value, second=limits) if limits else value

    def is_phrase(self, text: str) -> bool:
        """Whether an author's text has neither a full stop nor a main verb."""
        is_open = bool(text) and text[0].isascii() and not text.endswith((".", "?", "!"))
        return is_open and not self._words.matches("a_sentence", self._words.without("no_main_verb", text))

    def sentence(self, text: str, opening: str = "") -> Markup:
        """An author's text, with the full stop that it may lack. What is plainly a phrase follows `opening`."""
        text = text.strip()
        words, is_ended = self._words, text.endswith((".", "?", "!", "。"))
        if opening and self.is_phrase(text):
            is_common = words.matches("common_opening", text)
            text = f"{opening} {text[0].lower() + text[1:] if is_common else self._names.in_sentence(text)}"
        return escape(text if is_ended else text + words("full_stop"))

    def _each(self, form: Callable[[Any], Any]) -> Callable[..., Markup]:
        return lambda items, *arguments, **options: self.series(map(form, items), *arguments, **options)

    @property
    def nouns(self) -> dict[str, Any]:
        """What every sentence may name without being told."""
        names = self._names
        outcome = SimpleNamespace(noun=names.predicted, verb=names.verb, title=names.outcome, **names.of_risks)
        level = lambda: self.number(self._view.show.level, "setting.level")  # noqa: E731
        kind = "people" if self._words.matches("people", names.units) else "things"
        those = self._words(f"those.{kind}", units=names.units)
        nouns = {"who": self._words(f"relative.{kind}"), "those": those, "unit": names.unit, "units": names.units}
        nouns |= {"met": self._words(f"met.{kind}"), "died": self._words(f"ended_by_death.{kind}")}
        nouns |= {"valence": names.valence, "treating": self._words(f"acting.{names.valence}")}
        nouns["follow_up"] = self._words(f"findings.follow_up.{'age' if names.is_by_age else 'time'}")
        return {**nouns, **names.of_centres, "outcome": outcome, "level": level}

    @property
    def filters(self) -> dict[str, Callable[..., Any]]:
        names, show = self._names, self._view.show
        of_numbers: dict[str, Callable[..., str]] = {
            **{form.__name__: form for form in (numbers.count, numbers.fixed, numbers.percent, numbers.exact_percent)},
            "setting": numbers.setting,
            "near_percent": _near_percent,
            "significant": _significant,
            "span": self._words.span,
            "on_scale": show.number,
            "points": lambda share: numbers.fixed(100 * share, 1),
            "fraction": lambda value: str(Fraction(value).limit_denominator(100)),
            "version": str,
        }
        of_names: dict[str, Callable[..., Any]] = {
            "the_model": self.the_model,
            "a_model": self.a_model,
            "predictions": names.predictions_of,
            "method": names.method,
            "variable": names.variable,
            "the_class": names.the_class,
            "measure": self.measure,
            "time": self.time,
            "quoted": lambda text: self.label("quoted", text=text),
        }
        own: list[Callable[..., Markup]] = [self.series, self.clauses, self.refer, self.also, self.noun, self.verb]
        own += [self.counted, self.people, self.events, self.words, self.p, self.amount, self.contrast, self.sentence]
        own += [
            self.estimate,
            self.bare_estimate,
            self.bare_aside,
            self.limits,
            self.bare_limits,
            self.quote,
            self.aside,
            self.variable_list,
            self.long_series,
            self.time_list,
        ]
        return {
            **{name: self.of_number(form) for name, form in of_numbers.items()},
            **of_names,
            **{f"{name}_list": self._each(form) for name, form in of_names.items()},
            **{method.__name__: method for method in own},
            "tex": lambda value, signed=False: Markup(_tex(value, signed)),
            "model_title": names.model,
            "method_title": names.calibrator,
            "column": names.column,
            "level": lambda value, column: names.level(column, value),
            "outcome_value": names.outcome_value,
            "outcome_values": names.outcome_values,
            "the_sample": names.the_sample,
            "dated_sample": names.dated_sample,
            "word": lambda code, section: self.label(f"{section}.{code}"),
            "capital": lambda name: Markup(capital(self.printed(name))),
        }
