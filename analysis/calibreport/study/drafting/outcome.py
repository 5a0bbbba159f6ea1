"""Drafts the outcome: its column, its event, and for a time to an event the time, the status codes and a horizon."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from calibreport.core.arrays import FloatArray
from calibreport.core.errors import StudyError, listing
from calibreport.core.outcomes import Outcome, TimeToEvent
from calibreport.core.survival.follow_up import CENSORED, COMPETING, EVENT
from calibreport.core.terms import Term, as_name
from calibreport.core.text import MISSING_AMONG_NUMBERS, fold, same_answer, spaced
from calibreport.core.time_units import DAYS, span_in, unit_in
from calibreport.data.assemble import read_outcome
from calibreport.data.checks.follow_up import named_as_follow_up, named_as_status, named_as_time
from calibreport.data.checks.left_out import Loss
from calibreport.data.checks.other_rows import case_key
from calibreport.data.columns import ColumnReader
from calibreport.data.combining import has_highest
from calibreport.data.dates import holds_dates
from calibreport.data.equations import Rule
from calibreport.data.event_labels import EventLabels
from calibreport.data.headings import headed
from calibreport.data.identifiers import repeated_identifiers
from calibreport.data.lineage import changing_outcomes
from calibreport.data.preparation import Preparation, prepare
from calibreport.data.roles import Roles
from calibreport.data.table import Table, blank
from calibreport.data.timed import Timing, not_negative, read_times
from calibreport.results.preparation import Take
from calibreport.study.drafting.sheet import Draft

_OUTCOME = re.compile(
    "outcome|y|y true|(true )?labels?|target|event|((vital|os|survival) )?status|died|dead|death|deceased|mortality"
    "|结局|(是否)?死亡|生存状态"
)
_EVENT_WORD = re.compile(
    "(1:)?(dead|died|death|deceased)|positive|case|event|present|malignant|ja|oui|sí|死亡|阳性|复发"
)
_CENSORED = re.compile("0|false|no|n|(0:)?(alive|living)|censored|none|no event|lost.*|存活|生存|失访|删失|否|无")
_LAST_SEEN = re.compile(".*(last|follow|contact|censor|随访).*")
_ROUND = {
    "years": [1, 2, 3, 5, 10, 15, 20],
    "months": [1, 3, 6, 12, 24, 36, 60, 120],
    "days": [1, 3, 7, 14, 30, 90, 180, 365, 730, 1095, 1825, 3650],
}
_FEW_NEGATIVE = 0.05


def _column(table: Table, named: str | None, draft: Draft) -> str:
    """The column that was named, or else the only one that is named like an outcome."""
    if named:
        return table.find(named, "--outcome")
    likely = headed(_OUTCOME, table.columns)
    if len(likely) != 1:
        doubt = f"it could be any of {listing(likely)}" if likely else "no column's name shows that it is the outcome"
        raise StudyError("--outcome", doubt, f"Name one of {listing(table.columns)} with --outcome.")
    draft.notices.append(f"{likely[0]!r} was taken as the outcome. If it is not, give --outcome.")
    return likely[0]


def _key_of_visits(reader: ColumnReader, column: str) -> str | None:
    """An identifier whose later rows are no cases: they lack what the first has, or repeat its status and its time."""
    table = reader.table
    repeated = next(repeated_identifiers(table, reader.rows), None)
    if repeated is None or repeated.available < 1.2 * repeated.distinct:
        return None
    cases = reader.identifiers(repeated.column)
    later = pd.Series(cases).duplicated().to_numpy()
    gaps = (blank(table.frame[name]) for name in table.columns[:200])
    if any(empty[later].mean() > 0.95 and empty[~later].mean() < 0.1 for empty in gaps):
        return repeated.column
    times = [name for name in table.columns if named_as_time(name)]
    same = [name for name in (column, *times) if table.frame[name].groupby(cases).nunique().max() == 1]
    return repeated.column if column in same and len(same) > 1 else None


def _combined(table: Table, column: str, draft: Draft) -> Table:
    reader = ColumnReader.of_all_rows(table)
    key = case_key(table, Loss("outcome", reader.rows, reader.categories(column).isna(), [column]))
    key = key or _key_of_visits(reader, column)
    if key is None:
        return table
    draft.data["combine_by"] = key
    draft.notices.append(f"Rows that share their {key!r} were combined into one case, with each column's first value.")
    names = [column, *filter(named_as_time, table.columns)]
    changing = changing_outcomes(prepare(table, Preparation(combine_by=key)), names)
    take: dict[str, Take] = {name: "highest" if has_highest(reader, name) else "last" for name in changing}
    if take:
        draft.data["take"] = take
        draft.notices.append(f"A case's rows differ in {listing(take)}: check in `data.take` which value counts.")
    return prepare(table, Preparation(combine_by=key, take=take))


def _likely_times(table: Table) -> dict[str, FloatArray]:
    """The columns of durations that are named as a follow-up time is."""
    times = {}
    for name in filter(named_as_time, table.columns):
        with suppress(StudyError):
            values = ColumnReader.of_all_rows(table).measured(name)
            if np.mean(values < 0) <= _FEW_NEGATIVE and len(np.unique(values[values >= 0])) > 2:
                times[name] = values
    return times


def _pair_of_times(times: dict[str, FloatArray], named: str | None) -> list[str]:
    """A time of the event and a time last seen, if the second is known where the first is not."""
    seen = [name for name in times if _LAST_SEEN.fullmatch(spaced(name))]
    for first in (name for name in times if name not in seen):
        gaps = np.isnan(times[first])
        for second in (name for name in seen if unit_in(name) == unit_in(first) and named in (None, first, name)):
            if gaps.mean() > 0.05 and np.isnan(times[second][gaps]).mean() < 0.2:
                return [first, second]
    return []


def _time(table: Table, column: str, named: str | None, guessing: bool, draft: Draft) -> tuple[Table, str | None]:
    """The table, perhaps with a derived time, and the time's column.

    For an outcome that the user named, and so is not `guessing`, only a plain follow-up time is taken unasked.
    """
    named, times = named and table.find(named, "--time"), _likely_times(table)
    if not named:
        if not named_as_status(column) or span_in(column):
            return table, None
        times = {name: values for name, values in times.items() if guessing or named_as_follow_up(name)}
        times = {name: times[name] for name in times if spaced(name).split()[0] == spaced(column).split()[0]} or times
    if pair := _pair_of_times(times, named):
        time, term = f"follow_up_{unit_in(pair[0]) or 'time'}", f"first({', '.join(map(as_name, pair))})"
        while table.has(time):
            time = f"whole_{time}"
        draft.preparation["derive"] = {time: term}
        draft.notices.append(f"The time is {pair[0]!r} or, where that is missing, {pair[1]!r}: check `derive`.")
        return prepare(table, Preparation(derive={time: Term.parse(term, "derive", derived=True)})), time
    if not named and len(times) == 1:
        (named,) = times
        draft.notices.append(f"{named!r} was taken as the outcome's time. If it is not, remove `time` and `horizons`.")
    return table, named


def _rules(time: str, values: FloatArray, draft: Draft) -> list[Rule]:
    if not 0 < np.mean(values < 0) <= _FEW_NEGATIVE:
        return []
    where, otherwise = not_negative(time), "having a negative follow-up time"
    draft.preparation["include"] = [{"where": where, "otherwise": otherwise}]
    notice = f"{time!r} is negative in {np.count_nonzero(values < 0):,} of the rows, which `include` leaves out."
    draft.notices.append(f"{notice} Correct them if you can.")
    return [Rule(Term.parse(where, "include"), otherwise)]


def _horizon(time: str, values: FloatArray) -> float:
    """The longest round time to which a tenth of the rows were followed."""
    reach = float(np.nanquantile(values, 0.9))
    lengths = _ROUND.get(unit_in(time) or "") or [length for unit in DAYS for length in _ROUND.get(unit, ())]
    return max((length for length in lengths if reach / 3 <= length <= reach), default=float(f"{0.9 * reach:.1g}"))


def _event_in_heading(table: Table, column: str) -> list[str]:
    """The code of the event, if a heading such as "status (1=dead, 2=alive)" explains it."""
    explained = re.findall(r"(\d+) ?[=:] ?([^\W\d]+)", fold(f"{column} {table.labels.get(column, '')}"))
    codes = [code for code, word in explained if _EVENT_WORD.fullmatch(word) or same_answer(word, "yes")]
    return codes if len(codes) == 1 and len(explained) > 1 else []


def _as_event(labels: Sequence[str]) -> str | EventLabels | None:
    return EventLabels(tuple(labels)) if len(labels) > 1 else next(iter(labels), None)


def _timed(table: Table, column: str, events: Sequence[str], time: str, draft: Draft) -> Roles:
    everyone = ColumnReader.of_all_rows(table)
    values = read_times(everyone, time) if holds_dates(everyone, time) else everyone.numeric(time)
    assert values is not None
    timing = Timing(time, (_horizon(time, values),))
    roles = Roles(column, _as_event(events), timing=timing, rules=_rules(time, values, draft))
    try:
        read_outcome(table, roles)
        return roles
    except StudyError as error:
        if error.where != "outcome":
            raise
    levels = list(everyone.categories(column, MISSING_AMONG_NUMBERS, events).categories)
    if not 1 < len(levels) < 10:
        raise StudyError("--outcome", f"{column!r} holds {listing(levels)}", "Name the column of status codes.")
    others = [level for level in levels if fold(level) not in map(fold, events)]
    others.sort(key=lambda level: bool(_EVENT_WORD.fullmatch(fold(level))))
    censored = [level for level in others if _CENSORED.fullmatch(fold(level))] or others[:1]
    others = [level for level in levels if level in others and level not in censored]
    events = events or others[:1] or levels[-1:]
    advice = "Check `outcome.event`, `censored` and `competing`, which are guesses."
    draft.notices.append(f"{column!r} holds {listing(levels)}. {advice}")
    competing = [level for level in others if level not in events]
    return replace(roles, event=_as_event(events), timing=replace(timing, censored=censored, competing=competing))


def _of_classes(table: Table, column: str, events: Sequence[str], draft: Draft) -> Roles:
    counts = ColumnReader.of_all_rows(table).categories(column, MISSING_AMONG_NUMBERS, events).value_counts()
    if events:
        return Roles(column, EventLabels(tuple(events)) if 2 < len(counts) <= 20 else _as_event(events))
    if len(counts) != 2:
        return Roles(column)
    with suppress(StudyError):
        if read_outcome(table, Roles(column))[2].event is not None:
            return Roles(column)
    telling = [level for level in counts.index if _EVENT_WORD.fullmatch(fold(level)) or fold(level) == fold(column)]
    chosen = str(telling[0] if len(telling) == 1 else counts.idxmin())
    notice = f"{column!r} holds {listing(counts.index)}. {chosen!r} was taken as the event: check `outcome.event`."
    draft.notices.append(notice)
    return Roles(column, chosen)


def _meaning(outcome: Outcome) -> dict[str, str | list[str]]:
    """The keys of `outcome` that say what its values mean."""
    if not isinstance(outcome, TimeToEvent):
        event = list(outcome.merged[1]) if outcome.merged else outcome.event
        return {} if event is None else {"event": event}
    statuses = {"event": EVENT, "censored": CENSORED, "competing": COMPETING}
    codes = {key: list(outcome.statuses[status]) for key, status in statuses.items() if outcome.statuses[status]}
    return {key: values[0] if key == "event" and len(values) == 1 else values for key, values in codes.items()}


def draft_outcome(
    table: Table, named: str | None, events: Sequence[str], time: str | None, draft: Draft
) -> tuple[ColumnReader, Roles, Outcome]:
    """A reader of the rows that have an outcome, in the table as the draft prepares it; the roles; and the outcome."""
    column = _column(table, named, draft)
    if not events and (events := _event_in_heading(table, column)):
        draft.notices.append(f"By its heading, the event in {column!r} is {events[0]}: check `outcome.event`.")
    table, time = _time(_combined(table, column, draft), column, time, named is None, draft)
    roles = _timed(table, column, events, time, draft) if time else _of_classes(table, column, events, draft)
    reader, _, outcome = read_outcome(table, roles)
    draft.outcome = {"column": column, **_meaning(outcome), **({"time": time} if time else {})}
    return reader, roles, outcome
