"""The final calibrators and the chosen thresholds, with every cut moved off the score of the row that set it."""

import numpy as np

from calibreport.core.dataset import FINAL
from calibreport.core.rounding import at_or_below, round_step
from calibreport.fitting.arms import Calibrated, FittedArm
from calibreport.results import Parameter, Results, SavedCalibrator
from calibreport.results.records import THRESHOLD


def _round_threshold(chosen: Parameter, arm: FittedArm, fold: Calibrated) -> Parameter:
    """The threshold rounded down, so that the row which set it stays positive and a sensitivity stays reached."""
    scores = fold.scored.calibrate
    assert scores is not None
    assert chosen.value is not None
    values = scores.values if arm.rank_only else fold.calibrator.recalibrate(scores).risk()
    spread = float(np.ptp(np.quantile(values, [0.25, 0.75])) or np.ptp(values) or 1)
    # A low risk keeps two digits, however wide the spread.
    size = spread if arm.rank_only else min(spread, 10 * chosen.value or 1)
    return chosen.model_copy(update={"value": at_or_below(chosen.value, round_step(size / 200))})


def _shareable(saved: SavedCalibrator, arm: FittedArm) -> SavedCalibrator:
    final = arm.finals[saved.set]
    assert final.scored.calibrate is not None
    state = final.calibrator.shareable(final.scored.calibrate).state()
    return saved.model_copy(update={"state": state})


def _fold_of(parameter: Parameter, arm: FittedArm) -> Calibrated:
    """The fit that a parameter came from."""
    if parameter.fold == FINAL:
        return arm.finals[parameter.set]
    fits = {(fit.scored.split.repeat, fit.scored.split.fold): fit for fit in arm.folds}
    return fits[parameter.repeat or 0, parameter.fold]


def with_round_cuts(results: Results, arms: list[FittedArm]) -> Results:
    by_arm = {arm.arm: arm for arm in arms}
    calibrators = [_shareable(saved, by_arm[saved.arm]) for saved in results.final_calibrators]
    parameters = []
    for parameter in results.parameters:
        if parameter.parameter == THRESHOLD and parameter.value is not None:
            arm = by_arm[parameter.arm]
            parameter = _round_threshold(parameter, arm, _fold_of(parameter, arm))
        parameters.append(parameter)
    return results.model_copy(update={"final_calibrators": calibrators, "parameters": parameters})
