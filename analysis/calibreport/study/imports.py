"""A user's own estimator, by import path or as an object."""

import importlib.metadata
import importlib.util
import pkgutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from calibreport.core.errors import StudyError
from calibreport.core.files import fingerprint


@contextmanager
def _searching(folder: Path) -> Iterator[None]:
    """Installed packages come first, so that a file in the study's folder cannot stand in for one."""
    sys.path.append(str(folder.resolve()))
    importlib.invalidate_caches()
    try:
        yield
    finally:
        sys.path.remove(str(folder.resolve()))


def _package(estimator: Any) -> str:
    path = estimator if isinstance(estimator, str) else getattr(estimator, "__module__", "")
    return path.replace(":", ".").partition(".")[0]


def origin_of(estimator: Any, folder: Path) -> tuple[dict[str, str], str]:
    """The version of the estimator's library, and a digest of its source if that is the user's own."""
    package = _package(estimator)
    try:
        with _searching(folder):
            found = importlib.util.find_spec(package)
    except (ImportError, ValueError):
        return {}, ""
    source = Path(found.origin) if found and found.origin else None
    if source and not {"site-packages", "dist-packages"} & set(source.parts):
        files = source.parent.rglob("*.py") if source.name == "__init__.py" else source.parent.glob("*.py")
        return {}, fingerprint(*sorted(files))
    names = [] if package == "sklearn" else importlib.metadata.packages_distributions().get(package, [])
    return {name: importlib.metadata.version(name) for name in names[:1]}, ""


def make_estimator(estimator: Any, params: dict[str, Any], folder: Path, key: str) -> Any:
    """An unfitted copy with `params` set. Importing runs the module's code."""
    import cloudpickle
    from sklearn.base import clone

    if isinstance(estimator, str):
        try:
            with _searching(folder):
                found = pkgutil.resolve_name(estimator)
        except Exception as error:
            hint = "Install its package, or put its module beside the study file."
            raise StudyError(key, f"{estimator!r} cannot be imported ({error})", hint) from None
        if (module := sys.modules.get(_package(estimator))) and origin_of(estimator, folder)[1]:
            cloudpickle.register_pickle_by_value(module)  # Workers do not have the study's folder on their path.
        estimator = found
    name = getattr(estimator, "__name__", type(estimator).__name__)
    # Only a class that can fit is ever called.
    if not all(hasattr(estimator, method) for method in ("fit", "get_params")):
        raise StudyError(key, f"{name} is not a scikit-learn classifier", "It needs `fit` and `get_params`.")
    try:
        made = estimator(**params) if isinstance(estimator, type) else clone(estimator).set_params(**params)
    except (TypeError, ValueError) as error:
        raise StudyError(key, f"{name} could not be set up ({error})", "Check `params`.") from None
    if not hasattr(made, "predict_proba") and not hasattr(made, "decision_function"):
        raise StudyError(key, f"{name} gives no scores", "It needs `predict_proba` or `decision_function`.")
    return made
