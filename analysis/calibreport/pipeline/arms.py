"""An arm is a model with one calibrator. This fits the calibrators and pools their predictions over the splits."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from sklearn.base import clone

from calibreport.calibrators.base import Calibrator
from calibreport.core.arrays import BoolArray, FloatArray, IntArray
from calibreport.core.scores import Scores
from calibreport.pipeline.scoring import Scored
from calibreport.results import NONE, Arm
from calibreport.study.plan import Plan

Role = Literal["assess", "train"]


@dataclass(frozen=True)
class Calibrated:
    """One split of one arm."""

    scored: Scored
    calibrator: Calibrator


@dataclass(frozen=True)
class Pooled:
    """Predictions stacked over splits. With repeats, or for training rows, a row appears more than once."""

    rows: IntArray
    folds: IntArray
    """The index of each prediction's split."""
    scores: Scores
    ranks: FloatArray | None
    """What orders two-class predictions within a fold: the raw score wherever the calibrator keeps its order."""

    def take(self, keep: BoolArray | slice) -> "Pooled":
        ranks = None if self.ranks is None else self.ranks[keep]
        return Pooled(self.rows[keep], self.folds[keep], self.scores.take(keep), ranks)


@dataclass(frozen=True)
class FittedArm:
    arm: Arm
    folds: list[Calibrated]
    final: Calibrated | None

    @property
    def keeps_order(self) -> bool:
        return all(fold.calibrator.keeps_order() for fold in self.folds)

    def pool(self, role: Role) -> Pooled:
        rows = [getattr(fold.scored.split, role) for fold in self.folds]
        raw: list[Scores] = [getattr(fold.scored, role) for fold in self.folds]
        scores = [fold.calibrator.recalibrate(part) for fold, part in zip(self.folds, raw, strict=True)]
        ranks = None
        if raw[0].binary:
            pairs = zip(self.folds, raw, scores, strict=True)
            ranks = np.concatenate([(old if f.calibrator.keeps_order() else new).values for f, old, new in pairs])
        folds = np.repeat(np.arange(len(rows)), [len(part) for part in rows])
        return Pooled(np.concatenate(rows), folds, Scores.stack(scores), ranks)


def calibrate(plan: Plan, name: str, scored: Scored) -> Calibrated:
    calibrator = clone(plan.calibrators[name])
    if name != NONE:
        assert scored.calibrate is not None
        calibrator.set_params(scale=scored.calibrate.scale)
        calibrator.learn(scored.calibrate, plan.dataset.outcome.codes[scored.split.calibration_rows])
    return Calibrated(scored, calibrator)


def fit_arms(plan: Plan, scored: dict[str, list[Scored]], final: dict[str, Scored]) -> list[FittedArm]:
    return [
        FittedArm(
            Arm(model, name),
            [calibrate(plan, name, one) for one in folds],
            calibrate(plan, name, final[model]) if model in final else None,
        )
        for model, folds in scored.items()
        for name in plan.calibrators
    ]
