"""Every measure of every arm, with the plots that the main text has no room for."""

from collections.abc import Iterator, Sequence

from calibreport.results import Arm
from calibreport.results.index import Level
from calibreport.results.records import BETWEEN_RUNS
from calibreport.statements.base import Alias, Fence, Figure, Heading, Items, Say, See, Table
from calibreport.statements.displays.captions import batches, has_intervals
from calibreport.statements.paper import Paper
from calibreport.statements.styles import ARMS_ABREAST, MOST_SETS
from calibreport.statements.supplement import notes

_FIRST_TABLE = "stbl-measures-1-1"


def cut_off(paper: Paper, arms: list[Arm], partition: str = "", levels: Sequence[Level] = ()) -> Iterator[Say]:
    if paper.layout.cut_off(arms, partition, list(levels)):
        yield Say("supplement_arms.cut_off")


def _threshold(paper: Paper) -> Iterator[Say]:
    """The risk from which a prediction counts as positive. Among several classes there is none."""
    measures = paper.steps.measures
    if measures.rule:
        yield Say("captions_measures.chosen_threshold")
    elif paper.index.results.task != "multiclass":
        yield Say("captions_measures.threshold", threshold=measures.threshold)


def _measure_notes(paper: Paper, label: str, arms: list[Arm]) -> Iterator[Say]:
    index = paper.index
    if index.classifying(arms):
        yield from _threshold(paper)
    if arms[0].model in paper.steps.fitted and not paper.sets:
        if index.corrected:
            yield Say("supplement_arms.apparent_rows")
        else:
            yield Say(
                "supplement_arms.mean_training_rows" if paper.evaluation.refitted else "supplement_arms.training_rows"
            )
    if label != _FIRST_TABLE:
        yield Say("supplement_arms.as_first_table", first=See(_FIRST_TABLE))
        return
    has_runs = any(record.partition == BETWEEN_RUNS for record in index.results.estimates)
    yield from notes.abbreviations(paper, index.measures, *(["sd"] if has_runs else []))


def _measure_tables(paper: Paper, number: int, arms: list[Arm]) -> Items:
    """The tables of one model. Each label ends in the position of the table's first arm."""
    for position, batch in enumerate(batches(arms, ARMS_ABREAST)):
        label = f"stbl-measures-{number}-{position * ARMS_ABREAST + 1}"
        title = Say(f"supplement_arms.{'measures_continued' if position else 'measures'}", model=arms[0].model)
        caption = [title, *notes.source_of_estimates(paper, paper.index.has(batch[0], "auc", "train"))]
        yield Table(
            label, "every_measure", paper.scope, caption, [*_measure_notes(paper, label, batch)], {"arms": batch}
        )
        others = (position * ARMS_ABREAST + place for place in range(2, len(batch) + 1))
        yield from (Alias(f"stbl-measures-{number}-{other}", label) for other in others)


def _set_tables(paper: Paper, number: int, arms: list[Arm]) -> Items:
    """The tables of one model, with a column for each external set."""
    shown = {"arms": arms, "measures": list(paper.index.measures), "differences": paper.layout.compared_measures}
    for position, sets in enumerate(batches(paper.sets, MOST_SETS)):
        label = f"stbl-measures-{number}-{position + 1}"
        title = Say(f"supplement_arms.{'measures_continued' if position else 'measures'}", model=arms[0].model)
        caption = [title, *notes.source_of_estimates(paper)]
        remarks = [Say("supplement_arms.with_intervals")] if has_intervals(paper) else []
        remarks += _measure_notes(paper, label, arms)
        yield Table(label, "by_set", paper.scope, caption, remarks, {"sets": sets, **shown})


def _cells(paper: Paper, means_over: str) -> Iterator[Say]:
    """What a confusion matrix holds. Its counts may be means over the "folds" or the "repeats"."""
    yield from _threshold(paper)
    yield Say("supplement_arms.cells_of_classes" if paper.layout.style.one_matrix else "supplement_arms.cells")
    if means_over:
        yield Say(f"supplement_arms.means_over_{means_over}")
    if paper.steps.weights:
        yield Say("captions.weighted_counts")
    if paper.index.horizon:
        yield Say("captions.estimated_counts")


