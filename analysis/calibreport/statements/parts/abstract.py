"""The structured abstract."""

from collections.abc import Iterator

from calibreport.reading.limitations import is_too_good
from calibreport.reading.multiclass import MulticlassReading
from calibreport.reading.verdicts import OFF, Change, side
from calibreport.results import NONE, Arm
from calibreport.results.steps import ModelStep
from calibreport.statements import classes, cohort, findings
from calibreport.statements.base import Fence, Items, Say, See, SpellOut, keyed, paragraph
from calibreport.statements.methods.brief.models import introduced
from calibreport.statements.methods.shared import among_classes, competing_word, is_labelled, kind_of
from calibreport.statements.paper import Paper
from calibreport.statements.parts.conclusions import conclusions
from calibreport.statements.parts.model import kept_predictors
from calibreport.statements.parts.utility import classifies, identified, range_beside
from calibreport.statements.parts.variation import across_centres, clear_differences, measures_at_other_horizons

_MOST_MODELS = 3
_MOST_PREDICTORS = 8
_LONGEST_SOURCE = 60
"""The words of an author's sentences on the data, eligibility and a timed outcome that the abstract has room for."""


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
    if set(question.models) <= set(paper.steps.fitted) - {step.refit for step in paper.steps.equations}:
        kind = paper.kind_of_validation
        return Say("abstract.to_fit_and_validate", models=question.models, kind=kind, horizon=horizon)
    if others and [step.refit for step in paper.steps.equations if step.name == first] == others:
        return Say("abstract.to_validate_and_refit", model=first, horizon=horizon)
    if set(question.models) <= set(paper.manuscript.humans):
        return Say("abstract.to_assess_people", models=question.models, horizon=horizon)
    return Say("abstract.to_validate", models=question.models, horizon=horizon)


def _who(paper: Paper) -> Iterator[Say]:
    steps, n, about = paper.steps, keyed(paper.steps.data.n, "count.analysed"), paper.manuscript.about
    topic = next((key for key in ("source", "setting") if 0 < len(about.get(key, "").split()) <= _LONGEST_SOURCE), "")
    if topic:
        yield Say(f"abstract.{topic}", text=about[topic])
    room = _LONGEST_SOURCE - len(about.get(topic, "").split())
    said = about.get(topic, "")
    if 0 < len(about.get("eligibility", "").split()) <= room:
        said += " " + about["eligibility"]
        yield Say("methods/data.about", text=about["eligibility"], topic="eligibility")
    if steps.follow_up and 0 < len(about.get("outcome_definition", "").split()) <= _LONGEST_SOURCE - len(said.split()):
        yield Say("methods/data.about", text=about["outcome_definition"], topic="outcome_definition")  # Time's origin.
    has_clusters = steps.data.cluster and not cohort.is_mere_identifier(paper, steps.data.cluster)
    if has_clusters and not steps.external and not steps.data.prevalence:
        yield Say("abstract.studied_in_clusters", n=n, clusters=steps.data.n_units, column=steps.data.cluster)
    elif not steps.external and steps.data.prevalence:
        yield Say("abstract.case_control", n=n)
    elif not steps.external and topic:
        yield Say(
            "abstract.remaining"
            if n != steps.data.rows_read and not steps.data.prepared.combined
            else "abstract.analysed",
            n=n,
            text=said,
        )
    elif not steps.external:
        yield Say("abstract.studied", n=n)
    elif 1 < len(paper.sets) <= _MOST_MODELS:
        entries = [Say("abstract.set", sample=one.sample, n=one.evaluation.tested.n) for one in paper.sets]
        name = "abstract.studied_in_named_sets" if paper.development.names else "abstract.studied_and_named_sets"
        yield Say(name, n=n, development=paper.development, entries=entries)
    elif len(paper.sets) > 1:
        sets = {"tested": steps.external.n, "sets": len(paper.sets)}
        yield Say("abstract.studied_in_sets", n=n, development=paper.development, **sets)
    else:
        samples = {"development": paper.development, "external": paper.sample}
        named = {role: sample for role, sample in samples.items() if 0 < len(sample.names) <= 3 or sample.period}
        name = "named" if "development" in named else "named_set" if named else "two"
        yield Say(f"abstract.studied_in_{name}", n=n, tested=steps.external.n, **samples if name == "named" else named)


