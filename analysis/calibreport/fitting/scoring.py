"""Fits each model within each split, and keeps its uncalibrated scores."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from calibreport.core.arrays import IntArray
from calibreport.core.dataset import FINAL, Dataset, Split
from calibreport.core.outcomes import Horizon
from calibreport.core.scores import Scores, common_bound
from calibreport.fitting.fits import Facts, Fit, Key, Output, Outputs, fits_in, key_of, seed_of
from calibreport.fitting.recipe import Recipe
from calibreport.fitting.tuning import choose, tuning_fits
from calibreport.models.learner import Learner
from calibreport.results.steps import Settings
from calibreport.splits.inner import InnerRounds

INNER_IMPUTATIONS = 3
"""A fit that only gives a calibrator its scores takes no more. Such fits are many, and need no standard errors."""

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
    set: str = ""
    """The external set that its calibration rows are from, if each set has its own calibrators."""


ByModel = dict[str, list[Scored]]
"""For each model, its scores in each of some splits."""


def refit(seed: int, learner: Learner, split: Split, settings: Settings) -> Fit:
    """The fit on all of a split's training rows. It scores every row of the split once."""
    rows = np.unique(np.concatenate([split.train, split.calibrate, split.assess]))
    return Fit(learner, [settings], split.train, rows, seed_of(seed, learner, (split.repeat, split.fold)))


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


@dataclass(frozen=True)
class Job:
    """What one learner needs in one split, once its settings are chosen."""

    learner: Learner
    split: Split
    settings: Settings
    own: dict[Key, Fit]
    """The fit to all the training rows. The final split has none: that model is fitted when something needs it."""
    inner: dict[Key, Fit]
    """The fits whose scores its calibrators learn from."""


def fits_to_tune(recipe: Recipe, inner: InnerRounds, split: Split) -> dict[str, dict[Key, Fit]]:
    """The fits of each learner that has a choice of settings."""
    tuned = [learner for learner in recipe.learners if learner.estimator.grid]
    rounds = inner.to_tune(split, recipe.tuning.folds) if tuned else []
    return {learner.name: tuning_fits(learner, rounds, recipe.seed) for learner in tuned}


def jobs_in(recipe: Recipe, inner: InnerRounds, split: Split, chosen: dict[str, Settings]) -> list[Job]:
    rounds = inner.to_calibrate(split) if recipe.calibrates_on_inner_folds(split) else []
    jobs = []
    for learner in recipe.learners:
        settings, own = chosen.get(learner.name, {}), {}
        if split.fold != FINAL:
            own[key_of(learner, (split.repeat, split.fold), [settings])] = refit(recipe.seed, learner, split, settings)
        for_calibrators = fits_in(rounds, learner.with_imputations(INNER_IMPUTATIONS), [settings], recipe.seed)
        jobs.append(Job(learner, split, settings, own, for_calibrators))
    return jobs


def each_once(wanted: Iterable[dict[Key, Fit]]) -> dict[Key, Fit]:
    """The first fit of each key."""
    fits: dict[Key, Fit] = {}
    for some in wanted:
        for key, fit in some.items():
            fits.setdefault(key, fit)
    return fits


def fits_of(jobs: Sequence[Job]) -> dict[Key, Fit]:
    """A split's own fit comes first, because it scores every row that an inner fit of the same key would."""
    return each_once([*(job.own for job in jobs), *(job.inner for job in jobs)])


_Done = dict[Key, tuple[Fit, Outputs]]


def _run(fits: dict[Key, Fit], run: RunFits, label: str) -> _Done:
    return dict(zip(fits, zip(fits.values(), run(list(fits.values()), label), strict=True), strict=True))


def _scores_of(rows: IntArray, fit: Fit, output: Output) -> Scores:
    return output.scores.take(np.searchsorted(fit.score, rows))


def _out_of_fold(job: Job, horizon: Horizon, done: _Done) -> Scores | None:
    """The scores of the training rows, in their order, each from the inner fit that held it out."""
    if not job.inner:
        return None
    train = job.split.train
    positions = [np.flatnonzero(np.isin(train, fit.score)) for fit in job.inner.values()]
    parts = []
    for held_out, (fit, outputs) in zip(positions, (done[key] for key in job.inner), strict=True):
        parts.append(_scores_of(train[held_out], fit, outputs[0][horizon]))
    return Scores.stack(parts).take(np.argsort(np.concatenate(positions)))


def _scored(job: Job, horizon: Horizon, done: _Done) -> Scored:
    split, out_of_fold = job.split, _out_of_fold(job, horizon, done)
    if not job.own:
        return Scored(split, out_of_fold, settings=job.settings)
    ((fit, outputs),) = (done[key] for key in job.own)
    output = outputs[0][horizon]
    calibrate = _scores_of(split.calibrate, fit, output) if len(split.calibrate) else out_of_fold
    assess, train = (_scores_of(rows, fit, output) for rows in (split.assess, split.train))
    return Scored(split, calibrate, assess, train, job.settings, output.converged, output.facts)


def _tuned_jobs(dataset: Dataset, recipe: Recipe, splits: Sequence[Split], run: RunFits) -> list[Job]:
    inner = InnerRounds(dataset, recipe.seed)
    searches = [fits_to_tune(recipe, inner, split) for split in splits]
    done = _run(each_once(fits for search in searches for fits in search.values()), run, "Tuning")
    jobs = []
    for split, search in zip(splits, searches, strict=True):
        chosen = {
            name: choose(dataset, recipe.tuning.measure, split, [done[key] for key in fits])
            for name, fits in search.items()
        }
        jobs += jobs_in(recipe, inner, split, chosen)
    return jobs


def _with_one_bound(by_horizon: list[list[Scored]], clip: float | None) -> None:
    """Gives one model's scores in every split and at every horizon the same bound."""

    def roles(scored: Scored) -> dict[str, Scores]:
        given = {"calibrate": scored.calibrate, "assess": scored.assess, "train": scored.train}
        return {role: scores for role, scores in given.items() if scores is not None and len(scores)}

    bound = common_bound([scores for folds in by_horizon for fold in folds for scores in roles(fold).values()], clip)
    for folds in by_horizon:
        for at, fold in enumerate(folds):
            bounded: dict[str, Any] = {role: replace(scores, bound=bound) for role, scores in roles(fold).items()}
            folds[at] = replace(fold, **bounded)


def score_models(dataset: Dataset, recipe: Recipe, splits: Sequence[Split], run: RunFits) -> dict[Horizon, ByModel]:
    """Every model's scores in each of `splits`. All fits of one stage run together, so that workers can share them."""
    scored: dict[Horizon, ByModel] = {}
    for horizon in dataset.outcome.horizons:
        scored[horizon] = {name: [] for name in recipe.models}
        for name, scores in dataset.at(horizon).supplied.items():
            scored[horizon][name] = [score_supplied(scores, split) for split in splits]
    if not recipe.learners:
        return scored
    jobs = _tuned_jobs(dataset, recipe, splits, run)
    done = _run(fits_of(jobs), run, "Fitting")
    for job in jobs:
        for horizon, by_model in scored.items():
            by_model[job.learner.name].append(_scored(job, horizon, done))
    for learner in recipe.learners:
        _with_one_bound([by_model[learner.name] for by_model in scored.values()], dataset.clip)
    return scored
