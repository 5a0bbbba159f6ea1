"""What every estimator declares and does."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from calibreport.core.outcomes import Merged
from calibreport.core.scores import Scale
from calibreport.models.capabilities import Capabilities
from calibreport.models.catalogue import Kind
from calibreport.models.fitted import Fitted
from calibreport.models.training import Encoding, Training
from calibreport.results.steps import Settings

PLATT_FOLDS = 5
"""The folds of an SVM's own Platt scaling."""


def plain(value: Any) -> Any:
    """An estimator's setting as a JSON value."""
    if isinstance(value, np.generic | np.ndarray):
        return plain(value.tolist())
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    finite = not isinstance(value, float) or np.isfinite(value)
    return value if finite and isinstance(value, str | int | float | None) else " ".join(repr(value).split())


@dataclass(frozen=True)
class Estimator(ABC):
    """The last step of a learner. A subclass must give `takes` and `fit`, and may change the rest."""

    kind: Kind
    params: Settings = field(default_factory=dict)
    """The fixed settings."""
    grid: dict[str, list[Any]] = field(default_factory=dict)
    """The values among which tuning chooses."""

    @property
    @abstractmethod
    def takes(self) -> Capabilities: ...

    @abstractmethod
    def fit(self, encoding: Encoding, training: Training, settings: Settings) -> Fitted:
        """The model with one candidate's `settings`."""

    @property
    def scale(self) -> Scale:
        """What its models' scores are."""
        return "logit" if self.kind.margin else "probability"

    @property
    def linear(self) -> bool:
        return self.kind.linear

    @property
    def from_margin(self) -> bool:
        """Whether its score is no probability, but a margin that stands in for a logit."""
        return False

    @property
    def selects(self) -> bool:
        """Whether it drops predictors by itself, as the lasso does."""
        return False

    @property
    def weighs_classes(self) -> bool:
        return False

    def candidates(self, n_rows: int) -> list[Settings]:
        """The grid's points that can be fitted to so many rows."""
        return [dict(zip(self.grid, values, strict=True)) for values in itertools.product(*self.grid.values())]

    def for_selection(self, n_rows: int) -> tuple[Self, Settings]:
        """What a selector tries its subsets with: this estimator, at the middle of its grid."""
        return self, {name: values[len(values) // 2] for name, values in self.grid.items()}

    def for_classes(self, classes: Sequence[str], merged: Merged = ()) -> Self:
        """Ready for an outcome with these classes, if a setting names them or their `merged` labels."""
        return self

    def seconds_per_fit(self, n_rows: int, n_columns: int) -> float:
        """An order of magnitude, if its time grows with the square of the rows, and otherwise 0."""
        return 0

    @property
    def fits_inside(self) -> int:
        """How many fits one of its own takes."""
        return 1

    def facts(self, classes: Sequence[str]) -> dict[str, Any]:
        """Its fields of the model's `ModelStep`."""
        return {
            "method": self.kind.name,
            "title": self.kind.title,
            "phrase": self.kind.phrase,
            "linear": self.linear,
            "svm": self.kind.svm,
            "estimator": type(self).__name__,
            "params": plain(self.params),
            "grid": plain(self.grid),
            "gives_logits": self.scale == "logit",
            "internal_platt": False,
            "platt_folds": PLATT_FOLDS,
            "class_weight": None,
        }
