"""Fitted models. They read a matrix of numbers and category codes, as `Columns` makes it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Protocol

import numpy as np
import pandas as pd
from scipy.special import expit, log_expit, logit, logsumexp
from sklearn.pipeline import Pipeline

from calibreport.core.arrays import FloatArray
from calibreport.core.outcomes import Horizon
from calibreport.core.scores import Scale, Scores
from calibreport.models.formula import values_of
from calibreport.models.imputation import Imputer, gaps
from calibreport.models.preprocess import Columns
from calibreport.models.training import Levels
from calibreport.results import Note
from calibreport.results.equations import Equation
from calibreport.results.findings import Findings
from calibreport.results.modelling import Coefficient


def scores_of(estimator: Any, matrix: FloatArray, scale: Scale, shift: float = 0) -> Scores:
    """A fitted scikit-learn classifier's uncalibrated output, with `shift` added to its log odds."""
    if scale == "logit":
        return Scores.of(estimator.decision_function(matrix) + shift, "logit")
    scores = Scores.of(np.clip(estimator.predict_proba(matrix), 0, 1), "probability")
    return Scores(expit(logit(scores.values) + shift), "probability") if shift else scores


def mean_risk(parts: list[Scores]) -> Scores:
    """The mean of several risks for each row, on the scale that they came on."""
    values = np.array([part.values for part in parts])
    if len(parts) == 1 or parts[0].scale == "probability":
        return Scores(values.mean(axis=0), parts[0].scale)
    return Scores(logsumexp(log_expit(values), axis=0) - logsumexp(log_expit(-values), axis=0), "logit")


class Fitted(Protocol):
    """What an estimator gives for one candidate: a model for every horizon."""

    def at(self, horizon: Horizon) -> "Model": ...


@dataclass(frozen=True)
class Model(ABC):
    """One candidate at one horizon, fitted to every imputation of the training rows."""

    levels: Levels
    """The predictors that it was fitted to."""

    @abstractmethod
    def scores(self, *matrices: FloatArray) -> Scores:
        """Its uncalibrated output. Given several imputations of the same rows, the mean of their risks."""

    def at(self, horizon: Horizon) -> "Model":
        return self

    @property
    def equation(self) -> Equation | None:
        """The model as numbers, if it is linear."""
        return None

    @property
    def converged(self) -> bool:
        return True

    @property
    def used_firth(self) -> bool:
        return False

    @property
    def kept(self) -> list[str]:
        """The predictors that play a part."""
        return [given.name for given in self.equation.inputs] if self.equation else list(self.levels)

    def describe(self, level: float, horizon: Horizon) -> Findings:
        """What the paper can say of it as a final model. Intervals are at `level`."""
        if not (equation := self.equation):
            return Findings()
        estimates = [("intercept", equation.intercept), *((term.name, term.coefficient) for term in equation.terms)]
        notes = (Note(code="penalised"),)
        return Findings(
            equations=[equation.keyed(horizon)],
            coefficients=[Coefficient(term=term, estimate=x, notes=notes, horizon=horizon) for term, x in estimates],
        )

    def pipeline(self) -> Pipeline | None:
        """The model as scikit-learn's own steps, if it is no more than those."""
        return None


@dataclass(frozen=True)
class LinearModel(Model):
    """A model that predicts by its equation."""

    @property
    @abstractmethod
    def equation(self) -> Equation: ...

    def scores(self, *matrices: FloatArray) -> Scores:
        logits = [self.equation.logits(values_of(self.levels, matrix)) for matrix in matrices]
        scale = self.equation.scale
        return mean_risk([Scores(values if scale == "logit" else expit(values), scale) for values in logits])


@dataclass(frozen=True)
class GivenEquation(LinearModel):
    given: Equation

    @property
    def equation(self) -> Equation:
        return self.given


@dataclass(frozen=True)
class FittedModels:
    """What a learner gives: a model for each of some candidate settings, and the way to them from a table."""

    columns: Columns
    selected: list[int]
    """The positions, among `columns`, of the predictors that the selector passed on."""
    candidates: Sequence[Fitted]
    learn_imputers: Callable[[], list[Imputer]] | None = None
    """Gives the imputers for rows that are to be predicted, which fill them in without their outcomes."""
    for_new_rows: bool = False
    """Whether a row's imputations must not depend on the other rows."""

    @cached_property
    def _imputers(self) -> list[Imputer]:
        return self.learn_imputers() if self.learn_imputers else []

    def completed(self, features: pd.DataFrame) -> list[FloatArray]:
        """The rows as one matrix or, if there is something to impute, as one for each imputation."""
        matrix = self.columns.transform(features)
        imputers = self._imputers if gaps(self.columns.levels, matrix).any() else []
        fill = Imputer.fill_each if self.for_new_rows else Imputer.fill
        return [fill(imputer, matrix) for imputer in imputers] or [matrix]

    def scores(self, model: Model, *matrices: FloatArray) -> Scores:
        """The output of one of its models, for what `completed` gave."""
        return model.scores(*(matrix[:, self.selected] for matrix in matrices))

    def predict(self, features: pd.DataFrame, horizon: Horizon = None) -> Scores:
        """The first candidate's output."""
        return self.scores(self.candidates[0].at(horizon), *self.completed(features))

    def with_equation(self, equation: Equation) -> "FittedModels":
        """The same imputers and columns, before a stored equation."""
        return replace(self, candidates=[GivenEquation(self.candidates[0].at(equation.horizon).levels, equation)])
