"""What the intervals and the curve show of one arm's calibration."""

from collections.abc import Iterator, Sequence

from calibreport.reading.binary import BinaryReading
from calibreport.reading.curve import Stray, has_few_risks
from calibreport.reading.multiclass import MulticlassReading
from calibreport.reading.verdicts import OFF, side
from calibreport.results import NONE, Arm
from calibreport.results.counts import Masked
from calibreport.statements.base import Say
from calibreport.statements.findings.framing import (
    framed,
    placed,
)
from calibreport.statements.findings.results import (
    doubtful_shape,
    is_raised,
)
from calibreport.statements.paper import Paper


def _counts_are_plain(paper: Paper) -> bool:
    """Whether the O:E ratio is that of the events as they were counted."""
    tested = paper.evaluation.tested
    is_masked = isinstance(tested.events, Masked) or isinstance(tested.n, Masked)
    return not (paper.index.horizon or paper.steps.weights or paper.index.corrected or is_masked)


def _mean_worsened(paper: Paper, arm: Arm) -> bool:
    """Whether a calibrator clearly moved the O:E ratio further from 1."""
    change = paper.reading.change(arm, "oe_ratio")
    return side(change.difference, 0) == side(change.before, 1) in OFF


def _of_confidence(paper: Paper, arm: Arm) -> Say:
    """Which way the confidence erred, where the interval of a fitted temperature shows it."""
    arms = paper.question.arms([arm.model], paper.question.calibrators) if arm.calibrator == NONE else []
    learned = (one for fit in arms for one in paper.index.parameters(fit, final=True) if one.parameter == "temperature")
    for temperature in learned:
        if temperature.lower and temperature.upper and not temperature.lower <= 1 <= temperature.upper:
            return Say(
                "findings.overconfident" if temperature.lower > 1 else "findings.underconfident", model=arm.model
            )
    return Say("findings.confidence_miscalibrated", arm=arm)


def worded(faults: Sequence[str], explained: bool = False) -> list[Say]:
    """The abstract has no Methods to say what a fault of spread means, so there it is `explained`."""
    return [Say(f"findings.{'too_wide' if explained and code == 'extreme' else 'fault'}", code=code) for code in faults]


def is_miscalibrated(paper: Paper, arm: Arm) -> bool:
    if isinstance(paper.reading, MulticlassReading):
        return paper.reading.misjudges_confidence(arm)
    return bool(paper.reading.faults(arm))


def _was_imprecise(paper: Paper, arm: Arm) -> bool:
    """Whether a paper on recalibration has said so of the original risks already."""
    if arm.calibrator == NONE or paper.question.aim != "recalibration" or not isinstance(paper.reading, BinaryReading):
        return False
    before = paper.reading.calibration(Arm(arm.model, NONE))
    return before.compatible and before.imprecise


def calibration_verdict(paper: Paper, arm: Arm, in_full: bool = True, explained: bool = False) -> Iterator[Say]:
    """In plain terms, what the intervals of `calibration` show.

    `in_full`, a wrong mean is given in events, and intervals that show nothing are said to.
    """
    reading = paper.reading
    if not paper.index.has_risks(arm) or reading.mistake(arm.model) or not reading.judges(arm):
        return
    if not isinstance(reading, BinaryReading):
        if is_miscalibrated(paper, arm):
            before = arm.calibrator != NONE and is_miscalibrated(paper, Arm(arm.model, NONE))
            clause = _of_confidence(paper, arm)
            if before:
                yield Say("findings.confidence_still", arm=arm)
            else:
                yield placed(clause) if in_full else framed(paper, clause, arm, staged=bool(paper.question.calibrators))
        return
    state = reading.calibration(arm)
    faults = worded(state.faults, explained)
    if faults and in_full and state.level and state.oe.estimate and _counts_are_plain(paper):
        observed = paper.evaluation.tested.events or 0
        numbers = {"expected": observed / state.oe.estimate, "observed": observed}
        faults[list(state.faults).index(state.level)] = Say("findings.fault_in_events", code=state.level, **numbers)
    if state.faults == ("bent",) and arm.calibrator != NONE and doubtful_shape(paper, Arm(arm.model, NONE)):
        yield Say("findings.bent_as_before", arm=arm)
    elif faults and state.still and paper.steps.design.centres and not _mean_worsened(paper, arm):
        yield Say("findings.pooled_faults", arm=arm, faults=faults)
    elif faults and state.still:
        earlier = reading.faults(Arm(arm.model, NONE))
        remaining = [said for code, said in zip(state.faults, faults, strict=True) if code in earlier]
        grew = state.level in earlier and _mean_worsened(paper, arm)
        yield Say("findings.faults_grew" if grew else "findings.faults_remain", arm=arm, faults=remaining)
        if new := [said for said in faults if said not in remaining]:
            yield Say("findings.new_faults", faults=new)
    elif faults:
        yield Say("findings.faults", arm=arm, faults=faults)
    elif state.borderline and in_full:
        direction = "low" if side(state.borderline, 0) == "above" else "high"
        yield Say("findings.borderline", arm=arm, intercept=state.borderline, direction=direction)
    elif doubtful_shape(paper, arm):
        yield from [Say("findings.error_unchanged")] if arm.calibrator != NONE else []
    elif state.compatible and state.telling and not state.uneven and not state.imprecise:
        horizon = paper.index.horizon if len(paper.horizons) > 1 else None
        yield Say("findings.no_clear_miscalibration", arm=arm, horizon=horizon)
    elif state.compatible and state.telling and state.imprecise and not explained and not _was_imprecise(paper, arm):
        first = reading.calibration(primary := paper.question.primary) if paper.question.aim == "comparison" else None
        if first and arm != primary and first.compatible and first.telling and first.imprecise:
            yield Say("findings.also_unknown")
        else:
            yield Say("findings.calibration_unknown", arm=arm, measures=[record.measure for record in state.wide])
    if state.flat and in_full:
        if arm.model in paper.steps.scores:
            yield Say("findings.unconverted", model=arm.model)
        else:
            is_falling = (state.slope.estimate or 0) <= 0 and reading.like_chance(arm.model)
            yield Say("findings.falling" if is_falling else "findings.flat")


