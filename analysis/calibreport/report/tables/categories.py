"""What tables and figures call a column's values: the answers behind 0 and 1, centres and subgroups."""

import re
from collections.abc import Sequence

from calibreport.core.text import tidy
from calibreport.report.names import capital
from calibreport.report.view import View
from calibreport.results.index import Level
from calibreport.results.modelling import Value
from calibreport.statements.cohort import category

_RANGE = re.compile(
    r"(?i)(?:(?P<below><=?|≤|under|below|up to|(?:less|fewer) than)|(?P<above>>=?|≥|over|above|more than))? *"
    r"(?P<number>\d+(?:\.\d+)?) *(?:\+|(?:[-–]|to) *<?\d+(?:\.\d+)?|(?:or|and) [a-z]+)?(?: ?[a-z%/]+)?"
)


def is_yes_or_no(view: View, column: str) -> bool:
    """Whether a column holds only 0 and 1, with no names for them. Those of sex are codes, and no answers."""
    names, intake = view.names, view.index.results.intake
    keeps_codes = view.words.labels["tables.keeps_codes"]
    is_coded = any(re.fullmatch(keeps_codes, name) for name in (column, names.column(column)))
    if names.codes(column) or (is_coded and not view.words.matches("one_sex", names.column(column))):
        return False
    values = [set(one.levels) for one in view.steps.characteristics.variables if one.name == column]
    read = (*intake.predictors, *intake.inputs) if intake else ()
    values += [{*one.levels, *map(tidy, one.codes)} for one in read if one.name == column]
    return {"0", "1"} in values


def level_name(view: View, column: str, value: str) -> str:
    """A category's name. A sex or an answer that the data abbreviate, and the study does not name, is spelled out."""
    name = view.names.level(column, value)
    if name != value or value.casefold() not in ("m", "f", "y", "n", "true", "false"):
        return name
    kind = category(view, column, value).kind
    if kind in ("male", "female"):
        return view.words(f"tables.sexes.{kind}")
    return view.words(f"tables.answers.{int(kind == 'with')}") if kind in ("with", "without") else name


def category_name(view: View, column: str, value: Value | None) -> str:
    """A column's category or number, in which 0 and 1 may be no and yes."""
    if value is not None and tidy(value) in ("0", "1") and is_yes_or_no(view, column):
        return view.words(f"tables.answers.{tidy(value)}")
    return level_name(view, column, value) if isinstance(value, str) else view.names.value(column, value)


def centre_name(view: View, value: str) -> str:
    """A centre as the text names it. A code is no name by itself."""
    name = view.names.level(view.steps.design.column, value)
    return capital(
        view.words("findings.centre", name=name.upper(), **view.names.of_centres)
        if view.words.matches("mere_code", name)
        else name
    )


def level_title(view: View, level: Level) -> str:
    """A centre's name, or a subgroup's with its column, such as "Sex: female"."""
    column, value = level
    if view.steps.design.centres and column == view.steps.design.column:
        return centre_name(view, value)
    return view.words("pair", first=capital(view.names.column(column)), second=category_name(view, column, value))


def class_place(view: View, name: str) -> int:
    """A key that sorts the outcome's classes as the study listed them."""
    return view.names.place(view.steps.data.outcome, name)


def ordered_classes(view: View) -> list[str]:
    return sorted(view.index.classes, key=lambda name: class_place(view, name))


def range_places(levels: Sequence[str | None]) -> dict[str | None, tuple[float, int]]:
    """Keys that sort ranges of numbers. There are none unless every category is such a range.

    >>> places = range_places(["20-50", "<=20", ">50"])
    >>> sorted(places, key=places.__getitem__)
    ['<=20', '20-50', '>50']
    >>> places = range_places(["8 to 10", "7", "6 or less"])
    >>> sorted(places, key=places.__getitem__)
    ['6 or less', '7', '8 to 10']
    """
    places: dict[str | None, tuple[float, int]] = {}
    for level in levels:
        if not (match := _RANGE.fullmatch(level or "")):
            return {}
        places[level] = float(match["number"]), -1 if match["below"] else 1 if match["above"] else 0
    return places
