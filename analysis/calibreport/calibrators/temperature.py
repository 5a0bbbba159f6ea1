"""Temperature scaling (Guo et al. 2017)."""

from collections.abc import Callable, Sequence
from typing import ClassVar, Literal

import numpy as np
from scipy.optimize import brentq, minimize_scalar
from scipy.special import expit

from calibreport.calibrators.base import Calibrator
from calibreport.calibrators.linear import Linear
from calibreport.calibrators.linear_refits import LinearRefitter
from calibreport.calibrators.refits import CalibrationRows, Refitter
from calibreport.calibrators.temperature_refits import EceRefitter, TemperatureRefitter
from calibreport.core.arrays import BoolArray, FloatArray, IntArray, tiles
from calibreport.core.binning import CONFIDENCE_BINS, Bins
from calibreport.core.bounds import COLDEST, HOTTEST
from calibreport.core.logistic import SCALE, LinearForm
from calibreport.core.quantiles import as_frequencies
from calibreport.core.scores import Scale, Scores
from calibreport.results.findings import Series
from calibreport.results.steps import Caveat

"""The bounds of the search."""


def _constant(logits: FloatArray) -> bool:
    """Whether the temperature changes nothing."""
    return not (logits if logits.ndim == 1 else np.ptp(logits, axis=1)).any()


def _separated(logits: FloatArray, outcome: IntArray) -> bool:
    """Whether every row is already on the right side, so that the loss falls without end as T falls."""
    if logits.ndim == 1:
        return bool((logits * (2 * outcome - 1) >= 0).all())
    return bool((logits[np.arange(len(logits)), outcome] == logits.max(axis=1)).all())


def _smoothing(logits: FloatArray, outcome: IntArray, weights: FloatArray) -> float:
    """What Platt's (1999) smoothed outcomes add to the gradient of the summed log loss in 1 / T.

    A row of a class with N rows gives 1 / (N + 2) of its outcome to the other classes, in equal shares.
    """
    if logits.ndim == 1:
        lead = logits * (2 * outcome - 1)
    else:
        true_logit = logits[np.arange(len(logits)), outcome]
        lead = true_logit - (logits.sum(axis=1) - true_logit) / (logits.shape[1] - 1)
    return float(weights @ (lead / (np.bincount(outcome, weights)[outcome] + 2)))


def _softmax_means(logits: FloatArray, temperature: float) -> tuple[FloatArray, FloatArray]:
    """Each row's highest probability and its expected logit."""
    confidence, expected = np.empty(len(logits)), np.empty(len(logits))
    for rows in tiles(logits):
        tile = logits[rows]
        odds = np.exp((tile - tile.max(axis=1, keepdims=True)) / temperature)
        confidence[rows] = 1 / odds.sum(axis=1)
        expected[rows] = np.einsum("ik,ik->i", odds, tile) * confidence[rows]
    return confidence, expected


