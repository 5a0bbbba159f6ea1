"""The unit of fitting: one preprocessing of some rows, and the models fitted on it."""

import threading
import warnings
from dataclasses import dataclass
from functools import partial
from typing import Any

from sklearn.exceptions import ConvergenceWarning
from sklearn.pipeline import Pipeline

from calibreport.core.arrays import IntArray
from calibreport.core.dataset import Dataset
from calibreport.core.errors import StudyError
from calibreport.core.scores import Scores
from calibreport.models.model import Model, Settings, scores_of
from calibreport.models.preprocess import preprocessor
from calibreport.pipeline.workers import one_thread
from calibreport.splits.folds import inner_folds

_ONE_AT_A_TIME = threading.Lock()
"""For a Dask worker's threads: warnings, and the random state of the SVM solvers, belong to the whole process."""


@dataclass(frozen=True)
class Fit:
    """Fit `model` on the rows `train` with each of the `candidates`, and score the rows `score`."""

    model: Model
    candidates: list[Settings]
    train: IntArray
    score: IntArray
    seed: int


@dataclass(frozen=True)
class Fitted:
    scores: Scores
    converged: bool


def _fit(dataset: Dataset, fit: Fit, settings: Settings, matrix: Any) -> tuple[Any, bool]:
    folds = partial(inner_folds, dataset, fit.train, seed=fit.seed, key="probability")
    estimator = fit.model.estimator(settings, fit.seed, folds)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        estimator.fit(matrix, dataset.outcome.codes[fit.train])
    for warning in caught:
        # The perceptron's solver catches Ctrl-C and returns a half-trained model.
        if "interrupted by user" in str(warning.message):
            raise KeyboardInterrupt
    return estimator, not any(issubclass(warning.category, ConvergenceWarning) for warning in caught)


def run_fit(dataset: Dataset, fit: Fit) -> list[Fitted]:
    results = []
    with _ONE_AT_A_TIME, one_thread(), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        prepare = preprocessor(dataset.features)
        training = prepare.fit_transform(dataset.features.iloc[fit.train])
        scoring = prepare.transform(dataset.features.iloc[fit.score])
        for settings in fit.candidates:
            try:
                estimator, converged = _fit(dataset, fit, settings, training)
                results.append(Fitted(scores_of(estimator, scoring, fit.model.gives_logits), converged))
            except StudyError:
                raise
            except Exception as error:
                found = f"{fit.model.name!r} could not be fitted to {len(fit.train):,} rows ({error})"
                raise StudyError("models", found, "Check its `params` and `tune`.") from error
    return results


def fit_pipeline(dataset: Dataset, fit: Fit) -> Pipeline:
    """The first candidate, whole, for use on new data."""
    with one_thread():
        prepare = preprocessor(dataset.features)
        estimator, _ = _fit(dataset, fit, fit.candidates[0], prepare.fit_transform(dataset.features.iloc[fit.train]))
    return Pipeline([*prepare.steps, ("model", estimator)])
