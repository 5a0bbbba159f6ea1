"""`calibreport init`: a commented study file, written from the data."""

import json
import re
from dataclasses import dataclass

import numpy as np

from calibreport.core.errors import StudyError, listing
from calibreport.core.outcomes import Outcome, TimeToEvent
from calibreport.core.text import fold
from calibreport.data.assemble import read_outcome
from calibreport.data.columns import ColumnReader
from calibreport.data.leaks import repeated_identifiers
from calibreport.data.profile import Profile, profile_column
from calibreport.data.roles import Roles
from calibreport.data.table import Table
from calibreport.results.alerts import Alert
from calibreport.study.exports import find_predictions, is_prediction
from calibreport.study.guesses import (
    STATUS,
    by_horizon,
    codes_of,
    guess_outcome,
    guess_split,
    guess_timing,
    likely_times,
)
from calibreport.study.horizons import unit_in
from calibreport.tasks.catalogue import task_for

SCHEMA_FILE = "study.schema.json"
_EVENT_WORD = re.compile("dead|died|death|deceased|positive|case|event|present|malignant|ja|oui|sí|是|死亡|阳性")
_LISTED = 12
"""No list takes more lines, so that the file stays short."""
_YAML_WORDS = ("true", "false", "null", "yes", "no", "on", "off")


@dataclass(frozen=True)
class Draft:
    text: str
    notices: list[str]


def _quoted(value: str) -> str:
    plain = re.fullmatch(r"[^\W\d][\w./-]*", value) and value.lower() not in _YAML_WORDS
    return value if plain else json.dumps(value, ensure_ascii=False)


def _outcome(table: Table, column: str, event: str | None) -> tuple[ColumnReader, str, Outcome, str]:
    """Where the labels do not show which class is the event, the draft names one and says so."""
    try:
        return *read_outcome(table, Roles(column, event)), ""
    except StudyError as error:
        if error.where != "outcome.event" or event is not None:
            raise
    name = table.find(column, "--outcome")
    counts = ColumnReader(table, np.arange(len(table.frame))).categories(name).value_counts()
    telling = [level for level in counts.index if _EVENT_WORD.fullmatch(fold(level)) or fold(level) == fold(name)]
    chosen = str(telling[0] if len(telling) == 1 else counts.idxmin())
    notice = f"{name!r} holds {listing(counts.index)}. {chosen!r} was taken as the event: check `outcome.event`."
    return *read_outcome(table, Roles(column, chosen)), notice


def _data(table: Table, path: str, profiles: list[Profile], censored: bool) -> list[str]:
    source = table.source
    keys = {"path": path, "sheet": table.facts.get("sheet"), "encoding": source.encoding, "decimal": source.decimal}
    keys |= {"header": source.header and str(source.header), "delimiter": source.delimiter}
    keys["detection_limit"] = source.detection_limit if censored else None
    lines = [
        "data:",
        *(f"  {key}: {value if key == 'header' else _quoted(value)}" for key, value in keys.items() if value),
    ]
    codes = ", ".join(f"{_quoted(p.name)}: [{', '.join(p.codes)}]" for p in profiles if p.codes and not p.unusable)
    if codes:
        lines += ["  # These may be codes for a missing value. If they are, remove the #.", f"  # missing: {{{codes}}}"]
    return lines


def _text(value: str | list[str] | dict[float, str]) -> str:
    if isinstance(value, dict):
        return f"{{{', '.join(f'{at:g}: {_quoted(name)}' for at, name in value.items())}}}"
    return _quoted(value) if isinstance(value, str) else f"[{', '.join(map(_quoted, value))}]"


def _meaning(outcome: Outcome, time: str | None) -> list[str]:
    """The lines of `outcome` that say what its values mean."""
    if time and isinstance(outcome, TimeToEvent):
        codes = codes_of(outcome.statuses)
        lines = [f"  {key}: {_text(own[0] if key == 'event' else own)}" for key, own in codes.items()]
        return [*lines, f"  time: {_quoted(time)}", *([] if unit_in(time) else ["  # time_unit: years"])]
    event = outcome.event
    return [] if event is None else [f"  event: {_quoted(event)}  # the other class is {outcome.classes[0]}"]


