"""The subsection on clinical utility: classification at the threshold, and net benefit."""

import math
import statistics
from collections.abc import Iterator

from calibreport.reading.margins import event_rate
from calibreport.reading.utility import is_clear_at
from calibreport.results import NONE, Arm, Estimate
from calibreport.statements import classes, displays, findings
from calibreport.statements.base import Alias, Heading, IfShown, Items, Sample, Say, See, keyed
from calibreport.statements.paper import Paper

_SMALL_GROUP = 30
"""The text gives the size of a smaller risk group, whose observed risk may be far out."""


def _shares(paper: Paper, arm: Arm) -> dict[str, Estimate]:
    records = {name: paper.index.estimate(arm, name) for name in ("sensitivity", "specificity")}
    return {} if any(record.estimate is None for record in records.values()) else dict(records)


def _on_own_scale(paper: Paper, arm: Arm, where: Say, threshold: float) -> Say:
    """`where`, with the value of a score to which its final conversion gives that risk, if there is one."""
    learned = paper.index.parameters(arm, final=True)
    if arm.model not in paper.steps.scores or [one.parameter for one in learned] != ["intercept", "slope"]:
        return where
    intercept, slope = (one.value for one in learned)
    if paper.index.horizon or intercept is None or not slope or not 0 < threshold < 1:
        return where
    value = (math.log(threshold / (1 - threshold)) - intercept) / slope
    is_whole = any(one.name == arm.model and not one.digits for one in paper.steps.characteristics.variables)
    if not is_whole:
        return Say("utility.on_own_scale", where=where, value=value)
    if slope > 0:
        return Say("utility.from_value", where=where, value=math.ceil(value))
    return Say("utility.up_to_value", where=where, value=math.floor(value))


def identified(paper: Paper, arm: Arm, see: See) -> Iterator[Say]:
    """The clause that gives the sensitivity and specificity."""
    step, shares = paper.steps.measures, _shares(paper, arm)
    if not shares:
        return
    chosen = paper.index.chosen_thresholds(arm, final=False) or paper.index.chosen_thresholds(arm, final=True)
    if not step.rule:
        where = Say("utility.threshold", threshold=keyed(step.threshold, "setting.threshold"))
    elif not paper.index.has_risks(arm):
        where = Say("utility.cut_off", cut_off=statistics.median(chosen))
    elif len(set(chosen)) > 1:
        where = Say("utility.chosen_thresholds", median=statistics.median(chosen))
    else:
        where = Say("utility.chosen_threshold", threshold=chosen[0])
    where = _on_own_scale(paper, arm, where, statistics.median(chosen) if step.rule else step.threshold)
    yield Say("utility.identified", where=where, model=arm.model, horizon=paper.index.horizon, see=see, **shares)


def _at_threshold(paper: Paper, arm: Arm, sample: Sample | None) -> Iterator[Say]:
    if not (shares := _shares(paper, arm)):
        return
    figures = ["fig-roc", "fig-confusion"] if paper.layout.marked_on_roc else ["fig-confusion"]
    for clause in identified(paper, arm, findings.NOWHERE if paper.index.corrected else See(*figures)):
        yield findings.as_measured(paper, clause, arm, sample)
    if sorted(record.estimate or 0 for record in shares.values()) == [0, 1]:
        yield Say("utility.same_as", whom="everyone" if shares["sensitivity"].estimate else "no_one")
    elif alert := paper.reading.alert("threshold"):
        sensitivity, specificity = (record.estimate or 0 for record in shares.values())
        yield Say("utility.far_threshold", share=alert.rate * sensitivity + (1 - alert.rate) * (1 - specificity))
    positive = paper.index.estimate(arm, "ppv")
    if positive.estimate is not None:
        yield Say("utility.predictive_value", result=positive, see=See("tbl-thresholds"))


def _reference(paper: Paper) -> Arm:
    """The comparator, which as a score has the risks that it was converted to."""
    reference = paper.question.reference
    return next((one for one in paper.layout.converted if one.model == reference.model), reference)


