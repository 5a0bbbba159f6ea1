"""The records of a time to an event."""

from typing import Literal

from calibreport.results.base import Number, Record, Step
from calibreport.results.counts import Count


class States(Record):
    """The rows in each state at one horizon."""

    horizon: float
    event: Count
    competing: Count
    lost: Count
    free: Count


class Cohort(Record):
    """The follow-up of all the rows, or of those that develop, those that test or one external set."""

    kind: Literal["all", "development", "test", "place"]
    name: str = ""
    n: int
    median: Number
    states: list[States]
    incidence: list[float]
    competing: list[float]
    """Cumulative incidences, on an even grid from 0 to the last horizon."""
    at_risk: list[Count]
    """The rows still at risk at the step's `ticks`."""


class FollowUpStep(Step):
    kind: Literal["follow_up"] = "follow_up"
    time: str
    unit: str
    codes: dict[Literal["event", "censored", "competing"], list[str]]
    horizons: list[float]
    censoring_by: str
    fifths: bool
    ticks: list[float]
    cohorts: list[Cohort]
    risk_groups: int = 0
    """The most groups of risk into which a place's test rows were cut, or 0 if censoring was not modelled on risk."""
    fewest_in_place: int = 0
    """Centres or sets with fewer rows were taken as one place."""
    strata_throughout: bool = False
    """Whether Uno's C, classification and the cumulative incidence used the strata of censoring too."""

    @property
    def stratified(self) -> bool:
        """Whether every estimate of a risk is a mean over groups of risk, or over the levels of `censoring_by`."""
        return self.strata_throughout and (self.risk_groups > 1 or bool(self.censoring_by))

    @property
    def loses_any(self) -> bool:
        """Whether anyone was censored before a horizon."""
        return any(states.lost for cohort in self.cohorts for states in cohort.states)

    @property
    def competes(self) -> bool:
        return any(cohort.states[-1].competing for cohort in self.cohorts)
