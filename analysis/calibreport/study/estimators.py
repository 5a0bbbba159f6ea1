"""From an entry of `models` to an estimator whose settings have been checked."""

import inspect
import math
import pkgutil
from dataclasses import replace
from pathlib import Path
from typing import Any

from sklearn.base import clone

from calibreport.core.errors import StudyError, suggest
from calibreport.models.catalogue import KINDS, REFIT, Kind
from calibreport.models.estimators.base import Estimator
from calibreport.models.estimators.classifier import Classifier
from calibreport.models.margins import is_svm
from calibreport.results.steps import Settings
from calibreport.study.imports import make_estimator
from calibreport.study.keys.arms import ModelKeys

MAX_CANDIDATES = 10_000


def _check_settings(prototype: Any, settings: dict[str, list[Any]], key: str) -> None:
    known = prototype.get_params()
    # LightGBM and XGBoost take settings that they do not list.
    takes_any = any(given.kind == given.VAR_KEYWORD for given in inspect.signature(type(prototype)).parameters.values())
    for name, values in settings.items():
        if name == "probability" and type(prototype).__name__ == "SVC":
            raise StudyError(f"{key}.{name}", "an SVM is Platt-scaled by default", "Remove it.")
        if name not in known and not takes_any:
            raise StudyError(f"{key}.{name}", f"{type(prototype).__name__} has no such setting", suggest(name, known))
        for value in values:
            trial = clone(prototype).set_params(**{name: value})
            try:
                if hasattr(trial, "_parameter_constraints"):
                    trial._validate_params()
            except (ValueError, TypeError) as error:
                raise StudyError(f"{key}.{name}", str(error)) from None


def _kind_of_own(prototype: Any) -> Kind:
    """The kind of a user's own classifier. Its settings are those that differ from its class's defaults."""
    defaults = inspect.signature(type(prototype)).parameters
    params = {
        name: value
        for name, value in prototype.get_params(deep=False).items()
        if value is not None and (name not in defaults or repr(value) != repr(defaults[name].default))
    }
    return Kind("own", "", "", "", {}, params, margin=not hasattr(prototype, "predict_proba"), svm=is_svm(prototype))


def _grid(kind: Kind, keys: ModelKeys, key: str) -> dict[str, list[Any]]:
    default = {name: values for name, values in kind.grid.items() if name not in keys.params}
    grid = default if keys.tune is None else keys.tune
    if both := [name for name in grid if name in keys.params]:
        raise StudyError(f"{key}.tune.{both[0]}", "this setting is also fixed in `params`", "Keep one of the two.")
    if (size := math.prod(map(len, grid.values()))) > MAX_CANDIDATES:
        raise StudyError(f"{key}.tune", f"{size:,} combinations", f"Use at most {MAX_CANDIDATES:,}.")
    return grid


def _fixed_and_tuned(params: Settings, grid: dict[str, list[Any]]) -> tuple[Settings, dict[str, list[Any]]]:
    """A setting with one value to choose from is a fixed one."""
    tuned = {name: values for name, values in grid.items() if len(values) > 1}
    fixed = params | {name: values[0] for name, values in grid.items()}
    return {name: value for name, value in fixed.items() if name not in tuned}, tuned


def _scales_inside(kind: Kind, keys: ModelKeys, key: str) -> bool:
    """Whether each fit turns a margin into a probability. One that gives probabilities is left as it is by default."""
    only_margin = kind.margin and (kind.svm or kind.name == "own")
    if "probability" not in keys.model_fields_set:
        return only_margin
    if keys.probability == "platt" and not (only_margin or kind.svm):
        found = "only an SVM, or an estimator without `predict_proba`, takes this key"
        raise StudyError(f"{key}.probability", found, "Use the `platt` calibrator.")
    return keys.probability == "platt"


def build_estimator(keys: ModelKeys, folder: Path, key: str) -> Estimator:
    """`folder` is the study's, where a user's own module may lie."""
    if keys.kind is None:
        prototype = make_estimator(keys.estimator, keys.params, folder, f"{key}.estimator")
        kind = _kind_of_own(prototype)
    else:
        kind = KINDS[keys.kind]
        maker = pkgutil.resolve_name(kind.estimator)
        prototype = None if issubclass(maker, Estimator) else maker()
    platt = _scales_inside(kind, keys, key)
    grid = _grid(kind, keys, key)
    params, tuned = _fixed_and_tuned(kind.params | keys.params, grid)
    if prototype is None:
        known = kind.params | kind.grid
        if unknown := [name for name in params | tuned if name not in known]:
            raise StudyError(key, f"{kind.name} has no setting {unknown[0]!r}", suggest(unknown[0], known))
        estimator: Estimator = maker(kind, params, tuned)
        return estimator
    _check_settings(prototype, {name: [value] for name, value in keys.params.items()}, f"{key}.params")
    _check_settings(prototype, grid, f"{key}.tune")
    return Classifier(kind, params, tuned, prototype=prototype.set_params(**params), internal_platt=platt)


def refitting_estimator(cox: bool) -> Estimator:
    """The unpenalised regression on a published equation's terms: Cox's, or else a logistic one."""
    if cox:
        kind = replace(KINDS["cox"], name=REFIT.name, title="", phrase="")
        estimator: Estimator = pkgutil.resolve_name(kind.estimator)(kind)
        return estimator
    prototype = pkgutil.resolve_name(REFIT.estimator)(C=math.inf, solver="newton-cholesky", tol=1e-10)
    return Classifier(REFIT, prototype=prototype)
