"""Finds a follow-up time among the predictors. It is known only once the outcome is."""

import re

import numpy as np
import pandas as pd
from scipy.stats import mannwhitneyu

from calibreport.core.arrays import FloatArray
from calibreport.core.dataset import Dataset
from calibreport.core.outcomes import Outcome, TimeToEvent
from calibreport.core.text import spaced

_TIME = "(time|duration|years?|yrs?|months?|mos?|weeks?|days?)"
_ENDS = "(death|die|event|relapse|recurrence|progression|failure|censor|last|outcome|end|follow)"
_FOLLOWED = "(surv|survival|follow ?up|fu|fup|os|dfs|pfs|rfs|efs|dss|pfi|dfi|event|death|censor(ing)?|observation|obs)"
_PLAINLY = re.compile(
    rf"(.* )?{_FOLLOWED} ?{_TIME}( .*)?|{_TIME} (of )?{_FOLLOWED}( .*)?|follow ?up|{_TIME} ?(to|until|2) ?{_ENDS}.*"
    rf"|tte|(.*(随访|生存|存活)(时间|时长|期|月数|天数|年数).*)"
)
_PERHAPS = re.compile(rf"[a-z]?time( {_TIME})?|years|months|days|t")
_STATUS = re.compile(
    r"(.* )?(status|stat|event|dead|death|died|cens(or(ed)?)?|recur\w*|relapse)( .*)?|os|.*(状态|结局|死亡|复发)"
)
_FEWEST_VALUES = 10


def named_as_follow_up(name: str) -> bool:
    return bool(_PLAINLY.fullmatch(spaced(name)))


def named_as_time(name: str) -> bool:
    return bool(named_as_follow_up(name) or _PERHAPS.fullmatch(spaced(name)))


def named_as_status(name: str) -> bool:
    """Whether an outcome's name is one that goes with a time."""
    return bool(_STATUS.fullmatch(spaced(name)))


def _shorter_with_event(values: FloatArray, outcome: Outcome) -> bool:
    known = ~np.isnan(values)
    others, events = (values[known & (outcome.codes == code)] for code in (0, 1))
    if outcome.kind != "binary" or not len(events) or not len(others):
        return False
    test = mannwhitneyu(others, events, alternative="greater")
    return bool(test.pvalue < 1e-4 and test.statistic / (len(events) * len(others)) >= 0.65)


def _repeats_time(values: FloatArray, time: FloatArray) -> bool:
    """Whether the values are the outcome's own time in many rows, or rise and fall with it as one in another unit."""
    known = ~np.isnan(values)
    if len(np.unique(values[known & (values == time)])) >= _FEWEST_VALUES and np.mean((values == time)[known]) >= 0.5:
        return True
    return known.sum() >= 30 and bool(np.ptp(time[known])) and np.corrcoef(values[known], time[known])[0, 1] >= 0.98


def is_follow_up(name: str, values: FloatArray, outcome: Outcome, outcome_name: str) -> bool:
    """Whether a numeric column is a follow-up time, by its name or, where that leaves a doubt, by its values."""
    if pd.Series(values).nunique() < _FEWEST_VALUES:
        return False
    if named_as_follow_up(name):
        return True
    if isinstance(outcome, TimeToEvent):
        return _repeats_time(values, outcome.follow_up.time)
    if not _PERHAPS.fullmatch(spaced(name)) or np.mean(values < 0) > 0.1:
        return False
    return named_as_status(outcome_name) or _shorter_with_event(values, outcome)


def follow_up_times(dataset: Dataset, outcome_name: str) -> list[str]:
    """The predictors that are follow-up times."""
    numbers = dataset.features.drop(columns=list(dataset.terms)).select_dtypes("number")
    return [
        str(name)
        for name, column in numbers.items()
        if is_follow_up(str(name), column.to_numpy(), dataset.outcome, outcome_name)
    ]
