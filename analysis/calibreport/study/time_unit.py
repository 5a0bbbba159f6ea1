"""The unit of a study's times, and whether its horizons are in that unit."""

import math
from collections.abc import Iterator

import numpy as np

from calibreport.core.arrays import FloatArray
from calibreport.core.errors import StudyError
from calibreport.core.text import singular_and_plural
from calibreport.core.time_units import DAYS, converted, span_in, unit_in
from calibreport.study.schema import Study
from calibreport.study.sources import columns_by_horizon

_LONGEST_YEARS = 60
"""Next to no study follows a tenth of its cases for longer."""


def unit_of(study: Study) -> str:
    """The unit of time, in the plural: as stated, or as the column's name says."""
    stated = study.outcome.time_unit
    return singular_and_plural(stated)[1] if stated else unit_in(study.outcome.time or "") or "time units"


def _named_spans(study: Study) -> Iterator[tuple[str, float, float, str]]:
    """Each column of risks whose name shows a span of time: the name, the horizon that it serves, and that span."""
    for keys in study.predictions:
        for horizon, column in zip(sorted(set(study.horizons)), columns_by_horizon(study, keys), strict=True):
            if keys.scale != "score" and (span := span_in(column)):
                yield column, horizon, *span


def check_horizons(study: Study, times: FloatArray) -> None:
    """Refuses risks whose column's name, such as risk_5y, speaks of another time than their horizon."""
    time, unit = study.outcome.time, unit_in(unit_of(study))
    reach = float(np.quantile(times, 0.9))
    for column, horizon, number, own_unit in _named_spans(study):
        named = f"{column!r} is named as the risk at {number:g} {own_unit}"
        if unit is None:
            if (horizon, own_unit) == (number, "years") and reach > _LONGEST_YEARS:
                found = f"{named}, but {time!r} runs to {times.max():.4g}, and so seems to be in months or days"
                hint = "Give `horizons` in the unit of the times, and state that unit as `outcome.time_unit`."
                raise StudyError("horizons", found, hint)
            continue
        meant = number * DAYS[own_unit] / DAYS[unit]
        if math.isclose(horizon, meant, rel_tol=0.03):
            continue
        meant = converted(number, own_unit, unit)
        hint = f"Write {meant:g} in place of {horizon:g}, in `horizons` and under `at`. "
        if unit != own_unit and horizon == number:
            hint += f"If {time!r} is really in {own_unit}, set `outcome.time_unit: {own_unit}`."
        else:
            hint += f"If it is the name that is wrong, give the column another: `derive: {{risk: {column}}}`."
        raise StudyError("horizons", f"{named}, but its horizon is {horizon:g} {unit}, as {time!r} is in {unit}", hint)
