"""Results that the author quotes with `{{< meta result.… >}}`. Only those that the manuscript uses are written."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from calibreport.core.errors import StudyError, suggest
from calibreport.reading.verdicts import Change
from calibreport.report import digits, numbers
from calibreport.report.markdown import escape
from calibreport.report.names import slug
from calibreport.report.outline import QUOTED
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
        fold = [] if p.fold == "final" else [f"repeat {p.repeat} fold {p.fold}" if p.repeat != 1 else f"fold {p.fold}"]
        start = ["parameter", *p.arm, *fold, *[f"class {p.class_}"] * bool(p.class_)]
        fields = _fields(value, lower, upper, view.show.level)
        for path in (".".join(map(slug, [*start, *at, p.parameter])) for at in _at(primary, p)):
            yield from ((f"{path}.{name}", text) for name, text in fields.items())


def _facts(view: View) -> dict[str, str]:
    counts = {"analysed": view.data.n, "records": view.data.rows_read, "tested": view.tested.n}
    if (events := view.events(view.data)) is not None:
        counts |= {"events": events, "tested_events": view.tested.events or 0}
    facts = {f"count.{name}": numbers.count(number) for name, number in counts.items()}
    return facts | ({} if events is None or view.rule else {"setting.threshold": numbers.exact_percent(view.threshold)})


def marked_key(view: View, record: Estimate, field: str) -> str:
    """For `Printer.keys`. The marks are private characters, which pass through the templates untouched."""
    return f"\ue000{_path(view, record, _at(view, record)[0])}.{field}\ue001"


def with_keys(view: View, text: str) -> str:
    """Generated Markdown with an inline key for each `marked_key`, and for the counts, parameters and threshold."""
    for p in (p for p in view.results.parameters if p.fold == "final" and p.lower is not None and not p.class_):
        value, lower, upper = (numbers.fixed(x, digits.of_parameter(p)) for x in (p.value, p.lower, p.upper))
        quoted = f"{escape(value)} ({escape(view.show.level)} CI {escape(lower)} to {escape(upper)})"
        text = text.replace(quoted, f"\ue000{'.'.join(map(slug, ['parameter', *p.arm, p.parameter]))}.text\ue001")
    people = f"(?= {re.escape(str(escape(view.units)))}"
    around = {
        "count.records": ("", "(?= records)"),
        "count.analysed": ("", f"{people})"),
        "count.tested": ("", f"{people})"),
        "count.events": ("", rf"{people}| events| \(\d)"),
        "count.tested_events": ("", rf"{people}| events| \(\d)"),
        "setting.threshold": ("(?:(?<=threshold of )|(?<=A risk of ))", ""),
    }
    for key, (before, after) in around.items():
        if key in (facts := _facts(view)):
            value = re.escape(str(escape(facts[key])))
            text = re.sub(rf"(?<![\w.,]){before}{value}{after}", f"\ue000{key}\ue001", text)
    return re.sub("\ue000(.*?)\ue001", lambda match: "{{< meta " + match[1].replace("\\", "") + " >}}", text)


def _quoted(key: str, known: Mapping[str, str], file: str) -> str:
    """In Word it has a style of its own, by which `feedback` knows it."""
    if key not in known:
        raise StudyError(file, f"there is no result {key!r} to quote", suggest(key, known))
    return f'[{escape(known[key])}]{{custom-style="{RESULT_STYLE}"}}'


def resolved(text: str, known: Mapping[str, str], file: str = "") -> str:
    """With each key's value. An unknown key is an error in `file`, and with no file stays as it is."""
    return QUOTED.sub(lambda match: _quoted(match[1], known, file) if file or match[1] in known else match[0], text)


def quoted_results(view: View, used: list[str]) -> dict[str, Any]:
    """Nested metadata for the keys that the manuscript has `used`."""
    known = dict(quotable(view)) if used else {}
    nested: dict[str, Any] = {}
    for key in used:
        *path, last = key.split(".")
        value, place = _quoted(key, known, "report.qmd"), nested
        for name in path:
            place = place.setdefault(name, {})
        place[last] = value
    return nested
