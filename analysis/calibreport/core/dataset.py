"""The data of a study, and the ways in which its rows are split."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from calibreport.core.arrays import BoolArray, FloatArray, IntArray
from calibreport.core.outcomes import Horizon, Outcome
from calibreport.core.scores import Scores, common_bound


def combined_weights(sampling: FloatArray | None, censoring: FloatArray | None) -> FloatArray | None:
    """The product of whichever exist, scaled to a mean of 1 among the rows that count."""
    factors = [weights for weights in (sampling, censoring) if weights is not None]
    if not factors:
        return None
    product = np.prod(factors, axis=0)
    return np.asarray(product / product[product > 0].mean())


@dataclass(frozen=True)
class Dataset:
    """The rows that are analysed. Every array has one entry a row."""

    outcome: Outcome
    source_rows: IntArray
    """Each row's 0-based position among the data's rows, before any was excluded."""
    units: IntArray
    """What is split and resampled whole: the row's cluster, or else the row with its copies, numbered from 0."""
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
    """The further runs of a supplied model that was trained several times. Its first run is in `supplied`."""
    inputs: pd.DataFrame = field(default_factory=pd.DataFrame)
    """The columns that published equations read."""
    terms: tuple[str, ...] = ()
    """The columns of `features` that are terms of a refitted equation, and no predictors of the study."""
    weights: FloatArray | None = None
    """Sampling weights, with a mean of 1."""
    prevalence: float | None = None
    """The population's event rate, if the rows of the study's `data` are a case-control sample."""
    files: IntArray | None = None
    """With external files, each row's: 0 for the study's `data`, and the others from 1."""
    external_prevalences: tuple[float | None, ...] = ()
    """As `prevalence`, for each external file."""
    clip: float | None = None
    """The study's own bound for probabilities near 0 or 1."""
    by_horizon: dict[str, list[Scores]] = field(default_factory=dict)
    """The supplied predictions at each horizon of a time to an event."""
    copies: IntArray | None = None
    """If some rows are exact copies, a number that each shares with its original."""
    nearly_independent: bool = False
    """Whether rows share a unit only as copies, which are too few to matter to a formula for independent rows."""

    def at(self, horizon: Horizon) -> "Dataset":
        """The same rows, with the outcome and the supplied predictions read at one horizon."""
        if horizon is None:
            return self
        position = self.outcome.horizons.index(horizon)
        supplied = {name: scores[position] for name, scores in self.by_horizon.items()}
        return replace(self, outcome=self.outcome.at(horizon), supplied=self.supplied | supplied)

    @property
    def fits(self) -> bool:
        """Whether any model is fitted to these data."""
        return bool(self.features.shape[1])

    def with_bounds(self, clip: float | None) -> "Dataset":
        """The same data, in which each supplied model has one bound for all its runs and horizons."""
        supplied, later_runs, by_horizon = dict(self.supplied), dict(self.later_runs), dict(self.by_horizon)
        for name, first in self.supplied.items():
            bound = common_bound([first, *later_runs.get(name, []), *by_horizon.get(name, [])], clip)
            supplied[name] = replace(first, bound=bound)
            for others in (later_runs, by_horizon):
                if name in others:
                    others[name] = [replace(scores, bound=bound) for scores in others[name]]
        return replace(self, supplied=supplied, later_runs=later_runs, by_horizon=by_horizon, clip=clip)

    @property
    def tests_are_weighted(self) -> bool:
        """Whether any test row has a sampling weight."""
        prevalences = (self.prevalence,) if self.files is None else self.external_prevalences
        return self.weights is not None or any(prevalences)

    def case_control_samples(self, rows: IntArray) -> Iterator[tuple[BoolArray, float]]:
        """For each file that has a prevalence, which of `rows` come from it, and that prevalence."""
        files = np.zeros(len(rows), dtype=np.intp) if self.files is None else self.files[rows]
        for file, prevalence in enumerate((self.prevalence, *self.external_prevalences)):
            if prevalence and (members := files == file).any():
                yield members, prevalence

    def sampling_weights(self, rows: IntArray) -> FloatArray | None:
        """The weights that make `rows` stand for the population, if they need any."""
        if self.weights is not None:
            return self.weights[rows]
        if not (samples := list(self.case_control_samples(rows))):
            return None
        weights = np.ones(len(rows))
        for members, prevalence in samples:
            events = self.outcome.codes[rows][members]
            shares = np.array([1 - events.mean(), events.mean()])
            weights[members] = np.array([1 - prevalence, prevalence])[events] / shares[events]
        return weights

    def fitting_weights(self, rows: IntArray) -> FloatArray | None:
        """The sampling and censoring weights of `rows` together, with a mean of 1 where the outcome is known."""
        return combined_weights(self.sampling_weights(rows), self.outcome.censoring_weights(rows))

    def __len__(self) -> int:
        return len(self.units)

    @property
    def rows(self) -> IntArray:
        return np.arange(len(self))

    @property
    def clustered(self) -> bool:
        return not self.nearly_independent and int(self.units.max()) + 1 < len(self)

    def originals(self, rows: IntArray) -> IntArray:
        """`rows` without those that copy an earlier one of them."""
        return rows if self.copies is None else rows[~pd.Series(self.copies[rows]).duplicated().to_numpy()]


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
