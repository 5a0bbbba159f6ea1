"""The conclusions on recalibration: what was wrong, what the calibrator did, and what it left."""

from collections.abc import Iterator

from calibreport.reading.binary import BinaryReading
from calibreport.results import NONE, Arm
from calibreport.statements import classes, findings
from calibreport.statements.base import Say
from calibreport.statements.paper import Paper
from calibreport.statements.parts.conclusions import one_model

_EFFECTS = {"improved": "improved", "worsened": "worsened", "immaterial": "immaterial", "unchanged": "immaterial"}


def _effect_on(paper: Paper, model: str) -> str:
    return _EFFECTS.get(paper.reading.effect(model).primary.verdict, "effect_unknown")


def effect(paper: Paper, model: str, both: bool = False) -> Say:
    """What the first calibrator did to a model's primary measure, or to that of `both` models."""
    result, name = paper.reading.effect(model), _effect_on(paper, model)
    whose = Say("conclusions.of_either" if name in ("immaterial", "effect_unknown") else "conclusions.of_both")
    whose = whose if both else Say("conclusions.of_one", model=model)
    values = {"method": result.primary.after.calibrator, "measure": result.primary.measure, "whose": whose}
    if result.gain_elsewhere and not both:
        return Say("conclusions.improved_elsewhere", other=result.gain_elsewhere.measure, **values)
    return Say(f"conclusions.{name}", **values)


def _before(paper: Paper, reading: BinaryReading, arm: Arm) -> Iterator[Say]:
    """What was wrong with the original risks. Discrimination comes first if it was weak, or if nothing was."""
    state, horizon = reading.calibration(arm), paper.index.horizon
    faults = one_model.faults_of(paper, arm)
    if faults and not reading.is_weak(arm.model):
        clause = Say("conclusions.gave", model=arm.model, faults=faults, horizon=horizon)
        if paper.steps.design.centres:
            yield Say("conclusions.pooled_before", clause=clause)
        else:
            yield findings.framed(paper, clause, arm, paper.sample if paper.steps.external else None, staged=True)
        return
    yield from (one_model.opening(paper, clause) for clause in one_model.discriminated(paper, arm))
    if faults:
        yield Say("conclusions.faults_before", faults=faults)
    elif state.flat:
        yield Say("conclusions.flat", horizon=None)
    elif state.compatible and state.telling and not state.uneven and not findings.doubtful_shape(paper, arm):
        yield Say("conclusions.unknown_before" if state.imprecise else "conclusions.sound_before")


def _left(paper: Paper, reading: BinaryReading, arm: Arm) -> Iterator[Say]:
    """The faults of the recalibrated risks, set against those of the original ones."""
    earlier = one_model.faults_of(paper, Arm(arm.model, NONE))
    codes, faults = [one.arguments["code"] for one in earlier], one_model.faults_of(paper, arm)
    kept = [one for one in faults if one.arguments["code"] in codes and one.arguments["code"] != "bent"]
    kept = findings.worded([one.arguments["code"] for one in kept])
    if len(kept) < len(faults):
        yield Say("conclusions.faults_after", arm=arm, faults=faults)
    elif paper.steps.design.centres:
        yield Say("findings.pooled_faults", arm=arm, faults=kept)
    elif reading.calibration(arm).level is None and not paper.steps.calibrator(arm.calibrator).fits_spread:
        yield Say("conclusions.spread_untouched", arm=arm, faults=kept)
    else:
        yield from findings.calibration_verdict(paper, arm, in_full=False)


def _after(paper: Paper, reading: BinaryReading, arm: Arm) -> Iterator[Say]:
    before, state = Arm(arm.model, NONE), reading.calibration(arm)
    if findings.doubtful_shape(paper, before) or findings.doubtful_shape(paper, arm):
        yield Say("conclusions.unmended", models=[arm.model])
    elif one_model.faults_of(paper, arm):
        yield from _left(paper, reading, arm)
    elif not one_model.faults_of(paper, before):
        return
    elif findings.is_shown_by_gap(paper, arm):
        change = reading.change(arm, "ece" if paper.question.primary_measure == "ece" else "ici")
        if change.before.estimate is not None and change.after.estimate is not None:
            name = "conclusions.gap_after" if change.verdict == "improved" else "conclusions.gap_unclear"
            yield Say(name, before=change.before.estimate, after=change.after.estimate)
    elif state.compatible:
        yield Say("conclusions.unknown_after" if state.imprecise else "conclusions.sound_after")


def _of_one(paper: Paper, model: str) -> Iterator[Say]:
    reading, before, after = paper.reading, Arm(model, NONE), paper.question.primary
    if not isinstance(reading, BinaryReading):
        yield from (one_model.opening(paper, clause) for clause in one_model.discriminated(paper, before))
        yield from [Say("conclusions.before_of_one")] if findings.is_miscalibrated(paper, before) else []
        yield from (effect(paper, model), *classes.calibration(paper, after))
    else:
        yield from (*_before(paper, reading, before), effect(paper, model), *_after(paper, reading, after))
    yield from (Say("conclusions.reversed") for _ in findings.reversal(paper, after))
    if change := findings.better_calibrator(paper):
        yield Say(
            "conclusions.better_method", method=change.after.calibrator, first=after.calibrator, measure=change.measure
        )


def _both_before(paper: Paper, models: list[str]) -> Iterator[Say]:
    arms, horizon = [Arm(model, NONE) for model in models], paper.index.horizon
    faults = {arm.model: paper.reading.faults(arm) for arm in arms if paper.reading.faults(arm)}
    if len(faults) > 1 and len(set(faults.values())) == 1:
        clause = Say("conclusions.both_gave", faults=findings.worded(faults[models[0]], True), horizon=horizon)
    elif faults:
        worded = {model: findings.worded(own, explained=len(faults) == 1) for model, own in faults.items()}
        entries = [Say("conclusions.risks_were", model=model, faults=own) for model, own in worded.items()]
        clause = Say("conclusions.before", entries=entries)
    elif faulty := [arm.model for arm in arms if findings.is_miscalibrated(paper, arm)]:
        clause = Say("conclusions.before_of_classes", models=faulty)
    else:
        return
    yield findings.placed(clause, findings.named_set(paper))


def _both_after(paper: Paper, models: list[str]) -> Iterator[Say]:
    arms = [Arm(model, paper.question.primary.calibrator) for model in models]
    faulty = [arm.model for arm in arms if findings.is_miscalibrated(paper, arm) or findings.strays(paper, arm)]
    stages = ((arm.model, stage) for arm in arms for stage in (Arm(arm.model, NONE), arm))
    if unmended := [model for model, stage in stages if findings.doubtful_shape(paper, stage)]:
        yield Say("conclusions.unmended", models=unmended)
    if remaining := [model for model in faulty if model not in unmended]:
        yield Say("conclusions.afterwards", models=remaining)


def _of_two(paper: Paper, models: list[str]) -> Iterator[Say]:
    yield from _both_before(paper, models)
    if _effect_on(paper, models[0]) == _effect_on(paper, models[1]):
        yield effect(paper, models[0], both=True)
    else:
        yield from (effect(paper, model) for model in models)
    yield from _both_after(paper, models)
    for model in models:
        yield from findings.chance(paper, model)


def concluded(paper: Paper) -> Iterator[Say]:
    first, *others = paper.question.featured
    models = [first, *(model for model in others if model not in paper.steps.scores)]
    yield from _of_two(paper, models) if models[1:] else _of_one(paper, first)
    yield from () if models[1:] else classes.shortcomings(paper)
    yield from one_model.usefulness(paper, paper.question.arms(models, [paper.question.primary.calibrator]))
