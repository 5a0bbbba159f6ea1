"""Multiple imputation by chained equations, as the first step of a learner."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

from calibreport.core.arrays import FloatArray, IntArray, derive_seed
from calibreport.core.outcomes import Outcome
from calibreport.models.capabilities import Capabilities
from calibreport.models.imputation.chain import CYCLES, Imputer
from calibreport.models.imputation.conditionals import DONORS
from calibreport.models.imputation.screening import ALWAYS_KEPT
from calibreport.models.imputation.terms import Splines, Terms, gaps
from calibreport.models.training import Levels, Predictors

__all__ = ["ALWAYS_KEPT", "CYCLES", "DONORS", "Imputation", "Imputer", "gaps"]

_KEPT_CELLS, _KEPT_SAMPLES = 20_000_000, 100
"""Models that train on the same rows share their imputers, as far as this much memory lasts."""

_kept: dict[str, list[Imputer]] = {}


def _forget_the_oldest() -> None:
    def cells(imputers: list[Imputer]) -> int:
        """About those of each one's completed rows, coded rows and donors."""
        terms = imputers[0].terms
        return len(imputers) * len(terms.matrix) * sum(3 + len(block) for block in terms.blocks)

    while len(_kept) > _KEPT_SAMPLES or sum(map(cells, _kept.values())) > _KEPT_CELLS:
        del _kept[next(iter(_kept))]


@dataclass(frozen=True)
class Imputation:
    """With a `count` of 0, it leaves missing values to the encoder."""

    count: int = 0
    seed: int = 0
    """The same for every model, so that those with the same terms see the same imputations."""
    splines: Splines = field(default_factory=dict)
    interactions: list[tuple[str, str]] = field(default_factory=list)
    """Like `splines`, those of the model that is to be fitted. Imputations that ignored them would flatten them."""

    @property
    def takes(self) -> Capabilities:
        # The chains take the outcome as a number, which several classes are not.
        return Capabilities(("binary", "survival")) if self.count else Capabilities()

    def imputers(self, levels: Levels, matrix: FloatArray, outcome: IntArray | FloatArray) -> list[Imputer]:
        settings = repr((levels, self.seed, self.splines, self.interactions)).encode()
        digest = hashlib.sha256(settings + matrix.tobytes() + outcome.tobytes()).hexdigest()
        imputers = _kept.pop(digest, [])
        terms = imputers[0].terms if imputers else Terms(levels, matrix, outcome, self.splines, self.interactions)
        for number in range(len(imputers), self.count):
            imputers.append(Imputer(terms, derive_seed(self.seed, "imputation", number)))
        _kept[digest] = imputers  # Now they are the last to be forgotten.
        _forget_the_oldest()
        return imputers[: self.count]

    def complete(
        self, predictors: Predictors, outcome: Outcome
    ) -> tuple[Predictors, Callable[[], list[Imputer]] | None]:
        """The training rows with their imputations, and what gives the imputers for rows that are to be predicted.

        Where the training rows are complete, nothing is learned until some other row has a gap.
        """
        if not self.count:
            return predictors, None
        learn = partial(self.imputers, predictors.levels, predictors.observed, outcome.for_imputation())
        if not gaps(predictors.levels, predictors.observed).any():
            return predictors, learn
        imputers = learn()
        return replace(predictors, imputations=tuple(imputer.completed for imputer in imputers)), imputers.copy
