"""The final calibrators and the chosen thresholds, with every cut moved off the score of the row that set it."""

import numpy as np

from calibreport.core.rounding import at_or_below, round_step
from calibreport.fitting.arms import Calibrated, FittedArm
from calibreport.results import Parameter, Results
from calibreport.results.records import THRESHOLD


def _round_threshold(chosen: Parameter, arm: FittedArm, fold: Calibrated) -> Parameter:
    """It is rounded down, so that the row which set it stays positive and a sensitivity that was reached stays so."""
    scores = fold.scored.calibrate
    assert scores is not None
    assert chosen.value is not None
    values = scores.values if arm.rank_only else fold.calibrator.recalibrate(scores).risk()
    spread = float(np.ptp(np.quantile(values, [0.25, 0.75])) or np.ptp(values) or 1)
    # A low risk keeps two digits, however wide the spread.
    size = spread if arm.rank_only else min(spread, 10 * chosen.value or 1)
    return chosen.model_copy(update={"value": at_or_below(chosen.value, round_step(size / 200))})


def with_round_cuts(results: Results, arms: list[FittedArm]) -> Results:
    by_arm, calibrators, parameters = {arm.arm: arm for arm in arms}, [], []
    for saved in results.final_calibrators:
        final = by_arm[saved.arm].final
        assert final
        assert final.scored.calibrate is not None
        state = final.calibrator.shareable(final.scored.calibrate).state()
        calibrators.append(saved.model_copy(update={"state": state}))
    for parameter in results.parameters:
        if parameter.parameter == THRESHOLD and parameter.value is not None:
            arm = by_arm[parameter.arm]
            folds = (fold for fold in (arm.final, *arm.folds) if fold and fold.scored.split.fold == parameter.fold)
            fold = next(fold for fold in folds if parameter.repeat in (None, fold.scored.split.repeat))
            parameter = _round_threshold(parameter, arm, fold)
        parameters.append(parameter)
    return results.model_copy(update={"final_calibrators": calibrators, "parameters": parameters})
