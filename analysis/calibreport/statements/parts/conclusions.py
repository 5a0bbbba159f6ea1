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
            name = "miscalibrated" if isinstance(reading, BinaryReading) else "classes_miscalibrated"
            clause = Say(f"conclusions.{name}", faults=findings.worded(conclusion.faults), **values)
        elif conclusion and conclusion.kind == "miscalibrated":
            clause = Say("conclusions.confidence_miscalibrated", **values)
        elif conclusion and conclusion.kind == "no_clear_miscalibration" and findings.calibration(paper, arm):
            clause = Say("conclusions.no_clear_miscalibration", **values)
        elif conclusion and conclusion.kind == "uneven":
            clause = Say("conclusions.uneven", **values)
        elif isinstance(reading, BinaryReading) and conclusion and reading.calibration(arm).compatible:
            is_wide = reading.calibration(arm).imprecise and findings.calibration(paper, arm)
            clause = Say("conclusions.calibration_unknown" if is_wide else "conclusions.had", **values)
        else:
            clause = Say("conclusions.had", **values)
        yield findings.placed(clause, findings.named_set(paper))
        if reading.like_chance and record.interval:
            yield Say("conclusions.like_chance")
        elif (useful := findings.useful(paper, arm)) and useful.lowest is None:
            yield Say("conclusions.no_clear_benefit")


def _of_rival(paper: Paper, change: Change, again: bool = False) -> Iterator[Say]:
    models = {"model": change.model, "reference": change.before.model}
    of_ranks = paper.index.measures[change.measure].topic == "discrimination"
    kind = {"improved": "better", "worsened": "worse", "immaterial": "similar", "unchanged": "similar"}.get(
        change.verdict
    )
    if (
        paper.reading.added
        and change.model == paper.question.primary.model
        and (kind or change.verdict == "inconclusive")
    ):
        what = Say("conclusions.it") if again else Say("conclusions.adding", added=paper.reading.added)
        yield Say(f"conclusions.addition_{kind or 'unclear'}", what=what, measure=change.measure)
    elif kind and of_ranks:
        yield Say(f"conclusions.discriminated_{kind}", **models)
    elif kind:
        yield Say(f"conclusions.measure_{kind}", measure=change.measure, **models)
    elif change.verdict == "inconclusive":
        whom = Say("conclusions.they") if again else Say("conclusions.the_two", **models)
        yield Say("conclusions.rival_unknown", measure=change.measure, whom=whom)


def _of_comparison(paper: Paper) -> Iterator[Say]:
    changes = findings.contest(paper)
    if len(changes) == 2 and all(change.verdict == "inconclusive" for change in changes):
        models = {"model": changes[0].model, "reference": changes[0].before.model}
        yield Say("conclusions.rivals_unknown", **models)
    elif paper.reading.added and [change.verdict for change in changes] == ["improved", "improved"]:
        values = {"measures": [change.measure for change in changes], "horizon": paper.index.horizon}
        yield Say("conclusions.addition_better_in_both", added=paper.reading.added, **values)
    elif said := [statement for at, one in enumerate(changes) for statement in _of_rival(paper, one, at > 0)]:
        yield from said
    else:
        yield from _of_model(paper)


_EFFECTS = {"improved": "improved", "worsened": "worsened", "immaterial": "immaterial", "unchanged": "immaterial"}


def _effect_on(paper: Paper, model: str) -> str:
    return _EFFECTS.get(paper.reading.effect(model).primary.verdict, "effect_unknown")


def _of_effect(paper: Paper, model: str, both: bool = False) -> Say:
    change = paper.reading.effect(model).primary
    whose = Say("conclusions.of_both") if both else Say("conclusions.of_one", model=model)
    name = f"conclusions.{_effect_on(paper, model)}"
    return Say(name, method=change.after.calibrator, measure=change.measure, whose=whose)


def _of_recalibration(paper: Paper) -> Iterator[Say]:
    first, *others = paper.question.featured
    second = next((model for model in others if model not in paper.steps.scores), None)
    before, after = Arm(first, NONE), paper.question.primary
    remains = paper.reading.faults(after)
    are_alike = second is not None and not remains and _effect_on(paper, first) == _effect_on(paper, second)
    yield from findings.calibration_verdict(paper, before, in_full=False)
    yield _of_effect(paper, first, both=are_alike)
    if remains:
        yield from findings.calibration_verdict(paper, after, in_full=False)
    if second and not are_alike:
        yield _of_effect(paper, second)


def _in_other_sets(paper: Paper) -> Iterator[Say]:
    arm = paper.question.primary
    pairs = [(record, one.sample) for one in paper.sets[1:] for record in findings.discrimination(one, arm)[:1]]
    if len(pairs) == 1:
        yield Say("conclusions.other_set", result=pairs[0][0], sample=pairs[0][1])
    if clear := [test.measure for test in paper.reading.between_sets if test.clear]:
        yield Say("conclusions.sets_differed", measures=clear)


def _is_promising(paper: Paper) -> bool:
    useful = findings.useful(paper, paper.question.primary)
    return not paper.reading.like_chance and not (useful and useful.lowest is None)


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
        for arm in (arm for arm in (lead.question.primary, lead.question.reference) if findings.contest(lead)):
            if faults := lead.reading.faults(arm):
                yield Say("conclusions.faults", model=arm.model, faults=findings.worded(faults))
    else:
        yield from (*_of_model(lead), *_in_other_sets(paper))
        recalibrated = whole.question.calibrators and model not in paper.steps.scores
        if recalibrated and whole.reading.effect(model).primary.verdict == "improved":
            yield _of_effect(whole, model)
        for change in findings.contest(lead)[:1]:
            yield from _of_rival(lead, change) if change.verdict != "inconclusive" else ()
    if len(paper.sets) > 1 and aim in ("recalibration", "comparison"):
        yield Say("conclusions.first_set", sample=lead.sample)
    if paper.reading.leaks or paper.reading.alert("separated", model):
        columns = list(dict.fromkeys(alert.column for alert in paper.reading.leaks))
        yield Say("conclusions.leak_through", columns=columns) if columns else Say("conclusions.leak")
    elif aim == "development" and not paper.steps.external and _is_promising(lead):
        yield Say("conclusions.needs_validation")
