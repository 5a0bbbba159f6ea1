"""Measures multiple imputation: its bias and coverage, or how its cost grows with the predictors.

    python benchmarks/imputation.py bias [--studies 100] [--cells NAME ...]
    python benchmarks/imputation.py speed

Each prints a table of docs/modelling.md.
"""

import argparse
import time
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit
from threadpoolctl import threadpool_limits

from calibreport.core.splines import spline_columns
from calibreport.fitting.fits import Fit, fit_models
from calibreport.models.imputation import Imputation
from calibreport.study.load import load_study
from calibreport.study.plan import make_plan

ROWS, KNOTS = 1000, [-1.3, 0, 1.3]


class Cell(NamedTuple):
    """A study's complete rows, the chance that each lacks `x`, the model's keys, and the term that is watched."""

    table: pd.DataFrame
    logits: np.ndarray
    lacking: np.ndarray
    keys: dict
    term: str
    truth: float


def _correlated(generator):
    w = generator.normal(size=ROWS)
    return pd.DataFrame({"x": 0.5 * w + 0.87 * generator.normal(size=ROWS), "w": w}), expit(w - 0.6)


def inert_drug(generator):
    """Severity, `x`, decides both the outcome and who gets the drug."""
    x = generator.normal(size=ROWS)
    table = pd.DataFrame({"x": x, "drug": (generator.random(ROWS) < expit(1.5 * x)).astype(int)})
    return Cell(table, 1.5 * x - 1, np.full(ROWS, 0.3), {}, "drug", 0)


def crowded_drug(generator):
    """As before, among 30 near copies of one marker, which are more like severity than the drug is, and 10 of noise."""
    marker, own = generator.normal(size=(2, ROWS))
    x = 0.7 * marker + 0.7 * own
    others = np.hstack([marker[:, None] + 0.3 * generator.normal(size=(ROWS, 30)), generator.normal(size=(ROWS, 10))])
    table = pd.DataFrame(others).add_prefix("other").assign(x=x, drug=(generator.random(ROWS) < expit(own)).astype(int))
    return Cell(table, 1.5 * x - 1, np.full(ROWS, 0.3), {}, "drug", 0)


def interaction(generator):
    table, lacking = _correlated(generator)
    table["z"] = generator.integers(2, size=ROWS)
    logits = table.x * (1.4 * table.z - 0.4) + 0.5 * table.w - 0.7
    return Cell(table, logits, lacking, {"interactions": [["x", "z"]]}, "x:z", 1.4)


def numeric_interaction(generator):
    table, lacking = _correlated(generator)
    logits = 0.5 * (table.x + table.w + table.x * table.w) - 1
    return Cell(table, logits, np.full(ROWS, lacking.mean()), {"interactions": [["x", "w"]]}, "x:w", 0.5)


def category_interaction(generator):
    table, lacking = _correlated(generator)
    exposed = table.x > 0.3
    logits = exposed * (0.5 + table.w) - 0.3 * table.w - 0.7
    keys = {"interactions": [["x", "w"]], "reference": {"x": "no"}}
    return Cell(table.assign(x=np.where(exposed, "yes", "no")), logits, lacking, keys, "x=yes:w", 1)


def spline(generator):
    """A U-shaped effect."""
    table, lacking = _correlated(generator)
    logits = spline_columns(table.x.to_numpy(), np.array(KNOTS)) @ [-1, 1.5] + 0.5 * table.w - 1.5
    return Cell(table, logits, lacking, {"splines": {"x": KNOTS}}, "x'", 1.5)


CELLS = {
    "An inert drug": (inert_drug, "regression"),
    "An inert drug among 42 predictors": (crowded_drug, "regression"),
    "A number by a 0/1 column": (interaction, "regression"),
    "A number by a number": (numeric_interaction, "regression"),
    "A category by a number": (category_interaction, "regression"),
    "A spline's bend": (spline, "regression"),
    "Cox: an inert drug": (inert_drug, "cox"),
    "Cox: a number by a 0/1 column": (interaction, "cox"),
    "Cox: a number by a number": (numeric_interaction, "cox"),
    "Cox: a category by a number": (category_interaction, "cox"),
    "Cox: a spline's bend": (spline, "cox"),
}


