"""`calibreport apply`: a model's risks for new rows of predictors."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

from calibreport.api.apply import check_new, choose, recalibrate_file
from calibreport.api.cache import provenance_of
from calibreport.api.final import final_estimator
from calibreport.calibrators.catalogue import load
from calibreport.core.arrays import BoolArray, FloatArray
from calibreport.core.errors import StudyError, blaming, suggest, warn
from calibreport.core.scores import Scores
from calibreport.core.terms import Term
from calibreport.core.text import fold, fold_category
from calibreport.data import equations as published
from calibreport.data.columns import ColumnReader
from calibreport.data.files import read_table
from calibreport.data.predictors import read_like
from calibreport.data.table import Source
from calibreport.results import NONE, Results, SavedCalibrator
from calibreport.results.data_steps import DataStep, EquationStep
from calibreport.results.equations import Equation, Input
from calibreport.results.question import scores_among
from calibreport.results.steps import ModelStep
from calibreport.results.store import read_calibrators, read_equations
from calibreport.study.load import Located
from calibreport.study.plan import make_plan

Scorer = Callable[[ColumnReader], tuple[Scores, BoolArray]]
"""Gives the uncalibrated scores of the rows that can be scored, and which those are."""


def _term_values(reader: ColumnReader, terms: list[Term]) -> dict[str, FloatArray]:
    """A few new rows need not hold every category that a term names."""
    inputs = published.read_inputs(reader, terms, "FILE")
    named = [(reader.table.find(leaf[1], "FILE"), leaf[2]) for term in terms for leaf in term.leaves if leaf[0] == "is"]
    known = {name: pd.Series(pd.Categorical([level for column, level in named if column == name])) for name, _ in named}
    return {term.text: published.values_of(reader, inputs, term, "FILE", pd.DataFrame(known)) for term in terms}


def _values(reader: ColumnReader, one: Input) -> FloatArray:
    if one.expression:
        return _term_values(reader, [Term.parse(one.name, "FILE")])[one.name]
    column = reader.table.find(one.name, "FILE")
    if one.spread:
        values = reader.measured(column)
        if outside := int(((values < one.spread.lowest) | (values > one.spread.highest)).sum()):
            span = f"{one.spread.lowest:g} to {one.spread.highest:g}"
            warn([f"{column!r} lies outside the development data's {span} in {outside:,} of the rows."])
        return values
    found, known = reader.categories(column), {fold_category(level): one.levels.index(level) for level in one.seen}
    if new := [level for level in found.categories if fold_category(level) not in known]:
        raise reader.table.error(column, f"the model never saw {new[0]!r}", suggest(new[0], one.seen))
    return np.array([*(known[fold_category(level)] for level in found.categories), np.nan])[found.codes]


def _by_equation(equation: Equation) -> Scorer:
    def score(reader: ColumnReader) -> tuple[Scores, BoolArray]:
        values = {one.name: _values(reader, one) for one in equation.inputs} or {"": np.zeros(len(reader.rows))}
        known = np.asarray(np.isfinite(list(values.values())).all(axis=0))
        logits = equation.logits({name: column[known] for name, column in values.items()})
        return Scores(logits if equation.scale == "logit" else expit(logits), equation.scale), known

    return score


def _as_published(step: EquationStep) -> Scorer:
    terms = {Term.parse(text, "FILE"): weight for text, weight in step.terms.items()}
    equation = published.Equation(step.name, step.method, step.intercept, terms, dict(step.bands))

    def score(reader: ColumnReader) -> tuple[Scores, BoolArray]:
        columns = pd.DataFrame(_term_values(reader, list(terms)))
        known = np.isfinite(columns.to_numpy()).all(axis=1)
        if not known.any():
            raise StudyError("", "no row has all of its predictors", "Check their columns.")
        return published.scores_of(equation, columns[known]), known

    return score


def _by_refitting(results: Results, located: Located, model: str) -> Scorer:
    """As in the study, a missing predictor is filled in, unless the study left such rows out."""
    now, then = (one.model_dump(exclude={"versions"}) for one in (provenance_of(located, None), results.provenance))
    last = make_plan(located)
    plan = next((one for one in last.earlier if one.horizon == results.horizon), last)
    step = next(step for step in results.steps_of(ModelStep) if step.name == model)
    learner = next((one for one in plan.recipe.learners if one.name == model), None)
    if now != then or not learner or not learner.made(step):
        raise StudyError("--study", "its data or its model are not those of these results", "Compute the study again.")
    estimator = final_estimator(plan, results, model, NONE)

    def score(reader: ColumnReader) -> tuple[Scores, BoolArray]:
        rows = read_like(reader, plan.dataset.features[list(learner.predictors or ())], "FILE")
        known = rows.notna().all(axis=1).to_numpy() | (not results.steps_of(DataStep)[0].complete_case)
        return estimator._uncalibrated(rows[known]), known

    return score


def _scorer(results: Results, located: Located | None, model: str) -> Scorer:
    if step := next((step for step in results.steps_of(EquationStep) if step.name == model), None):
        return _as_published(step)
    if model not in (step.name for step in results.steps_of(ModelStep)):
        raise StudyError("", "the study fitted no calibrator", "Name one under `calibrators`, and run it again.")
    if located is None:
        hint = "Add --study with the study file, and it is fitted again."
        raise StudyError("", f"{model!r} was fitted by the study, and has no saved equation", hint)
    return _by_refitting(results, located, model)


class Applied(NamedTuple):
    table: pd.DataFrame
    """The file's cells, with the new columns last."""
    unscored: int
    model: str
    calibrator: str
    added: int = 1
    """For one event, the number of new columns."""


