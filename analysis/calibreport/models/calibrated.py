"""The final model and its calibrator, as one scikit-learn classifier."""

import warnings
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin

from calibreport.core.arrays import FloatArray
from calibreport.core.scores import Scores, predicted_classes
from calibreport.models.fitted import FittedModels, scores_of


class CalibratedModel(ClassifierMixin, BaseEstimator):
    """Predicts from a DataFrame that has the study's predictors. With two classes, the second is the event.

    It comes fitted, and like scikit-learn's FrozenEstimator it is not changed by `fit` or `clone`.
    """

    shift: float = 0
    """Added to the log odds, for a case-control sample."""

    def __init__(
        self, pipeline: Any, calibrator: Any, classes: NDArray[Any], threshold: float = 0.5, shift: float = 0
    ) -> None:
        self.shift = shift
        self.pipeline, self.calibrator, self.classes, self.threshold = pipeline, calibrator, classes, threshold

    @property
    def classes_(self) -> NDArray[Any]:
        return self.classes

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __sklearn_clone__(self) -> Self:
        return self

    def fit(self, X: object, y: object = None) -> Self:
        return self

    def predict_proba(self, X: pd.DataFrame) -> FloatArray:
        return np.asarray(self.calibrator.recalibrate(self.scores(X)).probabilities())

    def scores(self, X: pd.DataFrame) -> Scores:
        """The model's output before the calibrator, for rows that have been checked."""
        if isinstance(self.pipeline, FittedModels):
            with warnings.catch_warnings(action="ignore"):  # Imputers are learned when they are first needed.
                return self.pipeline.scores(X)[0]
        return scores_of(self.pipeline[-1], self.pipeline[:-1].transform(X), self.calibrator.scale, self.shift)

    def predict(self, X: pd.DataFrame) -> NDArray[Any]:
        """With two classes, the event where its risk is at or above the study's threshold."""
        return self.classes[predicted_classes(self.predict_proba(X), self.threshold)]
