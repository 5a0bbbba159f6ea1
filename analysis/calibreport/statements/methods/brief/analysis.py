"""The measures of performance, the statistical analysis and the software."""

from collections.abc import Iterator

from calibreport.reading.binary import WIDE, WIDE_BELOW, BinaryReading
from calibreport.reading.limitations import SOME_MOVED
from calibreport.reading.multiclass import MulticlassReading
from calibreport.results import NONE
from calibreport.statements import findings
from calibreport.statements.base import IfShown, Items, Say, keyed
from calibreport.statements.methods import shared
from calibreport.statements.methods.brief.data import is_crowded
from calibreport.statements.methods.brief.sample_size import defines_auc
from calibreport.statements.methods.detailed.measures import named_arm
from calibreport.statements.paper import Paper

_TRIVIAL_MOVE = 1e-4
"""Predictions that were moved in from 0 and 1 by less than this are mentioned only in the supplement."""


def measures(paper: Paper) -> Items:
    if paper.index.results.task == "multiclass":
        yield Say("methods/analysis.of_classes")
        if shared.has_results_by_class(paper):
            yield Say("methods/analysis.by_class", model=paper.question.primary.model)
        yield from _moved_in(paper)
        return
    follow_up, has_risks = paper.steps.follow_up, shared.has_risks(paper)
    discrimination = "timed" if follow_up else "defined" if defines_auc(paper) else "in_full"
    if has_risks:
        arms = paper.index.with_risks(paper.question.arms(paper.question.featured, paper.question.first_calibrators))
        plot = "groups" if all(findings.has_no_curve(paper.lead, arm) for arm in arms) else "curve"
        yield Say("methods/analysis.of_risks", discrimination=discrimination, plot=plot)
    else:
        yield Say("methods/analysis.of_scores", discrimination=discrimination)
    if has_risks and not paper.index.corrected:
        yield Say("methods/analysis.calibration_errors")
    if paper.question.primary_measure == "scaled_brier":
        yield Say("methods/analysis.scaled_brier")
    if follow_up and follow_up.competes:
        yield Say("methods/analysis.with_competing_events")
    elif paper.evaluation.censored:
        yield Say("methods/analysis.with_censoring")
    yield from _moved_in(paper)
    yield from _threshold(paper)
    if has_risks and paper.steps.measures.rule and (thresholds := shared.further_thresholds(paper)):
        yield Say("methods/analysis.further_thresholds", thresholds=thresholds)


def _moved_in(paper: Paper) -> Iterator[Say]:
    """The predictions of the main arms that were moved so far in from 0 and 1 that it matters to the results."""
    steps, question = paper.steps, paper.question
    arms = question.arms(question.featured, question.first_calibrators)
    moved = [step for step in steps.arms if step.arm in arms and step.clipped and step.clip >= _TRIVIAL_MOVE]
    if any(
        step.arm in arms and step.clipped > SOME_MOVED * paper.evaluation.tested.n
        for step in steps.arms
        if step not in moved
    ):
        yield Say("methods/analysis.moved_slightly")
        return
    if not moved:
        return
    facts = [
        {"n": step.clipped, "arm": named_arm(paper, step.arm), "lowest": step.clip, "highest": 1 - step.clip}
        for step in moved
    ]
    if len(moved) > 1 or len(paper.index.classes) > 2:
        name = (
            "methods/analysis.moved_in_among_classes" if len(paper.index.classes) > 2 else "methods/analysis.moved_in"
        )
        yield Say(name, entries=[Say("methods/analysis.limits", **one) for one in facts])
        return
    (step,), (one,) = moved, facts
    model, calibrator = step.arm
    if calibrator == NONE:
        one["arm"] = Say("methods/details/measures.arm", model=model)
    # Supplied predictions are counted in every row, and the others in the test rows.
    is_supplied = calibrator == NONE and any(supplied.name == model for supplied in steps.supplied)
    total = sum(table.n for table, _ in shared.sources(paper)) if is_supplied else paper.evaluation.tested.n
    name = "methods/analysis.from_the_ends" if step.by_resolution else "methods/analysis.beyond_limits"
    yield Say(name, **one, share=step.clipped / total)


def _several_thresholds(paper: Paper, threshold: float, further: list[float]) -> Say:
    if rate_of := paper.steps.measures.rate_of:
        rows = "weighted" if paper.steps.weights else paper.sample.kind if rate_of == "development" else "all"
        primary = Say("methods/analysis.primary_from_rate", threshold=threshold, rows=rows)
    else:
        primary = Say("methods/analysis.primary_threshold", threshold=threshold)
    others = (Say("methods/analysis.other_threshold", threshold=other) for other in further)
    return Say("methods/analysis.thresholds", entries=[primary, *others])


def _threshold(paper: Paper) -> Iterator[Say]:
    step = paper.steps.measures
    threshold = keyed(step.threshold, "setting.threshold")
    if step.rule and step.rule.sensitivity:
        yield Say("methods/analysis.threshold_for_sensitivity", sensitivity=step.rule.sensitivity)
    elif step.rule:
        yield Say("methods/analysis.threshold_by_youden")
    elif not shared.has_risks(paper):
        return
    elif further := shared.further_thresholds(paper):
        yield _several_thresholds(paper, threshold, further)
        yield Say("methods/analysis.risk_groups", thresholds=step.thresholds)
    elif not step.rate_of:
        yield Say("methods/analysis.threshold_stated", threshold=threshold)
    elif paper.steps.weights:
        yield Say("methods/analysis.threshold_from_weighted_rate", threshold=threshold)
    elif step.rate_of == "development" and paper.sample.kind != "all":
        yield Say("methods/analysis.threshold_from_development", threshold=threshold)
    elif paper.index.horizon:
        yield Say("methods/analysis.threshold_from_risk", threshold=threshold)
    else:
        yield Say("methods/analysis.threshold_from_rate", threshold=threshold)


