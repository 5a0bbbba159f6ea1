"""The abstract's conclusions. Each rests on an interval that the Results print."""

from collections.abc import Iterator

from calibreport.reading.binary import BinaryReading
from calibreport.reading.verdicts import Change
from calibreport.results import NONE, Arm
from calibreport.statements import findings
from calibreport.statements.base import Say
from calibreport.statements.paper import Paper


def _of_model(paper: Paper) -> Iterator[Say]:
    """The first model's discrimination and calibration, in one sentence."""
    arm, reading = paper.question.primary, paper.reading
    conclusion = reading.on_calibration() if paper.index.has_risks(arm) else None
    for record in findings.discrimination(paper, arm)[:1]:
        values = {"result": record, "horizon": paper.index.horizon}
        if conclusion and conclusion.faults:
            yield Say("conclusions.miscalibrated", faults=findings.worded(conclusion.faults), **values)
        elif conclusion and conclusion.kind == "miscalibrated":
            yield Say("conclusions.confidence_miscalibrated", **values)
        elif conclusion and conclusion.kind == "no_clear_miscalibration" and findings.calibration(paper, arm):
            yield Say("conclusions.no_clear_miscalibration", **values)
        elif conclusion and conclusion.kind == "uneven":
            yield Say("conclusions.uneven", **values)
        elif isinstance(reading, BinaryReading) and conclusion and reading.calibration(arm).compatible:
            is_wide = reading.calibration(arm).imprecise and findings.calibration(paper, arm)
            yield Say("conclusions.calibration_unknown" if is_wide else "conclusions.had", **values)
        else:
            yield Say("conclusions.had", **values)
        if reading.like_chance and record.interval:
            yield Say("conclusions.like_chance")


def _of_rival(paper: Paper, change: Change) -> Iterator[Say]:
    models = {"model": change.model, "reference": change.before.model}
    of_ranks = paper.index.measures[change.measure].topic == "discrimination"
    kind = {"improved": "better", "worsened": "worse", "immaterial": "similar", "unchanged": "similar"}.get(
        change.verdict
    )
    if kind and of_ranks:
        yield Say(f"conclusions.discriminated_{kind}", **models)
    elif kind:
        yield Say(f"conclusions.measure_{kind}", measure=change.measure, **models)
    elif change.verdict == "inconclusive":
        yield Say("conclusions.rival_unknown", measure=change.measure, **models)


def _of_comparison(paper: Paper) -> Iterator[Say]:
    changes = findings.contest(paper)
    if len(changes) == 2 and all(change.verdict == "inconclusive" for change in changes):
        models = {"model": changes[0].model, "reference": changes[0].before.model}
        yield Say("conclusions.rivals_unknown", **models)
    elif said := [statement for change in changes for statement in _of_rival(paper, change)]:
        yield from said
    else:
        yield from _of_model(paper)


def _of_effects(paper: Paper, models: list[str]) -> Iterator[Say]:
    """One sentence for the models on which the first calibrator had the same effect."""
    names = {"improved": "improved", "worsened": "worsened", "immaterial": "immaterial", "unchanged": "immaterial"}
    alike: dict[str, list[Change]] = {}
    for change in (paper.reading.effect(model).primary for model in models):
        alike.setdefault(names.get(change.verdict, "effect_unknown"), []).append(change)
    for name, (first, *others) in alike.items():
        whose = Say("conclusions.of_both") if others else Say("conclusions.of_one", model=first.model)
        yield Say(f"conclusions.{name}", method=first.after.calibrator, measure=first.measure, whose=whose)


def _of_recalibration(paper: Paper) -> Iterator[Say]:
    first, *others = paper.question.featured
    before, after = Arm(first, NONE), paper.question.primary
    yield from findings.calibration_verdict(paper, before, in_full=False)
    yield from _of_effects(paper, [first, *(model for model in others[:1] if model not in paper.steps.scores)])
    if paper.reading.faults(after):
        yield from findings.calibration_verdict(paper, after, in_full=False)


def conclusions(paper: Paper) -> Iterator[Say]:
    lead, aim = paper.lead, paper.question.aim
    model, whole = paper.question.primary.model, paper.whole.lead
    if lead.reading.conclusion.kind == "mistake":
        yield Say("conclusions.mistake")
        return
    if aim == "recalibration":
        yield from _of_recalibration(lead)
    elif aim == "comparison":
        yield from _of_comparison(lead)
    else:
        yield from _of_model(lead)
        recalibrated = whole.question.calibrators and model not in paper.steps.scores
        if recalibrated and whole.reading.effect(model).primary.verdict == "improved":
            yield from _of_effects(whole, [model])
        for change in findings.contest(lead)[:1]:
            yield from _of_rival(lead, change) if change.verdict != "inconclusive" else ()
    if len(paper.sets) > 1:
        yield Say("conclusions.first_set", sample=lead.sample)
    if paper.reading.leaks or paper.reading.alert("separated", model):
        yield Say("conclusions.leak")
    elif aim == "development" and not paper.steps.external and not lead.reading.like_chance:
        yield Say("conclusions.needs_validation")
