"""The recipe: what a study fits in every split."""

from dataclasses import dataclass

from calibreport.calibrators.base import Calibrator
from calibreport.core.dataset import Split
from calibreport.models.learner import Learner
from calibreport.results import NONE
from calibreport.results.base import Step
from calibreport.results.steps import ThresholdRule, TuningStep


@dataclass(frozen=True)
class Recipe:
    learners: list[Learner]
    """The models that are fitted."""
    calibrators: dict[str, Calibrator]
    """Unfitted, by name, beginning with the uncalibrated arm."""
    tuning: TuningStep
    seed: int
    models: list[str]
    """The names of all models, fitted or supplied, in the study's order."""
    rule: ThresholdRule | None = None

    @property
    def needs_calibration_rows(self) -> bool:
        return self.calibrates or self.rule is not None

    @property
    def calibrates(self) -> bool:
        return len(self.calibrators) > 1

    @property
    def calibrator_names(self) -> list[str]:
        """The calibrators' names, without the uncalibrated arm."""
        return [name for name in self.calibrators if name != NONE]

    def calibrates_on_inner_folds(self, split: Split) -> bool:
        """Whether the calibrators learn from out-of-fold scores of the split's training rows."""
        return self.needs_calibration_rows and not len(split.calibrate)

    def describe(self) -> list[Step]:
        described = [self.calibrators[name].describe(name) for name in self.calibrator_names]
        return [self.tuning, *described] if self.learners else [*described]