def statistics(paper: Paper) -> Items:
    index = paper.index
    if (follow_up := paper.steps.follow_up) and any(cohort.median is not None for cohort in follow_up.cohorts):
        yield Say("methods/analysis.median_follow_up")
    yield from _primary_comparison(paper.main)
    yield _intervals(paper)
    if paper.layout.uses("overlap") and not is_crowded(paper):
        yield Say("methods/analysis.widened")
    if compared := shared.compared_measures(paper):
        name = "methods/analysis.similar" if shared.contested_measures(paper) else "methods/analysis.immaterial"
        yield Say(name, margins=shared.margins(paper, compared))
    has_p_value = any(change.difference.p_value is not None for change in findings.contest(paper.main.lead))
    if has_p_value and not is_crowded(paper):
        yield Say("methods/analysis.delong")
    yield from _good_calibration(paper)
    if shared.has_useful_range(paper) and not is_crowded(paper):
        yield Say("methods/analysis.useful")
    if any(final.proportional is not None for final in paper.steps.final_fits.values()) and not is_crowded(paper):
        yield Say("methods/analysis.proportional")
    if columns := shared.subgroup_columns(paper):
        yield Say("methods/analysis.subgroups", columns=columns)
    if (tested := shared.tested_strata(paper)) and not is_crowded(paper):
        yield Say("methods/analysis.overall_tests", tested=tested)
    if paper.main.lead.reading.overall and not is_crowded(paper):
        yield Say("methods/analysis.test_of_models")
    has_many = index.results.differences or len(paper.sets) > 1 or paper.layout.levels()
    if has_many and not index.corrected:
        yield Say("methods/analysis.not_adjusted")
    if fewest := paper.manuscript.small_cells:
        yield Say("methods/analysis.masked", most=fewest - 1, fewest=fewest)
    yield IfShown("sec-supplementary-methods", Say("methods/analysis.pointer"))


def _good_calibration(paper: Paper) -> Iterator[Say]:
    """The criterion leaves out the O:E ratio where the design draws it towards 1."""
    reading, question = paper.lead.reading, paper.question
    if not shared.judges_calibration(paper):
        return
    if not isinstance(reading, BinaryReading):
        name = "miscalibrated_by_class" if shared.has_results_by_class(paper) else "miscalibrated_classes"
        yield Say(f"methods/analysis.{name}", margin=reading.margin("top_label_ece").size)
        if isinstance(reading, MulticlassReading) and reading.has_wide_slopes(paper.main.question.primary):
            yield Say("methods/analysis.uncertain_classes", lowest=WIDE_BELOW, highest=WIDE)
        return
    stages = paper.main.question.first_calibrators if question.aim == "recalibration" else [question.judged]
    arms = paper.index.with_risks(question.arms(question.featured, stages))
    measures = ["calibration_slope", *([] if all(map(reading.pinned, arms)) else ["oe_ratio"])]
    is_bent = any("bent" in reading.faults(arm) for arm in arms)
    given = [record for arm in arms for record in findings.calibration(paper.lead, arm) if record.lower is not None]
    if not given and not any(map(reading.strays, arms)):
        return  # The design pins all that could be judged, or gives it no interval.
    if is_bent:
        yield Say("methods/analysis.miscalibrated_or_bent", measures=measures, margin=reading.margin("ici").size)
    else:
        yield Say("methods/analysis.miscalibrated", measures=measures)
    if is_crowded(paper):
        return
    if any(state.compatible and state.imprecise and state.telling for state in map(reading.calibration, arms)):
        yield Say("methods/analysis.uncertain", lowest=WIDE_BELOW, highest=WIDE, measures=measures)
    yield Say("methods/analysis.too_extreme")
    if any(list(findings.straying(paper.lead, arm)) for arm in arms):
        yield Say("methods/analysis.strayed")


def _primary_comparison(paper: Paper) -> Iterator[Say]:
    question = paper.question
    measure, (model, calibrator) = question.primary_measure, question.primary
    if question.aim == "comparison":
        yield Say("methods/analysis.primary_of_two", measure=measure, model=model, reference=question.reference.model)
    elif question.aim == "recalibration":
        yield Say("methods/analysis.primary_before_and_after", measure=measure, model=model, calibrator=calibrator)
    if measure == "brier" and not paper.manuscript.primary_measure:
        yield Say("methods/analysis.brier_for_log_loss")


def _intervals(paper: Paper) -> Say:
    samples = paper.steps.bootstrap.replicates
    if paper.evaluation.approximate:
        models = list(dict.fromkeys(record.model for record in paper.evaluation.approximate))
        return Say("methods/analysis.approximate_intervals", models=models)
    if paper.index.corrected:
        return Say("methods/analysis.no_intervals")
    if paper.index.results.differences:
        return Say("methods/analysis.paired_intervals", samples=samples)
    return Say("methods/analysis.intervals", samples=samples)


def software(paper: Paper) -> Items:
    versions = paper.index.results.provenance.versions
    ours = {"calibreport": versions["calibreport"], "python": versions["Python"]}
    if paper.steps.fitted:
        yield Say("methods/analysis.software_with_models", **ours, scikit_learn=versions["scikit-learn"])
    else:
        yield Say("methods/analysis.software", **ours)
