"""The findings that the abstract and the Results share. Each verdict has the interval that decides it beside it."""

from collections.abc import Iterator, Sequence

from calibreport.reading.binary import BinaryReading
from calibreport.reading.utility import usefulness
from calibreport.reading.verdicts import Change
from calibreport.results import NONE, Arm, Estimate
from calibreport.results.counts import Masked
from calibreport.statements.base import Say, See
from calibreport.statements.paper import Paper

NOWHERE = See()
MOST_LISTED = 6
"""Of more sets, models or levels than this, the text gives only the range."""


def _estimated(paper: Paper, arm: Arm, measures: Sequence[str], partition: str = "") -> list[Estimate]:
    index = paper.index
    names = (name for name in index.available(*measures) if index.has(arm, name, partition) and index.offers(arm, name))
    return [record for name in names if (record := index.estimate(arm, name, partition)).estimate is not None]


def ranking_measures(paper: Paper) -> list[str]:
    """What readers look for first."""
    if paper.index.results.task == "multiclass":
        return ["accuracy"] if paper.reading.many_classes else ["auc", "accuracy"]
    return ["uno_c", "auc"] if paper.index.horizon else ["auc"]


def discrimination(paper: Paper, arm: Arm, partition: str = "") -> list[Estimate]:
    return _estimated(paper, arm, ranking_measures(paper), partition)


def calibration(paper: Paper, arm: Arm) -> list[Estimate]:
    """The measures of calibration that the design does not pin, with any error that shows a fault of shape."""
    if not paper.index.has_risks(arm):
        return []
    if not isinstance(paper.reading, BinaryReading):
        return _estimated(paper, arm, ["top_label_ece"])
    state = paper.reading.calibration(arm)
    return [record for record in (*state.telling, state.shape) if record and record.estimate is not None]


def entries(records: Sequence[Estimate], see: See = NOWHERE, spelled: bool = False) -> list[Say]:
    """Each record as "an AUC of 0.83", of which the last has the reference. `spelled` names a measure in full."""

    def entry(record: Estimate) -> Say:
        values = {"result": record, "form": "in_full" if spelled else "a", "see": NOWHERE}
        if record is records[-1]:
            values["see"] = see
        return Say("findings.result_at" if record.horizon and record.measure == "auc" else "findings.result", **values)

    return list(map(entry, records))


def had(paper: Paper, arm: Arm, results: list[Say], placed: bool = False, staged: bool = False) -> Iterator[Say]:
    """That an arm had some results: `placed` in the test data, and `staged` before or after its calibrator."""
    if not results:
        return
    subject = {"model": arm.model, "results": results}
    where = {"sample": paper.sample} if placed and paper.sample.kind != "all" else {}
    if arm.calibrator != NONE:
        yield Say(f"findings.had_after{'_in' if where else ''}", method=arm.calibrator, **subject, **where)
    elif staged:
        yield Say(f"findings.had_before{'_in' if where else ''}", **subject, **where)
    elif placed and paper.index.corrected:
        yield Say("findings.had_out_of_bag" if paper.index.out_of_bag else "findings.had_corrected", **subject)
    else:
        yield Say(f"findings.had{'_in' if where else ''}", **subject, **where)


def _counts_are_plain(paper: Paper) -> bool:
    """Whether the O:E ratio is that of the events as they were counted."""
    tested = paper.evaluation.tested
    is_masked = isinstance(tested.events, Masked) or isinstance(tested.n, Masked)
    return not (paper.index.horizon or paper.steps.weights or paper.index.corrected or is_masked)


def calibration_verdict(paper: Paper, arm: Arm, counts: bool = True) -> Iterator[Say]:
    """In plain terms, what the intervals of `calibration` show. With `counts`, a wrong mean is given in events."""
    reading = paper.reading
    if not paper.index.has_risks(arm) or reading.mistake(arm.model) or not reading.judges(arm):
        return
    if not isinstance(reading, BinaryReading):
        error = reading.material_error(arm)
        if error and error.measure == "top_label_ece":
            yield Say("findings.confidence_miscalibrated", model=arm.model)
        return
    state = reading.calibration(arm)
    if state.faults and counts and state.level and state.oe.estimate and _counts_are_plain(paper):
        observed = paper.evaluation.tested.events or 0
        numbers = {"expected": observed / state.oe.estimate, "observed": observed}
        yield Say("findings.faults_in_events", arm=arm, faults=state.faults, **numbers)
    elif state.faults:
        yield Say("findings.faults_remain" if state.still else "findings.faults", arm=arm, faults=state.faults)
    elif state.compatible and state.telling and not state.uneven:
        yield Say("findings.calibration_unknown" if state.imprecise else "findings.no_clear_miscalibration", arm=arm)


def _allowed(change: Change, name: str) -> list[Say]:
    """How much better and worse an interval that holds no difference also allows."""
    ends = {"better": "upper", "worse": "lower"} if change.higher_is_better else {"better": "lower", "worse": "upper"}
    return [Say(f"findings.{name}_{which}", change=change.difference, end=ends[which]) for which in change.allows]


