"""The data of a study, and the ways in which its rows are split."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from calibreport.core.arrays import FloatArray, IntArray
from calibreport.core.scores import Scores
from calibreport.core.survival.follow_up import LOST, FollowUp


@dataclass(frozen=True)
class Outcome:
    """Each row's class as an index into `classes`. With two classes, the second is the event."""

    codes: IntArray
    classes: tuple[str, ...]
    follow_up: FollowUp | None = None
    """For a time to an event. The codes then say whose event was seen by its horizon."""
    statuses: tuple[tuple[str, ...], ...] = ()
    """For a time to an event, the data's values that mean censored, the event and a competing event."""

    def joined(self, other: "Outcome") -> "Outcome":
        statuses = tuple(tuple(dict.fromkeys(a + b)) for a, b in zip(self.statuses, other.statuses, strict=True))
        follow_up = self.follow_up and other.follow_up and self.follow_up.joined(other.follow_up)
        return replace(self, codes=np.append(self.codes, other.codes), follow_up=follow_up, statuses=statuses)

    @property
    def strata(self) -> IntArray:
        """What random splits keep in balance. It is the same at every horizon."""
        return self.codes if self.follow_up is None else np.array([1, 3, 2, 0])[self.follow_up.last.states]

    @property
    def event(self) -> str | None:
        """The class that counts as the event, or None for several classes."""
        return self.classes[1] if len(self.classes) == 2 else None

    def counts(self, rows: IntArray) -> IntArray:
        return np.bincount(self.codes[rows], minlength=len(self.classes))

    def events(self, rows: IntArray) -> int | None:
        """The number of events among `rows`, or None for several classes."""
        return None if self.event is None else int(self.codes[rows].sum())

    def lost(self, rows: IntArray) -> int:
        """The number of `rows` that were censored before the horizon, and so are neither events nor non-events."""
        return int((self.follow_up.states[rows] == LOST).sum()) if self.follow_up else 0


@dataclass(frozen=True)
class Dataset:
    """The rows that are analysed. Every array has one entry a row."""

    outcome: Outcome
    source_rows: IntArray
    """Each row's 0-based position among the data's rows, before any was excluded."""
    units: IntArray
    """What is split and resampled whole: the row's cluster, or else the row, numbered from 0."""
    features: pd.DataFrame
    """Numeric predictors as floats and categorical ones as categories; no columns for supplied predictions."""
    supplied: dict[str, Scores] = field(default_factory=dict)
    subgroups: dict[str, pd.Categorical] = field(default_factory=dict)
    parts: pd.Categorical | None = None
    """The labels that a design reads: its column, or the file that a row came from."""
    characteristics: pd.DataFrame = field(default_factory=pd.DataFrame)
    """Columns that the study asks to describe, typed as `features` are."""
    centres: str | None = None
    """The one of `subgroups` whose levels are the centres of a leave-one-centre-out design."""
    sets: str | None = None
    """The one of `subgroups` whose levels are external data sets."""
    rank_only: frozenset[str] = frozenset()
    """The supplied scores that are no risks or logits, and only order the rows."""
    later_runs: dict[str, list[Scores]] = field(default_factory=dict)
    """Of a supplied model that was trained several times. Its first run is in `supplied`."""
    inputs: pd.DataFrame = field(default_factory=pd.DataFrame)
    """The columns that published equations read."""
    terms: tuple[str, ...] = ()
    """The columns of `features` that are terms of a refitted equation, and no predictors of the study."""
    weights: FloatArray | None = None
    """Sampling weights, with a mean of 1."""
    prevalence: float | None = None
    """For a case-control sample, the population's event rate."""
    by_horizon: dict[str, list[Scores]] = field(default_factory=dict)
    """For a time to an event, the supplied predictions at each horizon."""

    def at(self, horizon: float) -> "Dataset":
        assert self.outcome.follow_up
        follow_up = self.outcome.follow_up.at(horizon)
        supplied = {name: scores[follow_up.horizons.index(horizon)] for name, scores in self.by_horizon.items()}
        outcome = replace(self.outcome, codes=follow_up.occurred, follow_up=follow_up)
        return replace(self, outcome=outcome, supplied=self.supplied | supplied)

    @property
    def fits(self) -> bool:
        """Whether any model is fitted to these data."""
        return bool(self.features.shape[1])

    def weights_of(self, rows: IntArray) -> FloatArray | None:
        """What makes `rows` stand for the population."""
        if self.prevalence is None:
            return None if self.weights is None else self.weights[rows]
        events = self.outcome.codes[rows]
        shares = np.array([1 - events.mean(), events.mean()])
        return np.array([1 - self.prevalence, self.prevalence])[events] / shares[events]

    def fitting_weights(self, rows: IntArray) -> FloatArray | None:
        """For a fit to `rows`. They come from those rows alone, and have a mean of 1 where the outcome is known."""
        follow_up = self.outcome.follow_up
        weights = follow_up.take(rows).censoring.weights if follow_up else self.weights_of(rows)
        return None if weights is None else weights / weights[weights > 0].mean()

    def __len__(self) -> int:
        return len(self.units)

    @property
    def rows(self) -> IntArray:
        return np.arange(len(self))

    @property
    def clustered(self) -> bool:
        return int(self.units.max()) + 1 < len(self)


@dataclass(frozen=True)
class Split:
    """Which rows fit the model, which fit the calibrator and which assess both.

    With no `calibrate` rows, the calibrator learns from out-of-fold scores of the `train` rows. A bootstrap sample
    repeats indices in `train`.
    """

    train: IntArray
    calibrate: IntArray
    assess: IntArray
    repeat: int = 0
    fold: int | str = 0

    @property
    def calibration_rows(self) -> IntArray:
        return self.calibrate if len(self.calibrate) else self.train


def tested_rows(splits: Sequence[Split]) -> IntArray:
    return np.unique(np.concatenate([split.assess for split in splits]))


TERM = "\x1f"
"""Begins the name of a refitted equation's term among the features, which no column's name can."""

SET = "set"
"""The subgroup whose levels are the external sets."""

NO_ROWS: IntArray = np.empty(0, dtype=np.intp)
FINAL = "final"
"""The fold of the model and calibrator that are meant for future use."""
