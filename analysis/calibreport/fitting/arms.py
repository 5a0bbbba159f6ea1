"""An arm is a model with one calibrator. This fits the calibrators and pools their predictions over the splits."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal

import numpy as np
from sklearn.base import clone

from calibreport.calibrators.base import Calibrator
from calibreport.calibrators.refits import CalibrationRows, Refitter
from calibreport.core.arrays import FloatArray
from calibreport.core.dataset import Dataset
from calibreport.core.pooled import Pooled
from calibreport.core.scores import Scores
from calibreport.fitting.recipe import Recipe
from calibreport.fitting.scoring import Scored, score_supplied
from calibreport.fitting.thresholds import choose_threshold
from calibreport.results import NONE, Arm
from calibreport.results.steps import ArmStep, ThresholdRule

Role = Literal["assess", "train"]


@dataclass(frozen=True)
class Calibrated:
    """One split of one arm."""

    scored: Scored
    calibrator: Calibrator
    cut: Scores | None = None
    """The uncalibrated score of the calibration row whose risk was chosen as the threshold."""
    in_order: dict[Role, Scores] = field(default_factory=dict)
    """The predictions, where sorting each row's risks across the horizons changed any."""

    def predictions(self, role: Role) -> Scores:
        return self.in_order[role] if role in self.in_order else self.calibrator.recalibrate(self.raw(role))

    def raw(self, role: Role) -> Scores:
        scores = self.scored.assess if role == "assess" else self.scored.train
        assert scores is not None
        return scores

    def ranks(self, raw: Scores, calibrated: Scores | None = None) -> FloatArray:
        """The raw scores wherever the calibrator keeps their order, since risks can round to ties."""
        if self.calibrator.keeps_order():
            return raw.values
        return (self.calibrator.recalibrate(raw) if calibrated is None else calibrated).values

    def refitter(self, dataset: Dataset) -> Refitter | None:
        rows = self.scored.split.calibration_rows
        assert self.scored.calibrate is not None
        scores, weights = self.scored.calibrate, dataset.fitting_weights(rows)
        if weights is not None and not (known := weights > 0).all():
            scores, rows, weights = scores.take(known), rows[known], weights[known]
        return self.calibrator.refitter(
            CalibrationRows(scores, dataset.outcome.codes[rows], dataset.units[rows], weights)
        )


