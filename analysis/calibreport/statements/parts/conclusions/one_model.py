"""The conclusions on one model: its discrimination, calibration and usefulness."""

from collections.abc import Iterator

from calibreport.reading.base import Fault
from calibreport.reading.binary import BinaryReading
from calibreport.reading.multiclass import MulticlassReading
from calibreport.results import Arm
from calibreport.statements import classes, findings
from calibreport.statements.base import Say
from calibreport.statements.paper import Paper
from calibreport.statements.parts.variation import faulty_horizons


def one_of_several(paper: Paper) -> float | None:
    """The horizon, if a sentence must name it because there are others."""
    return paper.index.horizon if len(paper.horizons) > 1 else None


def _by_curve(paper: Paper, arm: Arm) -> Say | None:
    """The fault of shape that the curve shows."""
    found = findings.strays(paper, arm)
    if len({one.fault for one in found}) > 1:
        return Say("conclusions.both_ways", code="bent")
    gap = findings.gap_off_the_curve(paper, arm)
    if not found or (gap and (gap[0] > gap[1]) != (found[0].fault == "high")):
        return None  # One direction would be half of the story.
    which = "several" if found[1:] else "higher" if found[0].to_end else "lower" if found[0].from_start else "middle"
    return Say("conclusions.in_part", code="bent", which=which, direction=found[0].fault)


def _worded(paper: Paper, arm: Arm, fault: Fault) -> Say:
    return (fault == "bent" and _by_curve(paper, arm)) or findings.worded([fault], explained=True)[0]


def faults_of(paper: Paper, arm: Arm) -> list[Say]:
    """What was wrong with an arm's risks, by the intervals of its measures or else by its curve."""
    if faults := paper.reading.faults(arm):
        return [_worded(paper, arm, fault) for fault in faults]
    return list(filter(None, [_by_curve(paper, arm)]))


def _subject(paper: Paper) -> Say:
    """The first model, with what it came to after any selection."""
    model = paper.question.primary.model
    candidates = paper.index.of_model("selection", model) if paper.question.aim == "development" else []
    kept = [record.predictor for record in candidates if record.final]
    if candidates and not kept:
        return Say("conclusions.procedure")
    if len(kept) == len(candidates):
        return Say("conclusions.model", model=model)
    return Say("conclusions.model_of_few" if len(kept) < 3 else "conclusions.model_of_several", model=model, kept=kept)


def discriminated(paper: Paper, arm: Arm) -> Iterator[Say]:
    """The clause on the first model's discrimination."""
    for record in findings.discrimination(paper, arm)[:1]:
        name = f"conclusions.{paper.reading.discrimination(arm.model) or 'had'}"
        yield Say(name, subject=_subject(paper), result=record, horizon=paper.index.horizon)


def opening(paper: Paper, clause: Say, is_of_ranks: bool = True) -> Say:
    """The first sentence, which says where its results come from."""
    if paper.steps.design.centres and is_of_ranks and paper.question.aim != "recalibration":
        return findings.over_centres(paper, clause, paper.question.primary.model)
    return findings.placed(clause, paper.sample if paper.steps.external else None)


def _at_each_horizon(paper: Paper, arm: Arm) -> list[Say]:
    """Each fault, with the horizons at which it was found."""
    horizons: dict[Fault, list[float]] = {}
    for view, faults in [(paper, paper.reading.faults(arm)), *faulty_horizons(paper)]:
        for fault in faults:
            horizons.setdefault(fault, []).append(view.index.horizon or 0)
    sharing: dict[tuple[float, ...], list[Say]] = {}
    for fault, times in horizons.items():
        sharing.setdefault(tuple(sorted(times)), []).append(_worded(paper, arm, fault))
    return [Say("conclusions.at_times", faults=faults, horizons=times) for times, faults in sharing.items()]


