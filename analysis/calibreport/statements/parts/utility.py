"""The subsection on clinical utility: classification at the threshold, and net benefit."""

import statistics
from collections.abc import Iterator

from calibreport.reading.margins import event_rate
from calibreport.results import NONE, Arm
from calibreport.statements import displays, findings
from calibreport.statements.base import Alias, Heading, Items, Say, See, keyed
from calibreport.statements.paper import Paper


def _shares(paper: Paper, arm: Arm) -> dict[str, object]:
    records = {name: paper.index.estimate(arm, name) for name in ("sensitivity", "specificity")}
    return {} if any(record.estimate is None for record in records.values()) else dict(records)


def _at_threshold(paper: Paper, arm: Arm) -> Iterator[Say]:
    step, shares = paper.steps.measures, _shares(paper, arm)
    if not shares:
        return
    values = {"arm": arm, "horizon": paper.index.horizon, "see": See("fig-confusion", "tbl-thresholds"), **shares}
    chosen = paper.index.chosen_thresholds(arm, final=False) or paper.index.chosen_thresholds(arm, final=True)
    if not step.rule:
        yield Say("utility.at_threshold", threshold=keyed(step.threshold, "setting.threshold"), **values)
    elif not paper.index.has_risks(arm):
        yield Say("utility.at_cut_off", cut_off=statistics.median(chosen), **values)
    elif len(set(chosen)) > 1:
        yield Say("utility.at_chosen_thresholds", median=statistics.median(chosen), **values)
    else:
        yield Say("utility.at_chosen_threshold", threshold=chosen[0], **values)
    positive = paper.index.estimate(arm, "ppv")
    if positive.estimate is not None:
        yield Say("utility.predictive_value", result=positive, see=See("tbl-bands"))


def _beside(paper: Paper, arm: Arm) -> Iterator[Say]:
    """The same for the arm that the aim sets against the first."""
    if paper.question.aim == "recalibration":
        if paper.reading.same_classes(arm):
            yield Say("utility.same_classes", method=arm.calibrator)
        elif shares := _shares(paper, Arm(arm.model, NONE)):
            yield Say("utility.before", **shares)
    elif paper.question.aim == "comparison" and paper.index.classifying([paper.question.reference]):
        if shares := _shares(paper, paper.question.reference):
            yield Say("utility.of_reference", model=paper.question.reference.model, **shares)


def _of_classes(paper: Paper) -> Items:
    arm = paper.question.primary
    yield Heading("sec-classification", Say("utility.heading_of_classes"))
    accuracy = paper.lead.index.estimate(arm, "accuracy")
    if accuracy.estimate is not None:
        yield Say("utility.accuracy", result=accuracy, see=See("fig-confusion"))
    if paper.question.aim == "recalibration" and paper.lead.reading.same_classes(arm):
        yield Say("utility.same_classes", method=arm.calibrator)


def classification(paper: Paper) -> Items:
    main = paper.main
    lead, arm = main.lead, main.question.primary
    if paper.index.results.task == "multiclass":
        yield from _of_classes(main)
    elif paper.index.classifying([arm]) and not lead.reading.mistake(arm.model):
        yield Heading("sec-classification", Say("utility.heading"))
        yield Alias("sec-decisions", "sec-classification")
        if len(paper.sets) > 1:
            yield Say("utility.in_first_set", sample=lead.sample)
        yield from (*_at_threshold(lead, arm), *_beside(lead, arm))
        if alert := lead.reading.alert("threshold"):
            yield Say("utility.far_threshold", rate=alert.rate)
    yield from displays.classification(paper)


def _net_benefit(paper: Paper, arm: Arm) -> Iterator[Say]:
    """Where there is no band to judge a range by: the net benefit at the threshold, beside treating everyone."""
    step, rate = paper.steps.measures, event_rate(paper.index)
    record = paper.index.estimate(arm, "net_benefit")
    if not step.rule and rate is not None and record.estimate is not None:
        everyone = rate - (1 - rate) * step.threshold / (1 - step.threshold)
        yield Say("utility.net_benefit", result=record, everyone=everyone, see=See("fig-decision"))


def decisions(paper: Paper) -> Items:
    lead = paper.main.lead
    arm, aim = lead.question.primary, lead.question.aim
    if "net_benefit" in paper.index.measures and paper.index.has_risks(arm) and not lead.reading.mistake(arm.model):
        yield from list(findings.utility(lead, arm, See("fig-decision"))) or _net_benefit(lead, arm)
        if aim in ("recalibration", "comparison"):
            yield from findings.utility(
                lead, Arm(arm.model, NONE) if aim == "recalibration" else lead.question.reference
            )
    yield from displays.decisions(paper)
