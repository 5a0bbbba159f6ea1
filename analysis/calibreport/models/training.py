"""What a learner learns from, on its way through the four steps."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
from scipy.special import logit

from calibreport.core.arrays import BoolArray, FloatArray, IntArray
from calibreport.core.dataset import combined_weights
from calibreport.core.outcomes import Outcome
from calibreport.models.capabilities import Capabilities

Levels = Mapping[str, list[str] | None]
"""Each predictor's categories, or None for a number, in the order of a matrix's columns."""

Folds = Callable[[int, int, str], list[tuple[IntArray, IntArray]]]
"""Cuts the training rows into a number of folds, given a seed and the study's key for errors.

Each fold is the positions that train and that are held out.
"""


@dataclass(frozen=True)
class Training:
    """All that is known of the training rows but their predictors."""

    outcome: Outcome
    seed: int
    folds: Folds
    sampling_weights: FloatArray | None = None
    """With a mean of 1."""
    censoring_weights: FloatArray | None = None
    """Present where a time to an event has been turned into two classes at one horizon."""
    clusters: IntArray | None = None
    prevalence: float | None = None
    """The population's event rate, if the rows are a case-control sample."""

    @property
    def weights(self) -> FloatArray | None:
        if self.censoring_weights is None:
            return self.sampling_weights
        return combined_weights(self.sampling_weights, self.censoring_weights)

    @property
    def known(self) -> BoolArray | slice:
        """The rows whose class is known."""
        return slice(None) if self.censoring_weights is None else self.censoring_weights > 0

    @property
    def shift(self) -> float:
        """What must be added to a model's log odds, so that they hold for the population."""
        return 0 if self.prevalence is None else float(logit(self.prevalence) - logit(self.outcome.codes.mean()))

    def take(self, rows: IntArray) -> "Training":
        """Some of the rows, with the weights that they had among all. `folds` no longer applies to them."""
        return replace(
            self,
            outcome=self.outcome.take(rows),
            sampling_weights=None if self.sampling_weights is None else self.sampling_weights[rows],
            censoring_weights=None if self.censoring_weights is None else self.censoring_weights[rows],
            clusters=None if self.clusters is None else self.clusters[rows],
        )


@dataclass(frozen=True)
class Predictors:
    """The training rows' predictors, as numbers and category codes. Each matrix has a column for each of `levels`."""

    levels: Levels
    observed: FloatArray
    imputations: tuple[FloatArray, ...] = ()

    @property
    def completed(self) -> tuple[FloatArray, ...]:
        """The matrices to fit to: each imputation or, without any, the rows as they were observed."""
        return self.imputations or (self.observed,)

    def only(self, columns: list[int]) -> "Predictors":
        """The predictors at those positions, which must ascend."""
        names = np.array(list(self.levels), dtype=object)[columns]
        imputations = tuple(matrix[:, columns] for matrix in self.imputations)
        return Predictors({name: self.levels[name] for name in names}, self.observed[:, columns], imputations)


@dataclass(frozen=True)
class Encoding:
    """Predictors as an estimator takes them. Each encoder's subclass adds how new rows are coded."""

    predictors: Predictors
    matrices: list[FloatArray]
    """One for each of `predictors.completed`."""


class Encoder(Protocol):
    """The third step of a learner."""

    @property
    def takes(self) -> Capabilities: ...

    def encode(self, predictors: Predictors) -> Encoding: ...

    def facts(self) -> dict[str, object]:
        """Its fields of the model's `ModelStep`."""
