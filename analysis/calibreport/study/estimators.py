"""From a study's `models` to estimators whose settings have been checked."""

import pkgutil
from typing import Any

from sklearn.base import clone

from calibreport.core.errors import StudyError, suggest
from calibreport.models.catalogue import KINDS
from calibreport.models.model import Model
from calibreport.study.schema import ModelKeys

MAX_CANDIDATES = 10_000


def _check_settings(prototype: Any, settings: dict[str, list[Any]], key: str) -> None:
    known = prototype.get_params()
    for name, values in settings.items():
        if name == "probability" and type(prototype).__name__ == "SVC":
            raise StudyError(f"{key}.{name}", "this belongs beside `kind`", "Write `probability: platt` there.")
        if name not in known:
            raise StudyError(f"{key}.{name}", f"{type(prototype).__name__} has no such setting", suggest(name, known))
        for value in values:
            trial = clone(prototype).set_params(**{name: value})
            try:
                if hasattr(trial, "_parameter_constraints"):
                    trial._validate_params()
            except (ValueError, TypeError) as error:
                raise StudyError(f"{key}.{name}", str(error)) from None


def build_model(keys: ModelKeys, key: str) -> Model:
    kind = KINDS[keys.kind]
    prototype = pkgutil.resolve_name(kind.estimator)()
    if keys.probability == "platt" and keys.kind not in ("svm_rbf", "svm_linear"):
        raise StudyError(f"{key}.probability", "only an SVM takes this key", "Use the `platt` calibrator.")
    default = {name: values for name, values in kind.grid.items() if name not in keys.params}
    grid = default if keys.tune is None else keys.tune
    if both := [name for name in grid if name in keys.params]:
        raise StudyError(f"{key}.tune.{both[0]}", "this setting is also fixed in `params`", "Keep one of the two.")
    _check_settings(prototype, {name: [value] for name, value in keys.params.items()}, f"{key}.params")
    _check_settings(prototype, grid, f"{key}.tune")
    size = 1
    for values in grid.values():
        size *= len(values)
    if size > MAX_CANDIDATES:
        raise StudyError(f"{key}.tune", f"{size:,} combinations", f"Use at most {MAX_CANDIDATES:,}.")
    params = kind.params | keys.params | {name: values[0] for name, values in grid.items() if len(values) == 1}
    grid = {name: values for name, values in grid.items() if len(values) > 1}
    params = {name: value for name, value in params.items() if name not in grid}
    prototype.set_params(**params)
    return Model(keys.arm, keys.kind, prototype, params, grid, kind.margin, keys.probability == "platt")
