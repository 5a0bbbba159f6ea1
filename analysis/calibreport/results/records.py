"""The estimates, curves and calibrators of `results.json`."""

import math
import operator
from typing import Any, Literal, NamedTuple

from pydantic import Field

from calibreport.core.bounds import HOTTEST
from calibreport.results.base import Arm, Number, OfArm, Record
from calibreport.results.counts import Count
from calibreport.results.data_steps import SuppliedScale
from calibreport.results.notes import Noted

SUMMARY = "random_effects"
"""The partition of the summaries over centres."""

FEWEST_CENTRES = 3
"""What a random-effects summary, with its prediction interval for a new centre, needs."""

FEWEST_IN_LEVEL = 10
"""A subgroup or centre with fewer events, non-events or clusters is not tested, and the text does not quote it."""

CORRECTED = "corrected"
"""The partition of the estimates that are corrected for optimism."""

OUT_OF_BAG = "out_of_bag"
"""The partition of the estimates from the rows that each bootstrap sample left out."""

BETWEEN_RUNS = "sd_between_runs"
"""The partition of the standard deviations between the runs of one model."""

THRESHOLD = "threshold"
"""The parameter that holds a chosen threshold."""

SLIDER_MEASURES = ("sensitivity", "specificity", "ppv", "npv", "net_benefit")

Topic = Literal["overall", "discrimination", "calibration", "classification"]


class Stratum(NamedTuple):
    """The part of the test data that a result is about: a subgroup, one class against the rest, or all of it."""

    subgroup: str = ""
    class_: str = ""


WHOLE = Stratum()


class MeasureInfo(Record):
    """How to print and read a measure."""

    name: str
    label: str
    better: Literal["lower", "higher", "nearer", "neither"]
    """Which way is good. "nearer" means nearer to `ideal`, so that the sign of a difference says nothing."""
    ideal: float | None = None
    digits: int = 3
    topic: Topic
    follows: str = ""
    """Another measure on the same scale, whose digits this one takes."""
    proper: bool = False
    """Whether it is a proper score, which the true probabilities optimise."""


class OfSample(OfArm):
    partition: str
    subgroup: str = ""
    class_: str = Field(default="", validation_alias="class", serialization_alias="class")


class Estimate(Noted, OfSample):
    measure: str
    estimate: Number
    lower: Number = None
    upper: Number = None
    interval: str = ""
    n: Count
    events: Count | None
    undefined_replicates: int = 0

    def rarer_count(self, lost: int) -> int:
        """The fewer of the events and the non-events, or with several classes the rows. `lost` ones are neither."""
        known = self.n - lost
        return known if self.events is None else min(self.events, known - self.events)

    @property
    def withheld(self) -> bool:
        """Whether it is left out so that nobody can be recognised."""
        return any(note.code in ("small_group", "small_cell") for note in self.notes)


class Difference(Estimate):
    """This arm minus the reference arm, on the same rows."""

    reference_model: str
    reference_calibrator: str
    p_value: Number = None
    """DeLong's, for the AUCs of two fixed models."""

    def reversed(self) -> "Difference":
        """The reference minus this arm."""
        estimate, lower, upper = (None if x is None else 0.0 - x for x in (self.estimate, self.upper, self.lower))
        arms = {"model": self.reference_model, "reference_model": self.model}
        arms |= {"calibrator": self.reference_calibrator, "reference_calibrator": self.calibrator}
        return self.model_copy(update={**arms, "estimate": estimate, "lower": lower, "upper": upper})

    @property
    def reference(self) -> Arm:
        return Arm(self.reference_model, self.reference_calibrator)


class AtThreshold(Estimate):
    threshold: float


class Parameter(Noted, OfArm):
    repeat: int | None
    fold: int | str
    class_: str = Field(default="", validation_alias="class", serialization_alias="class")
    parameter: str
    value: Number
    lower: Number = None
    upper: Number = None
    set: str = ""
    """The external set that the calibrator was updated in, where there are several."""

    @property
    def open_upper(self) -> float | None:
        """The upper limit, which is infinite where it is only the end of the search for a temperature."""
        return math.inf if self.parameter == "temperature" and (self.upper or 0) > 0.999 * HOTTEST else self.upper


class Curve(OfSample):
    """Series of equal length to be plotted, such as `risk`, `observed`, `lower` and `upper`."""

    kind: str
    series: dict[str, list[Number]]
    masked: dict[str, dict[int, Count]] = Field(default={}, exclude_if=operator.not_)
    """For a series of counts, the bound that stands at each position whose count is masked."""

    def with_series(self, series: dict[str, list[Number]]) -> "Curve":
        """Unlike a plain copy, it turns NaN into None."""
        return Curve.model_validate(dict(self) | {"series": series})

    @property
    def shown(self) -> dict[str, list[Any]]:
        return self.series | {
            name: [bounds.get(at, value) for at, value in enumerate(self.series[name])]
            for name, bounds in self.masked.items()
        }


class Statistic(OfSample):
    """Numbers that are no performance estimate: counts, tests, one fold's results."""

    kind: str
    values: dict[str, Number]
    repeat: int | None = None
    fold: int | str | None = None
    masked: dict[str, Count] = Field(default={}, exclude_if=operator.not_)
    """The bound that stands for each masked count among `values`."""


class SavedCalibrator(OfArm):
    """A final calibrator, whole, as numbers."""

    kind: str
    settings: dict[str, Any]
    state: dict[str, Any]
    classes: list[str]
    columns: list[str] = []
    """For supplied predictions, the columns that it reads, on `scale`."""
    scale: SuppliedScale | None = None
    set: str = ""
    """The external set that it is for, where each has its own."""