def _supplied(reader: ColumnReader, profiles: list[Profile], outcome: Outcome) -> tuple[list[str], list[float]]:
    """Lines for `predictions`, if some columns are a model's output; and the horizons."""
    usable = [p for p in profiles if not p.unusable or p.leak]
    numeric = [p.name for p in usable if p.reading.startswith("numbers")]
    entries = find_predictions(reader, numeric, len(usable) - len(numeric), outcome)

    entries, horizons = by_horizon(entries, outcome.follow_up) if isinstance(outcome, TimeToEvent) else (entries, [])
    lines = [f"  - {{{', '.join(f'{key}: {_text(value)}' for key, value in entry.items())}}}" for entry in entries]
    return ["predictions:", *lines] if lines else [], horizons


def _excluded(profiles: list[Profile]) -> list[str]:
    """A line for each column, or of many for each reason."""
    if not profiles:
        return ["exclude: []"]
    if len(profiles) <= _LISTED:
        return ["exclude:", *(f"  - {_quoted(p.name)}  # {p.unusable}" for p in profiles)]
    lines = []
    for reason in dict.fromkeys(p.unusable for p in profiles):
        lines += [
            f"  # Each {reason}:",
            "  " + " ".join(f"{_quoted(p.name)}," for p in profiles if p.unusable == reason),
        ]
    return ["exclude: [", *lines, "  ]"]


def _features(profiles: list[Profile], table: Table, timed: bool) -> list[str]:
    usual = "svm_rbf, logistic" if len(table.frame) <= 10_000 else "logistic, gradient_boosting"
    left_out = [profile for profile in profiles if profile.unusable and profile.name not in table.unnamed]
    lines = ["# Every other column is a predictor. Keep only what is known at the moment of prediction."]
    lines += _excluded(left_out)
    lines += ["categorical: []  # numeric columns that hold codes for categories", "# How the predictors were read:"]
    read = [f"#   {p.name}: {p.reading}" for p in profiles if not p.unusable]
    rest = f"#   and {len(read) - _LISTED + 1:,} more, which `calibreport check` shows"
    lines += read if len(read) <= _LISTED else [*read[: _LISTED - 1], rest]
    return [
        *lines,
        "",
        "# cox, logistic, random_forest, gradient_boosting"
        if timed
        else "# svm_rbf, svm_linear, logistic, random_forest, gradient_boosting, naive_bayes, knn, mlp",
        f"models: [{'cox, random_forest' if timed else usual}]",
        "# If a column holds a model's predictions, use this in place of `models` and `design`:",
        "# predictions: [{name: My model, column: risk, scale: probability}]",
    ]


def _outcome_and_time(table: Table, column: str | None, time: str | None) -> tuple[str, str | None, list[str]]:
    """With notices. An outcome that is named without a time is never taken for a time to an event."""
    times = [] if time else likely_times(table)
    notices = [f"{name!r} may be a follow-up time. If so, it is no predictor: give it as --time." for name in times]
    if column is not None:
        return column, time, notices
    column = guess_outcome(table)
    if len(times) == 1 and STATUS.fullmatch(fold(column)):
        notice = f"{column!r} was taken as the outcome, and {times[0]!r} as its time. If not, give --outcome."
        return column, times[0], [notice]
    return column, time, [f"{column!r} was taken as the outcome. If it is not, give --outcome.", *notices]


