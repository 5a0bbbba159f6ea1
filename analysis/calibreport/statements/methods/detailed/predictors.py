"""How the predictors were coded, and how their missing values were filled."""

from collections.abc import Iterator

from calibreport.results.data_steps import PredictorsStep
from calibreport.results.modelling import ImputationStep
from calibreport.statements.base import BREAK, Items, Say, See
from calibreport.statements.levels import named_levels
from calibreport.statements.methods import shared
from calibreport.statements.paper import Paper


def predictors(paper: Paper) -> Items:
    step = paper.steps.predictors
    if not step or not shared.developed(paper):
        return
    yield from _kinds(paper, step)
    yield from _coding(paper, step)
    yield from _left_out(paper, step)
    yield BREAK
    if not shared.has_gaps(paper):
        return
    if paper.steps.imputation:
        yield from _equations(paper, step, paper.steps.imputation)
        yield from _use_of_imputations(paper, step, paper.steps.imputation)
    else:
        yield from _single_values(paper, step)


def _kinds(paper: Paper, step: PredictorsStep) -> Iterator[Say]:
    """Which predictors are numbers and which categories. Codes that the study has named are still fitted as numbers."""
    levels = named_levels(paper.index.results)
    coded = {column for column, names in levels.items() if any(code != name for code, name in names.items())}
    numeric = [column.name for column in step.columns if column.levels is None and column.name not in coded]
    if numeric:
        yield Say("methods/details/predictors.numeric", columns=numeric)
    if categorical := [column.name for column in step.columns if column.levels is not None]:
        yield Say("methods/details/predictors.categorical", columns=categorical)
    if as_codes := [column.name for column in step.columns if column.name not in (*numeric, *categorical)]:
        yield Say("methods/details/predictors.as_codes", columns=as_codes)


def _coding(paper: Paper, step: PredictorsStep) -> Iterator[Say]:
    numeric = any(column.levels is None for column in step.columns)
    categorical = any(column.levels is not None for column in step.columns)
    models = shared.developed(paper)
    regressions = [model.name for model in models if model.method in ("regression", "cox")]
    others = [model.name for model in models if model.name not in regressions]
    for model in models:
        if model.predictors and len(model.predictors) < len(step.columns):
            yield Say("methods/details/predictors.used_only", model=model.name, columns=model.predictors)
    if regressions and categorical:
        yield Say("methods/details/predictors.against_reference", models=regressions)
    if others and numeric and categorical:
        yield Say("methods/details/predictors.standardised_and_indicators", models=others)
    elif others and numeric:
        yield Say("methods/details/predictors.standardised", models=others)
    elif others:
        yield Say("methods/details/predictors.indicators", models=others)
    yield Say("methods/details/predictors.learned_in_each_fit")
    if (external := paper.steps.external) and external.unseen:
        yield Say("methods/details/predictors.unseen", columns=list(external.unseen), n=sum(external.unseen.values()))


def _left_out(paper: Paper, step: PredictorsStep) -> Iterator[Say]:
    if step.constant:
        yield Say("methods/details/predictors.constant", columns=step.constant)
    if step.identifiers:
        yield Say("methods/details/predictors.identifiers", columns=step.identifiers)
    for column in paper.steps.determined:
        facts = {"column": column.column, "by": column.by}
        if column.model:
            yield Say("methods/details/predictors.determined_in", **facts, model=column.model)
        else:
            yield Say("methods/details/predictors.determined", **facts)


def _single_values(paper: Paper, step: PredictorsStep) -> Iterator[Say]:
    if any(column.missing and column.levels is None for column in step.columns):
        yield Say("methods/details/predictors.median", see=See("stbl-missing"))
    if any(column.missing and column.levels is not None for column in step.columns):
        yield Say("methods/details/predictors.own_category", see=See("stbl-missing"))
    if paper.steps.external and paper.steps.external.incomplete_rows:
        yield Say("methods/details/predictors.external_gaps")


def _equations(paper: Paper, step: PredictorsStep, imputation: ImputationStep) -> Iterator[Say]:
    external_gaps = paper.steps.external and paper.steps.external.incomplete_rows
    imputed = [column for column in step.columns if column.missing or external_gaps]
    yield Say(
        "methods/details/predictors.chained",
        imputations=imputation.imputations,
        cycles=imputation.cycles,
        see=See("stbl-missing"),
    )
    methods = []
    if any(column.levels is None for column in imputed):
        methods.append(Say("methods/details/predictors.matching", donors=imputation.donors))
    if any(column.levels is not None for column in imputed):
        methods.append(Say("methods/details/predictors.multinomial"))
    yield Say("methods/details/predictors.equations", methods=methods)
    if imputation.screened:
        yield Say("methods/details/predictors.screened", n=imputation.screened)
    if imputation.products:
        yield Say("methods/details/predictors.products")
    if imputation.splines:
        yield Say("methods/details/predictors.donors_alike")


def _use_of_imputations(paper: Paper, step: PredictorsStep, imputation: ImputationStep) -> Iterator[Say]:
    incomplete = {column.name for column in step.columns if column.missing}
    models = shared.developed(paper)
    if incomplete:
        names = [model.name for model in models]
        if paper.steps.follow_up:
            yield Say("methods/details/predictors.with_follow_up", models=names)
        else:
            yield Say("methods/details/predictors.with_outcome", models=names)
        if imputation.tunes_on_one:
            yield Say("methods/details/predictors.tuned_on_first")
        if imputation.inner:
            yield Say("methods/details/predictors.fewer_inside", n=imputation.inner)
    if any(model.linear and incomplete.intersection(model.predictors or incomplete) for model in models):
        if any(fit.pooled for fit in paper.steps.final_fits.values()):
            yield Say("methods/details/predictors.by_rubins_rules")
        else:
            yield Say("methods/details/predictors.averaged")
    yield Say("methods/details/predictors.without_outcome")
