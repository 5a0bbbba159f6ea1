"""Measures whether imputation or selection leaks, and the intervals of permutation importance.

    python benchmarks/modelling.py [--studies 200] [--jobs N]

It runs the whole program, and rebuilds the last table in docs/modelling.md.
"""

import argparse
import re
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
from scipy.special import expit

import calibreport
from calibreport.measures import evaluate

PAGE = Path(__file__).resolve().parents[1] / "docs" / "modelling.md"
SLOPES = np.array([0.8, 0.5, 0.5, 0.3, 0.3, 0, 0, 0, 0, 0])


def _run(table, replicates=20, **keys):
    study = {"outcome": "y", "models": ["regression"], "calibrators": [], "bootstrap": {"replicates": replicates}}
    results = calibreport.compute(study | keys, table, jobs=1)
    return results, results.estimates[results.estimates.partition == "test"].set_index("measure")


def _table(generator, x, logits):
    return pd.DataFrame(x).add_prefix("x").assign(y=(generator.random(len(x)) < expit(logits)).astype(int))


def _sample(generator, n):
    x = generator.normal(size=(n, len(SLOPES)))
    return _table(generator, x, x @ SLOPES - 1.4)


def imputed_study(seed):
    """The first of three predictors, whose coefficient is 1, is missing at random in 39% of the rows."""
    generator = np.random.default_rng(seed)
    x = generator.multivariate_normal(np.zeros(3), 0.4 + 0.6 * np.eye(3), 2000)
    table = _table(generator, x, x @ [1, 0.5, 0.5] - 1.5)
    table.loc[generator.random(2000) < expit(x[:, 1] - 0.5), "x0"] = np.nan
    results, found = _run(table, missing="multiple", design={"kind": "holdout", "test": 0.5})
    own = results.coefficients.set_index("term").loc["x0"]
    measured = {"auc": found.estimate.auc, "slope": found.estimate.calibration_slope}
    return measured | {"coefficient": own.estimate, "covered": own.lower < 1 < own.upper}


def selected_noise(seed, predictors=200, kept=10):
    generator = np.random.default_rng(seed)
    table = _table(generator, generator.normal(size=(300, predictors)), np.full(300, -1.1))
    return _run(table, models=[{"kind": "naive_bayes", "tune": {}, "select": {"forward": kept}}])[1].estimate.auc


def permuted_study(seed):
    """The share of intervals that held the fitted model's rise in log loss in new rows."""
    generator = np.random.default_rng(seed)
    table = _sample(generator, 1000).assign(part=np.repeat(["train", "test"], 500))
    results, _ = _run(table, replicates=1000, explain="permutation", design={"kind": "column", "column": "part"})
    model, new = results.final(), _sample(generator, 100_000)

    def loss(rows):
        return evaluate(new.y, model.predict_proba(rows)[:, 1], ["log_loss"])["log_loss"]

    found = results.importance.set_index("predictor")
    truth = np.array([loss(new.assign(**{name: np.roll(new[name], 1)})) for name in found.index]) - loss(new)
    return float(np.mean((found.lower < truth) & (truth < found.upper)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=200)
    parser.add_argument("--jobs", type=int, default=-1)
    options = parser.parse_args()

    def mean(function, studies=options.studies):
        found = joblib.Parallel(options.jobs)(joblib.delayed(function)(seed) for seed in range(studies))
        return pd.DataFrame(found).astype(float).mean()

    some, few = options.studies // 5, options.studies // 10
    imputed = mean(imputed_study, studies=some)
    rows = {
        f"Imputation: test AUC, 0.80 if nothing leaks ({some} studies)": f"{imputed.auc:.3f}",
        f"Imputation: calibration slope ({some} studies)": f"{imputed.slope:.2f}",
        f"Up to ten of 200 noise predictors: AUC ({few} studies)": f"{mean(selected_noise, studies=few)[0]:.2f}",
        "Permutation importance, 500 test rows: coverage": f"{mean(permuted_study)[0]:.0%}",
    }
    body = "\n".join(f"| {name} | {value} |" for name, value in {"What": "Mean", "---": "---", **rows}.items())
    text = re.sub("(<!-- measured -->\n).*?(<!-- end -->)", rf"\g<1>{body}\n\g<2>", PAGE.read_text("utf-8"), flags=re.S)
    PAGE.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
