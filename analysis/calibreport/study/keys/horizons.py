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
    for keys in study.listed:
        if isinstance(keys.baseline_survival, dict):
            found = f"{keys.arm!r} has a `baseline_survival` by horizon, but the outcome has no time"
            yield StudyError("models", found, "Give the one for the period that the outcome covers, as a number.")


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
        if survival := keys.baseline_survival:
            complete = set(horizons) <= set(survival) if isinstance(survival, dict) else len(horizons) < 2
            if not complete:
                found = f"{keys.arm!r} needs a baseline survival for each horizon"
                yield StudyError("models", found, f"Write `baseline_survival: {{{example}}}`.")
        elif len(horizons) > 1 and (keys.kind == "equation" or keys.risks):
            hint = "Keep that one in `horizons`."
            if keys.kind == "equation":
                hint += f" If it is a Cox model, give its `baseline_survival: {{{example}}}`."
            yield StudyError("models", f"{keys.arm!r} gives the risk at one horizon", hint)


def unconfirmed_log_odds(study: Any) -> Iterator[str]:
    """A warning for each equation of a time to an event that does not say whether it is logistic or a Cox model."""
    for keys in study.listed if study.outcome.time else ():
        if keys.kind == "equation" and not (keys.baseline_survival or keys.scale):
            yield (
                f"{keys.arm!r} is read as a logistic equation: its sum is the log odds of the event by the horizon. "
                "If it is a Cox model, every one of its risks is wrong until you give its `baseline_survival`. "
                "If it is logistic, add `scale: logit` to it."
            )


def problems_with_horizons(study: Any) -> Iterator[StudyError]:
    """It takes a `Study`, whose module imports this one."""
    return _with_time(study) if study.outcome.time else _without_time(study)
