"""What a study anticipates, from which Riley's criteria give the sample size that it needs."""

from calibreport.core.arrays import IntArray
from calibreport.core.dataset import Dataset
from calibreport.core.errors import StudyError
from calibreport.core.independence import independent_counts, whole_rows
from calibreport.inference.sample_size import DEFAULT_SHARE, largest_r2, r2_of_auc
from calibreport.results.base import Step
from calibreport.results.modelling import SampleSizeStep
from calibreport.study.schema import SampleSizeKeys, Study


def _independent_rows(dataset: Dataset, rows: IntArray) -> dict[str, int]:
    """What `rows` are worth to each criterion that applies. A stated prevalence leaves no overall risk to estimate."""
    worth = dict.fromkeys(("shrinkage", "r2_optimism"), independent_counts(dataset, rows))
    if dataset.prevalence is None:
        worth["overall_risk"] = independent_counts(dataset, rows, for_slopes=False)
    return {criterion: whole_rows(counts.sum()) for criterion, counts in worth.items()}


def describe_sample_size(study: Study, dataset: Dataset, rows: IntArray, parameters: dict[str, int]) -> list[Step]:
    """`rows` are those of the final models. What is anticipated never comes from a fit."""
    keys = study.sample_size or SampleSizeKeys()
    if dataset.outcome.kind != "binary":
        return []
    # A case-control sample is fitted as it is, so it is the sample's own rate that decides how far it is overfitted.
    counts = independent_counts(dataset, rows) if parameters else dataset.outcome.counts(dataset.rows)
    rate = float(counts[1] / counts.sum())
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
        independent=_independent_rows(dataset, rows) if parameters else {},
    )
    return [step]
