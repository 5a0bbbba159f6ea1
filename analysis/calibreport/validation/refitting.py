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
from typing import NamedTuple

import numpy as np

from calibreport.calibrators.refits import Refitter
from calibreport.core.arrays import Counts, FloatArray, IntArray
from calibreport.core.dataset import Dataset
from calibreport.core.scores import Scores
from calibreport.core.sums import row_weights
from calibreport.fitting.arms import Calibrated, FittedArm
from calibreport.measures.registry import Registry
from calibreport.results import Stratum
from calibreport.tasks.base import Task
from calibreport.tasks.target import strata_of
from calibreport.validation.replicates import Values

PARAMETERS = "parameters"


class _Sums(NamedTuple):
    """The part of a block that a proper score reads."""

    total: FloatArray
    events: FloatArray
    log_losses: FloatArray
    squared_errors: FloatArray


@dataclass(frozen=True)
class _Fold:
    """One fold's refitter and test rows."""

    refitter: Refitter
    scores: Scores
    outcome: IntArray
    units: IntArray
    members: FloatArray
    """One column a stratum, with the weights of its test rows."""
    fixed: FloatArray | None
    """The losses under the calibrator as it was fitted, where outcomes are censored."""

    @classmethod
    def of(cls, dataset: Dataset, fold: Calibrated, refitter: Refitter, weights: FloatArray) -> "_Fold":
        scores = fold.raw("assess")
        # A stepwise calibrator finds the rows' steps fastest if they are sorted by score.
        order = np.argsort(scores.values, kind="stable") if scores.of_one_event else slice(None)
        scores = scores.take(order)
        rows = fold.scored.split.assess[order]
        members = np.column_stack(list(strata_of(dataset, rows).values())) * weights[order, None]
        outcome = dataset.outcome.codes[rows]
        fixed = None
        if dataset.outcome.kind == "survival":
            calibrated = fold.calibrator.recalibrate(scores)
            fixed = np.array([calibrated.log_losses(outcome), calibrated.squared_errors(outcome)])[:, None]
        return cls(refitter, scores, outcome, dataset.units[rows], members, fixed)


def errors_of(sums: FloatArray, measures: Registry, strata: list[Stratum]) -> Values:
    """The proper scores of the resample less those of the sample, by (stratum, measure).

    `sums` holds, for the resample and then the sample, the fields of `_Sums` by replicate and stratum.
    """
    values: Values = {}
    for measure in measures.proper_scores():
        drawn = measure.compute(_Sums(*sums[0]))
        whole = measure.compute(_Sums(*sums[1]))
        values |= {(stratum, measure.name): error for stratum, error in zip(strata, (drawn - whole).T, strict=True)}
    return values


@dataclass(frozen=True)
class RefitFolds:
    """Refits every fold's calibrator. Gives (PARAMETERS, fold's index), and errors by (stratum, proper score).

    Censored rows are weighted here, which varies more than their pseudo-values do. So for them it gives only what
    refitting adds to each error.
    """

    folds: list[_Fold]
    strata: list[Stratum]
    measures: Registry

    @classmethod
    def of(cls, dataset: Dataset, arm: FittedArm, measures: Registry) -> "RefitFolds | None":
        tested = [fold.scored.split.assess for fold in arm.folds]
        rows = np.concatenate(tested)
        censored = dataset.outcome.kind == "survival"
        weights = dataset.fitting_weights(rows) if censored else dataset.sampling_weights(rows)
        if weights is None:
            weights = np.ones(len(rows))
        ends = np.cumsum([len(fold_rows) for fold_rows in tested])
        folds = []
        for fold, fold_weights in zip(arm.folds, np.split(weights, ends[:-1]), strict=True):
            refitter = fold.refitter(dataset)
            if refitter is None:
                return None
            folds.append(_Fold.of(dataset, fold, refitter, fold_weights))
        return cls(folds, list(strata_of(dataset, rows)), measures)

    def __call__(self, counts: Counts, jackknife: bool) -> Values:
        values: Values = {}
        sums = np.zeros((2, 4, len(counts), len(self.strata)))  # As `errors_of` takes them.
        resample, sample = sums
        for index, fold in enumerate(self.folds):
            fits = fold.refitter.fit(counts)
            values[PARAMETERS, index] = fold.refitter.parameters(fits)
            losses = fold.refitter.losses(fits, fold.scores, fold.outcome)
            if fold.fixed is not None:
                losses = losses - fold.fixed
            weights = row_weights(counts, fold.units)
            events = fold.members * (fold.outcome == 1)[:, None]
            sample[:2] += np.array([fold.members.sum(axis=0), events.sum(axis=0)])[:, None]
            sample[2:] += losses @ fold.members
            resample[:2] += weights @ fold.members, weights @ events
            resample[2:] += np.multiply(losses, weights, out=losses) @ fold.members  # This overwrites the losses.
        return values | errors_of(sums, self.measures, self.strata)


@dataclass(frozen=True)
class RefitParameters:
    """Refits calibrators for their parameters alone, which it gives by (PARAMETERS, index)."""

    refitters: dict[int, Refitter]

    def __call__(self, counts: Counts, jackknife: bool) -> Values:
        return {
            (PARAMETERS, index): refitter.parameters(refitter.fit(counts)) for index, refitter in self.refitters.items()
        }


@dataclass(frozen=True)
class RefitAndMeasure:
    """Refits the calibrator of a single split, and measures its separate test rows, by (stratum, measure)."""

    dataset: Dataset
    task: Task
    arm: FittedArm
    refitter: Refitter
    keys: list[tuple[Stratum, str]]

    def __call__(self, counts: Counts, jackknife: bool) -> Values:
        (fold,) = self.arm.folds
        pooled = self.arm.pool("assess")
        assert fold.scored.assess is not None
        values = {key: np.full(len(counts), np.nan) for key in self.keys}
        for replicate, fit in enumerate(self.refitter.fit(counts)):
            scores = self.refitter.recalibrate(fit, fold.scored.assess)
            if scores is None:
                continue
            ranks = pooled.ranks if self.arm.keeps_order or not scores.of_one_event else scores.values
            for target in self.task.targets(self.dataset, replace(pooled, scores=scores, ranks=ranks)):
                block = target.block(counts[replicate : replicate + 1])
                for measure in target.measures:
                    key = target.stratum, measure.name
                    if key in values:
                        values[key][replicate] = measure.compute(block)[0]
        return values
