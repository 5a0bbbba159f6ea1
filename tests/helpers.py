"""Data and shortcuts that the tests share."""

import json
import re
import subprocess
import sys
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy.special import expit

import calibreport
from calibreport.cli import commands
from calibreport.core.bundle import BUNDLE
from calibreport.report.outline import Outline, headings_in
from calibreport.report.prose import Prose
from calibreport.report.view import View
from calibreport.statements.base import IfShown, Say
from calibreport.statements.parts import PARTS
from calibreport.study.designs import design_keys
from calibreport.study.load import load_study
from calibreport.study.steering import wrong_captions

ROOT = Path(__file__).resolve().parents[1]
PAGES = [
    ROOT / "README.md",
    ROOT / "CHANGELOG.md",
    ROOT / "examples" / "README.md",
    *sorted((ROOT / "docs").glob("*.md")),
]
CASES = ROOT / "tests" / "cases"
REFERENCE = ROOT.parent / "shared" / "reference"
R_FOLDER = ROOT / "tests" / "fixtures" / "r"
R_VALUES = json.loads((ROOT / "tests" / "fixtures" / "r_values.json").read_text())
needs_reference = pytest.mark.skipif(not REFERENCE.is_dir(), reason="other people's data are not part of the project")
QUICK = {"bootstrap": {"replicates": 96}}
FEW_FITS = {"design": {"kind": "nested_cv", "folds": 5, "calibration": "fold"}}
"""It takes a third of the default design's time."""


def long(*values):
    """Parameters that only `tasks.py long` runs."""
    return [pytest.param(value, marks=pytest.mark.long) for value in values]


def risks(n=400, seed=0, slope=1.0, shift=0.0):
    """Outcomes `y`, and a `risk` whose logit is the true one times `slope`, plus `shift`."""
    generator = np.random.default_rng(seed)
    logit = generator.normal(-0.8, 1.4, n)
    return pd.DataFrame({"y": (generator.random(n) < expit(logit)).astype(int), "risk": expit(slope * logit + shift)})


def features(n=240, seed=0, signal=1.0):
    generator = np.random.default_rng(seed)
    table = pd.DataFrame(generator.normal(size=(n, 3)).round(3), columns=["a", "b", "c"])
    table["group"] = generator.choice(["north", "south", "east"], n)
    logit = signal * (1.3 * table.a - table.b + (table.group == "east")) - 0.6
    table.loc[generator.random(n) < 0.1, "c"] = np.nan
    return table.assign(y=(generator.random(n) < expit(logit)).astype(int))


def times(n=400, seed=0, competing=False, censored=True):
    """Exponential times to the event, with their true risks at 2 and 5 years."""
    generator = np.random.default_rng(seed)
    table = pd.DataFrame(generator.normal(size=(n, 3)).round(3), columns=["a", "b", "c"])
    table["group"] = generator.choice(["north", "south", "east"], n)
    own, other = 0.1 * np.exp(0.9 * table.a - 0.5 * table.b), 0.05 * np.exp(0.5 * table.c) * competing + 1e-12
    ends = generator.exponential(size=(3, n)) / [np.full(n, 0.1 if censored else 1e-12), own, other]
    risks = {f"risk_{at}": own / (own + other) * -np.expm1(-at * (own + other)) for at in (2, 5)}
    return table.assign(time=ends.min(axis=0), status=ends.argmin(axis=0), **risks)


TIMED = {"outcome": {"column": "status", "time": "time", "time_unit": "years", "competing": 2}, "horizons": [2, 5]}
AT = {"predictions": [{"name": "M", "at": {2: "risk_2", 5: "risk_5"}}]}


def _quick_design(keys):
    """`FEW_FITS`, unless no model is fitted."""
    published = (
        isinstance(one, dict) and one.get("kind") in ("equation", "points") and not one.get("refit")
        for one in keys["models"]
    )
    return {} if all(published) else FEW_FITS


def timed(table, **keys):
    given = {"predictors": ["a", "b", "c", "group"], **_quick_design(keys)} if "models" in keys else AT
    return calibreport.compute({**TIMED, **given, **QUICK, **keys}, table, jobs=1)


def supplied(table, **keys):
    study = {"outcome": "y", "predictions": [{"name": "M", "column": "risk"}], **QUICK, **keys}
    return calibreport.compute(study, table, jobs=1)


