"""The supplement's sections that only one kind of outcome has."""

from collections.abc import Iterator

from calibreport.results import NONE, Arm
from calibreport.statements.base import Figure, Items, Say, See, Table
from calibreport.statements.displays import captions
from calibreport.statements.paper import Paper
from calibreport.statements.supplement import notes


def precision_and_recall(paper: Paper) -> Items:
    if paper.index.results.task != "binary" or not paper.index.curve(paper.reading.baseline, "precision_recall"):
        return
    curves = len(paper.question.models) * max(len(paper.sets), 1)
    caption = [Say("supplement_tasks.precision_recall", curves=curves)]
    if paper.question.calibrators:
        caption.append(Say("supplement_tasks.uncalibrated", curves=curves))
    caption += notes.source_of_curves(paper)
    if len(paper.sets) < 2:
        caption.append(Say("supplement_tasks.average_precision"))
    yield notes.section(Say("supplement_tasks.precision_recall_heading"))
    alt = Say("supplement_tasks.precision_recall_alt")
    yield Figure("sfig-precision-recall", "precision_recall", paper.scope, caption, alt)


def _on_tests(paper: Paper) -> Iterator[Say]:
    design = paper.steps.design
    yield Say("supplement_tasks.first_repeat_tests" if design.repeats > 1 else "supplement_tasks.tests")
    yield Say("supplement_tasks.power")
    yield Say("supplement_tasks.degrees_of_freedom")
    if paper.question.calibrators and design.shares_rows:
        yield Say("supplement_tasks.approximate")


def _why_no_tests(paper: Paper) -> str:
    if paper.steps.data.cluster:
        return "clustered"
    return "weighted" if paper.steps.weights else "duplicated"


def calibration_checks(paper: Paper) -> Items:
    """The calibration errors beside those of perfect calibration, and the classical tests."""
    index = paper.index
    arms = index.with_risks(paper.question.arms())
    if index.results.task != "binary" or index.corrected or paper.sets or not arms:
        return
    has_tests = bool(index.statistic(arms[0], "tests"))
    yield notes.section(Say("supplement_tasks.checks_heading"))
    yield Say("supplement_tasks.noise")
    yield Say("supplement_tasks.simulated", simulations=paper.steps.measures.simulations, see=See("stbl-checks"))
    if has_tests:
        yield from _on_tests(paper)
    else:
        yield Say("supplement_tasks.independent")
        yield Say("supplement_tasks.no_tests", reason=_why_no_tests(paper))
    caption = [Say("supplement_tasks.checks"), *notes.source_of_estimates(paper)]
    remarks = [*captions.abbreviations(["ece", "ici"])]
    if has_tests:
        remarks.append(Say("supplement_tasks.df"))
    yield Table("stbl-checks", "calibration_checks", paper.scope, caption, remarks)


def _class_parameters(paper: Paper, model: str) -> Items:
    learned = [record for record in paper.index.learned if record.class_ and record.model == model]
    arms = list(dict.fromkeys(record.arm for record in learned))
    if not arms:
        return
    caption = [Say("supplement_tasks.class_parameters", model=model, calibrators=len(arms))]
    has_matrix = any(paper.steps.calibrator(arm.calibrator).method == "dirichlet" for arm in arms)
    remarks = [Say("supplement_tasks.off_diagonal")] if has_matrix else []
    if any(record.lower is not None for record in learned):
        remarks += captions.abbreviations([], "ci")
    yield Table("stbl-class-parameters", "class_parameters", paper.scope, caption, remarks, {"arms": arms})


def by_class(paper: Paper) -> Items:
    """Each class against the rest, for the first model."""
    index, question, measures = paper.index, paper.question, paper.steps.measures
    if index.results.task != "multiclass" or paper.reading.many_classes or index.corrected or paper.sets:
        return
    model = question.primary.model
    yield notes.section(Say("supplement_tasks.classes_heading"), "sec-by-class")
    remarks = [
        Say("supplement_tasks.class_bins", bins=measures.bins, kind=measures.bin_kind),
        *captions.abbreviations_with_ci(paper, ["auc", "ece", "oe_ratio"]),
    ]
    for number, arm in enumerate(question.arms([model], question.first_calibrators), 1):
        caption = [Say("supplement_tasks.classes", arm=notes.named_arm(paper, arm)), *notes.source_of_estimates(paper)]
        yield Table(f"stbl-classes-{number}", "classes", paper.scope, caption, remarks, {"arm": arm})
    if question.calibrators:
        arm = Arm(model, NONE)
        caption = [Say("supplement_tasks.class_plots", arm=notes.named_arm(paper, arm)), *notes.source_of_curves(paper)]
        alt = Say("supplement_tasks.class_plots_alt")
        yield Figure("sfig-classes", "class_calibration", paper.scope, caption, alt, {"arm": arm})
    yield from _class_parameters(paper, model)
