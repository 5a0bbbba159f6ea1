"""Unpenalised logistic regression on one score: a single fit, or a block of bootstrap refits."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit

from calibreport.core.arrays import FloatArray, run_starts
from calibreport.core.quadrature import Quadrature
from calibreport.core.sums import Runs, Weights

_ORDER = 12


@dataclass(frozen=True)
class LinearForm:
    """The log odds as a function of a score x: design(x) @ coefficients, plus x itself if `offset`."""

    design: Callable[[FloatArray], FloatArray]
    offset: bool = False
    breaks: tuple[float, ...] = ()
    """Where a design that is not linear in x bends, so that no interpolation spans them."""

    def predict(self, x: FloatArray, coefficients: FloatArray) -> FloatArray:
        """Log odds for one vector of coefficients, or a row of them for each row of a block."""
        log_odds = coefficients @ self.design(x).T
        return log_odds + x if self.offset else log_odds


def _ones(x: FloatArray) -> FloatArray:
    return np.ones((len(x), 1))


def _score(x: FloatArray) -> FloatArray:
    return x[:, None]


def _ones_and_score(x: FloatArray) -> FloatArray:
    return np.column_stack([np.ones(len(x)), x])


SHIFT = LinearForm(_ones, offset=True)
SCALE = LinearForm(_score)
LINE = LinearForm(_ones_and_score)


def risk_in_place(log_odds: FloatArray) -> FloatArray:
    """`expit`, several times faster on a block of replicates. It overwrites its argument."""
    with np.errstate(over="ignore"):
        odds_against = np.exp(np.negative(log_odds, out=log_odds), out=log_odds)
    odds_against += 1
    return np.reciprocal(odds_against, out=odds_against)


def overlap(x: FloatArray, y: FloatArray, weights: FloatArray) -> bool:
    """Whether the scores of events and non-events overlap, which a finite slope needs."""
    events = x[(y > 0) & (weights > 0)]
    others = x[(y < 1) & (weights > 0)]
    return bool(len(events) and len(others) and events.min() < others.max() and others.min() < events.max())


def fit_shift(x: FloatArray, y: FloatArray, weights: FloatArray) -> float:
    """The intercept with x as offset, which makes expected events equal observed ones. NaN with one class."""
    events, others = weights @ y, weights @ (1 - y)
    if not (events > 0 and others > 0):
        return np.nan
    centre = np.log(events / others)
    return brentq(lambda a: weights @ expit(x + a) - events, centre - x.max() - 1, centre - x.min() + 1, xtol=1e-13)


def fit_logistic(design: FloatArray, y: FloatArray, weights: FloatArray) -> FloatArray:
    """Maximum likelihood by Newton's method with step halving. The first column of `design` is the intercept's.

    `y` may hold fractions or pseudo-values. The caller rules out separation. A search that does not settle gives NaN.
    """
    weights = weights / weights.sum()
    centre = np.append(0, weights @ design[:, 1:])
    spread = np.sqrt(weights @ (design - centre) ** 2)
    spread[spread == 0] = 1
    standard = (design - centre) / spread

    def loss(coefficients: FloatArray) -> float:
        log_odds = standard @ coefficients
        return float(weights @ (np.logaddexp(0, log_odds) - y * log_odds))

    if not 0 < weights @ y < 1:
        return np.full(design.shape[1], np.nan)
    current = np.zeros(design.shape[1])
    current[0] = logit(weights @ y)
    best = loss(current)
    for _ in range(100):
        risk = expit(standard @ current)
        curvature = (standard.T * (weights * risk * (1 - risk))) @ standard
        step = np.linalg.lstsq(curvature, standard.T @ (weights * (y - risk)), rcond=None)[0]
        if np.abs(step).max() < 1e-8 * (1 + np.abs(current).max()):
            solution = (current + step) / spread
            solution[0] -= solution @ centre
            return solution
        while (trial := loss(current + step)) > best + 1e-14:
            step /= 2
        current = current + step
        best = trial
        if best < 0:  # At a finite optimum the loss is an entropy, so these pseudo-values have none.
            break
    return np.full(design.shape[1], np.nan)


Fit = tuple[LinearForm, FloatArray]
"""A form with its coefficients."""


def quadrature_for(x: FloatArray, fits: Sequence[Fit], factors: FloatArray | None = None) -> Quadrature:
    """Nodes for sorted `x`, spaced so that no fit's log odds change by more than 1.5 within a panel."""
    changes = [np.abs(np.diff(form.predict(x, solution))) for form, solution in fits]
    travel = np.append(0, np.cumsum(np.max(changes, axis=0)))
    travel = np.maximum(travel, (x - x[0]) / max(float(x.std()), 1e-300))
    starts = run_starts(np.floor(travel / 1.5) + sum(np.searchsorted(form.breaks, x) for form, _ in fits))
    return Quadrature(x, starts, _ORDER, np.ones((len(x), 1)) if factors is None else factors)


