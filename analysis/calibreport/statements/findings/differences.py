"""One arm against another: the effect of a calibrator, and one model against the next."""

from collections.abc import Iterator, Sequence

from calibreport.reading.verdicts import OFF, Change, side
from calibreport.results import NONE, Arm
from calibreport.statements.base import Sample, Say, See
from calibreport.statements.findings.framing import (
    NOWHERE,
    framed,
    named_set,
    placed,
)
from calibreport.statements.findings.results import (
    leading,
    ranking_measures,
)
from calibreport.statements.findings.verdicts import (
    is_miscalibrated,
)
from calibreport.statements.paper import Paper

_NEGLIGIBLE = 0.0001
"""A difference whose interval lies within this would print as a row of zeros."""
_NOTABLY = 0.25
"""The share of a secondary calibrator's gain that the first must lack for the paper to point that out."""
KINDS = {
    "improved": "better",
    "worsened": "worse",
    "immaterial": "similar",
    "unchanged": "same",
    "inconclusive": "unclear",
}


def effect(change: Change, see: See = NOWHERE, sample: Sample | None = None) -> Iterator[Say]:
    """What a calibrator did to one measure of one model."""
    if change.difference.estimate is None or change.before.estimate is None:
        return
    if change.verdict == "unchanged":
        yield Say("findings.unchanged", arm=change.after.arm, measure=change.measure)
        return
    names = {"improved": "improved", "worsened": "worsened", "immaterial": "immaterial"}
    name = "effect_unclear" if change.verdict == "inconclusive" else names.get(change.verdict, "effect_estimate")
    values = {"before": change.before, "after": change.after, "change": change.difference, "see": see}
    if name == "immaterial" and max(abs(change.difference.lower or 0), abs(change.difference.upper or 0)) < _NEGLIGIBLE:
        yield placed(Say("findings.negligible", after=change.after, bound=_NEGLIGIBLE, see=see), sample)
        return
    yield placed(Say(f"findings.{name}", **values), sample)


def recalibration(paper: Paper, model: str, see: See = NOWHERE, sample: Sample | None = None) -> Iterator[Say]:
    """The first calibrator's effect on a model's primary measure, and on any that moved the other way."""
    if not paper.question.calibrators or model in paper.steps.scores:
        return
    result = paper.reading.effect(model)
    yield from effect(result.primary, see if result.primary.measure in paper.layout.table_measures else NOWHERE, sample)
    if result.primary.verdict == "unchanged":  # That holds by construction, and so is no finding by itself.
        is_tabled = "log_loss" in paper.layout.table_measures
        yield from effect(paper.reading.change(result.primary.after.arm, "log_loss"), see if is_tabled else NOWHERE)
    for change in filter(None, [*result.opposed[:1], result.gain_elsewhere]):
        yield from effect(change)


def reversal(paper: Paper, arm: Arm) -> Iterator[Say]:
    """That a calibrator turned the order of the predictions round, in some folds or in all."""
    if any(one.parameter == "slope" and (one.value or 0) < 0 for one in paper.index.parameters(arm, final=False)):
        yield Say("findings.reversed_in_folds", after=paper.index.estimate(arm, ranking_measures(paper)[0]))


def better_calibrator(paper: Paper) -> Change | None:
    """Where the first calibrator did not help, or left a fault: the best of the others, if it gained more."""
    first, *others = paper.reading.across_calibrators(paper.question.primary.model)
    sign = 1 if first.higher_is_better else -1
    gains = [change for change in others if side(change.difference, 0) == ("above" if sign > 0 else "below")]
    best = max(gains, key=lambda change: sign * (change.difference.estimate or 0), default=None)
    if not best or (first.verdict == "improved" and not is_miscalibrated(paper, paper.question.primary)):
        return None
    own, other = (sign * (change.difference.estimate or 0) for change in (best, first))
    return best if own - other > max(best.margin, _NOTABLY * own) else None


def _with_margin(clause: Say, change: Change) -> Say:
    """Adds why a difference whose interval excludes zero is called no material one."""
    if change.verdict == "immaterial" and side(change.difference, 0) in OFF:
        return Say("findings.within_margin", clause=clause, margin=change.margin)
    return clause


def with_allowance(clause: Say, change: Change) -> Say:
    """Adds what else an interval that holds no difference allows."""
    if len(change.allows) != 1:
        return Say("findings.allows_either", clause=clause) if change.allows else clause
    is_better = "better" in change.allows
    end = "upper" if is_better == change.higher_is_better else "lower"
    model = change.after.model if is_better else change.before.model
    return Say("findings.allows_one", clause=clause, change=change.difference, end=end, model=model)


def rivals(paper: Paper, changes: Sequence[Change], see: See = NOWHERE, in_full: bool = True) -> Iterator[Say]:
    """One model against another, on one measure after another."""
    last, sample = None, named_set(paper) if in_full else None
    for change in (change for change in changes if change.difference.estimate is not None):
        records, kind = {"own": change.after, "other": change.before}, KINDS.get(change.verdict)
        values = {**records, "change": change.difference, "see": NOWHERE if last else see}
        form = "rival" if not last else "also" if kind == last and change.decided else "again"
        is_given = paper.question.aim == "comparison" and change.after in leading(paper, change.after.arm)
        numbers = "difference" if is_given else "pair"  # In a comparison, each model has had its own sentence.
        if kind:
            clause = Say(f"findings.{form}_{kind}", numbers=Say(f"findings.{numbers}", **values), **records)
        else:
            clause = Say("findings.rival_estimate", **values)
        is_primary = paper.question.aim == "comparison" and change.measure == paper.question.primary_measure
        clause = _with_margin(Say("findings.primary", clause=clause) if is_primary and last else clause, change)
        if kind == "unclear" and not last and paper.question.aim == "comparison":
            clause = with_allowance(clause, change)
        yield placed(clause) if last else framed(paper, clause, change.after.arm, sample)
        if in_full and change.difference.p_value is not None:
            yield Say("findings.delong", p=change.difference.p_value)
        last = kind or "estimate"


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
    if question.primary_measure in ranking_measures(paper):  # The second measure is then of another kind, if any is.
        measures = [question.primary_measure, *sorted(measures, key=lambda name: name in ranking_measures(paper))]
    elif index.horizon:
        measures = [name for name in measures if name != "auc"]
    offered = (name for name in dict.fromkeys(measures) if index.offers(arm, name) and index.offers(reference, name))
    return [paper.reading.change(arm, name, reference) for name in offered][:2]


def many_models(paper: Paper, see: See = NOWHERE) -> Iterator[Say]:
    """Three or more models: the range of their discrimination, and the one test of whether they differ."""
    if len(paper.question.models) < 3:
        return
    if ends := paper.reading.extremes(ranking_measures(paper)[0], paper.question.primary.calibrator):
        count = {"n": len(paper.question.models), "kind": "predictions" if paper.manuscript.humans else "models"}
        if round(ends[0].estimate or 0, 3) == round(ends[1].estimate or 0, 3):
            yield Say("findings.models_alike", result=ends[0], see=see, **count)
        else:
            yield Say("findings.models_range", lowest=ends[0], highest=ends[1], see=see, **count)
    if test := paper.reading.overall:
        clause = Say(
            "findings.models_differed" if test.clear else "findings.models_unclear", measure=test.measure, p=test.p
        )
        if test.measure != ranking_measures(paper)[0]:
            lowest, highest = paper.reading.extremes(test.measure, paper.question.primary.calibrator)
            clause = Say("findings.ranging", clause=clause, lowest=lowest, highest=highest)
        yield placed(clause)
