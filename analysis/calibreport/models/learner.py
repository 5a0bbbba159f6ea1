"""A learner: the four steps that turn training rows into a model."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import pandas as pd

from calibreport.core.arrays import IntArray
from calibreport.core.errors import StudyError
from calibreport.core.outcomes import Outcome
from calibreport.models.estimators.at_each_horizon import fit_at_each_horizon
from calibreport.models.estimators.base import Estimator
from calibreport.models.fitted import Fitted, FittedModels
from calibreport.models.imputation import Imputation
from calibreport.models.preprocess import Columns, Preprocessing, levels_of
from calibreport.models.selectors.base import Scorer, Selector
from calibreport.models.training import Encoder, Encoding, Predictors, Training
from calibreport.results.steps import Settings


def _needs_each_horizon(estimator: Estimator, outcome: Outcome) -> bool:
    return outcome.kind not in estimator.takes.outcomes


def _estimate(estimator: Estimator, encoding: Encoding, training: Training, settings: Settings) -> Fitted:
    if _needs_each_horizon(estimator, training.outcome):
        return fit_at_each_horizon(estimator, encoding, training, settings)
    return estimator.fit(encoding, training, settings)


@dataclass(frozen=True, kw_only=True)
class Learner:
    """A model before fitting. Every field but the name is in the key under which its fits are cached."""

    name: str
    imputer: Imputation = field(default_factory=Imputation)
    selector: Selector = field(default_factory=Selector)
    encoder: Encoder = field(default_factory=Preprocessing)
    estimator: Estimator
    predictors: tuple[str, ...] = ()
    """The features that it reads."""
    own_predictors: bool = False
    """Whether the study named those for this model."""

    @property
    def selects(self) -> bool:
        """Whether a fit can leave some of its predictors out."""
        return bool(self.selector.name) or self.estimator.selects

    def with_imputations(self, most: int) -> "Learner":
        """The same learner, with no more imputations than that."""
        return replace(self, imputer=replace(self.imputer, count=min(self.imputer.count, most)))

    def _trial(
        self, predictors: Predictors, training: Training, rows: IntArray, columns: list[int], fewest_rows: int
    ) -> Scorer:
        """A fit for the selector, to one completed matrix. It scores the last horizon."""
        estimator, settings = self.estimator.for_selection(fewest_rows)
        subset = Predictors(predictors.levels, predictors.completed[-1][rows]).only(columns)
        model = _estimate(estimator, self.encoder.encode(subset), training.take(rows), settings).at(
            training.outcome.horizon
        )
        return lambda matrix: model.scores(matrix[:, columns])

    def fit(self, features: pd.DataFrame, training: Training, candidates: Sequence[Settings]) -> FittedModels:
        """A model for each candidate. They share the first three steps."""
        features = features[list(self.predictors)]
        columns = Columns(levels_of(features))
        observed = Predictors(columns.levels, columns.transform(features))
        predictors, learn_imputers = self.imputer.complete(observed, training.outcome)
        selected = self.selector.choose(predictors, training, partial(self._trial, predictors, training))
        if not selected:
            found = f"{self.selector.summary()} kept no predictor of {self.name!r} in {len(features):,} rows"
            raise StudyError("models", found, "Select less strictly, or remove `select`.")
        encoding = self.encoder.encode(predictors.only(selected))
        fitted = [
            self.selector.prune(_estimate(self.estimator, encoding, training, settings)) for settings in candidates
        ]
        return FittedModels(columns, selected, fitted, learn_imputers)

    def facts(self, outcome: Outcome, has_likelihood: bool) -> dict[str, Any]:
        """The fields of its `ModelStep` that are known before any fit."""
        facts = {
            "name": self.name,
            "predictors": list(self.predictors) if self.own_predictors else None,
            **self.selector.facts(has_likelihood),
            **self.encoder.facts(),
            **self.estimator.facts(outcome.classes),
        }
        if _needs_each_horizon(self.estimator, outcome):
            facts["at_each_horizon"] = True
        return facts
