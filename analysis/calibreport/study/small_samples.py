"""Refuses a study whose report could not be written without giving a few people away."""

import itertools
from collections.abc import Iterator

import numpy as np

from calibreport.core.arrays import IntArray
from calibreport.core.dataset import Dataset, Split, tested_rows
from calibreport.core.errors import StudyError
from calibreport.core.outcomes import TimeToEvent
from calibreport.core.rounding import FEWEST_ROWS
from calibreport.core.survival.follow_up import EVENT, FollowUp
from calibreport.study.keys.paper import ReportKeys


def _samples(dataset: Dataset, splits: list[Split]) -> Iterator[tuple[str, IntArray]]:
    """The groups of rows whose size and outcomes the paper cannot do without."""
    everyone, tested = np.arange(len(dataset.units)), tested_rows(splits)
    if 0 < len(tested) < len(everyone):
        yield "the test data", tested
        yield "the development data", np.setdiff1d(everyone, tested)
    else:
        yield "the data", everyone
    if dataset.sets:
        sets = dataset.subgroups[dataset.sets]
        for name in sets.categories:
            yield f"the external set {name!r}", np.flatnonzero(sets == name)


def _between_horizons(follow_up: FollowUp, name: str, fewest: int) -> Iterator[StudyError]:
    times = follow_up.time[follow_up.status == EVENT]
    for start, end in itertools.pairwise(follow_up.horizons):
        if 0 < (events := np.count_nonzero((times > start) & (times <= end))) < fewest:
            found = f"only {events} events of {name} lie between the horizons {start:g} and {end:g}"
            yield StudyError("report.small_cells", found, "Remove one of those horizons.")


def too_small(dataset: Dataset, splits: list[Split], report: ReportKeys) -> Iterator[StudyError]:
    for name, rows in _samples(dataset, splits):
        if len(rows) < FEWEST_ROWS:
            found = f"there are only {len(rows)} rows in {name}, so the results would all but give each one's values"
            yield StudyError("design", found, f"Use at least {FEWEST_ROWS}.")
            continue
        rarest = min(count for count in dataset.outcome.counts(rows) if count)
        if report.small_cells and rarest < report.small_cells:
            by = "" if dataset.outcome.horizon is None else f" by the horizon {dataset.outcome.horizon:g}"
            found = f"the rarest outcome{by} is in only {rarest} rows of {name}, and most measures give that count away"
            yield StudyError("report.small_cells", found, "Use more rows, or a design that tests on all of them.")
        if report.small_cells and isinstance(dataset.outcome, TimeToEvent):
            yield from _between_horizons(dataset.outcome.follow_up.take(rows), name, report.small_cells)
    if report.small_cells and report.primary_measure in ("accuracy", "net_benefit"):
        found = f"{report.primary_measure} is made of counts that `report.small_cells` may have to withhold"
        yield StudyError("report.primary_measure", found, "Choose another.")
