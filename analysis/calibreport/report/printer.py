"""Prints results: each measure to the same digits throughout a report."""

from collections.abc import Callable, Iterable
from functools import cached_property

from calibreport.reading import Reading
from calibreport.report import digits, numbers
from calibreport.report.evaluation import Evaluation
from calibreport.report.layout import Layout
from calibreport.report.names import lower
from calibreport.results import Difference, Estimate
from calibreport.results.index import Index
from calibreport.results.question import Question


class Printer:
    def __init__(
        self, index: Index, question: Question, reading: Reading, evaluation: Evaluation, layout: Layout
    ) -> None:
        self._index = index
        self._question = question
        self._reading = reading
        self._featured_arms = question.arms(layout.featured, question.first_calibrators)
        self.level = numbers.exact_percent(index.steps.bootstrap.level)
        self.ci = f" ({self.level} CI)" if evaluation.tested.interval or evaluation.approximate else ""
        """What follows the title of a column of estimates."""
        self.keys: Callable[[Estimate, str], str] | None = None

    def label(self, measure: str) -> str:
        """A measure's name in a sentence."""
        return lower(self.title(measure))

    def title(self, measure: str) -> str:
        """A measure's name in a table. Net benefit means nothing without its threshold."""
        label = self._index.measures[measure].label
        threshold = self._index.steps.measures.threshold
        stated = measure == "net_benefit" and not self._index.steps.measures.rule
        return f"{label} at the {numbers.exact_percent(threshold)} threshold" if stated else label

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

    def column_digits(self, records: Iterable[Estimate]) -> int:
        """The digits that a column of one measure shares. One limit very near zero does not lengthen the rest."""
        return max(min(self.digits(record), self._index.info(record).digits + 1) for record in records)

    def number(self, value: float | None, measure: str) -> str:
        """A value on the scale of `measure` that is no estimate, such as one fold's."""
        return numbers.fixed(value, self.precision[measure])

    def value(self, record: Estimate) -> str:
        if record.estimate is None:
            return self._absent(record)
        return self.keys(record, "estimate") if self.keys else numbers.fixed(record.estimate, self.digits(record))

    @staticmethod
    def _absent(record: Estimate) -> str:
        if record.withheld:
            return "withheld"
        return "too unstable to report" if any(note.code == "unstable" for note in record.notes) else "not estimable"

    def limits(self, record: Estimate) -> str:
        """An interval in running text, such as "95% CI 0.37 to 0.43", or nothing."""
        given = record.lower is not None and record.upper is not None and record.interval != "exact"
        limits = self.keys(record, "ci") if self.keys else " to ".join(self.bounds(record))
        return f"{self.level}{numbers.NBSP}CI {limits}" if given else ""

    def bounds(self, record: Estimate, fewest: int = 0) -> tuple[str, str]:
        """The lower and upper limit, to at least `fewest` digits."""
        shared = max(self.digits(record), fewest)
        info = self._index.info(record)

        def printed(limit: float | None) -> str:
            if limit == 0 and isinstance(record, Difference) and record.interval != "exact":
                return "0"
            return numbers.fixed(limit, digits.of_limit(limit, record, info, shared))

        return printed(record.lower), printed(record.upper)

    def cell(self, record: Estimate, fewest: int = 0) -> str:
        """An estimate in a table, whose interval is never broken across lines."""
        value = numbers.fixed(record.estimate, max(self.digits(record), fewest))
        if None in (record.estimate, record.lower, record.upper):
            return value
        lower, upper = self.bounds(record, fewest)
        return f"{value} ({lower}{numbers.NBSP}to{numbers.NBSP}{upper})"

    def width(self, record: Estimate) -> str:
        return self.number((record.upper or 0) - (record.lower or 0), record.measure)

    def quote(self, record: Estimate) -> str:
        """An estimate in running text: "0.40 (95% CI 0.37 to 0.43)"."""
        limits = self.limits(record)
        return f"{self.value(record)} ({limits})" if limits else self.value(record)

    def aside(self, record: Estimate) -> str:
        """An estimate inside brackets: "0.40, 95% CI 0.37 to 0.43"."""
        limits = self.limits(record)
        return f"{self.value(record)}, {limits}" if limits else self.value(record)
