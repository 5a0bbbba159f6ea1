"""Times calibreport. Run it on an idle machine; it prints the rows of docs/performance.md.

    python benchmarks/speed.py [PART ...] [--gusto FILE]

`--help` lists the parts, and with none it runs all. Memory is measured with `resource`, which Windows lacks.
"""

import argparse
import multiprocessing
import re
import resource
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil
from scipy.special import expit
from threadpoolctl import threadpool_limits

import calibreport
import populations
from calibreport.report.quarto import require_quarto
from rivals import RIVALS, elapsed, plain_loop, timed

REPLICATES, RIVAL_REPLICATES, ROUNDS, RENDERS = 2000, 100, 9, 3
DEFAULT = {"outcome": "y", "predictions": ["risk"]}
VALIDATION = DEFAULT | {"calibrators": []}


def predictions(n):
    table = populations.draw_supplied(np.random.default_rng(0), n, 0.25, "overconfident")
    return table[["y"]].assign(risk=expit(table["first"]))


def rivals():
    table = predictions(10_000)
    ours = calibreport.compute(VALIDATION, table, jobs=1).estimates.set_index("measure").estimate
    seconds = min(timed(lambda: calibreport.compute(VALIDATION, table, jobs=1)) for _ in range(3))
    print(f"| calibreport | {seconds:.2f} | 1 | |")
    for name, rival in RIVALS.items():
        with threadpool_limits(1):
            answer = rival(table.y.to_numpy(), table.risk.to_numpy(), RIVAL_REPLICATES)
        if answer is None:
            print(f"| {name} | not installed | | |")
            continue
        gap = max(abs(ours[key] - value) for key, value in answer[0].items())
        total = answer[1] * REPLICATES / RIVAL_REPLICATES
        print(f"| {name} | {total:.0f} | {total / seconds:.0f} | {gap:.0e} |")
        assert gap < 1e-5, f"{name} disagrees"


def _cpu(study, table):
    return timed(lambda: calibreport.compute(study, table, jobs=1))


def studies():
    """The host's speed drifts, so each round times everything, and the median of the rounds' ratios counts."""
    table, rounds = predictions(10_000), []
    _cpu(DEFAULT, table)
    for _ in range(ROUNDS):
        with threadpool_limits(1):
            loop = plain_loop(table.y.to_numpy(), table.risk.to_numpy(), 50)[1] * REPLICATES / 50
        one, default = _cpu(VALIDATION, table), _cpu(DEFAULT, table)
        rounds.append([[one, loop / one], [default, 4 * loop / default]])
    for name, (seconds, times) in zip(("One arm", "The default study"), np.median(rounds, axis=0), strict=True):
        print(f"| {name} | {seconds:.2f} | {times:.0f} |")


def calibrators():
    """What each calibrator adds to the uncalibrated arm's time, as a multiple of what Platt scaling adds."""
    table, kinds = predictions(10_000), ["platt", "temperature", "intercept", "beta", "spline", "isotonic"]
    kinds += ["histogram", "venn_abers"]
    rounds = np.array([[_cpu(VALIDATION | {"calibrators": own}, table) for own in [[], *kinds]] for _ in range(5)])
    added = rounds[:, 1:] - rounds[:, :1]
    for kind, times in zip(kinds, np.median(added / added[:, :1], axis=0), strict=True):
        print(f"| `{kind}` | {times:.1f} |")


def growth(sizes=(2000, 20_000)):
    """A study that names only its outcome, against itself with fewer rows and with three, one and one folds."""
    old = {"design": {"kind": "nested_cv", "folds": 5, "calibration": "fold"}}
    tables = [populations.draw_features(np.random.default_rng(0), n, 0.2, 10) for n in (200, *sizes)]
    _cpu({"outcome": "y", "models": ["logistic"], "design": "holdout"}, tables.pop(0))
    seconds = np.array([[_cpu({"outcome": "y"} | keys, table) for keys in ({}, old)] for table in tables])
    for n, (usual, by_keys) in zip(sizes, seconds, strict=True):
        print(f"| {n:,} | {usual:.0f} | {usual / seconds[0, 0]:.1f} | {by_keys:.0f} | {usual / by_keys:.1f} |")
    assert seconds[-1, 0] / seconds[0, 0] <= sizes[-1] / sizes[0], "the time grows faster than the rows"


def _measured(study, rows, jobs):
    table = predictions(rows) if rows else None
    calibreport.compute(VALIDATION, predictions(100), jobs=1)
    results = []
    seconds = timed(lambda: results.append(calibreport.compute(study, table, jobs=jobs)))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return f"{seconds:.1f} s | {peak / 1e9:.2f} GB | {len(results[0]._results.to_json()) / 1e3:,.0f} kB"


