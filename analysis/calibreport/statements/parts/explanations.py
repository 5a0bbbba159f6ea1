"""The subsection on the predictions themselves: what they rest on, and how stable they are."""

import itertools

from calibreport.results.modelling import Importance
from calibreport.statements import displays, findings
from calibreport.statements.base import Heading, Interval, Items, Say, See
from calibreport.statements.paper import Paper

_LEADING = 3


def _rise(rise: Importance) -> Say:
    """With the decimals, up to five, at which no number rounds to zero."""
    least = min(abs(value) for value in (rise.estimate, rise.lower, rise.upper, 1) if value)
    digits = next((digits for digits in (3, 4) if round(least, digits)), 5)
    return Say("explanations.rise", column=rise.predictor, size=Interval(rise.estimate, rise.lower, rise.upper, digits))


def explanations(paper: Paper) -> Items:
    if not paper.steps.explanation or not paper.final.explained:
        return
    model, see = paper.final.explained[0], See("fig-importance")
    yield Heading("sec-explanations", Say("explanations.heading"))
    if rises := paper.final.importance(model, "permutation")[:_LEADING]:
        clear = list(itertools.takewhile(lambda rise: rise.lower is None or rise.lower > 0, rises))
        entries = findings.citing([_rise(rise) for rise in clear or rises[:1]], see)
        yield Say("explanations.by_shuffling" if clear else "explanations.unclear", model=model, entries=entries)
    if shares := paper.final.importance(model, "shap")[:_LEADING]:
        entries = [Say("explanations.share", column=share.predictor, size=share.estimate) for share in shares]
        yield Say("explanations.by_shap", model=model, entries=findings.citing(entries, See() if rises else see))
    if not rises and not shares:
        column = paper.final.leading_predictors(model)[0]
        points = [one for one in paper.index.of_model("dependence", model) if one.predictor == column]
        lowest, *_, highest = sorted([*points, points[0]], key=lambda point: point.risk)
        ends = {"lowest": lowest, "highest": highest}
        yield Say("explanations.by_dependence", model=model, column=column, see=See("fig-dependence"), **ends)
    yield from displays.explanations(paper)


def stability(paper: Paper) -> Items:
    if not paper.index.corrected:
        return
    arm = paper.main.question.primary
    yield Heading("sec-stability", Say("explanations.heading_of_stability"))
    size = paper.index.statistic(arm, "instability", "corrected")["mean_absolute_difference"]
    yield Say("explanations.stability", model=arm.model, size=size, see=See("fig-instability"))
    yield from displays.stability(paper)
