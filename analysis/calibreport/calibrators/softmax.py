"""Calibrators for several classes that are a multinomial regression on the model's output."""

from functools import cached_property
from typing import ClassVar

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from calibreport.calibrators.base import Calibrator
from calibreport.calibrators.learned import Learned
from calibreport.calibrators.refits import CalibrationRows, Refitter
from calibreport.core.arrays import Counts, FloatArray, IntArray
from calibreport.core.bounds import CLIP
from calibreport.core.scores import MANY_CLASSES, MASKED, Scale, Scores

WEAK_PENALTY = 0.005
"""A pull towards the identity, added to the summed log loss: a normal prior with a standard deviation of 10.

It keeps every fit finite, also for a class that is separated or absent, and otherwise changes next to nothing."""


class Softmax(Calibrator):
    """A penalised multinomial regression on the model's output.

    `coefficients_` has a row a class: its bias, its weight on its own input, then any weights on the others.
    """

    two_classes = False
    several_classes = True
    one_step_refit = True
    constants: ClassVar = {"weak_penalty": WEAK_PENALTY}
    coefficients_: FloatArray

    def inputs(self, scores: Scores) -> FloatArray:
        """What the regression reads: the logits, one column a class.

        A class that is ruled out enters as a clipped probability would, or its logit would swamp the fit.
        """
        logits = scores.logits()
        top = logits.max(axis=1, keepdims=True)
        return np.where(logits < top - 0.99 * MASKED, top + np.log(CLIP), logits)

    def penalties(self, n_classes: int) -> FloatArray:
        return np.full((n_classes, 2), WEAK_PENALTY)

    def identity(self, n_classes: int) -> FloatArray:
        """The coefficients that change nothing."""
        start = np.zeros(self.penalties(n_classes).shape)
        start[:, 1] = 1
        return start

    def logits(self, x: FloatArray, coefficients: FloatArray) -> FloatArray:
        return coefficients[:, 0] + x * coefficients[:, 1]

    def gradient(self, x: FloatArray, residuals: FloatArray) -> FloatArray:
        return np.column_stack([residuals.sum(axis=0), np.einsum("ik,ik->k", residuals, x)])

    def design(self, x: FloatArray) -> FloatArray:
        """What each class's coefficients multiply, shaped (rows, classes, coefficients)."""
        return np.stack([np.ones(x.shape), x], axis=2)

    def _learn(self, scores: Scores, outcome: IntArray, weights: FloatArray) -> None:
        x = self.inputs(scores)
        rows = np.arange(len(scores))
        identity = self.identity(scores.n_classes)
        penalties = self.penalties(scores.n_classes)
        # Searching in units of each coefficient's rough standard error makes the problem well conditioned.
        unit = np.ones(identity.shape)
        unit[:, 1:] = 1 / max(float(x.std()), 1e-6)
        unit /= np.sqrt(1 + 2 * penalties * unit**2 * scores.n_classes / weights.sum())

        def objective(scaled: FloatArray) -> tuple[float, FloatArray]:
            shift = scaled.reshape(identity.shape) * unit
            log_p = log_softmax(self.logits(x, identity + shift), axis=1)
            residuals = np.exp(log_p)
            residuals[rows, outcome] -= 1
            gradient = self.gradient(x, residuals * weights[:, None]) + 2 * penalties * shift
            loss = (penalties * shift**2).sum() - weights @ log_p[rows, outcome]
            return loss / weights.sum(), (gradient * unit).ravel() / weights.sum()

        options = {"maxiter": 2000, "ftol": 1e-15, "gtol": 1e-9, "maxcor": 30}
        optimum = minimize(objective, np.zeros(identity.size), jac=True, method="L-BFGS-B", options=options)
        self.coefficients_ = identity + optimum.x.reshape(identity.shape) * unit
        self.caveat_ = "" if np.abs(optimum.jac).max() < 1e-5 else "unconverged"

    def recalibrate(self, scores: Scores) -> Scores:
        return Scores(self.logits(self.inputs(scores), np.asarray(self.coefficients_)), "logit")

    def parameters(self) -> list[Learned]:
        learned = []
        for k, (bias, weight, *_) in enumerate(self.coefficients_):
            learned += [Learned("bias", float(bias), k), Learned("weight", float(weight), k)]
        return learned

    def refitter(self, rows: CalibrationRows) -> Refitter | None:
        return OneStepRefitter(self, rows) if rows.scores.n_classes <= MANY_CLASSES else None


