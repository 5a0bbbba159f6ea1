"""What each release wrote still opens, verifies, applies and renders.

The files are frozen. A change of format needs a migration, never a new copy of them.
"""

import io
import json
import os
import shutil
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import calibreport
import rendered
from calibreport.api import run
from calibreport.calibrators.catalogue import load
from calibreport.cli import commands
from calibreport.report.quarto import require_quarto
from calibreport.results import Results, tables
from calibreport.results.stored_models import StoredModels
from calibreport.study.designs import design_keys
from calibreport.study.load import load_study
from helpers import ROOT, command, prose

FORMAT_1 = ROOT / "tests" / "fixtures" / "format-1"
STUDIES = {"0.1.0": ["supplied", "fitted", "optimism", "classes"], "0.2.0": ["developed", "timed", "sets"]}


def unpacked(release, folder):
    """A folder from `calibreport init`, with several studies and the output of each."""
    with zipfile.ZipFile(ROOT / "tests" / "fixtures" / f"release-{release}.zip") as archive:
        archive.extractall(folder)
    return folder


@pytest.fixture
def folder(tmp_path):
    return unpacked("0.1.0", tmp_path)


def invoke(*arguments):
    answer = CliRunner().invoke(commands, list(map(str, arguments)), catch_exceptions=False)
    return answer.exit_code, answer.stdout


def holds(whole, part):
    if isinstance(part, dict):
        return all(key in whole and holds(whole[key], value) for key, value in part.items())
    return len(whole) == len(part) and all(map(holds, whole, part)) if isinstance(part, list) else whole == part


def opens_whole(folder):
    return holds(json.loads(Results.read(folder).to_json()), json.loads((folder / "results.json").read_bytes()))


def test_every_study_key_of_format_1_still_loads(tmp_path):
    studies = []
    for text in (FORMAT_1 / "every-key.yml").read_text(encoding="utf-8").split("---\n"):
        (tmp_path / "study.yml").write_text(text, encoding="utf-8")
        studies.append(load_study(tmp_path / "study.yml").study)
    assert len({design_keys(study).kind for study in studies}) == 7
    assert len({study.report.primary_measure for study in studies}) == 10
    assert studies[0].manuscript().levels["sex"] == {"1": "male", "2": "female"}


def test_files_of_format_1_open_whole():
    assert opens_whole(FORMAT_1)
    assert "“Died” was counted as an event" in prose(Results.read(FORMAT_1))["data"]
    temperature, isotonic = map(load, StoredModels.read(FORMAT_1).calibrators)
    again = calibreport.compute(FORMAT_1 / "study.yml")
    assert temperature.temperature_ == pytest.approx(1.2055061317)
    assert isotonic.predict_proba([0.3]) == pytest.approx(again.final("Score", "isotonic").predict_proba([0.3]))


@pytest.mark.parametrize(("release", "name"), [(release, name) for release in STUDIES for name in STUDIES[release]])
def test_an_output_folder_opens_is_written_up_and_verifies(release, name, tmp_path):
    folder = unpacked(release, tmp_path)
    assert opens_whole(folder / name)
    assert "**Conclusions.**" in prose(Results.read(folder / name))["abstract"]
    status, said = invoke("verify", folder / name, folder / f"{name}.yml")
    assert (status, f"calibreport was {release}" in said) == (0, release != calibreport.__version__), said
    assert ("intervals were made as in 0.1.0" in said) == (release == "0.1.0")


@pytest.mark.parametrize(("release", "name"), [("0.1.0", "supplied"), ("0.2.0", "timed")])
def test_verify_accepts_later_versions_rows_columns_and_fields(release, name, tmp_path, monkeypatch):
    real, frame, folder = run.results_of, tables.frame, unpacked(release, tmp_path)

    def with_more(plan, provenance, *arguments):
        results = real(plan, provenance.model_copy(update={"versions": {"calibreport": "9"}}), *arguments)
        more = [one.model_copy(update={"measure": "later"}) for one in results.estimates[:1]]
        curves = [one.model_copy(update={"series": one.series | {"later": [1.0]}}) for one in results.curves]
        return results.model_copy(update={"estimates": [*more, *results.estimates], "curves": curves})

    monkeypatch.setattr(run, "results_of", with_more)
    monkeypatch.setattr(tables, "frame", lambda *arguments: frame(*arguments).assign(later=1))
    status, said = invoke("verify", folder / name, folder / f"{name}.yml")
    assert (status, "further results" in said) == (0, True), said


