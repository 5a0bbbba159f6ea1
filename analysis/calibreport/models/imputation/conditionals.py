"""The models that draw one predictor's missing values from the others.

A `design` has a row for each term, the first of them all ones, and a column for each case. A study fits these models
tens of thousands of times to few terms, so they skip the checks on which scikit-learn would spend most of that time.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from sklearn.linear_model import LogisticRegression

from calibreport.core.arrays import FloatArray, IntArray

DONORS = 5
_RIDGE, _JITTER = 1e-3, 1e-8
_PENALTY = 0.1
"""On the squared slopes of a category's log odds. It keeps them finite under separation."""
_MOST_FOR_NEWTON = 150
"""With more coefficients, a method that needs no Hessian is faster."""


class Conditional(Protocol):
    def draw(self, design: FloatArray, chance: FloatArray, groups: IntArray | None = None) -> FloatArray:
        """A value for each case. `chance` is two rows of uniform random numbers, with a column for each case or all."""


def _donated(means: FloatArray, values: FloatArray, wanted: FloatArray, chance: FloatArray) -> FloatArray:
    """For each `wanted` mean, one of the `values` whose ascending `means` are nearest."""
    # Among tied predictions, the search begins anywhere.
    first, last = means.searchsorted(wanted - 1e-9), means.searchsorted(wanted + 1e-9)
    start = first + (chance[0] * (last - first + 1)).astype(np.intp)
    width = min(2 * DONORS, len(means))
    near = np.minimum(np.maximum(start - DONORS, 0), len(means) - width)[:, None] + np.arange(width)
    # Rounding keeps noise in the last digit from choosing among tied donors.
    by_distance = np.abs(means[near] - wanted[:, None]).round(9).argsort(axis=1, kind="stable")
    case = np.arange(len(wanted))
    return values[near[case, by_distance[case, (chance[1] * min(DONORS, width)).astype(np.intp)]]]


@dataclass(frozen=True)
class Matching:
    """Predictive mean matching: the value of one of the cases whose predictions are nearest."""

    slopes: FloatArray
    means: FloatArray
    """The donors' predictions, in standard deviations. They ascend."""
    values: FloatArray
    groups: IntArray | None
    """If given, a case takes its donor from its own group, unless that has too few."""

    @classmethod
    def fit(cls, design: FloatArray, values: FloatArray, groups: IntArray | None = None) -> "Matching":
        centred = values - values.mean()
        standardised = centred / (np.sqrt(centred @ centred / len(values)) or 1)
        slopes = np.linalg.solve(design @ design.T + _RIDGE * np.eye(len(design)), design @ standardised)
        means = (slopes @ design).round(12)
        order = means.argsort(kind="stable")
        return cls(slopes, means[order], values[order], None if groups is None else groups[order])

    def draw(self, design: FloatArray, chance: FloatArray, groups: IntArray | None = None) -> FloatArray:
        wanted = self.slopes @ design
        drawn = _donated(self.means, self.values, wanted, chance)
        if groups is None or self.groups is None:
            return drawn
        for group in np.unique(groups):
            donors, cases = self.groups == group, groups == group
            if np.count_nonzero(donors) >= 2 * DONORS:
                drawn[cases] = _donated(self.means[donors], self.values[donors], wanted[cases], chance[:, cases])
        return drawn


def _log_probabilities(slopes: FloatArray, design: FloatArray) -> FloatArray:
    """A row for each category. The first is the reference, and has no `slopes`."""
    logits = np.zeros((len(slopes) + 1, design.shape[1]))
    logits[1:] = slopes @ design
    logits -= logits.max(axis=0)
    return np.asarray(logits - np.log(np.exp(logits).sum(axis=0)))


def _information(design: FloatArray, shares: FloatArray) -> FloatArray:
    weighted = (shares[:, None] * design).reshape(-1, design.shape[1])
    information = -(weighted @ weighted.T)
    for start in range(0, len(information), len(design)):
        own = slice(start, start + len(design))
        information[own, own] += weighted[own] @ design.T
    return np.asarray(information)


def _newton(design: FloatArray, indicators: FloatArray, start: FloatArray) -> FloatArray:
    """The slopes of a penalised multinomial regression, by Newton's method from those at the `start`.

    A step that does harm is halved. The Hessian is the costly part, so it serves for as long as the steps shrink fast.
    """
    others, terms = start.shape
    # Each category's slopes are drawn to the mean of all, so the choice of a reference does not matter.
    penalty = _PENALTY * np.kron(np.eye(others) - 1 / (others + 1), np.diag(np.arange(terms) > 0))
    slopes, step, best, gain, factor = start.ravel(), np.zeros(start.size), -np.inf, np.inf, None
    for _ in range(100):
        trial = slopes + step
        logs = _log_probabilities(trial.reshape(start.shape), design)
        likelihood = float(np.vdot(indicators, logs) - trial @ penalty @ trial / 2)
        if likelihood < best:
            step, factor = step / 2, None
            continue
        slopes, best, shares = trial, likelihood, np.exp(logs[1:])
        gradient = ((indicators[1:] - shares) @ design.T).ravel() - penalty @ slopes
        if factor is None:
            factor = cho_factor(_information(design, shares) + penalty + _JITTER * np.eye(start.size))
        step = cho_solve(factor, gradient, check_finite=False)
        last_gain, gain = gain, float(gradient @ step)
        if gain < 0.01:  # The step is a tenth of a standard error, and leaves far less.
            return np.asarray(slopes + step).reshape(start.shape)
        if gain > last_gain / 10:
            factor = None
    return slopes.reshape(start.shape)


@dataclass(frozen=True)
class Multinomial:
    """A category, drawn with the probabilities of a multinomial regression."""

    categories: FloatArray
    slopes: FloatArray
    """A row for each category but the first, of its log odds against that."""

    @classmethod
    def fit(cls, design: FloatArray, values: FloatArray, like: Conditional | None = None) -> "Multinomial":
        """The search starts from a model that is `like` this one, if that has as many categories and terms."""
        categories = np.unique(values)
        start = np.zeros((len(categories) - 1, len(design)))
        if len(categories) == 1:
            return cls(categories, start)
        if isinstance(like, Multinomial) and like.slopes.shape == start.shape:
            start = like.slopes
        if len(categories) == 2 or len(design) == 1 or start.size <= _MOST_FOR_NEWTON:
            return cls(categories, _newton(design, (values == categories[:, None]).astype(float), start))
        model = LogisticRegression(C=1 / _PENALTY, tol=1e-3).fit(design[1:].T, values)
        slopes = np.column_stack([model.intercept_, model.coef_])
        return cls(categories, slopes[1:] - slopes[0])

    def probabilities(self, design: FloatArray) -> FloatArray:
        return np.exp(_log_probabilities(self.slopes, design))

    def draw(self, design: FloatArray, chance: FloatArray, groups: IntArray | None = None) -> FloatArray:
        below = self.probabilities(design).cumsum(axis=0)[:-1]
        return np.asarray(self.categories[(chance[0] > below).sum(axis=0)])
