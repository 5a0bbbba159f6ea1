"""The Limitations: the few that matter most. The supplement has any others."""

from collections.abc import Iterator

from calibreport.reading.limitations import Code, Limitation
from calibreport.statements.base import Items, Say
from calibreport.statements.paper import Paper

_MOST = 5
_BY_WEIGHT: tuple[Code, ...] = (
    *("internal", "one_external_set", "these_centres", "one_division", "supplied"),
    *("few_events", "small_class", "underpowered", "overfitted", "memorising", "below_chance", "complete_case"),
    *("imputed", "simple_imputation", "case_control", "unproportional", "selected", "not_refitted", "censoring"),
    *("no_intervals", "chosen_threshold", "weighted", "calibrators_fixed", "choosing"),
)
"""The other codes are said beside their results, or in the supplement's remarks on the fits."""
_MINOR = ("choosing", "calibrators_fixed", "weighted", "not_refitted")
_OF_MODELS = ("not_refitted", "underpowered", "memorising", "below_chance", "unproportional")


def _of_gaps(paper: Paper, code: str) -> Say:
    step = paper.steps.predictors
    if code == "imputed" and step and step.incomplete_rows:
        return Say("limitations.imputed_share", share=step.incomplete_rows / step.n)
    return Say(f"limitations.{code}")


def _said(paper: Paper, limit: Limitation) -> Say:
    if limit.code == "one_external_set":
        if len(paper.sets) > 1:
            return Say("limitations.external_sets", n=len(paper.sets))
        return Say("limitations.temporal" if paper.kind_of_validation == "temporal" else "limitations.external_set")
    if limit.scarcity:
        values = {"n": limit.scarcity.count, "rarer": limit.scarcity.rarer, "limit": limit.scarcity.limit}
        if len(paper.sets) > 1:
            return Say("limitations.few_events_in_a_set", **values)
        if paper.sample.kind == "all":
            return Say("limitations.few_events", **values)
        return Say("limitations.few_events_in", sample=paper.sample, **values)
    if limit.code in _OF_MODELS:
        return Say(f"limitations.{limit.code}", models=list(limit.names))
    if limit.code in ("overfitted", "small_class"):
        return Say(f"limitations.{limit.code}", n=limit.count)
    return _of_gaps(paper, limit.code)


def _in_order(paper: Paper) -> list[Say]:
    found = [*paper.reading.limits_of_design, *paper.reading.limits_of_predictions]
    humans = set(paper.manuscript.humans)
    found = [one for one in found if one.code in _BY_WEIGHT and not (one.names and humans.issuperset(one.names))]
    return [_said(paper, limit) for limit in sorted(found, key=lambda limit: _BY_WEIGHT.index(limit.code))]


def _is_minor(statement: Say) -> bool:
    return statement.name.removeprefix("limitations.") in _MINOR


def _main(paper: Paper) -> list[Say]:
    return [statement for statement in _in_order(paper) if not _is_minor(statement)][:_MOST]


def limitations(paper: Paper) -> Items:
    yield from _main(paper)


def further_limitations(paper: Paper) -> Iterator[Say]:
    said = {statement.name for statement in _main(paper)}
    return (statement for statement in _in_order(paper) if statement.name not in said)
