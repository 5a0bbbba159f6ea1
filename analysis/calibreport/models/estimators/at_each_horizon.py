"""Fits an estimator of two classes to a time to an event, once at each horizon."""

from dataclasses import dataclass, replace

import numpy as np

from calibreport.core.outcomes import Classes, Horizon
from calibreport.models.estimators.base import Estimator
from calibreport.models.fitted import Fitted, Model
from calibreport.models.training import Encoding, Training
from calibreport.results.steps import Settings


@dataclass(frozen=True)
class ByHorizon:
    models: dict[Horizon, Fitted]

    def at(self, horizon: Horizon) -> Model:
        return self.models[horizon].at(None)


def _as_two_classes(training: Training, horizon: Horizon) -> Training:
    """Whether the event came by the horizon. The rows that were followed that long stand for those that were not."""
    outcome = training.outcome.at(horizon)
    weights = outcome.censoring_weights(np.arange(len(outcome.codes)))
    return replace(training, outcome=Classes(outcome.codes, outcome.classes), censoring_weights=weights)


def fit_at_each_horizon(estimator: Estimator, encoding: Encoding, training: Training, settings: Settings) -> ByHorizon:
    horizons = training.outcome.horizons
    return ByHorizon({at: estimator.fit(encoding, _as_two_classes(training, at), settings) for at in horizons})
