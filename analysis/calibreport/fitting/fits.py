"""The unit of fitting: one learner on some rows, with each of its candidate settings."""

import threading
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from calibreport.core.arrays import IntArray
from calibreport.core.dataset import Dataset
from calibreport.core.errors import StudyError
from calibreport.core.outcomes import TimeToEvent
from calibreport.core.scores import Scores
from calibreport.models.fitted import FittedModels
from calibreport.models.learner import Learner, Training
from calibreport.results.steps import Settings
from calibreport.splits.folds import inner_folds

_ONE_AT_A_TIME = threading.Lock()
"""For a Dask worker's threads: warnings, and the random state of the SVM solvers, belong to the whole process."""


Facts = dict[str, Any]
"""Values that JSON can hold."""


@dataclass(frozen=True)
class Fit:
    """Fit `learner` on the rows `train` with each of the `candidates`, and score the rows `score`."""

    learner: Learner
    candidates: list[Settings]
    train: IntArray
    score: IntArray
    seed: int
    examine: Callable[[Dataset, "Fit", FittedModels], Facts] | None = None
    """Finds out more about the first candidate, while it exists."""


@dataclass(frozen=True)
class Fitted:
    """What is kept of one candidate's fit."""

    scores: Scores
    converged: bool
    facts: Facts


def fit_models(dataset: Dataset, fit: Fit) -> FittedModels:
    rows = fit.train
    weights = None if dataset.prevalence else dataset.fitting_weights(rows)
    follow_up = dataset.outcome.follow_up if isinstance(dataset.outcome, TimeToEvent) else None
    folds, clusters = partial(inner_folds, dataset, rows), dataset.units[rows] if dataset.clustered else None
    training = Training(
        dataset.features.iloc[rows],
        dataset.outcome.codes[rows],
        fit.seed,
        folds,
        weights,
        clusters,
        follow_up and follow_up.take(rows),
    )
    return fit.learner.fit(training, fit.candidates)


def run_fit(dataset: Dataset, fit: Fit) -> list[Fitted]:
    with _ONE_AT_A_TIME, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            models = fit_models(dataset, fit)
            more = fit.examine(dataset, fit, models) if fit.examine else {}
            return [
                Fitted(
                    scores,
                    model.converged,
                    {"kept": model.kept, "firth": bool(model.regression and model.regression.separated)} | more,
                )
                for scores, model in zip(models.scores(dataset.features.iloc[fit.score]), models.models, strict=True)
            ]
        except (StudyError, MemoryError):
            raise
        except Exception as error:
            found = f"{fit.learner.name!r} could not be fitted to {len(fit.train):,} rows ({error})"
            raise StudyError("models", found, "Check its `params` and `tune`.") from error
