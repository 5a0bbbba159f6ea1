"""The structured abstract."""

from collections.abc import Iterator

from calibreport.results import NONE, Arm
from calibreport.statements import cohort, findings
from calibreport.statements.base import BREAK, Fence, Items, Say, keyed
from calibreport.statements.paper import Paper
from calibreport.statements.parts.conclusions import conclusions
from calibreport.statements.parts.model import kept_predictors
from calibreport.statements.parts.variation import clear_differences

_MOST_MODELS = 3
_LONGEST_SOURCE = 30
"""The words of an author's sentence on the data that the abstract has room for."""


def _objective(paper: Paper) -> Say:
    question, horizon = paper.question, paper.index.horizon
    first, *others = question.models
    if question.aim == "development":
        values = {"kind": paper.kind_of_validation, "horizon": horizon}
        if others:
            return Say("abstract.to_develop_and_compare", others=others, **values)
        return Say("abstract.to_develop", **values)
    if question.aim == "comparison":
        if paper.reading.added:
            return Say("abstract.to_add", added=paper.reading.added, reference=others[0], horizon=horizon)
        return Say("abstract.to_compare", model=first, others=others, horizon=horizon)
    if question.aim == "recalibration":
        method = question.primary.calibrator
        return Say("abstract.to_recalibrate", method=method, models=question.models, horizon=horizon)
    return Say("abstract.to_validate", models=question.models, horizon=horizon)


def _who(paper: Paper) -> Iterator[Say]:
    steps, n = paper.steps, keyed(paper.steps.data.n, "count.analysed")
    if not steps.external:
        yield Say("abstract.case_control" if steps.data.prevalence else "abstract.studied", n=n)
    elif len(paper.sets) > 1:
        sets = {"tested": steps.external.n, "sets": len(paper.sets)}
        yield Say("abstract.studied_in_sets", n=n, development=paper.development, **sets)
    else:
        samples = {"development": paper.development, "external": paper.sample}
        is_named = any(sample.names or sample.period for sample in samples.values())
        name, named = ("abstract.studied_in_named", samples) if is_named else ("abstract.studied_in_two", {})
        yield Say(name, n=n, tested=steps.external.n, **named)
    about = paper.manuscript.about
    for key in [key for key in ("source", "setting") if 0 < len(about.get(key, "").split()) <= _LONGEST_SOURCE][:1]:
        yield Say(f"abstract.{key}", text=about[key])


def _fitted(paper: Paper) -> Iterator[Say]:
    steps, models = paper.steps, paper.question.models
    fitted = [step for name in models for step in steps.models if step.name == name and step.method != "refit"]
    if not fitted or not steps.predictors:
        return
    n = len(steps.predictors.columns)
    if paper.question.aim == "development":
        name = "abstract.developed_by_selection" if fitted[0].select else "abstract.developed"
        yield Say(name, model=fitted[0].name, n=len(fitted[0].predictors or steps.predictors.columns))
    elif len(fitted) == len(models) > 1:
        chooses = any(step.select or step.predictors for step in fitted)
        yield Say("abstract.fitted_all_from" if chooses else "abstract.fitted_all", n=n)
    else:
        chooses = any(step.select or step.predictors for step in fitted)
        names = [step.name for step in fitted]
        yield Say("abstract.fitted_from" if chooses else "abstract.fitted", models=names, n=n, most=_MOST_MODELS)
    if steps.imputation and steps.predictors.incomplete_rows:
        yield Say("abstract.imputed")


def _what(paper: Paper) -> Iterator[Say]:
    steps, arm = paper.steps, paper.question.primary
    yield from _fitted(paper)
    if published := [step.name for step in steps.equations]:
        yield Say("abstract.applied", models=published, most=_MOST_MODELS)
    if not steps.fitted:
        aspects = ["discrimination", *(["calibration"] if paper.index.has_risks(arm) else [])]
        aspects += ["utility"] if paper.index.has_risks(arm) and "net_benefit" in paper.index.measures else []
        yield Say("abstract.assessed", aspects=aspects)
    if methods := paper.whole.question.calibrators:
        if steps.design.name == "cross_fit" and paper.evaluation.learns:
            yield Say("abstract.cross_fitted", methods=methods, folds=steps.design.folds)
        else:
            yield Say("abstract.updated" if steps.design.update else "abstract.recalibrated", methods=methods)


