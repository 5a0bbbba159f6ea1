"""Holds the units that were typed in cells to the study's unit of time, and to those of its other files."""

from collections.abc import Sequence

from calibreport.core.errors import StudyError
from calibreport.core.text import fold
from calibreport.data import units
from calibreport.results.base import Step
from calibreport.results.data_steps import TableStep
from calibreport.study.schema import Study


def check_typed_units(study: Study, steps: Sequence[Step]) -> None:
    seen: dict[str, str] = {}
    stated = units.named(study.outcome.time_unit or "")
    for step in steps:
        for column, (unit, *_) in step.typed_units.items() if isinstance(step, TableStep) else ():
            if (first := seen.setdefault(fold(column), unit)) != unit:
                found = f"its cells are in {first} in one file, and in {unit} in another"
                raise StudyError(f"column {column!r}", found, "Convert them to one unit.")
            if stated and stated != unit and fold(column) == fold(study.outcome.time):
                found = f"it is {stated}, but the cells of {column!r} are in {unit}"
                raise StudyError("outcome.time_unit", found, f"Set it to {unit}, and give the `horizons` in {unit}.")
