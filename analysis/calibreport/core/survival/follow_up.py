"""Censored outcomes, and the weights and pseudo-values that make a horizon a two-class study.

At tied times, events precede censorings. So a row that is censored at the horizon is event-free.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from calibreport.core.arrays import BoolArray, FloatArray, IntArray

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
    """Censoring is estimated within each."""
    levels: tuple[str, ...] = ("",)
    """What a message calls the strata."""

    def take(self, rows: IntArray | BoolArray | slice) -> "FollowUp":
        return replace(self, time=self.time[rows], status=self.status[rows], strata=self.strata[rows])

    def at(self, horizon: float) -> "FollowUp":
        return replace(self, horizon=horizon)

    def unstratified(self) -> "FollowUp":
        return replace(self, strata=np.zeros_like(self.strata), levels=("",))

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

    @cached_property
    def censoring(self) -> "Censoring":
        return Censoring(self)

    def incidence(self, times: FloatArray, cause: int) -> FloatArray:
        """Aalen and Johansen's estimate up to the horizon, which without competing events is 1 - Kaplan-Meier."""
        weights = self.unstratified().censoring.weights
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


class Censoring:
    """The Kaplan-Meier estimate of censoring in some rows, which are sorted once."""

    def __init__(self, follow_up: FollowUp) -> None:
        order = np.lexsort((follow_up.steps, follow_up.strata))
        self._lost, self._strata = follow_up.states == LOST, follow_up.strata
        self._parts = np.split(order, np.flatnonzero(np.diff(follow_up.strata[order])) + 1)

    def _groups(self, members: BoolArray | None) -> list[IntArray]:
        return [rows for part in self._parts if len(rows := part if members is None else part[members[part]])]

    def _weights(self, rows: IntArray) -> FloatArray:
        lost, behind = self._lost[rows], np.arange(len(rows) - 1, -1, -1).clip(1)
        return np.asarray(np.cumprod(1 + lost / behind) * ~lost)

    @cached_property
    def weights(self) -> FloatArray:
        """The inverse of the probability that a row's outcome was seen, and 0 if it was not."""
        weights = np.zeros(len(self._lost))
        for rows in self._groups(None):
            weights[rows] = self._weights(rows)
        return weights

    def pseudo(self, values: FloatArray | IntArray, members: BoolArray | None = None) -> FloatArray:
        """The infinitesimal-jackknife pseudo-values of the weighted mean of `values`, among the `members` alone."""
        found = np.zeros(len(values))
        for rows in self._groups(members):
            weighted, left = self._weights(rows) * values[rows], np.arange(len(rows), 0, -1)
            passed_on = np.cumsum(weighted[::-1])[::-1] * self._lost[rows] / (left - 1).clip(1)
            found[rows] = weighted + passed_on - np.cumsum(passed_on / left)
        return found

    def ending_early(self, members: BoolArray | None = None) -> list[int]:
        """The strata whose longest time is censored before the horizon, so that no weight stands for its rows."""
        return [int(self._strata[rows[-1]]) for rows in self._groups(members) if self._lost[rows[-1]]]