def _beside(paper: Paper, arm: Arm) -> Iterator[Say]:
    """The same for the arm that the aim sets against the first."""
    if paper.question.aim == "recalibration":
        if paper.reading.same_classes(arm):
            yield Say("utility.same_classes", method=arm.calibrator)
        elif shares := _shares(paper, Arm(arm.model, NONE)):
            after = _shares(paper, arm)
            is_same = all(name in after and one.estimate == after[name].estimate for name, one in shares.items())
            if is_same:
                yield Say("utility.as_before")
            elif sorted(one.estimate or 0 for one in shares.values()) == [0, 1]:
                yield Say("utility.all_before" if shares["sensitivity"].estimate else "utility.none_before")
            else:
                yield Say("utility.before", **shares)
        for other in paper.index.classifying([Arm(model, arm.calibrator) for model in paper.question.featured[1:]]):
            if shares := _shares(paper, other):
                yield findings.framed(paper, Say("utility.of_reference", model=other.model, **shares), other)
    elif paper.question.aim == "comparison":
        reference = _reference(paper)
        if paper.index.classifying([reference]) and (shares := _shares(paper, reference)):
            yield findings.placed(Say("utility.of_reference", model=reference.model, **shares))


def _risk_groups(paper: Paper, arm: Arm) -> Iterator[Say | IfShown]:
    bands = paper.index.curve(arm, "bands") or {}
    risks = bands.get("observed", [])
    if len(risks) - risks.count(None) > 1 and len(risks) <= findings.MOST_LISTED:
        places = ["lowest", *["middle"] * (len(risks) - 2), "highest"]
        entries = [
            Say(f"utility.{place}_group", risk=risk, lowest=lowest, highest=highest)
            for place, risk, lowest, highest in zip(places, risks, bands["from"], bands["to"], strict=True)
            if risk is not None
        ]
        if risks[0] is None:
            entries[0] = Say("utility.first_group", **entries[0].arguments)
        sizes = [n for n, risk in zip(bands["n"], risks, strict=True) if risk is not None]
        entries = [
            Say("utility.small_group", entry=entry, n=round(n)) if n and n < _SMALL_GROUP else entry
            for entry, n in zip(entries, sizes, strict=True)
        ]
        values = {"model": arm.model, "entries": entries, "horizon": paper.index.horizon, "see": See("tbl-bands")}
        yield findings.framed(paper, Say("utility.risk_groups", **values), arm)
    elif risks:
        yield IfShown("tbl-bands", Say("utility.grouped", n=len(risks), see=See("tbl-bands")))


def _recalled(paper: Paper) -> Iterator[Say]:
    """The classes that were found least and most often."""
    if name := classes.only_class(paper):
        yield Say("utility.one_class", name=name)
    elif shares := classes.recalls(paper):
        lowest, highest = (Say("utility.recall", share=share, name=name) for share, name in (shares[0], shares[-1]))
        yield Say("utility.recalled", lowest=lowest, highest=highest)


def _of_classes(paper: Paper) -> Items:
    arm = paper.question.primary
    yield Heading("sec-classification", Say("utility.heading_of_classes"))
    accuracy = paper.lead.index.estimate(arm, "accuracy")
    if accuracy.estimate is not None:
        yield findings.framed(paper, Say("utility.accuracy", result=accuracy, see=See("fig-confusion")), arm)
    if (share := classes.commonest_share(paper.lead)) is not None:
        yield Say("utility.commonest", share=share)
    yield from _recalled(paper.lead)
    if paper.question.aim == "recalibration" and paper.lead.reading.same_classes(arm):
        yield Say("utility.same_classes", method=arm.calibrator)
    elif paper.question.aim == "recalibration":
        before = paper.lead.index.estimate(Arm(arm.model, NONE), "accuracy")
        yield from [Say("utility.accuracy_before", result=before)] if before.estimate is not None else []


def classifies(paper: Paper) -> bool:
    """Whether the paper gives a sensitivity and specificity."""
    arm = paper.main.question.primary
    if paper.index.results.task == "multiclass" or "classification" in paper.manuscript.omit:
        return False
    if paper.index.kept_nothing(arm.model):  # Each fold's one risk would fall on one side of the threshold by chance.
        return False
    return bool(paper.index.classifying([arm])) and not paper.main.lead.reading.mistake(arm.model)


def classification(paper: Paper) -> Items:
    main = paper.main
    lead, arm = main.lead, main.question.primary
    if paper.index.results.task == "multiclass":
        yield from _of_classes(main)
    elif classifies(paper):
        yield Heading("sec-classification", Say("utility.heading"))
        yield Alias("sec-decisions", "sec-classification")
        yield from (*_at_threshold(lead, arm, findings.named_set(main)), *_beside(lead, arm))
        yield from _risk_groups(lead, arm)
    elif lead.reading.mistake(arm.model):
        yield from (Alias(label, "sec-performance") for label in ("sec-classification", "sec-decisions"))
    elif paper.index.kept_nothing(arm.model):
        yield Alias("sec-classification", "sec-decisions")
        return
    yield from displays.classification(paper)


