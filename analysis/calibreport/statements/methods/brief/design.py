"""How the predictions were validated, and the diagram of that design."""

from collections.abc import Iterator

from calibreport.results import NONE
from calibreport.results.records import FEWEST_CENTRES
from calibreport.statements.base import EVERYTHING, Figure, Items, Sample, Say, See
from calibreport.statements.methods import shared
from calibreport.statements.paper import Paper
from calibreport.statements.styles import MOST_ROUNDS

_DIAGRAM = See("fig-design")


def design(paper: Paper) -> Items:
    step = paper.steps.design
    learned = _learned(paper)
    match step.name:
        case "whole_sample":
            yield Say("methods/design.whole_sample")
        case "nested_cv" | "cross_fit":
            yield from _cross_validation(paper, learned)
        case "holdout" | "column":
            yield from _one_split(paper, learned)
        case "external":
            yield from _external(paper, learned)
        case "by_group":
            yield from _by_centre(paper, learned)
        case "optimism":
            yield _optimism(paper, learned)
    if paper.evaluation.out_of_fold and paper.question.aim == "recalibration" and not step.update:
        yield Say("methods/design.recalibrated_out_of_fold")
    if not paper.evaluation.final_tested and not paper.steps.external:
        if paper.steps.fitted:
            yield Say("methods/design.final_model", models=paper.steps.fitted)
        elif paper.question.calibrators:
            yield Say(
                "methods/design.final_recalibration", step="conversion" if _are_scores(paper) else "recalibration"
            )
    if step.name not in ("whole_sample", "optimism") and not step.update:
        yield _diagram(paper)


def _learned(paper: Paper) -> list[str]:
    """The steps that learn from data, in the order in which they run."""
    steps = paper.steps
    ran = {
        "imputation" if steps.imputation else "filling": shared.has_gaps(paper),
        "selection": any(model.select for model in steps.models),
        "tuning": any(model.grid for model in steps.models),
        "fitting": steps.fitted,
        "conversion" if _are_scores(paper) else "recalibration": paper.question.calibrators,
        "threshold": steps.measures.rule,
    }
    return [code for code, did_run in ran.items() if did_run]


def _are_scores(paper: Paper) -> bool:
    return set(paper.question.models) <= set(paper.steps.scores)


def _as_supplied(paper: Paper) -> Say:
    if not _are_scores(paper):
        return Say("methods/design.as_supplied", n=paper.steps.data.n)
    lead = paper.main.lead
    arms = lead.question.arms(lead.question.featured, [lead.question.primary.calibrator])
    if any(arm.calibrator != NONE and lead.reading.change(arm, "auc").verdict != "unchanged" for arm in arms):
        return Say("methods/design.scores_reordered")
    return Say("methods/design.scores_as_supplied", n=paper.steps.data.n)


def _cross_validation(paper: Paper, learned: list[str]) -> Iterator[Say]:
    step = paper.steps.design
    if learned and not paper.steps.fitted:
        yield _as_supplied(paper)
        facts = {"learned": learned, "folds": step.folds, "see": _DIAGRAM}
        if step.repeats > 1:
            yield Say("methods/design.only_these_in_repeated_folds", **facts, repeats=step.repeats)
        else:
            yield Say("methods/design.only_these_in_folds", **facts)
        return
    if unfitted := [one.name for one in paper.steps.supplied if one.name not in paper.steps.scores]:
        yield Say("methods/design.unchanged", models=unfitted)
    if step.repeats > 1:
        yield Say("methods/design.repeated_folds", folds=step.folds, repeats=step.repeats, see=_DIAGRAM)
    elif unfitted:
        yield Say("methods/design.folds_for", models=paper.steps.fitted, folds=step.folds, see=_DIAGRAM)
    else:
        yield Say("methods/design.folds", folds=step.folds, see=_DIAGRAM)
    later = [
        code for code in learned if code in ("recalibration", "conversion", "threshold") and step.calibration == "fold"
    ]
    if later:
        yield Say("methods/design.in_own_fold", learned=learned[: -len(later)], later=later)
    elif learned:
        yield Say("methods/design.without_test_fold", learned=learned)