def _how(paper: Paper) -> Iterator[Say]:
    design, steps = paper.steps.design, paper.steps
    if design.name == "nested_cv":
        yield Say("abstract.cross_validated", folds=design.folds)
    elif design.name == "holdout":
        yield Say("abstract.held_out", share=design.test)
    elif design.name == "column":
        yield Say("abstract.divided")
    elif design.name == "by_group":
        yield Say("abstract.left_out_centres" if steps.fitted else "abstract.in_centres", n=len(design.centres))
    elif design.name == "optimism":
        yield Say("abstract.bootstrapped")
    if steps.weights and steps.weights.prevalence:
        yield Say("abstract.weighted_to", prevalence=steps.weights.prevalence)
    elif steps.weights:
        yield Say("abstract.weighted")
    if steps.follow_up and steps.follow_up.competes:
        yield Say("abstract.competing")


def _cohort(paper: Paper) -> Iterator[Say]:
    entries = [*cohort.age_and_sex(paper, cohort.tested_column(paper), in_full=False)]
    entries += filter(None, [cohort.outcome_entry(paper)])
    if paper.evaluation.tested.events is None:
        entries.append(Say("abstract.classes", n=len(paper.index.classes)))
    if paper.sample.kind == "all":
        only_events = len(entries) == 1 and paper.evaluation.tested.events is not None
        yield Say("abstract.only_events" if only_events else "abstract.cohort", entries=entries)
    else:
        yield Say("abstract.cohort_in", entries=entries, sample=paper.sample)


def _of_recalibration(paper: Paper) -> Iterator[Say]:
    first, *others = paper.question.featured
    before, after = Arm(first, NONE), paper.question.primary
    results = [*findings.calibration(paper, before), *findings.discrimination(paper, before)[:1]]
    yield from findings.had(paper, before, findings.entries(results, spelled=True), staged=True)
    yield from findings.recalibration(paper, first)
    if paper.reading.faults(before) or paper.reading.faults(after) or paper.reading.effect(first).primary.decided:
        records, known = findings.calibration(paper, after), {record.measure for record in results}
        if all(record.measure in known for record in records):
            yield from findings.were(after, records)
        else:
            yield from findings.had(paper, after, findings.entries(records, spelled=True))
    for model in others:
        yield from findings.recalibration(paper, model)


def _of_a_model(paper: Paper) -> Iterator[Say]:
    arm, whole = paper.question.primary, paper.whole.lead
    results = [*findings.discrimination(paper, arm)[:1], *findings.calibration(paper, arm)]
    yield from findings.had(paper, arm, findings.entries(results, spelled=True), placed=paper.index.corrected)
    yield from findings.in_development(paper, arm.model)
    yield from findings.in_other_sets(paper.scoped(paper.scope._replace(within="")), arm)
    if paper.question.aim != "comparison":
        yield from findings.utility(paper, arm)
    is_aim, ranks = paper.question.aim == "comparison", findings.ranking_measures(paper)
    yield from findings.rivals(
        [one for one in findings.contest(paper) if is_aim or one.measure in ranks or one.decided]
    )
    if whole.question.calibrators and arm.model not in paper.steps.scores:
        change = whole.reading.effect(arm.model).primary
        if change.decided or (paper.question.aim == "validation" and len(paper.question.models) == 1):
            yield from findings.effect(change)


def _results(paper: Paper) -> Iterator[Say]:
    lead = paper.lead
    yield from findings.mistakes(lead)
    yield from _cohort(lead)
    if paper.question.aim == "development":
        yield from kept_predictors(paper, paper.question.primary.model, most=8)
    if paper.question.aim == "recalibration":
        yield from _of_recalibration(lead)
        yield from findings.in_other_sets(paper, paper.question.primary)
    else:
        yield from _of_a_model(lead)
    if not paper.sets:
        yield from findings.many_models(paper)
    yield from clear_differences(paper)


def abstract(paper: Paper) -> Items:
    paper = paper.main
    yield from (Say("abstract.objective"), _objective(paper), BREAK)
    yield from (Say("abstract.methods"), *_who(paper), *_what(paper), *_how(paper), BREAK)
    yield from (Say("abstract.results"), *_results(paper), BREAK)
    yield from (Say("abstract.conclusions"), *conclusions(paper), BREAK)
    if paper.manuscript.keywords:
        yield Fence("::: {.keywords}")
        yield Say("abstract.keywords", keywords=paper.manuscript.keywords)
        yield Fence(":::")
