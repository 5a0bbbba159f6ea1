"""Reads a time to an event: its status codes, its durations and the strata of its censoring."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from calibreport.core.arrays import FloatArray, IntArray
from calibreport.core.errors import StudyError, listing, suggest
from calibreport.core.outcomes import TimeToEvent, either
from calibreport.core.survival.follow_up import CENSORED, COMPETING, EVENT, FollowUp
from calibreport.core.terms import as_name
from calibreport.core.text import is_no_and_yes, match_level
from calibreport.data import limits
from calibreport.data.columns import ColumnReader
from calibreport.data.event_labels import EventLabels
from calibreport.data.profile import is_date

MOST_LEVELS = 10
"""A number with more values is cut into fifths for `censoring_by`."""
ONE_CURVE = "none"
"""The `censoring_by` under which censoring depends on nothing but the file."""
_USUAL: dict[int, tuple[str, ...]] = {EVENT: ("1", "true", "yes", "y"), CENSORED: ("0", "false", "no", "n")}


@dataclass(frozen=True)
class Timing:
    time: str
    horizons: tuple[float, ...]
    censored: Sequence[str] = ()
    competing: Sequence[str] = ()
    censoring_by: str | None = None


def not_negative(time: str) -> str:
    """The rule that leaves out the negative times, and no missing one."""
    return f"not present({as_name(time)}) or {as_name(time)} >= 0"


def read_times(reader: ColumnReader, name: str) -> FloatArray:
    """The durations in a column, with NaN for missing."""
    table = reader.table
    hint = "Give the time from the moment of prediction, as a number."
    column = table.find(name, "outcome.time")
    if column in table.unreadable or is_date(table.frame[column]):
        cure = f'{hint} `derive: {{days: "days_between(START, {as_name(column)})"}}` works it out from two dates.'
        raise table.error(column, "it holds dates, but must be a duration of 0 or more", cure)
    times = reader.numeric(column)
    if times is None or np.isnan(times).all():
        raise table.error(column, "it holds no numbers", hint)
    if (times < 0).any():
        at = int(np.argmax(times < 0))
        found = f"{reader.place(at)} holds {times[at]:g}, but must be a duration of 0 or more"
        sources = table.sources_of(column)
        cure = f"Correct {listing(sources)}" if sources else "Correct it, list a code for missing under `data.missing`"
        raise table.error(column, found, f'{cure}, or leave such rows out: `include: "{not_negative(column)}"`.')
    if column in reader.beyond_limit:
        raise table.error(
            column, "some times are written with < or >", "Give the last time seen, and let the status say the rest."
        )
    return times


def _statuses(
    column: str, levels: list[str], event: str | EventLabels | None, timing: Timing, codes: dict[str, str]
) -> list[int]:
    """Each level's status. Only 0 and 1, or their words, need not be declared."""
    events = event.names if isinstance(event, EventLabels) else [event] if event else []
    absent = [name for name in events if match_level(name, levels, codes) is None]
    if absent and len(absent) == len(events):  # One file may lack some of several.
        raise StudyError("outcome.event", f"{absent[0]!r} does not occur in {column!r}", suggest(absent[0], levels))
    declared = {EVENT: events, CENSORED: timing.censored, COMPETING: timing.competing}
    by_level: dict[int, int] = {}
    for status, names in declared.items():
        for name in names:
            at = match_level(name, levels, codes)
            if at is not None and by_level.setdefault(at, status) != status:
                raise StudyError("outcome", f"{name!r} has two meanings", "Give each code one.")
    for status, words in _USUAL.items():
        if declared[status]:
            continue
        if status == CENSORED and is_no_and_yes(levels):
            words += _USUAL[EVENT]  # Where "no" is declared the event, "yes" means censored.
        for word in words:
            at = match_level(word, levels, codes)
            if at is not None and at not in by_level:
                by_level[at] = status
                break
    if len(by_level) < len(levels):
        hint = "Set `event`, `censored` and any `competing`, as in `outcome: {event: 2, censored: 1}`. "
        hint += "Each may be a list."
        raise StudyError("outcome", f"{column!r} holds {listing(levels)}", hint)
    return [by_level[at] for at in range(len(levels))]


def _strata(reader: ColumnReader, name: str | None) -> tuple[IntArray, tuple[str, ...]]:
    """Each row's stratum of censoring, and the strata's names for messages."""
    if name is None or name == ONE_CURVE:
        return np.zeros(len(reader.rows), dtype=np.intp), ("",)
    column = reader.table.find(name, "outcome.censoring_by")
    values = reader.predictor(column, False)
    absent = np.asarray(pd.isna(values))
    if absent.any():
        found = f"{absent.sum():,} rows have no value (first at {reader.place(int(absent.argmax()))})"
        raise reader.table.error(column, found, "`censoring_by` needs one for every row.")
    if not isinstance(values, pd.Categorical) and len(np.unique(values)) > MOST_LEVELS:
        fifths = np.quantile(values, [0.2, 0.4, 0.6, 0.8]).searchsorted(values)
        return fifths, tuple(f"fifth {number} of {column!r}" for number in range(1, 6))
    values = reader.categories(column)
    limits.check(len(values.categories), limits.GROUPS, f"levels in {column!r}", "outcome.censoring_by", "Group them.")
    return values.codes.astype(np.intp), tuple(f"the level {level!r} of {column!r}" for level in values.categories)


def timed_outcome(
    reader: ColumnReader, column: str, values: pd.Categorical, event: str | EventLabels | None, timing: Timing
) -> TimeToEvent:
    """A time to an event, read at the last horizon. `values` and the reader's times have no missing entry."""
    values = values.remove_unused_categories()
    levels = list(values.categories)
    statuses = _statuses(column, levels, event, timing, reader.table.code_labels(column))
    status_of = dict(zip(levels, statuses, strict=True))
    named = [tuple(level for level in levels if status_of[level] == status) for status in range(3)]
    time = read_times(reader, timing.time)
    status = np.array(statuses)[values.codes]
    follow_up = FollowUp(time, status, timing.horizons, timing.horizons[-1], *_strata(reader, timing.censoring_by))
    classes = next(iter(named[CENSORED]), "no event"), either(named[EVENT] or ["event"])
    return TimeToEvent(follow_up, classes, tuple(named))
