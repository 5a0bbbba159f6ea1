"""Looks up the records of `Results`."""

from collections import defaultdict
from typing import Any

from calibreport.results import NONE, Arm, Difference, Estimate, MeasureInfo, Parameter, Results


def _key(record: Any, name: str) -> tuple[Any, ...]:
    return (record.arm, name, record.partition, record.subgroup, record.class_)


class Index:
    """An empty `partition` means the one that the report is about."""

    def __init__(self, results: Results) -> None:
        self.results = results
        self.measures = {measure.name: measure for measure in results.measures}
        self.class_measures = {measure.name: measure for measure in results.class_measures}
        self._estimates = {_key(e, e.measure): e for e in results.estimates}
        self._differences = {(*_key(d, d.measure), d.reference): d for d in results.differences}
        self._curves = {_key(c, c.kind): c.series for c in results.curves}
        self._statistics = {_key(s, s.kind): s.values for s in results.statistics if s.fold is None}
        self._steps: dict[str, list[dict[str, Any]]] = defaultdict(list)
        for step in results.steps:
            self._steps[step.kind].append(step.facts)
        self.corrected = self.step("design")["name"] == "optimism"
        self.partition = "corrected" if self.corrected else "test"
        self.plotted = "train" if self.corrected else "test"
        """The partition of the curves and counts. An optimism correction has only apparent ones."""

    def steps(self, kind: str, **facts: Any) -> list[dict[str, Any]]:
        return [step for step in self._steps.get(kind, []) if all(step[name] == value for name, value in facts.items())]

    def step(self, kind: str, **facts: Any) -> dict[str, Any]:
        return self.steps(kind, **facts)[0]

    def has(self, arm: Arm, measure: str, partition: str = "", subgroup: str = "", class_: str = "") -> bool:
        return (arm, measure, partition or self.partition, subgroup, class_) in self._estimates

    def estimate(self, arm: Arm, measure: str, partition: str = "", subgroup: str = "", class_: str = "") -> Estimate:
        return self._estimates[arm, measure, partition or self.partition, subgroup, class_]

    def difference(
        self, arm: Arm, measure: str, reference: Arm | None = None, subgroup: str = "", partition: str = ""
    ) -> Difference:
        """By default, from the same model uncalibrated."""
        return self._differences[
            arm, measure, partition or self.partition, subgroup, "", reference or Arm(arm.model, NONE)
        ]

    def curve(self, arm: Arm, kind: str, partition: str = "", subgroup: str = "", class_: str = "") -> dict[str, Any]:
        return self._curves.get((arm, kind, partition or self.plotted, subgroup, class_), {})

    def statistic(self, arm: Arm, kind: str, partition: str = "", subgroup: str = "") -> dict[str, Any]:
        return self._statistics.get((arm, kind, partition or self.plotted, subgroup, ""), {})

    def parameters(self, arm: Arm, final: bool) -> list[Parameter]:
        return [p for p in self.results.parameters if p.arm == arm and (p.fold == "final") == final]

    def info(self, record: Estimate) -> MeasureInfo:
        return (self.class_measures if record.class_ else self.measures)[record.measure]
