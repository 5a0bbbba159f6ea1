"""The measures of performance, the statistical analysis and the software."""

from collections.abc import Iterator

from calibreport.statements.base import IfShown, Items, Say, keyed
from calibreport.statements.methods import shared
from calibreport.statements.methods.brief.data import is_crowded
from calibreport.statements.methods.brief.sample_size import defines_auc
from calibreport.statements.paper import Paper


def measures(paper: Paper) -> Items:
    if paper.index.results.task == "multiclass":
        yield Say("methods/analysis.of_classes")
        if shared.has_results_by_class(paper):
            yield Say("methods/analysis.by_class")
        return
    follow_up, has_risks = paper.steps.follow_up, shared.has_risks(paper)
    discrimination = "timed" if follow_up else "defined" if defines_auc(paper) else "in_full"
    if has_risks:
        yield Say("methods/analysis.of_risks", discrimination=discrimination)
    else:
        yield Say("methods/analysis.of_scores", discrimination=discrimination)
    if has_risks and not paper.index.corrected:
        yield Say("methods/analysis.calibration_errors")
    if follow_up and follow_up.competes:
        yield Say("methods/analysis.with_competing_events")
    elif follow_up:
        yield Say("methods/analysis.with_censoring")
    yield from _threshold(paper)
    if has_risks and not paper.index.corrected:
        yield Say("methods/analysis.useful")


def _threshold(paper: Paper) -> Iterator[Say]:
    step = paper.steps.measures
    threshold = keyed(step.threshold, "setting.threshold")
    if step.rule and step.rule.sensitivity:
        yield Say("methods/analysis.threshold_for_sensitivity", sensitivity=step.rule.sensitivity)
    elif step.rule:
        yield Say("methods/analysis.threshold_by_youden")
    elif not shared.has_risks(paper):
        return
    elif not step.rate_of:
        yield Say("methods/analysis.threshold_stated", threshold=threshold)
    elif step.rate_of == "development" and paper.sample.kind == "test":
        yield Say("methods/analysis.threshold_from_the_rest", threshold=threshold)
    elif step.rate_of == "development" and paper.sample.kind == "external":
        yield Say("methods/analysis.threshold_from_development", threshold=threshold)
    else:
        yield Say("methods/analysis.threshold_from_rate", threshold=threshold)


def statistics(paper: Paper) -> Items:
    index = paper.index
    yield from _primary_comparison(paper.main)
    yield _intervals(paper)
    if compared := shared.compared_measures(paper):
        yield Say("methods/analysis.similar", margins=shared.margins(paper, compared))
    if columns := shared.subgroup_columns(paper):
        yield Say("methods/analysis.subgroups", columns=columns)
    models = ["models"] if paper.main.lead.reading.overall else []
    if (tested := [*models, *shared.tested_strata(paper)]) and not is_crowded(paper):
        yield Say("methods/analysis.overall_tests", tested=tested)
    has_many = index.results.differences or len(paper.sets) > 1 or paper.layout.levels()
    if has_many and not index.corrected:
        yield Say("methods/analysis.not_adjusted")
    if fewest := paper.manuscript.small_cells:
        yield Say("methods/analysis.masked", most=fewest - 1, fewest=fewest)
    yield IfShown("sec-supplementary-methods", Say("methods/analysis.pointer"))


def _primary_comparison(paper: Paper) -> Iterator[Say]:
    question = paper.question
    measure, (model, calibrator) = question.primary_measure, question.primary
    if question.aim == "comparison":
        yield Say("methods/analysis.primary_of_two", measure=measure, model=model, reference=question.reference.model)
    elif question.aim == "recalibration":
        yield Say("methods/analysis.primary_before_and_after", measure=measure, model=model, calibrator=calibrator)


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
