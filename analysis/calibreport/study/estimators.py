"""From a study's `models` to learners whose settings have been checked."""

import inspect
import math
import pkgutil
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from sklearn.base import clone

from calibreport.core.dataset import TERM, Dataset
from calibreport.core.errors import StudyError, suggest
from calibreport.core.text import match_level, tidy
from calibreport.data.roles import own_predictors, study_predictors
from calibreport.data.table import Table
from calibreport.models.catalogue import KINDS, REFIT, Kind
from calibreport.models.learner import Learner
from calibreport.models.margins import is_svm
from calibreport.study.imports import make_estimator
from calibreport.study.keys.arms import ModelKeys
from calibreport.study.modelling import with_modelling
from calibreport.study.schema import Study
from calibreport.study.sources import roles_of

MAX_CANDIDATES = 10_000


def _check_settings(prototype: Any, settings: dict[str, list[Any]], key: str) -> None:
    known, signature = prototype.get_params(), inspect.signature(type(prototype)).parameters
    for name, values in settings.items():
        if name == "probability" and type(prototype).__name__ == "SVC":
            raise StudyError(f"{key}.{name}", "this belongs beside `kind`", "Write `probability: platt` there.")
        # LightGBM and XGBoost take settings that they do not list.
        if name not in known and not any(p.kind == p.VAR_KEYWORD for p in signature.values()):
            raise StudyError(f"{key}.{name}", f"{type(prototype).__name__} has no such setting", suggest(name, known))
        for value in values:
            trial = clone(prototype).set_params(**{name: value})
            try:
                if hasattr(trial, "_parameter_constraints"):
                    trial._validate_params()
            except (ValueError, TypeError) as error:
                raise StudyError(f"{key}.{name}", str(error)) from None


def _own_model(keys: ModelKeys, folder: Path, key: str) -> tuple[Any, Kind]:
    """A user's own estimator. Its settings are those that differ from its class's defaults."""
    prototype = make_estimator(keys.estimator, keys.params, folder, f"{key}.estimator")
    signature = inspect.signature(type(prototype)).parameters
    own = prototype.get_params(deep=False).items()
    params = {k: v for k, v in own if v is not None and (k not in signature or repr(v) != repr(signature[k].default))}
    margin = not hasattr(prototype, "predict_proba")
    return prototype, Kind("own", "", "", "", {}, params, margin=margin, svm=is_svm(prototype))


def build_learner(keys: ModelKeys, folder: Path, key: str) -> Learner:
    if keys.kind is None:
        prototype, kind = _own_model(keys, folder, key)
    else:
        kind = KINDS[keys.kind]
        prototype = pkgutil.resolve_name(kind.estimator)()
    if keys.probability == "platt" and not kind.svm:
        raise StudyError(f"{key}.probability", "only an SVM takes this key", "Use the `platt` calibrator.")
    default = {name: values for name, values in kind.grid.items() if name not in keys.params}
    grid = default if keys.tune is None else keys.tune
    if both := [name for name in grid if name in keys.params]:
        raise StudyError(f"{key}.tune.{both[0]}", "this setting is also fixed in `params`", "Keep one of the two.")
    _check_settings(prototype, {name: [value] for name, value in keys.params.items()}, f"{key}.params")
    _check_settings(prototype, grid, f"{key}.tune")
    if (size := math.prod(map(len, grid.values()))) > MAX_CANDIDATES:
        raise StudyError(f"{key}.tune", f"{size:,} combinations", f"Use at most {MAX_CANDIDATES:,}.")
    params = kind.params | keys.params | {name: values[0] for name, values in grid.items() if len(values) == 1}
    grid = {name: values for name, values in grid.items() if len(values) > 1}
    params = {name: value for name, value in params.items() if name not in grid}
    prototype.set_params(**params)
    return Learner(keys.arm, kind, prototype, params, grid, keys.probability == "platt")


def with_class_codes(model: Learner, classes: Sequence[str]) -> Learner:
    """Class weights are written with the outcome's labels, but the estimator sees the classes' numbers."""

    def recoded(weights: Any) -> Any:
        if not isinstance(weights, dict):
            return weights
        codes = {label: match_level(tidy(label), classes, {}) for label in weights}
        if unknown := [label for label, code in codes.items() if code is None]:
            raise StudyError("class_weight", f"{unknown[0]!r} is not a class", suggest(unknown[0], classes))
        return dict.fromkeys(range(len(classes)), 1) | {codes[label]: weight for label, weight in weights.items()}

    settings = model.prototype.get_params()
    weighted = [name for name in settings if name.rpartition("__")[2] == "class_weight"]
    prototype = clone(model.prototype).set_params(**{name: recoded(settings[name]) for name in weighted})
    grid = {name: list(map(recoded, values)) if name in weighted else values for name, values in model.grid.items()}
    return replace(model, prototype=prototype, grid=grid)


def fit_to_data(study: Study, built: dict[str, Learner], table: Table, dataset: Dataset) -> Iterator[Learner]:
    """Each learner with the columns and classes of these data, and a regression for each equation that is refitted."""
    roles, prevalence = roles_of(study), study.prevalence
    for keys in study.listed:
        if keys.refit:
            prototype = pkgutil.resolve_name(REFIT.estimator)(C=math.inf, solver="newton-cholesky", tol=1e-10)
            terms = tuple(f"{TERM}{text}" for text in keys.terms or {})
            yield Learner(keys.refitted, REFIT, prototype, {}, {}, predictors=terms, prevalence=prevalence)
        elif not keys.published:
            own = keys.predictors is not None
            names = (
                own_predictors(table, roles, keys.predictors, "models")
                if keys.predictors
                else study_predictors(table, roles)
            )
            if not (varying := tuple(name for name in names if name in dataset.features)):
                raise StudyError("models", f"no predictor of {keys.arm!r} varies", "Check its `predictors`.")
            learner = with_class_codes(built[keys.arm], dataset.outcome.classes)
            learner = replace(learner, predictors=varying, own_predictors=own, prevalence=prevalence)
            yield with_modelling(study, keys, learner, table, dataset)
