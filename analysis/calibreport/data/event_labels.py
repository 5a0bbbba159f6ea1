"""An outcome of two classes that is made from a column of more labels: those of the event, and all the others."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from calibreport.core.errors import StudyError, listing, suggest
from calibreport.core.outcomes import Classes, Outcome, either
from calibreport.core.text import MISSING_AMONG_NUMBERS, fold, match_level
from calibreport.data import limits, numbers
from calibreport.data.columns import ColumnReader, as_missing
from calibreport.data.stray_labels import misspells

_NO_OUTCOME = re.compile(r"\b(lost|ltfu|withdr[ae]w\w*|drop(ped)? ?-?out|refused|censored)\b|失访|脱落|退出|不详")
_DEAD = {"dead", "died", "death", "deceased", "expired", "死亡", "已故", "去世"}
_MISSING_CODE = re.compile(r"-\d+|9+|9+[78]|8{2,}|7{2,}|255")
_STRAY_ROWS, _STRAY_SHARE = 2, 0.01
"""A word that no more rows hold, and no greater share of them, is more likely a remark than an outcome."""


@dataclass(frozen=True)
class EventLabels:
    """The labels that count as the event."""

    names: tuple[str, ...]
    vouched: tuple[str, ...] = ()
    """All the labels, if the study lists them. None of them is then queried, and there may be no other."""


def read_labels(reader: ColumnReader, column: str, event: EventLabels) -> pd.Categorical:
    """The outcome's cells. Words such as "unknown" count as missing, unless the study names them."""
    named = set(map(fold, (*event.names, *event.vouched)))
    if any(name.startswith("+") for name in named):  # On a scale of plus signs, a minus sign is a result.
        named |= {"-", "–", "—", "--"}
    return reader.categories(column, MISSING_AMONG_NUMBERS, named)


def _positions(names: Sequence[str], levels: list[str], codes: dict[str, str]) -> set[int]:
    return {at for name in names if (at := match_level(name, levels, codes)) is not None}


def _doubt(label: str, sizes: dict[str, int], events: Sequence[str]) -> str | None:
    """Why a label that is not among the `events` may be no non-event either."""
    for word in events:
        if misspells(label, sizes[label], word, sizes[word]):
            return f"looks like a misspelling of {word!r}"
        if {fold(label), fold(word)} <= _DEAD:
            return f"means the same as {word!r}"
    if _NO_OUTCOME.search(fold(label)):
        return "may mean that the outcome is not known"
    values = {name: numbers.parse(name, ".") for name in sizes}
    if (value := values[label]) is not None:
        in_scale = value > 0 and value - 1 in values.values()
        return "may be a code for a missing value" if _MISSING_CODE.fullmatch(label) and not in_scale else None
    if all(values[word] is not None for word in events):
        return "is no number, as the event's codes are"
    return (
        "is rare enough to be a slip" if sizes[label] <= min(_STRAY_ROWS, _STRAY_SHARE * sum(sizes.values())) else None
    )


def _check_non_events(column: str, sizes: dict[str, int], events: Sequence[str], known: Sequence[str]) -> None:
    """Refuses a label that would become a non-event by mistake. `known` are those of the development data, if any."""
    for label in (label for label in sizes if label not in events):
        if known:
            doubt = None if fold(label) in map(fold, known) else "is no label of the development data"
        else:
            doubt = _doubt(label, sizes, events)
        if doubt:
            rows = f"{sizes[label]:,} {'row' if sizes[label] == 1 else 'rows'}"
            found = f"{label!r} in {column!r} ({rows}) would count as a non-event, but {doubt}"
            hint = f"Correct it, list it in `outcome.event`, or add {as_missing(column, repr(label))}. "
            raise StudyError("outcome", found, f"{hint}If it is a non-event, list every label under `outcome.classes`.")


def merged_outcome(
    column: str, values: pd.Categorical, event: EventLabels, codes: dict[str, str], like: Outcome | None
) -> Classes:
    """The two classes of `values`, which has no missing entry. An external file's are named `like` the study's."""
    values = values.remove_unused_categories()
    levels = list(values.categories)
    limits.check(len(levels), limits.GROUPS, "labels", "outcome", "The outcome must be a class, not a measurement.")
    is_event = np.isin(range(len(levels)), list(_positions(event.names, levels, codes)))
    others, events = (tuple(np.array(levels, dtype=object)[mask]) for mask in (~is_event, is_event))
    if not events:
        found = f"{column!r} holds none of {listing(event.names)}"
        raise StudyError("outcome.event", found, suggest(event.names[0], levels))
    if not others:
        found = f"every label of {column!r} is listed ({listing(levels)})"
        raise StudyError("outcome.event", found, "Both events and non-events are needed.")
    if event.vouched:
        vouched = _positions([*event.vouched, *event.names], levels, codes)
        if unlisted := [level for at, level in enumerate(levels) if at not in vouched]:
            hint = "List every label, spelled as in the data."
            raise StudyError("outcome.classes", f"{column!r} also holds {listing(unlisted)}", hint)
    else:
        sizes = dict(zip(levels, np.bincount(values.codes).tolist(), strict=True))
        _check_non_events(column, sizes, events, like.merged[0] if like else ())
    classes = like.classes if like else (either(others), either(events))
    return Classes(is_event.astype(np.intp)[values.codes], classes, (others, events))


def check_all_occur(column: str, outcome: Outcome, event: EventLabels, codes: dict[str, str]) -> None:
    """Refuses a label of the event that is in none of the study's files, since it may be misspelt."""
    others, events = outcome.merged or ((), outcome.classes[1:])
    for name in event.names:
        if match_level(name, [*others, *events], codes) is None and fold(name) not in map(fold, event.vouched):
            hint = f"{suggest(name, [*others, *events])} If nobody had it, remove it from the list."
            raise StudyError("outcome.event", f"{name!r} does not occur in {column!r}", hint)
