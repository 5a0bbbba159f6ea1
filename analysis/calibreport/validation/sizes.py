"""Sets a study's rows against the numbers that Riley's criteria ask for."""

from collections.abc import Iterator

import numpy as np

from calibreport.core.dataset import Dataset
from calibreport.fitting.arms import FittedArm
from calibreport.inference.sample_size import for_development, for_validation
from calibreport.results import Estimate
from calibreport.results.modelling import SampleSize, SampleSizeStep


def to_develop(step: SampleSizeStep, available: int) -> Iterator[SampleSize]:
    """The rows that each model needs for its development, by criterion."""
    for model, parameters in step.parameters.items():
        for criterion, required in for_development(parameters, step.rate, step.r2).items():
            yield SampleSize(
                model=model, purpose="development", criterion=criterion, required=required, available=available
            )


def to_validate(
    step: SampleSizeStep, dataset: Dataset, arms: list[FittedArm], estimates: list[Estimate]
) -> Iterator[SampleSize]:
    """The rows that each model needs for its validation, by criterion, from its uncalibrated test results."""
    if dataset.tests_are_weighted or dataset.sets:
        return  # The formulas are for one unweighted sample.
    aucs = {
        record.arm: record.estimate
        for record in estimates
        if record.measure == "auc" and record.partition == "test" and not record.subgroup
    }
    for arm in arms:
        if arm.calibrated or arm.arm not in aucs:
            continue
        pooled = arm.pool("assess")
        rate = float(dataset.outcome.codes[pooled.rows].mean())
        n = len(np.unique(pooled.rows))
        logits = None if arm.rank_only else pooled.scores.logits()
        sizes = for_validation(rate, aucs[arm.arm], logits, step.widths)
        for criterion, required in sizes.items():
            yield SampleSize(
                model=arm.arm.model, purpose="validation", criterion=criterion, required=required, available=n
            )
