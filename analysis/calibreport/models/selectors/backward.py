"""Backward elimination of a regression's terms."""

from typing import Any

from calibreport.models.capabilities import Capabilities
from calibreport.models.estimators.regression import RegressionModel
from calibreport.models.fitted import Fitted
from calibreport.models.selectors.base import Selector


class Backward(Selector):
    name = "backward"
    takes = Capabilities(("binary",))
    needs_formula = True

    def prune(self, fitted: Fitted) -> Fitted:
        assert isinstance(fitted, RegressionModel)
        return fitted.after_backward_elimination()

    def facts(self, has_likelihood: bool) -> dict[str, Any]:
        return {"select": "aic" if has_likelihood else "wald"}

    def summary(self) -> str:
        return "backward elimination"
