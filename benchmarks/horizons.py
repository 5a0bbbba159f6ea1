"""Times a Cox study with ten horizons against the same study with one.

    python benchmarks/horizons.py [--rounds N]

Times are CPU seconds on one core. Each round times both, and the ratio is the median of the rounds.
"""

import argparse
import contextlib
import io
import statistics
import time

import numpy as np
import pandas as pd

import calibreport

ROWS, PREDICTORS = 2000, 10
HORIZONS = [0.5 * step for step in range(1, 11)]
STUDIES = {
    "nested_cv, the usual calibrators": {},
    "nested_cv, no calibrator": {"calibrators": []},
    "optimism, no calibrator": {"design": "optimism", "calibrators": []},
}


def cohort():
    generator = np.random.default_rng(0)
    table = pd.DataFrame(generator.normal(size=(ROWS, PREDICTORS))).add_prefix("x")
    event = generator.exponential(1 / (0.1 * np.exp(table.to_numpy() @ np.linspace(0.5, 0, PREDICTORS))))
    censoring = generator.exponential(12, ROWS)
    return table.assign(time=np.minimum(event, censoring), status=(event <= censoring).astype(int))


def seconds(table, keys, horizons):
    study = {"outcome": {"column": "status", "time": "time"}, "models": ["cox"], "horizons": horizons, **keys}
    start = time.process_time()
    with contextlib.redirect_stderr(io.StringIO()):
        calibreport.compute(study, table, jobs=1)
    return time.process_time() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    rounds, table = parser.parse_args().rounds, cohort()
    seconds(table, {"bootstrap": {"replicates": 20}}, HORIZONS[-1:])  # Imports are no part of the time.
    for name, keys in STUDIES.items():
        pairs = [(seconds(table, keys, HORIZONS[-1:]), seconds(table, keys, HORIZONS)) for _ in range(rounds)]
        one, ten = (statistics.median(times) for times in zip(*pairs, strict=True))
        ratio = statistics.median(many / single for single, many in pairs)
        print(f"| {name} | {one:.1f} | {ten:.1f} | {ratio:.1f} |", flush=True)


if __name__ == "__main__":
    main()
