"""`calibreport init`: a commented study file, written from the data."""

import json
import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from calibreport.core.errors import StudyError, listing
from calibreport.core.outcomes import Outcome, TimeToEvent
from calibreport.core.text import fold
from calibreport.core.time_units import unit_in
from calibreport.data.assemble import read_outcome
from calibreport.data.columns import ColumnReader
from calibreport.data.identifiers import repeated_identifiers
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
    """What `read_outcome` gives, and a notice if the labels did not show the event and one had to be chosen."""
    try:
        return *read_outcome(table, Roles(column, event)), ""
    except StudyError as error:
        if error.where != "outcome.event" or event is not None:
            raise
    name = table.find(column, "--outcome")
    counts = ColumnReader.of_all_rows(table).categories(name).value_counts()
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
    coded = [profile for profile in profiles if profile.codes and not profile.unusable]
    codes = ", ".join(f"{_quoted(profile.name)}: [{', '.join(profile.codes)}]" for profile in coded)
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
        lines = [f"  {key}: {_text(values[0] if key == 'event' else values)}" for key, values in codes.items()]
        lines.append(f"  time: {_quoted(time)}")
        if not unit_in(time):
            lines.append("  # time_unit: years")
        return lines
    event = outcome.event
    return [] if event is None else [f"  event: {_quoted(event)}  # the other class is {outcome.classes[0]}"]


def _supplied(
    reader: ColumnReader, profiles: list[Profile], outcome: Outcome
) -> tuple[list[dict[str, Any]], list[float]]:
    """The entries of `predictions`, if some columns are a model's output; and the horizons."""
    usable = [profile for profile in profiles if not profile.unusable or profile.leak]
    numeric = [profile.name for profile in usable if profile.reading.startswith("numbers")]
    entries = find_predictions(reader, numeric, len(usable) - len(numeric), outcome)
    return by_horizon(entries, outcome.follow_up) if isinstance(outcome, TimeToEvent) else (entries, [])


def _predictions(entries: list[dict[str, Any]]) -> list[str]:
    lines = ["predictions:"]
    for entry in entries:
        keys = ", ".join(f"{key}: {_text(value)}" for key, value in entry.items())
        lines.append(f"  - {{{keys}}}")
    return lines


def _excluded(profiles: list[Profile]) -> list[str]:
    """The lines of `exclude`: one for each column or, if there are many, for each reason."""
    if not profiles:
        return ["exclude: []"]
    if len(profiles) <= _LISTED:
        return ["exclude:", *(f"  - {_quoted(profile.name)}  # {profile.unusable}" for profile in profiles)]
    lines = []
    for reason in dict.fromkeys(profile.unusable for profile in profiles):
        lines += [
            f"  # Each {reason}:",
            "  " + " ".join(f"{_quoted(profile.name)}," for profile in profiles if profile.unusable == reason),
        ]
    return ["exclude: [", *lines, "  ]"]


def _features(profiles: list[Profile], table: Table, timed: bool) -> list[str]:
    """The lines that choose the predictors and the models."""
    if timed:
        kinds = "cox, logistic, random_forest, gradient_boosting"
        models = "cox, random_forest"
    else:
        kinds = "logistic, gradient_boosting, random_forest, svm_rbf, svm_linear, naive_bayes, knn, mlp"
        models = "logistic, gradient_boosting"
    left_out = [profile for profile in profiles if profile.unusable and profile.name not in table.unnamed]
    lines = ["# Every other column is a predictor. Keep only what is known at the moment of prediction."]
    lines += _excluded(left_out)
    lines += ["categorical: []  # numeric columns that hold codes for categories", "# How the predictors were read:"]
    read = [f"#   {profile.name}: {profile.reading}" for profile in profiles if not profile.unusable]
    rest = f"#   and {len(read) - _LISTED + 1:,} more, which `calibreport check` shows"
    lines += read if len(read) <= _LISTED else [*read[: _LISTED - 1], rest]
    return [
        *lines,
        "",
        f"# {kinds}",
        f"models: [{models}]",
        "# If a column holds a model's predictions, use this in place of `models` and `design`:",
        "# predictions: [{name: My model, column: risk, scale: probability}]",
    ]


def _outcome_and_time(table: Table, column: str | None, time: str | None) -> tuple[str, str | None, list[str]]:
    """The outcome's column, its time and notices. One that is named without a time is never given one."""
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
    few = [profile.name for profile in profiles if re.match("[23] categories", profile.reading)]
    if split := guess_split(reader, few, {"test"} if supplied else {"train", "test"}):
        return {key: _quoted(value) for key, value in split.items()}
    rarest = int(np.bincount(outcome.codes).min())
    if rarest >= 5 and not supplied:
        return {"kind": "nested_cv"}
    folds = 5 if rarest >= 5 or (supplied and outcome.kind == "multiclass") else max(rarest, 3)
    return {"kind": "cross_fit" if supplied else "nested_cv", "folds": str(folds)}


def _doubts(profiles: list[Profile]) -> list[str]:
    """Notices of the predictors that may leak, were excluded, or may have been misread."""
    usable = [profile for profile in profiles if not profile.unusable]
    return [
        *(str(Alert(code=profile.leak, column=profile.name)) for profile in usable if profile.leak),
        *(f"{profile.name!r} {profile.unusable}, and was excluded." for profile in profiles if profile.unusable),
        *(f"{profile.name!r}: {doubt}." for profile in usable for doubt in profile.doubts),
    ]


def draft_study(table: Table, data_path: str, column: str | None, event: str | None, time: str | None = None) -> Draft:
    column, time, inferred = _outcome_and_time(table, column, time)
    if time:
        guess = guess_timing(table, column, event, time)
        time = table.find(time, "--time")
        reader, name, outcome = read_outcome(table, guess.roles)
        notices = guess.notices
    else:
        reader, name, outcome, notice = _outcome(table, column, event)
        notices = [notice] if notice else []
    profiles = [profile_column(reader, other, outcome.codes) for other in table.columns if other not in (name, time)]
    supplied, horizons = _supplied(reader, profiles, outcome)
    if any("at" in entry for entry in supplied):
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
        for profile in profiles:
            if is_prediction(profile.name) and not profile.unusable:
                profile.unusable = "looks like a model's prediction"
        notices += _doubts(profiles)
    has_score = any(entry["scale"] == "score" for entry in supplied)
    calibrators = ["platt"] if has_score else task_for(outcome).default_calibrators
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
    ]
    if time:
        lines.append(f"horizons: [{', '.join(f'{horizon:g}' for horizon in horizons)}]")
    lines += [
        "",
        *(_predictions(supplied) if supplied else _features(profiles, table, timed=bool(time))),
        "",
        "# The first model and the first calibrator make the primary comparison. Choose them before you see results.",
        f"calibrators: [{', '.join(calibrators)}]",
        f"design: {{{', '.join(f'{key}: {value}' for key, value in design.items())}}}",
    ]
    if outcome.kind != "multiclass":
        lines.append("# threshold: 0.2  # the risk at which you would act; by default the event rate")
    if repeated:
        lines.append(f"cluster: {_quoted(repeated.column)}")
    else:
        lines.append("# cluster: patient_id  # if several rows belong to one person or site")
    lines += [
        "# subgroups: [sex]",
        "bootstrap: {replicates: 2000, level: 0.95}",
        "report: {displays: 6}  # tables and figures in the main text; add `submission: true` for a journal's files",
        "seed: 666",
    ]
    return Draft("\n".join(lines) + "\n", [*inferred, *notices])
