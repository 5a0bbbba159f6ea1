"""Steps: what the analysis did, recorded by the code that did it. The Methods are written from these alone."""

from typing import Annotated, Any, Literal

from pydantic import Field

from calibreport.results.alerts import Alert
from calibreport.results.base import OfArm, Sparse, Step
from calibreport.results.counts import Count
from calibreport.results.data_steps import (
    CharacteristicsStep,
    DataStep,
    DivisionStep,
    EquationStep,
    ExternalDataStep,
    PlacesStep,
    PredictorsStep,
    SuppliedStep,
    WeightsStep,
)
from calibreport.results.follow_up import FollowUpStep
from calibreport.results.modelling import ExplanationStep, FinalFitStep, ImputationStep, SampleSizeStep
from calibreport.results.redundancy import CopiesStep, DeterminedStep

Caveat = Literal["", "separation", "reversed", "constant", "bound", "unconverged"]
"""Why a calibrator's fit is not the usual optimum."""

DesignName = Literal["whole_sample", "holdout", "cross_fit", "nested_cv", "column", "external", "by_group", "optimism"]
RateOf = Literal["", "development", "tested"]
Settings = dict[str, Any]

EVENTS_PER_PARAMETER = 10
"""With fewer, the paper says that a model may be overfitted."""


class Rows(Sparse):
    n: Count
    events: Count | None


class SplitSizes(Sparse):
    repeat: int
    fold: int | str
    train: Rows
    calibrate: Rows
    assess: Rows


class DesignStep(Step):
    kind: Literal["design"] = "design"
    events_per_parameter: list[float]
    name: DesignName
    shares_rows: bool
    mutual: bool
    splits: list[SplitSizes]
    final: SplitSizes
    unused: Count
    parameters: int = 0
    """The number of coefficients that the largest model's predictors take."""
    test: float = 0
    folds: int = 1
    repeats: int = 1
    calibration: Literal["", "fold", "cv"] = ""
    column: str = ""
    labels: dict[str, list[str]] = {}
    """The values of `column` that meant train, calibration and test, for each of these that some rows had."""
    centres: list[str] = []
    replicates: int = 0
    sets: list[str] = []
    update: bool = False
    """Whether the calibrators were cross-fitted within the external data."""
    design_effect: float = 1
    """The final training rows over the independent rows that they are worth. `events_per_parameter` counts those."""
    at_least: bool = False
    """Whether `events_per_parameter` holds only a lower bound, because some fold's counts are masked."""
    calibration_folds: list[int] = []
    """The distinct numbers of inner folds behind the splits' calibrators. Without any, those of tuning served."""
    final_calibration_folds: int = 0
    """The same number for the final calibrator."""
    fewer_folds: bool = False
    """Whether the rarest class filled fewer `folds` than are usual."""
    final_tested: bool = False
    """Whether a design that divides one table publishes the very model and calibrator that it tested."""
    final_by_set: bool = False
    """Whether each updated set has a final calibrator of its own."""


class SubgroupStep(Step):
    kind: Literal["subgroup"] = "subgroup"
    column: str
    levels: list[str]
    missing: Count
    centres: bool
    sets: bool = False
    lost: dict[str, Count] = {}
    """In each level that has some, the test rows that were censored before the horizon."""
    too_few: list[str] | None = None
    """Where counts are masked and cannot tell: the levels with too few events or non-events for the text to quote."""


class TuningStep(Step):
    kind: Literal["tuning"] = "tuning"
    measure: Literal["log_loss", "auc"]
    folds: int


