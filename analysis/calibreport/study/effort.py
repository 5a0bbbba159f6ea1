"""Foresees fits that will take hours."""

import math
from collections.abc import Iterator, Sequence

from calibreport.core.dataset import Split
from calibreport.fitting.recipe import Recipe
from calibreport.splits.designs import Design, Optimism

_LONG_IN_ALL, _LONG_FOR_ONE = 1800, 150
"""In seconds."""


def slow_fits(recipe: Recipe, design: Design, splits: Sequence[Split], width: int) -> Iterator[str]:
    """A warning for each model that may take hours. `width` is the number of coded predictors."""
    rows = len(splits[0].train)
    rounds = 1 + (design.replicates if isinstance(design, Optimism) else len(splits))
    for learner in recipe.learners:
        estimator = learner.estimator
        inner = math.prod(map(len, estimator.grid.values())) * recipe.tuning.folds if estimator.grid else 0
        seconds = estimator.seconds_per_fit(rows, width)
        # An inner fit has fewer rows, and takes about half as long.
        in_all = seconds * rounds * (1 + inner / 2) * estimator.fits_inside
        if in_all > _LONG_IN_ALL or seconds > _LONG_FOR_ONE:
            yield (
                f"{learner.name!r} will be fitted up to {rounds * (1 + inner):,} times on about {rows:,} rows. "
                "Its time grows with the square of the rows, so this may take hours. The models svm_linear, logistic "
                "and gradient_boosting take minutes at this size."
            )
