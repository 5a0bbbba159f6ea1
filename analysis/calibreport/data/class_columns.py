"""Matches columns of supplied predictions to the outcome's classes."""

import re
from collections.abc import Sequence

import pandas as pd

from calibreport.core.arrays import FloatArray
from calibreport.core.dataset import Outcome
from calibreport.core.errors import StudyError, listing
from calibreport.core.scores import Scores
from calibreport.core.text import fold
from calibreport.data.columns import ColumnReader, natural_order
from calibreport.data.outcome import match_level
from calibreport.data.roles import Roles
from calibreport.data.supplied import Supplied, as_scores, check_scale
from calibreport.data.table import Table


def column_classes(roles: Roles, values: pd.Categorical, codes: dict[str, str]) -> list[str]:
    """The classes of the prediction columns, where the study lists none and the labels are their indices."""
    width, levels = max((len(supplied.columns) for supplied in roles.supplied), default=0), list(values.categories)
    indices = [str(index) for index in range(width)]
    if width > 2 and roles.event is None and set(levels) <= set(indices):
        return indices
    if (
        width == len(levels) > 1
        and not codes
        and any(natural_order(level)[0] for level in levels)
        and levels != sorted(levels)
    ):
        found = f"the labels sort as {listing(levels, 4)} or as {listing(sorted(levels), 4)}"
        raise StudyError("outcome.classes", found, "List the classes in the order of the prediction columns.")
    return []


def check_names(columns: Sequence[str], outcome: Outcome) -> None:
    """Columns that are named after the classes must be in the classes' order."""
    endings = [re.compile(rf"(^|[\W_]){re.escape(fold(name))}$") for name in outcome.classes]
    named = [[k for k, ending in enumerate(endings) if ending.search(fold(column))] for column in columns]
    order = [matches[0] for matches in named if len(matches) == 1]
    if len(set(order)) == len(outcome.classes) and order != sorted(order):
        found = f"the columns {listing(columns, 4)} would be taken for the classes {listing(outcome.classes, 4)}"
        raise StudyError("outcome.classes", found, "List the classes in the order of the prediction columns.")


def class_scores(
    reader: ColumnReader, supplied: Supplied, matrix: FloatArray, outcome: Outcome, roles: Roles
) -> Scores:
    n_classes, width = len(outcome.classes), matrix.shape[1]
    if width != n_classes and (width, n_classes) != (1, 2):
        found = f"{supplied.name!r} has {width} column{'s' * (width > 1)}, but the outcome has {n_classes} classes"
        hint = "Give one column a class, and list the classes in that order under `outcome.classes`."
        raise StudyError("predictions", f"{found} ({listing(outcome.classes)})", hint)
    check_scale(reader, supplied, matrix, float(outcome.codes.mean()) if width == 1 else None)
    return as_scores(supplied, matrix[:, ::-1] if event_first(reader.table, supplied, outcome, roles) else matrix)


def event_first(table: Table, supplied: Supplied, outcome: Outcome, roles: Roles) -> bool:
    """Whether two columns, which follow `outcome.classes` or else sorted order, begin with the event's."""
    if len(supplied.columns) != 2:
        return False
    codes = table.code_labels(table.find(roles.outcome, "outcome"))
    if roles.classes:
        return match_level(roles.classes[0], outcome.classes, codes) == 1
    stored = {label: code for code, label in codes.items()}
    other, event = (natural_order(stored.get(name, name)) for name in outcome.classes)
    return event < other
