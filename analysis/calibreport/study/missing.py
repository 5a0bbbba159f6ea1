"""Whether a study imputes its missing predictors several times, and the step that says how."""

from collections.abc import Iterator

from calibreport.core.dataset import Dataset
from calibreport.fitting.recipe import Recipe
from calibreport.models.imputation import CYCLES, DONORS
from calibreport.results.base import Step
from calibreport.results.modelling import ImputationStep


def _has_gaps(dataset: Dataset) -> bool:
    return bool(dataset.features.isna().any(axis=None))


def describe_imputation(recipe: Recipe, dataset: Dataset) -> Iterator[Step]:
    """The step, unless nothing is imputed."""
    imputing = [learner for learner in recipe.learners if learner.imputer.count]
    if not imputing or not _has_gaps(dataset):
        return
    tunes = any(learner.estimator.grid for learner in imputing)
    yield ImputationStep(
        imputations=imputing[0].imputer.count,
        cycles=CYCLES,
        donors=DONORS,
        tunes_on_one=tunes,
    )
