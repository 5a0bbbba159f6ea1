"""Temperature scaling (Guo et al. 2017)."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, Literal

import numpy as np
from scipy.optimize import brentq, minimize_scalar
from scipy.sparse import csr_array
from scipy.special import expit

from calibreport.calibrators.base import Caveat
from calibreport.calibrators.linear import Linear, LinearRefitter
from calibreport.calibrators.refits import Refitter
from calibreport.core.arrays import Counts, FloatArray, IntArray
from calibreport.core.binning import Bins
from calibreport.core.logistic import SCALE, LinearForm
from calibreport.core.scores import Scale, Scores

COLDEST, HOTTEST = 1e-3, 1e3
"""The bounds of the search."""


def _loss_gradient(logits: FloatArray, outcome: IntArray, weights: FloatArray) -> Callable[[float], float]:
    """The derivative of the log loss in 1 / T, as a function of T. The loss is convex in 1 / T."""
    against = logits * (1 - 2.0 * outcome)
    return lambda temperature: float(weights @ (against * expit(against / temperature)))


def _degenerate(logits: FloatArray, outcome: IntArray) -> tuple[float, Caveat] | None:
    """The answer where the temperature changes nothing, or where every row is already on the right side."""
    against = logits * (1 - 2.0 * outcome)
    if not against.any():
        return 1.0, "constant"
    return (COLDEST, "separation") if against.max() <= 0 else None


class Temperature(Linear):
    """softmax(logits / T), or for two classes sigmoid(logit / T), with T > 0 chosen to minimise `objective`.

    The ECE objective uses `bins` groups of the kind `bin_kind`. Where no T between 0.001 and 1000 is optimal,
    `temperature_` is that bound and `caveat_` says why. scikit-learn expands one logit x to (-x, x), which doubles T.

    >>> risks, outcomes = [0.9, 0.9, 0.9, 0.9, 0.1, 0.1, 0.1, 0.1], [1, 1, 1, 0, 0, 0, 0, 1]
    >>> round(Temperature().fit(risks, outcomes).temperature_, 6)
    2.0
    """

    kind = "temperature"
    names = ("temperature",)
    fits_mean = False

    def __init__(
        self,
        *,
        scale: Scale = "probability",
        objective: Literal["log_loss", "ece"] = "log_loss",
        bins: int = 10,
        bin_kind: Literal["quantile", "width"] = "quantile",
    ) -> None:
        self.scale, self.objective, self.bins, self.bin_kind = scale, objective, bins, bin_kind

    def _learn(self, scores: Scores, outcome: IntArray, weights: FloatArray) -> None:
        if self.objective not in ("log_loss", "ece"):
            raise ValueError(f"objective must be 'log_loss' or 'ece', not {self.objective!r}.")
        logits = scores.logits()
        search = self._least_ece if self.objective == "ece" else self._least_loss
        self.temperature_, self.caveat_ = _degenerate(logits, outcome) or search(logits, outcome, weights)

    def _least_loss(self, logits: FloatArray, outcome: IntArray, weights: FloatArray) -> tuple[float, Caveat]:
        gradient = _loss_gradient(logits, outcome, weights)
        if gradient(HOTTEST) >= 0:
            return HOTTEST, "reversed" if gradient(np.inf) >= 0 else "bound"
        if gradient(COLDEST) <= 0:
            return COLDEST, "bound"
        return float(np.exp(brentq(lambda u: gradient(np.exp(u)), *np.log([COLDEST, HOTTEST]), xtol=1e-13))), ""

    def grouped_residuals(
        self, logits: FloatArray, outcome: IntArray, weights: FloatArray
    ) -> Callable[[float], tuple[IntArray, FloatArray]]:
        """For a temperature, each row's group in the ECE and its outcome minus its probability."""
        bins = Bins(self.bins, self.bin_kind)
        # Quantile groups are the same at every temperature; cut on the logits, where risks cannot round to ties.
        fixed = None
        if bins.kind == "quantile":
            copies = np.repeat(logits, weights.astype(int)) if (weights % 1 == 0).all() else logits
            fixed = np.searchsorted(bins.cuts(copies), logits)

        def at(temperature: float) -> tuple[IntArray, FloatArray]:
            risk = expit(logits / temperature)
            return bins.assign(risk) if fixed is None else fixed, outcome - risk

        return at

    def _least_ece(self, logits: FloatArray, outcome: IntArray, weights: FloatArray) -> tuple[float, Caveat]:
        """The ECE has local minima, so search a grid and then refine its best cell."""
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

    def admits(self, coefficients: FloatArray) -> Any:
        return (coefficients[:, 0] >= 1 / HOTTEST) & (coefficients[:, 0] <= 1 / COLDEST)

    def tabulate(self, coefficients: FloatArray) -> FloatArray:
        return 1 / coefficients

    def recalibrate(self, scores: Scores) -> Scores:
        return Scores(scores.logits() / self.temperature_, "logit")

    def keeps_order(self) -> bool:
        return True

    def refitter(self, scores: Scores, outcome: IntArray, units: IntArray) -> Refitter | None:
        return (EceRefitter if self.objective == "ece" else LinearRefitter)(self, scores, outcome, units)


class EceRefitter(LinearRefitter):
    """Minimises each replicate's ECE on a grid that is finest at the sample's temperature, with the groups fixed."""

    fitted: Temperature

    @cached_property
    def _grid(self) -> tuple[FloatArray, csr_array]:
        steps = 0.05 * np.sinh(np.linspace(-5, 5, 101))
        temperatures = np.clip(self.fitted.temperature_ * np.exp(steps), COLDEST, HOTTEST)
        n = len(self.outcome)
        residuals = self.fitted.grouped_residuals(self.scores.logits(), self.outcome, np.ones(n))
        groups, values = map(np.array, zip(*map(residuals, temperatures), strict=True))
        size = groups.max() + 1
        cells = ((groups + size * np.arange(len(steps))[:, None]).ravel(), np.tile(np.arange(n), len(steps)))
        return temperatures, csr_array((values.ravel(), cells), shape=(size * len(steps), n))

    def fit(self, counts: Counts) -> FloatArray:
        temperatures, residuals = self._grid
        errors = np.abs(residuals @ self.weights(counts).T).reshape(len(temperatures), -1, len(counts)).sum(axis=1)
        return 1 / temperatures[errors.argmin(axis=0), None]
