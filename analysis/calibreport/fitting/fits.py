"""The unit of fitting: one learner on some rows, with each of its candidate settings, for every horizon."""

import threading
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from calibreport.core.arrays import IntArray, derive_seed
from calibreport.core.dataset import Dataset, combined_weights
from calibreport.core.errors import StudyError
from calibreport.core.files import content_digest
from calibreport.core.outcomes import Horizon
from calibreport.core.scores import Scores
from calibreport.models.fitted import FittedModels
from calibreport.models.learner import Learner
from calibreport.models.training import Training
from calibreport.results.steps import Settings
from calibreport.splits.folds import inner_folds
from calibreport.splits.inner import Round

_ONE_AT_A_TIME = threading.Lock()
"""A Dask worker has threads, but warnings and the random state of the SVM solvers belong to the whole process."""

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
    """Finds out more about the first candidate while it exists. It is given the data at each horizon in turn."""


@dataclass(frozen=True)
class Output:
    """What is kept of one candidate's model at one horizon."""

    scores: Scores
    converged: bool
    facts: Facts


Outputs = list[dict[Horizon, Output]]
"""What is kept of a fit: for each candidate, its output at each horizon."""


Key = tuple[str, tuple[object, ...], str]
"""A learner's name, a round's name and a digest of the candidates. Fits with one key give the same models."""


def key_of(learner: Learner, name: tuple[object, ...], candidates: list[Settings]) -> Key:
    return learner.name, name, content_digest(candidates)


def seed_of(seed: int, learner: Learner, name: tuple[object, ...]) -> int:
    """The seed of the fit in the round of that `name`. It does not depend on the model's name or place."""
    return derive_seed(seed, learner.estimator.kind.name, *name)


def fits_in(rounds: Sequence[Round], learner: Learner, candidates: list[Settings], seed: int) -> dict[Key, Fit]:
    return {
        key_of(learner, one.name, candidates): Fit(
            learner, candidates, one.train, one.held_out, seed_of(seed, learner, one.name)
        )
        for one in rounds
    }


def fit_models(dataset: Dataset, fit: Fit) -> FittedModels:
    rows = fit.train
    # A case-control sample is fitted as it is, and its log odds are shifted afterwards.
    weights = None if dataset.prevalence else combined_weights(dataset.sampling_weights(rows), None)
    training = Training(
        outcome=dataset.outcome.take(rows),
        seed=fit.seed,
        folds=partial(inner_folds, dataset, rows),
        sampling_weights=weights,
        clusters=dataset.units[rows] if dataset.clustered else None,
        prevalence=dataset.prevalence,
    )
    return fit.learner.fit(dataset.features.iloc[rows], training, fit.candidates)


def _outputs(dataset: Dataset, fit: Fit) -> Outputs:
    fitted = fit_models(dataset, fit)
    matrices = fitted.completed(dataset.features.iloc[fit.score])
    outputs: Outputs = [{} for _ in fitted.candidates]
    for horizon in dataset.outcome.horizons:
        examined = fit.examine(dataset.at(horizon), fit, fitted) if fit.examine else {}
        for candidate, by_horizon in zip(fitted.candidates, outputs, strict=True):
            model = candidate.at(horizon)
            facts = {"kept": model.kept, "firth": model.used_firth} | examined
            by_horizon[horizon] = Output(fitted.scores(model, *matrices), model.converged, facts)
    return outputs


def run_fit(dataset: Dataset, fit: Fit) -> Outputs:
    with _ONE_AT_A_TIME, warnings.catch_warnings(action="ignore"):
        try:
            return _outputs(dataset, fit)
        except (StudyError, MemoryError):
            raise
        except Exception as error:
            found = f"{fit.learner.name!r} could not be fitted to {len(fit.train):,} rows ({str(error) or repr(error)})"
            raise StudyError("models", found, "Check its `params` and `tune`.") from error