def _by_values(paper: Paper) -> Say:
    """Which values of the design's column served for what."""
    step = paper.steps.design
    split, labels = step.splits[0], step.labels

    def rows(label: str, n: int) -> Say:
        if labels[label] == [label]:  # The value only repeats its role.
            return Say("methods/sample_size.people", n=n)
        return Say("methods/design.with_values", column=step.column, values=labels[label], n=n)

    parts = []
    if split.train.n:
        parts.append(Say("methods/design.part", rows=rows("train", split.train.n), role="train"))
    if split.calibrate.n and paper.evaluation.learns:
        # With no model to fit and no rows labelled for calibration, the training rows calibrate.
        calibrating = rows("calibration" if "calibration" in labels else "train", split.calibrate.n)
        parts.append(Say("methods/design.part", rows=calibrating, role="calibrate"))
    facts = {"column": step.column, "tested": rows("test", split.assess.n), "see": _DIAGRAM}
    if parts and labels["test"] == ["test"]:
        return Say("methods/design.by_roles", parts=parts, tested=facts["tested"], see=_DIAGRAM)
    if parts:
        return Say("methods/design.by_values", **facts, parts=parts)
    return Say("methods/design.only_values", **facts)


def _one_split(paper: Paper, learned: list[str]) -> Iterator[Say]:
    step = paper.steps.design
    if step.labels:
        yield _by_values(paper)
    elif step.name == "column":
        yield Say("methods/design.by_column", column=step.column, n=step.splits[0].assess.n, see=_DIAGRAM)
    elif paper.steps.data.cluster:
        yield Say("methods/design.clusters_held_out", column=paper.steps.data.cluster, share=step.test, see=_DIAGRAM)
    else:
        yield Say("methods/design.held_out", share=step.test, see=_DIAGRAM)
    if learned:
        yield Say("methods/design.without_test_data", learned=learned)


def _external(paper: Paper, learned: list[str]) -> Iterator[Say]:
    step, sets = paper.steps.design, paper.sets
    if step.update:
        if paper.steps.fitted:
            yield Say("methods/design.fitted_in_development", models=paper.steps.fitted)
        updated = [code for code in learned if code in ("recalibration", "conversion", "threshold")]
        if len(sets) > 1:
            yield Say("methods/design.updated_in_each_set", learned=updated, folds=step.folds)
        else:
            yield Say("methods/design.updated", learned=updated, folds=step.folds, sample=paper.sample)
    elif learned:
        yield Say("methods/design.external", learned=learned, sample=shared.external_sample(paper), see=_DIAGRAM)
    else:
        yield Say("methods/design.external_only", sample=shared.external_sample(paper), see=_DIAGRAM)
    if len(sets) > 1:
        yield Say("methods/design.sets_apart", n=len(sets), lead=Sample("external", [paper.lead.index.set_name]))


def _by_centre(paper: Paper, learned: list[str]) -> Iterator[Say]:
    centres = len(paper.steps.design.centres)
    if learned and not paper.steps.fitted:
        yield _as_supplied(paper)
    if learned:
        yield Say("methods/design.centres_left_out", n=centres, learned=learned, see=_DIAGRAM)
    else:
        yield Say("methods/design.in_each_centre", n=centres, see=_DIAGRAM)
    yield Say("methods/design.within_centres" if paper.steps.fitted else "methods/design.centres_together")
    if centres >= FEWEST_CENTRES:
        yield Say("methods/design.meta_analysis")


def _optimism(paper: Paper, learned: list[str]) -> Say:
    assert paper.steps.optimism
    samples = paper.steps.optimism.used
    if paper.index.out_of_bag:
        return Say("methods/design.out_of_bag", learned=learned, samples=samples)
    return Say("methods/design.optimism", learned=learned, samples=samples)


def _diagram(paper: Paper) -> Figure:
    step = paper.steps.design
    caption = [Say("methods/design.diagram_title"), Say("methods/design.diagram_counts")]
    if paper.evaluation.out_of_fold and len(step.splits) == 1:
        caption.append(Say("methods/design.diagram_inner_rounds"))
    if step.repeats > 1:
        caption.append(Say("methods/design.diagram_first_repeat", repeats=step.repeats))
    if sum(split.repeat == 1 for split in step.splits) > MOST_ROUNDS:
        caption.append(Say("methods/design.diagram_first_rounds", rounds=MOST_ROUNDS))
    return Figure("fig-design", "design", EVERYTHING, caption, Say("methods/design.diagram_alt"))
