"""Censored outcomes, read at a horizon.

At tied times, events precede censorings. So a row that is censored at the horizon is event-free.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from calibreport.core.arrays import BoolArray, FloatArray, IntArray
from calibreport.core.survival.censoring import Censoring
from calibreport.core.survival.strata import Conditions, Followed, Strata

CENSORED, EVENT, COMPETING = range(3)
FREE, LOST = 0, 3
"""A row's state at a horizon is one of these, or `EVENT` or `COMPETING`. A row is lost if it was censored before."""


@dataclass(frozen=True)
class FollowUp:
    time: FloatArray
    status: IntArray
    horizons: tuple[float, ...]
    """All of the study's, ascending."""
    horizon: float
    """The one at which outcomes are read."""
    strata: IntArray
    """Each row's file, and its level of `censoring_by`. Without `conditions`, censoring is estimated within each."""
    levels: tuple[str, ...] = ("",)
    """What a message calls the strata."""
    conditions: Conditions | None = None

    def take(self, rows: IntArray | BoolArray | slice) -> "FollowUp":
        conditions = self.conditions and self.conditions.take(rows)
        time, status, strata = self.time[rows], self.status[rows], self.strata[rows]
        return replace(self, time=time, status=status, strata=strata, conditions=conditions)

    def at(self, horizon: float) -> "FollowUp":
        return replace(self, horizon=horizon)

    def as_tested(self) -> "FollowUp":
        """These rows, with censoring that depends on the models' held-out risks if those are known."""
        return replace(self, conditions=self.conditions and self.conditions.as_tested())

    def joined(self, other: "FollowUp") -> "FollowUp":
        """Two files never share a stratum."""
        time, status = np.append(self.time, other.time), np.append(self.status, other.status)
        strata = np.append(self.strata, other.strata + len(self.levels))
        return replace(self, time=time, status=status, strata=strata, levels=self.levels + other.levels)

    @property
    def last(self) -> "FollowUp":
        return self.at(self.horizons[-1])

    @cached_property
    def states(self) -> IntArray:
        censored = np.where(self.time < self.horizon, LOST, FREE)
        ended = np.where(self.time <= self.horizon, self.status, FREE)
        return np.where(self.status == CENSORED, censored, ended)

    @property
    def occurred(self) -> IntArray:
        return (self.states == EVENT).astype(np.intp)

    @cached_property
    def steps(self) -> IntArray:
        """Whole numbers that order the rows by time, with the censored after the others at a tie."""
        return 2 * np.unique(self.time, return_inverse=True)[1] + (self.status == CENSORED)

    @property
    def reached(self) -> BoolArray:
        """Which rows were followed to the horizon."""
        return self.time >= self.horizon

    @property
    def ends_early(self) -> bool:
        """Whether some rows were lost and none reached the horizon, so that the risk by then is unknown."""
        return bool((self.states == LOST).any() and not self.reached.any())

    @cached_property
    def censoring(self) -> Censoring:
        followed = Followed(self.steps, self.states == LOST, self.reached)
        if self.conditions and followed.lost.any():
            return Censoring(followed, self.conditions.strata(followed, self.horizon))
        return Censoring(followed, Strata.of_levels(self.strata))

    def incidence(self, times: FloatArray, cause: int) -> FloatArray:
        """The mean over the strata of Aalen and Johansen's estimate: without competing events, 1 - Kaplan-Meier."""
        weights = self.censoring.weights
        rows = np.flatnonzero(self.states == cause)
        rows = rows[np.argsort(self.time[rows])]
        cumulative = np.append(0, np.cumsum(weights[rows]))
        return cumulative[self.time[rows].searchsorted(times, side="right")] / len(weights)

    def median(self) -> float:
        """The median follow-up, by the reverse Kaplan-Meier method. NaN if the curve does not fall to a half."""
        order = np.argsort(self.steps, kind="stable")
        followed = np.cumprod(1 - (self.status[order] == CENSORED) / np.arange(len(order), 0, -1))
        return float(next(iter(self.time[order][followed <= 0.5 + 1e-12]), np.nan))

    def summary(self) -> FloatArray:
        """What an imputation should know of the outcome: each cause, and its Nelson-Aalen cumulative hazard."""
        states = self.last.states
        _, time_of_row, sizes = np.unique(self.time, return_inverse=True, return_counts=True)
        at_risk = np.cumsum(sizes[::-1])[::-1]
        causes = [states == cause for cause in (EVENT, COMPETING) if (states == cause).any()]
        hazards = [np.cumsum(np.bincount(time_of_row, occurred) / at_risk)[time_of_row] for occurred in causes]
        return np.column_stack([*causes, *(hazard / (hazard.std() or 1) for hazard in hazards)])