def _estimate(plan, learner, cell):
    rows = plan.dataset.rows
    horizon = plan.dataset.outcome.horizon
    model = fit_models(plan.dataset, Fit(learner, [{}], rows, rows, 0)).candidates[0].at(horizon)
    (found,) = (row for row in model.describe(0.95, horizon).coefficients if row.term == cell.term)
    return found.estimate, found.lower < cell.truth < found.upper


def imputed_study(seed, make, kind):
    """The watched estimate and whether its interval covers: by default, and by a simpler method.

    That is imputation that ignores the model's splines and interactions or, if it has none, the median.
    """
    generator = np.random.default_rng(seed)
    cell = make(generator)
    table = cell.table.assign(x=cell.table.x.mask(generator.random(ROWS) < cell.lacking))
    study = {"outcome": "y", "models": [{"kind": kind, **cell.keys}], "calibrators": [], "design": "holdout"}
    if kind == "cox":
        event, censored = generator.exponential(np.exp(-cell.logits)), generator.uniform(0, 4, ROWS)
        table = table.assign(y=(event < censored).astype(int), time=np.minimum(event, censored))
        study |= {"outcome": {"column": "y", "time": "time", "time_unit": "years"}, "horizons": [3]}
    else:
        table["y"] = (generator.random(ROWS) < expit(cell.logits)).astype(int)
    plan = make_plan(load_study(study | {"seed": seed}), table)
    (learner,) = plan.recipe.learners
    simpler = replace(learner, imputer=Imputation(learner.imputer.count if cell.keys else 0, seed))
    return cell.truth, *_estimate(plan, learner, cell), *_estimate(plan, simpler, cell)


def bias(studies, names):
    print("| Coefficient | True | Mean | Coverage | Simpler: mean | Coverage |\n| --- | --- | --- | --- | --- | --- |")
    for name in names:
        means = np.mean([imputed_study(seed, *CELLS[name]) for seed in range(studies)], axis=0)
        print("| {} | {:.2f} | {:.2f} | {:.0%} | {:.2f} | {:.0%} |".format(name, *means), flush=True)


def seconds(predictors, seed, rows=ROWS):
    """The CPU time to impute training rows ten times, and then a tenth as many test rows.

    Every predictor lacks a tenth of its values, all are correlated, and every fifth has three categories.
    """
    generator = np.random.default_rng(seed)
    matrix = generator.normal(size=(rows + rows // 10, predictors)) + generator.normal(size=(rows + rows // 10, 1))
    outcome = (generator.random(rows) < expit(matrix[:rows, 1])).astype(int)
    matrix[:, ::5] = np.digitize(matrix[:, ::5], [-0.6, 0.6])
    matrix[generator.random(matrix.shape) < 0.1] = np.nan
    matrix[:, ::5] = np.nan_to_num(matrix[:, ::5], nan=-1)
    levels = {f"x{j}": None if j % 5 else ["low", "middle", "high"] for j in range(predictors)}
    start = time.process_time()
    for imputer in Imputation(10, seed).imputers(levels, matrix[:rows], outcome):
        imputer.fill(matrix[rows:])
    return time.process_time() - start


def speed():
    print("| Predictors | CPU seconds | Ten times as many | Ratio |\n| --- | --- | --- | --- |")
    for few in (5, 10, 20):
        small, large = np.median([[seconds(few, seed), seconds(10 * few, seed)] for seed in range(3)], axis=0)
        print(f"| {few} | {small:.2f} | {large:.2f} | {large / small:.1f} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["bias", "speed"])
    parser.add_argument("--studies", type=int, default=100)
    parser.add_argument("--cells", nargs="+", choices=list(CELLS), default=list(CELLS))
    options = parser.parse_args()
    with threadpool_limits(1):
        bias(options.studies, options.cells) if options.what == "bias" else speed()


if __name__ == "__main__":
    main()
