"""Decides which models, measures and levels the report shows, and tells captions what the displays hold."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from calibreport.core.errors import StudyError, suggest
from calibreport.results import NONE, Arm
from calibreport.results.data_steps import Variable
from calibreport.results.index import Index, Level
from calibreport.results.modelling import OddsRatio
from calibreport.results.question import Question
from calibreport.results.records import FEWEST_IN_LEVEL
from calibreport.statements.levels import named_levels
from calibreport.statements.styles import MEASURES_ABREAST, STYLES

_READING_ORDER = (
    *("uno_c", "harrell_c", "auc", "accuracy"),
    *("calibration_slope", "oe_ratio", "calibration_intercept", "ici", "ece", "top_label_ece", "classwise_ece"),
    *("brier", "log_loss"),
)
"""Discrimination, calibration and overall accuracy. Any other measure follows these."""

_SECONDARY = (
    *("fig-design", "tbl-follow-up", "fig-odds-ratios", "fig-hazard-ratios", "fig-splines", "fig-calibrators"),
    *("fig-models", "fig-temperature", "fig-horizons", "fig-subgroups", "fig-dependence", "fig-instability"),
)
"""The displays that only add detail to what the text or another display says."""
_OF_THE_MODEL = ("tbl-odds-ratios", "tbl-hazard-ratios", "fig-nomogram")
_IN_WORDS = ({"temperature"}, {"intercept", "slope"}, {"intercept"})
"""The parameters of the calibrators that a sentence can give."""


class Layout:
    def __init__(self, index: Index, question: Question) -> None:
        self._index = index
        self._question = question
        self._levels = named_levels(index.results)
        self.style = STYLES[index.results.task]

        self.featured = question.featured
        """The models that are shown in full."""
        self.further = question.models[len(self.featured) :]
        """The models that are shown only beside the others."""
        self.abreast = question.aim == "comparison" or (question.aim != "recalibration" and bool(self.further))
        """Whether the main table has a row for each model."""

        headline, primary = index.headline, question.primary_measure
        self.main_measures = index.available(primary, *headline.main)
        self.asked_measures = self._asked(index.results.manuscript.measures or [])
        """The rows that the author wants in the main table, if any."""
        self.level_measures = index.available(*headline.by_level)
        self.compared_measures = index.available(primary, "log_loss", "brier", headline.errors[0])[:3]
        """The measures on which all calibrators are compared."""

        variables = index.steps.characteristics.variables
        self.has_characteristics = any(variable.kind in ("numeric", "categorical") for variable in variables)
        """Whether Table 1 holds more than predicted risks and the outcome."""
        self.fewest_quoted = max(FEWEST_IN_LEVEL, index.results.manuscript.small_cells or 0)
        """The events, and non-events, that a subgroup or centre needs for the text to quote it."""

    def _asked(self, measures: list[str]) -> list[str]:
        offered = self._index.available(*self._index.measures)
        for name in (name for name in measures if name not in offered):
            raise StudyError("report.measures", f"these results have no {name!r}", suggest(name, offered))
        return list(dict.fromkeys(measures))

    def _in_reading_order(self, measures: Iterable[str]) -> list[str]:
        """A paper on recalibration leads with calibration and the primary measure."""
        ordered = sorted(measures, key=lambda name: [*_READING_ORDER, name].index(name))
        if self._question.aim != "recalibration":
            return ordered
        topics = {name: self._index.measures[name].topic for name in ordered}
        primary = self._question.primary_measure
        return sorted(
            ordered, key=lambda name: (topics[name] != "calibration", name != primary, topics[name] != "overall")
        )

    @cached_property
    def table_measures(self) -> list[str]:
        """The rows of the main table."""
        return self.asked_measures or self._in_reading_order(self.main_measures)

    @cached_property
    def abreast_measures(self) -> list[str]:
        """The fewer measures of a main table that has several rows for each."""
        index = self._index
        usual = [name for name in index.headline.abreast if name != "brier"]
        leading = [name for name in ("uno_c",) if name in index.measures]
        wanted = index.available(self._question.primary_measure, *leading, *usual, "log_loss", "brier")
        return self.asked_measures or self._in_reading_order(wanted[:MEASURES_ABREAST])

    @cached_property
    def forest_measures(self) -> list[str]:
        """The measures of subgroups and centres that the first model has."""
        return [name for name in self.level_measures if self._index.offers(self._question.primary, name)]

    @property
    def predicts_a_centre(self) -> bool:
        """With fewer than five centres, the prediction interval for a new one is too wide to mean anything."""
        return len(self.levels(centres=True)) >= 5

    @cached_property
    def converted(self) -> list[Arm]:
        """The featured scores under the calibrator that gives them risks, where the paper judges by none."""
        steps, question = self._index.steps, self._question
        if question.judged != NONE or question.aim == "recalibration" or not steps.calibrators:
            return []
        method = (question.calibrators or [step.name for step in steps.calibrators])[0]
        return [Arm(model, method) for model in self.featured if model in steps.scores]

    def shows_apparent(self, model: str) -> bool:
        """Whether the model's results in its own training data stand beside those of other data, or corrected ones."""
        index = self._index
        return index.steps.design.name in ("external", "column", "optimism") and index.has(
            Arm(model, NONE), "auc", "train"
        )

    def repeats_a_row(self, variable: Variable) -> bool:
        """Whether it is a score that was read from one column, which has a row of its own in Table 1."""
        steps = self._index.steps
        sources = {step.name: step.columns for step in steps.supplied}
        sources |= {step.name: step.columns for step in steps.equations}
        columns = sources.get(variable.name, [])
        described = [one.name for one in steps.table_one.variables if one.kind != "score"]
        return variable.kind == "score" and len(columns) == 1 and columns[0] in described

    def splined(self, model: str, ratios: Iterable[OddsRatio]) -> set[str]:
        """The predictors among a model's ratios that kept their spline."""
        asked = next((step.splines for step in self._index.steps.models if step.name == model), {})
        straightened = self._index.steps.final_fits[model].straightened
        return {ratio.predictor for ratio in ratios if ratio.predictor in asked} - set(straightened)

    def with_several_terms(self, model: str, ratios: list[OddsRatio]) -> set[str]:
        """The predictors whose joint test says more than the test of one ratio."""
        rows = Counter(ratio.predictor for ratio in ratios)
        several = {ratio.predictor for ratio in ratios if ratio.at or rows[ratio.predictor] > 1}
        return several | self.splined(model, ratios)

    @cached_property
    def gives_parameters(self) -> bool:
        """Whether the main text gives the parameters of the first calibrator."""
        learned = self._index.parameters(self._question.primary, final=True)
        are_plain = all(one.value is not None and not one.class_ for one in learned)
        return self._question.aim == "recalibration" and are_plain and {one.parameter for one in learned} in _IN_WORDS

    def is_secondary(self, label: str) -> bool:
        """Whether a display of the Methods or Results stands in the supplement, unless the author chooses it."""
        steps, aim = self._index.steps, self._question.aim
        stem = re.sub(r"-\d+$", "", label)
        if stem in _OF_THE_MODEL:
            is_first = stem == label and self._question.models[0] in steps.fitted
            return not (
                is_first and aim in (("development",) if stem == "fig-nomogram" else ("development", "validation"))
            )
        if stem in ("tbl-calibrators", "tbl-parameters"):
            return aim != "recalibration" if stem == "tbl-calibrators" else not self.gives_parameters
        if stem == "fig-flow":
            return not any(
                table.prepared.combined or table.n != table.rows_read for table in (steps.data, *steps.externals)
            )
        if stem == "fig-confusion":
            return not self.style.one_matrix
        return stem in _SECONDARY

    def place(self, column: str, value: str | None) -> int:
        """A key that sorts a column's values as the study listed them, and the rest after those."""
        return [*self._levels.get(column, {}), value].index(value)

    def levels(self, centres: bool | None = None) -> list[Level]:
        """The levels that `Index.levels` gives, in the order in which the study lists them."""
        columns = [step.column for step in self._index.steps.subgroups]
        levels = self._index.levels(centres)
        return sorted(levels, key=lambda level: (columns.index(level.column), self.place(*level)))

    def with_plots(self, levels: list[Level]) -> list[Level]:
        """The levels that have a calibration plot. One may be too small, or its follow-up end before the horizon."""
        arm, kinds = self._question.primary, ("risks", "reliability")
        return [level for level in levels if any(self._index.curve(arm, kind, subgroup=level.key) for kind in kinds)]

    def with_loss_curve(self) -> list[Arm]:
        """Each featured model's first arm whose loss was plotted against the temperature."""
        first_arms = []
        for model in self.featured:
            plotted = [arm for arm in self._question.arms([model]) if self._index.curve(arm, "temperature")]
            first_arms += plotted[:1]
        return first_arms

    def merges_groups(self, arms: list[Arm]) -> bool:
        """Whether some points of a calibration plot stand for several groups."""
        return any(
            "merged" in index.curve(arm, kind)
            for index in self._index.sets or [self._index]
            for arm in arms
            for kind in ("groups", "reliability")
        )

    def cut_off(self, arms: list[Arm], partition: str, levels: list[Level]) -> bool:
        """Whether some risks lie beyond a calibration plot's own range."""
        for arm in arms:
            for subgroup in [level.key for level in levels] or [""]:
                risks = self._index.curve(arm, "risks", partition, subgroup)
                curve = self._index.curve(arm, "calibration", partition, subgroup)
                if risks and curve["risk"][-1] > risks["to"][-1]:
                    return True
        return False

    @property
    def has_apparent_decisions(self) -> bool:
        """Whether the design corrects for optimism, but not the decision curve."""
        index = self._index
        return index.corrected and not index.curve(self._question.primary, "decision", index.partition)

    @property
    def pools_roc(self) -> bool:
        """Whether the ROC figure pools the folds, as a sensitivity does. A mean over small folds starts too high.

        Centres are not pooled, since the gaps between them would add to the area.
        """
        steps, curve = self._index.steps, self._index.curve(Arm(self._question.models[0], NONE), "roc")
        return bool(steps.fitted) and steps.design.name == "nested_cv" and "pooled" in curve

    @property
    def marked_on_roc(self) -> list[Arm]:
        """The arms whose sensitivity and specificity the ROC figure marks: each model as the paper judges it."""
        index, question = self._index, self._question
        if index.steps.fitted and index.steps.design.centres:
            return []
        calibrator = question.primary.calibrator if question.aim == "recalibration" else question.judged
        arms = index.classifying(question.arms(calibrators=[calibrator]))
        arms = [arm for arm in arms if not index.kept_nothing(arm.model)]
        return [arm for arm in arms if index.estimate(arm, "sensitivity", index.plotted).estimate is not None]

    def uses(self, interval: str) -> bool:
        """Whether an interval that the report prints is of this kind. The result files hold many more."""
        results = self._index.results
        samples = [index.within for index in self._index.sets] or [""]
        records = [*results.estimates, *results.differences]
        printed = [record for record in records if not record.class_ and record.subgroup in samples]
        printed += [record for record in results.estimates if record.subgroup and record.measure in self.level_measures]
        printed += results.thresholds
        return any(interval in record.interval for record in printed)
