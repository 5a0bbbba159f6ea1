"""What every selector declares and does."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

from calibreport.core.arrays import FloatArray, IntArray
from calibreport.core.scores import Scores
from calibreport.models.capabilities import Capabilities
from calibreport.models.fitted import Fitted
from calibreport.models.training import Predictors, Training

Scorer = Callable[[FloatArray], Scores]
"""From rows that have all the predictors, to a model's output."""
TrialFit = Callable[[IntArray, list[int], int], Scorer]
"""Fits the learner's estimator to some rows and some columns, with settings that suit at least so many rows."""


@dataclass(frozen=True)
class Selector:
    """Keeps every predictor. A subclass chooses before the fit, in `choose`, or after it, in `prune`."""

    name: ClassVar[str] = ""
    """As the study's `select` spells it."""
    takes: ClassVar[Capabilities] = Capabilities()
    needs_formula: ClassVar[bool] = False
    """Whether it works only on the terms of a regression."""
    needs_most: ClassVar[bool] = False
    """Whether the study must say how many predictors to keep at most."""

    most: int = 0
    folds: int = 0
    seed: int = 0
    """The study's inner folds and its seed, for a selector that cross-validates."""

    def choose(self, predictors: Predictors, training: Training, fit: TrialFit) -> list[int]:
        """The positions of the predictors to fit, in ascending order. All of tuning's candidates share them."""
        return list(range(len(predictors.levels)))

    def prune(self, fitted: Fitted) -> Fitted:
        return fitted

    def facts(self, has_likelihood: bool) -> dict[str, Any]:
        """Its fields of the model's `ModelStep`. Clusters, weights and imputation leave a fit without a likelihood."""
        return {"select": self.name} if self.name else {}

    def summary(self) -> str:
        """What `check` says that it will do."""
        return f"selection by {self.name}"
