"""Measures the coverage and width of the intervals that calibreport prints.

    python benchmarks/interval_coverage.py [--studies 1000] [--only PATTERN] [--jobs N]

It writes docs/coverage.csv (every cell and measure) and rebuilds the tables in docs/coverage.md.
"""

import argparse
import itertools
import re
from pathlib import Path

import joblib
import pandas as pd
from threadpoolctl import threadpool_limits

from calibreport import StudyError
from coverage_study import Cell, simulate
from coverage_tables import write_tables

DOCS = Path(__file__).resolve().parents[1] / "docs"
KEYS = ["design", "n", "rate", "risks", "refit", "arm", "quantity", "measure"]
_GRID = itertools.product((200, 1000, 5000), (0.05, 0.25), ("calibrated", "overconfident", "shifted"))
CELLS = [
    *(Cell("test set", n, rate, risks, ("platt",)) for n, rate, risks in _GRID),
    Cell("test set", 500, 0.25, "shifted", ("intercept", "beta")),
    Cell("two models", 200, 0.25, "overconfident"),
    Cell("two models", 1000, 0.05, "calibrated"),
    Cell("two models", 1000, 0.25, "shifted"),
    *(Cell("classes", n, 0.25, risks) for n in (200, 1000) for risks in ("calibrated", "overconfident")),
    Cell("centres", 900, 0.25, "calibrated"),
    Cell("clusters", 1000, 0.25, "overconfident"),
    Cell("cross_fit", 1000, 0.25, "calibrated", ("temperature", "platt")),
    Cell("cross_fit", 1000, 0.25, "nearly calibrated", ("temperature",)),
    Cell("cross_fit", 1000, 0.25, "nearly calibrated", ("temperature",), refit="none"),
    Cell("cross_fit", 200, 0.25, "overconfident", ("temperature",)),
    Cell("cross_fit", 500, 0.25, "overconfident", ("isotonic",)),
    Cell("cross_fit", 500, 0.25, "shifted", ("histogram",)),
    Cell("nested_cv", 1000, 0.25, "calibrated", ("temperature",)),
    Cell("nested_cv", 500, 0.25, "overconfident", ("temperature",)),
]


def run_studies(cell, indices):
    rows = []
    with threadpool_limits(1):
        for index in indices:
            try:
                rows += simulate(cell, index)
            except StudyError:  # Too few events to analyse, so no interval is printed.
                continue
    return pd.DataFrame(rows, columns=["arm", "quantity", "measure", "covered", "width"])


def summarise(cell, outcomes):
    """Coverage is among the studies in which an interval was printed."""
    groups = outcomes.groupby(["arm", "quantity", "measure"], sort=False)
    table = groups.agg(studies=("covered", "count"), coverage=("covered", "mean"), width=("width", "median"))
    return table.reset_index().assign(**{key: getattr(cell, key) for key in KEYS[:5]})[
        [*KEYS, "studies", "coverage", "width"]
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=1000)
    parser.add_argument("--only", default="", help="a pattern such as 'test set 200': other cells keep their figures")
    parser.add_argument("--jobs", type=int, default=-1)
    options = parser.parse_args()
    file = DOCS / "coverage.csv"
    cells = [cell for cell in CELLS if re.search(options.only, f"{cell.design} {cell.n} {cell.rate} {cell.risks}")]
    results = pd.read_csv(file) if options.only and file.exists() else pd.DataFrame(columns=KEYS)
    with joblib.Parallel(options.jobs) as parallel:
        for cell in sorted(cells, key=lambda cell: cell.n):
            parts = parallel(joblib.delayed(run_studies)(cell, range(at, options.studies, 20)) for at in range(20))
            tables = [table for table in (results, summarise(cell, pd.concat(parts))) if len(table)]
            results = pd.concat(tables).drop_duplicates(KEYS, keep="last").sort_values(KEYS[:5], kind="stable")
            results.to_csv(file, index=False, float_format="%.4g")
            print(cell, flush=True)
    write_tables(pd.read_csv(file), DOCS / "coverage.md")


if __name__ == "__main__":
    main()
