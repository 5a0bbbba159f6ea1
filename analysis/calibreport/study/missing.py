"""Whether a study imputes its missing predictors several times, and the step that says how."""

from collections.abc import Iterator, Sequence

from calibreport.core.dataset import Dataset, Split
from calibreport.fitting.recipe import Recipe
from calibreport.fitting.scoring import INNER_IMPUTATIONS
from calibreport.models.catalogue import KINDS
from calibreport.models.imputation import ALWAYS_KEPT, CYCLES, DONORS, Imputation
from calibreport.results.base import Step
from calibreport.results.modelling import ImputationStep
from calibreport.study.schema import MissingKeys, Study


def _has_gaps(dataset: Dataset) -> bool:
    return bool(dataset.features.isna().any(axis=None))


def imputations_of(study: Study, dataset: Dataset) -> int:
    """The number of imputations in each fit, or 0 for none.

    Unless the study names a method, gaps are imputed where it has a regression, whose odds or hazard ratios the median
    would bias. Its other models then get imputations too, so that they differ from it by nothing but the model.
    """
    if study.missing:
        return study.missing.imputations if study.missing.method == "multiple" else 0
    count = MissingKeys().imputations
    has_regression = any(KINDS[model.kind].formula for model in study.listed if model.kind in KINDS)
    possible = Imputation(count).takes.handles(dataset.outcome.kind)
    return count if has_regression and possible and _has_gaps(dataset) else 0


def describe_imputation(recipe: Recipe, dataset: Dataset, splits: Sequence[Split]) -> Iterator[Step]:
    """The step, unless nothing is imputed."""
    imputing = [learner for learner in recipe.learners if learner.imputer.count]
    if not imputing or not _has_gaps(dataset):
        return
    developed = dataset.features if dataset.parts is None else dataset.features[dataset.parts != "test"]
    incomplete, numbers = set(developed.columns[developed.isna().any()]), set(developed.select_dtypes(float))
    interacting = {name for learner in imputing for pair in learner.imputer.interactions for name in pair}
    curved = {name for learner in imputing for name in learner.imputer.splines}
    has_inner_fits = any(map(recipe.calibrates_on_inner_folds, splits))
    yield ImputationStep(
        imputations=imputing[0].imputer.count,
        cycles=CYCLES,
        donors=DONORS,
        tunes_on_one=any(learner.estimator.grid for learner in imputing),
        inner=INNER_IMPUTATIONS if has_inner_fits and imputing[0].imputer.count > INNER_IMPUTATIONS else 0,
        screened=ALWAYS_KEPT if any(len(learner.predictors) - 1 > ALWAYS_KEPT for learner in imputing) else 0,
        products=bool(incomplete & interacting),
        splines=bool(incomplete & numbers & (interacting | curved)),
    )
