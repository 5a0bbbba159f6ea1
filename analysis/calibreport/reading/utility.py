"""The thresholds at which a model's net benefit clearly exceeds that of treating everyone or no one."""

import itertools
from typing import NamedTuple

from calibreport.results import Arm
from calibreport.results.index import Index

_FEWEST_THRESHOLDS = 3
"""Among a hundred thresholds, one or two can pass by chance."""


class Usefulness(NamedTuple):
    lowest: float | None = None
    highest: float | None = None
    """Both are None if there is no such range."""
    reaches_end: bool = False
    """Whether no higher threshold was examined."""


def usefulness(index: Index, arm: Arm) -> Usefulness | None:
    """The longest run of thresholds where the band of the decision curve lies above both. None if there is no band."""
    curve, band = index.curve(arm, "decision"), index.curve(arm, "decision_band")
    if not curve or not band:
        return None
    treat_all = dict(zip(curve["threshold"], curve["treat_all"], strict=True))
    passes = [
        (threshold, lower is not None and treat_all.get(threshold) is not None and lower > max(treat_all[threshold], 0))
        for threshold, lower in zip(band["threshold"], band["lower"], strict=True)
    ]
    runs = [[pair[0] for pair in run] for passed, run in itertools.groupby(passes, lambda pair: pair[1]) if passed]
    runs = [run for run in runs if len(run) >= _FEWEST_THRESHOLDS]
    if not runs:
        return Usefulness()
    longest = max(runs, key=len)
    return Usefulness(longest[0], longest[-1], longest[-1] == passes[-1][0])
