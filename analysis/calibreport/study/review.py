"""`calibreport check`: how the data are read and what would run, without fitting."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from calibreport.core.errors import blaming, listing
from calibreport.core.outcomes import TimeToEvent
from calibreport.data.assemble import read_outcome
from calibreport.data.profile import Profile, profile_column
from calibreport.data.roles import predictor_names
from calibreport.data.supplied import expand
from calibreport.data.table import Table
from calibreport.inference.sample_size import for_development, for_validation
from calibreport.models.basis import Formula
from calibreport.reading.alerts import worth_saying
from calibreport.results.alerts import Alert
from calibreport.results.data_steps import EquationStep, ExternalDataStep, SuppliedStep, TableStep, WeightsStep
from calibreport.results.modelling import ImputationStep, SampleSizeStep
from calibreport.results.question import question_of
from calibreport.results.steps import SubgroupStep
from calibreport.study.foresight import foreseen
from calibreport.study.load import Located
from calibreport.study.plan import Plan, make_plan
from calibreport.study.schema import Study
from calibreport.study.sources import open_table, roles_of

_MOST_COLUMNS = 300


def _file(table: Table) -> str:
    facts: dict[str, Any] = table.facts
    details = [
        facts["format"],
        *(f"{key} {facts[key]!r}" for key in ("sheet", "encoding", "delimiter") if key in facts),
    ]
    skipped = {"title_rows": "above the header", "empty_rows": "empty", "note_rows": "of notes"}
    details += [f"rows skipped, {words}: {facts[key]:,}" for key, words in skipped.items() if facts.get(key)]
    return f"{len(table.frame):,} rows and {len(table.columns):,} columns ({'; '.join(details)})"


def warnings_of(profile: Profile) -> Iterator[str]:
    if profile.unusable:
        advice = "it is left out" if profile.unusable == "is constant" else "if so, list it under `exclude`"
        yield f"{profile.name!r} {profile.unusable}; {advice}."
    yield from (f"{profile.name!r}: {doubt}." for doubt in profile.doubts)


def _timed(column: str, outcome: TimeToEvent) -> Iterator[str]:
    follow_up = outcome.follow_up
    meanings = zip(outcome.statuses, ("censored", "the event", "a competing event"), strict=True)
    yield f"Outcome: in {column!r}, " + "; ".join(f"{listing(own)} is {what}" for own, what in meanings if own) + "."
    yield f"  Times run from {follow_up.time.min():.4g} to {follow_up.time.max():.4g}."
    for horizon in follow_up.horizons:
        free, event, competing, lost = np.bincount(follow_up.at(horizon).states, minlength=4)
        yield f"  By {horizon:g}: {event:,} events, {competing:,} competing, {lost:,} censored, {free:,} event-free."


def _columns(located: Located, table: Table) -> Iterator[str]:
    roles = roles_of(located.study)
    reader, column, outcome = read_outcome(table, roles)
    predictors = set(predictor_names(table, roles))
    categorical = {table.find(name, "categorical") for name in roles.categorical}
    named: dict[str, Sequence[str | None]] = {"described": roles.characteristics, "subgroup": roles.subgroups}
    named |= {"cluster": [roles.cluster], "design": [roles.part_column], "weights": [roles.weights]}
    named["time"] = [roles.timing.time] if roles.timing else []
    named["equation"] = [leaf[1] for one in roles.equations for term in one.terms for leaf in term.leaves]
    named["rule"] = [leaf[1] for rule in roles.rules for leaf in rule.where.leaves]
    named["prediction"] = [name for one in roles.supplied for run in one.runs() for name in expand(table, run).columns]
    role_of = {table.find(name, role): role for role, names in named.items() for name in names if name}
    sizes = [f"{name} ({size:,})" for name, size in zip(outcome.classes, np.bincount(outcome.codes), strict=False)]
    event = f"; the event is {outcome.event!r}" if outcome.event is not None else ""
    if isinstance(outcome, TimeToEvent):
        yield from _timed(column, outcome)
    else:
        yield f"Outcome: {column!r} holds {', '.join(sizes[:12])}{', ...' if len(sizes) > 12 else ''}{event}."
    if missing := len(table.frame) - len(reader.rows):
        yield f"  Rows that are not eligible or have no outcome, which are left out: {missing:,}."
    yield "\nColumns:"
    warnings: list[str] = []
    shown = [name for name in table.columns if name != column]
    width = min(max(map(len, shown), default=0), 30)
    for index, name in enumerate(shown):
        if index >= _MOST_COLUMNS and name not in predictors:
            continue
        profile = profile_column(reader, name, outcome.codes, name in categorical)
        role = "predictor" if name in predictors else role_of.get(name, "not used")
        markers = (
            f"; read as missing: {listing(reader.read_as_missing[name])}" if name in reader.read_as_missing else ""
        )
        remark = f"; {profile.unusable}" if profile.unusable and role == "not used" else ""
        if index < _MOST_COLUMNS:
            yield f"  {name:<{width}}  {role:<10}  {profile.reading}{markers}{remark}"
        warnings += warnings_of(profile) if name in predictors else []
    if len(shown) > _MOST_COLUMNS:
        yield f"  ... and {len(shown) - _MOST_COLUMNS:,} more"
    if warnings:
        yield "\nLook at these:"
        yield from (f"  {warning}" for warning in warnings)


def _sizes(step: SampleSizeStep, plan: Plan) -> Iterator[str]:
    rows, tested = plan.design.final(plan.dataset).train, np.unique(np.concatenate([one.assess for one in plan.splits]))
    for model, parameters in step.parameters.items():
        needed = max(for_development(parameters, step.rate, step.r2).values())
        basis = f"{parameters} parameters, R² {step.r2:.3f}"
        yield f"  To develop {model} ({basis}) takes {needed:,} rows; there are {len(rows):,}"
        if needed > len(rows):
            yield f"  Warning: {Alert(code='small_sample', name=model, count=needed, value=len(rows))}"
    sizes = for_validation(float(plan.dataset.outcome.codes[tested].mean()), step.auc, None, step.widths)
    known = ", ".join(f"{size:,} rows for the {name}" for name, size in sizes.items() if size)
    yield f"  To validate takes {known}; {len(tested):,} are tested. The other criteria need the results"


def _asked(study: Study, plan: Plan) -> Iterator[str]:
    """What the paper asks, and who is in it."""
    recipe, fitted = plan.recipe, [learner.name for learner in plan.recipe.learners]
    question = question_of(
        study.manuscript(), recipe.models, list(recipe.calibrators)[1:], plan.dataset.rank_only, fitted
    )
    against = f" against {question.reference.model}" * (question.aim == "comparison")
    yield f"  Aim: {question.aim}, of {question.models[0]}{against}, with the calibrator {question.judged}"
    yield from [f"  Further thresholds: {list(plan.task.thresholds)}"] * bool(plan.task.thresholds)
    for step in plan.steps:
        if isinstance(step, TableStep):
            name = f"External set {step.name}".strip() if isinstance(step, ExternalDataStep) else "Data"
            lost = [f"{one.n + one.unknown:,} by {one.rule!r}" for one in step.ineligible]
            lost += [f"{step.incomplete:,} incomplete"] * step.complete_case
            yield from [f"  {name}: {step.n:,} rows" + f", without {', '.join(lost)}" * bool(lost)] * bool(
                lost or name != "Data"
            )
        elif isinstance(step, WeightsStep):
            how = f"to a prevalence of {step.prevalence}" if step.prevalence else f"by {step.column!r}"
            yield f"  Weighted {how}; the effective size of the test data is {step.effective_n:,.0f}"
        elif isinstance(step, EquationStep):
            yield f"  The {step.method} {step.name!r} reads {listing(step.columns, 12)}"
        elif isinstance(step, SubgroupStep) and not step.sets:
            yield f"  Subgroups by {step.column}: {listing(step.levels)}"
        elif isinstance(step, ImputationStep):
            yield f"  Missing predictors: {step.imputations} imputations inside each fit"
        elif isinstance(step, SampleSizeStep) and (step.asked or question.aim == "development"):
            yield from _sizes(step, plan)
    yield from [f"  Explanations: {', '.join(plan.explain)}"] * bool(plan.explain)


def _work(study: Study, plan: Plan) -> Iterator[str]:
    first = plan.splits[0]
    yield "\nWhat will run:"
    for model in plan.recipe.learners:
        yield f"  Model {model.name}" + "".join(f", tuning {name} over {values}" for name, values in model.grid.items())
        yield from [f"    on {listing(model.predictors or (), 12)}"] * model.own_predictors
        formula = model.formula or Formula()
        yield from (f"    a spline of {name}, knots: {knots}" for name, knots in formula.splines.items())
        yield from (f"    the interaction of {first} with {second}" for first, second in formula.interactions)
        yield from ["    backward elimination inside each fit"] * model.backward
        yield from [f"    forward selection of up to {model.forward.most} inside each fit"] if model.forward else []
    for step in (step for step in plan.steps if isinstance(step, SuppliedStep)):
        yield f"  Supplied predictions {step.name}, on the {step.scale} scale" + f", {step.runs} runs" * (step.runs > 1)
        pairs = zip(step.columns[:12], plan.dataset.outcome.classes, strict=False) if len(step.columns) > 1 else ()
        yield from (f"    {column} is for the class {name}" for column, name in pairs)
    yield f"  Calibrators: {', '.join(list(plan.recipe.calibrators)[1:]) or 'none'}"
    roles = {"train": first.train, "calibrate": first.calibrate, "test": first.assess}
    sizes = ", ".join(f"{len(rows):,} to {role}" for role, rows in roles.items() if len(rows))
    rounds = f"{len(plan.splits)} splits; rows in the first" if len(plan.splits) > 1 else "rows"
    yield f"  Design: {plan.design.kind}, {rounds}: {sizes}"
    rule = plan.task.rule
    target = f"for a sensitivity of {rule.sensitivity}" if rule and rule.sensitivity else "by Youden's index"
    threshold = f"chosen {target}" if rule else plan.task.threshold
    yield f"  Bootstrap: {study.bootstrap.replicates:,} replicates; threshold {threshold}; seed {study.seed}"
    yield from _asked(study, plan)
    alerts = [step for step in plan.steps if isinstance(step, Alert)]
    alerts += [step for one in plan.earlier for step in one.steps if isinstance(step, Alert) and step not in alerts]
    alerts += foreseen(
        plan.dataset,
        plan.recipe.learners,
        plan.design,
        plan.splits,
        None if plan.task.rule else plan.task.threshold,
        study.bootstrap.level,
    )
    yield from (f"\nWarning: {warning}" for warning in [*plan.notices, *plan.warnings, *worth_saying(alerts)])


def review(located: Located) -> Iterator[str]:
    """Lines of text. The columns come first, so that they are shown even if the study then proves to be wrong."""
    with blaming(located.file):
        table = open_table(located, located.study.data, "data")
        yield f"Data: {_file(table)}"
        yield from _columns(located, table)
        yield from _work(located.study, make_plan(located, table=table))