def has_no_curve(paper: Paper, arm: Arm) -> bool:
    """Whether the calibration plot shows only groups, since the arm has few distinct risks."""
    return has_few_risks(paper.index.curve(arm, "risks"))


def strays(paper: Paper, arm: Arm) -> list[Stray]:
    reading = paper.reading
    return reading.strays(arm) if isinstance(reading, BinaryReading) and paper.index.has_risks(arm) else []


def _stretch(stray: Stray) -> Say:
    lowest, highest = (float(f"{risk:.2g}") for risk in (stray.lowest, stray.highest))
    where = "above" if stray.to_end else "below" if stray.from_start else "near" if lowest == highest else "between"
    return Say(f"findings.{where}", lowest=lowest, highest=highest)


def straying(paper: Paper, arm: Arm) -> Iterator[Say]:
    """The predicted risks at which the calibration curve clearly left the diagonal, unless a wrong mean says it all."""
    found = strays(paper, arm)
    stretches = {one.fault: [_stretch(other) for other in found if other.fault == one.fault] for one in found}
    if found and not (len(stretches) == 1 and found[0].fault in paper.reading.faults(arm)):
        stage = "after" if arm.calibrator != NONE and arm.model not in paper.steps.scores else "only"
        entries = [
            Say("findings.strayed_at", stretches=own, direction=fault, stage=stage) for fault, own in stretches.items()
        ]
        state = paper.reading.calibration(arm) if isinstance(paper.reading, BinaryReading) else None
        is_contrary = state and state.compatible
        yield Say("findings.strayed_yet" if is_contrary else "findings.strayed", entries=entries)


def gap_off_the_curve(paper: Paper, arm: Arm) -> tuple[float, float] | None:
    """For a fault of shape, the predicted and observed risk of the worst group, unless a stray holds that."""
    groups = paper.index.curve(arm, "groups")
    if "bent" not in paper.reading.faults(arm) or not groups:
        return None
    pairs = [pair for pair in zip(groups["risk"], groups["observed"], strict=True) if None not in pair]
    predicted, observed = max(pairs, key=lambda pair: abs(pair[0] - pair[1]))
    is_told = any(one.lowest <= predicted <= one.highest for one in strays(paper, arm))
    return None if is_told else (predicted, min(max(observed, 0), 1))


def calibration_in_detail(paper: Paper, arm: Arm) -> Iterator[Say]:
    """Where a fault of shape lay, and why a high slope was not called one."""
    reading = paper.reading
    if not isinstance(reading, BinaryReading) or not paper.index.has_risks(arm) or reading.mistake(arm.model):
        return
    state = reading.calibration(arm)
    yield from straying(paper, arm)
    if gap := gap_off_the_curve(paper, arm):
        yield Say("findings.largest_gap", predicted=gap[0], observed=gap[1])
    if state.judged and state.telling and is_raised(paper, arm):
        yield Say("findings.coarse_slope", n=next(step.clipped for step in paper.steps.arms if step.arm == arm))
