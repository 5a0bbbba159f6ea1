"""How performance varies over subgroups or centres."""

from collections.abc import Sequence
from dataclasses import dataclass

from calibreport.reading.sizes import FEW_EVENTS, scarcity
from calibreport.reading.verdicts import OFF, bonferroni, clipping_matters, side
from calibreport.results import Arm, Estimate
from calibreport.results.counts import is_lower_bound
from calibreport.results.index import Index, Level
from calibreport.results.records import FEWEST_IN_LEVEL

FEW_CENTRES = 10
"""With fewer, the variation between centres is estimated only roughly."""


@dataclass(frozen=True)
class Range:
    """The levels with the lowest and the highest estimate of one measure."""

    measure: str
    lowest: tuple[Estimate, Level]
    highest: tuple[Estimate, Level]


@dataclass(frozen=True)
class Heterogeneity:
    """The test of one measure over the levels of one column."""

    column: str
    measure: str
    p: float
    i_squared: float
    clear: bool
    """Whether it stands after correction for all such tests."""


@dataclass(frozen=True)
class Astray:
    """The levels whose intervals exclude the ideal of one measure."""

    measure: str
    above: list[Level]
    below: list[Level]
    doubtful: list[Level]
    """Those that do so only before correction for the number of levels."""


@dataclass(frozen=True)
class Strata:
    """For one arm."""

    levels: list[Level]
    ranges: list[Range]
    tests: list[Heterogeneity]
    astray: list[Astray]
    unquoted: list[Level]
    """The levels that are too small for the text to quote."""
    sparse: list[Level]
    """The levels with fewer than `limit` of the outcomes in `rarer`."""
    rarer: Sequence[str]
    masked_too: bool
    """Whether further levels may be sparse, whose counts are masked or whose estimates are withheld."""
    limit: int = FEW_EVENTS

    @property
    def few(self) -> bool:
        return len(self.levels) < FEW_CENTRES

    @property
    def differing(self) -> list[Heterogeneity]:
        return [test for test in self.tests if test.clear]

    def range(self, measure: str) -> Range | None:
        return next((one for one in self.ranges if one.measure == measure), None)


def _quotable(index: Index, level: Level) -> bool:
    step = next(step for step in index.steps.subgroups if step.column == level.column)
    if step.too_few is not None:
        return level.value not in step.too_few
    size = index.estimate(index.primary, "log_loss", subgroup=level.key)
    return size.rarer_count(index.lost_in(level)) >= FEWEST_IN_LEVEL


def _judged(index: Index, arm: Arm) -> list[str]:
    """A measure that clipping can decide is not repeated in each level, and so is not judged there."""
    return [name for name in index.headline.by_level if not clipping_matters(index, name, arm)]


def _tests(index: Index, arm: Arm) -> list[Heterogeneity]:
    found = [
        (step.column, name, test)
        for step in index.steps.subgroups
        for name in _judged(index, arm)
        if (test := index.statistic(arm, f"heterogeneity_{name}", subgroup=step.column))
    ]
    alpha = (1 - index.steps.bootstrap.level) / max(len(found), 1)
    return [
        Heterogeneity(column, name, test["p"], test["i_squared"], test["p"] < alpha) for column, name, test in found
    ]


def _astray(index: Index, arm: Arm, levels: list[Level], tests: list[Heterogeneity]) -> list[Astray]:
    """Levels that merely share a fault of the whole sample are not named."""
    ideals = {
        name: info.ideal or 0 for name in _judged(index, arm) if (info := index.measures[name]).better == "nearer"
    }
    stretch = bonferroni(index, len(ideals) * sum(_quotable(index, level) for level in index.levels()))
    found = []
    for name, ideal in ideals.items():
        pooled = side(index.estimate(arm, name), ideal)
        differing = {test.column for test in tests if test.measure == name and test.clear}
        groups: dict[str, list[Level]] = {"above": [], "below": [], "compatible": []}
        for level in levels:
            record = index.estimate(arm, name, subgroup=level.key)
            if (position := side(record, ideal)) in OFF and (position != pooled or level.column in differing):
                groups[side(record, ideal, stretch)].append(level)
        found += [Astray(name, *groups.values())] if any(groups.values()) else []
    return found


def read_strata(index: Index, arm: Arm, levels: list[Level]) -> Strata:
    quoted, ranges = [level for level in levels if _quotable(index, level)], []
    for measure in index.available(*index.headline.by_level):
        pairs = [(index.estimate(arm, measure, subgroup=level.key), level) for level in quoted]
        ordered = sorted(
            (pair for pair in pairs if pair[0].estimate is not None), key=lambda pair: pair[0].estimate or 0
        )
        ranges += [Range(measure, ordered[0], ordered[-1])] if len(ordered) > 1 else []
    records = {level: index.estimate(arm, "log_loss", subgroup=level.key) for level in levels}
    sizes = {level: scarcity(record, index.lost_in(level)) for level, record in records.items() if not record.withheld}
    sparse = {level: size for level, size in sizes.items() if size}
    others = (record for level, record in records.items() if level not in sparse)
    masked_too = any(record.withheld or is_lower_bound(record.events or 0) for record in others)
    tests = [test for test in _tests(index, arm) if test.column in {level.column for level in levels}]
    unquoted = [level for level in levels if level not in quoted]
    rarer = sorted({size.rarer for size in sparse.values()})
    return Strata(levels, ranges, tests, _astray(index, arm, quoted, tests), unquoted, list(sparse), rarer, masked_too)


def uneven(index: Index, arm: Arm) -> list[str]:
    """The columns over whose levels the arm's calibration clearly varies, so that its pool cannot be called good."""
    tests = (test for test in _tests(index, arm) if test.clear and index.measures[test.measure].topic == "calibration")
    return list(dict.fromkeys(test.column for test in tests))
