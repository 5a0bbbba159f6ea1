"""The headings that several tables and figures share."""

import functools
from collections.abc import Iterable

from calibreport.report.names import capital
from calibreport.report.numbers import NBSP, count, sample_size
from calibreport.report.view import View
from calibreport.results import Estimate

IN_PERCENT = ("sensitivity", "specificity", "ppv", "npv", "accuracy", "error_rate", "observed_risk")
"""The measures that tables give as percentages, and their differences as percentage points."""
_LONGEST_OUTCOME = 32
"""The characters of an outcome's name that fit in a figure."""


def listed(view: View, texts: Iterable[str], joint: str = "comma") -> str:
    """Some texts with a "comma" or "semicolon" between them, and no conjunction."""
    return functools.reduce(lambda first, second: view.words(joint, first=first, second=second), texts)


def with_level(view: View, title: str, has_intervals: bool | None = None) -> str:
    """A column's title with the level of its intervals. By default it has them if the study's estimates do."""
    if has_intervals is None:
        has_intervals = bool(view.show.ci)
    return view.words("tables.with_level", title=title, level=view.show.level) if has_intervals else title


def over(view: View, title: str, records: Iterable[Estimate | None]) -> str:
    """The title of a column of `records`, with the level only if one of them has an interval."""
    return with_level(view, title, any(one and one.lower is not None and one.interval != "exact" for one in records))


def of_measure(view: View, measure: str, name: str = "") -> str:
    """The title of a measure's row or column, with its unit. `name` replaces the measure's own."""
    title = capital(name) or view.show.title(measure)
    return view.words("tables.in_percent", measure=title) if measure in IN_PERCENT else title


def of_difference(view: View, measure: str) -> str:
    return of_measure(view, measure, view.words("tables.performance.difference_in", measure=view.show.label(measure)))


def with_size(view: View, title: str, n: int) -> str:
    return view.words("bracketed", text=title, aside=sample_size(count(n)).replace(" ", NBSP))


def of_models(view: View) -> str:
    """The title of a column that names the models, among which may be people."""
    return view.words("tables.prediction" if view.manuscript.humans else "tables.model")


def of_selection(view: View) -> str:
    """The title of a column that counts how often a predictor was selected."""
    fits = "bootstrap" if view.index.corrected else "folds" if view.evaluation.refitted else "once"
    return view.words(f"tables.selection.kept.{fits}")


def of_events(view: View) -> str:
    """The title of a count of events."""
    return view.words("tables.events.deaths" if view.names.counts_deaths else "tables.events.events")


def counted_events(view: View, printed: str, number: int) -> str:
    """So many deaths, or else events. `number` decides the form of the noun."""
    noun = view.words.plural("outcome.deaths" if view.names.counts_deaths else "outcome.events", number)
    return view.words("counted", n=printed, noun=noun)


def of_outcomes(view: View, in_figure: bool = False) -> tuple[str, str]:
    """What to call those without and with the event: by the outcome's label, or by telling names of its values."""
    words, names = view.words, view.names
    if names.counts_deaths:
        kind = "death_or_competing" if view.steps.follow_up and view.steps.follow_up.competes else "death"
        return words(f"tables.sides.{kind}.without"), words(f"tables.sides.{kind}.with")
    column = view.steps.data.outcome
    by_label = (view.manuscript.outcome_label or names.has_label(column)) and not names.codes(column)
    without, with_ = map(names.outcome_value, view.index.classes)
    is_mere_answer = words.matches("mere_answer", with_) or words.matches("event_free", without)
    if not view.index.horizon and not by_label and not is_mere_answer and not any(view.steps.merged_labels):
        return capital(without), capital(with_)
    outcome, verb = names.predicted, names.verb
    if words.matches("short_noun", outcome):
        return words("tables.sides.other.without", outcome=outcome), words("tables.sides.other.with", outcome=outcome)
    if in_figure and len(verb) > _LONGEST_OUTCOME:
        return words("tables.sides.short.without"), words("tables.sides.short.with")
    state = words.matches("state", verb)
    return words("tables.sides.others"), capital(state[1] if state else verb)


def of_part(view: View, external: bool) -> str:
    """The labels or period of the development or the external part of a divided table, if it has any."""
    division = view.steps.division
    if not division:
        return ""
    if division.periods:
        return view.names.period(division.periods[external])
    return view.words.series(division.external if external else division.development)
