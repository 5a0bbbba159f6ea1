"""What the report calls models, calibrators and columns. No identifier of ours reaches the page."""

import math
import re
from collections.abc import Iterable

from calibreport.core.outcomes import either
from calibreport.core.terms import Term
from calibreport.core.text import fold, singular_and_plural
from calibreport.report.formulas import in_words
from calibreport.report.levels import named_levels
from calibreport.report.numbers import NBSP, setting
from calibreport.results import NONE, Arm, Results
from calibreport.results.data_steps import DataStep, EquationStep, ExternalDataStep
from calibreport.results.follow_up import FollowUpStep
from calibreport.results.modelling import OddsRatio, Value
from calibreport.results.step_lookup import merged_labels, scores_among
from calibreport.results.steps import CalibratorStep, ModelStep

_COMMON = re.compile(
    r"\w{3,}(ity|tion|sion|ence|ancy|ment|sis|itis|ure|mia|ery|ative|al|ic|ing)|death|disease|stroke|cancer|diabetes|"
    r"relapse|injury|response|outcome|default|churn|fraud|delirium|pneumonia|dementia|in|all|any|one|two|three|five|"
    r"ten|thirty|acute|severe|early|late|poor|good|major|heart|kidney|breast|lung|unplanned|incident|new|type"
)
"""Words that describe outcomes, and are no names. Any other keeps its capital: it may be Crohn or Alzheimer."""
_UNNAMED = re.compile(r"(?i)(y|label|class|target|outcome|event|response|status|obs|truth)(s|es)? ?(true|\d*)")
"""Names of an outcome's column that say nothing of the outcome."""
_MODEL_NOUN = re.compile(
    r"(?i)(?<!\w)(model|SVM|forest|network|score|classifier|rule|index|equation|calculator|nomogram|tool)$"
)


def capital(text: str) -> str:
    """Begin with a capital, unless the first word has one of its own, as in pH.

    >>> capital("age (years)"), capital("eGFR")
    ('Age (years)', 'eGFR')
    """
    return text[:1].upper() + text[1:] if re.split("[ -]", text)[0].islower() else text


def lower(label: str) -> str:
    """A measure's label in the middle of a sentence."""
    proper = label.startswith("Brier") or not re.match("[A-Z][a-z]+[ -]|[A-Z][a-z]{4,}$", label)
    return label if proper else label[0].lower() + label[1:]


def outcome_in_sentence(name: str, labelled: bool) -> str:
    """An outcome's name within a sentence: a common noun loses its capital, and a name that is no noun is quoted.

    >>> [outcome_in_sentence(name, False) for name in ("In-hospital mortality", "died")]
    ['in-hospital mortality', 'the outcome “died”']
    >>> outcome_in_sentence("Crohn disease", True), outcome_in_sentence("Mortality", True)
    ('Crohn disease', 'mortality')
    """
    last = name.split()[-1] if name.split() else ""
    if not labelled and not _COMMON.fullmatch(last.lower()):
        return f"the outcome “{name}”"
    first = re.split("[ -]", name)[0]
    return name[0].lower() + name[1:] if first.istitle() and _COMMON.fullmatch(first.lower()) else name


def _decimals_for(size: float | None, significant: int) -> int:
    """The decimals at which a number of this size has so many significant digits."""
    return max(significant - 1 - math.floor(math.log10(size)), 0) if size else 0


def _kind_of(step: EquationStep) -> str:
    if step.method == "points":
        return "points score"
    return "published Cox model" if step.baseline_survival else "published equation"


