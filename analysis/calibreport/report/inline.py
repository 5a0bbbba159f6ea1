"""Results that the author quotes with `{{< meta result.… >}}`. Only those that the manuscript uses are written."""

from collections.abc import Iterator, Mapping
from typing import Any

from calibreport.core.errors import StudyError, suggest
from calibreport.reading.verdicts import Change
from calibreport.report import digits, numbers
from calibreport.report.markdown import escape
from calibreport.report.names import slug
from calibreport.report.project import RESULT_STYLE
from calibreport.report.view import View
from calibreport.results import NONE, Difference, Estimate, Parameter
from calibreport.results.index import Scope


def _fields(value: str, lower: str, upper: str, level: str) -> dict[str, str]:
    if lower == numbers.ABSENT:
        return {"estimate": value, "text": value}
    limits = f"{lower} to {upper}"
    return {"estimate": value, "lower": lower, "upper": upper, "ci": limits, "text": f"{value} ({level} CI {limits})"}


def _at(view: View, record: Estimate | Parameter) -> list[list[str]]:
    """What a key may say of the horizon. The primary one need not be named."""
    named = [[f"at {record.horizon:g}"]] if record.horizon else []
    return named + [[]] * (record.horizon == view.horizon)


def _path(view: View, record: Estimate, at: list[str]) -> str:
    path = ["difference" if isinstance(record, Difference) else "result", record.model, record.calibrator]
    if isinstance(record, Difference) and record.reference != (record.model, NONE):
        path.append(f"vs {record.reference_model}")
    path += [record.partition] if record.partition != view.partition else []
    path += filter(None, [record.subgroup, record.class_ and f"class {record.class_}"])
    return ".".join(map(slug, [*path, *at, record.measure]))


def _parameter_path(record: Parameter, at: list[str]) -> str:
    fold = f"repeat {record.repeat} fold {record.fold}" if record.repeat != 1 else f"fold {record.fold}"
    path = ["parameter", *record.arm, *([] if record.fold == "final" else [fold])]
    path += [f"class {record.class_}"] if record.class_ else []
    return ".".join(map(slug, [*path, *at, record.parameter]))


def key_of(view: View, record: Estimate | Parameter, field: str) -> str:
    """It names any horizon, so that it keeps its meaning when another becomes the primary one."""
    at = _at(view, record)[0]
    return f"{_parameter_path(record, at) if isinstance(record, Parameter) else _path(view, record, at)}.{field}"


def quotable(view: View) -> Iterator[tuple[str, str]]:
    for one in view.horizons or [view]:
        yield from _at_a_horizon(view, one)
    yield from _facts(view).items()


def _at_a_horizon(primary: View, view: View) -> Iterator[tuple[str, str]]:
    sets = [one.within for one in view.sets]
    between = (d for d in view.results.differences if d.model != d.reference_model)
    for record in [*view.results.estimates, *view.results.differences, *(one.reversed() for one in between)]:
        fields = _fields(primary.show.value(record), *primary.show.bounds(record), view.show.level)
        fields |= {"n": numbers.count(record.n)} | (
            {} if record.events is None else {"events": numbers.count(record.events)}
        )
        if isinstance(record, Difference):
            place = view.scoped(Scope(record.subgroup, horizon=view.scope.horizon)) if record.subgroup in sets else view
            fields["verdict"] = Change.judge(place, record).verdict
            fields |= {} if record.p_value is None else {"p_value": numbers.p_value(record.p_value)}
        for path in (_path(view, record, at) for at in _at(primary, record)):
            yield from ((f"{path}.{name}", text) for name, text in fields.items())
    for p in view.results.parameters:
        value, lower, upper = (numbers.fixed(x, digits.of_parameter(p)) for x in (p.value, p.lower, p.upper))
        fields = _fields(value, lower, upper, view.show.level)
        for path in (_parameter_path(p, at) for at in _at(primary, p)):
            yield from ((f"{path}.{name}", text) for name, text in fields.items())


def _facts(view: View) -> dict[str, str]:
    counts = {"analysed": view.data.n, "records": view.data.rows_read, "tested": view.tested.n}
    if (events := view.events(view.data)) is not None:
        counts |= {"events": events, "tested_events": view.tested.events or 0}
    facts = {f"count.{name}": numbers.count(number) for name, number in counts.items()}
    facts["setting.level"] = view.show.level
    return facts | ({} if events is None or view.rule else {"setting.threshold": numbers.exact_percent(view.threshold)})


def unambiguous(view: View) -> dict[str, str]:
    """The keys that have one value. Subgroups such as "< 65" and "≥ 65" can share a key, and an estimate can be absent."""
    found: dict[str, set[str]] = {}
    for key, value in quotable(view):
        found.setdefault(key, set()).add(value)
    return {key: value for key, (value, *others) in found.items() if not others and value != numbers.ABSENT}


def styled(value: str) -> str:
    """In Word a quoted result has a style of its own, by which `feedback` knows it."""
    return f'[{escape(value)}]{{custom-style="{RESULT_STYLE}"}}'


def quoted_results(view: View, used: list[str], in_parts: Mapping[str, str] | None = None) -> dict[str, Any]:
    """Nested metadata for the keys that the manuscript has `used`. `in_parts` has the values of `number` keys."""
    known = {**dict(quotable(view)), **(in_parts or {})} if used else {}
    nested: dict[str, Any] = {}
    for key in used:
        if key not in known:
            raise StudyError("report.qmd", f"there is no result {key!r} to quote", suggest(key, known))
        *path, last = key.split(".")
        value, place = styled(known[key]), nested
        for name in path:
            place = place.setdefault(name, {})
        place[last] = value
    return nested
