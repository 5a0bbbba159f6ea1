"""What `calibreport init` takes from the data: the outcome, its time, status codes and horizons, and a split."""

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from calibreport.core.errors import StudyError, listing
from calibreport.core.survival.follow_up import CENSORED, COMPETING, EVENT, FollowUp
from calibreport.core.text import fold
from calibreport.data.assemble import read_outcome
from calibreport.data.columns import ColumnReader
from calibreport.data.roles import Roles
from calibreport.data.table import Table
from calibreport.data.timed import Timing, read_times

_CENSORED = re.compile("0|false|no|n|alive|living|censored|none|no event|lost.*")
_ROUND = [1, 2, 3, 5, 10, 15, 20, 12, 24, 36, 60, 120, 7, 14, 30, 90, 180, 365, 730, 1095, 1825, 3650]
_NUMBERED = re.compile(r"(.*?)[\W_]*(\d+(?:\.\d+)?)[\W_]*(?:[ymd]|yrs?|years?|months?|days?)?", re.IGNORECASE)
_OUTCOME = re.compile("outcome|y|y true|(true )?labels?|target|event|status|died|dead|death|deceased|mortality")
STATUS = re.compile("event|status|died|dead|death")
"""The names of an outcome that go with a time."""
_TIME = re.compile("((surv(ival)?|follow ?up|fu|event|os) ?)?(time|years|months|days)|follow ?up|time to \\w+")
_ROLES = {"train": "train|training", "calibration": "calibration|calib|cal|validation|valid|val", "test": "test"}


def _named(table: Table, pattern: re.Pattern[str]) -> list[str]:
    return [name for name in table.columns if pattern.fullmatch(re.sub("[_.-]", " ", fold(name)))]


def guess_outcome(table: Table) -> str:
    """The one column that is named like an outcome. Any doubt is an error."""
    named = _named(table, _OUTCOME)
    if len(named) != 1:
        doubt = f"it could be any of {listing(named)}" if named else "no column's name shows that it is the outcome"
        raise StudyError("--outcome", doubt, f"Name one of {listing(table.columns)} with --outcome.")
    return named[0]


def likely_times(table: Table) -> list[str]:
    """The columns of durations that are named as a follow-up time is."""
    everyone = ColumnReader.of_all_rows(table)
    times = []
    for name in _named(table, _TIME):
        with suppress(StudyError):
            read_times(everyone, name)
            times.append(name)
    return times


def guess_split(reader: ColumnReader, names: list[str], needed: set[str]) -> dict[str, str]:
    """The keys of a `column` design, if one of the columns `names` gives each row a role, and has those `needed`."""
    for name in names:
        values = reader.categories(name)
        roles = {
            role: level for level in values.categories for role in _ROLES if re.fullmatch(_ROLES[role], fold(level))
        }
        if len(roles) == len(values.categories) > 1 and needed <= set(roles) and values.notna().all():
            return {"kind": "column", "column": name} | {role: level for role, level in roles.items() if level != role}
    return {}


@dataclass(frozen=True)
class Guess:
    roles: Roles
    notices: list[str]


def guess_timing(table: Table, column: str, event: str | None, time: str) -> Guess:
    """The status codes and a horizon, which is the longest round one to which a tenth of the rows were followed."""
    everyone = ColumnReader.of_all_rows(table)
    reach = float(np.nanquantile(read_times(everyone, time), 0.9))
    horizon = max((length for length in _ROUND if reach / 3 <= length <= reach), default=float(f"{0.9 * reach:.1g}"))
    timing = Timing(table.find(time, "--time"), (float(horizon),))
    notices = [f"{horizon:g} was taken as the horizon. Choose `horizons` by what is useful, in the unit of {time!r}."]
    try:
        read_outcome(table, Roles(column, event, timing=timing))
        return Guess(Roles(column, event, timing=timing), notices)
    except StudyError as error:
        if error.where != "outcome":
            raise
    levels = list(everyone.categories(table.find(column, "--outcome")).categories)
    others = [level for level in levels if fold(level) != fold(event)]
    if not 1 < len(levels) < 10:
        raise StudyError("--outcome", f"{column!r} holds {listing(levels)}", "Name the column of status codes.")
    censored = [level for level in others if _CENSORED.fullmatch(fold(level))] or others[:1]
    others = [level for level in others if level not in censored]
    event = event or next(iter(others), levels[-1])
    timing = Timing(timing.time, timing.horizons, censored, [level for level in others if level != event])
    notices.append(
        f"{column!r} holds {listing(levels)}. Check `outcome.event`, `censored` and `competing`, which are guesses."
    )
    return Guess(Roles(column, event, timing=timing), notices)


def codes_of(statuses: tuple[tuple[str, ...], ...]) -> dict[str, list[str]]:
    """The data's values under each key of `outcome` that has any."""
    names = {"event": EVENT, "censored": CENSORED, "competing": COMPETING}
    return {name: list(statuses[status]) for name, status in names.items() if statuses[status]}


def by_horizon(entries: list[dict[str, Any]], follow_up: FollowUp) -> tuple[list[dict[str, Any]], list[float]]:
    """The entries of `predictions` with columns such as risk_2 and risk_5 joined as one model's; and the horizons.

    A model that lacks one of the horizons is left out.
    """
    models: dict[tuple[str, str], dict[float, str]] = {}
    for entry in entries:
        match = _NUMBERED.fullmatch(entry.get("column", ""))
        if match and 0 < float(match[2]) <= follow_up.time.max():
            models.setdefault((match[1] or "model", entry["scale"]), {})[float(match[2])] = entry["column"]
    if not models:
        return entries, list(follow_up.horizons)
    horizons = max(map(sorted, models.values()), key=len)
    whole = {model: at for model, at in models.items() if set(horizons) <= set(at)}
    return [{"name": name, "at": at, "scale": scale} for (name, scale), at in whole.items()], horizons
