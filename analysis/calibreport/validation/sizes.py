"""Sets a study's rows against the numbers that Riley's criteria ask for."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from calibreport.core.arrays import FloatArray, IntArray
from calibreport.core.dataset import Dataset
from calibreport.core.independence import cluster_effect, whole_rows
from calibreport.fitting.arms import FittedArm
from calibreport.inference.sample_size import for_development, for_validation
from calibreport.results import Estimate
from calibreport.results.modelling import SampleSize, SampleSizeStep


def to_develop(step: SampleSizeStep) -> Iterator[SampleSize]:
    """The independent rows that each model needs for its development, by criterion."""
    for model, parameters in step.parameters.items():
        required = for_development(parameters, step.rate, step.r2)
        for criterion, available in step.independent.items():
            yield SampleSize(
                model=model,
                purpose="development",
                criterion=criterion,
                required=required[criterion],
                available=available,
            )


def has_validation_criteria(dataset: Dataset, tested: IntArray) -> bool:
    """The formulas are for one unweighted sample."""
    return dataset.sampling_weights(tested) is None and not dataset.sets


def independent_test_rows(dataset: Dataset, tested: IntArray, scores: FloatArray | None = None) -> int:
    """What the `tested` rows are worth: for the O:E ratio or, given their `scores`, for the slope and the AUC."""
    if dataset.clustered and dataset.copies is not None:
        kept = np.isin(tested, dataset.originals(tested))
        tested, scores = tested[kept], None if scores is None else scores[kept]
    predictors = None if scores is None else pd.DataFrame({"score": scores})
    return whole_rows(len(tested) / cluster_effect(dataset, tested, predictors))


def to_validate(
    step: SampleSizeStep, dataset: Dataset, arms: list[FittedArm], estimates: list[Estimate]
) -> Iterator[SampleSize]:
    """The independent rows that each model needs for its validation, by criterion, from its uncalibrated results."""
    aucs = {
        record.arm: record.estimate
        for record in estimates
        if record.measure == "auc" and record.partition == "test" and not record.subgroup
    }
    for arm in arms:
        if arm.calibrated or arm.arm not in aucs:
            continue
        pooled = arm.pool("assess")
        tested, first = np.unique(pooled.rows, return_index=True)
        if not has_validation_criteria(dataset, tested):
            return
        rate = float(dataset.outcome.codes[pooled.rows].mean())
        logits = None if arm.rank_only else pooled.scores.logits()
        for_mean = independent_test_rows(dataset, tested)
        for_slopes = independent_test_rows(dataset, tested, pooled.scores.logits()[first])
        for criterion, required in for_validation(rate, aucs[arm.arm], logits, step.widths).items():
            available = for_mean if criterion == "oe_ratio" else for_slopes
            yield SampleSize(
                model=arm.arm.model, purpose="validation", criterion=criterion, required=required, available=available
            )
