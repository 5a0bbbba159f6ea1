"""Fitted models. They read a matrix of numbers and category codes, as `Columns` makes it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, log_expit, logit, logsumexp
from sklearn.pipeline import Pipeline

from calibreport.core.arrays import FloatArray
from calibreport.core.scores import Scale, Scores
from calibreport.models.basis import Levels, values_of
from calibreport.models.imputation import Imputer, gaps
from calibreport.models.preprocess import Columns
from calibreport.models.regression import Regression
from calibreport.results.equations import Equation, Factor, Input, Term


def scores_of(estimator: Any, matrix: FloatArray, scale: Scale, shift: float = 0) -> Scores:
    """A fitted estimator's uncalibrated output, with `shift` added to its log odds."""
    if scale == "logit":
        return Scores.of(estimator.decision_function(matrix) + shift, "logit")
    scores = Scores.of(np.clip(estimator.predict_proba(matrix), 0, 1), "probability")
    return Scores(expit(logit(scores.values) + shift), "probability") if shift else scores


def mean_risk(parts: list[Scores]) -> Scores:
    """On their own scale."""
    values = np.array([part.values for part in parts])
    if len(parts) == 1 or parts[0].scale == "probability":
        return Scores(values.mean(axis=0), parts[0].scale)
    return Scores(logsumexp(log_expit(values), axis=0) - logsumexp(log_expit(-values), axis=0), "logit")


@dataclass(frozen=True)
class Encoded:
    """A scikit-learn estimator, after its preprocessing."""

    encoder: Any
    estimator: Any
    scale: Scale
    shift: float
    converged: bool

    def scores(self, matrix: FloatArray) -> Scores:
        return scores_of(self.estimator, self.encoder.transform(matrix), self.scale, self.shift)

    def _weights(self) -> tuple[FloatArray, float] | None:
        """An SVM's own Platt scaling is linear too."""
        core, slope, shift = self.estimator, 1.0, self.shift
        if scaled := getattr(core, "calibrated_classifiers_", None):
            core, (sigmoid,) = scaled[0].estimator, scaled[0].calibrators
            slope, shift = -sigmoid.a_, shift - sigmoid.b_
        if not hasattr(core, "coef_") or not hasattr(core, "intercept_"):
            return None
        return slope * np.ravel(core.coef_), slope * float(np.ravel(core.intercept_)[0]) + shift

    def equation(self, levels: Levels, inputs: list[Input], matrix: FloatArray) -> Equation | None:
        """On the data's scale, if one gives this estimator's scores for the training rows `matrix`."""
        if not (found := self._weights()):
            return None
        (weights, intercept), parts = found, self.encoder.named_transformers_
        numbers, categories = ([one for one in inputs if bool(one.spread) == kind] for kind in (True, False))
        terms = []
        for at, one in enumerate(numbers):
            scaler, reach = parts["numbers"][-1], one.spread and max(abs(one.spread.lowest), abs(one.spread.highest))
            terms.append(
                Term(
                    factors=[Factor(predictor=one.name)], coefficient=weights[at] / scaler.scale_[at], reach=reach or 0
                )
            )
            intercept -= terms[-1].coefficient * scaler.mean_[at]
        for at, one in enumerate(categories):
            for code in parts["categories"].categories_[at]:
                which = {"missing": True} if code < 0 else {"level": one.levels[int(code)]}
                terms.append(
                    Term(
                        factors=[Factor.model_validate({"predictor": one.name, **which})],
                        coefficient=weights[len(terms)],
                    )
                )
        order = [one.name for one in inputs]
        terms.sort(key=lambda term: (order.index(term.predictors[0]), term.factors[0].missing))
        equation = Equation.of(intercept, inputs, terms).model_copy(update={"scale": self.scale})
        same = np.allclose(
            expit(equation.logits(values_of(levels, matrix))), self.scores(matrix).risk(), rtol=0, atol=1e-7
        )
        return equation if same else None


def pooled(equations: list[Equation], inputs: list[Input]) -> Equation:
    """With the mean of each coefficient."""
    terms: dict[str, Term] = {}
    for term in (term for equation in equations for term in equation.terms):
        total = term.coefficient / len(equations) + (terms[term.name].coefficient if term.name in terms else 0)
        terms[term.name] = term.model_copy(update={"coefficient": total})
    order, intercept = [one.name for one in inputs], float(np.mean([one.intercept for one in equations]))
    found = Equation.of(intercept, inputs, sorted(terms.values(), key=lambda term: order.index(term.predictors[0])))
    return found.model_copy(update={"scale": equations[0].scale})


@dataclass(frozen=True)
class Model:
    """One candidate, fitted to every imputation of the training rows."""

    levels: Levels
    """Of the predictors that it was fitted to."""
    positions: list[int]
    """Their columns in the matrix, which may hold others that selection passed over."""
    members: list[Encoded]
    """One for each imputation. With none, the equation predicts."""
    equation: Equation | None = None
    regression: Regression | None = None

    @property
    def converged(self) -> bool:
        bounded = self.regression is None or not self.regression.unbounded.any()
        return bounded and all(member.converged for member in self.members)

    @property
    def kept(self) -> list[str]:
        return [one.name for one in self.equation.inputs] if self.equation else list(self.levels)

    def _by_equation(self, matrix: FloatArray) -> Scores:
        assert self.equation
        logits = self.equation.logits(values_of(self.levels, matrix))
        return Scores(logits, "logit") if self.equation.scale == "logit" else Scores(expit(logits), "probability")

    def scores(self, *matrices: FloatArray) -> Scores:
        """The mean risk over several imputations of the same rows, and over the members."""
        scorers = [member.scores for member in self.members] or [self._by_equation]
        own = [matrix[:, self.positions] for matrix in matrices]
        return mean_risk([scorers[at % len(scorers)](own[at % len(own)]) for at in range(max(len(scorers), len(own)))])


@dataclass(frozen=True)
class FittedModels:
    """A model for each of some candidate settings."""

    columns: Columns
    models: list[Model]
    learn_imputers: Callable[[], list[Imputer]] | None = None
    """Gives those that never saw an outcome."""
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

    def scores(self, features: pd.DataFrame) -> list[Scores]:
        matrices = self.completed(features)
        return [model.scores(*matrices) for model in self.models]

    def pipeline(self) -> Pipeline | None:
        """The first candidate as scikit-learn's own steps, if it is no more than those."""
        model = self.models[0]
        if self.learn_imputers or len(model.members) != 1:
            return None
        steps = Columns(dict(model.levels)).fit(pd.DataFrame()), model.members[0].encoder, model.members[0].estimator
        return Pipeline(list(zip(("columns", "encode", "model"), steps, strict=True)))
