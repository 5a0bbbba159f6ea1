"""What a step of a learner can do. A study is refused by comparing that with what it needs."""

from dataclasses import dataclass
from typing import get_args

from calibreport.core.outcomes import OutcomeKind

ANY_OUTCOME: tuple[OutcomeKind, ...] = get_args(OutcomeKind)
CLASSES: tuple[OutcomeKind, ...] = ("binary", "multiclass")


@dataclass(frozen=True)
class Capabilities:
    outcomes: tuple[OutcomeKind, ...] = ANY_OUTCOME
    sampling_weights: bool = True
    censoring_weights: bool = False
    """Whether an estimator of two classes can be fitted at each horizon, to rows that are weighted for censoring."""

    def handles(self, outcome: OutcomeKind) -> bool:
        return outcome in self.outcomes or (outcome == "survival" and self.censoring_weights)
