"""How the fits went: overfitting, fits that met trouble, each fold's results, and what tuning chose."""

from collections import defaultdict
from collections.abc import Iterator

from calibreport.core.bounds import CLIP
from calibreport.results import NONE, Arm
from calibreport.results.steps import ArmStep
from calibreport.statements.base import BREAK, Alias, Items, Say, Table
from calibreport.statements.displays import captions
from calibreport.statements.paper import Paper
from calibreport.statements.supplement import notes


def _overfitting(paper: Paper) -> Iterator[Say]:
    """Each featured model's discrimination in the rows that it was fitted to, beside that in the others."""
    index, measure = paper.index, paper.index.headline.ranking
    if paper.sets or index.external:  # A fall in external data may come from their case mix.
        return
    kind = "test"
    if index.corrected:
        kind = "out_of_bag" if index.out_of_bag else "corrected"
    for model in paper.layout.featured:
        arm = Arm(model, NONE)
        if model not in paper.steps.fitted or not index.has(arm, measure, "train"):
            continue
        training, tested = index.estimate(arm, measure, "train"), index.estimate(arm, measure)
        if training.estimate is not None and tested.estimate is not None:
            name = notes.named_arm(paper, arm)
            yield Say(f"supplement_fits.training_and_{kind}", arm=name, training=training, tested=tested)


def _of_models(paper: Paper) -> Iterator[Say]:
    for step in paper.steps.models:
        for fault, count in (("unconverged", step.unconverged), ("flat", step.flat)):
            if 0 < count < step.fits:
                yield Say(f"supplement_fits.{fault}_in_some", model=step.name, count=count, fits=step.fits)
            elif count:
                yield Say(f"supplement_fits.{fault}", model=step.name)
    tuning = paper.steps.tuning
    if tuning and tuning.measure == "auc" and any(step.flat and step.grid for step in paper.steps.models):
        yield Say("supplement_fits.flat_by_tuning")


def _troubled_fits(step: ArmStep) -> Iterator[tuple[str, Say]]:
    """Each reason why some of an arm's calibrators were not the usual optimum, with the fits that it concerns."""
    names = {"model": step.model, "calibrator": step.calibrator}
    for caveat, count in step.caveats.items():
        if count == step.fits > 1:
            yield caveat, Say("supplement_fits.every_fit", **names)
        elif step.fits > 1:
            yield caveat, Say("supplement_fits.some_fits", count=count, fits=step.fits, **names)
        else:
            yield caveat, Say("supplement_fits.only_fit", **names)
    if step.final_caveat and step.final_caveat not in step.caveats:
        yield step.final_caveat, Say("supplement_fits.final_fit", **names)


def _of_calibrators(paper: Paper) -> Iterator[Say]:
    by_caveat: dict[str, list[Say]] = defaultdict(list)
    for step in paper.steps.arms:
        for caveat, fits in _troubled_fits(step):
            by_caveat[caveat].append(fits)
    for caveat, entries in by_caveat.items():
        yield Say(f"supplement_fits.caveat_{caveat}", fits=entries)


def _of_risks(paper: Paper) -> Iterator[Say]:
    """What it means that some risks were moved away from 0 or 1. The Supplementary Methods say how far."""
    clipped = [step for step in paper.steps.arms if step.clipped and step.clip <= CLIP]
    if clipped:
        arms = [notes.named_arm(paper, step.arm) for step in clipped]
        measures = [name for name in ("log_loss", "calibration_slope") if name in paper.index.measures]
        yield Say("supplement_fits.clipped", arms=arms, measures=measures)


def _fold_table(paper: Paper) -> Items:
    if paper.sets or not any(record.kind == "fold" for record in paper.index.results.statistics):
        return
    design, calibrators = paper.steps.design, paper.question.calibrators
    caption = [Say("supplement_fits.by_centre" if design.centres else "supplement_fits.folds"), *notes.horizon(paper)]
    remarks = [Say("supplement_fits.stages", calibrator=calibrators[0])] if calibrators else []
    if design.repeats > 1:
        remarks.append(Say("supplement_fits.numbering"))
    if paper.evaluation.censored:
        remarks.append(Say("supplement_fits.own_weights"))
    remarks += captions.abbreviations([paper.index.headline.ranking])
    yield Table("stbl-folds", "folds", paper.scope, caption, remarks)


def _tuning_table(paper: Paper) -> Items:
    if any(step.grid for step in paper.steps.models):
        yield Table("stbl-tuning", "tuned_values", paper.scope, [Say("supplement_fits.tuning")])


def details(paper: Paper) -> Items:
    troubles = [*_of_models(paper), *_of_calibrators(paper), *_of_risks(paper)]
    overfitting, tables = [*_overfitting(paper)], [*_fold_table(paper), *_tuning_table(paper)]
    if overfitting or troubles or tables:
        yield notes.section(Say("supplement_fits.heading"), "sec-fits")
        yield from overfitting
        yield BREAK
        yield from troubles
        yield from tables
    else:
        yield Alias("sec-fits", "sec-further")