def _effect_worth_giving(paper: Paper) -> Change | None:
    """That of a calibrator in a paper on something else: if it is clear, or else the only other finding."""
    whole, model = paper.whole.lead, paper.question.primary.model
    if not whole.question.calibrators or model in paper.steps.scores:
        return None
    change = whole.reading.effect(model).primary
    is_only_other = paper.question.aim == "validation" and len(paper.question.models) == 1
    return change if change.decided or is_only_other else None


def _fitted_with(paper: Paper, step: ModelStep, most: int = _MOST_PREDICTORS // 2) -> Say:
    """One of several models, with its own predictors. The `most` of these are named."""
    assert paper.steps.predictors
    columns = step.predictors or [column.name for column in paper.steps.predictors.columns]
    named = Say("abstract.columns" if len(columns) <= most else "abstract.n_columns", columns=columns)
    if step.name == step.method or not (kind := kind_of(step)):
        return Say("abstract.model_with", model=step.name, columns=named)
    return Say(
        "abstract.named_model_with", model=step.name, kind=among_classes(kind, len(paper.index.classes)), columns=named
    )


def _fitted(paper: Paper) -> Iterator[Say]:
    steps, models = paper.steps, paper.question.models
    fitted = [step for name in models for step in steps.models if step.name == name and step.method != "refit"]
    if not fitted or not steps.predictors:
        return
    n = len(steps.predictors.columns)
    columns = fitted[0].predictors or [column.name for column in steps.predictors.columns]
    is_about_one = paper.question.aim == "development" or len(models) == 1
    is_listed = len(columns) <= _MOST_PREDICTORS and not steps.determined
    if is_about_one and is_listed and not paper.index.of_model("selection", fitted[0].name):
        by_cause = steps.follow_up and steps.follow_up.competes and fitted[0].name == fitted[0].method == "cox"
        name = "abstract.developed_by_cause" if by_cause else "abstract.developed_with"
        yield Say(name, model=introduced(paper, fitted[0]), columns=columns)
    elif is_about_one:
        selects = fitted[0].select or paper.index.of_model("selection", fitted[0].name)
        name = "abstract.developed_by_selection" if selects else "abstract.developed"
        name = "abstract.developed_by_elimination" if fitted[0].select in ("aic", "wald") else name
        yield Say(name, model=introduced(paper, fitted[0]), n=len(fitted[0].predictors or steps.predictors.columns))
    elif len(fitted) == 2 and paper.reading.added and 0 < len(fitted[1].predictors or ()) <= _MOST_PREDICTORS:
        values = {"reference": fitted[1].name, "columns": fitted[1].predictors, "added": paper.reading.added}
        yield Say(
            "abstract.with_and_without",
            model=fitted[0].name,
            kind=among_classes(kind_of(fitted[0]), len(paper.index.classes)) or "other",
            **values,
        )
    elif 1 < len(fitted) <= _MOST_MODELS and any(step.predictors != fitted[0].predictors for step in fitted):
        yield Say("abstract.fitted_each", entries=[_fitted_with(paper, step) for step in fitted])
    elif len(fitted) == len(models) and is_listed and not any(step.select or step.predictors for step in fitted):
        yield Say("abstract.fitted_all_with", columns=columns)
    elif len(fitted) == len(models) > 1:
        chooses = any(step.select or step.predictors for step in fitted)
        yield Say("abstract.fitted_all_from" if chooses else "abstract.fitted_all", n=n)
    elif len(fitted) == 1 and not fitted[0].select:
        yield Say("abstract.fitted_each", entries=[_fitted_with(paper, fitted[0], _MOST_PREDICTORS)])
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
    if refitted := [step.name for step in steps.equations if step.refit]:
        yield Say("abstract.refitted", models=refitted)
    if not steps.fitted:
        is_calibrated = paper.question.aim == "recalibration" or findings.calibration(paper.lead, arm)
        aspects = ["discrimination", *(["calibration"] if is_calibrated else [])]
        aspects += ["utility"] if paper.index.has_risks(arm) and "net_benefit" in paper.index.measures else []
        yield (
            Say("abstract.assessed", aspects=aspects)
            if aspects[1:]
            else Say("abstract.ranked", measures=findings.ranking_measures(paper))
        )
    if paper.question.aim == "recalibration" or arm.calibrator != NONE:
        method = arm.calibrator
    elif effect := _effect_worth_giving(paper):
        method = effect.after.calibrator
    else:
        return
    purpose = Say("abstract.recalibrated" if arm.calibrator != NONE else "abstract.also_recalibrated", method=method)
    if set(paper.question.models) <= set(steps.scores):
        purpose = Say("abstract.converted", method=method)
    if steps.design.update:
        yield Say("abstract.updated", clause=purpose)
    elif steps.design.name == "cross_fit" and paper.evaluation.learns:
        yield Say("abstract.cross_fitted", clause=purpose, folds=steps.design.folds)
    else:
        yield findings.placed(purpose)


def _how(paper: Paper) -> Iterator[Say]:
    design, steps = paper.steps.design, paper.steps
    if design.name == "nested_cv" and steps.supplied:
        yield Say("abstract.fitted_cross_validated", folds=design.folds)
    elif design.name == "nested_cv":
        name = "abstract.cross_validated_repeatedly" if design.repeats > 1 else "abstract.cross_validated"
        yield Say(name, folds=design.folds, repeats=design.repeats)
    elif design.name == "holdout" and steps.data.cluster:
        yield Say("abstract.clusters_held_out", column=steps.data.cluster, share=design.test)
    elif design.name == "holdout":
        yield Say("abstract.held_out", share=design.test)
    elif design.name == "column":
        yield (
            Say("abstract.divided_by", column=design.column)
            if is_labelled(paper, design.column)
            else Say("abstract.divided")
        )
    elif design.name == "by_group":
        yield Say("abstract.left_out_centres" if steps.fitted else "abstract.in_centres", n=len(design.centres))
    elif design.name == "optimism":
        yield Say("abstract.bootstrapped_out_of_bag" if paper.index.out_of_bag else "abstract.bootstrapped")
    if steps.weights and steps.weights.prevalence:
        yield Say("abstract.weighted_to", prevalence=steps.weights.prevalence)
    elif steps.weights:
        yield Say("abstract.weighted")
    if steps.follow_up and steps.follow_up.competes:
        word = competing_word(paper.index.results, steps.data.outcome, steps.follow_up.codes["competing"])
        yield Say("abstract.competing_word", name=word) if word else Say("abstract.competing")


def _cohort(paper: Paper) -> Iterator[Say]:
    """The outcome in the tested rows, and then their age and sex."""
    tested, shares = paper.evaluation.tested, cohort.classes(paper, tested=paper.sample.kind != "all")
    described = list(cohort.age_and_sex(paper, cohort.tested_column(paper), in_full=False))
    where = {} if paper.sample.kind == "all" else {"sample": paper.sample}
    if entry := cohort.outcome_entry(paper):
        yield Say(
            "participants.of_all_in" if where else "participants.of_all", n=tested.n, entry=entry, **where, see=See()
        )
        where = {}
    elif shares:
        yield findings.placed(Say("abstract.outcomes", entries=shares), where.pop("sample", None))
    else:
        yield Say("abstract.classes", n=len(paper.index.classes))
    if described and where:
        yield Say("participants.described_in", entries=described, **where, see=See())
    elif described:
        yield Say(
            "participants.in_all" if described[0].name == "cohort.sex" else "participants.described",
            entries=described,
            see=See(),
        )


def _by_class(paper: Paper, arm: Arm) -> Iterator[Say]:
    """The range over the classes of each measure that the conclusions rest on, or else of the slope."""
    if not isinstance(reading := paper.reading, MulticlassReading):
        return
    faults, spread = {*reading.wrong_means(arm), *reading.doubts(arm)}, reading.spread_of_classes(arm)
    measures = ["oe_ratio"] if faults & {"low", "high"} else []
    is_default = not measures and paper.question.aim != "recalibration"
    measures += ["calibration_slope"] if spread or faults - {"low", "high"} or is_default else []
    for ends in filter(None, map(reading.class_ranges(arm).get, measures)):
        clause = classes.values(paper, ends, findings.NOWHERE)
        yield findings.continued(paper, clause, arm)


def _of_recalibration(paper: Paper) -> Iterator[Say]:
    first, *others = paper.question.featured
    before, after = Arm(first, NONE), paper.question.primary
    results = [*findings.calibration(paper, before), *findings.discrimination(paper, before)[:1]]
    yield from findings.had(paper, before, findings.entries(results), paper.index.corrected, staged=True)
    yield from () if others or paper.reading.faults(before) else findings.straying(paper, before)
    yield from findings.recalibration(paper, first)
    was_faulty = paper.reading.faults(before) or findings.strays(paper, before)
    if was_faulty or paper.reading.faults(after) or paper.reading.effect(first).primary.decided:
        records = findings.calibration(paper, after)
        if not paper.steps.calibrator(after.calibrator).fits_spread:  # The slope is as it was.
            records = [record for record in records if record.measure != "calibration_slope"]
        is_faulty = any(side(record, 1) in OFF for record in records if record.measure not in ("ici", "ece"))
        if all(one.measure in ("ici", "ece") for one in records) or (
            findings.is_shown_by_gap(paper, after) and not is_faulty
        ):
            yield from () if paper.question.primary_measure in ("ici", "ece") else findings.gaps(paper, after)
        else:
            yield from findings.were(paper, after, records)
    if not others:
        yield from (*_by_class(paper, after), *classes.in_brief(paper), *findings.reversal(paper, after))
        if change := findings.better_calibrator(paper):
            yield Say("findings.better_calibrator", change=change.difference)
        yield from () if paper.reading.faults(after) else findings.straying(paper, after)
        yield from (*findings.utility(paper, after), *range_beside(paper, after))
    for model in others:
        other, recalibrated = Arm(model, NONE), Arm(model, after.calibrator)
        results = [*findings.calibration(paper, other)[-1:], *findings.discrimination(paper, other)[:1]]
        yield from findings.had(paper, other, findings.entries(results), staged=True)
        yield from findings.recalibration(paper, model)
        if findings.is_miscalibrated(paper, other):
            yield from findings.were(paper, recalibrated, findings.calibration(paper, recalibrated)[-1:])
    for model in paper.question.featured:
        if paper.reading.alert("margin", model):
            yield Say("performance.margin", model=model)
        elif any(step.name == model and step.internal_platt for step in paper.steps.models):
            yield Say("abstract.already_scaled", model=model)


def _of_a_model(paper: Paper) -> Iterator[Say]:
    arm, is_compared = paper.question.primary, paper.question.aim == "comparison"
    results = [*findings.leading(paper, arm), *findings.calibration_of_both(paper, arm)]
    if paper.steps.design.centres and arm.model in paper.steps.fitted and arm.calibrator == NONE:
        yield from findings.had(paper, arm, findings.entries(findings.leading(paper, arm)), placed=True)
        yield from findings.were(paper, arm, findings.calibration_of_both(paper, arm))
    else:
        is_placed = paper.index.corrected or bool(paper.steps.design.centres)
        yield from findings.had(paper, arm, findings.entries(results), placed=is_placed)
    yield from (*(() if is_compared else _by_class(paper, arm)), *classes.in_brief(paper))
    if is_compared:
        reference = paper.question.reference
        records = [*findings.leading(paper, reference), *findings.calibration_of_both(paper, reference)]
        yield from findings.had(paper, reference, findings.entries(records))
    else:
        yield from () if paper.reading.faults(arm) else findings.straying(paper, arm)
        if (paper.steps.measures.rule or paper.reading.says_yes_or_no(arm.model)) and classifies(paper):
            yield from (findings.continued(paper, one, arm) for one in identified(paper, arm, findings.NOWHERE))
        yield from findings.utility(paper, arm)
    ranks = findings.ranking_measures(paper)
    changes = [one for one in findings.contest(paper) if is_compared or one.measure in ranks or one.decided]
    yield from findings.rivals(paper, changes, in_full=False)
    if change := _effect_worth_giving(paper):
        yield from findings.effect(change)


def _results(paper: Paper) -> Iterator[Say]:
    lead = paper.lead
    yield from findings.mistakes(lead)
    yield from _cohort(lead)
    if paper.question.aim == "development":
        yield from kept_predictors(paper, paper.question.primary.model)
    if paper.question.aim == "recalibration":
        yield from _of_recalibration(lead)
    else:
        yield from _of_a_model(lead)
    yield from findings.in_other_sets(paper, paper.question.primary, in_full=1)
    if paper.question.aim in ("development", "validation") or is_too_good(paper.index, paper.question.primary.model):
        yield from findings.in_development(lead, paper.question.primary.model)
    if not paper.sets:
        yield from findings.many_models(paper)
    yield from (*across_centres(paper), *clear_differences(paper))
    if paper.question.aim in ("development", "validation"):
        yield from measures_at_other_horizons(lead)


def abstract(paper: Paper) -> Items:
    paper = paper.main
    yield SpellOut()
    yield from paragraph(Say("abstract.objective"), _objective(paper))
    yield from paragraph(Say("abstract.methods"), *_who(paper), *_what(paper), *_how(paper))
    yield from paragraph(Say("abstract.results"), *_results(paper))
    yield from paragraph(Say("abstract.conclusions"), *conclusions(paper))
    if paper.manuscript.keywords:
        yield Fence("::: {.keywords}")
        yield Say("abstract.keywords", keywords=paper.manuscript.keywords)
        yield Fence(":::")
