"""The conclusions on one model against another."""

from collections.abc import Iterator

from calibreport.reading.binary import BinaryReading
from calibreport.reading.verdicts import Change
from calibreport.statements import findings
from calibreport.statements.base import Say
from calibreport.statements.paper import Paper
from calibreport.statements.parts.conclusions import one_model

_KINDS = findings.KINDS | {"unchanged": "similar"}


def _addition(paper: Paper, again: bool) -> Say:
    return Say("conclusions.the_addition") if again else Say("conclusions.adding", added=paper.reading.added)


def _of_ranks(paper: Paper, change: Change, again: bool = False) -> Say:
    """The clause on discrimination, which names the outcome and gives both values."""
    kind, horizon = _KINDS.get(change.verdict), paper.index.horizon
    if not (kind and paper.reading.added):
        own, other = (change.before, change.after) if kind == "worse" else (change.after, change.before)
        name = f"conclusions.ranked_{'better' if change.decided else kind or 'unjudged'}"
        return Say(name, own=own, other=other, horizon=horizon)
    values = {"what": _addition(paper, again), "own": change.after, "other": change.before, "horizon": horizon}
    clause = Say(f"conclusions.addition_{kind}", **values)
    if kind == "better" and abs(change.difference.estimate or 0) < change.margin:
        return Say("conclusions.perhaps_little", clause=clause)
    if kind == "unclear" and "better" in change.allows:
        return Say("conclusions.gain_possible", clause=clause, change=change.difference)
    return Say("conclusions.gain_excluded", clause=clause) if kind == "unclear" else clause


def _of_other(paper: Paper, change: Change, kind: str, again: bool, also: bool = False) -> Say:
    """The clause on the other measure. It says `also` if discrimination has just had the same verdict."""
    role = "primary" if change.measure == paper.question.primary_measure else "plain" if also else "secondary"
    values: dict[str, object] = {"measure": Say(f"conclusions.{role}_measure", measure=change.measure)}
    if paper.reading.added:
        return Say(
            f"conclusions.then_also_{kind}" if also else f"conclusions.then_{kind}",
            what=_addition(paper, again),
            **values,
        )
    if change.decided:
        winner, loser = (change.model, change.before.model)[:: 1 if kind == "better" else -1]
        name = "also_favoured" if also else "favoured" if again else "favoured_over"
        return Say(f"conclusions.{name}", model=winner, other=loser, **values)
    if again:
        return Say(f"conclusions.second_also_{kind}" if also else f"conclusions.second_{kind}", **values)
    return Say(f"conclusions.first_{kind}", model=change.model, other=change.before.model, **values)


def _verdicts(paper: Paper) -> Iterator[Say]:
    """Discrimination leads, unless the primary measure is another and says otherwise."""
    ranks, *others = findings.contest(paper)
    kind = _KINDS.get(others[0].verdict) if others else None
    is_same = kind == _KINDS.get(ranks.verdict)
    if kind and not is_same and others[0].measure == paper.question.primary_measure:
        yield one_model.opening(paper, _of_other(paper, others[0], kind, again=False), is_of_ranks=False)
        yield findings.placed(_of_ranks(paper, ranks, again=True))
        return
    yield one_model.opening(paper, _of_ranks(paper, ranks))
    if kind:
        yield findings.placed(_of_other(paper, others[0], kind, again=True, also=is_same))


def _of_weakness(paper: Paper) -> Iterator[Say]:
    models, reading = paper.question.featured, paper.reading
    if all(map(reading.like_chance, models)):
        yield Say(
            f"conclusions.{'yet_' if findings.contest(paper)[0].decided else ''}both_like_chance",
            first=models[0],
            second=models[1],
        )
    elif all(map(reading.is_weak, models)):
        yield Say("conclusions.both_poor", first=models[0], second=models[1])
    else:
        yield from (statement for model in models for statement in findings.chance(paper, model))


def _of_calibration(paper: Paper) -> Iterator[Say]:
    """The faults of either model. Silence on the other would pass for praise, if its calibration is uncertain."""
    reading, horizon = paper.reading, one_model.one_of_several(paper)
    arms = paper.index.with_risks([paper.question.primary, paper.question.reference])
    faulty = [arm for arm in arms if reading.faults(arm)]
    if len(faulty) == 2 and reading.faults(faulty[0]) == reading.faults(faulty[1]):
        faults = findings.worded(reading.faults(faulty[0]), explained=True)
        yield Say(
            "conclusions.both_faults", first=faulty[0].model, second=faulty[1].model, faults=faults, horizon=horizon
        )
        return
    for arm in faulty:
        yield Say("conclusions.faults", model=arm.model, faults=one_model.faults_of(paper, arm), horizon=horizon)
    for arm in (arm for arm in arms if faulty and isinstance(reading, BinaryReading)):
        assert isinstance(reading, BinaryReading)
        if (state := reading.calibration(arm)).compatible and state.imprecise:
            yield Say("conclusions.other_unknown", model=arm.model)


def concluded(paper: Paper) -> Iterator[Say]:
    yield from (*_verdicts(paper), *_of_weakness(paper), *_of_calibration(paper))
    yield from one_model.usefulness(paper, [paper.question.primary, paper.question.reference])


def in_brief(paper: Paper) -> Iterator[Say]:
    """In a paper on one model, how it stood against the next: by a measure that shows a difference, if any does."""
    changes = findings.contest(paper)
    for change in [change for change in changes if change.decided][:1] or changes[:1]:
        models = {"model": change.model, "reference": change.before.model}
        of_ranks = paper.index.measures[change.measure].topic == "discrimination"
        if (kind := _KINDS.get(change.verdict)) == "unclear":
            yield Say("conclusions.rival_unknown", measure=change.measure, **models)
        elif kind and of_ranks:
            yield Say(f"conclusions.discriminated_{kind}", **models)
        elif kind:
            yield Say(f"conclusions.measure_{kind}", measure=change.measure, **models)


def of_several(paper: Paper) -> Iterator[Say]:
    """The overall test of three or more models, if a further one had a better estimate than the two in front."""
    if not (test := paper.reading.overall):
        return
    count = {"n": len(paper.question.models), "kind": "predictions" if paper.manuscript.humans else "models"}
    ends = paper.reading.extremes(test.measure, paper.question.primary.calibrator)
    best = ends[-1 if paper.index.measures[test.measure].better == "higher" else 0]
    if best.model not in paper.question.featured and test.clear:
        yield Say("conclusions.best", result=best, **count)
    elif best.model not in paper.question.featured:
        yield Say("conclusions.none_differed", measure=test.measure, **count)
