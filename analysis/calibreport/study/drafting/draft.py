"""Drafts the paper that a table suggests, or the one that is asked for."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from calibreport.core.errors import StudyError, listing
from calibreport.core.outcomes import Outcome, TimeToEvent
from calibreport.core.time_units import unit_in
from calibreport.data.columns import ColumnReader
from calibreport.data.identifiers import repeated_identifiers
from calibreport.data.lineage import never_by_default
from calibreport.data.profile import Profile, profile_column
from calibreport.data.table import Table
from calibreport.study.drafting.columns import draft_characteristics, draft_predictors, parameters_of, split_among
from calibreport.study.drafting.exports import by_horizon, find_predictions
from calibreport.study.drafting.outcome import draft_outcome
from calibreport.study.drafting.sheet import Draft
from calibreport.tasks.catalogue import task_for

_EVENTS_PER_PARAMETER = 5
"""With fewer, the draft's regression has a penalty."""
_FOLDS = 5


@dataclass(frozen=True)
class Wishes:
    """The options of `init`."""

    outcome: str | None = None
    events: Sequence[str] = ()
    time: str | None = None
    aim: str | None = None


def _source(table: Table, path: str) -> dict[str, Any]:
    source = table.source
    encoding = table.facts["encoding"] if table.facts.get("encoding_guessed") else source.encoding
    keys = {"path": path, "sheet": table.facts.get("sheet"), "encoding": encoding, "decimal": source.decimal}
    return {key: one for key, one in (keys | {"header": source.header, "delimiter": source.delimiter}).items() if one}


def _supplied(reader: ColumnReader, profiles: list[Profile], outcome: Outcome, aim: str | None, draft: Draft) -> None:
    """Adds the columns that are a model's output, and the horizons."""
    usable = [profile for profile in profiles if not profile.unusable or profile.leak]
    numeric = [profile.name for profile in usable if profile.values.dtype == float and not profile.fault]
    if aim != "development":
        draft.predictions = find_predictions(reader, numeric, len(usable) - len(numeric), outcome, aim == "validation")
    if aim == "validation" and not draft.predictions:
        hint = "Give its column a name such as `risk` or `predicted`. To fit a model to these columns, leave out --aim."
        raise StudyError("--aim", "a validation needs a model's predictions, and no column looks like them", hint)
    if isinstance(outcome, TimeToEvent):
        time = draft.outcome["time"]
        draft.predictions, draft.horizons = by_horizon(draft.predictions, outcome.follow_up, unit_in(time))
        if any("at" in entry for entry in draft.predictions):
            draft.notices.append("The horizons were taken from the names of the predictions' columns: check them.")
        else:
            advice = f"Choose `horizons` by what is useful, in the unit of {time!r}."
            draft.notices.append(f"{draft.horizons[0]:g} was taken as the horizon. {advice}")
    if draft.predictions:
        found = (f"{listing(_columns_of(one, reader.table), 2)} ({one['scale']})" for one in draft.predictions[:8])
        draft.notices.append(f"These look like a model's predictions: {'; '.join(found)}. Check each `scale`.")


def _columns_of(entry: dict[str, Any], table: Table) -> list[str]:
    named = entry.get("columns") or list(entry.get("at", {}).values()) or [entry["column"]]
    return [name for name in table.columns if name.startswith(named[:-1])] if isinstance(named, str) else named


def _models(outcome: Outcome, predictors: Sequence[Profile], aim: str) -> list[str]:
    """A regression, and one flexible model to compare it with."""
    timed, counts = isinstance(outcome, TimeToEvent), np.bincount(outcome.codes)
    events = np.count_nonzero(outcome.follow_up.status == 1) if isinstance(outcome, TimeToEvent) else counts.min()
    plain = outcome.kind != "multiclass" and events >= _EVENTS_PER_PARAMETER * parameters_of(predictors)
    first = ("cox" if timed else "regression") if plain else "logistic"
    models = [first, "random_forest" if timed else "gradient_boosting"]
    return models[::-1] if aim == "recalibration" else models


