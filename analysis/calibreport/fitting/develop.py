"""Follows a recipe in each of some splits, from tuning to the fitted calibrators."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from calibreport.core.dataset import Dataset, Split
from calibreport.fitting.arms import Calibrated, FittedArm, fit_arms
from calibreport.fitting.fits import Facts
from calibreport.fitting.recipe import Recipe
from calibreport.fitting.scoring import RunFits, score_models, score_supplied
from calibreport.models.learner import Learner
from calibreport.results import NONE, Arm
from calibreport.results.steps import ModelStep

FLAT = 0.1
"""Logits with a smaller standard deviation keep almost every risk within five points of the others."""

_BATCH = 20
_ROWS_FOR_SPREAD = 20


def _is_flat(fold: Calibrated) -> bool:
    """Judged by the test scores or, where they are too few to show a spread, by the training scores."""
    scores = fold.raw("assess" if len(fold.scored.split.assess) >= _ROWS_FOR_SPREAD else "train")
    return bool(np.std(scores.logits(), axis=0).max() < FLAT)


@dataclass(frozen=True)
class Developer:
    dataset: Dataset
    recipe: Recipe
    run: RunFits
    resampled: dict[str, list[Facts]] = field(default_factory=dict)
    """For each model, the facts of its fits in `each`."""

    def arms(self, splits: Sequence[Split], final: Split | None = None) -> list[FittedArm]:
        """Every arm over all `splits`, with the calibrator for future use if `final` gives its rows."""
        # Where the one split already develops on the final rows, its fit is the final one.
        if final is None or np.array_equal(splits[0].calibration_rows, final.calibration_rows):
            scored = score_models(self.dataset, self.recipe, splits, self.run)
            finals = {name: replace(folds[0], split=final) for name, folds in scored.items()} if final else {}
        else:
            scored = score_models(self.dataset, self.recipe, [*splits, final], self.run)
            finals = {name: folds.pop() for name, folds in scored.items()}
        return fit_arms(self.dataset, self.recipe, scored, finals, self.dataset.supplied)

    def arms_of_one_fit(self, splits: Sequence[Split], final: Split) -> list[FittedArm]:
        """For splits that differ only in the rows that calibrate and test."""
        whole = Split(final.train, final.calibrate, self.dataset.rows, 1, 1)
        scored, finals, shared = {}, {}, {}
        for name, (fit,) in score_models(self.dataset, self.recipe, [whole], self.run).items():
            assert fit.assess is not None
            shared[name] = fit.assess
            how = dict[str, Any](settings=fit.settings, converged=fit.converged, facts=fit.facts)
            *scored[name], finals[name] = (replace(score_supplied(fit.assess, one), **how) for one in (*splits, final))
        return fit_arms(self.dataset, self.recipe, scored, finals, shared)

    def each(self, splits: Sequence[Split]) -> Iterator[list[FittedArm]]:
        """Every arm in one split at a time. They are fitted in batches, so that memory holds few splits' scores."""
        for start in range(0, len(splits), _BATCH):
            batch = splits[start : start + _BATCH]
            scored = score_models(self.dataset, self.recipe, batch, lambda fits, _: self.run(fits, ""))
            for name, own in scored.items():
                self.resampled.setdefault(name, []).extend(one.facts for one in own)
            for folds in zip(*scored.values(), strict=True):
                alone = {name: [fold] for name, fold in zip(scored, folds, strict=True)}
                yield fit_arms(self.dataset, self.recipe, alone, {}, self.dataset.supplied)

    def _imputes(self, learner: Learner) -> bool:
        return bool(learner.imputation and self.dataset.features[list(learner.predictors or ())].isna().any(axis=None))

    def describe(self, arms: list[FittedArm]) -> Iterator[ModelStep]:
        for learner in self.recipe.learners:
            arm = next(arm for arm in arms if arm.arm == Arm(learner.name, NONE))
            final = arm.final
            assert final is not None
            arm = arm if arm.supplied is None else arm.only(0)  # One fit served every split.
            yield learner.describe(
                self.dataset.outcome.classes,
                chosen=[fold.scored.settings for fold in arm.folds],
                final=final.scored.settings,
                unconverged=sum(not fold.scored.converged for fold in arm.folds),
                flat=sum(map(_is_flat, arm.folds)),
                wald=self.dataset.clustered or self.dataset.weights is not None or self._imputes(learner),
            )
