"""Bootstrap optimism correction (Harrell et al. 1996), in which each sample repeats the whole pipeline.

The optimism of a measure is its value in a bootstrap sample, minus its value in the original data, for the model and
calibrator that were developed on that sample. The corrected estimate is the apparent one less the mean optimism.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from calibreport.core.arrays import FloatArray, mean_of_existing
from calibreport.core.dataset import Split
from calibreport.core.errors import StudyError
from calibreport.measures.curves import Series
from calibreport.measures.registry import Measure
from calibreport.pipeline import diagnostics
from calibreport.pipeline.arms import FittedArm, Role, fit_arms
from calibreport.pipeline.comparisons import against, comparisons, unchanged
from calibreport.pipeline.findings import Findings, keys_of
from calibreport.pipeline.limits import SAME, not_estimable
from calibreport.pipeline.parameters import add_parameters
from calibreport.pipeline.replicates import bootstrap_step, resampling_of
from calibreport.pipeline.scoring import RunFits, score_models
from calibreport.pipeline.targets import WHOLE, Stratum, targets_of
from calibreport.pipeline.workers import Workers, progress
from calibreport.results import NONE, Arm, Difference, Estimate, Step
from calibreport.splits.designs import Optimism
from calibreport.splits.folds import assign_folds
from calibreport.study.plan import Plan

CORRECTED = "corrected"
NO_INTERVAL = "No interval: the bootstrap samples of an optimism correction do not give its sampling error."
NOT_CORRECTED = "Not corrected: noise inflates this measure, and more so in a bootstrap sample, which repeats rows."
NEAR_PERFECT = 0.98
"""An apparent AUC or accuracy above which a model has all but memorised its rows."""
_BATCH, _WATCHED_ROWS = 20, 5000
Values = dict[tuple[Stratum, str], float]
Corrected = dict[tuple[Stratum, str], Estimate]


def _measure(plan: Plan, arm: FittedArm, role: Role) -> Values:
    values: Values = {}
    for target in targets_of(plan, arm, arm.pool(role)):
        block = target.sample.block()
        values |= {(target.stratum, m.name): float(m.compute(block)[0]) for m in target.measures if not m.biased}
    return values


def _usable(plan: Plan, split: Split) -> bool:
    """Whether a sample drew enough distinct rows of each class for the inner folds."""
    try:
        assign_folds(plan.dataset, split.train, plan.study.tuning.folds, 0, "")
    except StudyError:
        return False
    return True


def _resampled_arms(plan: Plan, splits: list[Split], run: RunFits) -> Iterator[list[FittedArm]]:
    """In batches, so that memory does not hold every sample's scores."""
    for start in range(0, len(splits), _BATCH):
        scored = score_models(plan, splits[start : start + _BATCH], lambda fits, _: run(fits, ""))
        for folds in zip(*scored.values(), strict=True):
            yield fit_arms(plan, {name: [fold] for name, fold in zip(scored, folds, strict=True)}, {})


def _own_class(original: FittedArm, rows: slice) -> Callable[[FittedArm], FloatArray]:
    """A row's risk or, for several classes, its probability of the class that the original model favours."""
    scores = original.pool("assess").scores.take(rows)
    favoured = np.ones(len(scores), dtype=int) if scores.binary else scores.values.argmax(axis=1)
    return lambda arm: arm.pool("assess").scores.take(rows).probabilities()[np.arange(len(favoured)), favoured]