def apply_to_file(
    folder: Path, source: Source, model: str | None, calibrator: str | None, located: Located | None
) -> Applied:
    """`results.json` is read only where `calibrators.json` and `equations.json` are not enough."""
    results = cache(lambda: Results.read(folder if folder.is_dir() else folder.with_name("results.json")))
    every, equations = read_calibrators(folder), read_equations(folder)
    known = {one.horizon for one in every} | {one.horizon for one in equations}
    if not (horizons := sorted(filter(None, known or (one.horizon for one in results().by_horizon)))):
        return _apply(every, equations, results, source, model, calibrator, located)
    parts = []
    for horizon in horizons:
        own = [one for one in every if one.horizon == horizon], [one for one in equations if one.horizon == horizon]
        at = partial(lambda horizon: results().at(horizon), horizon)
        parts.append(_apply(*own, at, source, model, calibrator, located))
    return _by_horizon(parts, horizons)


def _by_horizon(parts: list[Applied], horizons: list[float]) -> Applied:
    """A row for each horizon. As in the study, each row's risks are sorted so that they rise with it."""
    tables = [part.table for part in parts]
    check_new(["horizon"], tables[0].columns)
    for name in tables[0].columns[-parts[0].added :]:
        for table, risks in zip(tables, np.sort([table[name] for table in tables], axis=0), strict=True):
            table[name] = risks
    long = pd.concat([table.assign(horizon=horizon) for table, horizon in zip(tables, horizons, strict=True)])
    return parts[0]._replace(table=long.sort_index(kind="stable"), unscored=max(part.unscored for part in parts))


def _apply(
    every: list[SavedCalibrator],
    equations: list[Equation],
    results: Callable[[], Results],
    source: Source,
    model: str | None,
    calibrator: str | None,
    located: Located | None,
) -> Applied:
    saved = choose(every, model, calibrator) if calibrator != NONE and (every or calibrator) else None
    if saved and saved.columns:
        return Applied(*recalibrate_file(saved, source), saved.model, saved.calibrator)
    names = [saved.model] if saved else results().models
    if not (name := next((one for one in names if fold(one) == fold(model or one)), None)):
        raise StudyError("model", f"there is no model {model!r}", suggest(model, names))
    equation = next((one for one in equations if one.model == name), None)
    scorer = _by_equation(equation) if equation else _scorer(results(), located, name)
    with blaming(source.path):
        table = read_table(source, [one.name for one in equation.inputs[:5]] if equation else [])
        warn(table.warnings)
        scores, known = scorer(ColumnReader(table, np.arange(len(table.frame))))
        ranks = not equation and name in scores_among(results())
        added = {"score": scores.values} if ranks else _named("uncalibrated", scores, results)
        added |= _named("calibrated", load(saved).recalibrate(scores), results) if saved else {}
        check_new(added, table.columns)
    whole = pd.concat([table.frame, pd.DataFrame(added, index=np.flatnonzero(known))], axis=1)
    return Applied(whole, int((~known).sum()), name, saved.calibrator if saved else "no calibrator", len(added))


def _named(stage: str, scores: Scores, results: Callable[[], Results]) -> dict[str, FloatArray]:
    if scores.of_one_event:
        return {f"{stage}_risk": scores.risk()}
    return {f"{stage}_{name}": column for name, column in zip(results().classes, scores.probabilities().T, strict=True)}
