"""The results, indexed for the templates, tables and figures."""

from collections import defaultdict
from typing import Any

from calibreport.core.errors import StudyError
from calibreport.core.scores import MANY_CLASSES
from calibreport.report import numbers, verdicts
from calibreport.report.names import Names, lower
from calibreport.results import NONE, Arm, Difference, Estimate, MeasureInfo, Parameter, Results

FEATURED = 2
"""The models that the main text shows in full, so that it stays short."""
FEW_EVENTS = 100
SUMMARY = "random_effects"
Key = tuple[Any, ...]


def _key(record: Any, name: str) -> Key:
    return (record.arm, name, record.partition, record.subgroup, record.class_)


class View:
    def __init__(self, results: Results) -> None:
        self.results, self.manuscript, self.names = results, results.manuscript, Names(results)
        self.models, self.calibrators, self.classes = results.models, results.calibrators, results.classes
        self.measures = {measure.name: measure for measure in results.measures}
        self.class_measures = {measure.name: measure for measure in results.class_measures}
        self._estimates = {_key(e, e.measure): e for e in results.estimates}
        self._differences = {(*_key(d, d.measure), d.reference): d for d in results.differences}
        self._curves = {_key(c, c.kind): c.series for c in results.curves}
        self._statistics = {_key(s, s.kind): s.values for s in results.statistics if s.fold is None}
        self._steps: dict[str, list[dict[str, Any]]] = defaultdict(list)
        for step in results.steps:
            self._steps[step.kind].append(step.facts)
        self.data, self.design, self.bootstrap = self.step("data"), self.step("design"), self.step("bootstrap")
        self.binary, self.fitted = len(self.classes) == 2, bool(self.steps("model"))
        self.many_classes = len(self.classes) > MANY_CLASSES
        self.nested = any(model["grid"] for model in self.steps("model")) or bool(self.calibrators)
        self.corrected = self.design["name"] == "optimism"
        self.partition = "corrected" if self.corrected else "test"
        self.plotted = "train" if self.corrected else "test"
        """The partition of the curves and counts. An optimism correction has only apparent ones."""
        self.external = next(iter(self.steps("external_data")), None)
        self.featured = self.models[:FEATURED]
        self.first_calibrators = [NONE, *self.calibrators[:1]]
        self.all_calibrators = [NONE, *self.calibrators]
        self.primary = Arm(self.models[0], self.first_calibrators[-1])
        self.primary_measure = self.manuscript.primary_measure
        if not self.has(self.primary, self.primary_measure):
            raise StudyError(
                "report.primary_measure", f"these results have no {self.primary_measure}", "Choose another."
            )
        self.tested = self.estimate(self.primary, "log_loss")
        self.level = numbers.exact_percent(self.bootstrap["level"])
        self.threshold = self.step("measures")["threshold"]
        self.outcome = self.manuscript.outcome_label or self.names.column(self.data["outcome"])
        self.unit, self.units = self.manuscript.unit, self.manuscript.units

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

    def arms(self, models: list[str] | None = None, calibrators: list[str] | None = None) -> list[Arm]:
        chosen = self.all_calibrators if calibrators is None else calibrators
        return [Arm(model, calibrator) for model in models or self.models for calibrator in chosen]

    def info(self, record: Estimate) -> MeasureInfo:
        return (self.class_measures if record.class_ else self.measures)[record.measure]

    def class_range(self, arm: Arm, measure: str) -> list[Estimate]:
        """The classes' estimates that exist, from the lowest up."""
        records = [self.estimate(arm, measure, class_=name) for name in self.classes]
        return sorted((r for r in records if r.estimate is not None), key=lambda record: record.estimate or 0)

    def verdict(self, difference: Difference) -> verdicts.Verdict:
        return verdicts.verdict(difference, self.info(difference))

    def side(self, estimate: Estimate) -> verdicts.Side:
        """Where the interval of a measure that aims at a value lies."""
        return verdicts.side(estimate, self.info(estimate).ideal or 0)

    def compatible(self, arm: Arm) -> bool:
        """Whether the intervals of both the O:E ratio and the slope hold 1."""
        return all(self.side(self.estimate(arm, name)) == "compatible" for name in ("oe_ratio", "calibration_slope"))

    def by_verdict(self, differences: list[Difference]) -> dict[str, list[Difference]]:
        grouped: dict[str, list[Difference]] = defaultdict(list)
        for difference in differences:
            grouped[self.verdict(difference)].append(difference)
        return grouped

    def other_differences(self, arm: Arm) -> list[Difference]:
        """The measures of fit and calibration that are read beside the primary one."""
        errors = ("ece", "ici") if self.binary else ("top_label_ece", "classwise_ece")
        names = [name for name in ("log_loss", "brier", *errors) if name != self.primary_measure]
        return [self.difference(arm, name) for name in names]

    def model_differences(self, measure: str) -> list[Difference]:
        """Each later model against the first, under the first calibrator."""
        return [
            self.difference(Arm(model, self.primary.calibrator), measure, self.primary) for model in self.models[1:]
        ]

    def main_measures(self) -> list[str]:
        names = ["log_loss", "brier", "auc", "oe_ratio", "calibration_intercept", "calibration_slope", "ece", "ici"]
        names = names if self.binary else ["log_loss", "brier", "accuracy", "auc", "top_label_ece", "classwise_ece"]
        names = names[:-2] if self.corrected else names
        return list(dict.fromkeys([self.primary_measure, *names]))

    def cut_off(self, arms: list[Arm]) -> bool:
        """Whether some risks lie beyond a calibration plot's own range."""
        return any(self.curve(arm, "calibration")["risk"][-1] > self.curve(arm, "risks")["to"][-1] for arm in arms)

    def uses(self, interval: str) -> bool:
        return any(record.interval == interval for record in [*self.results.estimates, *self.results.differences])

    def pinned(self, arm: Arm) -> bool:
        """Whether the design makes this arm's pooled O:E, intercept and slope look right whatever the truth."""
        fits_mean = arm.calibrator != NONE and self.step("calibrator", name=arm.calibrator)["fits_mean"]
        # Very unlike centres can pull it away from 1 all the same, and that is a finding.
        astray = self.binary and self.side(self.estimate(arm, "oe_ratio")) in ("above", "below")
        return bool(fits_mean and self.design["shares_rows"] and not astray)

    def few_events(self, estimate: Estimate, limit: int = FEW_EVENTS) -> bool:
        return estimate.events is not None and min(estimate.events, estimate.n - estimate.events) < limit

    def levels(self, centres: bool | None = None) -> list[tuple[str, str, str]]:
        """Each subgroup's column, level and key: of the centres, of the other subgroups, or of both."""
        steps = self.steps("subgroup") if centres is None else self.steps("subgroup", centres=centres)
        return [(step["column"], level, f"{step['column']}={level}") for step in steps for level in step["levels"]]

    def level_measures(self) -> list[str]:
        if self.binary:
            return ["auc", "oe_ratio", "calibration_slope"]
        return ["accuracy", "brier"] if self.corrected else ["accuracy", "brier", "top_label_ece"]

    def compared_measures(self) -> list[str]:
        """Those on which all calibrators are compared."""
        error = [] if self.corrected else ["ece" if self.binary else "top_label_ece"]
        return list(dict.fromkeys([self.primary_measure, "log_loss", "brier", *error]))[:3]

    def label(self, measure: str) -> str:
        """A measure's name in a sentence."""
        return lower(self.measures[measure].label)

    def digits(self, record: Estimate) -> int:
        return numbers.digits_of(record, self.info(record))

    def value(self, record: Estimate) -> str:
        return "not estimable" if record.estimate is None else numbers.fixed(record.estimate, self.digits(record))

    def limits(self, record: Estimate) -> str:
        """Such as "95% CI 0.37 to 0.43", or nothing."""
        limits = numbers.interval(record.lower, record.upper, self.digits(record))
        return f"{self.level}{numbers.NBSP}CI {limits}" if limits and record.interval != "exact" else ""

    def width(self, record: Estimate) -> str:
        return numbers.fixed((record.upper or 0) - (record.lower or 0), self.info(record).digits)

    def quote(self, record: Estimate) -> str:
        """For running text: "0.40 (95% CI 0.37 to 0.43)"."""
        return f"{self.value(record)} ({limits})" if (limits := self.limits(record)) else self.value(record)

    def aside(self, record: Estimate) -> str:
        """For use inside brackets: "0.40, 95% CI 0.37 to 0.43"."""
        return f"{self.value(record)}, {limits}" if (limits := self.limits(record)) else self.value(record)

    def cell(self, record: Estimate) -> str:
        if record.interval == "exact":
            return "0 (exact)"
        return numbers.with_interval(record.estimate, record.lower, record.upper, self.digits(record))
