"""The final models themselves: their equations, their effects, and which predictors selection kept."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from calibreport.core.dataset import Dataset
from calibreport.core.outcomes import Horizon
from calibreport.fitting.arms import FittedArm
from calibreport.fitting.develop import Developer
from calibreport.fitting.fits import Facts, Fit
from calibreport.fitting.horizons import Arms
from calibreport.fitting.scoring import refit, source_of
from calibreport.models.fitted import FittedModels
from calibreport.models.learner import Learner
from calibreport.models.regression.selected import after_selection
from calibreport.models.selectors.base import Selector
from calibreport.results.findings import Findings
from calibreport.results.modelling import Selection

_FEWEST_EACH = 2
"""With fewer of the rarer outcome for each candidate predictor, a model with all of them says nothing."""


@dataclass(frozen=True)
class _Describe:
    """Examines a fit: what the model says of itself, with intervals at `level`."""

    level: float

    def __call__(self, dataset: Dataset, fit: Fit, fitted: FittedModels) -> Facts:
        horizon = dataset.outcome.horizon
        return {"described": fitted.candidates[0].at(horizon).describe(self.level, horizon).model_dump(by_alias=True)}


def _arm_of(learner: Learner, arms: list[FittedArm]) -> FittedArm:
    return next(arm for arm in arms if arm.arm.model == learner.name)


def _final_fit(developer: Developer, learner: Learner, arm: FittedArm, level: float) -> Fit:
    assert arm.final
    split = source_of(arm.final.scored.split, arm.folds[0].scored.split)
    fit = refit(developer.recipe.seed, learner, split, arm.final.scored.settings)
    return replace(fit, score=fit.train[:1], examine=_Describe(level))


def _selection(learner: Learner, evaluated: Sequence[Facts], final: Facts, horizon: Horizon) -> Iterator[Selection]:
    counts = Counter(name for facts in evaluated for name in facts["kept"])
    for name in learner.predictors:
        yield Selection(
            model=learner.name,
            predictor=name,
            selected=counts[name],
            fits=len(evaluated),
            final=name in final["kept"],
            horizon=horizon,
        )


def _selects_terms(learner: Learner) -> bool:
    """Whether it is a regression, which has intervals, and selects."""
    return learner.estimator.kind.formula and learner.selects


def _with_all_candidates(developer: Developer, fits: list[Fit]) -> dict[str, Findings]:
    """What each regression that selects says without selecting, where its rows can bear that."""
    outcome = developer.dataset.outcome
    full = [
        replace(fit, learner=replace(fit.learner, selector=Selector()))
        for fit in fits
        if _selects_terms(fit.learner)
        and np.bincount(outcome.codes[fit.train]).min() >= _FEWEST_EACH * len(fit.learner.predictors)
    ]
    outputs = developer.run(full, "Models with all candidates") if full else []
    return {
        fit.learner.name: Findings.model_validate(by_horizon[outcome.horizon].facts["described"])
        for fit, (by_horizon,) in zip(full, outputs, strict=True)
    }


def describe_final_models(developer: Developer, arms: Arms, level: float) -> Findings:
    """Fits the final models that have something to say: those that are linear, or that select."""
    found, outcome = Findings(), developer.dataset.outcome
    learners = [learner for learner in developer.recipe.learners if learner.estimator.linear or learner.selects]
    if outcome.kind == "multiclass":
        learners = [learner for learner in learners if learner.estimator.linear and not learner.estimator.kind.svm]
    fits = [_final_fit(developer, learner, _arm_of(learner, arms[outcome.horizon]), level) for learner in learners]
    full = _with_all_candidates(developer, fits)
    for learner, (outputs,) in zip(learners, developer.run(fits, "Final models"), strict=True):
        for horizon, output in outputs.items():
            in_folds = [fold.scored.facts for fold in _arm_of(learner, arms[horizon]).distinct_fits]
            evaluated = developer.resampled.get((learner.name, horizon)) or in_folds
            described = Findings.model_validate(output.facts["described"])
            if _selects_terms(learner):
                described = after_selection(described, full.get(learner.name))
            about_the_fit = {"name": learner.name, "separated_fits": sum(facts["firth"] for facts in evaluated)}
            found.steps += (step.model_copy(update=about_the_fit) for step in described.steps)
            described.steps = []
            found.extend(described, model=learner.name)
            if learner.selects and outcome.kind != "multiclass":
                found.selection += _selection(learner, evaluated, output.facts, horizon)
    return found
