"""The displays of centres and subgroups."""

from calibreport.results import SUMMARY
from calibreport.results.index import Level
from calibreport.statements.base import Figure, Items, Say, Table
from calibreport.statements.displays import captions
from calibreport.statements.displays.captions import subject
from calibreport.statements.paper import Paper


def _forest(paper: Paper, levels: list[Level], of: str) -> Figure:
    """The first model in each level. They are levels `of` "centres" or "subgroups"."""
    question = paper.question
    arms = question.arms([question.primary.model], question.first_calibrators)
    caption = [Say(f"captions_strata.of_{of}", **subject(paper, arms)), *captions.stages(arms)]
    if len(paper.sets) > 1:
        caption.append(Say("captions_strata.pooled_sets"))
    if paper.evaluation.tested.interval:
        caption.append(Say("captions.forest_lines"))
    caption += captions.abbreviations(paper.layout.forest_measures)
    options = {"levels": levels, "summary": of == "centres"}
    return Figure(f"fig-{of}", "subgroup_forest", paper.scope, caption, Say(f"captions_strata.{of}_alt"), options)


def centres(paper: Paper) -> Items:
    paper = paper.main
    if not (levels := paper.layout.levels(centres=True)):
        return
    yield _forest(paper, levels, "centres")
    if paper.reading.alert("two_centres"):
        return
    arms = paper.question.arms(paper.layout.featured, paper.question.first_calibrators)
    measures = [
        name for name in paper.layout.level_measures if any(paper.index.has(arm, name, SUMMARY) for arm in arms)
    ]
    title = Say("captions_strata.summary", **subject(paper, arms))
    notes = [Say("captions_strata.prediction_interval")] if paper.layout.predicts_a_centre else []
    notes += captions.abbreviations_with_ci(paper, measures)
    yield Table("tbl-centres", "centre_summary", paper.scope, [title], notes)


def subgroups(paper: Paper) -> Items:
    paper = paper.main
    if levels := paper.layout.levels(centres=False):
        yield _forest(paper, levels, "subgroups")