def _net_benefit(paper: Paper, arm: Arm, see: See) -> Iterator[Say]:
    """The net benefit at the threshold, beside that of treating everyone."""
    step, rate = paper.steps.measures, event_rate(paper.index)
    record = paper.index.estimate(arm, "net_benefit")
    if not step.rule and rate is not None and record.estimate is not None:
        everyone = rate - (1 - rate) * step.threshold / (1 - step.threshold)
        threshold = keyed(step.threshold, "setting.threshold")
        values = {"threshold": threshold, "result": record, "everyone": everyone, "see": see}
        other = _other_arm(paper, arm)
        change = paper.index.difference(arm, "net_benefit", other) if other and paper.index.has_risks(other) else None
        if other and change and change.estimate is not None and change.interval != "exact":
            name = "before_and_after" if paper.question.aim == "recalibration" else "of_two"
            values |= {"other": paper.index.estimate(other, "net_benefit"), "change": change}
            clause = Say(f"utility.net_benefit_{name}", **values)
            yield findings.placed(clause) if other.model == arm.model else findings.as_measured(paper, clause, arm)
        else:
            yield findings.as_measured(paper, Say("utility.net_benefit", **values), arm)
            if paper.question.aim == "comparison" and (rival := _reference(paper)) != other:
                theirs = paper.index.estimate(rival, "net_benefit")
                yield from [] if theirs.estimate is None else [Say("utility.net_benefit_of_other", result=theirs)]
        useful = findings.useful(paper, arm)
        seems_clear = (record.lower or 0) > max(everyone, 0)
        is_unclear = useful and useful.ranges and not is_clear_at(paper.index, arm, step.threshold)
        is_below = record.estimate < max(everyone, 0) - paper.reading.margin("net_benefit").size
        if is_below or (is_unclear and not seems_clear):
            name = "utility.below" if is_below else "utility.outside"
            whom = "everyone" if everyone > 0 and (is_below or (record.lower or 0) > 0) else "no_one"
            yield findings.framed(paper, Say(name, model=arm.model, whom=whom), arm)
        elif useful and seems_clear and "change" not in values and not useful.covers(step.threshold):
            yield Say("utility.stricter")
    elif step.rule and (useful := findings.useful(paper, arm)) and useful.ranges:
        chosen = paper.index.chosen_thresholds(arm, final=False) + paper.index.chosen_thresholds(arm, final=True)
        yield from [] if any(map(useful.covers, chosen)) else [Say("utility.chosen_outside", model=arm.model)]


def _other_arm(paper: Paper, arm: Arm) -> Arm | None:
    return {"recalibration": Arm(arm.model, NONE), "comparison": paper.question.reference}.get(paper.question.aim)


def _whose(paper: Paper, other: Arm) -> Say:
    is_before = paper.question.aim == "recalibration"
    return Say("utility.before_it") if is_before else Say("utility.for_model", model=other.model)


def range_beside(paper: Paper, arm: Arm) -> Iterator[Say]:
    """The useful range of the arm that the aim sets against the first."""
    other = _other_arm(paper, arm)
    own, found = findings.useful(paper, arm), other and findings.useful(paper, other)
    if not other or not own or not found:
        return
    whose = _whose(paper, other)
    if found == own:
        yield Say("utility.same_range" if own.lowest is None else "utility.same_thresholds", whose=whose)
    elif found.lowest is None:
        yield Say("utility.no_range", whose=whose)
    else:
        name = "utility.only_range" if own.lowest is None else "utility.other_range"
        yield Say(name, whose=whose, ranges=findings.spans(found))


def decisions(paper: Paper) -> Items:
    lead = paper.main.lead
    arm = lead.question.primary
    if "net_benefit" in paper.index.measures and paper.index.has_risks(arm) and not lead.reading.mistake(arm.model):
        if not classifies(paper):
            yield Heading("sec-decisions", Say("utility.heading"))
        curve, is_apparent = See("fig-decision"), paper.layout.has_apparent_decisions
        useful = list(findings.utility(lead, arm, curve, findings.named_set(paper)))
        yield from useful
        yield from range_beside(lead, arm)
        if not (useful and paper.index.kept_nothing(arm.model)):
            yield from _net_benefit(lead, arm, findings.NOWHERE if useful or is_apparent else curve)
        if lead.question.aim == "recalibration":
            for model in lead.question.featured[1:]:
                yield from findings.utility(lead, Arm(model, arm.calibrator))
        if is_apparent:
            yield IfShown("fig-decision", Say("utility.apparent_decision", see=curve))
    yield from displays.decisions(paper)
