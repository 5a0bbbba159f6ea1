"""The supplement: the Methods in full, further results, and what is needed to repeat the analysis."""

from calibreport.statements import methods
from calibreport.statements.base import Block, Heading, Items, Say
from calibreport.statements.limitations import further_limitations
from calibreport.statements.paper import Paper
from calibreport.statements.supplement import arms, calibrators, data, equations, fits, provenance, strata, tasks
from calibreport.statements.supplement.tripod import checklist

__all__ = ["checklist", "supplement"]


def supplement(paper: Paper) -> Items:
    """It gives estimates for every arm and no verdicts: those belong to the main text."""
    yield Block("page_break")
    yield Heading("sec-supplement", Say("supplement.heading"), 1, ["unnumbered"])
    yield from methods.in_full(paper)
    yield Heading("sec-further", Say("supplement.results"), 2, ["unnumbered"])
    yield Block("moved")
    yield from data.characteristics(paper)
    yield from data.missing_values(paper)
    yield from equations.final_equations(paper)
    yield from data.predictors(paper)
    yield from calibrators.final_calibrators(paper)
    yield from calibrators.of_further_models(paper)
    yield from arms.all_results(paper)
    yield from tasks.precision_and_recall(paper)
    yield from tasks.calibration_checks(paper)
    yield from tasks.by_class(paper)
    yield from strata.by_level(paper)
    yield from fits.details(paper)
    if further := list(further_limitations(paper)):
        yield Heading("sec-further-limitations", Say("limitations.heading_of_further"), 2, ["unnumbered"])
        yield from further
    yield from provenance.provenance(paper)
