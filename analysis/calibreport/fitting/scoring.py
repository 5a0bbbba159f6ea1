"""Fits each model within each split, and keeps its uncalibrated scores."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from calibreport.core.arrays import IntArray
from calibreport.core.dataset import FINAL, Dataset, Split
from calibreport.core.outcomes import Horizon
from calibreport.core.scores import Scores
from calibreport.fitting.fits import Facts, Fit, Output, Outputs
from calibreport.fitting.recipe import Recipe
from calibreport.fitting.tuning import Choice, Search, seed_of
from calibreport.models.learner import Learner
from calibreport.results.steps import Settings

RunFits = Callable[[Sequence[Fit], str], list[Outputs]]


@dataclass(frozen=True)
class Scored:
    """One model's scores in one split, at one horizon. The final split has only those that its calibrator needs."""

    split: Split
    calibrate: Scores | None
    assess: Scores | None = None
    train: Scores | None = None
    settings: Settings = field(default_factory=dict)
    converged: bool = True
    facts: Facts = field(default_factory=dict)


ByModel = dict[str, list[Scored]]
"""For each model, its scores in each of some splits."""


def refit(seed: int, learner: Learner, split: Split, settings: Settings) -> Fit:
    """The fit on all of a split's training rows. It scores every row of the split once."""
    rows = np.unique(np.concatenate([split.train, split.calibrate, split.assess]))
    return Fit(learner, [settings], split.train, rows, seed_of(seed, learner, split))


def source_of(final: Split, first: Split) -> Split:
    """The split whose seed the final model takes. Where the evaluated model had the same rows, it is that model."""
    return first if np.array_equal(first.train, final.train) else final


def score_supplied(scores: Scores, split: Split) -> Scored:
    """A split's share of the `scores` of all rows."""

    def of(rows: IntArray) -> Scores | None:
        if not len(rows):
            return None
        is_every_row = len(rows) == len(scores) and (np.diff(rows) == 1).all()
        return scores if is_every_row else scores.take(rows)  # This spares a copy of a large matrix.

    return Scored(split, of(split.calibration_rows), of(split.assess), of(split.train))


def _scored(split: Split, choice: Choice, horizon: Horizon, fit: Fit, output: Output) -> Scored:
    def of(rows: IntArray) -> Scores:
        return output.scores.take(np.searchsorted(fit.score, rows))

    calibrate = of(split.calibrate) if len(split.calibrate) else choice.out_of_fold.get(horizon)
    return Scored(split, calibrate, of(split.assess), of(split.train), choice.settings, output.converged, output.facts)


def score_models(dataset: Dataset, recipe: Recipe, splits: Sequence[Split], run: RunFits) -> dict[Horizon, ByModel]:
    """Every model's scores in each of `splits`. All fits of one stage run together, so that workers can share them."""
    scored: dict[Horizon, ByModel] = {}
    for horizon in dataset.outcome.horizons:
        scored[horizon] = {name: [] for name in recipe.models}
        for name, scores in dataset.at(horizon).supplied.items():
            scored[horizon][name] = [score_supplied(scores, split) for split in splits]
    if not recipe.learners:
        return scored
    searches = [Search.of(dataset, recipe, learner, split) for split in splits for learner in recipe.learners]
    inner = iter(run([fit for search in searches for fit in search.fits], "Tuning"))
    choices = [search.choose(dataset, recipe.tuning.measure, [next(inner) for _ in search.fits]) for search in searches]
    fits = {
        index: refit(recipe.seed, search.learner, search.split, choices[index].settings)
        for index, search in enumerate(searches)
        if search.split.fold != FINAL  # That model is fitted only when something needs it.
    }
    outer = dict(zip(fits, run(list(fits.values()), "Fitting"), strict=True))
    for index, (search, choice) in enumerate(zip(searches, choices, strict=True)):
        for horizon, by_model in scored.items():
            if index in fits:
                scores_in_split = _scored(search.split, choice, horizon, fits[index], outer[index][0][horizon])
            else:
                scores_in_split = Scored(search.split, choice.out_of_fold.get(horizon), settings=choice.settings)
            by_model[search.learner.name].append(scores_in_split)
    return scored