class OneStepRefitter(Refitter):
    """One Newton step from the sample's fit, which has the refit's variance to first order. A fit is coefficients."""

    fitted: Softmax

    @cached_property
    def _influence(self) -> FloatArray:
        """How far each row's weight moves each coefficient, shaped (rows, coefficients)."""
        x = self.fitted.inputs(self.scores)
        coefficients = self.fitted.coefficients_
        p = softmax(self.fitted.logits(x, coefficients), axis=1)
        design = self.fitted.design(x)
        n_classes, size = coefficients.shape
        weighted = (p[:, :, None] * design).reshape(len(p), -1)
        counted = weighted * self.sample_weights[:, None]
        curvature = np.diag(2 * self.fitted.penalties(n_classes).ravel()) - counted.T @ weighted
        for k in range(n_classes):
            of_class = slice(k * size, (k + 1) * size)
            curvature[of_class, of_class] += counted[:, of_class].T @ design[:, k]
        gradients = ((np.eye(n_classes)[self.outcome] - p)[:, :, None] * design).reshape(len(p), -1)
        return np.linalg.solve(curvature, gradients.T).T

    def fit(self, counts: Counts) -> FloatArray:
        steps = (self.weights(counts) - self.sample_weights) @ self._influence
        return self.fitted.coefficients_ + steps.reshape(len(counts), *self.fitted.coefficients_.shape)

    def parameters(self, fits: FloatArray) -> FloatArray:
        return fits[:, :, :2].reshape(len(fits), -1)

    def recalibrate(self, fit: FloatArray, scores: Scores) -> Scores:
        return Scores(self.fitted.logits(self.fitted.inputs(scores), fit), "logit")


class Vector(Softmax):
    """softmax(weights * logits + biases): a weight and a bias for each class (Guo et al. 2017)."""

    kind = "vector"
    phrase = "vector scaling"


class Dirichlet(Softmax):
    """softmax(W ln p + biases) (Kull et al. 2019).

    `penalty` times the sum of squares of W's off-diagonal weights is added to the summed log loss.
    """

    kind = "dirichlet"
    phrase = "Dirichlet calibration"
    most_classes = 100

    def __init__(self, *, scale: Scale = "probability", penalty: float = 100) -> None:
        self.scale = scale
        self.penalty = penalty

    def inputs(self, scores: Scores) -> FloatArray:
        return log_softmax(super().inputs(scores), axis=1)

    def penalties(self, n_classes: int) -> FloatArray:
        off_diagonal = np.full((n_classes, n_classes - 1), max(self.penalty, WEAK_PENALTY))
        return np.hstack([super().penalties(n_classes), off_diagonal])

    @staticmethod
    def _inputs_of(n_classes: int) -> IntArray:
        """The input that each weight multiplies, in a row for each class: its own, then the next ones in turn."""
        return (np.arange(n_classes)[:, None] + np.arange(n_classes)) % n_classes

    def logits(self, x: FloatArray, coefficients: FloatArray) -> FloatArray:
        matrix = np.empty((x.shape[1], x.shape[1]))
        np.put_along_axis(matrix, self._inputs_of(x.shape[1]), coefficients[:, 1:], axis=1)
        return coefficients[:, 0] + x @ matrix.T

    def gradient(self, x: FloatArray, residuals: FloatArray) -> FloatArray:
        by_input = np.take_along_axis(residuals.T @ x, self._inputs_of(x.shape[1]), axis=1)
        return np.column_stack([residuals.sum(axis=0), by_input])

    def design(self, x: FloatArray) -> FloatArray:
        return np.concatenate([np.ones((*x.shape, 1)), x[:, self._inputs_of(x.shape[1])]], axis=2)
