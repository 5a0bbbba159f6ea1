"""What every task provides. Validation asks the task, and never asks which task it is."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic

from calibreport.core.arrays import BoolArray, FloatArray, IntArray
from calibreport.core.binning import CONFIDENCE_BINS, Bins
from calibreport.core.dataset import Dataset
from calibreport.core.outcomes import Horizon, OutcomeKind
from calibreport.core.pooled import Pooled
from calibreport.core.scores import Scores
from calibreport.measures.blocks import SampleT
from calibreport.measures.null import SIMULATIONS
from calibreport.measures.registry import Measure, Registry
from calibreport.measures.sample import BinarySample
from calibreport.measures.smoother import SPAN
from calibreport.results import WHOLE, Stratum
from calibreport.results.findings import Findings, Keys
from calibreport.results.steps import MeasuresStep, RateOf, ThresholdRule
from calibreport.tasks.runs import mean_of
from calibreport.tasks.target import TargetOf, strata_of

ClassTargets = tuple[list[TargetOf[BinarySample]], Iterator[TargetOf[BinarySample]]]
"""The classes to bootstrap, and those to estimate alone, one at a time."""


@dataclass(frozen=True)
class Task(ABC, Generic[SampleT]):
    """What to measure and plot for one kind of outcome, whose predictions are prepared as a `SampleT`."""

    threshold: float
    bins: Bins
    confidence_bins: Bins = CONFIDENCE_BINS
    rule: ThresholdRule | None = None
    """How thresholds are chosen, in place of `threshold`."""
    thresholds: tuple[float, ...] = ()
    rates: dict[Horizon, float] = field(default_factory=dict)
    """Each horizon's event rate among the rows `rate_of`, in place of `threshold` if the study states none."""
    rate_of: RateOf = ""

    name: ClassVar[OutcomeKind]
    measures: ClassVar[Registry[Any]]
    class_measures: ClassVar[Registry[Any]] = Registry()
    """The measures of one class against the rest."""
    default_calibrators: ClassVar[tuple[str, ...]]
    plots_loss_curve: ClassVar[bool] = False
    """Whether the report shows the log loss against a calibrator's one parameter."""

    @abstractmethod
    def target_of_run(
        self, dataset: Dataset, pooled: Pooled, stratum: Stratum, members: BoolArray | None
    ) -> TargetOf[SampleT]:
        """The target of a single run. The arguments are those of `target`."""

    def target(
        self, dataset: Dataset, pooled: Pooled, stratum: Stratum = WHOLE, members: BoolArray | None = None
    ) -> TargetOf[SampleT]:
        """All of `pooled`, or the `members` of a subgroup, as one target."""
        return mean_of(*(self.target_of_run(dataset, run, stratum, members) for run in pooled.runs()))

    def threshold_of(self, dataset: Dataset) -> float:
        """The threshold at the horizon of `dataset`."""
        return self.rates.get(dataset.outcome.horizon, self.threshold)

    def targets(self, dataset: Dataset, pooled: Pooled) -> Iterator[TargetOf[SampleT]]:
        """The whole sample first, then each subgroup that has rows."""
        for stratum, members in strata_of(dataset, pooled.rows).items():
            if members.any():
                yield self.target(dataset, pooled, stratum, None if stratum == WHOLE else members)

    def cuts(self, target: TargetOf[SampleT]) -> FloatArray | None:
        """The thresholds of a target's decision curve, if it has one."""
        return None

    def class_targets(self, dataset: Dataset, pooled: Pooled, whole: TargetOf[SampleT]) -> ClassTargets:
        """Each class against the rest, for a task of several classes."""
        return [], iter(())

    @abstractmethod
    def kept(self, keeps_order: bool, keeps_top_class: bool, stratum: Stratum) -> set[str]:
        """What a calibrator with these properties leaves unchanged, among the values of `Measure.depends_on`."""

    @abstractmethod
    def add_plots(self, findings: Findings, keys: Keys, target: TargetOf[SampleT], copies: float) -> None:
        """Add the figures other than calibration. Counts are divided by `copies`, the number of repeats or folds."""

    @abstractmethod
    def add_if_calibrated(
        self, findings: Findings, keys: Keys, target: TargetOf[SampleT], rows: IntArray, level: float, seed: int
    ) -> None:
        """Add what perfectly calibrated predictions of these `rows` would give."""

    def add_tests(self, findings: Findings, keys: Keys, target: TargetOf[SampleT]) -> None:
        """Add the classical tests of calibration, for a target whose rows are independent."""

    def add_noise(
        self, findings: Findings, keys: Keys, target: TargetOf[SampleT], drawn: dict[Any, FloatArray]
    ) -> None:
        """Add the calibration errors that the replicates' noise gives, if `add_if_calibrated` cannot simulate them."""

    def offered(self, dataset: Dataset) -> list[Measure]:
        """The measures of these data."""
        return list(self.measures.values())

    @abstractmethod
    def exported(self, scores: Scores) -> FloatArray:
        """The values that the file of predictions holds."""

    @abstractmethod
    def watched_class(self, scores: Scores) -> IntArray:
        """The class, for each row, whose probability an instability plot follows."""

    def describe(self) -> list[MeasuresStep]:
        """One step, or one for each horizon that has a threshold of its own."""
        step = MeasuresStep(
            threshold=self.threshold,
            bins=self.bins.count,
            bin_kind=self.bins.kind,
            confidence_bins=self.confidence_bins.count,
            confidence_bin_kind=self.confidence_bins.kind,
            span=SPAN,
            simulations=SIMULATIONS,
            rule=self.rule,
            thresholds=list(self.thresholds),
        )
        own = ({"threshold": rate, "rate_of": self.rate_of} for rate in self.rates.values())
        return [step.model_copy(update=facts).keyed(at) for at, facts in zip(self.rates, own, strict=True)] or [step]
