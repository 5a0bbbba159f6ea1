"""A linear model as numbers, on the data's own scale: the content of `equations.json`."""

from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np

from calibreport.core.arrays import FloatArray
from calibreport.core.splines import spline_columns
from calibreport.results.base import AtHorizon, Record, Sparse
from calibreport.results.data_steps import EquationStep

MISSING, UNKNOWN = -1, -2
"""The codes of a category that is missing, and of one that the study never saw."""

Values = Mapping[str, FloatArray]
"""For each predictor, its numbers (NaN for missing) or its categories' positions in `Input.levels`."""


class Spread(Record):
    """A number's observed values in the training rows. As stored, `lowest` and `highest` are round limits."""

    lowest: float
    first_centile: float
    lower_quartile: float
    median: float
    upper_quartile: float
    last_centile: float
    highest: float
    two_valued: bool
    step: int = 0
    """If every value is a whole number, the greatest of which all are multiples; otherwise 0."""


class Input(Sparse):
    name: str
    spread: Spread | None = None
    knots: list[float] = []
    levels: list[str] = []
    unseen: list[str] = []
    """The `levels` that no training row had."""
    reference: str = ""
    """The category that a regression sets the others against, and otherwise the commonest."""
    expression: bool = False
    """Whether the name is a term of a published equation, and no column."""

    @property
    def seen(self) -> list[str]:
        return [level for level in self.levels if level not in self.unseen]

    @property
    def is_straight(self) -> bool:
        """Whether it is a number of more than two values and has no spline, so that its ratio is per unit."""
        return bool(self.spread and not self.spread.two_valued and not self.knots)

    @property
    def usual(self) -> float:
        """The reference's code, or the median. Of two values that are equally common, the median is the lower."""
        if not (spread := self.spread):
            return self.levels.index(self.reference)
        return spread.lowest if spread.two_valued and spread.median < spread.highest else spread.median


class Factor(Sparse):
    predictor: str
    level: str | None = None
    missing: bool = False
    bend: int = 0
    """Which of a spline's further columns."""

    def __str__(self) -> str:
        category = "=(missing)" if self.missing else "" if self.level is None else f"={self.level}"
        return self.predictor + "'" * self.bend + category


class Term(Record):
    """A product of one or two factors."""

    factors: list[Factor]
    coefficient: float = 0
    reach: float = 1
    """A bound on its size in the training rows, which decides how many digits the coefficient needs."""

    @property
    def name(self) -> str:
        return ":".join(map(str, self.factors))

    @property
    def predictors(self) -> tuple[str, ...]:
        return tuple(factor.predictor for factor in self.factors)


def design_of(inputs: Sequence[Input], terms: Sequence[Term], values: Values) -> FloatArray:
    """A column for each term. A missing number counts as the median."""
    known = {given.name: given for given in inputs}
    numbers = {
        given.name: spline_columns(np.nan_to_num(values[given.name], nan=given.spread.median), np.array(given.knots))
        for given in inputs
        if given.spread
    }
    design = np.ones((len(next(iter(values.values()))), len(terms)), order="F")
    for at, factor in ((at, factor) for at, term in enumerate(terms) for factor in term.factors):
        if factor.predictor in numbers:
            design[:, at] *= numbers[factor.predictor][:, factor.bend]
        else:
            code = MISSING if factor.level is None else known[factor.predictor].levels.index(factor.level)
            design[:, at] *= values[factor.predictor] == code
    return design


class Hazards(Record):
    """The baseline of a Cox model: the steps of each cause's cumulative hazard, up to the horizon."""

    event: list[float]
    competing: list[float] = []
    competing_intercept: float = 0
    competing_terms: list[Term] = []

    def logits(self, event: FloatArray, competing: FloatArray) -> FloatArray:
        """The logit of the cumulative incidence, from the two causes' log hazard ratios."""
        event_ratio = np.exp(event.clip(-300, 300))
        competing_ratio = np.exp(competing.clip(-300, 300))
        if not self.competing:
            hazard = (event_ratio * sum(self.event)).clip(1e-300, 700)
            return np.asarray(np.log(np.expm1(hazard)))
        free, risk = np.ones(len(event)), np.zeros(len(event))
        for event_step, competing_step in zip(self.event, self.competing, strict=True):
            hazard = event_ratio * event_step + competing_ratio * competing_step
            leaving = -free * np.expm1(-hazard)
            free = free - leaving
            risk = risk + leaving * (event_ratio * event_step / hazard)
        return np.asarray(np.log(risk.clip(1e-300)) - np.log1p(-risk.clip(max=1 - 1e-15)))


class Equation(AtHorizon):
    """Before any calibrator: the log odds of the event, an SVM's margin or, with `hazards`, a log hazard ratio."""

    model: str = ""
    intercept: float
    inputs: list[Input]
    terms: list[Term]
    scale: Literal["logit", "probability"] = "logit"
    """The scale on which the model's calibrators take its output."""
    hazards: Hazards | None = None

    @classmethod
    def of(cls, intercept: float, inputs: Sequence[Input], terms: Sequence[Term]) -> "Equation":
        """An equation without the predictors that play no part."""
        used = {name for term in terms if term.coefficient for name in term.predictors}
        kept = [term for term in terms if used.issuperset(term.predictors)]
        return cls(intercept=intercept, inputs=[given for given in inputs if given.name in used], terms=kept)

    def _sum(self, intercept: float, terms: list[Term], values: Values) -> FloatArray:
        return intercept + design_of(self.inputs, terms, values) @ [term.coefficient for term in terms]

    def sums(self, values: Values) -> tuple[FloatArray, FloatArray]:
        """A Cox model's log hazard ratios of the event, and of the competing one."""
        assert self.hazards
        competing = self._sum(self.hazards.competing_intercept, self.hazards.competing_terms, values)
        return self._sum(self.intercept, self.terms, values), competing

    def logits(self, values: Values) -> FloatArray:
        return (
            self.hazards.logits(*self.sums(values)) if self.hazards else self._sum(self.intercept, self.terms, values)
        )

    def sums_for(self, risks: FloatArray) -> FloatArray:
        """What the intercept and terms must add up to, unless events compete."""
        return np.log(-np.log1p(-risks) / sum(self.hazards.event) if self.hazards else risks / (1 - risks))

    def varying(self, name: str, values: FloatArray) -> FloatArray:
        """The sum as one predictor takes some `values`, with the others at their usual ones."""
        usual = {given.name: np.full(len(values), given.usual) for given in self.inputs}
        return self._sum(self.intercept, self.terms, usual | {name: values})

    @property
    def additive(self) -> bool:
        return all(len(term.factors) == 1 for term in self.terms)


class ClassEquation(Equation):
    """One class's sum in a multinomial model. The probabilities are proportional to the sums' exponentials."""

    position: int
    """The class's place among the results' classes."""


class Equations(Record):
    """`equations.json`."""

    format_version: Literal[1] = 1
    equations: list[Equation]
    published: list[EquationStep] = []
    """The published equations and points scores, as the study gave them."""
