"""What the report calls models, calibrators, columns and samples. No identifier of ours reaches the page."""

import math
import re

from calibreport.core.terms import Term
from calibreport.core.text import fold, means_no, singular_and_plural, spaced
from calibreport.report.formulas import COMPARISONS, in_words, typed
from calibreport.report.language import Language
from calibreport.report.numbers import fixed, setting
from calibreport.results import NONE, Arm, Results
from calibreport.results.data_steps import CharacteristicsStep, DataStep, EquationStep, ExternalDataStep
from calibreport.results.follow_up import FollowUpStep
from calibreport.results.modelling import OddsRatio, Value
from calibreport.results.step_lookup import merged_labels, scores_among
from calibreport.results.steps import CalibratorStep, ModelStep, SubgroupStep
from calibreport.statements.base import Sample
from calibreport.statements.levels import named_levels
from calibreport.statements.methods.shared import among_classes, kind_of, parsed

_CONDITIONS = ("is", "and", "or", "not", *COMPARISONS)


def capital(text: str) -> str:
    """Begin with a capital, unless the first word has one of its own, as in pH.

    >>> capital("age (years)"), capital("eGFR")
    ('Age (years)', 'eGFR')
    """
    return text[:1].upper() + text[1:] if re.split("[ -]", text)[0].islower() else text


def _decimals_for(size: float | None, significant: int) -> int:
    """The decimals at which a number of this size has so many significant digits."""
    return max(significant - 1 - math.floor(math.log10(size)), 0) if size else 0


def _kind_of(step: EquationStep) -> str:
    return "published_cox" if step.baseline_survival else step.method


