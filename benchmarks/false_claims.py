"""Measures how often the report's claims are false, and how often it finds what is true.

    python benchmarks/false_claims.py [--studies 500] [--only PATTERN] [--jobs N]

It writes docs/claims.csv (every cell and kind of claim) and rebuilds the tables in docs/claims.md.
"""

import argparse
import re
import tempfile
from dataclasses import replace
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from calibreport import StudyError
from calibreport.api.run import develop_and_validate, results_of
from calibreport.core.arrays import derive_seed
from calibreport.execution.workers import Workers
from calibreport.fitting.store import FitRunner
from calibreport.report.view import View
from calibreport.results import Provenance
from calibreport.study.load import load_study
from calibreport.study.plan import make_plan
from claim_cells import CELLS
from claim_truth import Truth
from claims import KINDS, OWN, claims, intervals, own_intervals
from coverage_study import REPLICATES

DOCS = Path(__file__).resolve().parents[1] / "docs"
_DESIGNS = {
    "whole_sample": {"kind": "cross_fit"},
    "column": {"kind": "column", "column": "part"},
    "by_group": {"kind": "by_group", "column": "site"},
    "sets": {"kind": "external"},
    "update": {"kind": "external", "update": True},
    "optimism": {"kind": "optimism", "replicates": 15},
}


def plan_of(cell, generator, folder):
    table, design = cell.population.sample(generator, cell.n), _DESIGNS.get(cell.design, {"kind": cell.design})
    table["part"] = np.repeat(["calibration", "test"], cell.n // 2)
    if cell.design == "external":
        table[table.part == "test"].to_csv(folder / "external.csv", index=False)
        table, design = table[table.part != "test"], design | {"data": folder / "external.csv"}
    elif design["kind"] == "external":
        sets = {name: folder / f"{name}.csv" for name in "ABC"}
        for at, file in enumerate(sets.values(), 1):
            table[at::4].to_csv(file, index=False)
        table, design = table[::4], design | {"sets": sets}
    study = {**cell.population.keys(), "design": design, "bootstrap": {"replicates": REPLICATES}, **cell.keys}
    plan = make_plan(load_study(study | {"seed": int(generator.integers(2**31))}), table)
    if not plan.design.holds_out or "thresholds" in cell.keys or cell.curves:
        return plan
    return replace(plan, validation=replace(plan.validation, plots=False))


def simulate(cell, number):
    """One study's claims and intervals, each with whether it was right."""
    with tempfile.TemporaryDirectory() as folder:
        plan = plan_of(cell, np.random.default_rng(derive_seed(0, cell.name, number)), Path(folder))
    arms, found = develop_and_validate(plan, FitRunner(plan.dataset, Workers(1)))
    results = results_of(plan, Provenance(data_sha256="", seed=0, versions={}), found)
    view = View(results.model_copy(update={"manuscript": load_study({"outcome": "y", **cell.keys}).manuscript()}))
    view, truth = view.main, Truth(cell.population, plan, arms)
    made = [claim for one in view.sets or [view] for claim in claims(cell.population, one, one.reading, truth)]
    own = own_intervals(view, truth) if cell.covers else []
    return [*made, *([] if view.sets else intervals(view, truth)), *own, ("study", True)]


def run_studies(cell, numbers):
    rows = []
    with threadpool_limits(1):
        for number in numbers:
            try:
                rows += [(number, kind, bool(right)) for kind, right in simulate(cell, number)]
            except StudyError:  # Too few events to analyse, so nothing is claimed.
                continue
    return pd.DataFrame(rows, columns=["study", "kind", "right"])


def summarise(cell, outcomes):
    """For a claim, the shares of studies with a false one and with a true one. For an interval, its coverage."""
    studies, rows = outcomes.study.nunique(), []
    for kind in dict.fromkeys([*filter(None, [cell.finds]), *outcomes.kind]):
        own = outcomes[outcomes.kind == kind]
        false, true = (own.study[own.right == value].nunique() / studies for value in (False, True))
        shares = {"false": false, "true": true} if kind in KINDS else {"coverage": own.right.mean()}
        rows.append({"cell": cell.name, "kind": kind, "studies": studies, **shares})
    return pd.DataFrame(rows, columns=["cell", "kind", "studies", "false", "true", "coverage"]).astype({"false": float})


def _markdown(header, rows):
    return "\n".join(f"| {' | '.join(line)} |" for line in [header, ["---"] * len(header), *rows])


def write_tables(results, page):
    claimed, covered, estimated = [], [], []
    measures = ["difference in log_loss", "difference in brier", "difference in auc", "subgroup auc"]
    estimates = [*OWN, "published slope", "recalibrated slope"]
    for cell in (cell for cell in CELLS if cell.name in set(results.cell)):
        own = results[results.cell == cell.name].set_index("kind")
        start = [cell.truth, f"`{cell.design}`", f"{cell.n:,}", f"{own.studies.max():,}"]
        worst = f"{own.false.max():.1%} ({own.false.idxmax()})" if own.false.max() > 0 else "0"
        claimed.append([*start, worst, f"{own.true[cell.finds]:.0%} ({cell.finds})" if cell.finds else ""])
        if set(measures) & set(own.index):
            covered.append([*start, *(f"{own.coverage[name]:.1%}" if name in own.index else "" for name in measures)])
        if cell.covers:
            estimated.append(
                [*start, *(f"{own.coverage[name]:.1%}" if name in own.index else "" for name in estimates)]
            )
    start = ["Truth", "Design", "Rows", "Studies"]
    tables = {
        "claims": _markdown([*start, "Highest rate of false claims", "Power"], claimed),
        "intervals": _markdown([*start, "Log loss", "Brier score", "AUC", "A subgroup's AUC"], covered),
        "estimates": _markdown(
            [*start, "AUC", "Brier score", "O:E ratio", "Slope", "Sensitivity", "Published slope", "After Platt"],
            estimated,
        ),
    }
    text = page.read_text(encoding="utf-8")
    for name, body in tables.items():
        text = re.sub(f"(<!-- {name} -->\n).*?(<!-- end -->)", rf"\g<1>{body}\n\g<2>", text, flags=re.DOTALL)
    page.write_text(text, encoding="utf-8")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=500)
    parser.add_argument("--only", default="", help="a pattern such as 'centres': other cells keep their figures")
    parser.add_argument("--jobs", type=int, default=-1)
    options, file = parser.parse_args(), DOCS / "claims.csv"
    kept = dict(list(pd.read_csv(file).groupby("cell"))) if options.only and file.exists() else {}
    with joblib.Parallel(options.jobs) as parallel:
        for cell in (cell for cell in CELLS if re.search(options.only, cell.name)):
            parts = parallel(joblib.delayed(run_studies)(cell, range(at, options.studies, 10)) for at in range(10))
            kept[cell.name] = summarise(cell, pd.concat(parts))
            results = pd.concat([kept[one.name] for one in CELLS if one.name in kept])
            results.to_csv(file, index=False, float_format="%.4g")
            print(cell.name, flush=True)
    write_tables(pd.read_csv(file), DOCS / "claims.md")


if __name__ == "__main__":
    main()