class Names:
    def __init__(self, results: Results) -> None:
        manuscript = results.manuscript
        (data,) = results.steps_of(DataStep)
        self._labels = {fold(name): label for name, label in [*data.labels.items(), *manuscript.labels.items()]}
        self._levels = named_levels(results)
        self._outcome_column = data.outcome
        self._merged = dict(zip(results.classes, merged_labels(results), strict=False))
        self._has_external_data = bool(results.steps_of(ExternalDataStep))
        follow_up = results.step_of(FollowUpStep)
        self._time_units = singular_and_plural(follow_up.unit) if follow_up else ("", "")

        # Whatever the study left under the name of its method gets a name of ours.
        models = results.steps_of(ModelStep)
        calibrators = results.steps_of(CalibratorStep)
        equations = results.steps_of(EquationStep)
        self._built_in = {step.name: step for step in models if step.name == step.method and step.title}
        self._calibrators = {step.name: step.phrase for step in calibrators if step.name == step.method}
        self._published = {step.name: _kind_of(step) for step in equations if step.name == step.method}
        self._refits = {step.refit: step.name for step in equations if step.refit}
        self._scores = scores_among(results)
        self._has_one_model = len(results.models) == 1

        self._spans: dict[str, float] = {}
        """The width of each numeric predictor's range."""
        self._not_per_unit: set[tuple[str, str]] = set()
        """Each model and predictor whose ratio holds for two values only: a spline, or a code."""
        for equation in results.equations:
            for given in equation.inputs:
                if given.spread:
                    self._spans[given.name] = given.spread.last_centile - given.spread.first_centile
                if given.knots or (given.spread and given.spread.two_valued):
                    self._not_per_unit.add((equation.model, given.name))

        self.unit = manuscript.unit
        self.units = manuscript.units
        self.outcome = manuscript.outcome_label or self.column(data.outcome)
        self.outcome_named = not _UNNAMED.fullmatch(self.outcome)
        self.predicted = outcome_in_sentence(
            self.outcome, bool(manuscript.outcome_label or self.has_label(data.outcome))
        )
        """What follows "predicting"."""
        self.unnamed = [name.casefold() for name in results.models] == ["model"]
        """Whether the study has one model, and gave it no name."""

    def sample(self, kind: str) -> str:
        """The heading of all the rows, or of the development or test rows."""
        test = "External" if self._has_external_data else "Test"
        return {"all": "All", "development": "Development", "test": test}[kind]

    def model(self, name: str) -> str:
        """A model's name in a heading or table."""
        if name in self._refits:
            return f"{self.model(self._refits[name])}, refitted"
        if name in self._published:
            return capital(self._published[name])
        if name in self._built_in:
            return self._built_in[name].title
        return "Model" if name == "model" else name

    def the_model(self, name: str) -> str:
        """A model's name in a sentence."""
        if name in self._refits:
            return f"the refitted {self.the_model(self._refits[name]).removeprefix('the ')}"
        if name in self._published:
            return f"the {self._published[name]}"
        if re.match(r"(?i)(with|without|no|all|plus)\b", name):
            return f"the model {lower(name)}" if name.lower().startswith("with") else f"the model “{name}”"
        if name in self._built_in:
            return f"the {self._built_in[name].phrase}"
        if name.casefold() == "model":
            return "the model" if self._has_one_model else f"the model named “{name}”"
        if re.match(r"(?i)model[\W_\d]", name):
            return name
        if _MODEL_NOUN.search(name):
            return f"the {name}"
        return f"the {name} score" if name in self._scores else f"the {name} model"

    def a_model(self, name: str) -> str:
        """A model's name on first mention. One that the study gave is already definite."""
        return f"a{self.the_model(name)[3:]}" if name in {*self._built_in, *self._published} else self.the_model(name)

    def method(self, name: str) -> str:
        """A calibrator's name in a sentence."""
        return self._calibrators.get(name, name)

    def calibrator(self, name: str) -> str:
        """A calibrator's name in a heading or table."""
        if name == NONE:
            return "Uncalibrated"
        return capital(self._calibrators[name]) if name in self._calibrators else name

    def arm(self, arm: Arm) -> str:
        return f"{self.model(arm.model)}, {'uncalibrated' if arm.calibrator == NONE else self.method(arm.calibrator)}"

    def level(self, column: str, value: str) -> str:
        return self._levels.get(column, {}).get(value, value)

    def codes(self, column: str) -> dict[str, str]:
        """What the study calls a column's values, if it has names for them."""
        return {value: name for value, name in self._levels.get(column, {}).items() if name != value}

    def coded(self, columns: Iterable[str]) -> list[str]:
        return list(filter(self.codes, columns))

    def place(self, column: str, value: str | None) -> int:
        """A key that sorts a column's values as the study listed them, and the rest after those."""
        order = [*self._levels.get(column, {}), value]
        return order.index(value)

    def formula(self, term: Term) -> str:
        """How a derived column was made. One that is true or false is "whether" something holds."""
        words = in_words(term, self.column, lambda leaf: self.level(leaf[1], leaf[2]))
        return f"whether {words}" if term.is_true_or_false else words

    def outcome_value(self, name: str) -> str:
        """A value of the outcome's column, or a class that several of them make up."""
        return either(self.outcome_values(self._merged.get(name, [name])))

    def outcome_values(self, values: list[str]) -> list[str]:
        """Some values of the outcome's column, in the study's order."""
        column = self._outcome_column
        return [self.level(column, value) for value in sorted(values, key=lambda value: self.place(column, value))]

    def the_class(self, name: str) -> str:
        """A class's name in a sentence, where a bare number would be taken for a count."""
        text = self.outcome_value(name)
        return f"class {text}" if text.isdecimal() else text

    def class_(self, name: str) -> str:
        return capital(self.the_class(name))

    def stratum(self, column: str, value: str) -> str:
        """A level's name in a heading or table, such as "Sex: female"."""
        return f"{capital(self.column(column))}: {self.level(column, value)}"

    def value(self, column: str, value: Value | None) -> str:
        """A predictor's category, or its number to four digits: to more where its values lie close, as years do."""
        if value is None:
            return "missing"
        if isinstance(value, str):
            return self.level(column, value)
        if f"{value:.12g}" in self.codes(column):
            return self.level(column, f"{value:.12g}")
        return setting(round(value, max(_decimals_for(abs(value), 4), _decimals_for(self._spans.get(column), 3))))

    def held(self, values: dict[str, Value]) -> str:
        """The values at which other predictors were held."""
        return ", ".join(f"{self.column(name)}: {self.value(name, value)}" for name, value in values.items())

    def contrast(self, ratio: OddsRatio) -> str:
        """What an odds ratio compares."""
        start, end = (self.value(ratio.predictor, value) for value in (ratio.from_, ratio.to))
        unit = isinstance(ratio.from_, float) and isinstance(ratio.to, float) and abs(ratio.to - ratio.from_ - 1) < 1e-9
        straight = unit and (ratio.model, ratio.predictor) not in self._not_per_unit
        if ratio.per_unit is not None:
            straight = ratio.per_unit
        contrast = "per unit" if straight else f"{end} vs {start}"
        return f"{contrast}, at {self.held(ratio.at)}" if ratio.at else contrast

    def time(self, value: float) -> str:
        singular, plural = self._time_units
        return f"{setting(value)}{NBSP}{singular if value == 1 else plural}"

    def has_label(self, name: str) -> bool:
        return fold(name) in self._labels

    def column(self, name: str) -> str:
        return self._labels.get(fold(name)) or name.replace("_", " ").strip() or name