def test_verify_finds_what_differs_at_an_earlier_horizon(tmp_path):
    path = unpacked("0.2.0", tmp_path) / "timed" / "results.json"
    saved = json.loads(path.read_bytes())
    saved["earlier"][0]["estimates"][0]["estimate"] += 0.01
    saved["provenance"]["versions"]["calibreport"] = "0.1.9"
    path.write_text(json.dumps(saved), encoding="utf-8")
    status, said = invoke("verify", path.parent, tmp_path / "timed.yml")
    assert (status, said.count("[earlier]")) == (1, 1), said


@pytest.mark.parametrize(
    ("file", "change"),
    [
        ("supplied.yml", lambda text: text + "threshold: 0.2\n"),
        ("supplied.yml", lambda text: text.replace("[sex]", "[sex, ward]")),
        ("supplied.yml", lambda text: text + "characteristics: [ward]\n"),
        ("supplied/estimates.csv", lambda text: text.replace(",0.", ",0.0", 1)),
        ("supplied/estimates.csv", lambda text: text[: text.rindex("\n", 0, -1) + 1]),
        ("supplied/predictions.csv", lambda text: text.replace(",0.", ",0.0", 1)),
        ("supplied/results.json", lambda text: text.replace('"estimate":0.', '"estimate":0.0', 1)),
        ("supplied/calibrators.json", lambda text: text.replace('"temperature": ', '"temperature": 1', 1)),
    ],
)
def test_verify_still_finds_what_differs_in_an_old_folder(file, change, folder):
    (folder / file).write_text(change((folder / file).read_text(encoding="utf-8")), encoding="utf-8")
    assert invoke("verify", folder / "supplied", folder / "supplied.yml")[0] == 1


@pytest.mark.parametrize("name", ["supplied", "classes"])
def test_saved_calibrators_give_the_risks_that_they_gave(name, folder):
    for saved in StoredModels.read(folder / name).calibrators:
        _, now = invoke("apply", folder / name, folder / f"{name}.csv", "--calibrator", saved.calibrator)
        then = pd.read_csv(folder / "applied" / f"{name}-{saved.calibrator}.csv")
        np.testing.assert_allclose(pd.read_csv(io.StringIO(now))[list(then)].head(len(then)), then, rtol=1e-12)


@pytest.mark.parametrize("name", STUDIES["0.2.0"])
def test_saved_equations_and_horizons_give_the_risks_that_they_gave(name, tmp_path):
    folder = unpacked("0.2.0", tmp_path)
    model = ["--model", "cox"] if name == "timed" else []  # The paper is about its other model.
    now = pd.read_csv(io.StringIO(invoke("apply", folder / name, folder / f"new-{name}.csv", *model)[1]))
    then = pd.read_csv(folder / "applied" / f"{name}.csv")
    if name == "sets":
        ineligible = then.a <= -2
        assert now.risk_note.str.contains("not eligible", na=False).tolist() == ineligible.tolist()
        then.loc[ineligible, "calibrated_risk"] = np.nan
    assert then.calibrated_risk.notna().any()
    pd.testing.assert_frame_equal(now[list(then)], then, rtol=1e-12)


def test_a_study_folder_with_an_adopted_part_renders(tmp_path):
    folder = unpacked("0.2.0", tmp_path)
    assert command("render", folder / "study.yml", "--to", "html", "--jobs", 1).returncode == 0
    assert rendered.flaws(rendered.html_text(folder / "output" / "report.html")) == []


def test_a_study_folder_renders_both_ways(folder):
    shutil.copytree(folder / "supplied", folder / "output")
    environment = {**os.environ, "QUARTO_PYTHON": sys.executable}
    line = [require_quarto(), "render", "report.qmd", "--to", "html"]
    answer = subprocess.run(line, cwd=folder, env=environment, capture_output=True, encoding="utf-8", check=False)
    assert answer.returncode == 0, answer.stderr
    assert command("render", folder / "study.yml", "--to", "docx").returncode == 0
    for text in (rendered.html_text(folder / "output/report.html"), rendered.docx_text(folder / "output/report.docx")):
        assert "In a study of 240 participants" in text
        assert rendered.flaws(text) == []
