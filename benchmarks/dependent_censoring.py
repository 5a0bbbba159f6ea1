"""Measures bias, coverage and width where censoring depends on the risk or the centre, and where it does not.

    python benchmarks/dependent_censoring.py [--studies 250] [--jobs N]

It rebuilds the table in docs/survival.md. The supplied risks are the true ones, but for the centres' own hazards. Each
measure's true value is its estimate in 400,000 uncensored rows.
"""

import argparse
import re
from dataclasses import replace
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from calibreport.api.run import develop_and_validate
from calibreport.core.pooled import Pooled
from calibreport.execution.workers import Workers
from calibreport.fitting.store import FitRunner
from calibreport.study.load import load_study
from calibreport.study.plan import make_plan

PAGE = Path(__file__).resolve().parents[1] / "docs" / "survival.md"
MEASURES = ["oe_ratio", "calibration_slope", "auc", "uno_c", "net_benefit"]
CELLS = [("Independent", 1000), ("By risk", 1000), ("By risk", 250), ("By centre", 1000)]
STUDY = {"horizons": 5, "predictions": "risk", "calibrators": [], "threshold": 0.3, "bootstrap": {"replicates": 400}}


def cohort(censoring, n, generator):
    """By centre, one of the two has three times the other's hazard, and follows its rows for 0 to 7 years."""
    x, is_new = generator.normal(size=n), np.arange(n) % 2 == 1
    hazard = 0.07 * np.exp(x)
    table = pd.DataFrame({"risk": -np.expm1(-5 * hazard), "centre": np.where(is_new, "new", "old")})
    if censoring == "By centre":
        hazard *= np.sqrt(3) ** np.where(is_new, 1, -1)
        end = np.where(is_new, generator.uniform(0, 7, n), 10)
    else:
        end = generator.exponential(10 * np.exp(-0.8 * x * (censoring == "By risk")))
    return table.assign(event=generator.exponential(1 / hazard), end=end)


def plan_of(censoring, table, censoring_by):
    table = table.assign(time=np.minimum(table.event, table.end), status=(table.event <= table.end).astype(int))
    study = STUDY | {"outcome": {"column": "status", "time": "time", "censoring_by": censoring_by}}
    if censoring == "By centre":
        study["design"] = {"kind": "by_group", "column": "centre"}
    plan = make_plan(load_study(study), table)
    return replace(plan, validation=replace(plan.validation, plots=False))


def truth_of(censoring):
    plan = plan_of(censoring, cohort(censoring, 400_000, np.random.default_rng(0)).assign(end=10), "none")
    rows, (scores,) = plan.dataset.rows, plan.dataset.supplied.values()
    return plan.task.target(plan.dataset, Pooled(rows, 0 * rows, 1, scores, scores.values)).estimates()


def one_study(censoring, n, number, truth):
    table, found = cohort(censoring, n, np.random.default_rng([1, number])), []
    for method, censoring_by in (("One curve", "none"), ("Default", None)):
        plan = plan_of(censoring, table, censoring_by)
        with threadpool_limits(1):
            _, findings = develop_and_validate(plan, FitRunner(plan.dataset, Workers(1)))
        for one in findings.estimates:
            if one.measure in MEASURES and one.partition == "test" and not one.subgroup:
                true = truth[one.measure]
                covers = one.lower <= true <= one.upper
                found.append((method, one.measure, one.estimate - true, covers, one.upper - one.lower))
    return pd.DataFrame(found, columns=["method", "measure", "bias", "coverage", "width"])


def rows_of(censoring, n, studies, jobs):
    truth = truth_of(censoring)
    found = joblib.Parallel(jobs)(joblib.delayed(one_study)(censoring, n, number, truth) for number in range(studies))
    means = pd.concat(found).groupby(["method", "measure"]).mean()
    for measure in MEASURES:
        before, after = means.loc["One curve", measure], means.loc["Default", measure]
        biases = (f"{one.bias:+z.3f}".replace("-", "−").replace("+0.000", "0.000") for one in (before, after))
        coverages = (f"{100 * one.coverage:.0f}" for one in (before, after))
        yield [censoring, f"{n:,}", f"`{measure}`", *biases, *coverages, f"{after.width / before.width:.2f}"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=250)
    parser.add_argument("--jobs", type=int, default=-1)
    options = parser.parse_args()
    header = ["Censoring", "Rows", "Measure", "Bias, `none`", "Bias", "Coverage, `none`", "Coverage", "Ratio of widths"]
    rows = [header, ["---"] * len(header)]
    for cell in CELLS:
        rows += rows_of(*cell, options.studies, options.jobs)
    body = "".join(f"| {' | '.join(row)} |\n" for row in rows)
    print(body)
    text = re.sub("(<!-- bias -->\n).*?(<!-- end -->)", rf"\g<1>{body}\g<2>", PAGE.read_text("utf-8"), flags=re.S)
    PAGE.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
