"""The records of `results.json`. Their fields are a file format: add to them, with defaults, and never rename."""

import math
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

NONE = "none"
"""The name of the uncalibrated arm."""
SUMMARY = "random_effects"
"""The partition of the summaries over centres."""


def _finite(value: float | None) -> float | None:
    return value + 0.0 if value is not None and math.isfinite(value) else None


Number = Annotated[float | None, AfterValidator(_finite)]
"""A number, or None where it does not exist."""


class Arm(NamedTuple):
    model: str
    calibrator: str


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", populate_by_name=True)


class Step(Record):
    """One thing that the analysis did, with the facts that the report needs to describe it."""

    kind: str
    facts: dict[str, Any]

    @classmethod
    def of(cls, kind: str, /, **facts: Any) -> "Step":
        return cls(kind=kind, facts=facts)


class MeasureInfo(Record):
    """How to print and read a measure."""

    name: str
    label: str
    better: Literal["lower", "higher", "nearer", "neither"]
    """Which way is good. "nearer" means nearer to `ideal`, so that the sign of a difference says nothing."""
    ideal: float | None = None
    digits: int = 3


class OfArm(Record):
    model: str
    calibrator: str

    @property
    def arm(self) -> Arm:
        return Arm(self.model, self.calibrator)


class OfSample(OfArm):
    partition: str
    subgroup: str = ""
    class_: str = Field("", validation_alias="class", serialization_alias="class")


class Estimate(OfSample):
    measure: str
    estimate: Number
    lower: Number = None
    upper: Number = None
    interval: str = ""
    n: int
    events: int | None
    note: str = ""
    undefined_replicates: int = 0


class Difference(Estimate):
    """This arm minus the reference arm, on the same rows."""

    reference_model: str
    reference_calibrator: str

    @property
    def reference(self) -> Arm:
        return Arm(self.reference_model, self.reference_calibrator)


class Parameter(OfArm):
    repeat: int | None
    fold: int | str
    class_: str = Field("", validation_alias="class", serialization_alias="class")
    parameter: str
    value: Number
    lower: Number = None
    upper: Number = None
    note: str = ""


class Curve(OfSample):
    """Series of equal length to be plotted, such as `risk`, `observed`, `lower` and `upper`."""

    kind: str
    series: dict[str, list[Number]]


class Statistic(OfSample):
    """Numbers that are no performance estimate: counts, tests, one fold's results."""

    kind: str
    values: dict[str, Number]
    repeat: int | None = None
    fold: int | str | None = None


class SavedCalibrator(OfArm):
    """A final calibrator, whole, as numbers."""

    kind: str
    settings: dict[str, Any]
    state: dict[str, Any]
    classes: list[str]
    columns: list[str] = []
    """For supplied predictions, the columns that it reads, on `scale`."""
    scale: Literal["probability", "percent", "logit"] | None = None