class Names:
    def __init__(self, results: Results, words: Language) -> None:
        manuscript = results.manuscript
        (data,) = results.steps_of(DataStep)
        self.words = words
        self._labels = {fold(name): label for name, label in [*data.labels.items(), *manuscript.labels.items()]}
        own_text = " ".join([manuscript.title or "", *manuscript.about.values(), *self._labels.values()])
        self._own_words = set(re.findall(r"\b[a-z]{3,}\b", own_text))
        """The words that the authors themselves write without a capital."""
        equations = results.steps_of(EquationStep)
        self._terms = {text: parsed(text) for step in equations if step.refit for text in step.terms}
        """The terms of refitted equations, which stand as their predictors."""
        conditions = (text for text, term in self._terms.items() if term.tree[0] in _CONDITIONS)
        truths = {"0": words("formulas.false"), "1": words("formulas.true")}
        self._levels = named_levels(results) | dict.fromkeys(conditions, truths)
        self._outcome_column = data.outcome
        self._merged = dict(zip(results.classes, merged_labels(results), strict=False))
        self._has_external_data = bool(results.steps_of(ExternalDataStep))
        self._has_sets = len(results.steps_of(ExternalDataStep)) > 1
        self._only_calibrates = bool(
            results.calibrators and not results.steps_of(ModelStep) and not self._has_external_data
        )
        follow_up = results.step_of(FollowUpStep)
        self.is_by_age = bool(follow_up and words.matches("age_scale", self.column(follow_up.time)))
        """Whether time is counted from birth."""
        self._time_units = singular_and_plural(follow_up.unit) if follow_up else ("", "")

        # Whatever the study left under the name of its method gets a name of ours.
        self._kinds: dict[str, str] = {step.name: _kind_of(step) for step in equations if step.name == step.method}
        for step in results.steps_of(ModelStep):
            if step.name == step.method and words.has(f"models.{step.method}.title"):
                kind = kind_of(step)
                self._kinds[step.name] = step.method if kind in results.models else kind
            elif words.has(title := f"models.{kind_of(step)}.title") and fold(step.name) == fold(words(title)):
                self._kinds[step.name] = kind_of(step)
        self._mere_kinds = {
            step.name: among_classes(kind_of(step), len(results.classes))
            for step in results.steps_of(ModelStep)
            if self._says_only_kind(step, results)
        }
        self._fitted = {step.name for step in results.steps_of(ModelStep)}
        self._calibrators = {step.name for step in results.steps_of(CalibratorStep) if step.name == step.method}
        self._refits = {step.refit: step.name for step in equations if step.refit}
        self._scores = scores_among(results)
        self._measured = set(self._scores) - {step.name for step in equations}
        self._humans = manuscript.humans
        only, *others = results.models
        self.unnamed = not others and not self._humans and bool(words.matches("no_model_name", only.replace("_", " ")))
        """Whether the study has one model, and gave it no name."""
        if self.unnamed:
            self._kinds[only] = "unnamed_score" if self._scores else "unnamed"
        inputs = (given for equation in results.equations for given in equation.inputs)
        self._spans = {one.name: one.spread.last_centile - one.spread.first_centile for one in inputs if one.spread}
        described = (one for step in results.steps_of(CharacteristicsStep)[:1] for one in step.variables)
        self._digits = {one.name: one.digits for one in described if one.kind == "numeric"}

        centres = (step.column for step in results.steps_of(SubgroupStep) if step.centres)
        noun = words.matches("centre_noun", self.column(next(centres, "")))
        forms = singular_and_plural(noun[1].lower() if noun else words("centre"))
        self.of_centres = dict(zip(("centre", "centres"), forms, strict=True))
        """What the centres of the design are, which may be regions or trials."""
        self.unit = manuscript.unit
        self.units = manuscript.units
        self.outcome = manuscript.outcome_label or self.column(data.outcome)
        self.outcome_named = not words.matches("no_outcome_name", self.outcome)
        self.predicted, self.verb = self._outcome(results, bool(manuscript.outcome_label))
        """What follows "predicting", and what those with the event did."""
        self.is_death = self.verb == words("outcome.death.verb") or bool(
            words.matches("died", manuscript.outcome_verb or "")
        )
        self.counts_deaths = self.is_death and bool(not data.cluster or words.matches("people", self.units))
        """Whether each row with the event is one death, which of several visits before it is not so."""
        self.verb = manuscript.outcome_verb or self.verb
        self.valence = "favourable" if words.matches("favourable", self.predicted) else "adverse"
        self.of_risks = {form: words(f"{form}.{self.valence}") for form in ("risk", "risks")}

    def _says_only_kind(self, step: ModelStep, results: Results) -> bool:
        """Whether the study's name for a model holds no word but those of its kind, as "Cox model" does."""
        kind = kind_of(step)
        if step.name in self._kinds or step.method == "own" or not self.words.has(f"methods.kinds.{kind}"):
            return False
        is_only_one = [kind_of(other) for other in results.steps_of(ModelStep)].count(kind) == 1
        described = self.words(f"methods.kinds.{among_classes(kind, len(results.classes))}")
        return is_only_one and set(spaced(step.name).split()) <= set(spaced(described).split())

    def _outcome(self, results: Results, labelled: bool) -> tuple[str, str]:
        words, name = self.words, self.outcome
        event = self.outcome_value(results.classes[1]) if len(results.classes) == 2 else ""
        telling = event and not words.matches("mere_answer", event)
        labelled = labelled or self.has_label(self._outcome_column)
        if not labelled and telling and (not self.outcome_named or words.matches("event_free", event)):
            name = event if not event.isdecimal() else words("pair", first=name, second=event)
        elif not self.outcome_named:
            return words("outcome.unnamed.noun"), words("outcome.unnamed.verb")
        for kind in ("death", "relapse"):
            if words.matches(kind, name):
                is_noun = words.matches("noun", name) or labelled
                noun = self.in_sentence(name) if is_noun and not words.matches("verb_of_death", name) else ""
                return noun or words(f"outcome.{kind}.noun"), words(f"outcome.{kind}.verb")
        if words.matches("survival", name):
            return words("outcome.survival.noun"), words("outcome.survival.verb")
        for voice in ("passive", "active"):
            if words.matches(f"{voice}_participle", name):
                forms = {"name": name, "participle": name[0].lower() + name[1:]}
                return words(f"outcome.{voice}.noun", **forms), words(f"outcome.{voice}.verb", **forms)
        noun = self.in_sentence(name) if labelled or words.matches("noun", name) else words("outcome.quoted", name=name)
        if words.matches("measured_as", noun) and len(results.classes) > 2:
            noun = words("named.definite", name=noun)
        if words.matches("clause", noun):
            return noun, words("outcome.unnamed.verb")
        for form in ("done_to", "death_from", "use_of", "receipt_of"):
            if found := words.matches(form, noun):
                return noun, words(f"outcome.{form}", part=found[1])
        if words.matches("gerund", noun):
            return noun, words("outcome.gerund", noun=noun)
        return noun, words("outcome.verb", noun=self.with_article(noun))

    def with_article(self, noun: str) -> str:
        """One of something, if it is known to be a thing that is counted."""
        if not self.words.matches("countable", noun):
            return noun
        return self.words(f"article.{'vowel' if self.words.matches('vowel_sound', noun) else 'consonant'}", noun=noun)

    def as_noun(self, status: str) -> str:
        """A status such as "died" or "transplanted" in a noun's place."""
        if self.words.matches("verb_of_death", status):
            return self.words("outcome.death.noun")
        return (
            self.words("outcome.passive.noun", participle=status)
            if self.words.matches("passive_participle", status)
            else status
        )

    def in_sentence(self, name: str) -> str:
        """A name without its capital, if it begins with a common word. Any other may be Crohn or Framingham."""
        first = re.split("[ ,/:-]", name)[0]
        word = first.lower().removesuffix("'s").removesuffix("’s")
        is_known = word in self._own_words or self.words.is_common(word) or self.words.matches("common_start", word)
        is_common = is_known and first[1:] == first[1:].lower()
        is_proper = self.words.matches("proper_words", name)
        return name[0].lower() + name[1:] if is_common and not is_proper else name

    def sample(self, kind: str) -> str:
        """The heading of all the rows, or of the development or test rows."""
        return self.words(
            f"sample_titles.{'external' if kind == 'test' and self._has_external_data else self.role(kind)}"
        )

    def role(self, kind: str) -> str:
        """What a kind of sample is called. Where no model is fitted, the development rows only calibrate."""
        return "calibration" if kind == "development" and self._only_calibrates else kind

    def period(self, ends: tuple[str, str]) -> str:
        first, last = map(self.words.date, ends)
        return first if first == last else self.words.between(first, last)

    def dated_sample(self, sample: Sample) -> str:
        """Some rows on first mention, which alone gives a period of months."""
        if sample.period and not "".join(sample.period).isdecimal():
            return self.words("samples.period", period=self.period(sample.period))
        if sample.kind == "development" and sample.names and self._is_vague(sample):
            return self.words("samples.rest")
        if self._is_described(sample):
            names = [self.in_sentence(name) for name in sample.names]
            are_people = all(self.words.matches("of_people", name) for name in names)
            return self.words.series(names) if are_people else self._quoted_sets(sample)
        return self.the_sample(sample)

    def _is_vague(self, sample: Sample) -> bool:
        return not 0 < len(sample.names) <= 3 or any(self.words.matches("vague_sample", name) for name in sample.names)

    def _is_described(self, sample: Sample) -> bool:
        """Whether a name of the sample is a description, such as "women given therapy", and cannot qualify a noun."""
        names = (name for name in sample.names if not self.words.matches("has_article", name))
        return (
            not sample.period
            and not self._is_vague(sample)
            and any(self.words.matches("description", name) for name in names)
        )

    def _quoted_sets(self, sample: Sample) -> str:
        names = self.words.series(self.words("quoted", text=name) for name in sample.names)
        return self.words("samples.data", name=names)

    def the_sample(self, sample: Sample) -> str:
        """Some rows in a sentence."""
        words = self.words
        if sample.period:
            first, last = sample.period
            if not (first + last).isdecimal():
                return words("samples.development" if sample.kind == "development" else "samples.later")
            return words("samples.data", name=first if first == last else words("years", first=first, last=last))
        if self._is_described(sample) and self._has_sets and sample.kind != "development":
            return self._quoted_sets(sample)
        if len(sample.names) == 1 and words.matches("few_people", sample.names[0]):
            return words("samples.people", name=self.in_sentence(sample.names[0]))
        if self._is_vague(sample) or self._is_described(sample):
            return words(f"samples.{self.role(sample.kind)}")
        if all(words.matches("has_article", name) for name in sample.names):
            return words.series(map(self.in_sentence, sample.names))
        has_noun = all(words.matches("sample_noun", name) for name in sample.names)
        return words("samples.definite" if has_noun else "samples.data", name=words.series(sample.names))

    def model(self, name: str) -> str:
        """A model's name in a heading or table."""
        if name in self._refits:
            return self.words("named.refitted_title", title=self.model(self._refits[name]))
        if name in self._kinds:
            return self.words(f"models.{self._kinds[name]}.title")
        return capital(name) if " " in name or name.isalpha() else name

    def the_model(self, name: str) -> str:
        """A model's name in a sentence."""
        words = self.words
        if name in self._refits and len(self._refits) == 1:
            return words("named.only_refitted")
        if name in self._refits:
            return words("named.refitted", model=self.the_model(self._refits[name]))
        if name in self._kinds:
            return words(f"models.{self._kinds[name]}.the")
        if words.matches("has_article", name):
            return self.in_sentence(name)
        if name in self._fitted and words.matches("instrument_noun", name):
            return words("named.model", name=self.in_sentence(name))
        if name in self._humans or (words.matches("model_noun", name) and name.casefold() != "model"):
            return words("named.definite", name=self.in_sentence(name))
        if words.matches("model_with", name):
            return words("named.with", name=self.in_sentence(name))
        if words.matches("alone", name) and name in self._fitted and not words.matches("no_model_noun", name):
            return words("named.with_only", name=self.in_sentence(name).removesuffix(" only").removesuffix(" alone"))
        if words.matches("no_model_noun", name) or name.casefold() == "model":
            return words("named.quoted", name=words("quoted", text=name))
        if words.matches("proper_name", name) and name not in self._fitted:
            return name
        if name in self._measured and words.matches("substance", name):
            return name[0].lower() + name[1:] if name[1:].islower() else name
        if name in self._measured and words.is_common(name.split()[-1].lower()) and not words.matches("grading", name):
            return self.in_sentence(name)  # A measurement, such as "waist-to-hip ratio".
        return words("named.score" if name in self._scores else "named.model", name=self.in_sentence(name))

    def predictions_of(self, name: str) -> str:
        """What is assessed of a model, which is the model itself; of people, it is their estimates."""
        if name not in self._humans or self.words.matches("judgement_noun", name):
            return self.the_model(name)
        return self.words(f"named.estimates.{'other' if self.is_plural(name) else 'one'}", who=self.the_model(name))

    def briefly(self, name: str) -> str:
        """The name of a study's only model, once it has been introduced."""
        if name not in self._kinds:
            return self.the_model(name)
        return self.words(f"models.{'unnamed_score' if name in self._scores else 'unnamed'}.the")

    def a_model(self, name: str) -> str:
        """A model's name on first mention. One that the study gave is already definite."""
        if name in self._mere_kinds:
            return self.words(f"methods.kinds.{self._mere_kinds[name]}")
        return self.words(f"models.{self._kinds[name]}.a") if name in self._kinds else self.predictions_of(name)

    def is_plural(self, model: str) -> bool:
        """Whether a model's name takes a verb in the plural, as "the physicians" does."""
        takes_article = model in self._humans or self.words.matches("model_noun", model)
        return bool(takes_article and self.words.matches("plural_name", model))

    def method(self, name: str) -> str:
        """A calibrator's name in a sentence."""
        if name in (NONE, *self._calibrators):
            return self.words(f"calibrators.{name}")
        return name if self.words.matches("method_noun", name) else self.words("named.calibrator", name=name)

    def calibrator(self, name: str) -> str:
        """A calibrator's name in a heading or table."""
        return capital(self.method(name)) if name in (NONE, *self._calibrators) else name

    def arm(self, arm: Arm) -> str:
        return self.words("comma", first=self.model(arm.model), second=self.method(arm.calibrator))

    def level(self, column: str, value: str) -> str:
        name = self._levels.get(column, {}).get(value, value)
        if self.words.matches("band", name):
            return name.replace("<=", "≤").replace(">=", "≥").replace("-", "–")
        return name.lower() if self.words.matches("lower_case_category", name) else name

    def codes(self, column: str) -> dict[str, str]:
        """What the study calls a column's values, if it has names for them."""
        return {value: name for value, name in self._levels.get(column, {}).items() if name != value}

    def place(self, column: str, value: str | None) -> int:
        """A key that sorts a column's values as the study listed them, and the rest after those."""
        return [*self._levels.get(column, {}), value].index(value)

    def formula(self, term: Term) -> str:
        """How a derived column was made, or what a rule asks."""
        return in_words(term, self.words, self.in_formula, lambda leaf: self.level(leaf[1], leaf[2]), self.compared)

    def in_formula(self, column: str) -> str:
        return self.in_sentence(self.column(column))

    def compared(self, column: str, sign: str, number: float) -> str:
        """The unit follows the number, and a code that has a name gives way to that."""
        if sign in "=≠" and (name := self.codes(column).get(f"{number:.12g}")):
            variable = self.variable(column)
            if self.words.matches("answer", name) and not self.words.matches("passive_participle", variable):
                is_absent = means_no(name) == (sign == "=")
                return self.words(f"formulas.{'lacks' if is_absent else 'has'}", column=variable)
            return self.words(f"formulas.{'is' if sign == '=' else 'is_not'}", column=variable, category=name)
        if sign in ("≥", "≤") and (name := self.codes(column).get(f"{number:.12g}")):
            return self.words(
                f"formulas.{'at_least' if sign == '≥' else 'at_most'}", column=self.variable(column), category=name
            )
        return f"{self.variable(column)} {sign} {self.with_unit(column, typed(number))}"

    def outcome_value(self, name: str) -> str:
        """A value of the outcome's column, or a class that several of them make up."""
        return self.words.series(self.outcome_values(self._merged.get(name, [name])), "or")

    def outcome_values(self, values: list[str]) -> list[str]:
        """Some values of the outcome's column, in the study's order."""
        column = self._outcome_column
        return [self.level(column, value) for value in sorted(values, key=lambda value: self.place(column, value))]

    def the_class(self, name: str) -> str:
        """A class's name in a sentence, where a bare number would be taken for a count."""
        text = self.outcome_value(name)
        return self.words("outcome.class", name=text) if text.isdecimal() else text

    def class_(self, name: str) -> str:
        return capital(self.the_class(name))

    def value(self, column: str, value: Value | None) -> str:
        """A predictor's category, or its number to four digits: to more where its values lie close, as years do."""
        if value is None:
            return self.words("absent.value")
        if isinstance(value, str):
            return self.level(column, value)
        if f"{value:.12g}" in self.codes(column):
            return self.level(column, f"{value:.12g}")
        digits = max(_decimals_for(abs(value), 4), _decimals_for(self._spans.get(column), 3))
        return self.as_year(column, setting(round(value, digits)))

    def as_year(self, column: str, text: str) -> str:
        """Printed numbers without their separator of thousands, if they are calendar years."""
        return re.sub(r"\b([12]),(?=[089]\d\d\b)", r"\1", text) if self._is_year(column) else text

    def _is_year(self, column: str) -> bool:
        return bool(self.words.matches("calendar_year", self.column(column)))

    def with_unit(self, column: str, number: str) -> str:
        """A printed number, followed by the unit of its column if the label gives one."""
        unit = self.unit_of(column)
        if open_ended := self.words.matches("open_ended", number):
            return self.with_unit(column, open_ended[1]) + open_ended[2]
        if self.words.matches("currency", unit):
            return unit + number
        if self.words.matches("log_scale", unit):
            return self.words("on_scale", number=number, unit=unit)
        if number.rpartition(" ")[2] == "1" and unit.isalpha() and len(unit) > 3:
            unit = singular_and_plural(unit)[0]
        return self.words("quantity", number=number, unit=unit) if unit and unit[0] not in "%/" else number + unit

    def held(self, values: dict[str, Value]) -> str:
        """The values at which other predictors were held."""
        pairs = ((self.column(name), self.value(name, value)) for name, value in values.items())
        return self.words.series(self.words("pair", first=name, second=value) for name, value in pairs)

    def per(self, column: str, step: float) -> str:
        unit = self.unit_of(column) or (self.words("findings.age_unit") if self._is_year(column) else "")
        if logarithm := self.words.matches("logarithm", unit):
            factor = float(f"{(2 if logarithm[1] else 10) ** min(step, 10):.3g}")
            return self.words(
                "contrasts.per_doubling" if factor == 2 else "contrasts.per_factor", factor=setting(factor)
            )
        if unit.startswith("%"):
            return self.words.plural("contrasts.per_point", step, step=setting(step))
        if self.words.matches("currency", unit) or unit.startswith("/"):
            return self.words("contrasts.per_one", unit=self.with_unit(column, setting(step)))
        counted, slash, period = unit.partition("/")
        if step == 1 and counted.rpartition(" ")[2].isalpha() and unit != "s" and (len(counted) > 4 or not slash):
            return self.words("contrasts.per_one", unit=singular_and_plural(counted)[0] + slash + period)
        if unit:
            return self.words("contrasts.per", step=setting(step), unit=unit)
        if self.words.matches("score", self.column(column)):
            return self.words.plural("contrasts.per_score", step, step=setting(step))
        return self.words("contrasts.per_unit" if step == 1 else "contrasts.per_units", step=setting(step))

    def ends(self, ratio: OddsRatio) -> tuple[str, str]:
        """The two values that a ratio compares. Numbers have the digits of Table 1, if these tell them apart."""
        column, start, end = ratio.predictor, ratio.from_, ratio.to
        if column in self._digits and isinstance(start, float) and isinstance(end, float):
            first, second = fixed(start, self._digits[column]), fixed(end, self._digits[column])
            if first != second:
                return self.as_year(column, first), self.as_year(column, second)
        return self.value(column, start), self.value(column, end)

    def contrast(self, ratio: OddsRatio) -> str:
        """What an odds ratio compares, whomever it applies to."""
        if ratio.per_unit and isinstance(ratio.to, float) and isinstance(ratio.from_, float):
            return self.per(ratio.predictor, float(f"{ratio.to - ratio.from_:.6g}"))
        start, end = self.ends(ratio)
        return self.words("contrasts.versus", to=end, start=start)

    def time_unit(self, value: float) -> str:
        return self._time_units[not self.words.is_one(value)]

    def time(self, value: float) -> str:
        return self.words("quantity", number=setting(value), unit=self.time_unit(value))

    def has_label(self, name: str) -> bool:
        return fold(name) in self._labels

    def column(self, name: str) -> str:
        """A column's label, with any unit. A refitted term that only centres a column is called as that is."""
        if (term := self._terms.get(name)) and term.tree[0] != "column":
            sign, *sides = term.tree
            is_centred = sign in "+-" and [side[0] for side in sides] == ["column", "number"]
            if sign == "is" and (sex := self.words.matches("one_sex", self.level(sides[0][1], str(sides[-1][-1])))):
                return self.words(f"findings.categories.{'female' if sex[1] else 'male'}")
            return self.column(sides[0][1]) if is_centred else self.formula(term)
        return self._labels.get(fold(name)) or name.replace("_", " ").strip() or name

    def _name_and_unit(self, column: str) -> tuple[str, str]:
        label = self.column(column)
        parts = self.words.matches("with_unit", label)
        if parts and self.words.matches("range_of_scale", parts[2]):
            return parts[1], ""
        return (parts[1], parts[2]) if parts and self.words.matches("unit", parts[2]) else (label, "")

    def unit_of(self, column: str) -> str:
        unit = self._name_and_unit(column)[1]
        if rate := self.words.matches("rate", unit):
            return f"/{rate[1]}"
        return f"×\u00a0{unit}" if self.words.matches("multiple", unit) else unit

    def variable(self, column: str) -> str:
        """A column's name in a sentence, which leaves the unit to its numbers."""
        name = self.in_sentence(self._name_and_unit(column)[0])
        if self.words.matches("adjective", name):
            return self.words("outcome.passive.noun", participle=name)
        return self.words("quoted", text=name) if self.is_clause(column) else name

    def is_clause(self, column: str) -> bool:
        """Whether its name is no noun, but a statement such as "lives alone"."""
        return bool(self.words.matches("clause", self._name_and_unit(column)[0]))
