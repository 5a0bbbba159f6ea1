"""What follows for a study from the columns that its derived ones were made of."""

from collections.abc import Collection, Iterable

from calibreport.core.errors import StudyError, listing
from calibreport.core.terms import nodes
from calibreport.data.table import Table


def _starts(table: Table, outcome: Collection[str]) -> set[str]:
    """The dates from which the outcome's times run. They are known when the prediction is made."""
    ends: dict[int, set[str]] = {1: set(), 2: set()}
    for name in (*outcome, *table.sources_of(*outcome)):
        derived = table.derived.get(name)
        spans = [node for node in nodes(derived.parsed.tree) if node[0] == "days_between"] if derived else []
        for side, columns in ends.items():
            dates = (node[1] for span in spans for node in nodes(span[side]) if node[0] == "date")
            columns.update(table.find(date, "derive") for date in dates if table.has(date))
    return {*ends[1], *table.sources_of(*ends[1])} - ends[2]


def _made_from(table: Table, columns: Collection[str]) -> list[str]:
    found = set(columns)
    for name, derived in table.derived.items():
        if found.intersection(derived.sources):
            found.add(name)
    return [name for name in table.derived if name in found and name not in columns]


def tied_to_outcome(table: Table, outcome: Collection[str]) -> list[str]:
    """The sources of the `outcome` columns, but for the dates that times run from, and all that is made from them."""
    starts = _starts(table, outcome)
    sources = [name for name in table.sources_of(*outcome) if name not in starts and name not in outcome]
    return [*sources, *_made_from(table, [*outcome, *sources])]


def never_by_default(table: Table, outcome: Collection[str]) -> set[str]:
    """The columns that are predictors only if they are listed. `outcome` names the outcome's column and its time's."""
    key = [table.combined_by] if table.combined_by else []
    return {*tied_to_outcome(table, outcome), *table.prepared.dates, *key}


def check_not_from_outcome(table: Table, columns: Iterable[str], outcome: Collection[str], key: str) -> None:
    """Refuse a predictor, or an equation's input, that is derived from the outcome or its time."""
    made = set(_made_from(table, outcome))
    for column in (column for column in columns if column in made):
        source = next(name for name in table.sources_of(column) if name in outcome)
        found = f"{column!r} is derived from {source!r}, which is part of the outcome"
        raise StudyError(key, found, "Predict only from what is known beforehand.")


def check_exact_times(table: Table, time: str) -> None:
    """Refuse a time that is derived from one such as ">365", which the rule for detection limits would make exact."""
    for source in table.sources_of(time):
        if source in table.source_reading.get("beyond_limit", {}):
            hint = "Give the last time seen, and let the status say the rest."
            raise table.error(source, "some times are written with < or >", hint)


def changing_outcomes(table: Table, outcome: Collection[str]) -> list[str]:
    """The outcome's columns, and their sources, that change between the rows of several cases with no word on that."""
    combined, starts = table.prepared.combined, _starts(table, outcome)
    if not combined:
        return []
    columns = (name for name in (*outcome, *table.sources_of(*outcome)) if name not in {*starts, *combined.taken})
    return [name for name in columns if combined.conflicts.get(name, 0) > max(2, 0.01 * len(table.frame))]


def check_combined_outcome(table: Table, outcome: Collection[str]) -> None:
    """Refuse to take the first of a status that is recorded at every visit, or of the visits' dates."""
    if changing := changing_outcomes(table, outcome):
        found = f"the rows of a case differ in {listing(changing)}, so the first value would miss what happened later"
        example = ", ".join(f"{name}: last" for name in changing)
        hint = f"Say under `data` which to take: `take: {{{example}}}`. It may also be `highest`, or `first`."
        raise StudyError("data.combine_by", found, hint)
    time = list(outcome)[1:]
    falling = table.prepared.combined.falling if table.prepared.combined else []
    if unordered := [name for name in (*time, *table.sources_of(*time)) if name in falling]:
        found = f"{listing(unordered)} falls from one row of a case to the next, so the rows are not in order of time"
        raise StudyError("data.take", found, "Sort them, or take the `highest` time and status.")
