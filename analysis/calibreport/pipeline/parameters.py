"""The calibrators' fitted parameters, with bias-corrected intervals from resampling their calibration rows."""

import numpy as np

from calibreport.core.arrays import FloatArray
from calibreport.core.dataset import FINAL
from calibreport.inference.draws import Resampling
from calibreport.inference.intervals import bca
from calibreport.pipeline.arms import FittedArm
from calibreport.pipeline.findings import Findings
from calibreport.pipeline.limits import MOST_UNDEFINED
from calibreport.pipeline.refitting import RefitParameters, refitter_of
from calibreport.pipeline.replicates import replicate
from calibreport.pipeline.workers import Workers
from calibreport.results import Parameter
from calibreport.study.plan import Plan

_NOTES = {
    "": "",
    "separation": "Not estimable because of separation: the value is the substitute that was used.",
    "reversed": "No finite positive temperature is optimal, so the value is the bound of the search.",
    "bound": "The optimum lies beyond the search, so the value is its bound.",
    "constant": "The scores did not vary, so the data do not determine this value.",
    "unconverged": "The search stopped before it converged.",
}


def _limits(replicates: FloatArray | None, index: int, value: float, level: float) -> tuple[float | None, float | None]:
    if replicates is None:
        return None, None
    kept = replicates[np.isfinite(replicates[:, index]), index]
    enough = len(kept) >= (1 - MOST_UNDEFINED) * len(replicates)
    return bca(value, kept, np.empty(0), level, None)[:2] if enough else (None, None)


def add_parameters(
    plan: Plan, arm: FittedArm, resampling: Resampling, workers: Workers, found: Findings, done: dict[int, FloatArray]
) -> None:
    """Of each fold's calibrator, and then the final one. `done` holds, by fold, the refitted values that exist."""
    folds = [*arm.folds, *([arm.final] if arm.final else [])]
    # A final calibrator that learned from the very scores of the first fold's has the same refits.
    origins = [0 if fold.scored.calibrate is folds[0].scored.calibrate else i for i, fold in enumerate(folds)]
    wanted = [i for i in dict.fromkeys(origins) if i not in done and folds[i].calibrator.parameters()]
    if refitters := {i: refitter for i in wanted if (refitter := refitter_of(plan, folds[i]))}:
        label = f"Refitting {arm.arm.calibrator}"
        values, _ = replicate(RefitParameters(refitters), resampling, len(plan.dataset), workers, label)
        done = done | {index: refits for (_, index), refits in values.items()}
    for fold, refits in zip(folds, map(done.get, origins), strict=True):
        split, caveat = fold.scored.split, fold.calibrator.caveat_
        for index, learned in enumerate(fold.calibrator.parameters()):
            lower, upper = _limits(None if caveat else refits, index, learned.value, plan.study.bootstrap.level)
            found.parameters.append(
                Parameter(
                    **arm.arm._asdict(),
                    repeat=None if split.fold == FINAL else split.repeat,
                    fold=split.fold,
                    class_="" if learned.class_index is None else plan.dataset.outcome.classes[learned.class_index],
                    parameter=learned.name,
                    value=learned.value,
                    lower=lower,
                    upper=upper,
                    note=_NOTES[caveat],
                )
            )
