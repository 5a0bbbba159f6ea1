"""The keys of a time to an event that must agree before the data can be read."""

from collections.abc import Iterator
from typing import Any

from calibreport.core.errors import StudyError


def _without_time(study: Any) -> Iterator[StudyError]:
    asked = {
        "outcome.time_unit": study.outcome.time_unit,
        "outcome.censored": study.outcome.censored,
        "outcome.competing": study.outcome.competing,
        "outcome.censoring_by": study.outcome.censoring_by,
        "horizons": study.horizons,
        "report.primary_horizon": study.report.primary_horizon,
        "predictions.at": any(keys.at for keys in study.predictions),
    }
    for key in filter(asked.get, asked):
        yield StudyError(key, "this is for a time to an event", "Name the column of durations as `outcome.time`.")


def _with_time(study: Any) -> Iterator[StudyError]:
    horizons = sorted(set(study.horizons))
    if not horizons:
        yield StudyError("horizons", "`outcome.time` needs this key", "Give the times to predict for, in its unit.")
    if study.report.primary_horizon not in (None, *horizons):
        yield StudyError("report.primary_horizon", "it is not among `horizons`", "Name one of them.")
    example = ", ".join(f"{horizon:g}: ..." for horizon in horizons)
    for keys in study.predictions:
        one_column_serves = keys.column and (len(horizons) == 1 or keys.scale == "score")
        if not one_column_serves and not set(horizons) <= set(keys.at or ()):
            found = f"{keys.arm!r} needs one column for each horizon"
            yield StudyError("predictions", found, f"Write `at: {{{example}}}`.")
    for keys in study.listed:
        if len(horizons) > 1 and (keys.kind == "equation" or keys.risks):
            yield StudyError("models", f"{keys.arm!r} gives the risk at one horizon", "Keep that one in `horizons`.")


def problems_with_horizons(study: Any) -> Iterator[StudyError]:
    """It takes a `Study`, whose module imports this one."""
    return _with_time(study) if study.outcome.time else _without_time(study)
