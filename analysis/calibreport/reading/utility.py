"""The thresholds at which a model's net benefit clearly exceeds that of treating everyone or no one."""

import itertools
from collections.abc import Iterable
from typing import NamedTuple

from calibreport.reading.verdicts import side
from calibreport.results import Arm
from calibreport.results.index import Index

_FEWEST_THRESHOLDS = 3
"""Among a hundred thresholds, one or two can pass by chance."""
_SECOND_WIDTH = 0.05
_NARROW = 1.35
"""The ratio of the odds at its ends below which a range of thresholds is narrow."""
_MOST = 0.75
"""The share of their whole span that several ranges must fill to be given as most of it."""


class Usefulness(NamedTuple):
    lowest: float | None = None
    highest: float | None = None
    """Both are None if there is no such range."""
    reaches_end: bool = False
    """Whether no higher threshold was examined."""
    others: tuple[tuple[float, float], ...] = ()
    """The ends of the next widest range, if that is wide enough to matter, and of any that lie between the two."""

    @property
    def ranges(self) -> list[tuple[float, float]]:
        """Those that the paper gives, from the lowest up."""
        if self.lowest is None or self.highest is None:
            return []
        return sorted([(self.lowest, self.highest), *self.others])

    def covers(self, threshold: float) -> bool:
        """Whether the threshold lies between the ends of the ranges."""
        return bool(self.ranges) and self.ranges[0][0] <= threshold <= self.ranges[-1][1]

    @property
    def is_narrow(self) -> bool:
        if self.lowest is None or self.highest is None or self.others or self.reaches_end:
            return False
        return self.highest * (1 - self.lowest) < _NARROW * self.lowest * (1 - self.highest)

    @property
    def fills_span(self) -> bool:
        """Whether there are several ranges, with only small gaps between them."""
        ranges = self.ranges
        return len(ranges) > 1 and sum(end - start for start, end in ranges) >= _MOST * (ranges[-1][1] - ranges[0][0])


def _least_gains(index: Index, arm: Arm) -> list[float]:
    """The band's, but none at the study's threshold if the interval that is printed for it holds zero."""
    band, threshold = index.curve(arm, "decision_band"), index.steps.measures.threshold
    gains = [gain or 0 for gain in band["least_gain"]]
    if side(index.estimate(arm, "net_benefit"), 0) in ("compatible", "below"):
        gains[min(range(len(gains)), key=lambda at: abs(band["threshold"][at] - threshold))] = 0
    return gains


def usefulness(index: Index, arm: Arm) -> Usefulness | None:
    """None if the results lack the limits of the gain."""
    band = index.curve(arm, "decision_band")
    return useful_run(band["threshold"], _least_gains(index, arm)) if "least_gain" in band else None


def useful_run(thresholds: Iterable[float], least_gains: Iterable[float | None]) -> Usefulness:
    """The widest run of thresholds with a clear gain over both."""
    passes = [(at, (gain or 0) > 0) for at, gain in zip(thresholds, least_gains, strict=True)]
    runs = [[pair[0] for pair in run] for passed, run in itertools.groupby(passes, lambda pair: pair[1]) if passed]
    runs = [run for run in runs if len(run) >= _FEWEST_THRESHOLDS]
    if not runs:
        return Usefulness()
    widest, *rest = sorted(runs, key=lambda run: run[0] - run[-1])  # The thresholds lie closer at low risks.
    second = next((run for run in rest if round(run[-1] - run[0], 6) >= _SECOND_WIDTH), widest)
    first, last = sorted((widest[0], second[0]))
    others = tuple((run[0], run[-1]) for run in rest if first <= run[0] <= last)
    return Usefulness(widest[0], widest[-1], widest[-1] == passes[-1][0], others)


def is_clear_at(index: Index, arm: Arm, threshold: float) -> bool:
    """Whether the gain over both is clear at the examined threshold that lies nearest."""
    band = index.curve(arm, "decision_band")
    pairs = zip(band["threshold"], _least_gains(index, arm), strict=True)
    return (min(pairs, key=lambda pair: abs(pair[0] - threshold))[1] or 0) > 0
