"""Works out how to read new rows from stored files that do not say so, as those before format 2 do not."""

from collections.abc import Iterator

from calibreport.core.terms import Term
from calibreport.core.text import fold
from calibreport.results.data_steps import CharacteristicsStep, DataStep, EquationStep, SuppliedStep, Variable
from calibreport.results.equations import Equation, Input
from calibreport.results.follow_up import FollowUpStep
from calibreport.results.intake import Column, Eligibility, Intake, limits_around
from calibreport.results.store import Results


def _predictor(given: Input, percent: bool) -> Column:
    if not (spread := given.spread):
        return Column(name=given.name, levels=given.seen)
    ends = spread.lowest, spread.highest
    if spread.two_valued:
        return Column(name=given.name, codes=list(ends), percent=percent)
    limits = limits_around(*ends, spread.upper_quartile - spread.lower_quartile)
    return Column(name=given.name, range=ends, limits=limits, percent=percent)


def _inputs(results: Results, predictors: dict[str, Column], described: dict[str, Variable]) -> Iterator[Column]:
    """A published equation's columns. Table 1 has their categories, unless it merged some or left the column out."""
    for step in results.steps_of(EquationStep):
        leaves = [leaf for text in step.terms for leaf in Term.parse(text, "").leaves]
        for name in step.columns:
            named = [leaf[2] for leaf in leaves if leaf[0] == "is" and fold(leaf[1]) == fold(name)]
            if name in predictors and bool(predictors[name].levels) == bool(named):
                yield predictors[name]
            elif named:
                seen = described[name].levels if name in described else []
                yield Column(name=name, levels=list(filter(None, seen)) or list(dict.fromkeys(named)))
            else:
                yield Column(name=name)


def _predictions(results: Results, described: dict[str, Variable]) -> Iterator[Column]:
    for step in results.steps_of(SuppliedStep):
        if step.scale == "percent" and len(step.columns) == 1 and step.name in described:
            quartiles = [group for group in described[step.name].quartiles if group]
            passed = min(sum(value > 0.01 for value in group) for group in quartiles)
            yield Column(name=step.columns[0], below_one=1 - passed / 4)


def intake_from(equations: list[Equation], results: Results | None) -> Intake:
    """No missing value is filled in for an equation, since none was."""
    data = results.steps_of(DataStep)[0] if results else None
    given = (predictor for equation in equations for predictor in equation.inputs if not predictor.expression)
    predictors = {
        predictor.name: _predictor(predictor, bool(data and predictor.name in data.percentages)) for predictor in given
    }
    if not (results and data):
        return Intake(predictors=list(predictors.values()))
    described = {variable.name: variable for variable in results.steps_of(CharacteristicsStep)[-1].variables}
    outcome = {fold(data.outcome), *(fold(step.time) for step in results.steps_of(FollowUpStep))}
    rules = [
        Eligibility(where=exclusion.rule, otherwise=exclusion.reason)
        for exclusion in data.ineligible
        if not outcome & {fold(leaf[1]) for leaf in Term.parse(exclusion.rule, "").leaves}
    ]
    return Intake(
        predictors=list(predictors.values()),
        inputs=list({column.name: column for column in _inputs(results, predictors, described)}.values()),
        predictions=list(_predictions(results, described)),
        rules=rules,
        missing={name: list(counts) for name, counts in data.read_as_missing.items()},
        detection_limit=data.detection_limit,
    )
