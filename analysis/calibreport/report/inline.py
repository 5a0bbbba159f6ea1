"""Results that the author quotes with `{{< meta result.… >}}`. Only those that the manuscript uses are written."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from calibreport.core.errors import StudyError, suggest
from calibreport.reading.verdicts import Change
from calibreport.report import digits, numbers
from calibreport.report.markdown import escape
from calibreport.report.project import RESULT_STYLE
from calibreport.report.view import View
from calibreport.results import NONE, Difference, Estimate, Parameter

_SIGNS = {
    "≤|<=": "up to",
    "≥|>=": "from",
    "<": "below",
    ">": "above",
    r"\+": "plus",
    r"(?<![\w ])[-−]|(?<= )[-−](?! )|[-−](?![\w ])": "minus",
}


def slug(name: str) -> str:
    return re.sub(r"[\W_]+", "_", name.casefold()).strip("_")


@lru_cache(maxsize=4096)
def spelled(name: str) -> str:
    """With its signs in words, since names can differ by nothing else.

    >>> [spelled(name) for name in ("age=<65", "age=≥65", "blood=A-", "change=-1", "Non-smoker", "1 - 5")]
    ['age_below_65', 'age_from_65', 'blood_a_minus', 'change_minus_1', 'non_smoker', '1_5']
    """
    for sign, word in _SIGNS.items():
        name = re.sub(sign, f" {word} ", name)
    return slug(name)


def _fields(value: str, lower: str, upper: str, level: str) -> dict[str, str]:
    if lower == numbers.ABSENT:
        return {"estimate": value, "text": value}
    limits = f"{lower} to {upper}"
    return {"estimate": value, "lower": lower, "upper": upper, "ci": limits, "text": f"{value} ({level} CI {limits})"}


def _at(view: View, record: Estimate | Parameter) -> list[list[str]]:
    """What a key may say of the horizon. The primary one need not be named."""
    named = [[f"at {record.horizon:g}"]] if record.horizon else []
    return named + [[]] * (record.horizon == view.index.horizon)


def _names(view: View, record: Estimate | Parameter, at: list[str]) -> list[str]:
    if isinstance(record, Parameter):
        fold = f"repeat {record.repeat} fold {record.fold}" if record.repeat != 1 else f"fold {record.fold}"
        path = ["parameter", *record.arm, *([] if record.fold == "final" else [fold])]
        path += [f"class {record.class_}"] if record.class_ else []
        return [*path, *at, record.parameter]
    path = ["difference" if isinstance(record, Difference) else "result", record.model, record.calibrator]
    if isinstance(record, Difference) and record.reference != (record.model, NONE):
        path.append(f"vs {record.reference_model}")
    path += [record.partition] if record.partition != view.index.partition else []
    path += filter(None, [record.subgroup, record.class_ and f"class {record.class_}"])
    return [*path, *at, record.measure]


def _paths(view: View, record: Estimate | Parameter) -> list[str]:
    """Every way to name a record. The first is the fullest."""
    spellings = (map(spell, _names(view, record, at)) for at in _at(view, record) for spell in (spelled, slug))
    return list(dict.fromkeys(map(".".join, spellings)))


def key_of(view: View, record: Estimate | Parameter, field: str) -> str:
    """It names any horizon and sign, so that it keeps its meaning when the study gains others."""
    return f"{_paths(view, record)[0]}.{field}"


def quotable(view: View) -> Iterator[tuple[str, str]]:
    for one in view.horizons or [view]:
        yield from _at_a_horizon(view, one)
    yield from _facts(view).items()


def _at_a_horizon(primary: View, view: View) -> Iterator[tuple[str, str]]:
    sets = [one.index.within for one in view.sets]
    between = (d for d in view.index.results.differences if d.model != d.reference_model)
    for record in [
        *view.index.results.estimates,
        *view.index.results.differences,
        *(one.reversed() for one in between),
    ]:
        fields = _fields(primary.show.value(record), *primary.show.bounds(record), view.show.level)
        fields |= {"n": numbers.count(record.n)} | (
            {} if record.events is None else {"events": numbers.count(record.events)}
        )
        if isinstance(record, Difference):
            place = view.index.in_set(record.subgroup) if record.subgroup in sets else view.index
            fields["verdict"] = Change.judge(place, record).verdict
            fields |= {} if record.p_value is None else {"p_value": numbers.p_value(record.p_value)}
        for path in _paths(primary, record):
            yield from ((f"{path}.{name}", text) for name, text in fields.items())
    for p in view.index.results.parameters:
        value, lower, upper = (numbers.fixed(x, digits.of_parameter(p)) for x in (p.value, p.lower, p.upper))
        fields = _fields(value, lower, upper, view.show.level)
        for path in _paths(primary, p):
            yield from ((f"{path}.{name}", text) for name, text in fields.items())


def _facts(view: View) -> dict[str, str]:
    counts = {"analysed": view.steps.data.n, "records": view.steps.data.rows_read, "tested": view.evaluation.tested.n}
    if (events := view.evaluation.events(view.steps.data)) is not None:
        counts |= {"events": events, "tested_events": view.evaluation.tested.events or 0}
    facts = {f"count.{name}": numbers.count(number) for name, number in counts.items()}
    facts["setting.level"] = view.show.level
    return facts | (
        {}
        if events is None or view.steps.measures.rule
        else {"setting.threshold": numbers.exact_percent(view.steps.measures.threshold)}
    )


def _values_by_key(view: View) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for key, value in quotable(view):
        found.setdefault(key, set()).add(value)
    return found


def unambiguous(view: View) -> dict[str, str]:
    """The keys that have one value. Names can share a key, and an estimate can be absent."""
    found = _values_by_key(view).items()
    return {key: value for key, (value, *others) in found if not others and value != numbers.ABSENT}


def styled(value: str) -> str:
    """In Word a quoted result has a style of its own, by which `feedback` knows it."""
    return f'[{escape(value)}]{{custom-style="{RESULT_STYLE}"}}'


def quoted_results(view: View, used: list[str], in_parts: Mapping[str, str] | None = None) -> dict[str, Any]:
    """Nested metadata for the keys that the manuscript has `used`. `in_parts` has the values of `number` keys."""
    known = _values_by_key(view) | {key: {value} for key, value in (in_parts or {}).items()} if used else {}
    nested: dict[str, Any] = {}
    for key in used:
        if key not in known:
            raise StudyError("report.qmd", f"there is no result {key!r} to quote", suggest(key, known))
        value, *others = known[key]
        if others:
            hint = "Spell the sign, as in age_below_65, age_from_65 or a_minus, or give the two other names."
            raise StudyError("report.qmd", f"{key!r} could mean either of two results", hint)
        *path, last = key.split(".")
        place = nested
        for name in path:
            place = place.setdefault(name, {})
        place[last] = styled(value)
    return nested
