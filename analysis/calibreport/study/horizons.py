"""Turns the data of a time to an event into one two-class study for each horizon, and checks each."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from calibreport.core.arrays import IntArray
from calibreport.core.dataset import Dataset, Split, tested_rows
from calibreport.core.errors import StudyError
from calibreport.core.outcomes import TimeToEvent
from calibreport.core.survival.follow_up import CENSORED, COMPETING, EVENT, FREE, LOST, FollowUp
from calibreport.core.text import fold, singular_and_plural
from calibreport.data.table import Table
from calibreport.results.alerts import Alert
from calibreport.results.base import Step
from calibreport.results.data_steps import ExternalDataStep, SuppliedStep, TableStep
from calibreport.results.follow_up import Cohort, FollowUpStep, States
from calibreport.study.schema import Study
from calibreport.study.sources import columns_by_horizon
from calibreport.validation.censoring import few_followed

_GRID = 241


def unit_in(name: str) -> str | None:
    """The unit, in the plural, that a column's name shows."""
    words = set(fold(name).replace("_", " ").split())
    return next((f"{unit}s" for unit in ("year", "month", "week", "day", "hour") if {unit, f"{unit}s"} & words), None)


def unit_of(study: Study) -> str:
    """In the plural: as stated, or as the column's name says."""
    stated = study.outcome.time_unit
    return singular_and_plural(stated)[1] if stated else unit_in(study.outcome.time or "") or "time units"


def _falling(study: Study, dataset: Dataset, follow_up: FollowUp) -> Iterator[Alert]:
    for keys in study.predictions:
        if keys.scale == "survival" and (follow_up.status == COMPETING).any():
            found = "with competing events, 1 − survival is not this event's risk"
            raise StudyError("predictions", found, f"Supply the cumulative incidence for {keys.arm!r}.")
        risks = np.array([scores.risk() for scores in dataset.by_horizon[keys.arm]])
        count = 0 if keys.scale == "score" else int((np.diff(risks, axis=0) < -1e-9).any(axis=0).sum())
        if 2 * count > len(dataset):
            hint = "If they are risks, remove" if keys.scale == "survival" else "For survival probabilities, set"
            found = f"most risks of {keys.arm!r} fall with the horizon"
            raise StudyError("predictions", found, f"{hint} `scale: survival`. Otherwise check the columns under `at`.")
        yield from [Alert(code="falling_risks", name=keys.arm, count=count)] * bool(count)


def _steps_at(steps: list[Step], study: Study, table: Table, dataset: Dataset, at: int) -> Iterator[Step]:
    """For the horizon of index `at`. It checks each table's rows, which follow each other as their steps do."""
    start, columns = 0, {keys.arm: columns_by_horizon(study, keys)[at] for keys in study.predictions}
    for step in steps:
        if isinstance(step, TableStep):
            rows, start = dataset.rows[start : start + step.n], start + step.n
            whose = f" of the external {step.name or 'data'}" if isinstance(step, ExternalDataStep) else ""
            check_rows(dataset, rows, whose, unit_of(study))
            yield step.model_copy(update={"class_counts": dataset.outcome.counts(rows).tolist()})
        elif isinstance(step, SuppliedStep) and step.name in columns:
            yield step.model_copy(update={"runs": 1, "columns": [table.find(columns[step.name], "")]})
        else:
            yield step


def at_each_horizon(
    study: Study, table: Table, dataset: Dataset, steps: list[Step]
) -> list[tuple[Dataset, list[Step]]]:
    """The data and the steps of their reading. A model's columns for the horizons were read as its runs."""
    if not isinstance(dataset.outcome, TimeToEvent):
        return [(dataset, steps)]
    follow_up = dataset.outcome.follow_up
    given = {
        keys.arm: [dataset.supplied[keys.arm], *dataset.later_runs.get(keys.arm, [])] for keys in study.predictions
    }
    dataset = replace(dataset, by_horizon=given, later_runs={})
    steps = [*steps, *_falling(study, dataset, follow_up)]
    datasets = map(dataset.at, follow_up.horizons)
    return [(own, list(_steps_at(steps, study, table, own, at))) for at, own in enumerate(datasets)]