def _classified(paper: Paper, arms: list[Arm]) -> tuple[list[Arm], Say]:
    """The arms whose confusion matrices are drawn, and what a caption calls them."""
    drawn = paper.index.classifying(arms)
    alike = len(drawn) == 2 and paper.reading.same_classes(drawn[1])
    if len(drawn) > 1 and (paper.layout.style.one_matrix or alike):
        drawn = drawn[:1]
    name = notes.named_arm(paper, drawn[0]) if len(drawn) == 1 else Say("supplement.arm", model=arms[0].model)
    return drawn, name


def _lacks_main_plots(paper: Paper, model: str) -> bool:
    """Whether the main text leaves out the calibration plot of some arm of the model."""
    layout = paper.layout
    calibrators_shown = 1 if paper.main.question.calibrators and not layout.abreast else 0
    is_overlaid = layout.abreast and layout.further
    return bool(len(paper.question.calibrators) > calibrators_shown or model not in layout.featured or is_overlaid)


def _test_figures(paper: Paper, number: int, arms: list[Arm]) -> Items:
    style, model, source = paper.layout.style, arms[0].model, [*notes.source_of_curves(paper)]
    with_risks = paper.index.with_risks(arms)
    if with_risks and _lacks_main_plots(paper, model):
        caption = [Say("supplement_arms.calibration", model=model), *source]
        caption += [Say(f"supplement_arms.below_{style.calibration}"), *cut_off(paper, with_risks)]
        alt = Say("supplement_arms.calibration_alt")
        yield Figure(f"sfig-calibration-{number}", style.calibration, paper.scope, caption, alt, {"arms": with_risks})

    classified, name = _classified(paper, arms)
    in_main_text = style.one_matrix and number == 1 and paper.reading.same_classes(paper.question.primary)
    if classified and _lacks_main_plots(paper, model) and not in_main_text:
        caption = [Say("supplement_arms.confusion", arm=name), *source]
        caption += _cells(paper, "repeats" if paper.steps.design.repeats > 1 else "")
        alt = Say("supplement_arms.confusion_alt")
        yield Figure(f"sfig-confusion-{number}", style.confusion, paper.scope, caption, alt, {"arms": classified})

    if paper.index.curve(arms[-1], "isotonic"):
        caption = [Say("supplement_arms.isotonic", model=model, diagrams=len(with_risks)), *source]
        caption.append(Say("supplement_arms.consistency_band"))
        alt = Say("supplement_arms.isotonic_alt")
        yield Figure(f"sfig-isotonic-{number}", "isotonic", paper.scope, caption, alt, {"arms": with_risks})


def _training_figures(paper: Paper, number: int, arms: list[Arm]) -> Items:
    style, model, refitted = paper.layout.style, arms[0].model, paper.evaluation.refitted
    if model not in paper.steps.fitted or paper.index.partition != "test":
        return
    caption = [Say("supplement_arms.training_calibration", model=model), *notes.horizon(paper)]
    if refitted:
        caption.append(Say("supplement_arms.pooled_folds"))
    caption += cut_off(paper, arms, "train")
    alt, options = Say("supplement_arms.training_calibration_alt"), {"arms": arms, "partition": "train"}
    yield Figure(f"sfig-training-calibration-{number}", style.calibration, paper.scope, caption, alt, options)

    classified, name = _classified(paper, arms)
    caption = [Say("supplement_arms.training_confusion", arm=name), *notes.horizon(paper)]
    caption += _cells(paper, "folds" if refitted else "")
    alt, options = Say("supplement_arms.training_confusion_alt"), {"arms": classified, "partition": "train"}
    yield Figure(f"sfig-training-confusion-{number}", style.confusion, paper.scope, caption, alt, options)


def all_results(paper: Paper) -> Items:
    """In the HTML, each of several models has a tab."""
    models = paper.question.models
    has_tabs = len(models) > 1 and not paper.sets
    yield notes.section(Say("supplement_arms.heading"), "sec-all-results")
    if has_tabs:
        yield Fence("::: {.panel-tabset}")
    for number, model in enumerate(models, 1):
        arms = paper.question.arms([model])
        if has_tabs:
            yield Heading("", Say("supplement_arms.tab", model=model), 4, ["unnumbered"])
        if paper.sets:
            yield from _set_tables(paper, number, arms)
        else:
            yield from _measure_tables(paper, number, arms)
            yield from _test_figures(paper, number, arms)
            yield from _training_figures(paper, number, arms)
    if has_tabs:
        yield Fence(":::")
