"""Sets each claim in the reading of a simulated study against the truth."""

import itertools

import numpy as np

from calibreport.reading.binary import WIDE
from calibreport.reading.verdicts import SLIGHT, side

KINDS = {
    "effect": "Recalibration improved or worsened the primary measure",
    "other measures": "It improved or worsened another measure",
    "immaterial": "No material difference",
    "fault": "The risks were miscalibrated, in a named way",
    "fault after": "So were the recalibrated risks",
    "no fault": "No clear miscalibration",
    "better loss": "One model had the better primary measure",
    "better AUC": "One model had the better AUC",
    "beaten": "Another model did better than the first",
    "rival's fault": "One of several models was miscalibrated, in a named way",
    "reversed": "The predictions run against the outcome",
    "levels differ": "Centres or subgroups differ",
    "level's fault": "A named centre or subgroup was miscalibrated",
    "AUC": "The leading AUC of a bootstrap validation",
}
TIE = 0.002
"""An O:E ratio, slope or AUC this near its null value counts as equal to it, so any direction is false."""
FLATTERING = 0.1
"""An AUC with no interval is false if it exceeds the truth by this much."""
OWN = ("auc", "brier", "oe_ratio", "calibration_slope", "sensitivity")
_FAULTS = {"low": ("oe_ratio", 1, 1), "high": ("oe_ratio", 1, -1), "inverse": ("calibration_slope", 0, -1)}
_FAULTS |= {"moderate": ("calibration_slope", 1, 1), "extreme": ("calibration_slope", 1, -1)}


def _of_change(change, kind, view, truth):
    if change.decided or change.verdict == "immaterial":
        before, after = (truth(record.arm, change.measure) for record in (change.before, change.after))
        gain = (after - before) * (1 if view.index.measures[change.measure].better == "higher" else -1)
        if change.decided:
            yield kind, (gain if change.verdict == "improved" else -gain) > 1e-9
        else:
            yield "immaterial", abs(gain) < SLIGHT * abs(before)


def _of_calibration(population, view, reading, truth):
    for kind, arm in zip(
        ("fault", "fault after"),
        view.question.arms([view.question.primary.model], view.question.first_calibrators),
        strict=False,
    ):
        for measure, null, sign in map(_FAULTS.get, reading.faults(arm)):
            yield kind, sign * (truth(arm, measure) - null) > TIE
    for faults, models in reading.faulty(
        view.layout.featured if view.question.aim == "comparison" else view.question.models[1:]
    ).items():
        for arm, fault in itertools.product(view.question.arms(models, [view.question.primary.calibrator]), faults):
            measure, null, sign = _FAULTS[fault]
            yield "rival's fault", sign * (truth(arm, measure) - null) > TIE
    if population.classes > 2 and reading.conclusion.kind == "miscalibrated":
        yield "fault", population.slope != 1
    if reading.conclusion.kind == "no_clear_miscalibration":
        places = ["", *(level.key for level in view.index.levels())]
        values = [
            truth(view.question.primary, name, place) for name in ("oe_ratio", "calibration_slope") for place in places
        ]
        yield "no fault", all(1 / WIDE < value < WIDE for value in values)


def _of_levels(population, view, reading, truth):
    if reading.alert("levels_differ", "site"):
        yield "levels differ", len(set(population.sites)) > 1
    for astray in reading.strata(view.index.levels()).astray:
        for sign, levels in ((1, astray.above), (-1, astray.below)):
            for level in levels:
                yield "level's fault", sign * (truth(view.question.primary, astray.measure, level.key) - 1) > TIE


def claims(population, view, reading, truth):
    """The kind of each claim, and whether it is true."""
    if view.question.calibrators:
        effect = reading.effect(view.question.primary.model)
        yield from _of_change(effect.primary, "effect", view, truth)
        for change in (change for changes in effect.others.values() for change in changes):
            yield from _of_change(change, "other measures", view, truth)
    for rivalry in reading.rivalries():
        for change in rivalry.changes:
            yield from _of_change(change, "better AUC" if change.measure == "auc" else "better loss", view, truth)
            if change.difference.p_value is not None and {change.model, rivalry.reference} == {"second", "third"}:
                yield "DeLong", change.difference.p_value > 0.05
    for rivalry in reading.beaten_by:
        for change in rivalry.measures("improved"):
            yield from _of_change(change, "beaten", view, truth)
    if reading.alert("reversed", view.question.primary.model):
        yield "reversed", truth(reading.baseline, "auc") < 0.5 - TIE
    if view.index.corrected:
        yield "AUC", view.index.estimate(reading.baseline, "auc").estimate < truth(reading.baseline, "auc") + FLATTERING
    yield from _of_calibration(population, view, reading, truth)
    yield from _of_levels(population, view, reading, truth)


def intervals(view, truth):
    """Whether the intervals held the truth: of differences between fitted models, and of each subgroup's AUC."""
    for model in view.steps.fitted[1:] if not view.index.corrected else []:
        arms = view.question.arms([view.steps.fitted[0], model], ["none"])
        for measure in ("log_loss", "brier", "auc"):
            record = view.index.difference(arms[1], measure, arms[0])
            true = truth(arms[1], measure) - truth(arms[0], measure)
            for kind, stretch in (("difference in", 1), ("stretched", view.steps.stretch(view.steps.fitted[0], model))):
                yield f"{kind} {measure}", side(record, true, stretch) == "compatible"
    for level in view.index.levels(centres=False) if view.steps.fitted else []:
        record = view.index.estimate(view.question.primary, "auc", subgroup=level.key)
        if record.lower is not None:
            yield "subgroup auc", record.lower <= truth(view.question.primary, "auc", level.key) <= record.upper


def own_intervals(view, truth):
    """Whether the primary arm's intervals held the truth, and with thresholds those of its bands and decision curve."""
    arm = view.question.primary
    for measure in OWN:
        yield measure, side(view.index.estimate(arm, measure), truth(arm, measure)) == "compatible"
    if bands := view.index.curve(arm, "bands"):
        for *ends, lower, upper in zip(*map(bands.get, ("from", "to", "lower", "upper")), strict=True):
            yield "band", lower <= truth.rate_between(arm, *ends) <= upper
        curve = view.index.curve(arm, "decision_band")
        lower, upper = (
            np.interp(view.steps.measures.threshold, curve["threshold"], curve[k]) for k in ("lower", "upper")
        )
        yield "decision curve", lower <= truth(arm, "net_benefit") <= upper
