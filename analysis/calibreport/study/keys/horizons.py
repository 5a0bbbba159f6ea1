"""Refuses the keys that need a time to an event and lack one, and those that cannot go with one."""

from collections.abc import Iterator
from typing import Any

from calibreport.core.errors import StudyError

CALIBRATORS = ("platt", "temperature", "intercept", "beta", "spline", "isotonic", "histogram")


def _without_time(study: Any) -> Iterator[StudyError]:
    asked = {
        f"outcome.{key}": getattr(study.outcome, key) for key in ("time_unit", "censored", "competing", "censoring_by")
    }
    asked |= {"horizons": study.horizons, "report.primary_horizon": study.report.primary_horizon}
    asked |= {"predictions.at": any(one.at for one in study.predictions)}
    asked |= {"models": any(keys.kind == "cox" for keys in study.listed)}
    for key in filter(asked.get, asked):
        found = f"{'cox' if key == 'models' else 'this'} is for a time to an event"
        yield StudyError(key, found, "Name the column of durations as `outcome.time`.")


def _of_horizons(study: Any) -> Iterator[StudyError]:
    horizons = sorted(set(study.horizons))
    if not horizons:
        yield StudyError("horizons", "`outcome.time` needs this key", "Give the times to predict for, in its unit.")
    if study.report.primary_horizon not in (None, *horizons):
        yield StudyError("report.primary_horizon", "it is not among `horizons`", "Name one of them.")
    named = ", ".join(f"{horizon:g}: ..." for horizon in horizons)
    for one in study.predictions:
        if not (set(horizons) <= set(one.at or ()) or (one.column and (len(horizons) == 1 or one.scale == "score"))):
            yield StudyError(
                "predictions", f"{one.arm!r} needs one column for each horizon", f"Write `at: {{{named}}}`."
            )
    for keys in study.listed:
        if len(horizons) > 1 and (keys.kind == "equation" or keys.risks):
            yield StudyError("models", f"{keys.arm!r} gives the risk at one horizon", "Keep that one in `horizons`.")


def _with_time(study: Any) -> Iterator[StudyError]:
    asked = {key: getattr(study, key) for key in ("weights", "prevalence", "explain", "sample_size")}
    asked |= {"outcome.classes": study.outcome.classes, "tuning.measure": study.tuning.measure == "auc"}
    asked |= {"models.select": any(keys.select for keys in study.listed)}
    asked |= {"models.probability": any(keys.probability == "platt" for keys in study.listed)}
    asked |= {"calibrators.objective": any(keys.objective == "ece" for keys in study.calibrators or ())}
    for key in filter(asked.get, asked):
        yield StudyError(key, "this cannot go with a time to an event", "Remove it.")
    if not isinstance(study.threshold, float):
        yield StudyError("threshold", "it cannot be chosen for a time to an event", "Give it as a risk.")
    for keys in (keys for keys in study.calibrators or () if keys.kind not in CALIBRATORS):
        found = f"{keys.kind!r} is not for a time to an event"
        yield StudyError("calibrators", found, f"Choose from {', '.join(CALIBRATORS)}.")


def check_horizons(study: Any) -> None:
    """It takes a `Study`, whose module imports this one."""
    for error in [*_of_horizons(study), *_with_time(study)] if study.outcome.time else _without_time(study):
        raise error
