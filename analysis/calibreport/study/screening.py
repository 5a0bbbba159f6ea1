"""Runs the checks of `data/checks` that need the whole dataset, and knows the keys by which a study overrules each."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from calibreport.core.arrays import BoolArray
from calibreport.core.dataset import Dataset
from calibreport.core.errors import StudyError, listing
from calibreport.core.text import fold, fold_category
from calibreport.data.checks.follow_up import follow_up_times
from calibreport.data.checks.odd_values import odd_values
from calibreport.data.checks.scales import check_scale
from calibreport.data.table import Table, blank
from calibreport.results.alerts import Alert
from calibreport.study.problems import Problems
from calibreport.study.schema import Study
from calibreport.study.sources import roles_of

_MOST_ALERTS = 20
"""Of one kind."""


def _numbers(study: Study, dataset: Dataset) -> pd.DataFrame:
    """The numeric columns that the models read, but for those whose `valid` range the study has stated."""
    stated = {fold(name) for name in study.valid}
    columns = {**dataset.inputs, **dataset.features.drop(columns=list(dataset.terms))}
    queried = {name: column for name, column in columns.items() if fold(name) not in stated}
    return pd.DataFrame(queried).select_dtypes("number")


def _files(dataset: Dataset) -> Iterator[tuple[str, BoolArray]]:
    """The rows of the study's own data, which have no name, and of each external set."""
    files = np.zeros(len(dataset), dtype=np.intp) if dataset.files is None else dataset.files
    names = list(dataset.subgroups[dataset.sets].categories) if dataset.sets else ["external"]
    for file in np.unique(files):
        yield ["", *names][file], files == file


def _places(dataset: Dataset) -> Iterator[tuple[str, BoolArray, BoolArray]]:
    """Each group of rows that was recorded apart: its name, its rows, and those from which its model is developed."""
    if dataset.files is not None:
        yield from ((name, rows, dataset.files == 0) for name, rows in _files(dataset) if name)
    elif dataset.centres:
        centres = dataset.subgroups[dataset.centres]
        for name in centres.value_counts().sort_values().index[: 1 if len(centres.categories) == 2 else None]:
            yield name, np.asarray(centres == name), np.asarray(centres != name)
    elif dataset.parts is not None:
        yield "test", np.asarray(dataset.parts == "test"), np.asarray(dataset.parts != "test")


def _of_values(study: Study, dataset: Dataset, problems: Problems) -> Iterator[Alert]:
    files, places = list(_files(dataset)), list(_places(dataset))
    there = "the other centres" if dataset.centres else "the development data"
    for name, column in _numbers(study, dataset).items():
        values, alerts = column.to_numpy(), []
        with problems.noting():
            for place, own, others in places:
                here = f"the centre {place!r}" if dataset.centres else f"the {place} data"
                alerts.append((place, check_scale(str(name), values[own], values[others], here, there)))
            if not any(alert for _, alert in alerts):
                alerts = [(place, odd_values(str(name), values[rows])) for place, rows in files]
            yield from (alert.in_place(place) for place, alert in alerts if alert)


def _named_in_levels(study: Study, column: str) -> set[str]:
    listed = (names for name, names in study.levels.items() if fold(name) == fold(column))
    return set(map(fold_category, next(listed, ())))


def _of_categories(study: Study, dataset: Dataset) -> Iterator[StudyError]:
    """Refuses categories that an external set spells or codes in another way. `levels` vouches for new ones."""
    for place, own, others in _places(dataset) if dataset.files is not None else ():
        for name, column in dataset.features.select_dtypes("category").items():
            seen, named = set(column[others].dropna()), _named_in_levels(study, str(name))
            values = column[own].dropna()
            new = [level for level in values.unique() if level not in seen and fold_category(level) not in named]
            if values.isin(new).sum() > (0.25 if len(seen) == 2 else 0.5) * len(values):
                found = f"it holds {listing(new)} in the {place} data, "
                found += f"but {listing(sorted(seen))} in the development data"
                hint = "Spell them alike in both, or exclude it. If they are new categories, list all under `levels`."
                yield StudyError(f"column {name!r}", found, hint)


def _of_ranges(table: Table, dataset: Dataset) -> Iterator[StudyError]:
    """Refuses a `valid` range that empties most of a column in one part of the study's own table."""
    for place, own, _ in _places(dataset):
        rows = dataset.source_rows[own]
        for stated in table.prepared.valid:
            outside = int(table.out_of_range[stated.column][rows].sum())
            if outside >= 5 and outside > (~blank(table.frame[stated.column])[rows]).sum():
                found = f"most values of {stated.column!r} lie outside {stated.span} in the {place} data"
                yield StudyError(f"valid.{stated.column}", found, "Check their unit. `derive` can convert it.")


def _of_levels(study: Study, dataset: Dataset) -> Iterator[StudyError]:
    for name, column in dataset.features[next(_files(dataset))[1]].select_dtypes("number").items():
        if _named_in_levels(study, str(name)) and column.nunique() > 2 and name not in dataset.subgroups:
            hint = "If they are codes for categories, list it under `categorical`."
            yield StudyError("levels", f"{name!r} is read as numbers", hint)


def _of_follow_up(study: Study, table: Table, dataset: Dataset, notices: list[str]) -> None:
    """Stops at a follow-up time that is a predictor only by default. One that the study names gets a notice."""
    outcome = table.find(study.outcome.column, "outcome")
    times = follow_up_times(dataset, outcome)
    if unasked := [name for name in times if not roles_of(study).names(name)]:
        is_one = "seem to be follow-up times" if len(unasked) > 1 else "seems to be a follow-up time"
        found = f"{listing(unasked)} {is_one}, which cannot be known before the outcome is, and so cannot predict it"
        cure = "List it under `exclude`."
        if not study.outcome.time:
            cure = "Make it the `outcome.time`, with `horizons`, or list it under `exclude`."
        hint = f"{cure} If it is known at the moment of prediction, name it among the `predictors`."
        raise StudyError("predictors", found, hint)
    if times:
        notices.append(f"{listing(times)} may be a follow-up time. If so, remove it from `predictors`.")


def screen(study: Study, table: Table, dataset: Dataset, problems: Problems, notices: list[str]) -> list[Alert]:
    """The alerts on the predictors' values. `problems` gains what must stop the study, and `notices` mere doubts."""
    with problems.noting():
        _of_follow_up(study, table, dataset, notices)
    problems.add([*_of_categories(study, dataset), *_of_levels(study, dataset)])
    if not study.external:
        problems.add(_of_ranges(table, dataset))
    return list(_of_values(study, dataset, problems))[:_MOST_ALERTS]
