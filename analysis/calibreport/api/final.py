"""The final models for future use. One that has no stored equation is fitted only when it is asked for."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from calibreport.calibrators.base import Identity
from calibreport.core.dataset import FINAL
from calibreport.core.errors import StudyError, warn
from calibreport.core.outcomes import Horizon
from calibreport.core.scores import Scores
from calibreport.fitting.fits import fit_models
from calibreport.fitting.scoring import refit, source_of
from calibreport.models.estimators.base import plain
from calibreport.models.fitted import FittedModels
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
    fitted: dict[str, FittedModels] = field(default_factory=dict)
    """Each model's fit, which serves every horizon."""

    @cached_property
    def plan(self) -> Plan:
        return self.make_plan()

    def _fit(self, model: str) -> FittedModels:
        plan = self.plan
        step = next(step for step in self.results.steps_of(ModelStep) if step.name == model)
        learner = next((learner for learner in plan.recipe.learners if learner.name == model), None)
        if not learner or not learner.made(step):
            raise another_study()
        settings = next(
            point for point in learner.estimator.candidates(len(plan.dataset)) if plain(point) == step.final
        )
        split = source_of(plan.design.final(plan.dataset), plan.splits[0])
        with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
            fitted = fit_models(plan.dataset, refit(plan.recipe.seed, learner, split, settings))
        return replace(fitted, for_new_rows=True)

    def __call__(self, model: str, horizon: Horizon) -> RefittedScorer:
        if model not in self.fitted:
            self.fitted[model] = self._fit(model)
        fitted = self.fitted[model]
        kept = fitted.candidates[0].at(horizon).kept
        for equation in self.results.at(horizon).equations:
            if equation.model == model:  # What is stored is the model. Only the imputers come from the new fit.
                fitted = fitted.with_equation(equation)
        columns = [column for column in self.plan.intake.predictors if column.name in kept]
        dropped = [name for name in fitted.columns.levels if name not in kept]
        return RefittedScorer(columns, dropped, partial(_scores, fitted, horizon))

    def pipeline(self, model: str) -> Any:
        """The model as scikit-learn's own steps, if it was fitted again and is no more than those."""
        fitted = self.fitted.get(model)
        if fitted is None or fitted.learn_imputers:
            return None
        return fitted.candidates[0].at(self.results.horizon).pipeline()


def _scores(fitted: FittedModels, horizon: Horizon, features: pd.DataFrame) -> Scores:
    with warnings.catch_warnings(action="ignore"):  # Imputers are learned when they are first needed.
        return fitted.predict(features, horizon)


def _labels(classes: list[str]) -> Any:
    """Classes that were numbers or truth values in the data are so again."""
    if sorted(name.lower() for name in classes) == ["false", "true"]:
        return np.array([name.lower() == "true" for name in classes])
    whole = all(name.removeprefix("-").isdecimal() and str(int(name)) == name for name in classes)
    return np.array([int(name) for name in classes] if whole else classes)


def _threshold(results: Results, arm: Arm) -> float:
    """The threshold that was chosen for the arm's final fit, or else the study's."""
    final = (record for record in results.parameters if (record.arm, record.fold) == (arm, FINAL))
    chosen = (record.value for record in final if record.parameter == THRESHOLD)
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
    return FinalModel(predictor, refitter.pipeline(arm.model), mapping, mapping.classes_, _threshold(results, arm))
