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
    """A name as part of a key, with its signs in words, since names can differ by nothing else.

    >>> [spelled(name) for name in ("age=<65", "age=≥65", "blood=A-", "change=-1", "Non-smoker", "1 - 5")]
    ['age_below_65', 'age_from_65', 'blood_a_minus', 'change_minus_1', 'non_smoker', '1_5']
    """
    for sign, word in _SIGNS.items():
        name = re.sub(sign, f" {word} ", name)
    return slug(name)


def _fields(view: View, value: str, lower: str, upper: str) -> dict[str, str]:
    if lower == numbers.ABSENT:
        return {"estimate": value, "text": value}
    limits = view.words.between(lower, upper)
    interval = view.words("interval", level=view.show.level, limits=limits).replace(numbers.NBSP, " ")
    text = view.words("bracketed", text=value, aside=interval)
    return {"estimate": value, "lower": lower, "upper": upper, "ci": limits, "text": text}


def _horizon_words(view: View, record: Estimate | Parameter) -> list[list[str]]:
    """Each way in which a key may give the horizon. The primary one need not be named."""
    ways = [[f"at {record.horizon:g}"]] if record.horizon else []
    if record.horizon == view.index.horizon:
        ways.append([])
    return ways


def _parameter_path(parameter: Parameter) -> list[str]:
    path = ["parameter", *parameter.arm]
    if parameter.fold != "final":
        fold = f"fold {parameter.fold}"
        path.append(fold if parameter.repeat == 1 else f"repeat {parameter.repeat} {fold}")
    return path


def _estimate_path(view: View, record: Estimate) -> list[str]:
    path = ["difference" if isinstance(record, Difference) else "result", record.model, record.calibrator]
    if isinstance(record, Difference) and record.reference != (record.model, NONE):
        path.append(f"vs {record.reference_model}")
    if record.partition != view.index.partition:
        path.append(record.partition)
    if record.subgroup:
        path.append(record.subgroup)
    return path


def _paths(view: View, record: Estimate | Parameter) -> list[str]:
    """Every way to name a record. The first is the fullest."""
    if isinstance(record, Parameter):
        start, quantity = _parameter_path(record), record.parameter
    else:
        start, quantity = _estimate_path(view, record), record.measure
    if record.class_:
        start.append(f"class {record.class_}")
    paths = [
        ".".join(map(spell, [*start, *horizon, quantity]))
        for horizon in _horizon_words(view, record)
        for spell in (spelled, slug)
    ]
    return list(dict.fromkeys(paths))


def key_of(view: View, record: Estimate | Parameter, field: str) -> str:
    """A field's key. It names any horizon and sign, so that it keeps its meaning when the study gains others."""
    return f"{_paths(view, record)[0]}.{field}"


def quotable(view: View) -> Iterator[tuple[str, str]]:
    """Every key with its value as printed. Names that are spelt alike give one key twice."""
    for at_horizon in view.horizons or [view]:
        for record, fields in _printed_records(view, at_horizon):
            for path in _paths(view, record):
                yield from ((f"{path}.{name}", text) for name, text in fields.items())
    yield from _facts(view).items()


def _printed_records(primary: View, view: View) -> Iterator[tuple[Estimate | Parameter, dict[str, str]]]:
    """Each record at the horizon of `view` with its fields, to the digits that `primary` uses."""
    index, show = view.index, primary.show
    sets = {sample.within: sample for sample in index.sets}
    differences = index.results.differences
    other_way_round = [record.reversed() for record in differences if record.model != record.reference_model]
    for record in [*index.results.estimates, *differences, *other_way_round]:
        fields = _fields(primary, show.value(record), *show.bounds(record))
        value, lower, upper = show.rounded(record)
        fields["rounded"] = value
        if "ci" in fields:
            fields["rounded_ci"] = view.words.between(lower, upper)
        fields["n"] = numbers.count(record.n)
        if record.events is not None:
            fields["events"] = numbers.count(record.events)
        if isinstance(record, Difference):
            fields["verdict"] = Change.judge(sets.get(record.subgroup, index), record).verdict
            if record.p_value is not None:
                fields["p_value"] = numbers.p_value(record.p_value)
        yield record, fields
    for parameter in index.results.parameters:
        decimals = digits.of_parameter(parameter)
        value, lower, upper = (numbers.fixed(x, decimals) for x in (parameter.value, parameter.lower, parameter.upper))
        yield parameter, _fields(primary, value, lower, upper)


def _facts(view: View) -> dict[str, str]:
    """The `count` and `setting` keys."""
    data, tested = view.steps.data, view.evaluation.tested
    events = view.evaluation.events(data)
    counts = {"analysed": data.n, "records": data.rows_read, "tested": tested.n}
    if events is not None:
        counts |= {"events": events, "tested_events": tested.events or 0}
    facts = {f"count.{name}": numbers.count(number) for name, number in counts.items()}
    facts["setting.level"] = view.show.level
    if events is not None and not view.steps.measures.rule:
        facts["setting.threshold"] = numbers.exact_percent(view.steps.measures.threshold)
    return facts


def _values_by_key(view: View) -> dict[str, set[str]]:
    values: dict[str, set[str]] = {}
    for key, value in quotable(view):
        values.setdefault(key, set()).add(value)
    return values


def unambiguous(view: View) -> dict[str, str]:
    """The keys that have one value. Names can share a key, and an estimate can be absent."""
    keyed = _values_by_key(view).items()
    return {key: value for key, (value, *others) in keyed if not others and value != numbers.ABSENT}


def styled(value: str) -> str:
    """A quoted result as Markdown. In Word it has a style of its own, by which `feedback` knows it."""
    return f'[{escape(value)}]{{custom-style="{RESULT_STYLE}"}}'


def quoted_results(view: View, used: list[str], in_parts: Mapping[str, str] | None = None) -> dict[str, Any]:
    """Nested metadata for the keys that the manuscript has `used`. `in_parts` has the values of `number` keys."""
    if not used:
        return {}
    known = _values_by_key(view) | {key: {value} for key, value in (in_parts or {}).items()}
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
