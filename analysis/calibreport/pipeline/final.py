"""The calibrated estimator for future use. Its model is fitted only when it is asked for."""

from typing import Any

import numpy as np

from calibreport.calibrators.base import Identity
from calibreport.calibrators.catalogue import load
from calibreport.core.errors import StudyError, suggest
from calibreport.models.calibrated import CalibratedModel
from calibreport.pipeline.apply import choose
from calibreport.pipeline.fits import fit_pipeline
from calibreport.pipeline.scoring import refit
from calibreport.pipeline.steps import plain
from calibreport.results import NONE, Results
from calibreport.study.plan import Plan


def _labels(classes: list[str]) -> Any:
    """Classes that were numbers or truth values in the data are so again."""
    if sorted(name.lower() for name in classes) == ["false", "true"]:
        return np.array([name.lower() == "true" for name in classes])
    whole = all(name.removeprefix("-").isdecimal() and str(int(name)) == name for name in classes)
    return np.array([int(name) for name in classes] if whole else classes)


def final_estimator(plan: Plan, results: Results, model: str | None, calibrator: str | None) -> Any:
    name = model or results.models[0]
    if name not in results.models:
        raise StudyError("model", f"there is no model {name!r}", suggest(name, results.models))
    fitted = next((one for one in plan.models if one.name == name), None)
    if calibrator == NONE or (calibrator is None and not results.calibrators):
        logits = fitted.gives_logits if fitted else plan.dataset.supplied[name].scale == "logit"
        mapping: Any = Identity(scale="logit" if logits else "probability").restore({"caveat": ""})
    else:
        mapping = load(choose(results.final_calibrators, name, calibrator))
    mapping.classes_ = _labels(results.classes)
    if fitted is None:
        return mapping
    chosen = next(step.facts["final"] for step in results.steps if step.kind == "model" and step.facts["name"] == name)
    settings = next(point for point in fitted.candidates(len(plan.dataset)) if plain(point) == chosen)
    pipeline = fit_pipeline(plan.dataset, refit(plan, fitted, plan.final, settings))
    return CalibratedModel(pipeline, mapping, mapping.classes_, plan.study.threshold)
