"""Judgements on probabilities of several classes."""

from collections.abc import Iterator
from functools import cached_property

from calibreport.reading.base import Conclusion, Fault, Reading
from calibreport.reading.limitations import Limitation
from calibreport.reading.sizes import FEW_EVENTS
from calibreport.reading.verdicts import side
from calibreport.results import Estimate


class MulticlassReading(Reading):
    def _by_class(self, measure: str) -> list[Estimate]:
        """The primary arm's estimates that exist, from the lowest up."""
        index, arm = self._index, self._question.primary
        classes = [name for name in index.classes if index.has(arm, measure, class_=name)]
        records = [index.estimate(arm, measure, class_=name) for name in classes]
        estimated = [record for record in records if record.estimate is not None]
        return sorted(estimated, key=lambda record: record.estimate or 0)

    @cached_property
    def class_ranges(self) -> dict[str, list[Estimate]]:
        """The classes' estimates of each measure that the design does not pin."""
        ratio = [] if self.pinned(self._question.primary) else ["oe_ratio"]
        ranges = {name: self._by_class(name) for name in (*ratio, "auc", "calibration_slope")}
        return {name: records for name, records in ranges.items() if len(records) > 1}

    @cached_property
    def spread_of_classes(self) -> tuple[Fault, int] | None:
        """The fault that the slopes of most classes share, and how many show it. One class alone may by chance."""
        sides = [side(record, 1) for record in self._by_class("calibration_slope")]
        shared: list[tuple[Fault, int]] = [("extreme", sides.count("below")), ("moderate", sides.count("above"))]
        most = next((pair for pair in shared if 2 * pair[1] > len(self._index.classes)), None)
        return most if self.judges(self._question.primary) and not self.many_classes else None

    def on_calibration(self) -> Conclusion:
        if self.spread_of_classes:
            return Conclusion("miscalibrated", self.spread_of_classes[:1])
        error = self._index.estimate(self._question.primary, "top_label_ece")
        is_material = side(error, self.margin(error.measure).size) == "above"
        return Conclusion("miscalibrated" if is_material else "calibration_unknown")

    def _own_limits_of_precision(self) -> Iterator[Limitation]:
        smallest = min((record.events or 0 for record in self._by_class("ece")), default=FEW_EVENTS)
        if smallest < FEW_EVENTS:
            yield Limitation("small_class", count=smallest)
