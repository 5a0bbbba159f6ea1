"""What each release wrote still opens, verifies, applies and renders.

The files are frozen. A change of format needs a migration, never a new copy of them.
"""

import io
import json
import os
import re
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
from calibreport.calibrators.catalogue import load
from calibreport.cli import commands
from calibreport.core.bundle import BUNDLE
from calibreport.report.quarto import require_quarto
from calibreport.results import Results
from calibreport.results.stored_models import StoredModels
from calibreport.study.designs import design_keys
from calibreport.study.load import load_study
from helpers import ROOT, prose, render_draft, written

FORMAT_1 = ROOT / "tests" / "fixtures" / "format-1"
STUDIES = {"0.1.0": ["supplied", "fitted", "optimism", "classes"], "0.2.0": ["developed", "timed", "sets"]}
LABELS = {
    "developed": """
        fig-confusion fig-dependence fig-importance fig-nomogram fig-odds-ratios fig-splines fig-subgroups
        sec-by-subgroup sec-equations sec-explanations sec-fits sec-further sec-model sec-subgroups sfig-calibration-2
        sfig-confusion-2 sfig-isotonic-2 sfig-precision-recall sfig-subgroups-1 sfig-training-calibration-1
        sfig-training-confusion-1 stbl-checks stbl-equation-1 stbl-importance stbl-measures-1-2 stbl-measures-2-2
        stbl-missing stbl-selection stbl-subgroups-2 tbl-bands tbl-calibrators tbl-models tbl-odds-ratios
        tbl-parameters tbl-thresholds""",
    "timed": """
        fig-confusion fig-hazard-ratios fig-horizons fig-incidence sec-equations sec-fits sec-horizons sec-model
        stbl-equation-2 stbl-equation-2-competing stbl-measures-1-2 stbl-measures-2-1 tbl-calibrators tbl-follow-up
        tbl-hazard-ratios tbl-horizons tbl-parameters""",
    "sets": "sfig-precision-recall",
}
SHARED_LABELS = """
    fig-calibration fig-decision fig-design fig-flow fig-roc sec-all-results sec-checklist sec-classification
    sec-comparisons sec-decisions sec-discrimination sec-parameters sec-participants sec-performance sec-provenance
    sec-recalibration sec-sample-size sec-supplement stbl-checklist stbl-measures-1-1 stbl-provenance
    tbl-characteristics tbl-performance"""
"""With `LABELS`, what an author could refer to in each report of 0.2.0."""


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
    """Whether every value of the file is there at its horizon. An alert's fields have other names now."""
    saved, opened = json.loads((folder / "results.json").read_bytes()), Results.read(folder)
    for then, results in zip([*saved.pop("earlier", []), saved], opened.by_horizon, strict=True):
        now = json.loads(results.to_json()) | {"format_version": 1, "horizon": results.horizon, "earlier": []}
        if then is not saved:  # These stood in the copy as they were before the study's prose was added.
            del then["manuscript"]
        for content in (then, now):
            for step in (step for step in content["steps"] if step["kind"] == "alert"):
                step["facts"] = sorted(str(float(x) if isinstance(x, int) else x) for x in step["facts"].values())
            content["coefficients"] = sorted(content.get("coefficients", []), key=lambda record: record["model"])
        if not holds(now, then):
            return False
    return True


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
    assert "“Died” counted as the event" in prose(Results.read(FORMAT_1))["data"]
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
    assert (status, "Data: matches" in said) == (1, True), said
    assert (f"calibreport was {release}" in said) == (release != calibreport.__version__)


@pytest.mark.parametrize(
    ("name", "kept"),
    [
        ("sets", "model == model"),
        ("timed", "calibrator == 'none' or model == 'Index'"),
        ("developed", "model == 'Rule'"),
    ],
)
def test_a_study_of_the_last_release_keeps_its_estimates_after_the_upgrade_steps(name, kept, tmp_path):
    """No key brings back that release's imputations, its calibrators from three folds, or two kinds of limits.

    The C-index's were too wide in small folds; tests/measures/test_censoring.py holds them to exact resampling. Those
    of weighted predictive values took the events' weight for their number; tests/report/test_abstract.py holds them.
    """
    folder = unpacked("0.2.0", tmp_path)
    study = folder / f"{name}.yml"
    text = study.read_text(encoding="utf-8").replace("competing: [2]", "competing: [2], censoring_by: none")
    study.write_text(text if "threshold:" in text else text + "threshold: 0.5\n", encoding="utf-8")
    now = calibreport.compute(study, jobs=1).estimates.query(kept)
    before = pd.read_csv(folder / name / "estimates.csv").query(kept)
    assert len(now) > 50
    limits, moved = ["lower", "upper"], now.measure.isin(["harrell_c", "uno_c", "ppv", "npv"]).to_numpy()
    np.testing.assert_allclose(now.estimate, before.estimate, rtol=1e-9, atol=1e-9)
    np.testing.assert_allclose(now[limits][~moved], before[limits][~moved], rtol=1e-9, atol=1e-9)
    np.testing.assert_allclose(now[limits][moved], before[limits][moved], atol=0.02)


