"""Support vector machines: recognising one, giving it a margin for each of several classes, and Platt scaling."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.svm import SVC, LinearSVC, NuSVC
from sklearn.utils.class_weight import compute_sample_weight

from calibreport.core.arrays import FloatArray, IntArray
from calibreport.core.errors import StudyError
from calibreport.models.training import Training


def _core(estimator: Any) -> Any:
    """The classifier at the end of a pipeline, or inside a search."""
    if hasattr(estimator, "steps"):
        return _core(estimator.steps[-1][1])
    return _core(estimator.estimator) if hasattr(estimator, "refit") and hasattr(estimator, "estimator") else estimator


def is_svm(estimator: Any) -> bool:
    core = _core(estimator)
    return isinstance(core, SVC | NuSVC | LinearSVC) or "hinge" in str(getattr(core, "loss", ""))


def is_linear(estimator: Any) -> bool:
    """Whether its score is a weighted sum of its inputs. A pipeline may transform them, and so is not taken to be."""
    plain = isinstance(estimator, LinearSVC) or type(estimator).__module__.startswith("sklearn.linear_model")
    return plain or (isinstance(estimator, SVC | NuSVC) and estimator.kernel == "linear")


def votes(estimator: Any) -> bool:
    """Whether its decision function, for several classes, counts the votes of pairs of classes."""
    return isinstance(_core(estimator), SVC | NuSVC)


class OneAgainstRest(ClassifierMixin, BaseEstimator):
    """One SVM for each class. Unlike in scikit-learn's `OneVsRestClassifier`, class weights keep their meaning."""

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def fit(self, X: FloatArray, y: IntArray, sample_weight: FloatArray | None = None) -> Self:
        settings = self.estimator.get_params()
        named = {name: value for name, value in settings.items() if name.endswith("class_weight") and value}
        weights = {
            name.removeprefix("estimator__").replace("class_weight", "sample_weight"): compute_sample_weight(value, y)
            for name, value in named.items()
        }
        if sample_weight is not None:
            weights["sample_weight"] = sample_weight * weights.get("sample_weight", 1)
        unweighted, self.classes_ = clone(self.estimator).set_params(**dict.fromkeys(named)), np.unique(y)
        self.estimators_ = [clone(unweighted).fit(X, y == k, **weights) for k in self.classes_]
        return self

    def decision_function(self, X: FloatArray) -> FloatArray:
        return np.column_stack([estimator.decision_function(X) for estimator in self.estimators_])

    def predict(self, X: FloatArray) -> IntArray:
        return np.asarray(self.classes_[self.decision_function(X).argmax(axis=1)])


class Margin(ClassifierMixin, BaseEstimator):
    """A user's estimator that does not declare itself a classifier, which scikit-learn's Platt scaling demands."""

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def fit(self, X: FloatArray, y: IntArray, sample_weight: FloatArray | None = None) -> Self:
        self.estimator_, self.classes_ = clone(self.estimator), np.unique(y)
        self.estimator_.fit(X, y, **({} if sample_weight is None else {"sample_weight": sample_weight}))
        return self

    def decision_function(self, X: FloatArray) -> FloatArray:
        return np.asarray(self.estimator_.decision_function(X))

    def predict(self, X: FloatArray) -> IntArray:
        margins = self.decision_function(X)
        return np.asarray(self.classes_[margins.argmax(axis=1) if margins.ndim == 2 else (margins > 0).astype(int)])


def _most_folds(training: Training, count: int) -> list[tuple[IntArray, IntArray]]:
    """`count` folds, or as many as the rarest class can fill."""
    try:
        return training.folds(count, training.seed, "probability")
    except StudyError:
        if count == 2:
            raise
        return _most_folds(training, count - 1)


def platt_scaled(classifier: Any, training: Training, folds: int) -> CalibratedClassifierCV:
    """The unfitted classifier, with a logistic curve that is learned from its out-of-fold margins (Platt 1999).

    It is to be fitted to the training rows whose class is known.
    """
    known = np.arange(len(training.outcome.codes))[training.known]
    held_out = (np.isin(known, rows) for _, rows in _most_folds(training, folds))
    splits = [(np.flatnonzero(~held), np.flatnonzero(held)) for held in held_out if held.any()]
    declared = isinstance(classifier, ClassifierMixin) or isinstance(_core(classifier), ClassifierMixin)
    return CalibratedClassifierCV(
        classifier if declared else Margin(classifier), method="sigmoid", cv=splits, ensemble=False
    )
