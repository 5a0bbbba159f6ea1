"""The result files, the cache, and reproducibility."""

import json

import pandas as pd
import pytest

import calibreport
from calibreport.api import cache, run
from calibreport.results.store import Results
from helpers import command, risks, supplied, write_study

ESTIMATES = "model calibrator partition subgroup class measure estimate lower upper interval n events note"


def test_the_files_and_their_columns(tmp_path):
    study = write_study(tmp_path, risks())
    assert command("compute", study).returncode == 0
    tables = {path.stem: pd.read_csv(path, converters={"risk": float}) for path in (tmp_path / "output").glob("*.csv")}
    assert {name: " ".join(table) for name, table in tables.items()} == {
        "estimates": f"{ESTIMATES} horizon",
        "differences": f"{ESTIMATES} reference_model reference_calibrator p_value horizon",
        "parameters": "model calibrator repeat fold class parameter value lower upper note horizon set",
        "predictions": "row model calibrator partition repeat fold outcome risk",
    }
    in_python = calibreport.compute(study)
    assert tables["estimates"].estimate.tolist() == pytest.approx(in_python.estimates.estimate.tolist(), rel=1e-12)
    assert tables["predictions"].risk.equals(in_python.predictions.risk)
    assert tables["estimates"].query("lower != lower").note.notna().all()
    assert json.loads((tmp_path / "output" / "results.json").read_text(encoding="utf-8"))["format_version"] == 2


def test_results_hold_no_row_level_data():
    small, large = (len(supplied(risks(n))._results.to_json()) for n in (300, 6000))
    assert large < 1.1 * small


def test_the_cache_follows_data_settings_and_code_but_not_prose(tmp_path, monkeypatch):
    runs, real = [], run.run
    monkeypatch.setattr(run, "run", lambda *arguments: runs.append(1) or real(*arguments))

    def compute(table, **keys):
        before = len(runs)
        results = calibreport.compute(
            write_study(tmp_path, table, calibrators=["platt"], **keys), cache=tmp_path / "cache"
        )
        return results, len(runs) > before

    first, _ = compute(risks())
    again, refitted = compute(risks(), title="New", labels={"y": "death"}, outcome={"column": "y", "label": "death"})
    assert not refitted
    assert again._results.manuscript.title == "New"
    pd.testing.assert_frame_equal(again.predictions, calibreport.compute(tmp_path / "study.yml").predictions)
    assert again.estimates.equals(first.estimates)
    assert compute(risks(seed=1))[1]
    assert compute(risks(), threshold=0.2)[1]
    monkeypatch.setattr(cache, "code_fingerprint", lambda: "edited")
    assert compute(risks())[1]


def test_a_newer_results_file_is_refused(tmp_path):
    (tmp_path / "results.json").write_text('{"format_version": 99}')
    with pytest.raises(calibreport.StudyError, match="newer than this release"):
        Results.read(tmp_path)
