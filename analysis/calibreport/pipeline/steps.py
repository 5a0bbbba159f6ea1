"""What really ran, as the facts from which the Methods are written."""

from collections import Counter
from typing import Any

import numpy as np

from calibreport.core.dataset import Split
from calibreport.core.scores import CLIP
from calibreport.models.model import Model
from calibreport.pipeline.arms import FittedArm
from calibreport.pipeline.scoring import Scored
from calibreport.results import NONE, Step
from calibreport.splits.designs import ByGroup
from calibreport.study.plan import Plan

FLAT = 0.1
"""Logits with a smaller standard deviation keep almost every risk within five points of the others."""


def plain(value: Any) -> Any:
    """An estimator's setting as a JSON value."""
    if isinstance(value, np.generic | np.ndarray):
        return plain(value.tolist())
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    finite = not isinstance(value, float) or np.isfinite(value)
    return value if finite and isinstance(value, str | int | float | None) else " ".join(repr(value).split())


def _sizes(plan: Plan, split: Split) -> dict[str, Any]:
    outcome = plan.dataset.outcome
    roles = {"train": split.train, "calibrate": split.calibrate, "assess": split.assess}
    sizes = {role: {"n": len(rows), "events": outcome.events(rows)} for role, rows in roles.items()}
    return {"repeat": split.repeat, "fold": split.fold, **sizes}


def design_step(plan: Plan) -> Step:
    dataset = plan.dataset
    used = np.zeros(len(dataset), dtype=bool)
    for split in plan.splits:
        used[split.train] = used[split.assess] = True
        used[split.calibrate] |= plan.calibrates
    parameters = next((step.facts["parameters"] for step in plan.steps if step.kind == "predictors"), None)
    training = [dataset.outcome.counts(split.train) for split in plan.splits] if parameters else []
    return Step.of(
        "design",
        events_per_parameter=[float(sizes.min()) / (parameters or 1) for sizes in training],
        name=plan.design.kind,
        shares_rows=plan.design.shares_rows,
        mutual=plan.design.mutual,
        splits=[_sizes(plan, split) for split in plan.splits],
        final=_sizes(plan, plan.final),
        unused=int(np.count_nonzero(~used)),
        **plan.design.facts(dataset),
    )


def subgroup_steps(plan: Plan) -> list[Step]:
    tested = np.unique(np.concatenate([split.assess for split in plan.splits]))
    steps = []
    for column, values in plan.dataset.subgroups.items():
        sizes = np.bincount(values.codes[tested] + 1, minlength=len(values.categories) + 1)
        levels = [level for level, size in zip(values.categories, sizes[1:], strict=True) if size]
        centres = isinstance(plan.design, ByGroup) and plan.design.column == column
        steps.append(Step.of("subgroup", column=column, levels=levels, missing=int(sizes[0]), centres=centres))
    return steps


def model_step(plan: Plan, model: Model, folds: list[Scored], final: Scored) -> Step:
    spreads = [np.std(one.assess.logits(), axis=0).max() for one in folds if one.assess is not None]
    return Step.of(
        "model",
        name=model.name,
        method=model.kind,
        estimator=type(model.prototype).__name__,
        params=plain(model.params),
        grid=plain(model.grid),
        gives_logits=model.gives_logits,
        internal_platt=model.internal_platt,
        class_weight=model.class_weights(plan.dataset.outcome.classes),
        chosen=[plain(one.settings) for one in folds],
        final=plain(final.settings),
        fits=len(folds),
        unconverged=sum(not one.converged for one in folds),
        flat=int(sum(spread < FLAT for spread in spreads)),
    )


def arm_step(plan: Plan, arm: FittedArm) -> Step:
    pooled = arm.pool("assess")
    caveats = Counter(fold.calibrator.caveat_ for fold in arm.folds) if arm.arm.calibrator != NONE else Counter()
    return Step.of(
        "arm",
        **arm.arm._asdict(),
        keeps_order=arm.keeps_order,
        clipped=len(np.unique(pooled.rows[pooled.scores.clipped()])),
        clip=CLIP,
        fits=len(arm.folds),
        caveats={caveat: count for caveat, count in caveats.items() if caveat},
        final_caveat=arm.final.calibrator.caveat_ if arm.final and arm.arm.calibrator != NONE else "",
    )


def method_steps(plan: Plan) -> list[Step]:
    study = plan.study
    steps = [Step.of("tuning", **study.tuning.model_dump())] if plan.models else []
    for name, calibrator in plan.calibrators.items():
        if name != NONE:
            settings = {key: value for key, value in calibrator.get_params().items() if key != "scale"}
            steps.append(
                Step.of(
                    "calibrator", name=name, method=calibrator.kind, settings=settings, fits_mean=calibrator.fits_mean
                )
            )
    return [*steps, Step.of("measures", threshold=study.threshold, bins=plan.bins.count, bin_kind=plan.bins.kind)]
