"""What the report says of the results: which arms it features, how each is read, and how its numbers are printed."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property, partial

from calibreport.core.errors import StudyError
from calibreport.core.scores import MANY_CLASSES
from calibreport.report import digits, numbers, verdicts
from calibreport.report.index import Index
from calibreport.report.names import Names, lower
from calibreport.results import NONE, Arm, Difference, Estimate, Results

FEATURED = 2
"""The models that the main text shows in full, so that it stays short."""
FEW_EVENTS = 100
SLIGHT = 0.01
"""A change in a loss by less than this share of it is called small."""
WIDE = 1.5
"""An interval of the O:E ratio or slope that reaches beyond this factor from 1 cannot show good calibration."""
_UNNAMED = re.compile(r"(?i)(y|label|class|target|outcome|event|response|status|obs|truth)(s|es)? ?(true|\d*)")
"""Names of an outcome's column that say nothing of the outcome."""
Level = tuple[str, str, str]
"""A subgroup's column, value and key."""


class View(Index):
    def __init__(self, results: Results) -> None:
        super().__init__(results)
        self.manuscript, self.names = results.manuscript, Names(results)
        self.models, self.calibrators, self.classes = results.models, results.calibrators, results.classes
        self.data, self.design, self.bootstrap = self.step("data"), self.step("design"), self.step("bootstrap")
        self.binary, self.fitted = len(self.classes) == 2, bool(self.steps("model"))
        self.many_classes = len(self.classes) > MANY_CLASSES
        self.nested = any(model["grid"] for model in self.steps("model")) or bool(self.calibrators)
        self.external = next(iter(self.steps("external_data")), None)
        self.featured, self.further = self.models[:FEATURED], self.models[FEATURED:]
        self.first_calibrators = [NONE, *self.calibrators[:1]]
        self.all_calibrators = [NONE, *self.calibrators]
        self.varying = ["model"] * (len(self.models) > 1) + ["calibrator"] * (len(self.calibrators) > 1)
        """What the study has several of."""
        self.described = any(v["kind"] in ("numeric", "categorical") for v in self.step("characteristics")["variables"])
        """Whether Table 1 holds more than predicted risks and the outcome."""
        self.primary = Arm(self.models[0], self.first_calibrators[-1])
        self.primary_measure = self.manuscript.primary_measure
        if not self.has(self.primary, self.primary_measure):
            raise StudyError(
                "report.primary_measure", f"these results have no {self.primary_measure}", "Choose another."
            )
        self.tested = self.estimate(self.primary, "log_loss")
        self.level = numbers.exact_percent(self.bootstrap["level"])
        self.ci = f" ({self.level} CI)" if self.tested.interval else ""
        """What follows the title of a column of estimates."""
        self.threshold = self.step("measures")["threshold"]
        self.outcome = self.manuscript.outcome_label or self.names.column(self.data["outcome"])
        self.outcome_named = not _UNNAMED.fullmatch(self.outcome)
        self.unit, self.units = self.manuscript.unit, self.manuscript.units
        first = self.design["splits"][0]
        self.out_of_fold = bool(self.fitted and self.calibrators and not first["calibrate"]["n"])
        """Whether the calibrators learned from inner folds of the training rows."""

    def arms(self, models: list[str] | None = None, calibrators: list[str] | None = None) -> list[Arm]:
        chosen = self.all_calibrators if calibrators is None else calibrators
        return [Arm(model, calibrator) for model in models or self.models for calibrator in chosen]

    def class_range(self, arm: Arm, measure: str) -> list[Estimate]:
        """The classes' estimates that exist, from the lowest up."""
        records = [self.estimate(arm, measure, class_=name) for name in self.classes]
        return sorted((r for r in records if r.estimate is not None), key=lambda record: record.estimate or 0)

    def level_range(self, arm: Arm, measure: str, levels: list[Level]) -> list[tuple[Estimate, Level]]:
        """The same for subgroups."""
        pairs = [(self.estimate(arm, measure, subgroup=level[2]), level) for level in levels]
        return sorted((pair for pair in pairs if pair[0].estimate is not None), key=lambda pair: pair[0].estimate or 0)

    def verdict(self, difference: Difference) -> verdicts.Verdict:
        return verdicts.verdict(difference, self.info(difference))

    def side(self, estimate: Estimate) -> verdicts.Side:
        """Where the interval of a measure that aims at a value lies."""
        return verdicts.side(estimate, self.info(estimate).ideal or 0)

    def compatible(self, arm: Arm) -> bool:
        """Whether the intervals of both the O:E ratio and the slope hold 1."""
        return all(self.side(self.estimate(arm, name)) == "compatible" for name in ("oe_ratio", "calibration_slope"))

    def imprecise(self, arm: Arm) -> bool:
        """Whether the interval of the O:E ratio or the slope also holds values far from 1."""
        records = (self.estimate(arm, name) for name in ("oe_ratio", "calibration_slope"))
        return any((record.lower or 0) < 1 / WIDE or (record.upper or 0) > WIDE for record in records)

    def slight(self, difference: Difference) -> bool:
        before = self.estimate(difference.reference, difference.measure).estimate or 0
        return difference.measure in ("log_loss", "brier") and abs(difference.estimate or 0) < SLIGHT * before

    def same_classes(self, arm: Arm) -> bool:
        """Whether the arm's calibrator cannot change a classification."""
        return arm.calibrator != NONE and self.verdict(self.difference(arm, "accuracy")) == "unchanged"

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

    def cut_off(self, arms: list[Arm], partition: str, levels: list[Level]) -> bool:
        """Whether some risks lie beyond a calibration plot's own range."""
        return any(
            self.curve(arm, "calibration", partition, key)["risk"][-1]
            > self.curve(arm, "risks", partition, key)["to"][-1]
            for arm in arms
            for key in [level[2] for level in levels] or [""]
        )

    def uses(self, interval: str) -> bool:
        """Whether an interval that the report prints is of this kind. The result files hold many more."""
        return any(
            record.interval == interval and not record.class_ and not record.subgroup
            for record in [*self.results.estimates, *self.results.differences]
        ) or any(
            record.interval == interval and record.subgroup and record.measure in self.level_measures()
            for record in self.results.estimates
        )

    def pinned(self, arm: Arm) -> bool:
        """Whether the design makes this arm's pooled O:E, intercept and slope look right whatever the truth."""
        fits_mean = arm.calibrator != NONE and self.step("calibrator", name=arm.calibrator)["fits_mean"]
        # Very unlike centres can pull it away from 1 all the same, and that is a finding.
        astray = self.binary and self.side(self.estimate(arm, "oe_ratio")) in ("above", "below")
        return bool(fits_mean and self.design["shares_rows"] and not astray)

    def few_events(self, estimate: Estimate, limit: int = FEW_EVENTS) -> bool:
        return estimate.events is not None and min(estimate.events, estimate.n - estimate.events) < limit

    def levels(self, centres: bool | None = None) -> list[Level]:
        """Those of the centres, of the other subgroups, or of both."""
        steps = self.steps("subgroup") if centres is None else self.steps("subgroup", centres=centres)
        return [
            (step["column"], level, f"{step['column']}={level}")
            for step in steps
            for level in sorted(step["levels"], key=partial(self.names.place, step["column"]))
        ]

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

    @cached_property
    def precision(self) -> dict[str, int]:
        """The digits of each measure throughout the report."""
        found = {name: measure.digits for name, measure in self.measures.items()}
        primary = self.difference(self.primary, self.primary_measure) if self.calibrators else None
        real = primary.estimate if primary and self.verdict(primary) in ("improved", "worsened") else None
        for name in {*self.main_measures(), "net_benefit"} & set(found):
            estimates = (self.estimate(arm, name) for arm in self.arms(self.featured, self.first_calibrators))
            change = real if name == self.primary_measure else None
            found[name] = digits.of_measure(estimates, change, self.measures[name])
        return {name: found[digits.FOLLOWS.get(name, name)] for name in found}

    def digits(self, record: Estimate) -> int:
        return max(digits.of_record(record, self.info(record)), 0 if record.class_ else self.precision[record.measure])

    def column_digits(self, records: Iterable[Estimate]) -> int:
        """What a table's column of one measure shares. One limit very near zero does not lengthen all the rest."""
        return max(min(self.digits(record), self.info(record).digits + 1) for record in records)

    def number(self, value: float | None, measure: str) -> str:
        """A value on the scale of `measure` that is no estimate, such as one fold's."""
        return numbers.fixed(value, self.precision[measure])

    def value(self, record: Estimate) -> str:
        return "not estimable" if record.estimate is None else numbers.fixed(record.estimate, self.digits(record))

    def limits(self, record: Estimate) -> str:
        """Such as "95% CI 0.37 to 0.43", or nothing."""
        limits = numbers.interval(record.lower, record.upper, self.digits(record))
        return f"{self.level}{numbers.NBSP}CI {limits}" if limits and record.interval != "exact" else ""

    def width(self, record: Estimate) -> str:
        return self.number((record.upper or 0) - (record.lower or 0), record.measure)

    def quote(self, record: Estimate) -> str:
        """For running text: "0.40 (95% CI 0.37 to 0.43)"."""
        return f"{self.value(record)} ({limits})" if (limits := self.limits(record)) else self.value(record)

    def aside(self, record: Estimate) -> str:
        """For use inside brackets: "0.40, 95% CI 0.37 to 0.43"."""
        return f"{self.value(record)}, {limits}" if (limits := self.limits(record)) else self.value(record)
