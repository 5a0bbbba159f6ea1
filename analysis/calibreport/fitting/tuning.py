"""The inner cross-validation of one split. It tunes a learner, and its out-of-fold scores can fit the calibrators."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from calibreport.core.arrays import FloatArray, IntArray, derive_seed, mean_of_existing
from calibreport.core.dataset import Dataset, Split
from calibreport.core.outcomes import Horizon
from calibreport.core.scores import Scores
from calibreport.fitting.fits import Fit, Outputs
from calibreport.fitting.recipe import Recipe
from calibreport.measures.ranking import Ranking
from calibreport.models.learner import Learner
from calibreport.results.steps import Settings
from calibreport.splits.folds import inner_folds


def seed_of(seed: int, learner: Learner, split: Split, *more: object) -> int:
    """A fit's seed, from the study's. It does not depend on the model's name or place."""
    return derive_seed(seed, learner.estimator.kind.name, split.repeat, split.fold, *more)


def _loss(measure: str, outcome: IntArray, weights: FloatArray | None, scores: Scores) -> float:
    """What tuning minimises: the log loss, or minus the mean AUC of each class against the rest."""
    if measure == "log_loss":
        return float(np.average(scores.log_losses(outcome), weights=weights))
    columns = [(1, scores.values)] if scores.of_one_event else list(enumerate(scores.probabilities().T))
    rows = np.arange(len(outcome))
    once = np.ones((1, len(outcome)), dtype=np.uint8)
    areas = [Ranking(column, (outcome == k).astype(int), rows, weights).measure(once)[0, 0] for k, column in columns]
    return -float(mean_of_existing(areas))


def _losses(measure: str, dataset: Dataset, rows: IntArray, outputs: Outputs) -> FloatArray:
    """Each candidate's loss on `rows`, as a mean over the horizons, which share their settings."""
    by_horizon = []
    for horizon in dataset.outcome.horizons:
        data = dataset.at(horizon)
        outcome, weights = data.outcome.codes[rows], data.fitting_weights(rows)
        by_horizon.append([_loss(measure, outcome, weights, candidate[horizon].scores) for candidate in outputs])
    return np.asarray(np.mean(by_horizon, axis=0))


class Choice(NamedTuple):
    settings: Settings
    out_of_fold: dict[Horizon, Scores]
    """The chosen candidate's scores, in the order of the training rows. Empty if no inner fold was needed."""


@dataclass(frozen=True)
class Search:
    learner: Learner
    split: Split
    candidates: list[Settings]
    held_out: list[IntArray]
    """Each inner fold's positions among the training rows."""
    fits: list[Fit]

    @classmethod
    def of(cls, dataset: Dataset, recipe: Recipe, learner: Learner, split: Split) -> "Search":
        calibrates_on_folds = recipe.calibrates_on_inner_folds(split)
        if not learner.estimator.grid and not calibrates_on_folds:
            return cls(learner, split, [{}], [], [])
        seed = derive_seed(recipe.seed, "inner", split.repeat, split.fold)
        folds = inner_folds(dataset, split.train, recipe.tuning.folds, seed, "tuning.folds")
        candidates = learner.estimator.candidates(min(len(train) for train, _ in folds))
        tuned = learner
        if learner.imputer.count and not calibrates_on_folds:  # One imputation is enough to choose the settings.
            tuned = replace(learner, imputer=replace(learner.imputer, count=1))
        fits = [
            Fit(tuned, candidates, split.train[train], split.train[test], seed_of(recipe.seed, learner, split, fold))
            for fold, (train, test) in enumerate(folds)
        ]
        return cls(learner, split, candidates, [test for _, test in folds], fits)

    def choose(self, dataset: Dataset, measure: str, folds: list[Outputs]) -> Choice:
        """The best candidate, or the first of equals. `folds` are the outputs of its fits."""
        if not folds:
            return Choice(self.candidates[0], {})
        best = 0
        if len(self.candidates) > 1:
            losses = [_losses(measure, dataset, fit.score, fold) for fit, fold in zip(self.fits, folds, strict=True)]
            best = int(np.nan_to_num(mean_of_existing(losses), nan=np.inf).argmin())
        order = np.argsort(np.concatenate(self.held_out))
        out_of_fold = {
            horizon: Scores.stack([fold[best][horizon].scores for fold in folds]).take(order)
            for horizon in dataset.outcome.horizons
        }
        return Choice(self.candidates[best], out_of_fold)
