"""Confusion matrices, bands of risk, and the measures that are their counts as fractions."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from calibreport.masking.ledger import NEVER, Ledger
from calibreport.results import Arm, Curve, Difference, Estimate, Note, Results, Statistic
from calibreport.results.counts import Masked
from calibreport.results.records import OfSample
from calibreport.results.steps import MeasuresStep, SubgroupStep
from calibreport.results.withholding import with_round_means, withheld

_ROWS = {"events": ("tp", "fn"), "others": ("fp", "tn")}
"""For each outcome, its positive and its negative cell."""
_NEEDS = {"sensitivity": ("events",), "specificity": ("others",)}
"""The outcomes whose cells a measure gives away. Any other measure of classification needs both."""

Place = tuple[Any, ...]


def _whole(count: float | None) -> int:
    """A weighted count or a mean over folds, as people. Any at all is at least one."""
    return max(round(count), 1) if count and count > 0 else 0


class _Classification:
    """The counts of one horizon. A key holds a place, an outcome and a threshold, which for the main one is None."""

    def __init__(self, results: Results, ledger: Ledger) -> None:
        self.results, self.ledger, (self.settings,) = results, ledger, results.steps_of(MeasuresStep)
        steps = results.steps_of(SubgroupStep)
        self.sets = [f"{step.column}={value}" for step in steps if step.sets for value in step.levels]
        self.topics = {one.name: one.topic for one in (*results.class_measures, *results.measures)}
        self.counted = [self.place_of(one) for one in results.statistics if one.kind == "confusion"]
        self.why = Note(code="small_cell", count=ledger.fewest)

    def place_of(self, record: OfSample, arm: Arm | None = None) -> Place:
        return self.results.horizon, arm or record.arm, record.partition, record.subgroup

    def _positive(self, place: Place, row: str, threshold: float | None, count: int) -> int:
        """Those of one outcome who reach a threshold. With the negative ones, they make up a known total."""
        key = (*place, row, threshold)
        self.ledger.adds_up((*place, row), [key, (*key, "negative")])
        if self.sets and not place[-1]:
            self.ledger.adds_up(key, [(*place[:-1], name, row, threshold) for name in self.sets])
        return self.ledger.count(key, count, 10 if threshold is None else 2)

    def confusion(self, matrix: Statistic) -> Statistic:
        place, shown = self.place_of(matrix), {}
        for row, cells in _ROWS.items():
            positive, negative = (_whole(matrix.values[cell]) for cell in cells)
            self.ledger.count((*place, row), positive + negative, NEVER)
            shown[cells[0]] = self._positive(place, row, None, positive)
            shown[cells[1]] = self.ledger.count((*place, row, None, "negative"), negative)
        masked = {cell: count for cell, count in shown.items() if isinstance(count, Masked)}
        return matrix.model_copy(update={"values": matrix.values | dict.fromkeys(masked), "masked": masked})

    def _tie_to_main(self, place: Place, row: str) -> None:
        """The main threshold is one of the listed ones, or lies among them."""
        main, listed = self.settings.threshold, self.settings.thresholds
        if self.settings.rule:
            return
        if main in listed:
            self.ledger.adds_up((*place, row, None), [(*place, row, main)])
        else:
            order = [None if at == main else at for at in sorted([main, *listed], reverse=True)]
            self.ledger.rises([(*place, row, threshold) for threshold in order])

    def bands(self, curve: Curve) -> Curve:
        place, thresholds = self.place_of(curve), self.settings.thresholds
        rows, events = (np.array([*map(_whole, curve.series[name])]) for name in ("n", "events"))
        for row, counts in (("events", events), ("others", (rows - events).clip(0))):
            bands: list[Hashable] = [(*place, row, "band", at) for at in range(len(counts))]
            self.ledger.count((*place, row), int(counts.sum()), NEVER)
            self.ledger.adds_up((*place, row), bands)
            for at, threshold in enumerate(thresholds, 1):
                self._positive(place, row, threshold, int(counts[at:].sum()))
                self.ledger.adds_up((*place, row, threshold), bands[at:])
            self._tie_to_main(place, row)
        series, masked = {name: list(values) for name, values in curve.series.items()}, dict[str, dict[int, int]]()
        for at in range(len(rows)):
            self.ledger.adds_up((*place, "band", at), [(*place, row, "band", at) for row in _ROWS])
            shown = {
                "n": self.ledger.count((*place, "band", at), int(rows[at]), 3),
                "events": self.ledger.count((*place, "events", "band", at), int(events[at])),
            }
            for name in (name for name, count in shown.items() if isinstance(count, Masked)):
                masked.setdefault(name, {})[at] = shown[name]
                for other in (name, "observed", "lower", "upper", *(("share", "risk") if name == "n" else ())):
                    series[other][at] = None
        return with_round_means(curve.model_copy(update={"series": series, "masked": masked})) if masked else curve

    def class_confusion(self, curve: Curve) -> Curve:
        place, cells = self.place_of(curve), list(zip(curve.series["true"], curve.series["predicted"], strict=True))
        counts = dict(zip(cells, map(_whole, curve.series["count"]), strict=True))
        for true in dict.fromkeys(curve.series["true"]):
            own = [cell for cell in cells if cell[0] == true]
            self.ledger.count((*place, true), sum(counts[cell] for cell in own), NEVER)
            self.ledger.adds_up((*place, true), [(*place, cell) for cell in own])
        wrong = [cell for cell in cells if cell[0] != cell[1]]
        errors = sum(counts[cell] for cell in wrong)
        self.ledger.count((*place, "errors"), errors, NEVER)
        self.ledger.adds_up((*place, "errors"), [(*place, cell) for cell in wrong])
        shown = [self.ledger.count((*place, cell), counts[cell]) for cell in cells]
        masked = {at: count for at, count in enumerate(shown) if isinstance(count, Masked)}
        if not masked:
            return curve
        values = [None if at in masked else count for at, count in enumerate(curve.series["count"])]
        return curve.model_copy(update={"series": curve.series | {"count": values}, "masked": {"count": masked}})

    def _small_errors_in(self, column: str, record: Estimate) -> bool:
        """Whether a level of a subgroup column has few right or few wrong classes."""
        levels = (one for one in self.results.estimates if one.subgroup.partition("=")[0] == column)
        shares = [(one.estimate, one.n) for one in levels if one.measure == record.measure]
        return any(share is None or self.ledger.is_small(round(min(share, 1 - share) * n)) for share, n in shares)

    def _reveals(self, record: Estimate, arm: Arm, matrices: dict[Place, Curve]) -> bool:
        place, classes = self.place_of(record, arm), len(self.results.classes) > 2
        if record.class_:
            return True
        if record.subgroup and record.subgroup not in self.sets:
            column = record.subgroup.partition("=")[0]
            return not classes or record.measure != "accuracy" or self._small_errors_in(column, record)
        if record.partition == "bounded":
            return True
        if classes and record.measure == "accuracy":
            return self.ledger.is_masked((*place, "errors"))
        if classes:
            return place in matrices and bool(matrices[place].masked)
        threshold = getattr(record, "threshold", None)
        # An estimate that is corrected for optimism has no cells of its own, but lies close to the apparent one.
        places = [one for one in self.counted if (one[1], one[-1]) == (arm, record.subgroup)]
        places = [place] if place in places else [place, *places]
        keys = [(*one, row, threshold) for one in places for row in _NEEDS.get(record.measure, tuple(_ROWS))]
        return any(map(self.ledger.is_masked, keys))

    def estimate(self, record: Estimate, matrices: dict[Place, Curve]) -> Estimate:
        if self.topics[record.measure] != "classification" or record.interval == "exact" or record.estimate is None:
            return record
        arms = [record.arm, record.reference] if isinstance(record, Difference) else [record.arm]
        return withheld(record, self.why) if any(self._reveals(record, arm, matrices) for arm in arms) else record


def masked_classification(results: Results, ledger: Ledger) -> Results:
    counts, statistics, curves = _Classification(results, ledger), [], []
    for statistic in results.statistics:
        if statistic.kind == "fold":
            absent = [name for name in statistic.values if counts.topics[name] == "classification"]
            statistic = statistic.model_copy(update={"values": statistic.values | dict.fromkeys(absent)})
        statistics.append(counts.confusion(statistic) if statistic.kind == "confusion" else statistic)
    for curve in results.curves:
        masking = {"bands": counts.bands, "confusion": counts.class_confusion}.get(curve.kind)
        curves.append(masking(curve) if masking else curve)
    update: dict[str, object] = {"statistics": statistics, "curves": curves}
    matrices = {counts.place_of(curve): curve for curve in curves if curve.kind == "confusion"}
    for table in ("estimates", "differences", "thresholds") if ledger.closed else ():
        update[table] = [counts.estimate(record, matrices) for record in getattr(results, table)]
    return results.model_copy(update=update)
