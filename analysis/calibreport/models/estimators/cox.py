"""The model `cox`, which is fitted once for all horizons."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from calibreport.core.outcomes import Horizon, TimeToEvent
from calibreport.models.capabilities import Capabilities
from calibreport.models.estimators.base import Estimator
from calibreport.models.estimators.regression import RegressionModel
from calibreport.models.formula import Design
from calibreport.models.regression.cox import CoxRegression
from calibreport.models.regression.effects import Effects
from calibreport.models.training import Encoding, Training
from calibreport.results.equations import Equation
from calibreport.results.findings import Findings
from calibreport.results.steps import Settings


@dataclass(frozen=True)
class CoxModel(RegressionModel[CoxRegression]):
    horizon: float

    def at(self, horizon: Horizon) -> "CoxModel":
        assert horizon is not None
        return replace(self, horizon=horizon)

    @cached_property
    def equation(self) -> Equation:
        return self.regression.equation_at(self.horizon)

    @property
    def used_firth(self) -> bool:
        return any(fit.separated for fit in (self.regression, self.regression.competing) if fit)

    def describe(self, level: float, horizon: Horizon) -> Findings:
        """What it says of its predictors holds at every horizon, and is given with the last."""
        fit, competing = self.regression, self.regression.competing
        of_cox = {
            "proportional": fit.proportional if np.isfinite(fit.proportional) else None,
            "proportional_by_predictor": fit.proportional_by_predictor,
            "separated_competing": competing.separated if competing else [],
        }
        step = self._final_fit(horizon).model_copy(update=of_cox)
        described = Findings(steps=[step], equations=[self.equation.keyed(horizon)])
        if horizon != fit.follow_up.horizons[-1]:
            return described
        effects = Effects(fit, level)
        described.predictor_curves += effects.curves()
        causes = {"event": effects} | ({"competing": Effects(competing, level)} if competing else {})
        for cause, of_cause in causes.items():
            coefficients = of_cause.coefficients(self.straightened)
            described.coefficients += (record.model_copy(update={"cause": cause}) for record in coefficients)
            described.hazard_ratios += (record.model_copy(update={"cause": cause}) for record in of_cause.ratios())
        return described


@dataclass(frozen=True)
class Cox(Estimator):
    @property
    def takes(self) -> Capabilities:
        return Capabilities(self.kind.outcomes, sampling_weights=False)

    def fit(self, encoding: Encoding, training: Training, settings: Settings) -> CoxModel:
        assert isinstance(encoding, Design)
        assert isinstance(training.outcome, TimeToEvent)
        follow_up = training.outcome.follow_up.last
        regression = CoxRegression(
            encoding.inputs,
            encoding.terms,
            encoding.matrices,
            training.clusters,
            encoding.observed(),
            follow_up=follow_up,
        )
        return CoxModel(encoding.predictors.levels, regression, encoding.straightened, follow_up.horizon)
