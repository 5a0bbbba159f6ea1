"""What the censoring of test rows is modelled on, and signs that the estimates rest on too little or are biased."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy.special import chdtrc
from scipy.stats import rankdata

from calibreport.core.arrays import FloatArray, IntArray, ratio
from calibreport.core.dataset import Dataset
from calibreport.core.outcomes import TimeToEvent
from calibreport.core.survival.cox import Cox, RiskSets
from calibreport.core.survival.follow_up import FREE, LOST, FollowUp
from calibreport.fitting.arms import FittedArm
from calibreport.results.alerts import Alert

HEAVY = 10
"""The censoring weight above which one row stands for too many."""
SUSPECT = 0.01
"""The P value below which censoring is taken to depend on the risk."""


def _mean_logits(arm: FittedArm, size: int) -> FloatArray:
    """Each row's held-out logit, as a mean over repeats. NaN for a row that was not tested."""
    pooled = arm.pool("assess")
    return ratio(np.bincount(pooled.rows, pooled.scores.logits(), size), np.bincount(pooled.rows, minlength=size))


def with_predicted_risks(dataset: Dataset, arms: Sequence[FittedArm]) -> Dataset:
    """The data, whose measures model censoring on every model's uncalibrated risk, alike for all of the `arms`.

    The risks must be held out. Those of training rows can tell their outcomes, and strata of them would too.
    """
    outcome = dataset.outcome
    if not isinstance(outcome, TimeToEvent) or not outcome.follow_up.conditions:
        return dataset
    logits = np.column_stack([_mean_logits(arm, len(dataset)) for arm in arms if not arm.calibrated])
    conditions = replace(outcome.follow_up.conditions, predicted={outcome.horizon: logits})
    return replace(dataset, outcome=replace(outcome, follow_up=replace(outcome.follow_up, conditions=conditions)))


def dependence(follow_up: FollowUp, ranks: FloatArray, clusters: IntArray | None) -> float:
    """The P value of Cox's score test of being lost, within the strata. With `clusters`, its variance is robust."""
    residuals, variance = np.zeros(len(ranks)), 0.0
    for rows in (follow_up.strata == stratum for stratum in np.unique(follow_up.strata)):
        lost = follow_up.states[rows] == LOST
        if lost.any() and np.ptp(ranks[rows]):
            null = Cox.at_zero(RiskSets(follow_up.steps[rows], lost), ranks[rows, None])
            information = null.information()[0, 0] * null.spread[0] ** 2
            residuals[rows] = null.influence()[:, 0] * information
            variance += information
    if clusters is not None:
        variance = float(np.square(np.bincount(clusters, residuals)).sum())
    return float(chdtrc(1, residuals.sum() ** 2 / variance)) if variance > 1e-9 else 1


def depends_on_risk(dataset: Dataset, model: str, rows: IntArray, scores: FloatArray) -> Iterator[Alert]:
    """An alert, if `censoring_by` ignores the risk. `scores` are the model's, of `rows`, which may repeat."""
    if not isinstance(dataset.outcome, TimeToEvent) or dataset.outcome.follow_up.conditions:
        return
    follow_up = dataset.outcome.follow_up
    distinct, first = np.unique(rows, return_index=True)
    clusters = dataset.units[distinct] if dataset.clustered else None
    if (p := dependence(follow_up.take(distinct), rankdata(scores[first]) / len(first), clusters)) < SUSPECT:
        yield Alert(code="dependent_censoring", model=model, p_value=p, horizon=follow_up.horizon)


def few_followed(follow_up: FollowUp, unit: str) -> Iterator[Alert]:
    """It judges the horizon, and so leaves the groups of risk aside."""
    censoring = replace(follow_up, conditions=None).censoring
    weights, strata = censoring.weights, censoring.strata
    if weights.max() > HEAVY:
        count = int((follow_up.states[strata == strata[weights.argmax()]] == FREE).sum())
        yield Alert(code="few_followed", unit=unit, rows=count, weight=weights.max(), horizon=follow_up.horizon)