class Temperature(Linear):
    """softmax(logits / T), or for two classes sigmoid(logit / T), with T > 0 chosen to minimise `objective`.

    The ECE has `bins` groups of the kind `bin_kind`; for several classes it is the top-label ECE, in
    `confidence_bins` of the kind `confidence_bin_kind`. Where the scores classify every row rightly, T is fitted to
    Platt's smoothed outcomes. Where no T between 0.001 and 1000 is optimal, `temperature_` is that bound. `caveat_`
    records both. scikit-learn expands one logit x to (-x, x), which doubles T.

    >>> risks, outcomes = [0.9, 0.9, 0.9, 0.9, 0.1, 0.1, 0.1, 0.1], [1, 1, 1, 0, 0, 0, 0, 1]
    >>> round(Temperature().fit(risks, outcomes).temperature_, 6)
    2.0
    """

    kind = "temperature"
    phrase = "temperature scaling"
    keeps_top_class = True
    constants: ClassVar = {"coldest": COLDEST, "hottest": HOTTEST}
    names = ("temperature",)
    several_classes = True
    fits_mean = False
    bounds = (COLDEST, HOTTEST)

    def __init__(
        self,
        *,
        scale: Scale = "probability",
        objective: Literal["log_loss", "ece"] = "log_loss",
        bins: int = 10,
        bin_kind: Literal["quantile", "width"] = "quantile",
        confidence_bins: int = CONFIDENCE_BINS.count,
        confidence_bin_kind: Literal["quantile", "width"] = CONFIDENCE_BINS.kind,
    ) -> None:
        self.scale = scale
        self.objective = objective
        self.bins = bins
        self.bin_kind = bin_kind
        self.confidence_bins = confidence_bins
        self.confidence_bin_kind = confidence_bin_kind

    def _learn(self, scores: Scores, outcome: IntArray, weights: FloatArray) -> None:
        if self.objective not in ("log_loss", "ece"):
            raise ValueError(f"objective must be 'log_loss' or 'ece', not {self.objective!r}.")
        logits = scores.logits()
        if _constant(logits):
            self.temperature_ = 1.0
            self.caveat_ = "constant"
        elif _separated(logits, outcome):
            self.temperature_, _ = self._least_loss(logits, outcome, weights, _smoothing(logits, outcome, weights))
            self.caveat_ = "separation"
        else:
            search = self._least_ece if self.objective == "ece" else self._least_loss
            self.temperature_, self.caveat_ = search(logits, outcome, weights)

    @staticmethod
    def row_gradients(logits: FloatArray, outcome: IntArray) -> Callable[[float], FloatArray]:
        """The derivative of each row's log loss in 1 / T, as a function of T. The loss is convex in 1 / T."""
        if logits.ndim == 2:
            return lambda temperature: _softmax_means(logits, temperature)[1] - logits[np.arange(len(logits)), outcome]
        against = logits * (1 - 2.0 * outcome)
        return lambda temperature: against * expit(against / temperature)

    def _least_loss(
        self, logits: FloatArray, outcome: IntArray, weights: FloatArray, smoothing: float = 0
    ) -> tuple[float, Caveat]:
        by_row = self.row_gradients(logits, outcome)

        def gradient(temperature: float) -> float:
            return float(weights @ by_row(temperature)) + smoothing

        if gradient(HOTTEST) >= 0:
            return HOTTEST, ("reversed" if gradient(np.inf) >= 0 else "bound")
        if gradient(COLDEST) <= 0:
            return COLDEST, "bound"
        log_temperature = brentq(lambda u: gradient(np.exp(u)), *np.log([COLDEST, HOTTEST]), xtol=1e-13)
        return float(np.exp(log_temperature)), ""

    def grouped_residuals(
        self, logits: FloatArray, outcome: IntArray, weights: FloatArray
    ) -> Callable[[float], tuple[IntArray, FloatArray]]:
        """A function from a temperature to each row's group in the ECE, and its outcome minus its probability."""
        if logits.ndim == 2:
            correct = logits.argmax(axis=1) == outcome
            confidence_bins = Bins(self.confidence_bins, self.confidence_bin_kind)

            def of_top_label(temperature: float) -> tuple[IntArray, FloatArray]:
                confidence, _ = _softmax_means(logits, temperature)
                return confidence_bins.assign(confidence), correct - confidence

            return of_top_label
        bins = Bins(self.bins, self.bin_kind)
        # Quantile groups are the same at every temperature; cut on the logits, where risks cannot round to ties.
        cuts = bins.cuts(logits[weights > 0], as_frequencies(weights[weights > 0]))
        fixed = np.searchsorted(cuts, logits) if bins.kind == "quantile" else None

        def of_event(temperature: float) -> tuple[IntArray, FloatArray]:
            risk = expit(logits / temperature)
            groups = bins.assign(risk) if fixed is None else fixed
            return groups, outcome - risk

        return of_event

    def _least_ece(self, logits: FloatArray, outcome: IntArray, weights: FloatArray) -> tuple[float, Caveat]:
        """The temperature of least ECE. That has local minima, so this searches a grid and refines its best cell."""
        residuals = self.grouped_residuals(logits, outcome, weights)

        def ece(log_temperature: float) -> float:
            groups, residual = residuals(np.exp(log_temperature))
            return float(np.abs(np.bincount(groups, weights * residual)).sum())

        grid = np.linspace(np.log(COLDEST), np.log(HOTTEST), 277)
        values = np.array([ece(point) for point in grid])
        best = int(values.argmin())
        if best in (0, len(grid) - 1):
            return (HOTTEST if best else COLDEST), "bound"
        refined = minimize_scalar(ece, bounds=grid[[best - 1, best + 1]], method="bounded", options={"xatol": 1e-10})
        return float(np.exp(refined.x if refined.fun <= values[best] else grid[best])), ""

    def form(self) -> LinearForm:
        return SCALE

    def coefficients(self) -> FloatArray:
        return np.array([1 / self.temperature_])

    def admits(self, coefficients: FloatArray) -> BoolArray:
        return (coefficients[:, 0] >= 1 / HOTTEST) & (coefficients[:, 0] <= 1 / COLDEST)

    def tabulate(self, coefficients: FloatArray) -> FloatArray:
        return 1 / coefficients

    def recalibrate(self, scores: Scores) -> Scores:
        return Scores(scores.logits() / self.temperature_, "logit")

    def keeps_order(self) -> bool:
        return True

    def refitter(self, rows: CalibrationRows) -> Refitter | None:
        if self.objective == "ece":
            return EceRefitter(self, rows)
        if rows.scores.of_one_event:
            return LinearRefitter(self, rows)
        return TemperatureRefitter(self, rows)

    @classmethod
    def loss_curve(cls, fits: Sequence[Calibrator], scores: Sequence[Scores], outcome: IntArray) -> Series:
        """The log loss over a grid of temperatures that spans 1 and the fitted ones."""
        fitted = [1, *(fit.parameters()[0].value for fit in fits)]
        grid = np.geomspace(min(fitted) / 1.5, max(fitted) * 1.8, 25)
        logits = Scores.stack(scores).logits()
        losses = [Scores(logits / temperature, "logit").log_losses(outcome).mean() for temperature in grid]
        return {"temperature": grid, "log_loss": np.array(losses)}