class Newton:
    """Refits a logistic form in a block of replicates, on the nodes of a `quadrature_for` the full-sample `fit`."""

    def __init__(self, fit: Fit, quadrature: Quadrature) -> None:
        form, self._solution = fit
        nodes = quadrature.nodes
        self.design = form.design(nodes)
        self._offset = nodes if form.offset else None
        self._products = np.einsum("gi,gj->gij", self.design, self.design).reshape(len(nodes), -1)
        self._panel_span = np.zeros((0, len(self._solution)))
        if quadrature.panels:
            self._panel_span = self.design[_ORDER - 1 :: _ORDER] - self.design[::_ORDER]

    def _risks(self, coefficients: FloatArray) -> FloatArray:
        log_odds = coefficients @ self.design.T
        if self._offset is not None:
            log_odds += self._offset
        return risk_in_place(log_odds)

    def solve(self, masses: FloatArray, targets: FloatArray) -> FloatArray:
        """Each replicate's coefficients, from its `masses` on the nodes and the design's sums over its events.

        A replicate that does not settle, or whose curve is too steep for the nodes' spacing, gets NaN.
        """
        size = len(self._solution)
        coefficients = np.tile(self._solution, (len(masses), 1))
        settled = np.zeros(len(masses), dtype=bool)
        active = np.arange(len(masses))
        for steps in range(12):
            risk = self._risks(coefficients[active] if steps else self._solution)
            expected = risk * (masses if len(active) == len(masses) else masses[active])
            gradient = targets[active] - expected @ self.design
            expected *= np.subtract(1, risk, out=risk)
            curvature = (expected @ self._products).reshape(-1, size, size)
            solvable = np.linalg.det(curvature) > 1e-12 * np.prod(np.einsum("bii->bi", curvature).clip(1e-8), axis=1)
            active = active[solvable]
            step = np.linalg.solve(curvature[solvable], gradient[solvable, :, None])[:, :, 0]
            coefficients[active] += step
            # Convergence is quadratic, so the error after a step of 1e-6 is about 1e-12.
            done = (np.abs(step) < 1e-6 * (np.abs(coefficients[active]) + 1e-2)).all(axis=1)
            settled[active[done]] = True
            active = active[~done]
            if not len(active):
                break
        settled &= np.abs(coefficients @ self._panel_span.T).max(axis=1, initial=0) < 3
        coefficients[~settled] = np.nan
        return coefficients


class LogisticRefits:
    """Newton's method for blocks of weights on the rows of sorted `x`."""

    def __init__(self, fit: Fit, x: FloatArray, y: FloatArray, quadrature: Quadrature) -> None:
        form, _ = fit
        self._newton = Newton(fit, quadrature)
        self._quadrature = quadrature
        self._targets = Runs(form.design(x) * y[:, None])

    def runs(self) -> list[Runs]:
        """The sums that `solve` asks for."""
        return [runs for runs in (self._targets, self._quadrature.panels) if runs]

    def solve(self, weights: Weights) -> FloatArray:
        (masses,) = self._quadrature.masses(weights)
        (targets,) = weights.sums(self._targets)
        return self._newton.solve(masses, targets)
