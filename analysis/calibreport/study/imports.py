"""A user's own estimator, by import path or as an object."""

import importlib.metadata
import importlib.util
import os
import pkgutil
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

from calibreport.core.bundle import PACKAGE
from calibreport.core.errors import StudyError
from calibreport.core.files import fingerprint

_DEEPEST = 4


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
    """The top-level package or module that an estimator, or its import path, comes from."""
    path = estimator if isinstance(estimator, str) else getattr(estimator, "__module__", "")
    return path.replace(":", ".").partition(".")[0]


def _library_folders() -> set[Path]:
    """The folders whose code is not the user's: Python's own, ours, and those that packages were installed into.

    An editable install leaves its source outside these. The metadata that a build may leave beside that source has no
    WHEEL file.
    """
    wheels = (package for package in importlib.metadata.distributions() if package.read_text("WHEEL"))
    return {Path(sysconfig.get_path("stdlib")), PACKAGE, *(Path(str(wheel.locate_file(""))) for wheel in wheels)}


def _is_under(path: Path, folders: set[Path]) -> bool:
    return not folders.isdisjoint((path, *path.parents))


def _sources_under(root: Path) -> Iterator[Path]:
    """The Python files below `root`, any of which a module may import late, while it fits.

    Hidden folders and environments are passed over.
    """
    for folder, below, names in os.walk(root):
        shallow = len(Path(folder).relative_to(root).parts) < _DEEPEST and "pyvenv.cfg" not in names
        below[:] = sorted(name for name in below if shallow and name.isidentifier())
        yield from (Path(folder, name) for name in sorted(names) if name.endswith(".py"))


def own_modules() -> list[ModuleType]:
    """The imported modules that are neither installed nor ours."""
    libraries = _library_folders()
    modules = []
    for module in list(sys.modules.values()):
        file = getattr(module, "__dict__", {}).get("__file__")  # Asking a lazy module for an attribute would load it.
        if isinstance(file, str) and Path(file).is_file() and not _is_under(Path(file), libraries):
            modules.append(module)
    return modules


def origin_of(estimator: Any, folder: Path) -> tuple[dict[str, str], str]:
    """The version of the estimator's library, and a digest of its source if that is the user's own."""
    package = _package(estimator)
    if package in ("sklearn", PACKAGE.name, *sys.stdlib_module_names):  # Their versions are always recorded.
        return {}, ""
    try:
        with _searching(folder):
            spec = importlib.util.find_spec(package)
    except (ImportError, ValueError):
        return {}, ""
    if spec is None:
        return {}, ""
    # A namespace package has no origin, and may span several folders.
    roots = [Path(spec.origin).parent] if spec.origin else list(map(Path, spec.submodule_search_locations or []))
    # The user's module may lie among installed packages, as after `pip install --target .`. No distribution claims it.
    among_libraries = any(_is_under(root, _library_folders()) for root in roots[:1])
    if among_libraries and (names := importlib.metadata.packages_distributions().get(package)):
        return {names[0]: importlib.metadata.version(names[0])}, ""
    return {}, fingerprint(*(file for root in roots for file in _sources_under(root)))


def _import(path: str, folder: Path, key: str) -> Any:
    """What an import path names. The user's modules are pickled whole, since workers cannot import them."""
    import cloudpickle

    before = set(sys.modules)
    try:
        with _searching(folder):
            imported = pkgutil.resolve_name(path)
    except Exception as error:
        hint = "Install its package, or put its module beside the study file."
        raise StudyError(key, f"{path!r} cannot be imported ({error})", hint) from None
    for module in own_modules():
        if module.__name__ not in before or module.__name__.partition(".")[0] == _package(path):
            cloudpickle.register_pickle_by_value(module)
    return imported


def make_estimator(estimator: Any, params: dict[str, Any], folder: Path, key: str) -> Any:
    """An unfitted copy with `params` set. Importing runs the module's code."""
    from sklearn.base import clone

    if isinstance(estimator, str):
        estimator = _import(estimator, folder, key)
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
