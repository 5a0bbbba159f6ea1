"""The estimates in each centre and subgroup. Whether they differ is for the main text to say."""

from calibreport.results.index import Level
from calibreport.statements.base import Figure, Items, Say, Table
from calibreport.statements.displays.captions import batches
from calibreport.statements.paper import Paper
from calibreport.statements.supplement import notes
from calibreport.statements.supplement.arms import cut_off

_PANELS = 8
"""The calibration plots of one figure. With a calibrator, each level takes two."""


def _pooled_sets(paper: Paper) -> list[Say]:
    return [Say("supplement_strata.pooled_sets")] if len(paper.sets) > 1 else []


def _tables(paper: Paper, kind: str, levels: list[Level]) -> Items:
    remarks = [*notes.abbreviations(paper, paper.layout.level_measures)]
    for number, model in enumerate(paper.layout.featured, 1):
        caption = [Say("supplement_strata.performance", model=model, kind=kind), *notes.source_of_estimates(paper)]
        caption += _pooled_sets(paper)
        options = {"model": model, "levels": levels}
        yield Table(f"stbl-{kind}s-{number}", "subgroups", paper.scope, caption, remarks, options)


def _figures(paper: Paper, kind: str, levels: list[Level]) -> Items:
    question = paper.question
    plotted = paper.layout.with_plots(levels) if paper.index.has_risks(question.primary) else []
    arms = question.arms([question.primary.model], question.first_calibrators)
    for number, batch in enumerate(batches(plotted, _PANELS // len(arms)), 1):
        title = "calibration" if number == 1 else "calibration_continued"
        caption = [Say(f"supplement_strata.{title}", model=question.primary.model, kind=kind)]
        if len(paper.index.with_risks(arms)) > 1:
            caption.append(Say("supplement_strata.stages", calibrator=question.primary.calibrator))
        elif question.calibrators:
            caption.append(Say("supplement_strata.calibrated", calibrator=question.primary.calibrator))
        caption += [*notes.source_of_curves(paper), *_pooled_sets(paper), *cut_off(paper, arms, levels=batch)]
        if number == 1 and plotted != levels:
            caption.append(Say("supplement_strata.unplotted", kind=kind))
        alt = Say("supplement_strata.calibration_alt", kind=kind)
        yield Figure(f"sfig-{kind}s-{number}", "subgroup_calibration", paper.scope, caption, alt, {"levels": batch})


def by_level(paper: Paper) -> Items:
    for kind in ("centre", "subgroup"):
        if levels := paper.layout.levels(centres=kind == "centre"):
            yield notes.section(Say("supplement_strata.heading", kind=kind), f"sec-by-{kind}")
            yield from _tables(paper, kind, levels)
            yield from _figures(paper, kind, levels)
