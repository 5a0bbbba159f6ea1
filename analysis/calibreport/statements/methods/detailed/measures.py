"""The definition of each measure, and how censoring entered them."""

from collections.abc import Iterator

from calibreport.results import NONE, Arm
from calibreport.results.follow_up import FollowUpStep
from calibreport.statements.base import BREAK, Items, Say, keyed
from calibreport.statements.displays.captions import pinned_measures
from calibreport.statements.methods import shared
from calibreport.statements.paper import Paper


def named_arm(paper: Paper, arm: Arm) -> Say:
    """An arm as an entry of a list."""
    if arm.calibrator != NONE:
        return Say("methods/details/measures.arm_after", model=arm.model, calibrator=arm.calibrator)
    if paper.question.calibrators:
        return Say("methods/details/measures.arm_before", model=arm.model)
    return Say("methods/details/measures.arm", model=arm.model)


def censoring(paper: Paper) -> Items:
    if not (step := paper.steps.follow_up):
        return
    if not step.loses_any:
        yield Say("methods/details/censoring.nobody", horizon=step.horizons[-1])
        yield from _sorted_risks(paper)
        return
    yield from _assumption(paper, step)
    yield Say("methods/details/censoring.kaplan_meier")
    if step.risk_groups:
        yield from _strata(paper, step)
    yield Say("methods/details/censoring.pseudo_values")
    estimator = "competing" if step.competes else "single"
    if step.stratified:
        yield Say("methods/details/censoring.observed_in_strata", estimator=estimator)
    else:
        yield Say("methods/details/censoring.observed", estimator=estimator)
    yield BREAK
    yield from _sorted_risks(paper)


def _known_before(paper: Paper) -> list[str]:
    known = {"predictors": paper.steps.fitted, "supplied": paper.steps.supplied}
    return [code for code, exists in known.items() if exists]


def _assumption(paper: Paper, step: FollowUpStep) -> Iterator[Say]:
    if step.censoring_by:
        if step.fifths:
            yield Say("methods/details/censoring.independent_in_fifths", column=step.censoring_by)
        else:
            yield Say("methods/details/censoring.independent_in_levels", column=step.censoring_by)
        if not step.strata_throughout:
            yield Say("methods/details/censoring.some_without_strata")
    elif step.risk_groups <= 1:
        yield Say("methods/details/censoring.independent")
    elif paper.index.corrected:
        yield Say("methods/details/censoring.independent_given", known=_known_before(paper))
    else:
        yield Say("methods/details/censoring.independent_given_risk")


def _strata(paper: Paper, step: FollowUpStep) -> Iterator[Say]:
    groups, has_several = step.risk_groups, len(paper.question.models) > 1
    if groups == 1:
        yield Say("methods/details/censoring.too_few_for_groups")
    else:
        if paper.index.corrected:
            yield Say("methods/details/censoring.groups_of_score", groups=groups, known=_known_before(paper))
        elif has_several:
            yield Say("methods/details/censoring.groups_of_all_risks", groups=groups)
        else:
            yield Say("methods/details/censoring.groups_of_risk", groups=groups)
        if has_several or paper.question.calibrators:
            yield Say("methods/details/censoring.same_groups")
        if paper.steps.fitted and not paper.index.corrected:
            name = "groups_in_training_and_calibration" if paper.question.calibrators else "groups_in_training"
            yield Say(f"methods/details/censoring.{name}", known=_known_before(paper))
        yield Say("methods/details/censoring.fewer_groups")
    if paper.steps.design.centres or paper.sets:
        place = "centre" if paper.steps.design.centres else "set"
        yield Say("methods/details/censoring.by_place", place=place, fewest=step.fewest_in_place)


def _sorted_risks(paper: Paper) -> Iterator[Say]:
    is_fitted_apart = paper.question.calibrators or any(model.at_each_horizon for model in paper.steps.models)
    if len(paper.horizons) < 2 or not is_fitted_apart:
        return
    yield Say("methods/details/censoring.sorted")
    if changed := [
        Say("methods/details/censoring.changed_in", n=step.reordered, arm=named_arm(paper, step.arm))
        for step in paper.steps.arms
        if step.reordered
    ]:
        yield Say("methods/details/censoring.changed", entries=changed)
    else:
        yield Say("methods/details/censoring.none_changed")


def measures(paper: Paper) -> Items:
    if len(paper.index.classes) > 2:
        yield from _of_classes(paper)
        yield from _ranking_in_folds(paper)
    else:
        yield from _discrimination(paper)
        yield BREAK
        if shared.has_risks(paper):
            yield from _calibration(paper)
            yield BREAK
            yield from _overall(paper)
        yield BREAK
        yield from _classification(paper)
    yield BREAK
    yield from _moved_in(paper)


def _of_classes(paper: Paper) -> Iterator[Say]:
    step = paper.steps.measures
    yield Say("methods/details/measures.losses_of_classes")
    yield Say("methods/details/measures.accuracy")
    yield Say("methods/details/measures.macro_auc")
    yield Say("methods/details/measures.top_label_ece", bins=step.confidence_bins, kind=step.confidence_bin_kind)
    yield Say("methods/details/measures.classwise_ece")
    if paper.reading.many_classes:
        yield Say("methods/details/measures.many_classes")
    elif shared.has_results_by_class(paper):
        yield Say("methods/details/measures.by_class", span=step.span)


def _discrimination(paper: Paper) -> Iterator[Say]:
    if paper.steps.follow_up:
        yield Say("methods/details/measures.concordance")
        yield Say("methods/details/measures.timed_auc")
    else:
        yield Say("methods/details/measures.auc")
        yield Say("methods/details/measures.average_precision")
    yield from _ranking_in_folds(paper)


