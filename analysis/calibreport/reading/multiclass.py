"""Judgements on probabilities of several classes."""

from collections.abc import Iterator

from calibreport.reading.base import Conclusion, Fault, Reading
from calibreport.reading.binary import is_wide
from calibreport.reading.limitations import Limitation
from calibreport.reading.sizes import FEW_EVENTS
from calibreport.reading.verdicts import OFF, side
from calibreport.results import Arm, Estimate


class MulticlassReading(Reading):
    def _by_class(self, measure: str, arm: Arm) -> list[Estimate]:
        """The arm's estimates that exist, from the lowest up."""
        index = self._index
        classes = [name for name in index.classes if index.has(arm, measure, class_=name)]
        records = [index.estimate(arm, measure, class_=name) for name in classes]
        estimated = [record for record in records if record.estimate is not None]
        return sorted(estimated, key=lambda record: record.estimate or 0)

    def class_ranges(self, arm: Arm, even_if_pinned: bool = False) -> dict[str, list[Estimate]]:
        """The classes' estimates of each measure, but for O:E ratios that the design has drawn to 1."""
        ranges = {name: self._by_class(name, arm) for name in ("auc", "oe_ratio", "calibration_slope")}
        if self.pinned(arm) and not even_if_pinned and not any(side(ratio, 1) in OFF for ratio in ranges["oe_ratio"]):
            del ranges["oe_ratio"]
        return {name: records for name, records in ranges.items() if len(records) > 1}

    def _telling_slopes(self, arm: Arm) -> list[Estimate]:
        """The slopes that bear on spread, which those of probabilities that hardly go with their class do not."""
        slopes = [] if self.like_chance(arm.model) else self._by_class("calibration_slope", arm)
        return [record for record in slopes if (record.estimate or 0) > 0]

    def spread_of_classes(self, arm: Arm) -> tuple[Fault, int] | None:
        """The fault that the slopes of most classes share, and how many show it. One class alone may by chance."""
        sides = [side(record, 1) for record in self._telling_slopes(arm)]
        shared: list[tuple[Fault, int]] = [("extreme", sides.count("below")), ("moderate", sides.count("above"))]
        most = next((pair for pair in shared if 2 * pair[1] > len(self._index.classes)), None)
        return most if self.judges(arm) and not self.many_classes else None

    def classes_with(self, arm: Arm, fault: str) -> list[str]:
        """The classes whose slopes lie clearly below 1, for "extreme", or else above it."""
        at = "below" if fault == "extreme" else "above"
        return [one.class_ for one in self._by_class("calibration_slope", arm) if side(one, 1) == at]

    def doubts(self, arm: Arm) -> dict[Fault, list[str]]:
        """Where no fault is shown overall, the classes whose own intervals suggest one. That is no verdict."""
        if not self.judges(arm) or self.many_classes or self.misjudges_confidence(arm) or self.spread_of_classes(arm):
            return {}
        ratios, slopes = self._by_class("oe_ratio", arm), self._telling_slopes(arm)
        sought: dict[Fault, tuple[list[Estimate], str]] = {
            "high": (ratios, "below"),
            "low": (ratios, "above"),
            "extreme": (slopes, "below"),
            "moderate": (slopes, "above"),
        }
        classes = {fault: [one.class_ for one in own if side(one, 1) == at] for fault, (own, at) in sought.items()}
        return {fault: names for fault, names in classes.items() if names}

    def has_wide_slopes(self, arm: Arm) -> bool:
        """Whether the slopes of most classes are too imprecise to show good calibration."""
        slopes = [record for record in self._by_class("calibration_slope", arm) if record.interval]
        return 2 * sum(map(is_wide, slopes)) > len(slopes)

    def misjudges_confidence(self, arm: Arm) -> bool:
        """Whether the interval of the top-label ECE lies above its margin."""
        error = self._index.estimate(arm, "top_label_ece")
        return self.judges(arm) and side(error, self.margin(error.measure).size) == "above"

    def wrong_means(self, arm: Arm) -> dict[Fault, list[str]]:
        """Once probabilities are known to be miscalibrated: the classes for which they were too low, and too high."""
        is_faulty = self.misjudges_confidence(arm) or self.spread_of_classes(arm)
        ratios = self._by_class("oe_ratio", arm) if is_faulty and not self.many_classes else []
        faults: dict[Fault, str] = {"low": "above", "high": "below"}
        classes = {fault: [one.class_ for one in ratios if side(one, 1) == at] for fault, at in faults.items()}
        return {fault: names for fault, names in classes.items() if names}

    def on_calibration(self) -> Conclusion:
        arm = self._question.primary
        if spread := self.spread_of_classes(arm):
            return Conclusion("miscalibrated", spread[:1])
        return Conclusion("miscalibrated" if self.misjudges_confidence(arm) else "calibration_unknown")

    def _own_limits_of_precision(self) -> Iterator[Limitation]:
        smallest = min(
            (record.events or 0 for record in self._by_class("ece", self._question.primary)), default=FEW_EVENTS
        )
        if smallest < FEW_EVENTS:
            yield Limitation("small_class", count=smallest)
