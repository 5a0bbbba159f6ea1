"""Which classes the outcome has, and which of two is the event."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from calibreport.core.errors import StudyError, listing, suggest
from calibreport.core.outcomes import Classes
from calibreport.core.terms import as_name
from calibreport.core.text import fold, is_no_and_yes, match_level
from calibreport.data import limits
from calibreport.data.columns import as_missing
from calibreport.data.profile import is_date


def _two_classes(column: str, levels: list[str], event: str | None, codes: dict[str, str]) -> list[int]:
    """The positions among `levels` of the other class, and of the event."""
    if event is None:
        by_label = {fold(label): code for code, label in codes.items()}
        for keys in ([fold(level) for level in levels], [by_label.get(fold(level), "") for level in levels]):
            if is_no_and_yes(keys):
                return np.argsort(keys).tolist()
        found = f"{column!r} holds {listing(levels)}, and it is not clear which is the event"
        hint = f"Name the one whose risk is predicted: `outcome: {{column: {column}, event: ...}}`."
        raise StudyError("outcome.event", found, hint)
    index = match_level(event, levels, codes)
    if index is None:
        raise StudyError("outcome.event", f"{event!r} does not occur in {column!r}", suggest(event, levels))
    return [1 - index, index]


def make_outcome(
    column: str, values: pd.Categorical, event: str | None, classes: Sequence[str] | None, codes: dict[str, str]
) -> Classes:
    """The classes of `values`, which has no missing entry. `codes` maps a labelled file's codes to their labels."""
    values = values.remove_unused_categories()
    levels = list(values.categories)
    if len(levels) < 2:
        found = f"the outcome {column!r} has one class only ({listing(levels)})"
        raise StudyError("outcome", found, "Both events and non-events are needed.")
    limits.check(len(levels), limits.CLASSES, "classes", "outcome", "The outcome must be a class, not a measurement.")
    sizes = np.bincount(values.codes)
    if classes is None and len(levels) > 2 and (event is not None or np.median(sizes) <= 1):
        counted = ", ".join(f"{levels[i]!r} ({sizes[i]:,})" for i in np.argsort(-sizes, kind="stable")[:6])
        if is_date(pd.Series(levels)):
            hint = f'For whether there is one, write `derive: {{event: "present({as_name(column)})"}}`.'
            raise StudyError("outcome", f"{column!r} holds dates", hint)
        hint = f"Add codes for a missing outcome as {as_missing(column, '...')}, and correct any misspelling. "
        if event:
            hint += f"If every other value is a non-event, write a list: `event: [{event}]`, which may hold more. "
        hint += "For several classes, leave out `outcome.event`." if event else "The outcome must be a class."
        raise StudyError("outcome", f"{column!r} has {len(levels):,} different values: {counted}", hint)
    if classes is None:
        order = _two_classes(column, levels, event, codes) if len(levels) == 2 else list(range(len(levels)))
        return Classes(np.argsort(order)[values.codes], tuple(levels[index] for index in order))
    matches = [match_level(name, levels, codes) for name in classes]
    if unlisted := [level for index, level in enumerate(levels) if index not in matches]:
        hint = "List every class, spelled as in the data."
        raise StudyError("outcome.classes", f"{column!r} also holds {listing(unlisted)}", hint)
    names = [name if index is None else levels[index] for name, index in zip(classes, matches, strict=True)]
    if len(set(names)) < len(names):
        raise StudyError("outcome.classes", "a class is listed twice", "List each class once.")
    if len(names) == 2 and (event is not None or is_no_and_yes(levels)):
        names = [levels[index] for index in _two_classes(column, levels, event, codes)]
    return Classes(np.array([names.index(level) for level in levels])[values.codes], tuple(names))