@dataclass(frozen=True)
class FittedArm:
    arm: Arm
    folds: list[Calibrated]
    finals: dict[str, Calibrated]
    """The fits for future use, by the external set that each is for. One that is for all has no name."""
    supplied: Scores | None
    """Every row's uncalibrated score, if all folds share it."""
    rank_only: bool = False
    """Whether it is an uncalibrated score, which gives no risks."""
    by_fold: bool = False
    """Whether rows are ranked within folds alone although the score is shared, as those of a rival must be."""
    later_runs: tuple["FittedArm", ...] = ()
    reordered: int = 0
    """The test rows whose risks were sorted across the horizons."""
    moved: bool = False
    """Whether that sorting can have set a calibrated arm's ranks apart from the uncalibrated ones."""

    @property
    def calibrated(self) -> bool:
        return self.arm.calibrator != NONE

    @property
    def final(self) -> Calibrated | None:
        """The first of `finals`. They all have the same model."""
        return next(iter(self.finals.values()), None)

    @property
    def method(self) -> type[Calibrator]:
        return type(self.folds[0].calibrator)

    @property
    def runs(self) -> list["FittedArm"]:
        return [replace(self, later_runs=()), *self.later_runs]

    @property
    def totals(self) -> FloatArray | None:
        """For a points score with bands, every row's total."""
        return None if self.supplied is None else self.supplied.totals

    @property
    def keeps_order(self) -> bool:
        if self.totals is not None and self.folds[0].cut is None:  # A chosen threshold follows the risks.
            return True
        return not self.moved and all(fold.calibrator.keeps_order() for run in self.runs for fold in run.folds)

    @property
    def distinct_fits(self) -> list[Calibrated]:
        """A fold for each fit of the model: only the first, if one fit served every split."""
        return self.folds if self.supplied is None else self.folds[:1]

    def only(self, fold: int) -> "FittedArm":
        return replace(self, folds=[self.folds[fold]], later_runs=tuple(run.only(fold) for run in self.later_runs))

    def threshold(self, fold: Calibrated) -> float:
        """The threshold that was chosen, as a risk or else on the score's own scale."""
        assert fold.cut is not None
        return float((fold.cut.values if self.rank_only else fold.calibrator.recalibrate(fold.cut).risk())[0])

    def pool(self, role: Role) -> Pooled:
        rows = [getattr(fold.scored.split, role) for fold in self.folds]
        raw = [fold.raw(role) for fold in self.folds]
        scores = [fold.predictions(role) for fold in self.folds]
        folds = np.repeat(np.arange(len(rows)), [len(part) for part in rows])
        ranks = positive = None
        if raw[0].of_one_event:
            ranks = np.concatenate(
                [
                    after.values if role in fold.in_order else fold.ranks(before, after)
                    for fold, before, after in zip(self.folds, raw, scores, strict=True)
                ]
            )
            if cuts := [fold.ranks(fold.cut)[0] for fold in self.folds if fold.cut is not None]:
                positive = ranks >= np.array(cuts)[folds]
        shared = self.supplied if len(rows) > 1 and not self.by_fold else None
        later = tuple(run.pool(role) for run in self.later_runs)
        pooled = Pooled(np.concatenate(rows), folds, len(rows), Scores.stack(scores), ranks, shared, self.rank_only)
        return replace(pooled, positive=positive, later_runs=later, totals=self.totals)

    def describe(self) -> ArmStep:
        pooled = self.pool("assess")
        clipped, bound = [run.rows[run.scores.clipped()] for run in pooled.runs()], pooled.scores.own_bound()
        if self.supplied is not None and not self.calibrated:  # Its other rows reach the calibrators.
            clipped.append(np.flatnonzero(self.supplied.clipped()))
        folds = [fold for run in self.runs for fold in run.folds]
        caveats = Counter(fold.calibrator.caveat_ for fold in folds if self.calibrated)
        final_caveats = [final.calibrator.caveat_ for final in self.finals.values() if self.calibrated]
        return ArmStep(
            **self.arm._asdict(),
            keeps_order=self.keeps_order,
            clipped=len(np.unique(np.concatenate(clipped))),
            clip=bound.to,
            by_resolution=bound.to > bound.within,
            fits=len(folds),
            caveats={caveat: count for caveat, count in caveats.items() if caveat},
            final_caveat=next(filter(None, final_caveats), ""),
            reordered=self.reordered,
        )


def _calibrate(dataset: Dataset, unfitted: Calibrator, rule: ThresholdRule | None, scored: Scored) -> Calibrated:
    fold, rows = Calibrated(scored, clone(unfitted)), scored.split.calibration_rows
    if scored.calibrate is None or (unfitted.kind == NONE and rule is None):
        return fold
    outcome, weights = dataset.outcome.codes[rows], dataset.fitting_weights(rows)
    fold.calibrator.set_params(scale=scored.calibrate.scale).learn(scored.calibrate, outcome, weights)
    if rule is None:
        return fold
    row = choose_threshold(rule, fold.ranks(scored.calibrate), outcome, weights)
    return replace(fold, cut=scored.calibrate.take(slice(row, row + 1)))


def fit_arms(
    dataset: Dataset,
    recipe: Recipe,
    scored: dict[str, list[Scored]],
    final: dict[str, list[Scored]],
    shared: dict[str, Scores],
) -> list[FittedArm]:
    """Every arm at the horizon of `dataset`. `shared` holds every row's score, if no split changes it."""

    def fit(arm: Arm, folds: list[Scored], last: list[Scored], scores: Scores | None) -> FittedArm:
        calibrate = partial(_calibrate, dataset, recipe.calibrators[arm.calibrator], recipe.rule)
        rank_only = arm.model in dataset.rank_only and arm.calibrator == NONE
        by_fold = bool(dataset.centres and dataset.fits)
        return FittedArm(
            arm, list(map(calibrate, folds)), {one.set: calibrate(one) for one in last}, scores, rank_only, by_fold
        )

    arms = []
    for model, folds in scored.items():
        runs = [(run, [score_supplied(run, fold.split) for fold in folds]) for run in dataset.later_runs.get(model, [])]
        for arm in (Arm(model, name) for name in recipe.calibrators):
            later = tuple(fit(arm, run_folds, [], run) for run, run_folds in runs)
            arms.append(replace(fit(arm, folds, final.get(model, []), shared.get(model)), later_runs=later))
    return arms
