"""Calibrators by kind, and their passage to and from JSON."""

import importlib
import pkgutil
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from calibreport import calibrators
from calibreport.calibrators.base import Calibrator
from calibreport.results import SavedCalibrator


def _declared() -> Iterator[type[Calibrator]]:
    """The calibrators that have a `kind`, in every module of this package."""
    for module in pkgutil.iter_modules(calibrators.__path__, f"{calibrators.__name__}."):
        for value in list(vars(importlib.import_module(module.name)).values()):
            if isinstance(value, type) and issubclass(value, Calibrator) and "kind" in vars(value):
                yield value


KINDS: dict[str, type[Calibrator]] = dict(sorted({method.kind: method for method in _declared()}.items()))


def save(fitted: Calibrator, classes: Sequence[str], **origin: Any) -> SavedCalibrator:
    settings = fitted.get_params()
    return SavedCalibrator(kind=fitted.kind, settings=settings, state=fitted.state(), classes=list(classes), **origin)


def load(saved: SavedCalibrator) -> Calibrator:
    calibrator = KINDS[saved.kind](**saved.settings).restore(saved.state)
    calibrator.classes_ = np.arange(len(saved.classes))
    return calibrator