def effect(change: Change, see: See = NOWHERE) -> Iterator[Say]:
    """What a calibrator did to one measure of one model."""
    if change.difference.estimate is None or change.before.estimate is None:
        return
    if change.verdict == "unchanged":
        yield Say("findings.unchanged", arm=change.after.arm, measure=change.measure)
        return
    values = {"before": change.before, "after": change.after, "change": change.difference, "see": see}
    if change.verdict == "inconclusive":
        yield Say("findings.effect_unclear", allowed=_allowed(change, "change"), **values)
    elif change.verdict in ("improved", "worsened", "immaterial"):
        yield Say(f"findings.{change.verdict}", **values)
    else:
        yield Say("findings.effect_estimate", **values)


def recalibration(paper: Paper, model: str, see: See = NOWHERE) -> Iterator[Say]:
    """The first calibrator's effect on a model's primary measure, and on any that moved the other way."""
    if not paper.question.calibrators or model in paper.steps.scores:
        return
    result = paper.reading.effect(model)
    yield from effect(result.primary, see)
    for change in result.opposed[:1]:
        yield from effect(change)


def rival(change: Change, see: See = NOWHERE) -> Iterator[Say]:
    """One model against another, on one measure."""
    if change.difference.estimate is None:
        return
    values = {"own": change.after, "other": change.before, "change": change.difference, "see": see}
    if change.verdict == "inconclusive":
        yield Say("findings.rival_unclear", allowed=_allowed(change, "advantage"), **values)
    else:
        kinds = {"improved": "better", "worsened": "worse", "immaterial": "similar", "unchanged": "same"}
        yield Say(f"findings.rival_{kinds.get(change.verdict, 'estimate')}", **values)


def contest(paper: Paper) -> list[Change]:
    """The two featured models against each other: in discrimination, and then in the primary measure.

    Risks that are shifted on purpose, or that come from a margin, are compared by their ranks alone.
    """
    question, index = paper.question, paper.index
    reference = question.reference
    others = [model for model in question.featured if model != reference.model]
    if not others:
        return []
    arm = Arm(others[0], reference.calibrator)
    steps = (step for step in paper.steps.models if step.name in question.featured)
    unfair = reference.calibrator == NONE and any(step.shifted or step.from_margin for step in steps)
    measures = ranking_measures(paper)[:1] + ([] if unfair else paper.reading.rival_measures)
    if index.horizon and question.primary_measure != "auc":
        measures = [name for name in measures if name != "auc"]
    offered = (name for name in dict.fromkeys(measures) if index.offers(arm, name) and index.offers(reference, name))
    return [paper.reading.change(arm, name, reference) for name in offered][:2]


def many_models(paper: Paper, see: See = NOWHERE) -> Iterator[Say]:
    """Three or more models: the range of their discrimination, and the one test of whether they differ."""
    if len(paper.question.models) < 3:
        return
    if ends := paper.reading.extremes(ranking_measures(paper)[0], paper.question.primary.calibrator):
        count = len(paper.question.models)
        if round(ends[0].estimate or 0, 3) == round(ends[1].estimate or 0, 3):
            yield Say("findings.models_alike", n=count, result=ends[0], see=see)
        else:
            yield Say("findings.models_range", n=count, lowest=ends[0], highest=ends[1], see=see)
    if (test := paper.reading.overall) and test.clear:
        yield Say("findings.models_differed", measure=test.measure, p=test.p, best=test.best)
    elif test:
        yield Say("findings.models_unclear", measure=test.measure, p=test.p)


def utility(paper: Paper, arm: Arm, see: See = NOWHERE) -> Iterator[Say]:
    useful = usefulness(paper.index, arm) if paper.index.has_risks(arm) and paper.reading.judges(arm) else None
    if useful is None or paper.reading.mistake(arm.model):
        return
    if useful.lowest is None:
        yield Say("findings.no_useful_range", arm=arm, see=see)
    else:
        yield Say("findings.useful_range", arm=arm, lowest=useful.lowest, highest=useful.highest, see=see)


def in_development(paper: Paper, model: str) -> Iterator[Say]:
    """Beside external results: how a fitted model did in the rows that it was fitted to."""
    if paper.steps.external and model in paper.steps.fitted:
        for record in discrimination(paper, Arm(model, NONE), "train")[:1]:
            yield Say("findings.apparent", result=record, sample=paper.development)


def in_other_sets(paper: Paper, arm: Arm) -> Iterator[Say]:
    """The discrimination in each external set after the first."""
    pairs = [(record, one.sample) for one in paper.sets[1:] for record in discrimination(one, arm)[:1]]
    if len(pairs) > MOST_LISTED:
        lowest, *_, highest = sorted((record for record, _ in pairs), key=lambda record: record.estimate or 0)
        yield Say("findings.other_sets_range", n=len(pairs), lowest=lowest, highest=highest)
    elif pairs:
        results = [Say("findings.result_in", result=record, sample=sample) for record, sample in pairs]
        yield Say("findings.other_sets", model=arm.model, measure=pairs[0][0].measure, results=results)


def mistakes(paper: Paper) -> Iterator[Say]:
    """The signs that predictions were supplied wrongly."""
    for alert in filter(None, map(paper.reading.mistake, paper.question.models[:4])):
        if alert.code == "reversed":
            yield Say("findings.reversed", model=alert.model)
        else:
            yield Say("findings.absurd_logits", model=alert.model, lowest=alert.lowest, highest=alert.highest)
