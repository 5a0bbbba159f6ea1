"""A model as the study asks for it: an estimator, its fixed settings and its tuning grid."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV

from calibreport.core.arrays import FloatArray, IntArray
from calibreport.core.scores import Scores

Settings = dict[str, Any]
Folds = list[tuple[IntArray, IntArray]]
PLATT_FOLDS = 5
_WEIGHTING = ("class_weight", "scale_pos_weight", "is_unbalance")


@dataclass(frozen=True)
class Model:
    name: str
    kind: str
    prototype: Any
    """An unfitted scikit-learn classifier that carries the fixed settings."""
    params: Settings
    grid: dict[str, list[Any]]
    margin: bool
    internal_platt: bool = False

    def candidates(self, n_rows: int) -> list[Settings]:
        """The grid's points, less those that ask for more neighbours than `n_rows`."""
        points = [dict(zip(self.grid, values, strict=True)) for values in itertools.product(*self.grid.values())]
        return [point for point in points if point.get("n_neighbors", 0) <= n_rows] or points[:1]

    def estimator(self, settings: Settings, seed: int, folds: Callable[[int], Folds]) -> Any:
        """A fresh estimator. It gets `seed` and one thread unless the study chose otherwise."""
        estimator = clone(self.prototype).set_params(**settings)
        for name, value in estimator.get_params().items():
            if value is None and name.rpartition("__")[2] == "random_state":
                estimator.set_params(**{name: seed})
            elif value is None and name == "n_jobs" and not type(estimator).__module__.startswith("sklearn."):
                estimator.set_params(n_jobs=1)
        if type(estimator).__module__.startswith("lightgbm") and not {"verbose", "verbosity"} & set(self.params):
            estimator.set_params(verbose=-1)
        if self.internal_platt:
            return CalibratedClassifierCV(estimator, method="sigmoid", cv=folds(PLATT_FOLDS), ensemble=False)
        return estimator

    def class_weights(self, classes: Sequence[str]) -> str | dict[str, float] | None:
        """ "balanced", "tuned", each class's weight, or None, however the estimator spells it."""
        if any(name.rpartition("__")[2] in _WEIGHTING for name in self.grid):
            return "tuned"
        for name, value in self.prototype.get_params().items():
            if name.rpartition("__")[2] not in _WEIGHTING or not value:
                continue
            if isinstance(value, dict):
                return {label: float(value.get(code, 1)) for code, label in enumerate(classes)}
            if isinstance(value, str | bool):
                return "balanced"
            if value != 1:
                return {classes[0]: 1.0, classes[1]: float(value)}
        return None

    @property
    def gives_logits(self) -> bool:
        return self.margin and not self.internal_platt


def scores_of(estimator: Any, matrix: FloatArray, logits: bool) -> Scores:
    """A fitted estimator's own, uncalibrated output."""
    if logits:
        return Scores.of(estimator.decision_function(matrix), "logit")
    return Scores.of(np.clip(estimator.predict_proba(matrix), 0, 1), "probability")