def fitted(table, **keys):
    study = {"outcome": "y", "models": [{"kind": "logistic", "tune": {}}], "calibrators": ["temperature"], **QUICK}
    return calibreport.compute(study | _quick_design(study | keys) | keys, table, jobs=1)


def pick(table, calibrator="none", partition="test", subgroup="", **columns):
    """The rows of a result table for one arm, by measure."""
    wanted = {"calibrator": calibrator, "partition": partition, "subgroup": subgroup, "class": "", **columns}
    return table[(table[list(wanted)] == pd.Series(wanted)).all(axis=1)].set_index("measure")


def written(results):
    manuscript = (BUNDLE / "report.qmd").read_text(encoding="utf-8")
    prose = Prose(
        View(getattr(results, "_results", results)), [BUNDLE / "templates"], "figures", headings_in(manuscript)
    )
    prose.write(Outline.of(manuscript).parts)
    return prose


def refused_labels(keys, prose):
    """What the plan would say if the study gave a caption to every table and figure that its report has."""
    captions = dict.fromkeys(prose._displays, "Ours")
    study = load_study(keys | {"report": keys.get("report", {}) | {"captions": captions}}).study
    return [str(error) for error in wrong_captions(study, design_keys(study), prose.view.index.results.task)]


def readable(markdown):
    return re.sub(r"\\(\W)", r"\1", markdown).replace("\u00a0", " ")


def prose(results):
    """The generated parts as a reader sees their words."""
    return {name: readable(text) for name, text in written(results).parts.items()}


def nested(value):
    """A statement, and all those within it."""
    if isinstance(value, Say):
        yield value
        yield from nested(list(value.arguments.values()))
    elif isinstance(value, IfShown):
        yield from nested(value.say)
    elif isinstance(value, list | tuple):
        yield from (inner for item in value for inner in nested(item))


def said(results, *parts):
    """The arguments of each statement in some parts, by its name. It draws no table, so it is quicker than `prose`."""
    view, found = View(getattr(results, "_results", results)), {}
    for statement in nested([item for part in parts for item in PARTS[part](view)]):
        found.setdefault(statement.name, []).append(statement.arguments)
    return found


def command(*arguments, cwd=None):
    line = [sys.executable, "-m", "calibreport", *map(str, arguments)]
    return subprocess.run(line, cwd=cwd, capture_output=True, encoding="utf-8", check=False)


def write_study(folder, table, **keys):
    table.to_csv(folder / "data.csv", index=False)
    study = {"data": "data.csv", "outcome": "y", "predictions": [{"name": "M", "column": "risk"}], **QUICK, **keys}
    study = {key: value for key, value in study.items() if value is not None}
    (folder / "study.yml").write_text(json.dumps(study, ensure_ascii=False), encoding="utf-8")
    return folder / "study.yml"


def having(results, table="differences", where=lambda record: True, **measures):
    """The results with an (estimate, lower, upper) set by hand for some measures, so that no solver can move them."""

    def changed(record):
        values = measures.get(record.measure) if where(record) else None
        update = dict(zip(("estimate", "lower", "upper"), values, strict=True)) if values else {}
        return record.model_copy(update=update)

    return results.model_copy(update={table: list(map(changed, getattr(results, table)))})


def _save_as_draft(figure, folder):
    figure.savefig(folder / "figure.png", dpi=50)
    for name in ("figure.pdf", "figure.tiff"):
        (folder / name).touch()


def render_draft(study, *options):
    """Renders in this process. Every figure is drawn, but coarsely for Word, and its files for print are empty.

    Those take a third of a render's time, so this is for the tests that read only the report.
    """
    with mock.patch("calibreport.report.figures.catalogue._save_for_print", _save_as_draft):
        status, said = invoke("render", study, "--jobs", 1, *options)
    assert status == 0, said


def invoke(*arguments):
    """A command in this process: its status, and all that it printed."""
    answer = CliRunner().invoke(commands, list(map(str, arguments)))
    if isinstance(answer.exception, calibreport.StudyError):
        return 2, f"{answer.output}Error: {answer.exception}"
    if not isinstance(answer.exception, SystemExit | None):
        raise answer.exception
    return answer.exit_code, answer.output
