"""Foresees fits that will take hours."""

import math
from collections.abc import Iterator

from calibreport.splits.designs import Optimism
from calibreport.study.plan import Plan

_SECONDS_PER_PAIR = {"SVC": 5e-8, "NuSVC": 5e-8, "KNeighborsClassifier": 2e-9, "GaussianProcessClassifier": 1e-5}
"""Orders of magnitude, for up to 30 coded predictors. These estimators compare every pair of rows."""
_LONG_SECONDS = 1800


def slow_fits(plan: Plan) -> Iterator[str]:
    rows = len(plan.splits[0].train)
    rounds = 1 + (plan.design.replicates if isinstance(plan.design, Optimism) else len(plan.splits))
    width = next((step.facts["parameters"] for step in plan.steps if step.kind == "predictors"), 0)
    for model in plan.models:
        inner = math.prod(map(len, model.grid.values())) * plan.study.tuning.folds if model.grid else 0
        each = _SECONDS_PER_PAIR.get(type(model.prototype).__name__, 0) * rows**2 * max(width / 30, 1)
        if each * rounds * (1 + inner / 2) * (5 if model.internal_platt else 1) > _LONG_SECONDS or each > 150:
            yield (
                f"{model.name!r} will be fitted up to {rounds * (1 + inner):,} times on about {rows:,} rows. Its time "
                "grows with the square of the rows, so this may take hours. The models svm_linear, logistic and "
                "gradient_boosting take minutes at this size."
            )