def test_verify_names_both_versions_and_puts_a_moved_number_first(tmp_path):
    path = unpacked("0.2.0", tmp_path) / "timed" / "results.json"
    saved = json.loads(path.read_bytes())
    saved["earlier"][0]["estimates"][0]["estimate"] += 0.01
    saved["provenance"]["versions"]["calibreport"] = "0.1.9"
    path.write_text(json.dumps(saved), encoding="utf-8")
    status, said = invoke("verify", path.parent, tmp_path / "timed.yml")
    assert status == 1
    assert re.search(
        r"results.json: DIFFERS\n  \[estimates\]\[cox none test observed_risk 2.0\]\[estimate\]: saved", said
    ), said
    assert f"calibreport was 0.1.9, now {calibreport.__version__}" in said


@pytest.fixture(scope="module")
def renewed(tmp_path_factory):
    """The first release's folder, with one study's results as they are today."""
    folder = unpacked("0.1.0", tmp_path_factory.mktemp("renewed"))
    calibreport.compute(folder / "supplied.yml", jobs=1).save(folder / "renewed")
    return folder


def test_verify_accepts_an_unchanged_copy(renewed, tmp_path):
    folder = shutil.copytree(renewed, tmp_path / "copy")
    assert invoke("verify", folder / "renewed", folder / "supplied.yml", "--jobs", 1)[0] == 0


@pytest.mark.parametrize(
    ("file", "change"),
    [
        ("supplied.yml", lambda text: text + "threshold: 0.2\n"),
        ("supplied.yml", lambda text: text.replace("[sex]", "[sex, ward]")),
        ("supplied.yml", lambda text: text + "characteristics: [ward]\n"),
        ("renewed/estimates.csv", lambda text: text.replace(",0.", ",0.0", 1)),
        ("renewed/estimates.csv", lambda text: text[: text.rindex("\n", 0, -1) + 1]),
        ("renewed/predictions.csv", lambda text: text.replace(",0.", ",0.0", 1)),
        ("renewed/results.json", lambda text: text.replace('"estimate":0.', '"estimate":0.0', 1)),
        ("renewed/calibrators.json", lambda text: text.replace('"temperature": ', '"temperature": 1', 1)),
    ],
)
def test_verify_finds_a_change_in_the_study_or_in_any_file(file, change, renewed, tmp_path):
    folder = shutil.copytree(renewed, tmp_path / "copy")
    (folder / file).write_text(change((folder / file).read_text(encoding="utf-8")), encoding="utf-8")
    assert invoke("verify", folder / "renewed", folder / "supplied.yml", "--jobs", 1)[0] == 1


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


@pytest.mark.parametrize("name", LABELS)
def test_references_to_the_last_releases_report_still_resolve(name, tmp_path):
    report = written(Results.read(unpacked("0.2.0", tmp_path) / name))
    defined = {*re.findall(r"\{#([\w-]+)", "\n".join(report.parts.values())), *report.placement.aliases}
    assert {*LABELS[name].split(), *SHARED_LABELS.split()} - defined == set()


def test_a_work_that_only_an_adopted_part_cites_stays_in_the_bibliography():
    assert "{inthout2014," in (BUNDLE / "templates" / "quarto" / "references.bib").read_text(encoding="utf-8")


def test_a_study_folder_with_an_adopted_part_renders(tmp_path):
    folder = unpacked("0.2.0", tmp_path)
    render_draft(folder / "study.yml", "--to", "html")
    text = " ".join(rendered.html_text(folder / "output" / "report.html").split())
    assert re.search(r"the regression model had a sensitivity of 0\.\d+ \(95% CI 0\.\d+ to", text)
    assert (rendered.flaws(text), "no result for" in text) == ([], False)


def test_a_study_folder_renders_both_ways(folder):
    shutil.copytree(folder / "supplied", folder / "output")
    environment = {**os.environ, "QUARTO_PYTHON": sys.executable}
    line = [require_quarto(), "render", "report.qmd", "--to", "html"]
    answer = subprocess.run(line, cwd=folder, env=environment, capture_output=True, encoding="utf-8", check=False)
    assert answer.returncode == 0, answer.stderr
    assert invoke("render", folder / "study.yml", "--to", "docx")[0] == 0
    for text in (rendered.html_text(folder / "output/report.html"), rendered.docx_text(folder / "output/report.docx")):
        assert "We studied 240 participants" in text
        assert rendered.flaws(text) == []
