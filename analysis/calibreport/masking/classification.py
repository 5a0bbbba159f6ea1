"""Confusion matrices, bands of risk, and the measures that are their counts as fractions."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from calibreport.core.arrays import IntArray
from calibreport.masking.ledger import NEVER, Ledger
from calibreport.results import Arm, Curve, Difference, Estimate, Note, Results, Statistic
from calibreport.results.counts import Masked
from calibreport.results.records import OfSample
from calibreport.results.steps import MeasuresStep, SubgroupStep
from calibreport.results.withholding import with_round_means, withheld

_CELLS = {"events": ("tp", "fn"), "others": ("fp", "tn")}
"""Each outcome's positive and negative cell."""
_NEEDS = {"sensitivity": ("events",), "specificity": ("others",)}
"""The outcomes whose cells a measure gives away. Any other measure of classification needs both."""
_REVEAL_IN_BAND = {
    "n": ("n", "observed", "lower", "upper", "share", "risk"),
    "events": ("events", "observed", "lower", "upper"),
}
"""The series that give away each of a band's counts."""


class Place(NamedTuple):
    """The predictions that a count is of."""

    horizon: float | None
    arm: Arm
    partition: str
    subgroup: str


def _whole(count: float | None) -> int:
    """A weighted count or a mean over folds, as people. Any at all is at least one."""
    return max(round(count), 1) if count and count > 0 else 0


