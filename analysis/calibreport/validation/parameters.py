"""The calibrators' fitted parameters, with bias-corrected intervals from resampling their calibration rows."""

from collections.abc import Iterator

import numpy as np

from calibreport.core.arrays import FloatArray
from calibreport.core.dataset import FINAL, Dataset
from calibreport.fitting.arms import Calibrated, FittedArm
from calibreport.inference.intervals import bca
from calibreport.results import Note, Parameter
from calibreport.results.records import THRESHOLD
from calibreport.validation.limits import MOST_UNDEFINED
from calibreport.validation.refitting import RefitParameters
from calibreport.validation.replicates import Replicator


def _limits(replicates: FloatArray | None, index: int, value: float, level: float) -> tuple[float | None, float | None]:
    if replicates is None:
        return None, None
    kept = replicates[np.isfinite(replicates[:, index]), index]
    if len(kept) < (1 - MOST_UNDEFINED) * len(replicates):
        return None, None
    interval = bca(value, kept, np.empty(0), level, None)
    return interval.lower, interval.upper


def _folds_and_final(arm: FittedArm) -> list[Calibrated]:
    return [*arm.folds, *arm.finals.values()]


def parameters_of(
    dataset: Dataset, arm: FittedArm, replicator: Replicator, done: dict[int, FloatArray]
) -> Iterator[Parameter]:
    """The parameters of each fold's calibrator, then of the final one. `done` holds, by fold, the refits that exist."""
    folds = _folds_and_final(arm)
    # A final calibrator that learned from the very scores of the first fold's has the same refits.
    origins = [0 if fold.scored.calibrate is folds[0].scored.calibrate else i for i, fold in enumerate(folds)]
    wanted = [i for i in dict.fromkeys(origins) if i not in done and folds[i].calibrator.parameters()]
    candidates = {index: folds[index].refitter(dataset) for index in wanted}
    refitters = {index: refitter for index, refitter in candidates.items() if refitter}
    if refitters:
        label = f"Refitting {arm.arm.calibrator}"
        values, _ = replicator.run(RefitParameters(refitters), len(dataset), label)
        done = done | {index: refits for (_, index), refits in values.items()}
    for fold, origin in zip(folds, origins, strict=True):
        split = fold.scored.split
        caveat = fold.calibrator.caveat_
        refitted = None if caveat else done.get(origin)
        for index, learned in enumerate(fold.calibrator.parameters()):
            lower, upper = _limits(refitted, index, learned.value, replicator.level)
            yield Parameter(
                **arm.arm._asdict(),
                repeat=None if split.fold == FINAL else split.repeat,
                fold=split.fold,
                set=fold.scored.set,
                class_="" if learned.class_index is None else dataset.outcome.classes[learned.class_index],
                parameter=learned.name,
                value=learned.value,
                lower=lower,
                upper=upper,
                notes=(Note(code=caveat),) if caveat else (),
            )


def chosen_thresholds(arm: FittedArm) -> Iterator[Parameter]:
    """The threshold that a rule chose in each fold, and for the final model."""
    for fold in _folds_and_final(arm):
        if fold.cut is not None:
            split = fold.scored.split
            yield Parameter(
                **arm.arm._asdict(),
                repeat=None if split.fold == FINAL else split.repeat,
                fold=split.fold,
                set=fold.scored.set,
                parameter=THRESHOLD,
                value=arm.threshold(fold),
            )
