"""The figures of an outcome with several classes."""

from calibreport.statements.base import Figure, Items, Say
from calibreport.statements.displays import captions
from calibreport.statements.displays.captions import subject
from calibreport.statements.paper import Paper


def classes(paper: Paper) -> Items:
    paper = paper.main
    if paper.index.results.task != "multiclass" or paper.index.corrected or paper.sets:
        return
    question = paper.question
    about = {"model": question.primary.model, "rows": captions.tested_rows(paper)}
    if paper.reading.many_classes:
        arms = question.arms([question.primary.model], question.first_calibrators)
        caption = [Say("captions_classes.summary", n=len(paper.index.classes), **about), *captions.stages(arms)]
        caption += captions.abbreviations(["auc", "oe_ratio", "ece"])
        yield Figure("fig-classes", "class_summary", paper.scope, caption, Say("captions_classes.summary_alt"))
    else:
        caption = [Say("captions_classes.calibration", **about), *captions.stages([question.primary])]
        caption.append(Say("captions_classes.curves"))
        alt = Say("captions_classes.calibration_alt")
        yield Figure("fig-classes", "class_calibration", paper.scope, caption, alt, {"arm": question.primary})


def class_confusion(paper: Paper) -> Items:
    if paper.sets:
        return
    arms = [paper.question.primary]
    caption = [Say("captions_thresholds.confusion", **subject(paper, arms)), *captions.stages(arms)]
    caption += [*captions.how_plotted(paper), Say("captions_classes.cells"), *captions.kind_of_counts(paper)]
    if paper.reading.many_classes:
        caption.append(Say("captions_classes.most_confused"))
    alt = Say("captions_classes.confusion_alt")
    yield Figure("fig-confusion", "class_confusion", paper.scope, caption, alt, {"arms": arms})