def _design(reader: ColumnReader, profiles: list[Profile], outcome: Outcome, supplied: bool) -> dict[str, str]:
    few = [p.name for p in profiles if re.match("[23] categories", p.reading)]
    if split := guess_split(reader, few, {"test"} if supplied else {"train", "test"}):
        return {key: _quoted(value) for key, value in split.items()}
    rarest = int(np.bincount(outcome.codes).min())
    folds = 5 if rarest >= 5 or (supplied and outcome.kind == "multiclass") else max(rarest, 3)
    return {"kind": "cross_fit" if supplied else "nested_cv", "folds": str(folds)}


def draft_study(table: Table, data_path: str, column: str | None, event: str | None, time: str | None = None) -> Draft:
    column, time, inferred = _outcome_and_time(table, column, time)
    guess = guess_timing(table, column, event, time) if time else None
    time = time and table.find(time, "--time")
    reader, name, outcome, notice = (*read_outcome(table, guess.roles), "") if guess else _outcome(table, column, event)
    profiles = [profile_column(reader, other, outcome.codes) for other in table.columns if other not in (name, time)]
    supplied, horizons = _supplied(reader, profiles, outcome)
    notices = [notice] if notice else guess.notices if guess else []
    if guess and " at: " in str(supplied):
        notices[0] = "The horizons were taken from the names of the predictions' columns: check `horizons`."
    notices += [
        f"{name!r} has values beyond a detection limit. Those below it count as half: check `data.detection_limit`."
        for name in reader.beyond_limit
    ]
    repeated = next(repeated_identifiers(table, reader.rows), None)
    if repeated:
        notices.append(
            f"{repeated.column!r} repeats, and was made the `cluster`, so that one person's rows stay together."
        )
    if supplied:
        notices.append("Some columns look like a model's predictions, and were set up as such: check `predictions`.")
    else:
        for profile in (p for p in profiles if is_prediction(p.name) and not p.unusable):
            profile.unusable = "looks like a model's prediction"
        notices += [str(Alert(code=p.leak, column=p.name)) for p in profiles if p.leak and not p.unusable]
        notices += [f"{p.name!r} {p.unusable}, and was excluded." for p in profiles if p.unusable]
        notices += [f"{p.name!r}: {doubt}." for p in profiles for doubt in p.doubts if not p.unusable]
    calibrators = ["platt"] if "scale: score" in str(supplied) else task_for(outcome).default_calibrators
    design = _design(reader, profiles, outcome, bool(supplied))
    if "column" in design:
        notices.append(f"The column {design['column']} says which rows test, and was made the `design`.")
        profiles = [profile for profile in profiles if _quoted(profile.name) != design["column"]]
    lines = [
        f"# yaml-language-server: $schema={SCHEMA_FILE}",
        "# Check this study with `calibreport check study.yml`, and run it with `calibreport render study.yml`.",
        "# title: The title of the paper",
        "# authors: [{name: Your name, affiliation: Your institute}]",
        "",
        *_data(table, data_path, profiles, bool(reader.beyond_limit)),
        "",
        "outcome:",
        f"  column: {_quoted(name)}",
        *_meaning(outcome, time),
        "  # label: what the report calls the outcome",
        *[f"horizons: [{', '.join(f'{one:g}' for one in horizons)}]"] * bool(time),
        "",
        *(supplied or _features(profiles, table, bool(time))),
        "",
        "# The first model and the first calibrator make the primary comparison. Choose them before you see results.",
        f"calibrators: [{', '.join(calibrators)}]",
        f"design: {{{', '.join(f'{key}: {value}' for key, value in design.items())}}}",
        *(["threshold: 0.5  # the risk at which you would act"] if outcome.kind != "multiclass" else []),
        f"cluster: {_quoted(repeated.column)}"
        if repeated
        else "# cluster: patient_id  # if several rows belong to one person or site",
        "# subgroups: [sex]",
        "bootstrap: {replicates: 2000, level: 0.95}",
        "report: {displays: 6}  # tables and figures in the main text; add `submission: true` for a journal's files",
        "seed: 666",
    ]
    return Draft("\n".join(lines) + "\n", [*inferred, *notices])
