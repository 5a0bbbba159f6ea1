"""Calibrators by kind, and their passage to and from JSON."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from calibreport import calibrators
from calibreport.calibrators.base import Calibrator, Identity
from calibreport.results import SavedCalibrator

_ALL = [Identity, *(getattr(calibrators, name) for name in calibrators.__all__)]
KINDS: dict[str, type[Calibrator]] = {calibrator.kind: calibrator for calibrator in _ALL}


def save(fitted: Calibrator, classes: Sequence[str], **origin: Any) -> SavedCalibrator:
    settings = fitted.get_params()
    return SavedCalibrator(kind=fitted.kind, settings=settings, state=fitted.state(), classes=list(classes), **origin)


def load(saved: SavedCalibrator) -> Calibrator:
    calibrator = KINDS[saved.kind](**saved.settings).restore(saved.state)
    calibrator.classes_ = np.arange(len(saved.classes))
    return calibrator
