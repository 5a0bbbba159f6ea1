"""Prints results: each measure to the same digits throughout a report."""

from collections.abc import Iterable
from functools import cached_property

from calibreport.reading.verdicts import Change
from calibreport.report import digits, numbers
from calibreport.report.language import Language
from calibreport.report.names import capital
from calibreport.results import Difference, Estimate
from calibreport.statements.paper import Paper

_OF_RANKS = ("auc", "uno_c", "harrell_c")
_SHARES = ("sensitivity", "specificity", "ppv", "npv", "accuracy", "observed_risk")
"""The measures that running text gives as percentages."""
_GAPS = ("ici", "ece", "top_label_ece", "classwise_ece")
"""Those that it gives in percentage points."""


class Printer:
    def __init__(self, paper: Paper, words: Language) -> None:
        self._index = paper.index
        self._question = question = paper.question
        self._reading = paper.reading
        self._words = words
        self._featured_arms = question.arms(paper.layout.featured, question.first_calibrators)
        self.level = numbers.exact_percent(paper.steps.bootstrap.level)
        has_intervals = paper.evaluation.tested.interval or paper.evaluation.approximate
        self.ci = words("with_level", level=self.level) if has_intervals else ""
        """What follows the title of a column of estimates."""

    def name(self, measure: str, form: str = "name", of_class: bool = False) -> str:
        """One of a measure's forms in labels.yml. One that is no abbreviation is the same in full."""
        is_macro = measure == "auc" and self._index.results.task == "multiclass" and not of_class
        key = f"measures.{'macro_auc' if is_macro else measure}"
        return self._words(f"{key}.{form if self._words.has(f'{key}.{form}') else form.removesuffix('_in_full')}")

    def stated_threshold(self, measure: str) -> float | None:
        """The threshold without which the measure means nothing."""
        step = self._index.steps.measures
        return step.threshold if measure == "net_benefit" and not step.rule else None

    def label(self, measure: str) -> str:
        """A measure's name in a sentence."""
        if (threshold := self.stated_threshold(measure)) is None:
            return self.name(measure)
        return self._words("at_threshold", measure=self.name(measure), threshold=numbers.exact_percent(threshold))

    def title(self, measure: str) -> str:
        """A measure's name in a table."""
        return capital(self.label(measure))

    @cached_property
    def precision(self) -> dict[str, int]:
        """The digits of each measure."""
        index, primary_measure = self._index, self._question.primary_measure
        needed = {name: measure.digits for name, measure in index.measures.items()}
        for name in {*index.available(primary_measure, *index.headline.main), "net_benefit"} & set(needed):
            estimates = [index.estimate(arm, name) for arm in self._featured_arms]
            change = self._decided_change() if name == primary_measure else None
            needed[name] = digits.of_measure(estimates, change, index.measures[name])
        return {name: needed[measure.follows or name] for name, measure in index.measures.items()}

    def _decided_change(self) -> float | None:
        """The first calibrator's change of the primary measure, if the text calls it real."""
        if not self._question.calibrators:
            return None
        change = self._reading.effect(self._question.primary.model).primary
        return change.difference.estimate if change.decided else None

    def digits(self, record: Estimate) -> int:
        shared = 0 if record.class_ else self.precision[record.measure]
        return max(digits.of_record(record, self._index.info(record)), shared)

    def digits_with_limits(self, record: Estimate, fewest: int = 0) -> int:
        """The digits of an estimate and both its limits, at which neither rounds onto a value that decides."""
        info, limits = self._index.info(record), (record.lower, record.upper)
        needed = [digits.of_limit(limit, record, info, fewest) for limit in limits]
        if isinstance(record, Difference) and None not in limits and not record.class_:
            margin = Change.judge(self._index, record).margin
            needed.append(digits.to_pass(max(abs(limit or 0) for limit in limits), margin, max(needed)))
        return max(needed)

    def column_digits(self, records: Iterable[Estimate]) -> int:
        """The digits that a column of one measure shares. One limit very near zero does not lengthen the rest."""
        return max(min(self.digits(record), self._index.info(record).digits + 1) for record in records)

    def number(self, value: float | None, measure: str) -> str:
        """A value on the scale of `measure` that is no estimate, such as one fold's."""
        return numbers.fixed(value, self.precision[measure])

    def value(self, record: Estimate) -> str:
        if record.estimate is None:
            return self._absent(record)
        return numbers.fixed(record.estimate, self.digits_with_limits(record, self.digits(record)))

    def _absent(self, record: Estimate) -> str:
        unstable = any(note.code == "unstable" for note in record.notes)
        return self._words(f"absent.{'withheld' if record.withheld else 'unstable' if unstable else 'undefined'}")

    def bounds(self, record: Estimate, fewest: int = 0) -> tuple[str, str]:
        """The lower and upper limit, to at least `fewest` digits."""
        places = self.digits_with_limits(record, max(self.digits(record), fewest))

        def printed(limit: float | None) -> str:
            if limit == 0 and isinstance(record, Difference) and record.interval != "exact":
                return "0"
            return numbers.fixed(limit, places)

        return printed(record.lower), printed(record.upper)

    def is_share(self, record: Estimate) -> bool:
        """Whether running text always gives it in percent or percentage points."""
        return record.measure in (*_SHARES, *_GAPS)

    def is_in_points(self, record: Estimate) -> bool:
        return record.measure in _GAPS or (isinstance(record, Difference) and self.is_share(record))

    def in_points(self, record: Estimate) -> list[str]:
        """The estimate and its limits as bare numbers of percentage points."""
        places = max(self.digits_with_limits(record, self.digits(record)) - 2, 0)
        return [numbers.fixed(share and 100 * share, places) for share in (record.estimate, record.lower, record.upper)]

    def rounded(self, record: Estimate) -> tuple[str, str, str]:
        """The estimate and its limits for running text: an AUC to two decimals, and a sensitivity in percent."""
        values = (record.estimate, record.lower, record.upper)
        if record.estimate is not None and self.is_in_points(record):
            value, lower, upper = self.in_points(record)
            return self._words("findings.percentage_points", number=value), lower, upper
        if isinstance(record, Difference) or record.estimate is None or record.measure not in (*_OF_RANKS, *_SHARES):
            return self.value(record), *self.bounds(record)
        is_narrow = 0 < (record.upper or 0) - (record.lower or 0) < 0.03
        is_level = record.class_ or record.subgroup not in ("", *(one.within for one in self._index.in_set("").sets))
        ends = (1,) if is_level else (0.5, 1)  # Only a whole sample is judged against chance.
        is_compared = self._question.aim == "comparison" and not record.class_
        if record.measure in _SHARES:
            width = (record.upper or 0) - (record.lower or 0)
            places = int(0 < width < (0.04 if record.estimate < 0.1 else 0.015) or record.measure == "observed_risk")
            texts = [numbers.ABSENT if value is None else numbers.percent(value, places) for value in values]
        elif (
            is_narrow or is_compared or any(value and 0 < abs(value - end) < 0.005 for value in values for end in ends)
        ):
            return self.value(record), *self.bounds(record)
        else:
            texts = [numbers.fixed(value, 2) for value in values]
        return texts[0], texts[1], texts[2]

    def cell(self, record: Estimate, fewest: int = 0) -> str:
        """An estimate in a table, whose interval is never broken across lines."""
        value = numbers.fixed(record.estimate, self.digits_with_limits(record, max(self.digits(record), fewest)))
        if None in (record.estimate, record.lower, record.upper):
            return value
        limits = self._words.between(*self.bounds(record, fewest), unbroken=True)
        return self._words("bracketed", text=value, aside=limits)

    def quote(self, record: Estimate) -> str:
        """An estimate with its interval and that interval's level."""
        if record.lower is None or record.upper is None or record.interval == "exact":
            return self.value(record)
        limits = self._words("interval", level=self.level, limits=self._words.between(*self.bounds(record)))
        return self._words("bracketed", text=self.value(record), aside=limits)
