"""How the confidence intervals were made. A correction is mentioned only if a printed interval used it."""

from collections.abc import Iterator

from calibreport.statements.base import BREAK, Items, Say
from calibreport.statements.methods import shared
from calibreport.statements.methods.detailed.measures import named_arm
from calibreport.statements.paper import Paper


def intervals(paper: Paper) -> Items:
    if paper.index.corrected:
        yield from _after_optimism(paper)
    else:
        yield from _bootstrap(paper)
        yield from _for_small_samples(paper)
        yield from _for_shared_rows(paper)
        yield from _of_calibration_errors(paper)
        yield BREAK
        yield from _what_they_cover(paper)
    yield from _of_parameters(paper)
    used = {code: paper.layout.uses(code) for code in ("inverted", "extended", "doubled", "overlap", "refit")}
    used["extended"] = _has_few_events(paper) or _compares_precision(paper)
    if own_methods := [code for code, was_used in used.items() if was_used]:
        yield Say("methods/details/intervals.own_methods", methods=own_methods)


def _after_optimism(paper: Paper) -> Iterator[Say]:
    if records := paper.evaluation.approximate:
        measures = list(dict.fromkeys(record.measure for record in records))
        arms = [named_arm(paper, arm) for arm in dict.fromkeys(record.arm for record in records)]
        yield Say("methods/details/intervals.approximate", measures=measures, arms=arms)
        if any(record.interval == "abcloc_lowered" for record in records):
            yield Say("methods/details/intervals.lowered")
        if "sensitivity" in measures:
            yield Say("methods/details/intervals.spans_wilson")
        yield Say("methods/details/intervals.no_others")
    else:
        yield Say("methods/details/intervals.no_intervals")
    yield Say("methods/details/intervals.apparent_errors")


def _bootstrap(paper: Paper) -> Iterator[Say]:
    steps = paper.steps
    if steps.data.cluster:
        yield Say("methods/details/intervals.resampled_clusters", samples=steps.bootstrap.replicates)
    else:
        yield Say("methods/details/intervals.resampled", samples=steps.bootstrap.replicates)
    if steps.design.repeats > 1:
        yield Say("methods/details/intervals.repeats_together")
    if steps.bootstrap.by_rows:
        yield Say("methods/details/intervals.within_levels", columns=steps.bootstrap.by_rows)
    if paper.index.results.differences:
        yield Say("methods/details/intervals.paired")
    yield Say("methods/details/intervals.bca")
    if steps.follow_up:
        yield Say("methods/details/intervals.pseudo_values")


def _has_few_events(paper: Paper) -> bool:
    """Whether an estimate's own interval was extended. A difference in average precision is at any size."""
    samples = [index.within for index in paper.index.sets] or [""]
    records = [record for record in paper.index.results.estimates if record.subgroup in samples and not record.class_]
    return any("extended" in record.interval for record in [*records, *paper.index.results.thresholds])


def _compares_precision(paper: Paper) -> bool:
    """Whether the main text gives a difference in average precision, whose interval was extended."""
    measures = [paper.question.primary_measure, *paper.layout.table_measures]
    return "average_precision" in measures and paper.layout.uses("extended")


def _for_small_samples(paper: Paper) -> Iterator[Say]:
    uses = paper.layout.uses
    if uses("jackknife"):
        resampled = "clusters" if paper.steps.data.cluster else "records"
        yield Say("methods/details/intervals.jackknife", resampled=resampled)
    if uses("wilson") and (paper.steps.weights or paper.steps.data.cluster):
        yield Say("methods/details/intervals.wilson_effective")
    elif uses("wilson"):
        yield Say("methods/details/intervals.wilson")
    if uses("adjusted_wald") and paper.question.calibrators:
        yield Say("methods/details/intervals.adjusted_wald")
    if _has_few_events(paper):
        yield Say("methods/details/intervals.extended")
    elif _compares_precision(paper):
        yield Say("methods/details/intervals.extended_precision")


def _for_shared_rows(paper: Paper) -> Iterator[Say]:
    steps, uses = paper.steps, paper.layout.uses
    if uses("doubled"):
        stepwise = [step.name for step in steps.calibrators if step.stepwise]
        yield Say("methods/details/intervals.doubled", calibrators=stepwise)
    if uses("unpaired"):
        yield Say("methods/details/intervals.unpaired")
    if uses("overlap"):
        widening = max(step.stretch for step in steps.overlaps) - 1
        if len(paper.question.models) > 1:
            yield Say("methods/details/intervals.overlap_of_several", widening=widening)
        else:
            yield Say("methods/details/intervals.overlap", widening=widening)


def _of_calibration_errors(paper: Paper) -> Iterator[Say]:
    if not paper.layout.uses("inverted"):
        return
    errors = list(paper.index.headline.errors)
    yield Say("methods/details/intervals.inverted", measures=errors)
    if "oe_ratio" in paper.index.headline.main:
        yield Say("methods/details/intervals.least_error")
    if paper.layout.uses("inverted_bounds"):
        yield Say("methods/details/intervals.inverted_bounds")
    if not paper.steps.follow_up:
        simulated = errors[:1] if len(paper.index.classes) > 2 else errors
        yield Say("methods/details/intervals.simulated", measures=simulated)
    if shared.has_risks(paper) and len(paper.index.classes) == 2:
        yield Say("methods/details/intervals.band")


def _what_they_cover(paper: Paper) -> Iterator[Say]:
    steps, calibrators = paper.steps, paper.question.calibrators
    bootstrap = steps.bootstrap
    held = list(dict.fromkeys(step.calibrator for step in steps.refits if not step.refitted))
    refits = bootstrap.refit and len(held) < len(calibrators)
    if refits and not steps.design.shares_rows:
        yield Say("methods/details/intervals.redrawn")
        if steps.fitted:
            yield Say("methods/details/intervals.without_development")
    elif steps.fitted or calibrators:
        if steps.fitted:
            yield Say("methods/details/intervals.of_these_fits")
        else:
            yield Say("methods/details/intervals.of_this_population")
        if refits:
            yield Say("methods/details/intervals.refitted")
            if fewer := [step for step in steps.refits if step.refitted and step.replicates < bootstrap.replicates]:
                names = list(dict.fromkeys(step.calibrator for step in fewer))
                yield Say("methods/details/intervals.refitted_less", calibrators=names, samples=fewer[0].replicates)
    if bootstrap.refit and held:
        yield Say("methods/details/intervals.held", calibrators=held)


def _of_parameters(paper: Paper) -> Iterator[Say]:
    if any(record.lower is not None for record in paper.index.learned):
        yield Say("methods/details/intervals.of_parameters")
    stepped = [step.name for step in paper.steps.calibrators if step.one_step_refit]
    if stepped and not paper.reading.many_classes:
        yield Say("methods/details/intervals.one_step", calibrators=stepped)
