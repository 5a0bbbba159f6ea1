"""How much an interval is stretched because cross-validation's fits learn from each other's test rows.

Resampling the test rows misses the covariance between folds. That is nil where the fits agree, and as large as the
expected variance where they are all noise, as when two models differ only by a useless predictor. So the variance is
short by a factor that follows the share of the scores' variation that is noise. Up to a doubling, the share is
tripled, because a false finding comes from just those samples in which noise passes for signal. A share far above 1
comes from a sample in which the noise happened to cancel. The bootstrap then sees hardly any variance, and doubling
it is too little.
"""

import itertools
from dataclasses import dataclass

import numpy as np

from calibreport.core.arrays import FloatArray
from calibreport.fitting.arms import Calibrated, FittedArm
from calibreport.results.steps import OverlapStep

_MOST_ROWS = 2000
_WIDEST_LOGIT = 7


def _logits_by_row(fold: Calibrated) -> FloatArray:
    """The uncalibrated logits that one fit gave to its training, test and calibration rows, in the rows' order."""
    scored, split = fold.scored, fold.scored.split
    roles = [(split.train, scored.train), (split.assess, scored.assess), (split.calibrate, scored.calibrate)]
    used = [(rows, scores) for rows, scores in roles if len(rows)]
    order = np.argsort(np.concatenate([rows for rows, _ in used]))
    logits = np.concatenate([scores.logits() for _, scores in used if scores is not None])
    return logits[order]


def _standard_scores(arm: FittedArm) -> FloatArray:
    """Every row's logits under each fit of the first repeat, shaped (fits, rows, classes)."""
    fits = []
    for fold in arm.folds:
        if fold.scored.split.repeat == 1:
            logits = _logits_by_row(fold)
            stride = 1 + len(logits) // _MOST_ROWS
            fits.append(logits[::stride].clip(-_WIDEST_LOGIT, _WIDEST_LOGIT))
    scores = np.atleast_3d(fits)
    scores = scores - scores.mean(axis=1, keepdims=True)
    return scores / (scores.std() or 1)


def _stretch(scores: FloatArray, trained: float) -> float:
    """The factor on an interval's width. The noise is the jackknife's, for fits to the share `trained` of the rows."""
    noise = scores.var(axis=0).mean() * trained / (1 - trained)
    total = (scores**2).mean()
    share = noise / total if total > 1e-12 else 0
    return float(np.sqrt(1 + max(min(3 * share, 1), share / 2)))


@dataclass(frozen=True)
class Overlaps:
    """The stretch of each fitted model, and of each pair's difference."""

    steps: list[OverlapStep]

    @classmethod
    def among(cls, arms: list[FittedArm], n: int) -> "Overlaps":
        fitted = [arm for arm in arms if not arm.calibrated and arm.supplied is None and len(arm.folds) > 1]
        if not fitted:
            return cls([])
        trained = float(np.mean([len(fold.scored.split.train) for fold in fitted[0].folds])) / n
        scores = {arm.arm.model: _standard_scores(arm) for arm in fitted}

        def step(models: list[str], values: FloatArray) -> OverlapStep:
            return OverlapStep(name=" and ".join(models), models=models, stretch=_stretch(values, trained))

        steps = [step([model], values) for model, values in scores.items()]
        for first, second in itertools.combinations(scores, 2):
            steps.append(step([first, second], scores[first] - scores[second]))
        return cls(steps)

    def of(self, *models: str) -> float:
        """The stretch of one model, or of the difference between two. A model that was not fitted adds none."""
        covering = [step for step in self.steps if set(step.models) <= set(models)]
        return max(covering, key=lambda step: len(step.models)).stretch if covering else 1.0

    @property
    def widest(self) -> float:
        return max((step.stretch for step in self.steps), default=1.0)


def in_subgroup(stretch: float, share: float) -> float:
    """The stretch for a `share` of the rows. Only the covariance between its own rows concerns a subgroup."""
    return float(np.sqrt(1 + share * (stretch**2 - 1)))
