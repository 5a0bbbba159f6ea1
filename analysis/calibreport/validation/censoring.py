"""Signs that the estimates of a censored outcome rest on too little, or on censoring that is not independent."""

from collections.abc import Iterator

import numpy as np
from scipy.special import chdtrc
from scipy.stats import rankdata

from calibreport.core.arrays import FloatArray, IntArray
from calibreport.core.dataset import Dataset
from calibreport.core.outcomes import TimeToEvent
from calibreport.core.survival.cox import Cox, RiskSets
from calibreport.core.survival.follow_up import FREE, LOST, FollowUp
from calibreport.results.alerts import Alert

HEAVY = 10
"""The censoring weight above which one row stands for too many."""
SUSPECT = 0.01
"""The P value below which censoring is taken to depend on the risk."""


def _dependence(follow_up: FollowUp, ranks: FloatArray) -> float:
    """The P value of Cox's score test of being lost, within the strata."""
    score = variance = 0.0
    for rows in (follow_up.strata == stratum for stratum in np.unique(follow_up.strata)):
        lost = follow_up.states[rows] == LOST
        if lost.any() and np.ptp(ranks[rows]):
            null = Cox.at_zero(RiskSets(follow_up.steps[rows], lost), ranks[rows, None])
            score += null.schoenfeld.sum() * null.spread[0]
            variance += null.information()[0, 0] * null.spread[0] ** 2
    return float(chdtrc(1, score**2 / variance)) if variance > 1e-9 else 1


def depends_on_risk(dataset: Dataset, model: str, rows: IntArray, scores: FloatArray) -> Iterator[Alert]:
    """`scores` are the model's, of `rows`, which may repeat."""
    if isinstance(dataset.outcome, TimeToEvent):
        follow_up = dataset.outcome.follow_up
        distinct, first = np.unique(rows, return_index=True)
        if (p := _dependence(follow_up.take(distinct), rankdata(scores[first]) / len(first))) < SUSPECT:
            yield Alert(code="dependent_censoring", model=model, p_value=p, horizon=follow_up.horizon)


def few_followed(follow_up: FollowUp, unit: str) -> Iterator[Alert]:
    weights = follow_up.censoring.weights
    if weights.max() > HEAVY:
        count = int((follow_up.states[follow_up.strata == follow_up.strata[weights.argmax()]] == FREE).sum())
        yield Alert(code="few_followed", unit=unit, rows=count, weight=weights.max(), horizon=follow_up.horizon)
