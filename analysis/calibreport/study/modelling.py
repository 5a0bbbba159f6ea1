"""The keys that say how a model is built: its formula, selection and imputation, and the sample size that it needs."""

import math
from collections.abc import Sequence
from dataclasses import replace

from calibreport.core.arrays import IntArray
from calibreport.core.dataset import Dataset
from calibreport.core.errors import StudyError, suggest
from calibreport.core.text import match_level
from calibreport.data.table import Table
from calibreport.inference.sample_size import DEFAULT_SHARE, largest_r2, r2_of_auc
from calibreport.models.basis import Formula
from calibreport.models.imputation import Imputation
from calibreport.models.learner import Learner
from calibreport.models.preprocess import levels_of
from calibreport.models.selection import Forward
from calibreport.results.base import Step
from calibreport.results.data_steps import PredictorsStep
from calibreport.results.modelling import SampleSizeStep
from calibreport.study.keys.arms import ForwardKeys, ModelKeys
from calibreport.study.schema import SampleSizeKeys, Study

MOST_COLUMNS = 1000


def _formula(keys: ModelKeys, learner: Learner, table: Table, dataset: Dataset) -> Formula:
    levels = levels_of(dataset.features[list(learner.predictors or ())])

    def predictor(name: str, key: str, numeric: bool | None = None) -> str:
        if (column := table.find(name, f"models.{key}")) not in levels:
            raise StudyError(
                f"models.{key}", f"{column!r} is not a predictor of {keys.arm!r} that varies", "Remove it."
            )
        if numeric is not None and numeric != (levels[column] is None):
            found, hint = (
                ("categories", "Remove it.")
                if numeric
                else ("numbers", "If they are codes, list it under `categorical`.")
            )
            raise StudyError(f"models.{key}", f"{column!r} holds {found}", hint)
        return column

    reference = {}
    for name, wanted in keys.reference.items():
        own = levels[column := predictor(name, "reference", False)] or []
        if (at := match_level(wanted, own, table.code_labels(column))) is None:
            raise StudyError("models.reference", f"{wanted!r} does not occur in {column!r}", suggest(wanted, own))
        reference[column] = own[at]
    splines = {predictor(name, "splines", True): knots for name, knots in keys.splines.items()}
    if unordered := [
        name for name, knots in splines.items() if isinstance(knots, list) and knots != sorted(set(knots))
    ]:
        raise StudyError("models.splines", f"the knots of {unordered[0]!r} do not ascend", "List each once, in order.")
    pairs = [
        (predictor(first, "interactions"), predictor(second, "interactions")) for first, second in keys.interactions
    ]
    if len({frozenset(pair) for pair in pairs if pair[0] != pair[1]}) < len(pairs):
        raise StudyError("models.interactions", "a pair is repeated, or names one predictor twice", "Remove it.")
    return Formula(splines, pairs, reference)


def with_modelling(study: Study, keys: ModelKeys, learner: Learner, table: Table, dataset: Dataset) -> Learner:
    missing, select = study.missing, keys.select
    return replace(
        learner,
        formula=_formula(keys, learner, table, dataset) if keys.kind in ("regression", "cox") else None,
        backward=select == "backward",
        forward=Forward(select.forward, study.tuning.folds, study.seed) if isinstance(select, ForwardKeys) else None,
        imputation=Imputation(missing.imputations, study.seed) if missing and missing.method == "multiple" else None,
    )


def parameters_of(learner: Learner, steps: Sequence[Step]) -> int:
    """The coefficients that all of its candidate predictors would take in a regression."""
    columns = (one for step in steps if isinstance(step, PredictorsStep) for one in step.columns)
    sizes = {one.name: (one.levels or 2) - 1 if learner.imputation else one.parameters for one in columns}
    formula = learner.formula or Formula()
    sizes |= {name: (knots if isinstance(knots, int) else len(knots)) - 1 for name, knots in formula.splines.items()}
    count = sum(sizes.get(name, 1) for name in learner.predictors or ())
    count += sum(math.prod(sizes[name] for name in pair) for pair in formula.interactions)
    if learner.formula and count > MOST_COLUMNS:
        found = f"{learner.name!r} has {count:,} coefficients, more than the limit of {MOST_COLUMNS:,}"
        raise StudyError("models", found, "Use fewer predictors, or `lasso`.")
    return count


def describe_sample_size(study: Study, dataset: Dataset, rows: IntArray, parameters: dict[str, int]) -> list[Step]:
    """`rows` are those of the final models. What is anticipated never comes from a fit."""
    keys = study.sample_size or SampleSizeKeys()
    if dataset.outcome.kind != "binary":
        return []
    rate = float(dataset.outcome.codes[rows if parameters else dataset.rows].mean())
    if keys.auc and keys.r2:
        raise StudyError("sample_size", "it has both `auc` and `r2`", "Keep one of the two.")
    r2 = keys.r2 or (r2_of_auc(keys.auc, rate) if keys.auc else DEFAULT_SHARE * largest_r2(rate))
    if r2 >= largest_r2(rate):
        found = f"with {rate:.1%} events, the Cox-Snell R² cannot exceed {largest_r2(rate):.3f}"
        raise StudyError("sample_size.r2", found, "Nagelkerke's R² must first be multiplied by that.")
    step = SampleSizeStep(
        asked=study.sample_size is not None,
        r2=r2,
        r2_from="r2" if keys.r2 else "auc" if keys.auc else "default",
        auc=keys.auc,
        share=DEFAULT_SHARE,
        rate=rate,
        parameters=parameters,
        widths=keys.widths.model_dump(),
    )
    return [step]
