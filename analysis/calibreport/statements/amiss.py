"""What the checks found amiss in who was analysed, and in their values."""

from collections.abc import Iterator

from calibreport.core.terms import Term
from calibreport.results.alerts import Alert
from calibreport.statements import findings
from calibreport.statements.base import Sample, Say
from calibreport.statements.paper import Paper


def _sides(paper: Paper, alert: Alert) -> dict[str, Say]:
    """Those whose outcome is the alert's label, and the rest."""
    classes, others = paper.index.classes, Say("participants.the_others")
    if paper.steps.follow_up and alert.label in paper.steps.follow_up.codes["event"]:
        return {"first": Say("participants.with_event"), "second": others}
    if len(classes) != 2 or alert.label not in classes:
        return {"first": Say("participants.with_label", label=alert.label), "second": others}
    if alert.label == classes[1]:
        return {"first": Say("participants.with_event"), "second": others}
    return {"first": Say("participants.without_event"), "second": Say("participants.with_event")}


def _place(paper: Paper, alert: Alert) -> Sample:
    if alert.place in ("external", "test"):
        return paper.sample
    return Sample("external", [alert.place]) if alert.place else paper.development


def _alert(paper: Paper, alert: Alert) -> Say:
    column, sample = alert.column, _place(paper, alert)
    if alert.code == "outcome_unknown":
        if not alert.rate:
            return Say("participants.outcomes_unknown", sample=sample)
        return Say("participants.share_unknown", share=alert.rate, sample=sample)
    if alert.code == "odd_values":
        ends = {"value": alert.value, "lowest": alert.lowest, "highest": alert.highest}
        return Say("participants.odd_values", n=alert.rows, column=column, sample=sample, **ends)
    if alert.code == "other_scale":
        return Say("participants.other_scale", column=column, sample=sample, medians=alert.medians)
    shares = {"shares": alert.shares} if alert.shares else {}
    values, ending = {**_sides(paper, alert), **shares}, "_in_shares" if shares else ""
    if alert.code == "gaps_go_with_outcome":
        return Say(f"participants.gaps{ending}", column=column, **values)
    clause = Say(f"participants.removed{ending}", column=column, **values)
    return findings.placed(clause, sample if paper.steps.external else None)


def _is_no_selection(paper: Paper, alert: Alert) -> bool:
    """Whether a rule of eligibility only removed those who could not be seen to have the event."""
    if step := paper.steps.follow_up:
        return alert.label in [*step.codes["competing"], *step.codes["censored"]]
    return len(paper.index.classes) == 2 and alert.label == paper.index.classes[0] and alert.shares[1:] == (0,)


def _selective_rules(paper: Paper) -> list[Alert]:
    """The alerts about rules of eligibility that went with the outcome."""
    return [one for one in paper.reading.of_the_data if one.reason == "rule" and not _is_no_selection(paper, one)]


def _exclusion(paper: Paper, rule: str) -> Say:
    if reason := next((one.reason for one in paper.steps.data.ineligible if one.rule == rule), None):
        return Say("participants.exclusion", reason=reason)
    return Say("participants.criterion", rule=Term.parse(rule, "results", derived=True))


def _as_recorded(who: Say) -> Say:
    """One who was not eligible may have had the condition from the start, and so no event."""
    return Say(f"{who.name}_recorded") if who.name.endswith("_event") else who


def selective_exclusions(paper: Paper) -> list[Say]:
    return [_exclusion(paper, rule) for rule in dict.fromkeys(alert.column for alert in _selective_rules(paper))]


def of_selective_rules(paper: Paper) -> Iterator[Say]:
    """For the supplement, what each of those rules removed."""
    for alert in _selective_rules(paper):
        shares = {"shares": alert.shares} if alert.shares else {}
        name = "participants.ruled_out_in_shares" if shares else "participants.ruled_out"
        sides = {side: _as_recorded(who) for side, who in _sides(paper, alert).items()}
        clause = Say(name, rule=_exclusion(paper, alert.column), **sides, **shares)
        yield findings.placed(clause, _place(paper, alert) if paper.steps.external else None)


def in_the_data(paper: Paper) -> Iterator[Say]:
    """For the Results. A rule of eligibility says who was studied, which is no fault."""
    alerts = [alert for alert in paper.reading.of_the_data if alert.reason != "rule"]
    if not paper.steps.external and not paper.manuscript.small_cells:  # The Limitations have it.
        alerts = [alert for alert in alerts if alert.code != "outcome_unknown"]
    return (_alert(paper, alert) for alert in alerts)
