"""The final models for future use. One that has no stored equation is fitted only when it is asked for."""

import warnings
from collections.abc import Callable, Sequence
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
from calibreport.fitting.develop import facts_of
from calibreport.fitting.fits import fit_models
from calibreport.fitting.scoring import refit, source_of
from calibreport.models.estimators.base import plain
from calibreport.models.fitted import FittedModels
from calibreport.models.learner import Learner
from calibreport.prediction.estimator import FinalCalibrator, FinalModel
from calibreport.prediction.predictor import Predictor
from calibreport.prediction.scorers import RefittedScorer
from calibreport.results import NONE, Arm, Results
from calibreport.results.base import Step
from calibreport.results.data_steps import DataStep, PredictorsStep, SuppliedStep, WeightsStep
from calibreport.results.follow_up import FollowUpStep
from calibreport.results.modelling import ImputationStep
from calibreport.results.records import THRESHOLD
from calibreport.results.steps import DesignStep, MeasuresStep, ModelStep
from calibreport.results.stored_models import StoredModels
from calibreport.study.plan import Plan


def another_study() -> StudyError:
    return StudyError("--study", "its data or its model are not those of these results", "Compute the study again.")


_DECIDING: dict[type[Step], tuple[str, ...]] = {
    DataStep: ("n", "outcome", "cluster", "class_counts", "detection_limit", "complete_case", "prevalence"),
    DesignStep: ("name", "test", "column", "final_tested"),
    ImputationStep: ("imputations",),
    WeightsStep: ("column", "prevalence"),
    FollowUpStep: ("time", "codes", "horizons", "censoring_by", "risk_groups"),
}
"""The facts, besides a model's own, that decide its final fit. `report.small_cells` masks none of them."""


def _deciding_facts(steps: Sequence[Step]) -> list[Any]:
    facts: list[Any] = [
        [getattr(step, name) for name in names]
        for kind, names in _DECIDING.items()
        for step in steps
        if type(step) is kind
    ]
    columns = (column for step in steps if isinstance(step, PredictorsStep) for column in step.columns)
    return [*facts, *((column.name, column.levels) for column in columns)]


def _is_the_same_model(plan: Plan, learner: Learner, results: Results, step: ModelStep) -> bool:
    """Whether fitting `learner` as planned gives the model that `results`, at the last horizon, are about."""
    planned = ModelStep.model_construct(**facts_of(learner, plan.dataset))
    settings = ("method", "params", "grid", "internal_platt", "predictors", "select", "most", "splines", "interactions")
    if any(getattr(planned, name) != getattr(step, name) for name in settings):
        return False
    at_last_horizon = [step for step in plan.steps if step.holds_at(plan.dataset.outcome.horizon)]
    return _deciding_facts(at_last_horizon) == _deciding_facts(results.steps)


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
        if not learner or not _is_the_same_model(plan, learner, self.results.at(None), step):
            raise another_study()
        settings = next(
            point for point in learner.estimator.candidates(len(plan.dataset)) if plain(point) == step.final
        )
        split = source_of(plan.design.final(plan.dataset, plan.splits), plan.splits[0])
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
        if fitted is None or self.results.steps_of(ImputationStep):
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


def _threshold(stored: StoredModels, results: Results, arm: Arm, set_name: str) -> float:
    """The threshold that was chosen for the arm's final fit, or else the study's."""
    final = (record for record in results.parameters if (record.arm, record.fold) == (arm, FINAL))
    chosen = {record.set: record.value for record in final if record.parameter == THRESHOLD}
    if chosen and set_name not in chosen:
        raise stored.which_set("threshold")
    return chosen.get(set_name) or results.steps_of(MeasuresStep)[-1].threshold


def final_estimator(
    results: Results, make_plan: Callable[[], Plan], model: str | None, calibrator: str | None, set_name: str | None
) -> Any:
    stored, refitter = StoredModels.of(results), Refitter(results, make_plan)
    arm, set_name = stored.choose(model, calibrator, set_name)
    if arm.calibrator == NONE and arm.model in stored.without_risks:
        found = f"{arm.model!r} gives a margin or a score, and no risk"
        if calibrator is None:
            raise StudyError(
                "calibrators", found, "Name a calibrator such as platt, or give an SVM `probability: platt`."
            )
        warn([f"{found}. This is the arm that the report evaluates as uncalibrated; do not use it for patients."])
    predictor = Predictor.of(stored, arm, set_name, refitter)
    if predictor.calibrators:
        mapping: Any = predictor.calibrators[0]
    else:
        logits = any(
            step.name == arm.model and step.scale in ("logit", "score") for step in results.steps_of(SuppliedStep)
        )
        mapping = Identity(scale="logit" if logits else "probability").restore({"caveat": ""})
    mapping.classes_ = _labels(results.classes)
    threshold = _threshold(stored, results, arm, set_name)
    if predictor.supplied:
        return FinalCalibrator(predictor, None, mapping, mapping.classes_, threshold)
    return FinalModel(predictor, refitter.pipeline(arm.model), mapping, mapping.classes_, threshold)
