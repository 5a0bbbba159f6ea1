"""What `Analysis.final` returns."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit, softmax
from sklearn.base import BaseEstimator, ClassifierMixin

from calibreport.core.arrays import FloatArray
from calibreport.core.errors import warn
from calibreport.core.scores import predicted_classes
from calibreport.data.files import frame_table
from calibreport.data.table import Source
from calibreport.prediction.predictor import Predicted, Predictor
from calibreport.prediction.supplied import SuppliedScorer


class FinalModel(ClassifierMixin, BaseEstimator):
    """Reads and checks a DataFrame as `calibreport apply` does a file. A row that cannot be trusted gets NaN.

    It comes fitted, and like scikit-learn's FrozenEstimator it is not changed by `fit` or `clone`.
    """

    def __init__(self, predictor: Predictor, pipeline: Any, calibrator: Any, classes: Any, threshold: float) -> None:
        self.predictor = predictor
        self.pipeline = pipeline
        self.calibrator = calibrator
        self.classes = classes
        self.threshold = threshold

    @property
    def classes_(self) -> Any:
        return self.classes

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __sklearn_clone__(self) -> Self:
        return self

    def fit(self, X: object, y: object = None) -> Self:
        return self

    def _predicted(self, X: pd.DataFrame) -> Predicted:
        if not isinstance(X, pd.DataFrame):
            raise TypeError("Pass a DataFrame that has the model's predictors as its columns.")
        return self.predictor.predict(frame_table(X, Source(keeps_rows=True)))

    def notes(self, X: pd.DataFrame) -> pd.Series:
        """For each row, why it gets no risk, or what qualifies its risk. Most are empty."""
        return pd.Series(self._predicted(X).remarks, index=X.index, name="risk_note")

    def predict_proba(self, X: pd.DataFrame) -> FloatArray:
        predicted = self._predicted(X)
        if refused := [remark for remark, kept in zip(predicted.remarks, predicted.trusted, strict=True) if not kept]:
            warn([f"{len(refused):,} of {len(X):,} rows get NaN, and `notes(X)` says why. The first: {refused[0]}"])
        if predicted.calibrated is not None:
            values = predicted.calibrated[0]
        elif self.predictor.gives_risks:
            values = predicted.uncalibrated[0]
        else:
            scores = predicted.uncalibrated[0]
            values = expit(scores) if scores.shape[1] == 1 else softmax(scores, axis=1)
        return np.column_stack([1 - values, values]) if values.shape[1] == 1 else values

    def predict(self, X: pd.DataFrame) -> NDArray[Any]:
        """Each row's class, or None if it has no risk. Of two, the event where its risk reaches the threshold."""
        probabilities = self.predict_proba(X)
        classes = np.asarray(self.classes[predicted_classes(probabilities, self.threshold)])
        if (lacking := np.isnan(probabilities[:, 0])).any():
            classes = classes.astype(object)
            classes[lacking] = None
        return classes


class FinalCalibrator(FinalModel):
    """The final calibrator of supplied predictions. It also takes a bare array of probabilities or logits."""

    def predict_proba(self, X: Any) -> FloatArray:
        if isinstance(X, pd.DataFrame):
            return super().predict_proba(X)
        scorer = self.predictor.scorers[0]
        assert isinstance(scorer, SuppliedScorer)
        if scorer.scale in ("percent", "survival"):
            raise TypeError(
                f"The study's predictions have `scale: {scorer.scale}`, and an array does not say that it has too. "
                f"Pass a DataFrame with the column {scorer.columns[0]!r}, on that scale."
            )
        return np.asarray(self.calibrator.predict_proba(X))
