"""The results of one arm that a sentence gives."""

from collections.abc import Iterator, Sequence

from calibreport.reading.binary import BinaryReading
from calibreport.reading.verdicts import side
from calibreport.results import NONE, Arm, Estimate
from calibreport.results.question import is_coarse
from calibreport.statements.base import Interval, Say, See
from calibreport.statements.findings.framing import (
    MOST_LISTED,
    NOWHERE,
    as_measured,
    citing,
    framed,
    over_centres,
)
from calibreport.statements.paper import Paper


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


def chance(paper: Paper, model: str) -> Iterator[Say]:
    if paper.reading.like_chance(model):
        yield Say(f"findings.{paper.reading.discrimination(model)}", model=model)


def calibration_of_both(paper: Paper, arm: Arm) -> list[Estimate]:
    """In a comparison, an error that shows a fault in either model is given for both."""
    arms = [arm, paper.question.primary, paper.question.reference] if paper.question.aim == "comparison" else [arm]
    own = calibration(paper, arm)
    errors = [one.measure for each in arms for one in calibration(paper, each) if one.measure in ("ici", "ece")]
    lacking = [name for name in dict.fromkeys(errors) if name not in (one.measure for one in own)]
    return [*own, *_estimated(paper, arm, lacking)] if paper.index.has_risks(arm) else []


def leading(paper: Paper, arm: Arm) -> list[Estimate]:
    """The first measure of discrimination, and the second if models are compared by it."""
    records = discrimination(paper, arm)
    return [one for one in records if one is records[0] or one.measure == paper.question.primary_measure]


def calibration(paper: Paper, arm: Arm) -> list[Estimate]:
    """The measures of calibration that the design does not pin, with any error that shows a fault of shape."""
    if not paper.index.has_risks(arm) or paper.reading.lacks_calibration(arm):
        return []
    if not isinstance(paper.reading, BinaryReading):
        return _estimated(paper, arm, ["top_label_ece"])
    state = paper.reading.calibration(arm)
    shape = state.shape or doubtful_shape(paper, arm)
    telling = [record for record in state.telling if record != state.slope or not is_raised(paper, arm)]
    return [record for record in (*telling, shape) if record and record.estimate is not None]


def is_raised(paper: Paper, arm: Arm) -> bool:
    """Whether the slope lies above 1, as it would from the bound on risks of 0 or 1 alone."""
    return is_coarse(paper.index, arm) and side(paper.index.estimate(arm, "calibration_slope"), 1) == "above"


def doubtful_shape(paper: Paper, arm: Arm) -> Estimate | None:
    """The arm's own value of an error that is a fault at its other stage, where recalibration had no clear effect."""
    reading, stages = paper.reading, paper.question.first_calibrators
    if not isinstance(reading, BinaryReading) or len(stages) < 2 or arm.model in paper.steps.scores:
        return None
    other = Arm(arm.model, stages[arm.calibrator == NONE])
    shape = reading.calibration(other).shape
    is_alike = shape and not reading.faults(arm) and not reading.effect(arm.model).primary.decided
    return paper.index.estimate(arm, shape.measure) if shape and is_alike else None


def in_points(record: Estimate) -> Interval:
    """An error of calibration in percentage points."""
    estimate, lower, upper = (value and 100 * value for value in (record.estimate, record.lower, record.upper))
    return Interval(estimate, lower, upper, digits=1)


def gaps(paper: Paper, arm: Arm, see: See = NOWHERE) -> Iterator[Say]:
    """The ICI before and after an arm's calibrator."""
    index, stages = paper.index, {"before": Arm(arm.model, NONE), "after": arm}
    if index.available("ici") and all(index.has(one, "ici") for one in stages.values()):
        errors = {stage: index.estimate(one, "ici").estimate for stage, one in stages.items()}
        if None not in errors.values():
            yield Say("findings.gaps", change=in_points(index.difference(arm, "ici")), see=see, **errors)


def is_shown_by_gap(paper: Paper, arm: Arm) -> bool:
    """Whether the design pins the measures that would show what an arm's calibrator mended, which leaves the ICI."""
    if not isinstance(paper.reading, BinaryReading):
        return False
    state, before = paper.reading.calibration(arm), paper.reading.calibration(Arm(arm.model, NONE))
    is_mean_only = not paper.steps.calibrator(arm.calibrator).fits_spread or not before.spread
    return state.pinned == "both" or (state.pinned == "mean" and is_mean_only)


def entries(records: Sequence[Estimate], see: See = NOWHERE) -> list[Say]:
    """Each record as "an AUC of 0.83", of which the last has the reference."""

    def entry(record: Estimate) -> Say:
        name = "findings.result_at" if record.horizon and record.measure == "auc" else "findings.result"
        return Say(name, result=record)

    return citing(list(map(entry, records)), see)


def had(paper: Paper, arm: Arm, results: list[Say], placed: bool = False, staged: bool = False) -> Iterator[Say]:
    """That an arm had some results. If `placed`, the sentence says where they were measured."""
    clause = Say("findings.had", model=arm.model, results=results)
    if results and placed and paper.steps.design.centres and arm.calibrator == NONE and not staged:
        yield over_centres(paper, clause, arm.model)
    elif results and placed:
        yield as_measured(paper, clause, arm, paper.sample, staged)
    elif results:
        yield framed(paper, clause, arm, staged=staged)


def were(paper: Paper, arm: Arm, records: Sequence[Estimate], see: See = NOWHERE) -> Iterator[Say]:
    """Further results of the model that the paragraph is about."""
    if records:
        values = citing([Say("findings.value", result=record) for record in records], see)
        clause, is_of_ranks = Say("findings.were", results=values), records[0].measure in ranking_measures(paper)
        is_pooled = paper.steps.design.centres and arm.model in paper.steps.fitted and not is_of_ranks
        yield (
            Say("findings.pooled", clause=clause)
            if is_pooled and arm.calibrator == NONE
            else framed(paper, clause, arm)
        )


def in_development(paper: Paper, model: str) -> Iterator[Say]:
    """Beside external results: how a fitted model did in the rows that it was fitted to."""
    if paper.steps.external and model in paper.steps.fitted:
        for record in discrimination(paper, Arm(model, NONE), "train")[:1]:
            yield Say("findings.apparent", result=record)


def in_other_sets(paper: Paper, arm: Arm, in_full: int) -> Iterator[Say]:
    """The discrimination in each external set after the first. Up to `in_full` of them also get their calibration."""
    if len(paper.sets) - 1 <= in_full:
        for one in paper.sets[1:]:
            if results := entries([*discrimination(one, arm)[:1], *calibration(one, arm)]):
                yield framed(paper, Say("findings.had", model=arm.model, results=results), arm, one.sample)
        return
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
