"""A model's output, on a declared scale."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, log_softmax, logit, logsumexp, softmax

from calibreport.core.arrays import BoolArray, FloatArray, IntArray, tiles
from calibreport.core.bounds import Bound, bound_of

Scale = Literal["probability", "logit"]
MASKED = 1e4
"""A class whose logit lies this far below the highest is ruled out."""

MANY_CLASSES = 20
"""Above this, whatever goes class by class is not bootstrapped, and is summarised in the report."""
SUM_TOLERANCE = 0.02
"""How far class probabilities may sum from 1 through rounding."""


@dataclass(frozen=True)
class Scores:
    """Probabilities or logits: a vector for the event of a two-class outcome, else one column a class."""

    values: FloatArray
    scale: Scale
    bound: Bound | None = None
    """What a probability of 0 or 1 counts as in logs and logits. By default, it follows from these values alone."""
    totals: FloatArray | None = None
    """For a points score with bands of risk: what ranks the rows more finely than their bands."""

    @classmethod
    def of(cls, values: ArrayLike, scale: str) -> "Scores":
        """Check a caller's array, and fold one or two columns into the event's vector."""
        if scale not in ("probability", "logit"):
            raise ValueError(f"scale must be 'probability' or 'logit', not {scale!r}.")
        array = np.asarray(values, dtype=float)
        if array.ndim not in (1, 2) or not array.size:
            raise ValueError(f"Predictions must be a vector, or one column a class; found the shape {array.shape}.")
        if not np.isfinite(array).all():
            raise ValueError("Predictions must be finite; found missing or infinite values.")
        if array.ndim == 2 and array.shape[1] == 1:
            array = array[:, 0]
        if scale == "logit":
            return cls(array[:, 1] - array[:, 0] if array.shape[1:] == (2,) else array, "logit")
        if array.min() < 0 or array.max() > 1:
            raise ValueError(
                f"Probabilities must lie in [0, 1]; found {array.min():g} to {array.max():g}. "
                "For logits, pass scale='logit'."
            )
        if array.ndim == 2 and np.abs(array.sum(axis=1) - 1).max() > SUM_TOLERANCE:
            raise ValueError("The class probabilities of each row must sum to 1.")
        return cls(array[:, 1] if array.shape[1:] == (2,) else array, "probability")

    @classmethod
    def stack(cls, parts: Sequence["Scores"]) -> "Scores":
        if len(parts) == 1:
            return parts[0]
        totals = [part.totals for part in parts if part.totals is not None]
        values = np.concatenate([part.values for part in parts])
        return cls(values, parts[0].scale, parts[0].bound, np.concatenate(totals) if totals else None)

    def __len__(self) -> int:
        return len(self.values)

    @property
    def of_one_event(self) -> bool:
        """Whether they are a vector, and not one column a class."""
        return self.values.ndim == 1

    @property
    def n_classes(self) -> int:
        return 2 if self.of_one_event else self.values.shape[1]

    def take(self, rows: IntArray | BoolArray | slice) -> "Scores":
        return Scores(self.values[rows], self.scale, self.bound, None if self.totals is None else self.totals[rows])

    def own_bound(self) -> Bound:
        if self.scale == "logit":
            return Bound()
        return self.bound or bound_of([self.values])

    def _moved_in(self) -> FloatArray:
        """The probabilities with none at 0 or 1."""
        return self.own_bound().applied(self.values) if self.clipped().any() else self.values

    def logits(self) -> FloatArray:
        """Log odds of the event, or class logits. Supplied logits are never clipped."""
        if self.scale == "logit":
            return self.values
        return logit(self._moved_in()) if self.of_one_event else np.log(self._moved_in())

    def risk(self) -> FloatArray:
        """The probability of the event, for two classes."""
        if self.scale == "probability":
            return self.values
        risk = expit(self.values)
        # A tiny negative logit rounds up to one half, which would change its class.
        risk[(risk == 0.5) & (self.values < 0)] = np.nextafter(0.5, 0)
        return risk

    def probabilities(self) -> FloatArray:
        """The probabilities with one column a class, also for two classes."""
        if self.of_one_event:
            risk = self.risk()
            return np.column_stack([1 - risk, risk])
        return self.values if self.scale == "probability" else softmax(self.values, axis=1)

    def one_against_rest(self) -> list["Scores"]:
        """Each of several classes as an event: its probability or, from logits, its log odds."""
        if self.scale == "probability":
            bound = self.own_bound()
            return [Scores(column, "probability", bound) for column in np.ascontiguousarray(self.values.T)]
        log_odds = np.empty(self.values.shape[::-1])
        for rows in tiles(self.values):
            log_p = log_softmax(self.values[rows], axis=1)
            top = np.arange(len(log_p)), log_p.argmax(axis=1)
            # The top class's probability may round to 1, so its odds come from the sum of the others.
            highest = log_p[top]
            log_p[top] = -np.inf
            odds = log_p - np.log1p(-np.exp(log_p))
            odds[top] = highest - logsumexp(log_p, axis=1)
            log_odds[:, rows] = odds.T
        return [Scores(column, "logit") for column in log_odds]

    def clipped(self) -> BoolArray:
        """The rows whose logits rest on a clipped probability."""
        if self.scale == "logit":
            return np.zeros(len(self), dtype=bool)
        extreme = (self.bound or Bound()).moves(self.values)
        return extreme if self.of_one_event else np.asarray(extreme.any(axis=1))

    def log_losses(self, outcome: IntArray) -> FloatArray:
        """Minus the log of the probability that each row gave to its outcome."""
        if self.of_one_event and self.scale == "logit":
            return np.logaddexp(0, (1 - 2.0 * outcome) * self.values)
        if self.of_one_event:
            return -np.log(np.abs(1 - outcome - self._moved_in()))
        losses, bounded = [], replace(self, bound=self.own_bound())
        for rows in tiles(self.values):
            log_p = log_softmax(bounded.take(rows).logits(), axis=1)
            losses.append(-log_p[np.arange(len(log_p)), outcome[rows]])
        return np.concatenate(losses)

    def squared_errors(self, outcome: IntArray) -> FloatArray:
        """Each row's term of the Brier score: of the event alone for two classes, else summed over classes."""
        if self.of_one_event:
            return (outcome - self.risk()) ** 2
        probabilities = self.probabilities()
        of_outcome = probabilities[np.arange(len(self)), outcome]
        return np.einsum("ik,ik->i", probabilities, probabilities) - 2 * of_outcome + 1


def common_bound(parts: Sequence[Scores], clip: float | None) -> Bound | None:
    """One bound for all of a model's scores, so that a 0 counts the same in every fold. Logits need none."""
    probabilities = [part.values for part in parts if part.scale == "probability"]
    return bound_of(probabilities, clip) if probabilities else None


def predicted_classes(probabilities: FloatArray, threshold: float = 0.5) -> IntArray:
    """Each row's class: the most probable or, of two, the second where it reaches `threshold`."""
    if probabilities.shape[1] == 2:
        return (probabilities[:, 1] >= threshold).astype(int)
    return probabilities.argmax(axis=1)
