"""Forward selection for any model: predictors are added in the order of their permutation importance."""

from typing import Any

import numpy as np

from calibreport.models.capabilities import Capabilities
from calibreport.models.importance import rises_in_loss
from calibreport.models.selectors.base import Selector, TrialFit
from calibreport.models.training import Predictors, Training

_SHUFFLES = 3


class Forward(Selector):
    name = "forward"
    takes = Capabilities(("binary",))
    needs_most = True

    def choose(self, predictors: Predictors, training: Training, fit: TrialFit) -> list[int]:
        """The most important predictors, as many as give the least cross-validated log loss."""
        matrix, outcome = predictors.completed[-1], training.outcome.codes
        weights = np.ones(len(matrix)) if training.weights is None else training.weights
        folds = training.folds(self.folds, self.seed, "tuning.folds")
        fewest_rows = min(len(train) for train, _ in folds)
        all_columns = list(range(matrix.shape[1]))
        importance = np.zeros(len(all_columns))
        for train, test in folds:
            scorer = fit(train, all_columns, fewest_rows)
            importance += weights[test] @ rises_in_loss(scorer, matrix[test], outcome[test], _SHUFFLES, self.seed)
        ranked = np.argsort(-importance, kind="stable").tolist()

        def loss(columns: list[int]) -> float:
            total = 0.0
            for train, test in folds:
                scores = fit(train, columns, fewest_rows)(matrix[test])
                total += float(scores.log_losses(outcome[test]) @ weights[test])
            return total

        return min((sorted(ranked[:count]) for count in range(1, min(self.most, len(ranked)) + 1)), key=loss)

    def facts(self, has_likelihood: bool) -> dict[str, Any]:
        return {"select": self.name, "most": self.most}

    def summary(self) -> str:
        return f"forward selection of up to {self.most}"