def check_rows(dataset: Dataset, rows: IntArray, whose: str, unit: str) -> None:
    assert isinstance(dataset.outcome, TimeToEvent)
    own = dataset.outcome.follow_up.take(rows)
    for stratum in own.censoring.ending_early():
        where = whose + f" in {own.levels[stratum]}" * bool(own.levels[stratum])
        end = own.time[own.strata == stratum].max()
        found = f"follow-up{where} ends at {end:.4g} {unit}, before horizon {own.horizon:g}"
        hint = "Check the unit or shorten the horizon."
        raise StudyError("horizons", found, hint + " Or use fewer folds, or fewer strata." * bool(where))
    for name, states in (("events", [EVENT]), ("non-events", [FREE, COMPETING])):
        if not np.isin(own.states, states).any():
            hint = "Check the unit of the horizon and the status codes, or choose another horizon."
            raise StudyError("horizons", f"no {name}{whose} by horizon {own.horizon:g}", hint)


def _cohort(follow_up: FollowUp, ticks: Sequence[float], **facts: Any) -> Cohort:
    grid, states = np.linspace(0, follow_up.horizons[-1], _GRID), []
    for horizon in follow_up.horizons:
        counts = np.bincount(follow_up.at(horizon).states, minlength=4)[[EVENT, COMPETING, LOST, FREE]].tolist()
        states.append(dict(zip(States.model_fields, [horizon, *counts], strict=True)))
    event, competing = (follow_up.last.incidence(grid, cause).round(6).tolist() for cause in (EVENT, COMPETING))
    at_risk = [int((follow_up.time >= tick).sum()) for tick in ticks]
    sizes = {"n": len(follow_up.time), "median": follow_up.median(), "states": states, "at_risk": at_risk}
    return Cohort.model_validate({**facts, **sizes, "incidence": event, "competing": competing})


def _ticks(last: float) -> list[float]:
    steps = (step * 10.0**power for power in range(-9, 12) for step in (1, 2, 5))
    step = next(step for step in steps if last / step <= 6)
    return np.round(np.arange(0, last * (1 + 1e-9), step), 12).tolist()


def describe_follow_up(
    study: Study, table: Table, dataset: Dataset, splits: Sequence[Split], calibrates: bool
) -> Iterator[Step]:
    """It refuses a split whose rows cannot be weighted."""
    if not isinstance(dataset.outcome, TimeToEvent):
        return
    follow_up = dataset.outcome.follow_up
    unit, tested = unit_of(study), np.isin(dataset.rows, tested_rows(splits))
    check_rows(dataset, np.flatnonzero(tested), " in the test rows", unit)
    for split in splits:
        for role, rows in (("training", split.train), ("calibration", split.calibrate)):
            if len(rows) and (calibrates or role == "training"):
                check_rows(dataset, rows, f" in the {role} rows" + f" of fold {split.fold}" * (len(splits) > 1), unit)
    groups = [("all", "", tested)] if tested.all() else [("development", "", ~tested), ("test", "", tested)]
    if dataset.sets:
        sets = dataset.subgroups[dataset.sets]
        groups[1:] = (("place", name, sets.codes == code) for code, name in enumerate(sets.categories))
    ticks, by, statuses = _ticks(follow_up.horizons[-1]), study.outcome.censoring_by, dataset.outcome.statuses
    yield FollowUpStep(
        time=table.find(study.outcome.time or "", "outcome.time"),
        unit=unit,
        codes={
            "event": list(statuses[EVENT]),
            "censored": list(statuses[CENSORED]),
            "competing": list(statuses[COMPETING]),
        },
        horizons=list(follow_up.horizons),
        censoring_by=table.find(by, "outcome.censoring_by") if by else "",
        fifths=follow_up.levels[0].startswith("fifth"),
        ticks=ticks,
        cohorts=[_cohort(follow_up.take(rows), ticks, kind=kind, name=name) for kind, name, rows in groups],
    )
    alerts = (alert for _, _, rows in groups[len(groups) > 1 :] for alert in few_followed(follow_up.take(rows), unit))
    yield from sorted(alerts, key=lambda alert: -alert.value)[:1]
