"""The model `regression`: an unpenalised logistic regression on the terms of a formula."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, Self, TypeVar

from calibreport.core.outcomes import Horizon
from calibreport.models.capabilities import Capabilities
from calibreport.models.estimators.base import Estimator
from calibreport.models.fitted import LinearModel
from calibreport.models.formula import Design
from calibreport.models.regression.base import Regression
from calibreport.models.regression.effects import Effects
from calibreport.models.regression.logistic import LogisticRegression
from calibreport.models.training import Encoding, Training
from calibreport.results.equations import Equation
from calibreport.results.findings import Findings
from calibreport.results.modelling import FinalFitStep, Intervals
from calibreport.results.steps import Settings

_R = TypeVar("_R", bound=Regression)


def _method_of(fit: Regression) -> Intervals:
    if fit.clusters is not None:
        return "jackknife"
    if fit.weighted:
        return "sandwich"
    return "profile" if fit.separated and fit.has_likelihood else "wald"


@dataclass(frozen=True)
class RegressionModel(LinearModel, Generic[_R]):
    """A regression of either kind, as a model."""

    regression: _R
    straightened: list[str]
    """The predictors that had too few distinct knots for their spline."""

    @property
    def used_firth(self) -> bool:
        return bool(self.regression.separated)

    def after_backward_elimination(self) -> Self:
        return replace(self, regression=self.regression.backward())

    def _final_fit(self, horizon: Horizon) -> FinalFitStep:
        fit = self.regression
        return FinalFitStep(
            separated=fit.separated,
            straightened=self.straightened,
            knots_as_rms=True,
            dropped=[":".join(group) for group in fit.dropped],
            intervals=_method_of(fit),
            penalised=fit.separated,
            untested=fit.untested,
            pooled=len(fit.designs) > 1,
            aic=fit.aic if fit.has_likelihood else None,
            horizon=horizon,
        )

    @abstractmethod
    def describe(self, level: float, horizon: Horizon) -> Findings: ...


@dataclass(frozen=True)
class LogisticModel(RegressionModel[LogisticRegression]):
    @property
    def equation(self) -> Equation:
        return self.regression.equation

    def describe(self, level: float, horizon: Horizon) -> Findings:
        effects, described = Effects(self.regression, level), Findings()
        records = Findings(
            steps=[self._final_fit(horizon)],
            equations=[self.equation],
            coefficients=list(effects.coefficients(self.straightened)),
            odds_ratios=list(effects.ratios()),
            predictor_curves=list(effects.curves()),
        )
        described.extend(records, horizon=horizon)
        return described


@dataclass(frozen=True)
class Logistic(Estimator):
    @property
    def takes(self) -> Capabilities:
        return Capabilities(self.kind.outcomes, censoring_weights=True)

    def fit(self, encoding: Encoding, training: Training, settings: Settings) -> LogisticModel:
        assert isinstance(encoding, Design)
        known, weights = training.known, training.weights
        regression = LogisticRegression(
            encoding.inputs,
            encoding.terms,
            [matrix[known] for matrix in encoding.matrices],
            None if training.clusters is None else training.clusters[known],
            encoding.observed(known),
            outcome=training.outcome.codes[known],
            weights=None if weights is None else weights[known],
            shift=training.shift,
        )
        return LogisticModel(encoding.predictors.levels, regression, encoding.straightened)

    def facts(self, classes: Sequence[str]) -> dict[str, Any]:
        return super().facts(classes) | {"estimator": "GLM"}
