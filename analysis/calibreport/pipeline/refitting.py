"""Bootstrap replicates in which the calibrators are fitted again, on the same folds.

Where calibration rows are apart from the test rows, a replicate is simply the measure under its refitted calibrator.

Where they are the same rows (cross-validation), that would mislead: a refitted calibrator absorbs the very noise that
the interval is to show, and the O:E ratio would be 1 in every replicate. There the target is the performance of the
fitted fold calibrators on new rows, and a replicate mimics the estimate's error: the refitted calibrators' loss on the
resample, minus their loss on the sample. The spread of those errors widens the interval. Only the proper scores need
this. A calibrator minimises them, so their paired differences have little first-order variance, and the covariance
between folds is much of the rest.
"""

from dataclasses import dataclass, replace

import numpy as np

from calibreport.calibrators.refits import Refitter
from calibreport.core.arrays import Counts, FloatArray, ratio
from calibreport.core.scores import Scores
from calibreport.core.sums import row_weights
from calibreport.pipeline.arms import Calibrated, FittedArm
from calibreport.pipeline.replicates import Values
from calibreport.pipeline.targets import Stratum, strata_of, targets_of
from calibreport.study.plan import Plan

PARAMETERS = "parameters"
PROPER_SCORES = ("log_loss", "brier", "scaled_brier")


def refitter_of(plan: Plan, fold: Calibrated) -> Refitter | None:
    rows, dataset = fold.scored.split.calibration_rows, plan.dataset
    assert fold.scored.calibrate is not None
    return fold.calibrator.refitter(fold.scored.calibrate, dataset.outcome.codes[rows], dataset.units[rows])


@dataclass(frozen=True)
class _Fold:
    refitter: Refitter
    scores: Scores
    outcome: np.ndarray
    units: np.ndarray
    members: FloatArray
    """One column a stratum, with 1 for its test rows."""


@dataclass(frozen=True)
class RefitFolds:
    """Keys are (PARAMETERS, fold's index), and (stratum, proper score) for that score's error in the replicate."""

    folds: list[_Fold]
    strata: list[Stratum]

    @classmethod
    def of(cls, plan: Plan, arm: FittedArm) -> "RefitFolds | None":
        folds, dataset = [], plan.dataset
        for fold in arm.folds:
            rows, refitter = fold.scored.split.assess, refitter_of(plan, fold)
            if refitter is None or fold.scored.assess is None:
                return None
            strata = strata_of(plan, rows)
            members = np.column_stack(list(strata.values())).astype(float)
            folds.append(_Fold(refitter, fold.scored.assess, dataset.outcome.codes[rows], dataset.units[rows], members))
        return cls(folds, list(strata))

    def __call__(self, counts: Counts, jackknife: bool) -> Values:
        values: Values = {}
        # For the resample and then the sample: rows, events, log loss and squared error, by replicate and stratum.
        sums = np.zeros((2, 4, len(counts), len(self.strata)))
        for index, fold in enumerate(self.folds):
            fits = fold.refitter.fit(counts)
            values[PARAMETERS, index] = fold.refitter.parameters(fits)
            losses = fold.refitter.losses(fits, fold.scores, fold.outcome)
            weights, events = row_weights(counts, fold.units), fold.members * (fold.outcome == 1)[:, None]
            sums[0, :2] += weights @ fold.members, weights @ events
            sums[1, :2] += np.array([fold.members.sum(axis=0), events.sum(axis=0)])[:, None]
            sums[0, 2:] += (losses * weights) @ fold.members
            sums[1, 2:] += losses @ fold.members
        rate, log_loss, brier = (ratio(sums[:, part], sums[:, 0]) for part in (1, 2, 3))
        for name, (drawn, whole) in zip(
            PROPER_SCORES, (log_loss, brier, -ratio(brier, rate * (1 - rate))), strict=True
        ):
            values |= {(stratum, name): drawn[:, s] - whole[:, s] for s, stratum in enumerate(self.strata)}
        return values


@dataclass(frozen=True)
class RefitParameters:
    """Keys are (PARAMETERS, index)."""

    refitters: dict[int, Refitter]

    def __call__(self, counts: Counts, jackknife: bool) -> Values:
        return {(PARAMETERS, index): one.parameters(one.fit(counts)) for index, one in self.refitters.items()}


@dataclass(frozen=True)
class RefitAndMeasure:
    """For a single split whose calibration rows are not test rows. Keys are (stratum, measure)."""

    plan: Plan
    arm: FittedArm
    refitter: Refitter
    keys: list[tuple[Stratum, str]]

    def __call__(self, counts: Counts, jackknife: bool) -> Values:
        (fold,), pooled = self.arm.folds, self.arm.pool("assess")
        assert fold.scored.assess is not None
        values = {key: np.full(len(counts), np.nan) for key in self.keys}
        for replicate, fit in enumerate(self.refitter.fit(counts)):
            if (scores := self.refitter.recalibrate(fit, fold.scored.assess)) is None:
                continue
            ranks = pooled.ranks if self.arm.keeps_order or not scores.binary else scores.values
            for target in targets_of(self.plan, self.arm, replace(pooled, scores=scores, ranks=ranks)):
                block = target.sample.block(counts[replicate : replicate + 1])
                for measure in target.measures:
                    if (key := (target.stratum, measure.name)) in values:
                        values[key][replicate] = measure.compute(block)[0]
        return values