def _instability(original: FloatArray, resampled: FloatArray) -> Series:
    """Centiles of the bootstrap models' risks, within groups of the original risk (Riley and Collins 2023)."""
    groups = np.array_split(np.argsort(original), int(np.clip(len(original) // 10, 2, 40)))
    limits = np.array(
        [np.quantile(resampled[:, group] - original[group], [0.025, 0.25, 0.75, 0.975]) for group in groups]
    )
    risk = np.array([original[group].mean() for group in groups])
    bands = dict(zip(("lower", "first_quartile", "third_quartile", "upper"), (risk + limits.T).clip(0, 1), strict=True))
    return {"risk": risk, **bands}


def _corrected(measure: Measure, apparent: float, optimism: FloatArray) -> dict[str, Any]:
    if measure.biased:
        return {"estimate": None, "note": NOT_CORRECTED}
    estimate, undefined = apparent - float(mean_of_existing(optimism)), int(np.isnan(optimism).sum())
    if not np.isfinite(estimate):
        return {"estimate": None, "note": not_estimable(measure).note}
    note = f" Did not exist in {undefined:,} of {len(optimism):,} bootstrap samples." if undefined else ""
    return {"estimate": estimate, "note": NO_INTERVAL + note, "undefined_replicates": undefined}


def _add_arm(plan: Plan, arm: FittedArm, optimism: list[Values], found: Findings) -> Corrected:
    estimates = {}
    for target in targets_of(plan, arm, arm.pool("assess")):
        keys, apparent = keys_of(arm.arm, CORRECTED, target.stratum), target.estimates()
        for measure in target.measures:
            key = target.stratum, measure.name
            fields = _corrected(measure, apparent[measure.name], np.array([one.get(key, np.nan) for one in optimism]))
            estimates[key] = Estimate(
                **keys, measure=measure.name, n=target.size.n, events=target.size.events, **fields
            )
        if target.stratum != WHOLE:
            diagnostics.add_calibration_plot(found, keys_of(arm.arm, "train", target.stratum), target)
        elif arm.arm.calibrator == NONE:
            fit = apparent["auc" if plan.dataset.outcome.binary else "accuracy"]
            found.steps.append(Step.of("apparent_fit", model=arm.arm.model, near_perfect=bool(fit >= NEAR_PERFECT)))
    found.estimates += estimates.values()
    return estimates


def _add_differences(plan: Plan, arms: list[FittedArm], estimates: dict[Arm, Corrected], found: Findings) -> None:
    for arm, reference in comparisons(arms):
        for (stratum, name), own in estimates[arm.arm].items():
            other = estimates[reference.arm][stratum, name]
            row = own.model_dump() | against(reference.arm)
            if own.estimate is None or other.estimate is None:
                row |= {"estimate": None, "note": own.note if own.estimate is None else other.note}
            elif name in unchanged(plan, arm, reference, stratum) and own.estimate == other.estimate:
                row |= {"estimate": 0, "lower": 0, "upper": 0, "interval": "exact", "note": SAME}
            else:
                row["estimate"] = own.estimate - other.estimate
            found.differences.append(Difference(**row))


def correct_for_optimism(plan: Plan, arms: list[FittedArm], run: RunFits, workers: Workers, found: Findings) -> None:
    assert isinstance(plan.design, Optimism)
    splits = [split for split in plan.design.resamples(plan.dataset, plan.study.seed) if _usable(plan, split)]
    if len(splits) < max(plan.design.replicates / 2, 2):
        raise StudyError("design", "most bootstrap samples hold too few of the rarest class", "More data are needed.")
    watched = slice(None, None, 1 + len(plan.dataset) // _WATCHED_ROWS)
    risk_of = {arm.arm: _own_class(arm, watched) for arm in arms}
    optimism: dict[Arm, list[Values]] = defaultdict(list)
    risks: dict[Arm, list[FloatArray]] = defaultdict(list)
    for resampled in progress(_resampled_arms(plan, splits, run), len(splits), "Optimism"):
        for arm in resampled:
            own, original = _measure(plan, arm, "train"), _measure(plan, arm, "assess")
            optimism[arm.arm].append({key: value - original[key] for key, value in own.items()})
            risks[arm.arm].append(risk_of[arm.arm](arm))
    estimates = {arm.arm: _add_arm(plan, arm, optimism[arm.arm], found) for arm in arms}
    resampling = resampling_of(plan)
    for arm in arms:
        keys, first, others = keys_of(arm.arm, CORRECTED), risk_of[arm.arm](arm), np.array(risks[arm.arm])
        found.add_curve(keys, "instability", _instability(first, others))
        found.add_statistic(keys, "instability", {"mean_absolute_difference": np.abs(others - first).mean()})
        if arm.arm.calibrator != NONE:
            add_parameters(plan, arm, resampling, workers, found, {})
    _add_differences(plan, arms, estimates, found)
    found.steps.append(bootstrap_step(plan, resampling, refit=False))
    found.steps.append(Step.of("optimism", used=len(splits), discarded=plan.design.replicates - len(splits)))
