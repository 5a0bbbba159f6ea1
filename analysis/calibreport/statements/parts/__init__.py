"""The generated parts of the manuscript, by the names that `report.qmd` gives them."""

from collections.abc import Callable

from calibreport.statements import displays, methods, supplement
from calibreport.statements.base import Items
from calibreport.statements.paper import Paper
from calibreport.statements.parts import front

PARTS: dict[str, Callable[[Paper], Items]] = {
    "byline": front.byline,
    "abstract": lambda paper: iter(()),
    "data": methods.data,
    "predictors": methods.predictors,
    "sample-size": methods.sample_size,
    "models": methods.models,
    "recalibration": methods.recalibration,
    "design": methods.design,
    "measures": methods.measures,
    "statistics": methods.statistics,
    "software": methods.software,
    "participants": displays.participants,
    "model": displays.model,
    "performance": displays.performance,
    "comparisons": displays.comparisons,
    "parameters": displays.parameters,
    "classes": displays.classes,
    "discrimination": displays.discrimination,
    "classification": displays.classification,
    "decisions": displays.decisions,
    "horizons": displays.horizons,
    "centres": displays.centres,
    "subgroups": displays.subgroups,
    "explanations": displays.explanations,
    "stability": displays.stability,
    "limitations": lambda paper: iter(()),
    "declarations": front.declarations,
    "supplement": supplement.supplement,
    "checklist": supplement.checklist,
}
