"""Chooses a learner's settings by cross-validation inside a split's training rows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from calibreport.core.arrays import FloatArray, IntArray, mean_of_existing
from calibreport.core.dataset import Dataset, Split
from calibreport.core.scores import Scores, common_bound
from calibreport.fitting.fits import Fit, Key, Outputs, fits_in
from calibreport.measures.ranking import Ranking
from calibreport.models.learner import Learner
from calibreport.results.steps import Settings
from calibreport.splits.inner import Round


def _loss(measure: str, outcome: IntArray, weights: FloatArray | None, scores: Scores) -> float:
    """What tuning minimises: the log loss, or minus the mean AUC of each class against the rest."""
    if measure == "log_loss":
        return float(np.average(scores.log_losses(outcome), weights=weights))
    columns = [(1, scores.values)] if scores.of_one_event else list(enumerate(scores.probabilities().T))
    rows = np.arange(len(outcome))
    once = np.ones((1, len(outcome)), dtype=np.uint8)
    areas = [Ranking(column, (outcome == k).astype(int), rows, weights).measure(once)[0, 0] for k, column in columns]
    return -float(mean_of_existing(areas))


def _losses(measure: str, dataset: Dataset, scored: IntArray, own: IntArray, outputs: Outputs) -> FloatArray:
    """Each candidate's loss on the positions `own` of the `scored` rows. The horizons share settings and a mean."""
    by_horizon, rows = [], scored[own]
    for horizon in dataset.outcome.horizons:
        data = dataset.at(horizon)
        outcome, weights = data.outcome.codes[rows], data.fitting_weights(rows)
        candidates = (output[horizon].scores.take(own) for output in outputs)
        bounded = (replace(scores, bound=common_bound([scores], dataset.clip)) for scores in candidates)
        by_horizon.append([_loss(measure, outcome, weights, scores) for scores in bounded])
    return np.asarray(np.mean(by_horizon, axis=0))


def tuning_fits(learner: Learner, rounds: Sequence[Round], seed: int) -> dict[Key, Fit]:
    """Every candidate's fit in each round. One imputation is enough to choose the settings."""
    candidates = learner.estimator.candidates(min(len(one.train) for one in rounds))
    return fits_in(rounds, learner.with_imputations(1), candidates, seed)


def choose(dataset: Dataset, measure: str, split: Split, fits: Sequence[tuple[Fit, Outputs]]) -> Settings:
    """The best candidate on the split's training rows, or the first of equals."""
    losses = []
    for fit, outputs in fits:
        own = np.flatnonzero(np.isin(fit.score, split.train))
        losses.append(_losses(measure, dataset, fit.score, own, outputs))
    return fits[0][0].candidates[int(np.nan_to_num(mean_of_existing(losses), nan=np.inf).argmin())]
