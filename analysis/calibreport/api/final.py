"""The final models for future use. One that has no stored equation is fitted only when it is asked for."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from calibreport.calibrators.base import Identity
from calibreport.core.dataset import FINAL
from calibreport.core.errors import StudyError, warn
from calibreport.fitting.fits import fit_models
from calibreport.fitting.scoring import refit, source_of
from calibreport.models.calibrated import CalibratedModel
from calibreport.models.learner import plain
from calibreport.prediction.estimator import FinalCalibrator, FinalModel
from calibreport.prediction.predictor import Predictor
from calibreport.prediction.scorers import RefittedScorer
from calibreport.results import NONE, Arm, Results
from calibreport.results.data_steps import SuppliedStep
from calibreport.results.records import THRESHOLD
from calibreport.results.steps import MeasuresStep, ModelStep
from calibreport.results.stored_models import StoredModels
from calibreport.study.plan import Plan


def another_study() -> StudyError:
    return StudyError("--study", "its data or its model are not those of these results", "Compute the study again.")


@dataclass
class Refitter:
    """Fits a study's final models again, with the settings and seeds that its results record."""

    results: Results
    make_plan: Callable[[], Plan]
    pipeline: Any = None
    """That of the last fit."""

    @cached_property
    def plan(self) -> Plan:
        return self.make_plan()

    def __call__(self, model: str, horizon: float | None) -> RefittedScorer:
        plan = next((one for one in self.plan.earlier if one.horizon == horizon), self.plan)
        results = self.results.at(horizon)
        step = next(step for step in results.steps_of(ModelStep) if step.name == model)
        learner = next((one for one in plan.recipe.learners if one.name == model), None)
        if not learner or not learner.made(step):
            raise another_study()
        settings = next(point for point in learner.candidates(len(plan.dataset)) if plain(point) == step.final)
        split = source_of(plan.design.final(plan.dataset), plan.splits[0])
        with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
            fit = fit_models(plan.dataset, refit(plan.recipe.seed, learner, split, settings))
        fit = replace(fit, for_new_rows=True)
        fitted = fit.models[0]
        if stored := next((one for one in results.equations if one.model == model), None):
            # What is stored is the model. Only the imputers are taken from the new fit.
            fit = replace(fit, models=[replace(fitted, members=[], equation=stored, regression=None)])
        self.pipeline = fit.pipeline() or fit
        shift = next((member.shift for member in fitted.members), 0)
        uncalibrated = CalibratedModel(self.pipeline, Identity(scale=learner.scale), np.empty(0), shift=shift)
        columns = [column for column in plan.intake.predictors if column.name in fitted.kept]
        candidates = [name for name in fit.columns.levels if name not in fitted.kept]
        return RefittedScorer(columns, candidates, uncalibrated.scores)


def _labels(classes: list[str]) -> Any:
    """Classes that were numbers or truth values in the data are so again."""
    if sorted(name.lower() for name in classes) == ["false", "true"]:
        return np.array([name.lower() == "true" for name in classes])
    whole = all(name.removeprefix("-").isdecimal() and str(int(name)) == name for name in classes)
    return np.array([int(name) for name in classes] if whole else classes)


def _threshold(results: Results, arm: Arm) -> float:
    chosen = (one.value for one in results.parameters if (one.arm, one.fold, one.parameter) == (arm, FINAL, THRESHOLD))
    return next(filter(None, chosen), results.steps_of(MeasuresStep)[0].threshold)


def final_estimator(results: Results, make_plan: Callable[[], Plan], model: str | None, calibrator: str | None) -> Any:
    stored, refitter = StoredModels.of(results), Refitter(results, make_plan)
    arm = stored.arm(model, calibrator)
    if arm.calibrator == NONE and arm.model in stored.without_risks:
        found = f"{arm.model!r} gives a margin or a score, and no risk"
        if calibrator is None:
            raise StudyError(
                "calibrators", found, "Name a calibrator such as platt, or give an SVM `probability: platt`."
            )
        warn([f"{found}. This is the arm that the report evaluates as uncalibrated; do not use it for patients."])
    predictor = Predictor.of(stored, arm, refitter)
    if predictor.calibrators:
        mapping: Any = predictor.calibrators[0]
    else:
        logits = any(
            step.name == arm.model and step.scale in ("logit", "score") for step in results.steps_of(SuppliedStep)
        )
        mapping = Identity(scale="logit" if logits else "probability").restore({"caveat": ""})
    mapping.classes_ = _labels(results.classes)
    if predictor.supplied:
        return FinalCalibrator(predictor, None, mapping, mapping.classes_, _threshold(results, arm))
    return FinalModel(predictor, refitter.pipeline, mapping, mapping.classes_, _threshold(results, arm))
