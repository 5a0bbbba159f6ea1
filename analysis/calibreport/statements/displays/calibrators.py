"""The displays of the comparisons that the main table has no room for, and of the fitted calibrators."""

from calibreport.statements.base import Alias, Figure, IfShown, Items, Say, See, Table
from calibreport.statements.displays import captions
from calibreport.statements.displays.captions import shown, subject
from calibreport.statements.displays.measures import OPPOSITE_LIMITS, models_in_one_plot, performance_notes
from calibreport.statements.paper import Paper
from calibreport.statements.styles import MEASURES_ABREAST


def _of_calibrators(paper: Paper) -> Items:
    question, measures = paper.question, paper.layout.compared_measures
    recalibrates = question.aim == "recalibration"
    models = paper.layout.featured if recalibrates else question.models
    models = [name for name in models if name not in paper.steps.scores]
    adds_to_main_table = len(question.calibrators) > 1 or (not recalibrates and len(question.models) > 1)
    if paper.sets or not models or not adds_to_main_table:
        yield from (Alias(label, "tbl-performance") for label in ("tbl-calibrators", "fig-calibrators"))
        return
    title = Say("captions_calibrators.effects", **subject(paper, question.arms(models)))
    arms = question.arms(models, question.calibrators)
    differences = [paper.index.difference(arm, name) for arm in arms for name in measures]
    has_intervals = any(one.lower is not None and one.interval != "exact" for one in differences)
    unpaired = list(dict.fromkeys(one.measure for one in differences if one.interval == OPPOSITE_LIMITS))
    notes = [Say(f"captions_calibrators.{'negative_mostly_paired' if unpaired else 'negative'}")]
    notes += [*captions.how_estimated(paper), *captions.abbreviations(measures, *(["ci"] if has_intervals else []))]
    yield Table("tbl-calibrators", "calibrator_comparison", paper.scope, [title], notes, {"models": models})
    if recalibrates:
        caption = [title, Say("captions_calibrators.left")]
        if paper.evaluation.tested.interval:
            caption.append(Say("captions.forest_lines"))
        if unpaired:
            caption.append(Say("captions_calibrators.unpaired", measures=unpaired))
        caption += captions.abbreviations(measures)
        yield Figure("fig-calibrators", "calibrator_forest", paper.scope, caption, Say("captions_calibrators.alt"))


def _of_models(paper: Paper) -> Items:
    question = paper.question
    if paper.sets or question.aim != "recalibration" or not paper.layout.further:
        yield Alias("tbl-models", "tbl-performance")
        return
    arms = question.arms(calibrators=[question.primary.calibrator])
    measures = paper.layout.abreast_measures[:MEASURES_ABREAST]
    caption = [Say("captions_calibrators.models", **subject(paper, arms)), *captions.stages(arms)]
    notes = list(performance_notes(paper, measures, arms))
    yield Table("tbl-models", "models_abreast", paper.scope, caption, notes, {"measures": measures})
    yield from models_in_one_plot(paper, "fig-models")


def comparisons(paper: Paper) -> Items:
    """Where the main table holds a comparison, its label leads there."""
    paper = shown(paper.whole)
    if paper.question.calibrators:
        yield from _of_calibrators(paper)
    if len(paper.question.models) > 1:
        yield from _of_models(paper)


def parameters(paper: Paper) -> Items:
    paper = paper.whole
    featured, calibrators = paper.layout.featured, paper.question.calibrators
    tabulated = [record for record in paper.index.learned if record.model in featured and not record.class_]
    if tabulated:
        title = Say("captions_calibrators.parameters", models=featured, horizon=paper.index.horizon)
        notes: list[Say | IfShown] = [
            Say("captions_calibrators.tested" if paper.evaluation.final_tested else "captions_calibrators.final"),
            IfShown("stbl-class-parameters", Say("captions_calibrators.by_class", see=See("stbl-class-parameters"))),
        ]
        if any(record.lower is not None for record in tabulated):
            notes += captions.abbreviations([], "ci")
        yield Table("tbl-parameters", "parameters", paper.scope, [title], notes, {"models": featured})
    if calibrators and not paper.sets and (arms := paper.layout.with_loss_curve()):
        caption = [Say("captions_calibrators.temperature", **subject(paper, arms)), Say("captions_calibrators.apart")]
        alt = Say("captions_calibrators.temperature_alt")
        yield Figure("fig-temperature", "loss_by_temperature", paper.scope, caption, alt, {"arms": arms})