def _ranking_in_folds(paper: Paper) -> Iterator[Say]:
    design = paper.steps.design
    if paper.evaluation.refitted and not paper.index.corrected:
        if design.name == "by_group":
            yield Say("methods/details/measures.ranked_in_centres")
        else:
            yield Say("methods/details/measures.ranked_in_folds")
        if shared.subgroup_columns(paper):
            yield Say("methods/details/measures.ranked_in_subgroups")
    elif len(design.splits) > 1 and paper.question.calibrators:
        yield Say("methods/details/measures.ranked_after_recalibration")


def _calibration(paper: Paper) -> Items:
    step, follow_up = paper.steps.measures, paper.steps.follow_up
    if follow_up:
        yield Say("methods/details/measures.timed_oe_ratio")
        yield Say("methods/details/measures.timed_slope")
        yield Say("methods/details/measures.timed_curve", span=step.span)
    else:
        yield Say("methods/details/measures.oe_ratio")
        yield Say("methods/details/measures.slope")
        yield Say("methods/details/measures.curve", span=step.span)
    yield Say("methods/details/measures.ici")
    yield Say("methods/details/measures.ece", bins=step.bins, kind=step.bin_kind)
    if step.bin_kind == "quantile":
        yield Say("methods/details/measures.tied_risks")
    if paper.index.available("top_label_ece") and not follow_up:
        yield Say("methods/details/measures.top_label_ece", bins=step.confidence_bins, kind=step.confidence_bin_kind)
    if follow_up:
        yield Say("methods/details/measures.cloglog")
        if not follow_up.competes:
            yield Say("methods/details/measures.cox_measures")
    yield BREAK
    yield from _pinned(paper)


def _pinned(paper: Paper) -> Iterator[Say]:
    """It leaves out a ratio that lay far from 1 all the same, which the Results report as a finding."""
    design, reading, every = paper.steps.design, paper.lead.reading, paper.question.models
    models = [model for model in reading.pinned_models if reading.pinned(Arm(model, NONE))]
    calibrators = [
        name
        for name in reading.pinned_calibrators
        if models != every and any(reading.pinned(Arm(model, name)) for model in every)
    ]
    entries = [Say("methods/details/measures.for_models", models=models)] if models else []
    if calibrators:
        entries.append(Say("methods/details/measures.after_calibrators", calibrators=calibrators))
    if entries:
        is_crossed = design.name in ("nested_cv", "cross_fit", "by_group") or design.update
        validation = "crossed" if is_crossed else "internal"
        facts = {"validation": validation, "entries": entries}
        if of_slope := [name for name in reading.pinned_calibrators if _pins_slope(paper, name)]:
            yield Say("methods/details/measures.pinned_with_slope", calibrators=of_slope, **facts)
        else:
            yield Say("methods/details/measures.pinned", **facts)


def _pins_slope(paper: Paper, calibrator: str) -> bool:
    arms = (Arm(model, calibrator) for model in paper.question.models)
    return any("calibration_slope" in pinned_measures(paper.lead, arm) for arm in arms)


def _overall(paper: Paper) -> Iterator[Say]:
    yield Say("methods/details/measures.losses")
    yield Say("methods/details/measures.scaled_brier")
    if not paper.steps.follow_up:
        yield Say("methods/details/measures.decomposition")


def _classification(paper: Paper) -> Iterator[Say]:
    step, has_risks = paper.steps.measures, shared.has_risks(paper)
    if step.rule and step.rule.sensitivity:
        yield Say("methods/details/measures.for_sensitivity", sensitivity=step.rule.sensitivity)
    elif step.rule:
        yield Say("methods/details/measures.by_youden")
    elif has_risks:
        yield Say("methods/details/measures.positive_from", threshold=keyed(step.threshold, "setting.threshold"))
        yield from _origin_of_threshold(paper)
    if not has_risks:
        return
    yield Say("methods/details/measures.net_benefit")
    if paper.steps.follow_up:
        yield Say("methods/details/measures.on_each_side")
    else:
        yield Say("methods/details/measures.f1")


def _origin_of_threshold(paper: Paper) -> Iterator[Say]:
    steps = paper.steps
    if not steps.measures.rate_of:
        return
    rows = paper.sample.kind if steps.measures.rate_of == "development" else "all"
    if horizon := paper.index.horizon:
        yield Say("methods/details/measures.from_observed_risk", horizon=horizon, rows=rows)
    elif steps.data.prevalence or (steps.weights and steps.weights.column):
        yield Say("methods/details/measures.from_weighted_rate", rows=rows)
    else:
        yield Say("methods/details/measures.from_rate", rows=rows)


def _moved_in(paper: Paper) -> Iterator[Say]:
    """The probabilities that were moved in from 0 and 1."""
    entries: dict[bool, list[Say]] = {True: [], False: []}
    for step in paper.steps.arms:
        if step.clipped:
            arm = named_arm(paper, step.arm)
            entry = Say("methods/details/measures.moved", distance=step.clip, arm=arm, n=step.clipped)
            entries[step.by_resolution].append(entry)
    if entries[True] and len(paper.index.classes) > 2:
        yield Say("methods/details/measures.moved_among_classes", entries=entries[True])
    elif entries[True]:
        yield Say("methods/details/measures.moved_by_resolution", entries=entries[True])
    if entries[False]:
        yield Say("methods/details/measures.kept_from_the_ends", entries=entries[False])
