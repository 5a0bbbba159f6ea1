"""Foresees how many fits a study needs, and which will take hours."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from calibreport.core.dataset import Dataset, Split
from calibreport.fitting.develop import splits_to_fit
from calibreport.fitting.fits import Fit
from calibreport.fitting.recipe import Recipe
from calibreport.fitting.scoring import each_once, fits_of, fits_to_tune, jobs_in
from calibreport.models.catalogue import REFIT
from calibreport.splits.designs import Design, Optimism
from calibreport.splits.inner import Fold, InnerRounds

_LONG_IN_ALL, _LONG_FOR_ONE = 1800, 150
"""In seconds."""


def _by_model(fits: Iterable[Fit]) -> Counter[str]:
    return Counter(fit.learner.name for fit in fits for _ in fit.candidates)


def _to_develop(dataset: Dataset, recipe: Recipe, splits: Sequence[Split]) -> Counter[str]:
    """The fits of `score_models`, if no two splits choose the same settings and so none shares a tuned fit."""
    inner = InnerRounds(dataset, recipe.seed)
    searches = [fits_to_tune(recipe, inner, split) for split in splits]
    tuning = each_once(fits for search in searches for fits in search.values())
    jobs = []
    for number, (split, search) in enumerate(zip(splits, searches, strict=True)):
        jobs += jobs_in(recipe, inner, split, {name: {"choice": number} for name in search})
    return _by_model(tuning.values()) + _by_model(fits_of(jobs).values())


def most_fits(
    dataset: Dataset, recipe: Recipe, design: Design, splits: Sequence[Split], explains: bool = False
) -> Counter[str]:
    """For each model, how often it may be fitted with one choice of settings. What a fit does inside counts once."""
    final = design.final(dataset, splits)
    fitted = [replace(final, repeat=1, fold=1)] if design.one_model else splits_to_fit(splits, final)
    counts = _to_develop(dataset, recipe, fitted)
    for learner in recipe.learners:
        if isinstance(design, Optimism):
            counts[learner.name] *= 1 + design.replicates
        if (learner.estimator.linear or learner.selects) and dataset.outcome.kind != "multiclass":
            counts[learner.name] += 1
        if explains and learner.estimator.kind is not REFIT:
            counts[learner.name] += sum(split.repeat == 1 for split in fitted)
    return counts


def describe_fits(dataset: Dataset, recipe: Recipe, design: Design, splits: Sequence[Split], explains: bool) -> str:
    """Their number in words: a bound where splits may choose alike, or a bootstrap sample may fill fewer folds."""
    counts = most_fits(dataset, recipe, design, splits, explains)
    tunes = any(learner.estimator.grid for learner in recipe.learners)
    may_share = tunes and isinstance(splits[0], Fold) and recipe.needs_calibration_rows
    bound = "at most " if may_share or isinstance(design, Optimism) else ""
    each = f" ({', '.join(f'{count:,} of {name}' for name, count in counts.items())})" if len(counts) > 1 else ""
    imputations = max(learner.imputer.count for learner in recipe.learners)
    imputed = f"; each on up to {imputations} imputations" if imputations else ""
    return f"{bound}{counts.total():,}{each}{imputed}"


def slow_fits(dataset: Dataset, recipe: Recipe, design: Design, splits: Sequence[Split], width: int) -> Iterator[str]:
    """A warning for each model that may take hours. `width` is the number of coded predictors."""
    rows = len(splits[0].train)
    for learner in recipe.learners:
        seconds = learner.estimator.seconds_per_fit(rows, width)
        if not seconds:
            continue
        count = most_fits(dataset, replace(recipe, learners=[learner]), design, splits).total()
        # Nearly all are inner fits, which have fewer rows and take about half as long.
        if seconds * count / 2 * learner.estimator.fits_inside > _LONG_IN_ALL or seconds > _LONG_FOR_ONE:
            yield (
                f"{learner.name!r} will be fitted up to {count:,} times on about {rows:,} rows. "
                "Its time grows with the square of the rows, so this may take hours. The models svm_linear, logistic "
                "and gradient_boosting take minutes at this size."
            )