def _of_risks(paper: Paper, reading: BinaryReading, arm: Arm) -> Iterator[Say]:
    state, horizon, faults = reading.calibration(arm), one_of_several(paper), faults_of(paper, arm)
    values = {"model": arm.model, "what": "human" if arm.model in paper.manuscript.humans else "risks"}
    is_unknown = state.compatible and state.imprecise and state.telling
    has_others = any(faulty_horizons(paper))
    if faults and not state.faults:
        name = "unknown_but" if is_unknown else "however" if _is_sound(paper, arm) else "miscalibrated"
        yield Say(f"conclusions.{name}", faults=faults, horizon=horizon, **values)
    elif is_unknown:
        yield Say("conclusions.calibration_unknown", model=arm.model, horizon=horizon)
    elif faults and not has_others:
        is_pooled = paper.steps.design.centres and arm.model in paper.steps.fitted
        name = "conclusions.miscalibrated_together" if is_pooled else "conclusions.miscalibrated"
        yield Say(name, faults=faults, horizon=horizon, **values)
    if has_others:
        yield Say("conclusions.miscalibrated_at", entries=_at_each_horizon(paper, arm), **values)
    if state.flat and not reading.like_chance(arm.model):
        is_score = arm.model in paper.steps.scores
        yield Say("conclusions.unconverted") if is_score else Say("conclusions.flat", horizon=horizon)


def _of_probabilities(paper: Paper, reading: MulticlassReading, arm: Arm) -> Iterator[Say]:
    if said := list(classes.calibration(paper, arm)):
        yield from said
    elif reading.has_wide_slopes(arm):
        yield Say("conclusions.calibration_unknown", model=arm.model, horizon=None)
    elif any(one.interval for one in findings.calibration(paper, arm)) and not reading.like_chance(arm.model):
        yield Say("conclusions.not_shown")


def _is_sound(paper: Paper, arm: Arm) -> bool:
    return bool(findings.calibration(paper, arm)) and paper.reading.on_calibration().kind == "no_clear_miscalibration"


def usefulness(paper: Paper, arms: list[Arm]) -> Iterator[Say]:
    """That none of some arms had a clear net benefit, or that the only one had little. Chance has said as much."""
    ranges = [findings.useful(paper, arm) for arm in arms]
    if None in ranges or all(paper.reading.like_chance(arm.model) for arm in arms):
        return
    if not any(found and found.ranges for found in ranges):
        yield (
            Say("conclusions.neither_benefits", first=arms[0].model, second=arms[1].model)
            if arms[1:]
            else Say("conclusions.no_clear_benefit", model=arms[0].model)
        )
    elif (found := ranges[0]) and found.is_narrow and not arms[1:]:
        clause = Say("conclusions.little_benefit", model=arms[0].model, lowest=found.lowest, highest=found.highest)
        yield findings.framed(paper, clause, arms[0])


def concluded(paper: Paper) -> Iterator[Say]:
    arm, reading = paper.question.primary, paper.reading
    is_pooled = bool(paper.steps.design.centres) and arm.model in paper.steps.fitted
    for clause in discriminated(paper, arm):
        if _is_sound(paper, arm) and not is_pooled:
            name = "sound" if clause.name == "conclusions.had" else "sound_though_weak"
            horizon = one_of_several(paper) if any(faulty_horizons(paper)) else None
            clause = Say(f"conclusions.{name}", clause=clause, result=clause.arguments["result"], horizon=horizon)
        yield opening(paper, clause)
        if _is_sound(paper, arm) and is_pooled:
            yield Say("conclusions.sound_together")
        if isinstance(reading, MulticlassReading):
            yield from (*classes.shortcomings(paper), *_of_probabilities(paper, reading, arm))
        elif isinstance(reading, BinaryReading) and paper.index.has_risks(arm):
            yield from (*_of_risks(paper, reading, arm), *usefulness(paper, [arm]))
            found = findings.useful(paper, arm)
            if arm.model in paper.steps.scores and found and found.ranges and not found.is_narrow:
                yield Say("conclusions.benefit", ranges=findings.spans(found))  # Its calibration is none of its own.