def in_a_fresh_process(study, rows=0, jobs=1):
    """Time, peak memory and the size of results.json."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(_measured, (study, rows, jobs))


def rows():
    for n in (10_000, 100_000, 1_000_000):
        print(f"| {n:,} predictions | {in_a_fresh_process(VALIDATION, n)} |", flush=True)


def _write_logits(path):
    generator = np.random.default_rng(0)
    labels, logits = generator.integers(1000, size=50_000), generator.standard_normal((50_000, 1000), np.float32)
    logits[np.arange(50_000), labels] += 4
    np.savez(path, logits=6 * logits, labels=labels, part=np.resize(["calibration", "test"], 50_000))


def classes():
    with tempfile.TemporaryDirectory() as folder:
        _write_logits(Path(folder, "net.npz"))
        study = {"data": Path(folder, "net.npz"), "outcome": "labels", "design": {"kind": "column", "column": "part"}}
        study["predictions"] = [{"column": "logits", "scale": "logit"}]
        print(f"| 50,000 rows × 1,000 classes | {in_a_fresh_process(study)} |")


def render():
    def seconds(*line, cwd=None):
        return elapsed(lambda: subprocess.run(line, cwd=cwd, check=True, capture_output=True))

    command, quarto = [sys.executable, "-m", "calibreport"], [require_quarto(), "render", "report.qmd"]
    names = ("`calibreport --help`", "The example, cold", "The example, cached", "Quarto alone on the same document")
    runs = []
    for _ in range(RENDERS):
        with tempfile.TemporaryDirectory() as folder:
            seconds(*command, "init", folder)
            times = [seconds(*command, "--help"), seconds(*quarto, cwd=folder), seconds(*quarto, cwd=folder)]
            shutil.rmtree(Path(folder, "output"))
            Path(folder, "_calibreport.py").write_text("")
            runs.append([*times, seconds(*quarto, cwd=folder)])
    for name, (low, median, high) in zip(names, np.quantile(runs, [0, 0.5, 1], axis=0).T, strict=True):
        print(f"| {name} | {median:.1f} s | {low:.1f} to {high:.1f} s |")


def _refreshes(folder):
    """The seconds from each added sentence until a preview has made its page again."""
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        line = [require_quarto(), "preview", "report.qmd", "--no-browser", "--port", str(free.getsockname()[1])]
    with psutil.Popen(line, cwd=folder, stderr=subprocess.PIPE, text=True) as quarto:

        def wait():
            next(said for said in quarto.stderr if "Watching files" in said)

        try:
            wait()
            while True:
                time.sleep(2)
                with Path(folder, "report.qmd").open("a") as manuscript:
                    manuscript.write("\nAn added sentence.\n")
                yield elapsed(wait)
        finally:
            for process in [*quarto.children(recursive=True), quarto]:
                process.kill()


def preview():
    """Against the same document in a project that has no hooks. The two previews take turns."""
    with tempfile.TemporaryDirectory() as scratch:
        ours, alone = Path(scratch, "ours"), Path(scratch, "alone")
        subprocess.run([sys.executable, "-m", "calibreport", "init", ours], check=True, capture_output=True)
        previews = [_refreshes(ours), _refreshes(alone)]
        next(previews[0])
        settings = shutil.copytree(ours, alone) / "_quarto.yml"
        settings.write_text(re.sub(r"(?m)^ *(pre|post)-render:.*\n", "", settings.read_text()))
        rounds = np.array([[next(one) for one in previews] for _ in range(ROUNDS)])
        for one in previews:
            one.close()
    print("| {:.1f} s | {:.1f} s | {:.2f} |".format(*np.median(rounds, axis=0), np.median(np.divide(*rounds.T))))


def gusto(file):
    """Without the columns that only code a site, or that repeat the treatment."""
    study = {"data": file, "outcome": "day30", "exclude": ["regl", "grpl", "grps", "tpa"], "threshold": 0.1}
    seconds = elapsed(lambda: calibreport.compute(study | {"models": ["logistic", "gradient_boosting"]}))
    print(f"| GUSTO-I, logistic regression and gradient boosting, nested cross-validation | {seconds:.0f} s |")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (studies, calibrators, growth, rivals, rows, classes, render, preview)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument("--gusto", metavar="FILE", help="GUSTO-I as CSV, from the R package predtools")
    options = parser.parse_args()
    for name in options.parts or ([] if options.gusto else parts):
        parts[name]()
    if options.gusto:
        gusto(options.gusto)
