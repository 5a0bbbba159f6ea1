"""The second step of a learner: what chooses among the predictors. A module here is all that a new selector needs."""

import importlib
import pkgutil

from calibreport.models.selectors.base import Selector


def by_name() -> dict[str, type[Selector]]:
    """The selectors that `select` can name."""
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}")
    return {selector.name: selector for selector in Selector.__subclasses__()}
