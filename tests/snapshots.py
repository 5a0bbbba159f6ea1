"""The report's words, tables and plotted values for fixed results, as text that a reviewer can read as a diff.

    python tests/snapshots.py             rewrite the text from the stored results
    python tests/snapshots.py --results   compute the stored results again first, after a change to the analysis

The results are stored, so that no solver's noise can move a word.
"""

import gzip
import json
import re
import sys
import tempfile
from pathlib import Path

import numpy as np

import calibreport
from calibreport.results import Results
from calibreport.results.migration import migrate
from helpers import readable, written
from plotted import figures_of
from recorded_studies import write_files

FOLDER = Path(__file__).with_name("recorded")
NAMES = [
    "nested-svm",
    "class-weights",
    "untidy",
    "external-fitted",
    "optimism",
    "every-calibrator",
    "five-scores",
    "validation-shifted",
    "centres-unlike",
    "reversed",
    "separated",
    "classes",
    "classes-fitted",
    "against-points",
    "sets",
    "developed",
    "timed",
    "timed-cox",
]


def stored(name):
    return Results.model_validate(migrate(json.loads(gzip.decompress((FOLDER / f"{name}.json.gz").read_bytes()))))


def _drawn(kind, values):
    """Enough to tell one series from another: its size, and each coordinate's first, last and mean value."""
    columns = np.nan_to_num(values.reshape(len(values), -1)).round(12).T[:2] if values.size else []
    return f"{kind} of {len(values)}: " + "; ".join(
        f"{c[0]:z.4g} to {c[-1]:z.4g}, mean {c.mean() + 1e-9:z.4f}" for c in columns
    )


def text_of(results):
    prose = written(results)
    lines = []
    for name, part in prose.parts.items():
        lines += [f"<!-- part {name} -->", re.sub(r"(?<=\w[\w)]\.) (?=[A-Z@])", "\n", readable(part))] if part else []
    for name, table in prose.tables.items():
        if not name.startswith("supplement-measures") or name.endswith("-1-1"):
            lines += [
                f"<!-- table {name} -->",
                table.frame().to_csv(index=False, sep="|", lineterminator="\n").rstrip(),
            ]
    prose.figures = {name: request for name, request in prose.figures.items() if not name.startswith("supplement")}
    for name, panels in figures_of(prose).items():
        lines.append(f"<!-- figure {name} -->")
        for panel in panels:
            lines.append(
                " | ".join(" ".join(words.split()) for words in panel["words"] if re.search(r"[^\d.−]", words))
            )
            lines += [f"  {_drawn(kind, values)}" for kind, values in panel["drawn"] if kind != "limits"]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    for name in NAMES:
        if "--results" in sys.argv:
            with tempfile.TemporaryDirectory() as folder:
                results = calibreport.compute(write_files(name, Path(folder)), jobs=1)._results
            (FOLDER / f"{name}.json.gz").write_bytes(gzip.compress(results.to_json().encode(), mtime=0))
        (FOLDER / f"{name}.md").write_text(text_of(stored(name)), encoding="utf-8")