class _Classification:
    """The counts of one horizon. A key holds a place, an outcome and a threshold, which for the main one is None."""

    def __init__(self, results: Results, ledger: Ledger) -> None:
        self.results = results
        self.ledger = ledger
        (self.settings,) = results.steps_of(MeasuresStep)
        steps = results.steps_of(SubgroupStep)
        self.sets = [f"{step.column}={value}" for step in steps if step.sets for value in step.levels]
        self.topics = {measure.name: measure.topic for measure in (*results.class_measures, *results.measures)}
        self.counted = [self.place_of(statistic) for statistic in results.statistics if statistic.kind == "confusion"]
        self.why = Note(code="small_cell", count=ledger.fewest)

    def place_of(self, record: OfSample, arm: Arm | None = None) -> Place:
        return Place(self.results.horizon, arm or record.arm, record.partition, record.subgroup)

    def _positive(self, place: Place, outcome: str, threshold: float | None, count: int) -> int:
        """The count of one outcome that reaches a threshold. With the negative ones, it makes up a known total."""
        key = (*place, outcome, threshold)
        self.ledger.adds_up((*place, outcome), [key, (*key, "negative")])
        if self.sets and not place.subgroup:
            in_sets = [place._replace(subgroup=name) for name in self.sets]
            self.ledger.adds_up(key, [(*in_set, outcome, threshold) for in_set in in_sets])
        return self.ledger.count(key, count, cost=10 if threshold is None else 2)

    def confusion(self, matrix: Statistic) -> Statistic:
        place = self.place_of(matrix)
        shown = {}
        for outcome, (positive_cell, negative_cell) in _CELLS.items():
            positive = _whole(matrix.values[positive_cell])
            negative = _whole(matrix.values[negative_cell])
            self.ledger.count((*place, outcome), positive + negative, NEVER)
            shown[positive_cell] = self._positive(place, outcome, None, positive)
            shown[negative_cell] = self.ledger.count((*place, outcome, None, "negative"), negative)
        masked = {cell: count for cell, count in shown.items() if isinstance(count, Masked)}
        return matrix.model_copy(update={"values": matrix.values | dict.fromkeys(masked), "masked": masked})

    def _tie_to_main(self, place: Place, outcome: str) -> None:
        """Enter how the main threshold's count relates to the listed ones': it is one of them, or lies among them."""
        main, listed = self.settings.threshold, self.settings.thresholds
        if self.settings.rule:
            return
        if main in listed:
            self.ledger.adds_up((*place, outcome, None), [(*place, outcome, main)])
        else:
            order = [None if threshold == main else threshold for threshold in sorted([main, *listed], reverse=True)]
            self.ledger.rises([(*place, outcome, threshold) for threshold in order])

    def _enter_bands(self, place: Place, outcome: str, counts: IntArray) -> None:
        """Enter the sums that one outcome's `counts` in the bands of risk take part in."""
        bands: list[Hashable] = [(*place, outcome, "band", band) for band in range(len(counts))]
        self.ledger.count((*place, outcome), int(counts.sum()), NEVER)
        self.ledger.adds_up((*place, outcome), bands)
        for first_above, threshold in enumerate(self.settings.thresholds, 1):
            self._positive(place, outcome, threshold, int(counts[first_above:].sum()))
            self.ledger.adds_up((*place, outcome, threshold), bands[first_above:])
        self._tie_to_main(place, outcome)

    def bands(self, curve: Curve) -> Curve:
        place = self.place_of(curve)
        rows = np.array([_whole(count) for count in curve.series["n"]])
        events = np.array([_whole(count) for count in curve.series["events"]])
        self._enter_bands(place, "events", events)
        self._enter_bands(place, "others", (rows - events).clip(0))
        series = {name: list(values) for name, values in curve.series.items()}
        masked: dict[str, dict[int, int]] = {}
        for band in range(len(rows)):
            self.ledger.adds_up((*place, "band", band), [(*place, outcome, "band", band) for outcome in _CELLS])
            shown = {
                "n": self.ledger.count((*place, "band", band), int(rows[band]), cost=3),
                "events": self.ledger.count((*place, "events", "band", band), int(events[band])),
            }
            for name, count in shown.items():
                if isinstance(count, Masked):
                    masked.setdefault(name, {})[band] = count
                    for revealing in _REVEAL_IN_BAND[name]:
                        series[revealing][band] = None
        if not masked:
            return curve
        return with_round_means(curve.model_copy(update={"series": series, "masked": masked}))

    def class_confusion(self, curve: Curve) -> Curve:
        place = self.place_of(curve)
        cells = list(zip(curve.series["true"], curve.series["predicted"], strict=True))
        counts = dict(zip(cells, map(_whole, curve.series["count"]), strict=True))
        for true in dict.fromkeys(curve.series["true"]):
            of_class = [cell for cell in cells if cell[0] == true]
            self.ledger.count((*place, true), sum(counts[cell] for cell in of_class), NEVER)
            self.ledger.adds_up((*place, true), [(*place, cell) for cell in of_class])
        wrong = [cell for cell in cells if cell[0] != cell[1]]
        errors = sum(counts[cell] for cell in wrong)
        self.ledger.count((*place, "errors"), errors, NEVER)
        self.ledger.adds_up((*place, "errors"), [(*place, cell) for cell in wrong])
        shown = [self.ledger.count((*place, cell), counts[cell]) for cell in cells]
        masked = {index: count for index, count in enumerate(shown) if isinstance(count, Masked)}
        if not masked:
            return curve
        values = [None if index in masked else count for index, count in enumerate(curve.series["count"])]
        return curve.model_copy(update={"series": curve.series | {"count": values}, "masked": {"count": masked}})

    def _small_errors_in(self, column: str, record: Estimate) -> bool:
        """Whether a level of a subgroup column has few right or few wrong classes."""
        levels = (level for level in self.results.estimates if level.subgroup.partition("=")[0] == column)
        shares = [(level.estimate, level.n) for level in levels if level.measure == record.measure]
        return any(share is None or self.ledger.is_small(round(min(share, 1 - share) * n)) for share, n in shares)

    def _reveals(self, record: Estimate, arm: Arm, matrices: dict[Place, Curve]) -> bool:
        """Whether a measure of classification could give away a small or masked count of this arm."""
        place = self.place_of(record, arm)
        several_classes = len(self.results.classes) > 2
        if record.class_:
            return True
        if record.subgroup and record.subgroup not in self.sets:
            column = record.subgroup.partition("=")[0]
            return not several_classes or record.measure != "accuracy" or self._small_errors_in(column, record)
        if several_classes and record.measure == "accuracy":
            return self.ledger.is_masked((*place, "errors"))
        if several_classes:
            return place in matrices and bool(matrices[place].masked)
        threshold = getattr(record, "threshold", None)
        # An estimate that is corrected for optimism has no cells of its own, but lies close to the apparent one.
        alike = [other for other in self.counted if other.arm == arm and other.subgroup == record.subgroup]
        places = [place] if place in alike else [place, *alike]
        outcomes = _NEEDS.get(record.measure, tuple(_CELLS))
        keys = [(*counted, outcome, threshold) for counted in places for outcome in outcomes]
        return any(map(self.ledger.is_masked, keys))

    def estimate(self, record: Estimate, matrices: dict[Place, Curve]) -> Estimate:
        if self.topics[record.measure] != "classification" or record.interval == "exact" or record.estimate is None:
            return record
        arms = [record.arm, record.reference] if isinstance(record, Difference) else [record.arm]
        return withheld(record, self.why) if any(self._reveals(record, arm, matrices) for arm in arms) else record


def masked_classification(results: Results, ledger: Ledger) -> Results:
    counts = _Classification(results, ledger)
    statistics = []
    for statistic in results.statistics:
        if statistic.kind == "fold":
            absent = [name for name in statistic.values if counts.topics[name] == "classification"]
            statistic = statistic.model_copy(update={"values": statistic.values | dict.fromkeys(absent)})
        elif statistic.kind == "confusion":
            statistic = counts.confusion(statistic)
        statistics.append(statistic)
    curves = []
    for curve in results.curves:
        if curve.kind == "bands":
            curve = counts.bands(curve)
        elif curve.kind == "confusion":
            curve = counts.class_confusion(curve)
        curves.append(curve)
    update: dict[str, object] = {"statistics": statistics, "curves": curves}
    if ledger.closed:
        matrices = {counts.place_of(curve): curve for curve in curves if curve.kind == "confusion"}
        for table in ("estimates", "differences", "thresholds"):
            update[table] = [counts.estimate(record, matrices) for record in getattr(results, table)]
    return results.model_copy(update=update)
