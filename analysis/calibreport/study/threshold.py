"""The threshold of a study that states none: the event rate of the rows that develop its models or calibrators."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from calibreport.core.arrays import IntArray
from calibreport.core.dataset import Dataset, Split, tested_rows
from calibreport.results.steps import RateOf
from calibreport.tasks.base import Task


def rounded_rate(rate: float) -> float:
    """A rate in whole percent. Within 5% of 0 or 1, its distance from there keeps two significant digits.

    >>> [rounded_rate(rate) for rate in (0.091, 0.0143, 0.00267, 0.9962)]
    [0.09, 0.014, 0.0027, 0.9962]
    """
    distance = min(rate, 1 - rate)
    return round(rate, 2 if distance >= 0.05 else 1 - math.floor(math.log10(distance)))


def _event_rate(dataset: Dataset, rows: IntArray) -> float:
    """The share with the event, weighted to the population and for censoring. It is never quite 0 or 1."""
    rate = np.average(dataset.outcome.codes[rows], weights=dataset.fitting_weights(rows))
    return float(rate) if 0 < rate < 1 else abs(float(rate) - 0.5 / len(rows))


def at_event_rate(task: Task, dataset: Dataset, splits: Sequence[Split]) -> Task:
    """The task with each horizon's rate as its threshold. Test rows count only where they also develop."""
    tested = tested_rows(splits)
    learning = np.unique(np.concatenate([rows for split in splits for rows in (split.train, split.calibrate)]))
    untested = np.setdiff1d(learning, tested)
    rows = untested if len(untested) else tested
    source: RateOf = "development" if len(untested) or dataset.fits else "tested"
    rates = {at: rounded_rate(_event_rate(dataset.at(at), rows)) for at in dataset.outcome.horizons}
    return replace(task, threshold=rates[dataset.outcome.horizon], rates=rates, rate_of=source)
