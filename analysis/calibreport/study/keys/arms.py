"""The entries of `models`, `predictions` and `calibrators`."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WithJsonSchema,
    field_validator,
    model_validator,
)

from calibreport.models.catalogue import KINDS
from calibreport.results import NONE
from calibreport.results.data_steps import SuppliedScale
from calibreport.study.keys.values import (
    Count,
    Horizon,
    Name,
    Real,
    Section,
    Share,
    Text,
    Texts,
    as_list,
)


def _list_calibrators(schema: dict[str, Any]) -> None:
    from calibreport.calibrators.catalogue import KINDS as CALIBRATORS

    schema["enum"] = [kind for kind in CALIBRATORS if kind != NONE]


def _list_selectors(schema: dict[str, Any]) -> None:
    from calibreport.models.selectors import by_name

    schema["enum"] = sorted(name for name, selector in by_name().items() if not selector.needs_most)


if TYPE_CHECKING:
    ModelKind = str
else:
    ModelKind = Literal[(*KINDS, "equation", "points")]
CalibratorKind = Annotated[Text, WithJsonSchema({"type": "string"}), Field(json_schema_extra=_list_calibrators)]
"""Checked when the plan is made: the calibrators import scikit-learn, which a cached result does not need."""


class ForwardKeys(Section):
    forward: Annotated[Count, Field(ge=1, le=1000)]
    """The most predictors to keep."""


Knots = Annotated[Count, Field(ge=3, le=5)] | Annotated[list[Real], Field(min_length=3, max_length=7)]


class ModelKeys(Section):
    kind: ModelKind | None = None
    estimator: Annotated[Any, WithJsonSchema({"type": "string"})] = None
    """In place of `kind`: the import path of a scikit-learn-compatible classifier. Importing it runs its code."""
    name: Name | None = None
    params: dict[str, Any] = {}
    """Fixed settings of the estimator. One named here is not tuned."""
    tune: dict[str, Annotated[list[Any], BeforeValidator(as_list), Field(min_length=1)]] | None = None
    """The tuning grid, in place of the default one; {} for none."""
    probability: Literal["margin", "platt"] = "platt"
    """For an SVM, or an estimator that gives only a margin: Platt scaling inside each fit, or the margin as a logit."""
    predictors: Annotated[Texts, Field(min_length=1)] | None = None
    """Its own predictors, in place of the study's."""
    select: Annotated[str, Field(json_schema_extra=_list_selectors)] | ForwardKeys | None = None
    """Chooses among the predictors, inside each fit. `backward` is for a regression."""
    splines: dict[Text, Knots] = {}
    """For regression: a predictor's number of knots, or their positions."""
    interactions: list[tuple[Text, Text]] = []
    """For regression: pairs of predictors."""
    reference: dict[Text, Text] = {}
    """For regression: a predictor's reference category. By default the commonest."""
    intercept: Real | None = None
    baseline_survival: Share | Annotated[dict[Horizon, Share], Field(min_length=1)] | None = None
    """For a published Cox equation: S0 in the risk 1 - S0^exp(sum), or {horizon: S0}."""
    scale: Literal["logit"] | None = None
    """For equation, with a time to an event: confirms that the sum is the log odds by the horizon."""
    terms: Annotated[dict[Text, Real], Field(min_length=1, max_length=500)] | None = None
    """For equation and points: each term, such as "age >= 65", and its coefficient or points."""
    risks: dict[Real, Annotated[float, Field(ge=0, le=1)]] | None = None
    """For points: each band's lowest total, and its risk."""
    refit: bool = False
    """For equation and points: also fit a regression to the same terms."""

    @model_validator(mode="before")
    @classmethod
    def _own_estimator_as_kind(cls, keys: Any) -> Any:
        kind = keys.get("kind") if isinstance(keys, dict) else None
        is_own = hasattr(kind, "fit") or (isinstance(kind, str) and re.search("[.:]", kind))
        return {**keys, "kind": None, "estimator": kind} if is_own and "estimator" not in keys else keys

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.kind is None) == (self.estimator is None):
            raise ValueError("give either `kind` or `estimator`")
        if self.kind == "equation":
            allowed = {"terms", "refit", "intercept", "baseline_survival", "scale"}
        elif self.kind == "points":
            allowed = {"terms", "refit", "intercept", "risks"}
        elif self.kind and KINDS[self.kind].formula:
            allowed = {"predictors", "select", "splines", "interactions", "reference"}
        else:
            allowed = {"predictors", "select", "estimator", "params", "tune", "probability"}
        if foreign := sorted(self.model_fields_set - {"kind", "name", *allowed}):
            raise ValueError(f"{self.kind or 'an estimator'} has no key `{foreign[0]}`")
        if self.kind == "equation" and (not self.terms or (self.intercept is None and not self.baseline_survival)):
            raise ValueError("equation needs `terms` and an `intercept` or, for a Cox model, a `baseline_survival`")
        if self.scale and self.baseline_survival:
            raise ValueError("`scale: logit` is for a logistic equation, and `baseline_survival` for a Cox model")
        if self.kind == "points" and not self.terms:
            raise ValueError("points needs `terms`")
        return self

    @field_validator("baseline_survival", mode="wrap")
    @classmethod
    def _a_falling_survival(cls, given: Any, check: ValidatorFunctionWrapHandler) -> Any:
        try:
            survival = check(given)
        except ValidationError:
            hint = "Give a probability between 0 and 1, such as 0.86, or one for each horizon, as in {5: 0.86, 10: 0.7}"
            raise ValueError(f"found {repr(given)[:80]}. {hint}") from None
        in_order = [survival[horizon] for horizon in sorted(survival)] if isinstance(survival, dict) else []
        if in_order != sorted(in_order, reverse=True):
            raise ValueError("it rises with the horizon. Give the probability of no event, which is 1 minus the risk")
        return survival

    def baseline_at(self, horizons: Sequence[float]) -> list[tuple[float | None, float]]:
        """Each of the study's horizons with its baseline survival. Classes have the one horizon None."""
        survival = self.baseline_survival
        if isinstance(survival, dict):
            return [(horizon, survival[horizon]) for horizon in horizons]
        return [(horizons[0] if horizons else None, survival)] if survival else []

    @property
    def published(self) -> bool:
        return self.kind in ("equation", "points")

    @property
    def refitted(self) -> str:
        """The name of the regression on its terms, if it has one."""
        return f"{self.arm}_refit" if self.refit else ""

    @property
    def arm(self) -> str:
        given = self.estimator
        path = given if isinstance(given, str) else getattr(given, "__name__", type(given).__name__)
        return self.name or self.kind or re.split("[.:]", path)[-1]


