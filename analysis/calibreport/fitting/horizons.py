"""Sorts each row's risks across the horizons, since a cumulative risk cannot fall with time."""

from collections.abc import Container, Sequence
from dataclasses import replace

import numpy as np

from calibreport.core.arrays import IntArray
from calibreport.core.outcomes import Horizon
from calibreport.core.scores import Scores
from calibreport.fitting.arms import Calibrated, FittedArm, Role

Arms = dict[Horizon, list[FittedArm]]
"""Every arm at each horizon, always in the same order."""

_ROLES: tuple[Role, ...] = ("assess", "train")


def _with_risks(scores: Scores, risks: Scores) -> Scores:
    """`risks` on the scale of `scores`. A logit whose risk has not changed keeps all its digits."""
    if scores.scale == "probability":
        return replace(risks, bound=scores.bound)
    return Scores(np.where(risks.values != scores.risk(), risks.logits(), scores.values), "logit")


def _sorted_fold(by_horizon: Sequence[Calibrated]) -> tuple[list[Calibrated], IntArray]:
    """One fold at each horizon with its risks in order, and the test rows that changed at any."""
    in_order: list[dict[Role, Scores]] = [{} for _ in by_horizon]
    crossing = {}
    for role in _ROLES:
        if getattr(by_horizon[0].scored, role) is None:
            continue
        predictions = [fold.predictions(role) for fold in by_horizon]
        risks = np.array([scores.risk() for scores in predictions])
        ordered = np.sort(risks, axis=0)
        changed = ordered != risks
        crossing[role] = changed.any(axis=0)
        for at in np.flatnonzero(changed.any(axis=1)):
            in_order[at][role] = _with_risks(predictions[at], Scores(ordered[at], "probability"))
    folds = [replace(fold, in_order=scores) for fold, scores in zip(by_horizon, in_order, strict=True)]
    return folds, by_horizon[0].scored.split.assess[crossing["assess"]]


def with_rising_risks(arms: Arms, supplied: Container[str]) -> Arms:
    """The arms with sorted risks. The uncalibrated ones of `supplied` models stay as they were given."""
    if len(arms) == 1:
        return arms
    in_order: Arms = {horizon: [] for horizon in arms}
    sorted_uncalibrated: set[tuple[str, Horizon]] = set()
    for by_horizon in zip(*arms.values(), strict=True):
        model, calibrated = by_horizon[0].arm.model, by_horizon[0].calibrated
        if model in supplied and not calibrated:
            for horizon, arm in zip(arms, by_horizon, strict=True):
                in_order[horizon].append(arm)
            continue
        sorted_folds = [_sorted_fold(folds) for folds in zip(*(arm.folds for arm in by_horizon), strict=True)]
        reordered = len(np.unique(np.concatenate([rows for _, rows in sorted_folds])))
        for at, (horizon, arm) in enumerate(zip(arms, by_horizon, strict=True)):
            folds = [fold[at] for fold, _ in sorted_folds]
            sorted_here = any("assess" in fold.in_order for fold in folds)
            if sorted_here and not calibrated:
                sorted_uncalibrated.add((model, horizon))
            # Sorting either of them can set a calibrated arm's ranks apart from the uncalibrated ones.
            moved = calibrated and (sorted_here or (model, horizon) in sorted_uncalibrated)
            in_order[horizon].append(replace(arm, folds=folds, reordered=reordered, moved=moved))
    return in_order
