"""Follows a recipe in each of some splits, from tuning to the fitted calibrators."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from calibreport.core.dataset import Dataset, Split
from calibreport.core.outcomes import Horizon
from calibreport.fitting.arms import Calibrated, FittedArm, fit_arms
from calibreport.fitting.fits import Facts
from calibreport.fitting.horizons import Arms, with_rising_risks
from calibreport.fitting.recipe import Recipe
from calibreport.fitting.scoring import RunFits, score_models, score_supplied
from calibreport.models.estimators.base import plain
from calibreport.models.learner import Learner
from calibreport.results import NONE, Arm
from calibreport.results.steps import ModelStep

FLAT = 0.1
"""Logits with a smaller standard deviation keep almost every risk within five points of the others."""

_BATCH = 20
_ROWS_FOR_SPREAD = 20


def _is_flat(fold: Calibrated) -> bool:
    """Whether the scores hardly vary: the test scores or, where those are too few to tell, the training scores."""
    scores = fold.raw("assess" if len(fold.scored.split.assess) >= _ROWS_FOR_SPREAD else "train")
    return bool(np.std(scores.logits(), axis=0).max() < FLAT)


def splits_to_fit(splits: Sequence[Split], final: Split | None) -> list[Split]:
    """The splits and then the final one, unless the first already develops on its rows and so stands for it."""
    if final is None or np.array_equal(splits[0].calibration_rows, final.calibration_rows):
        return list(splits)
    return [*splits, final]


def _in_each_set(dataset: Dataset, final: Split) -> list[Split]:
    """The final split once for each external set, with that set's calibration rows alone."""
    if not dataset.sets:
        return [final]
    codes = dataset.subgroups[dataset.sets].codes[final.calibrate]
    return [replace(final, calibrate=final.calibrate[codes == code]) for code in np.unique(codes)]


def _set_of(dataset: Dataset, split: Split) -> str:
    return str(dataset.subgroups[dataset.sets][split.calibrate[0]]) if dataset.sets else ""


def facts_of(learner: Learner, dataset: Dataset) -> dict[str, Any]:
    """The fields of a learner's `ModelStep` that are known before any fit."""
    imputes = learner.imputer.count and dataset.features[list(learner.predictors)].isna().any(axis=None)
    has_likelihood = not (dataset.clustered or dataset.weights is not None or imputes)
    return learner.facts(dataset.outcome, has_likelihood)


@dataclass(frozen=True)
class Developer:
    """A model is fitted once for all horizons, and a calibrator at each."""

    dataset: Dataset
    recipe: Recipe
    run: RunFits
    resampled: dict[tuple[str, Horizon], list[Facts]] = field(default_factory=dict)
    """For each model and horizon, the facts of its fits in `arms_by_split`."""

    def arms(self, splits: Sequence[Split], final: Split | None = None) -> Arms:
        """Every arm over all `splits`, with the calibrator for future use if `final` gives its rows."""
        arms, fitted = {}, splits_to_fit(splits, final)
        for horizon, scored in score_models(self.dataset, self.recipe, fitted, self.run).items():
            if len(fitted) > len(splits):
                finals = {name: [folds.pop()] for name, folds in scored.items()}
            else:
                finals = {name: [replace(folds[0], split=final)] for name, folds in scored.items()} if final else {}
            dataset = self.dataset.at(horizon)
            arms[horizon] = fit_arms(dataset, self.recipe, scored, finals, dataset.supplied)
        return with_rising_risks(arms, self.dataset.supplied)

    def arms_of_one_fit(self, splits: Sequence[Split], final: Split) -> Arms:
        """Every arm over splits that share their training rows, and differ only in those that calibrate and test."""
        whole = Split(final.train, final.calibrate, self.dataset.rows, 1, 1)
        arms = {}
        for horizon, by_model in score_models(self.dataset, self.recipe, [whole], self.run).items():
            scored, finals, shared = {}, {}, {}
            for name, (fit,) in by_model.items():
                assert fit.assess is not None
                shared[name] = fit.assess
                how = dict[str, Any](settings=fit.settings, converged=fit.converged, facts=fit.facts)
                scored[name], finals[name] = (
                    [
                        replace(score_supplied(fit.assess, split), set=_set_of(self.dataset, split), **how)
                        for split in some
                    ]
                    for some in (splits, _in_each_set(self.dataset, final))
                )
            arms[horizon] = fit_arms(self.dataset.at(horizon), self.recipe, scored, finals, shared)
        return with_rising_risks(arms, self.dataset.supplied)

    def arms_by_split(self, splits: Sequence[Split]) -> Iterator[Arms]:
        """Every arm in one split at a time. They are fitted in batches, so that memory holds few splits' scores."""
        datasets = {horizon: self.dataset.at(horizon) for horizon in self.dataset.outcome.horizons}
        for start in range(0, len(splits), _BATCH):
            batch = splits[start : start + _BATCH]
            scored = score_models(self.dataset, self.recipe, batch, lambda fits, _: self.run(fits, ""))
            for position in range(len(batch)):
                arms = {}
                for horizon, dataset in datasets.items():
                    alone = {name: [folds[position]] for name, folds in scored[horizon].items()}
                    for name, (fold,) in alone.items():
                        self.resampled.setdefault((name, horizon), []).append(fold.facts)
                    arms[horizon] = fit_arms(dataset, self.recipe, alone, {}, dataset.supplied)
                yield with_rising_risks(arms, self.dataset.supplied)

    def describe(self, arms: list[FittedArm]) -> Iterator[ModelStep]:
        """How each learner's fits went, from the arms at one horizon."""
        for learner in self.recipe.learners:
            arm = next(arm for arm in arms if arm.arm == Arm(learner.name, NONE))
            assert arm.final is not None
            folds = arm.distinct_fits
            yield ModelStep(
                **facts_of(learner, self.dataset),
                chosen=plain([fold.scored.settings for fold in folds]),
                final=plain(arm.final.scored.settings),
                fits=len(folds),
                unconverged=sum(not fold.scored.converged for fold in folds),
                flat=sum(map(_is_flat, folds)),
            )
