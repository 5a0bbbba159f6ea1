"""The generated parts of the manuscript, by the names that `report.qmd` gives them."""

from collections.abc import Callable

from calibreport.statements import limitations, methods, supplement
from calibreport.statements.base import Items
from calibreport.statements.paper import Paper
from calibreport.statements.parts import (
    abstract,
    explanations,
    front,
    model,
    participants,
    performance,
    utility,
    variation,
)

PARTS: dict[str, Callable[[Paper], Items]] = {
    "byline": front.byline,
    "abstract": abstract.abstract,
    "data": methods.data,
    "predictors": methods.predictors,
    "sample-size": methods.sample_size,
    "models": methods.models,
    "recalibration": methods.recalibration,
    "design": methods.design,
    "measures": methods.measures,
    "statistics": methods.statistics,
    "software": methods.software,
    "participants": participants.participants,
    "model": model.model,
    "performance": performance.performance,
    "comparisons": performance.comparisons,
    "parameters": performance.parameters,
    "classes": performance.classes,
    "discrimination": performance.discrimination,
    "classification": utility.classification,
    "decisions": utility.decisions,
    "horizons": variation.horizons,
    "centres": variation.centres,
    "subgroups": variation.subgroups,
    "explanations": explanations.explanations,
    "stability": explanations.stability,
    "limitations": limitations.limitations,
    "declarations": front.declarations,
    "supplement": supplement.supplement,
    "checklist": supplement.checklist,
}