class PredictionKeys(Section):
    name: Name | None = None
    column: Text | None = None
    """The risk of the event."""
    columns: Texts | None = None
    """One column a class."""
    runs: Annotated[list[Texts], Field(min_length=2, max_length=100)] | None = None
    """For one model that was trained several times: each run's column or columns."""
    at: Annotated[dict[Horizon, Text], Field(min_length=1)] | None = None
    """For a time to an event: each horizon's column."""
    scale: SuppliedScale = "probability"
    """`survival` is the probability of no event, and `score` any number that rises with the risk."""
    human: bool = False
    """Whether people made these predictions, so that the report calls them no model."""

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if sum(map(bool, (self.column is not None, self.columns, self.runs, self.at))) != 1:
            raise ValueError("give either `column` or `columns`, or else `runs` or `at`")
        return self

    @property
    def sources(self) -> list[str]:
        return self.runs[0] if self.runs else self.columns or [self.column or ""]

    @property
    def arm(self) -> str:
        return self.name or self.column or "model"


class CalibratorKeys(Section):
    kind: CalibratorKind
    name: Name | None = None
    objective: Literal["log_loss", "ece"] | None = None
    """For temperature: what it minimises."""
    bins: Annotated[Count, Field(ge=2, le=1000)] | None = None
    """For histogram: the number of groups (10)."""
    knots: Annotated[Count, Field(ge=3, le=7)] | None = None
    """For spline: the number of knots (4)."""
    penalty: Annotated[float, Field(ge=0, allow_inf_nan=False)] | None = None
    """For dirichlet: the penalty on the off-diagonal weights (100)."""

    @property
    def arm(self) -> str:
        return self.name or self.kind
