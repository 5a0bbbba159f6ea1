"""Each calibrator's formula, and how it was fitted."""

from collections.abc import Iterator

from calibreport.results.steps import CalibratorStep
from calibreport.statements.base import BREAK, Items, Say
from calibreport.statements.methods import shared
from calibreport.statements.paper import Paper


def calibrators(paper: Paper) -> Items:
    steps = paper.steps
    if not paper.question.calibrators:
        return
    has_classes = len(paper.index.classes) > 2
    if has_classes:
        yield Say("methods/details/calibrators.symbols_of_classes")
    else:
        yield Say("methods/details/calibrators.symbols")
    if steps.scores:
        yield Say("methods/details/calibrators.score_as_logit")
    for calibrator in map(steps.calibrator, paper.question.calibrators):
        yield from _described(calibrator, has_classes)
    if bounded := [step.name for step in steps.calibrators if step.method in ("isotonic", "histogram")]:
        yield Say("methods/details/calibrators.bounds", names=bounded, size="known" if steps.follow_up else "all")
    yield BREAK
    if steps.follow_up:
        yield Say("methods/details/calibrators.censoring_weights", horizons=steps.follow_up.horizons)


def _described(step: CalibratorStep, has_classes: bool) -> Iterator[Say]:
    subject = shared.cited(step)
    match step.method:
        case "temperature":
            yield from _temperature(step, has_classes)
        case "platt":
            yield Say("methods/details/calibrators.platt", subject=subject)
        case "intercept":
            yield Say("methods/details/calibrators.intercept", subject=subject)
        case "beta":
            yield Say("methods/details/calibrators.beta", subject=subject)
        case "spline":
            yield Say("methods/details/calibrators.spline", subject=subject, knots=step.settings["knots"])
        case "isotonic":
            yield Say("methods/details/calibrators.isotonic", subject=subject)
            if has_classes:
                yield Say("methods/details/calibrators.isotonic_by_class")
        case "histogram":
            yield Say("methods/details/calibrators.histogram", subject=subject, bins=step.settings["bins"])
        case "venn_abers":
            yield Say("methods/details/calibrators.venn_abers", subject=subject)
        case "vector":
            yield Say("methods/details/calibrators.vector", subject=subject, weak=step.constants["weak_penalty"])
        case "dirichlet":
            weak = step.constants["weak_penalty"]
            penalty = max(step.settings["penalty"], weak)
            yield Say("methods/details/calibrators.dirichlet", subject=subject, penalty=penalty, weak=weak)


def _temperature(step: CalibratorStep, has_classes: bool) -> Iterator[Say]:
    objective = step.settings["objective"]
    if has_classes:
        yield Say("methods/details/calibrators.temperature_of_classes", subject=shared.cited(step))
    else:
        yield Say("methods/details/calibrators.temperature", subject=shared.cited(step))
    yield Say(
        "methods/details/calibrators.temperature_search",
        coldest=step.constants["coldest"],
        hottest=step.constants["hottest"],
        objective="top_label_ece" if has_classes and objective == "ece" else objective,
    )
