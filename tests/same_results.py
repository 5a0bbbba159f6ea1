"""Shows that a change of the code has changed no result.

    python tests/same_results.py record DIR            before the change
    python tests/same_results.py compare DIR [WORD]    after it; with a WORD, only the studies whose name has it

It computes varied studies, and compares their result files, predictions, prose and tables to the last digit. Both runs
need the same machine and libraries. It ends with status 1 if anything differs.
"""

import contextlib
import io
import json
import random
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np

import calibreport
from calibreport.results import Results
from helpers import written
from recorded_studies import STUDIES, write_files
from sweep.factors import FACTORS
from sweep.refusals import parsing_each_file_once, refusal_of
from sweep.studies import PLAIN, choice_named, name_of, write_study

SEED = 1
DRAWN = {"binary": 12, "classes": 3, "horizon": 5, "horizons": 12, "competing": 12}
"""How many studies of the sweep are drawn for each kind of outcome."""
SLOW = ("nested-svm", "nested-repeats")


def drawn_studies(scratch):
    generator = random.Random(SEED)
    for outcome, count in DRAWN.items():
        while count:
            varied = [factor for factor in FACTORS if factor in ("model", "design") or generator.random() < 0.4]
            choice = PLAIN | {factor: generator.choice(list(FACTORS[factor])) for factor in varied}
            choice["outcome"] = outcome
            if "horizons" in FACTORS["outcome"][outcome]:
                choice["model"] = generator.choice(["cox", "cox", "ridge", "forest", "splines", choice["model"]])
            if not refusal_of(write_study(scratch, choice, SEED)):
                count -= 1
                yield name_of(choice)


def save(name, out):
    with tempfile.TemporaryDirectory() as scratch, contextlib.redirect_stderr(io.StringIO()) as warnings:
        folder = Path(scratch)
        study = write_files(name, folder) if name in STUDIES else write_study(folder, choice_named(name), SEED)
        analysis = calibreport.compute(study, jobs=1)
        analysis.save(out)
    prose = written(analysis)
    tables = (table.frame().to_csv(sep="|") for table in prose.tables.values())
    text = "\n".join([warnings.getvalue().replace(scratch, ""), *prose.parts.values(), *tables, *prose.figures])
    (out / "report.txt").write_text(text, encoding="utf-8")


def lines_of(file):
    """What a file holds, in a form that does not depend on the format of `results.json`."""
    if file.suffix == ".npz":
        with np.load(file) as arrays:
            return [f"{name} {values.tolist()}" for name, values in arrays.items()]
    if file.suffix != ".json":
        lines = file.read_text(encoding="utf-8").splitlines()
        return [line for line in lines if line.strip() and "%|" not in line]  # Progress bars follow the clock.
    if file.name != "results.json":
        return json.dumps(json.loads(file.read_bytes()), indent=1, sort_keys=True).splitlines()
    lines = []
    for results in Results.read(file).by_horizon:
        for field, value in json.loads(results.to_json()).items():
            for record in value if isinstance(value, list) else [value]:
                if isinstance(record, dict):  # One that holds at every horizon may stand once, or once for each.
                    record.get("facts", record).pop("horizon", None)
                lines.append(f"{results.horizon} {field} {json.dumps(record, sort_keys=True)}")
    return sorted(lines)


def differences(then, now):
    for name in sorted({file.name for folder in (then, now) for file in folder.glob("[!.]*")}):
        old, new = (lines_of(folder / name) if (folder / name).exists() else [] for folder in (then, now))
        if old != new:
            first = next((pair for pair in zip(old, new, strict=False) if pair[0] != pair[1]), ("", ""))
            yield f"  {name}: {len(old)} lines, now {len(new)}\n    was {first[0][:700]}\n    now {first[1][:700]}"


def record(folder):
    with tempfile.TemporaryDirectory() as scratch, parsing_each_file_once():
        names = [*drawn_studies(Path(scratch)), *(name for name in STUDIES if name not in SLOW)]
    shutil.rmtree(folder / "studies", ignore_errors=True)
    for name in names:
        save(name, folder / "studies" / name)
    print(f"Recorded {len(names)} studies.")
    return 0


def compare(folder, word=""):
    recorded = sorted(study for study in (folder / "studies").iterdir() if word in study.name)
    changed = 0
    for then in recorded:
        with tempfile.TemporaryDirectory() as now:
            save(then.name, Path(now))
            if found := list(differences(then, Path(now))):
                changed += 1
                print(then.name, *found, sep="\n", flush=True)
    print(f"{changed} of {len(recorded)} studies differ.")
    return 1 if changed or not recorded else 0


if __name__ == "__main__":
    if len(sys.argv) < 3 or sys.argv[1] not in ("record", "compare"):
        sys.exit(__doc__)
    sys.exit({"record": record, "compare": compare}[sys.argv[1]](Path(sys.argv[2]), *sys.argv[3:]))
