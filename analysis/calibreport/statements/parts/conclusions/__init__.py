"""The abstract's conclusions. Each rests on an interval that the Results print."""

from collections.abc import Iterator

from calibreport.reading.limitations import is_too_good
from calibreport.statements import classes, findings
from calibreport.statements.base import Say
from calibreport.statements.paper import Paper
from calibreport.statements.parts.conclusions import comparison, one_model, recalibration, variation


def _of_leaks(paper: Paper) -> Say:
    if columns := paper.reading.leaking:
        return Say("conclusions.leak_through", columns=columns)
    return Say("conclusions.repeated") if paper.reading.leaks else Say("conclusions.leak")


def _is_promising(paper: Paper) -> bool:
    """Whether anyone would go on to use the first model."""
    arm = paper.question.primary
    useful = findings.useful(paper, arm)
    is_useless = useful and (useful.lowest is None or useful.is_narrow)
    return not (is_useless or paper.reading.is_weak(arm.model) or classes.is_idle(paper))


def _next_step(paper: Paper) -> Iterator[Say]:
    """What may overturn the results, or else what should follow them."""
    lead, aim, model = paper.lead, paper.question.aim, paper.question.primary.model
    if is_too_good(paper.index, model):
        yield Say("limitations.too_good", models=[model])
    elif paper.reading.leaks or paper.reading.alert("separated", model):
        yield _of_leaks(paper)
    elif paper.reading.uneven_exclusions and {"low", "high"} & set(lead.reading.faults(lead.reading.baseline)):
        yield Say("conclusions.uneven_exclusions")
    elif paper.steps.external or not _is_promising(lead):
        return
    elif aim == "recalibration":
        if lead.reading.effect(model).primary.verdict == "improved":
            yield Say("conclusions.needs_validation_of_either")
    elif model in paper.steps.fitted and aim != "comparison":
        yield Say("conclusions.needs_validation")
    elif model in paper.steps.fitted and any(change.decided for change in findings.contest(lead)):
        yield Say("conclusions.needs_validation_of_either")


def conclusions(paper: Paper) -> Iterator[Say]:
    lead, aim = paper.lead, paper.question.aim
    model, whole = paper.question.primary.model, paper.whole.lead
    if lead.reading.conclusion.kind == "mistake":
        yield Say("conclusions.mistake")
        return
    if aim == "recalibration":
        yield from recalibration.concluded(lead)
    elif aim == "comparison" and findings.contest(lead):
        yield from comparison.concluded(lead)
    else:
        yield from one_model.concluded(lead)
        recalibrated = whole.question.calibrators and model not in paper.steps.scores
        if recalibrated and whole.reading.effect(model).primary.verdict == "improved":
            yield recalibration.effect(whole, model)
        yield from comparison.in_brief(lead)
    if aim != "recalibration":
        yield from comparison.of_several(lead)
    yield from variation.concluded(paper)
    yield from _next_step(paper)
