"""Measures the coverage of the intervals of a time to an event.

    python benchmarks/survival_coverage.py [--studies 500] [--jobs N]

It rebuilds the table in docs/survival.md. The true values of supplied risks are their estimates in 400,000 rows,
uncensored but for the measures that depend on the censoring. Those of a calibrator are exact, as in claim_truth.py.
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
from calibreport.core.arrays import derive_seed
from calibreport.core.pooled import Pooled
from calibreport.execution.workers import Workers
from calibreport.fitting.store import FitRunner
from claim_cells import Cell, supplied
from claim_truth import Population, Truth
from false_claims import plan_of

PAGE = Path(__file__).resolve().parents[1] / "docs" / "survival.md"
LIGHT = Population(rate=0.3, slope=1.3, censored=0.3)
HEAVY, PAIRS = replace(LIGHT, censored=0.7), replace(LIGHT, censored=0.5, competing=0.3, sampling="pairs")
ALONE, PLATT = supplied(threshold=0.3), supplied(threshold=0.3, calibrators="platt")
CELLS = [
    Cell("Light", LIGHT, 1000, "whole_sample", keys=ALONE),
    Cell("Heavy", HEAVY, 1000, "whole_sample", keys=ALONE),
    Cell("Light, competing", replace(LIGHT, competing=0.3), 1000, "whole_sample", keys=ALONE),
    Cell("Heavy, competing, calibrated", replace(HEAVY, competing=0.3, slope=1), 1000, "whole_sample", keys=ALONE),
    Cell("Clusters", PAIRS, 1000, "whole_sample", keys=ALONE),
    Cell("Refitted Platt", replace(PAIRS, sampling=""), 1000, "cross_fit", keys=PLATT),
]
_OF_CENSORING = ("harrell_c", "cox_slope")


def in_a_large_sample(cell):
    found = []
    for population in (replace(cell.population, censored=1e-12), cell.population):
        plan = plan_of(replace(cell, n=400_000, population=population), np.random.default_rng(0), None)
        arm = plan.dataset.supplied["first"]
        pooled = Pooled(plan.dataset.rows, 0 * plan.dataset.rows, 1, arm, arm.values)
        found.append(plan.task.target(plan.dataset, pooled).estimates())
    errors = {"ece": 0, "ici": 0} if cell.population.slope == 1 else {}
    return found[0] | {name: found[1].get(name) for name in _OF_CENSORING} | errors


def covered(cell, number, truth):
    """Whether each interval held its truth. With a calibrator, they are those of its paired differences."""
    plan = plan_of(cell, np.random.default_rng(derive_seed(0, cell.name, number)), None)
    with threadpool_limits(1):
        arms, found = develop_and_validate(plan, FitRunner(plan.dataset, Workers(1)))
    if found.differences:
        exact = Truth(cell.population, plan, arms)
        before, after = list(exact.arms)[:2]
        truth = {name: exact(after, name) - exact(before, name) for name in ("log_loss", "brier")}
    records = (one for one in found.differences or found.estimates if one.interval and one.measure in truth)
    return {one.measure: one.lower <= truth[one.measure] <= one.upper for one in records}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=500)
    parser.add_argument("--jobs", type=int, default=-1)
    options, columns = parser.parse_args(), {}
    for cell in CELLS:
        truth = {} if cell.keys["calibrators"] else in_a_large_sample(cell)
        found = joblib.Parallel(options.jobs)(joblib.delayed(covered)(cell, n, truth) for n in range(options.studies))
        columns[cell.truth] = pd.DataFrame(found).astype(float).mean()
        print(cell.truth, columns[cell.truth].round(3).to_dict(), flush=True)
    table = pd.DataFrame(columns).loc[columns[CELLS[0].truth].index]
    rows = [["Measure", *table], ["---"] * (len(columns) + 1)]
    rows += ([f"`{name}`", *(f"{100 * x:.1f}" if x >= 0 else "" for x in row)] for name, row in table.iterrows())
    body = "".join(f"| {' | '.join(row)} |\n" for row in rows)
    text = re.sub("(<!-- coverage -->\n).*?(<!-- end -->)", rf"\g<1>{body}\g<2>", PAGE.read_text("utf-8"), flags=re.S)
    PAGE.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