def _design(split: dict[str, str], outcome: Outcome, supplied: bool) -> dict[str, Any]:
    if split:
        return split
    rarest = int(np.bincount(outcome.codes).min())
    kind = {"kind": "cross_fit" if supplied else "nested_cv"}
    return kind if rarest >= _FOLDS or (supplied and outcome.kind == "multiclass") else kind | {"folds": max(rarest, 3)}


def _aim(asked: str | None, draft: Draft) -> str:
    if asked == "comparison" and len(draft.predictions) == 1:
        hint = "Draft a validation, and add the other model under `predictions` or `models`."
        raise StudyError("--aim", "a comparison needs two models, and only one's predictions were found", hint)
    if asked == "recalibration" and draft.predictions and draft.predictions[0]["scale"] == "score":
        raise StudyError("--aim", "the predictions are a score, and no risks to recalibrate", "Give --aim validation.")
    return asked or ("validation" if draft.predictions else "development")


def _counts_rows(column: pd.Series) -> bool:
    return column.is_unique and bool((pd.to_numeric(column, errors="coerce") % 1 == 0).all())


def _cluster(reader: ColumnReader, draft: Draft) -> None:
    cells = reader.table.frame.iloc[reader.rows]
    shared = [name for name in cells.columns[:200] if not _counts_rows(cells[name])]  # A copy has its own row number.
    originals = reader.rows[~cells.duplicated(shared or None).to_numpy()]
    if repeated := next(repeated_identifiers(reader.table, originals), None):
        draft.analysis["cluster"] = repeated.column
        notice = f"{repeated.column!r} repeats, and was made the `cluster`, so that one person's rows stay together."
        draft.notices.append(notice)
    else:
        draft.hints.append("cluster: patient_id  # if several rows belong to one person or site")


def _detection_limit(reader: ColumnReader, draft: Draft) -> None:
    if censored := [name for name in reader.beyond_limit if name not in draft.excluded]:
        draft.data["detection_limit"] = reader.table.source.detection_limit
        notice = f"Some values of {listing(censored)} lie beyond a detection limit. Those below it count as half of it"
        draft.notices.append(f"{notice}: check `data.detection_limit`.")


def draft_study(table: Table, data_path: str, wishes: Wishes) -> Draft:
    draft = Draft(_source(table, data_path))
    reader, roles, outcome = draft_outcome(table, wishes.outcome, wishes.events, wishes.time, draft)
    table = reader.table
    taken = {*roles.outcome_columns(table), *never_by_default(table, roles.outcome_columns(table)), *table.unnamed}
    profiles = [profile_column(reader, name, outcome.codes) for name in table.columns if name not in taken]
    _supplied(reader, profiles, outcome, wishes.aim, draft)
    aim = _aim(wishes.aim, draft)
    if split := split_among(profiles, {"test"} if draft.predictions else {"train", "test"}):
        draft.notices.append(f"The column {split['column']!r} says which rows test, and was made the `design`.")
    taken = {split.get("column", ""), *(name for entry in draft.predictions for name in _columns_of(entry, table))}
    profiles = [profile for profile in profiles if profile.name not in taken]
    if draft.predictions:
        draft_characteristics(profiles, outcome, draft)
    else:
        draft.analysis["models"] = _models(outcome, draft_predictors(profiles, outcome, draft), aim)
    _detection_limit(reader, draft)
    calibrators = list(task_for(outcome).default_calibrators)
    every = aim == "recalibration" and all(entry["scale"] != "score" for entry in draft.predictions)
    draft.analysis["calibrators"] = calibrators if every else calibrators[:1]
    draft.analysis["design"] = _design(split, outcome, bool(draft.predictions))
    _cluster(reader, draft)
    draft.analysis["report"] = {"aim": aim, "displays": 6}
    if outcome.kind != "multiclass":
        draft.hints.append("threshold: 0.2  # the risk at which you would act; by default the event rate")
    draft.hints.append("subgroups: [sex]")
    return draft
