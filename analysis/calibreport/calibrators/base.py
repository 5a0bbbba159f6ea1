"""What every calibrator shares: scikit-learn's interface on arrays, and a state that is plain numbers."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from calibreport.calibrators.learned import Learned
from calibreport.calibrators.refits import CalibrationRows, Refitter
from calibreport.core.arrays import FloatArray, IntArray
from calibreport.core.bounds import Bound
from calibreport.core.scores import MANY_CLASSES, Scale, Scores, predicted_classes
from calibreport.results.findings import Series
from calibreport.results.steps import CalibratorStep, Caveat


class Calibrator(ClassifierMixin, BaseEstimator):
    """A map from a model's scores to probabilities.

    `fit`, `predict_proba` and `predict` take predictions on the declared `scale`: a vector for the second of two
    classes, or one column a class in sorted order. The other methods take `Scores` and serve a study.

    A subclass that has a `kind`, in any module of this package, can be named in a study file.
    """

    kind: ClassVar[str]
    phrase: ClassVar[str]
    """What a sentence calls it."""
    two_classes: ClassVar[bool] = True
    several_classes: ClassVar[bool] = False
    most_classes: ClassVar[float] = np.inf
    fits_mean: ClassVar[bool] = True
    """Whether it makes expected events match observed ones on its own rows, as anything with an intercept does."""
    fits_spread: ClassVar[bool] = True
    """Whether it adapts the spread of the risks, and so draws the calibration slope towards 1 on its own rows."""
    keeps_top_class: ClassVar[bool] = False
    """Whether the most probable class always stays the same."""
    stepwise: ClassVar[bool] = False
    """Whether it reads event rates off its rows with no formula, so that a refit moves ranks and classes too."""
    one_step_refit: ClassVar[bool] = False
    takes_censoring: ClassVar[bool] = True
    """Whether it can learn from rows that are weighted for censoring."""
    any_scale: ClassVar[bool] = False
    """Whether it can turn any score that rises with risk into risks."""
    constants: ClassVar[dict[str, float]] = {}
    """Fixed numbers of the method that its description quotes."""

    caveat_: Caveat
    bound_: Sequence[float] = Bound()
    """The `Bound` of the probabilities that it learned from, which holds for new ones too."""

    def __init__(self, *, scale: Scale = "probability") -> None:
        self.scale = scale

    @classmethod
    def handles(cls, n_classes: int) -> bool:
        if n_classes == 2:
            return cls.two_classes
        return cls.several_classes and n_classes <= cls.most_classes

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        scores = Scores.of(X, self.scale)
        if not self.handles(scores.n_classes):
            raise ValueError(f"{type(self).__name__} does not handle {scores.n_classes} classes.")
        labels = np.asarray(y)
        weights = np.ones(len(scores)) if sample_weight is None else np.asarray(sample_weight, dtype=float)
        if labels.shape != (len(scores),) or weights.shape != labels.shape:
            raise ValueError(f"y and sample_weight need one entry for each of the {len(scores)} predictions.")
        if not (np.isfinite(weights).all() and weights.min() >= 0):
            raise ValueError("sample_weight must be finite and not negative.")
        if labels.dtype.kind == "f" and not np.isfinite(labels).all():
            raise ValueError("y holds missing values.")
        classes, codes = np.unique(labels, return_inverse=True)
        indices = np.arange(scores.n_classes)
        if len(classes) < scores.n_classes and np.isin(classes, indices).all():
            # Labels that are column numbers say which class each is, even if some class has no row.
            classes, codes = indices, labels.astype(int)
        n_weighted = len(np.unique(codes[weights > 0]))
        if len(classes) != scores.n_classes or n_weighted < 2:
            raise ValueError(f"X is for {scores.n_classes} classes, but y holds {n_weighted}.")
        self.classes_ = classes
        return self.learn(scores, codes, weights)

    def predict_proba(self, X: ArrayLike) -> FloatArray:
        """Calibrated probabilities, one column a class."""
        check_is_fitted(self)
        scores = Scores.of(X, self.scale)
        if scores.n_classes != len(self.classes_):
            raise ValueError(f"The calibrator knows {len(self.classes_)} classes, but X is for {scores.n_classes}.")
        return self.recalibrate(self.as_learned(scores)).probabilities()

    def as_learned(self, scores: Scores) -> Scores:
        """New scores on the scale, and with the bound, of those that it learned from.

        Scales differ where infinite logits have turned the study's scores, or the new ones, into probabilities.
        """
        scores = replace(scores, bound=Bound(*self.bound_))
        if scores.scale == self.scale:
            return scores
        if self.scale == "logit":
            return Scores(scores.logits(), "logit")
        return replace(Scores.of(scores.probabilities(), "probability"), bound=scores.bound)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The most probable class; with two classes, the second at a probability of one half."""
        predicted = predicted_classes(self.predict_proba(X))
        return self.classes_[predicted]

    def learn(self, scores: Scores, outcome: IntArray, weights: FloatArray | None = None) -> Self:
        """Fit to checked input in which at least two classes have weight. Weights act like repeated rows."""
        self.caveat_ = ""
        if scores.scale == "probability":
            self.bound_ = scores.own_bound()
            scores = replace(scores, bound=self.bound_)
        if weights is None:
            weights = np.ones(len(scores))
        else:
            drawn = np.flatnonzero(weights > 0)
            if len(drawn) < len(weights):
                scores, outcome, weights = scores.take(drawn), outcome[drawn], weights[drawn]
        self._learn(scores, outcome, weights)
        return self

    def _learn(self, scores: Scores, outcome: IntArray, weights: FloatArray) -> None:
        raise NotImplementedError

    def recalibrate(self, scores: Scores) -> Scores:
        raise NotImplementedError

    def parameters(self) -> list[Learned]:
        """The fitted values that a report tabulates."""
        return []

    def keeps_order(self) -> bool:
        """Whether this fit is strictly increasing in a two-class score, so that it cannot move the AUC."""
        return False

    def refitter(self, rows: CalibrationRows) -> Refitter | None:
        """What refits this calibrator in bootstrap replicates of the rows that it learned from."""
        return Refitter(self, rows) if rows.scores.n_classes <= MANY_CLASSES else None

    @classmethod
    def loss_curve(cls, fits: Sequence["Calibrator"], scores: Sequence[Scores], outcome: IntArray) -> Series | None:
        """The log loss of the folds' test `scores` over values of the parameter, for a method that has a single one."""
        return None

    def describe(self, name: str) -> CalibratorStep:
        return CalibratorStep(
            name=name,
            method=self.kind,
            phrase=self.phrase,
            settings={key: value for key, value in self.get_params().items() if key != "scale"},
            constants=self.constants,
            fits_mean=self.fits_mean,
            fits_spread=self.fits_spread,
            stepwise=self.stepwise,
            one_step_refit=self.one_step_refit,
        )

    def shareable(self, scores: Scores) -> Self:
        """This fit with none of the calibration `scores` in its state. A formula's coefficients hold none."""
        return self

    def state(self) -> dict[str, Any]:
        """Everything that the fit learned, as JSON values."""
        learned = {name: value for name, value in vars(self).items() if name.endswith("_") and name != "classes_"}
        return {name[:-1]: _plain(value) for name, value in learned.items()}

    def restore(self, state: dict[str, Any]) -> Self:
        """Take on a `state`, in place of fitting."""
        for name, value in state.items():
            setattr(self, f"{name}_", value)
        return self


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    return [_plain(item) for item in value] if isinstance(value, list | tuple) else value


class Identity(Calibrator):
    """The uncalibrated arm, so that both sides of a comparison take one path."""

    kind = "none"
    several_classes = True
    fits_mean = False

    def _learn(self, scores: Scores, outcome: IntArray, weights: FloatArray) -> None:
        """There is nothing to learn."""

    def recalibrate(self, scores: Scores) -> Scores:
        return scores

    def keeps_order(self) -> bool:
        return True

    def refitter(self, rows: CalibrationRows) -> None:
        return None