class ModelStep(Step):
    kind: Literal["model"] = "model"
    name: str
    method: str
    title: str
    phrase: str
    """What a heading and a sentence call this kind of model. Both are empty for a user's own."""
    linear: bool
    svm: bool
    estimator: str
    params: Settings
    grid: dict[str, list[Any]]
    gives_logits: bool
    internal_platt: bool
    platt_folds: int
    class_weight: Literal["balanced", "tuned"] | dict[str, float] | None
    chosen: list[Settings]
    final: Settings
    fits: int
    unconverged: int
    flat: int
    """The fits whose scores had almost no spread."""
    predictors: list[str] | None = None
    """If it had others than the study's."""
    splines: dict[str, int | list[float]] = {}
    interactions: list[tuple[str, str]] = []
    select: str = ""
    """The selector's name. Backward elimination goes by its criterion, "aic" or "wald"."""
    at_each_horizon: bool = False
    """Whether it was fitted to a time to an event as two classes at each horizon, and not once for all."""
    most: int = 0
    """The predictors that forward selection could keep."""

    @property
    def shifted(self) -> bool:
        """Whether class weights move its risks away from the event rate."""
        return bool(self.class_weight) and not self.internal_platt

    @property
    def from_margin(self) -> bool:
        """Whether its uncalibrated output is no probability, but a margin that stands in for a logit."""
        return self.gives_logits and (self.svm or self.method == "own")


class CalibratorStep(Step):
    kind: Literal["calibrator"] = "calibrator"
    name: str
    method: str
    phrase: str
    settings: Settings
    constants: dict[str, float]
    fits_mean: bool
    fits_spread: bool
    stepwise: bool
    one_step_refit: bool


class ThresholdRule(Sparse):
    """How a threshold is chosen: by Youden's index or, given one, to reach a `sensitivity`."""

    sensitivity: float | None = None


class MeasuresStep(Step):
    kind: Literal["measures"] = "measures"
    threshold: float
    bins: int
    bin_kind: Literal["quantile", "width"]
    confidence_bins: int
    confidence_bin_kind: Literal["quantile", "width"] = "width"
    span: float
    simulations: int
    rule: ThresholdRule | None = None
    """In place of `threshold`."""
    thresholds: list[float] = []
    rate_of: RateOf = ""
    """If the study states no threshold, the rows whose event rate `threshold` is. Each horizon then has a step."""


class ArmStep(Step, OfArm):
    kind: Literal["arm"] = "arm"
    keeps_order: bool
    clipped: Count
    clip: float
    """How far from 0 and 1 the `clipped` rows' probabilities were moved, for logs and logits."""
    fits: int
    caveats: dict[Caveat, int]
    final_caveat: Caveat
    reordered: Count = 0
    """The test rows whose risks were sorted, so that they rise with the horizon."""
    by_resolution: bool = False
    """Whether `clip` followed from the resolution of the probabilities, and moved only those of 0 or 1."""


class RefitStep(Step, OfArm):
    kind: Literal["refit"] = "refit"
    refitted: bool
    replicates: int


class BootstrapStep(Step):
    kind: Literal["bootstrap"] = "bootstrap"
    replicates: int
    level: float
    refit: bool
    units: int
    by_rows: list[str] = []
    """The columns whose every level is one cluster, so that rows were resampled within each level."""


class OverlapStep(Step):
    """Under cross-validation, of one fitted model or of the difference between two."""

    kind: Literal["overlap"] = "overlap"
    name: str
    models: list[str]
    stretch: float
    """The factor on the intervals whose method ends in `_overlap`, for the covariance between folds."""


class ApparentFitStep(Step):
    kind: Literal["apparent_fit"] = "apparent_fit"
    model: str
    near_perfect: bool


class OptimismStep(Step):
    kind: Literal["optimism"] = "optimism"
    used: int
    discarded: int


AnyStep = Annotated[
    DataStep
    | ExternalDataStep
    | WeightsStep
    | EquationStep
    | PlacesStep
    | SuppliedStep
    | PredictorsStep
    | DivisionStep
    | CopiesStep
    | DeterminedStep
    | DesignStep
    | SubgroupStep
    | TuningStep
    | ModelStep
    | CalibratorStep
    | MeasuresStep
    | CharacteristicsStep
    | ArmStep
    | RefitStep
    | BootstrapStep
    | OverlapStep
    | Alert
    | ApparentFitStep
    | OptimismStep
    | SampleSizeStep
    | ImputationStep
    | ExplanationStep
    | FinalFitStep
    | FollowUpStep,
    Field(discriminator="kind"),
]
